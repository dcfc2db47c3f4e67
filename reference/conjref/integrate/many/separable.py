"""Integrals in three dimensions and more, for integrands that come apart in the right coordinates."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from conjref.arithmetic import INF, Extended, Number, fn, working
from conjref.domains import REAL, Domain, Interval, Vector
from conjref.errors import NotConverged
from conjref.integrate.line import over_interval
from conjref.integrate.many.elliptical import over_ellipsoids
from conjref.integrate.many.factors import Factors, factors_of, identity, slanted
from conjref.integrate.tally import Integrand, Tally, agree, pointwise, weighted_sums

_MAX_NODES = 9_000

Rule = list[tuple[Any, Number]]  # nodes with their weights


def over_many(f: Integrand, domain: Domain, nats: float) -> Tally:
    """The coordinates are found from the integrand's values, and that it separates in them is tested, not assumed."""
    # A small pivot makes a matrix nearly singular, and the tail of a slice holds very small ones.
    with working(fn.bits + int(3 * nats)):
        factors = factors_of(f.log, domain)
        if factors and (tally := _Product(f, factors, nats).tally()):
            return tally
        if isinstance(domain, Vector) and domain.entry == REAL:
            return over_ellipsoids(f, int(domain.size), nats)
    raise NotConverged("the integrand has more than two dimensions and does not separate")


class _Product:
    """The mass is the product of slices through one point. Gaussian coordinates need no slice."""

    def __init__(self, f: Integrand, factors: Factors, nats: float) -> None:
        self.f, self.factors, self.nats = f, factors, nats
        self.origin = [fn.real(0)] * factors.gaussians

    def log(self, values: Sequence[Number], normals: Sequence[Number]) -> Number:
        x, log_jacobian = self.factors.point(values, normals)
        return self.f.log(x) + log_jacobian

    def moments(self, values: Sequence[Number], normals: Sequence[Number]) -> Sequence[Number]:
        return self.f.sample(self.factors.point(values, normals)[0], self.nats)[1]

    def tally(self) -> Tally | None:
        base = [fn.real(0.5)] * len(self.factors.axes)
        if not self._separates(base):
            return None
        wanted = bool(self.moments(base, self.origin))
        slices, log_mass = [], fn.log_2pi() * self.factors.gaussians / 2
        for i, axis in enumerate(self.factors.axes):
            along = pointwise(partial(self._along, base, i), _basis(axis, self._power(base, i)) if wanted else None)
            slices.append(over_interval(along, axis.low, axis.high, self.nats + 20 * wanted))
            base[i] = slices[-1].peak
            log_mass += slices[-1].as_sample()[0] - self.log(base, self.origin)
        if not self._separates(base):
            return None
        log_mass += self.log(base, self.origin)
        means, sizes = self._means(slices) if wanted else ([], [])
        return Tally(log_mass, [fn.real(1), *means], [fn.real(1), *sizes], self.factors.point(base, self.origin)[0])

    def _along(self, base: list[Number], index: int, value: Number) -> Number:
        return self.log(_with(base, index, value), self.origin)

    def _power(self, base: list[Number], index: int) -> float:
        """The power of x with which a slice's mass vanishes at 0."""
        near, nearer = (self._along(base, index, fn.exp(fn.real(-k))) for k in (40, 41))
        return float(near - nearer) + 1

    def _separates(self, base: list[Number]) -> bool:
        """Whether the log integrand is the sum of its slices, at scattered points near the base and far from it."""
        centre = self.log(base, self.origin)
        for trial, spread in enumerate((1, 3, 8)):
            moves = [spread * (2 * _scattered(trial, i) - 1) for i in range(len(base) + len(self.origin))]
            values = [_moved(axis, v, move) for axis, v, move in zip(self.factors.axes, base, moves, strict=False)]
            normals = [fn.real(move) for move in moves[len(base) :]]
            parts = sum(self._along(base, i, v) - centre for i, v in enumerate(values))
            gap = self.log(values, normals) - centre - parts + sum(z * z for z in normals) / 2
            if not abs(float(gap * fn.exp(fn.real(self.nats + 5)))) < 1:
                return False
        return True

    def _means(self, slices: list[Tally]) -> tuple[list[Number], list[Number]]:
        """A product rule that is exact on each axis's basis. Two with different nodes agree only if that suffices."""
        for terms in (3, 7) if slices else (3,):
            rules = [
                [_rule(axis, part, terms, variant) for axis, part in zip(self.factors.axes, slices, strict=True)]
                + [_gaussian_rule(self.factors.gaussians, variant)]
                for variant in (0, 1)
            ]
            if math.prod(map(len, rules[1])) > _MAX_NODES:
                raise NotConverged("there are too many dimensions to average over")
            (means, sizes), (again, _) = map(self._apply, rules)
            if agree(means, again, sizes, self.nats):
                return means, sizes
        raise NotConverged("above two dimensions, only low powers and logarithms can be averaged, and must be finite")

    def _apply(self, rules: list[Rule]) -> tuple[list[Number], list[Number]]:
        """The means, and for their sizes the mean over a spread of the nodes."""
        weights, rows = [], []
        for choice in product(*rules):
            *values, normals = (node for node, _ in choice)
            weights.append(math.prod(weight for _, weight in choice))
            rows.append(self.moments(values, normals))
        some = rows[:: 1 + len(rows) // 61]
        return weighted_sums(weights, rows), [sum(map(abs, column)) / len(some) for column in zip(*some, strict=True)]


def _basis(axis: Interval, power: float = math.inf) -> Callable[[Number], list[Number]]:
    """What the moments and sufficient statistics of Dirichlet and Wishart laws are made of, along one axis.

    The first three serve for first moments. A reciprocal whose mean would diverge, or nearly, is given as INF.
    """

    def of_share(p: Number) -> list[Number]:
        a, b = fn.log(p), fn.log(1 - p)
        return [p, a, b, p * p, a * a, a * b, b * b]

    def of_scale(x: Number) -> list[Number]:
        log = fn.log(x)
        return [x, log, 1 / x if power > 1.3 else INF, x * x, log * log, x * log, 1 / (x * x) if power > 2.3 else INF]

    return of_share if axis.high else of_scale


def _rule(axis: Interval, part: Tally, terms: int, variant: int) -> Rule:
    """Weights that reproduce the slice's means of the basis, leaving out any that diverge."""
    sums = part.sums[: terms + 1]
    means = {i: s / sums[0] for i, s in enumerate(sums) if not isinstance(s, Extended)}
    # Nodes that spread as the slice does keep the weights moderate.
    log, log_square = part.sums[2] / sums[0], part.sums[5] / sums[0]
    width = min(0.4, 1e-9 + math.sqrt(abs(float(log_square - log * log))) / float(1 - part.peak if axis.high else 1))
    nodes = [_moved(axis, part.peak, (k - len(means) / 2 + 0.3 + 0.4 * variant) * width) for k in range(len(means))]
    table = np.array([[fn.real(1), *_basis(axis)(node)] for node in nodes], dtype=object)[:, list(means)]
    weights = np.array(list(means.values()), dtype=object) @ fn.inverse(table)
    return list(zip(nodes, weights, strict=True))


def _gaussian_rule(count: int, variant: int) -> Rule:
    """Exact to degree five, on the axes and the diagonals of their planes. The variant is a slanted shadow of one."""
    n, root, one = count + variant * bool(count), fn.sqrt(3), fn.real(1)
    unit = identity(n) * root
    rule = [(unit.sum(axis=0) * 0, one * (n * n - 7 * n + 18) / 18)]
    rule += [(row * side, one * (4 - n) / 18) for row in unit for side in (1, -1)]
    rule += [(a * s + b * t, one / 36) for a, b in combinations(unit, 2) for s in (1, -1) for t in (1, -1)]
    if n == count:
        return rule
    turn = slanted(n)[:, :count]
    return [(node @ turn, weight) for node, weight in rule]


def _moved(axis: Interval, value: Number, step: float) -> Number:
    """A step along the logarithm or the logit."""
    if not axis.high:
        return fn.middle(value * fn.exp(fn.real(step)))
    odds = fn.middle(value / (1 - value) * fn.exp(fn.real(step)))
    return fn.proportion(odds / (1 + odds), 1 / (1 + odds))


def _with(values: Sequence[Any], index: int, value: Any) -> list[Any]:
    return [*values[:index], value, *values[index + 1 :]]


def _scattered(trial: int, index: int) -> float:
    return (0.7548776662 * (trial + 1) + 0.5698402910 * (index + 1) * (trial + 2)) % 1
