"""The functions that a formula may call, whichever arithmetic runs it."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from conjref.arithmetic.exact import Array, Number
from conjref.arithmetic.extended import INF, NEG_INF, Extended


class Proportion:
    """Mixed into an arithmetic's numbers: one that knows how far below 1 it is, even where it rounds to 1."""

    __slots__ = ()
    rest: Number

    def __rsub__(self, other: Number) -> Number:
        return self.rest if type(other) is int and other == 1 else self.rest + (other - 1)


class Arithmetic:
    """Each arithmetic supplies the primitives; what follows from them is written here, once.

    Functions accept Python integers too. Our formulas hold no float: write `x / 2`, or `fn.number(d) / 2`.
    """

    name: ClassVar[str] = ""
    keeps_digits: ClassVar[bool] = True  # False if it models another's rounding, and so must not improve on a formula
    unguarded: ClassVar["type[Arithmetic] | None"] = None  # inside a user's formula: the arithmetic that is running it
    bits: int = 0
    estimates: int = 0  # how many errors have been estimated so far, and not proved
    differences: int = 0  # how many of those came from numerical derivatives

    @property
    def quadratures(self) -> int:
        """How many of the estimates so far have been of the slow kind."""
        return self.estimates - self.differences

    @property
    def digits(self) -> int:
        """The working precision, in decimal digits."""
        return self.bits * 3 // 10

    def _primitive(self, *arguments: Any) -> Any:
        raise RuntimeError("formulas run inside conjref.evaluate, conjref.certify or `with conjref.working(...)`")

    def number(self, x: Any) -> Number:
        """An integer or rational as a number of this arithmetic. It may stay rational."""
        return self._primitive(x)

    def real(self, x: Any) -> Number:
        """Like `number`, but never rational, and a float is accepted: for iterations, where rationals would swell."""
        return self._primitive(x)

    def middle(self, x: Number) -> Number:
        """A ball's midpoint, for use as a node or an iterate."""
        return self._primitive(x)

    def estimate(self, x: Number, error: Number) -> Number:
        """`x` with an absolute error that is estimated, not proved. What depends on it is `converged`."""
        return self._primitive(x, error)

    def widen(self, x: Number, error: Number) -> Number:
        """`x` with an absolute error that is proved, such as a bound on the rest of a series."""
        return self._primitive(x, error)

    def ends(self, x: Number) -> tuple[Number, Number]:
        """Exact bounds on a ball. A number without a radius is both of its own."""
        return self._primitive(x)

    def hull(self, x: Number, y: Number) -> Number:
        """A ball that holds both."""
        return self._primitive(x, y)

    def magnitude(self, x: Number) -> int:
        """About log2 |x|, for counting the bits that a cancellation will cost; 0 at zero."""
        return self._primitive(x)

    def proportion(self, p: Number, rest: Number) -> Number:
        """`p`, such that `1 - p` gives `rest`, however close to 1 it is."""
        return self._primitive(p, rest)

    def sharp(self, x: Number) -> Number:
        """Like `middle`, but a `proportion` stays one."""
        return self.proportion(self.middle(x), self.middle(1 - x)) if isinstance(x, Proportion) else self.middle(x)

    def sign(self, x: Number) -> int:
        """-1, 0 or 1. Branch on this for a computed value: comparing balls that overlap is silently false."""
        return self._primitive(x)

    def is_zero(self, x: Number) -> bool:
        """Whether `x` is zero as far as this arithmetic can tell."""
        return self._primitive(x)

    def floor(self, x: Number) -> int:
        return self._primitive(x)

    def pi(self) -> Number:
        return self._primitive()

    def exp(self, x: Number) -> Number:
        return self._primitive(x)

    def expm1(self, x: Number) -> Number:
        return self._primitive(x)

    def log(self, x: Number) -> Number:
        """The natural logarithm; `-INF` at zero."""
        return self._primitive(x)

    def log1p(self, x: Number) -> Number:
        return self._primitive(x)

    def sqrt(self, x: Number) -> Number:
        return self._primitive(x)

    def sin(self, x: Number) -> Number:
        return self._primitive(x)

    def cos(self, x: Number) -> Number:
        return self._primitive(x)

    def atan2(self, y: Number, x: Number) -> Number:
        return self._primitive(y, x)

    def erfc(self, x: Number) -> Number:
        return self._primitive(x)

    def e1(self, x: Number) -> Number:
        """The exponential integral of exp(-t) / t from x > 0 upwards."""
        return self._primitive(x)

    def loggamma(self, x: Number) -> Number:
        """For x >= 0; `INF` at zero."""
        return self._primitive(x)

    def digamma(self, x: Number) -> Number:
        return self._primitive(x)

    def polygamma(self, order: int, x: Number) -> Number:
        """The derivative of digamma of that order."""
        return self._primitive(order, x)

    def bessel_i(self, order: int, x: Number) -> Number:
        return self._primitive(order, x)

    def inverse(self, matrix: Array) -> Array:
        """Raises ZeroDivisionError for a singular matrix."""
        return self._primitive(matrix)

    def det(self, matrix: Array) -> Number:
        return self._primitive(matrix)

    def total(self, terms: Iterable[Any], count: int) -> Any:
        """A sum over data, whose `terms` stand for `count` observations in all."""
        return sum(terms, self.number(0))

    def by_series(self, tails: Callable[..., Any], log_density: Callable[..., Number], *arguments: Any) -> Any:
        """`tails(*arguments)`: a cdf and an sf, which floating-point code takes as a density times a series."""
        return tails(*arguments)

    def power(self, base: Number, exponent: Number) -> Number:
        """For base >= 0, with 0^0 = 1."""
        return self.exp(self.xlogy(exponent, base))

    def xlogy(self, x: Number, y: Number) -> Number:
        """x log y, with 0 log 0 = 0."""
        return self.number(0) if x == 0 else self.log(y) * x

    def log_2pi(self) -> Number:
        return self.log(2 * self.pi())

    def logbeta(self, a: Number, b: Number) -> Number:
        return self.loggamma(a) + self.loggamma(b) - self.loggamma(a + b)

    def log_factorial(self, n: Number) -> Number:
        return self.loggamma(n + 1)

    def log_choose(self, n: Number, k: Number) -> Number:
        if k == 0 or k == n:
            return self.number(0)
        return self.loggamma(n + 1) - self.loggamma(k + 1) - self.loggamma(n - k + 1)

    def logdet(self, matrix: Array) -> Number:
        return self.log(self.det(matrix))

    def multi_loggamma(self, x: Number, d: int) -> Number:
        """The logarithm of the multivariate gamma function."""
        return self.log(self.pi()) * (d * (d - 1)) / 4 + sum(self.loggamma((2 * x - i) / 2) for i in range(d))

    def multi_polygamma(self, order: int, x: Number, d: int) -> Number:
        """The derivative of `multi_loggamma` of order + 1."""
        return sum(self.polygamma(order, (2 * x - i) / 2) for i in range(d))

    def _exp_of(self, x: Extended) -> Number:
        return self.number(0) if x is NEG_INF else x

    def _log_of(self, x: Extended) -> Number:
        return INF if x is INF else x * 0
