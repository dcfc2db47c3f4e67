"""Integrals in several dimensions, for integrands that are a product in the right coordinates."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from conjref.arithmetic import Number, fn, working
from conjref.domains import REAL, Domain, Vector
from conjref.errors import NotConverged
from conjref.integrate.line import over_interval
from conjref.integrate.many.elliptical import over_ellipsoids
from conjref.integrate.many.factors import Factors, factors_of
from conjref.integrate.many.rules import (
    FIRST_ORDER,
    SECOND_ORDER,
    Basis,
    Rule,
    fine_gaussian_rule,
    gaussian_rule,
    matching_rule,
    moved,
    quartic_basis,
    usual_basis,
)
from conjref.integrate.tally import Integrand, Moments, Tally, agree, pointwise, weighted_sums

_MAX_NODES = 9_000
_BASIS_NATS = 20  # further ones for a basis's means, which cancel in a central moment
_SEPARATION_NATS = 5  # further ones to which the integrand must separate
_SPREADS = (1, 3, 8)  # of the points at which it must, in a logarithm, a logit or a standard deviation
_NEAR_ZERO = 40  # minus the logarithm of a point where a slice follows its power of x
_SIZE_NODES = 61  # about so many give the size of a mean
_VARIANTS = (0, 1)


def over_many(f: Integrand, moments: Moments | None, domain: Domain, nats: float) -> Tally:
    """The coordinates are found from the integrand's values, and that it separates in them is tested, not assumed."""
    # A small pivot makes a matrix nearly singular, and the tail of a slice holds very small ones.
    with working(fn.bits + int(3 * nats)):
        factors = factors_of(f.log, domain)
        if factors and (tally := _Product(f, moments, factors, nats).tally()):
            return tally
        if isinstance(domain, Vector) and domain.entry == REAL:
            return over_ellipsoids(f, int(domain.size), nats)
    raise NotConverged("the integrand has more than two dimensions and does not separate")


class _Product:
    """The mass is the product of slices through one point, the base. Gaussian coordinates need no slice."""

    def __init__(self, f: Integrand, moments: Moments | None, factors: Factors, nats: float) -> None:
        self._f, self._moments, self._factors, self._nats = f, moments, factors, nats
        self._origin = [fn.real(0)] * factors.gaussians
        self._base = [fn.real(0.5)] * len(factors.axes)

    def tally(self) -> Tally | None:
        if not self._separates():
            return None
        slices, log_mass = [], fn.log_2pi() * self._factors.gaussians / 2
        for i, axis in enumerate(self._factors.axes):
            slices.append(self._slice(i, usual_basis(axis, self._power(i)) if self._moments else None))
            self._base[i] = slices[-1].peak
            log_mass += slices[-1].as_sample()[0] - self._log(self._base, self._origin)
        if not self._separates():
            return None
        log_mass += self._log(self._base, self._origin)
        means, sizes = self._means(slices) if self._moments else ([], [])
        peak, _ = self._factors.point(self._base, self._origin)
        return Tally(log_mass, [fn.real(1), *means], [fn.real(1), *sizes], peak)

    def _log(self, values: Sequence[Number], normals: Sequence[Number]) -> Number:
        x, log_jacobian = self._factors.point(values, normals)
        return self._f.log(x) + log_jacobian

    def _along(self, index: int, value: Number) -> Number:
        return self._log([*self._base[:index], value, *self._base[index + 1 :]], self._origin)

    def _slice(self, index: int, basis: Basis | None) -> Tally:
        axis = self._factors.axes[index]
        along = pointwise(partial(self._along, index), basis, self._f.stopping)
        return over_interval(along, axis.low, axis.high, self._nats + (_BASIS_NATS if basis else 0))

    def _power(self, index: int) -> float:
        """The power of x with which a slice's mass vanishes at 0."""
        near, nearer = (self._along(index, fn.exp(fn.real(-k))) for k in (_NEAR_ZERO, _NEAR_ZERO + 1))
        return float(near - nearer) + 1

    def _separates(self) -> bool:
        """Whether the log integrand is the sum of its slices, at scattered points near the base and far from it."""
        base, axes = self._base, self._factors.axes
        centre = self._log(base, self._origin)
        for trial, spread in enumerate(_SPREADS):
            moves = [spread * (2 * _scattered(trial, i) - 1) for i in range(len(base) + len(self._origin))]
            values = list(map(moved, axes, base, moves))
            normals = [fn.real(move) for move in moves[len(base) :]]
            parts = sum(self._along(i, value) - centre for i, value in enumerate(values))
            gap = self._log(values, normals) - centre - parts + sum(z * z for z in normals) / 2
            if not abs(float(gap * fn.exp(fn.real(self._nats + _SEPARATION_NATS)))) < 1:
                return False
        return True

    def _means(self, slices: list[Tally]) -> tuple[list[Number], list[Number]]:
        """A product rule that is exact on each axis's basis. Two with different nodes agree only if that suffices."""
        for first, second in self._pairs_of_rules(slices):
            if math.prod(map(len, second)) > _MAX_NODES:
                raise NotConverged("there are too many dimensions to average over")
            (means, sizes), (again, _) = self._apply(first), self._apply(second)
            if agree(means, again, sizes, self._nats):
                return means, sizes
        raise NotConverged("above two dimensions, only low powers and logarithms can be averaged, and must be finite")

    def _pairs_of_rules(self, slices: list[Tally]) -> Iterator[list[list[Rule]]]:
        """From the fewest nodes to the most. Each has a rule for every axis, and one for the Gaussian coordinates."""
        axes, gaussians = self._factors.axes, self._factors.gaussians

        def on_axes(bases: list[Basis], parts: list[Tally], terms: int, variant: int) -> list[Rule]:
            return [matching_rule(*each, terms, variant) for each in zip(axes, bases, parts, strict=True)]

        bases = [usual_basis(axis) for axis in axes]
        for terms in (FIRST_ORDER, SECOND_ORDER) if axes else (FIRST_ORDER,):
            yield [[*on_axes(bases, slices, terms, v), gaussian_rule(gaussians, v)] for v in _VARIANTS]
        if axes and len(axes) + gaussians <= 2:
            bases = [quartic_basis(axis) for axis in axes]
            slices = [self._slice(i, basis) for i, basis in enumerate(bases)]
            terms = len(slices[0].sums) - 1
            yield [[*on_axes(bases, slices, terms, v), fine_gaussian_rule(gaussians, v)] for v in _VARIANTS]

    def _apply(self, rules: list[Rule]) -> tuple[list[Number], list[Number]]:
        """The means, and for their sizes the mean over a spread of the nodes."""
        assert self._moments
        weights, rows = [], []
        for choice in product(*rules):
            *values, normals = (node for node, _ in choice)
            weights.append(math.prod(weight for _, weight in choice))
            rows.append(self._moments(self._factors.point(values, normals)[0]))
        some = rows[:: 1 + len(rows) // _SIZE_NODES]
        return weighted_sums(weights, rows), [sum(map(abs, column)) / len(some) for column in zip(*some, strict=True)]


def _scattered(trial: int, index: int) -> float:
    """Between 0 and 1, by multiples of irrational numbers."""
    return (0.7548776662 * (trial + 1) + 0.5698402910 * (index + 1) * (trial + 2)) % 1
