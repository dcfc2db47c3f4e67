"""One step under all its readings. It holds if one of them does, and is false only if all of them are."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from conjcheck.audit.documents.context import cues
from conjcheck.audit.documents.context.facts import CLAIM, SKIP, Facts, Step
from conjcheck.audit.documents.context.scope import Scope
from conjcheck.audit.documents.context.statements import ORDERINGS
from conjcheck.audit.documents.printed.tree import Printed, Unreadable
from conjcheck.audit.documents.translation.readings import Reading, readings
from conjcheck.audit.documents.translation.state import Doubt
from conjcheck.audit.documents.verdicts.checker import Checker
from conjcheck.audit.documents.verdicts.constants import up_to_a_constant
from conjcheck.audit.documents.verdicts.latex import as_latex
from conjcheck.audit.search.outcomes import Failure
from conjcheck.audit.syntax.parsing import parse

_SIDES_BACK = 3  # how many earlier sides of its chain a step may be compared with, if the nearest cannot be worked out
_MOST_OBSTACLES = 2  # readings that cannot be worked out, after which the others are not tried


@dataclass
class StepFinding:
    """`unread` and `doubtful` both come out as skipped: the second was seen to be false as it was read."""

    step: Step
    kind: Literal["holds", "false", "doubtful", "unread"]
    reading: Reading | None = None
    why: Doubt = field(default_factory=lambda: Doubt(""))
    failure: Failure | None = None
    readings: list[Reading] = field(default_factory=list)
    sides_back: int = 0  # how many sides of its chain were passed over

    def doubt(self, why: Doubt) -> None:
        """The step is false as it was read, and is skipped for this reason."""
        self.kind, self.why = "doubtful", Doubt(f"it is no identity as it was read, but {why.reason}", why.remedy)


def examine(facts: Facts, step: Step, checker: Checker) -> StepFinding:
    if step.not_a_claim:
        return StepFinding(step, "unread", why=Doubt(f"it is {step.not_a_claim}, not a claim"))
    if facts.remarks.get(step.at.order) == SKIP:
        return StepFinding(step, "unread", why=Doubt("a comment says to skip it"))
    scope, first = Scope(facts, step.at, step.row), None
    for back, left in enumerate(step.earlier[: 1 if step.mood == "restated" else _SIDES_BACK]):
        signs = {step.link.sign, *step.signs[:back]} - {"=", ":="}
        if len(signs) > 1 or (back and step.link.sign in ORDERINGS):
            break
        mood = step.mood if back < len(step.signs) or not back else _mood_of_chain(facts, step)
        own = replace(step, signs=step.signs[back:], mood=mood)
        finding = _Comparison(scope, own, left, signs.pop() if signs else "=", checker).finding()
        finding.step, finding.sides_back = step, back
        if finding.kind != "unread":
            return finding
        first = first or finding
    assert first
    return first


def _mood_of_chain(facts: Facts, step: Step) -> Literal["asserted", "supposed"]:
    starts = (other for other in facts.steps_of(step.at) if other.chain == step.chain and not other.signs)
    return "asserted" if any(other.mood == "asserted" for other in starts) else "supposed"


class _Comparison:
    def __init__(self, scope: Scope, step: Step, left: Printed, sign: str, checker: Checker) -> None:
        self._scope, self._step, self._left, self._sign, self._checker = scope, step, left, sign, checker

    def _readings(self, *, with_settings: bool) -> list[Reading]:
        return readings(self._scope, self._step, self._left, self._sign, with_settings=with_settings)

    def finding(self) -> StepFinding:
        """A step is first read in general, and then with the special values that the text has set."""
        try:
            general = self._readings(with_settings=False)
        except Unreadable as error:
            return StepFinding(self._step, "unread", why=Doubt(str(error), error.remedy))
        if found := self._holding([one for one in general if not one.provisos], general):
            return found
        special = general
        with suppress(Unreadable):
            special = self._readings(with_settings=True)
        every = list({repr(one.claim): one for one in (*general, *special)}.values())
        if found := self._holding(sorted(every, key=lambda one: bool(one.provisos)), special):
            return found
        clear = ([one for one in own if one.is_sure] for own in (general, special))
        return self._failing(next(filter(None, clear), general), every)

    def _holding(self, candidates: list[Reading], among: list[Reading]) -> StepFinding | None:
        obstacles = 0
        for reading in candidates:
            brief = self._checker.survey(reading.claim, brief=True)
            if (obstacles := obstacles + bool(brief.obstacle)) == _MOST_OBSTACLES:
                break
            if self._checker.holds(reading.claim):
                if reading.provisos:
                    reason, remedy = reading.provisos[0]
                    return StepFinding(self._step, "unread", reading, Doubt(f"it holds only if {reason}", remedy))
                return StepFinding(self._step, "holds", reading, readings=among)
        return None

    def _failing(self, shown: list[Reading], every: list[Reading]) -> StepFinding:
        """No reading holds. `shown` are the likeliest readings, and a doubt about any of them skips the step."""
        step, checker = self._step, self._checker
        for reading in shown:
            brief = checker.survey(reading.claim, brief=True)
            result, failure = checker.decided(reading.claim) if brief.looks_true else (None, None)
            if brief.obstacle or (result and not failure):
                reason = brief.obstacle or (result.reason if result else "")
                return StepFinding(step, "unread", reading, Doubt(f"it could not be worked out: {reason}"))
        if doubts := [doubt for reading in shown for doubt in (*reading.doubts, *reading.provisos)]:
            return _doubtful(step, shown[0], doubts[0])
        is_claimed = self._scope.facts.remarks.get(step.at.order) == CLAIM
        is_called_density = bool(cues.DENSITY.search(step.at.before)) or step.at.block.is_statement
        for reading in () if is_claimed else shown:
            if any(map(checker.holds, up_to_a_constant(reading.claim, is_called_density=is_called_density))):
                return _doubtful(step, reading, Doubt("it holds up to a constant", CLAIM))
        for reading in every:
            is_firm = reading in shown or not (reading.doubts or reading.provisos or reading.has_settings)
            if (found := false_throughout(step, reading, checker, is_shown=is_firm)).kind != "false":
                return found
        found = false_throughout(step, shown[0], checker, is_shown=True)
        found.readings = [*shown, *(one for one in every if one not in shown)]
        return found


def _doubtful(step: Step, reading: Reading, why: Doubt) -> StepFinding:
    finding = StepFinding(step, "false", reading)
    finding.doubt(why)
    return finding


def _as_comment(condition: str, reading: Reading) -> str:
    return as_latex(parse(condition), dict(reading.spellings)) if condition else "its condition, such as a > 1"


def false_throughout(step: Step, reading: Reading, checker: Checker, *, is_shown: bool) -> StepFinding:
    """A formula that is true over some region may have a condition that was not found."""
    claim = reading.claim
    survey = checker.survey(claim, brief=False)
    failure = next(iter(survey.failures + survey.one_sided), None)
    if survey.agrees > survey.coincidences or survey.agrees > len(survey.failures):
        failure = failure or checker.decided(claim)[1]
        region = checker.region(claim, failure) if failure else ""
        is_theorem = step.at.block.is_statement and step.at.piece.kind == "display"
        if region or not (step.link.sign in ORDERINGS and is_theorem and survey.failures):
            condition = region.removeprefix("only ").removeprefix("when ")
            where = f"when {condition}, which the text was not seen to assume" if region else "only for some values"
            return StepFinding(step, "doubtful", reading, Doubt(f"it holds {where}", _as_comment(condition, reading)))
    elif not survey.failures and is_shown:
        reason = survey.obstacle or "one side has no finite value at the points that were tried"
        return StepFinding(step, "unread", reading, Doubt(f"it could not be worked out: {reason}"))
    elif condition := checker.narrower_truth(claim, reading.guessed, reading.distant):
        return StepFinding(step, "doubtful", reading, Doubt(f"it may hold for {condition}", _as_comment("", reading)))
    return StepFinding(step, "false", reading, failure=failure)
