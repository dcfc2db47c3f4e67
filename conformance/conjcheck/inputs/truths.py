"""Columns of TRUE and FALSE, or of yes and no, which are read as 1 and 0."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conjcheck.inputs.numerals import BadCell, is_numeral
from conjref.arithmetic.tables.columns import Decimals


class Truths(NamedTuple):
    """The two words of a column, in any letter case. A column that mixes them with anything else is refused."""

    true: str
    false: str

    def digit(self, cell: str) -> str | None:
        return {self.true.lower(): "1", self.false.lower(): "0"}.get(cell.strip().lower())

    def read(self, cells: Sequence[str]) -> Decimals:
        """Raises BadCell."""
        digits = {cell: self.digit(cell) for cell in set(cells)}
        if None in digits.values():
            raise BadCell(next(i for i, cell in enumerate(cells) if digits[cell] is None))
        ones = np.fromiter(map({cell for cell in digits if digits[cell] == "1"}.__contains__, cells), np.int32)
        return Decimals(ones[np.newaxis], np.zeros(len(cells), np.int16))


TRUE_FALSE = Truths("TRUE", "FALSE")
YES_NO = Truths("yes", "no")


def truths_of(column: Sequence[str]) -> Truths | None:
    """The words that a column's first filled cells are written in, if they outnumber its numbers.

    One such word above other text is the column's name, as `No` often is.
    """
    counts = {words: sum(words.digit(cell) is not None for cell in column) for words in (TRUE_FALSE, YES_NO)}
    words = max(counts, key=lambda words: (counts[words], words.digit(column[-1]) is not None))
    if counts[words] < 2 and not words.digit(column[-1]):
        return None
    return words if counts[words] > sum(map(is_numeral, column)) else None
