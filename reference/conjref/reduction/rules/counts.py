"""Sums over one whole variable, where the tree shows a polynomial times a Poisson, binomial or like kernel."""

from collections.abc import Callable

from conjref.reduction.forms import sign_of
from conjref.reduction.rules.standard import require_positive, unfit
from conjref.reduction.terms import Factor, Step, Term, is_multiplied_out, product_of
from conjref.reduction.variables import at_least, vanishes
from conjref.symbolic.algebra import (
    Branch,
    Exp,
    Variable,
    add,
    exp,
    factors_of,
    multiply,
    power,
    substitute,
    terms_of,
)
from conjref.symbolic.calculus import CONSTANT, coefficients, expand
from conjref.symbolic.functions import LOGGAMMA, Apply, is_whole, maximum, minimum
from conjref.symbolic.nodes import Formula, Node, variables_of
from conjref.symbolic.numbers import ONE, ZERO, as_whole, differs


class _Summand:
    """constant * polynomial * z^k * Gamma functions of k + a and of m - k, over k!, for k from 0 to `last`."""

    def __init__(self, factors: list[Factor], k: Variable, last: Formula) -> None:
        self.constant, self.polynomial, self.log_z, self.last = ONE, ONE, ZERO, last
        self._powers: dict[int, list[list[Formula]]] = {1: [[ONE, 1]], -1: []}  # by direction: each offset and power
        for base, exponent in factors:
            if type(base) is Exp:
                self._read_exponent(base.args[0], k)
            elif is_multiplied_out(exponent):
                self.polynomial *= power(base, exponent)
            else:
                raise unfit()

    def _read_exponent(self, exponent: Formula, k: Variable) -> None:
        for key, weight in expand(exponent, frozenset([k])).items():
            if key is CONSTANT:
                self.constant = exp(weight)
            elif key is k:
                self.log_z = weight
            elif type(key) is Apply and key.function is LOGGAMMA and as_whole(weight) is not None:
                if len(line := coefficients(key.args[0], k, 1) or []) != 2 or line[1] not in (1, -1):
                    raise unfit()
                known = self._powers[int(line[1])]
                if entry := next((entry for entry in known if vanishes(entry[0] - line[0])), None):
                    entry[1] += int(weight)
                else:
                    known.append([line[0], int(weight)])
            else:
                raise unfit()

    def offsets(self, direction: int, side: int) -> list[Formula]:
        """Those of the Gamma functions of direction * k that are above the line (side 1), or below it (side -1)."""
        return [offset for offset, times in self._powers[direction] for _ in range(times * side)]


def _gamma(x: Formula) -> Formula:
    return exp(LOGGAMMA(require_positive(x)))


def _falling(x: Formula, count: int) -> Formula:
    return multiply(x - j for j in range(count))


def _partial_geometric(z: Formula, last: Formula, order: int) -> Formula:
    if order:
        raise unfit()
    return (1 - power(z, last + 1)) / (1 - z)


def _factorial_moments(summand: _Summand) -> Callable[[int], Formula]:
    """From j to the sum with k (k - 1) ... (k - j + 1) for its polynomial."""
    z, last = exp(summand.log_z), summand.last
    top, bottom, top_back, bottom_back = (summand.offsets(d, side) for d in (1, -1) for side in (1, -1))
    if last is None and not top_back and not bottom_back:
        match top, bottom:
            case [], []:
                return lambda j: power(z, j) * exp(z)
            case [r], []:
                return lambda j: power(z, j) * _gamma(r + j) * power(require_positive(1 - z), -r - j)
            case [a, b], [c] if z == 1:  # Gauss's sum
                return lambda j: _gamma(a + j) * _gamma(b + j) * _gamma(c - a - b - j) / (_gamma(c - a) * _gamma(c - b))
    if last is not None and top == [1] and not (bottom or top_back or bottom_back):
        if z == 1:
            return lambda j: at_least(last) * _falling(last + 1, j + 1) / (j + 1)
        if sign_of(1 - z):
            return lambda j: at_least(last) * _partial_geometric(z, last, j)
    if last is None or bottom or len(bottom_back) != 1 or not vanishes(bottom_back[0] - last - 1):
        raise unfit()
    scale = at_least(last) * exp(-LOGGAMMA(last + 1))
    match top, top_back:
        case [], []:
            return lambda j: multiply([scale, _falling(last, j), power(z, j), power(1 + z, last - j)])
        case [a], [whole] if z == 1:  # Vandermonde's sum
            b = whole - last
            return lambda j: multiply(
                [scale, _falling(last, j), _gamma(a + j), _gamma(b), exp(LOGGAMMA(a + whole)), 1 / _gamma(a + b + j)]
            )
    raise unfit()


def _limits(factors: list[Factor], k: Variable) -> tuple[Formula, Formula, list[Factor]]:
    """The first and last values that the indicators among some factors allow, and the other factors."""
    lows, highs, others = [k.low], [] if k.high is None else [k.high], []
    for base, exponent in factors:
        if type(base) is not Branch:
            others.append((base, exponent))
            continue
        switch, below, at, above = base.args
        if not (exponent > 0 and (below, above) in ((0, 1), (1, 0)) and at in (0, 1) and is_whole(switch)):
            raise unfit()
        room = switch * (above - below) + (at - 1)  # which must not be negative
        if len(line := coefficients(room, k, 1) or []) != 2 or line[1] not in (1, -1):
            raise unfit()
        (lows if line[1] == 1 else highs).append(-line[0] * line[1])
    ends = maximum(lows), minimum(highs) if highs else None
    if any(isinstance(end, Node) and not end.smooth for end in ends):
        raise unfit()
    return *ends, others


def summed(term: Term, k: Variable) -> Step:
    """Raises Irreducible unless the sum has a standard form."""
    factors, conditions, rest = term.parted([k])
    if conditions:
        raise unfit()
    first, last, factors = _limits(factors, k)
    j = k if first == 0 else Variable(0, whole=True)
    coefficient, moved = factors_of(substitute(product_of(factors), {k: j + first}))
    coefficient *= product_of(pair for pair in moved if j not in pair[0].free)
    summand = _Summand([pair for pair in moved if j in pair[0].free], j, None if last is None else last - first)
    moment = _factorial_moments(summand)
    if (powers := coefficients(summand.polynomial, j)) is None:
        raise unfit()
    weights, row = [ZERO] * len(powers), [1]  # the row is of Stirling's numbers of the second kind
    for c in powers:
        weights[: len(row)] = [weight + c * number for weight, number in zip(weights, row, strict=False)]
        row = [m * a + b for m, (a, b) in enumerate(zip([*row, 0], [0, *row], strict=True))]
    total = add(multiply([weight, moment(m)]) for m, weight in enumerate(weights) if differs(weight))
    return Step(term.step(multiply([rest, coefficient, summand.constant, total]), [k]))


def pinned(term: Term) -> Step | None:
    """An equation between whole numbers leaves one term of a sum."""
    for base, exponent in term.factors:
        if type(base) is Branch and base.args[1:] == (0, 1, 0) and exponent > 0 and is_whole(switch := base.args[0]):
            for k, weight in terms_of(switch)[1]:
                if k in term.own and weight in (1, -1) and k not in variables_of(value := k - switch * weight):
                    inside = at_least(value - k.low) * (ONE if k.high is None else at_least(k.high - value))
                    return Step(
                        term.step(inside if inside == 0 else inside * substitute(term.formula, {k: value}), [k])
                    )
    return None
