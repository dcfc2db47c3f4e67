"""Gauss rules for an interval and for a run of whole numbers, with errors proved by bounds in the complex plane."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from conjref.arithmetic import fn, working
from conjref.numerics.bounds import Enclosure
from conjref.symbolic.work import spend

_DEGREES = (2, 4, 6, 8, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128, 192, 256)
_ELLIPSES = (12, 4, 2.5)  # the sum of the half axes, where the panel's half width is 1


class Rule(NamedTuple):
    nodes: int
    error: arb  # of the mean over the panel


def chosen_rule(f: Enclosure, middle: arb, half: arb, tolerance: arb, most: int) -> Rule | None:
    """The rule of fewest nodes whose mean is within the tolerance, if one has at most so many.

    A rule with positive weights that is exact to degree 2n - 1 errs by at most twice the distance to a polynomial of
    that degree, and Bernstein's theorem bounds the distance by the function's size on an ellipse.
    """
    best = None
    for rho in _ELLIPSES[::-1]:
        size = f.around(middle, (half * (rho + 1 / rho) / 2).upper(), (half * (rho - 1 / rho) / 2).upper())
        if not size.is_finite():
            break
        rule = next((rule for rule in _rules(size, rho, most) if rule.error <= tolerance), None)
        if best and not (rule and rule.nodes < best.nodes):
            break
        best = rule
        if not rule and size > tolerance * 10.0 ** min(2 * most, 300):
            break
    return best


def _rules(size: arb, rho: float, most: int) -> Iterator[Rule]:
    needed = 4 * size * rho / (rho - 1)
    for nodes in _DEGREES:
        if nodes <= most:
            yield Rule(nodes, (needed / arb(rho) ** (2 * nodes)).upper())


def mean_of(f: Enclosure, middle: arb, half: arb, nodes: int, count: int | None = None) -> tuple[arb, arb]:
    """The rule's mean of a function, and of its absolute value. With a count, over that many equally spaced points."""
    spend(2 * nodes)
    total = size = arb(0)
    for node, weight in _positive_nodes(nodes, count, fn.bits):
        step = half * node
        left, right = f.at(middle - step), f.at(middle + step)
        total += (left + right) * weight
        size += (abs(left) + abs(right)) * weight
    return total, size


@lru_cache(maxsize=1024)
def _positive_nodes(nodes: int, count: int | None, bits: int) -> list[tuple[arb, arb]]:
    """On (-1, 1), with weights that sum to a half."""
    if count is None:
        return [(x, w / 2) for x, w in (arb.legendre_p_root(nodes, k, weight=True) for k in range(nodes // 2))]
    steps = [fmpq(k * k * (count * count - k * k), (4 * k * k - 1) * count * count) for k in range(1, nodes)]
    guesses = np.linalg.eigvalsh(np.diag(np.sqrt([float(step) for step in steps]), -1))[nodes // 2 :]
    with working(bits + 4 * nodes):
        found = [_gram_node(arb(float(guess)), [arb(step) for step in steps], bits) for guess in guesses]
    return [(+x, +w) for x, w in found]


def _gram_node(x: arb, steps: list[arb], bits: int) -> tuple[arb, arb]:
    """Newton's method on the polynomial that is orthogonal over equally spaced points, from its recurrence."""
    for _ in range(math.ceil(math.log2(bits / 40)) + 2):
        before, value, slope_before, slope = arb(1), x, arb(0), arb(1)
        for step in steps:
            slope_before, slope = slope, value + x * slope - step * slope_before
            before, value = value, x * value - step * before
        x = (x - value / slope).mid()
    return x, (math.prod(steps) / (before * slope)).mid()
