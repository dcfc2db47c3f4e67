"""Derivatives of expressions, and their expansion into sums of products."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from conjref.arithmetic import Extended
from conjref.symbolic.algebra import (
    Branch,
    Exp,
    Log,
    Product,
    Sum,
    Variable,
    add,
    branch,
    combine,
    factored,
    factors_of,
    multiply,
    power,
    terms_of,
)
from conjref.symbolic.functions import Apply
from conjref.symbolic.matrices import Entry, InverseEntry, LogDet, inverse
from conjref.symbolic.nodes import Formula, Node
from conjref.symbolic.numbers import ONE, ZERO, Opaque, as_whole, differs
from conjref.symbolic.work import spend

# Each product of powers of what depends on the variables, with its coefficient. CONSTANT stands for the empty product.
Polynomial: TypeAlias = dict[Any, Formula]
CONSTANT = None
MOST_DEGREE = 40  # a higher power is not multiplied out


def slope(x: Formula, variable: Variable) -> Formula:
    """The derivative. Of a branch it is that of each side, which says nothing of the switch's zeros."""
    done: dict[Node, Formula] = {}

    def of(part: Formula) -> Formula:
        if not isinstance(part, Node) or variable not in part.free:
            return part if type(part) is Extended else ZERO
        if part not in done:
            done[part] = rule(part)
        return done[part]

    def rule(node: Any) -> Formula:
        match node:
            case Variable():
                return ONE
            case Sum():
                return combine((of(arg), weight) for arg, weight in terms_of(node)[1])
            case Product():
                return add(multiply([node, power(base, -ONE), e, of(base)]) for base, e in factors_of(node)[1])
            case Exp():
                return node * of(node.args[0])
            case Log():
                return multiply([of(node.args[0]), power(node.args[0], -ONE)])
            case Branch():
                return branch(node.args[0], *map(of, node.args[1:]))
            case Apply() if node.function.slope:
                return multiply([node.function.slope(node.args[0], *node.parameters), of(node.args[0])])
            case LogDet() | InverseEntry() if isinstance(variable, Entry):
                return _matrix_slope(node, variable)
        raise Opaque("a function has no derivative that can be written down")

    return of(x)


def _matrix_slope(node: LogDet | InverseEntry, variable: Entry) -> Formula:
    inverted, places = inverse(node.matrix), {variable.place, variable.place[::-1]}
    if isinstance(node, LogDet):
        return inverted[variable.place] * len(places)
    i, j = node.place
    return -add(inverted[i, k] * inverted[m, j] for k, m in places)


def expand(x: Formula, variables: frozenset[Any]) -> Polynomial:
    """Multiplied out, as far as it depends on the variables. Coefficients are left as they are."""
    done: dict[Node, Polynomial] = {}

    def of(part: Formula) -> Polynomial:
        if not isinstance(part, Node) or part.free.isdisjoint(variables):
            return {CONSTANT: part}
        if part not in done:
            done[part] = rule(part)
        return done[part]

    def rule(node: Node) -> Polynomial:
        if type(node) is Sum:
            terms = [(key, c, weight) for arg, weight in terms_of(node)[1] for key, c in of(arg).items()]
            return _collected([(CONSTANT, node.offset, ONE), *terms])
        outer, plain, sums = [], [], []
        for base, exponent in factors_of(node)[1]:
            if base.free.isdisjoint(variables):
                outer.append(power(base, exponent))
            elif type(base) is Sum and 0 < (as_whole(exponent) or 0) <= MOST_DEGREE:
                sums += [of(base)] * int(exponent)
            else:
                plain.append(power(base, exponent))
        found = _collected([_term(multiply(plain), multiply(outer))])
        for factor in sums:
            found = times(found, factor)
        return found

    return of(x)


def times(a: Polynomial, b: Polynomial) -> Polynomial:
    spend(25 * len(a) * len(b))
    return _collected(
        _term(p if q is CONSTANT else q if p is CONSTANT else p * q, multiply([c, d]))
        for p, c in a.items()
        for q, d in b.items()
    )


def _term(product: Formula, coefficient: Formula) -> tuple[Any, Formula, Any]:
    if product is CONSTANT or (isinstance(product, Node) and type(product) is not Sum):
        return product, coefficient, ONE
    weight, factors = factors_of(product)
    return multiply(power(base, exponent) for base, exponent in factors) if factors else CONSTANT, coefficient, weight


def _collected(terms: Iterable[tuple[Any, Formula, Any]]) -> Polynomial:
    parts: dict[Any, list[tuple[Formula, Any]]] = {}
    for key, coefficient, weight in terms:
        parts.setdefault(key, []).append((coefficient, weight))
    sums = ((key, combine(own)) for key, own in parts.items())
    return {key: total for key, total in sums if differs(total)}


def assembled(polynomial: Polynomial) -> Formula:
    return add(c if key is CONSTANT else multiply([key, c]) for key, c in polynomial.items())


def expanded(x: Formula) -> Formula:
    """Multiplied out altogether, so that equal terms cancel."""
    return assembled(expand(x, x.free)) if isinstance(x, Node) else x


def together(x: Formula) -> Formula:
    """A sum of fractions over one denominator, so that what cancels in it does so exactly."""
    below: dict[Formula, int] = {}
    offset, terms = terms_of(x)
    for base, exponent in (pair for term, _ in terms for pair in factors_of(term)[1]):
        if (whole := as_whole(exponent) or 0) < 0:
            below[base] = max(below.get(base, 0), -whole)
    if not below or len(terms) + (offset != 0) < 2:
        return x
    denominator = multiply(power(base, exponent) for base, exponent in below.items())
    numerator = combine([(denominator, offset), *((term * denominator, weight) for term, weight in terms)])
    return multiply([factored(expanded(numerator)), power(denominator, -ONE)])


def degrees(key: Any, variables: frozenset[Any]) -> dict[Variable, int] | None:
    """The power of each variable in a product, if it holds nothing but whole, positive powers of them."""
    factors = [] if key is CONSTANT else factors_of(key)[1]
    if all(base in variables and (as_whole(exponent) or 0) > 0 for base, exponent in factors):
        return {base: int(exponent) for base, exponent in factors}
    return None


def is_polynomial(x: Formula, variables: frozenset[Any], most: int = MOST_DEGREE) -> bool:
    """Whether the tree shows a polynomial in the variables, of at most that degree before anything cancels."""
    return (degree := _degree(x, variables, {})) is not None and degree <= most


def _degree(x: Formula, variables: frozenset[Any], done: dict[Node, int | None]) -> int | None:
    if not isinstance(x, Node) or x.free.isdisjoint(variables):
        return 0
    if isinstance(x, Variable):
        return 1
    if not isinstance(x, Sum | Product):
        return None
    if x not in done:
        done[x], total = None, 0
        for arg, exponent in [(arg, ONE) for arg in x.args] if isinstance(x, Sum) else factors_of(x)[1]:
            if (own := _degree(arg, variables, done)) is None or (own and (as_whole(exponent) or 0) <= 0):
                return None
            total = max(total, own) if isinstance(x, Sum) else total + (own and own * int(exponent))
        done[x] = total
    return done[x]


def coefficients(x: Formula, variable: Variable, most: int = MOST_DEGREE) -> list[Formula] | None:
    """Those of 1, the variable, its square and so on, if the formula is a polynomial in it."""
    own = frozenset([variable])
    if not is_polynomial(x, own, most):
        return None
    by_degree = {(degrees(key, own) or {}).get(variable, 0): c for key, c in expand(x, own).items()}
    return [by_degree.get(k, ZERO) for k in range(max(by_degree, default=0) + 1)]
