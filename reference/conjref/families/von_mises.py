from math import factorial
from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn, to_float
from conjref.caching import cached_property
from conjref.model import NON_NEGATIVE, Circle, CumulantFamily, Domain, parameter, quantity, vector
from conjref.model.formula_helpers import entries, positive
from conjref.numerics.roots import positive_root


class VonMises(CumulantFamily):
    """Angles about the direction `loc`.

    An angle's ordinary mean, variance and quantiles depend on where the circle is cut, so the circular ones stand in.
    """

    formulas = {
        "density": "exp(concentration cos(x - loc)) / (2 pi I0(concentration))",
        "h": "1 / (2 pi)",
        "T": "(cos x, sin x)",
        "eta": "concentration (cos loc, sin loc)",
    }

    loc = parameter(Circle())
    concentration = parameter(NON_NEGATIVE)

    def support(self) -> Domain:
        return Circle()

    def log_kernel(self, x: Number) -> Number:
        return self.concentration * fn.cos(x - self.loc)

    def log_normaliser(self) -> Number:
        return fn.log_2pi() + self.log_partition()

    def mode(self) -> Number:
        return UNDEFINED if self.concentration == 0 else self.loc

    @quantity()
    def circular_variance(self) -> Number:
        """1 - E[cos(x - loc)]."""
        return 1 - mean_resultant(self.concentration)

    def entropy(self) -> Number:
        return self.log_normaliser() - self.concentration * mean_resultant(self.concentration)

    def kl(self, other: Self) -> Number:
        pull = self.concentration - other.concentration * fn.cos(self.loc - other.loc)
        return other.log_partition() - self.log_partition() + pull * mean_resultant(self.concentration)

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.vonmises(to_float(self.loc), to_float(self.concentration), size)

    def log_base(self, x: Number) -> Number:
        return -fn.log_2pi()

    def statistics(self, x: Number) -> Array:
        return vector(fn.cos(x), fn.sin(x))

    def eta(self) -> Array:
        return self.statistics(self.loc) * self.concentration

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        x, y = entries(eta, 2)
        return cls(loc=fn.atan2(y, x), concentration=fn.sqrt(x * x + y * y))

    def log_partition(self) -> Number:
        return fn.log(fn.bessel_i(0, self.concentration))

    @cached_property
    def _radial_derivatives(self) -> tuple[Number, ...]:
        """The first four derivatives of A by |eta|^2 / 2. That of I0 of order n is In / concentration^n."""
        kappa = self.concentration
        if kappa == 0:
            a, b, c, d = (fn.number(1) / (2**n * factorial(n)) for n in (1, 2, 3, 4))
        else:
            base = fn.bessel_i(0, kappa)
            a, b, c, d = (fn.bessel_i(n, kappa) / (base * kappa**n) for n in (1, 2, 3, 4))
        return a, b - a * a, c - 3 * a * b + 2 * a**3, d - 4 * a * c - 3 * b * b + 12 * a * a * b - 6 * a**4

    def cumulant(self, *index: int) -> Number:
        eta = self.eta()

        def chain(rest: tuple[int, ...], order: int) -> Number:
            """By the chain rule, each index brings down its own entry of eta, or pairs with an equal index."""
            if not rest:
                return self._radial_derivatives[order - 1]
            alone = eta[rest[0]] * chain(rest[1:], order + 1)
            twins = rest.count(rest[0]) - 1
            return alone + twins * chain(rest[2:], order + 1) if twins else alone

        return chain(index, 0)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        x, y = entries(mean_stats, 2)
        slack = positive(1 - x * x - y * y, "(E[cos x], E[sin x]) must lie inside the unit circle")
        if x == 0 and y == 0:
            return cls(loc=x, concentration=x)
        length = fn.sqrt(x * x + y * y)
        guess = length * (1 + slack) / slack
        kappa = positive_root(lambda k: mean_resultant(k) - length, guess, extra_bits=max(0, fn.magnitude(guess)))
        return cls(loc=fn.atan2(y, x), concentration=kappa)


def mean_resultant(concentration: Number) -> Number:
    """E[cos(x - loc)]."""
    return fn.bessel_i(1, concentration) / fn.bessel_i(0, concentration)
