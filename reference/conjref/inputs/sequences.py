"""Reading an input that has one entry for each observation, from whatever holds it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from conjref.arithmetic import exact, show
from conjref.arithmetic.tables.columns import column_of
from conjref.arithmetic.tables.table import Table
from conjref.errors import InputError
from conjref.limits import MAX_OBSERVATIONS
from conjref.model import Circle, Counts, Domain, Integers, Interval, Vector
from conjref.model.parameters import naming

LONG = 64  # rows from which NumPy is quicker than Python


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sheet(Table):
    """A table from a file. The model decides whether a row is a number, a vector, or a matrix row by row."""

    place: Callable[[int], str]  # where a row is in the file
    summary: str  # what was read, and what was passed over
    too_wide: str  # how to read one column of it


@dataclass(frozen=True)
class Entries:
    """The entries of one input, unread, which occur `repeat` times over."""

    name: str
    values: Any
    repeat: int = 1

    @classmethod
    def of(cls, name: str, value: Any) -> "Entries":
        """From a list, an array, a pandas object, a Sheet, or `{"block": any of those, "repeat": k}`."""
        repeat = 1
        if isinstance(value, Mapping) and set(value) == {"block", "repeat"}:
            with naming(f"{name}: repeat"):
                value, repeat = value["block"], exact(value["repeat"])
                if repeat < 1 or repeat != repeat.floor():
                    raise InputError(f"must be {Integers(1)}, got {show(repeat)}")
        if hasattr(value, "to_numpy"):
            mixed = hasattr(value, "columns") and len(set(value.dtypes)) > 1
            value = value.to_numpy(dtype=object) if mixed else value.to_numpy()  # a common dtype could round
        elif type(value) is not np.ndarray and hasattr(value, "__array__"):
            if np.ma.is_masked(value) and value.ndim:
                raise InputError(f"{name}: observation {np.argwhere(value.mask)[0, 0] + 1} is masked")
            value = np.asarray(value)
        if isinstance(value, np.ndarray):
            listed = value.ndim > 0 and value.dtype.kind not in "mM"
        else:
            listed = isinstance(value, Sequence) and not isinstance(value, str | bytes)
        if not listed:
            raise InputError(f"{name}: expected a list of numbers with one entry for each observation, such as [3,4,1]")
        if len(value[: MAX_OBSERVATIONS + 1] if isinstance(value, range) else value) * repeat > MAX_OBSERVATIONS:
            raise InputError(f"{name}: more than the limit of {MAX_OBSERVATIONS:,} observations")
        return cls(name, value, int(repeat) if len(value) else 1)

    def __len__(self) -> int:
        return len(self.values) * self.repeat

    def width(self) -> int:
        """How many numbers the first entry has along its first axis, or 0 if it is not a list."""
        if isinstance(self.values, Sheet):
            return len(self.values.columns)
        first = self.values[0] if len(self.values) else None
        return len(first) if isinstance(first, list | tuple | np.ndarray) else 0

    def place(self, row: int) -> str:
        where = self.values.place(row) if isinstance(self.values, Sheet) else f"observation {row + 1}"
        return f"{self.name}: {where}"

    def read(self, domain: Domain, dims: dict[str, int]) -> Sequence[Any]:
        """Exact entries of the domain's shape: a Table where they are many and NumPy can hold them, else a list."""
        values = self._shaped(domain, dims) if isinstance(self.values, Sheet) else self.values
        if isinstance(values, np.ndarray) and values.shape[1:] == (1,) and not domain.shape:
            values = values[:, 0]  # a frame of one column
        if len(values) >= LONG and _bounded_entrywise(domain) and (table := _table(values)):
            self._entry(0, table[0], domain, dims)
            return table
        return [self._entry(row, value, domain, dims) for row, value in enumerate(values)]

    def _entry(self, row: int, value: Any, domain: Domain, dims: dict[str, int]) -> Any:
        try:
            return domain.read(value, dims)
        except InputError as error:
            raise InputError(f"{self.place(row)}: {error}") from None

    def _shaped(self, domain: Domain, dims: dict[str, int]) -> Table:
        width = len(self.values.columns)
        shape = tuple(dims.get(size, width) if isinstance(size, str) else size for size in domain.shape)
        if (needed := math.prod(shape)) != width:
            hint = self.values.too_wide if width > needed else "give a column for each entry"
            raise InputError(f"{self.name}: the model needs {needed} column{'s' * (needed > 1)}; {hint}")
        return replace(self.values, shape=shape)


def _bounded_entrywise(domain: Domain) -> bool:
    """Reading changes no value of such a domain, and a column's extremes show whether it is in bounds."""
    if isinstance(domain, Vector):
        return _bounded_entrywise(domain.entry)
    return type(domain) in (Interval, Integers, Circle, Counts)


def _table(values: Any) -> Table | None:
    if isinstance(values, Table):
        return values
    try:
        array = values if isinstance(values, np.ndarray) else np.array(values, dtype=object)
    except ValueError:
        return None
    columns = [column_of(column) for column in array.reshape(len(array), array[:1].size).T]
    held = tuple(column for column in columns if column is not None)
    return Table(held, array.shape[1:]) if 0 < len(held) == len(columns) else None
