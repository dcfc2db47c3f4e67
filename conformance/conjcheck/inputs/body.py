"""The rows below a table's header, from cells to stored numbers. No row is passed over without a word."""

import re
from bisect import bisect_right
from operator import itemgetter
from pathlib import Path

from conjcheck.inputs.layout import Layout, Row, filled, quoted, spaces_hint
from conjcheck.inputs.numerals import BadCell, is_numeral, read_numerals
from conjcheck.inputs.opening import MAX_FILE_BYTES
from conjcheck.inputs.totals import ENDS, require_no_total
from conjref.arithmetic.tables.columns import LIMB_DIGITS
from conjref.arithmetic.tables.stored import MEMORY_BYTES, Store, Stored
from conjref.errors import InputError
from conjref.inputs.sequences import Sheet
from conjref.limits import MAX_EXPONENT, MAX_OBSERVATIONS

TOO_MANY_ROWS = f"has more than the limit of {MAX_OBSERVATIONS:,} rows"

_CELLS = 1 << 14  # of a column, parsed at a time
_WIDE = 100  # with so many columns, fewer rows are parsed at a time
_MAY_BE_THOUSANDS = re.compile(r"\s*\D?[1-9]\d{0,2}[.,]\d{3}\s*")
_IF_DECIMAL_COMMAS = "if commas are decimal marks, give --decimal comma"
_LISTED = 8  # columns named in a message


class Body:
    """The rows below the header, taken in a chunk at a time."""

    def __init__(self, layout: Layout, delimiter: str, mark: str | None, skip_empty: bool, totals: str | None) -> None:
        self.layout, self.delimiter, self.skip_empty = layout, delimiter, skip_empty
        self.mark, self.mark_stated = mark, mark is not None
        self.totals, self.left_out = totals, ENDS[totals or "none"]
        self.store = Store()
        self.columns = [Stored(self.store) for _ in layout.chosen]
        self.cells: list[list[str]] = [[] for _ in layout.chosen]  # not yet parsed
        self.count = self.parsed = 0
        self.gaps: list[int] = []  # for each empty row, how many rows of data came before it
        self.limbs = 1
        self.first: Row = []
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
        if not self.count:
            self.first = rows[0]
            if "first" in self.left_out:
                self.cells, self.parsed = [texts[1:] for texts in self.cells], 1
        self.count, self.last = self.count + len(rows), rows[-1]
        if self.count - self.parsed >= _CELLS // (1 + len(self.cells) // _WIDE):
            self._parse()

    def _parse(self) -> None:
        """The last row so far waits, if it may turn out to be the total."""
        layout, ready = self.layout, self.count - self.parsed - ("last" in self.left_out)
        if ready <= 0:
            return
        cells = [texts[:ready] for texts in self.cells]
        self.mark = self.mark or self._find_mark(cells)
        for column, texts, stored in zip(layout.chosen, cells, self.columns, strict=True):
            words = layout.truths.get(column)
            try:
                numbers = words.read(texts) if words else read_numerals(texts, self.mark or ".", self.mark_stated)
            except BadCell as bad:
                where = f"row {self.row_number(self.parsed + bad.index)}, {layout.label(column)}"
                raise InputError(f"{where}: {self._complaint(column, texts[bad.index], bad.too_large)}") from None
            stored.append(numbers)
            self.limbs = max(self.limbs, len(numbers.limbs))
        self.cells, self.parsed = [texts[ready:] for texts in self.cells], self.parsed + ready
        if len(self.columns[0]) > MAX_OBSERVATIONS:
            raise InputError(TOO_MANY_ROWS)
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
            is_missing_value = row == [""] and layout.width == 1 and not self.skip_empty  # written as a quoted ""
            if not any(map(str.strip, row)) and not is_missing_value:
                self.gaps.append(index)
                continue
            if len(row) > layout.width or layout.empty:
                for stray in (i for i in filled(row) if i >= layout.width or i in layout.empty):
                    may_be_decimals = self.delimiter == "," and stray == 1
                    hint = _IF_DECIMAL_COMMAS if may_be_decimals else "if that is a title, give --skip"
                    raise InputError(
                        f"row {self.row_number(index)} has {quoted(row[stray])} in column {stray + 1}, where the top "
                        f"of the table has nothing; {hint}"
                    )
            kept.append(row + [""] * (layout.width - len(row)))
        return kept

    def _find_mark(self, cells: list[list[str]]) -> str | None:
        """The decimal mark, from the first cell that settles it. 1,234 does so only between semicolons."""
        doubtful = None
        for texts in cells:
            if not re.search("[.,]", "".join(texts)):
                continue
            for index, text in enumerate(texts):
                if not (marks := re.findall("[.,]", text)) or not is_numeral(text):
                    continue
                is_usual = marks[-1] == ("," if self.delimiter == ";" else ".")
                has_both = len(set(marks)) > 1
                if has_both or (len(marks) == 1 and (is_usual or not _MAY_BE_THOUSANDS.fullmatch(text))):
                    return marks[-1]
                doubtful = doubtful or f"row {self.row_number(self.parsed + index)}: {text.strip()!r}"
        if doubtful:
            raise InputError(f"{doubtful} may have decimals or thousands; give --decimal point or --decimal comma")
        return None

    def _complaint(self, column: int, text: str, too_large: bool) -> str:
        if not (text := text.strip()):
            hint = "; if the row is just empty, give --skip-empty" if self.layout.width == 1 else ""
            return f"the value is missing{hint}"
        if words := self.layout.truths.get(column):
            return f"{quoted(text)} is neither {words.true} nor {words.false}, as the column's other values are"
        if too_large:
            return f"the value is past the limit of {MAX_EXPONENT:,} digits and exponents of ±{MAX_EXPONENT:,}"
        if is_numeral(text) and re.search("[.,]", text):
            mark = "comma" if self.mark == "," else "point"
            return f"{quoted(text)} does not go with the file's decimal {mark}; mend it, or give --decimal"
        hint = "; --column chooses which to read" if len(self.layout.chosen) > 1 else ""
        return f"{quoted(text)} is not a number{spaces_hint(text) or hint}"

    def sheet(self, path: Path) -> Sheet:
        self._parse()
        if not len(self.columns[0]):
            raise InputError("there are no rows of numbers but the totals")
        layout, first = self.layout, int("first" in self.left_out)
        width = len(self.columns)
        labels = ", ".join(map(layout.label, layout.chosen[:_LISTED])) + (", ..." if width > _LISTED else "")
        too_wide = f"{path} has {labels}; choose with --column"
        if self.delimiter == "," and layout.width == 2 and not layout.names:
            too_wide += ", or if the commas are decimal marks, give --decimal comma"
        sheet = Sheet(
            tuple(column if self.store.size > MEMORY_BYTES else column.loaded() for column in self.columns),
            (width,) if width > 1 else (),
            place=lambda index: f"{path}: row {self.row_number(first + index)}",
            summary=f"{path}: read {len(self.columns[0]):,} values of {labels} {self._rows_read(first)}",
            too_wide=too_wide,
        )
        if self.totals is None:
            ends = {self.row_number(0): self.first, self.row_number(self.count - 1): self.last}
            require_no_total(sheet, layout, ends)
        return sheet

    def _rows_read(self, first: int) -> str:
        last = self.parsed - 1
        notes = [f"from rows {self.row_number(first):,} to {self.row_number(last):,}"]
        if inner := bisect_right(self.gaps, last) - bisect_right(self.gaps, first):
            notes.append(f"of which {inner:,} {'is' if inner == 1 else 'are'} empty")
        if self.mark == ",":
            notes.append("with decimal commas")
        used = {words for column, words in self.layout.truths.items() if column in self.layout.chosen}
        notes += [f"with {words.true} as 1 and {words.false} as 0" for words in sorted(used)]
        for end in self.left_out:
            notes.append(f"without the total in row {self.row_number(0 if end == 'first' else self.count - 1):,}")
        return ", ".join(notes)
