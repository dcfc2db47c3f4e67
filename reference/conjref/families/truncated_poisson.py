from conjref.arithmetic import INF, Number
from conjref.families._truncated import Truncated
from conjref.families.poisson import Poisson
from conjref.model.formula_helpers import discrete_mode


class TruncatedPoisson(Truncated, of=Poisson, counts=True):
    """A Poisson count, given that it lies from `low` to `high`. With `low` at 1, it is the zero-truncated one."""

    def stein_kernel(self) -> tuple[Number, Number, Number]:
        return 0, 1, 0

    def mode(self) -> Number:
        low, high = self.extent()
        return discrete_mode(self.parent.rate, low, None if high is INF else high)
