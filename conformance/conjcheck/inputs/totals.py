"""Rows that may hold a table's totals. They are known by their values, so their label can be in any language."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from flint import fmpq

from conjcheck.inputs.layout import Layout, Row, quoted
from conjcheck.inputs.numerals import is_numeral
from conjref.arithmetic import Array
from conjref.arithmetic.tables.sums import moments
from conjref.arithmetic.tables.table import Table
from conjref.errors import InputError

# For each value of --totals, the ends of the table at which a row is left out.
ENDS = {"first": ("first",), "last": ("last",), "both": ("first", "last"), "none": ()}

_TOTAL = re.compile(r"(?i)(grand |sub)?totals?:?|sum:?")
_FEWEST_TERMS = 3  # one number is often the sum of two others by chance
_ROUNDING = fmpq(1, 1000)  # a spreadsheet saves decimals as it shows them, so their total is only about their sum


def require_no_total(table: Table, layout: Layout, ends: Mapping[int, Row]) -> None:
    """`ends` are the cells of the table's first and last rows, by their numbers in the file."""
    first, last = min(ends), max(ends)
    indices = {first: 0, last: len(table) - 1}
    labels = {number: label for number, row in ends.items() if (label := _label(row, layout))}
    if not labels:
        return
    for number in sorted(labels, reverse=True):
        named = any(_TOTAL.fullmatch(cell.strip()) for cell in ends[number])
        others = table.take(slice(None, -1) if number == last else slice(1, None))
        row = table.take(slice(indices[number], indices[number] + 1))
        if _is_total(row, others, 1 if named else _FEWEST_TERMS):
            reason = "equals the sum of the other rows, so it may be a total"
        elif named and number == last:
            reason = "looks like a total"
        else:
            continue
        raise _ambiguous(f"row {number} {reason} ({quoted(labels[number])})", "last" if number == last else "first")
    inner = table.take(slice(1, -1))
    if len(labels) == 2 and all(_is_total(table.take(np.array([i])), inner, _FEWEST_TERMS) for i in indices.values()):
        raise _ambiguous(f"rows {first} and {last} each equal the sum of the rows between, so may be totals", "both")


def _ambiguous(what: str, option: str) -> InputError:
    return InputError(f"{what}; give --totals {option} to leave that out, or --totals none if every row is data")


def _label(row: Row, layout: Layout) -> str | None:
    """The first text beside the columns that are read."""
    beside = (cell.strip() for column, cell in enumerate(row) if column not in layout.chosen)
    return next((cell for cell in beside if cell and not is_numeral(cell)), None)


def _is_total(row: Table, others: Table, fewest_terms: int) -> bool:
    sums: Array = np.zeros(len(row.columns), dtype=object)
    terms, whole = 0, True
    for part in others.parts():
        columns = part.loaded()
        sums += moments(columns, squares=False)[0, 1:]
        terms += int(np.any([column.nonzero() for column in columns], axis=0).sum())
        whole = whole and not any(column.fractional().any() for column in columns)
    totals: Sequence[fmpq] = np.ravel(row[0]).tolist()
    tolerance = 0 if whole else _ROUNDING
    return terms >= fewest_terms and all(abs(a - b) <= abs(a) * tolerance for a, b in zip(totals, sums, strict=True))
