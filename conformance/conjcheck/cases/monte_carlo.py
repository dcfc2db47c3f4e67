"""How far a Monte Carlo estimate may be from the exact value.

Each bound has the form of Bernstein's inequality: so many standard errors, plus the most that a few rare draws can
add. The second term is what keeps a small probability or a heavy tail from raising a false alarm.
"""

import math

import numpy as np

from conjcheck.cases.case import Case, Tree, flat, shaped_like
from conjref.arithmetic import Balls, Extended, RationalBalls, lift, working
from conjref.caching import cached_property
from conjref.errors import InputError
from conjref.inputs.records import READING_BITS
from conjref.model import Family
from conjref.operations import Operation
from conjref.quantities.estimates import Floats, MeanOf, OrderStatistic, Share
from conjref.quantities.inputs import Other
from conjref.reading import read_inputs

STANDARD_ERRORS = 6.0  # a normal error exceeds this once in 500 million times
_RARE_DRAWS = STANDARD_ERRORS**2 / 3
_DRAWS = 40_000  # of the reference's, over all the numbers of a point
_LEAST_DRAWS = 4_000
_WITH_DENSITY = 300
_TOP = 30  # terms, whose growth shows how heavy the tail is


def can_be_estimated(op: Operation) -> bool:
    estimate = op.quantity.estimate if op.quantity else None
    return isinstance(estimate, Share) or bool(estimate and op.family and op.family.sample)


def noise_of(op: Operation, case: Case, draws: int) -> Tree:
    """In the expected value's shape. It is infinite where so many draws show nothing, as beyond the last of them."""
    assert op.quantity
    expected = np.array(flat(case.expected))
    try:
        with np.errstate(all="ignore"):
            match op.quantity.estimate:
                case Share(logarithm=False):
                    noise = _of_share(expected, draws)
                case Share():
                    noise = -np.log1p(-_of_share(np.exp(expected), draws) / np.exp(expected))
                case MeanOf(terms=terms):
                    noise = _of_mean(terms(sample := _Sample(op, case)), sample, draws)
                case OrderStatistic(values=values, shortest=shortest):
                    noise = _of_order(np.sort(values(_Sample(op, case))), expected, draws, shortest)
    except (InputError, ValueError, OverflowError):  # the reference cannot draw there
        noise = expected * math.nan
    return shaped_like(case.expected, np.where(np.isnan(noise), math.inf, noise).tolist())


def _of_share(share: Floats, draws: float) -> Floats:
    return STANDARD_ERRORS * np.sqrt(np.abs(share * (1 - share)) / draws) + _RARE_DRAWS / draws


def _of_mean(terms: Floats, sample: "_Sample", draws: int) -> Floats:
    sizes = np.sort(abs(terms - terms.mean(axis=0)).reshape(len(terms), -1), axis=0)
    # The largest term that the library may meet lies as far again beyond ours, and more.
    largest = sizes[-1] * (sizes[-1] / sizes[-_TOP]) ** 1.5
    is_rare = (terms != terms[0]).reshape(len(terms), -1).sum(axis=0) < _TOP
    largest = np.where(is_rare, np.maximum(sizes[-1], sample.reach), largest)
    spread = np.sqrt((sizes**2).mean(axis=0) + np.where(is_rare, largest**2 / len(terms), 0))
    return STANDARD_ERRORS * spread / math.sqrt(draws) + _RARE_DRAWS * largest / draws


def _of_order(ordered: Floats, expected: Floats, draws: int, shortest: bool) -> Floats:
    """Our own draws place the ranks, so their error counts too."""
    count = len(ordered)
    first, last = (np.searchsorted(ordered, expected, side) for side in ("left", "right"))
    both = 1 / (1 / draws + 1 / count)
    below = np.floor(first - count * _of_share(first / count, both)).astype(int)
    above = np.ceil(last + count * _of_share(last / count, both)).astype(int)
    ends = np.concatenate([[-math.inf], ordered, [math.inf]])
    if shortest:  # which may end where the support does
        ends[[0, -1]] = 2 * ordered[[0, -1]] - ordered[[count // 2, count // 2]]
    noise = np.maximum(expected - ends[np.clip(below, -1, count) + 1], ends[np.clip(above, -1, count) + 1] - expected)
    if shortest and (span := min(last[1] - first[0], count - 1)) > 0:
        lows, highs = ordered[:-span], ordered[span:]
        rivals = highs - lows <= expected[1] - expected[0] + noise.sum() / 2
        noise = noise + [
            abs(side[rivals] - end).max(initial=0) for side, end in zip((lows, highs), expected, strict=True)
        ]
    return noise


class _Sample:
    def __init__(self, op: Operation, case: Case) -> None:
        inputs = read_inputs(op, case.inputs)
        with working(READING_BITS, RationalBalls):
            self._member = inputs.distribution(op.stage)
            self._support = self._member.support()
        self._others: list[Family] = [inputs.own[name] for name in op.takes(Other)]
        self._size = max(_LEAST_DRAWS, _DRAWS // self._support.point_size())
        self._generator = np.random.default_rng(0)

    def _drawn(self, member: Family, size: int) -> Floats | tuple[Floats, ...]:
        assert member.sample
        with working(READING_BITS, RationalBalls):
            return member.sample(self._generator, size)

    def _floats(self, member: Family) -> Floats:
        """A compound point's parts are set side by side."""
        draws = self._drawn(member, self._size)
        if isinstance(draws, tuple):
            return np.column_stack([part.reshape(len(part), -1) for part in draws])
        return np.asarray(draws, float)

    @cached_property
    def x(self) -> Floats:
        return self._floats(self._member)

    @cached_property
    def other(self) -> Floats:
        return self._floats(self._others[0])

    @property
    def reach(self) -> float:
        """What one draw can add to a sum, where ours are all but alike."""
        spreads = [float(np.ptp(x, axis=0).max()) for x in ([self.x, self.other] if self._others else [self.x])]
        return max(*spreads, float(self._support.discrete))

    @cached_property
    def _points(self) -> list[object]:
        draws = self._drawn(self._member, _WITH_DENSITY)
        return [self._support.read(x, {}) for x in (zip(*draws, strict=True) if isinstance(draws, tuple) else draws)]

    def log_density(self, *, of_other: bool = False) -> Floats:
        points = self._points
        with working(READING_BITS, Balls):
            member = lift(self._others[0] if of_other else self._member)
            heights = [member.logpdf(lift(point)) for point in points]
        return np.array([math.nan if isinstance(height, Extended) else float(height) for height in heights])
