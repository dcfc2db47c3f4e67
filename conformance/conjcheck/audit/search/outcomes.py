"""Working a claim out at one point, with as many digits as that takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from conjcheck.audit.context import Context
from conjcheck.audit.limits import MAX_WORK, MAX_WORK_AT_POINT
from conjcheck.audit.search.advice import DIVERGENCE, advice_for
from conjcheck.audit.search.comparison import Gap, OneSided, Precision, Tie
from conjcheck.audit.search.problem import Problem
from conjcheck.audit.values import Env
from conjref.arithmetic import bits_for, fn, working
from conjref.errors import Imprecise, InputError, NotCertified
from conjref.reduction.attempt import Attempt
from conjref.symbolic.numbers import NoValue
from conjref.symbolic.tracing import Tracing
from conjref.symbolic.work import Meter


class _Effort(NamedTuple):
    """Multiples of the digits that are asked of integrals, and of the bits of the arithmetic."""

    digits: int
    bits: int


_EFFORTS = (_Effort(1, 1), _Effort(2, 2), _Effort(4, 8), _Effort(4, 32))  # tried in turn
_NEAR_ZERO_EFFORT = _Effort(3, 6)  # for a second look at sides that cannot be told from zero
_NEAR_ZERO_WORK, _NEAR_ZERO_FACTOR = 100_000, 4  # that look gets so much work, plus so many times the first
_SPARE_DIGITS, _SPARE_BITS = 5, 90
_FEWEST_DIGITS = 10  # where one quadrature must run inside another
_DIVERGES = "an integral or sum diverges"


@dataclass(frozen=True)
class Outcome:
    """At one point. It is `silent` where the formula has no value, and `unknown` where we could not find it."""

    kind: Literal["agrees", "differs", "silent", "diverges", "imprecise", "unknown"]
    reason: str = ""
    gap: Gap | None = None
    estimated: bool = False  # the gap rests on an estimated error, and is not proved
    excusable: bool = False  # the point may be left out without leaving the claim undecided
    advice: str = ""  # what to try next, if this leaves the claim undecided
    digits: int = 0  # to which the sides agree


Failure: TypeAlias = tuple[Env, Outcome]  # a point at which the sides differ


def _base_bits(digits: int) -> int:
    return 2 * bits_for(digits + _SPARE_DIGITS) + _SPARE_BITS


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
        for level, effort in enumerate(_EFFORTS):
            before = meter.done
            outcome, precision = _attempted(problem, env, context.digits, level, effort, thorough)
            if outcome.kind != "imprecise":
                break
            if precision.estimated and level >= (1 if outcome.excusable else 2):
                break
        if thorough and outcome.kind == "agrees" and precision.near_zero:
            work = _NEAR_ZERO_WORK + _NEAR_ZERO_FACTOR * (meter.done - before)
            with meter.limited(min(meter.limit, meter.done + work)):
                closer = _attempted(problem, env, context.digits, level, _NEAR_ZERO_EFFORT, second_opinion=False)[0]
            outcome = closer if closer.kind == "differs" else outcome
    return replace(outcome, kind="unknown") if outcome.kind == "imprecise" else outcome


def _attempted(
    problem: Problem, env: Env, digits: int, level: int, effort: _Effort, second_opinion: bool
) -> tuple[Outcome, Precision]:
    attempt = Attempt((digits + _SPARE_DIGITS) * effort.digits, _FEWEST_DIGITS, second_opinion and level == 0)
    precision = Precision(digits, fn.estimates, level)
    try:
        with working(_base_bits(digits) * effort.bits), attempt.running():
            gap = problem.test(env, precision)
    except Imprecise as error:
        is_tie = isinstance(error, Tie) and precision.estimated
        imprecise = Outcome("imprecise", str(error), excusable=is_tie, advice=advice_for(error))
        return replace(imprecise, kind="unknown") if attempt.reached else imprecise, precision
    except (NoValue, ZeroDivisionError) as error:
        silent = Outcome("silent", str(error), error.gap if isinstance(error, OneSided) else None, excusable=True)
        return Outcome("diverges", _DIVERGES, advice=DIVERGENCE) if attempt.diverged else silent, precision
    except (NotCertified, InputError, OverflowError, RecursionError) as error:
        return Outcome("unknown", str(error), advice=advice_for(error)), precision
    if gap:
        reason = _DIVERGES if attempt.diverged else ""
        return Outcome("differs", reason, gap, precision.estimated or attempt.diverged, advice=DIVERGENCE), precision
    agrees = Outcome("agrees", digits=min(digits, attempt.reached or digits))
    return Outcome("diverges", _DIVERGES, advice=DIVERGENCE) if attempt.diverged else agrees, precision
