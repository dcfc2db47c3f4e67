"""Bounds on a formula over every part of an interval, its singular and infinite ends included.

A formula that runs on balls also runs on a whole range, so nothing that it does between two points can go unseen.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from flint import acb, arb

from conjref.arithmetic import Number
from conjref.caching import cached_property
from conjref.symbolic.algebra import (
    Exp,
    Log,
    Product,
    Sum,
    Variable,
    add,
    combine,
    exp,
    factors_of,
    multiply,
    power,
    substitute,
    terms_of,
)
from conjref.symbolic.algebra import log as log_of
from conjref.symbolic.calculus import slope
from conjref.symbolic.growth import Unsettled
from conjref.symbolic.nodes import Formula, Node, variables_of, walk
from conjref.symbolic.numbers import ONE, ZERO, as_whole, differs
from conjref.symbolic.programs import Program
from conjref.symbolic.ranges import ABOVE_ALL, Range
from conjref.symbolic.tails import Tail

FIRST_TAIL = 4  # where a ray's tail is first looked at
_LAST_TAIL, _LAST_LIMIT = 2**26, 2**10
_LARGE_EXPONENT = 6
_ROUNDING = 1e-25  # an offset that holds zero and is this narrow, beside the end that made it, is zero
_NEAR_END = 2**-12  # of a segment: a singularity so near an end is treated as if it were at the end


@dataclass(frozen=True)
class Segment:
    """Part of an interval, as a function of a coordinate `u`.

    It runs from 0 to 1 on a plain segment. On a ray it runs from 0 to infinity, toward one end of the interval.
    """

    u: Variable
    point: Formula
    end: Number = ZERO  # a finite end that a ray approaches

    @property
    def is_ray(self) -> bool:
        return self.u.high is None

    @property
    def stretch(self) -> Formula:
        """The length of the interval for each unit of `u`."""
        return abs(slope(self.point, self.u))

    def at(self, u: Number) -> Number:
        return substitute(self.point, {self.u: u})

    def along(self, formula: Formula, x: Variable) -> Formula:
        return moved(formula, x, self.point, self.end)


def moved(formula: Formula, x: Variable, point: Formula, origin: Number) -> Formula:
    """With `point` for `x`. Where `origin` is a ball, what cancels to its rounding is zero."""

    def snapped(node: Formula) -> Formula:
        if type(node) is not Sum or not isinstance(node.offset, arb) or not node.offset.contains(0):
            return node
        size = abs(origin) * max(abs(arb(weight)) for weight in (1, *node.weights))
        return combine(terms_of(node)[1]) if node.offset.rad() < _ROUNDING * size else node

    return substitute(formula, {x: point}, snapped if isinstance(origin, arb) else None)


def segments(low: Number, high: Number, *, singular: tuple[bool, bool] = (True, True)) -> list[Segment]:
    """A ray for each end that is infinite or `singular`, and a plain segment between. None is no bound."""
    first = low if low is not None else -ONE if high is None or high > 0 else 2 * high - 1
    last = high if high is not None else ONE if low is None or low < 0 else 2 * low + 1
    step, found, inner = (last - first) / 4, [], [first, last]
    for side, end, inward in ((0, low, step), (1, high, -step)):
        u = Variable(0)
        if end is None:
            found.append(Segment(u, exp(u) * inner[side]))
        elif singular[side]:
            found.append(Segment(u, end + exp(-u) * inward, end))
            inner[side] = end + inward
    u = Variable(0, 1)
    return [*found, Segment(u, inner[0] + u * (inner[1] - inner[0]))]


def singular_ends(formula: Formula, x: Variable, low: Number, high: Number) -> tuple[bool, bool]:
    """For each end, whether the formula might not be analytic there."""
    near = Program([formula], [x]).near
    reach = arb(0, (ONE if low is None or high is None else arb(high - low).upper()) * arb(_NEAR_END))
    first, second = (end is None or not near(acb(reach + end, reach))[0].is_finite() for end in (low, high))
    return first, second


def next_tail(formula: Formula, u: Variable, start: Number) -> tuple[Number, Tail]:
    """The first tail that can be bounded, from `start` or from further out."""
    while True:
        try:
            return start, Tail(formula, u, start)
        except Unsettled:
            if (start := further(start)) > _LAST_TAIL:
                raise


def further(start: Number) -> Number:
    if start > _LAST_TAIL:
        raise Unsettled("a formula does not settle, however far out it is followed")
    return 2 * start


def limit_of(formula: Formula, u: Variable, digits: int) -> Number:
    """As `u` goes to infinity. Raises Unsettled if its growth does not show one."""
    start = FIRST_TAIL * digits
    while True:
        start, tail = next_tail(formula, u, start)
        with suppress(Unsettled):
            return tail.limit
        values = tail.range
        if values.high - values.low < values.size / 10 ** (digits + 2):
            return values.ball()
        if tail.is_regular and start > _LAST_LIMIT:
            raise Unsettled("a formula has no limit that can be told")
        start = further(4 * start)


class Enclosure:
    """Bounds on a formula of one variable.

    Each term is held as exp(L) R. The terms of L may be large and cancel, so L is also bounded by its slope.
    """

    def __init__(self, formula: Formula, x: Variable) -> None:
        offset, terms = terms_of(formula)
        self._x = x
        self._terms = [_split(term * weight) for term, weight in terms] + ([] if offset == 0 else [(ZERO, offset)])
        self._program = Program([formula], [x])
        self._logs = Program([log for log, _ in self._terms], [x])

    @cached_property
    def _parts(self) -> Program:
        rows = [(log, slope(log, self._x), rest) for log, rest in self._terms]
        return Program([part for row in rows for part in row], [self._x])

    def at(self, x: arb) -> arb:
        return self._program.at(x)[0]

    def over(self, low: arb, high: arb) -> Range:
        whole, middle = Range(low, high), ((low + high) / 2).mid()
        parts, offsets, total = self._parts.over(whole), whole - middle, Range.of(0)
        for k, centre in enumerate(self._logs.at(middle)):
            log, rate, rest = parts[3 * k : 3 * k + 3]
            total += log.meet(rate * offsets + centre).exp() * rest
        return total

    def around(self, middle: arb, width: arb, height: arb) -> arb:
        """A bound on its absolute value in a complex box of these half sides; infinite unless it is analytic there."""
        offsets = acb(arb(0, width), arb(0, height))
        parts, total = self._parts.near(offsets + middle), arb(0)
        for k, centre in enumerate(self._logs.at(middle)):
            log, rate, rest = parts[3 * k : 3 * k + 3]
            if not (log.is_finite() and rest.is_finite()):
                return ABOVE_ALL
            real = Range.of(log.real).meet(Range.of((rate * offsets).real + centre))
            total += real.exp().high * rest.abs_upper()
        return total.upper() if total.is_finite() else ABOVE_ALL


class Enclosures:
    """A formula, with a form for each stretch in which its bounds are tight.

    Far to the right, log(1 + exp(x)) is analytic only in narrow boxes, and x + log(exp(-x) + 1) in wide ones. So the
    exponential that is largest in a stretch is taken out of each sum that stands under a logarithm or a power.
    """

    def __init__(self, formula: Formula, x: Variable, done: frozenset[Formula] = frozenset()) -> None:
        """The sums that are `done` have had their turn. Inner ones go first."""
        self._formula, self._x, self._done, self._plain = formula, x, done, Enclosure(formula, x)
        sums = {total: logs for total in _inner_sums(formula) if total not in done and (logs := _logs_of_terms(total))}
        self._logs = {total: logs for total, logs in sums.items() if sums.keys().isdisjoint(walk(*total.args))}
        self._heights = Program([log for logs in self._logs.values() for log in logs], [x])
        self._known: dict[tuple[Formula, ...], Enclosures] = {}

    def near(self, point: arb) -> Enclosure:
        if not self._logs:
            return self._plain
        heights = iter(self._heights.at(point))
        ranked = ([(next(heights).mid(), log) for log in logs] for logs in self._logs.values())
        tops = tuple(max(pairs, key=lambda pair: pair[0])[1] for pairs in ranked)
        if tops not in self._known:
            changes = {total: _levelled(total, top) for total, top in zip(self._logs, tops, strict=True)}
            done = self._done.union(walk(*changes.values()))
            self._known[tops] = Enclosures(substitute(self._formula, changes), self._x, done)
        return self._known[tops].near(point)

    def over(self, low: arb, high: arb) -> Range:
        found = self._plain.over(low, high)
        return found.meet(self.near(((low + high) / 2).mid()).over(low, high)) if self._logs else found


def _inner_sums(formula: Formula) -> Iterator[Formula]:
    for node in walk(formula):
        bases = [base for base, e in factors_of(node)[1] if not (as_whole(e) or 0) > 0] if type(node) is Product else []
        yield from (
            total for total in (node.args if type(node) is Log else bases) if type(total) is Sum and total.smooth
        )


def _logs_of_terms(total: Formula) -> list[Formula]:
    """The log of each term's coefficient and exponential. None of them if it has no exponential."""
    offset, terms = terms_of(total)
    exponents = [add(base.args[0] for base, _ in factors_of(term)[1] if type(base) is Exp) for term, _ in terms]
    sizes = [*((x, weight) for x, (_, weight) in zip(exponents, terms, strict=True)), (ZERO, offset)]
    found = [x + arb(weight).abs_upper().log().mid() for x, weight in sizes if differs(weight)]
    return found if len(found) > 1 and any(map(variables_of, exponents)) else []


def _levelled(total: Formula, log: Formula) -> Formula:
    offset, terms = terms_of(total)
    top = combine(terms_of(log)[1])
    return exp(top) * combine([(exp(-top), offset), *((term * exp(-top), weight) for term, weight in terms)])


def _split(term: Formula) -> tuple[Formula, Formula]:
    """L and R."""
    coefficient, factors = factors_of(term)
    logs, rest = [], [coefficient]
    for base, exponent in factors:
        if type(base) is Exp and base.smooth:
            logs.append(base.args[0])
        elif abs(exponent) > _LARGE_EXPONENT and base.smooth and base.range.low >= 0 and not _has_zeros(base):
            logs.append(log_of(base) * exponent)
        else:
            rest.append(power(base, exponent))
    return add(logs), multiply(rest)


def _has_zeros(base: Node) -> bool:
    """A base that is not negative is left in R if it may be zero at a point that a sum visits."""
    return not base.range.low > 0 and any(variable.whole for variable in base.free)
