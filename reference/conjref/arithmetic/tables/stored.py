"""Columns too long for memory, kept in a temporary file and read back a part at a time."""

import threading
import weakref
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any, NamedTuple, Self

import numpy as np

from conjref.arithmetic.exact import Number
from conjref.arithmetic.tables.columns import Decimals, Rows
from conjref.errors import InputError

MEMORY_BYTES = 1 << 26  # of one store, past which it moves to disk


class _Run(NamedTuple):
    """Consecutive rows of one column, and where they are in the store."""

    start: int
    stop: int
    limbs: int  # in each row
    offset: int


class Store:
    """The bytes of one table's columns. The file is not mapped, since mapped pages count as memory."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115  (it lives as long as its columns)
        self._lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def write(self, start: int, rows: Decimals) -> _Run:
        run = _Run(start, start + len(rows), len(rows.limbs), self.size)
        try:
            self.size += self._file.write(rows.limbs.tobytes() + rows.powers.tobytes())
        except OSError as error:
            raise InputError(
                f"is too long for memory, and {gettempdir()} cannot hold it: {error.strerror}; "
                "set TMPDIR to a folder that has room"
            ) from None
        return run

    def read(self, run: _Run) -> Decimals:
        limbs = np.empty((run.limbs, run.stop - run.start), np.int32)
        powers = np.empty(run.stop - run.start, np.int16)
        with self._lock:
            self._file.seek(run.offset)
            self._file.readinto(limbs.data)
            self._file.readinto(powers.data)
        return Decimals(limbs, powers)


@dataclass(eq=False)
class Stored:
    """The rows from `start` to before `stop` of a column in a store."""

    store: Store
    runs: list[_Run] = field(default_factory=list)
    start: int = 0
    stop: int = 0

    def append(self, rows: Decimals) -> None:
        """Only while the column is being written, before anything is read from its store."""
        self.runs.append(self.store.write(self.stop, rows))
        self.stop += len(rows)

    def __len__(self) -> int:
        return self.stop - self.start

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot open the file, so it gets the numbers."""
        loaded = self.loaded()
        return Decimals, (loaded.limbs, loaded.powers)

    def take(self, rows: Rows) -> Self | Decimals:
        """Consecutive rows stay in the store. Any others are read from it."""
        if not isinstance(rows, slice):
            return self._gathered(rows + self.start)
        span = range(self.start, self.stop)[rows]
        if span and span.step == 1:
            return replace(self, start=span.start, stop=span.stop)
        return self._gathered(np.arange(span.start, span.stop, span.step))

    def loaded(self) -> Decimals:
        runs = self.runs[self._run_of(self.start) : self._run_of(self.stop - 1) + 1]
        whole = Decimals.joined([self.store.read(run) for run in runs])
        return whole.take(slice(self.start - runs[0].start, self.stop - runs[0].start))

    def numbers(self) -> list[Number]:
        return self.loaded().numbers()

    def _run_of(self, row: int) -> int:
        return bisect_right(self.runs, row, key=lambda run: run.start) - 1

    def _gathered(self, rows: Any) -> Decimals:
        order = np.argsort(rows)
        groups = np.split(rows[order], np.searchsorted(rows[order], [run.stop for run in self.runs[:-1]]))
        parts = [
            self.store.read(run).take(group - run.start)
            for run, group in zip(self.runs, groups, strict=True)
            if len(group) or run is self.runs[0]  # so that no rows make an empty column
        ]
        return Decimals.joined(parts).take(np.argsort(order))
