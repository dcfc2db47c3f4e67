"""The cases of an operation that do not depend on the seed: its fixtures, brought inside what the function accepts."""

from dataclasses import replace
from itertools import chain, islice, product

from conjcheck.cases.case import Case
from conjcheck.cases.generation.regimes import LEAST
from conjcheck.cases.sweep.scope import Demand
from conjcheck.cases.sweep.sweep import Sweep
from conjcheck.cases.variants import RECORDS, records_of
from conjcheck.harness.examiner import Examiner
from conjref.arithmetic import fn
from conjref.model import LOGIT
from conjref.quantities import Point

_FIRST_MADE = 901  # the number of the first benign case that is made in place of fixtures
_FIRST_LOGIT = 1001
# Past each point at which 1 + exp(-logit) rounds to 1, or exp overflows or underflows, in float32 and in float64.
_LOGITS = (2.5, 12.0, 18.0, 30.0, 40.0, 90.0, 110.0, 700.0, 720.0, 760.0, 2000.0)
_MOST_FOR_A_SUM = 18.0  # where the value is a sum over counts, whose range grows as exp(-logit)
_AT_AN_EDGE = ("x at the lower edge", "x at the upper edge")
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
    found = sorted([*cases.values(), *made], key=lambda case: case.kind != "benign")
    return found + _exact_in_logits(examiner, found)


def _exact_in_logits(examiner: Examiner, cases: list[Case]) -> list[Case]:
    """For a function that declares that it takes a logit: a point in the bulk and at each edge, at each of a ladder."""
    op, found = examiner.op, list[Case]()
    records = records_of(op)
    declared = [path for path, _ in examiner.capability.accepts.rules if path[0] in RECORDS]
    edges = [case for case in cases if case.regime in _AT_AN_EDGE and op.takes(Point)]
    ladder = product(declared, cases[:1] + edges, _LOGITS, (1, -1)) if not op.is_random else ()
    quadratures = fn.quadratures
    for number, ((group, name), base, size, side) in enumerate(ladder, _FIRST_LOGIT):
        (parameter,) = (p for p in records[group].values() if name in p.names)
        others = {key: value for key, value in base.inputs[group].items() if key not in parameter.names}
        inputs = base.inputs | {group: others | {name: size * side}}
        is_logit = parameter.aliases.get(name) == LOGIT
        is_affordable = size <= _MOST_FOR_A_SUM or fn.quadratures == quadratures
        if is_logit and is_affordable and (case := examiner.live(inputs, "stress", f"{op.subject.id}/stress-{number}")):
            found.append(replace(case, regime="large logit", axis="magnitude", at=size))
    return found


def benign_cases(examiner: Examiner, demand: Demand, count: int) -> list[Case]:
    """The same ones under every seed."""
    if count <= 0:
        return []
    drawn = chain.from_iterable(Sweep(demand, count * _SPARE, "benign", benign=True).batches(count))
    return list(islice((case for case in drawn if case.kind == "benign" and examiner.can_ask(case)), count))
