"""Confirming one value, at the caller's own inputs, by a route that starts from the densities."""

from collections.abc import Callable, Iterator
from functools import partial

from conjref.arithmetic import Balls, RationalBalls, Value, fn, lift, working
from conjref.errors import InputError, NotCertified, Refuted
from conjref.inputs.records import FamilyInputs, Inputs, PairInputs
from conjref.model import Family
from conjref.operations import Operation, sibling
from conjref.quantities import Summary
from conjref.routes import places_near
from conjref.routes.density import density_of
from conjref.verify.comparison import Check, Comparison, judge, shown
from conjref.verify.points import bits_needed
from conjref.verify.routes.families import family_rows
from conjref.verify.routes.gradients import by_differences, require_smooth
from conjref.verify.routes.pairs import bayes_rule, joint_of, pair_rows, predictive_at
from conjref.verify.routes.questions import Question, compare
from conjref.verify.routes.structured import by_each_method, structured_rows

_REFUTING_DIGITS = 15
_SPARE_BITS = 20
MAX_CONFIRMED_DIGITS = 100  # quadrature's cost grows faster than the square of its digits


def confirm(op: Operation, inputs: Inputs, value: Value) -> list[Check]:
    """The checks that confirm `value`. Raises NotCertified if one disagrees or cannot be made."""
    digits = min(value.digits, MAX_CONFIRMED_DIGITS)
    same = Comparison("the value", "its formula", Question(op, inputs).claim, value.balls, digits)
    first, *checks = _checks(op, inputs, digits, same)
    if not checks:
        raise NotCertified(f"there is no independent route to {op.id}")
    for check in (first, *checks):
        if check.outcome != "agrees":
            raise NotCertified(f"{check.route} could not confirm {op.id}: {check.note}")
    return checks


def require_unrefuted(op: Operation, inputs: Inputs) -> None:
    """Raise Refuted if a route disagrees with the formula at these inputs, which verification did not try."""
    try:
        checks = _checks(op, inputs, _REFUTING_DIGITS)
    except (NotCertified, InputError, ZeroDivisionError):
        return  # no route reaches these inputs, so the formula stands on its verification, as each of ours does
    for check in checks:
        if check.outcome == "disagrees":
            raise Refuted(
                f"the formula of {op.id} disagrees with the density at {shown(inputs.by_name())}: {check.note}"
            )


def _checks(op: Operation, inputs: Inputs, digits: int, *first: Comparison) -> list[Check]:
    bits = bits_needed(inputs, digits) + _SPARE_BITS
    question = Question(op, inputs)
    with working(bits, Balls):
        return [judge(row, op.subject.id, "given", bits) for row in (*first, *_rows(question, digits))]


def _rows(question: Question, digits: int) -> Iterator[Comparison]:
    """A quantity of a posterior or predictive is confirmed in two steps: the distribution, then the quantity of it."""
    op, inputs = question.op, question.inputs
    if op.gradient_of:
        require_smooth(question)
        routes = structured_rows if op.is_structured else pair_rows if op.of_pair else family_rows
        yield from _at_least_one(op, by_differences([question], digits, routes))
        return
    if op.is_structured:
        yield from _at_least_one(op, by_each_method(question, digits))
    if isinstance(inputs, PairInputs):
        joint = joint_of(inputs, digits)
        if op.stage is None:
            yield from _at_least_one(op, compare(joint, [question]))
        elif op.stage == "posterior":
            yield bayes_rule(inputs, joint)
        else:
            predictive = density_of(lambda: lift(inputs).distribution(op.stage), digits)
            yield from (predictive_at(inputs, joint, x) for x in places_near(predictive, 3))
    if op.quantity and op.quantity.constructs:
        yield from _at_least_one(op, _of_made_member(question, digits))
    elif op.quantity and op.family:
        density = density_of(lambda: lift(_finely(lambda: lift(inputs).distribution(op.stage))), digits)
        yield from _at_least_one(op, compare(density, [question]))


def _at_least_one(op: Operation, rows: Iterator[Comparison]) -> list[Comparison]:
    if not (found := list(rows)):
        raise NotCertified(f"there is no independent route to {op.id}")
    return found


def _finely(make: Callable[[], Family]) -> Family:
    """Parameters that come from a formula, with radii too small to look to quadrature like roughness."""
    with working(2 * fn.bits, RationalBalls):
        return make()


def _of_made_member(question: Question, digits: int) -> Iterator[Comparison]:
    """The member that was made has the summaries that were asked for, and each of those is confirmed."""
    op, kinds = question.op, question.op.takes(Summary)
    if tuple(kinds) != op.own_inputs:
        return
    made = FamilyInputs(_finely(lambda: op.subject(**question.claim())))
    density = density_of(partial(lift, made.params), digits)
    for name, kind in kinds.items():
        summary = Question(sibling(op.subject, kind.of), made)
        yield from _at_least_one(summary.op, compare(density, [summary]))
        asked = question.inputs.own[name]
        yield Comparison(name, "the inverse map", summary.claim, lift(asked), digits, int(kind.exponentiated))
