"""A run, in words."""

from typing import Any

import msgspec
import pandas as pd

from conjcheck.harness.results import Failure, OperationResult, RunResults
from conjcheck.report.data.frames import by_operation, tally
from conjcheck.report.formats.escaping import counted
from conjcheck.report.wording.digest import Digest, Entry, Line, Note, Outcome
from conjcheck.report.wording.values import aligned, furthest, shown_inputs
from conjcheck.status import Status

MEANINGS = {
    "wrong": "disagrees on benign inputs, or breaks a law",
    "error": "raises or hangs on benign inputs",
    "inaccurate": "the right formula, but worse than the careful textbook one on a stress or boundary input",
    "fragile": "no worse than the careful textbook formula, yet loses over half the digits that the problem allows",
    "pass": "as accurate as can be asked",
    "unsupported": "declined every benign input",
}

_OUTCOMES = {
    Status.PASSED: "Passed",
    Status.NOT_CONFORMING: "Failed",
    Status.BAD_USAGE: "Nothing checked",
    Status.NOT_CERTIFIED: "Not certified",
}


def digest_run(run: RunResults) -> Digest:
    frame = by_operation(run)
    ordered = frame.assign(excused=frame.gate != "fails").sort_values(["excused", "verdict", "operation"])
    rows: Any = ordered.itertuples()
    entries = [_entry(row, run.operations[row.Index]) for row in rows]
    checked = int((frame.verdict != "unsupported").sum())
    headline, badge = _headline(run, frame, checked)
    searched = f", and {counted(int(frame.examples.sum()), 'generated example')}" if frame.examples.any() else ""
    return Digest(
        kind="run",
        title=library_title(run),
        status=run.status,
        outcome=_OUTCOMES[run.status],
        headline=headline,
        coverage=f"Covers {checked:,} of {counted(run.available, 'operation')}; "
        f"checked {frame.checked.sum():,} of their {counted(int(frame.available.sum()), 'fixture case')}{searched}",
        badge=f"{badge}, {checked:,} of {run.available:,} covered"
        + (", own tolerance" if frame.tolerance.notna().any() else ""),
        counts=tally(frame),
        notes=_notes(run, frame),
        provenance=provenance(run),
        entries=entries,
        frame=frame,
    )


def library_title(run: RunResults) -> str:
    library = run.library
    return " ".join(filter(None, [library.name, library.version, "" if library.dtype == "float64" else library.dtype]))


def provenance(run: RunResults) -> dict[str, str]:
    library = run.library
    settings = {**msgspec.structs.asdict(run.settings), "only": ",".join(run.settings.only)}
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
    if failing := int((frame.gate == "fails").sum()):
        return f"{failing:,} of {counted(max(checked, failing), 'operation')} did not conform", f"{failing:,} failing"
    if run.lost:
        return "the adapter covers less than its baseline", "coverage lost"
    if run.status == Status.NOT_CERTIFIED:
        return (
            f"the reference gave no value for {counted(int((frame.uncertified > 0).sum()), 'operation')}",
            "not certified",
        )
    if run.checked_nothing:
        return "the adapter answered no benign case", "nothing checked"
    if excused := int((frame.verdict <= "inaccurate").sum()):
        return f"{operations}, of which {excused:,} failed as the settings allow", f"{excused:,} known failing"
    return f"no failure in {operations}", "passing"


def _notes(run: RunResults, frame: pd.DataFrame) -> list[Note]:
    tolerances = frame.tolerance.dropna()
    notes = [
        Note("In the baseline, but no longer implemented", list(run.lost)),
        Note("Fixed since the baseline, which can be tightened", list(frame.index[frame.gate == "fixed"])),
        Note("Judged at a tolerance that the adapter declares", [f"{name} ({t:g})" for name, t in tolerances.items()]),
        Note("The reference could certify no case of", list(frame.index[frame.uncertified > 0])),
        Note(
            f"The adapter declined {counted(int(frame.declined.sum()), 'case')} of",
            list(frame.index[frame.declined > 0]),
        ),
    ]
    shard = (
        [Note("This is shard {} of {}, and not the whole run".format(*run.settings.shard))]
        if run.settings.shard
        else []
    )
    return [*shard, *(note for note in notes if note.names)]


def _entry(row: Any, result: OperationResult) -> Entry:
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
        "declined": "; ".join(f"{reason or 'no reason given'} ({n:,})" for reason, n in result.declined.items()),
        "unchecked": "the reference could certify no case" if result.uncertified else "",
        "known": result.baseline_reason,
        "baseline": result.gate_note,
    }
    lines = failure_lines(result.failures[0]) if result.failures else []
    lines += [Line(label, text, prose=True) for label, text in remarks.items() if text]
    lines += [Line("reproduce", row.reproduce)] if row.reproduce else []
    notable = result.verdict not in ("pass", "unsupported") or outcome in ("failure", "error")
    summary = _summary(row, result) + (" (known)" if result.gate == "known" else "")
    return Entry(row.Index, row.subject, result.verdict, summary, outcome, notable, lines)


def _summary(row: Any, result: OperationResult) -> str:
    if result.verdict == "unsupported":
        return "no benign case was answered"
    if result.verdict == "pass":
        return f"{result.checked:,} of {counted(result.available, 'case')} checked"
    if result.verdict in ("wrong", "error"):
        agree = f"{result.benign_agree:,} of {result.benign:,} benign cases agree"
        return agree if result.benign_agree < result.benign else f"{agree}, but another check fails"
    cases = counted(result.counts[result.verdict], "case")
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
    }
    return [Line(label, text) for label, text in texts.items() if text]
