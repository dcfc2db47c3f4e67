"""A run, in words."""

import json
from typing import Any

import msgspec
import pandas as pd

from conjcheck.cases.case import RANGES
from conjcheck.cases.judge import GROSS_DIGITS
from conjcheck.harness.results import VERDICTS, Failure, OperationResult, RunResults, at_least
from conjcheck.plurals import counted
from conjcheck.report.data.frames import by_operation, tally
from conjcheck.report.escaping import one_line
from conjcheck.report.wording.digest import Digest, Item, Line, Note, Outcome
from conjcheck.report.wording.values import aligned, furthest, shown, shown_inputs
from conjcheck.status import Status

MEANINGS = {
    "wrong": "is far off on an everyday input, disagrees on a benign one, or breaks a law",
    "error": "raises or hangs on an everyday input",
    "inaccurate": "the right formula, but less accurate than the careful textbook one",
    "fragile": "no worse than the careful textbook formula, yet loses over half the digits that the problem allows",
    "pass": "as accurate as can be asked",
    "unsupported": "declines most everyday inputs",
}
_INPUTS = {"everyday": "an everyday input", "edge": "an input on an edge", "extreme": "an extreme input"}
_DECLINES = (
    "Declare the inputs that the function takes with `accepts`, and cases are drawn inside those; "
    "or leave the operation out with `exclude`"
)

_OUTCOMES = {
    Status.PASSED: "Passed",
    Status.NOT_CONFORMING: "Failed",
    Status.BAD_USAGE: "Nothing checked",
    Status.NOT_CERTIFIED: "Not certified",
}


def digest_run(run: RunResults) -> Digest:
    frame = by_operation(run)
    worst_first = sorted(run.operations, key=lambda name: (_seriousness(run.operations[name]), name))
    rows: Any = frame.loc[worst_first].itertuples()
    entries = [_entry(row, run.operations[row.Index]) for row in rows]
    checked = int((frame.verdict != "unsupported").sum())
    headline, badge = _headline(run, frame, checked)
    fixtures = counted(int(frame.available.sum()), "fixture case")
    swept = f", {counted(int(frame.swept.sum()), 'everyday case')} of the sweep" if frame.swept.any() else ""
    searched = f", and {counted(int(frame.examples.sum()), 'generated example')}" if frame.examples.any() else ""
    return Digest(
        kind="run",
        title=library_title(run),
        status=run.status,
        outcome=_OUTCOMES[run.status],
        headline=headline,
        coverage=f"Covers {checked:,} of {counted(run.available, 'operation')}; "
        f"checked {frame.checked.sum():,} of their {fixtures}{swept}{searched}",
        badge=f"{badge}, {checked:,} of {run.available:,} covered"
        + (", own tolerance" if frame.tolerance.notna().any() else ""),
        counts=tally(frame),
        notes=_notes(run, frame),
        provenance=provenance(run),
        entries=entries,
        frame=frame,
        unchecked=_unchecked(run),
    )


def _unchecked(run: RunResults) -> str:
    """How many fixture cases were not checked, for each reason."""
    results = run.operations.values()
    rows = [row for result in results for row in result.fixtures]
    declined = sum(row.verdict == "unsupported" for row in rows)
    counts = {
        "with inputs that the adapter does not take": sum(result.available for result in results) - len(rows),
        "declined or not asked": declined,
        "with a fair refusal, or no digit to check": sum(not row.checked for row in rows) - declined,
    }
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in counts.items() if count > 0)
    return f"Fixture cases not checked: {reasons}" if reasons and not run.settings.case else ""


def _tier(result: OperationResult) -> int:
    """By the range of its first failure, and then by whether that is gross."""
    if not result.failures or not (first := result.failures[0]).range:
        return 0 if at_least(result.verdict, "error") else 2 * len(RANGES)
    is_slight = first.digits is not None and first.digits >= GROSS_DIGITS
    return 2 * RANGES.index(first.range) + is_slight


def _seriousness(result: OperationResult) -> tuple[float, ...]:
    first = result.failures[0] if result.failures else None
    verdict = first.verdict if first and first.new else result.verdict
    is_minor = not at_least(verdict, "inaccurate")
    digits = round(first.digits or 0) if first else 0
    return result.gate != "fails", is_minor, 0 if is_minor else _tier(result), VERDICTS.index(verdict), digits


def library_title(run: RunResults) -> str:
    library = run.library
    return " ".join(filter(None, [library.name, library.version, "" if library.dtype == "float64" else library.dtype]))


def provenance(run: RunResults) -> dict[str, str]:
    library = run.library
    settings = {**msgspec.structs.asdict(run.settings), "only": ",".join(run.settings.only)}
    settings |= {"exclude": ",".join(run.settings.exclude), "sweep": run.settings.sweep or None}
    settings["shard"] = "/".join(map(str, run.settings.shard or ()))
    settings["examples"] = "default" if run.settings.examples is None else run.settings.examples
    return {
        "library": f"{library.name} {library.version or '(no version given)'}, {library.language}, {library.dtype}",
        **run.versions,
        "seed": str(run.seed),
        "settings": " ".join(f"{name}={value}" for name, value in settings.items() if value not in (None, "")),
    }


def _headline(run: RunResults, frame: pd.DataFrame, checked: int) -> tuple[str, str]:
    """The sentence, and its short form for a badge."""
    operations = counted(checked, "operation")
    if run.checked_nothing and run.status == Status.BAD_USAGE:
        return "the adapter answered no benign case", "nothing checked"
    considered = int(((frame.verdict != "unsupported") | (frame.gate == "fails")).sum())
    if failing := int((frame.gate == "fails").sum()):
        return f"{failing:,} of {counted(considered, 'operation')} did not conform", f"{failing:,} failing"
    if run.lost:
        return "the adapter covers less than its baseline", "coverage lost"
    if run.unfinished:
        return f"interrupted after {operations}, with {len(run.unfinished):,} still to check", "interrupted"
    if run.status == Status.NOT_CERTIFIED:
        return (
            f"the reference gave no value for {counted(int((frame.uncertified > 0).sum()), 'operation')}",
            "not certified",
        )
    if excused := int((frame.verdict <= "inaccurate").sum()):
        return f"{operations}, of which {excused:,} failed as the settings allow", f"{excused:,} known failing"
    return f"no failure in {operations}", "passing"


def _notes(run: RunResults, frame: pd.DataFrame) -> list[Note]:
    tolerances, results = frame.tolerance.dropna(), run.operations.items()
    notes = [
        Note("The run was interrupted before it checked", list(run.unfinished)),
        Note("In the baseline, but no longer implemented", list(run.lost)),
        Note("Fixed since the baseline, so write that again", list(frame.index[frame.gate == "fixed"])),
        Note("Judged at a tolerance that the adapter declares", [f"{name} ({t:g})" for name, t in tolerances.items()]),
        Note("Judged as Monte Carlo estimates", [f"{name} ({r.draws:,} draws)" for name, r in results if r.draws]),
        Note("Asked only what the adapter accepts", [name for name, result in results if result.accepts]),
        Note(
            "The sweep is thinner where cases are slow or scarce",
            [f"{name} ({r.swept:,})" for name, r in results if r.thinned],
        ),
        Note("Not checked until the baseline is written again, since they are newer", list(run.held_back)),
        Note("The reference could certify no case of", list(frame.index[frame.uncertified > 0])),
        Note(
            f"The adapter declined {counted(int(frame.declined.sum()), 'case')} of",
            list(frame.index[frame.declined > 0]),
        ),
    ]
    notes = [note for note in notes if note.names]
    if run.settings.shard:
        notes.insert(0, Note("This is shard {} of {}, and not the whole run".format(*run.settings.shard)))
    return notes


def _entry(row: Any, result: OperationResult) -> Item:
    outcome: Outcome = "ok"
    if result.gate == "fails":
        outcome = "failure"
    elif result.uncertified:
        outcome = "error"
    elif result.gate == "known" or result.verdict not in ("pass", "fragile"):
        outcome = "skipped"
    remarks = {
        "looks like": result.looks_like,
        "limit": row.breaking_point,
        "tolerance": "" if result.tolerance is None else f"{result.tolerance:g}, relative, declared by the adapter",
        "accepts": json.dumps(result.accepts) if result.accepts else "",
        "draws": f"judged as an estimate from {result.draws:,}" if result.draws else "",
        "declined": "; ".join(f"{reason or 'no reason given'} ({n:,})" for reason, n in result.declined.items()),
        "remedy": _DECLINES if result.declines_most and result.gate == "fails" else result.remedy,
        "unchecked": result.fault or ("the reference could certify no case" if result.uncertified else ""),
        "known": result.baseline_reason,
        "baseline": result.gate_note,
    }
    lines = failure_lines(result.failures[0]) if result.failures else []
    lines += [Line(label, text, prose=True) for label, text in remarks.items() if text]
    lines += [Line("reproduce", row.reproduce)] if row.reproduce else []
    lines += [line for failure in result.failures[1:] if failure.alike for line in _other_kind(failure)]
    notable = result.verdict not in ("pass", "unsupported") or outcome in ("failure", "error")
    summary = _summary(row, result) + (" (known)" if result.gate == "known" else "")
    return Item(row.Index, row.subject, result.verdict, summary, outcome, notable, lines, _tier(result))


def _summary(row: Any, result: OperationResult) -> str:
    if result.verdict == "unsupported":
        if not result.everyday_right:
            return "no benign case was answered"
        return f"only {result.everyday_right:,} of {counted(result.everyday, 'everyday case')} answered"
    if result.verdict == "pass":
        return f"{result.checked:,} of {counted(result.available, 'case')} checked"
    if result.verdict in ("wrong", "error"):
        agree = f"{result.benign_agree:,} of {result.benign:,} benign cases agree"
        if result.benign_agree < result.benign:
            return agree
        if result.everyday_right < result.everyday:
            return f"{result.everyday_right:,} of {result.everyday:,} everyday cases agree"
        is_check = bool(result.failures) and result.failures[0].case in result.checks
        return f"{agree}, but another {'check' if is_check else 'case'} fails"
    cases = counted(sum(row.verdict == result.verdict for row in result.failing(result.verdict)), "case")
    if pd.isna(row.digits) or pd.isna(row.allowed):
        return f"{cases}, at worst no usable answer"
    return f"{cases}, down to {row.digits:.1f} correct digits of {row.allowed:.1f} possible"


def failure_lines(failure: Failure) -> list[Line]:
    expected, got = aligned(failure.expected, failure.got)
    texts = {
        "inputs": shown_inputs(failure.inputs),
        "expected": "" if failure.expected is None else expected,
        "got": "" if failure.got is None else got,
        "furthest": furthest(failure.expected, failure.got),
        "problem": failure.message,
        "raised at": failure.raised_at,
        "range": _range_in_words(failure),
    }
    return [Line(label, text) for label, text in texts.items() if text]


def _range_in_words(failure: Failure) -> str:
    new = "; new since the baseline" if failure.new else ""
    return f"{_INPUTS[failure.range]}{new}" if failure.range else ""


def _other_kind(failure: Failure) -> list[Line]:
    """A failure of another kind than the first, in brief."""
    if failure.message:
        what = " at ".join(filter(None, (failure.message, failure.raised_at)))
    else:
        what = furthest(failure.expected, failure.got) or f"got {shown(failure.got)} for {shown(failure.expected)}"
    heading = (
        f"{failure.verdict} in {counted(failure.alike, 'case')}, such as {failure.case}, {_range_in_words(failure)}"
    )
    return [Line("also", f"{heading}\n{one_line(shown_inputs(failure.inputs), 160)}\n{one_line(what, 300)}")]
