"""Verifying the catalogue: independent seeded tasks, and the table of their checks."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from conjref import catalogue
from conjref.arithmetic import ARITHMETICS, fn, working
from conjref.arithmetic.certify import check_digits
from conjref.errors import FormulaError, InputError, NotCertified, unknown
from conjref.operations import Operation, matching, operations, operations_of
from conjref.routes.density import in_haste
from conjref.tasks import Progress, run_tasks
from conjref.verify.comparison import Check, Comparison, judge, shown
from conjref.verify.coverage import uncovered, with_dependencies
from conjref.verify.identities.approximations import limit_identities, projection_identities, twin_identities
from conjref.verify.identities.canonical import canonical_identities
from conjref.verify.identities.exponential import exponential_identities
from conjref.verify.identities.names import name_identities
from conjref.verify.identities.priors import prior_identities
from conjref.verify.identities.pseudo import pseudo_identities
from conjref.verify.identities.statistics import statistic_identities
from conjref.verify.points import Point, StructuredPoint, points_of
from conjref.verify.routes.families import family_routes
from conjref.verify.routes.pairs import pair_routes
from conjref.verify.routes.structured import structured_routes

DIGITS = 40

Suite = Callable[[Point], Iterator[Comparison]]  # runs with the arithmetic and the point's precision set

FAMILY_SUITES: list[Suite] = [
    family_routes,
    name_identities,
    exponential_identities,
    projection_identities,
    twin_identities,
]
STRUCTURED_SUITES: list[Suite] = [structured_routes]
PAIR_SUITES: list[Suite] = [pair_routes, name_identities, statistic_identities]
PAIR_SUITES += [canonical_identities, pseudo_identities, prior_identities, limit_identities, twin_identities]


@dataclass(frozen=True)
class Verification:
    arithmetic: str
    digits: int
    seed: int
    checks: tuple[Check, ...]

    @property
    def disagreements(self) -> list[Check]:
        return [check for check in self.checks if check.outcome == "disagrees"]

    @property
    def unconverged(self) -> list[Check]:
        return [check for check in self.checks if check.outcome == "not converged"]

    @property
    def uncovered(self) -> list[Check]:
        """The operations and statistics that no route reached."""
        return [check for check in self.checks if check.outcome == "not covered"]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.outcome == "agrees" for check in self.checks)


def verify(
    *subjects: Any,
    arithmetic: str = "arb",
    digits: int = DIGITS,
    seed: int = 0,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Confirm closed forms from densities. `subjects` are globs over ids, or classes; none means all.

    An operation's id stands for the whole of each pair or family that the operation rests on.
    """
    if arithmetic not in ARITHMETICS:
        raise unknown("arithmetic", arithmetic, ARITHMETICS)
    check_digits(digits)
    chosen = with_dependencies(_chosen(subjects))
    points = [point for subject in chosen for point in points_of(subject, digits, seed)]
    if not all(op.is_shipped for subject in chosen for op in operations_of(subject).values()):
        jobs = min(jobs, 1)  # a new process would not know a user's definitions
    queue = sorted(points, key=lambda point: not point.may_be_slow)  # so that no job is left with a long one at the end
    results = run_tasks(partial(check_point, arithmetic), queue, jobs=jobs, executor=executor, progress=progress)
    by_point = dict(zip(queue, results, strict=True))
    checks = [check for point in points for check in by_point[point]]
    return Verification(arithmetic, digits, seed, (*checks, *uncovered(chosen, checks)))


def check_point(arithmetic: str, point: Point) -> list[Check]:
    """Hasty integrals can only fail to confirm a formula, so they go first. Any failure is settled by careful ones."""
    with working(point.bits, ARITHMETICS[arithmetic]):
        with in_haste():
            agreeing = _if_all_agree(_checks(point))
        return agreeing or [
            check if check.outcome == "agrees" else _with_inputs(check, point) for check in _checks(point)
        ]


def _checks(point: Point) -> Iterator[Check]:
    bits = fn.bits
    return (judge(comparison, point.subject.id, point.label, bits) for comparison in comparisons(point))


def _if_all_agree(checks: Iterator[Check]) -> list[Check] | None:
    found = []
    for check in checks:
        if check.outcome != "agrees":
            return None
        found.append(check)
    return found


def _with_inputs(check: Check, point: Point) -> Check:
    return replace(check, inputs=", ".join(filter(None, (shown(point.inputs.by_name()), check.inputs))))


def comparisons(point: Point) -> Iterator[Comparison]:
    suites = PAIR_SUITES if point.of_pair else FAMILY_SUITES
    for suite in STRUCTURED_SUITES if isinstance(point, StructuredPoint) else suites:
        try:
            yield from suite(point)
        except FormulaError:
            raise
        except (NotCertified, InputError) as error:  # a route that refuses has confirmed nothing
            yield Comparison(suite.__name__.replace("_", " "), "any", tuple, NotCertified(str(error)), point.digits)


def _chosen(subjects: Sequence[Any]) -> list[Any]:
    known = catalogue.subjects()
    names = [name for name in subjects or ["*"] if isinstance(name, str)]
    of_operations = [name for name in names if "." in name]
    chosen = [known[name] for name in matching([name for name in names if "." not in name], known, "pair or family")]
    if of_operations:
        ops = operations()
        chosen += [subject for name in matching(of_operations, ops) for subject in _grounds(ops[name])]
    return [*chosen, *(subject for subject in subjects if not isinstance(subject, str))]


def _grounds(op: Operation) -> list[Any]:
    """The subjects whose checks confirm an operation. A quantity of a posterior is confirmed on its family."""
    return [op.subject, op.family] if op.stage and op.quantity and op.family else [op.subject]
