"""Drawing an operation's inputs: first those that its subject's operations share, then its own."""

from collections.abc import Collection
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from conjcheck.cases.generation.edits import Draft
from conjcheck.cases.generation.points import Landscape, at_edge, indefinite, near, signed_step, unbalanced
from conjcheck.cases.generation.regimes import Recipe
from conjcheck.cases.plain import plain_inputs, plain_record, read
from conjref.arithmetic import (
    Extended,
    RationalBalls,
    exact,
    exact_or_infinite,
    map_numbers,
    numbers_in,
    to_float,
    working,
)
from conjref.caching import cached_property
from conjref.domains import is_discrete
from conjref.errors import InputError
from conjref.evaluation import answer
from conjref.inputs.examples import draw_member, draw_model
from conjref.inputs.records import FamilyInputs, Inputs, PairInputs
from conjref.inputs.rivals import draw_rival
from conjref.inputs.structured import in_lists
from conjref.model import Domain, Family, Pair, Structured
from conjref.numerics.drawing import Source, draw
from conjref.operations import Operation, sibling
from conjref.quantities import Chooser, Input
from conjref.quantities.inputs import draw_own
from conjref.tails import Univariate

DRAWING_BITS = 256
_ATTEMPTS = 12
_SEEDS = 2**30
_RIVAL_HALVINGS = {"close": 14, "apart": -4}  # of the moves that make a rival, by the recipe's place
_IN_THE_BULK = Recipe("benign-000", "generic", "")


def draw_inputs(
    op: Operation, source: Source, n: int = 3, optional: Collection[str] = (), observations: Source | None = None
) -> dict[str, Any]:
    """Plain inputs, with `x` in the bulk and `other` near. Raises InputError if the draw is not valid."""
    with working(DRAWING_BITS, RationalBalls):
        setting = Setting(op.subject, draw_shared(op.subject, source, observations or source, n, optional).given)
        return plain_inputs(op, setting.inputs_of(op, _IN_THE_BULK, source))


def draw_shared(subject: Any, parameters: Source, observations: Source, n: int, optional: Collection[str]) -> Draft:
    if issubclass(subject, Structured):  # from one choice, since Hypothesis is slow to make each of hundreds
        source = Source(str(parameters.integer(0, _SEEDS)), parameters.regime)
        return Draft(subject, in_lists(subject.draw(source, {}, n, optional), single=source.regime.single), source)
    if issubclass(subject, Pair):
        return Draft(subject, draw_model(subject, parameters, observations, n, optional), observations)
    return Draft(subject, {"params": draw_member(subject, parameters).given}, parameters)


class Setting:
    """The inputs that a subject's operations share. Use it with an arithmetic running."""

    def __init__(self, subject: Any, given: dict[str, Any]) -> None:
        self.subject, self.given = subject, given
        self._landscapes: dict[str | None, Landscape] = {}

    @cached_property
    def shared(self) -> Inputs:
        if issubclass(self.subject, Pair):
            return read(sibling(self.subject, "posterior"), self.given)
        return FamilyInputs(self.subject.read(self.given["params"]))

    def plain_parameters(self) -> dict[str, Any]:
        with working(DRAWING_BITS, RationalBalls):
            return plain_record(self.shared.distribution())

    def landscape(self, stage: str | None) -> Landscape:
        if stage not in self._landscapes:
            self._landscapes[stage] = Landscape(self.shared.distribution(stage))
        return self._landscapes[stage]

    def inputs_of(self, op: Operation, recipe: Recipe, source: Source) -> Inputs:
        """All of an operation's inputs, as read. Some constraints are in no domain, so a draw may be repeated."""
        if op.is_structured:  # its own inputs were drawn with the rest
            return read(op, op.inputs_among(self.given))
        if not op.own_inputs:
            return self.shared
        for _ in range(_ATTEMPTS - 1 if recipe.place in ("bulk", "narrower") else 0):
            try:
                return self._attempt(op, recipe, source)
            except InputError:
                continue
        return self._attempt(op, recipe, source)

    def _attempt(self, op: Operation, recipe: Recipe, source: Source) -> Inputs:
        return self.inputs_with(op, RecipeChooser(self, op, recipe, source))

    def inputs_with(self, op: Operation, chooser: Chooser) -> Inputs:
        """All of an operation's inputs, as read, with its own drawn once by a chooser."""
        given = self.given
        if op.quantity and op.quantity.constructs:
            member = self.shared.distribution()
            given = {"known": {name: value for name, value in member.given.items() if _is_fixed(member, name)}}
        return read(op, op.inputs_among(given) | draw_own(op.takes(Input), chooser))


@dataclass(frozen=True)
class RecipeChooser:
    """Chooses an operation's own inputs as a recipe says."""

    setting: Setting
    op: Operation
    recipe: Recipe
    source: Source

    @property
    def landscape(self) -> Landscape:
        return self.setting.landscape(self.op.stage)

    def point(self) -> Any:
        return _point(self.landscape, self.recipe, self.source)

    def observation(self) -> Any:
        model = self.setting.shared
        assert isinstance(model, PairInputs)
        if model.known.predicts and not model.prior.quadrature_axes:
            return self.setting.landscape("predictive").bulk(self.source)
        return draw(model.known.after(model.data).outcomes(model.prior), self.source, {})

    def probability(self) -> float:
        """An odd multiple of 1/128, away from both ends, unless the recipe has one."""
        return (2 * self.source.integer(2, 61) + 1) / 128 if self.recipe.q is None else self.recipe.q

    def neighbour(self) -> dict[str, Any]:
        member, place = self.landscape.member, self.recipe.place
        return _itself(member) if place == "same" else neighbour_of(member, self.source, narrower=place == "narrower")

    def priors(self, count: int) -> list[dict[str, Any]]:
        model = self.setting.shared
        assert isinstance(model, PairInputs)
        return [model.prior.given, *(_moved(model.prior, self.source) for _ in range(count - 1))]

    def rival(self) -> dict[str, Any]:
        if self.recipe.place == "same":
            return _itself(self.landscape.member)
        halvings = _RIVAL_HALVINGS.get(self.recipe.place)
        if halvings is None:
            halvings = 0 if self.source.regime.bits < 24 else self.source.integer(-1, 3)
        return draw_rival(self.landscape.member, self.source, halvings)

    def value(self, domain: Domain) -> Any:
        return draw(domain, self.source, self.landscape.member.dims() if self.op.family else {})

    def integer(self, low: int, high: int) -> int:
        return self.source.integer(low, high)

    def summary(self, quantity: str) -> Any:
        """That of the setting's own member, so that some member has it."""
        value = answer(sibling(self.op.subject, quantity), self.setting.shared, 20)
        if not value.is_finite:
            raise InputError(f"it has no {quantity}")
        return map_numbers(lambda x: self.source.rounded(to_float(x)), value.balls)


def _is_fixed(member: Family, name: str) -> bool:
    return any(p.fixed and name in p.names for p in member.parameters.values())


def _point(landscape: Landscape, recipe: Recipe, source: Source) -> Any:
    if recipe.place == "tail":
        return landscape.tail(source, recipe.side, recipe.depth)
    if recipe.place == "centre":
        return landscape.centre(source)
    point = landscape.bulk(source)
    if recipe.place == "bulk":
        return point
    if recipe.place == "unbalanced":
        return unbalanced(landscape.support, point, recipe.side)
    if recipe.place == "indefinite":
        return indefinite(landscape.support, point)
    return at_edge(landscape.support, point, recipe.side, beyond=recipe.place == "outside")


def _itself(member: Family) -> dict[str, Any]:
    if not all(x == exact_or_infinite(to_float(x)) for x in numbers_in(member)):
        raise InputError("floats do not hold its parameters")
    return map_numbers(lambda x: exact_or_infinite(to_float(x)), member.given)


def _moved(member: Any, source: Source, *, with_fixed: bool = False) -> dict[str, Any]:
    """The parameters of another member, which differs in each continuous one. The fixed ones stay, unless asked."""
    values: dict[str, Any] = {}
    closeness = 1.0 if source.regime.bits < 24 else 2.0 ** -source.integer(0, 6)
    for p in member.parameters.values():
        name = next((name for name in p.derived if name in member.given), p.name)  # under which it is exact
        domain = (
            member.domain_of(name) if name in p.derived else p.domain_in(SimpleNamespace(**member.dims(), **values))
        )
        centre = map_numbers(to_float, getattr(member, name))
        if (p.fixed and not with_fixed) or is_discrete(domain) or isinstance(getattr(member, name), Extended):
            values[name] = map_numbers(exact_or_infinite, centre)
        elif not domain.shape and not domain.contains(exact(centre)) and callable(p.domain):
            raise InputError("a parameter has left its domain")
        else:
            values[name] = near(domain, centre, None, lambda: signed_step(source) * closeness, source)
    return values


def neighbour_of(member: Any, source: Source, *, narrower: bool = False, with_fixed: bool = False) -> dict[str, Any]:
    """Another member, whose support is `narrower` or is not."""
    other = type(member).read(values := _moved(member, source, with_fixed=with_fixed))
    if narrower != (other.support() != member.support() and _leaves_mass_out(member, other)):
        raise InputError("its support is not as was asked")
    return values


def _leaves_mass_out(member: Any, other: Any) -> bool:
    return not member.within(other) if isinstance(member, Univariate) else isinstance(member.kl(other), Extended)
