from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn, to_float
from conjref.families._moments import from_cumulants
from conjref.model import COUNT, POSITIVE, CumulantFamily, Domain, parameter, quantity, vector
from conjref.model.formula_helpers import discrete_mode, entries, matrix, positive, require_drawable
from conjref.tails import Tails, Univariate, incomplete_gamma


class Poisson(Univariate, CumulantFamily):
    """Counts of independent events."""

    formulas = {"density": "rate^x exp(-rate) / x!", "h": "1 / x!", "T": "x", "eta": "log rate"}

    smooth_tails = True

    rate = parameter(POSITIVE)

    def support(self) -> Domain:
        return COUNT

    def log_kernel(self, x: Number) -> Number:
        return fn.xlogy(x, self.rate) - fn.log_factorial(x)

    def log_normaliser(self) -> Number:
        return self.rate

    def expectation(self) -> Number:
        return self.rate

    def var(self) -> Number:
        return self.rate

    def moments(self) -> list[Number]:
        return from_cumulants(self.cumulant)

    def mode(self) -> Number:
        return discrete_mode(self.rate)

    def kl(self, other: Self) -> Number:
        return self.rate * fn.log(self.rate / other.rate) + (other.rate - self.rate)

    def tails(self, x: Number) -> Tails:
        return incomplete_gamma(x + 1, self.rate)[::-1]

    def sample(self, rng: Generator, size: int) -> Array:
        require_drawable(self.rate, "the rate")
        return rng.poisson(to_float(self.rate), size)

    @quantity()
    def fisher_information(self) -> Array:
        """In rate."""
        return matrix([1 / self.rate])

    def log_base(self, x: Number) -> Number:
        return -fn.log_factorial(x)

    def statistics(self, x: Number) -> Array:
        return vector(x)

    def eta(self) -> Array:
        return vector(fn.log(self.rate))

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        return cls(rate=fn.exp(*entries(eta, 1)))

    def log_partition(self) -> Number:
        return self.rate

    def cumulant(self, *index: int) -> Number:
        return self.rate

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (mean,) = entries(mean_stats, 1)
        return cls(rate=positive(mean, "E[x] must be positive"))
