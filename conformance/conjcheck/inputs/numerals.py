"""Exact decimals from the text of many cells at once.

Cells that differ only in their digits share a layout, such as "-00.000". A file has few layouts. Each is parsed once,
and one matrix product then gives the value of every cell that has it.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from conjref.arithmetic.tables.columns import LIMB, LIMB_DIGITS, Decimals
from conjref.limits import MAX_EXPONENT

_ASCII = str.maketrans({"\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": "\v", "\N{NARROW NO-BREAK SPACE}": "\v", "’": "'"})
_LAYOUT = bytes.maketrans(b"123456789", b"0" * 9)


class BadCell(Exception):
    """The cell at `index` is not a number that can be read."""

    def __init__(self, index: int, too_large: bool = False) -> None:
        self.index, self.too_large = index, too_large


def is_numeral(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return any(_parsed(_bytes(cell).translate(_LAYOUT), mark, True) for mark in ".,")


def read_numerals(cells: Sequence[str], mark: str, mark_stated: bool) -> Decimals:
    """Raises BadCell. Unless the decimal `mark` was stated, the other mark groups thousands only in front of it."""
    text = _bytes("\0".join(cells) + "\0")
    layouts = text.translate(_LAYOUT).split(b"\0")[:-1]
    if len(layouts) != len(cells):
        raise BadCell(next(i for i, cell in enumerate(cells) if "\0" in cell))
    numbered: dict[bytes, int] = defaultdict(count().__next__)
    kinds = np.fromiter(map(numbered.__getitem__, layouts), np.min_scalar_type(len(cells)), len(cells))
    lengths = np.array([len(layout) + 1 for layout in numbered])[kinds]
    starts, characters = np.cumsum(lengths) - lengths, np.frombuffer(text, np.uint8)

    groups = np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1])
    found = []
    for layout, rows in zip(numbered, groups, strict=True):
        if not (parsed := _parsed(layout, mark, mark_stated)):
            raise BadCell(int(rows[0]), too_large=len(layout) > MAX_EXPONENT)
        found.append((rows, len(layout), *parsed))
    limbs = np.zeros((max(len(places) for _, _, places, _, _ in found), len(cells)), np.int64)
    signs, exponents = np.empty(len(cells), np.int32), np.empty(len(cells))
    for rows, length, places, sign, decimals in found:
        values = places @ (sliding_window_view(characters, length)[starts[rows]] & 15).T
        limbs[: len(places) - 1, rows], exponents[rows], signs[rows] = values[1:], values[0] - decimals, sign
    if (beyond := np.abs(exponents) > MAX_EXPONENT).any():
        raise BadCell(int(beyond.argmax()), too_large=True)
    return _aligned(limbs, signs, exponents.astype(np.int16))


def _bytes(text: str) -> bytes:
    return (text if text.isascii() else text.translate(_ASCII)).encode("ascii", "replace")


@lru_cache(1024)
def _parsed(layout: bytes, mark: str, mark_stated: bool) -> tuple[NDArray[np.float64], int, int] | None:
    """What each character is worth in the exponent and in each limb; the sign; and the number of decimal places."""
    other = "," if mark == "." else "."
    grouping = rf"[ '\v{other}]" if mark_stated else rf"['\v]|[ {other}](?=[0 {other}]*[{mark}])"
    match = re.fullmatch(
        rf"\s*+(?P<sign>[-+]?)(?=[{mark}]?0)(?P<digits>(?:0{{1,3}}(?P<g>{grouping})000(?:(?P=g)000)*|0*+)"
        rf"(?:[{mark}](?P<decimals>0*+))?)(?:[eE](?P<down>[-+]?)(?P<exponent>0{{1,12}}))?\s*",
        layout.decode(),
    )
    if not match or len(layout) > MAX_EXPONENT:
        return None
    digits = [i for i in reversed(range(*match.span("digits"))) if layout[i] == ord("0")]
    places = np.zeros((1 + -(-len(digits) // LIMB_DIGITS), len(layout)))
    for power, i in enumerate(digits):
        places[1 + power // LIMB_DIGITS, i] = 10 ** (power % LIMB_DIGITS)
    for power, i in enumerate(reversed(range(*match.span("exponent")))):
        places[0, i] = 10**power * (-1 if match["down"] == "-" else 1)
    return places, -1 if match["sign"] == "-" else 1, len(match["decimals"] or "")


def _aligned(limbs: NDArray[Any], signs: NDArray[Any], exponents: NDArray[Any]) -> Decimals:
    """Moves digits up until each exponent is a whole number of limbs. The last limb comes empty, to take the carry."""
    powers, shifts = np.divmod(exponents, LIMB_DIGITS)
    limbs *= (10 ** np.arange(LIMB_DIGITS))[shifts]
    carries = limbs // LIMB
    limbs -= carries * LIMB
    limbs[1:] += carries[:-1]
    used = max(np.flatnonzero(limbs.any(axis=1)), default=0) + 1
    return Decimals(limbs[:used].astype(np.int32) * signs, powers)
