"""Integrating out real variables in which the tree shows a polynomial times the exponential of a quadratic."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from conjref.arithmetic import INF, UNDEFINED, Array, fn
from conjref.integrate.bounded.integrals import Diverges
from conjref.reduction.definiteness import is_semidefinite
from conjref.reduction.forms import (
    is_definite,
    ordered,
    quadratic,
    sign_of,
    split_polynomial,
)
from conjref.reduction.terms import Step, Term, is_multiplied_out, product_of
from conjref.reduction.variables import is_single, vanishes
from conjref.symbolic.algebra import Exp, Variable, add, exp, factors_of, multiply, power
from conjref.symbolic.calculus import CONSTANT, degrees, expand, expanded, is_polynomial
from conjref.symbolic.matrices import Entry, InverseEntry, has_variables, inverse, logdet, proportion
from conjref.symbolic.nodes import Formula, Node, variables_of
from conjref.symbolic.numbers import HALF, ONE, ZERO


class Normal(NamedTuple):
    mean: Array
    covariance: Array
    log_det: Formula  # of the precision


def unbounded(term: Term) -> list[Variable]:
    return [x for x in ordered(term.continuous) if is_single(x) and x.low is None and x.high is None]


def _normal_variables(term: Term) -> list[Variable]:
    """Those that are in nothing but the polynomial factors and the exponent's quadratic terms."""
    found = frozenset(unbounded(term))
    for base, exponent in term.factors:
        if type(base) is Exp:
            for part in split_polynomial(base.args[0], found)[1]:
                found -= {x for x in part.free & found if not is_polynomial(part, frozenset([x]), 2)}
            for part in split_polynomial(base.args[0], found)[1]:  # such as x^2 y^2, which is quadratic in either
                found -= set(ordered(part.free & found)[:-1]) if not is_polynomial(part, found, 2) else set()
        elif not is_multiplied_out(exponent):
            found -= base.free
        else:
            found -= {x for x in base.free & found if not is_polynomial(base, frozenset([x]))}
    return ordered(found)


def integrated(term: Term) -> Step | None:
    """All such variables at once, or else one of them."""
    variables = _normal_variables(term)
    for chosen in [variables, *([x] for x in reversed(variables) if len(variables) > 1)] if variables else []:
        if step := _over(term, chosen):
            return step
    return None


def _over(term: Term, variables: list[Variable]) -> Step | None:
    factors, _, rest = term.parted(variables)
    exponent = next((base.args[0] for base, _ in factors if type(base) is Exp), ZERO)
    polynomial = product_of(pair for pair in factors if type(pair[0]) is not Exp)
    if (form := quadratic(exponent, variables)) is None:
        return None
    precision = form.a * -2
    if not has_variables(precision) and not is_definite(precision):
        if not (sign := sign_of(rest)):
            return None
        raise Diverges(INF * sign if polynomial == 1 else UNDEFINED)
    if (normal := _with_matrix(precision, form.b) or _with_scalars(precision, form.b)) is None:
        return None
    peak = expanded(form.c + add(map(multiply, zip(form.b, normal.mean, strict=True))) * HALF)
    mass = multiply([rest, exp(peak - normal.log_det * HALF + fn.log_2pi() * len(variables) / 2)])
    own, moment = frozenset(variables), _moments(normal)
    monomials = [(_indices(key, variables), c) for key, c in expand(polynomial, own).items()]
    mean = expanded(add(multiply([c, moment(indices)]) for indices, c in monomials))
    sizes = dict.fromkeys(size for indices, c in monomials for size in _sizes(normal, indices, c))
    return Step(term.step(mass * mean, variables), tuple(term.step(mass * size, variables) for size in sizes))


def _indices(key: Any, variables: list[Variable]) -> tuple[int, ...]:
    powers = degrees(key, frozenset(variables)) or {}
    return tuple(k for k, x in enumerate(variables) for _ in range(powers.get(x, 0)))


def _moments(normal: Normal) -> Callable[[tuple[int, ...]], Formula]:
    @cache
    def moment(indices: tuple[int, ...]) -> Formula:
        """By parts: E x g = mean E g + covariance E grad g."""
        if not indices:
            return ONE
        i, rest = indices[0], indices[1:]
        pairs = [(j, rest.index(j)) for j in dict.fromkeys(rest)]
        others = (
            multiply([normal.covariance[i, j], rest.count(j), moment(rest[:k] + rest[k + 1 :])]) for j, k in pairs
        )
        return add([multiply([normal.mean[i], moment(rest)]), *others])

    return moment


def _sizes(normal: Normal, indices: tuple[int, ...], coefficient: Formula) -> list[Formula]:
    """An odd moment cancels even where the other variables make it infinite, so its size is integrated too."""
    variances = [normal.covariance[i, i] for i in indices]
    if all(indices.count(i) % 2 == 0 for i in indices) or not any(isinstance(v, Node) for v in variances):
        return []
    if any(isinstance(x, Entry) for x in variables_of(coefficient)):
        return []  # a quadratic form in the precision, whose terms are infinite only one by one
    if any(isinstance(x, Entry) for v in variances for x in variables_of(v)):
        sizes = [power(v, len(indices) * HALF) for v in variances]
    else:
        sizes = [multiply(power(v, HALF) for v in variances)]
    return [product_of(factors_of(size * coefficient)[1]) for size in sizes]


def _with_scalars(precision: Array, b: Array) -> Normal | None:
    """A precision that is a sum of semidefinite matrices, each times something positive."""
    if has_variables(precision) and not (len(precision) == 1 and sign_of(precision[0, 0]) == 1):
        parts: dict[Any, Array] = {}
        for place in np.ndindex(precision.shape):
            for key, c in expand(precision[place], variables_of(precision[place])).items():
                parts.setdefault(key, np.full(precision.shape, ZERO, dtype=object))[place] = c
        if not all((key is CONSTANT or sign_of(key) == 1) and is_semidefinite(part) for key, part in parts.items()):
            return None
        if not is_definite(np.sum(list(parts.values()), axis=0)):
            return None
    covariance = inverse(precision)
    return Normal(np.frompyfunc(expanded, 1, 1)(covariance @ b), covariance, logdet(precision))


def _with_matrix(precision: Array, b: Array) -> Normal | None:
    """A precision that is the Kronecker product of numbers and a matrix of variables, or of that matrix's inverse."""
    corners = [factors_of(entry)[1] for entry in precision.diagonal()]
    if not all(len(own) == 1 and isinstance(own[0][0], Entry | InverseEntry) for own in corners):
        return None
    first = corners[0][0][0]
    matrix = inverse(first.matrix) if isinstance(first, InverseEntry) else first.matrix
    columns = [[k for k, own in enumerate(corners) if own[0][0] is entry] for entry in matrix.diagonal()]
    if any(len(column) * len(matrix) != len(b) for column in columns):
        return None
    order = np.array(columns).T.ravel()  # row by row
    precision, b = precision[np.ix_(order, order)], b[order].reshape(-1, len(matrix))
    ratios = [[proportion(entry, matrix[0, 0]) for entry in row] for row in precision[:: len(matrix), :: len(matrix)]]
    if any(ratio is None for row in ratios for ratio in row):
        return None
    weights = np.array(ratios, dtype=object)
    own = frozenset(first.matrix.flat)
    diagonal = np.broadcast_to(matrix.diagonal(), b.shape)
    pulls = np.frompyfunc(lambda x, entry: expand(x, own).get(entry, ZERO), 2, 1)(b, diagonal)  # b is pulls @ matrix
    gaps = [*(precision - np.kron(weights, matrix)).flat, *(b - pulls @ matrix).flat]
    if not all(map(vanishes, gaps)) or not is_definite(weights):
        return None
    back, spread = np.argsort(order), fn.inverse(weights)
    covariance = np.kron(spread, inverse(matrix))[np.ix_(back, back)]
    log_det = logdet(weights) * len(matrix) + logdet(matrix) * len(weights)
    return Normal((spread @ pulls).ravel()[back], covariance, log_det)
