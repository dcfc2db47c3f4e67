"""Rules with few nodes that are exact for the functions that means are usually taken of, along one coordinate."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from conjref.arithmetic import INF, Extended, Number, fn
from conjref.domains import Interval
from conjref.integrate.many.factors import identity, slanted
from conjref.integrate.tally import Tally

Rule: TypeAlias = list[tuple[Any, Number]]  # nodes with their weights
Basis: TypeAlias = Callable[[Number], list[Number]]  # some functions of a coordinate

FIRST_ORDER, SECOND_ORDER = 3, 7  # so many functions of the usual basis serve for moments of that order
_LOG, _LOG_SQUARED = 1, 4  # their places in each basis
_POWER_MARGIN = 0.3  # a reciprocal whose mean is this near to diverging is left out
_WIDEST_SPACING, _NARROWEST_SPACING = 0.4, 1e-9  # of nodes, in a logarithm or a logit
_GAUSSIAN_NODES = 4  # on each side, for the moments up to twice that degree


def usual_basis(axis: Interval, power: float = math.inf) -> Basis:
    """What the moments and sufficient statistics of Dirichlet and Wishart laws are made of, along one axis.

    The mass vanishes at 0 as x to that `power`. A reciprocal whose mean would diverge, or nearly, is given as INF.
    """

    def of_share(p: Number) -> list[Number]:
        a, b = fn.log(p), fn.log(1 - p)
        return [p, a, b, p * p, a * a, a * b, b * b]

    def of_scale(x: Number) -> list[Number]:
        log = fn.log(x)
        inverse, inverse_square = (1 / x**k if power > k + _POWER_MARGIN else INF for k in (1, 2))
        return [x, log, inverse, x * x, log * log, x * log, inverse_square]

    return of_share if axis.high else of_scale


def quartic_basis(axis: Interval) -> Basis:
    """The products of up to four sufficient statistics of a Beta or a Gamma."""

    def basis(x: Number) -> list[Number]:
        other, log = fn.log(1 - x) if axis.high else x, fn.log(x)
        products, degree = [], [fn.real(1)]
        for _ in range(4):
            degree = [degree[0] * other, *(term * log for term in degree)]
            products += degree
        return products

    return basis


def matching_rule(axis: Interval, basis: Basis, part: Tally, terms: int, variant: int) -> Rule:
    """Weights that reproduce a slice's means of the first `terms` of its basis, leaving out any that diverge."""
    mass, *sums = part.sums
    means = [s / mass for s in sums]
    finite = [i for i in range(terms) if not isinstance(means[i], Extended)]
    # Nodes that spread as the slice does keep the weights moderate.
    log_sd = math.sqrt(abs(float(means[_LOG_SQUARED] - means[_LOG] * means[_LOG])))
    spacing = min(_WIDEST_SPACING, _NARROWEST_SPACING + log_sd / float(1 - part.peak if axis.high else 1))
    count = len(finite) + 1
    first = 0.3 + 0.4 * variant - count / 2  # each variant has other nodes
    nodes = [moved(axis, part.peak, (first + k) * spacing) for k in range(count)]
    table = [[values[i] for i in finite] for values in map(basis, nodes)]
    return list(zip(nodes, _weights(table, [means[i] for i in finite]), strict=True))


def gaussian_rule(count: int, variant: int) -> Rule:
    """Exact to degree five, on the axes and the diagonals of their planes. The variant is a slanted shadow of one."""
    n, one = count + variant if count else 0, fn.real(1)
    unit = identity(n) * fn.sqrt(3)
    rule = [(unit.sum(axis=0) * 0, one * (n * n - 7 * n + 18) / 18)]
    rule += [(row * side, one * (4 - n) / 18) for row in unit for side in (1, -1)]
    rule += [(a * s + b * t, one / 36) for a, b in combinations(unit, 2) for s in (1, -1) for t in (1, -1)]
    if n == count:
        return rule
    turn = slanted(n)[:, :count]
    return [(node @ turn, weight) for node, weight in rule]


def fine_gaussian_rule(count: int, variant: int) -> Rule:
    """For one coordinate or none. Exact to degree nine."""
    if not count:
        return gaussian_rule(0, variant)
    nodes = [fn.real(k) * (4 - variant) / 4 for k in range(-_GAUSSIAN_NODES, _GAUSSIAN_NODES + 1)]
    degrees = range(1, len(nodes))
    moments = [0 if k % 2 else math.prod(range(1, k, 2)) for k in degrees]
    weights = _weights([[z**k for k in degrees] for z in nodes], moments)
    return [([z], weight) for z, weight in zip(nodes, weights, strict=True)]


def moved(axis: Interval, value: Number, step: float) -> Number:
    """A step along the logarithm or the logit."""
    if not axis.high:
        return fn.middle(value * fn.exp(fn.real(step)))
    odds = fn.middle(value / (1 - value) * fn.exp(fn.real(step)))
    return fn.proportion(odds / (1 + odds), 1 / (1 + odds))


def _weights(table: Sequence[Sequence[Number]], means: Sequence[Number]) -> list[Number]:
    """They sum to 1, and give each column of the table its mean. The table has a row for each node."""
    matrix = np.array([[fn.real(1), *row] for row in table], dtype=object)
    return list(np.array([fn.real(1), *means], dtype=object) @ fn.inverse(matrix))
