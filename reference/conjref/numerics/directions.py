"""Moving a point along the free coordinates of its domain."""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, map_numbers, numbers_in
from conjref.domains import Domain, Matrix, PositiveDefinite, Product, Simplex, Vector
from conjref.numerics.derivatives import Differences


def directions(domain: Domain) -> Array:
    """A row for each free coordinate, over a point's numbers. They are those that a density on the domain counts."""
    size = domain.sized({})[0] if domain.shape else 1
    match domain:
        case Simplex():
            return np.hstack([np.eye(size - 1, dtype=int), np.full((size - 1, 1), -1)])
        case PositiveDefinite():
            entries = [{i, j} for i in range(size) for j in range(size)]
            pairs = combinations_with_replacement(range(size), 2)
            return np.array([[int(entry == set(pair)) for entry in entries] for pair in pairs])
        case Vector(entry=part) | Matrix(row=part):
            return np.kron(np.eye(size, dtype=int), directions(part))
        case Product(parts=(first, second)):
            a, b = directions(first), directions(second)
            return np.block([[a, np.zeros((len(a), b.shape[1]), int)], [np.zeros((len(b), a.shape[1]), int), b]])
        case Product(parts=parts):
            return np.eye(len(parts), dtype=int)
    return np.eye(1, dtype=int)


def moved(point: Any, direction: Array, step: Number) -> Any:
    shifts = iter(direction.tolist())
    return map_numbers(lambda x: x + step * next(shifts), point)


def towards(start: Any, end: Any, share: Number) -> Any:
    """The point that is this share of the way from one point to another."""
    ends = iter(numbers_in(end))
    return map_numbers(lambda x: x + (next(ends) - x) * share, start)


def differences_along(f: Callable[[Any], Any], point: Any, rows: Array, step: Number) -> Differences:
    """The derivatives of `f` at a point, with a variable for each direction."""
    return Differences(
        lambda shifts: f(moved(point, shifts @ rows.astype(object), 1)), [0] * len(rows), [step] * len(rows)
    )


def jacobian(f: Callable[[Any], Array], point: Any, rows: Array, step: Number) -> Array:
    """A column for each direction."""
    return differences_along(f, point, rows, step).gradient().T
