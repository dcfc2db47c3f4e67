"""A line cut into panels, on each of which a smooth function is a polynomial through Chebyshev's points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from operator import mul
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import arb_mat

from conjref.arithmetic import INF, NEG_INF, Extended, Number, fn
from conjref.caching import cached_property
from conjref.errors import Imprecise, NotConverged
from conjref.integrate.peak import find_peak
from conjref.integrate.tally import weight
from conjref.numerics.charts import Chart, chart_of, heavy_chart
from conjref.tails.numeric import without_radius

_LAST_COEFFICIENTS = 3  # whose sizes together are a polynomial's error
_FIRST_REACH = 6  # widths of a peak, to the first cut on each side of it
_REMAINDER_FACTOR = 1024  # what lies beyond an end is taken to be this many last panels at the end's height


@dataclass(frozen=True, eq=False)
class Curve:
    """A function that is positive between two ends, and 0 elsewhere, given by its logarithm.

    With a `scale`, it is the density of that multiple of the variable. The ends and breaks are those before scaling.
    """

    log: Callable[[Number], Number]
    low: Number = NEG_INF
    high: Number = INF
    breaks: Sequence[Number] = ()
    scale: Number = 1
    is_density: bool = True  # its mass is 1, and has one peak between breaks

    def scaled(self, scale: Number) -> "Curve":
        return replace(self, scale=scale)

    def place(self, x: Number) -> Number:
        """An end or a break, as an exact point of the line."""
        if isinstance(x, Extended):
            return x
        return without_radius(without_radius(fn.number(x)) * self.scale)


Product: TypeAlias = tuple[Curve, ...]  # with none, the constant 1


class Rule:
    """Integrates the polynomial through values at the nodes, which run from -1 to 1."""

    def __init__(self, degree: int) -> None:
        n = degree
        cosines = [fn.cos(fn.pi() * k / n) for k in range(2 * n)]
        self.nodes = [-x for x in cosines[: n + 1]]

        def chebyshev(k: int, j: int) -> Number:
            return cosines[k * (n - j) % (2 * n)]

        def antiderivative(k: int, j: int) -> Number:
            return chebyshev(k + 1, j) / (2 * (k + 1)) - (chebyshev(k - 1, j) / (2 * (k - 1)) if k != 1 else 0)

        indices = range(n + 1)
        shares = [fn.real(1) / (2 if k in (0, n) else 1) for k in indices]
        coefficients = [[chebyshev(k, j) * (2 * shares[k] / n) * shares[j] for j in indices] for k in indices]
        starts = [antiderivative(k, 0) for k in indices]
        integrals = [[antiderivative(k, j) - starts[k] for k in indices] for j in indices]
        self._running = _matrix(integrals) @ _matrix(coefficients)
        self._summary = _matrix([self._running.rows()[-1], *coefficients[-_LAST_COEFFICIENTS:]])

    def running(self, values: list[Number]) -> list[Number]:
        """The integral up to each node."""
        return self._running.times(values)

    def total(self, values: list[Number]) -> tuple[Number, Number]:
        """The integral and its estimated error. The radii of the values are in the first, and not in the second."""
        total, *last = self._summary.times(values)
        return total, 2 * sum(max(fn.ends(abs(c))[0], fn.real(0)) for c in last)


class _Matrix(NamedTuple):
    """Arb's own products are ten times as fast as NumPy's on its numbers."""

    entries: Any

    def __matmul__(self, other: "_Matrix") -> "_Matrix":
        return _Matrix(self.entries * other.entries if fn.name == "arb" else self.entries @ other.entries)

    def rows(self) -> list[list[Number]]:
        return self.entries.tolist()

    def times(self, values: list[Number]) -> list[Number]:
        if fn.name == "arb":
            return (self.entries * arb_mat(len(values), 1, values)).entries()
        return [sum(map(mul, row, values)) for row in self.entries]


def _matrix(rows: list[list[Number]]) -> _Matrix:
    return _Matrix(arb_mat(rows) if fn.name == "arb" else np.array(rows, dtype=object))


def rule_of(degree: int) -> Rule:
    return _rule(degree, fn.name, fn.bits)


@lru_cache(maxsize=24)
def _rule(degree: int, arithmetic: str, bits: int) -> Rule:
    return Rule(degree)


class Piece:
    """A stretch in which no curve has an end or a break, with a coordinate u that ranges over the whole line."""

    def __init__(self, low: Number, high: Number, curves: Sequence[Curve]) -> None:
        self.low, self.high = low, high
        self.curves = [c for c in curves if c.place(c.low) <= low and high <= c.place(c.high)]
        densities = [curve for curve in self.curves if curve.is_density]
        self._bounded = low is not NEG_INF and high is not INF
        if low is NEG_INF and high is INF:
            peaks = [_peak(curve.log, logarithmic=False) for curve in densities]
            centre, unit = peaks[0]
            self.chart = heavy_chart(centre, unit)
            cuts = [_arsinh((x - centre) / unit) for at, width in peaks for x in _around(at, width)]
        else:
            self.chart = self._chart(1)
            peaks = [_peak(self._in_u(curve), logarithmic=True) for curve in densities]
            cuts = [u for at, width in peaks for u in _around(at, min(width, fn.real(1)))]
        self.cuts = _distinct([fn.middle(u) for u in cuts or _around(fn.real(0), fn.real(1))])
        self.is_reversed = low is NEG_INF and high is not INF  # x falls as u rises

    def _chart(self, scale: Number) -> Chart:
        return chart_of(*(None if isinstance(end, Extended) else end / scale for end in (self.low, self.high)))

    def log_of(self, curve: Curve, us: list[Number], xs: list[Number]) -> list[Number]:
        """A curve's logarithm at these coordinates, whose points are `xs`."""
        if curve.scale == 1:
            return [curve.log(x) for x in xs]
        # Between two ends a chart of its own keeps a point's distance from the upper one.
        own = self._chart(curve.scale)
        points = [own.point(u)[0] for u in us] if self._bounded else [x / curve.scale for x in xs]
        shift = fn.log(curve.scale)
        return [curve.log(x) - shift for x in points]

    def _in_u(self, curve: Curve) -> Callable[[Number], Number]:
        def log(u: Number) -> Number:
            x, log_slope = self.chart.point(u)
            return self.log_of(curve, [u], [x])[0] + log_slope

        return log


class Mass(NamedTuple):
    value: Number
    error: Number
    most: Number  # a rough upper bound, with no radius


@dataclass(eq=False)
class Panel:
    """From one coordinate of a piece to another, in the direction in which x rises."""

    piece: Piece
    start: Number
    stop: Number
    rule: Rule
    _logs: dict[Curve, list[Number]] = field(default_factory=dict)
    _values: dict[Product, list[Number]] = field(default_factory=dict)
    _masses: dict[Product, Mass] = field(default_factory=dict)
    _running: dict[tuple[Curve, bool], list[Number]] = field(default_factory=dict)

    @cached_property
    def _nodes(self) -> tuple[list[Number], list[Number], list[Number]]:
        """Their coordinates, their points, and the logarithms of dx over the rule's own variable."""
        middle, half = (self.start + self.stop) / 2, (self.stop - self.start) / 2
        us = [middle + half * t for t in self.rule.nodes]
        xs, log_slopes = zip(*map(self.piece.chart.point, us), strict=True)
        stretch = fn.log(abs(half))
        return us, list(xs), [log + stretch for log in log_slopes]

    def has(self, product: Product) -> bool:
        return all(curve in self.piece.curves for curve in product)

    def values(self, product: Product) -> list[Number]:
        if product not in self._values:
            us, xs, log_slopes = self._nodes
            for curve in product:
                if curve not in self._logs:
                    self._logs[curve] = self.piece.log_of(curve, us, xs)
            rows = zip(log_slopes, *(self._logs[curve] for curve in product), strict=True)
            self._values[product] = [_height(sum(row)) for row in rows]
        return self._values[product]

    def mass(self, product: Product) -> Mass:
        if product not in self._masses:
            total, error = self.rule.total(self.values(product)) if self.has(product) else (fn.real(0),) * 2
            self._masses[product] = Mass(total, fn.middle(error), fn.middle(abs(total) + error))
        return self._masses[product]

    def running(self, curve: Curve, upper: bool) -> list[Number]:
        """At each node, the mass that this panel has below it, or above it."""
        if (curve, upper) not in self._running:
            order = -1 if upper else 1
            zeros = [fn.real(0)] * len(self.rule.nodes)
            found = self.rule.running(self.values((curve,))[::order])[::order] if self.has((curve,)) else zeros
            self._running[curve, upper] = found
        return self._running[curve, upper]

    def refined(self) -> list["Part"]:
        middle = fn.middle((self.start + self.stop) / 2)
        return [Panel(self.piece, a, b, self.rule) for a, b in ((self.start, middle), (middle, self.stop))]


@dataclass(eq=False)
class Remainder:
    """What a piece has beyond its first or last panel. All of its mass counts as error."""

    edge: Panel
    upper: bool

    def mass(self, product: Product) -> Mass:
        zero = fn.real(0)
        if not self.edge.has(product):
            return Mass(zero, zero, zero)
        most = fn.middle(abs(self.edge.values(product)[-self.upper]) * _REMAINDER_FACTOR)
        return Mass(zero, most, most)

    def refined(self) -> list["Part"]:
        edge = self.edge
        length = 2 * (edge.stop - edge.start)
        ends = (edge.stop, edge.stop + length) if self.upper else (edge.start - length, edge.start)
        panel = Panel(edge.piece, fn.middle(ends[0]), fn.middle(ends[1]), edge.rule)
        return [panel, Remainder(panel, True)] if self.upper else [Remainder(panel, False), panel]


Part: TypeAlias = Panel | Remainder


def first_parts(curves: Sequence[Curve], rule: Rule) -> list[Part]:
    """In the order of x, with a cut at the peak of every density."""
    densities = [curve for curve in curves if curve.is_density]
    low, high = min(c.place(c.low) for c in densities), max(c.place(c.high) for c in densities)
    places = [curve.place(x) for curve in curves for x in (curve.low, curve.high, *curve.breaks)]
    parts: list[Part] = []
    for ends in pairwise([low, *_distinct([x for x in places if low < x < high]), high]):
        piece = Piece(*ends, curves)
        panels = [Panel(piece, a, b, rule) for a, b in pairwise(piece.cuts[:: -1 if piece.is_reversed else 1])]
        parts += [Remainder(panels[0], False), *panels, Remainder(panels[-1], True)]
    return parts


def _peak(log: Callable[[Number], Number], logarithmic: bool) -> tuple[Number, Number]:
    """Its place and its width."""
    if (peak := find_peak(log, fn.real(0), logarithmic)) is None:
        raise NotConverged("a density is zero wherever it was tried")
    return peak.at, fn.middle(fn.exp(fn.real(min(peak.log_widths))))


def _around(at: Number, width: Number) -> list[Number]:
    return [at - width * _FIRST_REACH, at, at + width * _FIRST_REACH]


def _arsinh(x: Number) -> Number:
    size = fn.log(abs(x) + fn.sqrt(x * x + 1))
    return -size if x < 0 else size


def _distinct(points: list[Number]) -> list[Number]:
    points = sorted(points)
    return [x for i, x in enumerate(points) if i == 0 or x > points[i - 1]]


def _height(log: Number) -> Number:
    if log is NEG_INF:
        return fn.real(0)
    is_usable = log < 1 or log > 0 or abs(log) < 2  # false for NaN, and for a wide ball about zero
    if isinstance(log, Extended) or not is_usable:
        raise Imprecise("a density could not be evaluated")
    return weight(log)
