"""Which operations the checks have covered. One that none reached is not confirmed, and fails the verification."""

import inspect
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from conjref.arithmetic import RationalBalls, working
from conjref.model import Family, Pair
from conjref.model.quantities import offers_of
from conjref.model.registry import is_shipped
from conjref.operations import Operation, operations_of
from conjref.quantities.definition import REGISTRY
from conjref.verify.comparison import Check, not_covered
from conjref.verify.identities.pseudo import pseudo_data_id
from conjref.verify.identities.statistics import STANDARD_STATISTICS, statistic_id, statistics_of
from conjref.verify.points import points_of

_LIKENESS = 0.9  # of a name with a slip of one letter
_DIGITS = 20  # at which the names of a pair's statistics are read


def with_dependencies(subjects: Sequence[Any]) -> list[Any]:
    """The subjects, and the families that they rest on but that no published verification covers."""
    found = dict.fromkeys(subjects)
    for subject in subjects:
        ops = operations_of(subject).values()
        families = [family for op in ops for family in (op.family, op.returns) if family]
        families += [subject.likelihood] if issubclass(subject, Pair) else []
        found |= dict.fromkeys(family for family in families if not is_shipped(family))
        found |= dict.fromkeys(op.family for op in ops if op.family and op.quantity and not op.quantity.shipped)
    return list(found) if len(found) == len(set(subjects)) else with_dependencies(list(found))


def uncovered(subjects: Sequence[Any], checks: Sequence[Check]) -> Iterator[Check]:
    """A row for each operation of the subjects that no check reached."""
    covered = {name for check in checks for name in check.covers}
    for subject in subjects:
        for op in operations_of(subject).values():
            if not _is_covered(op, covered, subjects):
                yield not_covered(subject.id, op.id.partition(".")[2], _reason(op))
        if issubclass(subject, Family) and not is_shipped(subject):
            yield from _ignored_methods(subject)
        if issubclass(subject, Pair):
            yield from _uncovered_statistics(subject, covered)
            if subject.pseudo_data and pseudo_data_id(subject) not in covered:
                yield not_covered(
                    subject.id, "pseudo_data", "none of its names is `observations` or that of a statistic"
                )


def _ignored_methods(family: type[Family]) -> Iterator[Check]:
    """A method that is named like a quantity but offers none would otherwise pass as verified."""
    hooks = {name: q.hook for name, q in REGISTRY.quantities.items() if not q.of_pair}
    hooks |= {hook: hook for hook in hooks.values() if hook}
    ours = {name for base in family.__mro__ if is_shipped(base) for name in vars(base)}
    for name, _ in inspect.getmembers_static(family, inspect.isfunction):
        meant = get_close_matches(name, hooks, n=1, cutoff=_LIKENESS)
        if meant and name not in ours and name not in offers_of(family) and not name.startswith("_"):
            fix = f"name it {hooks[meant[0]]}" if hooks[meant[0]] else f"offer it as @quantity() def {meant[0]}"
            yield not_covered(family.id, name, f"nothing calls this method: {fix}, or start its name with _")


def _uncovered_statistics(pair: type[Pair], covered: set[str]) -> Iterator[Check]:
    point = points_of(pair, _DIGITS, 0)[0]
    with working(point.bits, RationalBalls):
        names = list(statistics_of(point.model))
    why = f"define it in statistic_definitions(rows), or give it a standard name: {', '.join(STANDARD_STATISTICS)}"
    yield from (not_covered(pair.id, f"stats.{name}", why) for name in names if statistic_id(pair, name) not in covered)


def _is_covered(op: Operation, covered: set[str], verified: Sequence[Any]) -> bool:
    """A quantity of a posterior or predictive takes two steps: the distribution, and the quantity on its family."""
    if not (op.stage and op.quantity and op.family):
        return op.id in covered
    is_elsewhere = all(subject.id != op.family.id for subject in verified)
    on_family = is_elsewhere or f"{op.family.id}.{op.quantity.name}" in covered
    return on_family and f"{op.subject.id}.{op.stage}" in covered


def _reason(op: Operation) -> str:
    if op.stage and op.quantity and op.family:
        return f"it rests on the {op.stage} and on {op.family.id}.{op.quantity.name}, and one of those is not covered"
    if op.is_random:
        return "its draws could not be set against the density, or against a mean and variance or an entropy"
    if op.quantity and op.quantity.constructs:
        return "its inputs must be named after finite quantities of the family, so that it can be inverted"
    if op.gradient_of:
        return f"it is confirmed by differences of the route to {op.gradient_of.id}, which could not be taken"
    if op.quantity and op.quantity.route is None:
        return "it has no route from the density: give it one with @quantity(route=...), or remove it"
    return "its route could not be taken, or could not tell, at any point"
