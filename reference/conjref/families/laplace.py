from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn, to_float
from conjref.families._moments import symmetric
from conjref.families.exponential import Exponential
from conjref.model import POSITIVE, REAL, CumulantFamily, Domain, parameter, vector
from conjref.model.formula_helpers import entries, exceeds, exponential_cumulant, positive
from conjref.tails import Tails, Univariate


class Laplace(Univariate, CumulantFamily):
    """An exponential on each side of `loc`."""

    formulas = {"density": "exp(-|x - loc| / scale) / (2 scale)", "h": "1/2", "T": "|x - loc|", "eta": "-1 / scale"}

    loc = parameter(REAL, fixed=True)
    scale = parameter(POSITIVE)

    def support(self) -> Domain:
        return REAL

    def breaks(self) -> list[Number]:
        return [self.loc]

    def log_kernel(self, x: Number) -> Number:
        return -abs(x - self.loc) / self.scale

    def log_normaliser(self) -> Number:
        return fn.log(2 * self.scale)

    def expectation(self) -> Number:
        return self.loc

    def var(self) -> Number:
        return 2 * self.scale**2

    def moments(self) -> list[Number]:
        return symmetric(2, 24)

    def mode(self) -> Number:
        return self.loc

    def entropy(self) -> Number:
        return 1 + self.log_normaliser()

    def kl(self, other: Self) -> Number:
        distance, ratio = abs(self.loc - other.loc), self.scale / other.scale
        return ratio * fn.exp(-distance / self.scale) - 1 + distance / other.scale - fn.log(ratio)

    def tails(self, x: Number) -> Tails:
        beyond = fn.exp(self.log_kernel(x)) / 2
        return (1 - beyond, beyond) if exceeds(x, self.loc) else (beyond, 1 - beyond)

    def inverse_cdf(self, q: Number) -> Number:
        return self.loc + self.scale * (-fn.log(2 * (1 - q)) if exceeds(2 * q, 1) else fn.log(2 * q))

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.laplace(to_float(self.loc), to_float(self.scale), size)

    def log_base(self, x: Number) -> Number:
        return -fn.log(2)

    def statistics(self, x: Number) -> Array:
        return vector(abs(x - self.loc))

    def eta(self) -> Array:
        return vector(-1 / self.scale)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        return cls(**fixed, scale=Exponential.from_eta(eta).scale)

    def log_partition(self) -> Number:
        return fn.log(self.scale)

    def cumulant(self, *index: int) -> Number:
        return exponential_cumulant(self.scale, len(index))

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (distance,) = entries(mean_stats, 1)
        return cls(**fixed, scale=positive(distance, "E|x - loc| must be positive"))
