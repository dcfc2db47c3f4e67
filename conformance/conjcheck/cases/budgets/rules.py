"""The analysis that carries out each of the budget rules that a quantity can declare."""

import math
from typing import Any

import numpy as np

from conjcheck.cases.budgets.allowances import ITERATION_ROUNDINGS, NORMAL_KURTOSIS
from conjcheck.cases.budgets.analysis import Analysis
from conjcheck.cases.budgets.conditioning import Stage, given_nudges, total
from conjcheck.cases.budgets.quantities.counts import PointAnalysis
from conjcheck.cases.budgets.quantities.decisions import ChanceAnalysis, LossAnalysis, RatioAnalysis
from conjcheck.cases.budgets.quantities.gradients import GradientAnalysis
from conjcheck.cases.budgets.quantities.intervals import EqualTailsAnalysis, MedianAnalysis, ShortestAnalysis
from conjcheck.cases.budgets.quantities.tails import (
    LogLowerTailAnalysis,
    LogUpperTailAnalysis,
    LowerTailAnalysis,
    QuantileAnalysis,
    UpperQuantileAnalysis,
    UpperTailAnalysis,
)
from conjcheck.cases.budgets.slopes import Floats, Nudge
from conjcheck.cases.budgets.structured import filtering, kernels, mixtures
from conjref.arithmetic import Value, lift
from conjref.caching import cached_property
from conjref.evaluation import answer
from conjref.inputs.records import Inputs
from conjref.operations import Operation
from conjref.quantities import BudgetRule

_DIGITS = 20


class DivergenceAnalysis(Analysis):
    """The reference knows a divergence from itself to be 0 without running the formula, whose terms must cancel."""

    def __init__(
        self, op: Operation, inputs: Inputs, plain: dict[str, Any], value: Value, stage: Stage | None, pinned: bool
    ) -> None:
        super().__init__(op, inputs, plain, value, stage, pinned or value.balls == 0)

    def rounding(self, unit: float) -> Floats:
        return self.of_quadrature(unit) if self.pinned else super().rounding(unit)


class ShapeAnalysis(Analysis):
    """Skewness and kurtosis are differences of terms that are about 1, even where they come to 0."""

    def moves(self) -> Floats:
        return super().moves() + NORMAL_KURTOSIS


class MatchingAnalysis(Analysis):
    """A solver finds the parameters at which the rounded mean statistics meet the given ones."""

    @cached_property
    def direct_nudges(self) -> list[Nudge]:
        given = given_nudges(self.inputs, self.plain, self.inputs.shared)
        return given + given_nudges(self.inputs, self.plain, self.op.own_inputs, separately=True)

    def of_formula(self, unit: float) -> Floats:
        (name,) = self.op.own_inputs
        first = {p.name: self.value.balls[p.name] for p in self.op.subject.parameters.values()}
        errors = self.errors(unit, lambda: lift(self.op.subject(**first)).mean_stats())
        if not np.isfinite(errors).all():
            return self.size + math.inf
        shares = [
            errors[i := min(nudge.signs)] / abs(self.plain[name][i]) if nudge.name == name else 0.0
            for nudge in self.direct_nudges
        ]
        return total(np.array(shares)[:, None] * self.direct_slopes) + ITERATION_ROUNDINGS * unit * self.size


class _OfGradient(GradientAnalysis):
    def of_value(self) -> Analysis:
        op = self.op.gradient_of
        assert op
        return analysis_of(op, self.inputs, self.plain, answer(op, self.inputs, _DIGITS), self.stage, self.pinned)


_ANALYSES: dict[BudgetRule, type[Analysis]] = {
    BudgetRule.FORMULA: Analysis,
    BudgetRule.DIVERGENCE: DivergenceAnalysis,
    BudgetRule.MODE: PointAnalysis,
    BudgetRule.LOWER_TAIL: LowerTailAnalysis,
    BudgetRule.UPPER_TAIL: UpperTailAnalysis,
    BudgetRule.LOG_LOWER_TAIL: LogLowerTailAnalysis,
    BudgetRule.LOG_UPPER_TAIL: LogUpperTailAnalysis,
    BudgetRule.QUANTILE: QuantileAnalysis,
    BudgetRule.UPPER_QUANTILE: UpperQuantileAnalysis,
    BudgetRule.MEDIAN: MedianAnalysis,
    BudgetRule.EQUAL_TAILS: EqualTailsAnalysis,
    BudgetRule.SHORTEST: ShortestAnalysis,
    BudgetRule.SHAPE: ShapeAnalysis,
    BudgetRule.CHANCE: ChanceAnalysis,
    BudgetRule.LOSS: LossAnalysis,
    BudgetRule.RATIO: RatioAnalysis,
    BudgetRule.MOMENT_MATCHING: MatchingAnalysis,
    BudgetRule.FILTER: filtering.FilterAnalysis,
    BudgetRule.SMOOTHER: filtering.SmootherAnalysis,
    BudgetRule.FILTER_EVIDENCE: filtering.EvidenceAnalysis,
    BudgetRule.FORECAST: filtering.ForecastAnalysis,
    BudgetRule.KERNEL_PREDICTIVE: kernels.PredictiveAnalysis,
    BudgetRule.KERNEL_EVIDENCE: kernels.EvidenceAnalysis,
    BudgetRule.KERNEL_LEFT_OUT: kernels.LeftOutAnalysis,
    BudgetRule.MIXTURE: mixtures.MixtureAnalysis,
    BudgetRule.RUN_LENGTHS: mixtures.RunLengthAnalysis,
    BudgetRule.GRADIENT: _OfGradient,
}


def analysis_of(
    op: Operation, inputs: Inputs, plain: dict[str, Any], value: Value, stage: Stage | None, pinned: bool
) -> Analysis:
    rule = op.quantity.budget if op.quantity else BudgetRule.FORMULA
    return _ANALYSES[rule](op, inputs, plain, value, stage, pinned)
