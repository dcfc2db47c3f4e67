"""Budgets for an answer that is a point of the support, and so may be a count."""

import numpy as np

from conjcheck.cases.budgets.analysis import Analysis
from conjcheck.cases.budgets.slopes import Nudge, nudged
from conjcheck.cases.case import flat
from conjref.arithmetic import RationalBalls, exact, numbers_in, to_float, working
from conjref.caching import cached_property
from conjref.errors import InputError, NotCertified
from conjref.evaluation import compute
from conjref.inputs.records import READING_BITS, FamilyInputs


class PointAnalysis(Analysis):
    """A count must be exact, so it is asked only where no rounding of a parameter can move it."""

    @cached_property
    def is_whole(self) -> bool:
        assert self.stage
        with working(READING_BITS, RationalBalls):
            return self.stage.member().support().discrete

    def is_firm(self, unit: float) -> bool:
        assert self.stage
        errors = self.errors(unit, lambda: self.received(unit))
        if not np.isfinite(errors).all():
            return False
        steps = np.abs(self.stage.relative(errors)) + unit
        return all(
            self._stays(nudge, sign * step)
            for nudge, step in zip(self.stage.nudges, steps, strict=True)
            for sign in (1, -1)
        )

    def _stays(self, nudge: Nudge, step: float) -> bool:
        assert self.stage
        with working(READING_BITS, RationalBalls):
            moved = nudged(self.stage.member(), nudge, exact(step))
            try:
                if not moved.dims():
                    moved.validate()
            except InputError:
                return True  # a step out of the domain, as from a probability of 1, shows nothing
            try:
                value = compute(self.on_family, FamilyInputs(moved, own=self.inputs.own))
                return list(map(to_float, numbers_in(value))) == flat(self.expected)
            except (InputError, NotCertified, ZeroDivisionError):
                return False
