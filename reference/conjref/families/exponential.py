from typing import Any, Self

from conjref.arithmetic import Array, Number, fn
from conjref.families.gamma import WaitingTime
from conjref.model import POSITIVE, RECIPROCAL, alias, parameter, quantity, vector
from conjref.model.formula_helpers import entries, exponential_cumulant, matrix, positive
from conjref.tails import Tails, from_log_sf


class Exponential(WaitingTime):
    """The time to the first of independent events."""

    formulas = {"density": "rate exp(-rate x)", "h": "1", "T": "x", "eta": "-rate"}

    shape = 1
    rate = parameter(POSITIVE)
    scale = alias(rate, RECIPROCAL)

    def tails(self, x: Number) -> Tails:
        return from_log_sf(-self.rate * x)

    def inverse_cdf(self, q: Number) -> Number:
        return -fn.log1p(-q) / self.rate

    @quantity()
    def fisher_information(self) -> Array:
        """In rate."""
        return matrix([self.var()])

    def statistics(self, x: Number) -> Array:
        return vector(x)

    def eta(self) -> Array:
        return vector(-self.rate)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        (slope,) = entries(eta, 1)
        return cls(rate=positive(-slope, "eta must be negative"))

    def cumulant(self, *index: int) -> Number:
        return exponential_cumulant(self.scale, len(index))

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (mean,) = entries(mean_stats, 1)
        return cls(scale=positive(mean, "E[x] must be positive"))
