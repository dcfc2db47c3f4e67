"""Budgets for probabilities that are ratios of evidences. An error in a log evidence is a relative error in them."""

import math

import numpy as np

from conjcheck.cases.budgets.allowances import LEAST_RELATIVE_PROBABILITY
from conjcheck.cases.budgets.analysis import Analysis
from conjcheck.cases.budgets.slopes import Floats
from conjcheck.cases.case import PRECISIONS, Budget, DType
from conjcheck.cases.plain import plain_inputs
from conjref.arithmetic import RationalBalls, working
from conjref.caching import cached_property
from conjref.evaluation import answer
from conjref.inputs.records import READING_BITS, PairInputs
from conjref.operations import sibling

_DIGITS = 5  # of an evidence whose errors alone are wanted


class MixtureAnalysis(Analysis):
    def parts(self, model: PairInputs) -> list[PairInputs]:
        """Models whose evidences together round as badly as any that enters the result."""
        return [model.replace(prior=prior) for prior in self.inputs.own["components"]]

    @cached_property
    def evidences(self) -> list[Analysis]:
        assert isinstance(self.inputs, PairInputs)
        op, found = sibling(self.op.subject, "log_evidence"), []
        for part in self.parts(self.inputs.with_own({})):
            with working(READING_BITS, RationalBalls):
                plain = plain_inputs(op, part)
            found.append(Analysis(op, part, plain, answer(op, part, _DIGITS), None, False))
        return found

    def moves(self) -> Floats:
        return self.size * 2 * math.fsum(evidence.cond.item() for evidence in self.evidences)

    def rounding(self, unit: float) -> Floats:
        error = 2 * math.fsum(evidence.rounding(unit).item() for evidence in self.evidences)
        return self.size * np.expm1(error) if error < 1 else self.size + math.inf


class RunLengthAnalysis(MixtureAnalysis):
    """The published recursion multiplies densities, so it is not held to account where they underflow."""

    def parts(self, model: PairInputs) -> list[PairInputs]:
        data = model.data
        singles = (
            model.replace(known=model.known.after(data.window(0, t)), data=data.window(t, t + 1))
            for t in range(len(data))
        )
        return [model, *singles]

    def budget(self, dtype: DType, benign: bool, angles: Floats) -> Budget | None:
        floor = PRECISIONS[dtype].tiny ** LEAST_RELATIVE_PROBABILITY
        if any(evidence.expected < math.log(floor) for evidence in self.evidences[1:]):
            return None
        return super().budget(dtype, benign, angles + floor / PRECISIONS[dtype].eps)

    def moves(self) -> Floats:
        hazard = self.plain["hazard"]
        return super().moves() + self.size * len(self.size) / (1 - hazard or 1)
