"""What the results of the first release lack, worked out from what they hold: ranges, and counts of everyday cases."""

from msgspec.structs import replace

from conjcheck.cases.case import Case, Plain, Range, Tree, each
from conjcheck.cases.live import live_case
from conjcheck.cases.ranges import range_of
from conjcheck.harness.results import Failure, OperationResult, RunResults, at_least
from conjref.errors import InputError, NotCertified
from conjref.operations import Operation, operations


def completed(run: RunResults) -> RunResults:
    """Verdicts stay as they were given. Newer results are returned as they are."""
    return replace(run, operations={name: _completed(name, result) for name, result in run.operations.items()})


def _completed(name: str, result: OperationResult) -> OperationResult:
    """Only the failures that are shown keep their inputs, so the other cases are known to be everyday only if benign.

    There was no `accepts`, and to decline was the only way to state a limit. So a declined case is not counted.
    """
    if result.everyday or any(failure.range for failure in result.failures):
        return result
    failures = tuple(replace(failure, range=_range(name, failure)) for failure in result.failures)
    ranges = {failure.case: failure.range for failure in failures}
    rows = tuple(
        replace(row, range="everyday" if row.regime == "benign" else ranges.get(row.case))
        if at_least(row.verdict, "fragile")
        else row
        for row in result.cases
    )
    known = [row for row in rows if row.range == "everyday" and row.case not in result.checks]
    everyday = result.benign + sum(row.regime != "benign" for row in known)
    wrong = sum(at_least(row.verdict, "inaccurate") for row in known)
    return replace(result, failures=failures, cases=rows, everyday=everyday, everyday_right=max(0, everyday - wrong))


def _range(name: str, failure: Failure) -> Range | None:
    """None if the reference cannot read the inputs, as with a plugin that is not loaded."""
    if failure.case.startswith("benign"):
        return "everyday"
    if not (op := operations().get(name)):
        return None
    try:
        inputs = {group: {} for group in op.inputs if group == "known"} | each(_number, failure.inputs)
        is_far = not failure.case.startswith("boundary") and _is_extreme(op, inputs, each(_number, failure.expected))
        if is_far:  # which spares the reference its slowest cases
            return "extreme"
        return range_of(op, case) if (case := live_case(op, inputs)) else "edge"
    except (InputError, NotCertified, KeyError, TypeError, ValueError):
        return None


def _is_extreme(op: Operation, inputs: Plain, expected: Tree) -> bool:
    return range_of(op, Case("", op.id, "stress", "", "", inputs, expected, lambda _: None)) == "extreme"


def _number(leaf: object) -> object:
    return float(leaf) if leaf in ("inf", "-inf", "nan") and isinstance(leaf, str) else leaf
