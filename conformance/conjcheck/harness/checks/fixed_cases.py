"""The cases of an operation that do not depend on the seed: its fixtures, brought inside what the function accepts."""

from dataclasses import replace
from itertools import chain, islice

from conjcheck.cases.case import Case
from conjcheck.cases.generation.regimes import LEAST
from conjcheck.cases.sweep.scope import Demand
from conjcheck.cases.sweep.sweep import Sweep
from conjcheck.harness.checks.examiner import Examiner

_FIRST_MADE = 901  # the number of the first benign case that is made in place of fixtures
_SPARE = 4  # times as many are drawn, since at some the quantity does not exist


def fixed_cases(examiner: Examiner, fixtures: list[Case]) -> list[Case]:
    """A stress or boundary case that is outside is moved inside, and keeps its id. Benign ones are drawn afresh."""
    accepts = examiner.capability.accepts
    cases = {repr(case.inputs) if accepts else case.id: case for case in fixtures if examiner.can_ask(case)}
    for case in fixtures if accepts else ():
        inputs = None if case.kind == "benign" or accepts.holds(case.inputs) else accepts.fitted(case.inputs)
        if inputs and repr(inputs) not in cases and (moved := examiner.live(inputs, case.kind, case.id)):
            cases[repr(inputs)] = replace(moved, regime=case.regime, axis=case.axis, at=case.at)
    is_thinned = not fixtures or any(case.kind == "benign" and not accepts.holds(case.inputs) for case in fixtures)
    short = LEAST - sum(case.kind == "benign" for case in cases.values()) if is_thinned else 0
    made = benign_cases(examiner, examiner.capability.demand, short)
    for number, case in enumerate(made, _FIRST_MADE):
        case.id = f"{examiner.op.subject.id}/benign-{number}"
    return sorted([*cases.values(), *made], key=lambda case: case.kind != "benign")


def benign_cases(examiner: Examiner, demand: Demand, count: int) -> list[Case]:
    """The same ones under every seed."""
    if count <= 0:
        return []
    drawn = chain.from_iterable(Sweep(demand, count * _SPARE, "benign", benign=True).batches(count))
    return list(islice((case for case in drawn if case.kind == "benign" and examiner.can_ask(case)), count))
