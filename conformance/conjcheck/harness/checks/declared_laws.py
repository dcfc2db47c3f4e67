"""The laws that a structured model declares. As with the others, an alarm needs the reference to find a side wrong."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from conjcheck.cases.alignment import in_arrays
from conjcheck.cases.case import PRECISIONS
from conjcheck.harness.checks.laws import Check, with_data
from conjcheck.harness.examiner import Examiner, Outcome
from conjref.inputs.structured import in_lists
from conjref.model.structured import Given, Law, Result
from conjref.operations import Operation


class _Unanswered(Exception):
    """The adapter lacks an operation that the law needs, or gave no value."""


def laws_of(op: Operation) -> dict[str, Check]:
    laws = op.subject.laws if op.is_structured and op.quantity else ()
    return {f"law-{law.name}": partial(_check, law) for law in laws if op.id == f"{op.subject.id}.{law.quantity}"}


def _check(law: Law, examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    for base in with_data(passed):
        own: list[Outcome] = []
        try:
            left, right = law.sides(partial(_ask, examiner, own), base.case.inputs)
        except _Unanswered:
            yield from (outcome for outcome in own if outcome.failed)
            continue
        slack = math.sqrt(PRECISIONS[examiner.capability.dtype].eps)
        holds = all(np.allclose(left[name], right[name], slack, slack) for name in left.keys() & right.keys())
        yield from (outcome if holds else outcome.explained(law.broken) for outcome in own if outcome.failed)
        if holds:
            yield None


def _ask(examiner: Examiner, own: list[Outcome], quantity: str, given: Given) -> Result:
    """Another operation's faults are left to its own checks, so only this one's outcomes are kept."""
    asked = examiner.sibling(f"{examiner.op.subject.id}.{quantity}")
    inputs = in_lists(given, single=examiner.capability.dtype == "float32")
    if not (asked and (case := asked.live(asked.op.inputs_among(inputs)))):
        raise _Unanswered
    outcome = asked.ask(case)
    if asked.op is examiner.op:
        own.append(outcome)
    if outcome.reply.kind != "value" or not outcome.judgement or outcome.judgement.malformed:
        raise _Unanswered
    return in_arrays(asked.op, case.expected, outcome.reply.value)
