"""Infinite and undefined values, which mix with the numbers of any arithmetic."""

from __future__ import annotations

import math
from typing import Any

from flint import arb

from conjref.errors import Imprecise


class Extended:
    """One of `INF`, `-INF` and `UNDEFINED`. Test for them with `is`."""

    __slots__ = ("value",)

    def __init__(self, value: float) -> None:
        self.value = value

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return repr(self.value)

    def __reduce__(self) -> tuple[Any, ...]:
        return extended, (self.value,)

    def __neg__(self) -> Extended:
        return extended(-self.value)

    def __abs__(self) -> Extended:
        return extended(abs(self.value))

    def __add__(self, other: Any) -> Extended:
        return extended(self.value + _sign(other))

    def __sub__(self, other: Any) -> Extended:
        return extended(self.value - _sign(other))

    def __rsub__(self, other: Any) -> Extended:
        return -self

    def __mul__(self, other: Any) -> Extended:
        return self if self is UNDEFINED else extended(self.value * _known_sign(other))

    def __truediv__(self, other: Any) -> Extended:
        return UNDEFINED if isinstance(other, Extended) else self * other

    def __rtruediv__(self, other: Any) -> Any:
        return self if self is UNDEFINED else other * 0

    def __pow__(self, exponent: Any) -> Any:
        if self is UNDEFINED:
            return self
        if (sign := _known_sign(exponent)) <= 0:
            return 1 if sign == 0 else 0
        if isinstance(exponent, int):
            return extended(self.value**exponent)
        return self if self is INF else UNDEFINED

    def __lt__(self, other: Any) -> bool:
        return self.value < _sign(other)

    def __le__(self, other: Any) -> bool:
        return self.value <= _sign(other)

    def __gt__(self, other: Any) -> bool:
        return self.value > _sign(other)

    def __ge__(self, other: Any) -> bool:
        return self.value >= _sign(other)

    __radd__ = __add__
    __rmul__ = __mul__


INF: Any = Extended(math.inf)
NEG_INF: Any = Extended(-math.inf)
UNDEFINED: Any = Extended(math.nan)


def extended(value: float) -> Any:
    """The value that stands for a float that is not finite."""
    return INF if value > 0 else NEG_INF if value < 0 else UNDEFINED


def _sign(x: Any) -> float:
    """A float that stands for `x` beside an infinity. It is 0 for a ball that holds zero."""
    return x.value if isinstance(x, Extended) else (x > 0) - (x < 0)


def _known_sign(x: Any) -> float:
    """Like `_sign`, where the result depends on it."""
    sign = _sign(x)
    if sign == 0 and isinstance(x, arb) and not x.is_zero():
        raise Imprecise("the sign of a factor of infinity could not be decided")
    return sign
