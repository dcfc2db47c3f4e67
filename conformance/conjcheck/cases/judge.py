"""The verdict on one result of one case."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from conjcheck.cases.alignment import Malformed, label, lined_up
from conjcheck.cases.budgets.allowances import MARGIN
from conjcheck.cases.case import PRECISIONS, Budget, Case, DType, Precision, Tree, flat
from conjcheck.cases.derived_names import with_derived_names
from conjcheck.cases.ranges import LEAST_TAIL, range_of
from conjref.model import PositiveDefinite
from conjref.operations import Operation, operation
from conjref.quantities import BudgetRule

Verdict: TypeAlias = Literal["pass", "fragile", "inaccurate", "error", "wrong"]

_NARROW = 0.1  # a threshold checks something if it is under this share of the value
GROSS_DIGITS = 3  # fewer right ones than this, on an everyday input, are a wrong answer
_GROSS = 10.0**-GROSS_DIGITS
# Budgets bound the rounding of careful code on nearly all inputs, and a run makes up many thousands. So on those, an
# error that is not gross counts only at so many times its budget.
GENERATED_MARGIN = 10
# A chance that arms differ is no everyday one where it is below the least everyday tail. This is that tail, as a share
# of the absolute error that such a chance is allowed.
_FAINT = LEAST_TAIL / math.sqrt(MARGIN * PRECISIONS["float64"].eps)


@dataclass(slots=True)
class Judgement:
    verdict: Verdict
    checked: bool = True  # False for a pass that showed nothing: a fair refusal, or a case that allows no digit
    digits: float | None = None  # correct in the worst entry
    allowed: float | None = None  # by the problem's conditioning, in that entry
    share: float = 0.0  # of its budget that the worst entry used: what a search should steer toward
    entry: str = ""  # the worst one of a result that did not pass, such as "scale[0][1]"
    expected: float | None = None  # in that entry
    got: float | None = None
    message: str = ""
    malformed: bool = False  # a missing name or a wrong shape, which `message` explains
    by_budget: Verdict | None = None  # what it would be if the input were not an everyday one, where that differs


@dataclass(frozen=True, slots=True)
class Allowance:
    """What a result may err by, beyond its budget."""

    tolerance: float = 0.0  # a relative error that the library has declared
    margin: float = 1.0  # times the budget
    noise: Tree = None  # the absolute error of a Monte Carlo estimate, in the expected value's shape


def judge(case: Case, result: Any, dtype: DType = "float64", tolerance: float = 0.0) -> Judgement:
    """`tolerance` is a relative error that the library has declared; it is added to every threshold."""
    return judge_within(case, result, dtype, Allowance(tolerance))


def judge_within(case: Case, result: Any, dtype: DType, allowance: Allowance) -> Judgement:
    op = operation(case.operation)
    case = with_derived_names(op, case, result) if op.returns else case
    try:
        got = lined_up(op, case.expected, result)
    except Malformed as error:
        return replace(judge_no_answer(case), message=str(error), malformed=True)
    if case.leeway in ("outside", "edge", "pole") and _declines(case, op, got):
        return Judgement("pass", checked=False)
    if case.leeway == "no value" and not any(map(math.isfinite, flat(got))):
        return Judgement("pass")
    if case.live:
        # A condition number is at least the value's size, so this much error passes whatever the budget is.
        eps = PRECISIONS[dtype].eps
        least = math.sqrt(eps) if case.kind == "benign" else MARGIN * eps
        quick = _compare(case, op, got, None, least, dtype, allowance)
        if quick.verdict == "pass":
            return replace(quick, allowed=None)
    budget = case.budget(dtype)
    if budget is None:
        return Judgement("pass", checked=False)
    return _compare(case, op, got, budget, 0.0, dtype, allowance)


def judge_no_answer(case: Case) -> Judgement:
    """The verdict on a hang, a crash, or anything else that gives no number and has no excuse."""
    if case.kind == "benign":
        return Judgement("error")
    is_everyday = range_of(operation(case.operation), case) == "everyday"
    return Judgement("error", by_budget="inaccurate") if is_everyday else Judgement("inaccurate")


def judge_refusal(case: Case, dtype: DType = "float64") -> Judgement:
    """The verdict when an implementation raised an exception."""
    if case.leeway:
        return Judgement("pass", checked=False)
    if case.kind == "benign" or case.expected is None:
        return judge_no_answer(case)
    budget = case.budget(dtype)
    if budget is None:
        return Judgement("pass", checked=False)
    # With no bound on its error, the careful formula may itself fail, as on a matrix that rounds to a singular one.
    if math.inf in flat(budget.error) or _rounds_to_singular(case, dtype):
        return Judgement("fragile")
    return judge_no_answer(case)


def _rounds_to_singular(case: Case, dtype: DType) -> bool:
    """Whether the answer is a distribution with a matrix that becomes singular when it is rounded."""
    family = operation(case.operation).returns
    matrices = [p.name for p in family.parameters.values() if isinstance(p.domain, PositiveDefinite)] if family else []
    return any(
        np.linalg.matrix_rank(case.expected[name], tol=np.trace(case.expected[name]) * PRECISIONS[dtype].eps)
        < len(case.expected[name])
        for name in matrices
    )


def is_decisive(op: Operation, case: Case, dtype: DType = "float64") -> bool:
    """Whether a case can fail a wrong answer, and not only call it fragile."""
    if case.expected is None:
        return True
    budget = case.budget(dtype)
    return bool(budget and _any_narrow(op, case, budget.cond, flat(budget.error), PRECISIONS[dtype]))


def allows_digits(op: Operation, case: Case) -> bool:
    """Whether the problem itself leaves float64 anything to get right."""
    budget, precision = case.budget("float64"), PRECISIONS["float64"]
    limits = [MARGIN * precision.eps * cond for cond in flat(budget.cond)] if budget else []
    return bool(budget and _any_narrow(op, case, budget.cond, limits, precision))


def _any_narrow(op: Operation, case: Case, conds: Tree, limits: list[float], precision: Precision) -> bool:
    return any(
        not math.isfinite(x) or is_narrow(limit, scale_of(op, x, cond, bool(case.angles)), precision)
        for x, cond, limit in zip(flat(case.expected), flat(conds), limits, strict=True)
    )


def scale_of(op: Operation, expected: float, cond: float, angle: bool = False) -> float:
    """What an entry's error is measured against."""
    if angle or (op.quantity and op.quantity.logarithmic):
        return max(abs(expected), 1.0)
    return abs(expected) or cond


def is_narrow(threshold: float, scale: float, precision: Precision) -> bool:
    """Whether a wrong answer could exceed the threshold."""
    return threshold <= max(_NARROW * scale, 2 * precision.tiny)


def _declines(case: Case, op: Operation, got: dict[str, list[float]]) -> bool:
    """Whether the result is the NaN, or the density of zero, that the case's leeway accepts."""
    values = flat(got)
    if case.leeway in ("outside", "pole"):
        return all(map(math.isnan, values))
    no_density = op.quantity.no_density if op.quantity and op.family else None
    return values == [no_density] != flat(case.expected)


class _Entry(NamedTuple):
    """One number of a result. The first three fields rank it among the others."""

    is_gross: bool
    level: int  # in _BY_LEVEL
    relative: float  # its error
    cond: float  # relative too
    name: str
    position: int
    expected: float
    got: float


_PASSES, _FRAGILE, _PAST_BUDGET = range(3)  # the levels of an entry's error
_BY_LEVEL: tuple[Verdict, ...] = ("pass", "fragile", "inaccurate")
_NO_ENTRY = _Entry(False, -1, 0.0, 1.0, "", 0, 0.0, 0.0)  # any entry is worse


def _part(tree: Tree, name: str) -> list[float]:
    tree = tree[name] if name else tree
    return flat(tree) if type(tree) is list else [tree]


def _compare(
    case: Case,
    op: Operation,
    got: dict[str, list[float]],
    budget: Budget | None,
    least: float,
    dtype: DType,
    allowance: Allowance,
) -> Judgement:
    """With no budget, `least` times each entry's size stands in for one.

    The loop runs for every number of every result, so its steps are written out in place.
    """
    precision, benign = PRECISIONS[dtype], case.kind == "benign"
    eps, margin = precision.eps, 1.0 if benign else allowance.margin
    # A gradient is as accurate as the terms of the value that autodiff works from, and no more.
    # An end of a shortest interval is as accurate as its width allows, which leaves few digits to one next to zero.
    is_shortest = bool(op.quantity and op.quantity.budget is BudgetRule.SHORTEST)
    needs_digits = dtype == "float64" and not (op.gradient_of or is_shortest)
    is_chance = bool(op.quantity and op.quantity.budget in (BudgetRule.CHANCE, BudgetRule.LOSS))
    checked, largest_share = False, 0.0
    worst, highest = _NO_ENTRY, _PASSES
    for name, values in got.items():
        angle, wanted = name in case.angles, _part(case.expected, name)
        if budget:
            conds, limits = _part(budget.cond, name), _part(budget.error, name)
        else:
            conds = [scale_of(op, x, 0.0, angle) for x in wanted]
            limits = [least * cond for cond in conds]
        noises = [0.0] * len(wanted) if allowance.noise is None else _part(allowance.noise, name)
        for position, (value, expected, cond, limit) in enumerate(zip(values, wanted, conds, limits, strict=True)):
            if math.isfinite(expected):
                error = abs(value - expected) if math.isfinite(value) else math.inf
                if angle and error < math.inf:
                    error = abs(math.remainder(error, math.tau))
                scale = scale_of(op, expected, cond, angle)
                slack = allowance.tolerance * scale + precision.tiny + noises[position]
            else:
                fair = value == expected or (case.leeway == "no value" and not math.isfinite(value))
                error, scale, cond, limit, slack = 0.0 if fair else math.inf, 1.0, 1.0, 0.0, precision.tiny
            # Half of the digits that the problem allows.
            sound = limit if benign else max(math.sqrt(eps * cond) * math.sqrt(scale), MARGIN * eps * cond)
            # Draws show nothing beyond the last of them, nor that a quantity does not exist.
            is_blind = allowance.noise is not None and not math.isfinite(expected + slack)
            if is_blind:
                error = 0.0
            checked = checked or (not is_blind and is_narrow(min(limit, sound) + slack, scale, precision))
            is_gross = error > _GROSS * scale + slack
            is_past = error > limit * (1.0 if is_gross else margin) + slack
            level = _PAST_BUDGET if is_past else _FRAGILE if error > sound + slack else _PASSES
            # In float64 the formula's own rounding is no excuse for it. Only the problem's conditioning is.
            # An exact zero that no input moves has no digits to get right.
            is_avoidable = needs_digits and scale > 0 and error > margin * MARGIN * eps * cond + slack
            is_avoidable = is_avoidable and not (is_chance and abs(expected) < limit * _FAINT)
            is_gross = is_gross and (is_past or (is_avoidable and not benign))
            highest = max(highest, level)
            largest_share = max(largest_share, error / (limit + slack) if limit + slack < math.inf else 0.0)
            relative = 0.0 if error <= precision.tiny else error / scale if scale else math.inf
            if (is_gross, level, relative) > worst[:3]:
                relative_cond = cond / scale if scale else 1.0
                worst = _Entry(is_gross, level, relative, relative_cond, name, position, expected, value)
    digits, allowed = _digits(worst.relative, eps), _digits(eps * worst.cond, eps)
    verdict, by_budget = _verdict(case, op, worst, highest, is_final=budget is not None and not case.provisional)
    if verdict == "pass":
        return Judgement("pass", checked, digits, allowed, largest_share)
    entry = label(worst.name, case.expected[worst.name] if worst.name else case.expected, worst.position)
    return Judgement(
        verdict, True, digits, allowed, largest_share, entry, worst.expected, worst.got, by_budget=by_budget
    )


def _verdict(case: Case, op: Operation, worst: _Entry, level: int, *, is_final: bool) -> tuple[Verdict, Verdict | None]:
    """The verdict, and the one by the budget alone if that differs. It `is_final` if the true budget was used."""
    # NaN from empty data is a missed special case, and no sign of a wrong formula.
    is_formula = case.kind == "benign" and not (case.leeway == "no data" and math.isnan(worst.got))
    if level == _PAST_BUDGET and is_formula:
        return "wrong", None
    if worst.is_gross and is_final and range_of(op, case) == "everyday":
        return "wrong", _BY_LEVEL[level]
    return _BY_LEVEL[level], None


def _digits(relative: float, eps: float) -> float:
    return -math.log10(max(relative, eps)) if relative < 1 else 0.0
