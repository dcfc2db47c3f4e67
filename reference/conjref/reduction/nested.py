"""The last resorts, for integrals in several variables that no rule reduces to one."""

from collections.abc import Callable
from contextlib import suppress

from flint import arb, fmpq

from conjref.arithmetic import NEG_INF, Extended, Number, fn
from conjref.errors import Divergent, NotConverged
from conjref.integrate import integrate
from conjref.integrate.bounded.sums import series
from conjref.model import Interval
from conjref.reduction import second_opinion
from conjref.reduction.attempt import attempt
from conjref.reduction.nodes import Dirac, Pending
from conjref.reduction.terms import NO_METHOD, Irreducible, Term, product_of
from conjref.reduction.variables import is_single
from conjref.symbolic.algebra import (
    Branch,
    Exp,
    Log,
    Product,
    Sum,
    Variable,
    add,
    exp,
    factors_of,
    multiply,
    power,
    substitute,
    terms_of,
)
from conjref.symbolic.calculus import is_polynomial
from conjref.symbolic.functions import Maximum
from conjref.symbolic.nodes import Formula, Node, range_of, variables_of, walk
from conjref.symbolic.numbers import ZERO, constant, differs
from conjref.symbolic.programs import Program

_SPARE_DIGITS = 2
_COUNTS = (16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1_024)  # of terms, tried in turn
_SMALL_POWER = fmpq(1, 64)
_UNPROVED = "an integral in two dimensions is not shown to converge"


def _by_reach(term: Term, k: Variable) -> tuple[Formula, Formula, Formula]:
    """The integrand as three factors: in k alone, without k, and in both."""
    parts: dict[tuple[bool, bool], list[Formula]] = {(True, False): [], (False, True): [], (True, True): []}
    for base, exponent in term.factors:
        own = [exp(t * w) for t, w in terms_of(base.args[0])[1]] if type(base) is Exp else [power(base, exponent)]
        for part in own:
            parts[k in part.free, bool(part.free - {k})].append(part)
    alone, without, both = map(multiply, parts.values())
    return alone, without, both * factors_of(term.formula)[0]


def by_terms(term: Term, value: Callable[[Term], Number]) -> Number | None:
    """A sum term by term, until what is left is negligible. What ties its variable to the others must be bounded."""
    for k in (x for x in term.variables if x.whole and len(term.variables) > 1):
        alone, without, both = _by_reach(term, k)
        if not (range_of(both).is_bounded and range_of(alone).low >= 0 and range_of(without).low >= 0):
            continue
        others = term.step(without, [k])
        if type(most := value(others)) is Extended:
            continue
        slices: list[Number] = []
        for count in _COUNTS:
            rest = _beyond(alone, k, count) * most
            if len(others.variables) == 1 and (j := others.variables[0]).whole:
                rest += _beyond(without, j, count) * _beyond(alone, k, 0)
                if not rest * 10 ** attempt().digits < most * _beyond(alone, k, 0):
                    continue
                total = _double_sum(alone, without, both, (k, j), count)
            else:
                points = _first(k, count)[len(slices) :]
                slices += [value(term.step(substitute(term.formula, {k: point}), [k])) for point in points]
                total = add(slices)
            if Extended in (type(total), type(rest := rest * range_of(both).size)):
                break
            if rest == 0 or abs(rest) * 10 ** attempt().digits < abs(total):
                return fn.widen(total, rest)
    return None


def _first(k: Variable, count: int) -> list[Number]:
    return [k.low + step for step in range(count if k.high is None else min(count, int(k.high - k.low) + 1))]


def _beyond(formula: Formula, k: Variable, count: int) -> Number:
    """Roughly the sum of the terms after so many."""
    later = Variable(k.low + count, k.high, whole=True)
    return ZERO if k.high is not None and later.low > k.high else series(substitute(formula, {k: later}), later, 3)


def _double_sum(
    first: Formula, second: Formula, both: Formula, variables: tuple[Variable, Variable], count: int
) -> Number:
    k, j = variables
    rows, columns = (
        [(arb(n), n, substitute(f, {x: n})) for n in _first(x, count)] for f, x in ((first, k), (second, j))
    )
    tie, total = Program([both], variables).at, ZERO
    for ball, n, weight in rows:
        for other, m, height in columns:
            if not (found := tie(ball, other)[0]).is_zero():
                total += weight * height * (found if found.is_finite() else substitute(both, {k: n, j: m}))
    return total


def by_quadrature(term: Term, inner: Callable[[Term, int], Number], value: Callable[[Term], Number]) -> Number:
    """Of two real variables. Each in turn is the inner one, whose integral is bounded, and the two must agree."""
    if len(term.variables) != 2 or not all(is_single(x) and not x.whole for x in term.variables) or _can_hide(term):
        raise Irreducible(NO_METHOD)
    _require_convergence(term, value)
    x, y = term.variables
    first = _iterated(term, x, y, inner, attempt().fewest_digits + _SPARE_DIGITS)
    second = _iterated(term, y, x, inner, attempt().fewest_digits * 2 // 3)
    if not fn.is_zero(first - second):
        raise NotConverged("an integral in two dimensions depends on the order in which it is taken")
    second_opinion.require_agreement(term, first)
    attempt().reached = attempt().fewest_digits
    return first


def _require_convergence(term: Term, value: Callable[[Term], Number]) -> None:
    """No quadrature sees a divergence that starts far out, so a larger integrand must have a finite integral."""
    with suppress(Irreducible):
        powers = [power(base, exponent) for base, exponent in term.factors]
        kept = [part for part in powers if type(part) is Exp or not part.range.is_bounded]
        larger = multiply(part if type(part) is Exp else _majorant(part) for part in kept)
        if len(kept) < len(powers) and type(value(term.step(larger))) is not Extended:
            return
    alone, without, both = _by_reach(term, term.variables[0])
    if type(value(term.step(abs(alone) * abs(without) * _majorant(both)))) is Extended:
        raise Irreducible(_UNPROVED)


def _majorant(x: Formula) -> Formula:
    """A bound on the absolute value that is a sum of products of functions of one variable each."""
    if len(variables_of(x)) < 2:
        return abs(x)
    if x.range.is_bounded:
        return constant(x.range.size)
    match x:
        case Sum():
            return add([abs(x.offset), *(_majorant(term) * abs(weight) for term, weight in terms_of(x)[1])])
        case Product():
            return multiply(_of_power(base, exponent) for base, exponent in factors_of(x)[1])
        case Log():  # |log s| is at most k (s^(1/k) + s^(-1/k))
            return add(_of_power(x.args[0], sign * _SMALL_POWER) for sign in (1, -1)) / _SMALL_POWER
        case Branch() | Maximum():
            return add(map(_majorant, x.args[isinstance(x, Branch) :]))
    raise Irreducible(_UNPROVED)


def _of_power(base: Formula, exponent: Number) -> Formula:
    if len(base.free) < 2:
        return power(abs(base), exponent)
    if (whole := power(base, exponent)).range.is_bounded:
        return constant(whole.range.size)
    offset, terms = terms_of(_majorant(base) if exponent > 0 else base)
    parts = [part for part in (offset, *(term * weight for term, weight in terms)) if differs(part)]
    if exponent > 0:  # the power of a sum is at most that of its largest term times their number
        return add(power(part * len(parts), exponent) for part in parts)
    if len(parts) < 2 or not all(range_of(part).low >= 0 for part in parts):
        raise Irreducible(_UNPROVED)
    return multiply(_majorant(power(part, exponent / len(parts))) for part in parts)  # by the geometric mean


def _can_hide(term: Term) -> bool:
    """Whether a function of both variables could have a small island of its own, which either order might miss."""
    exponents = [base.args[0] for base, _ in term.factors if type(base) is Exp]
    for node in walk(*exponents, *(base for base, _ in term.factors if type(base) is not Exp)):
        if isinstance(node, Pending | Dirac):
            return True
        ties_both = isinstance(node, Exp | Branch) and node.free == term.own
        if ties_both and not any(is_polynomial(node.args[0], frozenset([x]), 1) for x in term.variables):
            return True
    return False


def _iterated(term: Term, x: Variable, y: Variable, inner: Callable[[Term, int], Number], digits: int) -> Number:
    """The factors of one sign are the weight, by which the outer rule finds the mass. The others are averaged."""
    signed = product_of(pair for pair in term.factors if power(*pair).range.low < 0) * factors_of(term.formula)[0]
    weight = product_of(pair for pair in term.factors if power(*pair).range.low >= 0)

    def across(formula: Formula, point: Number) -> Number:
        found = inner(Term(substitute(formula, {y: point}), [x]), digits)
        if type(found) is Extended:
            raise NotConverged("an inner integral diverges")
        return found

    last: list[Number] = [None, None]  # a point, and the weight there

    def log_weight(point: Number) -> Number:
        last[:] = point, across(weight, point)
        return NEG_INF if fn.is_zero(last[1]) else fn.log(last[1])

    def mean(point: Number) -> list[Number]:
        if not isinstance(signed, Node):
            return [signed]
        return [across(term.formula, point) / (last[1] if last[0] is point else across(weight, point))]

    try:
        found = integrate(log_weight, Interval(y.low, y.high), mean, digits=digits)
    except Divergent:
        found = None
    if not found or found.log_mass is NEG_INF or type(found.means[0]) is Extended:
        raise NotConverged("an integral in two dimensions did not converge")
    return fn.exp(found.log_mass) * found.means[0]
