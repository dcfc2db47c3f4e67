"""Whether the prose around a false step is understood well enough to refute it.

A theorem or a proof asserts its equations, whatever its words. Elsewhere the words that can qualify a step must all
be plain ones, or else the document's other steps must show that the step was read as it was meant.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from conjcheck.audit.documents.context import cues
from conjcheck.audit.documents.context.facts import CLAIM, Facts, Law, Step
from conjcheck.audit.documents.context.plain_words import qualifying_words, trailing_words, unfamiliar_words
from conjcheck.audit.documents.context.sentences import SLOT, Mention, Sentence
from conjcheck.audit.documents.limits import REACH
from conjcheck.audit.documents.printed.tree import as_latex
from conjcheck.audit.documents.translation.state import Doubt
from conjcheck.audit.documents.verdicts.steps import StepFinding


def excuse_unfamiliar_wording(facts: Facts, findings: list[StepFinding]) -> None:
    confirmed = {law for one in findings if one.kind == "holds" and one.reading for law in one.reading.laws}
    understood = _beside_misprinted_sides(findings) | _beside_true_steps(findings)
    for finding in findings:
        step, reading = finding.step, finding.reading
        is_asserted = step.at.block.is_formal or facts.remarks.get(step.at.order) == CLAIM
        if finding.kind != "false" or not reading or is_asserted or step in understood:
            continue
        laws = [law for law in reading.laws if not law.at.is_comment]
        doubts = [*_of_step(facts, step, laws), *_of_models([law for law in laws if law not in confirmed])]
        if doubts:
            finding.doubt(doubts[0])


def _beside_misprinted_sides(findings: list[StepFinding]) -> set[Step]:
    """The steps before and after a side of a chain that equals neither of its neighbours."""
    return {
        finding.step
        for first, second in pairwise(findings)
        if first.kind == second.kind == "false" and first.step.chain == second.step.chain and not first.step.branch
        for finding in (first, second)
    }


def _beside_true_steps(findings: list[StepFinding]) -> set[Step]:
    """The steps that follow a true one of their chain, or share their display with another equation that is true."""
    true: dict[Mention, list[Step]] = defaultdict(list)
    for finding in findings:
        if finding.kind == "holds":
            true[finding.step.at].append(finding.step)
    steps = (finding.step for finding in findings)
    return {step for step in steps if any(step.signs or other.chain != step.chain for other in true[step.at])}


def _of_step(facts: Facts, step: Step, laws: list[Law]) -> Iterator[Doubt]:
    """The words with which a model was introduced name its subject, and may be used again."""
    at = step.at
    subject = {word for law in laws for word in unfamiliar_words(law.at.before + _description(law.at))}
    own = qualifying_words(at.before, at.after) + unfamiliar_words(at.formula.words)
    for word in (*own, *_earlier_words(facts, step, laws)):
        if word not in subject:
            yield Doubt(f'the word "{word}" near it may change what is meant', CLAIM)


def _earlier_words(facts: Facts, step: Step, laws: list[Law]) -> Iterator[str]:
    """The unfamiliar words before a step's own sentence that may have changed the setting."""
    at = step.at
    stated = max((law.at.sentence.number for law in laws), default=at.block.sentences[0].number - 1)
    first = max(stated + 1, at.sentence.number - REACH)
    since = [one for one in facts.text.sentences[first : at.sentence.number] if one.text.strip()]
    for sentence in since:
        if cues.TURNING.search(sentence.text):
            yield from unfamiliar_words(sentence.text)
    if since and not _has_equation(facts, since[-1]):
        describes_symbols = not laws and re.search(SLOT, since[-1].text)
        follows_from_it = describes_symbols or cues.FOLLOWING.search(at.before) or not at.before.strip()
        yield from unfamiliar_words(since[-1].text) if follows_from_it else qualifying_words(since[-1].text, "")
    if any(law.at.block.chapter != at.block.chapter for law in laws):
        yield from unfamiliar_words(at.block.title)


def _has_equation(facts: Facts, sentence: Sentence) -> bool:
    mentions = [facts.text.mentions[int(order)] for order in re.findall(SLOT, sentence.text)]
    return any(set(clause.signs) - {"in"} for mention in mentions for clause in mention.formula.clauses)


def _description(at: Mention) -> str:
    """The "be the number of defects" that follows a model."""
    found = cues.DESCRIBING.match(at.after)
    return found[0] if found else ""


def _of_models(laws: list[Law]) -> Iterator[Doubt]:
    """What follows a model in its sentence may qualify it, as "restricted to be positive" does."""
    for law in laws:
        qualifier = law.at.after.removeprefix(_description(law.at))
        for word in (*trailing_words(qualifier), *cues.QUALIFYING.findall(qualifier)):
            spelt = as_latex(law.variables[0])
            yield Doubt(f'the word "{word}" may qualify the distribution of {spelt}, and no step confirms it', CLAIM)
