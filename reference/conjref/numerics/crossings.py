"""Every zero of a formula in an interval, and the pieces of an interval on which a formula is smooth."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq, fmpq_poly

from conjref.arithmetic import UNDEFINED, Number, fn
from conjref.errors import Imprecise, NotConverged
from conjref.numerics.bounds import FIRST_TAIL, Enclosure, Enclosures, Segment, further, next_tail, segments
from conjref.numerics.roots import positive_root
from conjref.symbolic.algebra import (
    Branch,
    Exp,
    Log,
    Product,
    Variable,
    branch,
    exp,
    factored,
    factors_of,
    known_sign,
    log,
    substitute,
    terms_of,
)
from conjref.symbolic.calculus import coefficients, slope
from conjref.symbolic.functions import FLOOR, Apply, Maximum, maximum
from conjref.symbolic.growth import Unsettled
from conjref.symbolic.nodes import Formula, Node, walk
from conjref.symbolic.numbers import HALF, ONE, Opaque, Outside, as_whole, raised
from conjref.symbolic.programs import Program
from conjref.symbolic.ranges import Range

_ORDINARY_SHARE = fmpq(563, 1009)
_STEADY = 8  # a zero is solved for once the slope around it varies by less than this factor
_MOST_PIECES = 1_000
_MOST_STEPS = 4_000  # ranges that are looked at in the search for one formula's zeros
_WAVERING_TAIL = 2**10  # a tail that has no sign by here is taken to have none


class Endless(NotConverged):
    """A formula may have infinitely many zeros or jumps."""


class Piece(NamedTuple):
    """A formula that is analytic between the bounds of its variable."""

    x: Variable
    formula: Formula


def inside(low: Number, high: Number, share: Number = _ORDINARY_SHARE) -> Number:
    """A point of an interval, for a share between 0 and 1. None is no bound."""
    if low is None:
        return 1 / (1 - share) - 1 / share if high is None else high - (1 - share) / share
    return low + (share / (1 - share) if high is None else (high - low) * share)


def pieces(formula: Formula, x: Variable, low: Number, high: Number) -> list[Piece]:
    """In rising order. Raises Outside if the formula has no value on one of them."""
    found: list[Piece] = []
    for a, b, part in _unbranched(formula, x, low, high):
        if part is UNDEFINED:
            raise Outside("a function has no value on a part of its variable's range")
        bases = list(_singular_bases(part))
        for first, last in _cut(a, b, [zero for base, _ in bases for zero in _zeros(base, x, a, b)]):
            if any(needs_sign and sign_at(base, x, inside(first, last)) < 0 for base, needs_sign in bases):
                raise Outside("a logarithm or a root is taken of a negative number")
            own = x if first is x.low and last is x.high else Variable(first, last)
            piece = Piece(own, substitute(part, {x: own}) if own is not x else part)
            is_smooth = not isinstance(piece.formula, Node) or piece.formula.smooth
            found += [piece] if is_smooth else pieces(piece.formula, own, first, last)
        if len(found) > _MOST_PIECES:
            raise NotConverged(f"a function has more than {_MOST_PIECES:,} jumps or kinks")
    return found


def sign_at(formula: Formula, x: Variable, point: Number) -> int:
    return known_sign(substitute(formula, {x: point})) or 0


def zeros(formula: Formula, x: Variable, low: Number, high: Number) -> list[Number]:
    """In rising order, the points inside an interval where a formula is zero, jumps or has a pole."""
    if (found := _solved(formula, x)) is None:
        parts = pieces(formula, x, low, high)
        found = [piece.x.low for piece in parts[1:]]
        found += [zero for own, part in parts for zero in _zeros(part, own, own.low, own.high)]
    return [a for a, _ in _cut(low, high, found)[1:]]


def _cut(low: Number, high: Number, points: list[Number]) -> list[tuple[Number, Number]]:
    ends = [low]
    for point in sorted(points, key=lambda point: point if type(point) is fmpq else point.mid()):
        if (ends[-1] is None or point > ends[-1]) and (high is None or point < high):
            ends.append(point)
    return list(pairwise([*ends, high]))


def _unbranched(formula: Formula, x: Variable, low: Number, high: Number) -> Iterator[tuple[Number, Number, Formula]]:
    if not isinstance(formula, Node) or formula.smooth:
        yield low, high, formula
        return
    options = [(node, switch) for node in reversed(list(walk(formula))) if (switch := _switch(node)) is not None]
    if not options:
        raise Opaque("a function holds an integral that cannot be bounded")
    node, switch = min(options, key=lambda option: _solved(option[1], x) is None)
    if type(node) is Apply:
        values = Program([switch], [x]).over(Range.between(low, high))[0]
        yield from _unbranched(substitute(formula, {node: _stairs(switch, values)}), x, low, high)
        return
    for a, b in _cut(low, high, zeros(switch, x, low, high)):
        sign = sign_at(switch, x, inside(a, b))
        chosen = node.args[2 + sign] if type(node) is Branch else maximum([node.args[sign < 0], *node.args[2:]])
        yield from _unbranched(substitute(formula, {node: chosen}), x, a, b)


def _switch(node: Node) -> Formula | None:
    """What decides a node that branches, unless that branches too."""
    if type(node) is Maximum:
        switch = node.args[0] - node.args[1]
    elif type(node) is Branch or (type(node) is Apply and node.function is FLOOR):
        switch = node.args[0]
    else:
        return None
    return switch if not isinstance(switch, Node) or switch.smooth else None


def _stairs(argument: Formula, values: Range) -> Formula:
    """The floor of an argument that stays in this range, as branches."""
    if not values.high - values.low < _MOST_PIECES:
        raise Endless("a function that rounds has too many jumps")

    def between(first: int, last: int) -> Formula:
        if first == last:
            return fmpq(first)
        above = between(middle := (first + last + 1) // 2, last)
        return branch(argument - middle, between(first, middle - 1), above, above)

    return between(fn.floor(values.low), fn.floor(values.high))


def _singular_bases(formula: Formula) -> Iterator[tuple[Formula, bool]]:
    """What makes a formula singular where it is zero, and whether it must be positive. Inner ones come first."""
    for node in walk(formula):
        if type(node) is Product:
            bases = [(base, as_whole(e) is None) for base, e in factors_of(node)[1] if not (as_whole(e) or 0) > 0]
        else:
            bases = (
                [(node.args[0], True)] if type(node) is Log or (type(node) is Apply and node.function.near_zero) else []
            )
        yield from ((base, needs_sign) for base, needs_sign in bases if known_sign(base) != 1)


def _solved(formula: Formula, x: Variable) -> list[Number] | None:
    """The real zeros and poles, where algebra gives them."""
    if not isinstance(formula, Node) or type(formula) is Exp:
        return []
    offset, terms = terms_of(formula := factored(formula))
    factors = factors_of(formula)[1]
    if factors != [(formula, ONE)]:
        found = [_solved(base, x) for base, _ in factors]
        return None if None in found else [zero for own in found if own for zero in own]
    if (polynomial := coefficients(formula, x)) is not None:
        return _roots(polynomial)
    if len(terms) == 1 and type(term := terms[0][0]) is Log:
        return _solved_together(term.args[0] - exp(-offset / terms[0][1]), term.args[0], x)
    if len(terms) == 1 and type(term) is Exp:
        return _solved(term.args[0] - log(level), x) if fn.sign(level := -offset / terms[0][1]) > 0 else []
    return None


def _solved_together(first: Formula, second: Formula, x: Variable) -> list[Number] | None:
    one, other = _solved(first, x), _solved(second, x)
    return None if one is None or other is None else [*one, *other]


def _roots(polynomial: list[Number]) -> list[Number] | None:
    if len(polynomial) == 1:
        return []
    if fn.is_zero(polynomial[-1]):
        raise Imprecise("a polynomial's leading coefficient cannot be told from zero")
    if len(polynomial) == 2:
        return [-polynomial[0] / polynomial[1]]
    if len(polynomial) == 3:
        c, b, a = polynomial
        if (discriminant := b * b - 4 * a * c) < 0:
            return []
        if fn.is_zero(discriminant):
            return [-b / (2 * a)]
        far = (b + raised(discriminant, HALF) * (-1 if b < 0 else 1)) / -2
        return [far / a, c / far]
    if not all(type(c) is fmpq for c in polynomial):
        return None
    found: list[Number] = []
    for factor, _ in fmpq_poly(polynomial).factor()[1]:
        own = _roots(factor.coeffs()) if factor.degree() < 3 else None
        found += [root.real for root, _ in factor.complex_roots() if root.imag == 0] if own is None else own
    return found


def _zeros(formula: Formula, x: Variable, low: Number, high: Number) -> list[Number]:
    """Of a formula that is analytic inside the interval."""
    if (found := _solved(formula, x)) is not None:
        return found
    if (factors := factors_of(factored(formula))[1]) != [(formula, ONE)]:
        return [zero for base, _ in factors for zero in _zeros(base, x, low, high)]
    return [zero for segment in segments(low, high) for zero in _on_segment(segment.along(formula, x), segment)]


def _on_segment(formula: Formula, segment: Segment) -> list[Number]:
    if not isinstance(formula, Node):
        return []
    last = _signed_from(formula, segment.u) if segment.is_ray else 1
    values, slopes = Enclosures(formula, segment.u), Enclosures(slope(formula, segment.u), segment.u)
    found: list[arb] = []
    waiting, narrowest = [(arb(0), arb(last))], arb(2) ** -(fn.bits // 2 - 10)
    for _ in range(_MOST_STEPS):
        if not waiting:
            return [segment.at(u) for u in _merged(found)]
        a, b = waiting.pop()
        if values.over(a, b).sign:
            continue
        middle, rate = ((a + b) / 2).mid(), slopes.over(a, b)
        if rate.sign and (rate.size < _STEADY * rate.absolute().low or not _may_cross(values.near(middle), a, b)):
            found += _only_zero(values.near(middle), a, b, rate)
        elif (rate * (Range(a, b) - middle) + values.near(middle).at(middle)).sign:
            continue
        elif b - a < narrowest:  # it touches zero
            found.append(a.union(b))
        else:
            waiting += [(middle, b), (a, middle)]
    raise Endless("the zeros of a function could not be told apart")


def _signed_from(formula: Formula, u: Variable) -> Number:
    start: Number = FIRST_TAIL
    try:
        while not (tail := next_tail(formula, u, start))[1].sign:
            start = further(tail[0])
            if start > _WAVERING_TAIL and not (tail[1].series and Range.of(tail[1].series[0][1]).sign):
                raise Endless("a function changes sign without end")
    except Unsettled as error:
        raise Endless(str(error)) from None
    return tail[0]


def _may_cross(values: Enclosure, a: arb, b: arb) -> bool:
    return not values.at(a) * values.at(b) > 0


def _only_zero(values: Enclosure, a: arb, b: arb, rate: Range) -> list[arb]:
    """That of a monotone function, if it has one."""
    ends = [values.at(a), values.at(b)]
    if not all(value.is_finite() for value in ends):
        raise Imprecise("a function could not be evaluated")
    for end, value in zip((a, b), ends, strict=True):
        distance = (value.abs_upper() / rate.absolute().low).upper()
        if value.contains(0) or distance < (b - a) * arb(2) ** -fn.bits:
            return [end + arb(0, distance)]
    if ends[0] * ends[1] > 0:
        return []
    odds = positive_root(lambda r: values.at(a + (b - a) * r / (1 + r)) * rate.sign, 1)
    return [a + (b - a) * odds / (1 + odds)]


def _merged(balls: list[arb]) -> list[arb]:
    merged: list[arb] = []
    for ball in balls:
        merged.append(merged.pop().union(ball) if merged and merged[-1].overlaps(ball) else ball)
    return merged
