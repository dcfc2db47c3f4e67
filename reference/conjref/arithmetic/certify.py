"""Raising the precision until a ball proves the digits asked."""

from collections.abc import Callable
from typing import Any

from flint import arb, fmpq

from conjref.arithmetic.balls import Balls, RationalBalls
from conjref.arithmetic.context import bits_for, fn, working
from conjref.arithmetic.exact import Number
from conjref.arithmetic.extended import Extended
from conjref.arithmetic.floats import Floats
from conjref.arithmetic.guard.boundary import guarded
from conjref.arithmetic.trees import map_numbers, numbers_in
from conjref.arithmetic.value import Value, to_ball
from conjref.errors import Imprecise, InputError, NotCertified
from conjref.limits import DEFAULT_DIGITS, MAX_DIGITS

_SPARE_BITS = 12  # proved beyond the digits asked, so that the last printed digit is rounded well
_GUARD_BITS = 40
_ZERO_BITS = 4_096  # a ball that still holds zero this far below the digits asked is taken for zero
_MAX_BITS = 1 << 17
_MAX_ESTIMATED_BITS = 2_048  # above the digits asked: quadrature costs too much past this


def certify(
    compute: Callable[[], Any],
    digits: int = DEFAULT_DIGITS,
    *,
    inputs: Any = (),
    exponents: Any = (),
    cross_check: bool = False,
) -> Value:
    """Run a formula on Arb until every entry is right to `digits`, or raise NotCertified.

    Agreement between two precisions proves nothing, so only a ball's radius ends the search. The size of the exact
    `inputs` sets how far down a ball must hold zero to be taken for zero, and so do the `exponents`:
    those inputs that the formula takes exp of. With `cross_check`, mpmath runs the formula too, and must agree.

    A Python float in the formula raises InputError unless it is plainly exact, as 0.5 is.
    """
    check_digits(digits)
    compute = guarded(compute)
    target = bits_for(digits) + _SPARE_BITS
    bits = target + _GUARD_BITS
    while True:
        with working(bits, RationalBalls):
            before = fn.estimates
            try:
                result = compute()
                loose = [x for x in numbers_in(result) if isinstance(x, arb) and not _tight(x, target)]
            except Imprecise:
                loose = [arb.nan()]
            estimated = fn.estimates > before
            if not loose or (bits > _ZERO_BITS and _all_zero(loose, target, bits, inputs, exponents)):
                break
        lacking = target - min(x.rel_accuracy_bits() for x in loose)
        is_too_costly = estimated and bits > target + _MAX_ESTIMATED_BITS
        bits += lacking + _GUARD_BITS if lacking < target else bits  # with no digit right, the loss is unknown
        if is_too_costly or bits > _MAX_BITS:
            raise NotCertified(f"the value could not be certified to {digits} digits at any precision tried")
    if cross_check:
        _confirm_on_mpmath(compute, result, bits, target)
    if loose:
        result = map_numbers(lambda x: fmpq(0) if any(x is zero for zero in loose) else x, result)
    return Value(result, digits, "converged" if estimated or loose else "proved")


def check_digits(digits: int) -> None:
    if type(digits) is not int or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS:,}, got {digits!r}")


def _tight(x: Number, target: int) -> bool:
    return x.is_finite() and x.rel_accuracy_bits() >= target


def _all_zero(balls: list[Number], target: int, bits: int, inputs: Any, exponents: Any) -> bool:
    """No ball proves an exact zero such as log 2 + log(1/2). Long inputs can cancel further, so they ask for more.

    A radius far below the working precision is no cancellation, but the bound on an exponential that underflowed.
    """
    longest = max((x.height_bits() for x in numbers_in(inputs) if type(x) is fmpq), default=0)
    # What exponentials cancel down to depends on the size of their arguments, and not on their length.
    exponent = sum(map(abs, numbers_in(exponents)))
    bound = arb(2) ** -(_ZERO_BITS + target + 3 * longest + int(min(3 * exponent, _MAX_BITS)))
    floor = bound * arb(2) ** (-2 * bits)
    return all(x.contains(0) and floor < x.rad() < bound for x in balls)


def _confirm_on_mpmath(compute: Callable[[], Any], result: Any, bits: int, target: int) -> None:
    """Rationals hid any cancellation from Arb that they could, so mpmath may need more bits to land in the ball."""
    balls = numbers_in(result)
    for extra in (0, bits, 4 * bits, 16 * bits):
        try:
            with working(bits + extra, Floats):
                floats = numbers_in(compute())
        except (Imprecise, ZeroDivisionError):
            continue
        with working(bits + extra, Balls):
            if len(floats) == len(balls) and all(_lands(x, y, target) for x, y in zip(floats, balls, strict=True)):
                return
    raise NotCertified("mpmath and Arb disagree on the value")


def _lands(x: Number, ball: Number, target: int) -> bool:
    if isinstance(x, Extended) or isinstance(ball, Extended):
        return x is ball
    ball = to_ball(ball)
    slack = arb(2) ** (-2 * target) if ball.contains(0) else abs(ball) * arb(2) ** -target
    return abs(to_ball(x) - ball.mid()) <= ball.rad() + slack
