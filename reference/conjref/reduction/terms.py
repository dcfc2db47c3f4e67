"""An integrand as a product of factors and conditions, and the ways to take it apart into simpler ones."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from conjref.arithmetic import Extended, Number, fn
from conjref.caching import cached_property
from conjref.errors import NotConverged
from conjref.numerics.crossings import inside, sign_at, zeros
from conjref.reduction.variables import block_of, is_single, sampled, vanishes
from conjref.symbolic.algebra import (
    Branch,
    Exp,
    Log,
    Product,
    Sum,
    Variable,
    add,
    factors_of,
    known_sign,
    multiply,
    positive,
    power,
    substitute,
    terms_of,
)
from conjref.symbolic.calculus import CONSTANT, MOST_DEGREE, expand, slope
from conjref.symbolic.functions import Maximum
from conjref.symbolic.matrices import InverseEntry, LogDet
from conjref.symbolic.nodes import Formula, Node, variables_of, walk
from conjref.symbolic.numbers import NoValue, as_whole, differs

Factor = tuple[Formula, Number]  # a base and its exponent
NO_METHOD = "no method fits this integral in several dimensions"


class Irreducible(NotConverged):
    """No rule fits the structure of an integrand."""


class Term:
    """A formula that is to be integrated over some of its variables."""

    def __init__(self, formula: Formula, variables: Iterable[Variable]) -> None:
        self.formula, self.variables = formula, tuple(variables)
        self.own = frozenset(self.variables)
        self.continuous = frozenset(x for x in self.variables if not x.whole)

    @cached_property
    def factors(self) -> list[Factor]:
        return factors_of(self.formula)[1]

    @property
    def is_numeric(self) -> bool:
        """Whether its integral is a number."""
        return variables_of(self.formula) <= self.own

    def parted(self, variables: Iterable[Variable]) -> tuple[list[Factor], list[Formula], Formula]:
        """The factors that depend on these variables, the conditions that do, and the product of everything else.

        A condition is a formula that must be positive.
        """
        moved = frozenset(variables)
        factors, conditions, rest = [], [], [factors_of(self.formula)[0]]
        for base, exponent in self.factors:
            if base.free.isdisjoint(moved):
                rest.append(power(base, exponent))
            elif (condition := self.condition(base, exponent)) is not None:
                conditions.append(condition)
            else:
                factors.append((base, exponent))
        return factors, conditions, multiply(rest)

    def condition(self, base: Formula, exponent: Number) -> Formula | None:
        """What is positive where a factor is 1, if the factor is 0 elsewhere and a tie has no probability."""
        if type(base) is not Branch or not exponent > 0 or base.args[1::2] not in ((0, 1), (1, 0)):
            return None
        switch = base.args[0]
        return switch * (1 if base.args[3] == 1 else -1) if switch.smooth and self.never_ties(switch) else None

    def never_ties(self, switch: Formula) -> bool:
        moving = switch.free & self.continuous
        if any(x.whole for x in switch.free):
            return any(is_single(x) and known_sign(slope(switch, x)) for x in moving)
        return bool(moving) and not all(_may_vanish(switch, turn) for turn in (0, 1))

    def step(self, formula: Formula, gone: Iterable[Variable] = (), new: Iterable[Variable] = ()) -> "Term":
        """The integral that is left when some variables have been integrated out or replaced."""
        left_out = set(gone)
        return Term(formula, [*new, *(x for x in self.variables if x not in left_out)])


def _may_vanish(switch: Formula, turn: int) -> bool:
    if all(isinstance(term, Variable) and is_single(term) for term, _ in terms_of(switch)[1]):
        return False
    try:
        return bool(fn.is_zero(sampled(switch, turn)))
    except NoValue:
        return False


class Step(NamedTuple):
    """What a rule makes of a term. The integral exists only if those of the `witnesses` are finite too."""

    term: Term
    witnesses: tuple[Term, ...] = ()
    signed: tuple[Term, Formula] | None = None  # the term before, and a factor of it whose signs may have cancelled


def product_of(factors: Iterable[Factor]) -> Formula:
    return multiply(power(base, exponent) for base, exponent in factors)


def is_multiplied_out(exponent: Number) -> bool:
    return 0 < (as_whole(exponent) or 0) <= MOST_DEGREE


def _is_plain(x: Formula, variables: frozenset[Any]) -> bool:
    """Whether a formula is made of powers and logarithms, of which the rules know the means."""
    if isinstance(x, Variable | LogDet | InverseEntry) or variables_of(x).isdisjoint(variables):
        return True
    return x.smooth if type(x) is Log else isinstance(x, Sum | Product) and all(_is_plain(a, variables) for a in x.args)


def summands(term: Term, *, thorough: bool = False) -> list[Formula] | None:
    """The terms of a sum or of a mixture. If `thorough`, polynomials are multiplied out too."""
    offset, terms = terms_of(term.formula)
    if len(terms) + differs(offset) > 1:
        return [offset, *(part * weight for part, weight in terms)]
    sums = [
        (base, exponent)
        for base, exponent in term.factors
        if type(base) is Sum and is_multiplied_out(exponent) and not base.free.isdisjoint(term.own)
        if thorough or not _is_plain(base, term.own)
    ]
    if not sums:
        return None
    rest = multiply([factors_of(term.formula)[0], product_of(pair for pair in term.factors if pair not in sums)])
    parts = expand(product_of(sums), term.own).items()
    return [multiply([rest, c] if key is CONSTANT else [rest, c, key]) for key, c in parts]


def independent(term: Term) -> tuple[Formula, list[Term]]:
    """A factor that holds none of the variables, and integrals that share none."""
    groups: list[tuple[set[Variable], list[Formula]]] = [({x}, []) for x in term.variables]
    constant = [factors_of(term.formula)[0]]
    linked = {block_of(x) for x in term.variables}
    for variables, part in [*((block, 1) for block in linked), *_separate_factors(term)]:
        joined = [group for group in groups if not group[0].isdisjoint(variables)]
        if not joined:
            constant.append(part)
            continue
        for other in joined[1:]:
            joined[0][0].update(other[0])
            joined[0][1].extend(other[1])
        joined[0][1].append(part)
        groups = [group for group in groups if not any(group is other for other in joined[1:])]
    return multiply(constant), [Term(multiply(parts), [x for x in term.variables if x in own]) for own, parts in groups]


def _separate_factors(term: Term) -> Iterator[tuple[frozenset[Any], Formula]]:
    """Each factor with its variables. The exponential of a sum counts as a product."""
    for base, exponent in term.factors:
        if type(base) is not Exp or len(term.variables) == 1:
            yield base.free, power(base, exponent)
            continue
        by_variables: dict[frozenset[Any], list[Formula]] = {}
        for part, weight in terms_of(base.args[0])[1]:
            by_variables.setdefault(part.free & term.own, []).append(part * weight)
        yield from ((variables, fn.exp(add(parts))) for variables, parts in by_variables.items())


def regions(term: Term) -> list[Term] | None:
    """The integrals over regions in which one branch, maximum or absolute value has been settled."""
    if not isinstance(term.formula, Node) or term.formula.smooth:
        return None
    conditions = {base for base, exponent in term.factors if term.condition(base, exponent) is not None}
    inner = {node for base, _ in term.factors for node in walk(*(base.args if base in conditions else [base]))}
    nodes = [node for node in reversed(list(walk(term.formula))) if not node.free.isdisjoint(term.continuous)]
    branches = [node for node in nodes if type(node) is Branch and node.args[0].smooth]
    for node in branches:
        if len(free := node.args[0].free) == 1 and is_single(x := next(iter(free))) and x in term.continuous:
            return _by_pieces(term, node, x)
    for node in branches:
        if node in inner and term.never_ties(switch := node.args[0]):
            return [_where(term, node, node.args[2 + sign], [switch * sign]) for sign in (1, -1)]
        if not node.args[0].free.isdisjoint(term.continuous) and vanishes(node.args[0]):
            return [_where(term, node, node.args[2], [])]
    for node in nodes:
        if type(node) is Maximum and all(not isinstance(arg, Node) or arg.smooth for arg in node.args):
            gaps = [[arg - other for other in node.args if other is not arg] for arg in node.args]
            if all(term.never_ties(gap) for own in gaps for gap in own if isinstance(gap, Node)):
                return [_where(term, node, arg, own) for arg, own in zip(node.args, gaps, strict=True)]
    return None


def _settled(term: Term, node: Formula, value: Formula) -> Formula:
    formula = substitute(term.formula, {node: value})
    if type(formula) is Extended or any(
        type(base) is Branch and any(type(arg) is Extended for arg in base.args) for base, _ in factors_of(formula)[1]
    ):
        raise Irreducible("an integrand is not finite on a part of its range")
    return formula


def _where(term: Term, node: Formula, value: Formula, conditions: list[Formula]) -> Term:
    indicator = multiply(map(positive, conditions))
    return term.step(indicator if indicator == 0 else multiply([indicator, _settled(term, node, value)]))


def _by_pieces(term: Term, node: Branch, x: Variable) -> list[Term]:
    """A switch that holds one variable cuts that variable's range."""
    ends, found = [x.low, *zeros(node.args[0], x, x.low, x.high), x.high], []
    for low, high in pairwise(ends):
        formula = _settled(term, node, node.args[2 + sign_at(node.args[0], x, inside(low, high))])
        own = Variable(low, high)
        found.append(Term(substitute(formula, {x: own}), [own if y is x else y for y in term.variables]))
    return found
