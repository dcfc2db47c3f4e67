"""The right function beside a library's wrong one, for a report to draw."""

import math
from typing import Any

import numpy as np

from conjcheck.harness.examiner import Examiner, Outcome
from conjcheck.harness.results import Curve
from conjref.arithmetic import RationalBalls, exact, to_float, working
from conjref.errors import InputError, NotCertified
from conjref.inputs.records import READING_BITS
from conjref.model import Family, Product
from conjref.quantities.inputs import Point
from conjref.reading import read_inputs

_POINTS = 48
_DRAWS = 1_000
_MIDDLE = (0.01, 0.98)  # the quantiles between which a curve is drawn


def curve_of(examiner: Examiner, failure: Outcome) -> Curve | None:
    """For a density or cdf of one variable, and for the density that a wrong posterior or predictive stands for."""
    op, got = examiner.op, failure.reply.value
    quantity = op.quantity
    is_function_of_x = quantity is None or [kind == Point() for kind in quantity.inputs.values()] == [True]
    if (
        not is_function_of_x
        or (quantity and not isinstance(failure.case.expected, float))
        or not failure.judgement
        or failure.judgement.got is None
    ):
        return None
    try:
        read = read_inputs(op, failure.case.inputs)
        with working(READING_BITS, RationalBalls):
            right: Any = read.distribution(op.stage)
            support = right.support()
            if support.shape or isinstance(support, Product) or not right.sample:
                return None
            members = [right] if op.quantity else [right, _member(type(right), got)]
            x = _grid(members, support.discrete)
            function = quantity.closed_form if quantity else Family.pdf
            values = [[to_float(function(member, exact(point))) for point in x] for member in members]
    except (InputError, NotCertified):
        return None
    if op.quantity:
        values.append(examiner.values([failure.case.inputs | dict.fromkeys(op.own_inputs, point) for point in x]))
    label = quantity.name if quantity else f"{op.stage} {'mass' if support.discrete else 'density'}"
    return Curve(label, support.discrete, tuple(x), *(tuple(map(_brief, row)) for row in values))


def _member(family: Any, result: dict[str, Any]) -> Any:
    names = (next((name for name in p.names if name in result), None) for p in family.parameters.values())
    return family.read({name: result[name] for name in names if name})


@np.errstate(all="ignore")  # a heavy tail's draws can overflow
def _grid(members: list[Any], discrete: bool) -> list[Any]:
    """Over the middle of the right distribution, and toward the wrong one by up to three times that width."""
    try:
        ends = [np.quantile(m.sample(np.random.default_rng(0), _DRAWS).astype(float), _MIDDLE) for m in members]
    except (ValueError, OverflowError):
        raise InputError("the parameters are too extreme to draw") from None
    reach = 3 * np.ptp(ends[0])
    low, high = max(np.nanmin(ends), ends[0][0] - reach), min(np.nanmax(ends), ends[0][1] + reach)
    points = np.linspace(low, high, _POINTS)
    return sorted({round(point) if discrete else float(f"{point:.5g}") for point in points})


def _brief(value: Any) -> float | None:
    return float(f"{value:.4g}") if isinstance(value, float) and math.isfinite(value) else None
