"""Two kinds of event for normal variables that come down to one integral: a box, and a quadratic form."""

from collections.abc import Callable
from itertools import combinations, product
from typing import NamedTuple

import mpmath
import numpy as np
from flint import acb, arb

from conjref.arithmetic import Array, Number, fn, to_ball
from conjref.integrate import integrate
from conjref.model import POSITIVE
from conjref.reduction.attempt import attempt
from conjref.reduction.forms import Quadratic, is_definite, ordered, quadratic, sign_of, snapped
from conjref.reduction.rules.normal import unbounded
from conjref.reduction.terms import Step, Term
from conjref.reduction.variables import is_single
from conjref.symbolic.algebra import Exp, Variable, add, exp, multiply, power
from conjref.symbolic.functions import ERFC, LOGGAMMA
from conjref.symbolic.matrices import scalar_multiple
from conjref.symbolic.nodes import Formula
from conjref.symbolic.numbers import HALF, ZERO, differs
from conjref.symbolic.work import spend

_BOX_SIZE = 3
_LEAN = 0.375  # of the path of inversion from the vertical: enough to damp it, and well short of 45 degrees
_NODE_WORK = 40


def _normal_cdf(z: Formula) -> Formula:
    return ERFC(-z / fn.sqrt(2)) * HALF


def box(term: Term) -> Step | None:
    """Three correlated normal variables between bounds, whose precision may be a multiple of another variable."""
    bounded = [x for x in ordered(term.continuous) if is_single(x) and (x.low is not None or x.high is not None)]
    exponent = next((base.args[0] for base, _ in term.factors if type(base) is Exp), ZERO)
    variables = [x for x in bounded if (own := quadratic(exponent, [x])) and differs(own.a[0, 0])]
    if len(variables) != _BOX_SIZE:
        return None
    factors, conditions, rest = term.parted(variables)
    if conditions or len(factors) != 1 or not (form := quadratic(exponent, variables)):
        return None
    if not (multiple := scalar_multiple(np.vstack([form.a, form.b]))) or not (sign := sign_of(multiple[0])):
        return None
    scale, numbers = multiple[0] * sign, multiple[1] * sign
    if not is_definite(precision := numbers[:-1] * -2):
        return None
    centre, peak = Quadratic(numbers[:-1], numbers[-1], ZERO).vertex()
    covariance, t = fn.inverse(precision), Variable(0, 1)
    sds = np.array([power(v, HALF) for v in covariance.diagonal()], dtype=object)
    orthants = []
    for corner in product(*map(_half_lines, variables)):
        weights, signs, ends = (np.array(column, dtype=object) for column in zip(*corner, strict=True))
        limits = [snapped(z) * power(scale, HALF) for z in (ends - centre) * signs / sds]
        orthants.append(_orthant(limits, covariance * np.outer(signs / sds, signs / sds), t) * weights.prod())
    mass = exp(form.c + peak * scale) * power(2 * fn.pi() / scale, 3 * HALF) * power(fn.det(precision), -HALF)
    return Step(term.step(multiply([rest, mass, add(orthants)]), variables, [t]))


def _half_lines(x: Variable) -> list[tuple[int, int, Number]]:
    """A variable's range as a weighted sum of the sets where sign * (x - end) is negative."""
    if x.high is None:
        return [(1, -1, x.low)]
    return [(1, 1, x.high)] if x.low is None else [(1, 1, x.high), (-1, 1, x.low)]


def _orthant(h: list[Formula], correlation: Array, t: Variable) -> Formula:
    """What integrates over t to P(Z < h): Plackett's derivative along the correlations t R, from independence."""
    terms = [multiply(map(_normal_cdf, h))]
    for i, j in combinations(range(_BOX_SIZE), 2):
        k = _BOX_SIZE - i - j
        r, ri, rj = (snapped(correlation[place]) * t for place in ((i, j), (i, k), (j, k)))
        spare = 1 - r * r
        density = (
            exp((h[i] * h[j] * r * 2 - h[i] * h[i] - h[j] * h[j]) / (2 * spare)) * power(spare, -HALF) / (2 * fn.pi())
        )
        gap = h[k] * spare - h[i] * (ri - r * rj) - h[j] * (rj - r * ri)
        volume = spare - ri * ri - rj * rj + 2 * r * ri * rj
        terms.append(multiply([snapped(correlation[i, j]), density, _normal_cdf(gap * power(spare * volume, -HALF))]))
    return add(terms)


class _Diagonal(NamedTuple):
    """The sum of weight z^2 + slope z over independent standard normal variables, plus the offset."""

    weights: list[Number]
    slopes: list[Number]
    offset: Number


def quadratic_form(term: Term) -> Step | None:
    """The probability that a quadratic form of a normal or t vector is positive."""
    real = unbounded(term)
    factors, conditions, rest = term.parted(real)
    if len(real) < 2 or len(factors) != 1 or len(conditions) != 1 or not term.is_numeric:
        return None
    (base, exponent), size = factors[0], len(real)
    is_normal = type(base) is Exp
    kernel, event = quadratic(-base.args[0] if is_normal else base, real), quadratic(conditions[0], real)
    if not (kernel and event and base.free | conditions[0].free <= set(real) and is_definite(kernel.a)):
        return None
    centre, least = kernel.vertex()
    shape = None if is_normal else -exponent - size * HALF  # of the gamma variable that divides a t vector
    if shape is not None and not (shape > 0 and least > 0):
        return None
    form = _diagonal(kernel.a * 2, Quadratic(event.a, event.b + event.a @ centre * 2, event.at(list(centre))))
    mass = power(fn.pi(), size * HALF) * power(fn.det(kernel.a), -HALF)
    if shape is None:
        return Step(term.step(rest * mass * exp(-least) * _positive_share(form, lambda k: k, None), real))
    mass *= exp(LOGGAMMA(shape) - LOGGAMMA(-exponent)) * power(least, -shape)
    return Step(term.step(rest * mass * _positive_share(form, lambda k: (1 - k / least).log() * -shape, least), real))


def _diagonal(precision: Array, event: Quadratic) -> _Diagonal:
    context = mpmath.MPContext()
    context.prec = fn.bits + 40

    def matrix(array: Array) -> mpmath.matrix:
        return context.matrix([[context.ldexp(*map(int, arb(x).mid().man_exp())) for x in row] for row in array])

    spend(400 * len(precision) ** 3)
    root = context.cholesky(matrix(fn.inverse(precision)), tol=0)
    weights, axes = context.eigsy(root.T * matrix(event.a) * root)
    columns = [[to_ball(x) for x in column] for column in (weights, matrix(event.b[None, :]) * root * axes)]
    rounded = [[fn.widen(x, max(map(abs, own)) * arb(2) ** (20 - fn.bits)) for x in own] for own in columns]
    weights, slopes = ([ZERO if x.contains(0) else x for x in own] for own in rounded)
    return _Diagonal(weights, slopes, event.c)


def _positive_share(form: _Diagonal, log_mixed: Callable[[acb], acb], most: Number | None) -> Number:
    """By inverting the moment generating function along a ray from its saddle point, so a tiny share keeps its digits.

    The offset and slopes contribute exp(k), or for a t vector its mean exp(log_mixed(k)), which needs k < `most`.
    """
    pairs = list(zip(form.weights, form.slopes, strict=True))

    def cumulant(s: acb) -> acb:
        return sum((b * b * s * s / (2 - 4 * w * s) for w, b in pairs), s * form.offset)

    def log_height(s: acb) -> acb:
        spend(_NODE_WORK * len(pairs))
        return log_mixed(cumulant(s)) - sum((1 - 2 * w * s).log() for w, _ in pairs) / 2 - s.log()

    def allowed(s: arb) -> bool:
        return all(2 * w * s < 1 for w, _ in pairs) and (most is None or cumulant(acb(s)).real < most)

    drift = form.offset - sum(b * b / (4 * w) for w, b in pairs if differs(w))
    if all(w < 0 or (w == 0 and b == 0) for w, b in pairs) and snapped(drift) <= 0:
        return ZERO
    start = _lowest(lambda s: log_height(acb(s)).real, allowed)
    direction = acb(0 if most is not None or fn.is_zero(drift) else -_LEAN * fn.sign(drift), 1)

    def log_at(t: arb) -> acb:
        return log_height(direction * t * start + start) + direction.log()

    found = integrate(lambda t: log_at(t).real, POSITIVE, lambda t: [log_at(t).imag.sin()], digits=attempt().digits)
    return fn.exp(found.log_mass) * found.means[0] * start / fn.pi()


def _lowest(height: Callable[[arb], arb], allowed: Callable[[arb], bool]) -> arb:
    """Roughly where a convex function is lowest on the positive numbers that are allowed."""
    s, factor = arb(1), arb(2)
    while not allowed(s):
        s /= 4
    for _ in range(fn.bits * 4):
        moves = [x for x in ((s * factor).mid(), (s / factor).mid()) if allowed(x) and height(x) < height(s) - 0.01]
        if not moves and allowed(s * factor) and height(s * factor) < height(s) + 1:
            break
        s, factor = (moves[0], factor) if moves else (s, factor.sqrt().mid())
    return s
