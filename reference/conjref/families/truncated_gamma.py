from conjref.arithmetic import Number
from conjref.families._truncated import Truncated
from conjref.families.gamma import Gamma


class TruncatedGamma(Truncated, of=Gamma):
    """A Gamma, given that it lies from `low` to `high`."""

    def stein_kernel(self) -> tuple[Number, Number, Number]:
        return 0, self.parent.scale, 0
