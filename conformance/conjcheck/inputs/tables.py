"""Reading columns of exact decimals from a CSV file."""

import csv
import os
import re
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from conjcheck.inputs.body import TOO_MANY_ROWS, Body
from conjcheck.inputs.layout import filled, find_delimiter, find_layout
from conjcheck.inputs.opening import has_more_lines, lines_of, opened
from conjcheck.inputs.totals import ENDS
from conjref.errors import InputError
from conjref.inputs.sequences import Sheet
from conjref.limits import MAX_OBSERVATIONS, MAX_VECTOR
from conjref.model.parameters import naming

_HEAD = 200  # rows that the layout is found from
_ROWS = 256  # held as lists at a time: more would set off the garbage collector, which doubles the time
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_MARKS = {"point": ".", ".": ".", "comma": ",", ",": ","}


def read_csv(
    path: str | Path,
    columns: str | int | Sequence[str | int] = (),
    *,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip: int = 0,
    skip_empty: bool = False,
    totals: str | None = None,
    encoding: str = "utf-8",
) -> Sheet:
    """The exact decimals of a file, to pass as `data`, `weights` or a covariate. Its `summary` says what was read.

    `columns` are names, or numbers from 1; the default is all. The `delimiter`, the `decimal` mark ("point" or
    "comma") and whether there is a `header` are found from the file, unless it is ambiguous. `skip` rows at the top
    are passed over. An empty row in a single column may be a missing value, so it is an error without `skip_empty`.
    `totals` says which rows hold totals and are left out: "first", "last", "both" or "none".
    """
    path = Path(os.path.expanduser(path))  # noqa: PTH111  (Path's own raises for an unknown user)
    names = [str(columns)] if isinstance(columns, str | int) else list(map(str, columns))
    if delimiter is not None and not re.fullmatch(r'[^\w"\r\n\0]', delimiter := _DELIMITERS.get(delimiter, delimiter)):
        raise InputError(f"--delimiter must be one punctuation mark, tab or space, got {delimiter!r}")
    if decimal is not None and decimal not in _MARKS:
        raise InputError(f"--decimal must be point or comma, got {decimal!r}")
    if totals is not None and totals not in ENDS:
        raise InputError(f"--totals must be first, last, both or none, got {totals!r}")
    mark = _MARKS.get(decimal or "")
    with naming(str(path)), opened(path, encoding) as file:
        lines = lines_of(file)
        first_lines = list(islice(lines, min(skip, MAX_OBSERVATIONS) + _HEAD))
        try:
            delimiter = delimiter or find_delimiter(first_lines[skip:], mark, names)
            lines = chain(first_lines, lines)
            if delimiter == " ":
                lines = map(str.strip, lines)
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter == " ", strict=True)
        except csv.Error as error:
            raise InputError(f"is not a CSV file: {error}") from None
        try:
            head = list(islice(reader, len(first_lines)))
            layout = find_layout([[cell.strip() for cell in row] for row in head], names, header, skip)
            if len(layout.chosen) > MAX_VECTOR:
                raise InputError(f"has more than the limit of {MAX_VECTOR:,} columns")
            not_data = sum(bool(filled(row)) for row in head[: layout.start]) + len(ENDS[totals or "none"])
            if has_more_lines(path, MAX_OBSERVATIONS + not_data):
                raise InputError(TOO_MANY_ROWS)
            body, rows = Body(layout, delimiter, mark, skip_empty, totals), chain(head[layout.start :], reader)
            while chunk := list(islice(rows, _ROWS)):
                body.add(chunk)
        except csv.Error as error:
            raise InputError(f"line {reader.line_num} is not valid CSV: {error}; check its quotes") from None
        return body.sheet(path)
