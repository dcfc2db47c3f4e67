"""A finding as text to paste into a library's issue tracker, for a reader who does not have conjcheck."""

import json
from typing import Any

from conjcheck.harness.results import RunResults
from conjcheck.report.escaping import shortened
from conjcheck.report.wording.runs import library_title
from conjcheck.report.wording.titles import title_of

_LONGEST = 4_000  # characters of inputs or of a value
_HOW_KNOWN = (
    "The expected value is the answer for exactly these inputs, computed in arbitrary precision by conjcheck {version} "
    "and then rounded to float64."
)


def bug_report(run: RunResults, operation: str) -> str:
    """Empty if no failing case was recorded."""
    result = run.operations[operation]
    if not result.failures:
        return ""
    failure, library = result.failures[0], run.library
    inputs = failure.python if library.language == "python" and failure.python else _as_json(failure.inputs)
    if len(inputs) > _LONGEST:
        inputs = f"{shortened(inputs, _LONGEST)}\n(Cut short here. The run's results.json has all the inputs.)"
    is_compared = failure.case not in result.checks and failure.expected is not None  # a law has no reference value
    facts = {
        "Expected": _as_json(failure.expected),
        "Got": _as_json(failure.got),
        "Problem": failure.message,
        "Raised at": failure.raised_at,
        "Likely cause": result.looks_like or result.remedy.partition(" (docs/")[0],
    }
    if failure.digits is not None and failure.allowed is not None:
        facts["Correct digits"] = f"{failure.digits:.1f}, where rounding the inputs would leave {failure.allowed:.1f}"
    paragraphs = [
        f"{library_title(run)}: {failure.verdict} result\n{title_of(operation)}",
        f"Version: {library.version or 'not given'} ({library.language}, {library.dtype})",
        f"Inputs:\n{inputs}",
        "\n".join(f"{label}: {shortened(text, _LONGEST)}" for label, text in facts.items() if text),
        _HOW_KNOWN.format(version=run.versions.get("conjcheck", "")) if is_compared else "",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _as_json(value: Any) -> str:
    return "" if value is None else json.dumps(value)
