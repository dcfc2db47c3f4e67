"""Integrals and sums of a claim's functions over a domain."""

from collections.abc import Callable
from typing import Any

from conjcheck.audit.densities.definedness import recorded
from conjcheck.audit.values import entries, refilled
from conjref.arithmetic import Extended, fn
from conjref.model import Domain
from conjref.reduction.attempt import attempt
from conjref.reduction.nodes import Pending, pending
from conjref.reduction.search import worked_out
from conjref.reduction.terms import Term
from conjref.reduction.variables import count_of, points_of, space_of
from conjref.symbolic.algebra import add, multiply, substitute
from conjref.symbolic.nodes import Formula, Node, walk
from conjref.symbolic.numbers import Opaque

Integrand = Callable[[Any], Any]  # its values may have any shape; None is zero
FEW_POINTS = 64  # of a domain that is gone through point by point
_MOST_POINTS = 20_000  # and of one that is, if the function cannot be recorded


def integral(f: Integrand, domain: Domain, *, inner: bool = False, few: int = FEW_POINTS) -> Any:
    """An entry is `Extended` where it diverges. The result is None if the function is.

    An `inner` integral is a factor of an outer integrand, and waits to be worked out together with it.
    """
    count = count_of(domain)
    if count is None or count > few:
        try:
            return _by_formula(f, domain, inner)
        except Opaque:
            if count is None or count > _MOST_POINTS:
                raise
    values = [value for point in points_of(domain) if (value := f(point)) is not None]
    totals = [add(column) for column in zip(*map(entries, values), strict=True)]
    return refilled(values[0], totals if inner else [_resumed(total) for total in totals]) if values else None


def _by_formula(f: Integrand, domain: Domain, inner: bool) -> Any:
    space = space_of(domain)
    if (value := recorded(f, space)) is None:
        return None
    terms = [Term(multiply([space.inside, entry]), space.variables) for entry in entries(value)]
    known: dict[Node, Formula] = {}  # a symmetric matrix has most entries twice

    def result(term: Term) -> Formula:
        if inner and not term.is_numeric:
            return pending(term, worked_out, tried=False)
        if not isinstance(term.formula, Node):
            return _noted(worked_out(term))
        if term.formula not in known:
            known[term.formula] = _resumed(_noted(worked_out(term)))
        return known[term.formula]

    return refilled(value, [result(term) for term in terms])


def _noted(value: Formula) -> Formula:
    if type(value) is Extended:
        attempt().diverged = True
    elif not isinstance(value, Node):
        fn.estimate(value, 0)
    return value


def _resumed(formula: Formula) -> Formula:
    """With the rules tried on each inner integral that no outer one has taken up."""
    waiting = [node for node in walk(formula) if type(node) is Pending and not node.tried]
    return substitute(formula, {node: worked_out(node.term) for node in waiting}) if waiting else formula
