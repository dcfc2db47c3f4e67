"""Verifying a user's own definitions before anything is judged by them, or written down as golden."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from conjref.arithmetic.guard.literals import is_ours
from conjref.errors import NotCertified
from conjref.operations import Operation, operations_of
from conjref.quantities.definition import REGISTRY
from conjref.verify.comparison import Check
from conjref.verify.coverage import uncovered, with_dependencies
from conjref.verify.points import points_of
from conjref.verify.run import DIGITS, check_point

_ALWAYS = ("logpdf", "log_evidence")  # which everything else rests on
_SHOWN = 8


def require_verified(ops: Iterable[Operation], *, statistics: bool = False) -> None:
    """Raise NotCertified unless those operations that rest on a user's definitions pass verification.

    Every formula that the user wrote for their subjects must agree with its route, and these operations must be
    covered. So must the pairs' sufficient statistics, if `statistics` are going to be used.
    """
    own = [op for op in ops if not op.is_shipped]
    subjects = with_dependencies(list(dict.fromkeys(op.subject for op in own)))
    wanted = {*_ALWAYS, *(op.quantity.name for op in own if op.quantity)}
    checks = [check for subject in subjects for check in _checks(subject, _unneeded(subject, wanted), REGISTRY.changes)]
    ids = {op.id for op in own}
    missing = [
        check
        for check in uncovered(subjects, checks)
        if f"{check.subject}.{check.identity}" in ids or (statistics and check.identity.startswith("stats."))
    ]
    if failures := [*(check for check in checks if check.outcome != "agrees"), *missing]:
        raise NotCertified(_message(failures))


def _unneeded(subject: Any, wanted: set[str]) -> frozenset[str]:
    """The quantities that are not wanted, and whose formulas are ours."""
    quantities = [op.quantity for op in operations_of(subject).values() if op.quantity and not op.stage]
    return frozenset(
        q.name
        for q in quantities
        if q.name not in wanted and q.shipped and (not q.hook or is_ours(getattr(subject, q.hook).__module__))
    )


@cache
def _checks(subject: Any, skipped: frozenset[str], definitions: int) -> list[Check]:
    return [check for point in points_of(subject, DIGITS, 0, skipped) for check in check_point("arb", point)]


def _message(failures: Sequence[Check]) -> str:
    distinct = {(check.subject, check.identity): check for check in reversed(failures)}
    lines = [f"  {check.problem()}" for check in reversed(distinct.values())]
    if len(lines) > _SHOWN:
        lines[_SHOWN:] = [f"  and {len(lines) - _SHOWN} more"]
    subjects = " ".join(dict.fromkeys(check.subject for check in failures))
    advice = f"`conjcheck verify {subjects} --plugin FILE` shows every check"
    return "\n".join(["your own definitions do not pass verification, so nothing can rest on them:", *lines, advice])
