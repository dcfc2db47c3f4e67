"""The constants of an expression, which are rationals or balls, and the ways in which a formula can lack a value."""

import math
from collections.abc import Hashable
from typing import Any

from flint import arb, fmpq

from conjref.arithmetic import Extended, Number, fn
from conjref.arithmetic.guard.checked import unchecked
from conjref.arithmetic.guard.literals import inexact, is_plainly_exact
from conjref.errors import Imprecise, NotConverged

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_EXACT_BITS = 20_000  # a longer rational goes on as a ball
_ROUNDING = arb(10) ** -20  # a difference that holds zero, and is this small beside its terms, is taken for zero


class NoValue(ArithmeticError):
    """A formula says nothing here, as at a division by zero."""


class Outside(NoValue):
    """A function was given an argument outside its domain, such as a negative one for log."""


class Opaque(NotConverged):
    """A function does something with its variable that an expression cannot record."""


def tamed(x: Number) -> Number:
    return arb(x) if type(x) is fmpq and x.height_bits() > _EXACT_BITS else x


def constant(x: Any) -> Number:
    """A number in the one form that expressions hold it in. A whole one is rational."""
    if type(x) is fmpq:
        return tamed(x)
    if type(x) is arb:
        return x if (whole := as_whole(x)) is None else fmpq(whole)
    if type(x) is int or type(x) is Extended:
        return fmpq(x) if type(x) is int else x
    if isinstance(x, float) and math.isfinite(x) and not is_plainly_exact(x):
        raise inexact(x)
    x = unchecked(x)  # it comes from a user's formula
    return constant(x if type(x) is Extended else arb(x) if isinstance(x, arb) else fmpq(x))


def as_whole(value: Any) -> int | None:
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else None
    if isinstance(value, arb) and value.is_integer() and abs(value) < 2**62:
        return int(value.unique_fmpz())
    return value if type(value) is int else None


def key_of(x: Number) -> Hashable:
    """Equal for constants that are written the same."""
    if type(x) is fmpq:
        return x.p, x.q
    if type(x) is Extended:
        return x
    if not x.is_finite():
        raise Imprecise("a value is beyond the working precision")
    return x.mid().man_exp(), x.rad().man_exp()


def differs(x: Any, value: int = 0) -> bool:
    """Whether something is not exactly this whole number. A ball that merely holds it differs, unlike with `!=`."""
    return not x == value  # noqa: SIM201


def same(a: Number, b: Number) -> bool:
    """Whether two constants are equal, or differ by no more than their rounding."""
    gap = a - b
    if not isinstance(gap, arb):
        return gap == 0
    return gap.contains(0) and gap.rad() <= _ROUNDING * (abs(arb(a)) + abs(arb(b))).upper()


def raised(base: Number, exponent: Number) -> Number:
    """A power of finite numbers. It stays rational where it can."""
    times = as_whole(exponent)
    if times == 0 or base == 1:
        return ONE
    if base == 0:
        if fn.sign(exponent) < 0:
            raise NoValue("division by zero")
        return ZERO
    if times is None or times.bit_length() > 4 * fn.bits:
        if base < 0:
            raise Outside("a negative number is raised to a fractional power")
        if type(base) is type(exponent) is fmpq and exponent.q == 2 and base.p.is_square() and base.q.is_square():
            return raised(fmpq(base.p.isqrt(), base.q.isqrt()), 2 * exponent)
        return arb(base) ** arb(exponent)
    if type(base) is fmpq and base.height_bits() * abs(times) <= _EXACT_BITS:
        return base**times
    return base * base if times == 2 else arb(base) ** times
