"""What checking one operation showed, and its record in the results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from conjcheck.harness.adapter.errors import describe_own
from conjcheck.harness.checks.findings import (
    Finding,
    axes_and_coordinates,
    declined_in,
    failure_of,
    most_serious,
    row_of,
    to_show,
)
from conjcheck.harness.diagnosis.causes import breaking_points, looks_like
from conjcheck.harness.diagnosis.curves import curve_of
from conjcheck.harness.diagnosis.remedies import remedy_for
from conjcheck.harness.diagnosis.shrinking import shrunk
from conjcheck.harness.examiner import Examiner, Outcome
from conjcheck.harness.results import GENERATED, OperationResult, Verdict, at_least, worst
from conjref.errors import Refuted

_KEPT = 4_096  # cases of a sweep that did not fail


@dataclass(frozen=True)
class Tally:
    judged: int = 0
    right: int = 0  # among those judged
    declined: int = 0  # by the library

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Tally":
        judged = [outcome for outcome in outcomes if outcome.checked]
        declined = sum(outcome.judgement is None and not outcome.reply.unasked for outcome in outcomes)
        return cls(len(judged), sum(not outcome.failed for outcome in judged), declined)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.judged + other.judged, self.right + other.right, self.declined + other.declined)


@dataclass
class Evidence:
    """The outcomes of one operation, as they are gathered."""

    fixed: list[Outcome]  # of the cases that do not depend on the seed
    broken: list[Outcome] = field(default_factory=list)  # the first failure of each check that has one
    checks: list[str] = field(default_factory=list)  # that had something to compare
    alone: bool = False  # one case or check was asked for
    swept: list[Outcome] = field(default_factory=list)  # every failure, and the first of the rest
    tally: Tally = field(default_factory=Tally)  # of the whole sweep
    drawn: int = 0  # cases of the sweep, asked or not
    thinned: bool = False
    searched: list[Outcome] = field(default_factory=list)  # failures
    examples: int = 0

    def add_swept(self, outcomes: Sequence[Outcome]) -> None:
        self.tally += Tally.of(outcomes)
        room = _KEPT - len(self.swept)
        self.swept += [o for i, o in enumerate(outcomes) if i < room or at_least(o.verdict, "fragile")]

    @property
    def outcomes(self) -> list[Outcome]:
        return [*self.fixed, *self.broken, *self.swept, *self.searched]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if at_least(outcome.verdict, "fragile")]

    @property
    def needs_regions(self) -> bool:
        """Whether anything failed that another seed could meet again elsewhere."""
        return any(outcome.failed or outcome.name.startswith(GENERATED) for outcome in self.failures)

    @property
    def has_losses(self) -> bool:
        return any(outcome.reply.kind == "lost" for outcome in self.outcomes)


def record_of(
    examiner: Examiner,
    evidence: Evidence,
    available: int,
    command: Sequence[str],
    new_in: Callable[[OperationResult], list[str]],
) -> OperationResult:
    """`command` starts the line that reproduces a failure. `new_in` names those that a baseline does not excuse."""
    result = _counted(examiner, evidence, available)
    failures = most_serious(evidence.failures)
    if not failures:
        return result
    shown = to_show(failures, set(new_in(result)), evidence.checks)
    names = {finding.outcome.name for finding in shown}
    result = replace(
        result,
        failures=tuple(failure_of(examiner, finding, command) for finding in shown),
        cases=(*result.cases, *(row for row in result.generated if row.case in names)),
    )
    try:
        return _explained(result, examiner, evidence, shown, command)
    except Refuted:
        raise
    except Exception as error:  # the verdict stands without its explanation
        return replace(result, fault=f"the failure has no explanation, since {describe_own(error)}")


def _explained(
    result: OperationResult, examiner: Examiner, evidence: Evidence, shown: list[Finding], command: Sequence[str]
) -> OperationResult:
    """With a simpler first example, the likely cause, a remedy, the breaking points and a curve."""
    op, dtype, first = examiner.op, examiner.capability.dtype, shown[0].outcome
    is_formula = first.verdict in ("wrong", "error") and first.name not in evidence.checks and not op.is_random
    is_swept = first.name.startswith("sweep") and not (op.is_random or evidence.alone)
    is_fixture = not first.name.startswith(GENERATED)
    # Shrinking could carry a new failure into a known one's region. Hypothesis has shrunk what the search found.
    if (is_swept or (is_formula and is_fixture)) and not shown[0].new:
        shown = [shown[0]._replace(outcome=shrunk(examiner, first)), *shown[1:]]
        result = replace(result, failures=(failure_of(examiner, shown[0], command), *result.failures[1:]))
    loses_digits = not evidence.alone and not any(o.failed and o.case.kind == "benign" for o in evidence.fixed)
    answers = [finding.outcome for finding in shown if finding.alike and finding.outcome.name not in evidence.checks]
    remedies = (remedy_for(op, outcome, dtype) for outcome in answers)
    bar: Verdict = "inaccurate" if at_least(result.verdict, "inaccurate") else "fragile"
    return replace(
        result,
        looks_like=looks_like(op, most_serious(evidence.failures), dtype) if is_formula else "",
        remedy=next(filter(None, remedies), "") if _is_right_formula(evidence) else "",
        breaking_points=breaking_points(evidence.fixed, bar) if loses_digits else (),
        curve=curve_of(examiner, shown[0].outcome) if is_formula and first.verdict == "wrong" else None,
    )


def _is_right_formula(evidence: Evidence) -> bool:
    """A wrong formula fails on most benign inputs. An unstable one may fail on a few."""
    benign = [outcome.failed for outcome in evidence.fixed if outcome.case.kind == "benign"]
    return 2 * sum(benign) <= len(benign)


def _counted(examiner: Examiner, evidence: Evidence, available: int) -> OperationResult:
    """The record without its explanations."""
    capability, outcomes = examiner.capability, evidence.outcomes
    benign = [outcome for outcome in evidence.fixed if outcome.case.kind == "benign"]
    everyday = Tally.of(benign) + evidence.tally
    # A user's own set may have no benign case, and then any other will do.
    deciding = everyday if benign or evidence.drawn else Tally.of(evidence.fixed)
    verdict = worst(outcome.verdict for outcome in outcomes)
    is_failing = at_least(verdict, "inaccurate")
    declines_most = deciding.declined > deciding.judged or not (deciding.judged or is_failing)
    if declines_most and not (is_failing or evidence.alone):
        verdict = "unsupported"
    listed = len(evidence.fixed) + len(evidence.broken)
    if evidence.needs_regions:
        kept = outcomes[:listed] + [outcome for outcome in outcomes[listed:] if outcome.checked]
        axes, coordinates = axes_and_coordinates(examiner.op, kept)
        rows = list(map(row_of, kept, coordinates))
    else:
        axes, rows = (), list(map(row_of, outcomes[:listed]))
    nothing = {"no benign case suits it": 1} if verdict == "unsupported" else {}
    return OperationResult(
        verdict=verdict,
        gate="ok",
        checked=sum(outcome.checked for outcome in evidence.fixed),
        available=max(available, len(evidence.fixed)),
        benign=sum(outcome.checked for outcome in benign),
        benign_agree=sum(outcome.agreed for outcome in benign),
        examples=evidence.examples,
        swept=evidence.tally.judged,
        thinned=evidence.thinned,
        everyday=everyday.judged + everyday.declined,
        everyday_right=everyday.right,
        declines_most=declines_most and not evidence.alone,
        random=examiner.op.is_random or bool(capability.draws),
        checks=tuple(evidence.checks),
        tolerance=capability.tolerance or None,
        accepts=dict(capability.accepts.declared),
        promises=capability.promises,
        draws=capability.draws,
        declined=declined_in(evidence.fixed + evidence.swept) or nothing,
        cases=tuple(rows[:listed]),
        axes=axes,
        generated=tuple(rows[listed:]),
    )
