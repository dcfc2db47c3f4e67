"""Working an integral out: take it apart, apply the rules, and integrate what is left of it within bounds."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number
from conjref.integrate.bounded.integrals import Diverges, integral, over_piece
from conjref.integrate.bounded.sums import series
from conjref.numerics.crossings import Piece
from conjref.reduction import nested, second_opinion
from conjref.reduction.attempt import attempt
from conjref.reduction.nodes import Dirac, Pending, flattened, pending
from conjref.reduction.rules.order import applied, over_one, steps
from conjref.reduction.terms import NO_METHOD, Irreducible, Step, Term, independent, regions, summands
from conjref.reduction.variables import is_single
from conjref.symbolic.algebra import Variable, add, known_sign, multiply, substitute, valued
from conjref.symbolic.nodes import Formula, Node, walk
from conjref.symbolic.numbers import ZERO, NoValue

_MOST_DEAD_ENDS = 40
_MOST_DEPTH = 150
_FEW_DIGITS = 3  # enough to see that an integral is finite


def worked_out(term: Term) -> Formula:
    """A number, which is `Extended` if the integral diverges; or a formula in the other variables.

    Raises Irreducible for a number that no method gives.
    """
    try:
        return _Search(numerically=False).value(term)
    except Irreducible:
        if not term.is_numeric:
            return pending(term, worked_out, tried=True)
    return _Search(numerically=True).value(term)


class _Search:
    """Depth first. Only a second search, after the first has failed, falls back on one quadrature inside another."""

    def __init__(self, *, numerically: bool) -> None:
        self._numerically, self._dead_ends, self._depth = numerically, 0, 0
        self._sizing = False  # only whether an integral is finite matters
        self._known: dict[Any, Formula] = {}
        self._needs_opinion = attempt().second_opinion

    def value(self, term: Term) -> Formula:
        if not term.variables or term.formula == 0:
            return term.formula
        if self._depth > _MOST_DEPTH or self._dead_ends > _MOST_DEAD_ENDS:
            raise Irreducible(NO_METHOD)
        self._depth += 1
        try:
            return self._of_sum(flattened(term))
        finally:
            self._depth -= 1

    def _of_sum(self, term: Term) -> Formula:
        if _is_one_dimensional(term):
            return self._remembered(term)
        if parts := summands(term):
            return _total(self.value(term.step(part)) for part in parts)
        constant, groups = independent(term)
        values = [self._remembered(group) for group in groups]
        endless = [value for value in values if type(value) is Extended]
        if not endless:
            return multiply([constant, *values])
        signs = [
            known_sign(value) if _is_sure(value) else None
            for value in (constant, *values)
            if type(value) is not Extended
        ]
        if None in signs and not term.is_numeric:
            raise Irreducible("an integral may diverge for some values of an outer variable")
        return multiply([*endless, *(sign or UNDEFINED for sign in signs)])

    def _remembered(self, term: Term) -> Formula:
        key = (term.formula if isinstance(term.formula, Node) else repr(term.formula), term.variables, self._sizing)
        if key not in self._known:
            self._known[key] = one_dimensional(term) if _is_one_dimensional(term) else self._checked(term)
        return self._known[key]

    def _checked(self, term: Term) -> Formula:
        if not self._needs_opinion or self._sizing or not term.is_numeric:
            return self._of_product(term)
        self._needs_opinion = False  # the steps inside need no opinion of their own
        try:
            found = self._of_product(term)
        finally:
            self._needs_opinion = True
        second_opinion.require_agreement(term, found)
        return found

    def _of_product(self, term: Term) -> Formula:
        if summands(term):
            return self.value(term)
        if parts := regions(term):
            return add([self.value(part) for part in parts])
        try:
            for step in steps(term):
                try:
                    return self._after(step)
                except (Irreducible, NoValue):  # a rule's formula may have no value outside its own region
                    self._dead_ends += 1
        except Diverges as error:
            return error.value
        if sums := summands(term, thorough=True):
            try:
                return _total(self.value(term.step(part)) for part in sums)
            except Irreducible:
                self._dead_ends += 1
        if term.is_numeric and (found := nested.by_terms(term, self.value)) is not None:
            return found
        if self._numerically and term.is_numeric:
            return nested.by_quadrature(term, one_dimensional, _Search(numerically=False).value)
        raise Irreducible(NO_METHOD)

    def _after(self, step: Step) -> Formula:
        found = self.value(step.term)
        if type(found) is Extended or self._sizing:
            return found
        self._sizing = True
        try:
            return found if self._is_absolute(step) else UNDEFINED
        finally:
            self._sizing = False

    def _is_absolute(self, step: Step) -> bool:
        """Whether the integral of the absolute value is finite, without which what cancelled had no integral."""
        if any(type(self.value(witness)) is Extended for witness in step.witnesses):
            return False
        if not step.signed or not step.signed[0].is_numeric:
            return True
        term, factor = step.signed
        rest = term.formula / factor
        with suppress(Irreducible):  # this is larger, and usually has a standard form
            if type(self.value(term.step(rest * (1 + factor * factor)))) is not Extended:
                return True
        return type(self.value(term.step(rest * abs(factor)))) is not Extended


def _is_sure(value: Formula) -> bool:
    return isinstance(value, Node) or value > 0 or value < 0


def _total(values: Iterable[Formula]) -> Formula:
    """Of integrals over the same range, whose infinities could cancel."""
    found = list(values)
    endless = {value for value in found if type(value) is Extended}
    if {INF, NEG_INF} <= endless:
        raise Irreducible("the terms of an integrand diverge in opposite directions")
    return next(iter(endless - {UNDEFINED}), UNDEFINED) if endless else add(found)


def _is_one_dimensional(term: Term) -> bool:
    if len(term.variables) != 1 or not is_single(term.variables[0]) or not term.is_numeric:
        return False
    return not any(isinstance(node, Pending | Dirac) for node in walk(term.formula))


def one_dimensional(term: Term, digits: int | None = None) -> Number:
    (x,), digits = term.variables, digits or attempt().digits
    if not x.whole:
        if _is_odd(term.formula, x):
            right = Variable(0, x.high)
            half = integral(substitute(term.formula, {x: right}), right, _FEW_DIGITS, _over_piece)
            return UNDEFINED if type(half) is Extended else ZERO
        return integral(term.formula, x, digits, _over_piece)
    closed, rest = _closed_part(term.formula, x)
    return closed + series(rest, x, digits)


def _is_odd(formula: Formula, x: Variable) -> bool:
    """Quadrature cannot prove the zero that a symmetry gives, but the tree can."""
    is_centred = x.high is None if x.low is None else x.high is not None and x.low + x.high == 0
    if not (is_centred and isinstance(formula, Node) and formula.smooth):
        return False
    return valued(substitute, formula, {x: -x}) is multiply([formula, -1])


def _over_piece(piece: Piece, digits: int, beside: Number) -> Number:
    closed, rest = _closed_part(piece.formula, piece.x)
    return closed + over_piece(Piece(piece.x, rest), digits, abs(closed) + abs(beside))


def _closed_part(formula: Formula, x: Variable) -> tuple[Number, Formula]:
    """The integral of the terms that have a standard form, and the sum of the others."""
    if not isinstance(formula, Node):
        return ZERO, formula
    if parts := summands(Term(formula, [x])):
        found = [_closed_part(part, x) for part in parts]
        if all(closed == 0 for closed, _ in found) and not all(rest == 0 for _, rest in found):
            return ZERO, formula
        return add(closed for closed, _ in found), add(rest for _, rest in found)
    step = applied(lambda: over_one(Term(formula, [x]), x))
    return (step.term.formula, ZERO) if step else (ZERO, formula)
