"""Inverses and determinants of matrices whose entries are expressions."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from conjref.arithmetic import Array, fn
from conjref.symbolic.algebra import (
    Change,
    Expression,
    Sum,
    Variable,
    add,
    exp,
    factored,
    factors_of,
    log,
    multiply,
    power,
)
from conjref.symbolic.nodes import Formula, Node, interned
from conjref.symbolic.numbers import ONE, ZERO, Opaque, same
from conjref.symbolic.ranges import EVERYTHING, NOT_NEGATIVE, Range

_COFACTOR_SIZE = 3


class Entry(Variable):
    """A variable of a symmetric positive definite matrix."""

    matrix: Array
    place: tuple[int, int]


def positive_definite(size: int) -> Array:
    """A matrix of new variables."""
    matrix = np.empty((size, size), dtype=object)
    for i in range(size):
        for j in range(i + 1):
            entry = matrix[i, j] = matrix[j, i] = Entry(ZERO if i == j else None)
            entry.matrix, entry.place = matrix, (i, j)
    return matrix


class _OfMatrix(Expression):
    """A function of a matrix of `Entry` variables, which is kept whole."""

    matrix: Array

    def _changed(self, change: Change) -> Array:
        return np.frompyfunc(change, 1, 1)(self.matrix)


class LogDet(_OfMatrix):
    def rebuilt(self, change: Change) -> Formula:
        return logdet(self._changed(change))


class InverseEntry(_OfMatrix):
    place: tuple[int, int]

    def rebuilt(self, change: Change) -> Formula:
        return inverse(self._changed(change))[self.place]

    def enclose(self, *ranges: Range) -> Range:
        return NOT_NEGATIVE if self.place[0] == self.place[1] else EVERYTHING


def has_variables(matrix: Array) -> bool:
    return any(isinstance(entry, Node) for entry in matrix.flat)


def proportion(a: Formula, b: Formula) -> Formula | None:
    """a / b, where their structure shows that to be a number."""
    if not isinstance(a, Node) and a == 0:
        return ZERO
    ratio = multiply([factored(a), power(b, -ONE)])
    if not isinstance(ratio, Node):
        return ratio
    if type(a) is Sum and type(b) is Sum and a.args == b.args:
        ratio = a.weights[0] / b.weights[0]
        pairs = zip((a.offset, *a.weights), (b.offset, *b.weights), strict=True)
        return ratio if all(same(p, ratio * q) for p, q in pairs) else None
    return None


def scalar_multiple(matrix: Array) -> tuple[Formula, Array] | None:
    """A matrix as one expression times a matrix of numbers."""
    scale = next((entry for entry in matrix.flat if isinstance(entry, Node)), ONE)
    numbers = []
    for entry in matrix.flat:
        if (ratio := proportion(entry, scale)) is None:
            return None
        numbers.append(ratio)
    return scale, np.array(numbers, dtype=object).reshape(matrix.shape)


def _kept_whole(matrix: Array) -> tuple[Formula, Array, bool] | None:
    """A multiple of a matrix of `Entry` variables or of its inverse: the multiple, that matrix, and which."""
    corner = next((b for b, _ in factors_of(matrix[0, 0])[1] if isinstance(b, Entry | InverseEntry)), None)
    if corner is None or corner.matrix.shape != matrix.shape:
        return None
    inverted = isinstance(corner, InverseEntry)
    whole = _inverse_entries(corner.matrix) if inverted else corner.matrix
    scale = matrix[0, 0] / whole[0, 0]
    ratios = (proportion(entry, scale * own) for entry, own in zip(matrix.flat, whole.flat, strict=True))
    return (scale, corner.matrix, inverted) if all(r is not None and same(r, ONE) for r in ratios) else None


def _inverse_entries(matrix: Array) -> Array:
    found, entries = np.empty(matrix.shape, dtype=object), _triangle(matrix)
    for entry in entries:
        node = interned(InverseEntry, entries, entry.place, matrix=matrix, place=entry.place)
        found[entry.place] = found[entry.place[::-1]] = node
    return found


def _triangle(matrix: Array) -> list[Any]:
    return list(matrix[np.tril_indices(len(matrix))])


def inverse(matrix: Array) -> Array:
    if not has_variables(matrix):
        return fn.inverse(matrix)
    if whole := _kept_whole(matrix):
        scale, variables, inverted = whole
        return (variables if inverted else _inverse_entries(variables)) * power(scale, -ONE)
    if multiple := scalar_multiple(matrix):
        return fn.inverse(multiple[1]) * power(multiple[0], -ONE)
    return _eliminated(matrix)[0]


def logdet(matrix: Array) -> Formula:
    if not has_variables(matrix):
        return log(fn.det(matrix))
    if whole := _kept_whole(matrix):
        scale, variables, inverted = whole
        own = interned(LogDet, _triangle(variables), None, matrix=variables)
        return log(power(scale, len(matrix))) + (-own if inverted else own)
    return log(det(matrix))


def det(matrix: Array) -> Formula:
    if not has_variables(matrix):
        return fn.det(matrix)
    if _kept_whole(matrix):
        return exp(logdet(matrix))
    if multiple := scalar_multiple(matrix):
        return power(multiple[0], len(matrix)) * fn.det(multiple[1])
    if len(matrix) > _COFACTOR_SIZE:
        return reduce(lambda a, b: a * b, _eliminated(matrix)[1])
    minors = (det(np.delete(matrix[1:], j, axis=1)) for j in range(len(matrix)))
    return add(
        multiply([entry, minor, (-1) ** j]) for j, (entry, minor) in enumerate(zip(matrix[0], minors, strict=True))
    )


def _eliminated(matrix: Array) -> tuple[Array, list[Formula]]:
    """The inverse and the pivots, by Gauss-Jordan elimination in the given order."""
    size = len(matrix)
    rows, pivots = np.hstack([matrix, np.eye(size, dtype=object)]), []
    for k in range(size):
        if not isinstance(pivot := rows[k, k], Node) and fn.is_zero(pivot):
            raise Opaque("a matrix that depends on the variable of an integral has a zero pivot")
        pivots.append(pivot)
        rows[k] = rows[k] * power(pivot, -ONE)
        for i in range(size):
            if i != k:
                rows[i] = rows[i] - rows[k] * rows[i, k]
    return rows[:, size:], pivots
