"""Trying a claim at many points, and what that adds up to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal

from conjcheck.audit.context import Context
from conjcheck.audit.limits import MAX_WORK, MAX_WORK_AT_POINT
from conjcheck.audit.search.advice import DIVERGENCE, NO_POINT, NO_VALUE, advice_for
from conjcheck.audit.search.comparison import Gap, OneSided, Precision, Tie
from conjcheck.audit.search.descent import tightest
from conjcheck.audit.search.points import Recipe, Sampler, recipes
from conjcheck.audit.search.problem import Problem
from conjcheck.audit.search.regimes import WIDE, Regime
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import Env, shown
from conjref.arithmetic import bits_for, fn, working
from conjref.errors import Imprecise, InputError, NotCertified
from conjref.reduction.attempt import Attempt
from conjref.symbolic.numbers import NoValue
from conjref.symbolic.tracing import Tracing
from conjref.symbolic.work import Meter, TooMuchWork

_SPARE_DIGITS = 5
_FEWEST_DIGITS = 10  # where one quadrature must run inside another
_LEVELS = ((1, 1), (2, 2), (4, 8), (4, 32))  # times the digits asked of integrals, and times the bits
_CLOSER, _CLOSER_LOOK = (3, 6), 100_000  # the same for sides that look like zero, and the work allowed for it
_THOROUGH_POINTS = 2
_MOST_POINTS = 200
_MORE_POINTS = ((400_000, _MOST_POINTS), (2_500_000, 24))  # while the work is under so much, up to so many points
_DEAR = 12_000_000  # past this, only the first four points and the edges are tried
_REMOTE_WORK, _REMOTE_FACTOR = 400_000, 6  # a remote point gets so much, plus so many times the dearest other
_MOST_DOUBTS = 4
_DRAWING_WORK = 1_500_000


@dataclass(frozen=True)
class Outcome:
    """At one point. It is `silent` where the formula has no value, and `unknown` where we could not find it."""

    kind: Literal["agrees", "differs", "silent", "diverges", "imprecise", "unknown"]
    reason: str = ""
    gap: Gap | None = None
    estimated: bool = False
    excusable: bool = False
    advice: str = ""  # what to try next, if this leaves the claim undecided
    digits: int = 0  # to which the sides agree


def _base_bits(digits: int) -> int:
    return 2 * bits_for(digits + _SPARE_DIGITS) + 90


@contextmanager
def judging(seed: int, digits: int) -> Iterator[Context]:
    """The arithmetic and the context under which one claim is compiled and tried."""
    context = Context(seed, digits, Meter(MAX_WORK))
    with working(_base_bits(digits), Tracing), context.meter.running(), Attempt(digits, _FEWEST_DIGITS).running():
        yield context


def outcome_at(
    problem: Problem, env: Env, context: Context, most_work: int = MAX_WORK_AT_POINT, *, thorough: bool = False
) -> Outcome:
    """The precision is raised until the sides agree to the context's digits or are seen to differ.

    If `thorough`, Monte Carlo gives a second opinion, and sides that look like zero are worked out to many more digits.
    """
    meter = context.meter
    with meter.limited(min(meter.limit, meter.done + most_work)):
        for level, factors in enumerate(_LEVELS):
            before = meter.done
            outcome, precision = _attempted(problem, env, context.digits, level, factors, thorough)
            if outcome.kind != "imprecise":
                break
            if precision.estimated and level >= (1 if outcome.excusable else 2):
                break
        if thorough and outcome.kind == "agrees" and precision.near_zero:
            with meter.limited(min(meter.limit, meter.done + _CLOSER_LOOK + 4 * (meter.done - before))):
                closer = _attempted(problem, env, context.digits, level, _CLOSER, False)[0]
            outcome = closer if closer.kind == "differs" else outcome
    return replace(outcome, kind="unknown") if outcome.kind == "imprecise" else outcome


def _attempted(
    problem: Problem, env: Env, digits: int, level: int, factors: tuple[int, int], second_opinion: bool
) -> tuple[Outcome, Precision]:
    attempt = Attempt((digits + _SPARE_DIGITS) * factors[0], _FEWEST_DIGITS, second_opinion and level == 0)
    precision = Precision(digits, fn.estimates, level)
    try:
        with working(_base_bits(digits) * factors[1]), attempt.running():
            gap = problem.test(env, precision)
    except Imprecise as error:
        kind: Any = "unknown" if attempt.reached else "imprecise"
        return Outcome(
            kind, str(error), excusable=isinstance(error, Tie) and precision.estimated, advice=advice_for(error)
        ), precision
    except (NoValue, ZeroDivisionError) as error:
        silent = Outcome("silent", str(error), error.gap if isinstance(error, OneSided) else None, True)
        return Outcome("diverges", _DIVERGES, advice=DIVERGENCE) if attempt.diverged else silent, precision
    except (NotCertified, InputError, OverflowError, RecursionError) as error:
        return Outcome("unknown", str(error), advice=advice_for(error)), precision
    if gap:
        reason = _DIVERGES if attempt.diverged else ""
        return Outcome("differs", reason, gap, precision.estimated or attempt.diverged, advice=DIVERGENCE), precision
    agrees = Outcome("agrees", digits=min(digits, attempt.reached or digits))
    return Outcome("diverges", _DIVERGES, advice=DIVERGENCE) if attempt.diverged else agrees, precision


_DIVERGES = "an integral or sum diverges"


@dataclass
class Finding:
    digits: int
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


def _drawn(problem: Problem, context: Context, sampler: Sampler, brief: bool) -> Iterator[tuple[Recipe, Env]]:
    """Distinct points, for as long as the work done allows more."""
    meter = context.meter
    first, more = recipes(problem, context.seed)
    start, drawing = meter.done, 0
    seen: set[str] = set()
    for tried, recipe in enumerate(chain(first, more)):
        wanted = not brief and any(meter.done - start < work and len(seen) < most for work, most in _MORE_POINTS)
        if (tried >= len(first) and not wanted) or tried > _MOST_POINTS * 1.3 or (tried > 40 and not seen):
            return
        if tried >= 4 and not recipe.pushes and meter.done - start > _DEAR:
            continue
        before = meter.done
        env = sampler.point(recipe)
        drawing += meter.done - before
        if env is not None and (key := repr([env[slot] for slot in problem.shown])) not in seen:
            seen.add(key)
            yield recipe, env
        if drawing > _DRAWING_WORK * (1 + 3 * bool(seen)) or not any(not s.given for s in problem.symbols):
            return


def points(problem: Problem, context: Context, sampler: Sampler, brief: bool) -> Iterator[tuple[Recipe, Env]]:
    """Those that are drawn, and then those where each inequality is tightest."""
    ordinary = []
    for recipe, env in _drawn(problem, context, sampler, brief):
        ordinary += [env] * (not recipe.regime.remote)
        yield recipe, env
    for margin in problem.margins:
        for env in tightest(sampler, margin, ordinary[:30], context.meter):
            if not any(env is start for start in ordinary):
                yield Recipe("tightest", Regime(remote=True)), env


def _allowance(dearest: int) -> int:
    return min(MAX_WORK_AT_POINT, _REMOTE_WORK + _REMOTE_FACTOR * dearest)


def decide(problem: Problem, context: Context, *, brief: bool = False) -> Finding:
    """Stops at the first point where the sides differ. Raises Malformed if the claim makes no sense at one."""
    finding, sampler, ordinary, dearest, unknown = Finding(context.digits), Sampler(problem), [], 0, 0
    meter = context.meter
    poles: list[tuple[Env, Outcome]] = []
    with meter.limited(min(meter.limit, meter.done + MAX_WORK)):
        try:
            for recipe, env in points(problem, context, sampler, brief):
                remote, before = recipe.regime.remote, meter.done
                most_work = _allowance(dearest) if remote else MAX_WORK_AT_POINT if problem.varies else MAX_WORK
                try:
                    thorough = finding.points < _THOROUGH_POINTS and not brief
                    outcome = outcome_at(problem, env, context, most_work, thorough=thorough)
                    if outcome.kind == "differs" and outcome.estimated and not thorough:
                        outcome = outcome_at(problem, env, context, thorough=True)
                except Malformed as error:
                    if finding.points:
                        error.args = (f"{error}{_place(problem, env)}",)
                        error.suggestion = "rule such points out with an assumption"
                    raise
                dearest = dearest if remote else max(dearest, meter.done - before)
                if outcome.kind == "differs" and not (outcome.reason and remote and recipe.regime is not WIDE):
                    finding.failure = env, outcome
                    return finding
                if not recipe.regime.pool and not recipe.pushes:
                    ordinary.append(outcome.kind)
                    poles += [(env, outcome)] if outcome.kind == "silent" and outcome.gap else []
                if outcome.kind == "agrees":
                    finding.points, finding.digits = finding.points + 1, min(finding.digits, outcome.digits)
                    continue
                excused = remote or (outcome.excusable and not recipe.regime.pool and not recipe.pushes)
                spared = outcome.kind == "silent" or (outcome.kind == "unknown" and excused)
                unknown += outcome.kind == "unknown"
                spared &= outcome.kind == "silent" or unknown <= 4 + finding.points // 2
                if spared:
                    finding.left_out.append(outcome.reason + _place(problem, env))
                else:
                    finding.doubts.append(f"{outcome.reason}{_place(problem, env)}. {outcome.advice}")
                if len(finding.doubts) >= _MOST_DOUBTS or (finding.doubts and dearest > MAX_WORK_AT_POINT / 2):
                    break
        except TooMuchWork as error:
            finding.doubts.append(f"{error}. {advice_for(error)}")
        except NotCertified as error:
            finding.doubts.append(f"no point could be drawn: {error}. {NO_POINT}")
    if not finding.doubts and len(poles) > 2 * ordinary.count("agrees"):
        env, outcome = poles[0]
        finding.failure = env, replace(outcome, reason="one side has no value at most ordinary points")
    elif not finding.doubts and (not finding.points or (ordinary and "agrees" not in ordinary)):
        nowhere = "no point was found that meets the assumptions" + (sampler.obstacle and f": {sampler.obstacle}")
        finding.doubts.append(
            f"no ordinary point gives both sides a value: {finding.left_out[0]}. {NO_VALUE}"
            if finding.left_out
            else f"{nowhere}. {NO_POINT}"
        )
    return finding
