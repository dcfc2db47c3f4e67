"""A certified result, and its conversions."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import mpmath
from flint import arb, fmpq
from mpmath.libmp import from_man_exp

from conjref.arithmetic.balls import Balls
from conjref.arithmetic.context import bits_for, working
from conjref.arithmetic.exact import Number
from conjref.arithmetic.extended import Extended
from conjref.arithmetic.trees import map_numbers, numbers_in, plain

_PAST_FLOATS = 1_100  # a power of two beyond float64's range on either side


@dataclass(frozen=True, slots=True)
class Value:
    """A result that is right to `digits` significant digits in every entry.

    It is `proved` when an Arb ball shows that, and `converged` when it rests on an estimated error: a quadrature,
    or an entry that is given as zero because its ball still holds zero more than a thousand digits down.
    """

    balls: Any  # the result as computed: rationals, Arb balls and Extended values
    digits: int
    status: Literal["proved", "converged"]

    @property
    def value(self) -> Any:
        """mpmath numbers: one, nested lists of them, or a mapping of parameters. Undefined is NaN."""
        with working(bits_for(self.digits) + 16, Balls):
            return plain(map_numbers(to_mpf, self.balls))

    def text(self) -> Any:
        """The same shape in decimal strings, rounded to `digits`; "inf", "-inf", and "nan" for undefined."""
        return plain(map_numbers(lambda x: to_text(x, self.digits), self.balls))

    def floats(self) -> Any:
        """The same shape in the nearest float64 values."""
        return plain(map_numbers(to_float, self.balls))

    @property
    def is_finite(self) -> bool:
        return not any(isinstance(x, Extended) for x in numbers_in(self.balls))

    def __float__(self) -> float:
        return to_float(self.balls)

    def __repr__(self) -> str:
        return f"Value({self.text()}, {self.status} to {self.digits} digits)"


def to_mpf(x: Number) -> Any:
    """A number of any arithmetic in mpmath's public type, keeping every working bit."""
    if isinstance(x, Extended):
        return mpmath.mpf(x.value)
    if hasattr(x, "_mpf_") and not isinstance(x, arb):
        return mpmath.mp.make_mpf(x._mpf_)
    mantissa, exponent = arb(x).mid().man_exp()
    return mpmath.mp.make_mpf(from_man_exp(int(mantissa), int(exponent)))


def to_ball(x: Number) -> Number:
    """A number of any arithmetic as a ball. An Extended value stays as it is."""
    if isinstance(x, arb | Extended):
        return x
    if hasattr(x, "_mpf_"):
        negative, mantissa, exponent, _ = x._mpf_
        return arb((-int(mantissa) if negative else int(mantissa), int(exponent)))
    return arb(x)


def to_float(x: Number) -> float:
    """The nearest float64 to a number or to a ball's midpoint, with overflow to infinity and gradual underflow."""
    if type(x) is fmpq:
        top, bottom = int(x.p), int(x.q)
    elif type(x) is int:
        top, bottom = x, 1
    elif isinstance(x, Extended):
        return x.value
    else:
        top, exponent = map(int, to_ball(x).mid().man_exp())
        exponent = max(-_PAST_FLOATS - top.bit_length(), min(exponent, _PAST_FLOATS))
        top, bottom = (top << exponent, 1) if exponent >= 0 else (top, 1 << -exponent)
    try:
        return top / bottom
    except OverflowError:
        return math.inf if top > 0 else -math.inf


def to_text(x: Number, digits: int) -> str:
    """A decimal string of at most so many significant digits, without trailing zeros."""
    if isinstance(x, Extended):
        return repr(x)
    with working(bits_for(digits) + 64, Balls):
        text = to_ball(x).mid().str(digits, radius=False, more=True)
    mantissa, e, exponent = text.partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent
