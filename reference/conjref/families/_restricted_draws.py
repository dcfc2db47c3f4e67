"""Exact draws from a distribution on the line that has tails, a density and at most one peak inside its support."""

import math

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import Array, Number, exact, fn, to_float
from conjref.model.formula_helpers import require_drawable
from conjref.tails import Univariate

_FLAT = 1.0  # how far the log density may vary over a piece from which draws are made by rejection
_FARTHEST_STEPS = 64  # from the lower end, that a draw may be expected
_WHOLE_FLOATS = 2**53  # float64 holds every whole number below it


def restricted_draws(member: Univariate, step: float, rng: Generator, size: int) -> Array:
    """The support is halved, and the draws are shared out by the halves' masses, until a piece is nearly flat.

    An endless piece gives up `step` of its length, and twice as much each further time.
    """
    assert member.mode
    discrete, peak = member.support().discrete, to_float(member.mode())
    low, high = map(to_float, member.extent())
    if discrete:
        require_drawable(fn.real(low + _FARTHEST_STEPS * step), "low plus many standard deviations", _WHOLE_FLOATS)
    found = []
    pieces = [(low, high, size, step)]
    while pieces:
        low, high, count, step = pieces.pop()
        if not count:
            continue
        step = max(step, math.ulp(min(abs(low), abs(high))), discrete)
        middle = high - step if math.isinf(low) else low + step if math.isinf(high) else low / 2 + high / 2
        middle = math.floor(middle) if discrete else middle
        if low == high or (not discrete and middle in (low, high)):
            found.append(np.full(count, middle))
        elif (top := _flat_top(member, [low, middle, high, *([peak] if low < peak < high else [])])) is not None:
            found.append(_by_rejection(member, low, high, top, rng, count))
        else:
            below = rng.binomial(count, _share_below(member, low - discrete, middle, high))
            pieces += [(low, middle, below, 2 * step), (middle + discrete, high, count - below, 2 * step)]
    return rng.permutation(np.concatenate(found)).astype(np.int64 if discrete else np.float64)


def _flat_top(member: Univariate, points: list[float]) -> float | None:
    """The highest of the points, if the density is about the same at all of them."""
    if not all(map(math.isfinite, points)):
        return None
    heights = [_height(member, x) for x in points]
    return max(heights) if max(heights) - min(heights) <= _FLAT else None


def _height(member: Univariate, x: float) -> float:
    return to_float(member.log_density(fn.real(float(x))))


def _by_rejection(member: Univariate, low: float, high: float, top: float, rng: Generator, count: int) -> Array:
    discrete = member.support().discrete
    kept: list[float] = []
    while wanted := count - len(kept):
        points = (
            rng.integers(int(low), int(high), wanted, endpoint=True) if discrete else rng.uniform(low, high, wanted)
        )
        kept += [
            x for x, fall in zip(points, rng.exponential(size=wanted), strict=True) if _height(member, x) > top - fall
        ]
    return np.array(kept)


def _share_below(member: Univariate, start: float, middle: float, end: float) -> float:
    """Of the mass that is above `start` and not above `end`."""
    at_start, at_middle, at_end = (_cdf(member, x) for x in (start, middle, end))
    return min(max(to_float((at_middle - at_start) / (at_end - at_start)), 0.0), 1.0)


def _cdf(member: Univariate, x: float) -> Number:
    return member.cdf(fn.number(exact(x))) if math.isfinite(x) else fn.number(int(x > 0))
