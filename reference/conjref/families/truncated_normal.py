from typing import Self

from conjref.arithmetic import Number
from conjref.families._truncated import Truncated
from conjref.families.normal import Normal


class TruncatedNormal(Truncated, of=Normal):
    """A normal, given that it lies from `low` to `high`. `mean` and `variance` are those of the whole normal."""

    def stein_kernel(self) -> tuple[Number, Number, Number]:
        return self.parent.variance, 0, 0

    def mean_log_kernel(self, of: Self) -> Number:
        return of.log_kernel(self.expectation()) - self.var() * of.parent.precision / 2
