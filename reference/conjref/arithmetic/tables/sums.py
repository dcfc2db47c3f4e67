"""Exact sums over long columns.

Each value is cut into whole pieces of 20 bits. A product of two pieces has 40 bits and a sum of 2^13 such products has
53, so a float64 matrix product of pieces rounds nothing, in whatever order it adds.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from conjref.arithmetic.exact import Array, Number
from conjref.arithmetic.tables.columns import PIECE_BITS, Column, Rows

_CHUNK = 1 << (53 - 2 * PIECE_BITS)
_SAMPLED = 1_000  # rows that are looked at to judge a column's range
_WIDE = 8  # pieces between a column's smallest and largest values, past which sorting by size pays


class _Cut:
    """Some rows of one column, as `scale` times the sum of whole `units` times `pieces`."""

    def __init__(self, scale: Number, units: list[int], pieces: list[NDArray[np.float64]]) -> None:
        self.scale, self.units, self.pieces = scale, units, pieces

    @classmethod
    def of(cls, column: Column) -> "_Cut":
        powers, pieces = zip(*(list(column.pieces()) or [(0, np.zeros(len(column)))]), strict=True)
        low = powers[-1]
        return cls(fmpq(column.radix) ** low, [column.radix ** (power - low) for power in powers], list(pieces))

    def times(self, other: "_Cut") -> "_Cut":
        """Row by row. Each product of two pieces is cut into two pieces again."""
        units, pieces = [], []
        for unit, piece in zip(self.units, self.pieces, strict=True):
            for other_unit, other_piece in zip(other.units, other.pieces, strict=True):
                product = piece * other_piece
                high = np.trunc(product * 2.0**-PIECE_BITS)
                units += [unit * other_unit << PIECE_BITS, unit * other_unit]
                pieces += [high, product - high * 2.0**PIECE_BITS]
        return _Cut(self.scale * other.scale, units, pieces)


def moments(columns: Sequence[Column], weights: Column | None = None, *, squares: bool = True) -> Array:
    """The weighted sum over rows of outer(v, v), where v = (1, the row). Without `squares`, only its first row."""
    one = np.ones(_CHUNK)
    size = len(columns) + 1
    total = np.full((size if squares else 1, size), fmpq(0), dtype=object)
    for rows in _chunks(columns[0]):
        taken = [column.take(rows) for column in columns]
        right = [_Cut(fmpq(1), [1], [one[: len(taken[0])]]), *map(_Cut.of, taken)]
        left = right if squares else right[:1]
        if weights is not None:
            left = list(map(_Cut.of(weights.take(rows)).times, left))
        total += _products(left, right)
    return total


def sums_by(groups: NDArray[np.intp], count: int, column: Column) -> list[Number]:
    """The sum of a column within each of so many numbered groups."""
    total = np.full(count, fmpq(0), dtype=object)
    for power, piece in column.pieces():
        total += np.bincount(groups, piece, count).astype(np.int64).astype(object) * fmpq(column.radix) ** power
    return list(total)


def _chunks(column: Column) -> Iterator[Rows]:
    """Values of like size need few pieces between them, so a column of very wide range is visited in order of size."""
    sizes = column.take(slice(None, None, len(column) // _SAMPLED + 1)).sizes()
    wide = len(column) > 0 and int(sizes.max()) - int(sizes.min()) > _WIDE
    order = np.argsort(column.sizes(), kind="stable") if wide else None
    for start in range(0, len(column), _CHUNK):
        yield slice(start, start + _CHUNK) if order is None else order[start : start + _CHUNK]


def _products(left: list[_Cut], right: list[_Cut]) -> Array:
    b = np.array([piece for cut in right for piece in cut.pieces])
    a = b if left is right else np.array([piece for cut in left for piece in cut.pieces])
    wholes = (a @ b.T).astype(np.int64).astype(object)
    scales = np.outer([cut.scale for cut in left], [cut.scale for cut in right])
    return _gathered(_gathered(wholes, right).T, left).T * scales


def _gathered(wholes: Array, cuts: list[_Cut]) -> Any:
    """From a column for each piece to a column for each cut."""
    units = np.array([unit for cut in cuts for unit in cut.units], dtype=object)
    starts = np.cumsum([0] + [len(cut.units) for cut in cuts[:-1]])
    return np.add.reduceat(wholes * units, starts, axis=1)
