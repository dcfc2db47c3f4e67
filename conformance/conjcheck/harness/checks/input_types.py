"""The same values in other types."""

import math
from collections.abc import Iterator
from dataclasses import replace

from conjcheck.cases.case import Case, Plain, Tree, each
from conjcheck.cases.judge import Judgement
from conjcheck.cases.variants import InputPath, changed_where_valid, input_paths, value_at
from conjcheck.harness.adapter.arguments import Style
from conjcheck.harness.checks.laws import fullest
from conjcheck.harness.examiner import Examiner, Outcome

# As 64-bit integers, the fourth power of a parameter overflows at the first factor, which leaves it an everyday one.
# Its cube overflows at the second, and so does the square of such an observation.
_PARAMETER_FACTORS = (2**15, 2**22)
_LARGE_OBSERVATION = 2**31


def types(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    for base in fullest(passed):
        yield _typed(examiner, base.case, "NumPy floats")
        if (outcome := _typed(examiner, base.case, "floats")).reply.kind != "raised":  # a count may have to be an int
            yield outcome
        whole = changed_where_valid(examiner.op, base.case.inputs, input_paths(base.case.inputs), _whole)
        if (case := examiner.live(examiner.capability.accepts.fitted(whole) or whole)) and examiner.ask(case).agreed:
            yield _typed(examiner, case, "Python ints")
            outcome = _typed(examiner, case, "NumPy ints")
            # NumPy itself refuses some arithmetic on its integers. That is worth knowing, but misleads nobody.
            yield replace(outcome, judgement=Judgement("fragile")) if outcome.reply.kind == "raised" else outcome


def overflow(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    """Large whole numbers as ints must not silently give less than they do as floats."""
    for base in sorted(passed, key=lambda o: (not o.case.n, len(o.case.inputs)))[:1]:
        inputs = base.case.inputs
        scalars = [path for path in input_paths(inputs) if isinstance(value_at(inputs, path), float)]
        for factor in _PARAMETER_FACTORS:
            yield from _large(examiner, inputs, scalars, factor, "Python ints")
        if base.case.n:
            yield from _large(examiner, inputs, [("data",)], _LARGE_OBSERVATION, "NumPy ints")


def _large(
    examiner: Examiner, inputs: Plain, where: list[InputPath], factor: int, style: Style
) -> Iterator[Outcome | None]:
    large = changed_where_valid(examiner.op, inputs, where, lambda value: _whole(value, factor))
    large = examiner.capability.accepts.fitted(large) or large
    if large != inputs and (case := examiner.live(large, "stress")) and not examiner.ask(case).failed:
        outcome = _typed(examiner, case, style)
        if outcome.reply.kind == "value":
            yield outcome if outcome.failed else None


def lists(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    for base in passed if examiner.capability.signature.lists else ():
        if base.case.n or "data" not in base.case.inputs or base.case.leeway is None:
            yield _typed(examiner, base.case, "lists")


def _typed(examiner: Examiner, case: Case, style: Style) -> Outcome:
    return examiner.ask(case, style, watch=True).explained(f"right as it is usually typed, but not with {style}")


def _whole(value: Tree, factor: int = 1) -> Tree:
    """Away from zero, and doubled first, so that most numbers stay distinct and none becomes 0 or 1."""

    def whole(x: float) -> float:
        return math.copysign(math.ceil(2 * abs(x) + 1), x) * factor if isinstance(x, float) and math.isfinite(x) else x

    return each(whole, value)
