"""A domain as a sequence of one-dimensional ones, and iterated integrals over them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.domains import (
    COUNT,
    POSITIVE,
    PROBABILITY,
    Circle,
    Counts,
    Domain,
    Integers,
    Interval,
    Matrix,
    PositiveDefinite,
    Product,
    Simplex,
    Vector,
)
from conjref.errors import NotCertified
from conjref.integrate.line import over_circle, over_interval, split_at_valleys
from conjref.integrate.sums import integer_valleys, over_integers
from conjref.integrate.tally import ROUGH_NATS, Integrand, Sample, Tally, pointwise


class Axes(NamedTuple):
    size: int
    domain: Callable[[Sequence[Number]], Domain]  # of the next coordinate, given the earlier ones
    point: Callable[[Sequence[Number]], tuple[Any, Number]]  # from all the coordinates, with the log Jacobian


def axes_of(domain: Domain) -> Axes | None:
    """None for matrices, which have no natural order of integration."""
    length = domain.sized({})[0] if domain.shape else 0
    match domain:
        case Interval() | Circle() | Integers():
            return Axes(1, lambda earlier: domain, _itself)
        case PositiveDefinite() if length == 1:
            return Axes(1, lambda earlier: POSITIVE, lambda values: (_array([values]), 0))
        case Simplex():
            return Axes(length - 1, lambda earlier: PROBABILITY, _broken_stick)
        case Counts(total=None):
            return Axes(length, lambda earlier: COUNT, lambda values: (_array(values), 0))
        case Counts(total=total):
            return Axes(
                length - 1,
                lambda earlier: Integers(0, total - sum(earlier)),
                lambda values: (_array([*values, total - sum(values)]), 0),
            )
        case Vector(entry=part) | Matrix(row=part):
            return _joined([axes_of(part)] * length, _array)
        case Product(parts=parts):
            # The last part is outermost: a scale has tails that are easy, and sets those of a location.
            return _joined([axes_of(part) for part in reversed(parts)], lambda points: tuple(reversed(points)))
    return None


def over_axis(
    f: Integrand, domain: Domain, nats: float, guess: Any = None, breaks: Sequence[Number] = (), search: bool = False
) -> Tally:
    if isinstance(domain, Integers):
        high = None if domain.high is None else fn.floor(domain.high)
        return over_integers(f, None if domain.low is None else fn.floor(domain.low), high, nats, search)
    if isinstance(domain, Interval):
        return over_interval(f, domain.low, domain.high, nats, guess, breaks, search)
    return over_circle(f, nats, search)


def has_valleys(log_f: Callable[[Number], Number], domain: Domain) -> bool:
    """Whether an integrand of one variable may have several peaks. On a line, a scan looks for a valley."""
    f = pointwise(log_f, None)
    try:
        if isinstance(domain, Integers) and domain.low is not None:
            return bool(
                integer_valleys(f, fn.floor(domain.low), None if domain.high is None else fn.floor(domain.high))
            )
        if isinstance(domain, Interval):
            return len(split_at_valleys(f, domain.low, domain.high, None)) > 1
    except NotCertified:
        return True
    return isinstance(domain, Circle | Integers)


def iterated(f: Integrand, axes: Axes, nats: float, search: bool = False) -> Tally:
    """Each inner integral finds its own peak, starting from that of the one before."""
    guesses: list[Any] = [None] * axes.size

    def log(values: Sequence[Number]) -> Number:
        x, log_jacobian = axes.point(values)
        return f.log(x) + log_jacobian

    def sample(values: Sequence[Number], nats: float) -> Sample:
        x, log_jacobian = axes.point(values)
        value, moments, sizes = f.sample(x, nats)
        return value + log_jacobian, moments, sizes

    def over(earlier: tuple[Number, ...], nats: float, moments: bool) -> Tally:
        depth = len(earlier)
        if depth == axes.size - 1:
            inner = Integrand(
                lambda v: log((*earlier, v)),
                lambda v, nats: sample((*earlier, v), nats) if moments else (log((*earlier, v)), (), None),
                stopping=f.stopping,
            )
        else:
            inner = Integrand(
                lambda v: over((*earlier, v), ROUGH_NATS, moments=False).as_sample()[0],
                lambda v, nats: over((*earlier, v), nats, moments).as_sample(),
                rough=True,
                stopping=f.stopping,
            )
        tally = over_axis(inner, axes.domain(earlier), nats, guesses[depth], search=search)
        guesses[depth] = tally.peak
        return tally

    if axes.size == 0:
        only, means, _ = sample((), math.inf)
        return Tally(only, [fn.real(1), *means], [fn.real(1), *map(abs, means)], axes.point(())[0])
    tally = over((), nats, moments=True)
    if not tally.sums:
        return tally
    best = [tally.peak]
    while len(best) < axes.size:
        best.append(over(tuple(best), ROUGH_NATS, moments=False).peak)
    return Tally(tally.log_unit, tally.sums, tally.sizes, axes.point(best)[0])


def _joined(parts: Sequence[Axes | None], build: Callable[[list[Any]], Any]) -> Axes | None:
    spans, total = [], 0
    for part in parts:
        if part is None:
            return None
        spans.append((part, total, total + part.size))
        total += part.size

    def domain(earlier: Sequence[Number]) -> Domain:
        return next(part.domain(earlier[start:]) for part, start, stop in spans if len(earlier) < stop)

    def point(values: Sequence[Number]) -> tuple[Any, Number]:
        points, log_jacobian = [], 0
        for part, start, stop in spans:
            x, log = part.point(values[start:stop])
            points.append(x)
            log_jacobian += log
        return build(points), log_jacobian

    if all(part.point is _itself for part, _, _ in spans):
        return Axes(total, domain, lambda values: (build(list(values)), 0))
    return Axes(total, domain, point)


def _itself(values: Sequence[Number]) -> tuple[Number, Number]:
    return values[0], 0


def _broken_stick(shares: Sequence[Number]) -> tuple[Array, Number]:
    entries, rest, jacobian = [], fn.real(1), fn.real(1)
    for share in shares:
        entries.append(rest * share)
        jacobian *= rest
        rest *= 1 - share
    return _array([*entries, rest]), fn.log(jacobian)


def _array(entries: Sequence[Any]) -> Array:
    return np.array(entries, dtype=object)
