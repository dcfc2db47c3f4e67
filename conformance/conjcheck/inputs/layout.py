"""Working out from a file's first rows where its table is. What they leave open is refused, with the option to give."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeAlias

from conjcheck.inputs.numerals import is_numeral
from conjcheck.inputs.truths import Truths, truths_of
from conjref.errors import InputError, unknown

Row: TypeAlias = list[str]

# Text that stands where a number should, and so is not taken for a column's name unless the user says so.
_NO_NAME = re.compile(
    r"(?i)[-+]?(na|n/a|n\.a\.?|nan|<na>|null|none|missing|inf|infinity|true|false|#\S+[!?]|#n/a)|\W*(\d.*)?"
    r"|(?-i:[a-z.]+ [-+]?\d[\d.,]*)"  # about 1.5
)
_SHOWN = 40  # characters of a cell, in a message
_LONGEST_NUMBER = 9  # digits, of a column


@dataclass(frozen=True)
class Layout:
    start: int  # how many rows come before the data
    names: Row  # the header, if there is one
    width: int  # cells past this many must be empty
    chosen: list[int]
    empty: list[int]  # columns left out only because they seemed empty
    truths: dict[int, Truths]  # the columns that hold words for 1 and 0

    def label(self, column: int) -> str:
        name = self.names[column] if column < len(self.names) else ""
        return f"column {quoted(name)}" if name else f"column {column + 1}"


def quoted(cell: str) -> str:
    """As a message shows it."""
    return repr(cell[:_SHOWN])


def filled(row: Row) -> list[int]:
    return [i for i, cell in enumerate(row) if cell.strip()]


def find_delimiter(lines: list[str], decimal: str | None, columns: Sequence[str]) -> str:
    """The first of tab, semicolon, bar and comma that splits most of the later lines, which are past any title."""
    lines = [line for line in lines if line.strip()]
    if lines and (declared := re.fullmatch(r"sep=([\t;|,])\s*", lines[0])):
        return declared[1]
    later = lines[len(lines) // 2 :]
    for delimiter in "\t;|":
        if 2 * sum(delimiter in re.sub(r'"[^"]*"', "", line) for line in later) > len(later):
            return delimiter
    # One column with decimal commas looks like two columns of whole numbers, but for its header.
    numeric = [bool(re.fullmatch(r"\s*[-+−]?[\d.]*(,\d+)?([eE][-+]?\d+)?\s*", line)) for line in lines]
    first = numeric.index(True) if True in numeric else 0
    if all(numeric[len(lines) // 2 :]) and any("," in line for line in lines[first:]):
        one_name = first > 0 and len(next(csv.reader(lines[first - 1 : first]))) == 1
        if decimal == "," or (one_name and decimal is None and not any(map(str.isdecimal, columns))):
            return "\t" if not any("." in line for line in lines[first:]) or decimal else ","
    return ","


def find_layout(rows: list[Row], columns: Sequence[str], header: bool | None, skip: int) -> Layout:
    """`rows` are the first of the file, with cells stripped."""
    present = [i for i, row in enumerate(rows) if i >= skip and filled(row)]
    if not present:
        raise InputError("there are no rows of numbers")
    texts, truths = rows, _truth_columns([rows[i] for i in present])
    rows = [_with_digits(row, truths) for row in texts]
    if not any(is_numeral(cell) for i in present for cell in rows[i]):
        last = max(rows[present[-1]], key=len)
        advice = "; write categories as 0, 1, 2 and so on" if len(present) > 1 else ", and nothing follows it"
        raise InputError(
            "there are no rows of numbers, of TRUE and FALSE, or of yes and no: "
            f"row {present[-1] + 1} has {quoted(last)}{spaces_hint(last) or advice}"
        )
    named = [name for name in columns if not name.isdecimal()]
    at: int | None  # the header's row
    if header is not None:
        at = present[0] if header else None
    elif named:
        at = next((i for i in present if any(_called(name, texts[i]) for name in named)), None)
        at = _header_row(rows, present) if at is None else at
    else:
        at = _header_row(rows, present)
    names = [] if at is None else texts[at]
    if at is not None:
        start = at + 1
    elif header is False:
        start = present[0]
    else:
        start = _first_numeric(rows, present)
    while at is None and start > skip and rows[start - 1] == [""]:  # how a missing value alone on a row is written
        start -= 1
    body = [row for row in rows[start:] if filled(row)]
    if not body:
        raise InputError(f"there are no rows of numbers below row {start}")
    width = len(names or body[0])
    used = sorted({i for row in (names, *body) for i in filled(row[:width])})
    chosen = [_column(name, names, width, header) for name in columns] or used
    layout = Layout(start, names, width, chosen, [] if columns else [i for i in range(width) if i not in used], truths)
    if names and not columns and (nameless := [i for i in chosen if not names[i]]):
        raise InputError(f"column {nameless[0] + 1} has no name, and may be an index; choose with --column")
    for i in present:
        if at is not None and i < at and len(rows[i]) == width and all(is_numeral(rows[i][c]) for c in chosen):
            raise InputError(f"row {i + 1} has numbers above the header; if they are not data, give --skip {at}")
    if header is None and not named:
        _require_clear_top(layout, body)
    return layout


def _truth_columns(rows: list[Row]) -> dict[int, Truths]:
    columns = (list(filter(None, column)) for column in zip_longest(*rows))
    return {i: words for i, column in enumerate(columns) if column and (words := truths_of(column))}


def _with_digits(row: Row, truths: dict[int, Truths]) -> Row:
    return [(i in truths and truths[i].digit(cell)) or cell for i, cell in enumerate(row)]


def _first_numeric(rows: list[Row], present: list[int]) -> int:
    return next((i for i in present if any(map(is_numeral, rows[i]))), present[-1])


def _header_row(rows: list[Row], present: list[int]) -> int | None:
    """The row of text above the first with a number. Text above that must be set apart from it, as a title is."""
    first = _first_numeric(rows, present)
    if not (above := [i for i in present if i < first]):
        return None
    top = above[-1]
    while top - 1 in above and len(filled(rows[top - 1])) >= len(filled(rows[top])) and not _comment(rows[top - 1]):
        top -= 1
    if all(filled(rows[i]) == [0] for i in above) and len(filled(rows[first])) > 1:
        return None
    if top < above[-1]:
        cell = max(rows[top + 1], key=len)
        raise InputError(
            f"row {top + 2}: {quoted(cell)} is not a number; if row {above[-1] + 1} is the header, "
            f"below a title, give --skip {above[-1]}{spaces_hint(cell)}"
        )
    return top


def _comment(row: Row) -> bool:
    return row[0].startswith(("#", "sep="))


def _require_clear_top(layout: Layout, body: list[Row]) -> None:
    """A bad first value must not pass for a header, nor a header of numbers for the first values."""
    for column in layout.chosen if layout.names else ():
        if layout.names[column] and _NO_NAME.fullmatch(name := layout.names[column]):
            options = f"--header --skip {layout.start - 1}" if layout.start > 1 else "--header"
            raise InputError(
                f"row {layout.start}: {quoted(name)} is not a number; if it names a column, give "
                f"{options}{spaces_hint(name)}"
            )
    first, *rest = body
    if not layout.names and rest:
        numbers = [i for i in filled(first) if all(i < len(row) and is_numeral(row[i]) for row in rest)]
        text_above_numbers = any(not is_numeral(first[i]) for i in numbers if i not in layout.chosen)
        counted = first in ([*map(str, range(len(first)))], ["", *map(str, range(len(first) - 1))])  # as pandas writes
        if text_above_numbers or (counted and not any(cell.isdecimal() for row in rest for cell in row[-1:])):
            raise InputError(f"row {layout.start + 1} may be a header or data; give --header or --no-header")


def _column(name: str, names: Row, width: int, header: bool | None) -> int:
    if name.isdecimal() and not (header and name in names):
        if len(name) > _LONGEST_NUMBER or not 1 <= int(name) <= width:
            raise InputError(f"there is no column {name[:_SHOWN]}: they are numbered from 1 to {width}")
        return int(name) - 1
    if len(found := _called(name, names)) > 1:
        raise InputError(f"{len(found)} columns are called {name!r}; give --column a number")
    if not names:
        raise InputError(f"no header names a column {name!r}; give --column a number from 1 to {width}")
    if not found:
        raise unknown("column", name, filter(None, names))
    return found[0]


def _called(name: str, names: Row) -> list[int]:
    exact = [i for i, other in enumerate(names) if other == name]
    return exact or [i for i, other in enumerate(names) if other.casefold() == name.strip().casefold()]


def spaces_hint(cell: str) -> str:
    words = cell.split()
    is_several = len(words) > 1 and all(map(is_numeral, words))
    return "; if spaces separate columns, give --delimiter space" if is_several else ""
