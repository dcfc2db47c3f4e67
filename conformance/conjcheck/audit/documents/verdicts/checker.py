"""What a document asks of the checker of claims."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

import msgspec

from conjcheck.audit.claims import Claim
from conjcheck.audit.context import Context
from conjcheck.audit.evaluation.reading import read
from conjcheck.audit.repair import diagnosis
from conjcheck.audit.results import ClaimResult, Settings
from conjcheck.audit.search.decide import decide
from conjcheck.audit.search.outcomes import Failure, judging, outcome_at
from conjcheck.audit.search.points import Recipe, Sampler, variations
from conjcheck.audit.search.problem import Problem
from conjcheck.audit.search.regimes import GENERIC, MIXED, Regime
from conjcheck.audit.syntax import Malformed, Node, call, number
from conjcheck.audit.syntax.typeset import formula
from conjcheck.audit.values import Env, axes
from conjref.errors import NotCertified
from conjref.symbolic.numbers import as_whole

# The points of a brief survey and of a full one: their magnitudes, a length and a dimension.
# Sizes of 1 hide many errors, and are left out.
_BRIEF_SURVEY = ((GENERIC, 3, 2), (MIXED, 2, 3))
_FULL_SURVEY = (
    *_BRIEF_SURVEY,
    *((regime, 3, 2) for regime in (Regime((-1,)), Regime((1,)), MIXED, GENERIC, MIXED, MIXED)),
)
_HUGE = "1e20"
_WORK_AT_POINT = 3_000_000
_NARROWER_SETS = ("positive", "probability", "positive_count", "negative")


@dataclass
class Survey:
    """What was seen at a few ordinary points."""

    agrees: int = 0
    coincidences: int = 0  # agreements that say little, as where a count is 0
    failures: list[Failure] = field(default_factory=list)  # where both sides have finite values
    one_sided: list[Failure] = field(default_factory=list)  # where one has none, or is infinite
    obstacle: str = ""  # why it could not be worked out

    @property
    def looks_true(self) -> bool:
        return not self.failures and not self.one_sided and not self.obstacle


def _is_special(problem: Problem, env: Env, context: Context) -> bool:
    """Whether a wrong term may vanish here, or be lost beside a huge one."""
    is_huge = Node(">", (call("abs", problem.reading.holds.args[0]), number(_HUGE)))
    with suppress(Malformed):
        if outcome_at(Problem(replace(problem.reading, holds=is_huge), variations), env, context).kind == "agrees":
            return True
    values = [env[symbol.slot] for symbol in problem.symbols if not symbol.size and not symbol.given]
    whole = [count for value in values if axes(value) == 0 and (count := as_whole(value)) is not None]
    return len(set(whole)) < len(whole) or not {0, 1}.isdisjoint(whole)


class Checker:
    """Remembers its answers, since a text repeats its formulas."""

    def __init__(self, seed: int, settings: Settings) -> None:
        self._seed, self._settings = seed, settings
        self._surveys: dict[tuple[str, bool], Survey] = {}
        self._decided: dict[str, tuple[ClaimResult, Failure | None]] = {}

    @contextmanager
    def _problem(self, claim: Claim) -> Iterator[tuple[Problem, Context]]:
        with judging(self._seed, self._settings.digits) as context:
            yield Problem(read(claim), variations), context

    def survey(self, claim: Claim, *, brief: bool) -> Survey:
        if (key := (repr(claim), brief)) not in self._surveys:
            self._surveys[key] = found = Survey()
            try:
                with self._problem(claim) as (problem, context):
                    self._look(problem, context, found, _BRIEF_SURVEY if brief else _FULL_SURVEY)
            except (Malformed, NotCertified) as error:
                found.obstacle = str(error)
        return self._surveys[key]

    def _look(
        self, problem: Problem, context: Context, found: Survey, places: tuple[tuple[Regime, int, int], ...]
    ) -> None:
        sampler = Sampler(problem)
        for position, (regime, length, dimension) in enumerate(places if problem.symbols else places[:1]):
            if (env := sampler.point(Recipe(f"{self._seed} survey {position}", regime, length, dimension))) is None:
                continue
            outcome = outcome_at(problem, env, context, _WORK_AT_POINT, thorough=position == 0)
            found.agrees += outcome.kind == "agrees"
            found.coincidences += (
                places is _FULL_SURVEY and outcome.kind == "agrees" and _is_special(problem, env, context)
            )
            if outcome.kind == "differs" and outcome.gap:
                has_values = not outcome.reason and outcome.gap.has_values
                (found.failures if has_values else found.one_sided).append((env, outcome))
            elif outcome.kind == "unknown" and position == 0:
                found.obstacle = outcome.reason
                return

    def decided(self, claim: Claim) -> tuple[ClaimResult, Failure | None]:
        """`holds` or `undecided`, or else a point where it fails."""
        if (key := repr(claim)) not in self._decided:
            try:
                with self._problem(claim) as (problem, context):
                    finding = decide(problem, context, brief=True)
                    is_exact = problem.reading.holds.op in ("==", "∝")
                result = msgspec.structs.replace(
                    self.as_understood(claim),
                    verdict="holds" if finding.holds else "undecided",
                    points=finding.points,
                    digits=finding.digits * is_exact,
                    reason=finding.doubts[0] if finding.doubts else "",
                )
                self._decided[key] = result, finding.failure
            except Malformed as error:
                self._decided[key] = ClaimResult(verdict="undecided", reason=str(error)), None
        return self._decided[key]

    def holds(self, claim: Claim) -> bool:
        return self.survey(claim, brief=True).looks_true and self.decided(claim)[0].verdict == "holds"

    def as_understood(self, claim: Claim) -> ClaimResult:
        with suppress(Malformed):
            reading = read(claim)
            return ClaimResult(verdict="skipped", formula=formula(reading.holds), given=reading.given())
        return ClaimResult(verdict="skipped")

    def region(self, claim: Claim, failure: Failure) -> str:
        """Where a claim that fails at one point does hold, if a simple condition says so."""
        with self._problem(claim) as (problem, context):
            return diagnosis.region(problem, failure, context)

    def narrower_truth(self, claim: Claim, guessed: tuple[str, ...], distant: tuple[str, ...]) -> str:
        """A condition under which a claim is true somewhere: on sets that were guessed, or on distant assumptions."""
        scalars = [name for name in guessed if claim.for_all[name] in ("real", "positive")]
        variants = {
            f"{', '.join(scalars)} in {kind}": msgspec.structs.replace(
                claim, for_all={**claim.for_all, **dict.fromkeys(scalars, kind)}
            )
            for kind in (_NARROWER_SETS if scalars else ())
        }
        if distant:
            near = [one for one in claim.assume if one not in distant]
            variants[f"not {' and '.join(distant)}"] = msgspec.structs.replace(claim, assume=near)
        for condition, variant in variants.items():
            brief = self.survey(variant, brief=True)
            if brief.agrees and (found := self.survey(variant, brief=False)).agrees > found.coincidences:
                return condition
        return ""

    def refuted(self, claim: Claim, failure: Failure) -> ClaimResult:
        with self._problem(claim) as (problem, context):
            failure = diagnosis.rounded(problem, failure, context)
            counterexample = diagnosis.counterexample(problem, failure)
            repair = diagnosis.repair(problem, failure, context) if self._settings.repair else None
        understood = self.as_understood(claim)
        return msgspec.structs.replace(understood, verdict="refuted", counterexample=counterexample, repair=repair)
