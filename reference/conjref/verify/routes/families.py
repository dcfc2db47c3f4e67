"""A family's formulas against its density."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from conjref.arithmetic import Extended, lift, numbers_in
from conjref.errors import NotCertified
from conjref.evaluation import compute
from conjref.inputs.records import FamilyInputs, FixedInputs
from conjref.integrate import free_coordinates
from conjref.model import Family
from conjref.operations import Operation, operations_of, sibling
from conjref.quantities import Summary
from conjref.routes import Average, Density, FamilyDensity
from conjref.routes.density import density_of
from conjref.verify.comparison import Comparison, attempt
from conjref.verify.points import Point, required_digits
from conjref.verify.routes.choices import Examples, gradient_questions, questions_of
from conjref.verify.routes.gradients import at_a_point
from conjref.verify.routes.montecarlo import family_estimates
from conjref.verify.routes.questions import Question, compare


def family_routes(point: Point) -> Iterator[Comparison]:
    density = density_at(point)
    yield (mass := total_mass(point, density))
    if isinstance(mass.found, NotCertified):
        return
    yield from compare(density, family_questions(point, density), partial(is_affordable, point, density))
    yield from family_gradients(point, density)
    yield from round_trips(point, density.digits)
    yield from family_estimates(point, density)


def density_at(point: Point) -> FamilyDensity:
    return density_of(partial(lift, point.member), required_digits(lift(point.member).support(), point.digits))


def total_mass(point: Point, density: Density) -> Comparison:
    mass = attempt(lambda: density.whole.log_mass)
    return Comparison("total mass", density.route, lambda: lift(point.member).log_normaliser(), mass, density.digits, 1)


def family_questions(point: Point, density: Density) -> list[Question]:
    examples = Examples(point, density)
    ops = [op for op in operations_of(point.subject).values() if op.quantity and op.quantity.route]
    return [question for op in ops for question in questions_of(op, examples)]


def family_gradients(point: Point, density: Density) -> Iterator[Comparison]:
    questions = gradient_questions(Examples(point, density))
    yield from at_a_point(questions, density.digits, family_rows)


def family_rows(questions: Sequence[Question], digits: int) -> Iterator[Comparison]:
    """Of questions about one member."""
    return compare(density_of(partial(lift, questions[0].inputs.distribution()), digits), questions)


def is_affordable(point: Point, density: Density, average: Average) -> bool:
    """Whether an average is integrated at this point. The cost of a rule multiplies with each coordinate."""
    count = free_coordinates(density.domain)
    if count is not None and count <= 1:
        return True
    if count == 2 and point.label in ("light-tailed", "dimension 3"):
        return True
    if point.label == "light-tailed":
        return average.order <= 2
    if point.label in ("huge", "offset") or (point.label == "dimension 3" and count is not None and count <= 4):
        return average.order == 1
    return average.heavy_tails and point.label == "benign" and count == 2


def round_trips(point: Point, digits: int) -> Iterator[Comparison]:
    """What makes a member from its summaries is confirmed by those summaries, which have routes of their own."""
    for op in operations_of(point.subject).values():
        inverts = op.own_inputs and tuple(op.takes(Summary)) == op.own_inputs
        if inverts and not any(isinstance(x, Extended) for x in numbers_in(_summaries(op, lift(point.member)))):
            claimed, found = partial(_remade, op, point.member), lift(point.member).values()
            name = op.id.partition(".")[2]
            yield Comparison(name, "inverting a confirmed map", claimed, found, digits, 0, (op.id,))


def _summaries(op: Operation, member: Family) -> dict[str, Any]:
    kinds = op.takes(Summary)
    return {name: compute(sibling(op.subject, kind.of), FamilyInputs(member)) for name, kind in kinds.items()}


def _remade(op: Operation, exact: Family) -> Any:
    member = lift(exact)
    return compute(op, FixedInputs(op.subject, member.fixed(), own=_summaries(op, member)))
