"""Budgets from a first-order analysis in floats, for results too large to follow rounding by rounding."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from conjcheck.cases.budgets.allowances import ORDINARY_LOSS
from conjcheck.cases.budgets.analysis import Analysis
from conjcheck.cases.budgets.slopes import Floats, TooSensitive
from conjcheck.cases.case import Budget, DType
from conjref.arithmetic import Array, Balls, working
from conjref.caching import cached_property
from conjref.errors import Imprecise

_BITS = 384


@dataclass(frozen=True)
class Errors:
    """Absolute errors in units of one rounding, each a list of arrays with the result's numbers in order."""

    scale: list[Any]  # the entry's natural size, such as the standard deviation beside a mean
    problem: list[Any]  # that rounding the inputs causes
    forms: list[Any]  # that the worst of the standard forms adds


class NormwiseAnalysis(Analysis):
    """A subclass works out `Errors` with Arb running, so that what it inverts is accurate."""

    def analyse(self) -> Errors:
        raise NotImplementedError

    @cached_property
    def _flat(self) -> tuple[Floats, ...]:
        try:
            with working(_BITS, Balls), np.errstate(all="ignore"):
                errors = self.analyse()
        except (Imprecise, ZeroDivisionError):
            raise TooSensitive("a covariance is singular, so errors have no scale") from None
        parts = (errors.scale, errors.problem, errors.forms)
        joined = (np.concatenate([np.ravel(array) for array in part]) for part in parts)
        return tuple(np.nan_to_num(entries, nan=math.inf, posinf=math.inf) for entries in joined)

    def budget(self, dtype: DType, benign: bool, angles: Floats) -> Budget | None:
        """An ordinary loss is put down to the problem, since in an entry near zero even that would look gross."""
        try:
            scale, _, forms = self._flat
        except TooSensitive:
            return None
        return super().budget(dtype, benign, angles if benign else angles + np.minimum(forms, ORDINARY_LOSS * scale))

    @cached_property
    def cond(self) -> Floats:
        return self.size + self._flat[0] + self.moves()

    def moves(self) -> Floats:
        return self._flat[1]

    def rounding(self, unit: float) -> Floats:
        scale, _, forms = self._flat
        return unit * np.maximum(forms - ORDINARY_LOSS * scale, 0)


def in_floats(array: Array) -> Floats:
    """Of balls. It is quicker than rounding each to the nearest float."""
    return array.astype(float)


def roots(covariance: Floats) -> Floats:
    """The standard deviations."""
    return np.sqrt(np.abs(np.diagonal(covariance)))
