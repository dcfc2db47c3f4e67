"""Reading columns of exact decimals from a CSV file. No row is passed over without a word."""

import codecs
import csv
import io
import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TextIO

from conjcheck.inputs.layout import Layout, Row, filled, find_delimiter, find_layout, spaces_hint
from conjcheck.inputs.numerals import BadCell, is_numeral, read_numerals
from conjref.arithmetic.columns import LIMB_DIGITS, Decimals
from conjref.errors import InputError
from conjref.inputs.sequences import Sheet
from conjref.limits import MAX_EXPONENT, MAX_OBSERVATIONS, MAX_VECTOR
from conjref.model.parameters import naming

MAX_FILE_BYTES = 4_000_000_000
MAX_LINE = 1_000_000  # characters

_BLOCK = 1 << 18  # characters read at a time
_HEAD = 200  # rows that the layout is found from
_ROWS = 256  # held as lists at a time: more would set off the garbage collector, which doubles the time
_CELLS = 1 << 14  # of a column, parsed at a time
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
    encoding: str = "utf-8",
) -> Sheet:
    """The exact decimals of a file, to pass as `data`, `weights` or a covariate. Its `summary` says what was read.

    `columns` are names, or numbers from 1; the default is all. The `delimiter`, the `decimal` mark ("point" or
    "comma") and whether there is a `header` are found from the file, unless it is ambiguous. `skip` rows at the top
    are passed over. An empty row in a single column may be a missing value, so it is an error without `skip_empty`.
    """
    path = Path(os.path.expanduser(path))  # noqa: PTH111  (Path's own raises for an unknown user)
    names = [str(columns)] if isinstance(columns, str | int) else list(map(str, columns))
    if delimiter is not None and not re.fullmatch(r'[^\w"\r\n\0]', delimiter := _DELIMITERS.get(delimiter, delimiter)):
        raise InputError(f"--delimiter must be one punctuation mark, tab or space, got {delimiter!r}")
    if decimal is not None and decimal not in _MARKS:
        raise InputError(f"--decimal must be point or comma, got {decimal!r}")
    mark = _MARKS.get(decimal or "")
    with naming(str(path)), _opened(path, encoding) as file:
        lines: Iterator[str] = chain.from_iterable(_blocks(file))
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
            body, rows = _Body(layout, delimiter, mark, skip_empty), chain(head[layout.start :], reader)
            while chunk := list(islice(rows, _ROWS)):
                body.add(chunk)
        except csv.Error as error:
            raise InputError(f"line {reader.line_num} is not valid CSV: {error}; check its quotes") from None
        return body.sheet(path)


def _opened(path: Path, encoding: str) -> TextIO:
    """A byte that the encoding lacks does no harm in a name, and makes a number an error of its own."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"is past the limit of {MAX_FILE_BYTES // 10**9} GB")
        return path.open(
            encoding="utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding, errors="replace"
        )
    except OSError as error:
        raise InputError(error.strerror) from None
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None


def _blocks(file: TextIO) -> Iterator[TextIO]:
    try:
        while block := file.read(_BLOCK):
            if "\0" in block:
                raise InputError("is not text; save it as CSV, or if it is UTF-16, give --encoding utf-16")
            if len(rest := file.readline(MAX_LINE)) == MAX_LINE:
                raise InputError(f"has a line past the limit of {MAX_LINE:,} characters")
            yield io.StringIO(block + rest)
    except UnicodeError as error:
        raise InputError(f"is not {file.encoding} text: {error}") from None


class _Body:
    """The rows below the header, taken in a chunk at a time."""

    def __init__(self, layout: Layout, delimiter: str, mark: str | None, skip_empty: bool) -> None:
        self.layout, self.delimiter, self.skip_empty = layout, delimiter, skip_empty
        self.mark, self.mark_stated = mark, mark is not None
        self.parts: list[list[Decimals]] = [[] for _ in layout.chosen]
        self.cells: list[list[str]] = [[] for _ in layout.chosen]  # not yet parsed
        self.count = self.parsed = 0
        self.gaps: list[int] = []  # for each empty row, how many rows of data came before it
        self.limbs = 1
        self.last: Row = []

    def row_number(self, index: int) -> int:
        """As a spreadsheet shows it."""
        return self.layout.start + index + bisect_right(self.gaps, index) + 1

    def add(self, rows: list[Row]) -> None:
        layout = self.layout
        regular = set(map(len, rows)) == {layout.width} and not layout.empty
        if not regular or not all(map(str.strip, map(itemgetter(layout.chosen[0]), rows))):
            rows = self._regular(rows)
        if not rows:
            return
        if self.gaps and self.gaps[0] < self.count + len(rows) and layout.width == 1 and not self.skip_empty:
            raise InputError(
                f"row {layout.start + self.gaps[0] + 1} is empty, which in a single column may be a missing value; "
                "if it is not, give --skip-empty"
            )
        for column, texts in zip(layout.chosen, self.cells, strict=True):
            texts.extend(map(itemgetter(column), rows))
        self.count, self.last = self.count + len(rows), rows[-1]
        if self.count - self.parsed >= _CELLS // (1 + len(self.cells) // 100):
            self._parse()

    def _parse(self) -> None:
        layout, cells = self.layout, self.cells
        self.mark = self.mark or self._find_mark(cells)
        for column, texts, parts in zip(layout.chosen, cells, self.parts, strict=True):
            try:
                parts.append(read_numerals(texts, self.mark or ".", self.mark_stated))
            except BadCell as bad:
                where = f"row {self.row_number(self.parsed + bad.index)}, {layout.label(column)}"
                raise InputError(f"{where}: {self._complaint(texts[bad.index], bad.too_large)}") from None
            self.limbs = max(self.limbs, len(parts[-1].limbs))
        self.cells, self.parsed = [[] for _ in cells], self.count
        if self.count > MAX_OBSERVATIONS:
            raise InputError(f"has more than the limit of {MAX_OBSERVATIONS:,} rows")
        if self.count * len(cells) * self.limbs * LIMB_DIGITS > MAX_FILE_BYTES:
            raise InputError(
                f"is past the limit of {MAX_FILE_BYTES // 10**9} GB with every number as long as its longest"
            )

    def _regular(self, rows: list[Row]) -> list[Row]:
        """Without the empty rows, and with the short ones filled out."""
        layout = self.layout
        kept: list[Row] = []
        for row in rows:
            index = self.count + len(kept)
            if not any(map(str.strip, row)) and (row != [""] or layout.width > 1 or self.skip_empty):  # "" is missing
                self.gaps.append(index)
                continue
            if len(row) > layout.width or layout.empty:
                for stray in (i for i in filled(row) if i >= layout.width or i in layout.empty):
                    hint = "; if commas are decimal marks, give --decimal comma" * (
                        self.delimiter == "," and stray == 1
                    )
                    raise InputError(
                        f"row {self.row_number(index)} has {row[stray][:40]!r} in column {stray + 1}, where the top "
                        f"of the table has nothing{hint or '; if that is a title, give --skip'}"
                    )
            kept.append(row + [""] * (layout.width - len(row)))
        return kept

    def _find_mark(self, cells: list[list[str]]) -> str | None:
        """From the first cell that settles it. 1,234 does not, unless it is as the delimiter leads one to expect."""
        doubtful = None
        for texts in cells:
            if not re.search("[.,]", "".join(texts)):
                continue
            for index, text in enumerate(texts):
                if not (marks := re.findall("[.,]", text)) or not is_numeral(text):
                    continue
                usual = marks[-1] == ("," if self.delimiter == ";" else ".")
                if len(set(marks)) > 1 or (
                    len(marks) == 1 and (usual or not re.fullmatch(r"\s*\D?[1-9]\d{0,2}[.,]\d{3}\s*", text))
                ):
                    return marks[-1]
                doubtful = doubtful or f"row {self.row_number(self.parsed + index)}: {text.strip()!r}"
        if doubtful:
            raise InputError(f"{doubtful} may have decimals or thousands; give --decimal point or --decimal comma")
        return None

    def _complaint(self, text: str, too_large: bool) -> str:
        if not (text := text.strip()):
            return "the value is missing" + "; if the row is just empty, give --skip-empty" * (self.layout.width == 1)
        if too_large:
            return f"the value is past the limit of {MAX_EXPONENT:,} digits and exponents of ±{MAX_EXPONENT:,}"
        if is_numeral(text) and re.search("[.,]", text):
            mark = "comma" if self.mark == "," else "point"
            return f"{text[:40]!r} does not go with the file's decimal {mark}; mend it, or give --decimal"
        several = len(self.layout.chosen) > 1
        return f"{text[:40]!r} is not a number{spaces_hint(text) or '; --column chooses which to read' * several}"

    def sheet(self, path: Path) -> Sheet:
        layout = self.layout
        if self.parsed < self.count:
            self._parse()
        if any(re.fullmatch(r"(?i)(grand |sub)?totals?:?|sum:?", cell.strip()) for cell in self.last):
            raise InputError(f"row {self.row_number(self.count - 1)} looks like a total; remove it, or rename it")
        columns = tuple(Decimals.joined(self.parts.pop(0)) for _ in layout.chosen)
        labels = ", ".join(map(layout.label, layout.chosen[:8])) + ", ..." * (len(columns) > 8)
        summary = f"{path}: read {self.count:,} values of {labels}"
        summary += f" from rows {self.row_number(0):,} to {self.row_number(self.count - 1):,}"
        if inner := bisect_right(self.gaps, self.count - 1) - bisect_right(self.gaps, 0):
            summary += f", of which {inner:,} {'is' if inner == 1 else 'are'} empty"
        too_wide = f"{path} has {labels}; choose with --column"
        if self.delimiter == "," and layout.width == 2 and not layout.names:
            too_wide += ", or if the commas are decimal marks, give --decimal comma"
        return Sheet(
            columns,
            (len(columns),) if len(columns) > 1 else (),
            place=lambda index: f"{path}: row {self.row_number(index)}",
            summary=summary + ", with decimal commas" * (self.mark == ","),
            too_wide=too_wide,
        )
