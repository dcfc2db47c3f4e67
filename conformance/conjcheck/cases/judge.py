"""The verdict on one result of one case."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from conjcheck.cases.alignment import Malformed, label, lined_up
from conjcheck.cases.budgets.allowances import MARGIN
from conjcheck.cases.case import PRECISIONS, Case, DType, Precision, Tree, flat
from conjref.model import PositiveDefinite
from conjref.operations import Operation, operation

Verdict: TypeAlias = Literal["pass", "fragile", "inaccurate", "error", "wrong"]

_NARROW = 0.1  # a threshold checks something if it is under this share of the value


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


def judge(case: Case, result: Any, dtype: DType = "float64", tolerance: float = 0.0) -> Judgement:
    """`tolerance` is a relative error that the library has declared; it is added to every threshold."""
    op = operation(case.operation)
    try:
        got = lined_up(op, case.expected, result)
    except Malformed as error:
        return Judgement("error" if case.kind == "benign" else "inaccurate", message=str(error), malformed=True)
    if case.leeway in ("outside", "edge") and _declines(case, op, got):
        return Judgement("pass", checked=False)
    if case.leeway == "no value" and not any(map(math.isfinite, flat(got))):
        return Judgement("pass")
    if case.live:
        # A condition number is at least the value's size, so this much error passes whatever the budget is.
        eps = PRECISIONS[dtype].eps
        least = math.sqrt(eps) if case.kind == "benign" else MARGIN * eps
        quick = _compare(case, op, got, None, least, PRECISIONS[dtype], tolerance)
        if quick.verdict == "pass":
            return replace(quick, allowed=None)
    budget = case.budget(dtype)
    if budget is None:
        return Judgement("pass", checked=False)
    return _compare(case, op, got, budget, 0.0, PRECISIONS[dtype], tolerance)


def judge_refusal(case: Case, dtype: DType = "float64") -> Judgement:
    """The verdict when an implementation raised an exception."""
    if case.leeway:
        return Judgement("pass", checked=False)
    if case.kind == "benign":
        return Judgement("error")
    if case.expected is None:
        return Judgement("inaccurate")
    budget = case.budget(dtype)
    if budget is None:
        return Judgement("pass", checked=False)
    # With no bound on its error, the careful formula may itself fail, as on a matrix that rounds to a singular one.
    return Judgement("fragile" if math.inf in flat(budget.error) or _rounds_to_singular(case, dtype) else "inaccurate")


def _rounds_to_singular(case: Case, dtype: DType) -> bool:
    """Whether the answer is a distribution that floats cannot hold, for all that they hold each of its numbers."""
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
    values = flat(got)
    if case.leeway == "outside":
        return all(map(math.isnan, values))
    no_density = {"logpdf": -math.inf, "pdf": 0.0}.get(op.quantity.name if op.quantity else "")
    return values == [no_density] != flat(case.expected)


def _part(tree: Tree, name: str) -> list[float]:
    tree = tree[name] if name else tree
    return flat(tree) if type(tree) is list else [tree]


def _compare(
    case: Case,
    op: Operation,
    got: dict[str, list[float]],
    budget: tuple[Tree, Tree] | None,
    least: float,
    precision: Precision,
    tolerance: float,
) -> Judgement:
    """With no budget, `least` times each entry's size stands in for one."""
    eps, benign, checked = precision.eps, case.kind == "benign", False
    worst: Any = (-1,)
    largest_share = 0.0
    for name, values in got.items():
        angle, wanted = name in case.angles, _part(case.expected, name)
        if budget:
            conds, limits = _part(budget[0], name), _part(budget[1], name)
        else:
            conds = [scale_of(op, x, 0.0, angle) for x in wanted]
            limits = [least * cond for cond in conds]
        for position, (value, expected, cond, limit) in enumerate(zip(values, wanted, conds, limits, strict=True)):
            if math.isfinite(expected):
                error = abs(value - expected) if math.isfinite(value) else math.inf
                if angle and error < math.inf:
                    error = abs(math.remainder(error, math.tau))
                scale = scale_of(op, expected, cond, angle)
            else:
                fair = value == expected or (case.leeway == "no value" and not math.isfinite(value))
                error, scale, cond, limit = 0.0 if fair else math.inf, 1.0, 1.0, 0.0
            slack = tolerance * scale + precision.tiny
            limit += slack
            # Half of the digits that the problem allows.
            sound = limit if benign else max(math.sqrt(eps * cond) * math.sqrt(scale), MARGIN * eps * cond) + slack
            checked = checked or is_narrow(min(limit, sound), scale, precision)
            level = 2 if error > limit else 1 if error > sound else 0
            share = error / limit if limit < math.inf else 0.0
            largest_share = max(largest_share, share)
            relative = 0.0 if error <= precision.tiny else error / scale if scale else math.inf
            if (level, relative) > worst[:2]:
                worst = (level, relative, cond / scale if scale else 1.0, name, position, expected, value)
    level, relative, cond, name, position, expected, value = worst
    digits, allowed = _digits(relative, eps), _digits(eps * cond, eps)
    if not level:
        return Judgement("pass", checked, digits, allowed, largest_share)
    # NaN from empty data is a missed special case, and no sign of a wrong formula.
    wrong = benign and not (case.leeway == "no data" and math.isnan(value))
    verdict: Verdict = "fragile" if level == 1 else "wrong" if wrong else "inaccurate"
    entry = label(name, case.expected[name] if name else case.expected, position)
    return Judgement(verdict, True, digits, allowed, largest_share, entry, expected, value)


def _digits(relative: float, eps: float) -> float:
    return -math.log10(max(relative, eps)) if relative < 1 else 0.0
