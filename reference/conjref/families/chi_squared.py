from typing import Any, Self

from conjref.arithmetic import Array, Number, fn
from conjref.caching import cached_property
from conjref.families._matching import inverse_digamma
from conjref.families.gamma import WaitingTime
from conjref.model import POSITIVE, parameter, vector
from conjref.model.formula_helpers import entries, positive


class ChiSquared(WaitingTime):
    """The sum of the squares of `df` standard normals."""

    formulas = {
        "density": "x^(df/2-1) exp(-x/2) / (2^(df/2) Gamma(df/2))",
        "h": "exp(-x/2)",
        "T": "log x",
        "eta": "df/2 - 1",
    }

    df = parameter(POSITIVE, usually_whole=True)

    @cached_property
    def shape(self) -> Number:
        return self.df / 2

    @cached_property
    def rate(self) -> Number:
        return fn.number(1) / 2

    def log_base(self, x: Number) -> Number:
        return -x / 2

    def statistics(self, x: Number) -> Array:
        return vector(fn.log(x))

    def eta(self) -> Array:
        return vector(self.shape - 1)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        (power,) = entries(eta, 1)
        return cls(df=2 * positive(power + 1, "eta must be greater than -1"))

    def cumulant(self, *index: int) -> Number:
        return fn.polygamma(len(index) - 1, self.shape) + (fn.log(2) if len(index) == 1 else 0)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (mean_log,) = entries(mean_stats, 1)
        return cls(df=2 * inverse_digamma(mean_log - fn.log(2)))
