"""Showing from its structure that a symmetric matrix of formulas is semidefinite for all values of its variables."""

from collections import defaultdict
from itertools import permutations
from typing import Any

import numpy as np

from conjref.arithmetic import Array, fn
from conjref.reduction.forms import is_definite, ordered, sign_of
from conjref.symbolic.algebra import Variable
from conjref.symbolic.calculus import CONSTANT, coefficients, degrees, expand
from conjref.symbolic.matrices import Entry, det, inverse, scalar_multiple
from conjref.symbolic.nodes import variables_of
from conjref.symbolic.numbers import ZERO, differs

_MOST_MINORS = 3


def is_semidefinite(matrix: Array) -> bool:
    """Of a matrix of numbers, but for rounding. Each step of the elimination takes the largest pivot."""
    while not all(map(fn.is_zero, matrix.flat)):
        k = max(range(len(matrix)), key=lambda i: fn.middle(matrix[i, i]))
        if not matrix[k, k] > 0:
            return False
        matrix = matrix - np.outer(matrix[k], matrix[k] / matrix[k, k])
        matrix = np.delete(np.delete(matrix, k, axis=0), k, axis=1)
    return True


def stays_semidefinite(matrix: Array) -> bool:
    """False says only that no structure was found. Its value at a few points could never show that it does."""
    if (multiple := scalar_multiple(matrix)) and (sign := sign_of(multiple[0])) and is_definite(multiple[1] * sign):
        return True
    if (rest := _without_definite_variables(matrix)) is not None and _is_sum_of_squares(rest):
        return True
    return len(matrix) <= _MOST_MINORS and all(sign_of(det(matrix[:k, :k])) == 1 for k in range(1, len(matrix) + 1))


def _without_definite_variables(matrix: Array) -> Array | None:
    """Less each multiple of a positive definite variable or of its inverse. None if a multiple may be negative."""
    for corner in ordered(variables_of(matrix[0, 0])):
        if isinstance(corner, Entry) and corner.place == (0, 0) and corner.matrix.shape == matrix.shape:
            for whole in (corner.matrix, inverse(corner.matrix)):
                weight = expand(matrix[0, 0], frozenset(corner.matrix.flat)).get(whole[0, 0], ZERO)
                if differs(weight) and sign_of(weight) != 1:
                    return None
                matrix = matrix - whole * weight
    return matrix


def _is_sum_of_squares(matrix: Array) -> bool:
    """Whether it is a sum of positive multiples of matrices like Z' G Z, where G is semidefinite and holds numbers.

    Column i of Z holds 1 and each variable in which diagonal entry i is quadratic, in rows of their own.
    """
    squared = [
        [x for x in ordered(variables_of(entry)) if len(coefficients(entry, x, 2) or []) == 3]
        for entry in matrix.diagonal()
    ]
    linear = frozenset(x for own in squared for x in own)
    labels: list[tuple[int, Variable | None]] = [(i, x) for i, own in enumerate(squared) for x in (None, *own)]
    row_of = {label: row for row, label in enumerate(labels)}
    grams: dict[Any, Array] = defaultdict(lambda: np.full((len(labels), len(labels)), ZERO, dtype=object))
    for (i, j), entry in np.ndenumerate(matrix):
        for monomial, coefficient in expand(entry, linear).items():
            if (powers := degrees(monomial, linear)) is None or sum(powers.values()) > 2:
                return False
            factors = [*(x for x, power in powers.items() for _ in range(power)), None, None][:2]
            places = {
                (row_of[i, x], row_of[j, y]) for x, y in permutations(factors) if {(i, x), (j, y)} <= row_of.keys()
            }
            if not places:
                return False
            for multiple, number in expand(coefficient, variables_of(coefficient)).items():
                for place in places:
                    grams[multiple][place] += number / len(places)
    return all((key is CONSTANT or sign_of(key) == 1) and is_semidefinite(gram) for key, gram in grams.items())
