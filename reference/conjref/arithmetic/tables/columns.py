"""Long columns of exact numbers, held in NumPy arrays and never as one Python object each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from conjref.arithmetic.exact import Number

PIECE_BITS = 20
LIMB_DIGITS = 6
LIMB = 10**LIMB_DIGITS  # below 2^PIECE_BITS, so that a limb is a piece

Rows: TypeAlias = slice | NDArray[Any]
Piece: TypeAlias = tuple[int, NDArray[np.float64]]  # a power of the radix, and whole numbers below 2^PIECE_BITS in size


@dataclass(frozen=True, eq=False)
class Binary:
    """Finite float64 values."""

    radix: ClassVar[int] = 2
    values: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Self:
        return type(self)(self.values[rows])

    def loaded(self) -> Self:
        return self

    def numbers(self) -> list[Number]:
        return [fmpq(*value.as_integer_ratio()) for value in self.values.tolist()]

    def pieces(self) -> Iterator[Piece]:
        """Terms that add up to the values, largest first."""
        rest = self.values
        while largest := max(rest.max(initial=0), -rest.min(initial=0)):
            power = math.frexp(largest)[1] - PIECE_BITS
            piece = np.trunc(_scaled(rest, -power))
            yield power, piece
            rest = rest - _scaled(piece, power)

    def sizes(self) -> NDArray[Any]:
        """Roughly how many pieces from 1 each value lies."""
        return (np.frexp(self.values)[1] // PIECE_BITS).astype(np.int8)

    def keys(self) -> list[NDArray[Any]]:
        """Rows that agree in all of these are equal."""
        return [self.values]

    def extreme(self, sign: int) -> int:
        """The row of the largest value, or for sign -1 of the smallest."""
        return int(self.values.argmax() if sign > 0 else self.values.argmin())

    def fractional(self) -> NDArray[np.bool_]:
        return self.values != np.trunc(self.values)

    def nonzero(self) -> NDArray[np.bool_]:
        return self.values != 0


@dataclass(frozen=True, eq=False)
class Decimals:
    """Row i is the sum over j of limbs[j, i] LIMB^(powers[i] + j). The limbs of a row share its sign."""

    radix: ClassVar[int] = LIMB
    limbs: NDArray[np.int32]
    powers: NDArray[np.int16]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        powers = np.concatenate([part.powers for part in parts])
        limbs, start = np.zeros((max(len(part.limbs) for part in parts), len(powers)), np.int32), 0
        for part in parts:
            limbs[: len(part.limbs), start : start + len(part)] = part.limbs
            start += len(part)
        return cls(limbs, powers)

    def __len__(self) -> int:
        return len(self.powers)

    def take(self, rows: Rows) -> Self:
        return type(self)(self.limbs[:, rows], self.powers[rows])

    def loaded(self) -> Self:
        return self

    def numbers(self) -> list[Number]:
        wholes = np.array([LIMB**j for j in range(len(self.limbs))], dtype=object) @ self.limbs.astype(object)
        powers = self.powers.tolist()
        units = {power: fmpq(LIMB) ** power for power in set(powers)}
        return [units[power] * whole for whole, power in zip(wholes, powers, strict=True)]

    def pieces(self) -> Iterator[Piece]:
        low = int(self.powers.min(initial=0))
        present = set((np.flatnonzero(np.bincount(self.powers - low)) + low).tolist())
        for power in sorted({p + j for p in present for j in range(len(self.limbs))}, reverse=True):
            piece: Any = sum(
                limb * (self.powers == power - j) for j, limb in enumerate(self.limbs) if power - j in present
            )
            if piece.any():
                yield power, piece.astype(float)

    def sizes(self) -> NDArray[Any]:
        return self.powers

    def keys(self) -> list[NDArray[Any]]:
        return [*self.limbs, self.powers]

    def extreme(self, sign: int) -> int:
        rows = np.arange(len(self))
        for _, piece in self.pieces():
            rivals = piece[rows] * sign
            if len(rows := rows[rivals == rivals.max()]) == 1:
                break
        return int(rows[0])

    def fractional(self) -> NDArray[np.bool_]:
        return np.any([(limb != 0) & (self.powers < -j) for j, limb in enumerate(self.limbs)], axis=0)

    def nonzero(self) -> NDArray[np.bool_]:
        return np.any(self.limbs != 0, axis=0)


Column: TypeAlias = Binary | Decimals


def column_of(values: NDArray[Any]) -> Column | None:
    """A vector of any dtype as a column, or None if some entry has to be read, or refused, on its own."""
    kind = values.dtype.kind
    if kind in "iu" and max(int(values.max(initial=0)), -int(values.min(initial=0))) > 2**53:
        sizes = np.abs(values).astype(np.uint64)
        limbs = np.array([sizes // np.uint64(LIMB**j) % np.uint64(LIMB) for j in range(4)], dtype=np.int32)
        return Decimals(np.where(values < 0, -limbs, limbs), np.zeros(len(values), np.int16))
    if kind not in "biufO" or (kind == "O" and not set(map(type, values)) <= {bool, int, float, np.float64}):
        return None
    try:
        with np.errstate(all="ignore"):
            floats = np.ascontiguousarray(values, dtype=float)
    except OverflowError:
        return None
    rounded = (kind == "O" or values.itemsize > 8) and (floats != values).any()
    return Binary(floats) if np.isfinite(floats).all() and not rounded else None


def _scaled(values: NDArray[np.float64], power: int) -> NDArray[np.float64]:
    """Times 2^power. Whatever underflows was below 1, and is about to be truncated."""
    with np.errstate(under="ignore"):
        return values * 2.0**power if abs(power) < 1023 else np.ldexp(values, power)
