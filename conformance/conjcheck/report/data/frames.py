"""Results as pandas frames. Every count, table and ranking in a report comes from these."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from conjcheck.harness.results import VERDICTS, OperationResult, at_least
from conjcheck.report.data.loading import Source, load_audit, load_run
from conjref.errors import InputError

# Worst first, so that `frame.verdict <= "inaccurate"` and sorting both work.
VERDICT = pd.CategoricalDtype(list(VERDICTS), ordered=True)
CLAIM_VERDICT = pd.CategoricalDtype(["ill-formed", "refuted", "undecided", "holds", "skipped"], ordered=True)

_CASE: dict[str, Any] = {
    "operation": str,
    "case": str,
    "regime": str,
    "verdict": VERDICT,
    "digits": float,
    "allowed": float,
    "axis": str,
    "at": float,
    "range": str,
}
_OPERATION: dict[str, Any] = {
    "operation": str,
    "subject": str,
    "verdict": VERDICT,
    "gate": str,
    "checked": int,
    "available": int,
    "benign": int,
    "benign_agree": int,
    "examples": int,
    "swept": int,
    "everyday": int,
    "everyday_right": int,
    "range": str,
    "declined": int,
    "uncertified": int,
    "tolerance": float,
    "looks_like": str,
    "breaking_point": str,
    "baseline_reason": str,
    "reproduce": str,
}
_CLAIM: dict[str, Any] = {
    "claim": str,
    "verdict": CLAIM_VERDICT,
    "expected": CLAIM_VERDICT,
    "as_expected": bool,
    "formula": str,
    "source": str,
    "points": int,
    "digits": int,
    "counterexample": str,
    "left": str,
    "right": str,
    "region": str,
    "repair": str,
    "reason": str,
}


def by_case(results: Source) -> pd.DataFrame:
    """A row for each fixture case of a run, for each other check that failed, and for each failure shown."""
    rows = [
        (name, row.case, row.regime, row.verdict, row.digits, row.allowed, row.axis, row.at, row.range or "")
        for name, result in load_run(results).operations.items()
        for row in result.cases
    ]
    return _frame(rows, _CASE)


def by_operation(results: Source) -> pd.DataFrame:
    """A row for each operation that the adapter implements, indexed by its id.

    `digits` and `allowed` are those of `worst_case`. `right` counts the fixtures that were judged, and pass or are only
    fragile.
    """
    run = load_run(results)
    rows = [_operation_row(name, result) for name, result in run.operations.items()]
    frame = _frame(rows, _OPERATION).set_index("operation")
    cases = by_case(run)
    judged = cases[cases.verdict != "unsupported"]
    # An inaccurate case without digits gave no number at all, which is worse than any number.
    order = judged.digits.mask(judged.digits.isna() & (judged.verdict == "inaccurate"), -1.0)
    worst = (
        judged.assign(order=order).sort_values(["verdict", "order"]).drop_duplicates("operation").set_index("operation")
    )
    derived = {
        "digits": worst.digits.reindex(frame.index),
        "allowed": worst.allowed.reindex(frame.index),
        "worst_case": worst.case.reindex(frame.index, fill_value=""),
        "coverage": (frame.checked / frame.available).fillna(0.0),
        "right": pd.Series([_right(result) for result in run.operations.values()], frame.index, int),
    }
    for position, (column, values) in enumerate(derived.items(), start=3):
        frame.insert(position, column, values)
    return frame


def _right(result: OperationResult) -> int:
    """A failure is always judged. The first release's rows do not say which passes were, so this goes by counts."""
    return max(0, result.checked - sum(at_least(row.verdict, "inaccurate") for row in result.fixtures))


def _operation_row(name: str, result: OperationResult) -> tuple[object, ...]:
    return (
        name,
        name.partition(".")[0],
        result.verdict,
        result.gate,
        result.checked,
        result.available,
        result.benign,
        result.benign_agree,
        result.examples,
        result.swept,
        result.everyday,
        result.everyday_right,
        (result.failures[0].range or "") if result.failures else "",
        sum(result.declined.values()),
        result.uncertified,
        result.tolerance,
        result.looks_like,
        "; ".join(map(str, result.breaking_points)),
        result.baseline_reason,
        result.failures[0].reproduce if result.failures else "",
    )


def by_claim(results: Source) -> pd.DataFrame:
    """A row for each claim of an audit, indexed by its id."""
    rows = []
    for name, claim in load_audit(results).claims.items():
        found = claim.counterexample
        parted = (assignments(found.inputs), found.left, found.right) if found else ("", "", "")
        formula = claim.formula.text if claim.formula else ""
        repair = claim.repair.formula.text if claim.repair else ""
        reason = claim.error.message if claim.error else claim.reason
        source = str(claim.location or claim.source)
        judged = (claim.verdict, claim.expected, claim.as_expected)
        rows.append((name, *judged, formula, source, claim.points, claim.digits, *parted, claim.region, repair, reason))
    return _frame(rows, _CLAIM).set_index("claim")


def _frame(rows: Sequence[tuple[object, ...]], types: dict[str, Any]) -> pd.DataFrame:
    try:
        return pd.DataFrame(rows, columns=list(types)).astype(types)
    except OverflowError:
        raise InputError("the results are damaged: a count in them is too large") from None


def assignments(inputs: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in inputs.items())


def tally(frame: pd.DataFrame) -> dict[str, int]:
    """How many rows have each verdict that occurs, worst first."""
    return {str(verdict): int(n) for verdict, n in frame.verdict.value_counts(sort=False).items() if n}
