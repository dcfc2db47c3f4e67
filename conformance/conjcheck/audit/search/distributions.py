"""Whether two distributions are the same.

By Bayes' rule, equal distributions have one support, and kernels in a constant ratio. Points at which the ratio
differs refute that. To confirm it takes the structure of the two kernels, or an integral that sees all their mass.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, pairwise
from typing import Any

from flint import fmpq

from conjcheck.audit.densities.distributions import Distribution, Stated, conformed
from conjcheck.audit.densities.integrals import integral
from conjcheck.audit.densities.variables import Derived
from conjcheck.audit.search.comparison import Gap, Precision
from conjcheck.audit.search.regimes import GENERIC, MIXED, Picker
from conjcheck.audit.values import entries, finite, radius, refilled, shown
from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, exact, fn, to_float, to_text
from conjref.caching import cached_property
from conjref.errors import Divergent, Imprecise, NotCertified, NotConverged
from conjref.model import Circle, Domain, Integers, Interval
from conjref.numerics.crossings import inside, zeros
from conjref.reduction.attempt import attempt
from conjref.reduction.forms import ordered, quadratic, without_idle_branches
from conjref.reduction.nodes import Dirac, Pending
from conjref.reduction.variables import Space, is_single, space_of
from conjref.symbolic.algebra import Branch, Exp, Log, Product, Sum, Variable, add, exp, multiply, substitute
from conjref.symbolic.calculus import is_polynomial
from conjref.symbolic.functions import LOGGAMMA, Apply, Maximum
from conjref.symbolic.matrices import InverseEntry, LogDet
from conjref.symbolic.nodes import Formula, Node, variables_of, walk
from conjref.symbolic.numbers import HALF, ONE, ZERO, NoValue, Opaque

_SHARES = (fmpq(2, 3), fmpq(1, 4), fmpq(4, 5), fmpq(97, 100), fmpq(1, 1001), fmpq(1000, 1001))
_WHOLE_STEPS = (4, 5, 7, 12, 37, 1000)
_EVERY_WHOLE = 64  # so few whole numbers are all tried
_MOST_VERTICES, _MOST_QUADRATICS = 12, 200


class _Kernel:
    """A distribution's log kernel, as a formula in a point of its support where it can be recorded."""

    def __init__(self, d: Distribution) -> None:
        self.d = d
        self.space: Space | None = None
        self.formula: Formula = None
        with suppress(Opaque):
            space = space_of(d.support)
            self.space, self.formula = space, without_idle_branches(d.log_kernel(space.point))

    @property
    def is_explicit(self) -> bool:
        return self.space is not None and not any(isinstance(node, Pending | Dirac) for node in walk(self.formula))

    def at(self, x: Any) -> Number:
        """The formula serves at points strictly inside the support."""
        x = conformed(x, self.d.support)
        if self.space and self.is_explicit and not self.d.support.discrete:
            values = {
                v: entry
                for v, entry in zip(entries(self.space.point), entries(x), strict=True)
                if isinstance(v, Variable)
            }
            is_inside = all(Interval(v.low, v.high).contains(entry) for v, entry in values.items())
            if is_inside and self.d.support.contains(x):
                with suppress(NoValue):
                    return substitute(self.formula, values)
        return self.d.log_height(x)

    def breaks(self) -> list[Number]:
        """Of a density on a line."""
        return self._switch_zeros or []

    @cached_property
    def _switch_zeros(self) -> list[Number] | None:
        """None if they could not be found."""
        if self.space is None or len(self.space.variables) != 1:
            return None
        x = self.space.variables[0]
        with suppress(NoValue, NotConverged):
            return [zero for switch in self._switches() for zero in zeros(switch, x, x.low, x.high)]
        return None

    def _switches(self) -> Iterator[Formula]:
        for node in walk(self.formula):
            if type(node) is Branch:
                yield node.args[0]
            elif type(node) is Maximum:
                yield from (a - b for a, b in combinations(node.args, 2))

    def beside_breaks(self) -> Iterator[Any]:
        """In several dimensions, points on each side of a break, found along the axes."""
        if self.space is None or not all(is_single(x) and not x.whole for x in self.space.variables):
            return
        start = {x: inside(x.low, x.high) for x in self.space.variables}
        for switch in self._switches():
            for x in ordered(variables_of(switch))[:2]:
                others = {y: value for y, value in start.items() if y is not x}
                with suppress(NoValue, NotConverged):
                    ends = [x.low, *zeros(substitute(switch, others), x, x.low, x.high), x.high]
                    yield from (self._point(others | {x: _exactly(inside(*piece))}) for piece in pairwise(ends))

    def _point(self, values: dict[Variable, Number]) -> Any:
        assert self.space
        return refilled(self.space.point, [substitute(entry, values) for entry in entries(self.space.point)])

    def vertices(self) -> Iterator[Any]:
        """The points where a quadratic inside the formula is level, since a peak may stand there."""
        if self.space is None or not all(is_single(x) and not x.whole for x in self.space.variables):
            return
        seen: set[Node] = set()
        for node in walk(self.formula):
            inner = node.args[0] if type(node) in (Exp, Log) else node if type(node) is Sum else None
            if (
                inner is None
                or inner in seen
                or not inner.free <= set(self.space.variables)
                or len(seen) > _MOST_QUADRATICS
            ):
                continue
            seen.add(inner)
            variables = list(self.space.variables)
            if len(inner.free) == len(variables) and (form := quadratic(inner, variables)) and abs(fn.det(form.a)) > 0:
                values = {x: _exactly(entry) for x, entry in zip(variables, form.vertex()[0], strict=True)}
                if all(Interval(x.low, x.high).contains(value) for x, value in values.items()):
                    yield self._point(values)

    @property
    def is_plain(self) -> bool:
        """Whether it is made of polynomials, and of logarithms and powers of quadratics, which hide nothing between
        their breaks and vertices."""
        if not self.is_explicit:
            return False
        branches = [node for node in walk(self.formula) if type(node) is Branch]
        if branches and (len(self.formula.free) > 1 or self._switch_zeros is None):
            return False
        parts = [substitute(part, dict.fromkeys(branches, ONE)) for node in branches for part in node.args[1:]]
        return all(map(_is_plain, walk(substitute(self.formula, dict.fromkeys(branches, ONE)), *parts)))


def _is_plain(node: Any) -> bool:
    if type(node) is Product:
        pairs = zip(node.args, node.exponents, strict=True)
        return all(isinstance(base, Variable) or (type(e) is fmpq and e.q == 1 and e > 0) for base, e in pairs)
    if type(node) is Log:
        real = frozenset(x for x in node.free if is_single(x))
        return is_polynomial(node.args[0], real, 2 if len(real) == 1 else 2 * len(real))
    if type(node) is Apply:
        return node.function is LOGGAMMA and is_polynomial(node.args[0], node.free, 1)
    return isinstance(node, Variable | Sum | LogDet | InverseEntry)


def _exactly(x: Number) -> Number:
    return x if type(x) is fmpq else fn.middle(x)


def between_distributions(p: Distribution, q: Distribution, precision: Precision, *, proper: bool = True) -> Gap | None:
    """Unless they must be `proper`, the ratio of the kernels is all that is asked."""
    if p.support.discrete != q.support.discrete:
        kinds = ["discrete" if d.support.discrete else "continuous" for d in (p, q)]
        return Gap(kinds[0], kinds[1], "the kinds of distribution")
    if Circle() in (p.support, q.support) and Derived in (type(p), type(q)):
        raise NotConverged("a formula of random variables is not wrapped around the circle")
    if Circle() in (p.support, q.support) and not (_one_turn(p.support) and _one_turn(q.support)):
        return Gap(str(p.support), str(q.support), "the supports")
    kernels = [_Kernel(p), _Kernel(q)]
    points = [conformed(x, p.support) for x in _test_points(kernels)]
    base, gap = _at_points(kernels, points, precision)
    if gap:
        return gap
    is_plain = all(kernel.is_plain for kernel in kernels) or _is_all_tried(p.support, q.support)
    is_direct = p.normalised and q.normalised
    needs_masses = proper and not is_direct and not (is_plain and (p.trusted or q.trusted))
    if needs_masses and (gap := _densities(p, q, [base], precision, needed=True)):
        return gap
    return None if is_plain else _by_masses(kernels, base, precision)


def _at_points(kernels: list[_Kernel], points: list[Any], precision: Precision) -> tuple[Any, Gap | None]:
    """The highest of the points, and a gap if the ratio of the kernels is not the same at them all."""
    p, q = (kernel.d for kernel in kernels)
    heights = []
    for x in points:
        with suppress(Imprecise):  # at a break
            heights.append((x, *(kernel.at(x) for kernel in kernels)))
    within_reach = [row for row in heights if INF not in map(radius, row[1:])]  # exp(-exp(1000)) is not
    heights = within_reach if 2 * len(within_reach) > len(heights) else heights
    if 2 * len(heights) < len(points):
        raise Imprecise("a density could not be worked out")
    heights.sort(key=lambda row: -to_float(row[1]) if radius(row[1]) is not INF else 0)  # a gap is shown at the mass
    base = None
    for x, a, b in heights:
        if (a is NEG_INF and b is NEG_INF) or any(h is INF or h is UNDEFINED for h in (a, b)):
            continue
        if Extended in (type(finite(a)), type(finite(b))):
            return x, _densities(p, q, [x], precision) or Gap(fn.exp(a), fn.exp(b), f"the kernels at {shown(x)}")
        base = base or ((x, ZERO, ZERO) if p.normalised and q.normalised else (x, a, b))
        if precision.sign(a - base[1], b - base[2], ONE):
            ratios = f"the densities at {shown(x)} over those at {shown(base[0])}"
            return x, _densities(p, q, [base[0], x], precision) or Gap(fn.exp(a - base[1]), fn.exp(b - base[2]), ratios)
    if base is None:
        raise NoValue("the densities are zero or infinite wherever they were tried")
    return base[0], None


def _by_masses(kernels: list[_Kernel], base: Any, precision: Precision) -> Gap | None:
    """Integrals that are bounded everywhere show any mass that one density has and the other lacks.

    A density that holds an integral or a limit cannot be bounded. It is smooth, and is accepted if it is normalised
    and agrees with the other at every point tried, which leaves no mass for it to have elsewhere.
    """
    p, q = (kernel.d for kernel in kernels)
    if not all(kernel.is_explicit for kernel in kernels):
        if any(isinstance(kernel.d, Stated) and not kernel.is_explicit for kernel in kernels):
            raise NotConverged("a density that is written out cannot be bounded, so it cannot be compared")
        return _densities(p, q, [base], precision, needed=True)
    space = kernels[0].space
    assert space
    gap = add([kernels[0].formula, -q.log_height(space.point)])
    if not isinstance(gap, Node):
        return None
    masses = [_mass(p), _mass(q)]
    if any(type(mass) is Extended for mass in masses):
        raise NotConverged("kernels that have no finite integral cannot be compared everywhere")
    if found := _densities(p, q, [base], precision, needed=True) or _by_products(p, q, masses, precision):
        return found
    if len(space.variables) > 1 and not gap.smooth:
        raise NotConverged("densities that branch in several dimensions cannot be compared everywhere")
    return None


def _mass(d: Distribution) -> Number:
    return integral(lambda x: exp(d.log_kernel(x)), d.support)


def _by_products(p: Distribution, q: Distribution, masses: list[Number], precision: Precision) -> Gap | None:
    """The integral of (p - q)^2 is zero only if they are equal. Where it is infinite, that of their roots serves."""

    def product(a: Distribution, b: Distribution, power: Number = ONE) -> Number:
        return integral(lambda x: exp(multiply([add([a.log_kernel(x), b.log_height(x)]), power])), a.support)

    squares, cross = product(p, p) / masses[0] ** 2 + product(q, q) / masses[1] ** 2, product(p, q)
    if Extended in (type(squares), type(cross)):
        attempt().diverged = False
        overlap = product(p, q, HALF) / fn.sqrt(masses[0] * masses[1])
        compared = "the integral of the root of the densities' product, and what it is for equal ones"
        return Gap(overlap, ONE, compared) if precision.sign(overlap, ONE) else None
    if precision.sign(squares, cross := 2 * cross / (masses[0] * masses[1])):
        return Gap(squares, cross, "the integrals of the densities' squares, and of twice their product")
    return None


def _densities(
    p: Distribution, q: Distribution, points: list[Any], precision: Precision, needed: bool = False
) -> Gap | None:
    """The gap in the normalised densities, which is what a reader can check, where those are within reach."""
    with suppress(*(() if needed else (NotCertified,))):
        for x in points:
            try:
                a, b = p.logpdf(x), q.logpdf(x)
            except Divergent:
                if needed:
                    raise NoValue("the kernels are in proportion, but their integral diverges") from None
                raise
            if precision.sign(a, b, ONE):
                kind = "probabilities" if p.support.discrete else "densities"
                return Gap(fn.exp(a), fn.exp(b), f"the {kind} at {shown(x)}")
    return None


def _is_all_tried(*supports: Domain) -> bool:
    return all(
        isinstance(line, Integers)
        and line.low is not None
        and line.high is not None
        and line.high - line.low < _EVERY_WHOLE
        for line in supports
    )


def _test_points(kernels: list[_Kernel]) -> Iterator[Any]:
    supports = [kernel.d.support for kernel in kernels]
    vertices = {shown(x): x for kernel in kernels for x in kernel.vertices()}
    if not all(isinstance(support, Interval | Integers | Circle) for support in supports):
        yield from (Picker(f"point {k}", MIXED if k > 3 else GENERIC).pick(supports[k % 2]) for k in range(6))
        yield from list(vertices.values())[:_MOST_VERTICES]
        yield from (x for kernel in kernels for x in islice(kernel.beside_breaks(), _MOST_VERTICES))
        return
    lines = [line for line in supports if isinstance(line, Interval | Integers)] or [Interval(-3 * ONE, 3 * ONE)]
    ends = [end for line in lines for end in (line.low, line.high) if end is not None]
    marks = sorted([*(x for kernel in kernels for x in kernel.breaks()), *ends], key=fn.middle)
    if supports[0].discrete:
        first = fn.floor(fn.middle(marks[0])) if marks else 0
        near = {fn.floor(fn.middle(mark)) + step for mark in marks or [ZERO] for step in (0, 1, 2, 3, -1)}
        steps = range(fn.floor(max(ends)) - first) if _is_all_tried(*supports) else _WHOLE_STEPS
        yield from (fmpq(k) for k in sorted(near | {first + step for step in steps}, key=lambda k: (k < first, k)))
        return
    marks = [mark for k, mark in enumerate(marks) if k == 0 or mark > marks[k - 1]]
    for low, high in pairwise([None, *marks, None]):
        if len(lines) == len(supports) or (low is not None and high is not None):  # a density of angles repeats
            yield from (_rounded(inside(low, high, share), low, high) for share in _SHARES)
    yield from [x for x in vertices.values() if all(abs(x - mark) > 0 for mark in marks)][:_MOST_VERTICES]


def _one_turn(line: Domain) -> bool:
    if not isinstance(line, Interval):
        return isinstance(line, Circle)
    return line.low is not None and line.high is not None and fn.is_zero(line.high - line.low - 2 * fn.pi())


def _rounded(x: Number, low: Number, high: Number) -> Number:
    """The shortest decimal near `x` that is still well inside its piece."""
    for digits in (2, 3, 4, 8, 16):
        near = exact(to_text(x, digits)) if fmpq(1, 10**300) < abs(x) < 10**300 else x
        if all(end is None or abs(near - x) < abs(x - end) / 4 for end in (low, high)):
            return near
    return x
