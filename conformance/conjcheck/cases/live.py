"""A case from any inputs: the reference's answer, and what else is fair."""

import math
from collections.abc import Mapping
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from flint import arb

from conjcheck.cases.budgets.analysis import digits_for
from conjcheck.cases.budgets.conditioning import Stage
from conjcheck.cases.budgets.rules import analysis_of
from conjcheck.cases.budgets.slopes import nudged
from conjcheck.cases.case import LARGEST_TO_SQUARE, Budget, Case, DType, Kind, Leeway, Tree, count_of, flat
from conjcheck.cases.generation.points import is_edge
from conjcheck.cases.plain import computed_with, fits_single, has_matrix, plain_inputs, read, scope_of
from conjref.arithmetic import (
    INF,
    UNDEFINED,
    Extended,
    RationalBalls,
    Value,
    exact,
    lift,
    numbers_in,
    to_float,
    working,
)
from conjref.errors import Imprecise, InputError, NotCertified
from conjref.evaluation import answer
from conjref.inputs.records import READING_BITS, FixedInputs, Inputs, PairInputs, StructuredInputs
from conjref.model import Circle, Integers
from conjref.model.parameters import Record
from conjref.operations import Operation
from conjref.quantities import BudgetRule, Point, Probability

_HAIR = 2.0**-40  # the relative change in a parameter at which a pole still counts
_LIVE_DIGITS = 20
_LARGEST_COUNT = 2**53  # that both an integer type and a float hold
_DRAWS_PAST_THE_MEAN = 64  # times: how far above its mean a count may be drawn


def live_case(op: Operation, inputs: Mapping[str, Any], kind: Kind = "stress", id: str = "live") -> Case | None:
    """None if the inputs have no one right answer. Its budget is computed only for a result that needs it."""
    solved = solve(op, *settled(op, read(op, inputs)), kind, id, _LIVE_DIGITS)
    return solved[0] if solved else None


def settled(op: Operation, inputs: Inputs) -> tuple[Inputs, dict[str, Any]]:
    """Inputs as read and as plain floats. An implementation gets the floats, so those are what the answer is for."""
    by_name = isinstance(inputs, PairInputs) and inputs.prior_name
    if by_name or ("params" in op.inputs and isinstance(inputs, FixedInputs)):
        raise InputError("a case gives its distribution by its parameters, not by a prior's name or by eta")
    with working(READING_BITS, RationalBalls):
        plain = plain_inputs(op, inputs)
    return inputs if all(map(_is_float, numbers_in(inputs))) else read(op, plain), plain


def _is_float(x: Any) -> bool:
    if isinstance(x, Extended):
        return True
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
    if any(type(x) is int and abs(x) > _LARGEST_COUNT for x in computed_with(op, plain)):
        return None
    with working(READING_BITS, RationalBalls):
        of_model = _leeway_of_model(op, inputs, plain)
        largest = _largest_in_posterior(inputs) if isinstance(inputs, PairInputs) else 0.0
        if largest > LARGEST_TO_SQUARE["float64"] or (
            op.is_random and kind != "benign" and _draws_overflow(op, inputs)
        ):
            return None
    single = fits_single(op, plain) and largest < LARGEST_TO_SQUARE["float32"]
    case = Case(id, op.id, kind, "live", "", plain, None, lambda _: None, single, leeway=of_model, live=True)
    if op.is_random:
        return case, None
    value = answer(op, inputs, digits_for(op, digits), all_names=True, cross_check=cross_check)
    case.expected = value.floats()
    stage, support = None, None
    if op.quantity and op.family and not op.quantity.constructs:
        stage = ({} if stages is None else stages).setdefault(op.stage, Stage(op, inputs, plain))
    with working(READING_BITS, RationalBalls):
        if stage:
            support = stage.member().support()
        if not _has_one_answer(op, plain, value, flat(case.expected), support):
            return None
        leeway = _leeway(op, inputs, value, support)
        if stage and op.quantity and op.quantity.budget is BudgetRule.MODE and _is_at_a_pole(stage, value.balls):
            leeway = "pole"
    if leeway not in (None, "pole") and kind == "benign":
        case.kind = "boundary"
    case.leeway, case.angles = leeway or of_model, _angles(op, support)
    has_number = any(map(math.isfinite, flat(case.expected)))
    pinned = leeway in ("outside", "edge") or _is_end_level(op, plain) or not has_number
    analysis = analysis_of(op, inputs, plain, value, stage, pinned)

    @cache
    def check_plugin() -> None:
        from conjref.verify.confirm import require_unrefuted

        require_unrefuted(op, inputs)

    @cache
    def budget(dtype: DType) -> Budget | None:
        if not op.is_shipped:  # a case is stored, or held against a result, only through its budget
            check_plugin()
        return analysis.budget(dtype, case.kind == "benign", _turns(case.expected, case.angles))

    case.budget = budget
    return case, value


def _leeway_of_model(op: Operation, inputs: Inputs, plain: dict[str, Any]) -> Leeway | None:
    """The leeway that the parameters and the data give, whatever is asked about them."""
    if _is_degenerate(inputs):
        return "degenerate"
    return "no data" if op.has_data and not count_of(plain["data"]) else None


def _is_degenerate(inputs: Inputs) -> bool:
    if isinstance(inputs, StructuredInputs):
        columns = ((inputs.known.columns[name].entry, data.block) for name, data in inputs.columns.items())
        if any(is_edge(domain, entry) for domain, block in columns for entry in block):
            return True
    scope = scope_of(inputs)
    records = [value for value in inputs.by_name().values() if isinstance(value, Record)]
    if not any(map(has_matrix, records)) and any(1 in record.dims().values() for record in records):
        return True  # there is only one class
    for record in records:
        for name, value in record.given.items():
            domain = record.domain_of(name, **scope)
            is_count = isinstance(domain, Integers) and not domain.labels and domain.low is not None
            if is_edge(domain, value) or (is_count and value == 0):
                return True
    return isinstance(inputs, PairInputs) and 0 in (inputs.data.weights or ())


def _largest_in_posterior(inputs: PairInputs) -> float:
    """Moderate inputs can give a posterior that no float holds, as a Weibull's x^shape does."""
    try:
        posterior = lift(inputs.with_own({})).posterior()
    except Imprecise:
        return 0.0
    return max(
        math.inf if isinstance(x, arb) and not x.is_finite() else abs(to_float(x)) for x in numbers_in(posterior)
    )


def _draws_overflow(op: Operation, inputs: Inputs) -> bool:
    member: Any = lift(inputs).distribution(op.stage)
    if not member.support().discrete or not member.expectation:
        return False
    return not all(to_float(x) < _LARGEST_COUNT / _DRAWS_PAST_THE_MEAN for x in numbers_in(member.expectation()))


def _has_one_answer(op: Operation, plain: dict[str, Any], value: Value, floats: list[float], support: Any) -> bool:
    quantity = op.quantity
    if not floats:
        return False
    if op.gradient_of:
        return _is_differentiable(op, plain, value.floats())
    if any(
        math.isinf(x) and not isinstance(ball, Extended)
        for x, ball in zip(floats, numbers_in(value.balls), strict=True)
    ):
        return False  # no float holds it
    if quantity is None or quantity.must_exist:
        return value.is_finite
    if quantity.no_density is not None:
        return floats[0] < math.inf  # neither an infinite density nor an undefined one
    # Libraries differ on whether the lowest quantile of counts is the least count or one below it.
    return not (quantity.location and _is_end_level(op, plain) and support.discrete)


def _is_differentiable(op: Operation, plain: dict[str, Any], gradient: dict[str, Tree]) -> bool:
    """Under another name than the one given, a derivative may be infinite. It is then not judged."""
    assert op.quantity
    given = {*plain[op.quantity.gradient_in], *op.own_inputs}
    return all(math.isfinite(x) for name in given & gradient.keys() for x in flat(gradient[name]))


def _is_end_level(op: Operation, plain: dict[str, Any]) -> bool:
    """Whether a probability such as `q` is 0 or 1."""
    return any(plain[name] in (0, 1) for name in op.takes(Probability))


def _leeway(op: Operation, inputs: Inputs, value: Value, support: Any) -> Leeway | None:
    no_density = op.quantity.no_density if op.quantity else None
    for x in (inputs.own[name] for name, point in op.takes(Point).items() if point.anywhere):
        if not support.contains(x):
            return "edge" if op.gradient_of else "outside"  # a constant's gradient is 0, and never NaN
        if is_edge(support, x) or (no_density == 0 and value.balls == 0):
            return "edge"
    if value.is_finite or op.gradient_of:
        return None
    return "no value" if no_density is None else "edge"


def _is_at_a_pole(stage: Stage, mode: Any) -> bool:
    """Whether the mode is off the support, or where the density is infinite.

    A shape of exactly 1 counts, since libraries draw that line on either side of it.
    """
    member = stage.member()
    if not member.support().contains(mode):
        return True
    if not is_edge(member.support(), mode):
        return False
    nearby = (nudged(member, nudge, exact(step)) for nudge in stage.nudges for step in (-_HAIR, _HAIR))
    try:
        return any(other.logpdf(mode) in (INF, UNDEFINED) for other in chain([member], nearby))
    except (InputError, NotCertified):
        return False


def _angles(op: Operation, support: Any) -> tuple[str, ...]:
    if op.returns:
        return tuple(name for p in op.returns.parameters.values() if isinstance(p.domain, Circle) for name in p.names)
    on_circle = isinstance(support, Circle) and op.quantity and op.quantity.location
    return ("",) if on_circle else ()


def _turns(expected: Tree, angles: tuple[str, ...]) -> Any:
    """An angle is known no better than a turn is."""
    parts = expected if isinstance(expected, dict) else {"": expected}
    return np.array([math.tau * (name in angles) for name, part in parts.items() for _ in flat(part)])
