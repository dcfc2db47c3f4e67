"""Quantiles and intervals of a distribution of one number, from its tails."""

from collections.abc import Callable

import numpy as np
from flint import fmpq

from conjcheck.audit.context import NotUnique
from conjcheck.audit.densities.distributions import Distribution
from conjcheck.audit.densities.maxima import highest
from conjcheck.audit.syntax import Malformed
from conjref.arithmetic import INF, NEG_INF, Array, Number, bits_for, fn, working
from conjref.errors import Imprecise, NotConverged
from conjref.model import Circle, Integers, Interval
from conjref.numerics.crossings import pieces, zeros
from conjref.numerics.roots import positive_root
from conjref.reduction.attempt import attempt
from conjref.symbolic.algebra import Variable
from conjref.symbolic.calculus import slope
from conjref.symbolic.nodes import Node, variables_of
from conjref.symbolic.numbers import HALF, Opaque, Outside, differs

_TIE_BITS = 2_000  # a level that agrees with a step to so many bits is on it
_EMPTY_STEPS = 1_000  # whole numbers of no probability that may stand at an end of a declared support


def line_of(d: Distribution) -> Interval | Integers:
    if isinstance(d.support, Circle):
        raise Malformed("an angle has no mean, variance or quantile", "take E(cos(x), x ~ D)")
    if not isinstance(d.support, Interval | Integers):
        raise Malformed("this needs a distribution of one number", "take an entry of a random variable, as X[1]")
    return d.support


def quantile(d: Distribution, q: Number, *, upper: bool = False) -> Number:
    """The least x at which the distribution function reaches `q`. If `upper`, `q` is the probability above x."""
    support = line_of(d)
    if isinstance(q, Node):
        raise Opaque("a quantile cannot be taken inside an integral over its level")
    if q == 0 or q == 1:
        return _end(d, support, top=(q == 1) != upper)
    if not 0 < q < 1:
        raise Outside("a quantile is asked at a probability that is not between 0 and 1")
    if q > HALF:
        q, upper = 1 - q, not upper
    tail = _tail_of(d, upper=upper)
    if isinstance(support, Integers):

        def reaches(k: Number) -> bool:
            gap = (tail(k) - q) * (-1 if upper else 1)
            if fn.is_zero(gap) and differs(gap) and fn.bits < _TIE_BITS:
                raise Imprecise("a quantile's level cannot be told from a step of the distribution function")
            return not gap < 0

        return fn.estimate(_first_reaching(reaches, support), 0)

    def excess(x: Number) -> Number:
        """Rises with x."""
        ratio = tail(x) / q
        return (NEG_INF if ratio < 1 and not ratio > 0 else fn.log(ratio)) * (-1 if upper else 1)

    return _crossing(excess, support)


def median(d: Distribution) -> Number:
    found = quantile(d, HALF)
    if d.support.discrete and fn.is_zero(d.tail(found.mid(), upper=False) - HALF):
        raise NotUnique("the median is not unique")
    return found


def _tail_of(d: Distribution, *, upper: bool) -> Callable[[Number], Number]:
    def tail(x: Number) -> Number:
        if isinstance(found := d.tail(x, upper=upper), Node):
            raise Opaque("a quantile cannot be taken inside an integral over its distribution's parameters")
        return found

    return tail


def _crossing(rising: Callable[[Number], Number], support: Interval) -> Number:
    """The zero of a function on a support. It is worked out to all the bits, and solved to the digits asked."""
    bits, low, high = fn.bits, support.low, support.high

    def point(r: Number) -> Number:
        if low is None:
            return r - 1 / r if high is None else high - 1 / r
        return low + r if high is None else low + (high - low) * r / (1 + r)

    def at(r: Number) -> Number:
        with working(bits + (abs(fn.magnitude(r)) if low != 0 or high is not None else 0) % (8 * bits)):
            return rising(point(r))

    with working(bits_for(attempt().digits + 2)):
        root = positive_root(at, 1)
    return fn.estimate(point(root), 0)


def _first_reaching(reaches: Callable[[Number], bool], support: Integers) -> Number:
    low, step = (-1 if support.low is None else fn.floor(support.low) - 1), 1
    while support.low is None and reaches(fmpq(low)):
        low *= 2
    while not reaches(fmpq(low + step)):
        low, step = low + step, 2 * step
    while step > 1:
        step //= 2
        low += 0 if reaches(fmpq(low + step)) else step
    return fmpq(low + 1)


def _end(d: Distribution, support: Interval | Integers, *, top: bool) -> Number:
    """That of the values that are possible, which may be fewer than those that were declared."""
    end, beyond = (support.high, INF) if top else (support.low, NEG_INF)
    if isinstance(support, Integers) and end is not None:
        for k in (end + step * (-1 if top else 1) for step in range(_EMPTY_STEPS)):
            if d.log_kernel(k) is not NEG_INF:
                return k
        raise NotConverged("the end of a support was not found")
    x = Variable(support.low, support.high, whole=support.discrete)
    if not variables_of(formula := d.log_kernel(x)) <= {x}:
        raise Opaque("a quantile cannot be taken inside an integral over its distribution's parameters")
    if support.discrete:
        if isinstance(formula, Node) and formula.smooth:
            return beyond
        raise NotConverged("the end of a support was not found")
    possible = [piece.x for piece in pieces(formula, x, x.low, x.high) if piece.formula is not NEG_INF]
    if not possible:
        raise NotConverged("the end of a support was not found")
    return beyond if (end := possible[-1].high if top else possible[0].low) is None else end


def interval(d: Distribution, mass: Number) -> Array:
    """With equal tails."""
    if not isinstance(mass, Node) and not 0 <= mass <= 1:
        raise Outside("an interval's mass is not between 0 and 1")
    return np.array([quantile(d, (1 - mass) / 2, upper=upper) for upper in (False, True)], dtype=object)


def shortest_interval(d: Distribution, mass: Number) -> Array:
    """Of a density that rises to one peak and then falls."""
    support = line_of(d)
    if isinstance(support, Integers):
        raise NotUnique("the shortest interval of a discrete distribution need not be unique")
    if not 0 < mass < 1:
        raise Outside("an interval's mass is not between 0 and 1")
    peak, x = highest(d.log_kernel, support), Variable(support.low, support.high)
    formula = d.log_kernel(x)
    if any(not fn.is_zero(point - peak) for point in zeros(slope(formula, x), x, x.low, x.high)):
        raise NotConverged("a shortest interval is found only for a density with one peak")
    for end, ends in ((support.low, (0, mass)), (support.high, (1 - mass, 1))):
        found = np.array([quantile(d, fn.number(q)) for q in ends], dtype=object) if end is not None else None
        if found is not None and not d.log_kernel(end) < d.log_kernel(found[1] if ends[0] == 0 else found[0]):
            return found

    def upper_end(low: Number) -> Number:
        """Where the density has fallen to its height at the lower end."""
        level = zeros(formula - d.log_kernel(low), x, peak, support.high)
        return level[0] if level else INF if support.high is None else support.high

    def outside(low: Number) -> Number:
        return d.tail(low, upper=False) + d.tail(upper_end(low), upper=True) - (1 - mass)

    low = _crossing(outside, Interval(support.low, peak))
    return np.array([low, quantile(d, 1 - mass - d.tail(low, upper=False), upper=True)], dtype=object)
