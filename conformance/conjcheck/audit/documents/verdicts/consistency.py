"""What the steps of a document show about one another."""

import re
from collections import defaultdict
from collections.abc import Hashable

from conjcheck.audit.documents.context.facts import CLAIM, Facts, Law, Step
from conjcheck.audit.documents.context.scope import Scope
from conjcheck.audit.documents.context.vocabulary import has_operator
from conjcheck.audit.documents.printed.tree import symbols_in
from conjcheck.audit.documents.translation.readings import Reading
from conjcheck.audit.documents.translation.state import Doubt
from conjcheck.audit.documents.verdicts.checker import Checker
from conjcheck.audit.documents.verdicts.steps import StepFinding, false_throughout

_INDICES = {"i", "j"}
_MAJORITY = 2  # a convention is the text's own if it is needed by this many times the formulas that need another


def _letters(step: Step) -> set[str]:
    return {one.core.text for side in (step.earlier[0], step.right) for one in symbols_in(side)} - _INDICES


def _may_be_premise(finding: StepFinding) -> bool:
    """Whether an equation that is no identity may be one that later steps rest on."""
    step = finding.step
    if step.link.sign not in ("=", ":=") or step.not_a_claim or step.mood == "restated":
        return False
    is_stated = step.mood == "supposed" or step.at.piece.kind == "inline"
    return not step.signs and (finding.kind == "doubtful" or (finding.kind == "unread" and is_stated))


def excuse_consequences(facts: Facts, findings: list[StepFinding]) -> None:
    """A false step may follow from an earlier equation between its symbols, such as one that a sum is 1."""
    premises = [finding.step for finding in findings if _may_be_premise(finding)]
    for finding in findings:
        step, reading = finding.step, finding.reading
        if finding.kind != "false" or not reading or facts.remarks.get(step.at.order) == CLAIM:
            continue
        is_equation = not step.signs and not reading.is_about_model and step.mood != "restated"
        is_bare = is_equation and not (has_operator(step.earlier[0]) or has_operator(step.right))
        for premise in premises:
            is_before = premise.at.order <= step.at.order or premise.at.sentence is step.at.sentence
            if not is_before or premise.at.block.section != step.at.block.section or premise.chain == step.chain:
                continue
            letters = _letters(premise)
            is_related = letters and letters <= reading.letters | _letters(step)
            if is_related or (is_bare and premise.at.block is step.at.block and letters & reading.letters):
                line = premise.at.piece.line + premise.link.line
                finding.doubt(Doubt(f"may follow from the equation on line {line}", CLAIM))
                break


def _meaning(reading: Reading, notation: str) -> str:
    return next((name for own, name, _ in reading.conventions if own == notation), "")


def needed_conventions(finding: StepFinding, checker: Checker) -> dict[tuple[str, Law | None], set[str]]:
    """For each notation whose convention matters to a step that holds, those under which it does."""
    needed = {}
    for notation, _, law in finding.reading.conventions if finding.reading and finding.kind == "holds" else ():
        tried = {_meaning(one, notation) for one in finding.readings} - {""}
        true = {
            _meaning(one, notation) for one in finding.readings if not checker.survey(one.claim, brief=True).failures
        }
        if tried - true:
            needed[notation, law] = true
    return needed


def settle_conventions(facts: Facts, findings: list[StepFinding], checker: Checker) -> list[str]:
    """Returns a note on each notation that is needed with two meanings. One statement cannot have both."""
    needs: dict[str, dict[Hashable, list[tuple[StepFinding, set[str]]]]] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        for (notation, law), true in needed_conventions(finding, checker).items():
            needs[notation][law or finding.step.at.block.section].append((finding, true))
    notes = []
    for notation, groups in needs.items():
        every = [pair for group in groups.values() for pair in group]
        if shared := set.intersection(*(true for _, true in every)):
            _prefer(findings, notation, shared, checker)
            continue
        firsts = {min(true): finding.step.at.piece for finding, true in reversed(every)}
        places = [f"{name} at {piece.file}:{piece.line}" for name, piece in sorted(firsts.items())]
        notes.append(f"The notation for {notation} is used with two conventions: {', and '.join(places)}")
        for group in groups.values():
            if not set.intersection(*(true for _, true in group)):
                _settle(facts, notation, group, checker)
    return notes


def _prefer(findings: list[StepFinding], notation: str, meanings: set[str], checker: Checker) -> None:
    """A step that is false under every convention is shown under the one that the rest of the text has."""
    for finding in findings:
        reading = next(
            (one for one in finding.readings if _meaning(one, notation) in meanings and not one.doubts), None
        )
        if finding.kind == "false" and reading:
            own = false_throughout(finding.step, reading, checker, is_shown=True)
            finding.reading, finding.failure = (
                (own.reading, own.failure) if own.failure else (finding.reading, finding.failure)
            )


def _settle(facts: Facts, notation: str, group: list[tuple[StepFinding, set[str]]], checker: Checker) -> None:
    support: dict[str, set[str]] = defaultdict(set)
    for finding, true in group:
        for name in true:
            support[name].add(finding.reading.claim.holds if finding.reading else "")
    usual = max(sorted(support), key=lambda name: len(support[name]))
    dissent = {finding.reading.claim.holds for finding, true in group if usual not in true and finding.reading}
    is_clear = len(support[usual]) >= _MAJORITY * len(dissent)
    for finding, true in group:
        if is_clear and usual in true:
            continue
        own, step = min(true), finding.step
        other = usual if usual not in true else min(support.keys() - true)
        reason = f"it holds only if {notation} means {own}, while other steps need {other}"
        finding.kind, finding.why = "doubtful", Doubt(reason, f"{notation}: {usual}")
        rivals = [one for one in finding.readings if _meaning(one, notation) == usual]
        is_spoken_of = re.search(own.split()[-1], Scope(facts, step.at).section_words, re.IGNORECASE)
        if is_clear and rivals and not is_spoken_of and not any(one.doubts for one in rivals):
            results = [false_throughout(step, one, checker, is_shown=True) for one in rivals]
            if all(one.kind == "false" for one in results):
                finding.kind, finding.reading, finding.failure = "false", rivals[0], results[0].failure
                finding.why = Doubt(reason)
