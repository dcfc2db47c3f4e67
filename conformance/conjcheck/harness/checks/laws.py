"""Laws that any right implementation obeys.

Each compares the library with itself or with a case that it has passed. An alarm also needs the reference to find one
side wrong, so a law that does not apply to some model cannot accuse anyone.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from conjcheck.cases.case import PRECISIONS, Plain, count_of, each
from conjcheck.cases.variants import columns, is_valid, with_rows
from conjcheck.harness.display import jsonable
from conjcheck.harness.examiner import Examiner, Outcome
from conjref.arithmetic import RationalBalls, map_numbers, plain, to_float, working
from conjref.errors import InputError
from conjref.inputs.records import READING_BITS
from conjref.quantities import Point, Probability
from conjref.reading import read_pair_inputs

# A check gets the benign cases that the library passed. It gives one item for each comparison that it makes: None or a
# passing outcome if that held.
Check: TypeAlias = Callable[[Examiner, list[Outcome]], Iterator[Outcome | None]]

_LEVELS = (0.3125, 0.9375)  # at which a quantile is inverted; both are exact in float32


def order(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    if not examiner.op.of_pair or examiner.op.subject.sequential:
        return
    for base in with_data(passed):
        rows = range(base.case.n)
        for new in (reversed(rows), [*rows[1:], 0]):
            yield _same(examiner, base, with_rows(examiner.op, base.case.inputs, new), "the order of the data matters")


def no_data(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    why = "an update with no data changes the answer"
    for base in with_data(passed) if examiner.capability.update else ():
        steps = [base.case.inputs, with_rows(examiner.op, base.case.inputs, [])]
        outcome = examiner.ask(base.case, steps=steps)
        if outcome.reply.kind != "raised":
            yield _lenient_on_nan(outcome).explained(why)
    for base in with_data(passed)[:1] if examiner.op.quantity is None else ():
        if case := examiner.live(with_rows(examiner.op, base.case.inputs, [])):
            yield examiner.ask(case).explained(why)


def weights(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    op = examiner.op
    for base in with_data(passed)[:1] if "weights" in examiner.capability.optional_inputs else ():
        inputs, n = {"weights": [1.0] * base.case.n, **base.case.inputs}, base.case.n
        repeated = examiner.live(with_rows(op, inputs, [*range(n), n - 1]))
        if repeated and (other := examiner.ask(repeated)).agreed:
            doubled = inputs | {"weights": [*inputs["weights"][:-1], 2 * inputs["weights"][-1]]}
            yield _same(examiner, other, doubled, "a weight of 2 differs from a repeat")
        extra = with_rows(op, inputs, [*range(n), 0]) | {"weights": [*inputs["weights"], 0.0]}
        outcome = _same(examiner, base, extra, "an observation of weight 0 changes the answer")
        if outcome is None or outcome.reply.kind != "raised":
            yield outcome and _lenient_on_nan(outcome)


def sequential(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    op, why = examiner.op, "updating in steps differs from updating at once"
    # An input that lies between observations would lose its entry wherever the data is cut.
    whole = (o for o in passed if all(count_of(o.case.inputs[name]) == o.case.n for name in columns(op, o.case.inputs)))
    for base in with_data(list(whole)):
        inputs, n = base.case.inputs, base.case.n
        if examiner.capability.update:
            for cuts in ([[i] for i in range(n)], [range(n // 2), range(n // 2, n)]):
                outcome = examiner.ask(base.case, steps=[with_rows(op, inputs, rows) for rows in cuts])
                yield outcome.explained(f"{why}, or a cached value goes stale ({len(cuts)} updates of one object)")
        elif op.stage == "posterior" and op.quantity is None and (halves := _halves(examiner, inputs)):
            yield _same(examiner, base, halves[1], why)


def chain_rule(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    if not (examiner.op.quantity and examiner.op.quantity.adds_over_data):
        return
    for base in with_data(passed):
        if halves := _halves(examiner, base.case.inputs):
            parts = [examiner.value(half) for half in halves]
            total = sum(parts) if all(isinstance(part, float) for part in parts) else math.nan
            holds = examiner.outcome(base.case, base.request, base.reply._replace(value=total)).agreed
            yield None if holds else _blame(examiner, halves, "the evidence breaks the chain rule")


def inverse(examiner: Examiner, passed: list[Outcome]) -> Iterator[Outcome | None]:
    """The quantile has passed at these points, so it is the cdf that can be at fault."""
    op = examiner.op
    if not (op.quantity and op.quantity.inverse):
        return
    if not (quantile := examiner.sibling(f"{op.id.rpartition('.')[0]}.{op.quantity.inverse}")):
        return
    (point,), (level,) = op.takes(Point), quantile.op.takes(Probability)
    slack = math.sqrt(PRECISIONS[examiner.capability.dtype].eps)
    for base, q in zip(passed, _LEVELS, strict=False):
        model = {name: value for name, value in base.case.inputs.items() if name != point}
        x = quantile.value(model | {level: q})
        if isinstance(x, float) and math.isfinite(x):
            inputs = model | {point: int(x) if type(base.case.inputs[point]) is int else x}
            back = examiner.value(inputs)
            holds = isinstance(back, float) and abs(back - q) <= slack
            yield None if holds else _blame(examiner, [inputs], "the cdf does not invert the quantile")


def with_data(passed: list[Outcome]) -> list[Outcome]:
    """Two cases to try a law on: that with the most inputs, such as weights, and that with the fewest."""
    usable = [o for o in passed if isinstance(o.case.inputs.get("data"), list) and o.case.n >= 2]
    usable.sort(key=lambda o: -len(o.case.inputs))
    return [usable[0], usable[-1]] if len(usable) > 1 else usable


def fullest(passed: list[Outcome]) -> list[Outcome]:
    """The case with the most inputs, and with data if any has some. It is empty if no case passed."""
    return sorted(passed, key=lambda outcome: (not outcome.case.n, -len(outcome.case.inputs)))[:1]


def _same(examiner: Examiner, base: Outcome, inputs: Plain, why: str) -> Outcome | None:
    """The outcome of inputs that should give the same answer as `base`, if they do not."""
    if not examiner.capability.takes(inputs) or not is_valid(examiner.op, inputs):
        return None
    outcome = examiner.ask(replace(base.case, inputs=dict(inputs)))
    if not outcome.failed:
        return None
    case = examiner.live(inputs)
    return examiner.outcome(case, outcome.request, outcome.reply).explained(why) if case else None


def _blame(examiner: Examiner, sides: Iterable[Plain], why: str) -> Outcome | None:
    """The first side of a broken law that the reference finds wrong."""
    outcomes = (examiner.ask(case) for case in map(examiner.live, sides) if case)
    return next((outcome.explained(why) for outcome in outcomes if outcome.failed), None)


def _lenient_on_nan(outcome: Outcome) -> Outcome:
    """As with empty data, NaN from nothing is a missed special case and no sign of a wrong formula."""
    if outcome.judgement and outcome.verdict == "wrong" and math.isnan(outcome.judgement.got or 0.0):
        at_an_edge = replace(outcome.case)
        at_an_edge.range = "edge"
        return replace(outcome, case=at_an_edge, judgement=replace(outcome.judgement, verdict="inaccurate"))
    return outcome


def _halves(examiner: Examiner, inputs: Plain) -> tuple[Plain, Plain] | None:
    """The first half of the data, and the second half under the library's own posterior from the first."""
    op, n = examiner.op, len(inputs["data"])
    first, second = with_rows(op, inputs, range(n // 2)), with_rows(op, inputs, range(n // 2, n))
    updater = examiner.sibling(f"{op.subject.id}.posterior")
    if not isinstance(posterior := updater and updater.value(first), dict):
        return None
    named = (next((name for name in p.names if name in posterior), "") for p in op.subject.prior.parameters.values())
    try:
        read = read_pair_inputs(op, first)
        with working(READING_BITS, RationalBalls):
            belief = op.subject.prior.read({name: jsonable(posterior[name]) for name in named if name})
            prior = belief.values(all_names=True)
            known = read.known.after(read.data).values(all_names=True)
            second |= {"prior": _like(inputs["prior"], prior), "known": _like(inputs["known"], known)}
    except InputError:
        return None
    return (first, second) if is_valid(op, second) else None


def _like(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Exact values as a case holds them: ints where the old ones are."""
    floats = plain(map_numbers(to_float, new))
    return {name: each(int if type(value) is int else float, floats[name]) for name, value in old.items()}
