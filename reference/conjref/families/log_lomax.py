import numpy as np
from numpy.random import Generator

from conjref.arithmetic import INF, UNDEFINED, Array, Number, fn, to_float
from conjref.caching import cached_property
from conjref.families._moments import by_order
from conjref.families.lomax import Lomax
from conjref.model import POSITIVE, Domain, Interval, parameter
from conjref.tails import Tails, Univariate


class LogLomax(Univariate):
    """log(x / minimum) is Lomax: a Pareto whose shape is drawn from a Gamma. No power of x has a finite mean."""

    formulas = {"density": "shape / (scale x) (1 + log(x / minimum) / scale)^(-shape-1)"}
    verified_octaves = (1, 4)  # a smaller shape has entropy beyond exp(exp(200)); a larger hides that the mean diverges
    kl = None  # type: ignore[assignment]

    shape = parameter(POSITIVE)
    scale = parameter(POSITIVE)
    minimum = parameter(POSITIVE)

    @cached_property
    def logarithm(self) -> Lomax:
        """The distribution of log(x / minimum)."""
        return Lomax(shape=self.shape, scale=self.scale)

    def support(self) -> Domain:
        return Interval(self.minimum, closed_low=True)

    def log_kernel(self, x: Number) -> Number:
        return self.logarithm.log_kernel(fn.log(x / self.minimum)) - fn.log(x)

    def log_normaliser(self) -> Number:
        return self.logarithm.log_normaliser()

    def expectation(self) -> Number:
        return INF

    def var(self) -> Number:
        return UNDEFINED

    def moments(self) -> list[Number]:
        return by_order(lambda k: INF)

    def mode(self) -> Number:
        return self.minimum

    def entropy(self) -> Number:
        return self.logarithm.expectation() + self.logarithm.entropy() + fn.log(self.minimum)

    def in_logarithms(self) -> tuple[Lomax, Number]:
        return self.logarithm, fn.log(self.minimum)

    def tails(self, x: Number) -> Tails:
        return self.logarithm.tails(fn.log(x / self.minimum))

    def inverse_cdf(self, q: Number) -> Number:
        return self.minimum * fn.exp(self.logarithm.inverse_cdf(q))

    def sample(self, rng: Generator, size: int) -> Array:
        with np.errstate(over="ignore"):
            return to_float(self.minimum) * np.exp(self.logarithm.sample(rng, size))
