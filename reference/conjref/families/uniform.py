from typing import Self

from numpy.random import Generator

from conjref.arithmetic import INF, UNDEFINED, Array, Number, fn, to_float
from conjref.families._moments import symmetric
from conjref.model import POSITIVE, REAL, Domain, Interval, parameter, quantity
from conjref.tails import Tails, Univariate


class Uniform(Univariate):
    """Every point from `low` to `high` alike."""

    formulas = {"density": "1 / (high - low)"}

    low = parameter(REAL)
    high = parameter(lambda s: Interval(s.low))

    def support(self) -> Domain:
        return Interval(self.low, self.high, closed_low=True, closed_high=True)

    def log_kernel(self, x: Number) -> Number:
        return fn.number(0)

    def log_normaliser(self) -> Number:
        return fn.log(self.high - self.low)

    def expectation(self) -> Number:
        return (self.low + self.high) / 2

    def var(self) -> Number:
        return (self.high - self.low) ** 2 / 12

    def moments(self) -> list[Number]:
        return symmetric(fn.number(1) / 3, fn.number(1) / 5)

    def mode(self) -> Number:
        return UNDEFINED

    def entropy(self) -> Number:
        return self.log_normaliser()

    def kl(self, other: Self) -> Number:
        return other.log_normaliser() - self.log_normaliser() if self.within(other) else INF

    def tails(self, x: Number) -> Tails:
        width = self.high - self.low
        return (x - self.low) / width, (self.high - x) / width

    def inverse_cdf(self, q: Number) -> Number:
        return self.low + q * (self.high - self.low)

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.uniform(to_float(self.low), to_float(self.high), size)

    @classmethod
    @quantity(constructs=True, mean=REAL, variance=POSITIVE)
    def from_moments(cls, mean: Number, variance: Number) -> Self:
        reach = fn.sqrt(3 * variance)
        return cls(low=mean - reach, high=mean + reach)
