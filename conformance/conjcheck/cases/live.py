"""A case from any inputs: the reference's answer, and what else is fair."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from flint import arb

from conjcheck.cases.budgets.analysis import Analysis, digits_for
from conjcheck.cases.budgets.conditioning import Stage
from conjcheck.cases.case import Budget, Case, DType, Kind, Leeway, Tree, count_of, flat
from conjcheck.cases.generation.points import is_edge
from conjcheck.cases.plain import domain_of, fits_single, plain_inputs, read
from conjref.arithmetic import Extended, RationalBalls, Value, lift, numbers_in, to_float, working
from conjref.errors import Imprecise, InputError
from conjref.evaluation import answer, distribution
from conjref.inputs.reading import READING_BITS, Inputs
from conjref.model import Circle, Integers, PositiveDefinite
from conjref.model.parameters import Record
from conjref.operations import Operation

AT_A_POINT = ("logpdf", "pdf", "cdf", "sf")
_ROOMY = {"float64": 1e150, "float32": 1e19}  # the type still holds the square
_LIVE_DIGITS = 20
_LARGEST_COUNT = 2**53  # that both an integer type and a float hold


def live_case(op: Operation, inputs: Mapping[str, Any], kind: Kind = "stress", id: str = "live") -> Case | None:
    """None if the inputs have no one right answer. Its budget is computed only for a result that needs it."""
    solved = solve(op, *settled(op, read(op, inputs)), kind, id, _LIVE_DIGITS)
    return solved[0] if solved else None


def settled(op: Operation, inputs: Inputs) -> tuple[Inputs, dict[str, Any]]:
    """Inputs as read and as plain floats. An implementation gets the floats, so those are what the answer is for."""
    if "prior_name" in inputs or ("params" in op.inputs and "params" not in inputs):
        raise InputError("a case gives its distribution by its parameters, not by a prior's name or by eta")
    with working(READING_BITS, RationalBalls):
        plain = plain_inputs(op, inputs)
    return inputs if all(map(_is_float, numbers_in(inputs))) else read(op, plain), plain


def _is_float(x: Any) -> bool:
    try:
        return (int(x.p) / int(x.q)).as_integer_ratio() == (x.p, x.q)
    except OverflowError:
        return False


def solve(
    op: Operation,
    inputs: Inputs,
    plain: dict[str, Any],
    kind: Kind,
    id: str,
    digits: int,
    *,
    cross_check: bool = False,
    stages: dict[str | None, Stage] | None = None,
) -> tuple[Case, Value | None] | None:
    """The case and its certified value. `stages` keeps what operations on the same shared inputs have in common."""
    name = op.quantity.name if op.quantity else ""
    if any(type(x) is int and abs(x) > _LARGEST_COUNT for x in flat(plain | {"seed": 0})):
        return None
    with working(READING_BITS, RationalBalls):
        empty: Leeway | None = "no data" if op.of_pair and not count_of(plain["data"]) else None
        empty = "degenerate" if _is_degenerate(inputs) else empty
        largest = _largest_in_posterior(inputs) if op.of_pair else 0.0
        if largest > _ROOMY["float64"] or (name == "sample" and kind != "benign" and _draws_overflow(op, inputs)):
            return None
    single = fits_single(plain) and largest < _ROOMY["float32"]
    case = Case(id, op.id, kind, "live", "", plain, None, lambda _: None, single, leeway=empty, live=True)
    if name == "sample":
        return case, None
    value = answer(op, inputs, digits_for(op, digits), all_names=True, cross_check=cross_check)
    case.expected = value.floats()
    stage, support = None, None
    if op.quantity and op.family and not op.quantity.constructs:
        stage = ({} if stages is None else stages).setdefault(op.stage, Stage(op, inputs, plain))
    with working(READING_BITS, RationalBalls):
        if stage:
            support = stage.member().support()
        if not _has_one_answer(op, plain, value, support):
            return None
        leeway = _leeway(op, inputs, value, support)
    if leeway and kind == "benign":
        case.kind = "boundary"
    case.leeway, case.angles = leeway or empty, _angles(op, support)
    at_an_end = leeway in ("outside", "edge") or plain.get("q") in (0, 1) or (name == "kl" and value.balls == 0)
    pinned = at_an_end or not any(map(math.isfinite, flat(case.expected)))
    analysis = Analysis(op, inputs, plain, value, stage, pinned)

    @cache
    def budget(dtype: DType) -> Budget | None:
        return analysis.budget(dtype, case.kind == "benign", _turns(case.expected, case.angles))

    case.budget = budget
    return case, value


def _is_degenerate(inputs: Inputs) -> bool:
    scope = {"prior": inputs["prior"], **inputs["prior"].dims()} if "prior" in inputs else {}
    records = [value for value in inputs.values() if isinstance(value, Record)]
    has_matrix = any(isinstance(p.domain, PositiveDefinite) for record in records for p in record.parameters.values())
    if not has_matrix and any(1 in record.dims().values() for record in records):
        return True  # there is only one class
    for record in records:
        for name, value in record.given.items():
            domain = domain_of(record, name, **scope)
            if is_edge(domain, value) or (isinstance(domain, Integers) and not domain.labels and value == 0):
                return True
    return "data" in inputs and 0 in (inputs["data"].weights or ())


def _largest_in_posterior(inputs: Inputs) -> float:
    """Moderate inputs can give a posterior that no float holds, as a Weibull's x^shape does."""
    given = lift({name: inputs[name] for name in ("known", "prior", "data")})
    try:
        posterior = given["known"].posterior(given["prior"], given["data"])
    except Imprecise:
        return 0.0
    return max(
        math.inf if isinstance(x, arb) and not x.is_finite() else abs(to_float(x)) for x in numbers_in(posterior)
    )


def _draws_overflow(op: Operation, inputs: Inputs) -> bool:
    member: Any = distribution(op, lift(inputs))
    if not member.support().discrete or not getattr(member, "expectation", None):
        return False
    return not all(to_float(x) < _LARGEST_COUNT / 64 for x in numbers_in(member.expectation()))


def _has_one_answer(op: Operation, plain: dict[str, Any], value: Value, support: Any) -> bool:
    name, floats = op.quantity.name if op.quantity else "", flat(value.floats())
    if any(
        math.isinf(x) and not isinstance(ball, Extended)
        for x, ball in zip(floats, numbers_in(value.balls), strict=True)
    ):
        return False  # no float holds it
    if name in ("logpdf", "pdf") or (op.of_pair and not op.stage):
        return floats[0] < math.inf  # neither an infinite density nor an undefined one
    if name == "quantile":
        return not (support.discrete and plain["q"] in (0, 1))
    return value.is_finite or name not in ("mode", "")


def _leeway(op: Operation, inputs: Inputs, value: Value, support: Any) -> Leeway | None:
    name = op.quantity.name if op.quantity else ""
    if name in AT_A_POINT:
        if not support.contains(inputs["x"]):
            return "outside"
        if is_edge(support, inputs["x"]) or (name == "pdf" and value.balls == 0):
            return "edge"
    if value.is_finite:
        return None
    return "edge" if name == "logpdf" or (op.of_pair and not op.stage) else "no value"


def _angles(op: Operation, support: Any) -> tuple[str, ...]:
    if op.returns:
        return tuple(name for p in op.returns.parameters.values() if isinstance(p.domain, Circle) for name in p.names)
    on_circle = isinstance(support, Circle) and op.quantity and op.quantity.name in ("mean", "mode", "quantile")
    return ("",) if on_circle else ()


def _turns(expected: Tree, angles: tuple[str, ...]) -> Any:
    """An angle is known no better than a turn is."""
    parts = expected if isinstance(expected, dict) else {"": expected}
    return np.array([math.tau * (name in angles) for name, part in parts.items() for _ in flat(part)])
