"""Budgets for the median and for intervals, whose ends are quantiles."""

import math
from typing import Any

import numpy as np

from conjcheck.cases.budgets.allowances import ITERATION_ROUNDINGS
from conjcheck.cases.budgets.quantities.counts import PointAnalysis
from conjcheck.cases.budgets.quantities.tails import LowerTailAnalysis, QuantileAnalysis, UpperQuantileAnalysis
from conjcheck.cases.budgets.slopes import Floats
from conjcheck.cases.case import flat
from conjref.arithmetic import Number, RationalBalls, Value, certify, exact, numbers_in, to_float, working
from conjref.caching import cached_property
from conjref.errors import NotCertified
from conjref.evaluation import compute
from conjref.inputs.records import READING_BITS, FamilyInputs

_DIGITS = 20
_SECANT_SHARE = 2.0**-10  # of an interval's width, over which the log density's slope is taken


class _EndsAnalysis(PointAnalysis):
    """Each entry of the result is a quantile, and is allowed what that is."""

    @cached_property
    def ends(self) -> list[QuantileAnalysis | None]:
        """None for an end of the support."""
        raise NotImplementedError

    def end(self, index: int, level: Number, upper: bool = False) -> QuantileAnalysis:
        value = Value(numbers_in(self.value.balls)[index], self.value.digits, self.value.status)
        kind, quantity = (UpperQuantileAnalysis, "isf") if upper else (QuantileAnalysis, "quantile")
        return self.of_sibling(kind, quantity, {"q": level}, value)

    def moves(self) -> Floats:
        """A level that is worked out from the mass is rounded as a number of about 1 is."""
        mass = self.plain.get("mass", 0.0)
        return np.array([end.moves()[0] + mass / (end.density or math.nan) if end else 0.0 for end in self.ends])

    def rounding(self, unit: float) -> Floats:
        if self.pinned:
            return self.size * 0
        if 1 - self.plain.get("mass", 0.0) < unit:  # the level of the upper end may round to 1
            return self.size + math.inf
        return np.array([end.rounding(unit)[0] if end else 0.0 for end in self.ends])

    def is_firm(self, unit: float) -> bool:
        return not self.pinned and all(end.is_firm(unit, unit * ("mass" in self.plain)) for end in self.ends if end)


class MedianAnalysis(_EndsAnalysis):
    @cached_property
    def ends(self) -> list[QuantileAnalysis | None]:
        return [self.end(0, exact(0.5))]


class EqualTailsAnalysis(_EndsAnalysis):
    @cached_property
    def ends(self) -> list[QuantileAnalysis | None]:
        tail = (1 - self.inputs.own["mass"]) / 2
        return [self.end(0, tail), self.end(1, tail, upper=True)]


class ShortestAnalysis(_EndsAnalysis):
    """A search for the least width ends anywhere that rounding leaves the width level, which costs half the digits."""

    def _at(self, quantity: str, x: float) -> float:
        assert self.stage
        stage, own = self.stage, {"x": exact(x)}
        return float(
            certify(lambda: compute(stage.operation(quantity), FamilyInputs(stage.member(), own=own)), _DIGITS)
        )

    @cached_property
    def ends(self) -> list[QuantileAnalysis | None]:
        assert self.stage
        with working(READING_BITS, RationalBalls):
            member: Any = self.stage.member()
            at_edge = [x is edge or x == edge for x, edge in zip(self.value.balls, member.extent(), strict=True)]
        levels = [self._at(tail, x) for tail, x in zip(("cdf", "sf"), self.expected, strict=True)]
        return [None if at_edge[i] else self.end(i, exact(levels[i]), upper=bool(i)) for i in (0, 1)]

    def moves(self) -> Floats:
        """The two ends are found together, so what moves one can move the other."""
        return np.full(2, super().moves().sum())

    def rounding(self, unit: float) -> Floats:
        errors = super().rounding(unit)
        return errors if self.pinned else np.full(2, self._drift(errors.sum() + unit * self.cond.sum()))

    def least_error(self, unit: float) -> float:
        return 0.0 if self.pinned else self._drift(unit * (self.cond.sum() + ITERATION_ROUNDINGS * self.size.sum()))

    def _drift(self, noise: float) -> float:
        """How far the interval can move before its width grows by more than the noise in it."""
        return noise + math.sqrt(2 * noise / self._curvature) if self._curvature > 0 else math.inf

    @cached_property
    def _curvature(self) -> float:
        """Of the width, as the interval moves. Where that is steep, a search still stops at a tolerance of its own."""
        low, high = self.expected
        if not (width := high - low) > 0:
            return 0.0
        usual = self.plain["mass"] ** 2 / width
        if not all(self.ends):
            return usual
        step = width * _SECANT_SHARE
        rises = [self._at("logpdf", x + move) - self._at("logpdf", x) for x, move in ((low, step), (high, -step))]
        return min(usual, sum(rises) / step)

    def is_firm(self, unit: float) -> bool:
        """The same run must be the shortest for a mass that is off by as much as its tails can be."""
        assert self.stage
        if self.pinned or self.size.max() * unit > 1:
            return False
        low, high = map(int, self.expected)
        tails = [self.of_sibling(LowerTailAnalysis, "cdf", {"x": exact(k)}) for k in (low, high - 1) if low <= k < high]
        doubt = 2 * sum((unit * tail.cond + tail.rounding(unit))[0] for tail in tails) + ITERATION_ROUNDINGS * unit
        masses = [self.plain["mass"] + side * doubt for side in (-1, 1)]
        return all(0 < mass < 1 and self._at_mass(mass) == flat(self.expected) for mass in masses)

    def _at_mass(self, mass: float) -> list[float]:
        assert self.stage
        with working(READING_BITS, RationalBalls):
            try:
                ends = compute(self.on_family, FamilyInputs(self.stage.member(), own={"mass": exact(mass)}))
            except NotCertified:
                return []
        return list(map(to_float, ends))
