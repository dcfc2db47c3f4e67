"""Which band of each factor a case falls in, so that every pair of bands of any two factors is met.

The rows are those of an orthogonal array over the field of 16 elements. In a round of 256 rows, any two columns take
each pair of their 16 levels once, and in each run of 16 rows every column takes each level once.
"""

import random
from functools import cache, cached_property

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


class Round:
    """Factors get their columns as they are first asked for. Any past the sixteenth are left to chance."""

    def __init__(self, seed: str) -> None:
        self.seed = seed
        self._columns = {factor: column for column, factor in enumerate(RESERVED)}
        shuffler = random.Random(seed)
        self._levels = [shuffler.sample(range(LEVELS), LEVELS) for _ in range(LEVELS)]

    def level(self, factor: str, row: int) -> int | None:
        column = self._columns.setdefault(factor, len(self._columns))
        run, step = divmod(row, LEVELS)
        return self._levels[column][step ^ _product(column, run)] if column < LEVELS else None


class Stratum:
    """One row of a round, with the chance that places a value within its band."""

    def __init__(self, design: Round, row: int, purpose: str = "") -> None:
        self._design, self._row = design, row
        self.seed = f"{design.seed} {row} {purpose}"

    @cached_property
    def chance(self) -> random.Random:
        return random.Random(self.seed)

    def apart(self, purpose: str) -> "Stratum":
        """The same bands, with other chances."""
        return Stratum(self._design, self._row, purpose)

    def band(self, factor: str, count: int, spare: int | None = None) -> int:
        """One of `count` bands. Where there are levels to spare, they go to the band `spare`, or else to any."""
        level = self._design.level(factor, self._row)
        if level is not None and count > LEVELS:
            return int((level + self.chance.random()) * count / LEVELS)
        if level is not None and level < (count if spare is not None else LEVELS - LEVELS % count):
            return level % count
        return self.chance.randrange(count) if spare is None else spare
