"""What every distribution on the line can answer from its density."""

from collections.abc import Callable
from typing import Any, Self

from conjref.arithmetic import INF, Number, fn
from conjref.tails.line import OnLine, Tails
from conjref.tails.numeric import numeric_mean, numeric_tails
from conjref.tails.search import continuous_quantile, discrete_quantile


class Univariate(OnLine, abstract=True):
    """A family on an Interval or on Integers. It has `cdf`, `sf`, `quantile`, `entropy` and `kl` by sums or quadrature.

    With closed forms, override `tails`, `inverse_cdf`, `entropy` or `kl`. To withdraw a quantity, set it to None.
    """

    ratio_to: Callable[[Any], "Univariate"] | None = None  # a method: how x over another member's x is distributed

    # A method, for tails that are heavy even in log x: a distribution, and what to add to its points to get log x.
    in_logarithms: Callable[[], tuple["Univariate", Number]] | None = None

    def tails(self, x: Number) -> Tails:
        return numeric_tails(self, x)

    def inverse_cdf(self, q: Number) -> Number:
        """The quantile, for 0 < q < 1."""
        return (discrete_quantile if self.support().discrete else continuous_quantile)(self, q)

    def cdf(self, x: Number) -> Number:
        return self.split(x)[0]

    def sf(self, x: Number) -> Number:
        return self.split(x)[1]

    def quantile(self, q: Number) -> Number:
        """The least x with cdf(x) >= q. At 0 and 1, the ends of the mass."""
        low, high = self.extent()
        if q == 0 or low == high:
            return fn.number(low)
        return fn.number(high) if q == 1 else self.inverse_cdf(q)

    def mean_of(self, f: Callable[[Number], Number]) -> Number:
        """E[f(x)]. For counts, `f` must be smooth between them."""
        return numeric_mean(self, f)

    def entropy(self) -> Number:
        low, high = self.extent()
        return fn.number(0) if low == high else -numeric_mean(self, lambda x, own: own, self)

    def kl(self, other: Self) -> Number:
        return numeric_mean(self, lambda x, own, theirs: own - theirs, self, other) if self.within(other) else INF
