"""The integral over one real variable, where the tree shows a polynomial times a normal, gamma, beta or t kernel.

Coefficients and limits may hold other variables. A rule applies only if their signs show that the integral converges.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from conjref.arithmetic import INF, NEG_INF, Extended
from conjref.reduction.forms import sign_of
from conjref.reduction.rules.standard import (
    Standard,
    beta_mass,
    gamma_mass,
    means_under,
    normal_moments,
    power_mass,
    require_positive,
    student_mass,
    unfit,
)
from conjref.reduction.terms import Factor, Irreducible, is_multiplied_out, product_of
from conjref.reduction.variables import vanishes
from conjref.symbolic.algebra import Exp, Log, Sum, Variable, add, exp, factors_of, log, multiply, power, substitute
from conjref.symbolic.calculus import CONSTANT, Polynomial, assembled, coefficients, expand, expanded, slope, together
from conjref.symbolic.nodes import Formula, Node, walk
from conjref.symbolic.numbers import HALF, ONE, ZERO, as_whole, differs

Definite = Callable[[Formula, Formula], Formula]  # from the limits, which may be infinite
_LOW_DEGREE = 6  # up to here, powers are multiplied out rather than read as a kernel


@dataclass
class _Edge:
    """The factor (direction (x - root))^exponent."""

    root: Formula
    direction: int
    exponent: Formula = ZERO

    def distance(self, limit: Formula) -> Formula:
        """That of a limit, which must be on the positive side."""
        gap = limit * self.direction if type(limit) is Extended else (limit - self.root) * self.direction
        if type(gap) is not Extended and vanishes(gap, self.root):
            return ZERO
        if isinstance(gap, Node):
            return expanded(gap)
        return gap if gap is INF else require_positive(gap)


@dataclass
class _Kernel:
    """constant * polynomial * exp(exponent) * the edges * the curved bases to their powers."""

    x: Variable
    constant: Formula = ONE
    polynomial: Formula = ONE
    exponent: Polynomial = field(default_factory=dict)
    edges: list[_Edge] = field(default_factory=list)
    curved: dict[Formula, Formula] = field(default_factory=dict)

    def add_power(self, base: Formula, exponent: Formula) -> None:
        """Of a base that is positive."""
        line = coefficients(base, self.x, 1)
        if not line or len(line) != 2:
            self.curved[base] = self.curved.get(base, ZERO) + exponent
            return
        if not (direction := sign_of(line[1])):
            raise unfit()
        root = expanded(-line[0] / line[1])
        edge = next((e for e in self.edges if e.direction == direction and vanishes(e.root - root, root)), None)
        if edge is None:
            self.edges.append(edge := _Edge(root, direction))
        edge.exponent += exponent
        self.constant *= power(line[1] * direction, exponent)

    def in_terms_of(self, formula: Formula, point: Formula, distances: list[Formula]) -> Formula:
        """With `point` for the variable, and for each multiple of an edge's distance that multiple of its formula."""
        values: dict[Node, Formula] = {self.x: point}
        for node in walk(formula):
            if type(node) is Sum and self.x in node.free and len(line := coefficients(node, self.x, 1) or []) == 2:
                for edge, distance in zip(self.edges, distances, strict=False):
                    if vanishes(line[0] + line[1] * edge.root, line[0]):
                        values[node] = multiply([line[1], edge.direction, distance])
        return substitute(formula, values)


def _read(factors: list[Factor], x: Variable, *, as_powers: bool) -> _Kernel:
    """With `as_powers`, whole powers of a line of one sign count as part of the kernel."""
    kernel, own = _Kernel(x), frozenset([x])
    for base, exponent in factors:
        whole = as_whole(exponent)
        if type(base) is Exp:
            kernel.exponent = expand(base.args[0], own)
        elif whole is None:
            kernel.add_power(base, exponent)
        elif is_multiplied_out(exponent) and not (as_powers and coefficients(base, x, 1) and sign_of(base)):
            kernel.polynomial *= power(base, exponent)
        elif sign := sign_of(base):
            kernel.constant *= sign ** abs(whole)
            kernel.add_power(base * sign, exponent)
        else:
            raise unfit()
    kernel.constant *= exp(kernel.exponent.pop(CONSTANT, ZERO))
    for key in [key for key in kernel.exponent if type(key) is Log]:
        kernel.add_power(key.args[0], kernel.exponent.pop(key))
    for node in walk(kernel.polynomial):
        if type(node) is Log and x in node.free:
            kernel.add_power(node.args[0], ZERO)
    return kernel


def definite(factors: list[Factor], x: Variable, low: Formula, high: Formula) -> Formula:
    """The integral of a product between limits. Raises Irreducible unless it has a standard form there."""
    others = [exponent for base, exponent in factors if type(base) is not Exp]
    has_logs = any(type(node) is Log and x in node.free for node in walk(*(base for base, _ in factors)))
    is_elementary = not has_logs and all(map(is_multiplied_out, others)) and sum(others) <= _LOW_DEGREE
    for as_powers in (False, True) if is_elementary else (True, False):
        try:
            kernel = _read(factors, x, as_powers=as_powers)
            return multiply([_integral(kernel, low, high), kernel.constant])
        except Irreducible:
            continue
    return _by_substitution(product_of(factors), x, low, high)


def _integral(kernel: _Kernel, low: Formula, high: Formula) -> Formula:
    x, exponent = kernel.x, kernel.exponent
    if kernel.curved:
        if len(kernel.curved) > 1 or kernel.edges or exponent:
            raise unfit()
        return _student(kernel, low, high)
    if len(kernel.edges) == 2 and not exponent:
        return _beta(kernel, low, high)
    if len(kernel.edges) == 1:
        return _gamma(kernel, low, high)
    if kernel.edges or not exponent.keys() <= {x, x * x}:
        raise unfit()
    return (_normal if x * x in exponent else _elementary)(kernel, low, high)


def _powers_in(polynomial: Formula, x: Variable) -> list[Formula]:
    if (found := coefficients(polynomial, x)) is None:
        raise unfit()
    return found


def _elementary(kernel: _Kernel, low: Formula, high: Formula) -> Formula:
    """A polynomial times exp(b x)."""
    x, b = kernel.x, together(kernel.exponent.get(kernel.x, ZERO))
    powers = _powers_in(kernel.polynomial, x)
    if b == 0:
        primitive = add(multiply([c, power(x, k + 1), ONE / (k + 1)]) for k, c in enumerate(powers))
    elif sign_of(b) is None and any(variable.whole for variable in b.free):
        raise unfit()
    else:
        terms = [kernel.polynomial / b]
        for _ in powers[1:]:
            terms.append(-slope(terms[-1], x) / b)
        primitive = add(terms) * exp(b * x)

    def at(limit: Formula) -> Formula:
        if type(limit) is not Extended:
            return substitute(primitive, {x: limit})
        require_positive(-b if limit is INF else b)
        return ZERO

    return at(high) - at(low)


def _normal(kernel: _Kernel, low: Formula, high: Formula) -> Formula:
    x, z = kernel.x, Variable()
    precision, b = require_positive(together(-2 * kernel.exponent[x * x])), kernel.exponent.get(x, ZERO)
    centre, sd = expanded(b / precision), power(precision, -HALF)
    if low is NEG_INF and high is INF and isinstance(sd, Node):
        raise unfit()  # the rule for several normal variables also checks that the odd moments exist
    powers = _powers_in(substitute(kernel.polynomial, {x: centre + sd * z}), z)
    ends = [limit if type(limit) is Extended else (limit - centre) / sd for limit in (low, high)]
    total = add(map(multiply, zip(powers, normal_moments(len(powers), *ends), strict=True)))
    return multiply([total, sd, exp(expanded(b * centre * HALF))])


def _gamma(kernel: _Kernel, low: Formula, high: Formula) -> Formula:
    """t^(a - 1) exp(-rate t^p), where t is the distance from the edge. The exponential may be missing."""
    (edge,), t = kernel.edges, Variable(0)
    point, ends = edge.root + t * edge.direction, [edge.distance(limit) for limit in (low, high)[:: edge.direction]]
    exponent = expand(kernel.in_terms_of(assembled(kernel.exponent), point, [t]), frozenset([t]))
    constant, polynomial = exp(exponent.pop(CONSTANT, ZERO)), kernel.in_terms_of(kernel.polynomial, point, [t])
    if not exponent:
        return constant * means_under(Standard(power_mass, *ends), polynomial, {t: edge.exponent + 1})
    (key, weight), *others = exponent.items()
    (base, p), *more = factors_of(key)[1]
    if others or more or base is not t:
        raise unfit()
    mass = gamma_mass(require_positive(together(-weight)), p)
    return constant * means_under(Standard(mass, *ends), polynomial, {t: edge.exponent + 1})


def _odds(near: Formula, far: Formula) -> Formula:
    return INF if far == 0 or near is INF else near / far


def _beta(kernel: _Kernel, low: Formula, high: Formula) -> Formula:
    """Edges that face each other make a beta kernel. Two that face one way make that of a beta variable's odds."""
    t, rest = Variable(0), Variable(0)  # they sum to 1
    first, second = kernel.edges
    facing = first.direction != second.direction
    if first.direction < 0 if facing else sign_of((first.root - second.root) * first.direction) == -1:
        kernel.edges.reverse()
        first, second = kernel.edges
    width = expanded(second.root - first.root if facing else (first.root - second.root) * first.direction)
    width = width if facing and isinstance(width, Node) else require_positive(width)
    limits = (low, high)[:: first.direction]
    ends = [_odds(first.distance(limit), second.distance(limit) if facing else width) for limit in limits]
    distances = [width * t, width * rest] if facing else [width * t / rest, width / rest]
    polynomial = kernel.in_terms_of(kernel.polynomial, first.root + distances[0] * first.direction, distances)
    total = first.exponent + second.exponent
    shapes = {t: first.exponent + 1, rest: second.exponent + 1 if facing else -total - 1}
    return power(width, total + 1) * means_under(Standard(beta_mass, *ends), polynomial, shapes)


def _student(kernel: _Kernel, low: Formula, high: Formula) -> Formula:
    """A power of a quadratic that has no zero."""
    ((base, exponent),) = kernel.curved.items()
    if len(parabola := coefficients(base, kernel.x, 2) or []) != 3:
        raise unfit()
    c, b, a = parabola
    centre = expanded(-b / (2 * require_positive(a)))
    least = require_positive(expanded(c + b * centre * HALF))
    scale, z, whole = power(least / a, HALF), Variable(), Variable(1)  # whole is 1 + z^2
    polynomial = substitute(kernel.polynomial, {base: least * whole, kernel.x: centre + scale * z})
    ends = [limit if type(limit) is Extended else (limit - centre) / scale for limit in (low, high)]
    parts = [
        means_under(Standard(student_mass(degree), *ends), part, {whole: exponent})
        for degree, part in enumerate(_powers_in(polynomial, z))
        if differs(part)
    ]
    if low is NEG_INF and high is INF and isinstance(scale, Node) and len(_powers_in(polynomial, z)) > 1:
        raise unfit()  # the odd moments would cancel, whether or not they exist in the other variables
    return multiply([add(parts), scale, power(least, exponent)])


def _by_substitution(formula: Formula, x: Variable, low: Formula, high: Formula) -> Formula:
    """In the logarithm of a positive variable, as for a log-normal, or in a power of it, as for a Burr."""
    if x.low is None or x.low < 0 or isinstance(x, _Substituted):
        raise unfit()
    nodes = list(walk(formula))
    squared = [base for node in nodes for base, e in factors_of(node)[1] if type(base) is not Exp and e == 2]
    terms = [term for node in nodes if type(node) is Sum for term in node.args]
    powers = [e for term in terms for base, e in factors_of(term)[1] if base is x and e != 1]
    if squared and log(x) in walk(*squared):
        t = _Substituted()
        point, ends = exp(t), [log(limit) for limit in (low, high)]
    elif powers and powers[0] > 0:
        t = _Substituted(0)
        point, ends = power(t, 1 / powers[0]), [power(limit, powers[0]) for limit in (low, high)]
    else:
        raise unfit()
    coefficient, factors = factors_of(substitute(formula, {x: point}) * slope(point, t))
    outer = [pair for pair in factors if t not in pair[0].free]
    return multiply([coefficient, product_of(outer), definite([p for p in factors if p not in outer], t, *ends)])


class _Substituted(Variable):
    """One that is not replaced again."""
