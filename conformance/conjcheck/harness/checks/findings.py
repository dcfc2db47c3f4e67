"""From the outcomes of an operation's cases to its record in the results."""

import json
import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Sequence

from conjcheck.harness.checks.examiner import Outcome, name_of
from conjcheck.harness.diagnosis.display import abridged, as_python, jsonable
from conjcheck.harness.results import VERDICTS, Failure, Row, Verdict, at_least, worst

_REASONS = 10


def verdict_of(outcomes: Sequence[Outcome], *, has_benign: bool) -> Verdict:
    """The worst. With no benign case answered, nothing shows the formula to be right, so there is no pass.

    A user's own set may have no benign case to answer, and then any other will do.
    """
    verdict = worst(outcome.verdict for outcome in outcomes)
    answered = any(outcome.checked and (outcome.case.kind == "benign" or not has_benign) for outcome in outcomes)
    return verdict if answered or at_least(verdict, "inaccurate") else "unsupported"


def row_of(outcome: Outcome) -> Row:
    at = outcome.case.at and float(f"{outcome.case.at:.3g}")
    return Row(outcome.name, outcome.verdict, *_digits(outcome), outcome.case.axis or "", at)


def declined_in(outcomes: Sequence[Outcome]) -> dict[str, int]:
    reasons = Counter(o.message or "the distribution has no such method" for o in outcomes if o.judgement is None)
    kept = dict(reasons.most_common(_REASONS))
    return kept | ({"other reasons": rest} if (rest := reasons.total() - sum(kept.values())) else {})


def most_telling(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The failures, worst first; among equals, fixtures that are short and lost most of the digits allowed."""

    def rank(outcome: Outcome) -> tuple[float, ...]:
        digits, allowed = _digits(outcome)
        lost = (allowed or 0) - (digits or 0) if outcome.case.kind != "benign" else 0
        is_check = outcome.name != name_of(outcome.case)
        return VERDICTS.index(outcome.verdict), is_check, outcome.case.n > 20, -round(lost)

    return sorted((outcome for outcome in outcomes if at_least(outcome.verdict, "fragile")), key=rank)


def failure_of(outcome: Outcome, command: Sequence[str]) -> Failure:
    """`command` is how the run was started, up to the choice of what to run."""
    case, request, got = outcome.case, outcome.request, outcome.reply.value
    expected = case.expected
    if isinstance(expected, dict) and outcome.judgement and outcome.judgement.digits is not None:
        expected, got = ({name: side[name] for name in case.expected if name in got} for side in (expected, got))
    words = [*command, "--case", f"{case.operation}/{outcome.name}"]
    if outcome.name.startswith("search"):
        words += ["--inputs", json.dumps(case.inputs, separators=(",", ":"))]
    steps = {f"{name}_{i}": value for i, step in enumerate(request.updates, 1) for name, value in step.items()}
    digits, allowed = _digits(outcome)
    return Failure(
        case=outcome.name,
        verdict=outcome.verdict,
        inputs=jsonable({name: value for name, value in case.inputs.items() if value != {}}),
        expected=abridged(expected),
        got=abridged(got),
        message=outcome.message,
        digits=digits,
        allowed=allowed,
        reproduce=command_line(words),
        python=as_python(
            (request.start or {}) | (request.updates[0] if len(request.updates) == 1 else steps) | request.inputs
        ),
    )


def command_line(words: Sequence[str]) -> str:
    return shlex.join(words) if os.name == "posix" else subprocess.list2cmdline(words)


def _digits(outcome: Outcome) -> tuple[float | None, float | None]:
    if not outcome.judgement:
        return None, None
    digits, allowed = (x if x is None else round(x, 1) for x in (outcome.judgement.digits, outcome.judgement.allowed))
    return digits, allowed
