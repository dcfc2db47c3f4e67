"""Sums over whole numbers: term by term where that is short, and otherwise as an integral with corrected ends."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from flint import fmpq, fmpq_poly

from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Number, fn, working
from conjref.errors import Divergent, Imprecise, NotConverged
from conjref.integrate.continued import Continued
from conjref.integrate.line import over_interval
from conjref.integrate.peak import peaks_and_valleys
from conjref.integrate.tally import (
    EMPTY,
    Integrand,
    Sample,
    Tally,
    add_sizes,
    add_up,
    agree,
    combine,
    log_terms,
    weight,
)
from conjref.numerics.maxima import height_at

_SHORT = 48  # so few terms are just added
_SCANNED = 1_000  # as many as a search would look at
_SCAN_OFFSETS = frozenset([*range(64), *(int(64 * 1.06**k) for k in range(480))])  # from each end
_FEWEST_DOUBLINGS, _MOST_DOUBLINGS = 8, 1_100  # of the distance from the first term, in the search for the peak
_MOST_EMPTY_DOUBLINGS = 70
_PROBE_NATS = 4.0  # enough to tell whether a term is negligible
_MARGIN = 8.0  # nats by which a term must fall short of the tolerance to be left out


def over_integers(f: Integrand, low: int | None, high: int | None, nats: float, search: bool = False) -> Tally:
    """With `search`, a scan cuts the range at its valleys. A very narrow peak between its points can be missed."""
    if low is None:
        last = -1 if high is None else high
        below = over_integers(_mirrored(f), -last, None, nats, search)
        below = replace(below, peak=-below.peak) if below.sums else below
        return combine([below, over_integers(f, 0, None, nats, search)]) if high is None else below
    if not search:
        return _one_peak(f, low, high, nats)
    if high is not None and high - low < _SCANNED:
        return _terms(f, range(low, high + 1), nats)
    cuts = integer_valleys(f, low, high)
    starts, stops = [low, *(k + 1 for k in cuts)], [*cuts, high]
    return combine([_one_peak(f, start, stop, nats) for start, stop in zip(starts, stops, strict=True)])


def integer_valleys(f: Integrand, low: int, high: int | None) -> list[int]:
    """The lowest term that a scan finds between each two peaks."""
    points = {low + k for k in _SCAN_OFFSETS}
    if high is not None:
        points = {k for k in points | {high - k for k in _SCAN_OFFSETS} if low <= k <= high}
    grid = sorted(points)
    with working(fn.bits + 64):
        _, valleys = peaks_and_valleys([height_at(f.log, fn.number(k)) for k in grid])
    return [grid[i] for i in valleys]


def _mirrored(f: Integrand) -> Integrand:
    return f._replace(log=lambda k: f.log(-k), sample=lambda k, nats: f.sample(-k, nats))


def _one_peak(f: Integrand, low: int, high: int | None, nats: float) -> Tally:
    """Apart from its two ends, the summand is taken to have one peak, and to be smooth where the sum is wide."""
    if high is not None and high - low < _SHORT:
        return _terms(f, range(low, high + 1), nats)
    top = _integer_peak(f, low, high)
    with working(fn.bits + 2 * abs(top).bit_length()):
        reach = int(6 * nats) + 100
        first, last = _extent(f, top, low, high, nats, reach)
        if first is not None and last is not None:
            return _terms(f, range(first, last + 1), nats)
        order = int(nats * 0.55) + 4
        for head in (3 * order, 12 * order, 48 * order):
            if high is not None and high - low < 3 * head:
                return _terms(f, range(low, high + 1), nats)
            if tally := _as_integral(f, top, low, high, nats, head, order):
                return tally
    raise NotConverged("the sum is too long to add and too rough to integrate")


def _terms(f: Integrand, points: Iterable[int], nats: float) -> Tally:
    found = [(k, sample) for k in points if (sample := _sample(f, k, nats))[0] is not NEG_INF]
    if not found:
        return EMPTY
    top, (unit, _, _) = max(found, key=lambda entry: fn.middle(entry[1][0]))
    samples = [sample for _, sample in found]
    unit = fn.middle(unit)
    weights = [weight(sample[0] - unit) for sample in samples]
    return Tally(unit, add_up(weights, samples), add_sizes(weights, samples), fn.number(top))


def _sample(f: Integrand, k: int, nats: float) -> Sample:
    sample = f.sample(fn.number(k), nats)
    if sample[0] is INF or sample[0] is UNDEFINED or math.isnan(float(sample[0])):
        raise Imprecise("a term is not finite")
    return sample


def _integer_peak(f: Integrand, low: int, high: int | None) -> int:
    def height(k: int) -> Number:
        with working(fn.bits + 2 * k.bit_length()):
            return height_at(f.log, fn.number(k))

    ladder, heights = [low], [height(low)]
    while ladder[-1] != high and (
        len(ladder) < _FEWEST_DOUBLINGS or heights[-1] is NEG_INF or heights[-1] >= heights[-2]
    ):
        if len(ladder) > _MOST_EMPTY_DOUBLINGS and heights[-1] is NEG_INF:
            break
        if len(ladder) > _MOST_DOUBLINGS:
            raise Divergent("the terms do not decay")
        step = low + 2 ** (len(ladder) - 1)
        ladder.append(step if high is None else min(step, high))
        heights.append(height(ladder[-1]))
    best = heights.index(max(heights))
    a, b = ladder[max(best - 1, 0)], ladder[min(best + 1, len(ladder) - 1)]
    while b - a > 1:
        middle = (a + b) // 2
        a, b = (middle, b) if height(middle + 1) > height(middle) else (a, middle)
    return max(a, b, ladder[best], key=height)


def _extent(
    f: Integrand, top: int, low: int, high: int | None, nats: float, reach: int
) -> tuple[int | None, int | None]:
    """On each side, the last term that matters, or None if that is out of reach."""
    probes: dict[int, list[Number]] = {}
    distances = [*range(4), *(int(4 * 1.3**k) for k in range(1, 40) if 4 * 1.3**k < reach)]
    for distance in (*distances, *(reach * 8**k for k in range(14))):
        for k in (top - distance, top + distance):
            k = max(k, low) if high is None else min(max(k, low), high)
            if k not in probes and (sample := _sample(f, k, _PROBE_NATS))[0] is not NEG_INF:
                # A term stands for the gap to the next probe, which is what a heavy tail lives on.
                probes[k] = log_terms(sample, math.log(abs(k - top) + 1))
            probes.setdefault(k, [])
    if high is not None and high not in probes:
        probes[high] = log_terms(sample, 0) if (sample := _sample(f, high, _PROBE_NATS))[0] is not NEG_INF else []
    columns = zip(*filter(None, probes.values()), strict=True)
    peaks = [max((fn.middle(term) for term in column if term is not NEG_INF), default=INF) for column in columns]
    alive = [
        k
        for k, terms in probes.items()
        if any(float(a - b) < nats + _MARGIN for a, b in zip(peaks, terms, strict=False))
    ]
    first = max((k for k in probes if k < min(alive, default=top)), default=low)
    last = min((k for k in probes if k > max(alive, default=top)), default=high)
    return first if top - first <= reach else None, last if last is not None and last - top <= reach else None


def _as_integral(
    f: Integrand, top: int, low: int, high: int | None, nats: float, head: int, order: int
) -> Tally | None:
    """Gregory's formula: the terms near each end, the integral between, and differences where they meet."""
    start, stop = low + head, None if high is None else high - head
    if start < top and (stop is None or top < stop):
        before, middle, after = (f.log(fn.number(top + k)) for k in (-1, 0, 1))
        if abs(float(2 * middle - before - after)) * nats > 5:
            return None  # the peak is too narrow for its sum to equal its integral
    ends = [(start, 1, range(low, start))] + ([] if stop is None else [(stop, -1, range(stop + 1, stop + head + 1))])
    parts = [
        over_interval(
            Continued(f).integrand(), fn.number(start), None if stop is None else fn.number(stop), nats, fn.number(top)
        )
    ]
    parts += [_terms(f, outside, nats) for _, _, outside in ends]
    rough, fine = list(parts), list(parts)
    for edge, direction, _ in ends:
        with working(fn.bits + order):  # the weights are as large as 2^order, and cancel
            samples = [_sample(f, edge + direction * j, nats) for j in range(order + 1)]
            if any(sample[0] is NEG_INF for sample in samples):
                if all(sample[0] is NEG_INF for sample in samples):
                    continue
                return None
            unit = max(fn.middle(sample[0]) for sample in samples)
            weights = [weight(sample[0] - unit) for sample in samples]
            for tallies, used in ((rough, order - 4), (fine, order)):
                corrected = [w * fn.number(c) for w, c in zip(weights, _gregory(used), strict=False)]
                sums = add_up(corrected, samples[: used + 1])
                tallies.append(Tally(unit, sums, add_sizes(weights, samples), fn.number(edge)))
    a, b = combine(fine), combine(rough)
    return replace(a, peak=fn.number(top)) if agree(a.sums, b.sums, a.sizes, nats) else None


@cache
def _gregory(order: int) -> list[Number]:
    """Weights on f(0), ..., f(order) that turn the integral from 0 into the sum from 0."""
    length = order + 2
    log_over_x = fmpq_poly([fmpq((-1) ** k, k + 1) for k in range(length)])
    series = fmpq_poly([1])  # of x / log(1 + x); each of Newton's steps doubles the terms that are right
    for step in range(1, length.bit_length() + 1):
        terms = min(2**step, length)
        series = series.mul_low(2 - log_over_x.mul_low(series, terms), terms)
    # Its terms after the first multiply the differences at 0, and a difference is a shift less 1.
    return series.right_shift(1)(fmpq_poly([-1, 1])).coeffs()
