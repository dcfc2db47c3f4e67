"""Where a function is highest. On a line, every level point is found; in several dimensions, structure must show that
there is only one."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from flint import arb, fmpq

from conjcheck.audit.context import NotUnique
from conjcheck.audit.densities.definedness import recorded
from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, fn
from conjref.errors import NotConverged
from conjref.model import Domain, Integers
from conjref.numerics.bounds import limit_of, segments, singular_ends
from conjref.numerics.charts import unconstrained
from conjref.numerics.crossings import Piece, pieces, zeros
from conjref.numerics.maxima import newton_ascent
from conjref.reduction.attempt import attempt
from conjref.reduction.variables import count_of, points_of, space_of
from conjref.symbolic.algebra import Log, Variable, factors_of, log, substitute
from conjref.symbolic.calculus import CONSTANT, expand, is_polynomial, slope
from conjref.symbolic.matrices import Entry, InverseEntry, LogDet
from conjref.symbolic.nodes import Formula, Node, variables_of
from conjref.symbolic.numbers import NoValue, Opaque
from conjref.symbolic.work import spend

Function = Callable[[Any], Number]
Candidate = tuple[Any, Number]  # a point and the height there
_FEW_POINTS, _MOST_POINTS = 200, 5_000


def highest(f: Function, domain: Domain, *, one_peak: bool = False) -> Any:
    """An end of the domain, if the function rises all the way to it. Raises NotUnique for a tie."""
    count = count_of(domain)
    if count is not None and count <= (_FEW_POINTS if isinstance(domain, Integers) else _MOST_POINTS):
        return _top([(point, f(point)) for point in points_of(domain)])
    point, variables, inside = space = space_of(domain)
    if inside != 1 or (len(variables) > 1 and any(x.whole for x in variables)):
        raise NotConverged("there are too many vectors of counts to try them all")
    if not variables_of(formula := recorded(f, space)) <= set(variables):
        raise Opaque("a highest point cannot be sought inside an integral")
    if len(variables) > 1:
        return _only_peak(f, domain, formula, known=one_peak)
    (x,) = variables
    best = _top(_among_integers(formula, x) if x.whole else _on_interval(formula, x))
    best = best if type(best) is Extended else fn.estimate(best, 0)
    return best if point is x else np.frompyfunc(lambda entry: substitute(entry, {x: best}), 1, 1)(point)


def _top(candidates: list[Candidate]) -> Any:
    if any(isinstance(height, Node) for _, height in candidates):
        raise Opaque("a highest point cannot be sought inside an integral")
    candidates = [(x, height) for x, height in candidates if height is not UNDEFINED]
    if not candidates:
        raise NoValue("a function has no value where its highest point is sought")
    best, top = candidates[0]
    for x, height in candidates:
        best, top = (x, height) if height is not top and (top is NEG_INF or height > top) else (best, top)
    if any(not height < top and not _is_same(x, best) for x, height in candidates):
        raise NotUnique("the highest point is not unique")
    return best


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (isinstance(a, fmpq | arb) and isinstance(b, fmpq | arb) and fn.is_zero(a - b))


def _level_points(piece: Piece) -> list[Number]:
    x, formula = piece
    return zeros(slope(formula, x), x, x.low, x.high) if isinstance(formula, Node) else []


def _at_end(piece: Piece, side: int) -> Candidate:
    """The limit from inside."""
    x, formula = piece
    end = (x.low, x.high)[side]
    place = (NEG_INF, INF)[side] if end is None else end
    if not isinstance(formula, Node) or not singular_ends(formula, x, x.low, x.high)[side]:
        return place, substitute(formula, {x: end})
    ray = segments(x.low, x.high)[side]
    return place, limit_of(ray.along(formula, x), ray.u, attempt().digits)


def _on_interval(formula: Formula, x: Variable) -> list[Candidate]:
    found: list[Candidate] = []
    for piece in pieces(formula, x, x.low, x.high):
        found += [_at_end(piece, side) for side in (0, 1)]
        found += [(point, substitute(piece.formula, {piece.x: point})) for point in _level_points(piece)]
        if type(piece.x.low) is fmpq and piece.x.low != x.low:
            with suppress(NoValue):
                found.append((piece.x.low, substitute(formula, {x: piece.x.low})))
    return found


def _among_integers(formula: Formula, k: Variable) -> list[Candidate]:
    """Between its level points a function is monotone, so only the whole numbers beside them can be highest."""
    x = Variable(k.low, k.high)
    parts = pieces(substitute(formula, {k: x}), x, x.low, x.high)
    marks = [mark for piece in parts for mark in (piece.x.low, *_level_points(piece), piece.x.high) if mark is not None]
    near = sorted({fn.floor(fn.middle(mark)) + step for mark in marks for step in (-1, 0, 1, 2)})
    found = [
        (fmpq(j), substitute(formula, {k: fmpq(j)})) for j in near if j >= k.low and (k.high is None or j <= k.high)
    ]
    return [*found, _at_end(parts[-1], 1)] if k.high is None else found


def _only_peak(f: Function, domain: Domain, formula: Formula, *, known: bool) -> Any:
    forms = [formula, log(formula)] if isinstance(formula, Node) and formula.range.low >= 0 else [formula]
    if not known and not any(isinstance(form, Node) and (_is_concave(form) or _is_conjugate(form)) for form in forms):
        raise NotConverged("a function of several variables is not shown to have only one peak")
    chart = unconstrained(domain)

    def height(u: Any) -> Number:
        spend(10 * chart.size)
        return f(chart.point(u))

    start = np.array([arb(0)] * chart.size, dtype=object)
    return chart.point(newton_ascent(height, start, attempt().digits + 3))


def _is_concave(formula: Formula) -> bool:
    """Whether it is a quadratic, a multiple of the log of one, or a sum of linear terms and concave logarithms."""
    own = formula.free
    if is_polynomial(formula, own, 2):
        return True  # one that has a peak is concave
    parts = {key: c for key, c in expand(formula, own).items() if key is not CONSTANT}
    if len(parts) == 1 and type(only := next(iter(parts))) is Log:
        return is_polynomial(only.args[0], own, 2)

    def is_concave(key: Formula, c: Number) -> bool:
        if type(key) is Log or type(key) is LogDet:
            return bool(c > 0) and (type(key) is LogDet or is_polynomial(key.args[0], own, 1))
        return isinstance(key, Variable) or (bool(c < 0) and any(key is x * log(x) for x in key.free if x.low == 0))

    return all(is_concave(key, c) for key, c in parts.items())


def _is_conjugate(formula: Formula) -> bool:
    """Whether it is c log(t) + t q(x), for a quadratic q and a power t of a scale, or the same with a matrix."""
    real = frozenset(x for x in formula.free if x.low is None and x.high is None and not isinstance(x, Entry))
    scales = set()
    for key in expand(formula, formula.free):
        is_log_of_scale = type(key) is Log and isinstance(key.args[0], Variable) and key.args[0] not in real
        if key is CONSTANT or type(key) is LogDet or is_log_of_scale:
            continue
        own = [(base, exponent) for base, exponent in factors_of(key)[1] if base not in real]
        if len(own) != 1 or not is_polynomial(key, real, 2):
            return False
        base, exponent = own[0]
        if not isinstance(base, Variable | InverseEntry) or (isinstance(base, Entry | InverseEntry) and exponent != 1):
            return False
        scales.add((type(base), id(base.matrix)) if isinstance(base, Entry | InverseEntry) else (base, str(exponent)))
    return len(scales) == 1
