"""Comparing the points of independent members of one family: which is larger, by how much, and in what ratio."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from conjref.arithmetic import INF, NEG_INF, Extended, Number, fn, numbers_in, working
from conjref.errors import InputError, NotCertified, NotConverged
from conjref.integrate import integrate
from conjref.model import Integers
from conjref.tails.line import OnLine
from conjref.tails.numeric import all_masses, extra_bits, sharp
from conjref.tails.ordered import Ordered, ordered_integrals
from conjref.tails.panels import Curve
from conjref.tails.univariate import Univariate

_FEW_TERMS = 400  # are added even where the tails have a closed form
_MOST_TERMS = 300_000
_ROUGH_BITS = 40  # of the first steps towards a quantile
_SETTLED_BITS = 14  # a step as small as this is in the range where Newton's method doubles the digits
_UNMATCHED_BITS = 28
_PEAK_DIGITS = 4
_MOST_STEPS = 120


def chance_greater(first: Univariate, second: Univariate) -> Number:
    """P(first > second). A tie counts for neither."""
    if first.support().discrete:
        return _counts_greater(first, second)
    if _are_equal(first, second):
        return fn.number(1) / 2
    if first.ratio_to:
        return first.ratio_to(second).sf(fn.number(1))
    return _integrals([first, second], lambda x, y: [Ordered((x,), below=(y,))])[0]


def chances_best(members: Sequence[Univariate]) -> list[Number]:
    """The chance that each of some continuous members has the largest point."""
    if len(members) == 2:
        return [chance_greater(*members), chance_greater(*members[::-1])]
    return _integrals(members, lambda *all: [Ordered((x,), below=tuple(y for y in all if y is not x)) for x in all])


def expected_shortfall(first: Univariate, second: Univariate) -> Number:
    """E[max(second - first, 0)]: the integral, over t, of the chance that t lies between them."""
    if _has_endless_tail(second, 1) or _has_endless_tail(first, -1):
        return INF
    if first.support().discrete:
        return _counts_shortfall(first, second)
    return _integrals([first, second], lambda x, y: [Ordered(below=(x,), above=(y,))])[0]


def ratio_quantile(first: Univariate, second: Univariate, q: Number) -> Number:
    """Of first / second."""
    (low, high), (other_low, other_high) = first.extent(), second.extent()
    if low < 0 or other_low < 0:
        raise InputError("a ratio's quantile needs two distributions of positive numbers")
    if q == 0:
        return fn.number(low) / other_high
    if q == 1:
        return INF if other_low == 0 else high / fn.number(other_low)
    if 2 * q == 1 and _are_equal(first, second):
        return fn.number(1)
    if first.ratio_to:
        return first.ratio_to(second).quantile(q)
    if 2 * q > 1:
        with working(fn.bits + 8):
            return 1 / _lower_ratio_quantile(second, first, 1 - q)
    return _lower_ratio_quantile(first, second, q)


def ratio_tail(first: Univariate, second: Univariate, ratio: Number) -> list[Number]:
    """P(first / second < ratio) for an exact ratio, and its derivative in the ratio's logarithm."""

    def wanted(x: Curve, y: Curve) -> list[Ordered]:
        if first.in_logarithms:
            shifted = _shifted(y, fn.log(ratio))
            return [Ordered((shifted,), below=(x,)), Ordered((shifted, x))]
        scaled = y.scaled(ratio)
        return [Ordered((scaled,), below=(x,)), Ordered((scaled, x, POSITIVE_PART))]

    return _integrals([first, second], wanted, fn.bits)


POSITIVE_PART = Curve(lambda x: fn.log(x), 0, INF, is_density=False)  # of x itself
NEGATIVE_PART = Curve(lambda x: fn.log(-x), NEG_INF, 0, is_density=False)


def _lower_ratio_quantile(first: Univariate, second: Univariate, q: Number) -> Number:
    """Newton's method on the log of the tail against the log of the ratio, with the bits doubled at each step."""
    target = _bits_wanted()
    with working(target + extra_bits(first, second)):
        log_ratio, unit = _rough_log_ratio(first, second, q)
        target += max(0, fn.magnitude(unit))
        ladder = [target]
        while ladder[-1] > 3 * _SETTLED_BITS:
            ladder.append(ladder[-1] // 2 + 4)
    with working(target + extra_bits(first, second) + max(0, fn.magnitude(log_ratio))):
        for bits in [*ladder[::-1], target, target]:
            step, unit = _newton_step(first, second, q, log_ratio := fn.middle(log_ratio), bits)
            log_ratio += step
            left = fn.middle(step) ** 2 / unit * 4
            if bits == target and left < fn.real(2) ** -target * (1 + unit):
                return fn.exp(fn.estimate(log_ratio, left))
    raise NotConverged("the quantile of the ratio was not found")


def _newton_step(first: Univariate, second: Univariate, q: Number, at: Number, bits: int) -> tuple[Number, Number]:
    """The step, and how far the log of the ratio moves while that of the tail moves by 1. Off the support, INF."""
    with working(bits):
        ratio = fn.middle(fn.exp(at))
        tail, slope = ratio_tail(first, second, ratio)
    if tail == 0 or slope == 0:
        return INF if tail == 0 else NEG_INF, INF
    unit = tail / slope
    return fn.log(q / tail) * unit + (fn.log(ratio) - at), fn.middle(unit)


def _rough_log_ratio(first: Univariate, second: Univariate, q: Number) -> tuple[Number, Number]:
    """Newton's method inside a bracket, until its steps are small."""
    low, at, high = _first_bracket(first, second, q)
    for _ in range(_MOST_STEPS):
        step, unit = _newton_step(first, second, q, at := fn.middle(at), _ROUGH_BITS)
        if not isinstance(step, Extended) and abs(step := fn.middle(step)) * 2**_SETTLED_BITS < unit:
            return at + step, unit
        low, high = (at, high) if step > 0 else (low, at)
        at = at + step if low < at + step < high else (low + high) / 2
    raise NotConverged("the quantile of the ratio was not found")


def _first_bracket(first: Univariate, second: Univariate, q: Number) -> tuple[Number, Number, Number]:
    """Bounds on the log of the quantile, with a guess between them.

    The ratio is below first's quantile at t over second's at 1 - t with a chance from t^2 to 2 t. Where quantiles take
    quadrature they would cost more than they save, and the guess is the ratio of the peaks.
    """
    if type(first).tails is Univariate.tails:
        top, bottom = (integrate(x.log_kernel, x.support(), digits=_PEAK_DIGITS).peak for x in (first, second))
        return NEG_INF, fn.middle(fn.log(top / bottom)), INF
    with working(_ROUGH_BITS + extra_bits(first, second) - fn.magnitude(q)):
        low, high = (fn.middle(fn.log(first.quantile(t)) - fn.log(second.quantile(1 - t))) for t in (q / 2, fn.sqrt(q)))
    return low, (low + high) / 2, high


def _are_equal(first: OnLine, second: OnLine) -> bool:
    return all(a == b for a, b in zip(numbers_in(first.values()), numbers_in(second.values()), strict=True))


def _has_endless_tail(member: Univariate, side: int) -> bool:
    """Whether the mean diverges on that side. A mean that is undefined diverges on both."""
    assert member.expectation
    mean = member.expectation()
    return isinstance(mean, Extended) and mean is not INF * -side


def _integrals(members: Sequence[Univariate], wanted: Callable[..., list[Ordered]], bits: int = 0) -> list[Number]:
    bits = bits or _bits_wanted()
    with working(bits + extra_bits(*members)):
        return ordered_integrals(wanted(*map(_curve, members)), bits)


def _bits_wanted() -> int:
    """The working precision has guard bits against rounding, which an integral's error need not match."""
    return max(fn.bits - _UNMATCHED_BITS, fn.bits * 3 // 4)


def _shifted(curve: Curve, shift: Number) -> Curve:
    return Curve(
        lambda x: curve.log(x - shift), curve.low + shift, curve.high + shift, [x + shift for x in curve.breaks]
    )


def _curve(member: Univariate) -> Curve:
    """The density of x; or of log x, whose order is the same, for a family that says so. That has no finite mean."""
    if member.in_logarithms:
        logarithm, shift = member.in_logarithms()
        return _shifted(_curve(logarithm), shift)
    quick = member.map_numbers(fn.real)  # rationals would be converted at every node
    return Curve(quick.log_density, *member.extent(), member.breaks())


def _counts_greater(first: Univariate, second: Univariate) -> Number:
    if table := _tabulated(first, second):
        masses, others = table
        return sum(mass * below for mass, below in zip(masses[1:], accumulate(others), strict=False)) + fn.number(0)
    # Sum over the narrower of the two, under which the other's tail has no step.
    assert first.var and second.var
    (low, high), (other_low, other_high) = first.extent(), second.extent()
    if first.var() < second.var():
        return _sum(
            first, second, lambda x, y, k: x.log_density(k) + _log_tail(y, k - 1, False), max(low, other_low + 1), high
        )
    return _sum(
        first, second, lambda x, y, k: y.log_density(k) + _log_tail(x, k, True), other_low, min(other_high, high - 1)
    )


def _counts_shortfall(first: Univariate, second: Univariate) -> Number:
    if table := _tabulated(first, second):
        masses, others = table
        above = list(accumulate(others[::-1]))[::-1]
        return sum(a * b for a, b in zip(accumulate(masses), above[1:], strict=False)) + fn.number(0)
    # Between means that are far apart the terms are level, with an edge at each. The reverse sum has a single peak.
    assert first.expectation and second.expectation
    gain = second.expectation() - first.expectation()
    gain, (lower, upper) = (gain, (second, first)) if gain > 0 else (0, (first, second))
    ends = lower.extent()[0], upper.extent()[1] - 1
    return gain + _sum(lower, upper, lambda x, y, k: _log_tail(x, k, False) + _log_tail(y, k, True), *ends)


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


def _log_tail(member: OnLine, x: Number, upper: bool) -> Number:
    """Smooth between the counts, as a wide sum needs."""
    low, high = member.extent()
    return fn.log(member.tails(x)[upper] if low <= x < high else fn.number(int(bool(x < low) == upper)))


def _sum(first: OnLine, second: OnLine, log_term: Callable[..., Number], low: Number, high: Number) -> Number:
    """Of exp(log_term(first, second, k)) over k."""
    if high < low:
        return fn.number(0)
    digits = _bits_wanted() * 3 // 10 + 2
    with working(fn.bits + extra_bits(first, second)):
        x, y = first.replace(), second.replace()
        domain = Integers(low, None if high is INF else high)
        return fn.exp(integrate(lambda k: log_term(x, y, sharp(k)), domain, digits=digits).log_mass)
