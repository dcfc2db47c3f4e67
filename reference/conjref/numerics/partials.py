"""Partial derivatives of a formula, to the working precision, by differences that find their own step.

A formula is run at a point and a step either side of it. The two slopes bracket the derivative, so their gap is its
error. The gap shrinks with the step, unless the formula has a kink or a jump there.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from flint import fmpq

from conjref.arithmetic import UNDEFINED, Array, Extended, Number, fn, numbers_in, working
from conjref.domains import Domain, Interval, Matrix, PositiveDefinite, Product, Simplex, Vector
from conjref.errors import Imprecise

_SLACK_BITS = 16  # of the working precision, that a slope may lack
_GUARD_BITS = 32
_SHRUNK_BITS = 16  # by which the gap must have shrunk, for a slope that is within it to be zero and no kink
_CENTRED_ZERO_BITS = 1_200


@dataclass(frozen=True)
class Limits:
    """How far the search goes before a slope that has not shown itself is taken for zero."""

    step_bits: int
    spare_bits: int


_OF_A_FORMULA = Limits(1_200, 3_400)  # a step below every float64, and a thousand digits
_OF_A_QUADRATURE = Limits(200, 400)


@dataclass(frozen=True)
class Slope:
    value: Number  # UNDEFINED at a kink, at a jump, and where it is infinite
    bend: Number = 0  # a bound on the size of the second derivative
    reach: Number = 1  # how far the variable is from an end of its domain; with no end, 1
    size: Number = 0  # of the variable

    def per(self, rate: Number) -> "Slope":
        """In another variable, which changes at this rate with the first."""
        if isinstance(self.value, Extended) or isinstance(rate, Extended) or rate == 0:
            return Slope(UNDEFINED)
        return Slope(self.value / rate, self.bend / (rate * rate), self.reach * abs(rate), self.size * abs(rate))


@dataclass(frozen=True)
class Function:
    """A number that depends on one variable. Both calls run at several precisions, so they must start afresh."""

    at: Callable[[Any], Number]
    centre: Callable[[], Number]  # its value where the derivatives are wanted
    size_bits: int = 0  # what its terms may cancel by
    is_constant: Callable[[], bool] = lambda: False  # whether it is known not to use the variable at all

    def through(self, place: Callable[[Any], Any]) -> "Function":
        return replace(self, at=lambda value: self.at(place(value)))


def partials(f: Function, at: Any, domain: Domain, *, confined: bool = True) -> Any:
    """A Slope for each number of an exact point. A `confined` variable is not stepped out of its domain.

    Those in a symmetric matrix are symmetric, and those in a probability vector sum to zero.
    """
    match domain:
        case Product(parts=parts):
            return tuple(
                partials(f.through(_entry(at, i)), at[i], part, confined=confined) for i, part in enumerate(parts)
            )
        case Vector(entry=part) | Matrix(row=part):
            rows = [partials(f.through(_entry(at, i)), at[i], part, confined=confined) for i in range(len(at))]
            return np.array(rows, dtype=object)
        case Simplex():
            return _on_simplex(f, at, confined)
        case PositiveDefinite():
            return _on_symmetric(f, at)
    if isinstance(at, Extended):
        return Slope(UNDEFINED if isinstance(f.centre(), Extended) else fn.number(0))
    ends = (domain.low, domain.high) if isinstance(domain, Interval) else (None, None)
    gaps = {side: abs(at - end) for side, end in zip((1, -1), ends, strict=True) if end is not None}
    inward = next((side for side, gap in gaps.items() if gap == 0), 0)
    reach = min((gap for gap in gaps.values() if gap > 0), default=fn.number(1))
    scale = min(reach, abs(at)) if abs(at) > 0 else reach
    return replace(
        _slope(f.through(lambda step: at + step), scale, inward if confined else 0), reach=reach, size=abs(at)
    )


def _entry(whole: Any, index: Any) -> Callable[[Any], Any]:
    def placed(value: Any) -> Any:
        copy = list(whole) if isinstance(whole, tuple) else whole.copy()
        copy[index] = value
        return tuple(copy) if isinstance(whole, tuple) else copy

    return placed


def _on_simplex(f: Function, at: Array, confined: bool) -> Array:
    """Toward each vertex in turn, which keeps the sum at 1. Those slopes differ from the centred ones by a constant."""
    least = min((p for p in at if p > 0), default=fn.number(1))  # a point off the simplex may have none

    def toward(vertex: Array, p: Number) -> Slope:
        return _slope(f.through(lambda step: at + (vertex - at) * step), least, int(confined and p == 0))

    slopes = [toward(vertex, p) for vertex, p in zip(np.eye(len(at), dtype=object), at, strict=True)]
    mean = sum(slope.value for slope in slopes) / len(at)
    bend = max(slope.bend for slope in slopes)
    centred = [_unless_cancelled(slope.value - mean) for slope in slopes]
    return np.array([Slope(value, bend, least, p) for value, p in zip(centred, at, strict=True)], dtype=object)


def _unless_cancelled(x: Number) -> Number:
    is_zero = not isinstance(x, Extended) and fn.bits > _CENTRED_ZERO_BITS and fn.is_zero(x)
    return fn.number(0) if is_zero else x


def _on_symmetric(f: Function, at: Array) -> Array:
    """An entry and its mirror image share each step."""
    slopes = np.empty(at.shape, dtype=object)
    roots = [fn.sqrt(x) for x in fn.inverse(at).diagonal()]
    for i, j in combinations_with_replacement(range(len(at)), 2):

        def moved(step: Number, i: int = i, j: int = j) -> Array:
            matrix = at.copy()
            matrix[i, j] += step / 2
            matrix[j, i] += step / 2
            return matrix

        reach = 1 / (roots[i] * roots[j])
        slopes[i, j] = slopes[j, i] = replace(_slope(f.through(moved), reach, 0), reach=reach, size=abs(at[i, j]))
    return slopes


@dataclass(frozen=True)
class _Difference:
    value: Number  # with the radius that rounding gives it
    gap: Number  # between the two slopes
    noise: Number  # that rounding alone could put in the gap
    step: Number

    @property
    def error(self) -> Number:
        return 2 * self.gap + self.noise


def _slope(f: Function, scale: Number, inward: int) -> Slope:
    """The derivative of a function of a step, at 0. With `inward` at 1 or -1, steps are taken only to that side.

    The step shrinks while the gap is the larger error, and the precision grows while rounding is.
    """
    wanted = fn.bits - _SLACK_BITS
    step_bits, spare_bits, first_gap = fn.bits, 0, None
    while True:
        quadratures = fn.quadratures
        with working(2 * step_bits + spare_bits + f.size_bits + _GUARD_BITS):
            found = _difference(f, fn.number(fmpq(2) ** (fn.magnitude(scale) - step_bits)), inward)
        limits = _OF_A_QUADRATURE if fn.quadratures > quadratures else _OF_A_FORMULA
        if isinstance(found, Extended):
            return Slope(UNDEFINED)
        shows = found is not None and abs(fn.middle(found.value)) > found.error
        if found and (found.error == 0 or shows):
            lacking = wanted - fn.magnitude(found.value) + fn.magnitude(found.error) if found.error > 0 else 0
            if lacking <= 0:
                return Slope(_estimated(found.value, 2 * found.gap), (found.gap + found.noise) / found.step)
        if found and found.gap > found.noise:
            first_gap = first_gap or found.gap
            most = max(limits.step_bits, 2 * wanted) + f.size_bits
            if step_bits >= most:
                has_shrunk = not shows and found.gap * 2**_SHRUNK_BITS < first_gap
                return Slope(_estimated(fn.number(0), 0), found.gap / found.step) if has_shrunk else Slope(UNDEFINED)
            is_smooth = shows and lacking < wanted - _SHRUNK_BITS
            step_bits, spare_bits = (step_bits + lacking + _SLACK_BITS, spare_bits) if is_smooth else (most, 0)
        elif shows:
            spare_bits += lacking + _SLACK_BITS
        elif found and (spare_bits >= limits.spare_bits or f.is_constant()):
            return Slope(_estimated(fn.number(0), 0))
        elif spare_bits >= limits.spare_bits:
            raise Imprecise("a formula could not be evaluated a step away")
        else:
            spare_bits = min(3 * spare_bits + 2 * wanted, limits.spare_bits)


def _estimated(value: Number, error: Number) -> Number:
    fn.differences += 1
    return fn.estimate(value, error)


def _difference(f: Function, step: Number, inward: int) -> _Difference | Extended | None:
    """UNDEFINED if the function is not finite a step away, and None if the precision is too low to run it."""
    try:
        values = [f.at(step * k) if k else f.centre() for k in (inward - 1, inward, inward + 1)]
    except Imprecise:
        return None
    if any(isinstance(x, Extended) for x in numbers_in(values)):
        return UNDEFINED
    before, middle, after = map(fn.number, values)
    value, bend = (after - before) / (2 * step), (after - 2 * middle + before) / step
    low, high = fn.ends(bend)
    if not low <= high:
        return None
    # mpmath's numbers have no radius, so theirs is taken to be a few roundings.
    rounding = 0 if fn.name == "arb" else max(map(abs, values)) * fn.real(2) ** (_SLACK_BITS - fn.bits) / step
    return _Difference(value, abs(fn.middle(bend)), fn.middle(high - low + rounding), step)
