from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float
from conjref.families.exponential import Exponential
from conjref.families.lomax import Lomax
from conjref.model import POSITIVE, CumulantFamily, Domain, Interval, parameter, vector
from conjref.model.formula_helpers import entries, exceeds, positive
from conjref.tails import Tails, Univariate, from_log_sf


class Pareto(Univariate, CumulantFamily):
    """A power law above its minimum, `scale`."""

    formulas = {"density": "shape scale^shape x^(-shape-1)", "h": "1", "T": "log x", "eta": "-shape - 1"}

    shape = parameter(POSITIVE)
    scale = parameter(POSITIVE, fixed=True)

    def excess(self) -> Lomax:
        """The distribution of x - scale."""
        return Lomax(shape=self.shape, scale=self.scale)

    def support(self) -> Domain:
        return Interval(self.scale, closed_low=True)

    def log_kernel(self, x: Number) -> Number:
        return -(self.shape + 1) * fn.log(x)

    def log_normaliser(self) -> Number:
        return -fn.log(self.shape) - self.shape * fn.log(self.scale)

    def expectation(self) -> Number:
        return self.shape * self.excess().expectation()

    def var(self) -> Number:
        return self.excess().var()

    def moments(self) -> list[Number]:
        return self.excess().moments()

    def mode(self) -> Number:
        return self.scale

    def entropy(self) -> Number:
        return self.excess().entropy()

    def kl(self, other: Self) -> Number:
        if exceeds(other.scale, self.scale):
            return INF
        of_shapes = Exponential(rate=self.shape).kl(Exponential(rate=other.shape))
        return of_shapes + other.shape * fn.log(self.scale / other.scale)

    def tails(self, x: Number) -> Tails:
        return from_log_sf(self.shape * fn.log(self.scale / x))

    def inverse_cdf(self, q: Number) -> Number:
        return self.scale * fn.exp(-fn.log1p(-q) / self.shape)

    def sample(self, rng: Generator, size: int) -> Array:
        return to_float(self.scale) + self.excess().sample(rng, size)

    def log_base(self, x: Number) -> Number:
        return fn.number(0)

    def statistics(self, x: Number) -> Array:
        return vector(fn.log(x))

    def eta(self) -> Array:
        return self.excess().eta()

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        return cls(**Lomax.from_eta(eta, **fixed).given)

    def log_partition(self) -> Number:
        return self.log_normaliser()

    def cumulant(self, *index: int) -> Number:
        return self.excess().cumulant(*index) + (fn.log(self.scale) if len(index) == 1 else 0)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (mean_log,) = entries(mean_stats, 1)
        gap = positive(mean_log - fn.log(fixed["scale"]), "E[log x] must be greater than log scale")
        return cls(shape=1 / gap, **fixed)
