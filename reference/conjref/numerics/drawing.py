"""Drawing values from declared domains. Every value is exactly a float64, and the same on every platform."""

import math
import random
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from flint import fmpq

from conjref.arithmetic import Array, Number, exact, map_numbers, to_float
from conjref.domains import (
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


@dataclass(frozen=True)
class Regime:
    """Where numbers are drawn. The defaults are benign: moderate, distinct, and never 0 or 1."""

    octaves: tuple[int, int] = (0, 2)  # positive numbers lie from 2^first to 2^(second + 1)
    offset: float = 0.0  # real numbers lie either side of this, at the distance of a positive number
    edge: tuple[int, int] = (1, 2)  # a probability is 2^-(so many) or a little less away from 0 or 1
    counts: tuple[int, int] = (2, 12)  # above their lower bound
    dimensions: tuple[int, int] = (2, 3)
    bits: int = 7  # in a mantissa
    thin: int = 0  # a positive definite matrix is so many octaves closer to singular
    single: bool = False  # every number is a float32
    # Of a truncated family: how many standard deviations into a tail the inner end lies, and on which side (0 is
    # either); and the octaves of its distance from the outer end, in standard deviations too.
    deviations: tuple[float, float] = (-1.5, 1.5)
    side: int = 0
    widths: tuple[int, int] = (-1, 1)


class Source:
    """Seeded choices within a regime. A subclass can make them another way, as a Hypothesis strategy does."""

    def __init__(self, seed: str, regime: Regime | None = None) -> None:
        self.regime = regime or Regime()
        self._random = random.Random(seed)
        self._seen: set[float] = set()

    def integer(self, low: int, high: int) -> int:
        # Of the random module, only `random()` is promised to stay the same across Python versions.
        return low + int(self._random.random() * 2**53) * (high - low + 1) // 2**53

    def rounded(self, x: float) -> float:
        """The nearest number of the regime's floating-point type."""
        return float(np.float32(x)) if self.regime.single and 1e-37 < abs(x) < 1e38 else x

    def dimension(self, name: str) -> int:
        return self.integer(*self.regime.dimensions)

    def mantissa(self) -> float:
        """Strictly between 1 and 2, and not drawn before while others are left."""
        steps = 2 ** (self.regime.bits - 1)
        for _ in range(8):
            value = 1 + self.integer(1, steps - 1) / steps
            if value not in self._seen:
                break
        self._seen.add(value)
        return value

    def positive(self) -> float:
        return math.ldexp(self.mantissa(), self.integer(*self.regime.octaves))

    def real(self) -> float:
        return self.regime.offset + self.positive() * (-1) ** self.integer(0, 1)

    def probability(self) -> float:
        distance = math.ldexp(self.mantissa(), -1 - self.integer(*self.regime.edge))
        return 1 - distance if self.integer(0, 1) and 1 - distance < 1 else distance

    def count(self, most: int | None) -> int:
        """From 0 to `most`, and off both ends where there is room."""
        low, high = self.regime.counts
        if most is None or high < most:
            return self.integer(low, high)
        return self.integer(1, most - 1) if most > 2 else self.integer(0, most)

    def correlation(self) -> float:
        """An entry below the unit diagonal of the factor of a positive definite matrix."""
        return self.integer(1, 6) / 8 * (-1) ** self.integer(0, 1)

    def number(self, domain: Interval | Circle | Integers) -> Number:
        match domain:
            case Interval():
                return _in_interval(domain, self)
            case Circle():
                return 6 * self.probability() - 3
            case Integers(low=None, high=high):
                return self.count(None) * (-1) ** self.integer(0, 1) if high is None else high - self.count(None)
        first, most = (
            int(to_float(domain.low)),
            None if domain.high is None else int(to_float(domain.high - domain.low)),
        )
        return first + (self.integer(0, most) if domain.labels and most is not None else self.count(most))

    def shares(self, length: int) -> Array:
        """A probability vector."""
        return probabilities([self.probability() for _ in range(length)], self.regime.bits, self.regime)

    def held(self, x: Number) -> Number:
        """A drawn number as it is handed over."""
        return exact(self.rounded(to_float(exact(x))))


def draw(domain: Domain, source: Source, dims: dict[str, int]) -> Any:
    """An exact value of the domain. Rounding to float64 can push it out in an extreme regime, so callers check it."""
    for size in domain.shape:
        if isinstance(size, str) and size not in dims:
            dims[size] = source.dimension(size)
    return map_numbers(source.held, _draw(domain, source, dims))


def interior_point(domain: Domain) -> Any:
    """Some ordinary point of a domain whose sizes are whole numbers."""
    is_plain = isinstance(domain, Interval) and all(
        end is None or type(end) is int for end in (domain.low, domain.high)
    )
    return _interior_number(domain) if is_plain else draw(domain, Source("interior"), {})


@cache
def _interior_number(domain: Domain) -> Number:
    return draw(domain, Source("interior"), {})


def _draw(domain: Domain, source: Source, dims: dict[str, int]) -> Any:
    length = domain.sized(dims)[0] if domain.shape else 0
    match domain:
        case Interval() | Circle() | Integers():
            return source.number(domain)
        case Vector(entry=entry) | Matrix(row=entry):
            return np.array([draw(entry, source, dims) for _ in range(length)], dtype=object)
        case Counts(total=None):
            return np.array([source.count(None) for _ in range(length)], dtype=object)
        case Counts(total=total):
            return _split(int(to_float(total)), length, source)
        case Simplex():
            return source.shares(length)
        case PositiveDefinite():
            factor = np.eye(length, dtype=object)
            factor[np.tril_indices(length, -1)] = [exact(source.correlation()) for _ in range(math.comb(length, 2))]
            pivots = [exact(source.positive()) for _ in range(length)]
            pivots[-1] /= 2**source.regime.thin
            return (factor * pivots) @ factor.T
        case Product(parts=parts):
            return tuple(draw(part, source, dims) for part in parts)
    raise TypeError(f"cannot draw from {domain!r}")


def _in_interval(interval: Interval, source: Source) -> Number:
    low, high = (None if end is None else to_float(end) for end in (interval.low, interval.high))
    if low is None:
        return source.real() if high is None else high - source.positive()
    if high is not None:
        return low + (high - low) * source.probability()
    # Far enough from the bound that rounding does not undo the step.
    return low + max(source.positive(), math.ldexp(abs(low), -20 if source.regime.single else -48))


def _split(total: int, parts: int, source: Source) -> Array:
    cuts = [0, *sorted(source.integer(0, total) for _ in range(parts - 1)), total]
    return np.diff(np.array(cuts, dtype=object))


def probabilities(weights: list[float], bits: int, regime: Regime) -> Array:
    """Binary fractions that sum to exactly 1: each is cut to so many bits, and the largest takes up the rest."""
    total = math.fsum(weights)
    entries = []
    for weight in weights:
        mantissa, exponent = math.frexp(weight / total)
        step = max(exponent - bits, -23 if regime.single else -52)
        entries.append(max(1, int(math.ldexp(mantissa, exponent - step))) * fmpq(2) ** step)
    entries[entries.index(max(entries))] += 1 - sum(entries)
    return np.array(entries, dtype=object)
