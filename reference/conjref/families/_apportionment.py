"""Modes of vectors of counts, where the c-th count in class k raises the mass more the higher weights[k] / c is.

Giving each count in turn to the class with the highest such claim is D'Hondt's method of apportionment.
"""

import heapq
from collections.abc import Callable, Iterator

from conjref.arithmetic import UNDEFINED, Array, Number, fn
from conjref.arithmetic.matrices import filled
from conjref.errors import NotCertified
from conjref.model import vector
from conjref.model.formula_helpers import exceeds

_MAX_TOTALS = 5_000


def apportion(total: int, weights: Array) -> Array:
    """The most likely counts with this total; UNDEFINED if there is a tie."""
    counts, claim = next(_awards(total, weights))
    granted = [weight / count for weight, count in zip(weights, counts, strict=True) if count]
    if granted and fn.is_zero(min(granted) / claim - 1):
        return filled(UNDEFINED, len(counts))
    return vector(*map(fn.number, counts))


def most_likely_failures(
    successes: Number, weights: Array, bar: Number, ratio: Callable[[int, Number], Number]
) -> Array:
    """The most likely counts of any total n, where one more multiplies the mass by `ratio(n, claim)`.

    That ratio must exceed 1 just when claim (successes + n) exceeds `bar`, which is above the sum W of the weights.
    The claim lies between W / (n + classes) and W / (n + 1), so the mass rises, may waver for a while, and falls.
    """
    weight = weights.sum()
    first, last = (max(0, fn.floor((weight * successes - bar * c) / (bar - weight)) + 1) for c in (len(weights), 1))
    if last == 0:
        return filled(0, len(weights))
    if last - first > _MAX_TOTALS:
        raise NotCertified(f"the mode's total is one of more than {_MAX_TOTALS:,}, which are too many to compare")
    first = max(0, first - 1)
    best, tied, against_best = first, False, fn.number(1)
    for n, (_, claim) in zip(range(first, last), _awards(first, weights), strict=False):
        against_best *= ratio(n, claim)
        if fn.is_zero(against_best - 1):
            tied = True
        elif exceeds(against_best, 1):
            best, tied, against_best = n + 1, False, fn.number(1)
    return filled(UNDEFINED, len(weights)) if tied else apportion(best, weights)


def above_one(alpha: Array) -> Array:
    """A Dirichlet mixture's weights: the c-th count brings 1 + (alpha - 1) / c, so only alpha above 1 claims any."""
    return vector(*(a - 1 if exceeds(a, 1) else fn.number(0) for a in alpha))


def _awards(start: int, weights: Array) -> Iterator[tuple[list[int], Number]]:
    """The counts and the highest claim left, for each total from `start`. A class gets at least its whole quota."""
    counts = [fn.floor(quota) for quota in weights * start / weights.sum()]
    claims = [(-weight / (count + 1), k) for k, (weight, count) in enumerate(zip(weights, counts, strict=True))]
    heapq.heapify(claims)
    total = sum(counts)
    while True:
        claim, k = claims[0]
        if total >= start:
            yield counts, -claim
        counts[k] += 1
        total += 1
        heapq.heapreplace(claims, (-weights[k] / (counts[k] + 1), k))
