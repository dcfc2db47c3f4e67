from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float
from conjref.families._moments import by_steps
from conjref.families.exponential import Exponential
from conjref.model import NON_NEGATIVE, POSITIVE, CumulantFamily, Domain, parameter, vector
from conjref.model.formula_helpers import entries, exceeds, exponential_cumulant, heavy_variance, positive
from conjref.tails import Tails, Univariate, from_log_sf


class Lomax(Univariate, CumulantFamily):
    """A Pareto moved to start at 0: an exponential whose rate is drawn from a Gamma."""

    formulas = {
        "density": "(shape / scale) (1 + x/scale)^(-shape-1)",
        "h": "1 / scale",
        "T": "log(1 + x/scale)",
        "eta": "-shape - 1",
    }

    shape = parameter(POSITIVE)
    scale = parameter(POSITIVE, fixed=True)

    def support(self) -> Domain:
        return NON_NEGATIVE

    def log_kernel(self, x: Number) -> Number:
        return -(self.shape + 1) * fn.log1p(x / self.scale)

    def log_normaliser(self) -> Number:
        return fn.log(self.scale / self.shape)

    def expectation(self) -> Number:
        return self.scale / (self.shape - 1) if exceeds(self.shape, 1) else INF

    def var(self) -> Number:
        if not exceeds(self.shape, 2):
            return heavy_variance(self.shape)
        return self.expectation() ** 2 * self.shape / (self.shape - 2)

    def moments(self) -> list[Number]:
        return by_steps(lambda k: k / (self.shape - k), self.shape)

    def mode(self) -> Number:
        return fn.number(0)

    def entropy(self) -> Number:
        return fn.log(self.scale / self.shape) + 1 + 1 / self.shape

    def kl(self, other: Self) -> Number:
        if self.scale != other.scale:
            return super().kl(other)
        return Exponential(rate=self.shape).kl(Exponential(rate=other.shape))

    def tails(self, x: Number) -> Tails:
        return from_log_sf(-self.shape * fn.log1p(x / self.scale))

    def inverse_cdf(self, q: Number) -> Number:
        return self.scale * fn.expm1(-fn.log1p(-q) / self.shape)

    def sample(self, rng: Generator, size: int) -> Array:
        return to_float(self.scale) * rng.pareto(to_float(self.shape), size)

    def log_base(self, x: Number) -> Number:
        return -fn.log(self.scale)

    def statistics(self, x: Number) -> Array:
        return vector(fn.log1p(x / self.scale))

    def eta(self) -> Array:
        return vector(-self.shape - 1)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        (power,) = entries(eta, 1)
        return cls(shape=positive(-power - 1, "eta must be less than -1"), **fixed)

    def log_partition(self) -> Number:
        return -fn.log(self.shape)

    def cumulant(self, *index: int) -> Number:
        return exponential_cumulant(1 / self.shape, len(index))

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (mean,) = entries(mean_stats, 1)
        return cls(shape=1 / positive(mean, "E[log(1 + x/scale)] must be positive"), **fixed)
