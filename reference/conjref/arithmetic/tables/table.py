"""Columns side by side, which read as a sequence of exact rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from conjref.arithmetic.balls import RationalBalls
from conjref.arithmetic.context import ARITHMETICS, fn
from conjref.arithmetic.exact import Number, exact
from conjref.arithmetic.guard.checked import checked
from conjref.arithmetic.tables.columns import Column, Rows
from conjref.arithmetic.tables.stored import Stored
from conjref.arithmetic.trees import map_numbers

PART_CELLS = 1 << 20  # of a table, worked on at a time, so that memory does not grow with its length
_BATCH = 4096  # rows made into Python numbers at a time


@dataclass(frozen=True, eq=False, repr=False)
class Table(Sequence[Any]):
    """A row is made into Python numbers only when it is asked for."""

    columns: tuple[Column | Stored, ...]
    shape: tuple[int, ...]  # of one row
    number: Callable[[Number], Number] = exact  # from a rational to the arithmetic that the table was lifted to

    def __len__(self) -> int:
        return len(self.columns[0])

    def __repr__(self) -> str:
        return f"<{len(self):,} rows of {len(self.columns)}>"

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self.take(index))
        row = range(len(self))[index]
        return self[row : row + 1][0]

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), _BATCH):
            parts = [map(self.number, column.take(slice(start, start + _BATCH)).numbers()) for column in self.columns]
            if self.shape:
                yield from (np.array(row, dtype=object).reshape(self.shape) for row in zip(*parts, strict=True))
            else:
                yield from parts[0]

    def take(self, rows: Rows) -> "Table":
        return Table(tuple(column.take(rows) for column in self.columns), self.shape, self.number)

    def loaded(self) -> list[Column]:
        """The columns in memory. Ask it of a part, not of a whole long table."""
        return [column.loaded() for column in self.columns]

    def parts(self) -> Iterator["Table"]:
        return map(self.take, spans(len(self), len(self.columns)))

    def map_numbers(self, change: Callable[[Number], Any]) -> Self | list[Any]:
        """Lifting waits for the sums. Any other change, or an arithmetic that models rounding, gets every row."""
        if change == fn.number and type(fn) in (RationalBalls, *ARITHMETICS.values()):
            return replace(self, number=change)
        if change is checked:
            return replace(self, number=lambda x: checked(self.number(x)))
        return [map_numbers(change, row) for row in self]


class Mapped(Sequence[Any]):
    """Rows changed one by one when they are asked for, where a list of them all would fill the memory."""

    def __init__(self, change: Callable[[Any], Any], rows: Sequence[Any]) -> None:
        self.change, self.rows = change, rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        return list(map(self.change, self.rows[index])) if isinstance(index, slice) else self.change(self.rows[index])

    def __iter__(self) -> Iterator[Any]:
        return map(self.change, self.rows)


def spans(rows: int, width: int = 1) -> list[slice]:
    """The parts that a table of that size is worked on in. An empty table has one."""
    step = max(PART_CELLS // width, 1)
    return [slice(start, start + step) for start in range(0, max(rows, 1), step)]


def equal_rows(tables: Sequence[Table]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Groups of rows that are equal in all the tables: the first row of each group, and the group of each row."""
    keys = [key for table in tables for column in table.loaded() for key in column.keys()]  # noqa: SIM118
    order = np.lexsort(keys)
    starts = np.arange(len(order)) == 0
    for key in keys:
        ordered = key[order]
        starts[1:] |= ordered[1:] != ordered[:-1]
    groups = np.empty_like(order)
    groups[order] = np.cumsum(starts) - 1
    return order[starts], groups
