"""What the rules pass between them: an integrand, and the sums over a part of its domain."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from conjref.arithmetic import NEG_INF, Extended, Number, fn
from conjref.errors import Imprecise

# At one point: the log weight, the moments, and the sizes that their errors are judged against (None: their own).
Sample: TypeAlias = tuple[Number, Sequence[Number], Sequence[Number] | None]


ROUGH_NATS = 7.0  # of a value that only steers
_HASTY_SHARE = 0.62  # halving the step nearly doubles the digits, so this leaves some to spare
_LOWEST_LOG = -1e40  # below this an exponential could not be computed


class Stopping(NamedTuple):
    """When the trapezoid rule stops halving its step. By default it goes on until two levels agree in every digit."""

    # Stop a level early, and infer the last third of the digits from how the rule converges. This is only for a value
    # that will be set against an independent one, and worked out again if the two differ.
    hasty: bool = False
    impatient: bool = False  # give up soon, since the caller has another way to try

    def agreement(self, nats: float) -> float:
        """The nats to which two levels must agree, for the finer to be taken as right to `nats`."""
        return nats * _HASTY_SHARE if self.hasty else nats


CAREFUL = Stopping()


class Integrand(NamedTuple):
    log: Callable[[Any], Number]  # enough to find the peak by
    sample: Callable[[Any, float], Sample]  # at a point, to so many nats of accuracy
    stopping: Stopping = CAREFUL
    rough: bool = False  # `log` is itself a quick integral, which sees to its own precision


Moments: TypeAlias = Callable[[Any], Sequence[Number]]


def pointwise(log_f: Callable[[Any], Number], moments: Moments | None, stopping: Stopping = CAREFUL) -> Integrand:
    def sample(x: Any, nats: float) -> Sample:
        log = log_f(x)
        return log, moments(x) if moments and log is not NEG_INF else (), None

    return Integrand(log_f, sample, stopping)


@dataclass(frozen=True)
class Tally:
    """The mass and then each moment's integral, in units of exp(log_unit). One that diverges is an Extended."""

    log_unit: Number
    sums: Sequence[Number]
    sizes: Sequence[Number]  # the same for absolute values, roughly
    peak: Any

    def as_sample(self) -> Sample:
        """An inner integral as one point of an outer integrand."""
        if not self.sums:
            return NEG_INF, (), None
        mass = self.sums[0]
        return self.log_unit + fn.log(mass), [s / mass for s in self.sums[1:]], [s / mass for s in self.sizes[1:]]


EMPTY = Tally(NEG_INF, (), (), None)


def combine(parts: Sequence[Tally]) -> Tally:
    """The tally of disjoint parts together."""
    parts = [part for part in parts if part.sums]
    if len(parts) < 2:
        return parts[0] if parts else EMPTY
    top = max(parts, key=lambda part: fn.middle(part.log_unit + fn.log(part.sizes[0])))
    factors = [weight(part.log_unit - top.log_unit) for part in parts]
    sums = weighted_sums(factors, [part.sums for part in parts])
    return Tally(top.log_unit, sums, weighted_sums(factors, [part.sizes for part in parts]), top.peak)


def add_up(weights: Sequence[Number], samples: Sequence[Sample]) -> list[Number]:
    return [sum(weights), *weighted_sums(weights, [sample[1] for sample in samples])]


def add_sizes(weights: Sequence[Number], samples: Sequence[Sample]) -> list[Number]:
    positive = list(map(abs, weights))
    return [sum(positive), *weighted_sums(positive, [s[2] or list(map(abs, s[1])) for s in samples])]


def weighted_sums(weights: Sequence[Number], rows: Sequence[Sequence[Number]]) -> list[Number]:
    return [sum(map(mul, weights, column)) for column in zip(*rows, strict=True)]


def weight(log: Number) -> Number:
    """exp, for logs so far below zero that it could not be computed."""
    return fn.exp(fn.real(_LOWEST_LOG) if float(log) < _LOWEST_LOG else log)


def log_terms(sample: Sample, shift: Number) -> list[Number]:
    """The log of the weight and of each weighted moment, plus `shift`."""
    log = sample[0] + shift
    if math.isnan(float(log)):
        raise Imprecise("the integrand could not be evaluated")
    return [log, *(log + _log_size(value) for value in sample[2] or sample[1])]


def _log_size(value: Number) -> Number:
    if isinstance(value, Extended):
        return NEG_INF  # it settles the sum wherever the nodes end
    size = fn.log(abs(fn.middle(value)))
    if math.isnan(float(size)):
        raise Imprecise("a moment could not be evaluated")
    return size


def agree(a: Sequence[Number], b: Sequence[Number], sizes: Sequence[Number], nats: float) -> bool:
    """Whether two estimates of the same sums agree, relative to their sizes, so that zero by symmetry is no trouble.

    Balls that overlap agree: no more can be had from inputs that wide, and their radii say so.
    """
    tolerance = fn.exp(fn.real(-nats))
    return all(
        isinstance(x, Extended) or not abs(x - y) > (size + abs(x)) * tolerance
        for x, y, size in zip(a, b, sizes, strict=True)
    )
