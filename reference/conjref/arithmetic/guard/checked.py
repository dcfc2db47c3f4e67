"""The numbers that a user's formula is given. Each wraps a number of the running arithmetic, and is one itself.

They refuse an inexact float and take a Fraction, have `**`, and never answer a comparison that they cannot decide.
One that is near a whole number also remembers how near, so `1 - x**a` keeps its digits where x has rounded to 1.
"""

import numbers
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq, fmpz

from conjref.arithmetic import floats
from conjref.arithmetic.context import fn
from conjref.arithmetic.exact import Number
from conjref.arithmetic.guard.literals import MPMATH_NUMBERS, in_formula, in_users_code, literal, refusal
from conjref.arithmetic.interface import Proportion
from conjref.errors import Imprecise

_LARGEST_EXACT_POWER = 1_000  # past this a rational's power would swell, so it is taken through logarithms
_LARGEST_WHOLE = 2**62  # that is recognised as an int


class Near(NamedTuple):
    """A value as `whole + offset`, where the offset has all its digits however small it is."""

    whole: int
    offset: Number


def _comparison(compare: Callable[[Any, Any], Any], opposite: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(self: "Checked", other: Any) -> Any:
        if (y := _operand(other)) is NotImplemented:
            return NotImplemented
        x = self.plain
        if (difference := _combined(self, other, y, -1)) and difference.whole == 0:
            x, y = difference.offset, 0
        if not (answer := compare(x, y)) and not opposite(x, y) and in_users_code():
            if self is other or x is y:
                return compare(0, 0)
            raise Imprecise("a comparison could not be decided")
        return answer

    return method


class Checked:
    __slots__ = ()
    plain: Number
    near: Near | None

    def __add__(self, other: Any) -> Any:
        if (y := _operand(other)) is NotImplemented:
            return NotImplemented
        return checked(self.plain + y, _combined(self, other, y, 1))

    def __sub__(self, other: Any) -> Any:
        if (y := _operand(other)) is NotImplemented:
            return NotImplemented
        return checked(self.plain - y, _combined(self, other, y, -1))

    def __rsub__(self, other: Any) -> Any:
        if (y := _operand(other)) is NotImplemented:
            return NotImplemented
        return checked(y - self.plain, self.near and _sum(_near_of(other, y), self.near, -1))

    def __mul__(self, other: Any) -> Any:
        if (y := _operand(other)) is NotImplemented:
            return NotImplemented
        return checked(self.plain * y, self.near and _product(self.near, _near_of(other, y)))

    def __truediv__(self, other: Any) -> Any:
        return NotImplemented if (y := _operand(other)) is NotImplemented else checked(self.plain / y)

    def __rtruediv__(self, other: Any) -> Any:
        return NotImplemented if (y := _operand(other)) is NotImplemented else checked(y / self.plain)

    def __pow__(self, other: Any) -> Any:
        if (y := _operand(other)) is NotImplemented:
            return NotImplemented
        whole = _whole(y)
        if whole is None or abs(whole) > _LARGEST_EXACT_POWER:
            return fn.power(self, checked(y))
        if whole == 2:
            return self * self  # Arb's own power of a ball about zero has no value
        is_near_one = self.near and self.near.whole == 1 and self.plain > 0
        return fn.power(self, whole) if is_near_one else checked(self.plain**whole)

    def __rpow__(self, other: Any) -> Any:
        return NotImplemented if (y := _operand(other)) is NotImplemented else checked(fn.number(y)) ** self

    def __xor__(self, other: Any) -> Any:
        raise refusal("uses ^, which is no power in Python", "Write **")

    def __neg__(self) -> Any:
        return checked(-self.plain, self.near and Near(-self.near.whole, -self.near.offset))

    def __pos__(self) -> Any:
        return checked(+self.plain)

    def __abs__(self) -> Any:
        return self if self.plain > 0 else -self if self.plain < 0 else checked(abs(self.plain))

    def __hash__(self) -> int:
        return hash(self.plain)

    def __float__(self) -> float:
        if in_users_code():
            instead = "Use fn.log, fn.exp, fn.sqrt and the like in place of math and NumPy"
            raise refusal("turns a number into a Python float, which has only 16 digits", instead)
        return float(self.plain)

    def __reduce__(self) -> Any:
        return checked, (self.plain,)

    __rxor__ = __xor__
    __radd__ = __add__
    __rmul__ = __mul__
    __eq__ = _comparison(operator.eq, operator.ne)
    __ne__ = _comparison(operator.ne, operator.eq)
    __lt__ = _comparison(operator.lt, operator.ge)
    __le__ = _comparison(operator.le, operator.gt)
    __gt__ = _comparison(operator.gt, operator.le)
    __ge__ = _comparison(operator.ge, operator.lt)


_KINDS = {
    base: type(f"Checked{name}", (Checked, base), {"__slots__": ("plain", "near")})
    for name, base in (("Rational", fmpq), ("Ball", arb), ("Float", floats.context.mpf))
}
_OUR_NUMBERS = tuple(_KINDS)


def checked(x: Any, near: Near | None = None) -> Any:
    """A number of the running arithmetic as a checked one. Anything else is left as it is."""
    if near and near.whole == 0:
        x, near = near.offset, None
    kind = _KINDS.get(type(x))
    if kind is None:
        if isinstance(x, Checked) or not isinstance(x, _OUR_NUMBERS):
            return x
        kind = next(kind for base, kind in _KINDS.items() if isinstance(x, base))
        near = Near(1, -x.rest) if isinstance(x, Proportion) else near
    number = kind(x)
    number.plain, number.near = x, near
    return number


def unchecked(x: Any) -> Any:
    """A value that leaves a formula, as a number of the running arithmetic. Anything else is left as it is."""
    if isinstance(x, Checked):
        return x.plain
    return x if isinstance(x, int) or (number := _operand(x)) is NotImplemented else number


def _operand(x: Any) -> Any:
    if isinstance(x, Checked):
        return x.plain
    if isinstance(x, (int, fmpz, *_OUR_NUMBERS)):
        return x
    if isinstance(x, np.number):
        return _operand(x.item())
    if isinstance(x, float | numbers.Rational | Decimal):
        return unchecked(fn.number(literal(x))) if fn.name else literal(x)
    if isinstance(x, MPMATH_NUMBERS) and in_formula():
        return unchecked(fn.number(literal(x)))
    return NotImplemented


def _whole(x: Number) -> int | None:
    """The number as an int, if it is known to be one that is not huge."""
    if isinstance(x, int | fmpz):
        return int(x)
    if isinstance(x, _OUR_NUMBERS) and abs(x) < _LARGEST_WHOLE and x == (whole := round(float(x))):
        return whole
    return None


def _near_of(x: Any, plain: Number) -> Near | None:
    if isinstance(x, Checked) and x.near:
        return x.near
    return None if (whole := _whole(plain)) is None else Near(whole, 0)


def _combined(x: Checked, y: Any, plain_y: Number, sign: int) -> Near | None:
    """Of a sum or a difference, if either term is near a whole number and the other is too, or is one."""
    if not (x.near or (isinstance(y, Checked) and y.near)):
        return None
    return _sum(_near_of(x, x.plain), _near_of(y, plain_y), sign)


def _sum(a: Near | None, b: Near | None, sign: int) -> Near | None:
    return Near(a.whole + sign * b.whole, a.offset + sign * b.offset) if a and b else None


def _product(a: Near, b: Near | None) -> Near | None:
    return Near(a.whole * b.whole, a.offset * b.whole + b.offset * (a.whole + a.offset)) if b else None
