"""A pair's formulas against the prior's density times the likelihood."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from conjref.arithmetic import Number, RationalBalls, fn, lift, working
from conjref.errors import NotCertified
from conjref.evaluation import distribution
from conjref.inputs.examples import draw_observations
from conjref.inputs.observations import read_data
from conjref.inputs.reading import Inputs
from conjref.integrate import free_coordinates
from conjref.model import Data
from conjref.operations import Operation, operations_of
from conjref.verify.averages import Average, averaged
from conjref.verify.comparison import Comparison
from conjref.verify.measure import Measure, joint
from conjref.verify.places import places_near
from conjref.verify.points import REGIMES, Point, required_digits
from conjref.verify.quantities import attempt, claim, compare, route_name


class Model:
    """Exact inputs to a pair, and what follows from its densities alone."""

    def __init__(self, inputs: Inputs, digits: int, every_digit: bool = False) -> None:
        self.inputs = inputs
        pair: Any = type(inputs["known"])
        self.ops = {name.partition(".")[2]: op for name, op in operations_of(pair).items()}
        self.prior, self.known, self.data = (lift(inputs[name]) for name in ("prior", "known", "data"))
        self.digits = digits if every_digit else required_digits(self.prior.support(), digits)
        self.measure = self._joint()

    def _joint(self, *further: Data) -> Measure:
        improper = "prior_name" in self.inputs
        return joint(self.known, self.prior, self.digits, self.data, *further, normalised=not improper)

    def as_data(self, observations: list[Any]) -> Data:
        """Exact further observations."""
        with working(fn.bits, RationalBalls):
            known, prior = self.inputs["known"].after(self.inputs["data"]), self.inputs["prior"]
            return read_data(known, prior, {"data": observations}, prior.dims() | known.dims(), future=True)

    def log_predictive(self, new: Data) -> Number:
        """The evidence with the new observations, over that without."""
        return self._joint(lift(new)).integral().log_mass - self.measure.whole.log_mass

    def row(self, name: str, route: str, found: Any, sizes: Any = 1, **own: Any) -> Comparison:
        op: Operation = self.ops[name]
        covers = (op.id, *([f"{op.subject.id}.{op.stage}"] if op.stage else []))
        return Comparison(name, route, partial(claim, op, self.inputs | own), found, self.digits, sizes, covers)

    def evidence(self) -> Comparison:
        return self.row("log_evidence", route_name(self.measure), attempt(lambda: self.measure.whole.log_mass))

    def posterior(self) -> Comparison:
        """Bayes' rule point by point, with the normaliser from quadrature and not from the evidence's formula."""
        op, thetas = self.ops["posterior"], places_near(self.measure, 3)
        with working(fn.bits, RationalBalls):
            now = [self.inputs["known"].remaining(theta, self.inputs["data"]) for theta in thetas]

        def claimed() -> list[Number]:
            return list(map(distribution(op, lift(self.inputs)).logpdf, lift(now)))

        found = [self.measure.logpdf(theta) for theta in lift(thetas)]
        return Comparison("posterior", "Bayes' rule", claimed, found, self.digits, 1, (op.id,))

    def predictive(self, x: Any) -> Comparison:
        found = attempt(lambda: self.log_predictive(self.as_data([x])))
        return self.row("predictive.logpdf", route_name(self.measure), found, x=x)

    def joint_predictive(self, new: Data) -> Comparison:
        return self.row(
            "log_joint_predictive", route_name(self.measure), attempt(lambda: self.log_predictive(new)), new=new
        )

    def expected_log_likelihood(self, x: Any) -> Comparison:
        new, known = lift(self.as_data([x])), self.known.after(self.data)
        average = Average(lambda theta: [known.log_likelihood(self.known.remaining(theta, self.data), new)])
        measure = self.measure
        if breaks := self._joint(new).breaks:
            measure = Measure(measure.log_kernel, measure.domain, measure.digits, breaks)
        found = attempt(lambda: averaged(measure, [average])[0][0])
        return self.row("expected_log_likelihood", route_name(measure), found, x=x)


def pair_identities(point: Point) -> Iterator[Comparison]:
    model = Model(point.inputs, point.digits)
    evidence = model.evidence()
    yield evidence
    if isinstance(evidence.found, NotCertified):
        return
    yield model.posterior()
    new = further_observations(point, 2)
    if "predictive" in model.ops:
        yield from map(model.predictive, new if point.label == "benign" else new[:1])
    if point.label == "benign":
        yield model.joint_predictive(model.as_data(new))
    count = free_coordinates(model.measure.domain)
    if count == 1 or point.label == "light-tailed":
        if "expected_log_likelihood" in model.ops:
            yield model.expected_log_likelihood(new[0])
        if not point.subject.sequential:
            moments = [model.ops.get(f"posterior.{name}") for name in ("mean", "variance")]
            yield from compare(model.measure, [(op, point.inputs) for op in moments if op])


def further_observations(point: Point, count: int) -> list[Any]:
    with working(fn.bits, RationalBalls):
        known, source = point.inputs["known"].after(point.inputs["data"]), point.source("new", REGIMES[point.label][1])
        return draw_observations(known, point.inputs["prior"], source, count)["data"]
