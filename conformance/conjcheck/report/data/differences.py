"""What changed in one operation between two runs. A failure is mended only if it was put to the same test again."""

from dataclasses import dataclass

from conjcheck.cases.accepts.declaration import read_accepts
from conjcheck.harness.results import VERDICTS, OperationResult, Row, RunResults, at_least
from conjref.errors import InputError
from conjref.operations import operation

_DIGITS_SLACK = 0.5  # that a failing case may lose before it counts as worse under a looser tolerance
_ABSENT = OperationResult(verdict="unsupported", gate="ok")


@dataclass(frozen=True)
class Difference:
    change: str  # empty if there is none
    before: str  # the verdict; empty if the operation was not covered
    after: str
    worse_cases: int
    better_cases: int
    lost_cases: int
    weakened: str  # the ways in which the newer run is an easier test


def difference(name: str, old: RunResults, new: RunResults) -> Difference:
    was, now = (run.operations.get(name, _ABSENT) for run in (old, new))
    before, after = ("" if result.verdict == "unsupported" else result.verdict for result in (was, now))
    pairs = _same_cases(was, now, _has_same_sweep(was, now, old, new))
    answered = [(a, b) for a, b in pairs if b.verdict != "unsupported"]
    is_looser = (now.tolerance or 0.0) > (was.tolerance or 0.0)
    worse = sum(not at_least(a.verdict, b.verdict) or (is_looser and _lost_digits(a, b)) for a, b in answered)
    better = sum(not at_least(b.verdict, a.verdict) for a, b in answered)
    lost = max(len(pairs) - len(answered), was.checked - now.checked)
    if not (before and after):
        return Difference("new" if after else "lost" if before else "", before, after, worse, better, lost, "")
    gain = VERDICTS.index(now.verdict) - VERDICTS.index(was.verdict)
    looks_better = gain > 0 or better > 0
    weakened = _promised_less(name, was, now) + (_asked_less(was, now, old, new) if looks_better else [])
    if gain < 0 or worse:
        change = "regression"
    elif lost or weakened:
        change = "lost"
    else:
        change = "fix" if looks_better else ""
    return Difference(change, before, after, worse, better, lost, "; ".join(weakened))


def _has_same_sweep(was: OperationResult, now: OperationResult, old: RunResults, new: RunResults) -> bool:
    is_drawn_alike = (old.seed, old.versions, was.accepts) == (new.seed, new.versions, now.accepts)
    return is_drawn_alike and (old.settings.sweep, was.swept) == (new.settings.sweep, now.swept)


def _same_cases(was: OperationResult, now: OperationResult, with_sweep: bool) -> list[tuple[Row, Row]]:
    """The rows that both runs have for one input. The search follows the code, so its inputs differ."""

    def rows(result: OperationResult) -> dict[str, Row]:
        every = (*result.cases, *result.generated)
        return {row.case: row for row in every if not row.is_generated or (with_sweep and row.regime == "sweep")}

    later = rows(now)
    return [(row, later[case]) for case, row in rows(was).items() if case in later and row.verdict != "unsupported"]


def _lost_digits(before: Row, after: Row) -> bool:
    if before.digits is None or after.digits is None:
        return False
    return at_least(before.verdict, "fragile") and after.digits < before.digits - _DIGITS_SLACK


def _promised_less(name: str, was: OperationResult, now: OperationResult) -> list[str]:
    reasons = {
        "its tolerance is looser": (now.tolerance or 0.0) > (was.tolerance or 0.0),
        "it is judged as a rougher estimate": bool(now.draws and (was.draws is None or now.draws < was.draws)),
        "it accepts less": _accepts_less(name, was, now),
    }
    return [reason for reason, holds in reasons.items() if holds]


def _accepts_less(name: str, was: OperationResult, now: OperationResult) -> bool:
    if not now.accepts or now.accepts == was.accepts:
        return False
    try:
        before, after = (read_accepts(operation(name), result.accepts) for result in (was, now))
    except InputError:  # as with a plugin that is not loaded: nothing then shows that it accepts as much
        return True
    return bool(after.narrowed_since(before))


def _asked_less(was: OperationResult, now: OperationResult, old: RunResults, new: RunResults) -> list[str]:
    failing = was.failing("fragile")
    is_by_seed = all(row.is_generated for row in failing)
    is_same_search = old.settings.examples == new.settings.examples
    reasons = {
        "its sweep is smaller": now.swept < was.swept,
        "its search is smaller": not is_same_search and (now.examples < was.examples or new.settings.examples == 0),
        "a check that failed was not run": any(row.case in {*was.checks} - {*now.checks} for row in failing),
        "a case that failed was not asked": any(row.case in {*was.answered} - {*now.answered} for row in failing),
        "only generated cases failed, and the seed differs": is_by_seed and old.seed != new.seed,
    }
    return [reason for reason, holds in reasons.items() if holds]
