"""Integrating out a positive definite matrix W, where the tree shows a polynomial times det(W)^c exp(-trace(B W) / 2).

A factor of W or of log det W is a derivative of the mass. The moments of the inverse come from integration by parts.
"""

from typing import Any

import numpy as np

from conjref.arithmetic import INF, UNDEFINED, Array, fn
from conjref.integrate.bounded.integrals import Diverges
from conjref.model import PositiveDefinite
from conjref.reduction.definiteness import stays_semidefinite
from conjref.reduction.forms import is_definite, sign_of
from conjref.reduction.rules.standard import unfit
from conjref.reduction.terms import Step, Term, product_of
from conjref.reduction.variables import sampled, space_of, vanishes
from conjref.symbolic.algebra import Exp, Variable, add, exp, factors_of, log, multiply, power, substitute
from conjref.symbolic.calculus import CONSTANT, Polynomial, coefficients, expand, slope
from conjref.symbolic.functions import LOGGAMMA
from conjref.symbolic.matrices import Entry, InverseEntry, LogDet, has_variables, inverse, logdet, positive_definite
from conjref.symbolic.nodes import Formula, Node, variables_of
from conjref.symbolic.numbers import HALF, ONE, ZERO, as_whole


def integrated(term: Term) -> Step | None:
    """Raises Irreducible if there is such a matrix, and the integrand has another form."""
    if (matrix := next((x.matrix for x in term.variables if isinstance(x, Entry)), None)) is None:
        return None
    own, size = frozenset(matrix.flat), len(matrix)
    factors, conditions, rest = term.parted(own)
    exponent = expand(next((base.args[0] for base, _ in factors if type(base) is Exp), ZERO), own)
    polynomial = expand(product_of(pair for pair in factors if type(pair[0]) is not Exp), own)
    rest *= exp(exponent.pop(CONSTANT, ZERO))
    c = exponent.pop(logdet(matrix), ZERO)
    inverted = any(isinstance(key, InverseEntry) for key in exponent)
    w = inverse(matrix) if inverted else matrix
    if conditions or isinstance(c, Node) or not exponent.keys() <= set(w.flat):
        raise unfit()
    b = np.array(
        [[-exponent.get(w[i, j], ZERO) * (1 + (i == j)) for j in range(size)] for i in range(size)], dtype=object
    )
    df = -2 * c - size - 1 if inverted else 2 * c + size + 1
    is_positive = is_definite(sampled(b))
    if df > size - 1 and has_variables(b) and not (is_positive and stays_semidefinite(b)):
        raise unfit()
    if not (df > size - 1 and is_positive):
        raise Diverges(INF if polynomial == {CONSTANT: 1} and sign_of(rest) == 1 else UNDEFINED)
    _take_traces(polynomial, w)
    moments = _Moments(df, b, inverted)
    return Step(term.step(rest * add(multiply([c, moments.of(key)]) for key, c in polynomial.items()), own))


def _take_traces(polynomial: Polynomial, w: Array) -> None:
    """The trace of W times its inverse is the dimension, even where its terms have no means."""
    places, other = list(zip(*np.tril_indices(len(w)), strict=True)), inverse(w)
    first = polynomial.get(w[0, 0] * other[0, 0])
    if first is not None and all(
        vanishes(polynomial.get(w[p] * other[p], ZERO) - first * (2 - int(p[0] == p[1]))) for p in places
    ):
        for place in places:
            polynomial.pop(w[place] * other[place], None)
        polynomial[CONSTANT] = polynomial.get(CONSTANT, ZERO) + first * len(w)


def _log_det(b: Array) -> Formula:
    """Where B is numbers plus k (x - m) (x - m)', the determinant lemma makes this the log of a quadratic."""
    gaps, weight = [], ZERO
    for entry in b.diagonal():
        if (
            len(own := variables_of(entry)) != 1
            or len(parabola := coefficients(entry, x := next(iter(own)), 2) or []) != 3
        ):
            return logdet(b)
        gaps.append(x + parabola[1] / (2 * parabola[2]))
        weight = parabola[2]
    x = np.array(gaps, dtype=object)
    fixed = sampled(rest := b - np.outer(x, x) * weight)
    if not all(map(vanishes, (rest - fixed).flat)) or not is_definite(fixed):
        return logdet(b)
    return logdet(fixed) + log(1 + x @ fn.inverse(fixed) @ x * weight)


class _Moments:
    """Integrals of products under the kernel. If it is `inverted`, W is the inverse of the variables' matrix."""

    def __init__(self, df: Formula, b: Array, inverted: bool) -> None:
        self._df, self._b, self._inverted = df, b, inverted

    def of(self, key: Any) -> Formula:
        if key is CONSTANT:
            return self._mass(self._df, self._b)
        size = len(self._b)
        df, b = Variable(size - 1), positive_definite(size)
        steps, inverses = [], []
        for base, exponent in factors_of(key)[1]:
            if isinstance(base, Entry | InverseEntry) and isinstance(base, Entry) == self._inverted:
                inverses.append((base.place, exponent))
            elif isinstance(base, Entry | InverseEntry | LogDet) and (as_whole(exponent) or 0) > 0:
                steps += [base] * int(exponent)
            else:
                raise unfit()
        found = self._mass(df, b) * self._inverse_mean(inverses, df, b)
        for base in steps:
            if isinstance(base, LogDet):
                found = slope(found, df) * (-2 if self._inverted else 2)
            else:
                found = slope(found, b[base.place]) * (-2 if base.place[0] == base.place[1] else -1)
        return substitute(found, {df: self._df} | {b[place]: self._b[place] for place in np.ndindex(b.shape)})

    @staticmethod
    def _mass(df: Formula, b: Array) -> Formula:
        size = len(b)
        gammas = add(LOGGAMMA((df - j) * HALF) for j in range(size))
        return exp(gammas + fn.log(fn.pi()) * size * (size - 1) / 4 + df * HALF * (fn.log(2) * size - _log_det(b)))

    def _inverse_mean(self, inverses: list[tuple[tuple[int, int], Formula]], df: Variable, b: Array) -> Formula:
        """That of a product of entries of the inverse of W."""
        order, m = sum(exponent for _, exponent in inverses), df - len(b)
        if not inverses:
            return ONE
        if any(exponent < 0 for _, exponent in inverses):
            raise unfit()
        if not self._df - len(b) + 1 > 2 * order:
            raise Diverges(UNDEFINED)
        (i, j), exponent = inverses[0]
        if len(inverses) == 1 and i == j:  # it has an inverse gamma distribution
            return power(b[i, i] * HALF, exponent) * exp(LOGGAMMA((m + 1) * HALF - exponent) - LOGGAMMA((m + 1) * HALF))
        if order == 1 and len(inverses) == 1:
            return b[i, j] / (m - 1)
        if order != 2 or exponent not in (1, 2):
            raise unfit()
        p, q = inverses[-1][0]
        return ((m - 2) * b[i, j] * b[p, q] + b[i, p] * b[j, q] + b[i, q] * b[j, p]) / (m * (m - 1) * (m - 3))


def partitioned(term: Term) -> Term | None:
    """Bartlett's step, for a matrix whose entry is under a condition or a function: one diagonal entry w, the
    regression z of the rest on it, and what that leaves of them, R."""
    if (matrix := next((x.matrix for x in term.variables if isinstance(x, Entry)), None)) is None:
        return None
    hard = frozenset().union(*(base.free for base, _ in term.factors if not base.smooth))
    pivot, size = next((k for k in range(len(matrix)) if matrix[k, k] in hard), 0), len(matrix)
    others = [k for k in range(size) if k != pivot]
    w, z = Variable(0), np.array([Variable() for _ in others], dtype=object)
    r, own, _ = space_of(PositiveDefinite(size - 1))
    back = np.ix_(*[np.argsort([pivot, *others])] * 2)
    column, pull = z[:, None], inverse(r) @ z[:, None]
    direct = np.block([[np.array([[w]]), column.T * w], [column * w, r + column @ column.T * w]])[back]
    inverted = np.block([[column.T @ pull + 1 / w, -pull.T], [-pull, inverse(r)]])[back]
    values = dict(zip([*matrix.flat, *inverse(matrix).flat], [*direct.flat, *inverted.flat], strict=True))
    formula = substitute(term.formula, values | {logdet(matrix): log(w) + logdet(r)})
    return term.step(formula * power(w, size - 1), matrix.flat, [*z, *own, w])
