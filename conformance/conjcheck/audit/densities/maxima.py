"""Where a function is highest, from its values alone."""

import math
from collections.abc import Callable
from itertools import combinations_with_replacement, pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from conjcheck.audit.context import NoValue, spend, trace
from conjcheck.audit.densities.breaks import find_breaks
from conjcheck.audit.values import identity
from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Array, Extended, Number, fn
from conjref.errors import Imprecise, NotConverged
from conjref.model import Circle, Counts, Domain, Integers, Interval, Matrix, PositiveDefinite, Product, Simplex, Vector
from conjref.numerics.charts import chart_of

Function = Callable[[Any], Number]
_SEVERAL = "the highest point is not unique"


def highest(f: Function, domain: Domain) -> Any:
    """An end of the domain, if the function rises all the way to it. Raises NoValue for a tie."""
    if isinstance(domain, Integers):
        return _over_integers(f, fn.floor(domain.low), None if domain.high is None else fn.floor(domain.high))
    if isinstance(domain, Interval):
        return _over_interval(f, domain)
    if isinstance(domain, Circle):
        return _over_interval(f, Interval(-fn.pi(), fn.pi()))
    if isinstance(domain, Counts):
        return _over_counts(f, domain)
    return _by_newton(f, _free(domain))


def _height(f: Function, x: Any) -> Number:
    """UNDEFINED where it is beyond the arithmetic."""
    spend(5)
    try:
        value = f(x)
    except Imprecise:
        return UNDEFINED
    return value if type(value) is Extended or arb(value).is_finite() else UNDEFINED


def _best(heights: list[Number]) -> int:
    return max(range(len(heights)), key=lambda i: heights[i] if type(heights[i]) is Extended else fn.middle(heights[i]))


def _over_integers(f: Function, low: int, high: int | None) -> Number:
    last = low + 2**62 if high is None else high
    ks = sorted({min(k, last) for k in (*range(low, low + 60), *(low + int(60 * 1.3**j) for j in range(150)), last)})
    while True:
        heights = [NEG_INF if (height := _height(f, fmpq(k))) is UNDEFINED else height for k in ks]
        best = _best(heights)
        tied = [k for k, height in zip(ks, heights, strict=True) if not height < heights[best]]
        a, b = ks[max(best - 1, 0)], ks[min(best + 1, len(ks) - 1)]
        if b - a <= 2:
            if len(tied) > 1:
                raise NoValue(_SEVERAL)
            return INF if high is None and ks[best] == last else fn.estimate(fmpq(ks[best]), 0)
        ks = sorted({a + (b - a) * j // 8 for j in range(9)})


def _over_counts(f: Function, domain: Counts) -> Array:
    size, total = domain.sized({})[0], None if domain.total is None else fn.floor(domain.total)
    if total is None or math.comb(total + size - 1, size - 1) > 5_000:
        raise NotConverged("there are too many vectors of counts to try them all")
    cuts = combinations_with_replacement(range(total + 1), size - 1)
    points = [np.diff(np.array([*map(fmpq, (0, *cut, total))], dtype=object)) for cut in cuts]
    heights = [f(point) for point in points]
    top = heights[best := _best(heights)]
    if sum(not height < top for height in heights) > 1:
        raise NoValue(_SEVERAL)
    return points[best]


def _over_interval(f: Function, domain: Interval) -> Number:
    chart = chart_of(domain.low, domain.high)
    sizes = [math.sinh(k / 6) for k in range(1, 30)] + [4.0**k for k in range(4, 32)]
    breaks = find_breaks(f, domain)
    marks = [fn.middle(chart.coordinate(arb(x))) for x in (*breaks, *((a + b) / 2 for a, b in pairwise(breaks)))]

    def g(u: Number) -> Number:
        return _height(f, chart.point(u)[0])

    tried = ((u, g(u)) for u in sorted([*marks, *(arb(size * sign) for size in sizes for sign in (1, -1))]))
    if len(known := [(u, height) for u, height in tried if height is not UNDEFINED and height is not INF]) < 3:
        raise NotConverged("a function could not be worked out where its highest point was sought")
    grid, heights = ([pair[k] for pair in known] for k in (0, 1))
    best = _best(heights)
    lower = [u for u, height in known if height < heights[best]]
    unbounded = [(heights[end] - heights[inner]) * 1000 > 1 for end, inner in ((0, 1), (-1, -2))]
    at_low, at_high = (not heights[end] < heights[best] for end in (0, -1))
    if (at_low and at_high) or all(unbounded):
        raise NoValue(_SEVERAL)
    for reached, end, beyond, nearest in ((at_low, domain.low, NEG_INF, 0), (at_high, domain.high, INF, -1)):
        if reached:  # the peak is between the end and the nearest point that is seen to be lower
            return beyond if end is None else fn.estimate(end, chart.point(lower[nearest])[0] - end)
    if any(unbounded):
        raise NotConverged("a function has a peak, and also rises toward an end")
    peaks = [i for i in range(1, len(grid) - 1) if heights[i - 1] < heights[i] > heights[i + 1] and i != best]
    found = [_narrowed(g, *grid[i - 1 : i + 2]) for i in (best, *peaks[:20])]
    top = found[_best([height for _, height in found])]
    if sum(not height < top[1] - fmpq(1, 10**trace.digits) for _, height in found) > 1:
        raise NoValue(_SEVERAL)
    return chart.point(top[0])[0]


def _narrowed(g: Function, a: Number, b: Number, c: Number) -> tuple[Number, Number]:
    """Golden section. It stops early, with a wider error, once heights can no longer be told apart."""
    top = g(b)
    for _ in range(7 * trace.digits + 60):
        if abs(a - b) > abs(c - b):
            a, c = c, a
        u = fn.middle(b + (c - b) * 0.381966)
        height = g(u)
        if not (height > top or height < top):
            break
        a, b, c, top = (b, u, c, height) if height > top else (a, b, u, top)
    return fn.estimate(b, c - a), top


class _Free(NamedTuple):
    """Coordinates that range over the whole line."""

    size: int
    point: Callable[[Array], Any]


def _free(domain: Domain) -> _Free:
    length = domain.sized({})[0] if domain.shape else 0
    match domain:
        case Interval(low=low, high=high):
            return _Free(1, lambda u: chart_of(low, high).point(u[0])[0])
        case Vector(entry=part) | Matrix(row=part):
            return _joined([_free(part)] * length, lambda parts: np.array(parts, dtype=object))
        case Product(parts=parts):
            return _joined([_free(part) for part in parts], tuple)
        case Simplex():
            return _Free(length - 1, lambda u: (w := np.array([*map(fn.exp, u), arb(1)], dtype=object)) / w.sum())
        case PositiveDefinite():

            def matrix(u: Array) -> Array:
                factor = identity(length)
                factor[np.tril_indices(length, -1)] = u[length:]
                return (factor * [fn.exp(log) for log in u[:length]]) @ factor.T

            return _Free(length * (length + 1) // 2, matrix)
    raise NotConverged("a highest point cannot be sought over whole numbers together with others")


def _joined(parts: list[_Free], build: Callable[[list[Any]], Any]) -> _Free:
    ends = np.cumsum([part.size for part in parts])
    return _Free(int(ends[-1]), lambda u: build([p.point(v) for p, v in zip(parts, np.split(u, ends), strict=False)]))


def _by_newton(f: Function, free: _Free) -> Any:
    """Damped, on finite differences. It finds the one peak that a density of the catalogue has."""
    h = arb(2) ** -(fn.bits // 4)
    unit = identity(free.size)

    def g(u: Array) -> Number:
        return _height(f, free.point(u))

    u = np.array([arb(0)] * free.size, dtype=object)
    for _ in range(80):
        here = g(u)
        up, down = (np.array([g(u + row * (h * sign)) for row in unit], dtype=object) for sign in (1, -1))
        if any(type(height) is Extended for height in (here, *up, *down)):
            break
        bend = unit * 0
        for i, j in zip(*np.tril_indices(free.size), strict=True):
            mixed = up[i] + down[i] - 2 * here if i == j else g(u + (unit[i] + unit[j]) * h) - up[i] - up[j] + here
            bend[i, j] = bend[j, i] = fn.middle(-mixed / (h * h))
        damping = arb(0)
        while not PositiveDefinite(free.size).contains(damped := bend + unit * (abs(bend).sum(axis=1) + h) * damping):
            damping = 2 * damping + 0.03
        step = fn.inverse(damped) @ ((up - down) / (2 * h))
        error = max(fn.middle(abs(entry)) + entry.rad() for entry in step)
        if damping == 0 and error < fmpq(1, 10 ** (trace.digits + 3)):
            return free.point(np.array([fn.estimate(entry, 4 * error + h * h) for entry in u], dtype=object))
        for _ in range(150):
            if (there := g(u + step)) > here or (error < 1e-6 and there is not UNDEFINED and not there < here):
                break
            step /= 3
        while error > 0.1 and g(u + 2 * step) > g(u + step) and abs(step).max() < 1e9:
            step *= 2
        u = np.array([fn.middle(entry) for entry in u + step], dtype=object)
    raise NotConverged("no highest point was found inside the support")
