"""Finding where an integrand jumps or has a kink, from the values on which its formula branches."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import combinations, pairwise
from typing import Any

from flint import fmpq

from conjcheck.audit.context import side, trace, tracing
from conjref.arithmetic import Number, fn
from conjref.errors import NotConverged
from conjref.model import Domain, Integers, Interval
from conjref.numerics.drawing import Source, draw

_MAX_BREAKS = 100
_SHARES = (fmpq(307, 1009), fmpq(563, 1009), fmpq(811, 1009))
_TAIL = [fmpq(1, 3) ** k * fmpq(1009, 20011) for k in range(24)]
_SCAN = sorted([*_TAIL, *(fmpq(k * 100 + 1, 4001) for k in range(3, 38)), *(1 - share for share in _TAIL)])

Switches = dict[tuple[Hashable, int], Number]


def root(g: Callable[[Number], Number], a: Number, b: Number, steps: int) -> Number:
    """Where `g` changes sign between two points: exactly if it is linear, and otherwise by the Illinois rule."""
    at_a, at_b = g(a), g(b)
    for step in range(steps):
        x = (a + b) / 2 if step % 4 == 3 else b - at_b * (b - a) / (at_b - at_a)
        x = fn.middle(x) if step else x
        if fn.is_zero(at_x := g(x)) or fn.is_zero(x - b):
            break
        a, at_a = (b, at_b) if (at_x > 0) != (at_b > 0) else (a, at_a / 2)
        b, at_b = x, at_x
    return x


def between(low: Number, high: Number, share: Number) -> Number:
    """A point of an interval, for a share between 0 and 1."""
    if low is None:
        return 1 / (1 - share) - 1 / share if high is None else high - (1 - share) / share
    return low + (share / (1 - share) if high is None else (high - low) * share)


def find_breaks(f: Callable[[Any], Any], domain: Interval | Integers) -> list[Number]:
    """In rising order."""
    outer = trace.switches is not None
    found: list[Number] = []
    pieces = [(domain.low, domain.high)]
    with tracing(integrating=True):
        while pieces:
            low, high = pieces.pop()
            roots = _roots(f, low, high, whole=domain.discrete)
            if outer and not found:  # an outer integrand has a kink where two of these meet
                for a, b in combinations([*roots[:20], *(end for end in (low, high) if end is not None)], 2):
                    side(a - b, "breaks")
            inside = _distinct([x for x in roots if (low is None or x > low) and (high is None or x < high)])
            found += inside
            if len(found) > _MAX_BREAKS:
                raise NotConverged(f"the integrand has more than {_MAX_BREAKS} jumps or kinks")
            pieces += pairwise([low, *inside, high]) if inside else []
    return _distinct(found)


def branches(f: Callable[[Any], Any], domain: Domain) -> bool:
    """Whether a function of several coordinates branches on any of them."""
    _, first, second = (_watch(f, draw(domain, Source(seed), {})) for seed in "abc")
    return first.keys() != second.keys() or not all(fn.is_zero(first[key] - second[key]) for key in first)


def _watch(f: Callable[[Any], Any], x: Any) -> Switches:
    seen: dict[Hashable, list[Number]] = {}
    with tracing(switches=seen):
        f(x)
    return {(key, position): value for key, found in seen.items() for position, value in enumerate(found)}


def _roots(f: Callable[[Any], Any], low: Number, high: Number, *, whole: bool) -> list[Number]:
    """Those of linear switches may lie outside the interval. A summand is only tried at whole numbers."""

    def points(shares: Sequence[Number]) -> list[Number]:
        if not whole:
            return [between(low, high, share) for share in shares]
        spread = (between(0, None, share) * 10 + low if high is None else between(low, high, share) for share in shares)
        return [k for k in sorted({fmpq(fn.floor(fn.middle(x)) + 1) for x in spread}) if high is None or k <= high]

    xs = points(_SHARES) if low is None or high is None or high > low else []
    if len(xs) < 3 or not _watch(f, xs[2]):  # this also fills the caches, so that later looks meet the same switches
        return []
    first, second = _watch(f, xs[0]), _watch(f, xs[1])
    moving = [key for key in first if key in second and not fn.is_zero(first[key] - second[key])]
    if not moving:
        return []
    third, roots, curved = _watch(f, xs[2]), [], []
    for key in moving:
        slope = (second[key] - first[key]) / (xs[1] - xs[0])
        if key in third and fn.is_zero(first[key] + slope * (xs[2] - xs[0]) - third[key]):
            roots.append(xs[0] - first[key] / slope)
        else:
            curved.append(key)
    scan = [(x, _watch(f, x)) for x in points(_SCAN)] if curved else []
    for (a, at_a), (b, at_b) in pairwise(scan):
        for key in curved:
            if key in at_a and key in at_b and (at_a[key] * at_b[key] < 0 or (at_a[key] < 0 and at_b[key] == 0)):
                g = partial(_switch, f, key)
                roots.append(whole_root(g, a, b) if whole else root(g, a, b, fn.bits))
    return roots


def _switch(f: Callable[[Any], Any], key: tuple[Hashable, int], x: Number) -> Number:
    return _watch(f, x).get(key, fmpq(0))


def whole_root(g: Callable[[Number], Number], a: Number, b: Number) -> Number:
    """The last whole number before the sign changes."""
    positive = g(a) > 0
    while b - a > 1:
        middle = fmpq(((a + b) / 2).floor())
        a, b = (middle, b) if (g(middle) > 0) == positive else (a, middle)
    return a


def _distinct(xs: list[Number]) -> list[Number]:
    xs = sorted(xs, key=fn.middle)
    return [x for i, x in enumerate(xs) if i == 0 or x > xs[i - 1]]
