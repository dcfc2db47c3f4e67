from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn, to_float
from conjref.caching import cached_property
from conjref.families._moments import symmetric
from conjref.families.lomax import Lomax
from conjref.model import POSITIVE, REAL, Domain, parameter
from conjref.model.formula_helpers import exceeds, heavy_variance
from conjref.tails import Tails, Univariate


class DoubleLomax(Univariate):
    """A Lomax on each side of `loc`: a Laplace whose scale is drawn from an inverse Gamma."""

    formulas = {"density": "shape / (2 scale) (1 + |x - loc| / scale)^(-shape-1)"}
    kl = None  # type: ignore[assignment]

    loc = parameter(REAL)
    shape = parameter(POSITIVE)
    scale = parameter(POSITIVE)

    @cached_property
    def distance(self) -> Lomax:
        """The distribution of |x - loc|."""
        return Lomax(shape=self.shape, scale=self.scale)

    def support(self) -> Domain:
        return REAL

    def breaks(self) -> list[Number]:
        return [self.loc]

    def log_kernel(self, x: Number) -> Number:
        return self.distance.log_kernel(abs(x - self.loc))

    def log_normaliser(self) -> Number:
        return fn.log(2 * self.scale / self.shape)

    def expectation(self) -> Number:
        return self.loc if exceeds(self.shape, 1) else UNDEFINED

    def var(self) -> Number:
        if not exceeds(self.shape, 2):
            return heavy_variance(self.shape)
        return 2 * self.scale**2 / ((self.shape - 1) * (self.shape - 2))

    def moments(self) -> list[Number]:
        _, second, _, fourth = self.distance.moments()
        return symmetric(second, fourth, self.shape)

    def mode(self) -> Number:
        return self.loc

    def entropy(self) -> Number:
        return self.distance.entropy() + fn.log(2)

    def tails(self, x: Number) -> Tails:
        beyond = fn.exp(-self.shape * fn.log1p(abs(x - self.loc) / self.scale)) / 2
        return (1 - beyond, beyond) if exceeds(x, self.loc) else (beyond, 1 - beyond)

    def inverse_cdf(self, q: Number) -> Number:
        side, beyond = (1, 1 - q) if exceeds(2 * q, 1) else (-1, q)
        return self.loc + side * self.scale * fn.expm1(-fn.log(2 * beyond) / self.shape)

    def sample(self, rng: Generator, size: int) -> Array:
        return to_float(self.loc) + rng.choice([-1, 1], size) * self.distance.sample(rng, size)
