"""What an operation's failures do to the run, in the light of those that are known."""

from collections.abc import Sequence

from msgspec.structs import replace

from conjcheck.cases.accepts.declaration import read_accepts
from conjcheck.cases.judge import GROSS_DIGITS
from conjcheck.cases.sweep.strata import ROUND
from conjcheck.harness.baseline.file import KnownOperation, Region
from conjcheck.harness.baseline.regions import is_inside
from conjcheck.harness.results import FailOn, OperationResult, Row, Verdict, at_least, worst
from conjref.operations import operation

_NAMED = 3  # cases, in a note
_DIGITS_SLACK = 1.0  # that a known failure may lose, as on another platform
_SURE_SHARE = 0.05  # of a sweep: a region that held so much is met under any seed


class Excuses:
    """Tells an operation's known failures from new ones. `result` gives the rows; its gate need not be set."""

    def __init__(self, known: KnownOperation, result: OperationResult) -> None:
        self._known, self._result = known, result
        self._listed = [row for row in result.cases if row.case in self._known.failing and not row.is_generated]

    def cover(self, row: Row) -> bool:
        known = self._known
        if known.verdicts_only:
            return self._cover_by_verdict(row)
        if row.case in known.failing and not row.is_generated:
            is_no_worse = at_least(known.failing[row.case], row.verdict)
            return is_no_worse and _keeps_digits(row, known.digits.get(row.case))
        # Which of a sampler's fixtures show its fault depends on the seed too.
        return (row.is_generated or self._result.random) and any(self.holds(region, row) for region in known.regions)

    def holds(self, region: Region, row: Row) -> bool:
        """Whether a failure lies in the region, and is no worse than it."""
        if region.budgets is not None and (row.budgets is None or row.budgets > region.budgets):
            return False
        if region.range == "beyond":
            is_mild = row.digits is not None and row.digits >= GROSS_DIGITS - _DIGITS_SLACK
            is_known = region.digits is None or (row.numeric and (is_mild or region.digits < GROSS_DIGITS))
            return row.range != "everyday" and is_known and at_least(region.verdict, row.verdict)
        at = dict(zip(self._result.axes, row.coordinates, strict=False))
        if not all(is_inside(at.get(axis), limits) for axis, limits in region.within.items()):
            return False
        # A verdict turns at a sharp limit, which a known error may cross by chance. Digits do not.
        is_alike = region.digits is not None and at_least(region.verdict, "inaccurate")
        return (is_alike or at_least(region.verdict, row.verdict)) and _keeps_digits(row, region.digits)

    def _cover_by_verdict(self, row: Row) -> bool:
        """Such a baseline was written before everyday errors were graded as they are now, and before the sweep."""
        failing = self._known.failing
        bar = worst(failing.values())
        if row.case in self._result.checks and at_least(bar, "error") and not self._known.thorough:
            return True
        if not row.is_generated:
            return at_least(failing.get(row.case, "pass"), row.by_budget or row.verdict)
        if at_least(bar, "error") or any(at_least(failing[o.case], "inaccurate") and o.is_gross for o in self._listed):
            return True
        return at_least(bar, row.verdict) and not (row.is_gross and at_least(row.verdict, "inaccurate"))


def _keeps_digits(row: Row, digits: float | None) -> bool:
    """Whether a failure still has about the digits that were recorded. None means that it gave no number then."""
    return digits is None or (row.numeric and (row.digits or 0.0) >= digits - _DIGITS_SLACK)


def new_failures(result: OperationResult, known: KnownOperation, fail_on: FailOn) -> list[str]:
    excuses = Excuses(known, result)
    return [row.case for row in result.failing(fail_on) if not excuses.cover(row)]


def gated(name: str, result: OperationResult, known: KnownOperation | None, fail_on: FailOn) -> OperationResult:
    """The result with its gate set."""
    failing = result.failing(fail_on)
    if known is None:
        return replace(result, gate="fails" if failing or result.declines_most else "ok")
    new = new_failures(result, known, fail_on)
    answered = set(result.answered)
    lost = [case for case in known.answered.split() if case not in answered]
    weakened = _weakened(name, result, known)
    fixed = _fixed(result, known, fail_on)
    notes = [_note("new failure", new), _note("lost coverage", lost), *weakened]
    is_known = bool(failing) or result.declines_most
    return replace(
        result,
        gate="fails" if new or lost or weakened else "fixed" if fixed else "known" if is_known else "ok",
        baseline_reason=known.reason,
        gate_note="; ".join(filter(None, [*notes, _note("fixed, so tighten the baseline", fixed)])),
    )


def _weakened(name: str, result: OperationResult, known: KnownOperation) -> list[str]:
    """The ways in which the function promises less than it did."""
    notes = [f"it no longer says that it {promise}" for promise in known.promises if promise not in result.promises]
    if result.declines_most and not (known.declines or known.verdicts_only):
        notes.append("it now declines most everyday cases")
    if (result.tolerance or 0.0) > known.tolerance:
        notes.append(f"the tolerance has grown from {known.tolerance:g}")
    if result.draws and (known.draws is None or result.draws < known.draws):
        notes.append(f"it is now an estimate from {result.draws:,} draws, and was {known.draws or 'exact'}")
    if result.accepts != known.accepts:
        now, before = (read_accepts(operation(name), declared) for declared in (result.accepts, known.accepts))
        notes += [f"accepts has narrowed in {', '.join(keys)}" for keys in [now.narrowed_since(before)] if keys]
    return notes


def _fixed(result: OperationResult, known: KnownOperation, bar: Verdict) -> list[str]:
    failing, excuses = result.failing(bar), Excuses(known, result)
    judged = {*result.answered, *result.checks} - {row.case for row in failing}
    fixed = [case for case, verdict in known.failing.items() if at_least(verdict, bar) and case in judged]
    if result.random and failing:
        return []
    sure = [region for region in known.regions if region.share >= _SURE_SHARE and at_least(region.verdict, bar)]
    if result.swept >= ROUND and any(not any(excuses.holds(region, row) for row in failing) for region in sure):
        fixed.append("a region of the sweep")
    return fixed


def _note(what: str, cases: Sequence[str]) -> str:
    more = f" and {len(cases) - _NAMED} more" if len(cases) > _NAMED else ""
    return f"{what}: {', '.join(cases[:_NAMED])}{more}" if cases else ""
