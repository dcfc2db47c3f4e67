"""Intervals of real numbers, held by their ends. Unlike a wide ball, one keeps its sign and may be unbounded."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import arb

from conjref.arithmetic import INF, NEG_INF, Extended, Number

ABOVE_ALL, BELOW_ALL, NOUGHT = arb("inf"), arb("-inf"), arb(0)
_VAST = arb(2) ** 120  # Arb gives up on the exponential of much more than this


class Range:
    """Every operation rounds outward. Where a function has no value, the result is the whole line."""

    __slots__ = ("high", "low")

    def __init__(self, low: arb, high: arb) -> None:
        self.low = BELOW_ALL if low.is_nan() else low.lower()
        self.high = ABOVE_ALL if high.is_nan() else high.upper()

    @staticmethod
    def of(value: Any) -> Range:
        """A number's range, or a range itself."""
        if type(value) is Range:
            return value
        if type(value) is Extended:
            end = ABOVE_ALL if value is INF else BELOW_ALL if value is NEG_INF else arb("nan")
            return Range(end, end)
        ball = arb(value)
        return Range(ball, ball)

    @staticmethod
    def between(low: Number, high: Number) -> Range:
        """None is no bound."""
        return Range(BELOW_ALL if low is None else arb(low), ABOVE_ALL if high is None else arb(high))

    def __repr__(self) -> str:
        return f"Range({self.low.str(6, radius=False)}, {self.high.str(6, radius=False)})"

    def __add__(self, other: Any) -> Range:
        other = Range.of(other)
        return Range(self.low + other.low, self.high + other.high)

    def __neg__(self) -> Range:
        return Range(-self.high, -self.low)

    def __sub__(self, other: Any) -> Range:
        return self + -other

    def __mul__(self, other: Any) -> Range:
        other = Range.of(other)
        if other.low >= 0:
            low = _times(self.low, other.low if self.low >= 0 else other.high)
            return Range(low, _times(self.high, other.high if self.high >= 0 else other.low))
        if other.high <= 0:
            return -(self * -other)
        return (self * Range(NOUGHT, other.high)).hull(self * Range(other.low, NOUGHT))

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def sign(self) -> int:
        """0 if it holds zero."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0

    @property
    def size(self) -> arb:
        """The largest absolute value."""
        return max(-self.low, self.high)

    @property
    def is_bounded(self) -> bool:
        return self.low.is_finite() and self.high.is_finite()

    def ball(self) -> arb:
        return self.low.union(self.high)

    def hull(self, other: Range) -> Range:
        return Range(min(self.low, other.low), max(self.high, other.high))

    def meet(self, other: Range) -> Range:
        """Of two ranges that hold the same values, the part that they share."""
        return Range(max(self.low, other.low), min(self.high, other.high))

    def absolute(self) -> Range:
        return Range(max(self.low, -self.high, NOUGHT), self.size)

    def rising(self, f: Callable[[arb], arb], least: arb = BELOW_ALL, most: arb = ABOVE_ALL) -> Range:
        """Under a rising function whose values lie from `least` to `most`."""
        low = f(self.low) if self.low.is_finite() else least
        high = f(self.high) if self.high.is_finite() else most
        return Range(low, high).meet(Range(least, most))

    def exp(self) -> Range:
        low = min(self.low, _VAST).exp() if self.low > -_VAST else NOUGHT
        if self.high == BELOW_ALL:
            return Range(NOUGHT, NOUGHT)
        return Range(low, max(self.high, -_VAST).exp() if self.high < _VAST else ABOVE_ALL)

    def log(self) -> Range:
        """Of the part that is not negative."""
        if self.high < 0:
            return EVERYTHING
        high = self.high.log() if self.high > 0 else BELOW_ALL
        return Range(self.low.log() if self.low > 0 else BELOW_ALL, high if self.high.is_finite() else ABOVE_ALL)

    def power(self, exponent: Number, whole: int | None) -> Range:
        """`whole` is the exponent if that is a whole number. Otherwise, of the part that is not negative."""
        if whole is None:
            return (self.log() * exponent).exp()
        if whole % 2 == 0 or self.low >= 0:
            base = self.absolute()
            if whole > 0:
                return base.rising(lambda end: end**whole, NOUGHT)
            return Range(base.high**whole if base.high.is_finite() else NOUGHT, base.low**whole)
        if self.high <= 0:
            return -(-self).power(exponent, whole)
        return self.rising(lambda end: end**whole) if whole > 0 else EVERYTHING


def _times(a: arb, b: arb) -> arb:
    if a.is_zero() or b.is_zero():
        return NOUGHT
    if a.is_finite() and b.is_finite():
        return a * b
    return ABOVE_ALL if (a > 0) == (b > 0) else BELOW_ALL


EVERYTHING = Range(BELOW_ALL, ABOVE_ALL)
NOT_NEGATIVE = Range(NOUGHT, ABOVE_ALL)
