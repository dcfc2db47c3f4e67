"""Integrals and sums of an expression in one variable, in which every part of the range is bounded first.

The part that could hold the most is taken next. It is left out if its bound is negligible, integrated if a Gauss rule
is proved to suffice there, and otherwise split. So no peak is missed, however narrow or far. A tail's growth shows
whether it converges. Only a slow tail in which nothing is left to happen gets a rule whose error is estimated.
"""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, Protocol

from flint import arb

from conjref.arithmetic import INF, Extended, Number, fn, working
from conjref.errors import Imprecise, NotConverged
from conjref.integrate.bounded.gauss import chosen_rule, mean_of
from conjref.numerics.bounds import FIRST_TAIL, Enclosures, further, next_tail, segments, singular_ends
from conjref.numerics.crossings import Endless, Piece, pieces
from conjref.symbolic.algebra import Variable, exp, substitute
from conjref.symbolic.growth import sign_of
from conjref.symbolic.nodes import Formula, Node
from conjref.symbolic.numbers import ZERO
from conjref.symbolic.programs import Program
from conjref.symbolic.tails import Tail

_MOST_PARTS = 2_500
_OFF_CENTRE = 0.1875  # a panel's size is guessed here, since a function may be zero at its middle by symmetry
_WINDOWS = 9  # doublings of the range within which a function with endless jumps is split
_HALVINGS = 7
_TOO_MANY = "the integrand oscillates too much, or cancels too closely, to be bounded"
_PRECISIONS = (1, 4, 16)  # times the working one


class Total(NamedTuple):
    value: arb
    size: arb  # of the absolute value, roughly


class Accuracy(NamedTuple):
    digits: int
    size: arb  # of what has been integrated so far

    def tolerance(self, own_size: arb) -> arb:
        largest = max(self.size, own_size.abs_lower()) if own_size.is_finite() else self.size
        return (largest / arb(10) ** (self.digits + 1)).lower()

    @property
    def most_nodes(self) -> int:
        return self.digits * 3 // 2


class Part(Protocol):
    bound: arb  # on its share of the integral of the absolute value

    def resolved(self, accuracy: Accuracy) -> "Total | list[Part]": ...


class Diverges(Exception):
    """An integral or a sum has been shown to be this `value`: INF, -INF or UNDEFINED."""

    def __init__(self, value: Number) -> None:
        self.value = value

    @classmethod
    def like(cls, tail: Tail) -> "Diverges":
        return cls(INF * sign_of(tail.series[0][1]))


class TooManyParts(NotConverged):
    pass


def total_of(parts: list[Part], digits: int, beside: Number = 0) -> Number:
    """The sum of the parts. It is infinite if one of them turns out to diverge.

    Its error need only be small `beside` a number that it will be added to.
    """
    order, value, size = count(), arb(0), arb(beside).abs_lower()
    heap: list[tuple[float, int, Part]] = []
    for _ in range(_MOST_PARTS * max(1, digits // 40)):
        for part in parts:
            if not part.bound.is_zero():
                heapq.heappush(heap, (-_log_of(part.bound), next(order), part))
        accuracy = Accuracy(digits, size.mid())
        if not heap or heap[0][2].bound * len(heap) <= accuracy.tolerance(arb(0)):
            return fn.widen(value, sum((part.bound for _, _, part in heap), arb(0)))
        try:
            found = heapq.heappop(heap)[2].resolved(accuracy)
        except Diverges as error:
            return error.value
        parts = found if isinstance(found, list) else []
        if isinstance(found, Total):
            if not found.value.is_finite():
                raise Imprecise("the integrand could not be evaluated")
            value, size = value + found.value, size + found.size
    raise TooManyParts(_TOO_MANY)


def _log_of(bound: arb) -> float:
    return math.asinh(float(bound.log().mid())) if bound.is_finite() else math.inf


class _Panel:
    def __init__(self, f: Enclosures, low: arb, high: arb) -> None:
        self._f, self._low, self._high = f, low, high
        self.bound = (f.over(low, high).size * (high - low)).upper()

    def resolved(self, accuracy: Accuracy) -> Total | list[Part]:
        width = self._high - self._low
        middle, half = (self._low + width / 2).mid(), width / 2
        if not width > abs(middle) * arb(2) ** (30 - fn.bits) or not width > arb(2) ** -(4 * fn.bits):
            raise Imprecise("the integrand has a feature that is narrower than the working precision")
        if self.bound.is_finite():
            f = self._f.near(middle)
            tolerance = accuracy.tolerance(f.at(middle + half * _OFF_CENTRE) * width) / width
            if rule := chosen_rule(f, middle, half, tolerance, accuracy.most_nodes):
                mean, size = mean_of(f, middle, half, rule.nodes)
                return Total(fn.widen(mean, rule.error) * width, size * width)
        return [_Panel(self._f, self._low, middle), _Panel(self._f, middle, self._high)]


@dataclass
class _Ray:
    """What is left of a ray, from `start` onward."""

    formula: Formula
    u: Variable
    start: Number
    tail: Tail

    def __post_init__(self) -> None:
        self.bound = self.tail.mass()

    @classmethod
    def parts(cls, formula: Formula, u: Variable, reached: Number, start: Number) -> list[Part]:
        start, tail = next_tail(formula, u, start)
        if tail.diverges:
            raise Diverges.like(tail)
        f = Enclosures(formula, u)
        return [_Panel(f, arb(reached), arb(start)), cls(formula, u, start, tail)]

    def resolved(self, accuracy: Accuracy) -> Total | list[Part]:
        if self.tail.is_regular and self.tail.is_slow:
            return _slow_tail(_Patient(self.formula, self.u), arb(self.start), self.tail, accuracy)
        return self.parts(self.formula, self.u, self.start, further(self.start))


class _Patient:
    """A formula's values far out, where its terms may cancel to more digits than the working precision has."""

    def __init__(self, formula: Formula, u: Variable) -> None:
        self._programs = {factor: Program([formula], [u]) for factor in _PRECISIONS}

    def __call__(self, u: arb) -> arb:
        value = self._programs[1].at(u)[0]
        for factor in _PRECISIONS[1:]:
            if value.rel_accuracy_bits() > fn.bits // 8:
                break
            with working(fn.bits * factor):
                value = self._programs[factor].at(u.mid())[0]
        return value


def _slow_tail(f: Callable[[arb], arb], start: arb, tail: Tail, accuracy: Accuracy) -> Total:
    """The trapezoid rule in t, where u = start + scale exp(t - exp(-t)), halving the step until two levels agree."""
    scale = 1 / max(tail.rate, arb(1))
    tolerance, reach = accuracy.tolerance(f(start) * scale) / 100, 3.0
    while not (rest := tail.mass((start + scale * arb(reach).exp()).lower())) <= tolerance:
        if (reach := reach + max(0.25, reach / 8 - 0.5)) > 40 * accuracy.digits:
            raise NotConverged("a tail of the integrand falls too slowly")
    first, step = -math.ceil(math.log(3 * accuracy.digits + 30)), 0.5
    length = math.ceil(reach) + 1 - first
    last = scale * arb(reach).exp()

    def term(t: float) -> arb:
        inner = arb(-t).exp()
        offset = scale * (t - inner).exp()
        return arb(0) if offset > last else f(start + offset) * offset * (1 + inner)

    total = sum(term(first + k * step) for k in range(int(length / step) + 1)) * step
    for level in range(_HALVINGS):
        before, step = total, step / 2
        total = before / 2 + sum(term(first + k * step) for k in range(1, int(length / step), 2)) * step
        if level and not abs(total - before) > accuracy.tolerance(total):
            return Total(fn.estimate(total, abs(total - before) + rest), abs(total))
    raise NotConverged("a tail of the integrand did not converge")


def over_piece(piece: Piece, digits: int, beside: Number = 0) -> Number:
    """The integral, which is `Extended` if it diverges."""
    x, formula = piece
    if not isinstance(formula, Node):
        return ZERO if formula == 0 else formula * (INF if x.low is None or x.high is None else x.high - x.low)
    parts: list[Part] = []
    endless: Number = ZERO
    for segment in segments(x.low, x.high, singular=singular_ends(formula, x, x.low, x.high)):
        along = segment.along(formula, x) * segment.stretch
        if not segment.is_ray:
            parts.append(_Panel(Enclosures(along, segment.u), arb(0), arb(1)))
            continue
        try:
            parts += _Ray.parts(along, segment.u, 0, FIRST_TAIL)
        except Diverges as error:
            endless += error.value
    return endless if type(endless) is Extended else total_of(parts, digits, beside)


def integral(
    formula: Formula, x: Variable, digits: int, rule: Callable[[Piece, int, Number], Number] = over_piece
) -> Number:
    """Between the bounds of `x`, with `rule` for each smooth piece. It is `Extended` if it diverges."""

    def between(low: Number, high: Number) -> Number:
        total, hard = ZERO, []
        for piece in pieces(formula, x, low, high):
            try:
                total += rule(piece, digits, ZERO)
            except TooManyParts:  # it may be negligible beside the others
                hard.append(piece)
        if hard and total == 0:
            raise TooManyParts(_TOO_MANY)
        beside = ZERO if type(total) is Extended else total
        return sum((rule(piece, digits, beside) for piece in hard), total)

    try:
        return between(x.low, x.high)
    except Endless:
        if x.low is not None and x.high is not None:
            raise
        return _in_windows(formula, x, digits, between)


def _in_windows(formula: Formula, x: Variable, digits: int, between: Callable[[Number, Number], Number]) -> Number:
    """Of a function with endless jumps, over ever more of the range until its tails are negligible."""
    reach = max([32, *(abs(fn.floor(arb(end).mid())) + 1 for end in (x.low, x.high) if end is not None)])
    ends = [-reach if x.low is None else x.low, reach if x.high is None else x.high]
    sides = [sign for sign, end in ((-1, x.low), (1, x.high)) if end is None]
    total, u = between(*map(fn.number, ends)), Variable(0)
    rays = [substitute(formula, {x: exp(u) * sign}) * exp(u) for sign in sides]
    for _ in range(_WINDOWS):
        start = arb(reach).log().lower()
        tails = [next_tail(ray, u, start) for ray in rays]
        rest = sum(tail.mass() for _, tail in tails)
        if type(total) is Extended:
            return total
        if all(found is start for found, _ in tails) and rest <= Accuracy(digits, arb(0)).tolerance(arb(total)):
            return fn.widen(total, rest)
        total += sum(between(*sorted(fn.number(sign * reach * k) for k in (1, 2))) for sign in sides)
        reach *= 2
    raise Endless("the integrand has too many jumps before its tails fall away")
