"""Budgets for tail probabilities and quantiles, which libraries do not compute as the reference does."""

import math
from typing import Any

import numpy as np
from flint import arb

from conjcheck.cases.budgets.allowances import ADDITIONS_PER_UNIT, ITERATION_ROUNDINGS, LONGEST_SUM, TAIL_OR_COMPLEMENT
from conjcheck.cases.budgets.analysis import Analysis
from conjcheck.cases.budgets.conditioning import total
from conjcheck.cases.budgets.quantities.counts import PointAnalysis
from conjcheck.cases.budgets.slopes import Floats
from conjref.arithmetic import RationalBalls, Value, certify, exact, lift, to_float, working
from conjref.caching import cached_property
from conjref.evaluation import compute
from conjref.inputs.records import READING_BITS, FamilyInputs
from conjref.operations import Operation
from conjref.quantities import BudgetRule
from conjref.tails import Univariate

_DIGITS = 20
_SMALLEST_POINT = 1e-290  # that floats resolve with all their digits, with room for a solver's steps
_DENSITY_RANGE = (1e-305, 1e305)


class LowerTailAnalysis(Analysis):
    """A tail is the density times a series, or a sum of masses."""

    @property
    def is_upper(self) -> bool:
        return False

    def computed_tail(self, discrete: bool) -> float:
        """The size of the tail that is worked out. Call it with an arithmetic running."""
        return self.size[0]

    def rounding(self, unit: float) -> Floats:
        assert self.stage and self.op.family
        if self.pinned:
            return self.size * 0
        if self.op.family.quadrature_axes:
            return self.of_quadrature(unit)
        with working(READING_BITS, RationalBalls):
            support: Any = self.stage.member().support()
            tail = self.computed_tail(support.discrete)
        x = self.plain["x"]
        roundings = ITERATION_ROUNDINGS + (min(abs(x), LONGEST_SUM) / ADDITIONS_PER_UNIT if support.discrete else 0)
        errors = self.inherited(unit) + self.of_series(tail, self._of_density(unit) + roundings * unit)
        if issubclass(self.op.family, Univariate) and self.op.family.subtracts_tails:
            errors = errors + self.of_formula(unit)
        if self.is_upper and not support.discrete and support.high is not None:
            # The upper tail is the lower tail of the mirrored distribution, at a point that has been rounded.
            errors = errors + total(self.staged_slopes[1]) * unit * abs(to_float(support.high) / (x or 1))
        return errors

    def of_series(self, tail: float, log_error: float) -> float:
        """The result's error, given that of the logarithm of the density times the series."""
        relative = float(arb(log_error).expm1())
        return min(TAIL_OR_COMPLEMENT * tail, 1.0) * relative if relative < math.inf else relative

    def _of_density(self, unit: float) -> float:
        assert self.stage
        density, own = self.stage.operation("logpdf"), {"x": self.inputs.own["x"]}
        return self.errors(unit, lambda: compute(density, FamilyInputs(self.received(unit), own=lift(own))))[0]


class UpperTailAnalysis(LowerTailAnalysis):
    @property
    def is_upper(self) -> bool:
        return True


class LogLowerTailAnalysis(LowerTailAnalysis):
    """The logarithm of a tail is that of the density plus that of a series.

    Next to 0, the plain logarithm of the tail is within the budget. It has lost digits there, so it is fragile.
    """

    @property
    def scale(self) -> float:
        return 1.0

    @property
    def is_upper(self) -> bool:
        """A lower tail of over a half may be worked out from the upper one."""
        return bool(self.size[0] < math.log(2))

    def least_error(self, unit: float) -> float:
        return ITERATION_ROUNDINGS * unit

    def of_series(self, tail: float, log_error: float) -> float:
        return log_error * math.exp(min(self.size[0], math.log(TAIL_OR_COMPLEMENT)))


class LogUpperTailAnalysis(UpperTailAnalysis, LogLowerTailAnalysis):
    pass


class _TailAtQuantile(LowerTailAnalysis):
    """A solver works on whichever tail is the smaller. At the median it may take the upper one."""

    @property
    def is_upper(self) -> bool:
        assert self.op.quantity
        level = self.plain["q"]
        return level <= 0.5 if self.op.quantity.budget is BudgetRule.UPPER_TAIL else level >= 0.5

    def computed_tail(self, discrete: bool) -> float:
        return self.size[0] if discrete else min(self.size[0], abs(to_float(1 - self.value.balls)))


class QuantileAnalysis(PointAnalysis):
    """A quantile inherits the errors of the cdf there, divided by the density."""

    inverts = "cdf"

    @property
    def scale(self) -> float:
        q = self.plain["q"]
        return max(self.size[0], 1.0) if self.pinned or self.is_whole else min(q, 1 - q) / self.density

    def moves(self) -> Floats:
        return self._tail.cond / self.density if self._tail else self.size * math.nan

    def rounding(self, unit: float) -> Floats:
        if self.pinned:
            return self.errors(unit, lambda: self.textbook(unit)) * np.ones(1)
        assert self._tail
        error, q = self._tail.rounding(unit), self.plain["q"]
        if not error[0] < min(q, 1 - q) / 2:  # past this the cdf is far from straight
            return self.size + math.inf
        # Far from 1, a solver that works on log x rounds that.
        return error / self.density + unit * self.size * (ITERATION_ROUNDINGS + abs(math.frexp(self.size[0])[1]))

    def is_firm(self, unit: float, doubt: float = 0.0) -> bool:
        """`doubt` is the error that the level has besides."""
        if not self._tail or self.size[0] * unit > 1:
            return False
        above = abs(self._tail.size[0] - self.plain["q"])
        return bool(min(above, self.density - above) - doubt > (unit * self._tail.cond + self._tail.rounding(unit))[0])

    def _at_quantile(self, quantity: str) -> Value:
        assert self.stage
        stage, own = self.stage, {"x": exact(self.expected)}
        return certify(lambda: compute(stage.operation(quantity), FamilyInputs(stage.member(), own=own)), _DIGITS)

    @cached_property
    def density(self) -> float:
        return float(self._at_quantile("pdf"))

    @cached_property
    def _tail(self) -> Analysis | None:
        """None where floats cannot resolve the quantile."""
        assert self.stage
        least, most = _DENSITY_RANGE
        if not (self.is_whole or self.size[0] > _SMALLEST_POINT) or not least < self.density < most:
            return None
        op = Operation(self.op.subject, self.op.stage, self.stage.operation(self.inverts).quantity)
        inputs = self.inputs.with_own({"x": exact(self.expected)})
        plain = self.plain | {"x": int(self.expected) if self.is_whole else self.expected}
        return _TailAtQuantile(op, inputs, plain, self._at_quantile(self.inverts), self.stage, pinned=False)


class UpperQuantileAnalysis(QuantileAnalysis):
    inverts = "sf"
