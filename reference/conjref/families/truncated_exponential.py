from typing import Self

from conjref.arithmetic import Number
from conjref.families._truncated import Truncated
from conjref.families.exponential import Exponential


class TruncatedExponential(Truncated, of=Exponential):
    """An exponential, given that it lies from `low` to `high`."""

    def stein_kernel(self) -> tuple[Number, Number, Number]:
        return 0, self.parent.scale, 0

    def mean_log_kernel(self, of: Self) -> Number:
        return of.log_kernel(self.expectation())
