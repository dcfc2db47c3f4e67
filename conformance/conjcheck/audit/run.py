"""Auditing claims: the entry points for Python, which the command and the pytest interface call."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from fnmatch import fnmatchcase
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, get_args

import msgspec

from conjcheck import __version__
from conjcheck.audit.claims import DOCUMENT_SUFFIXES, Claim, ClaimTable, entries, is_latex, read_file
from conjcheck.audit.context import Context
from conjcheck.audit.evaluation.reading import read
from conjcheck.audit.limits import MAX_DIGITS, MIN_DIGITS
from conjcheck.audit.repair import diagnosis
from conjcheck.audit.results import AuditResults, ClaimResult, Mistake, Settings, Verdict
from conjcheck.audit.search.decide import decide
from conjcheck.audit.search.outcomes import judging
from conjcheck.audit.search.points import variations
from conjcheck.audit.search.problem import Problem
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.syntax.typeset import formula
from conjref.errors import InputError
from conjref.tasks import Progress, run_tasks

if TYPE_CHECKING:
    from conjcheck.audit.documents.sources.files import Document

Claims: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Sequence[Claim | Mapping[str, Any]]
_SHOWN = 160  # characters of a long line, around its fault
_WORST_FIRST = ("refuted", "ill-formed", "undecided")


class Part(NamedTuple):
    """What is judged in one piece: a claim, or a document with all its steps."""

    ids: tuple[str, ...]
    content: "ClaimTable | Document"


def audit_claims(
    claims: Claims,
    *,
    only: Sequence[str] = (),
    digits: int = MIN_DIGITS,
    seed: int = 0,
    repair: bool = True,
    notation: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> AuditResults:
    """Judge claim files, documents, folders of documents, or a list of claims. `only` holds patterns for ids."""
    title, parts = load(claims, notation)
    chosen = [part for part in parts if not only or any(_matches(name, only) for name in part.ids)]
    if not chosen:
        raise InputError(f"no claim's id matches {' or '.join(only)}")
    settings = checked(Settings(digits, repair))
    task = partial(judge_part, seed=seed, settings=settings)
    judged = run_tasks(task, chosen, jobs=jobs, executor=executor, progress=progress)
    found = {name: result for own, _ in judged for name, result in own.items() if not only or _matches(name, only)}
    notes = tuple(note for _, own_notes in judged for note in own_notes)
    documents = sum(not isinstance(part.content, ClaimTable) for part in chosen)
    return msgspec.structs.replace(results_of(title, found, seed, settings), documents=documents, notes=notes)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def judge_part(part: Part, seed: int, settings: Settings) -> tuple[dict[str, ClaimResult], list[str]]:
    """The results by id, and any notes on the whole."""
    if isinstance(part.content, ClaimTable):
        return {part.ids[0]: judge(part.content, seed, settings)}, []
    from conjcheck.audit.documents.run import judge_document

    return judge_document(part.content, seed, settings)


def results_of(title: str, claims: dict[str, ClaimResult], seed: int, settings: Settings) -> AuditResults:
    versions = {"conjcheck": __version__, "python-flint": version("python-flint")}
    return AuditResults(title=title, versions=versions, seed=seed, settings=settings, claims=claims)


def check_claim(
    holds: str, *, digits: int = MIN_DIGITS, seed: int = 0, repair: bool = True, **fields: Any
) -> ClaimResult:
    """Judge one formula. `fields` are the other keys of a claim: for_all, let, assume, model and so on."""
    return judge(entries([{"holds": holds, **fields}])[0], seed, checked(Settings(digits, repair)))


def load(claims: Claims, notation: str | os.PathLike[str] | None = None) -> tuple[str, list[Part]]:
    """The title of an audit, and its parts. Beside other files, a claim file's ids start with its path."""
    given: Any = [claims] if isinstance(claims, str | os.PathLike) else claims
    if not given or not all(isinstance(one, str | os.PathLike) for one in given):
        return "", [Part((entry.id,), entry) for entry in entries(given)]
    paths = list(dict.fromkeys(map(Path, given)))
    documents = [path for path in paths if path.is_dir() or path.suffix.lower() in DOCUMENT_SUFFIXES]
    title, parts = ", ".join(path.resolve().name for path in paths), []
    for path in paths:
        if path not in documents:
            own_title, found = read_file(path)
            title, prefix = (title, f"{path.as_posix()}:") if len(paths) > 1 else (own_title, "")
            parts += [Part((prefix + entry.id,), entry) for entry in found]
    if documents:
        from conjcheck.audit.documents.run import ids_of, load_documents

        parts += [Part(ids_of(one), one) for one in load_documents(documents, Path(notation) if notation else None)]
    elif notation:
        raise InputError("a notation file goes with documents, not with claims")
    return title, parts


def checked(settings: Settings) -> Settings:
    if type(settings.digits) is not int or not MIN_DIGITS <= settings.digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from {MIN_DIGITS} to {MAX_DIGITS}, got {settings.digits!r}")
    return settings


def judge(entry: ClaimTable, seed: int, settings: Settings) -> ClaimResult:
    """One claim's verdict. It depends on the seed, and not on the other claims."""
    expected = entry.table.get("expect", "holds")
    result = ClaimResult(verdict="ill-formed")
    with judging(seed, settings.digits) as context:
        try:
            if is_latex((claim := entry.claim()).holds):
                result = _of_latex(claim, seed, settings)
            else:
                reading = read(claim)
                result = msgspec.structs.replace(result, formula=formula(reading.holds), given=reading.given())
                result = _with_verdict(result, Problem(reading, variations), context, settings)
        except Malformed as error:
            result = msgspec.structs.replace(result, error=_mistake(error, entry))
    return msgspec.structs.replace(
        result,
        source=str(entry.table.get("source", "")),
        note=str(entry.table.get("note", "")),
        expected=expected if expected in get_args(Verdict) else "holds",
    )


def _of_latex(claim: Claim, seed: int, settings: Settings) -> ClaimResult:
    """Each step of a chain must hold, under one of its readings."""
    from conjcheck.audit.documents.formulas import latex_steps
    from conjcheck.audit.documents.verdicts.results import of_readings

    def judged(own: Claim) -> ClaimResult:
        return judge(entries([own])[0], seed, settings)

    results = [of_readings(readings, judged) for readings in latex_steps(claim)]
    return next((one for verdict in _WORST_FIRST for one in results if one.verdict == verdict), results[-1])


def _with_verdict(result: ClaimResult, problem: Problem, context: Context, settings: Settings) -> ClaimResult:
    finding = decide(problem, context)
    if finding.failure:
        failure = diagnosis.rounded(problem, finding.failure, context)
        return msgspec.structs.replace(
            result,
            verdict="refuted",
            reason=failure[1].reason,
            counterexample=diagnosis.counterexample(problem, failure),
            region=diagnosis.region(problem, failure, context) if settings.repair else "",
            repair=diagnosis.repair(problem, failure, context) if settings.repair else None,
        )
    if finding.doubts:
        return msgspec.structs.replace(result, verdict="undecided", points=finding.points, reason=finding.doubts[0])
    count = len(finding.left_out)
    remark = f"{count} more point{'s were' if count > 1 else ' was'} left out: {finding.left_out[0]}" if count else ""
    has_equality = any(part.op not in ("<", ">", "!=", "~=") for part in problem.reading.holds.conjuncts())
    digits = finding.digits if has_equality else 0
    return msgspec.structs.replace(result, verdict="holds", points=finding.points, digits=digits, reason=remark)


def _mistake(error: Malformed, entry: ClaimTable) -> Mistake:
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
