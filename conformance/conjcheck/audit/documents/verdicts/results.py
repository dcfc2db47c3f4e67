"""A document's steps, each with its id and its result."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import msgspec

from conjcheck.audit.claims import Claim
from conjcheck.audit.documents.context.facts import Facts, Step
from conjcheck.audit.documents.printed.tree import as_latex as printed_latex
from conjcheck.audit.documents.translation.readings import Reading
from conjcheck.audit.documents.verdicts import consistency, wording
from conjcheck.audit.documents.verdicts.checker import Checker
from conjcheck.audit.documents.verdicts.latex import as_latex
from conjcheck.audit.documents.verdicts.steps import StepFinding, examine
from conjcheck.audit.evaluation.reading import read
from conjcheck.audit.results import ClaimResult, Location, Repair, Settings
from conjcheck.audit.syntax import Malformed


class Judged(NamedTuple):
    claims: dict[str, ClaimResult]
    notes: list[str]


def location(step: Step) -> Location:
    piece = step.at.piece
    return Location(piece.file, piece.line + step.link.line, step.link.label or piece.label, piece.cell)


def step_ids(facts: Facts) -> list[str]:
    """The file, then the label or else the line, then the step if there are several."""
    stems = [f"{step.at.piece.file}:{location(step).label or step.at.piece.line}" for step in facts.steps]
    totals, counted = Counter(stems), Counter[str]()
    ids = []
    for stem in stems:
        counted[stem] += 1
        ids.append(f"{stem}/{counted[stem]}" if totals[stem] > 1 else stem)
    return ids


def judge_steps(facts: Facts, seed: int, settings: Settings) -> Judged:
    checker = Checker(seed, settings)
    findings = [examine(facts, step, checker) for step in facts.steps]
    notes = consistency.settle_conventions(facts, findings, checker)
    consistency.excuse_consequences(facts, findings)
    wording.excuse_unfamiliar_wording(facts, findings)
    claims: dict[str, ClaimResult] = {}
    breaks: dict[int, str] = {}
    for name, finding in zip(step_ids(facts), findings, strict=True):
        result, remarks = _result(finding, checker), _remarks(finding, checker)
        step = finding.step
        if (
            finding.kind == "false"
            and sum(one.chain == step.chain and not one.branch for one in facts.steps_of(step.at)) > 1
        ):
            first = breaks.setdefault(step.chain, name)
            remarks.insert(
                0,
                "this is the first step of its chain that breaks"
                if first == name
                else f"the chain first breaks at {first}",
            )
        claims[name] = msgspec.structs.replace(
            result, location=location(step), reason="; ".join(remarks), remedy=finding.why.remedy
        )
    return Judged(claims, notes)


def _result(finding: StepFinding, checker: Checker) -> ClaimResult:
    reading = finding.reading
    if reading is None:
        return ClaimResult(verdict="skipped")
    if finding.kind == "holds":
        return checker.decided(reading.claim)[0]
    if finding.kind != "false":
        return checker.as_understood(reading.claim)
    assert finding.failure
    result = checker.refuted(reading.claim, finding.failure)
    return msgspec.structs.replace(result, repair=result.repair and _in_latex(result.repair, reading))


def of_readings(readings: list[Reading], judge: Callable[[Claim], ClaimResult]) -> ClaimResult:
    """Of a formula that its author calls a claim: it holds if a reading does, and is refuted if all are."""
    results = []
    for reading in [one for one in readings if not one.provisos] or readings:
        results.append(judge(reading.claim))
        if results[-1].verdict == "holds":
            remarks = [
                f"it was read with the convention {notation}: {name}" for notation, name, _ in reading.conventions
            ]
            return msgspec.structs.replace(results[-1], reason="; ".join(filter(None, [*remarks, results[-1].reason])))
    first = next((one for one in results if one.verdict != "refuted"), results[0])
    return msgspec.structs.replace(first, repair=first.repair and _in_latex(first.repair, readings[0]))


def _in_latex(repair: Repair, reading: Reading) -> Repair:
    """A side that the repair leaves alone, and that is a quantity, keeps its printed form."""
    spellings = dict(reading.spellings)
    with suppress(Malformed):
        before = read(reading.claim).holds
        after = read(msgspec.structs.replace(reading.claim, holds=repair.formula.text)).holds
        latex = as_latex(after, spellings)
        if after.args[0] == before.args[0] and reading.left:
            latex = reading.left + latex.removeprefix(as_latex(after.args[0], spellings))
        return msgspec.structs.replace(repair, latex=latex)
    return repair


def _remarks(finding: StepFinding, checker: Checker) -> list[str]:
    remarks = [finding.why.reason] if finding.why.reason else []
    for (notation, _), true in consistency.needed_conventions(finding, checker).items():
        remarks.append(f"it holds under the convention {notation}: {' or '.join(sorted(true))}")
    if finding.kind == "false" and not finding.why.reason and len(finding.readings) > 1:
        remarks.append(f"it is false under each of its {len(finding.readings)} readings")
    if finding.kind in ("holds", "false") and finding.sides_back:
        remarks.append("it was compared with an earlier side of its chain, since the last could not be worked out")
    if finding.kind in ("holds", "false") and finding.step.mood == "restated":
        remarks.append(f"it was compared with the last formula for {printed_latex(finding.step.earlier[-1])}")
    return remarks
