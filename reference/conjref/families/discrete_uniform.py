from typing import Self

from numpy.random import Generator

from conjref.arithmetic import INF, UNDEFINED, Array, Number, fn
from conjref.families._moments import symmetric
from conjref.model import Domain, Integers, parameter
from conjref.model.formula_helpers import require_drawable
from conjref.tails import Tails, Univariate


class DiscreteUniform(Univariate):
    """Every whole number from `low` to `high` alike, both included."""

    formulas = {"density": "1 / (high - low + 1)"}

    low = parameter(Integers(None))
    high = parameter(lambda s: Integers(s.low))

    def count(self) -> Number:
        return self.high - self.low + 1

    def support(self) -> Domain:
        return Integers(self.low, self.high)

    def log_kernel(self, x: Number) -> Number:
        return fn.number(0)

    def log_normaliser(self) -> Number:
        return fn.log(self.count())

    def mass_ratio(self, x: Number) -> Number:
        return fn.number(1)

    def expectation(self) -> Number:
        return (self.low + self.high) / 2

    def var(self) -> Number:
        return (self.count() ** 2 - 1) / 12

    def moments(self) -> list[Number]:
        return symmetric(self.var(), self.var() * (3 * self.count() ** 2 - 7) / 20)

    def mode(self) -> Number:
        return self.low if self.low == self.high else UNDEFINED

    def entropy(self) -> Number:
        return self.log_normaliser()

    def kl(self, other: Self) -> Number:
        return fn.log(other.count() / self.count()) if self.within(other) else INF

    def tails(self, x: Number) -> Tails:
        return (x - self.low + 1) / self.count(), (self.high - x) / self.count()

    def sample(self, rng: Generator, size: int) -> Array:
        require_drawable(abs(self.low) + abs(self.high), "|low| + |high|")
        return rng.integers(fn.floor(self.low), fn.floor(self.high), size, endpoint=True)
