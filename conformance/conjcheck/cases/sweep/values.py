"""Drawing a parameter from its domain, within the band that a stratum gives it."""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from conjcheck.cases.accepts.rules import ANY, Rule, Sizes
from conjcheck.cases.case import DType, Tree
from conjcheck.cases.sweep.scope import Band, Reach
from conjcheck.cases.sweep.strata import COMMON_SIZE, WHOLENESS, Stratum, generator_from
from conjref.arithmetic import to_float
from conjref.caching import cached_property
from conjref.domains import Circle, Counts, Domain, Integers, Interval, Matrix, PositiveDefinite, Simplex, Vector
from conjref.errors import InputError

Wholeness = Literal["generic", "whole", "half"]

HALF_TURN = 3.1415  # short of pi in either type

_WHOLENESS: tuple[Wholeness, ...] = ("generic", "whole", "half", "generic", "whole", "generic", "whole", "generic")
_CONDITION_SHARES = (0.05, 0.1, 0.2, 1 / 3, 0.5, 2 / 3, 5 / 6, 0.99)  # of the reach: most matrices are mild
_SINGLE_POWER = 7.0  # float32 inputs lie within so many decades of 1
_SINGLE_CONDITION_POWER = 4.0
_LOGIT_STRETCHES = (1, 1, 1, 6)
_MIXED = 0.25  # the share of vectors whose later entries take any size
_OWN_DECADES = 2  # that are drawn where `accepts` leaves nothing of the reach
_FINEST = (-6, 6)  # the powers of ten between which each decade has a band of its own
_NEARER_DECADES = 3  # below the farthest location, in which one that would be past it is drawn
_KEPT_BANDS = 256
_SIMPLEX_BITS = {"float64": 52, "float32": 23}


class Slot(NamedTuple):
    """One parameter: its factor's name, the decades that it spans, and what `accepts` asks of it."""

    factor: str
    span: Band
    rule: Rule
    whole: bool = False


def rounded(x: float, dtype: DType) -> float:
    return x if dtype == "float64" else float(np.float32(x))


def ends_of(domain: Interval | Integers) -> Band:
    low, high = domain.low, domain.high
    return -math.inf if low is None else to_float(low), math.inf if high is None else to_float(high)


def on_simplex(weights: list[float], dtype: DType) -> list[float]:
    """Positive binary fractions in about these proportions, that sum to exactly 1."""
    whole, total = 2 ** _SIMPLEX_BITS[dtype], math.fsum(weights)
    parts = [max(1, int(weight / total * whole)) for weight in weights]
    parts[parts.index(max(parts))] += whole - sum(parts)
    return [part / whole for part in parts]


def symmetric(values: np.ndarray, vectors: np.ndarray, dtype: DType) -> Tree:
    """The matrix with these eigenvalues and eigenvectors."""
    matrix = (vectors * values) @ vectors.T
    return ((matrix + matrix.T) / 2).astype(dtype).tolist()


@cache
def decades(span: Band, finest: Band = _FINEST) -> list[Band]:
    """A span cut at each whole power within `finest`, and at every second one beyond."""
    low, high = span
    powers = range(math.floor(low) + 1, math.ceil(high))
    return list(pairwise([low, *(k for k in powers if finest[0] <= k <= finest[1] or k % 2 == 0), high]))


@lru_cache(maxsize=_KEPT_BANDS)
def _bands(span: Band, least: float, most: float, dtype: DType) -> list[Band]:
    """The decades of a span that lie between two sizes; failing that, a few beside the nearer size."""
    floor, ceiling = (math.log10(size) if size > 0 else -math.inf for size in (least, most))
    low, high = max(span[0], floor), min(span[1], ceiling)
    if dtype == "float32":
        low, high = max(low, -_SINGLE_POWER), min(high, _SINGLE_POWER)
    if low >= high:
        low, high = (floor, floor + _OWN_DECADES) if floor > span[0] else (ceiling - _OWN_DECADES, ceiling)
        low, high = max(low, floor), min(high, ceiling)
    if not math.isfinite(low + high) or high < low:
        raise InputError("its domain has no value that the function accepts")
    return decades((low, high))


def _band_of(power: float, bands: list[Band]) -> int | None:
    for index, (low, high) in enumerate(bands):
        if low <= power <= high:
            return index
    return None


class Values:
    """The parameters of one case. `farthest` bounds its locations."""

    def __init__(self, stratum: Stratum, reach: Reach, dtype: DType, sizes: Sizes, farthest: float = math.inf) -> None:
        self.stratum, self.reach, self.dtype, self.sizes = stratum, reach, dtype, sizes
        self.chance = stratum.chance
        self.farthest = farthest
        self.largest_location = 0.0
        self.wholeness = _WHOLENESS[stratum.band(WHOLENESS, len(_WHOLENESS))] if reach.special else "generic"
        # Parameters of one size, such as the two counts of a posterior, are commoner than chance would make them.
        common = decades(reach.positive, reach.positive)
        self._common_power = sum(common[stratum.band(COMMON_SIZE, len(common))]) / 2

    @cached_property
    def generator(self) -> np.random.Generator:
        return generator_from(self.chance)

    def toss(self) -> bool:
        return self.chance.random() < 1 / 2

    def draw(self, domain: Domain, slot: Slot) -> Tree:
        return slot.rule.fitted(self._draw(domain, slot), self.sizes)

    def _draw(self, domain: Domain, slot: Slot) -> Tree:
        length = domain.sized(self.sizes)[0] if domain.shape else 0
        match domain:
            case Interval():
                return self._number(*ends_of(domain), slot)
            case Integers(labels=True):
                low, high = ends_of(domain)
                return self.chance.randint(int(low), int(high) if high < math.inf else int(low) + 1)
            case Integers():
                return self._count(*ends_of(domain), slot)
            case Circle():
                return rounded(self.chance.uniform(-HALF_TURN, HALF_TURN), self.dtype)
            case Vector(entry=part) | Matrix(row=part):
                return self._entries(lambda own: self._draw(part, own), slot, length)
            case Counts(total=None):
                return self._entries(lambda own: self._count(0, math.inf, own), slot, length)
            case Simplex():
                return self._probabilities(slot, length)
            case PositiveDefinite():
                return self._matrix(slot, length)
        raise InputError(f"the sweep cannot draw {domain}")

    def _entries(self, draw: Callable[[Slot], Tree], slot: Slot, length: int) -> list[Tree]:
        others = slot._replace(factor="") if self.chance.random() < _MIXED else slot
        entries = [draw(others if i else slot) for i in range(length)]
        self.chance.shuffle(entries)
        return entries

    def power(self, slot: Slot, least: float = 0.0, most: float = math.inf) -> float:
        """The logarithm of a size in the slot's band, with the bands laid between `least` and `most`."""
        bands = _bands(slot.span, least, most, self.dtype)
        if not slot.factor:
            return self.chance.uniform(bands[0][0], bands[-1][1])
        common = _band_of(self._common_power, bands)
        return self.chance.uniform(*bands[self.stratum.band(slot.factor, len(bands), common)])

    def share(self, factor: str) -> float:
        """Between 0 and 1, by decades toward either end."""
        bands = decades((self.reach.share, math.log10(0.5)))
        side, band = divmod(self.stratum.band(factor, 2 * len(bands)), len(bands))
        low, high = bands[band]
        distance = 10 ** self.chance.uniform(low, high) if high <= -1 else self.chance.uniform(10**low, 10**high)
        return 1 - distance if side else distance

    def logit(self, slot: Slot) -> float:
        """Mostly that of an everyday probability, and now and then one that leaves it no digits."""
        p = self.share(slot.factor)
        stretch = self.chance.choice(_LOGIT_STRETCHES) if self.reach.special else 1
        return slot.rule.fitted(rounded(math.log(p / (1 - p)) * stretch, self.dtype), self.sizes)

    def _number(self, low: float, high: float, slot: Slot) -> float:
        least, most = slot.rule.bounds(self.sizes)
        if least == most:
            return least
        if math.isinf(low) and math.isinf(high):
            return self._location(slot, least, most)
        if math.isinf(high):
            x = low + 10 ** self.power(slot, least - low, most - low)
        elif math.isinf(low):
            x = high - 10 ** self.power(slot, high - most, high - least)
        else:
            first, last = max(low, least), min(high, most)
            x = first + (last - first) * self.share(slot.factor or "share")
            if self.wholeness != "generic" and self.toss():
                x = short if first < (short := round(x * 4) / 4) < last else x
            return rounded(x, self.dtype)
        return rounded(special if low < (special := self._special(x, slot)) < high else x, self.dtype)

    def _special(self, x: float, slot: Slot) -> float:
        """The nearest whole or half-whole number, if the case has such and one is near."""
        if self.wholeness == "half" and not slot.whole and abs(x) >= 0.1:
            return math.floor(x) + 0.5
        return float(round(x)) if (slot.whole or self.wholeness == "whole") and abs(x) >= 0.5 else x

    def _location(self, slot: Slot, least: float, most: float) -> float:
        bands = decades(self.reach.location, self.reach.location)
        zero = len(bands) if self.reach.special else None
        band = self.stratum.band(slot.factor or "location", len(bands) + (zero is not None))
        size = 0.0 if band == zero else 10 ** self.chance.uniform(*bands[band])
        # Drawn whether or not it is used, so that later draws stay the same.
        nearer = self.farthest * 10 ** -self.chance.uniform(0, _NEARER_DECADES)
        size = size if size <= self.farthest else nearer
        x = self.chance.choice((-size, size))
        if not least <= x <= most:  # reflected, so that the bands keep their sizes where they can
            width = most - least
            x = least + size % width if least > -math.inf else most - size
        x = special if abs(special := self._special(x, slot)) <= self.farthest else x
        self.largest_location = max(self.largest_location, abs(x))
        return rounded(x, self.dtype)

    def _count(self, low: float, high: float, slot: Slot) -> int:
        """Above zero where there is room, since a count of nothing is an edge."""
        least, most = slot.rule.bounds(self.sizes)
        if math.isinf(low):
            return round(self._location(slot, least, min(high, most)))
        if low < 0:
            above = Slot(slot.factor, slot.span, ANY)
            return int(low) + self._count(0, high - low, above)
        first, last = max(low, math.ceil(max(least, 1))), min(high, most)
        if first >= last:
            return int(last)
        if math.isinf(high):
            counts = slot._replace(span=(max(slot.span[0], 0), slot.span[1]))
            return int(min(last, max(first, 10 ** self.power(counts, first, last + 1))))
        return int(first + (math.floor(last) - first + 1) * self.share(slot.factor))

    def _probabilities(self, slot: Slot, length: int) -> list[float]:
        """The band is that of the ratio of the least to the largest."""
        bands = decades((self.reach.share, -0.05))
        widest = self.chance.uniform(*bands[self.stratum.band(slot.factor or "share", len(bands))])
        return on_simplex([10**power for power in self._between(widest, 0.0, length)], self.dtype)

    def _matrix(self, slot: Slot, length: int) -> Tree:
        """The band is that of the eigenvalues' middle. An integer matrix is dominated by its diagonal."""
        least, most = slot.rule.bounds(self.sizes)
        middle = self.power(slot, least, most)
        reach = min(self.reach.condition, _SINGLE_CONDITION_POWER if self.dtype == "float32" else math.inf)
        spread = reach * _CONDITION_SHARES[self.stratum.band(f"{slot.factor} condition", len(_CONDITION_SHARES))]
        spread *= self.chance.uniform(0.8, 1)
        if length == 1 or "isotropic" in slot.rule.words:
            return (np.eye(length) * rounded(self._special(10**middle, slot), self.dtype)).tolist()
        values = 10 ** np.array(self._between(middle - spread / 2, middle + spread / 2, length))
        if slot.rule.is_diagonal:
            return np.diag(values).astype(self.dtype).tolist()
        matrix = symmetric(values, np.linalg.qr(self.generator.standard_normal((length, length)))[0], self.dtype)
        if least >= 0:  # every entry is to be positive
            return np.abs(matrix).tolist()
        return np.round(matrix).tolist() if self.wholeness == "whole" and values.min() > 4 * length else matrix

    def _between(self, low: float, high: float, count: int) -> list[float]:
        """Both ends, and the rest anywhere between, in any order."""
        powers = [high, low, *(self.chance.uniform(low, high) for _ in range(count - 2))][:count]
        self.chance.shuffle(powers)
        return powers
