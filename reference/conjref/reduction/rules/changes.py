"""Changes of variable that bring an integrand nearer to a standard form."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np
from flint import fmpq

from conjref.arithmetic import Array, fn
from conjref.reduction.forms import (
    Quadratic,
    is_definite,
    ordered,
    quadratic,
    sign_of,
    snapped,
    split_polynomial,
    with_polynomials,
)
from conjref.reduction.rules.normal import unbounded
from conjref.reduction.rules.standard import unfit
from conjref.reduction.terms import Irreducible, Term, is_multiplied_out
from conjref.reduction.variables import is_single, vanishes
from conjref.symbolic.algebra import (
    Exp,
    Sum,
    Variable,
    add,
    exp,
    factors_of,
    multiply,
    positive,
    power,
    substitute,
    terms_of,
)
from conjref.symbolic.calculus import expanded, is_polynomial
from conjref.symbolic.functions import LOGGAMMA
from conjref.symbolic.matrices import proportion
from conjref.symbolic.nodes import Formula, Node, variables_of, walk
from conjref.symbolic.numbers import HALF, ONE, ZERO, differs


def _easy_and_hard(term: Term, variables: frozenset[Variable]) -> tuple[Formula, Formula]:
    """The polynomial factors times the exponential of the quadratic terms, and everything else."""
    easy, hard = [factors_of(term.formula)[0]], []
    for base, exponent in term.factors:
        if type(base) is Exp:
            simple, others = split_polynomial(base.args[0], variables)
            easy.append(exp(simple))
            hard.append(exp(add(others)))
        else:
            is_easy = base.free.isdisjoint(variables) or (
                is_multiplied_out(exponent) and is_polynomial(base, variables)
            )
            (easy if is_easy else hard).append(power(base, exponent))
    return multiply(easy), multiply(hard)


def _cleaned(form: Quadratic) -> Quadratic:
    clean = np.frompyfunc(snapped, 1, 1)
    return Quadratic(clean(form.a), clean(form.b), form.c)


class _Line(NamedTuple):
    """A linear form of the real variables."""

    weights: Array
    offset: Formula = ZERO  # its part in the other variables

    @property
    def size(self) -> int:
        return sum(differs(weight) for weight in self.weights)


def _lines_in(hard: Formula, real: list[Variable], term: Term) -> tuple[list[_Line], bool]:
    """The forms through which a formula sees the real variables, and whether some are those of a quadratic."""
    parts: list[Formula] = []

    def noted(part: Formula) -> Formula:
        parts.append(part)
        return part

    with_polynomials(hard, frozenset(real), noted)
    lines, is_curved = [], False
    for part in parts:
        form = quadratic(part, real)
        assert form
        if not form.is_numeric:
            lines += [_Line(axis) for x, axis in zip(real, _identity(len(real)), strict=True) if x in part.free]
        elif any(form.a.flat):
            lines += map(_Line, (*form.a, form.b))
            is_curved = True
        else:
            others = variables_of(form.c)
            lines.append(
                _Line(form.b, form.c if others <= term.continuous and is_polynomial(form.c, others, 1) else ZERO)
            )
    return sorted(lines, key=lambda line: line.size), is_curved


def _identity(size: int) -> Array:
    return np.eye(size, dtype=object) * ONE


def to_linear_forms(term: Term, most: int) -> Term | None:
    """Make variables of the linear forms through which the hard factors see the real variables, if there are few."""
    real = unbounded(term)
    easy, hard = _easy_and_hard(term, frozenset(real))
    lines, is_curved = _lines_in(hard, real, term)
    chosen = {pivot: lines[k] for pivot, k in _independent_rows([line.weights for line in lines]).items()}
    is_fewer = len(chosen) < len(variables_of(hard) & set(real))
    is_tangled = any(line.size > 1 or isinstance(line.offset, Node) for line in chosen.values())
    if not chosen or not (is_fewer if is_curved else is_tangled and len(chosen) <= most):
        return None
    matrix, new = _identity(len(real)), np.array([Variable() for _ in real], dtype=object)
    targets = new.copy()
    for pivot, line in chosen.items():
        matrix[pivot], targets[pivot] = line.weights, new[pivot] - line.offset
    values = dict(zip(real, fn.inverse(matrix) @ targets, strict=True))
    everything = [*new, *ordered(term.continuous - set(real))]

    def changed(part: Formula) -> Formula:
        form = quadratic(moved := substitute(part, values), everything) or quadratic(moved, list(new))
        assert form
        return _cleaned(form).at(everything[: len(form.b)])

    formula = multiply(
        [substitute(easy, values), with_polynomials(hard, frozenset(real), changed), 1 / abs(fn.det(matrix))]
    )
    return term.step(formula, real, new)


def _independent_rows(rows: list[Array]) -> dict[int, int]:
    """By Gaussian elimination: for each pivot column, the row that was chosen for it."""
    chosen: dict[int, int] = {}
    reduced: dict[int, Array] = {}
    for k, row in enumerate(rows):
        for pivot, earlier in reduced.items():
            row = np.frompyfunc(snapped, 1, 1)(row - earlier * row[pivot])
        if (pivot := next((j for j, weight in enumerate(row) if fn.sign(snapped(weight))), -1)) >= 0:
            chosen[pivot], reduced[pivot] = k, row / row[pivot]
    return chosen


def to_radius(term: Term) -> Term | None:
    """Where real variables appear only through one definite quadratic form, its value is the only variable."""
    if len(real := unbounded(term)) < 2:
        return None
    r, shape = Variable(0), []

    def radial(part: Formula) -> Formula:
        form = quadratic(part, real)
        assert form
        scale = form.a[0, 0]
        ratios = [None] if scale == 0 else [proportion(entry, scale) for entry in (*form.a.flat, *form.b)]
        if any(ratio is None for ratio in ratios):
            raise unfit()
        own = Quadratic(
            np.array(ratios[: form.a.size], dtype=object).reshape(form.a.shape),
            np.array(ratios[form.a.size :], dtype=object),
            ZERO,
        )
        shape.append(own)
        if not is_definite(own.a) or not all(map(vanishes, (*(own.a - shape[0].a).flat, *(own.b - shape[0].b)))):
            raise unfit()
        return scale * r + expanded(form.c + scale * own.vertex()[1])

    try:
        formula = with_polynomials(term.formula, frozenset(real), radial)
    except Irreducible:
        return None
    if not shape:
        return None
    half = fmpq(len(real), 2)
    surface = power(fn.pi(), half) * exp(-LOGGAMMA(half)) * power(fn.det(shape[0].a), -HALF) * power(r, half - 1)
    return term.step(formula * surface, real, [r])


def to_scale_mixture(term: Term) -> Term | None:
    """A negative power of a quadratic in several variables is a gamma mixture of its exponentials."""
    for base, exponent in term.factors:
        moving = base.free & term.continuous
        is_quadratic = is_polynomial(base, base.free, 2) and not is_polynomial(base, moving, 1)
        if exponent < 0 and len(moving) > 1 and is_quadratic and sign_of(base) == 1:
            s = Variable(0)
            mixed = power(s, -exponent - 1) * exp(-s * base - LOGGAMMA(-exponent))
            return Term(term.formula * power(base, -exponent) * mixed, [*term.variables, s])
    return None


def to_ratios(term: Term) -> Iterator[tuple[Term, Variable]]:
    """One positive variable as a multiple of another, which is the one to integrate out next."""
    scales = [x for x in term.variables if x in term.continuous and is_single(x) and x.low == 0 and x.high is None]
    if len(scales) > 1:
        total, ratios = scales[-1], [Variable(0) for _ in scales[1:]]
        values = {x: total * ratio for x, ratio in zip(scales, ratios, strict=False)}
        yield term.step(substitute(term.formula, values) * power(total, len(ratios)), scales[:-1], ratios), total


def to_sums(term: Term) -> Iterator[tuple[Term, Variable]]:
    """A linear form of two variables in place of one of them. The other is the one to integrate out next."""
    for node in walk(term.formula):
        weights = {x: weight for x, weight in terms_of(node)[1] if x in term.continuous and is_single(x)}
        if type(node) is Sum and len(weights) == 2:
            for x, y in permutations(weights):
                w = Variable()
                value = (w - y * weights[y]) / weights[x]
                inside = [positive((value - end) * sign) for end, sign in ((x.low, 1), (x.high, -1)) if end is not None]
                formula = multiply([*inside, substitute(term.formula, {x: value}), 1 / abs(weights[x])])
                yield term.step(formula, [x], [w]), y
            return
