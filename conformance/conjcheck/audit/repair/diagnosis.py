"""Making a refutation useful: a counterexample in round numbers, where the claim does hold, and a repair."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

from flint import arb, fmpq

from conjcheck.audit.context import Context
from conjcheck.audit.evaluation.operators import truth
from conjcheck.audit.repair.edits import edits
from conjcheck.audit.results import Counterexample, Repair
from conjcheck.audit.search.decide import decide, inputs_of
from conjcheck.audit.search.outcomes import Failure, outcome_at
from conjcheck.audit.search.points import Recipe, Sampler, variations
from conjcheck.audit.search.problem import Problem
from conjcheck.audit.search.regimes import GENERIC, MIXED, ROUND, SMALL_ROUND, WIDE
from conjcheck.audit.syntax import Malformed, Node, name, number
from conjcheck.audit.syntax.typeset import formula, text
from conjcheck.audit.values import Env, axes, entries, shown
from conjref.arithmetic import Extended, exact, to_text
from conjref.errors import NotCertified
from conjref.symbolic.numbers import NoValue

_ROUNDING_WORK, _REGION_WORK, _REPAIR_WORK = 1_000_000, 2_000_000, 5_000_000
_SCREENING_DIGITS = 15
_FEWEST_DIGITS_SHOWN, _DIGITS_PAST_THE_GAP = 8, 5
_MOST_CONDITIONS = 3  # that a region is described by


@contextmanager
def _allowing(context: Context, work: int) -> Iterator[None]:
    """A search that runs out of work has found nothing."""
    with context.meter.limited(context.meter.done + work), suppress(NotCertified):
        yield


def _kind(problem: Problem, env: Env, context: Context) -> str:
    try:
        return outcome_at(problem, env, context).kind
    except Malformed:
        return "silent"


def rounded(problem: Problem, failure: Failure, context: Context) -> Failure:
    """The same kind of failure at a simpler point: small sizes first, and then fewer digits."""
    if not problem.varies:
        return failure
    sampler, sized = Sampler(problem), any(symbol.size for symbol in problem.symbols)

    def failing(env: Env | None) -> Failure | None:
        with suppress(Malformed):
            if env is not None and (outcome := outcome_at(problem, env, context)).kind == "differs":
                is_alike = outcome.gap and outcome.gap.has_values and outcome.reason in ("", failure[1].reason)
                return (env, outcome) if is_alike else None
        return None

    with _allowing(context, _ROUNDING_WORK):
        sizes = [(1, 1), (2, 1), (1, 2), (2, 2), (3, 2), (3, 3)] if sized else [(1, 1)] * 2
        for regime in (ROUND, SMALL_ROUND):
            for k, (length, dimension) in enumerate(size for size in sizes for _ in range(2)):
                if found := failing(sampler.point(Recipe(f"round {k}", regime, length, dimension))):
                    return found
        for slot in problem.shown:
            value = failure[0][slot]
            for places in (1, 2, 3, 6) if axes(value) == 0 and fmpq(1, 10**300) < abs(value) < 10**300 else ():
                if found := failing(sampler.changed(failure[0], {slot: exact(to_text(value, places))})):
                    failure = found
                    break
    return failure


def counterexample(problem: Problem, failure: Failure) -> Counterexample:
    env, outcome = failure
    assert outcome.gap
    left, right, compared = outcome.gap
    digits = _telling_digits(left, right)
    first, second = (side if isinstance(side, str) else shown(side, digits) for side in (left, right))
    return Counterexample(
        inputs_of(problem, env), first, second, "converged" if outcome.estimated else "proved", compared
    )


def _telling_digits(left: Any, right: Any) -> int:
    """Enough to see the gap, and a few more."""
    if isinstance(left, str) or isinstance(right, str):
        return _FEWEST_DIGITS_SHOWN
    pairs = [pair for pair in zip(entries(left), entries(right), strict=False) if Extended not in map(type, pair)]
    shared = [float((abs(arb(a)) / abs(arb(a - b))).log_base(10)) for a, b in pairs if a * b > 0 and abs(a - b) > 0]
    return max(_FEWEST_DIGITS_SHOWN, int(min(shared, default=0)) + _DIGITS_PAST_THE_GAP)


def _conditions(problem: Problem, env: Env) -> Iterator[Node]:
    """Simple conditions on the symbols, the wider ones first."""
    scalars = [s for s in problem.symbols if s.slot in problem.shown and not s.given and axes(env[s.slot]) == 0]
    bounds = [*map(fmpq, (0, 1, 2, 3, 4)), *(value for value in problem.literals if value > 4 or value.q > 1)][:10]
    yield from (Node("==", (name(symbol.slot), number(1))) for symbol in scalars if symbol.size)
    for symbol in scalars:
        for op, ordered in ((">", sorted(bounds)), ("<", sorted(bounds, reverse=True))):
            for bound in ordered if not symbol.size else [bound for bound in ordered if op == "<" and bound > 2]:
                signs = (op,) if symbol.size else (f"{op}=", op)
                yield from (Node(sign, (name(symbol.slot), number(shown(bound)))) for sign in signs)
    pairs = list(combinations([name(symbol.slot) for symbol in scalars if not symbol.size], 2))
    for bound in (1, 0, 2):
        yield from (Node("and", tuple(Node(">", (one, number(bound))) for one in pair)) for pair in pairs)
    yield from (Node(op, pair) for op in (">=", "<=", ">", "<") for pair in pairs)
    for symbol in scalars:
        yield from (Node("==", (name(symbol.slot), number(value))) for value in ("1", "0", "2", "0.5"))
    yield from (Node("==", pair) for pair in pairs)


def region(problem: Problem, failure: Failure, context: Context) -> str:
    """Each condition named was checked as a claim of its own."""
    found: list[Node] = []
    failures = [failure[0]]

    def assuming(*conditions: Node) -> Problem:
        return Problem(replace(problem.reading, assumptions=(*problem.reading.assumptions, *conditions)), variations)

    def outside() -> list[Node]:
        return [Node("not", (condition,)) for condition in found]

    with _allowing(context, _REGION_WORK):
        sampler = Sampler(problem)
        for k in range(4):
            env = sampler.point(Recipe(f"region {k}", MIXED))
            failures += [env] if env is not None and _kind(problem, env, context) == "differs" else []
        for condition in _conditions(problem, failure[0]):
            with suppress(Malformed, NoValue):
                narrowed = assuming(condition)
                if any(all(truth(one.met.run(env)) for one in narrowed.assumptions) for env in failures):
                    continue
                env = Sampler(assuming(condition, *outside())).point(Recipe("region", GENERIC, 3, 2), attempts=2)
                if env is None or _kind(problem, env, context) != "agrees":
                    continue
                if (finding := decide(narrowed, context, brief=True)).holds:
                    found.append(condition)
                failures += [finding.failure[0]] if finding.failure else []
    if not 0 < len(found) <= _MOST_CONDITIONS:
        return ""
    words = text(Node("or", tuple(found)) if len(found) > 1 else found[0]).replace("==", "=")
    with _allowing(context, _REGION_WORK):
        rest = assuming(*outside())
        tried = (Sampler(rest).point(Recipe(f"rest {k}", (GENERIC, MIXED, WIDE)[k % 3])) for k in range(15))
        if all(env is None or _kind(problem, env, context) != "agrees" for env in tried):
            return f"only when {words}"
    return f"when {words}"


def repair(problem: Problem, failure: Failure, context: Context) -> Repair | None:
    """The first edit that mends the counterexample and then holds as a claim of its own."""
    with _allowing(context, _REPAIR_WORK):
        witnesses = [failure[0]]
        for edit in edits(problem.reading):
            with suppress(Malformed):
                edited = Problem(edit.reading, variations)
                if all(
                    outcome_at(edited, env, replace(context, digits=_SCREENING_DIGITS)).kind == "agrees"
                    for env in witnesses
                ):
                    if (finding := decide(edited, context)).holds:
                        return Repair(edit.description, formula(edit.formula))
                    witnesses += [finding.failure[0]] if finding.failure else []
            if context.meter.done > context.meter.limit:
                break
    return None
