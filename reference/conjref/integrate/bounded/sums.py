"""Sums of an expression over whole numbers, bounded run by run as an integral is panel by panel."""

from dataclasses import dataclass

from flint import arb, fmpq

from conjref.arithmetic import INF, Extended, Number, fn
from conjref.domains import Integers
from conjref.errors import NotConverged
from conjref.integrate.bounded.gauss import chosen_rule, mean_of
from conjref.integrate.bounded.integrals import Accuracy, Diverges, Part, Total, total_of
from conjref.integrate.integral import integrate
from conjref.numerics.bounds import Enclosure
from conjref.symbolic.algebra import Variable, exp, substitute
from conjref.symbolic.growth import Unsettled
from conjref.symbolic.nodes import Formula, Node
from conjref.symbolic.numbers import ZERO
from conjref.symbolic.ranges import ABOVE_ALL
from conjref.symbolic.tails import Tail

_ADDED = 16  # so few terms are just added
_SHORTEST_RULE = 256  # terms for which a Gauss rule is worth finding
_FIRST_TAIL = 64
_LAST_TAIL = 2**256


class _Terms(Enclosure):
    def __init__(self, formula: Formula, k: Variable) -> None:
        super().__init__(formula, k)
        self._formula, self._k, self.u = formula, k, Variable(0)
        real = Variable(k.low)
        self.ray = substitute(substitute(formula, {k: real}), {real: exp(self.u)}) * exp(self.u)

    def term(self, k: int) -> arb:
        """Exact arithmetic decides the ties and zeros that balls cannot."""
        if (value := self.at(arb(k))).is_finite():
            return value
        if type(value := substitute(self._formula, {self._k: fmpq(k)})) is Extended:
            raise Diverges(value)
        return arb(value)


class _Run:
    """So many terms, from the first."""

    def __init__(self, f: _Terms, first: int, count: int) -> None:
        self._f, self._first, self._count = f, first, count
        self.bound = (f.over(arb(first), arb(first + count - 1)).size * count).upper()

    def resolved(self, accuracy: Accuracy) -> Total | list[Part]:
        f, first, count = self._f, self._first, self._count
        if count <= _ADDED:
            terms = [f.term(k) for k in range(first, first + count)]
            return Total(sum(terms), sum(map(abs, terms)))
        if count >= _SHORTEST_RULE and count.bit_count() == 1 and self.bound.is_finite():
            middle, half = arb(2 * first + count - 1) / 2, arb(count) / 2
            tolerance = accuracy.tolerance(f.at(arb(first + count // 3)) * count) / count
            if rule := chosen_rule(f, middle, half, tolerance, accuracy.most_nodes):
                mean, size = mean_of(f, middle, half, rule.nodes, count)
                return Total(fn.widen(mean, rule.error) * count, size * count)
        head = 1 << ((count - 1).bit_length() - 1)
        return [_Run(f, first, head), _Run(f, first + head, count - head)]


@dataclass
class _Rest:
    """The terms from the first onward. Their sum is at most twice the bound on their integral."""

    f: _Terms
    first: int

    def __post_init__(self) -> None:
        try:
            self.tail: Tail | None = Tail(self.f.ray, self.f.u, arb(self.first).log().lower())
        except Unsettled:
            self.tail = None
        if self.tail and self.tail.diverges:
            raise Diverges.like(self.tail)
        self.bound = 2 * self.tail.mass() if self.tail else ABOVE_ALL

    def resolved(self, accuracy: Accuracy) -> Total | list[Part]:
        tail, first = self.tail, self.first
        if tail and tail.is_regular and tail.is_slow:
            found = integrate(lambda k: fn.log(self.f.at(arb(k)) * tail.sign), Integers(first), digits=accuracy.digits)
            size = fn.exp(found.log_mass)
            return Total(size * tail.sign, size)
        if first > _LAST_TAIL:
            raise NotConverged("the sum is too long to add, and its terms do not settle")
        following = first * 4 if first < 2**32 else first * first
        return [_Run(self.f, first, following - first), _Rest(self.f, following)]


def series(formula: Formula, k: Variable, digits: int) -> Number:
    """Between the bounds of `k`, of which the lower is finite. It is `Extended` if it diverges."""
    first = fn.floor(k.low)
    if k.high is not None and k.high < first:
        return ZERO
    if not isinstance(formula, Node):
        return ZERO if formula == 0 else formula * (INF if k.high is None else k.high - first + 1)
    f = _Terms(formula, k)
    try:
        if k.high is not None:
            return total_of([_Run(f, first, fn.floor(k.high) - first + 1)], digits)
        start = max(2 * first, 0) + _FIRST_TAIL
        return total_of([_Run(f, first, start - first), _Rest(f, start)], digits)
    except Diverges as error:
        return error.value
