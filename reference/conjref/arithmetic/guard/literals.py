"""Python's own numbers inside a user's formula. A float holds 16 digits, and would pass for exact at any precision."""

import math
import sys
from decimal import Decimal
from fractions import Fraction
from types import FrameType
from typing import Any

import mpmath

from conjref.arithmetic.exact import Number, exact
from conjref.arithmetic.extended import extended
from conjref.errors import FormulaError

# A float is plainly exact if it is short in binary, as 0.5 and 2.0**-30 are, or is a short decimal, as 1e22 is.
_PLAIN_BITS, _PLAIN_DIGITS = 16, 12
_SIMPLE_DENOMINATOR = 10**6
_CONSTANTS = {
    math.pi: "fn.pi()",
    math.tau: "2 * fn.pi()",
    math.e: "fn.exp(1)",
    math.sqrt(2): "fn.sqrt(2)",
    math.log(2): "fn.log(2)",
}

# Of mpmath's public context, whose precision is not ours to raise.
MPMATH_NUMBERS = (mpmath.mpf, type(mpmath.pi))

_OURS = ("conjref.", "conjcheck.")
# These are formulas too, so a float there has come from a user. Our other modules steer searches with floats.
_OUR_FORMULAS = ("conjref.families.", "conjref.pairs.", "conjref.model.", "conjref.domains")
_ARITHMETIC = "conjref.arithmetic."


def is_ours(module: str | None) -> bool:
    return bool(module and module.startswith(_OURS))


def literal(x: Any) -> Number:
    """A Fraction, a Decimal, a float or an mpmath number, made exact. Raises FormulaError if it has been rounded."""
    if isinstance(x, MPMATH_NUMBERS):
        x = plain_float(x)
    if isinstance(x, float) and not math.isfinite(x):
        return extended(x)
    if isinstance(x, float) and not is_plainly_exact(x) and in_formula():
        raise inexact(x)
    return exact(x)


def plain_float(x: Any, where: str = "") -> float:
    """An mpmath number as a float. Raises FormulaError unless it is infinite, NaN or plainly exact."""
    value = float(x)
    if mpmath.isfinite(x) and not (value == x and is_plainly_exact(value)):
        instead = "Use fn.log, fn.loggamma, fn.pi() and the like in place of mpmath"
        raise refusal(
            "holds an mpmath number, which has only 16 digits unless mpmath was asked for more", instead, where
        )
    return value


def is_plainly_exact(x: float) -> bool:
    odd = abs(x.as_integer_ratio()[0])
    odd //= (odd & -odd) or 1
    spelled = Decimal(repr(float(x)))
    short_decimal = spelled == Decimal(x) and len(spelled.normalize().as_tuple().digits) <= _PLAIN_DIGITS
    return odd.bit_length() <= _PLAIN_BITS or short_decimal


def in_formula() -> bool:
    """Whether it is a formula that is doing the present arithmetic."""
    module = _module(_caller(_ARITHMETIC))
    return not is_ours(module) or module.startswith(_OUR_FORMULAS)


def in_users_code() -> bool:
    """Whether it is a user's own code that called on the number that asks."""
    return not is_ours(_module(sys._getframe(2)))


def inexact(x: float, where: str = "") -> FormulaError:
    instead = f"{_instead_of(x)}. If you do mean the binary number that a float x holds, write Fraction(x)"
    return refusal(f"holds the Python float {x!r}, which has only 16 digits", instead, where)


def refusal(what: str, instead: str, where: str = "") -> FormulaError:
    frame = _caller(_OURS)
    where = where or f"{frame.f_code.co_filename}, line {frame.f_lineno}"
    return FormulaError(f"the formula in {where} {what}. {instead}")


def _instead_of(x: float) -> str:
    if abs(x) in _CONSTANTS:
        return f"Write {_CONSTANTS[abs(x)]}"
    ratio = Fraction(x).limit_denominator(_SIMPLE_DENOMINATOR)
    if float(ratio) == x:
        top, bottom = ratio.as_integer_ratio()
        return f"Write Fraction({top}, {bottom}), from the fractions module, or fn.number({top}) / {bottom}"
    return "Use whole numbers and Fractions, and fn.log, fn.sqrt, fn.pi() and the like in place of math and NumPy"


def _caller(skipped: str | tuple[str, ...]) -> FrameType:
    frame = sys._getframe(1)
    while frame.f_back and _module(frame).startswith(skipped):
        frame = frame.f_back
    return frame


def _module(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "")
