"""Which band of each factor a case falls in, so that every pair of bands of any two factors is met.

The rows are those of an orthogonal array over the field of 16 elements. In a round of 256 rows, any two columns take
each pair of their 16 levels once, and in each run of 16 rows every column takes each level once.
"""

import random
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.random.bit_generator import ISeedSequence

LEVELS = 16
ROUND = LEVELS**2
_MODULUS = 0b10011  # x^4 + x + 1

# These keep their columns, so that an operation's own inputs cannot change what its subject's operations share.
POSITION, OWN_SIZE, WHOLENESS, COMMON_SIZE = RESERVED = ("position", "own size", "wholeness", "common size")


@cache
def _product(a: int, b: int) -> int:
    total = 0
    for bit in range(4):
        total ^= a if b >> bit & 1 else 0
        a = a << 1 ^ (_MODULUS if a & 0b1000 else 0)
    return total


@cache
def _column_of_array(column: int) -> list[int]:
    return [step ^ _product(column, run) for run in range(LEVELS) for step in range(LEVELS)]


class Round:
    """Factors get their columns as they are first asked for. Any past the sixteenth are left to chance."""

    def __init__(self, seed: str) -> None:
        self.seed = seed
        self._shuffler = random.Random(seed)
        self._levels: dict[str, list[int] | None] = {}
        for factor in RESERVED:
            self.levels(factor)

    def levels(self, factor: str) -> list[int] | None:
        """The factor's level in each row."""
        if factor not in self._levels:
            column, order = len(self._levels), self._shuffler.sample(range(LEVELS), LEVELS)
            self._levels[factor] = [order[level] for level in _column_of_array(column)] if column < LEVELS else None
        return self._levels[factor]


class Stratum:
    """One row of a round, with the chance that places a value within its band. Each purpose has other chances."""

    def __init__(self, design: Round, row: int, purpose: str, *, only_reserved: bool = False) -> None:
        self._design, self._row, self._only_reserved = design, row, only_reserved
        self.seed = f"{design.seed} {row} {purpose}"
        self.chance = random.Random(self.seed)

    def band(self, factor: str, count: int, spare: int | None = None) -> int:
        """One of `count` bands. Where there are levels to spare, they go to the band `spare`, or else to any."""
        if (factor in RESERVED or not self._only_reserved) and (levels := self._design.levels(factor)):
            level = levels[self._row]
            if count > LEVELS:
                return int((level + self.chance.random()) * count / LEVELS)
            if level < (count if spare is not None else LEVELS - LEVELS % count):
                return level % count
        return self.chance.randrange(count) if spare is None else spare


class Row(NamedTuple):
    design: Round
    number: int

    def stratum(self, purpose: str) -> Stratum:
        return Stratum(self.design, self.number, purpose)

    def later_stratum(self, purpose: str) -> Stratum:
        """For an operation's own inputs, which must leave the round's columns as the scenes have them."""
        return Stratum(self.design, self.number, purpose, only_reserved=True)


class _Seed(ISeedSequence):
    """NumPy's own seed sequence takes longer to set up than most cases take to draw."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        bits = 8 * np.dtype(dtype).itemsize
        return np.array([self._chance.getrandbits(bits) for _ in range(n_words)], dtype)


def generator_from(chance: random.Random) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(cast(Any, _Seed(chance))))
