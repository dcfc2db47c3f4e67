"""The median, the interval with equal tails, and the highest-density interval: the shortest that holds a mass."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

from conjref.arithmetic import NEG_INF, UNDEFINED, Array, Extended, Number, fn
from conjref.domains import Integers, Interval
from conjref.model import Family, vector
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.estimates import OrderStatistic
from conjref.quantities.inputs import Mass
from conjref.quantities.standard.tails import (
    has_quantiles,
    quantile_found,
    quantile_route,
    settled_claim,
    upper_quantile,
)
from conjref.routes import Density, Found, FromClaim, Verdict
from conjref.tails import Univariate
from conjref.tails.shortest import shortest_interval

_LONGEST_RUN = 3_000
_PROBES = (3, 7, 101)  # a support is cut into so many parts, to see whether the density is symmetric
_ROUTE = "heights and masses"


def _median(member: Family) -> Number:
    assert member.quantile
    return member.quantile(fn.number(1) / 2)


def _interval(member: Family, mass: Number) -> Array:
    assert member.quantile
    tail = (1 - mass) / 2
    return vector(member.quantile(tail), upper_quantile(member, tail))


def _interval_test(density: Density, mass: Number, claim: Callable[[], Any]) -> Found:
    ends = settled_claim(density, claim)
    found = [quantile_found(density, (1 + side * mass) / 2, x) for side, x in zip((-1, 1), ends, strict=True)]
    return Found(found, closed_form=lambda member: ends)


define(
    Quantity(
        "median",
        formula=_median,
        suits=has_quantiles,
        route=lambda density: quantile_route(density, fn.number(1) / 2),
        expensive=True,
        budget=BudgetRule.MEDIAN,
        estimate=OrderStatistic(),
        location=True,
        on_demand=True,
    )
)
define(
    Quantity(
        "interval",
        {"mass": Mass()},
        formula=_interval,
        suits=has_quantiles,
        route=lambda density, mass: FromClaim(partial(_interval_test, density, mass)),
        expensive=True,
        budget=BudgetRule.EQUAL_TAILS,
        estimate=OrderStatistic(),
        location=True,
        on_demand=True,
    )
)


def _shortest_test(density: Density, mass: Number, claim: Callable[[], Any]) -> Found | Verdict | None:
    if mass == 0:  # every point is such an interval, so there is nothing to find
        return None
    if mass == 1:
        return _interval_test(density, mass, claim)
    if density.domain.discrete:
        return _shortest_run(density, mass)
    ends = settled_claim(density, claim)
    domain = density.domain
    assert isinstance(domain, Interval)
    if ends[0] is UNDEFINED:
        return Verdict(_has_twin(density, domain), _ROUTE, "the closed form is undefined, but one interval is shortest")
    low, high = ends
    if isinstance(low, Extended) or isinstance(high, Extended) or not low < high:
        return Verdict(False, _ROUTE, "it is not a finite interval")
    for side, (end, claimed, free) in enumerate(((domain.low, low, high), (domain.high, high, low))):
        if end is not None and fn.is_zero(claimed - end):
            return _anchored(density, mass, end, free, upper=bool(side))
    if not (domain.contains(low) and domain.contains(high)):
        return Verdict(False, _ROUTE, "it leaves the support")
    return _balanced(density, mass, low, high)


def _balanced(density: Density, mass: Number, low: Number, high: Number) -> Found | Verdict:
    """Newton's step to ends that have the mass between them, and at which the density is equally high."""
    logs = [density.logpdf(x) for x in (low, high)]
    slopes = [_log_slope(density, x, high - low) for x in (low, high)]
    if not slopes[0] > 0 > slopes[1]:
        return Verdict(False, _ROUTE, "the density does not fall away at both ends")
    lacking = mass - 1 + density.tail(low, upper=False) + density.tail(high, upper=True)
    lower, upper = (fn.exp(log) / slope for log, slope in zip(logs, slopes, strict=True))
    level = (lacking + upper * logs[1] - lower * logs[0]) / (upper - lower)
    return Found([x + (level - log) / slope for x, log, slope in zip((low, high), logs, slopes, strict=True)])


def _log_slope(density: Density, x: Number, width: Number) -> Number:
    domain = density.domain
    assert isinstance(domain, Interval)
    room = min(fn.middle(abs(gap)) for gap in (width, *(x - e for e in (domain.low, domain.high) if e is not None)))
    step = room * fn.real(2) ** (-fn.bits // 4)
    return (density.log_kernel(x + step) - density.log_kernel(x - step)) / (2 * step)


def _anchored(density: Density, mass: Number, end: Number, free: Number, *, upper: bool) -> Found | Verdict:
    """It starts at an end of the support. Moved a little, or to the other end, it must hold less."""
    domain = density.domain
    assert isinstance(domain, Interval)
    if not domain.contains(free):
        return Verdict(False, _ROUTE, "it leaves the support")
    height = density.logpdf(free)
    if not density.logpdf(end + (free - end) * fn.real(10) ** -density.digits) > height:
        return Verdict(False, _ROUTE, "it would hold more if it were moved off the end of the support")
    opposite = domain.low if upper else domain.high
    if opposite is not None and not density.tail(opposite - (free - end), not upper) < mass:
        return Verdict(False, _ROUTE, "as short an interval at the other end of the support holds as much")
    moved = quantile_found(density, 1 - mass if upper else mass, free)
    return Found([moved, end] if upper else [end, moved])


def _has_twin(density: Density, domain: Interval) -> bool:
    """Whether the density is symmetric and has no peak in the middle, so that the mirror image is as short."""
    if domain.low is None or domain.high is None:
        return False
    width, doubt = domain.high - domain.low, fn.real(10) ** -density.digits
    middle = density.log_kernel(domain.low + width / 2)
    pairs = [[density.log_kernel(x) for x in (domain.low + width / n, domain.high - width / n)] for n in _PROBES]
    return all(abs(left - right) < doubt and middle < left + doubt for left, right in pairs)


def _shortest_run(density: Density, mass: Number) -> Found | None:
    """Every run near the peak is tried. None if they are too long for that, or one holds just about the mass."""
    counts = _candidates(density, mass)
    if counts is None:
        return None
    below = [fn.real(0), *accumulate(fn.exp(density.logpdf(fn.number(k))) for k in counts)]
    doubt, runs, stop = fn.real(10) ** -density.digits, [], 0
    for start in range(len(counts)):
        while stop < len(below) and below[stop] - below[start] < mass - doubt:
            stop += 1
        if stop < len(below):
            runs.append((stop - start, counts[start], below[stop] - below[start]))
    least = min(length for length, _, _ in runs)
    (length, first, _), *others = shortest = [run for run in runs if run[0] == least]
    if any(held < mass + doubt for _, _, held in shortest):
        return None
    return Found([UNDEFINED] * 2 if others else [fn.number(first), fn.number(first + length - 1)])


def _candidates(density: Density, mass: Number) -> range | None:
    """The counts that a shortest run may hold: all of a short support, or those within a run's length of the peak."""
    domain = density.domain
    assert isinstance(domain, Integers)
    low = fn.floor(domain.low)
    if domain.high is not None and domain.high - low < _LONGEST_RUN:
        return range(low, fn.floor(domain.high) + 1)
    peak, held = fn.floor(fn.middle(density.whole.peak)), fn.real(0)
    for reach in range(_LONGEST_RUN):
        logs = [density.logpdf(fn.number(k)) for k in {peak - reach, peak + reach}]
        held += sum(fn.exp(log) for log in logs if log is not NEG_INF)
        if held > mass:
            return range(max(low, peak - 3 * reach - 2), peak + 3 * reach + 3)
    return None


def _has_one_peak(family: type[Family]) -> bool:
    """A family without a closed form for its mode may have a pole beside its peak, or a flat top."""
    return issubclass(family, Univariate) and family.single_peak and callable(family.mode) and has_quantiles(family)


define(
    Quantity(
        "hdi",
        {"mass": Mass()},
        formula=lambda member, mass: vector(*shortest_interval(member, mass)),
        suits=_has_one_peak,
        route=lambda density, mass: FromClaim(partial(_shortest_test, density, mass)),
        expensive=True,
        budget=BudgetRule.SHORTEST,
        estimate=OrderStatistic(shortest=True),
        location=True,
        must_exist=True,
        on_demand=True,
    )
)
