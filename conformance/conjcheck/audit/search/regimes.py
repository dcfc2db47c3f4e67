"""Drawing short decimals for a claim's symbols: ordinary ones, special ones and extreme ones."""

import random
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from flint import fmpq

from conjcheck.audit.evaluation.sets import Symmetric
from conjcheck.audit.values import identity
from conjref.arithmetic import Number, fn
from conjref.model import (
    COUNT,
    Circle,
    Counts,
    Domain,
    Integers,
    Interval,
    Matrix,
    PositiveDefinite,
    Product,
    Simplex,
    Vector,
)
from conjref.symbolic.numbers import ONE, ZERO

T = TypeVar("T")


@dataclass(frozen=True)
class Regime:
    decades: tuple[int, ...] = (0,)  # each symbol takes one of these powers of ten for its size
    pool: tuple[Number, ...] = ()  # or one of these values, give or take its sign
    remote: bool = False  # a point that cannot be worked out is left out, and the claim may still hold


GENERIC = Regime()
MIXED = Regime((-1, 0))
WIDE = Regime((-2, -1, 0, 1, 1), remote=True)
SPECIAL = Regime(pool=(ZERO, ONE, ONE, 2 * ONE, ONE / 2))
EXTREME = Regime((-6, -3, 0, 2, 3, 6), remote=True)
ROUND = Regime(pool=tuple(map(fmpq, (2, 3, 4, 5))))
SMALL_ROUND = Regime(pool=(ONE, ONE / 2, ONE / 4, 2 * ONE, 3 * ONE, 10 * ONE))


class Picker:
    """The values of one symbol at one point. They depend on the seed alone, not on the other symbols."""

    def __init__(self, seed: str, regime: Regime) -> None:
        self._random, self._regime = random.Random(seed), regime
        self._decade = self.choice(regime.decades)
        self._alike = self.integer(0, 2) > 0  # the entries of a vector are of one size

    def integer(self, low: int, high: int) -> int:
        # Of the random module, only `random()` is promised to stay the same across Python versions.
        return low + int(self._random.random() * 2**53) * (high - low + 1) // 2**53

    def choice(self, options: tuple[T, ...] | list[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def size(self) -> Number:
        """A positive number."""
        if pool := [value for value in self._regime.pool if value > 0]:
            return self.choice(pool)
        decade = self._decade if self._alike else self.choice(self._regime.decades)
        return fmpq(10 * self.integer(1, 9) + self.integer(1, 9), 10) * fmpq(10) ** decade

    def _share(self) -> Number:
        """Strictly between 0 and 1."""
        if self._regime.pool:
            return fmpq(*self.choice([(1, 2), (1, 4), (3, 4), (1, 5)]))
        size = self.size()
        if 10 * size < 1 or size > 100:
            return size if size < 1 else 1 - fmpq(self.integer(1, 9), 10 ** len(str(size.floor())))
        return fmpq(self.integer(2, 98), 100)

    def _number(self, domain: Interval | Integers) -> Number:
        low, high = domain.low, domain.high
        if pool := self._regime.pool:
            origin = low if low is not None else ZERO if high is None else high
            signs = (1,) if low is not None else (-1,) if high is not None else (1, 1, -1)
            near = [start + sign * value for start in (ZERO, origin) for value in pool for sign in signs]
            near += [high] if high is not None and ZERO in pool else []
            if allowed := [value for value in near if type(value) is fmpq and domain.contains(value)]:
                return self.choice(allowed)
        if low is not None and high is not None:
            if domain.discrete:
                return fmpq(self.integer(fn.floor(low), fn.floor(high)))
            return low + (high - low) * self._share()
        step = fmpq(self.size().floor()) if domain.discrete else self.size()
        return low + step if low is not None else step * self.choice((1, -1)) if high is None else high - step

    def pick(self, domain: Domain) -> Any:
        length = domain.sized({})[0] if domain.shape else 0
        match domain:
            case Interval() | Integers():
                return self._number(domain)
            case Circle():
                return self._number(Interval(fmpq(-3), fmpq(3)))
            case Vector(entry=entry) | Matrix(row=entry):
                array = np.array([self.pick(entry) for _ in range(length)], dtype=object)
                return np.tril(array) + np.tril(array, -1).T if isinstance(domain, Symmetric) else array
            case Counts(total=None):
                return self.pick(Vector(length, COUNT))
            case Counts(total=total):
                cuts = sorted(self.integer(0, fn.floor(total)) for _ in range(length - 1))
                return np.diff(np.array([fmpq(cut) for cut in (0, *cuts, fn.floor(total))], dtype=object))
            case Simplex():
                weights = np.array([self.size() for _ in range(length)], dtype=object)
                return weights / weights.sum()
            case PositiveDefinite():
                factor = identity(length)
                for place in zip(*np.tril_indices(length, -1), strict=True):
                    slope = self.choice((ONE, ONE if ZERO not in self._regime.pool else ZERO))
                    factor[place] = (slope if self._regime.pool else fmpq(self.integer(1, 15), 10)) * self.choice(
                        (1, -1)
                    )
                return (factor * [self.size() for _ in range(length)]) @ factor.T
            case Product(parts=parts):
                return tuple(map(self.pick, parts))
        raise TypeError(f"cannot draw from {domain!r}")
