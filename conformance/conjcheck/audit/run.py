"""Auditing claims: the entry points for Python, which the command and the pytest interface call."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from fnmatch import fnmatchcase
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias, get_args

from conjcheck import __version__
from conjcheck.audit.claims import Claim, Entry, entries, read_file
from conjcheck.audit.context import Context
from conjcheck.audit.evaluation.reading import read
from conjcheck.audit.limits import MAX_DIGITS
from conjcheck.audit.repair import diagnosis
from conjcheck.audit.results import AuditResults, ClaimResult, Mistake, Settings, Verdict
from conjcheck.audit.search.decide import decide, judging
from conjcheck.audit.search.points import others
from conjcheck.audit.search.problem import Problem
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.syntax.typeset import formula
from conjref.errors import InputError
from conjref.tasks import Progress, run_tasks

Claims: TypeAlias = str | os.PathLike[str] | Sequence[Claim | Mapping[str, Any]]
_SHOWN = 160  # characters of a long line, around its fault


def audit_claims(
    claims: Claims,
    *,
    only: Sequence[str] = (),
    digits: int = 30,
    seed: int = 0,
    repair: bool = True,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> AuditResults:
    """Judge a claim file, or a list of claims. `only` holds patterns for their ids."""
    title, found = load(claims)
    if only:
        chosen = [entry for entry in found if any(fnmatchcase(entry.id, pattern) for pattern in only)]
        if not (found := chosen):
            raise InputError(f"no claim's id matches {' or '.join(only)}")
    settings = Settings(digits, repair)
    judged = run_tasks(
        partial(judge, seed=seed, settings=checked(settings)), found, jobs=jobs, executor=executor, progress=progress
    )
    return results_of(title, {entry.id: result for entry, result in zip(found, judged, strict=True)}, seed, settings)


def results_of(title: str, claims: dict[str, ClaimResult], seed: int, settings: Settings) -> AuditResults:
    versions = {"conjcheck": __version__, "python-flint": version("python-flint")}
    return AuditResults(title=title, versions=versions, seed=seed, settings=settings, claims=claims)


def check_claim(holds: str, *, digits: int = 30, seed: int = 0, repair: bool = True, **fields: Any) -> ClaimResult:
    """Judge one formula. `fields` are the other keys of a claim: for_all, let, assume, model and so on."""
    return judge(entries([{"holds": holds, **fields}])[0], seed, checked(Settings(digits, repair)))


def load(claims: Claims) -> tuple[str, list[Entry]]:
    return read_file(Path(claims)) if isinstance(claims, str | os.PathLike) else ("", entries(claims))


def checked(settings: Settings) -> Settings:
    if type(settings.digits) is not int or not 30 <= settings.digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 30 to {MAX_DIGITS}, got {settings.digits!r}")
    return settings


def judge(entry: Entry, seed: int, settings: Settings) -> ClaimResult:
    """One claim's verdict. It depends on the seed, and not on the other claims."""
    expected = entry.table.get("expect", "holds")
    known: dict[str, Any] = {key: str(entry.table.get(key, "")) for key in ("source", "note")}
    known["expected"] = expected if expected in get_args(Verdict) else "holds"
    with judging(seed, settings.digits) as context:
        try:
            reading = read(entry.claim())
            known |= {"formula": formula(reading.holds), "given": reading.given()}
            return ClaimResult(**known, **_verdict(Problem(reading, others), context, settings))
        except Malformed as error:
            return ClaimResult(verdict="ill-formed", error=_mistake(error, entry), **known)


def _verdict(problem: Problem, context: Context, settings: Settings) -> dict[str, Any]:
    finding = decide(problem, context)
    if finding.failure:
        failure = diagnosis.rounded(problem, finding.failure, context)
        return {
            "verdict": "refuted",
            "reason": failure[1].reason,
            "counterexample": diagnosis.counterexample(problem, failure),
            "region": diagnosis.region(problem, failure, context) if settings.repair else "",
            "repair": diagnosis.repair(problem, failure, context) if settings.repair else None,
        }
    if finding.doubts:
        return {"verdict": "undecided", "points": finding.points, "reason": finding.doubts[0]}
    count = len(finding.left_out)
    remark = f"{count} more point{'s were' if count > 1 else ' was'} left out: {finding.left_out[0]}" if count else ""
    exact = any(part.op not in ("<", ">", "!=", "~=") for part in problem.reading.holds.conjuncts())
    return {"verdict": "holds", "points": finding.points, "digits": finding.digits if exact else 0, "reason": remark}


def _mistake(error: Malformed, entry: Entry) -> Mistake:
    if not error.span or not error.span.source:
        return Mistake(str(error), line=entry.line_of(), suggestion=error.suggestion)
    source, start, end = error.span
    first = source.rfind("\n", 0, start) + 1
    line = source[first:].partition("\n")[0]
    skipped = max(0, start - first - _SHOWN // 2) if len(line) > _SHOWN else 0
    shown, column = line[skipped : skipped + _SHOWN].replace("\t", " "), start - first - skipped
    length = max(1, min(end - start, len(shown) - column))
    place = entry.line_of(line, line.partition("=")[2], source[start:end])
    return Mistake(str(error), shown, column, length, place, error.suggestion)
