"""Where a case lies, as a few named numbers: what a baseline's regions are drawn in, and a plot is drawn along."""

import math
from typing import Any

import numpy as np

from conjcheck.cases.case import Case, flat
from conjcheck.cases.ranges import range_of, tails_at
from conjcheck.cases.variants import sizes_of
from conjref.arithmetic import RationalBalls, map_numbers, to_float, working
from conjref.domains import Domain, Interval, PositiveDefinite, innermost
from conjref.errors import InputError, NotCertified
from conjref.inputs.records import READING_BITS, Inputs
from conjref.model.parameters import Parameter, Record
from conjref.operations import Operation
from conjref.quantities import BudgetRule
from conjref.quantities.inputs import Observation, Point, Probability, Setting
from conjref.reading import read_inputs

_LARGEST = 1e300
_LEAST_COMPLEMENT = 1e-11  # of which a float near 1 still holds four digits
_TAILS = (BudgetRule.LOWER_TAIL, BudgetRule.UPPER_TAIL, BudgetRule.LOG_LOWER_TAIL, BudgetRule.LOG_UPPER_TAIL)


def coordinates_of(op: Operation, case: Case) -> dict[str, float]:
    """A parameter is under its first name. A probability is given by its odds, which show both ends."""
    plain = case.inputs
    found: dict[str, float] = dict(sizes_of(op, plain))
    inputs = read_inputs(op, plain)
    with working(READING_BITS, RationalBalls), np.errstate(all="ignore"):
        for group, record in inputs.by_name().items():
            if isinstance(record, Record):
                for name, value in record.values().items():
                    found |= _of_parameter(f"{group}.{name}", record.parameters[name], value)
            elif group not in op.takes(Setting):
                found |= _of_numbers(group, plain[group], is_level=group in op.takes(Probability))
        # Far out, a tail can take long. It is known not to if it is what the operation asks for.
        is_quick = (
            case.id.startswith("sweep")
            or (op.quantity and op.quantity.budget in _TAILS)
            or range_of(op, case) == "everyday"
        )
        for name, kind in op.takes(Point).items() if is_quick else ():
            if not isinstance(kind, Observation) and (tails := _tails(op, case, inputs, name)):
                found[f"odds below {name}"] = _ratio(*tails)
    return {axis: float(f"{min(max(x, -_LARGEST), _LARGEST):.4g}") for axis, x in found.items() if not math.isnan(x)}


def _tails(op: Operation, case: Case, inputs: Inputs, name: str) -> tuple[float, float] | None:
    """Where a continuous distribution's tail is what was asked for, the expected value mostly gives both."""
    try:
        member, rule = inputs.distribution(op.stage), op.quantity and op.quantity.budget
        is_tail = rule in (BudgetRule.LOWER_TAIL, BudgetRule.UPPER_TAIL) and not member.support().discrete
        if is_tail and 0 < (asked := case.expected) < 1 - _LEAST_COMPLEMENT:
            return (asked, 1 - asked) if rule is BudgetRule.LOWER_TAIL else (1 - asked, asked)
        return tails_at(member, inputs.own[name])
    except (InputError, NotCertified):
        return None


def _of_parameter(axis: str, parameter: Parameter, value: Any) -> dict[str, float]:
    numbers = np.array(map_numbers(to_float, value), float)
    domain = innermost(parameter.domain) if isinstance(parameter.domain, Domain) else None
    if isinstance(domain, PositiveDefinite):
        low, high = np.linalg.eigvalsh(numbers)[[0, -1]]
        return {f"{axis} size": float(np.sqrt(low * high)), f"{axis} condition": _ratio(high, low)}
    if not numbers.size:
        return {}
    is_probability = isinstance(domain, Interval) and (domain.low, domain.high) == (0, 1)
    found = _of_numbers(axis, numbers.tolist(), is_level=is_probability)
    if not (is_probability or (domain and domain.discrete)):
        found[f"{axis} whole"] = 1.0 if (numbers % 1 == 0).all() else 0.5 if (numbers % 0.5 == 0).all() else 0.0
    return found


def _of_numbers(axis: str, value: Any, *, is_level: bool) -> dict[str, float]:
    numbers = flat(value["block"] if isinstance(value, dict) and "block" in value else value)
    if isinstance(value, float | int):
        return {f"{axis} odds": _ratio(value, 1 - value)} if is_level else {axis: value}
    sizes = [abs(x) for x in numbers]
    return {f"{axis} least": min(sizes), f"{axis} largest": max(sizes)} if sizes else {}


def _ratio(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom > 0 else math.inf
