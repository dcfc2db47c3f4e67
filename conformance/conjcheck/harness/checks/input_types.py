"""The same values in other types, and in batches."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from conjcheck.cases.case import Case, Plain, each
from conjcheck.cases.judge import Judgement
from conjcheck.cases.variants import Place, changed_where_valid, places, value_at
from conjcheck.harness.adapter.arguments import Style, is_compound, request_for
from conjcheck.harness.checks.examiner import Examiner, Outcome
from conjcheck.harness.transport.messages import Parameters, Reply

# As 64-bit integers, the cube of such a parameter overflows, and so does the square of such an observation.
_LARGE_PARAMETER = 2**22
_LARGE_OBSERVATION = 2**31
_BATCHES = (2, 3, 6)  # the first two can be taken for a dimension


def types(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    for base in sorted(passed, key=lambda o: (not o.case.n, -len(o.case.inputs)))[:1]:
        yield _typed(examiner, base.case, "NumPy floats")
        if (outcome := _typed(examiner, base.case, "floats")).reply.kind != "raised":  # a count may have to be an int
            yield outcome
        whole = changed_where_valid(examiner.op, base.case.inputs, places(base.case.inputs), _whole)
        if (case := examiner.live(whole)) and examiner.ask(case).agreed:
            yield _typed(examiner, case, "Python ints")
            outcome = _typed(examiner, case, "NumPy ints")
            # NumPy itself refuses some arithmetic on its integers. That is worth knowing, but misleads nobody.
            yield replace(outcome, judgement=Judgement("fragile")) if outcome.reply.kind == "raised" else outcome


def overflow(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    """Large whole numbers as ints must not silently give less than they do as floats."""
    for base in sorted(passed, key=lambda o: (not o.case.n, len(o.case.inputs)))[:1]:
        inputs = base.case.inputs
        scalars = [place for place in places(inputs) if isinstance(value_at(inputs, place), float)]
        yield from _large(examiner, inputs, scalars, _LARGE_PARAMETER, "Python ints")
        yield from _large(examiner, inputs, [("data",)] * bool(base.case.n), _LARGE_OBSERVATION, "NumPy ints")


def _large(
    examiner: Examiner, inputs: Plain, where: list[Place], factor: int, style: Style
) -> Iterator[Outcome | None]:
    large = changed_where_valid(examiner.op, inputs, where, lambda value: _whole(value, factor))
    if large != inputs and (case := examiner.live(large, "stress")) and not examiner.ask(case).failed:
        outcome = _typed(examiner, case, style)
        if outcome.reply.kind == "value":
            yield outcome if outcome.failed and not outcome.marginal else None


def lists(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    for base in passed if examiner.offer.signature.lists else ():
        if base.case.n or "data" not in base.case.inputs or base.case.leeway is None:
            yield _typed(examiner, base.case, "lists")


def _typed(examiner: Examiner, case: Case, style: Style) -> Outcome:
    return examiner.ask(case, style, watch=True).explained(f"right as it is usually typed, but not with {style}")


def _whole(value: Any, factor: int = 1) -> Any:
    """Away from zero, and doubled first, so that most numbers stay distinct and none becomes 0 or 1."""
    return each(lambda x: math.copysign(math.ceil(2 * abs(x) + 1), x) * factor if isinstance(x, float) else x, value)


def broadcast(examiner: Examiner, passed: list[Outcome], others: list[Outcome]) -> Iterator[Outcome | None]:
    """`others` are the cases that are not benign: a batch must keep an edge of the support from its other entries."""
    declared = examiner.offer.signature.broadcasts
    batched = [name for name in (("x", "q") if declared is True else declared or ()) if name in examiner.op.inputs]
    for base in passed[:2] if batched and not examiner.offer.start else ():
        edges = [o for o in others if o.case.kind == "boundary"]
        singles = _singles(examiner, base, passed, batched)[:4] + _singles(examiner, base, edges, batched)[:2]
        for size in sorted({min(size, len(singles)) for size in _BATCHES} - {0, 1}):
            yield from _batch(examiner, singles[:size], batched)


def _singles(examiner: Examiner, base: Outcome, donors: list[Outcome], batched: list[str]) -> list[Outcome]:
    """The base case with the batched inputs of each donor, where the library gets that right alone."""
    found: list[Outcome] = []
    for donor in donors:
        inputs: Plain = base.case.inputs | {name: donor.case.inputs[name] for name in batched}
        alike = each(lambda _: 0, inputs) == each(lambda _: 0, base.case.inputs)
        if alike and len(found) < 4 and (case := examiner.live(inputs, donor.case.kind)):
            found += [outcome for outcome in [examiner.ask(case)] if outcome.agreed]
    return found


def _batch(examiner: Examiner, singles: list[Outcome], batched: list[str]) -> Iterator[Outcome]:
    first = singles[0].case
    request = request_for(examiner.offer, first.inputs)
    for name in batched:
        if name in request.inputs:
            request.inputs[name] = _stacked([single.request.inputs[name] for single in singles], examiner.offer.dtype)
    reply = examiner.connection.ask([request])[0]
    point = examiner.op.id.rpartition(".")[2] in ("mean", "variance", "mode")
    for i, single in enumerate(singles):
        try:
            entry = _entry(reply.value, i, len(singles), point and is_compound(examiner.op, first.inputs))
            part = reply._replace(value=entry) if reply.kind == "value" else reply
        except IndexError:
            part = Reply("malformed", message=f"the result must have {len(singles)} entries along axis 0")
        why = f"entry {i} of a batch of {len(singles)} in {' and '.join(batched)} differs from the single call"
        yield examiner.outcome(single.case, request, reply if reply.kind != "value" else part).explained(why)


def _stacked(values: list[Any], dtype: str) -> Any:
    if isinstance(values[0], Parameters):
        return Parameters({name: _stacked([value[name] for value in values], dtype) for name in values[0]})
    if isinstance(values[0], tuple):
        return tuple(_stacked(list(parts), dtype) for parts in zip(*values, strict=True))
    array = np.array(values)
    return array if array.dtype.kind == "i" else array.astype(dtype)


def _entry(value: Any, index: int, size: int, compound: bool) -> Any:
    if isinstance(value, dict):  # a parameter that the batch does not touch may stay a single number
        return {k: v if isinstance(v, float) else _entry(v, index, size, False) for k, v in value.items()}
    if compound and isinstance(value, list):
        return [_entry(part, index, size, False) for part in value]
    if not isinstance(value, list | np.ndarray) or len(value) != size:
        raise IndexError
    return value[index]
