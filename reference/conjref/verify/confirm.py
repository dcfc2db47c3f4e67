"""Confirming one value, at the caller's own inputs, by a route that starts from the densities."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from conjref.arithmetic import Balls, RationalBalls, Value, lift, working
from conjref.errors import NotCertified
from conjref.evaluation import distribution
from conjref.inputs.reading import Inputs
from conjref.model import Family
from conjref.operations import Operation
from conjref.verify.averages import average_for, averaged
from conjref.verify.comparison import Check, Comparison, judge
from conjref.verify.exponential import canonical_form
from conjref.verify.measure import Measure, of_family
from conjref.verify.pairs import Model
from conjref.verify.places import places_near
from conjref.verify.points import bits_needed
from conjref.verify.quantities import claim, compare, route_name

MAX_CONFIRMED_DIGITS = 100  # quadrature's cost grows faster than the square of its digits

_CANONICAL = ("eta", "log_partition", "log_base", "statistics", "from_eta")


def confirm(op: Operation, inputs: Inputs, value: Value) -> list[Check]:
    """The checks that confirm `value`. Raises NotCertified if one disagrees or cannot be made."""
    digits = min(value.digits, MAX_CONFIRMED_DIGITS)
    bits = bits_needed(inputs, digits) + 20
    with working(bits, Balls):
        same = Comparison("the value", "its formula", partial(claim, op, inputs), value.balls, digits)
        first, *checks = (judge(row, op.subject.id, "given", bits) for row in (same, *_rows(op, inputs, digits)))
    for check in (first, *checks):
        if check.outcome != "agrees":
            raise NotCertified(f"{check.route} could not confirm {op.id}: {check.note}")
    return checks


def _rows(op: Operation, inputs: Inputs, digits: int) -> Iterator[Comparison]:
    """A quantity of a posterior or predictive is confirmed in two steps: the distribution, then the quantity of it."""
    if op.of_pair:
        yield from _of_model(op, inputs, digits)
    if op.quantity and op.family:
        rows = list(_of_distribution(op, inputs, digits))
        if not rows:
            raise NotCertified(f"there is no independent route to {op.id}")
        yield from rows


def _of_model(op: Operation, inputs: Inputs, digits: int) -> Iterator[Comparison]:
    model = Model(
        {name: value for name, value in inputs.items() if name not in op.own_inputs}, digits, every_digit=True
    )
    if op.stage == "posterior":
        yield model.posterior()
    elif op.stage == "predictive":
        yield from map(model.predictive, places_near(of_family(distribution(op, lift(inputs)), digits), 3))
    elif "new" in inputs:
        yield model.joint_predictive(inputs["new"])
    else:
        yield model.expected_log_likelihood(inputs["x"]) if "x" in inputs else model.evidence()


def _of_distribution(op: Operation, inputs: Inputs, digits: int) -> Iterator[Comparison]:
    assert op.quantity

    def member() -> Any:
        assert op.quantity and op.family
        return op.family(**claim(op, inputs)) if op.quantity.constructs else distribution(op, lift(inputs))

    with working(2 * bits_needed(inputs, digits), RationalBalls):
        built = member()
    measure = of_family(lift(built), digits)
    if op.quantity.name in _CANONICAL:
        yield canonical_form(member, measure, places_near(measure, 2))
    if op.quantity.name == "from_eta":
        yield Comparison("eta", "the inverse map", lambda: member().eta(), inputs["eta"], digits)
    elif op.quantity.constructs:
        yield from _moments_given(op, inputs, lift(built), measure)
    else:
        yield from compare(measure, [(op, inputs)])


def _moments_given(op: Operation, inputs: Inputs, member: Family, measure: Measure) -> Iterator[Comparison]:
    """The member that was found has the moments that were asked for."""
    for name in op.own_inputs:
        if average := average_for(name, measure, member):
            found, sizes = averaged(measure, [average])[0]
            yield Comparison(name, route_name(measure), partial(lift, inputs[name]), found, measure.digits, sizes)
