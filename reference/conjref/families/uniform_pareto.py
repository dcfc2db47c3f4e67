from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn
from conjref.caching import cached_property
from conjref.families._moments import by_order
from conjref.families.pareto import Pareto
from conjref.model import NON_NEGATIVE, POSITIVE, Domain, parameter
from conjref.model.formula_helpers import exceeds, heavy_variance
from conjref.tails import Tails, Univariate, from_log_sf


class UniformPareto(Univariate):
    """Uniform from 0 to a bound that is drawn from a Pareto: flat up to `scale`, and a power law beyond."""

    formulas = {"density": "shape / ((shape + 1) scale) max(1, x / scale)^(-shape-1)"}
    kl = None  # type: ignore[assignment]

    shape = parameter(POSITIVE)
    scale = parameter(POSITIVE)

    @cached_property
    def bound(self) -> Pareto:
        return Pareto(shape=self.shape, scale=self.scale)

    def support(self) -> Domain:
        return NON_NEGATIVE

    def breaks(self) -> list[Number]:
        return [self.scale]

    def log_kernel(self, x: Number) -> Number:
        log_ratio = fn.log(x / self.scale)
        # The positive part, with no branch that a ball on the kink could not decide.
        return fn.number(0) if x <= self.scale else -(self.shape + 1) * (log_ratio + abs(log_ratio)) / 2

    def log_normaliser(self) -> Number:
        return fn.log(self.scale) + fn.log1p(1 / self.shape)

    def expectation(self) -> Number:
        return self.bound.expectation() / 2

    def var(self) -> Number:
        if not exceeds(self.shape, 2):
            return heavy_variance(self.shape)
        return self.bound.var() / 3 + self.bound.expectation() ** 2 / 12

    def moments(self) -> list[Number]:
        return by_order(lambda k: self.shape / ((self.shape - k) * (k + 1)), self.shape)

    def entropy(self) -> Number:
        return self.log_normaliser() + 1 / self.shape

    def tails(self, x: Number) -> Tails:
        if exceeds(x, self.scale):
            return from_log_sf(self.shape * fn.log(self.scale / x) - fn.log1p(self.shape))
        below = x / self.scale * self.shape / (self.shape + 1)
        return below, 1 - below

    def inverse_cdf(self, q: Number) -> Number:
        if exceeds(q * (self.shape + 1), self.shape):
            return self.scale * fn.exp(-(fn.log1p(-q) + fn.log1p(self.shape)) / self.shape)
        return self.scale * q * (self.shape + 1) / self.shape

    def sample(self, rng: Generator, size: int) -> Array:
        return (1 - rng.random(size)) * self.bound.sample(rng, size)
