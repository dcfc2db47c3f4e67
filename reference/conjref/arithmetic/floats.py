"""mpmath's floating-point arithmetic, in a context of our own so that the caller's precision is never touched."""

from typing import Any

import mpmath
import numpy as np
from flint import fmpq

from conjref.arithmetic.exact import Array, Number
from conjref.arithmetic.extended import INF, NEG_INF, Extended
from conjref.arithmetic.interface import Arithmetic, Proportion
from conjref.errors import Imprecise

context = mpmath.MPContext()
_mpf = context.mpf


class _Proportion(Proportion, _mpf):  # type: ignore[misc,valid-type]
    pass


class Floats(Arithmetic):
    """Every number is an mpmath float. Nothing is proved."""

    name = "mpmath"

    def number(self, x: Any) -> Number:
        if type(x) is fmpq:
            return context.fdiv(int(x.p), int(x.q))
        return x if isinstance(x, _mpf | Extended) else _mpf(x)

    real = middle = number

    def estimate(self, x: Number, error: Number) -> Number:
        self.estimates += 1
        return x

    def widen(self, x: Number, error: Number) -> Number:
        return x

    def ends(self, x: Number) -> tuple[Number, Number]:
        return x, x

    def hull(self, x: Number, y: Number) -> Number:
        return (x + y) / 2

    def magnitude(self, x: Number) -> int:
        return int(context.mag(self.number(x))) if x else 0

    def proportion(self, p: Number, rest: Number) -> Number:
        value = _Proportion(p)
        value.rest = rest
        return value

    def sign(self, x: Number) -> int:
        return (x > 0) - (x < 0)

    def is_zero(self, x: Number) -> bool:
        return abs(x) <= context.ldexp(1, 16 - self.bits)

    def floor(self, x: Number) -> int:
        return int(context.floor(self.number(x)))

    def pi(self) -> Number:
        return +context.pi

    def exp(self, x: Number) -> Number:
        if type(x) is Extended:
            return self._exp_of(x)
        if context.mag(x) > 4 * self.bits:  # mpmath would compute log 2 to that many bits
            if x < 0:
                return context.zero
            raise Imprecise("an exponent is too large for the working precision")
        return context.exp(x)

    def expm1(self, x: Number) -> Number:
        return self.exp(x) - 1 if abs(x) > 1 else context.expm1(x)

    def log(self, x: Number) -> Number:
        if type(x) is Extended:
            return self._log_of(x)
        return context.ln(_real(x)) if x else NEG_INF

    def log1p(self, x: Number) -> Number:
        return context.log1p(x) if x > -1 else self.log(1 + x)

    def sqrt(self, x: Number) -> Number:
        return self._log_of(x) if type(x) is Extended else context.sqrt(_real(x))

    def sin(self, x: Number) -> Number:
        return context.sin(x)

    def cos(self, x: Number) -> Number:
        return context.cos(x)

    def atan2(self, y: Number, x: Number) -> Number:
        return context.atan2(y, x)

    def erfc(self, x: Number) -> Number:
        return context.erfc(x)

    def e1(self, x: Number) -> Number:
        return context.e1(x)

    def loggamma(self, x: Number) -> Number:
        return context.loggamma(_real(x)) if x else INF

    def digamma(self, x: Number) -> Number:
        return context.digamma(x)

    def polygamma(self, order: int, x: Number) -> Number:
        if order == 0:
            return self.digamma(x)
        # mpmath stops at an absolute error, and the value is about x^-order.
        with context.extraprec(order * max(0, context.mag(x))):
            value = context.psi(order, x)
        return +value

    def bessel_i(self, order: int, x: Number) -> Number:
        return context.besseli(order, x)

    def inverse(self, matrix: Array) -> Array:
        scales, balanced = _balanced(matrix)
        try:
            return np.array(context.inverse(balanced).tolist(), dtype=object) * scales
        except (ZeroDivisionError, TypeError):  # TypeError is how mpmath reports a column with no pivot
            raise Imprecise("a matrix is singular to working precision") from None

    def det(self, matrix: Array) -> Number:
        scales, balanced = _balanced(matrix)
        try:
            return context.det(balanced) / context.fprod(scales.diagonal())
        except TypeError:
            return context.zero


def _balanced(matrix: Array) -> tuple[Array, Any]:
    """mpmath calls a badly scaled matrix singular, so bring the diagonal near 1 by powers of two."""
    powers = [context.ldexp(1, -context.mag(entry) // 2 if entry else 0) for entry in matrix.diagonal()]
    scales = np.outer(powers, powers)
    return scales, context.matrix((matrix * scales).tolist())


def _real(x: Number) -> Number:
    if x < 0:
        raise Imprecise("a function was given a negative argument")
    return x
