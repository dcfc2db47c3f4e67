"""Budgets for comparing arms, which libraries do by quadrature or by long sums.

Each value takes an integral, so the inputs are not nudged. An arm's probabilities move with its parameters no faster
than its log density does in the bulk, and they inherit that density's rounding.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from conjcheck.cases.budgets.analysis import Analysis
from conjcheck.cases.budgets.conditioning import Stage
from conjcheck.cases.budgets.slopes import Floats, TooSensitive
from conjcheck.cases.generation.points import Landscape
from conjcheck.cases.plain import plain_record
from conjref.arithmetic import RationalBalls, exact, to_float, working
from conjref.caching import cached_property
from conjref.errors import InputError
from conjref.inputs.records import READING_BITS, FamilyInputs
from conjref.model import Family
from conjref.numerics.drawing import Regime, Source
from conjref.tails.comparing.ratios import ratio_tail

_POINTS = 2  # of each arm's bulk, at which its log density is analysed
_SLOPE_BITS = 24
_LEAST_FLOAT = 5e-324


class _Arm(NamedTuple):
    densities: list[Analysis]  # of the log density, at points of the bulk

    @property
    def sensitivity(self) -> float:
        """The relative change in a probability for a relative change in the inputs, the point among them."""
        return max(each.cond[0] for each in self.densities)

    @property
    def magnitude(self) -> float:
        """Of its points, or of their spread if that is larger."""
        widths = [math.exp(min(-each.expected, math.log(1e300))) for each in self.densities]
        return max(*(abs(each.plain["x"]) for each in self.densities), min(widths))

    def rounding(self, unit: float) -> float:
        return max(each.rounding(unit)[0] for each in self.densities)


def _arm(of: Analysis) -> _Arm:
    assert of.stage
    source = Source("bulk", Regime(bits=53))
    with working(READING_BITS, RationalBalls):
        try:
            landscape = Landscape(of.stage.member())
            points = [landscape.bulk(source) for _ in range(_POINTS)]
        except InputError:
            points = []
    densities = [of.of_sibling(Analysis, "logpdf", {"x": x}) for x in points]
    if not (finite := [each for each in densities if math.isfinite(each.expected)]):
        raise TooSensitive("floats do not resolve where an arm's mass lies")
    return _Arm(finite)


class ChanceAnalysis(Analysis):
    """A quadrature stops at an absolute tolerance of half the digits, so 0 for a tiny chance is only fragile."""

    @cached_property
    def rivals(self) -> list[Family]:
        given = [x for value in self.inputs.own.values() for x in (value if isinstance(value, list) else [value])]
        return [x for x in given if isinstance(x, Family)]

    @cached_property
    def arms(self) -> list[_Arm]:
        return [_arm(self), *(_arm(self._alone(rival)) for rival in self.rivals)]

    def _alone(self, rival: Family) -> Analysis:
        """An analysis whose distribution is the rival."""
        inputs = FamilyInputs(rival)
        with working(READING_BITS, RationalBalls):
            plain = {"params": plain_record(rival)}
        return Analysis(self.on_family, inputs, plain, self.value, Stage(self.on_family, inputs, plain), pinned=False)

    @property
    def scale(self) -> float:
        """The size of the terms that the result is made of."""
        return 1.0

    def relative_moves(self, chances: Floats) -> Floats:
        """Far out, the logarithm of a chance is as sensitive as a chance in the bulk."""
        depth = np.abs(np.log(np.clip(chances, _LEAST_FLOAT, 1.0)))
        return sum(arm.sensitivity for arm in self.arms) * (1 + depth)

    def chance_error(self, unit: float) -> float:
        return math.sqrt(unit) + sum(unit * arm.sensitivity + arm.rounding(unit) for arm in self.arms)

    def moves(self) -> Floats:
        return self.size * self.relative_moves(self.size / self.scale)

    def rounding(self, unit: float) -> Floats:
        return self.size * 0 if self.pinned else np.full(len(self.size), self.chance_error(unit) * self.scale)

    def least_error(self, unit: float) -> float:
        return 0.0 if self.pinned else math.sqrt(unit) * self.scale


class LossAnalysis(ChanceAnalysis):
    """The textbook's expected loss is a difference of two means, each times a chance."""

    @cached_property
    def scale(self) -> float:
        return max(self.size[0], *(arm.magnitude for arm in self.arms))


class RatioAnalysis(ChanceAnalysis):
    """A quantile inherits the errors of the chance there, divided by the density."""

    @cached_property
    def _tail(self) -> float:
        return min(self.plain["q"], 1 - self.plain["q"])

    @cached_property
    def scale(self) -> float:
        """How far the ratio moves for each unit of probability."""
        assert self.stage
        if not 0 < self.expected < math.inf:
            raise TooSensitive("floats do not resolve the quantile")
        first: Any
        second: Any = self.rivals[0]
        with working(READING_BITS, RationalBalls):
            first = self.stage.member()
        with working(_SLOPE_BITS, RationalBalls):
            ratio = exact(self.expected)
            slope = to_float(ratio_tail(first, second, ratio)[1])
        if not slope > 0:
            raise TooSensitive("floats do not resolve the ratio's density")
        return self.expected / slope

    def moves(self) -> Floats:
        return (self._tail * self.relative_moves(np.array([self._tail])) + self.plain["q"]) * self.scale

    def rounding(self, unit: float) -> Floats:
        is_nearly_linear = self.pinned or self.chance_error(unit) < self._tail / 2  # the chance, over its error
        if not is_nearly_linear:
            return self.size + math.inf
        return super().rounding(unit)
