"""For each quantity that is not an average, the way to it from the density."""

import math
from collections.abc import Callable, Iterator
from itertools import permutations, product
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
    working,
)
from conjref.errors import NotConverged
from conjref.integrate import integrate
from conjref.model import Domain, Integers, Interval, Product
from conjref.numerics.drawing import Source, draw
from conjref.verify.measure import SPARE_DIGITS, Measure


def quantile_near(measure: Measure, q: Number, x: Number) -> Number:
    """The true quantile, by Newton's step from the claimed one: exact to second order, as agreement needs."""
    domain = measure.domain
    assert isinstance(domain, Interval | Integers)
    if q == 0 or q == 1 or isinstance(x, Extended):
        end = domain.low if q == 0 else domain.high if q == 1 else UNDEFINED
        return (NEG_INF if q == 0 else -NEG_INF) if end is None else end
    upper = bool(2 * q > 1)
    target, sign = (1 - q, -1) if upper else (q, 1)
    if not domain.discrete:
        for end, side in ((domain.low, 1), (domain.high, -1)):
            hair = abs(end or 0) * fn.real(10) ** -(measure.digits + 5)
            if hair > 0 and abs(x - end) < hair:  # as good as the end itself, if enough mass lies that close to it
                with working(fn.bits + bits_for(measure.digits)):
                    enough = measure.tail(fn.middle(end + side * hair), side < 0) > (q if side > 0 else 1 - q)
                return end if enough else UNDEFINED
        return x - (measure.tail(x, upper) - target) * sign / fn.exp(measure.logpdf(x))
    k = fn.floor(fn.middle(x))
    reached, before = ((measure.tail(fn.number(j), upper) - target) * sign for j in (k, k - 1))
    return fn.number(k + 1 if reached < 0 else k - 1 if before > 0 else k)


def mode_near(log_density: Callable[[Any], Number], measure: Measure, mode: Any) -> Any:
    """The claimed mode, if the density is no higher a hair's breadth away or at the mass; else a point where it is."""
    if any(x is UNDEFINED for x in numbers_in(mode)):
        raise NotConverged("there is no one mode to confirm")
    if not measure.domain.contains(mode):  # an open end, which the density may rise towards
        mode_inside = _towards(mode, measure.whole.peak, fn.real(10) ** -(measure.digits + 20))
        further = _towards(mode, measure.whole.peak, fn.real(10) ** -measure.digits)
        rising = measure.domain.contains(mode_inside) and log_density(mode_inside) > log_density(further)
        return mode if rising else measure.whole.peak
    height = log_density(mode)
    for rival in _neighbours(mode, measure):
        if measure.domain.contains(rival) and log_density(rival) > height:
            return rival
    return mode


def marginal_logpdf(measure: Measure, part: int, value: Any) -> Number:
    """The joint density, integrated over the other part of a tuple."""
    assert isinstance(measure.domain, Product)

    def along(other: Any) -> Number:
        return measure.log_kernel((other, value) if part else (value, other))

    digits = measure.digits + SPARE_DIGITS
    return integrate(along, measure.domain.parts[1 - part], digits=digits).log_mass - measure.whole.log_mass


def log_partition_derivatives(member: Callable[[], Any], order: int, digits: int) -> list[Number]:
    """Every derivative of A of one order, by central differences, from `member()` built at the precision they need."""
    small = bits_for(digits) // 2 + fn.bits - bits_for(digits)
    with working(fn.bits + (order + 1) * small):
        at = member()
        eta = at.eta()
        steps = [(1 if fn.middle(entry) == 0 else abs(fn.middle(entry))) * fn.real(2) ** -small for entry in eta]
        heights: dict[tuple[int, ...], Number] = {}

        def height(moves: tuple[int, ...]) -> Number:
            if moves not in heights:
                moved = eta + np.array([step * move for step, move in zip(steps, moves, strict=True)], dtype=object)
                heights[moves] = type(at).from_eta(moved, **at.fixed()).log_partition()
            return heights[moves]

        def derivative(index: tuple[int, ...]) -> Number:
            total = 0
            for signs in product((1, -1), repeat=order):
                moves = tuple(sum(s for s, i in zip(signs, index, strict=True) if i == k) for k in range(len(eta)))
                total += height(moves) * math.prod(signs)
            return total / math.prod(2 * steps[i] for i in index)

        return [derivative(index) for index in product(range(len(eta)), repeat=order)]


def _neighbours(mode: Any, measure: Measure) -> Iterator[Any]:
    yield measure.whole.peak
    domain: Domain = measure.domain
    if domain.discrete:
        if not domain.shape:
            yield from (mode + 1, mode - 1)
            return
        unit = np.eye(len(mode), dtype=object)
        yield from (mode + row * side for row in unit for side in (1, -1))
        yield from (mode + a - b for a, b in permutations(unit, 2))
        return
    source = Source("neighbours")
    size = max(abs(fn.middle(x)) for x in numbers_in(mode)) + max(
        abs(fn.middle(x)) for x in numbers_in(measure.whole.peak)
    )
    for _ in range(4):  # the domains are convex, so lines between their points keep to their constraints
        other = lift(draw(domain, source, {}))
        yield other
        far = max(abs(fn.middle(a - b)) for a, b in zip(numbers_in(other), numbers_in(mode), strict=True))
        if far > 0:
            hair = fn.real(10) ** -(measure.digits - 1) * (size if size > 0 else 1) / far
            yield from (_towards(mode, other, hair * side) for side in (1, -1))


def _towards(start: Any, end: Any, share: Number) -> Any:
    ends = iter(numbers_in(end))
    return map_numbers(lambda x: x + (next(ends) - x) * share, start)
