"""The mode: the one point where the density is highest. It is undefined where there are several."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from conjref.arithmetic import (
    NEG_INF,
    UNDEFINED,
    Extended,
    Number,
    bits_for,
    fn,
    lift,
    map_numbers,
    numbers_in,
    show,
    working,
)
from conjref.domains import Circle, Interval
from conjref.errors import NotCertified
from conjref.numerics.charts import chart_of, unconstrained
from conjref.numerics.directions import towards
from conjref.numerics.drawing import Source, draw
from conjref.numerics.maxima import height_at, newton_ascent
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.routes import Density, FromClaim, Verdict

_ROUTE = "neighbouring points"
_SPARE_DIGITS = 20
_CLIMBING_STEPS = 1_000  # over whole numbers, from where the mass is
_FAR_POINTS = 4
_PEAK_DIGITS = 8  # enough to know that a climb has ended at a peak
_NEAR_AN_END = (100, 200)  # in a logarithmic coordinate


def _test(density: Density, claim: Callable[[], Any]) -> Verdict | None:
    # A hair's breadth from a peak, the height has fallen by the square of that.
    with working(fn.bits + 2 * bits_for(density.digits + _SPARE_DIGITS)):
        mode, log_kernel = claim(), density.afresh().log_kernel
        if any(x is UNDEFINED for x in numbers_in(mode)):
            several = _has_several_peaks(log_kernel, density)
            why = "the closed form is undefined, but the density has one highest point"
            return None if several is None else Verdict(several, _ROUTE, why)
        higher = _higher_point(log_kernel, density, mode)
        if higher is not None:
            return Verdict(False, _ROUTE, f"the density is higher at {show(higher)} than at {show(mode)}")
        tied = _tied_point(log_kernel, density, mode)
        return Verdict(tied is None, _ROUTE, "" if tied is None else f"the density is as high at {show(tied)}")


def _higher_point(log_kernel: Callable[[Any], Number], density: Density, mode: Any) -> Any:
    """A point where the density is higher: a hair's breadth away, or at the mass. None if there is none."""
    domain, mass = density.domain, density.whole.peak
    if not domain.contains(mode):  # an open end, which the density may rise towards
        nearer = towards(mode, mass, fn.real(10) ** -(density.digits + _SPARE_DIGITS))
        further = towards(mode, mass, fn.real(10) ** -density.digits)
        return None if domain.contains(nearer) and log_kernel(nearer) > log_kernel(further) else mass
    height = log_kernel(mode)
    rivals = [mass, *(_whole_neighbours(mode) if domain.discrete else _near_and_far(mode, density))]
    return next((rival for rival in rivals if domain.contains(rival) and log_kernel(rival) > height), None)


def _tied_point(log_kernel: Callable[[Any], Number], density: Density, mode: Any) -> Any:
    """Another point that is just as high, as on a flat density. None if there is none."""
    domain = density.domain
    if not domain.contains(mode) or isinstance(height := log_kernel(mode), Extended):
        return None
    rivals = _whole_neighbours(mode) if domain.discrete else _far_points(density)
    return next((x for x in rivals if domain.contains(x) and _apart(x, mode) and _level(log_kernel(x), height)), None)


def _has_several_peaks(log_kernel: Callable[[Any], Number], density: Density) -> bool | None:
    """Whether no one point is highest. None where that cannot be told, as on the boundary of a many-sided domain."""
    domain = density.domain
    if domain.discrete:
        return _tied_point(log_kernel, density, _climbed(log_kernel, density)) is not None
    if all(_level(log_kernel(x), log_kernel(density.whole.peak)) for x in _far_points(density)):
        return True
    if isinstance(domain, Interval):
        poles = [_rises_without_bound(log_kernel, domain, side) for side in (-1, 1)]
        return all(poles)
    coordinates = unconstrained(domain)
    start = np.array([density.whole.peak] if isinstance(domain, Circle) else [fn.real(0)] * coordinates.size)
    try:
        newton_ascent(lambda u: log_kernel(coordinates.point(u)), start, _PEAK_DIGITS)
    except NotCertified:
        return None
    return False


def _rises_without_bound(log_kernel: Callable[[Any], Number], domain: Interval, side: int) -> bool:
    if (domain.low if side < 0 else domain.high) is None:
        return False
    chart = chart_of(domain.low, domain.high)
    side = side if None not in (domain.low, domain.high) else -1  # on a half-line, the finite end is always at -inf
    near, nearer = (height_at(log_kernel, chart.point(fn.real(side * u))[0]) for u in _NEAR_AN_END)
    return nearer is not NEG_INF and nearer - near > fn.exp(-_NEAR_AN_END[0] // 2)


def _climbed(log_kernel: Callable[[Any], Number], density: Density) -> Any:
    """The whole point that no neighbour is higher than."""
    top = density.whole.peak
    top = lift(map_numbers(lambda x: fn.floor(fn.middle(x)), top))
    for _ in range(_CLIMBING_STEPS):
        if (higher := _higher_point(log_kernel, density, top)) is None:
            return top
        top = higher
    raise NotCertified("the highest point was not found")


def _whole_neighbours(point: Any) -> Iterator[Any]:
    if not np.ndim(point):
        yield from (point + 1, point - 1)
        return
    unit = np.eye(len(point), dtype=object)
    yield from (point + row * side for row in unit for side in (1, -1))
    yield from (point + a - b for a, b in permutations(unit, 2))


def _far_points(density: Density) -> list[Any]:
    source = Source("neighbours")
    return [lift(draw(density.domain, source, {})) for _ in range(_FAR_POINTS)]


def _near_and_far(mode: Any, density: Density) -> Iterator[Any]:
    """The domains are convex, so lines between their points keep to their constraints."""
    size = sum(max(abs(fn.middle(x)) for x in numbers_in(point)) for point in (mode, density.whole.peak))
    for other in _far_points(density):
        yield other
        if (distance := _distance(other, mode)) > 0:
            hair = fn.real(10) ** -(density.digits - 1) * (size if size > 0 else 1) / distance
            yield from (towards(mode, other, hair * side) for side in (1, -1))


def _distance(x: Any, y: Any) -> Number:
    return max(abs(fn.middle(a - b)) for a, b in zip(numbers_in(x), numbers_in(y), strict=True))


def _apart(x: Any, y: Any) -> bool:
    return not fn.is_zero(_distance(x, y))


def _level(a: Number, b: Number) -> bool:
    """Whether two heights are equal to half of the working digits."""
    if isinstance(a, Extended) or isinstance(b, Extended):
        return False
    return bool(abs(a - b) < fn.real(2) ** (-fn.bits // 2))


define(
    Quantity(
        "mode",
        hook="mode",
        route=lambda density: FromClaim(partial(_test, density)),
        budget=BudgetRule.MODE,
        location=True,
        must_exist=True,
    )
)
