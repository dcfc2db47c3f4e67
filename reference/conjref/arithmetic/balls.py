"""Arb's ball arithmetic, in which a value carries a proof of its error."""

from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from conjref.arithmetic.exact import Array, Number, object_array
from conjref.arithmetic.extended import INF, NEG_INF, Extended
from conjref.arithmetic.interface import Arithmetic, Proportion
from conjref.errors import Imprecise

_READY = (arb, Extended)
_SMALL_MATRIX = 24  # rows, up to which a rational matrix is inverted exactly
_FAR_ERFC = 1_000
_PATIENT_BITS = 4_000  # above the most digits asked, and below where `certify` takes a ball for zero


class _Proportion(Proportion, arb):  # type: ignore[misc]
    __slots__ = ("rest",)


class Balls(Arithmetic):
    """Every number is a ball."""

    name = "arb"

    def number(self, x: Any) -> Number:
        return x if isinstance(x, _READY) else arb(x)

    real = number

    def middle(self, x: Number) -> Number:
        return arb(x).mid()

    def estimate(self, x: Number, error: Number) -> Number:
        self.estimates += 1
        return self.widen(x, error)

    def widen(self, x: Number, error: Number) -> Number:
        return arb(0, abs(arb(error)).upper()) + x

    def ends(self, x: Number) -> tuple[Number, Number]:
        return (x.lower(), x.upper()) if isinstance(x, arb) and not x.is_exact() else (x, x)

    def hull(self, x: Number, y: Number) -> Number:
        return arb(x).union(arb(y))

    def magnitude(self, x: Number) -> int:
        middle = arb(x).mid()
        if not middle.is_finite():
            raise Imprecise("a value is not finite at the working precision")
        mantissa, exponent = middle.man_exp()
        return int(mantissa.bit_length() + exponent)

    def proportion(self, p: Number, rest: Number) -> Number:
        value = _Proportion(p)
        value.rest = rest
        return value

    def sign(self, x: Number) -> int:
        if x > 0:
            return 1
        if x < 0:
            return -1
        if x == 0:
            return 0
        raise Imprecise("the sign of a value could not be decided")

    def is_zero(self, x: Number) -> bool:
        return not (x > 0 or x < 0)

    def floor(self, x: Number) -> int:
        whole = x.floor().unique_fmpz() if isinstance(x, arb) else fmpq(x).floor()
        if whole is None:
            raise Imprecise("the whole part of a value could not be decided")
        return int(whole)

    def pi(self) -> Number:
        return arb.pi()

    def exp(self, x: Number) -> Number:
        if type(x) is arb:
            return x.exp()
        return self._exp_of(x) if type(x) is Extended else arb(x).exp()

    def expm1(self, x: Number) -> Number:
        return self._exp_of(x) - 1 if type(x) is Extended else arb(x).expm1()

    def log(self, x: Number) -> Number:
        if type(x) is not arb:
            if type(x) is Extended:
                return self._log_of(x)
            x = arb(x)
        return NEG_INF if x.is_zero() else x.log()

    def log1p(self, x: Number) -> Number:
        return NEG_INF if x == -1 else arb(x).log1p()

    def sqrt(self, x: Number) -> Number:
        return self._log_of(x) if type(x) is Extended else arb(x).sqrt()

    def sin(self, x: Number) -> Number:
        return arb(x).sin()

    def cos(self, x: Number) -> Number:
        return arb(x).cos()

    def atan2(self, y: Number, x: Number) -> Number:
        # If no precision tells an angle near pi from one near -pi, give the one near pi. They are the same direction.
        if self.bits > _PATIENT_BITS and x < 0 and self.is_zero(y):
            return arb.pi() + arb.atan2(-arb(y), -arb(x))
        return arb.atan2(arb(y), arb(x))

    def erfc(self, x: Number) -> Number:
        x = arb(x)
        # Far out, Arb's bound on the slope is too coarse for any precision to make up for.
        return x.lower().erfc().union(x.upper().erfc()) if x > _FAR_ERFC else x.erfc()

    def e1(self, x: Number) -> Number:
        # Arb's series cancels, by up to exp(-2x), until x is large enough for the asymptotic one.
        with ctx.workprec(3 * self.bits):
            value = arb(x).expint(1)
        return +value

    def loggamma(self, x: Number) -> Number:
        if type(x) is not arb:
            x = arb(x)
        return INF if x.is_zero() else x.lgamma()

    def digamma(self, x: Number) -> Number:
        return arb(x).digamma()

    def polygamma(self, order: int, x: Number) -> Number:
        if order == 0:
            return self.digamma(x)
        return arb(order + 1).zeta(arb(x)) * arb.fac_ui(order) * (-1) ** (order + 1)

    def bessel_i(self, order: int, x: Number) -> Number:
        return arb(x).bessel_i(order)

    def inverse(self, matrix: Array) -> Array:
        try:
            return _array(arb_mat(matrix.tolist()).inv())
        except ZeroDivisionError:
            raise Imprecise("a matrix is singular to working precision") from None

    def det(self, matrix: Array) -> Number:
        return arb_mat(matrix.tolist()).det()


class RationalBalls(Balls):
    """Numbers stay rational until a function makes them balls, so zeros and knife edges are decided exactly."""

    def number(self, x: Any) -> Number:
        return fmpq(x) if type(x) is int else x

    def inverse(self, matrix: Array) -> Array:
        # An exact inverse's entries are as long as a whole row, so a large one waits until balls have failed.
        exactly = _rational(matrix) and (len(matrix) <= _SMALL_MATRIX or self.bits > _PATIENT_BITS)
        return _array(fmpq_mat(matrix.tolist()).inv()) if exactly else super().inverse(matrix)

    def det(self, matrix: Array) -> Number:
        return fmpq_mat(matrix.tolist()).det() if _rational(matrix) else super().det(matrix)


def _rational(matrix: Array) -> bool:
    return all(type(entry) in (fmpq, int) for entry in matrix.flat)


def _array(matrix: Any) -> Array:
    return object_array(matrix.entries(), (matrix.nrows(), matrix.ncols()))
