"""Points of a distribution in a given band of position, from its centre to its far tails.

The centre and the shoulders come from the reference's draws. A tail is followed by the fall of the density, which
places a point within a small factor of the tail probability asked, at a tenth of the cost of a quantile.
"""

import math
import random
from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

from conjcheck.cases.case import DType, Tree
from conjcheck.cases.ranges import LARGEST, LEAST_GAP
from conjcheck.cases.sweep.strata import POSITION, Stratum, generator_from
from conjcheck.cases.sweep.values import HALF_TURN, ends_of, on_simplex, rounded, symmetric
from conjref.arithmetic import Balls, Extended, exact, lift, working
from conjref.caching import cached_property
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
from conjref.errors import InputError, NotCertified
from conjref.model import Family

# Tail probabilities, for either side. The last band is half of the central tenth.
_EDGES = (3e-12, 1e-9, 1e-6, 1e-3, 0.03, 0.15, 0.3, 0.45, 0.5)
_ANCHOR = 0.02  # the least tail probability that the draws show well
_DRAWS, _JOINT_DRAWS = 600, 12
_BITS = 96
_STEPS = 9  # of the search along a tail
_CLOSE = 0.5  # in the log density
_LEAST_GROWTH, _MOST_GROWTH, _DAMPING = 1.1, 4.0, 0.8  # of that search's guess, until it has gone too far once
_LEAST_FALL = 0.1  # from which it extrapolates
_LEAST_SHARE = 0.1  # of a bracket, that one step cuts off
_LARGEST_EXPONENT = 700
_LEAST_LIMIT_POWER = 0.85
_SIZES = {"float64": LARGEST, "float32": 1e7}  # a point lies within this factor of 1
_GAPS = {"float64": 2 * LEAST_GAP, "float32": 1e-6}  # and this far from an end that is not zero, as a share of that end
_MATRIX_CONDITION = {"float64": 1e6, "float32": 1e4}
_NORMAL = NormalDist()


def position(stratum: Stratum, least_tail: float) -> tuple[int, float]:
    """The side, -1 or 1, and the probability beyond the point on that side."""
    edges = sorted({max(edge, least_tail) for edge in _EDGES})
    upper, band = divmod(stratum.band(POSITION, 2 * (len(edges) - 1)), len(edges) - 1)
    low, high = edges[band : band + 2]
    return 2 * upper - 1, low * (high / low) ** stratum.chance.random()


class Line:
    """An interval as far as a type resolves it, stretched over the whole line by a logarithm or a logit."""

    def __init__(self, domain: Interval | Integers, dtype: DType, chance: random.Random) -> None:
        self.low, self.high = self.least, self.most = ends_of(domain)
        self._dtype, self._discrete = dtype, domain.discrete
        largest = min(_SIZES[dtype], 2.0**50) if domain.discrete else _SIZES[dtype]
        if domain.discrete:
            self.low, self.high = -math.inf, math.inf
        else:
            # Mass can pile up past these limits, so they vary, lest every such point be the same.
            gap, smallest = (
                limit ** chance.uniform(_LEAST_LIMIT_POWER, 1) for limit in (_GAPS[dtype], 1 / _SIZES[dtype])
            )
            if dtype == "float64" and math.isfinite(self.high - self.low):
                smallest = gap * (self.high - self.low)
            self.least += max(abs(self.low) * gap, smallest) if self.low > -math.inf else 0
            self.most -= max(abs(self.high) * gap, smallest) if self.high < math.inf else 0
        self.least, self.most = max(self.least, -largest), min(self.most, largest)

    def clipped(self, x: float) -> float:
        return min(max(x, self.least), self.most)

    def coordinate(self, x: float) -> float:
        if math.isinf(self.low) and math.isinf(self.high):
            return x
        above, below = (math.log(gap) if gap < math.inf else 0.0 for gap in (x - self.low, self.high - x))
        return above - below

    def point(self, u: float) -> float:
        """Within the limits, and a number of the type."""
        if math.isinf(self.low) and math.isinf(self.high):
            x = u
        elif math.isinf(self.low + self.high):
            x = self.low + _exp(u) if math.isinf(self.high) else self.high - _exp(-u)
        else:
            x = self.low + (self.high - self.low) / (1 + _exp(-u))
        x = rounded(self.clipped(x), self._dtype)
        return round(x) if self._discrete else x

    def log_stretch(self, x: float) -> float:
        """log dx/du, up to a constant."""
        return sum(math.log(gap) for gap in (x - self.low, self.high - x) if gap < math.inf)


def _exp(u: float) -> float:
    return math.exp(min(u, _LARGEST_EXPONENT))


class Terrain:
    """Where a member's mass lies. It needs a sampler. Use it with an arithmetic running."""

    def __init__(self, member: Family, dtype: DType, chance: random.Random) -> None:
        self._member, self._dtype, self._chance = member, dtype, chance
        self.support = member.support()

    @cached_property
    def _draws(self) -> Any:
        """In order, where the support is a line."""
        assert self._member.sample
        try:
            with np.errstate(all="ignore"):
                generator = generator_from(self._chance)
                draws = self._member.sample(generator, _DRAWS if self._is_line else _JOINT_DRAWS)
        except (ValueError, OverflowError) as error:
            raise InputError(f"it cannot be drawn from: {error}") from None
        return np.sort(draws) if self._is_line else draws

    @property
    def _is_line(self) -> bool:
        return isinstance(self.support, Interval) or (isinstance(self.support, Integers) and not self.support.labels)

    def point(self, side: int, tail: float) -> Tree:
        if not self._is_line:
            # A draw is about one standard deviation from the centre in each coordinate.
            deviate = -_NORMAL.inv_cdf(tail)
            stretch = min(deviate, math.sqrt(1 + deviate**2 / (2 * self.support.point_size())))
            return self._along(self.support, self._draws, stretch)
        assert isinstance(self.support, Interval | Integers)
        line = Line(self.support, self._dtype, self._chance)
        if self._draws[-1] < line.least or self._draws[0] > line.most or line.least > line.most:
            raise InputError("its mass lies where the type has no room")
        if math.isnan(drawn := self._drawn(side, max(tail, _ANCHOR))):
            raise InputError("its draws are not numbers")
        anchor = line.coordinate(line.clipped(drawn))
        return line.point(anchor) if tail >= _ANCHOR else self._in_tail(line, anchor, side, tail)

    def _drawn(self, side: int, tail: float) -> float:
        return float(self._draws[min(int((tail if side < 0 else 1 - tail) * _DRAWS), _DRAWS - 1)])

    def _in_tail(self, line: Line, anchor: float, side: int, tail: float) -> float:
        centre = line.coordinate(line.clipped(self._drawn(side, 0.5)))
        start = abs(anchor - centre) or float(self.support.discrete)
        if not start:
            return line.point(anchor)
        with working(_BITS, Balls):
            member = lift(self._member)

            def weight(log_distance: float) -> float:
                """The log of the density times the distance, which the tail beyond follows."""
                x = line.point(centre + side * start * _exp(log_distance))
                height = member.log_kernel(lift(exact(x)))
                reached = max(abs(line.coordinate(x) - centre), start)
                return -math.inf if isinstance(height, Extended) else height + (line.log_stretch(x) + math.log(reached))

            try:
                first, fall = weight(0.0), math.log(_ANCHOR / tail)
                guess = math.log(_NORMAL.inv_cdf(tail) / _NORMAL.inv_cdf(_ANCHOR))
                # A light tail is steeper where it is deeper, and so holds less than its density suggests.
                found = _solve(lambda s: float(first - weight(s)), fall - math.log1p(fall / 3) / 2, guess)
            except (NotCertified, ValueError) as error:
                raise InputError(f"its tail cannot be followed: {error}") from None
        return line.point(centre + side * start * _exp(found))

    def _along(self, domain: Domain, draws: Any, stretch: float) -> Tree:
        """The point `stretch` times as far from the draws' centre as the first of them is."""
        dtype, largest = self._dtype, _SIZES[self._dtype]
        if isinstance(domain, Product):
            return [self._along(part, own, stretch) for part, own in zip(domain.parts, draws, strict=True)]
        draws = np.clip(np.nan_to_num(np.asarray(draws, float)), -largest, largest)
        match domain:
            case Integers(labels=True):
                return int(draws[0]) if stretch < 1 else self._chance.randint(*map(int, ends_of(domain)))
            case Interval() | Integers():
                line = Line(domain, dtype, self._chance)
                centre, first = (line.coordinate(line.clipped(x)) for x in (sorted(draws)[len(draws) // 2], draws[0]))
                return line.point(float(centre + stretch * (first - centre)))
            case Circle():
                centre = math.atan2(np.sin(draws).sum(), np.cos(draws).sum())
                angle = centre + stretch * math.remainder(draws[0] - centre, math.tau)
                return rounded(min(max(math.remainder(angle, math.tau), -HALF_TURN), HALF_TURN), dtype)
            case Vector(entry=part) | Matrix(row=part):
                return [self._along(part, draws[:, i], stretch) for i in range(draws.shape[1])]
            case Counts(total=total):
                counts = self._along(Vector(domain.size, Integers(0, total)), draws, stretch)
                for i in sorted(range(len(counts)), key=lambda i: -counts[i]) if total is not None else ():
                    counts[i] = max(0, counts[i] + int(total) - sum(counts))
                return counts
            case Simplex():
                centre, first = (np.log(np.maximum(x, _GAPS[dtype])) for x in (draws.mean(axis=0), draws[0]))
                logs = centre + stretch * (first - centre)
                return on_simplex(np.maximum(np.exp(logs - logs.max()), _GAPS[dtype]).tolist(), dtype)
            case PositiveDefinite():
                return self._along_matrices(draws, stretch)
        raise InputError(f"the sweep cannot find a point that is {domain}")

    def _along_matrices(self, draws: np.ndarray, stretch: float) -> Tree:
        """On the geodesic, which stays positive definite."""
        values, vectors = self._tamed(draws.mean(axis=0))
        root, inverse_root = vectors * np.sqrt(values), vectors / np.sqrt(values)
        values, vectors = self._tamed(inverse_root.T @ draws[0] @ inverse_root)
        turned = root @ vectors
        return symmetric(*self._tamed((turned * values**stretch) @ turned.T), self._dtype)

    def _tamed(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors, with the least eigenvalues raised to an everyday condition number."""
        values, vectors = np.linalg.eigh(matrix)
        if not 0 < values[-1] < math.inf:
            raise InputError("its draws are not positive definite")
        return np.maximum(values, 2 * values[-1] / _MATRIX_CONDITION[self._dtype]), vectors


def _solve(fall: Callable[[float], float], wanted: float, guess: float) -> float:
    """Roughly where a function that rises from fall(0) = 0 reaches `wanted`, and never far past that."""
    low, at_low, high, at_high = 0.0, 0.0, math.inf, math.inf
    for _ in range(_STEPS):
        value = fall(guess)
        if abs(value - wanted) < _CLOSE:
            return guess
        if not value < wanted:
            high, at_high = guess, value
        elif value == at_low and low:
            return guess  # the end of the support
        else:
            low, at_low = guess, value
        if high == math.inf:
            guess *= min(_MOST_GROWTH, max(_LEAST_GROWTH, (wanted / max(value, _LEAST_FALL)) ** _DAMPING))
        elif at_high < math.inf and at_low > -1:
            share = math.log((wanted + 2) / (at_low + 2)) / math.log((at_high + 2) / (at_low + 2))
            guess = low + (high - low) * min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)
        else:
            guess = (low + high) / 2
    return low
