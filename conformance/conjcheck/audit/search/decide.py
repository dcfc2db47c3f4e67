"""Trying a claim at many points, and what that adds up to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal

from conjcheck.audit.context import NoValue, TooMuchWork, Trace, trace, tracing
from conjcheck.audit.limits import MAX_WORK, MAX_WORK_AT_POINT
from conjcheck.audit.search.comparison import Gap, OneSided, Precision, Tie
from conjcheck.audit.search.descent import tightest
from conjcheck.audit.search.points import Recipe, Sampler, recipes
from conjcheck.audit.search.problem import Problem
from conjcheck.audit.search.regimes import WIDE, Regime
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import Env, shown
from conjref.arithmetic import RationalBalls, bits_for, fn, working
from conjref.errors import Imprecise, InputError, NotCertified

_SPARE_DIGITS = 5
_LEVELS = ((1, 1), (2, 2), (4, 8), (4, 32))  # times the digits asked of integrals, and times the bits
_MOST_POINTS = 200
_MORE_POINTS = ((400_000, _MOST_POINTS), (2_500_000, 24))  # while the work is under so much, up to so many points
_DEAR = 12_000_000  # past this, only the first four points and the edges are tried
_MOST_DOUBTS = 4
_DRAWING_WORK = 1_500_000


@dataclass(frozen=True)
class Outcome:
    """At one point. It is `silent` where the formula has no value, and `unknown` where we could not find it."""

    kind: Literal["agrees", "differs", "silent", "diverges", "unknown"]
    reason: str = ""
    gap: Gap | None = None
    estimated: bool = False
    excusable: bool = False


def _base_bits(digits: int) -> int:
    return 2 * bits_for(digits + _SPARE_DIGITS) + 90


@contextmanager
def judging(digits: int) -> Iterator[None]:
    """The arithmetic and the fresh trace under which one claim is compiled and tried."""
    with working(_base_bits(digits), RationalBalls), tracing(**vars(Trace(limit=MAX_WORK, digits=digits))):
        yield


def outcome_at(problem: Problem, env: Env, digits: int, most_work: int = MAX_WORK_AT_POINT) -> Outcome:
    """The precision is raised until the sides agree to `digits` or are seen to differ."""
    with tracing(limit=min(trace.limit, trace.work + most_work)):
        for level, (more_digits, more_bits) in enumerate(_LEVELS):
            trace.attempt += 1
            trace.diverged = False
            precision = Precision(digits, fn.estimates, level)
            try:
                with working(_base_bits(digits) * more_bits), tracing(digits=(digits + _SPARE_DIGITS) * more_digits):
                    gap = problem.test(env, precision)
            except Imprecise as error:
                doubt = Outcome("unknown", str(error), excusable=isinstance(error, Tie) and precision.estimated)
                if precision.estimated and level >= (1 if isinstance(error, Tie) else 2):
                    break
                continue
            except (NoValue, ZeroDivisionError) as error:
                silent = Outcome("silent", str(error), error.gap if isinstance(error, OneSided) else None, True)
                return Outcome("diverges", _DIVERGES) if trace.diverged else silent
            except (NotCertified, InputError, OverflowError) as error:
                return Outcome("unknown", str(error))
            if gap:
                return Outcome("differs", _DIVERGES * trace.diverged, gap, precision.estimated or trace.diverged)
            return Outcome("diverges", _DIVERGES) if trace.diverged else Outcome("agrees")
    return doubt


_DIVERGES = "an integral or sum diverges"


@dataclass
class Finding:
    points: int = 0
    failure: tuple[Env, Outcome] | None = None
    doubts: list[str] = field(default_factory=list)  # any of these keeps the claim from holding
    left_out: list[str] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return not self.failure and not self.doubts


def inputs_of(problem: Problem, env: Env) -> dict[str, str]:
    return {slot.rstrip("[]"): shown(env[slot]) for slot in problem.shown}


def _place(problem: Problem, env: Env) -> str:
    place = ", ".join(f"{name} = {value}" for name, value in inputs_of(problem, env).items())
    return f" (at {place if len(place) < 200 else place[:196] + '...'})" if place else ""


def _drawn(problem: Problem, seed: int, sampler: Sampler, brief: bool) -> Iterator[tuple[Recipe, Env]]:
    """Distinct points, for as long as the work done allows more."""
    first, more = recipes(problem, seed)
    start, drawing = trace.work, 0
    seen: set[str] = set()
    for tried, recipe in enumerate(chain(first, more)):
        wanted = not brief and any(trace.work - start < work and len(seen) < most for work, most in _MORE_POINTS)
        if (tried >= len(first) and not wanted) or tried > _MOST_POINTS * 1.3 or (tried > 40 and not seen):
            return
        if tried >= 4 and not recipe.pushes and trace.work - start > _DEAR:
            continue
        before = trace.work
        env = sampler.point(recipe)
        drawing += trace.work - before
        if env is not None and (key := repr(env)) not in seen:
            seen.add(key)
            yield recipe, env
        if drawing > _DRAWING_WORK * (1 + 3 * bool(seen)) or not any(not s.given for s in problem.symbols):
            return


def points(problem: Problem, seed: int, sampler: Sampler, brief: bool) -> Iterator[tuple[Recipe, Env]]:
    """Those that are drawn, and then those where each inequality is tightest."""
    ordinary = []
    for recipe, env in _drawn(problem, seed, sampler, brief):
        ordinary += [env] * (not recipe.regime.remote)
        yield recipe, env
    for margin in problem.margins:
        for env in tightest(sampler, margin, ordinary[:30]):
            if not any(env is start for start in ordinary):
                yield Recipe("tightest", Regime(remote=True)), env


def decide(problem: Problem, seed: int, digits: int, *, brief: bool = False) -> Finding:
    """Stops at the first point where the sides differ. Raises Malformed if the claim makes no sense at one."""
    finding, sampler, ordinary, dearest, unknown = Finding(), Sampler(problem), [], 0, 0
    poles: list[tuple[Env, Outcome]] = []
    with tracing(limit=min(trace.limit, trace.work + MAX_WORK)):
        try:
            for recipe, env in points(problem, seed, sampler, brief):
                remote, before = recipe.regime.remote, trace.work
                most_work = min(MAX_WORK_AT_POINT, 150_000 + 4 * dearest) if remote else MAX_WORK_AT_POINT
                try:
                    outcome = outcome_at(problem, env, digits, most_work)
                except Malformed as error:
                    if finding.points:
                        error.args = (f"{error}{_place(problem, env)}",)
                        error.suggestion = "rule such points out with an assumption"
                    raise
                dearest = dearest if remote else max(dearest, trace.work - before)
                if outcome.kind == "differs" and not (outcome.reason and remote and recipe.regime is not WIDE):
                    finding.failure = env, outcome
                    return finding
                if not recipe.regime.pool and not recipe.pushes:
                    ordinary.append(outcome.kind)
                    poles += [(env, outcome)] if outcome.kind == "silent" and outcome.gap else []
                if outcome.kind == "agrees":
                    finding.points += 1
                    continue
                excused = remote or (outcome.excusable and not recipe.regime.pool and not recipe.pushes)
                spared = outcome.kind == "silent" or (outcome.kind == "unknown" and excused)
                unknown += outcome.kind == "unknown"
                spared &= outcome.kind == "silent" or unknown <= 4 + finding.points // 2
                (finding.left_out if spared else finding.doubts).append(outcome.reason + _place(problem, env))
                if len(finding.doubts) >= _MOST_DOUBTS or (finding.doubts and dearest > MAX_WORK_AT_POINT / 2):
                    break
        except TooMuchWork as error:
            finding.doubts.append(str(error))
        except NotCertified as error:
            finding.doubts.append(f"no point could be drawn: {error}")
    if not finding.doubts and len(poles) > 2 * ordinary.count("agrees"):
        env, outcome = poles[0]
        finding.failure = env, replace(outcome, reason="one side has no value at most ordinary points")
    elif not finding.doubts and (not finding.points or (ordinary and "agrees" not in ordinary)):
        nowhere = "no point was found that meets the assumptions" + (sampler.obstacle and f": {sampler.obstacle}")
        finding.doubts.append(
            f"no ordinary point gives both sides a value: {finding.left_out[0]}" if finding.left_out else nowhere
        )
    return finding
