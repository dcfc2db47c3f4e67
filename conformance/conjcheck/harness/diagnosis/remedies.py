"""Pointing from a loss of digits to the stable formula that mends it.

A remedy is offered only where its cause is present in the failing case, and would give an error of the size seen.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from conjcheck.cases.case import PRECISIONS, Case, DType, Precision
from conjcheck.cases.plain import read
from conjcheck.harness.examiner import Outcome
from conjref.arithmetic import Number, RationalBalls, lift, to_float, working
from conjref.errors import Imprecise, InputError, NotCertified
from conjref.evaluation import compute
from conjref.inputs.records import PairInputs
from conjref.model import Data
from conjref.operations import Operation
from conjref.quantities.definition import BudgetRule, Quantity

_BITS = 128
_ROUNDINGS = 100  # that a formula may make of its largest term
_LUCK = 1e4  # how many times smaller than one such rounding an error may happen to be
_SMALL_TAIL = 1e-3
_LARGE_TERM = 1e3  # times the result: less cannot cancel enough to matter


class Remedy(StrEnum):
    """Each ends with its section of the manual."""

    LOG_GAMMAS = "large log-gammas cancel; take out their large parts first (docs/remedies.md#log-gamma-differences)"
    ONE_PASS = "sums of squares cancel; subtract the mean before squaring (docs/remedies.md#one-pass-sums)"
    COMPLEMENT = (
        "a small probability is lost beside 1; use that tail directly (docs/remedies.md#one-minus-a-probability)"
    )
    OVERFLOW = "a factor overflows or underflows; add logarithms instead (docs/remedies.md#overflowing-products)"
    LOG_TAIL = "the probability is rounded before its logarithm is taken (docs/remedies.md#log-tails)"


@dataclass
class _Terms:
    """What the reference's own formula meets in a case."""

    log_gamma: float = 0.0  # the largest in size
    squares: float = 0.0  # how many times larger the data's squares are than their squared deviations


def remedy_for(op: Operation, outcome: Outcome, dtype: DType) -> str:
    """Empty where none fits."""
    judgement, precision = outcome.judgement, PRECISIONS[dtype]
    if op.is_random or judgement is None or judgement.got is None or judgement.digits is None:
        return ""
    expected, got, error = outcome.case.expected, float(judgement.got), 10.0**-judgement.digits
    is_scalar = isinstance(expected, int | float) and math.isfinite(expected)
    if op.quantity and is_scalar and (remedy := _for_tail(op.quantity, outcome.case, got, error, precision)):
        return remedy.value
    terms = _terms_of(op, outcome.case)
    if terms.squares > _LARGE_TERM and error < _ROUNDINGS * precision.eps * terms.squares:
        return Remedy.ONE_PASS.value
    if not (op.quantity and is_scalar):
        return ""
    logarithmic = op.quantity.logarithmic
    if not math.isfinite(got) or (got == 0 and not logarithmic):
        largest_log = max(terms.log_gamma, abs(expected) if logarithmic else 0)
        return Remedy.OVERFLOW.value if largest_log > -math.log(precision.tiny) else ""
    scale = max(abs(expected), 1) if logarithmic else 1
    rounding = precision.eps * terms.log_gamma / scale
    fits = terms.log_gamma > _LARGE_TERM * scale and min(rounding, 1) / _LUCK < error < rounding * _ROUNDINGS
    return Remedy.LOG_GAMMAS.value if fits else ""


def _for_tail(quantity: Quantity, case: Case, got: float, error: float, precision: Precision) -> Remedy | None:
    """Each of these errors is one that rounding a probability near 1, or underflow, would give."""
    slack = _ROUNDINGS * precision.eps
    match quantity.budget:
        case BudgetRule.LOWER_TAIL | BudgetRule.UPPER_TAIL:
            is_lost = case.expected < _SMALL_TAIL and abs(got - case.expected) < slack
            is_rounded = got == 0 or abs(got - case.expected) > precision.eps / _LUCK
            return Remedy.COMPLEMENT if is_lost and is_rounded else None
        case BudgetRule.LOG_LOWER_TAIL | BudgetRule.LOG_UPPER_TAIL:
            return Remedy.LOG_TAIL if got < slack and abs(math.exp(got) - math.exp(case.expected)) < slack else None
        case BudgetRule.QUANTILE | BudgetRule.UPPER_QUANTILE if len(quantity.inputs) == 1:
            level = case.inputs[next(iter(quantity.inputs))]
            is_lost = level < _SMALL_TAIL and error * level < slack
            is_rounded = got == 0 or math.isinf(got) or precision.eps / _LUCK < error * level
            return Remedy.COMPLEMENT if is_lost and is_rounded else None
    return None


def _terms_of(op: Operation, case: Case) -> _Terms:
    terms = _Terms()

    class WatchedBalls(RationalBalls):
        def loggamma(self, x: Number) -> Number:
            value = super().loggamma(x)
            terms.log_gamma = max(terms.log_gamma, abs(float(value)))
            return value

    class WatchedData(Data):
        def squares_about(self, centre: Any) -> Any:
            deviations = super().squares_about(centre)
            for small, large in zip(_diagonal(deviations), _diagonal(super().squares_about(0)), strict=True):
                terms.squares = max(terms.squares, large / small if small else 0)
            return deviations

    with suppress(Imprecise, InputError, NotCertified):
        inputs = read(op, case.inputs)
        if isinstance(inputs, PairInputs):
            data = inputs.data
            watched = WatchedData(data.block, data.shape, data.weights, data.covariates, data.repeat)
            inputs = replace(inputs, data=watched)
        with working(_BITS, WatchedBalls):
            compute(op, lift(inputs))
    return terms


def _diagonal(squares: Any) -> list[float]:
    return [to_float(entry) for entry in np.atleast_2d(squares).diagonal()]
