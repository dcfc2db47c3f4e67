"""Checking a user's closed forms for A and its derivatives against quadrature of h and T."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from conjref.arithmetic import (
    Array,
    Balls,
    Extended,
    Number,
    Value,
    bits_for,
    certify,
    exact_array,
    fn,
    guarded,
    lift,
    numbers_in,
    to_float,
    working,
)
from conjref.errors import InputError, unknown
from conjref.model import ExponentialFamily
from conjref.theory.families.coordinates import CUMULANTS, cumulant
from conjref.theory.subjects import FamilyName, subject_of

_SPARE_DIGITS = 5


@dataclass(frozen=True)
class Agreement:
    """One formula at one eta."""

    formula: str
    eta: list[float]
    expected: Value
    got: Value
    digits: float  # on which the two agree, in the worst entry
    holds: bool


def check_closed_forms(
    family: FamilyName, at: Sequence[Sequence[Any]], *, digits: int = 30, **formulas: Callable[[Array], Any]
) -> list[Agreement]:
    """Compare functions of eta, written with `fn`, with the family's own values at each eta in `at`.

    They are named log_partition, mean_stats, cov_stats, third_cumulant and fourth_cumulant.
    """
    subject = subject_of(family, ExponentialFamily)
    if not formulas or not len(at):
        raise InputError("there is nothing to check: give at least one formula and one eta")
    found = []
    for name, formula in formulas.items():
        if name not in CUMULANTS:
            raise unknown("formula", name, CUMULANTS)
        for point in at:
            eta = exact_array(point, 1)
            expected = cumulant(subject, CUMULANTS.index(name), eta=eta, digits=digits + _SPARE_DIGITS)
            got = _evaluate(name, formula, eta, expected)
            agreed = _agreement(expected, got)
            found.append(Agreement(name, [*map(to_float, eta)], expected, got, agreed, agreed >= digits))
    return found


def _evaluate(name: str, formula: Callable[[Array], Any], eta: Array, like: Value) -> Value:
    def compute() -> Any:
        result = np.array(guarded(formula)(lift(eta)), dtype=object)
        if result.shape != np.shape(like.balls):
            raise InputError(f"{name} returned shape {result.shape}, but needs shape {np.shape(like.balls)}")
        return lift(result[()])

    return certify(compute, like.digits, inputs=eta)


def _agreement(expected: Value, got: Value) -> float:
    def digits(a: Number, b: Number) -> float:
        if isinstance(a, Extended) or isinstance(b, Extended):
            return math.inf if a is b else 0
        gap = abs(fn.middle(a - b))
        return (
            math.inf if gap == 0 else to_float(fn.log(max(abs(fn.middle(a)), abs(fn.middle(b))) / gap)) / math.log(10)
        )

    with working(bits_for(expected.digits + 10), Balls):
        return max(0, min(expected.digits, *map(digits, numbers_in(expected.balls), numbers_in(got.balls))))
