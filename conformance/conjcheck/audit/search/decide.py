"""Trying a claim at many points, and what that adds up to."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from conjcheck.audit.context import Context
from conjcheck.audit.limits import MAX_WORK, MAX_WORK_AT_POINT
from conjcheck.audit.search.advice import NO_POINT, NO_VALUE, advice_for
from conjcheck.audit.search.descent import tightest
from conjcheck.audit.search.outcomes import Failure, Outcome, outcome_at
from conjcheck.audit.search.points import Recipe, Sampler, recipes
from conjcheck.audit.search.problem import Problem
from conjcheck.audit.search.regimes import WIDE, Regime
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import Env, shown
from conjref.errors import NotCertified
from conjref.symbolic.work import TooMuchWork

_THOROUGH_POINTS = 2  # that get a second opinion
_MOST_POINTS = 200
_MORE_POINTS = ((400_000, _MOST_POINTS), (2_500_000, 24))  # while the work is under so much, up to so many points
_MOST_DRAWS = 260
_MOST_EMPTY_DRAWS = 40  # before it is concluded that no point meets the assumptions
_EXPENSIVE_WORK, _EXPENSIVE_POINTS = 12_000_000, 4  # past this work, only so many points and the edges are tried
_REMOTE_WORK, _REMOTE_FACTOR = 400_000, 6  # a remote point gets so much, plus so many times the costliest other
_DRAWING_WORK, _DRAWING_WORK_AFTER_A_POINT = 1_500_000, 6_000_000
_DESCENT_STARTS = 30  # points from which to seek where an inequality is tightest
_MOST_DOUBTS = 4
_SPARED_UNKNOWNS = 4  # points that may be left out unworked, beyond one for every two that agree
_LONGEST_PLACE = 200  # characters


@dataclass
class Finding:
    digits: int
    points: int = 0
    failure: Failure | None = None
    doubts: list[str] = field(default_factory=list)  # any of these keeps the claim from holding
    left_out: list[str] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return not self.failure and not self.doubts


def inputs_of(problem: Problem, env: Env) -> dict[str, str]:
    return {slot.rstrip("[]"): shown(env[slot]) for slot in problem.shown}


def _place(problem: Problem, env: Env) -> str:
    place = ", ".join(f"{name} = {value}" for name, value in inputs_of(problem, env).items())
    return f" (at {textwrap.shorten(place, _LONGEST_PLACE, placeholder='...')})" if place else ""


def _drawn(problem: Problem, context: Context, sampler: Sampler, brief: bool) -> Iterator[tuple[Recipe, Env]]:
    """Distinct points, for as long as the work done allows more."""
    meter = context.meter
    first, more = recipes(problem, context.seed)
    start, drawing = meter.done, 0
    seen: set[str] = set()
    for tried, recipe in enumerate(chain(first, more)):
        work = meter.done - start
        affords_more = not brief and any(work < limit and len(seen) < most for limit, most in _MORE_POINTS)
        is_exhausted = tried > _MOST_DRAWS or (tried > _MOST_EMPTY_DRAWS and not seen)
        if (tried >= len(first) and not affords_more) or is_exhausted:
            return
        if tried >= _EXPENSIVE_POINTS and not recipe.pushes and work > _EXPENSIVE_WORK:
            continue
        before = meter.done
        env = sampler.point(recipe)
        drawing += meter.done - before
        if env is not None and (key := repr([env[slot] for slot in problem.shown])) not in seen:
            seen.add(key)
            yield recipe, env
        has_one_point = all(symbol.given for symbol in problem.symbols)
        if has_one_point or drawing > (_DRAWING_WORK_AFTER_A_POINT if seen else _DRAWING_WORK):
            return


def points(problem: Problem, context: Context, sampler: Sampler, brief: bool) -> Iterator[tuple[Recipe, Env]]:
    """Those that are drawn, and then those where each inequality is tightest."""
    ordinary = []
    for recipe, env in _drawn(problem, context, sampler, brief):
        if not recipe.regime.remote:
            ordinary.append(env)
        yield recipe, env
    for margin in problem.margins:
        for env in tightest(sampler, margin, ordinary[:_DESCENT_STARTS], context.meter):
            if not any(env is start for start in ordinary):
                yield Recipe("tightest", Regime(remote=True)), env


def decide(problem: Problem, context: Context, *, brief: bool = False) -> Finding:
    """Stops at the first point where the sides differ. Raises Malformed if the claim makes no sense at one."""
    search, meter = _Search(problem, context, brief), context.meter
    with meter.limited(min(meter.limit, meter.done + MAX_WORK)):
        try:
            for recipe, env in points(problem, context, search.sampler, brief):
                search.try_point(recipe, env)
                if search.is_over:
                    break
        except TooMuchWork as error:
            search.finding.doubts.append(f"{error}. {advice_for(error)}")
        except NotCertified as error:
            search.finding.doubts.append(f"no point could be drawn: {error}. {NO_POINT}")
    return search.concluded()


class _Search:
    """What the points tried so far have shown."""

    def __init__(self, problem: Problem, context: Context, brief: bool) -> None:
        self._problem, self._context, self._brief = problem, context, brief
        self.finding, self.sampler = Finding(context.digits), Sampler(problem)
        self._ordinary: list[str] = []  # the kind of outcome at each point that was not aimed anywhere
        self._poles: list[Failure] = []  # those of them at which just one side has no value
        self._unknown = 0  # how many points could not be worked out
        self._most_work = 0  # that any point took, among those that are not remote

    @property
    def is_over(self) -> bool:
        doubts = self.finding.doubts
        is_expensive = self._most_work > MAX_WORK_AT_POINT / 2
        return bool(self.finding.failure or len(doubts) >= _MOST_DOUBTS or (doubts and is_expensive))

    def try_point(self, recipe: Recipe, env: Env) -> None:
        finding, remote = self.finding, recipe.regime.remote
        outcome = self._outcome(env, remote=remote)
        diverges_far_out = outcome.reason and remote and recipe.regime is not WIDE
        if outcome.kind == "differs" and not diverges_far_out:
            finding.failure = env, outcome
            return
        is_ordinary = not recipe.regime.pool and not recipe.pushes
        if is_ordinary:
            self._ordinary.append(outcome.kind)
        if is_ordinary and outcome.kind == "silent" and outcome.gap:
            self._poles.append((env, outcome))
        if outcome.kind == "agrees":
            finding.points += 1
            finding.digits = min(finding.digits, outcome.digits)
            return
        self._unknown += outcome.kind == "unknown"
        is_excused = outcome.kind == "unknown" and (remote or (outcome.excusable and is_ordinary))
        is_rare = self._unknown <= _SPARED_UNKNOWNS + finding.points // 2
        reason = outcome.reason + _place(self._problem, env)
        if outcome.kind == "silent" or (is_excused and is_rare):
            finding.left_out.append(reason)
        else:
            finding.doubts.append(f"{reason}. {outcome.advice}")

    def _outcome(self, env: Env, *, remote: bool) -> Outcome:
        problem, context = self._problem, self._context
        if remote:
            allowed = min(MAX_WORK_AT_POINT, _REMOTE_WORK + _REMOTE_FACTOR * self._most_work)
        else:
            allowed = MAX_WORK_AT_POINT if problem.varies else MAX_WORK
        thorough = self.finding.points < _THOROUGH_POINTS and not self._brief
        before = context.meter.done
        try:
            outcome = outcome_at(problem, env, context, allowed, thorough=thorough)
            if outcome.kind == "differs" and outcome.estimated and not thorough:
                outcome = outcome_at(problem, env, context, thorough=True)
        except Malformed as error:
            if self.finding.points:
                error.args = (f"{error}{_place(problem, env)}",)
                error.suggestion = "rule such points out with an assumption"
            raise
        if not remote:
            self._most_work = max(self._most_work, context.meter.done - before)
        return outcome

    def concluded(self) -> Finding:
        """A claim that failed nowhere must still have had values at ordinary points."""
        finding, agreements = self.finding, self._ordinary.count("agrees")
        if not finding.holds:
            return finding
        if len(self._poles) > 2 * agreements:
            env, outcome = self._poles[0]
            finding.failure = env, replace(outcome, reason="one side has no value at most ordinary points")
        elif not finding.points or (self._ordinary and not agreements):
            finding.doubts.append(self._why_no_point())
        return finding

    def _why_no_point(self) -> str:
        if left_out := self.finding.left_out:
            return f"no ordinary point gives both sides a value: {left_out[0]}. {NO_VALUE}"
        obstacle = f": {self.sampler.obstacle}" if self.sampler.obstacle else ""
        return f"no point was found that meets the assumptions{obstacle}. {NO_POINT}"
