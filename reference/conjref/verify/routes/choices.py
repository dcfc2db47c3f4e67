"""The own inputs with which quantities are verified."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from flint import fmpq

from conjref.arithmetic import RationalBalls, exact, fn, lift, to_float, working
from conjref.caching import cached_property
from conjref.domains import Domain
from conjref.errors import InputError
from conjref.inputs.examples import draw_member, draw_observations
from conjref.inputs.rivals import draw_rival
from conjref.model import Family
from conjref.numerics.drawing import Source, draw
from conjref.operations import Operation, operations_of
from conjref.quantities.inputs import NoExample
from conjref.routes import Density, places_near
from conjref.verify.points import REGIMES, Point
from conjref.verify.routes.questions import Question

_PROBABILITIES = (fmpq(3, 8), 1 - fmpq(1, 2**30))
_ATTEMPTS = 20
_NEIGHBOURS = 3


class Examples:
    """What there is to choose from at one point. `turns` gives a Chooser for each time that an operation is asked."""

    def __init__(self, point: Point, density: Density) -> None:
        self.point, self.density = point, density

    def turns(self) -> list["Turn"]:
        return [Turn(self, number) for number in range(1 if self.point.family.quadrature_axes else 2)]

    @cached_property
    def places(self) -> list[Any]:
        return places_near(self.density, 2)

    @cached_property
    def probabilities(self) -> list[Any]:
        """Under a tiny shape the ordinary quantiles are astronomical, so take one from a point near the peak."""
        if self.point.label != "tiny":
            return list(_PROBABILITIES)
        density, x = self.density, lift(self.places[0])
        below = density.tail(x, upper=False) - (fn.exp(density.logpdf(x)) / 2 if density.domain.discrete else 0)
        return [exact(to_float(below))]

    @cached_property
    def neighbours(self) -> list[dict[str, Any]]:
        """Members with the same h and T whose supports cover this one's: as many as can be had, up to three."""
        member, source = self.point.member, self.point.source("other")
        found: list[dict[str, Any]] = []
        kept = member.fixed() | _counts(member)
        for attempt in range(_ATTEMPTS * 4):
            if attempt < _ATTEMPTS:
                other = self.point.drawn(source, member.dims(), kept)
            elif found:
                break
            else:  # no drawn member covers a wide support, but one that is near often does
                other = member.map_numbers(partial(_scaled, source)).replace(**kept)
            try:
                covers = self.density.covered_by(lift(other).validate().support())
            except InputError:
                continue
            if covers and other.given.keys() - kept.keys():
                found.append(other.given)
            if len(found) == _NEIGHBOURS:
                break
        return found

    @cached_property
    def rivals(self) -> list[dict[str, Any]]:
        source = self.point.source("rivals")
        return [draw_rival(self.point.member, source) for _ in range(2)]

    @cached_property
    def observations(self) -> list[Any]:
        model, source = self.point.model, self.point.source("new", REGIMES[self.point.label][1])
        with working(fn.bits, RationalBalls):
            return draw_observations(model.known.after(model.data), model.prior, source, 2)["data"]


@dataclass
class Turn:
    """A Chooser for one question. A later turn has nothing to offer where it would only repeat the first."""

    examples: Examples
    number: int
    _taken: int = 0

    def point(self) -> Any:
        return self._nth(self.examples.places, self.number)

    def probability(self) -> Any:
        return self._nth(self.examples.probabilities, self.number)

    def observation(self) -> Any:
        return self._next(self.examples.observations)

    def neighbour(self) -> Any:
        return self._next(self.examples.neighbours)

    def priors(self, count: int) -> list[Any]:
        """Each costs an integral, so only the first turn has them."""
        prior, source = self._nth([self.examples.point.model.prior], self.number), self.examples.point.source("priors")
        others = (draw_member(type(prior), source, prior.dims()).replace(**_counts(prior)) for _ in range(count - 1))
        return [member.given for member in (prior, *others)]

    def rival(self) -> Any:
        return self._next(self.examples.rivals)

    def value(self, domain: Domain) -> Any:
        point = self.examples.point
        self._taken += 1
        source = point.source(f"input {self.number} {self._taken}", REGIMES["benign"][0])
        return draw(domain, source, point.dims)

    def integer(self, low: int, high: int) -> int:
        return low

    def summary(self, quantity: str) -> Any:
        raise InputError("a member that is made from its summaries is verified by a round trip")

    def _next(self, examples: list[Any]) -> Any:
        """Each costs an integral of its own, so only the first turn has them."""
        self._taken += 1
        return self._nth([] if self.number else examples, self._taken - 1)

    def _nth(self, examples: list[Any], index: int) -> Any:
        if index >= len(examples):
            raise NoExample("there is no further example")
        return examples[index]


def _counts(member: Family) -> dict[str, Any]:
    declared = member.parameters.items()
    return {name: getattr(member, name) for name, p in declared if isinstance(p.domain, Domain) and p.domain.discrete}


def _scaled(source: Source, x: Any) -> Any:
    return x * (1 + fmpq((-1) ** source.integer(0, 1), 16))


def questions_of(op: Operation, examples: Examples) -> Iterator[Question]:
    """An operation with each choice of its own inputs."""
    point = examples.point
    if op.quantity and (op.quantity.name in point.skipped or (op.quantity.expensive and not point.is_first)):
        return
    is_repeated = op.own_inputs and not (op.of_pair and op.quantity and op.quantity.expensive)
    for turn in examples.turns() if is_repeated else examples.turns()[:1]:
        with suppress(NoExample):
            yield Question.chosen(op, point.inputs, turn, point.dims)


def gradient_questions(examples: Examples) -> list[Question]:
    """Each gradient once, at the one point where every route can be afforded."""
    if examples.point.label != "light-tailed":
        return []
    ops = [op for op in operations_of(examples.point.subject).values() if op.gradient_of]
    return [question for op in ops for question in islice(questions_of(op, examples), 1)]
