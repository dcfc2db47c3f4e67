"""Comparing two distributions of counts, from a table of their masses or by a sum over their tails."""

from collections.abc import Callable
from itertools import accumulate

from conjref.arithmetic import INF, Number, fn, working
from conjref.errors import NotCertified
from conjref.integrate import integrate
from conjref.model import Integers
from conjref.tails.comparing.densities import bits_wanted
from conjref.tails.line import OnLine
from conjref.tails.numeric import all_masses, extra_bits, without_radius

_FEW_TERMS = 400  # so few masses are tabulated even where the tails have a closed form
_MOST_TERMS = 300_000
_SPARE_DIGITS = 2


def chance_greater(first: OnLine, second: OnLine) -> Number:
    """P(first > second)."""
    if table := _tabulated(first, second):
        masses, others = table
        return sum(mass * below for mass, below in zip(masses[1:], accumulate(others), strict=False)) + fn.number(0)

    def by_first(x: OnLine, y: OnLine, k: Number) -> Number:
        return x.log_density(k) + _log_tail(y, k - 1, upper=False)

    def by_second(x: OnLine, y: OnLine, k: Number) -> Number:
        return y.log_density(k) + _log_tail(x, k, upper=True)

    # Sum over the narrower of the two, since the other's tail changes slowly across it.
    assert first.var and second.var
    (low, high), (other_low, other_high) = first.extent(), second.extent()
    if first.var() < second.var():
        return _sum(first, second, by_first, max(low, other_low + 1), high)
    return _sum(first, second, by_second, other_low, min(other_high, high - 1))


def expected_shortfall(first: OnLine, second: OnLine) -> Number:
    """E[max(second - first, 0)]: the sum over k of P(first <= k < second)."""
    if table := _tabulated(first, second):
        masses, others = table
        above = list(accumulate(others[::-1]))[::-1]
        return sum(a * b for a, b in zip(accumulate(masses), above[1:], strict=False)) + fn.number(0)

    def between(x: OnLine, y: OnLine, k: Number) -> Number:
        return _log_tail(x, k, upper=False) + _log_tail(y, k, upper=True)

    # If the second mean is far above the first, the terms are level between them, which is hard to sum. With the two
    # exchanged the terms have a single peak, and the two sums differ by the difference of the means.
    assert first.expectation and second.expectation
    gain = second.expectation() - first.expectation()
    if gain > 0:
        first, second = second, first
    else:
        gain = 0
    return gain + _sum(first, second, between, first.extent()[0], second.extent()[1] - 1)


def _tabulated(*members: OnLine) -> list[list[Number]] | None:
    """Each member's masses over one range of counts. None where the closed forms of the tails serve better."""
    extents = [member.extent() for member in members]
    first, last = min(low for low, _ in extents), max(high for _, high in extents)
    if members[0].smooth_tails and (last - first > _FEW_TERMS or members[0].mass_ratio is None):
        return None
    if last - first > _MOST_TERMS:
        raise NotCertified(f"comparing counts of {members[0].id} is out of reach beyond {_MOST_TERMS:,} of them")
    with working(fn.bits + extra_bits(*members)):
        return [
            [0] * fn.floor(low - first) + all_masses(member.replace()) + [0] * fn.floor(last - high)
            for member, (low, high) in zip(members, extents, strict=True)
        ]


def _log_tail(member: OnLine, x: Number, *, upper: bool) -> Number:
    """The log of the sf or the cdf. It is smooth between the counts, as a wide sum needs."""
    low, high = member.extent()
    if low <= x < high:
        return fn.log(member.tails(x)[upper])
    holds_all_mass = bool(x < low) == upper
    return fn.log(fn.number(1 if holds_all_mass else 0))


def _sum(
    first: OnLine, second: OnLine, log_term: Callable[[OnLine, OnLine, Number], Number], low: Number, high: Number
) -> Number:
    """The sum of exp(log_term(first, second, k)) for k from `low` to `high`."""
    if high < low:
        return fn.number(0)
    digits = bits_wanted() * 3 // 10 + _SPARE_DIGITS
    with working(fn.bits + extra_bits(first, second)):
        x, y = first.replace(), second.replace()  # copies, which have cached nothing at the lower precision
        domain = Integers(low, None if high is INF else high)
        return fn.exp(integrate(lambda k: log_term(x, y, without_radius(k)), domain, digits=digits).log_mass)
