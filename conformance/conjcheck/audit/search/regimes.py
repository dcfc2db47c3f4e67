"""Drawing short decimals for a claim's symbols: ordinary ones, special ones and extreme ones."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from flint import fmpq

from conjcheck.audit.evaluation.sets import Symmetric
from conjref.arithmetic import Array, Number, fn
from conjref.model import (
    Circle,
    Domain,
    Integers,
    Interval,
)
from conjref.numerics.drawing import Source, draw
from conjref.symbolic.numbers import ONE, ZERO

T = TypeVar("T")


@dataclass(frozen=True)
class Regime:
    """The kind of numbers that a point is drawn from."""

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


class Picker(Source):
    """The values of one symbol at one point. They depend on the seed alone, not on the other symbols."""

    def __init__(self, seed: str, regime: Regime) -> None:
        super().__init__(seed)
        self._regime = regime
        self._decade = self.choice(regime.decades)
        self._alike = self.integer(0, 2) > 0  # the entries of a vector are of one size

    def choice(self, options: tuple[T, ...] | list[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def positive(self) -> Number:
        if pool := [value for value in self._regime.pool if value > 0]:
            return self.choice(pool)
        decade = self._decade if self._alike else self.choice(self._regime.decades)
        return fmpq(10 * self.integer(1, 9) + self.integer(1, 9), 10) * fmpq(10) ** decade

    def _share(self) -> Number:
        """Strictly between 0 and 1."""
        if self._regime.pool:
            return fmpq(*self.choice([(1, 2), (1, 4), (3, 4), (1, 5)]))
        size = self.positive()
        if 10 * size < 1 or size > 100:
            return size if size < 1 else 1 - fmpq(self.integer(1, 9), 10 ** len(str(size.floor())))
        return fmpq(self.integer(2, 98), 100)

    def number(self, domain: Interval | Circle | Integers) -> Number:
        if isinstance(domain, Circle):
            return self.number(Interval(fmpq(-3), fmpq(3)))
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
        step = fmpq(self.positive().floor()) if domain.discrete else self.positive()
        return low + step if low is not None else step * self.choice((1, -1)) if high is None else high - step

    def count(self, most: int | None) -> int:
        return int(self.number(Integers(ZERO, None if most is None else fmpq(most))))

    def shares(self, length: int) -> Array:
        weights = np.array([self.positive() for _ in range(length)], dtype=object)
        return weights / weights.sum()

    def correlation(self) -> Number:
        slope = self.choice((ONE, ZERO if ZERO in self._regime.pool else ONE))
        return (slope if self._regime.pool else fmpq(self.integer(1, 15), 10)) * self.choice((1, -1))

    def held(self, x: Number) -> Number:
        """A decimal stays one."""
        return fn.number(x)

    def pick(self, domain: Domain) -> Any:
        value = draw(domain, self, {})
        return np.tril(value) + np.tril(value, -1).T if isinstance(domain, Symmetric) else value
