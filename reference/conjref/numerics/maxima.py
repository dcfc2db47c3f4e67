"""Where a function is highest, from its values alone. Each method finds one local maximum."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from conjref.arithmetic import INF, NEG_INF, Array, Extended, Number, fn, numbers_in
from conjref.domains import PositiveDefinite
from conjref.errors import Divergent, Imprecise, NotConverged
from conjref.numerics.derivatives import Differences
from conjref.numerics.directions import differences_along

Curve: TypeAlias = Callable[[Number], Number]

_GOLDEN = 0.381966  # 2 - the golden ratio
_NEWTON_STEPS = 80
_LEAST_DAMPING = 0.03  # of a row's size: enough to turn a saddle's step uphill in a few doublings
_SHORTENINGS = 150
_FLAT_STEP = 1e-6  # a step this short may gain less height than the arithmetic can see
_LONG_STEP, _LONGEST_STEP = 0.1, 1e9  # between these, a step is doubled while that gains height


class Height(NamedTuple):
    at: Number
    height: Number


Bracket: TypeAlias = tuple[Height, Height, Height]  # the middle one is no lower than the others


def height_at(g: Callable[[Any], Number], u: Any) -> Number:
    """Far from its peak a function may be beyond the arithmetic, which says only that the peak is elsewhere."""
    try:
        value = g(u)
    except Imprecise:
        return NEG_INF
    if value is INF:
        raise Imprecise("the integrand is infinite at a point")
    return NEG_INF if value is NEG_INF or math.isnan(float(value)) else fn.middle(value)


def bracket_peak(g: Curve, start: Height, step: Number, logarithmic: bool) -> Bracket:
    """Walk uphill in growing strides until the height falls. They grow faster where `g` is not of a logarithm."""

    def probe(u: Number) -> Height:
        u = fn.middle(u)
        return Height(u, height_at(g, u))

    behind, best, ahead = probe(start.at - step), start, probe(start.at + step)
    if behind.height > ahead.height:
        behind, ahead, step = ahead, behind, -step
    for stride in range(64 + int(float(fn.log(abs(start.at) + 1)) * 1.5) if logarithmic else 400):
        if not ahead.height > best.height:
            return behind, best, ahead
        step *= 2 if logarithmic or stride < 8 else 2 ** (stride // 4)
        behind, best, ahead = best, ahead, probe(ahead.at + step)
    raise Divergent("the integrand grows without bound")


def golden_section(height: Curve, start: Bracket) -> Iterator[Bracket]:
    """Ever narrower brackets, each as its nearer end, its top and its farther end. The caller says when to stop."""
    near, top, far = start
    while True:
        if abs(near.at - top.at) > abs(far.at - top.at):
            near, far = far, near
        yield near, top, far
        u = fn.middle(top.at + (far.at - top.at) * _GOLDEN)
        probe = Height(u, height(u))
        near, top, far = (top, probe, far) if probe.height > top.height else (near, top, probe)


def newton_ascent(g: Callable[[Array], Number], start: Array, digits: int) -> Array:
    """A strict local maximum of a smooth function of a vector, by damped Newton steps on differences.

    Coordinates should be of about unit scale, and are found to `digits` decimal places. Raises NotConverged if the
    climb reaches no point where the function bends down in every direction.
    """
    u, h = start, fn.real(2) ** -(fn.bits // 4)
    for _ in range(_NEWTON_STEPS):
        differences = Differences(lambda v: height_at(g, v), u, [h] * len(u))
        slope, bend = differences.gradient(), -differences.hessian()
        if any(isinstance(x, Extended) for x in (*slope, *bend.flat)):
            break
        damped, strict = _damped(np.frompyfunc(fn.middle, 1, 1)(bend), h)
        step = fn.inverse(damped) @ slope
        size = max(fn.ends(abs(entry))[1] for entry in step)
        if strict and size < fn.real(10) ** -digits:
            return np.array([fn.estimate(entry, 4 * size + h * h) for entry in u], dtype=object)
        u = np.array([fn.middle(entry) for entry in u + _uphill(g, u, step, size)], dtype=object)
    raise NotConverged("no highest point was found inside the support")


def _damped(bend: Array, floor: Number) -> tuple[Array, bool]:
    """A positive definite matrix near `bend`, and whether it is `bend` itself."""
    ridge, damping = np.diag(abs(bend).sum(axis=1) + floor), 0.0
    while not PositiveDefinite(len(bend)).contains(damped := bend + ridge * damping):
        damping = 2 * damping + _LEAST_DAMPING
    return damped, not damping


def _uphill(g: Callable[[Array], Number], u: Array, step: Array, size: Number) -> Array:
    """The step, shortened until it gains height, or lengthened while it does."""
    here = height_at(g, u)
    for _ in range(_SHORTENINGS):
        there = height_at(g, u + step)
        if there > here or (size < _FLAT_STEP and not there < here):
            break
        step = step / 3
    while size > _LONG_STEP and abs(step).max() < _LONGEST_STEP and height_at(g, u + 2 * step) > height_at(g, u + step):
        step = step * 2
    return step


def peak_near(f: Callable[[Any], Number], point: Any, rows: Array, step: Number) -> Array:
    """The point's numbers after Newton's step along each direction, which leaves them alone only at a maximum."""
    found = np.array(numbers_in(point), dtype=object)
    differences = differences_along(f, point, rows, step)
    for i, row in enumerate(rows):
        bend = fn.middle(-differences.derivative(i, i))
        found = found + row.astype(object) * (differences.derivative(i) / bend if bend > 0 else 1)
    return found
