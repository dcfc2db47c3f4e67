"""The trapezoid rule under a map that spreads the far nodes, with the step halved until two levels agree."""

import math
from itertools import count
from typing import Any, NamedTuple

from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, fn
from conjref.errors import Divergent, Imprecise, NotConverged
from conjref.integrate.divergence import FarTerms
from conjref.integrate.grid import Grid
from conjref.integrate.tally import Integrand, Sample, Tally, add_sizes, add_up, agree, log_terms, weight
from conjref.numerics.charts import Chart

_COARSE_LEVELS = 3  # halvings from the first step to the one that is expected to be enough
_MAX_LEVELS, _IMPATIENT_LEVELS = 11, 6
_WIDEST_STEP = 0.7  # of the first level; evenly spaced nodes can take twice that
_WIDEST_TRUSTED_STEP = 0.2  # two levels that are coarser could agree by chance
_TRIMMED_LEVELS = 2  # later, looking whether an end is negligible costs more than it saves
_MARGIN = 5.0  # nats by which a term must fall short of the tolerance to be left out
_FEWEST_NATS = 4.0  # enough to tell whether a term is negligible
_FAR = 1e4  # in units of the scale: a tail that has not decayed by here is examined
_SOARING_NATS = 1e3  # and so is a moment's term that has risen by this much
_ORDINARY = 1e9  # a logarithm below this size keeps six decimal places as a float
_MASS = 0  # the index of its term; each moment's follows


class _Node(NamedTuple):
    weight: Number
    sample: Sample
    terms: list[Number]  # the log of the size of each; none where the integrand is zero
    u: Number


class Trapezoid:
    """The mass and all moments share the nodes of a grid. Weights are in units of exp(`unit`)."""

    def __init__(self, f: Integrand, chart: Chart, grid: Grid, unit: Number, nats: float, breadth: float) -> None:
        """`breadth` is how many times wider than the grid's scale the peak is."""
        self._f, self._chart, self._grid, self._unit, self._nats, self._breadth = f, chart, grid, unit, nats, breadth
        self._step = min(grid.step * 2**_COARSE_LEVELS, _WIDEST_STEP * (1 + grid.drift))
        self._far = FarTerms(f, chart, grid.centre, grid.scale)
        self._coarse: dict[int, _Node] = {}  # the first level, by multiple of the step
        self._tops: list[Number] = []  # the highest value of each term
        self._endless: dict[int, Number] = {}  # the sums that diverge, by index
        self.remote: dict[int, Number] = {}  # those left at 0 since their mass is elsewhere, with a point near it

    def tally(self, peak: Any, *, search: bool = False) -> Tally:
        """With `search`, a moment is looked at far out even if its terms have died away."""
        self._coarse[0] = self._node(fn.real(0), self._nats)
        self._tops = self._coarse[0].terms
        for side in (1, -1):
            self._walk(side, search)
        for i in range(_MASS + 1, len(self._tops)):
            if i not in self._endless and (x := self._remote_peak(i)) is not None:
                self.remote[i] = x
        sums, sizes = self._refined()
        return Tally(self._unit, sums, sizes, peak)

    def _refined(self) -> tuple[list[Number], list[Number]]:
        """The integrals, and those of the absolute values."""
        nats = self._nats
        # How many nats each coarse node's terms are below the largest: an inner integral needs that much less.
        slack = {k: self._shortfall(node.terms) for k, node in self._coarse.items()}
        alive = [0, *(k for k, gap in slack.items() if gap < nats + _MARGIN)]
        first, last = min(alive) - 1, max(alive) + 1
        needed = {
            k: min(nats, max(nats - min(slack[k], slack[k + 1]) + _MARGIN, _FEWEST_NATS)) for k in range(first, last)
        }
        kept = [self._coarse[k] for k in range(first, last + 1) if self._coarse[k].terms]
        weights, samples = [node.weight for node in kept], [node.sample for node in kept]
        sums, sizes = self._settled(add_up(weights, samples)), add_sizes(weights, samples)
        low, high = float(first), float(last)
        for level in range(1, (_IMPATIENT_LEVELS if self._f.stopping.impatient else _MAX_LEVELS) + 1):
            spacing = 0.5**level
            if level <= _TRIMMED_LEVELS:
                low += spacing if self._is_negligible(low + spacing) else 0
                high -= spacing if self._is_negligible(high - spacing) else 0
            weights, samples = self._between(level, low, high, needed)
            before = sums
            if samples:
                sums = self._settled([a + b for a, b in zip(sums, add_up(weights, samples), strict=True)])
            if level > 1:
                sizes = [2 * size for size in sizes]
            elif samples:
                sizes = [a + b for a, b in zip(sizes, add_sizes(weights, samples), strict=True)]
            if self._step * spacing >= _WIDEST_TRUSTED_STEP:
                continue
            if any(not isinstance(s, Extended) and math.isnan(float(s)) for s in sums):
                raise Imprecise("the integrand could not be evaluated")
            if agree(sums, [2 * s for s in before], sizes, self._f.stopping.agreement(nats)):
                factor = fn.real(self._step * spacing)
                return [s * factor for s in sums], [s * factor for s in sizes]
        raise NotConverged("halving the step did not converge: the integrand may jump, oscillate or have several peaks")

    def _node(self, t: Number, nats: float) -> _Node:
        centre, scale, _, rise, fall, drift = self._grid
        growth = fn.exp(t)
        up, down = growth * rise, fall / growth
        u = centre + scale * (up - down + t * drift if drift else up - down)
        stretch = up + down + drift if drift else up + down
        x, log_slope = self._chart.point(u)
        sample = self._f.sample(x, nats)
        if sample[0] is INF or sample[0] is UNDEFINED:
            raise Imprecise("the integrand is not finite at a point")
        if sample[0] is NEG_INF:
            return _Node(fn.real(0), sample, [], u)
        shift = log_slope - self._unit
        log = sample[0] + shift
        terms = _quick_terms(sample, log, stretch) or log_terms(sample, shift + fn.log(stretch))
        return _Node(weight(log) * stretch * scale, sample, terms, u)

    def _walk(self, side: int, search: bool) -> None:
        """Go outward until every term is negligible. A heavy-tailed moment goes further than the mass."""
        start, step, reach = self._coarse[0].terms, fn.real(self._step), self._nats + _MARGIN
        # A term that diverged on the other side starts afresh, since it may diverge here with the other sign.
        tops = [start[i] if i in self._endless else top for i, top in enumerate(self._tops)]
        endless = self._note_endless(self._far.exploding(side)) if search and len(start) > 1 else set()
        examined: set[int] = set()
        has_soared = search
        for k in count(side, side):
            _, sample, terms, u = self._coarse[k] = self._node(step * k, self._nats)
            tops = list(map(_higher, tops, terms)) if tops and terms else tops or terms
            alive = {i for i, term in enumerate(terms) if float(tops[i] - term) < reach} - endless
            if not has_soared and _MASS not in alive and any(float(terms[i]) > _SOARING_NATS for i in alive):
                has_soared = True
                endless |= self._note_endless(self._far.exploding(side))
            offset = u - self._grid.centre
            distance = abs(float(offset / self._grid.scale))
            is_far = distance > _FAR * (self._breadth if _MASS in alive else 1)
            if is_far and (doubtful := ({_MASS} if _MASS in alive else alive) - examined):
                examined |= doubtful
                if _MASS in (found := self._far.never_decaying(doubtful, offset, self._nats)):
                    raise Divergent("the integrand does not decay")
                endless |= self._note_endless({i: sample[1][i - 1] for i in found - endless})
            if not alive - endless:
                break
            if distance > 2.0 ** min(fn.bits - 20, 1000):
                raise Imprecise("a tail decays too slowly")
        self._tops = tops

    def _note_endless(self, moments: dict[int, Number]) -> set[int]:
        """Each diverges on one side, with the sign of its value there."""
        for i, value in moments.items():
            self._endless[i] = self._endless.get(i, 0) + INF * (value if type(value) is Extended else fn.middle(value))
        return set(moments)

    def _remote_peak(self, i: int) -> Number:
        """Where a moment's integrand peaks, if that is far to one side of the mass, as under a wide log-normal."""
        nodes, tops = self._coarse, self._tops
        if nodes[0].terms and all(float(tops[j] - nodes[0].terms[j]) < self._nats for j in (_MASS, i)):
            return None
        gaps = {k: float(tops[i] - node.terms[i]) for k, node in nodes.items() if node.terms}
        top = min(gaps, key=gaps.__getitem__)
        massive = [k for k in gaps if float(tops[_MASS] - nodes[k].terms[_MASS]) < self._nats]
        if top in massive or any(gaps[k] < self._nats + _MARGIN for k in massive):
            return None
        edge = min(massive) if top > 0 else max(massive)
        behind = (k for k in gaps if (k < edge if top > 0 else k > edge))
        if any(nodes[k].terms[i] > nodes[edge].terms[i] for k in behind):
            return None
        return self._chart.point(nodes[top].u)[0]

    def _settled(self, sums: list[Number]) -> list[Number]:
        if not self._endless and not self.remote:
            return sums
        return [fn.real(0) if i in self.remote else self._endless.get(i, s) for i, s in enumerate(sums)]

    def _shortfall(self, terms: list[Number]) -> float:
        """How many nats the nearest of them is below its top."""
        least = math.inf
        for i, term in enumerate(terms):
            if i not in self._endless and i not in self.remote and (gap := float(self._tops[i] - term)) < least:
                least = gap
        return least

    def _is_negligible(self, position: float) -> bool:
        """The coarse walk overshoots, so the first levels try to pull the ends in."""
        return self._shortfall(self._node(fn.real(self._step) * position, _FEWEST_NATS).terms) > self._nats + _MARGIN

    def _between(
        self, level: int, low: float, high: float, needed: dict[int, float]
    ) -> tuple[list[Number], list[Sample]]:
        """The nodes that a level adds, each to the nats `needed` there. This is the inner loop of all verification."""
        parts, grid, unit = 2**level, self._grid, self._unit
        first = (math.floor(low * parts) + 1) | 1
        h = fn.real(self._step) / parts
        # Each term of u, and the factor or amount by which it moves from one node to the next.
        start, growth, drift = fn.exp(h * first), fn.exp(2 * h), grid.scale * grid.drift if grid.drift else None
        up, down, shrinkage = grid.scale * grid.rise * start, grid.scale * grid.fall / start, 1 / growth
        centre, advance = (grid.centre, None) if drift is None else (grid.centre + drift * h * first, 2 * drift * h)
        with_slope, sample_at, exp = self._chart.with_slope, self._f.sample, fn.exp
        weights, samples = [], []
        for j in range(first, math.ceil(high * parts), 2):
            u = centre + (up - down)
            x, slope = with_slope(u)
            sample = sample_at(x, needed[j >> level])
            if sample[0] is not NEG_INF:
                log, stretch = sample[0] - unit, up + down if drift is None else up + down + drift
                if -_ORDINARY < float(log) < _ORDINARY:
                    weights.append(exp(log) * slope * stretch)
                else:
                    weights.append(weight(log + self._chart.point(u)[1]) * stretch)
                samples.append(sample)
            up *= growth
            down *= shrinkage
            if advance is not None:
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
