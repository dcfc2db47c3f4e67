"""Drawing an operation's inputs: first those that its subject's operations share, then its own."""

from collections.abc import Collection
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

from conjcheck.cases.generation.edits import Draft
from conjcheck.cases.generation.points import Landscape, at_edge, near, signed_step
from conjcheck.cases.generation.regimes import Recipe
from conjcheck.cases.plain import is_discrete, plain_inputs, plain_record, read
from conjref.arithmetic import Extended, RationalBalls, certify, exact, lift, map_numbers, numbers_in, to_float, working
from conjref.errors import InputError
from conjref.evaluation import distribution
from conjref.inputs.examples import draw_member, draw_model
from conjref.inputs.reading import Inputs
from conjref.model import Family, Pair
from conjref.model.quantities import quantities_of
from conjref.numerics.drawing import Source, draw
from conjref.operations import Operation, operations_of

DRAWING_BITS = 256
_ATTEMPTS = 12
_DRAWS = 1_000
_IN_THE_BULK = Recipe("benign-000", "generic", "")


def draw_inputs(
    op: Operation, source: Source, n: int = 3, optional: Collection[str] = (), observations: Source | None = None
) -> dict[str, Any]:
    """Plain inputs, with `x` in the bulk and `other` near. Raises InputError if the draw is not valid."""
    with working(DRAWING_BITS, RationalBalls):
        setting = Setting(op.subject, draw_shared(op.subject, source, observations or source, n, optional).given)
        return plain_inputs(op, setting.inputs_of(op, _IN_THE_BULK, source))


def draw_shared(subject: Any, parameters: Source, observations: Source, n: int, optional: Collection[str]) -> Draft:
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
            return read(self._stage("posterior"), self.given)
        return {"params": self.subject.read(self.given["params"])}

    def plain_parameters(self) -> dict[str, Any]:
        with working(DRAWING_BITS, RationalBalls):
            return plain_record(self.shared["params"])

    def _stage(self, stage: str) -> Operation:
        return operations_of(self.subject)[f"{self.subject.id}.{stage}"]

    def landscape(self, stage: str | None) -> Landscape:
        if stage not in self._landscapes:
            member = distribution(self._stage(stage), self.shared) if stage else self.shared["params"]
            self._landscapes[stage] = Landscape(member)
        return self._landscapes[stage]

    def inputs_of(self, op: Operation, recipe: Recipe, source: Source) -> Inputs:
        """All of an operation's inputs, as read. Some constraints are in no domain, so a draw may be repeated."""
        if not op.own_inputs:
            return self.shared
        for _ in range(_ATTEMPTS - 1 if recipe.place in ("bulk", "narrower") else 0):
            try:
                return self._attempt(op, recipe, source)
            except InputError:
                continue
        return self._attempt(op, recipe, source)

    def _attempt(self, op: Operation, recipe: Recipe, source: Source) -> Inputs:
        assert op.quantity
        if op.quantity.constructs:
            return self._constructing(op, source)
        return read(op, self.given | {name: self._own(op, name, recipe, source) for name in op.own_inputs})

    def _own(self, op: Operation, name: str, recipe: Recipe, source: Source) -> Any:
        assert op.quantity
        match name:
            case "x" if op.family:
                return _point(self.landscape(op.stage), recipe, source)
            case "x":
                return self._observation(source)
            case "new":
                return [self._observation(source) for _ in range(source.integer(2, 3))]
            case "other":
                member = self.landscape(op.stage).member
                return (
                    _itself(member)
                    if recipe.place == "same"
                    else _neighbour(member, recipe.place == "narrower", source)
                )
            case "q":
                return (2 * source.integer(2, 61) + 1) / 128 if recipe.q is None else recipe.q
            case "size":
                return _DRAWS
            case "seed":
                return source.integer(1, 2**31 - 1)
        domain = op.quantity.inputs[name]
        assert domain
        return draw(domain, source, self.landscape(op.stage).member.dims())

    def _observation(self, source: Source) -> Any:
        if self.subject.predicts and not self.subject.prior.quadrature_axes:
            return self.landscape("predictive").bulk(source)
        return draw(self.shared["known"].after(self.shared["data"]).outcomes(self.shared["prior"]), source, {})

    def _constructing(self, op: Operation, source: Source) -> Inputs:
        """Where the inputs are quantities of the family, they are a member's, so that some member has them."""
        assert op.quantity
        member, offered = self.shared["params"], quantities_of(op.subject)
        given: dict[str, Any] = {"known": {k: v for k, v in member.given.items() if _is_fixed(member, k)}}
        for name, domain in op.quantity.inputs.items():
            if (quantity := offered.get(name)) and not quantity.inputs:
                value = certify(partial(_quantity_of, member, quantity.method), 20)
                if not value.is_finite:
                    raise InputError(f"it has no {name}")
                given[name] = map_numbers(lambda x: source.rounded(to_float(x)), value.balls)
            else:
                assert domain
                given[name] = draw(domain, source, member.dims())
        return read(op, given)


def _quantity_of(member: Family, method: str) -> Any:
    return getattr(lift(member), method)()


def _is_fixed(member: Family, name: str) -> bool:
    return any(p.fixed and name in p.names for p in member.parameters.values())


def _point(landscape: Landscape, recipe: Recipe, source: Source) -> Any:
    if recipe.place == "tail":
        return landscape.tail(source, recipe.side, recipe.depth)
    point = landscape.bulk(source)
    if recipe.place == "bulk":
        return point
    return at_edge(landscape.support, point, recipe.side, beyond=recipe.place == "outside")


def _itself(member: Family) -> dict[str, Any]:
    if not all(x == exact(to_float(x)) for x in numbers_in(member)):
        raise InputError("floats do not hold its parameters")
    return map_numbers(lambda x: exact(to_float(x)), member.given)


def _neighbour(member: Any, narrower: bool, source: Source) -> dict[str, Any]:
    """Another member that differs in every parameter that may differ, and whose support is `narrower` or is not."""
    values: dict[str, Any] = {}
    closeness = 1.0 if source.regime.bits < 24 else 2.0 ** -source.integer(0, 6)
    for name, p in member.parameters.items():
        domain = p.domain_in(SimpleNamespace(**member.dims(), **values))
        centre = map_numbers(to_float, getattr(member, name))
        if p.fixed or is_discrete(domain):
            values[name] = map_numbers(exact, centre)
        elif not domain.shape and not domain.contains(exact(centre)) and callable(p.domain):
            raise InputError("a parameter has left its domain")
        else:
            values[name] = near(domain, centre, None, lambda: signed_step(source) * closeness, source)
    other = type(member).read(values)
    if narrower != (other.support() != member.support() and isinstance(member.kl(other), Extended)):
        raise InputError("its support is not as was asked")
    return values
