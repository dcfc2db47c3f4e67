"""The trapezoid rule under a map that spreads the far nodes, with the step halved until two levels agree."""

import math
from itertools import count, pairwise
from typing import Any

from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, fn, working
from conjref.errors import Divergent, Imprecise, NotConverged
from conjref.integrate.grid import Grid
from conjref.integrate.tally import Integrand, Sample, Tally, add_sizes, add_up, agree, log_terms, weight
from conjref.numerics.charts import Chart

_COARSE_LEVELS = 3  # halvings from the first step to the one that is expected to be enough
_MAX_LEVELS = 11
_WIDEST_STEP = 0.7  # of the first level; evenly spaced nodes can take twice that
_TRIMMED_LEVELS = 2  # later, looking whether an end is negligible costs more than it saves
_MARGIN = 5.0  # nats by which a term must fall short of the tolerance to be left out
_FAR = 1e4  # in units of the scale: a tail that has not decayed by here is examined
_ORDINARY = 1e9  # a logarithm below this size keeps six decimal places as a float


class Trapezoid:
    """The mass and all moments share the nodes of a grid."""

    def __init__(self, f: Integrand, chart: Chart, grid: Grid, unit: Number, nats: float) -> None:
        self.f, self.chart, self.grid, self.unit, self.nats = f, chart, grid, unit, nats
        self.centre, self.scale = grid.centre, grid.scale
        self.peak_terms: list[Number] = []
        self.endless: dict[int, Number] = {}  # the sums that diverge, by index
        self.remote: dict[int, Number] = {}  # those left at 0 since their mass is elsewhere, with a point near it

    def tally(self, peak: Any, breadth: float) -> Tally:
        """`breadth` is how many times wider than the scale the peak is."""
        self.breadth = breadth
        step = min(self.grid.step * 2**_COARSE_LEVELS, _WIDEST_STEP * (1 + self.grid.drift))
        nodes = {0: self._node(fn.real(0), self.nats)}
        self.peak_terms = nodes[0][2]
        for side in (1, -1):
            self._walk(nodes, side, step)
        for i in range(1, len(self.peak_terms)):
            if i not in self.endless and (x := self._remote_peak(nodes, i)) is not None:
                self.remote[i] = x
        # How many nats each coarse node's terms are below the largest: an inner integral needs that much less.
        slack = {k: self._shortfall(node[2]) for k, node in nodes.items()}
        alive = [0, *(k for k, gap in slack.items() if gap < self.nats + _MARGIN)]
        first, last = min(alive) - 1, max(alive) + 1
        kept = [nodes[k] for k in range(first, last + 1) if nodes[k][1][0] is not NEG_INF]
        weights, samples = [node[0] for node in kept], [node[1] for node in kept]
        sums, sizes = self._settled(add_up(weights, samples)), add_sizes(weights, samples)
        low, high = float(first), float(last)
        needed = {k: self._needed(k, slack) for k in range(first, last)}
        for level in range(1, _MAX_LEVELS + 1):
            spacing = 0.5**level
            if level <= _TRIMMED_LEVELS:
                low += spacing * self._negligible(step, low + spacing)
                high -= spacing * self._negligible(step, high - spacing)
            weights, samples = self._between(step, level, low, high, needed)
            added = add_up(weights, samples) if samples else [0] * len(sums)
            if level == 1 and samples:
                sizes = [a + b for a, b in zip(sizes, add_sizes(weights, samples), strict=True)]
            else:
                sizes = [2 * size for size in sizes] if level > 1 else sizes
            total = self._settled([a + b for a, b in zip(sums, added, strict=True)])
            if any(not isinstance(s, Extended) and math.isnan(float(s)) for s in total):
                raise Imprecise("the integrand could not be evaluated")
            if step * spacing < 0.2 and agree(total, [2 * s for s in sums], sizes, self.nats):
                factor = self.scale * step * spacing
                return Tally(self.unit, [s * factor for s in total], [s * factor for s in sizes], peak)
            sums = total
        raise NotConverged("halving the step did not converge: the integrand may jump, oscillate or have several peaks")

    def _node(self, t: Number, nats: float) -> tuple[Number, Sample, list[Number], Number]:
        """The weight, the sample, the log of each term, and u."""
        up = fn.exp(t)
        up, down = up * self.grid.rise, self.grid.fall / up
        u = self.centre + self.scale * (up - down + t * self.grid.drift)
        stretch = up + down + self.grid.drift
        x, log_slope = self.chart.point(u)
        sample = self.f.sample(x, nats)
        if sample[0] is INF or sample[0] is UNDEFINED:
            raise Imprecise("the integrand is not finite at a point")
        if sample[0] is NEG_INF:
            return fn.real(0), sample, [], u
        shift = log_slope - self.unit
        log = sample[0] + shift
        terms = _quick_terms(sample, log, stretch) or log_terms(sample, shift + fn.log(stretch))
        return weight(log) * stretch, sample, terms, u

    def _walk(self, nodes: dict[int, Any], side: int, step: float) -> None:
        """Go outward until every term is negligible. A heavy-tailed moment goes further than the mass."""
        # A term that diverged on the other side starts afresh, since it may diverge here with the other sign.
        tops = [nodes[0][2][i] if i in self.endless else top for i, top in enumerate(self.peak_terms)]
        endless: set[int] = set()
        examined: set[int] = set()
        for k in count(side, side):
            _, sample, terms, u = nodes[k] = self._node(fn.real(step) * k, self.nats)
            tops = [_higher(a, b) for a, b in zip(tops or terms, terms or tops, strict=True)]
            alive = {i for i, term in enumerate(terms) if float(tops[i] - term) < self.nats + _MARGIN} - endless
            distance = abs(float((u - self.centre) / self.scale))
            far = distance > _FAR * (self.breadth if 0 in alive else 1)
            if far and (doubtful := ({0} if 0 in alive else alive) - examined):
                examined |= doubtful
                endless |= self._never_decaying(doubtful, u - self.centre)
                if 0 in endless:
                    raise Divergent("the integrand does not decay")
                for i in endless & doubtful:
                    self.endless[i] = self.endless.get(i, 0) + INF * fn.middle(sample[1][i - 1])
            if not alive - endless:
                break
            if distance > 2.0 ** min(fn.bits - 20, 1000):
                raise Imprecise("a tail decays too slowly")
        self.peak_terms = tops

    def _never_decaying(self, terms: set[int], offset: Number) -> set[int]:
        """Those that are level or rising, and not bending down, far beyond the nodes."""
        with working(fn.bits + 400):
            places = [fn.middle(offset * 10**power) for power in (0, 4, 8)]
            near, middle, far = (self._per_unit(self.centre + place) for place in places)
            if not (near and middle and far):
                return set()
            first, second = (abs((b - a) / self.scale) for a, b in pairwise(places))
            noise = fn.real(2) ** (200 - fn.bits)
            slopes = {i: ((middle[i] - near[i]) / first, (far[i] - middle[i]) / second) for i in terms}
            return {i for i, (a, b) in slopes.items() if not any(s + noise < 0 for s in (a, b, b - a + 1000 / first))}

    def _remote_peak(self, nodes: dict[int, Any], i: int) -> Number:
        """Where a moment's integrand peaks, if that is far to one side of the mass, as under a wide log-normal."""
        if nodes[0][2] and all(float(self.peak_terms[j] - nodes[0][2][j]) < self.nats for j in (0, i)):
            return None
        gaps = {k: [float(self.peak_terms[j] - node[2][j]) for j in (0, i)] for k, node in nodes.items() if node[2]}
        top = min(gaps, key=lambda k: gaps[k][1])
        massive = [k for k, (mass, _) in gaps.items() if mass < self.nats]
        if top in massive or any(gaps[k][1] < self.nats + _MARGIN for k in massive):
            return None
        edge = min(massive) if top > 0 else max(massive)
        behind = (k for k in gaps if (k < edge if top > 0 else k > edge))
        return None if any(nodes[k][2][i] > nodes[edge][2][i] for k in behind) else self.chart.point(nodes[top][3])[0]

    def _per_unit(self, u: Number) -> list[Number]:
        x, log_slope = self.chart.point(u)
        sample = self.f.sample(x, self.nats)
        return [] if sample[0] is NEG_INF else log_terms(sample, log_slope)

    def _settled(self, sums: list[Number]) -> list[Number]:
        if not self.endless and not self.remote:
            return sums
        return [fn.real(0) if i in self.remote else self.endless.get(i, s) for i, s in enumerate(sums)]

    def _shortfall(self, terms: list[Number]) -> float:
        gaps = (
            float(top - term)
            for i, (top, term) in enumerate(zip(self.peak_terms, terms, strict=False))
            if i not in self.endless and i not in self.remote
        )
        return min((gap for gap in gaps if not math.isnan(gap)), default=math.inf)

    def _needed(self, k: int, slack: dict[int, float]) -> float:
        return min(self.nats, max(self.nats - min(slack[k], slack[k + 1]) + _MARGIN, 4.0))

    def _negligible(self, step: float, position: float) -> bool:
        """The coarse walk overshoots, so the first levels try to pull the ends in."""
        return self._shortfall(self._node(fn.real(step) * position, 4.0)[2]) > self.nats + _MARGIN

    def _between(
        self, step: float, level: int, low: float, high: float, needed: dict[int, float]
    ) -> tuple[list[Number], list[Sample]]:
        """The nodes that a level adds, each to the nats `needed` there. This is the inner loop of all verification."""
        parts = 2**level
        first = (math.floor(low * parts) + 1) | 1
        h = fn.real(step) / parts
        # Each term of u, and the factor or amount by which it moves from one node to the next.
        scale, unit, drift = self.scale, self.unit, fn.real(self.grid.drift) if self.grid.drift else None
        start, growth = fn.exp(h * first), fn.exp(2 * h)
        up, down, shrinkage = start * self.grid.rise, self.grid.fall / start, 1 / growth
        centre, advance = self.centre + scale * h * first * self.grid.drift, 2 * scale * h * self.grid.drift
        with_slope, sample_at, exp = self.chart.with_slope, self.f.sample, fn.exp
        weights, samples = [], []
        for j in range(first, math.ceil(high * parts), 2):
            u = centre + scale * (up - down)
            x, slope = with_slope(u)
            sample = sample_at(x, needed[j >> level])
            if sample[0] is not NEG_INF:
                log, stretch = sample[0] - unit, up + down if drift is None else up + down + drift
                if -_ORDINARY < float(log) < _ORDINARY:
                    weights.append(exp(log) * slope * stretch)
                else:
                    weights.append(weight(log + self.chart.point(u)[1]) * stretch)
                samples.append(sample)
            up *= growth
            down *= shrinkage
            if drift is not None:
                centre += advance
        return weights, samples


def _quick_terms(sample: Sample, log_weight: Number, stretch: Number) -> list[Number] | None:
    """A node's log terms as floats, which are enough to steer by unless a number is beyond their range."""
    log = float(log_weight) + math.log(float(stretch))
    if not abs(log) < _ORDINARY:
        return None
    terms = [log]
    for value in sample[2] or sample[1]:
        if not 0 < (size := abs(float(value))) < math.inf:
            return None
        terms.append(log + math.log(size))
    return terms


def _higher(a: Number, b: Number) -> Number:
    return b if a is NEG_INF or float(b - a) > 0 else a
