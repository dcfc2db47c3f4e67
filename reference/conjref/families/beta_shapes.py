from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from flint import arb

from conjref.arithmetic import Array, Number, fn
from conjref.families._pooled import Pooled
from conjref.integrate import integrate
from conjref.model import POSITIVE, Domain, Interval, Product, parameter, vector


class BetaShapes(Pooled):
    """The prior on a Beta's (alpha, beta): `count` observations x, with those geometric means of x and of 1 - x.

    The two geometric means sum to less than 1, or the mass is infinite.
    """

    formulas = {
        "density": "proportional to (geometric_mean^(a-1) complement_geometric_mean^(b-1) / B(a, b))^count, at (a, b)"
    }
    quadrature_axes = 2
    summed = ("sum_log", "sum_log_complement")

    geometric_mean = parameter(Interval(0, 1))
    complement_geometric_mean = parameter(lambda s: Interval(0, 1 - s.geometric_mean))

    @property
    def tau(self) -> Array:
        return vector(self.count * fn.log(self.geometric_mean), self.count * fn.log(self.complement_geometric_mean))

    @classmethod
    def from_averages(cls, count: Number, averages: Array) -> Self:
        return cls(count=count, geometric_mean=fn.exp(averages[0]), complement_geometric_mean=fn.exp(averages[1]))

    def support(self) -> Domain:
        return Product((POSITIVE, POSITIVE))

    def log_kernel(self, x: tuple[Number, Number]) -> Number:
        alpha, beta = x
        powers = (alpha - 1) * fn.log(self.geometric_mean) + (beta - 1) * fn.log(self.complement_geometric_mean)
        return self.count * (powers - fn.logbeta(alpha, beta))

    def log_normaliser(self) -> Number:
        numbers = tuple(map(_identity, self.values().values()))
        fn.estimates += 1  # a remembered value is an estimate too
        return _log_mass(_Question((type(fn), fn.bits, numbers), self))


@dataclass(frozen=True)
class _Question:
    key: tuple[Any, ...]
    member: BetaShapes = field(compare=False)


@lru_cache(maxsize=64)
def _log_mass(question: _Question) -> Number:
    """It takes seconds, and a density and an evidence ask for the same one."""
    count, first, second = map(fn.real, (question.member.count, *question.member.tau))
    current = of_total = None

    def log_f(point: tuple[Number, Number]) -> Number:
        """The kernel, with what depends on the total alone worked out once for each inner integral."""
        nonlocal current, of_total
        share, total = point  # alpha and beta lie along a ridge, whereas their sum and ratio are nearly independent
        if current is None or current[0] is not total or current[1] != fn.bits:
            current, of_total = (total, fn.bits), count * fn.loggamma(total) + fn.log(total) - first - second
        alpha, beta = total * share, total * (1 - share)
        return of_total + alpha * first + beta * second - count * (fn.loggamma(alpha) + fn.loggamma(beta))

    # The time goes as the square of the digits, so ask for few more than `certify` needs.
    return integrate(log_f, Product((Interval(0, 1), POSITIVE)), digits=max(fn.digits - 8, 6)).log_mass


def _identity(x: Number) -> Any:
    """Balls that are the same do not compare equal."""
    return (x.mid().man_exp(), x.rad().man_exp()) if isinstance(x, arb) else x
