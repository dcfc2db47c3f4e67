"""Reading people's numbers as exact rationals."""

import math
import numbers
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from conjref.arithmetic.extended import INF, NEG_INF
from conjref.errors import InputError
from conjref.limits import MAX_EXPONENT

Number: TypeAlias = Any  # a rational, a ball, an mpmath number or an Extended, as the running arithmetic has it
Array: TypeAlias = NDArray[Any]  # a vector or matrix of Numbers, of dtype object

_MAX_BITS = math.ceil(2 * MAX_EXPONENT * math.log2(10))
_SHOWN_ENTRIES, _SHOWN_CHARACTERS = 6, 60  # in a message
_INFINITY = re.compile("([-+\N{MINUS SIGN}]?)inf(inity)?", re.IGNORECASE)


def exact(value: Any) -> Number:
    """A float is the binary number it holds; text such as "0.1" or "1/3" is the decimal or ratio it spells."""
    kind = type(value)
    if kind is fmpq:
        return value
    if kind is float or isinstance(value, np.floating):
        if not math.isfinite(value):
            raise InputError(f"{value} is not a finite number")
        return fmpq(*value.as_integer_ratio())
    if kind is int or isinstance(value, numbers.Integral | np.bool_):
        return _bounded(fmpq(int(value)))
    if isinstance(value, numbers.Rational):
        return _bounded(fmpq(int(value.numerator), int(value.denominator)))
    if isinstance(value, str | Decimal):
        return _spelled(str(value))
    if hasattr(value, "_mpf_"):
        return _binary(value)
    raise InputError(f"expected a number, got {_brief(value)}")


def exact_or_infinite(value: Any) -> Number:
    """Like `exact`, but an infinity is read too, as a number or as text such as "-inf"."""
    if type(value) is float and math.isfinite(value):
        return exact(value)
    if isinstance(value, str | Decimal):
        if found := _INFINITY.fullmatch(str(value).strip()):
            return INF if found[1] in ("", "+") else NEG_INF
    elif value is INF or value is NEG_INF:
        return value
    elif isinstance(value, numbers.Real) and value in (math.inf, -math.inf):
        return NEG_INF if value < 0 else INF
    return exact(value)


def exact_array(values: Any, axes: int) -> Array:
    """A vector (one axis) or matrix (two) of rationals."""
    try:
        array = np.array(values, dtype=object)
    except ValueError:
        array = np.array(None)
    if array.ndim != axes:
        wanted = "a vector (a list of numbers)" if axes == 1 else "a matrix (a list of rows of equal length)"
        raise InputError(f"expected {wanted}, got {_brief(values)}")
    return object_array(map(exact, array.flat), array.shape)


def object_array(entries: Iterable[Number], shape: tuple[int, ...]) -> Array:
    """`np.array` would first ask each entry whether it is a sequence, which takes longer than most arithmetic."""
    return np.fromiter(entries, object).reshape(shape)


def show(value: Any) -> str:
    """A number or array, briefly, for a message."""
    if isinstance(value, np.ndarray | Sequence) and not isinstance(value, str):
        rest = ", ..." if len(value) > _SHOWN_ENTRIES else ""
        return f"[{', '.join(map(show, value[:_SHOWN_ENTRIES]))}{rest}]"
    try:
        rounded = float(value)
    except OverflowError:
        return "a number beyond 1e308"
    except TypeError:
        return str(value)
    if rounded == 0 and type(value) is fmpq and value != 0:
        return f"a {'positive' if value > 0 else 'negative'} number within 1e-323 of zero"
    return f"{rounded:.15g}"


def _spelled(text: str) -> Number:
    top, slash, bottom = text.partition("/")
    if slash:
        if "/" in bottom or not (divisor := _spelled(bottom)):
            raise InputError(f"{_brief(text)} is not a number")
        return _spelled(top) / divisor
    try:
        decimal = Decimal(text.replace("\N{MINUS SIGN}", "-"))
    except InvalidOperation:
        raise InputError(f"{_brief(text)} is not a number") from None
    if not decimal.is_finite():
        raise InputError(f"{text.strip()} is not a finite number")
    if len(text) > MAX_EXPONENT or abs(decimal.adjusted()) > MAX_EXPONENT:
        raise _too_large()
    return fmpq(*decimal.as_integer_ratio())


def _binary(value: Any) -> Number:
    negative, mantissa, exponent, _ = value._mpf_
    if not mantissa and exponent:
        raise InputError(f"{value} is not a finite number")
    if abs(exponent) > _MAX_BITS:
        raise _too_large()
    return _bounded(fmpq(-int(mantissa) if negative else int(mantissa)) * fmpq(2) ** int(exponent))


def _bounded(value: Number) -> Number:
    if value.height_bits() > _MAX_BITS:
        raise _too_large()
    return value


def _too_large() -> InputError:
    return InputError(f"a number is past the limit of {MAX_EXPONENT:,} digits and exponents of ±{MAX_EXPONENT:,}")


def _brief(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 3] + "..."
