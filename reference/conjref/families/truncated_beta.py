from conjref.arithmetic import Number
from conjref.families._truncated import Truncated
from conjref.families.beta import Beta


class TruncatedBeta(Truncated, of=Beta):
    """A Beta, given that it lies from `low` to `high`."""

    def stein_kernel(self) -> tuple[Number, Number, Number]:
        share = 1 / (self.parent.alpha + self.parent.beta)
        return 0, share, -share
