"""Two more kinds of node: an integral that waits for the variables of an outer one, and Dirac's delta."""

from collections.abc import Callable

from conjref.arithmetic import fn
from conjref.numerics.crossings import zeros
from conjref.reduction.conditions import solved
from conjref.reduction.forms import ordered
from conjref.reduction.terms import Irreducible, Step, Term
from conjref.reduction.variables import is_single, vanishes
from conjref.symbolic.algebra import Change, Expression, Variable, add, multiply, positive, power, substitute
from conjref.symbolic.calculus import slope, together
from conjref.symbolic.nodes import Formula, Node, interned, range_of, variables_of
from conjref.symbolic.numbers import ONE, ZERO, NoValue, Opaque, differs
from conjref.symbolic.ranges import EVERYTHING, NOT_NEGATIVE, Range


class Pending(Expression):
    """Its arguments are the other variables of its integrand. `resume` works it out once they have changed."""

    term: Term
    resume: Callable[[Term], Formula]
    tried: bool  # whether the rules have failed on it

    def rebuilt(self, change: Change) -> Formula:
        values = {x: value for x in self.args if (value := change(x)) is not x}
        if not values:
            return self
        term = renamed(self.term, frozenset().union(*map(variables_of, values.values())))
        return self.resume(Term(substitute(term.formula, values), term.variables))

    def enclose(self, *ranges: Range) -> Range:
        return NOT_NEGATIVE if range_of(self.term.formula).low >= 0 else EVERYTHING


def pending(term: Term, resume: Callable[[Term], Formula], *, tried: bool) -> Pending:
    key = (term.formula.serial, tried, *(x.serial for x in term.variables))
    outer = ordered(term.formula.free - term.own)
    return interned(Pending, outer, key, smooth=term.formula.smooth, term=term, resume=resume, tried=tried)


def renamed(term: Term, taken: frozenset[Variable]) -> Term:
    """The same integral, over variables that are not among those taken."""
    if not all(map(is_single, clashing := term.own & taken)):
        raise Opaque("an integral over a matrix or a probability vector is used twice in one product")
    new = {x: Variable(x.low, x.high, whole=x.whole) for x in ordered(clashing)}
    return Term(substitute(term.formula, new), [new.get(x, x) for x in term.variables]) if new else term


def flattened(term: Term) -> Term:
    """An integral that is a factor of the integrand joins the outer one."""
    for base, exponent in term.factors:
        if type(base) is Pending and exponent == 1 and not base.free.isdisjoint(term.own):
            inner = renamed(base.term, term.own | term.formula.free)
            return flattened(Term(term.formula * power(base, -1) * inner.formula, [*inner.variables, *term.variables]))
    return term


class Dirac(Expression):
    def rebuilt(self, change: Change) -> Formula:
        return dirac(change(self.args[0]))

    def enclose(self, *ranges: Range) -> Range:
        return NOT_NEGATIVE


def dirac(x: Formula) -> Formula:
    if isinstance(x, Node):
        return ZERO if x.range.sign else interned(Dirac, [x], None, smooth=False)
    if fn.is_zero(x):
        raise Opaque("a random variable has a point mass, and so no density")
    return ZERO


def _roots(formula: Formula, x: Variable) -> list[tuple[Formula, Formula]]:
    """Each with the guard under which it is one."""
    if formula.free == {x} and formula.smooth:
        return [(ONE, root) for root in zeros(formula, x, x.low, x.high)]
    found = ((region.guard, together(root)) for region in solved(formula, x) for root in (*region.lows, *region.highs))
    return list(
        {(guard, root if isinstance(root, Node) else repr(root)): (guard, root) for guard, root in found}.values()
    )


def sifted(term: Term, node: Dirac, x: Variable) -> Step:
    """The integral over x of a delta is the sum over its zeros, each over the slope there."""
    inner, rest = node.args[0], term.formula * power(node, -1)
    if vanishes(together(slope(inner, x))):
        raise Irreducible("a delta does not depend on its variable")
    terms = []
    for guard, root in _roots(inner, x):
        try:
            steepness = abs(substitute(together(slope(inner, x)), {x: root}, together))
        except NoValue:  # a pole, where the sign changes too
            continue
        inside = multiply(positive((root - end) * sign) for end, sign in ((x.low, 1), (x.high, -1)) if end is not None)
        if differs(inside * guard):
            if steepness == 0:
                raise Irreducible("a density is infinite at a point")
            terms.append(multiply([guard, inside, substitute(rest, {x: root}, together), power(steepness, -1)]))
    return Step(term.step(add(terms), [x]))
