"""Small pieces of linear algebra on arrays of the running arithmetic's numbers."""

from math import isqrt
from typing import Any

import numpy as np

from conjref.arithmetic.context import fn
from conjref.arithmetic.exact import Array, Number
from conjref.arithmetic.value import to_float
from conjref.errors import InputError
from conjref.limits import MAX_ENTRIES


def filled(value: Number, *shape: int) -> Array:
    return np.full(shape, fn.number(value), dtype=object)


def symmetric(matrix: Array) -> Array:
    return (matrix + matrix.T) / 2


def quadratic(matrix: Array, x: Array) -> Number:
    """x' matrix x."""
    return x.dot(matrix).dot(x)


def trace_of_product(a: Array, b: Array) -> Number:
    """tr(a b), where one of the two is symmetric."""
    return a.ravel().dot(b.ravel())


def log_det(record: Any, name: str, inverse: str) -> Number:
    """log det of a record's matrix `name`, which is not formed if the record was given its `inverse`."""
    return -fn.logdet(record.given[inverse]) if inverse in record.given else fn.logdet(getattr(record, name))


def outer_covariance(matrix: Array) -> Array:
    """The covariance of the entries of z z', row by row, for normal z of mean zero and covariance `matrix`."""
    check_covariance_size(matrix.size)
    pairs = np.multiply.outer(matrix, matrix)
    return (pairs.transpose(0, 2, 1, 3) + pairs.transpose(0, 2, 3, 1)).reshape(matrix.size, matrix.size)


def block_diagonal(*blocks: Array, elsewhere: Number = 0) -> Array:
    size = check_covariance_size(sum(map(len, blocks)))
    matrix, start = filled(elsewhere, size, size), 0
    for block in blocks:
        matrix[start : start + len(block), start : start + len(block)] = block
        start += len(block)
    return matrix


def check_covariance_size(rows: int) -> int:
    check_entries(rows * rows)
    return rows


def check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise InputError(f"the result would have {count:,} entries, past the limit of {MAX_ENTRIES:,}")


def dimension_of(entries: Array, *, numbers: int, vectors: int) -> int:
    """The d at which so many numbers, so many vectors and one d by d matrix make up `entries`."""
    d = isqrt(max(0, len(entries) - numbers))
    if d < 1 or numbers + vectors * d + d * d != len(entries):
        terms = ([str(numbers)] if numbers else []) + ["d"] * vectors + ["d^2"]
        raise InputError(f"dimension d needs {' + '.join(terms)} entries, got {len(entries)}")
    return d


def floats(array: Array) -> Array:
    return np.array([to_float(entry) for entry in array.flat]).reshape(array.shape)


def float_root(matrix: Array) -> Array:
    """The Cholesky factor in float64. It is rounded last, so a nearly singular matrix has one too."""
    rest, root = matrix.copy(), np.zeros(matrix.shape)
    for j in range(len(matrix)):
        column = rest[j:, j].copy()
        root[j:, j] = floats(column / fn.sqrt(column[0]))
        rest[j:, j:] -= np.outer(column, column / column[0])
    return root
