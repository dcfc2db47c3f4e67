"""A family's formulas against its density."""

from collections.abc import Iterator
from typing import Any

from flint import fmpq

from conjref.arithmetic import UNDEFINED, Extended, exact, fn, lift, numbers_in, to_float
from conjref.errors import InputError, NotCertified
from conjref.inputs.examples import draw_member
from conjref.integrate import free_coordinates
from conjref.model import ExponentialFamily, Family
from conjref.operations import Operation, operations_of
from conjref.verify.comparison import Comparison
from conjref.verify.exponential import exponential_identities, round_trip
from conjref.verify.measure import Measure, of_family
from conjref.verify.places import places_near
from conjref.verify.points import Point, required_digits
from conjref.verify.quantities import Question, attempt, claim, compare, route_name

_FIRST_MOMENTS = {"mean", "entropy", "mean_stats"}
_SECOND_MOMENTS = {"variance", "covariance", "cov_stats", "kl"}
_HIGHER_MOMENTS = {"third_cumulant", "fourth_cumulant"}


def family_identities(point: Point) -> Iterator[Comparison]:
    given = point.inputs["params"]
    member = lift(given)
    measure = of_family(member, required_digits(member.support(), point.digits))
    ops = {op.quantity.name: op for op in operations_of(point.subject).values() if op.quantity}
    mass = attempt(lambda: measure.whole.log_mass)
    yield Comparison("total mass", route_name(measure), lambda: lift(given).log_normaliser(), mass, measure.digits, 1)
    if isinstance(mass, NotCertified):
        return
    places = places_near(measure, 1 if member.quadrature_axes else 2)
    other = _other(point, measure)
    questions = list(_questions(point, measure, ops, places, other))
    # Apart, so that one integral's nodes need not serve both the heaviest tail and the most terms.
    for group in (_FIRST_MOMENTS, _SECOND_MOMENTS, _HIGHER_MOMENTS):
        yield from compare(measure, [q for q in questions if q[0].quantity.name in group])  # type: ignore[union-attr]
        questions = [q for q in questions if q[0].quantity.name not in group]  # type: ignore[union-attr]
    yield from compare(measure, questions)
    if "from_moments" in ops and not any(isinstance(x, Extended) for x in (member.expectation(), member.var())):
        yield round_trip(ops["from_moments"], given, measure, lambda m: {"mean": m.expectation(), "variance": m.var()})
    if isinstance(given, ExponentialFamily):
        yield from exponential_identities(given, other, measure, ops, places)


def averages_at(point: Point, measure: Measure) -> set[str]:
    """The averages that can be integrated here. The cost of a rule multiplies with each coordinate."""
    count = free_coordinates(measure.domain)
    if count is not None and count <= 1:
        return _FIRST_MOMENTS | _SECOND_MOMENTS | _HIGHER_MOMENTS
    if point.label == "light-tailed":
        return _FIRST_MOMENTS | _SECOND_MOMENTS | (_HIGHER_MOMENTS if count == 2 else set())
    if point.label == "dimension 3" and count == 2:
        return _FIRST_MOMENTS | _SECOND_MOMENTS | _HIGHER_MOMENTS
    if point.label in ("huge", "offset") or (point.label == "dimension 3" and count is not None and count <= 4):
        return _FIRST_MOMENTS
    # Heavy tails, where a mean may not exist, need one integral inside another.
    return {"mean", "variance"} if point.label == "benign" and count == 2 else set()


def _questions(
    point: Point, measure: Measure, ops: dict[str, Operation], places: list[Any], other: Family
) -> Iterator[Question]:
    skipped = (_FIRST_MOMENTS | _SECOND_MOMENTS | _HIGHER_MOMENTS) - averages_at(point, measure)
    choices = {"x": places, "q": _probabilities(point, measure, places) if "quantile" in ops else [], "other": [other]}
    for name, op in ops.items():
        if name in skipped or name in ("log_base", "statistics") or not op.quantity or op.quantity.constructs:
            continue
        if name == "mode" and any(x is UNDEFINED for x in numbers_in(claim(op, point.inputs))):
            continue
        if not op.own_inputs:
            yield op, point.inputs
        elif op.own_inputs[0] in choices:
            yield from ((op, point.inputs | {op.own_inputs[0]: value}) for value in choices[op.own_inputs[0]])


def _probabilities(point: Point, measure: Measure, places: list[Any]) -> list[Any]:
    """Under a tiny shape the ordinary quantiles are astronomical, so take a probability from a point near the peak."""
    if point.label != "tiny":
        return [fmpq(3, 8), 1 - fmpq(1, 2**30)]
    x = lift(places[0])
    below = measure.tail(x, upper=False) - (fn.exp(measure.logpdf(x)) / 2 if measure.domain.discrete else 0)
    return [exact(to_float(below))]


def _other(point: Point, measure: Measure) -> Family:
    """A second member with the same support, h and T, where that can be had."""
    given = point.inputs["params"]
    source = point.source("other")
    for _ in range(20):
        drawn = draw_member(point.subject, source, given.dims())
        kept = {
            name: getattr(given, name)
            for name, p in given.parameters.items()
            if p.fixed or getattr(p.domain, "discrete", False)
        }
        try:
            other = drawn.replace(**kept)
            lift(other).validate()
        except InputError:
            continue
        if measure.covered_by(lift(other).support()):
            return other
    return given
