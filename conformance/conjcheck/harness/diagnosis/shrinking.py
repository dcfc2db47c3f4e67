"""Making a failure's inputs small and readable while it stays the same failure."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from conjcheck.cases.case import Plain, each, flat, shaped_like
from conjcheck.cases.variants import InputPath, changed, input_paths, value_at, with_rows
from conjcheck.harness.examiner import Examiner, Outcome
from conjcheck.harness.results import at_least
from conjref.arithmetic import fn

_ATTEMPTS = 60
_SLOW_ATTEMPT = 15  # what one counts for if it takes a quadrature
_SMALL = (2, 3, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12)
_FRACTIONS = (0.25, 0.75, 0.125)


def shrunk(examiner: Examiner, failure: Outcome) -> Outcome:
    if failure.reply.kind == "lost" or failure.case.provisional:  # each attempt could take a timeout or a budget
        return failure
    best, attempts = failure, _ATTEMPTS

    def improves(inputs: Plain) -> bool:
        nonlocal best, attempts
        quadratures = fn.quadratures
        case = examiner.live(inputs, failure.case.kind) if attempts > 0 else None
        attempts -= _SLOW_ATTEMPT if fn.quadratures > quadratures else 1
        if case is None or case.kind != failure.case.kind:
            return False
        outcome = examiner.ask_all([case])[0]
        if outcome.reply.kind == "lost":
            attempts = 0
        if same := _nature(outcome) == _nature(failure):
            best = replace(outcome, name=failure.name)
        return same

    while any(map(improves, _shorter(examiner, best.case.inputs))):
        pass
    for path in input_paths(best.case.inputs):
        any(map(improves, _rounder(best.case.inputs, path)))
    return best


def _nature(outcome: Outcome) -> tuple[object, ...]:
    return (outcome.kind, outcome.case.leeway) if at_least(outcome.verdict, "fragile") else ()


def _shorter(examiner: Examiner, inputs: Plain) -> Iterator[Plain]:
    """Two observations are kept: with one, a sum is also a mean and a scatter is zero."""
    data = inputs.get("data")
    if isinstance(data, dict):
        long = {name: value for name, value in inputs.items() if isinstance(value, dict) and "repeat" in value}
        yield {**inputs, **{name: value["block"] for name, value in long.items()}}
        if data["repeat"] > 1:
            yield {**inputs, **{name: value | {"repeat": data["repeat"] // 2} for name, value in long.items()}}
    elif data and (n := len(data)) > 2:
        for rows in dict.fromkeys([range(2), range(max(2, n // 2)), range(n // 2 - 1, n), range(n - 1), range(1, n)]):
            if len(rows) < n:
                yield with_rows(examiner.op, inputs, rows)


def _rounder(inputs: Plain, path: InputPath) -> Iterator[Plain]:
    value = value_at(inputs, path)
    if value in (math.inf, -math.inf):  # an open end is as simple as it can be
        return
    used = {abs(x) for other in input_paths(inputs) if other != path for x in flat(value_at(inputs, other))}
    candidates = [
        _renumbered(value, [k for k in _SMALL if k not in used]),
        _renumbered(value, [k for k in _FRACTIONS if k not in used]) if isinstance(value, float) else value,
        *(each(lambda x, k=digits: type(x)(float(f"{x:.{k}g}")), value) for digits in (1, 2, 4)),  # type: ignore[misc]
        each(lambda x: type(x)(round(x)), value),
    ]
    for index, candidate in enumerate(candidates):
        if candidate != value and candidate not in candidates[:index] and len(repr(candidate)) < len(repr(value)):
            yield changed(inputs, path, candidate)


def _renumbered(value: Any, numbers: list[Any]) -> Any:
    """Small numbers in the same order of size, so that a symmetric matrix stays so."""
    leaves = flat(value)
    distinct = sorted(set(leaves))
    if len(distinct) > len(numbers):
        return value
    new = dict(zip(distinct, sorted(numbers[: len(distinct)]), strict=True))
    return shaped_like(value, [type(x)(new[x]) for x in leaves])
