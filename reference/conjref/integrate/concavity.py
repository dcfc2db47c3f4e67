"""Whether a function of one variable is concave by its form alone, as a Gamma, Beta or normal log kernel mostly is.

Such a log integrand has one peak, so it needs no search. Reading the form takes microseconds, where recording an
expression and bounding its second derivative would take a good part of the integral's own time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from conjref.arithmetic import Balls, Number, fn, to_ball, working

CONCAVE, STRAIGHT, CONVEX = -1, 0, 1


def _unknown() -> NoReturn:
    raise TypeError("the rules of concavity say nothing of this form")


@dataclass(frozen=True, eq=False)
class _Curve:
    """Stands for the variable, or for a function of it."""

    bend: int
    slope: Number = 0  # of a straight one

    def __add__(self, other: Any) -> "_Curve":
        if not isinstance(other, _Curve):
            to_ball(other)  # which refuses anything but a number
            return self
        if self.bend * other.bend < 0:
            _unknown()
        return _Curve(self.bend or other.bend, self.slope + other.slope)

    def __mul__(self, other: Any) -> "_Curve":
        if not isinstance(other, _Curve):
            return _Curve(self.bend * fn.sign(other), self.slope * other)
        bend = fn.sign(self.slope * other.slope)
        return _Curve(bend) if bend and self.bend == other.bend == STRAIGHT else _unknown()

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "_Curve":
        return self * -1

    def __sub__(self, other: Any) -> "_Curve":
        return self + -other

    def __rsub__(self, other: Any) -> "_Curve":
        return -self + other

    def __truediv__(self, other: Any) -> "_Curve":
        return self * (1 / to_ball(other))

    def __pow__(self, exponent: Any) -> "_Curve":
        return self * self if exponent == 2 else _unknown()

    def __eq__(self, other: object) -> bool:
        _unknown()  # a branch on the variable could hide anything

    def __bool__(self) -> bool:
        _unknown()


class _Bending(Balls):
    def log(self, x: Number) -> Number:
        return _rising(x, CONCAVE) if isinstance(x, _Curve) else super().log(x)

    def log1p(self, x: Number) -> Number:
        return _rising(x, CONCAVE) if isinstance(x, _Curve) else super().log1p(x)

    def exp(self, x: Number) -> Number:
        return _rising(x, CONVEX) if isinstance(x, _Curve) else super().exp(x)


def _rising(inner: _Curve, bend: int) -> _Curve:
    """A rising function with that bend, of one that does not bend the other way."""
    return _Curve(bend) if inner.bend in (bend, STRAIGHT) else _unknown()


def is_concave(function: Callable[[Any], Number]) -> bool:
    """False where its form does not show it. Any fault in the function shows when it is run on numbers."""
    try:
        with working(fn.bits, _Bending):
            found = function(_Curve(STRAIGHT, 1))
    except Exception:
        return False
    return isinstance(found, _Curve) and found.bend != CONVEX
