"""Integrals over an interval or the circle."""

import math
from collections.abc import Sequence
from itertools import pairwise

from conjref.arithmetic import NEG_INF, Extended, Number, fn, working
from conjref.errors import Imprecise, NotConverged
from conjref.integrate.grid import first_grid
from conjref.integrate.peak import FLAT, Peak, find_peak, peaks_and_valleys
from conjref.integrate.tally import EMPTY, ROUGH_NATS, Integrand, Sample, Tally, combine, log_terms
from conjref.integrate.trapezoid import Trapezoid
from conjref.numerics.charts import Chart, chart_of, heavy_chart
from conjref.numerics.maxima import Curve, height_at

_MOST_BITS = 40_000
_POWER_TAIL_WIDTHS, _POWER_TAIL_NATS = 300, 40  # so far out, any lighter tail is this much below the tolerance
_REGROWTH_NATS = 100  # by which a far term must outweigh its whole sum, beyond the tolerance, to be no rounding


def over_interval(
    f: Integrand,
    low: Number,
    high: Number,
    nats: float,
    guess: Number = None,
    breaks: Sequence[Number] = (),
    search: bool = False,
) -> Tally:
    """Each piece between breaks, or between the valleys that a search finds, is taken to have one peak."""
    inside = sorted((x for x in breaks if _within(x, low, high)), key=fn.middle)
    ends = [low, *(x for i, x in enumerate(inside) if i == 0 or x > inside[i - 1]), high]
    pieces = [(a, b, guess if guess is not None and _within(guess, a, b) else None) for a, b in pairwise(ends)]
    if search:
        pieces = [part for piece in pieces for part in split_at_valleys(f, *piece)]
    tally = combine([_one_peak(f, chart_of(a, b), start, nats, search) for a, b, start in pieces])
    if search and tally.sums:
        for a, b, _ in (pieces[0], pieces[-1]):
            _require_quiet_tails(f, chart_of(a, b), tally, nats)
    return tally


def over_circle(f: Integrand, nats: float, search: bool = False) -> Tally:
    """Over the turn that has the peak in its middle."""
    start = max((fn.real(k) / 4 for k in range(-12, 13)), key=lambda x: float(height_at(f.log, x)))
    peak = find_peak(f.log, start, logarithmic=True, log_step=-1.5)
    centre = peak.at if peak and abs(float(peak.at)) < 7 else start
    return over_interval(f, centre - fn.pi(), centre + fn.pi(), nats, centre, search=search)


def _within(x: Number, low: Number, high: Number) -> bool:
    return not isinstance(x, Extended) and (low is None or x > low) and (high is None or x < high)


def _curve(f: Integrand, chart: Chart) -> Curve:
    def g(u: Number) -> Number:
        x, log_slope = chart.point(u)
        return f.log(x) + log_slope

    return g


def _climb(g: Curve, chart: Chart, guess: Number) -> Peak | None:
    start = fn.real(0) if guess is None else fn.middle(chart.coordinate(fn.real(guess)))
    return find_peak(g, start if math.isfinite(float(start)) else fn.real(0), chart.logarithmic)


def _one_peak(f: Integrand, chart: Chart, guess: Number, nats: float, search: bool = False) -> Tally:
    g = _curve(f, chart)
    peak = _climb(g, chart, guess)
    if peak is None:
        return EMPTY
    lacking = _bits_lacking(None if f.rough else g, peak, nats)
    if lacking == 0:
        return _around(peak, f, chart, nats, search)
    if fn.bits + lacking > _MOST_BITS:
        raise Imprecise("the integrand loses too many digits")
    with working(fn.bits + lacking + 16):
        if lacking * math.log(2) < nats / 2:  # the noise was too small to have misled the climb
            return _around(peak, f, chart, nats, search)
        return _one_peak(f, chart, chart.point(peak.at)[0], nats, search)


def _around(peak: Peak, f: Integrand, chart: Chart, nats: float, search: bool) -> Tally:
    g = _curve(f, chart)
    if not chart.logarithmic and _has_power_tails(g, peak, nats):
        width = fn.middle(fn.exp(fn.real(min(peak.log_widths))))
        return _one_peak(f, heavy_chart(peak.at, 2 * width), None, nats, search)
    widest = max(peak.log_widths)
    breadth = math.exp(widest) if chart.logarithmic and 0 < widest < FLAT else 1.0
    rule = Trapezoid(f, chart, first_grid(g, chart, peak, f.stopping.agreement(nats)), peak.height, nats, breadth)
    tally = rule.tally(chart.point(peak.at)[0], search=search)
    return _with_remote_moments(f, chart, tally, rule.remote, nats) if rule.remote else tally


def _with_remote_moments(f: Integrand, chart: Chart, tally: Tally, remote: dict[int, Number], nats: float) -> Tally:
    """Each moment whose mass lies far from the density's gets an integral of its own, from a point near that mass."""
    sums, sizes = list(tally.sums), list(tally.sizes)
    for i, x in remote.items():
        part = _one_peak(_tilted(f, i - 1), chart, x, nats)
        with working(fn.bits + int(float(fn.log(abs(part.log_unit) + 1)) * 1.5)):
            factor = fn.exp(part.log_unit - tally.log_unit)
        sums[i], sizes[i] = part.sums[1] * factor, part.sums[0] * factor
    return Tally(tally.log_unit, sums, sizes, tally.peak)


def _tilted(f: Integrand, index: int) -> Integrand:
    """With one moment's size moved into the weight, and its sign left as the moment."""

    def sample(x: Number, nats: float) -> Sample:
        log, moments, _ = f.sample(x, nats)
        if log is NEG_INF or moments[index] == 0:
            return NEG_INF, (), None
        return log + fn.log(abs(moments[index])), [fn.real(fn.sign(moments[index]))], None

    return f._replace(log=lambda x: sample(x, ROUGH_NATS)[0], sample=sample)


def _bits_lacking(g: Curve | None, peak: Peak, nats: float) -> int:
    """Large log terms cancel. Measure the rounding noise beside the peak by looking again with more bits."""
    u = fn.middle(peak.at + fn.exp(fn.real(min(*peak.log_widths, 0))) * 0.37)
    noise = 0
    if g and (first := height_at(g, u)) is not NEG_INF:
        with working(fn.bits + 64):
            noise = abs(fn.middle(height_at(g, u) - first))
    log_noise = max(
        -math.inf if isinstance(noise, Extended) else float(fn.log(noise)),
        float(fn.log(abs(peak.at))) - min(peak.log_widths) - fn.bits * math.log(2),
    )
    return math.ceil(max(min(log_noise, 1e5) + nats + 8, 0) / math.log(2))


def _has_power_tails(g: Curve, peak: Peak, nats: float) -> bool:
    far = (
        peak.at + side * _POWER_TAIL_WIDTHS * fn.exp(fn.real(log))
        for side, log in zip((-1, 1), peak.log_widths, strict=True)
    )
    return any(float(peak.height - height_at(g, fn.middle(u))) < nats + _POWER_TAIL_NATS for u in far)


def split_at_valleys(f: Integrand, low: Number, high: Number, guess: Number) -> list[tuple[Number, Number, Number]]:
    """Scan around the origin and around the first peak. A very narrow peak between the points can be missed."""
    chart = chart_of(low, high)
    g = _curve(f, chart)
    grid = [fn.real(math.sinh(k / 16)) for k in range(-110, 111)]
    if not chart.logarithmic:
        grid += [fn.real(side * 500 * 1.25**k) for side in (1, -1) for k in range(100)]
    if peak := _climb(g, chart, guess):
        width = fn.exp(fn.real(min(*peak.log_widths, 0 if chart.logarithmic else math.inf)))
        grid += [fn.middle(peak.at + width * math.sinh(k / 12)) for k in range(-90, 91)]
    grid.sort()
    tops, valleys = peaks_and_valleys([height_at(g, u) for u in grid])
    ends = [low, *(fn.middle(chart.point(grid[i])[0]) for i in valleys), high]
    return [(a, b, chart.point(grid[top])[0]) for (a, b), top in zip(pairwise(ends), tops, strict=True)]


def _require_quiet_tails(f: Integrand, chart: Chart, tally: Tally, nats: float) -> None:
    """A term can be negligible for a long way and then return, as exp(x) does under a narrow log-normal."""
    for side in (1, -1):
        for power in range(2, 12) if chart.logarithmic else range(4, 160, 4):
            x, log_slope = chart.point(fn.real(side * 2.0**power))
            try:
                terms = log_terms(f.sample(x, 4.0), log_slope - tally.log_unit)
            except Imprecise:
                break
            for term, total, size in zip(terms, tally.sums, tally.sizes, strict=False):
                is_finite = not isinstance(total, Extended) and not isinstance(size, Extended)
                if is_finite and term - fn.log(size) > nats + _REGROWTH_NATS:
                    raise NotConverged("the integrand grows again far from its peak")
