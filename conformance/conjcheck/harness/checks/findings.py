"""From the outcomes of an operation's cases to the rows and failures of its record."""

import json
import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from conjcheck.cases.case import RANGES
from conjcheck.cases.judge import GROSS_DIGITS
from conjcheck.cases.sweep.coordinates import coordinates_of
from conjcheck.harness.adapter.arguments import request_for
from conjcheck.harness.display import abridged, as_python, jsonable
from conjcheck.harness.examiner import Examiner, Outcome, name_of
from conjcheck.harness.results import GENERATED, VERDICTS, Coordinates, Failure, Row, at_least
from conjref.operations import Operation

_REASONS = 10  # for declining, that are listed one by one
_LEAST_SHOWN, _MOST_SHOWN = 3, 8  # failures that are kept in full
_LARGEST = 1e300  # multiple of a budget that is recorded, since JSON has no infinity
_SHORT = 20  # observations, in an example that is easy to read
_BENIGN, _BENIGN_IN_A_CHECK, _WITH_BUDGET, _WITHOUT_BUDGET = range(4)  # examples, from the most telling


class Finding(NamedTuple):
    """A failure to show."""

    outcome: Outcome
    alike: int  # failures that it stands for
    new: bool


def axes_and_coordinates(op: Operation, outcomes: Sequence[Outcome]) -> tuple[tuple[str, ...], list[Coordinates]]:
    """The axes on which the cases differ, and each case's place on them."""
    places = [coordinates_of(op, outcome.case) for outcome in outcomes]
    names = dict.fromkeys(axis for place in places for axis in place)
    axes = tuple(axis for axis in names if len({place.get(axis) for place in places}) > 1)
    return axes, [tuple(map(place.get, axes)) for place in places]


def row_of(outcome: Outcome, coordinates: Coordinates = ()) -> Row:
    case, judgement = outcome.case, outcome.judgement
    at = case.at and float(f"{case.at:.3g}")
    common = (outcome.name, outcome.verdict, *_digits(outcome), case.axis or "", at, outcome.checked, coordinates)
    if not (judgement and at_least(outcome.verdict, "fragile")):
        return Row(*common)
    budgets = float(f"{min(judgement.share, _LARGEST):.2g}") if outcome.numeric else None
    return Row(*common, outcome.range, outcome.numeric, judgement.by_budget, budgets)


def declined_in(outcomes: Sequence[Outcome]) -> dict[str, int]:
    reasons = Counter(o.message or "the distribution has no such method" for o in outcomes if o.judgement is None)
    kept = dict(reasons.most_common(_REASONS))
    return kept | ({"other reasons": rest} if (rest := reasons.total() - sum(kept.values())) else {})


def most_serious(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The failures by range and then by the size of the error. Of those that are alike in that, the simplest first."""

    def rank(outcome: Outcome) -> tuple[float, ...]:
        digits, allowed = _digits(outcome)
        is_slight = digits is not None and digits >= GROSS_DIGITS
        is_check = outcome.name != name_of(outcome.case)
        seriousness = (not outcome.failed, RANGES.index(outcome.range), is_slight, VERDICTS.index(outcome.verdict))
        if outcome.case.kind == "benign":
            return *seriousness, _BENIGN_IN_A_CHECK if is_check else _BENIGN
        if outcome.case.provisional:  # the others of its kind have a true budget to show
            return *seriousness, _WITHOUT_BUDGET
        lost = (allowed or 0) - (digits or 0)
        is_generated, is_long = outcome.name.startswith(GENERATED), outcome.case.n > _SHORT
        return *seriousness, _WITH_BUDGET, round(digits or 0), is_generated, is_long, -round(lost)

    return sorted((outcome for outcome in outcomes if at_least(outcome.verdict, "fragile")), key=rank)


def to_show(failures: Sequence[Outcome], new: Collection[str], checks: Collection[str]) -> list[Finding]:
    """One of each kind, with those that a baseline does not excuse first."""
    kinds: dict[object, list[Outcome]] = {}
    for outcome in sorted(failures, key=lambda outcome: outcome.name not in new):
        kind = outcome.name if outcome.name in checks else outcome.kind
        kinds.setdefault((outcome.name in new, kind), []).append(outcome)
    leaders = [Finding(alike[0], len(alike), alike[0].name in new) for alike in kinds.values()]
    others = [Finding(outcome, 0, outcome.name in new) for alike in kinds.values() for outcome in alike[1:_LEAST_SHOWN]]
    return leaders[:_MOST_SHOWN] + others[: max(0, _LEAST_SHOWN - len(leaders))]


def failure_of(examiner: Examiner, finding: Finding, command: Sequence[str]) -> Failure:
    """`command` is how the run was started, up to the choice of what to run."""
    outcome = finding.outcome
    case, got, expected = outcome.case, outcome.reply.value, outcome.case.expected
    request = outcome.request or request_for(examiner.capability, case.inputs)
    if isinstance(expected, dict) and outcome.judgement and outcome.judgement.digits is not None:
        expected, got = ({name: side[name] for name in case.expected if name in got} for side in (expected, got))
    words = [*command, "--case", f"{case.operation}/{outcome.name}"]
    if outcome.name.startswith(GENERATED):
        words += ["--inputs", json.dumps(jsonable(case.inputs), separators=(",", ":"))]
    steps = {f"{name}_{i}": value for i, step in enumerate(request.updates, 1) for name, value in step.items()}
    updates = request.updates[0] if len(request.updates) == 1 else steps
    digits, allowed = _digits(outcome)
    return Failure(
        case=outcome.name,
        verdict=outcome.verdict,
        range=outcome.range,
        inputs=jsonable({name: value for name, value in case.inputs.items() if value != {}}),
        expected=abridged(expected),
        got=abridged(got),
        message=outcome.message,
        raised_at=outcome.reply.raised_at,
        digits=digits,
        allowed=allowed,
        alike=finding.alike,
        new=finding.new,
        reproduce=command_line(words),
        python=as_python((request.start or {}) | updates | request.inputs),
    )


def command_line(words: Sequence[str]) -> str:
    return shlex.join(words) if os.name == "posix" else subprocess.list2cmdline(words)


def _digits(outcome: Outcome) -> tuple[float | None, float | None]:
    if not outcome.judgement:
        return None, None
    digits, allowed = (x if x is None else round(x, 1) for x in (outcome.judgement.digits, outcome.judgement.allowed))
    return digits, allowed
