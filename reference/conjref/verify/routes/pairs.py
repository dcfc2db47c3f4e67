"""A pair's formulas against the prior's density times the likelihood."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from conjref.arithmetic import Number, RationalBalls, fn, lift, working
from conjref.errors import NotCertified
from conjref.inputs.records import PairInputs
from conjref.integrate import free_coordinates
from conjref.model.registry import is_shipped
from conjref.operations import Operation, operations_of, sibling
from conjref.routes import JointDensity, places_near
from conjref.routes.density import density_of
from conjref.routes.joint import joint_density
from conjref.verify.comparison import Comparison, attempt
from conjref.verify.points import Point, required_digits
from conjref.verify.routes.choices import Examples, gradient_questions, questions_of
from conjref.verify.routes.gradients import at_a_point
from conjref.verify.routes.montecarlo import pair_estimates
from conjref.verify.routes.questions import Question, compare

# Asked of the posterior directly as well, though the posterior and the family's quantity are each confirmed.
_DIRECT = ("posterior.mean", "posterior.variance")


def joint_of(model: PairInputs, digits: int) -> JointDensity:
    given = lift(model.with_own({}))
    return joint_density(given.known, given.prior, given.data, digits, normalised=model.prior_name is None)


def bayes_rule(model: PairInputs, joint: JointDensity) -> Comparison:
    """The posterior point by point, with the normaliser from quadrature and not from the evidence's formula."""
    thetas = places_near(joint, 3)
    with working(fn.bits, RationalBalls):
        now = [model.known.remaining(theta, model.data) for theta in thetas]

    def claimed() -> list[Number]:
        return list(map(lift(model).posterior().logpdf, lift(now)))

    found = [joint.logpdf(theta) for theta in lift(thetas)]
    return Comparison("posterior", "Bayes' rule", claimed, found, joint.digits, 1, (f"{model.known.id}.posterior",))


def predictive_at(model: PairInputs, joint: JointDensity, x: Any) -> Comparison:
    """The predictive's density is a ratio of two evidences."""
    question = Question(sibling(type(model.known), "predictive.logpdf"), model.with_own({"x": x}))
    found = attempt(lambda: joint.log_predictive(joint.as_data(lift(x))))
    covers = (question.op.id, f"{model.known.id}.predictive")
    return Comparison(question.name, joint.route, question.claim, found, joint.digits, 1, covers)


def pair_routes(point: Point) -> Iterator[Comparison]:
    model = point.model
    joint = joint_of(model, required_digits(lift(model.prior).support(), point.digits))
    if isinstance(error := attempt(lambda: joint.whole), NotCertified):
        yield Comparison("log_evidence", joint.route, tuple, error, joint.digits)
        return
    examples, ops = Examples(point, joint), operations_of(point.subject).values()
    questions = [question for op in ops if _is_direct(op) for question in questions_of(op, examples)]
    integrates = free_coordinates(joint.domain) == 1 or point.label == "light-tailed"
    yield from compare(joint, questions, lambda average: integrates)
    yield bayes_rule(model, joint)
    yield from at_a_point(gradient_questions(examples), joint.digits, pair_rows)
    if point.subject.predicts:
        count = 2 if point.label == "benign" else 1
        yield from map(partial(predictive_at, model, joint), examples.observations[:count])
    if point.is_first:
        yield from _observation_mass(model, joint)
    yield from pair_estimates(point, joint, examples)


def pair_rows(questions: Sequence[Question], digits: int) -> Iterator[Comparison]:
    """Of questions about one model as a whole."""
    model = questions[0].inputs
    assert isinstance(model, PairInputs)
    return compare(joint_of(model, digits), questions)


def _is_direct(op: Operation) -> bool:
    if op.stage is None:
        return True
    return op.id.partition(".")[2] in _DIRECT and not op.subject.sequential


def _observation_mass(model: PairInputs, joint: JointDensity) -> Iterator[Comparison]:
    """The routes trust an observation's normaliser, so confirm it if its family is one that nothing else verifies."""
    (theta,) = places_near(joint, 1)

    def observation() -> Any:
        return lift(model.known).observation(lift(theta))

    family = type(observation())
    if not is_shipped(family) and family is not model.known.likelihood:
        density = density_of(observation, joint.digits)
        mass = attempt(lambda: density.whole.log_mass)
        identity = "total mass of an observation"
        yield Comparison(identity, density.route, lambda: observation().log_normaliser(), mass, joint.digits, 1)
