"""Which operations an adapter answers, and which cases each of its functions can be sent."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import cast

from conjcheck.cases.accepts.declaration import Accepts, read_accepts, require_keys
from conjcheck.cases.accepts.rules import ANY, Declared
from conjcheck.cases.case import PRECISIONS, DType, Plain, count_of
from conjcheck.cases.monte_carlo import can_be_estimated
from conjcheck.cases.sweep.scope import Demand
from conjcheck.cases.views import implied_entry
from conjcheck.harness.adapter.distribution_objects import ATTRIBUTES
from conjcheck.harness.messages import Greeting, Signature
from conjref import catalogue
from conjref.caching import cached_property
from conjref.errors import InputError, unknown
from conjref.operations import Operation, operation, operations_of
from conjref.quantities.inputs import Observations, Other, Point, Probability, Rivals, Setting

_LEAST_DRAWS = 100


@dataclass(frozen=True)
class NamedInputs:
    """The inputs that one function names, and those of them that it can do without."""

    names: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


@dataclass(frozen=True)
class Capability:
    """One operation, as an adapter answers it."""

    op: Operation
    signature: Signature
    dtype: DType
    frozen: bool  # answered by a distribution's method
    accepts: Accepts
    inputs: NamedInputs
    start: NamedInputs | None = None  # the functions behind `model`, if it is named
    update: NamedInputs | None = None

    @property
    def tolerance(self) -> float:
        return self.signature.tolerance or 0.0

    @property
    def draws(self) -> int | None:
        """If the result is a Monte Carlo estimate."""
        return self.signature.draws if can_be_estimated(self.op) else None

    def names(self, name: str) -> bool:
        return any(name in named.names for named in (self.inputs, self.start, self.update) if named)

    @cached_property
    def sees_data(self) -> bool:
        needed = [name for name in ("data", *self.op.covariates) if name in self.op.inputs]
        return self.names("stats") or self.names("eta") or all(map(self.names, needed))

    @cached_property
    def optional_inputs(self) -> list[str]:
        return [name for name in self.op.optional_inputs if self.names(name)]

    @cached_property
    def batched(self) -> list[str]:
        """The inputs that it takes in batches."""
        declared, op = self.signature.broadcasts, self.op
        wanted = [*op.takes(Point), *op.takes(Probability)] if declared is True else declared or ()
        return [name for name in wanted if name in _batchable(op) and self.names(name)]

    @property
    def promises(self) -> tuple[str, ...]:
        """The declarations that add to what is checked."""
        promises = [f"broadcasts {name}" for name in self.batched]
        if self.signature.lists:
            promises.append("takes lists")
        if self.op.is_random and not self.signature.correlated:
            promises.append("gives independent draws")
        return tuple(promises)

    @cached_property
    def demand(self) -> Demand:
        return Demand(self.accepts, self.dtype, tuple(self.optional_inputs), self.sees_data, self.names("known"))

    def draws_in_a_call(self, wanted: int) -> int:
        """The nearest size that a sampler takes."""
        least, most = self.accepts.size_bounds("size", {})
        return int(min(max(wanted, least), most, self.signature.max_size or math.inf))

    def takes(self, inputs: Plain) -> bool:
        """No call is made unless this holds."""
        if not all(self.names(name) for name in self.op.optional_inputs if name in inputs):
            return False
        known = inputs.get("known", ()) if self.op.of_pair and not self.names("known") else ()
        if known and any(p.default is not None and name in known for name, p in self.op.subject.parameters.items()):
            return False  # the function takes the default for granted, such as an exposure of 1
        return (self.sees_data or not count_of(inputs["data"])) and self.accepts.holds(self._filled(inputs))

    def _filled(self, inputs: Plain) -> Plain:
        """With one entry of each column that `accepts` limits, and that will be filled in because the case lacks it."""
        if not self.accepts:
            return inputs
        functions = [named for named in (self.inputs, self.start, self.update) if named]
        needed = {name for named in functions for name in named.names if name not in named.optional}
        lacking = [name for name in self.optional_inputs if name in needed and name not in inputs]
        limited = [name for name in lacking if self.accepts.rule(name) is not ANY]
        return inputs | {name: [implied_entry(self.op, inputs, name)] for name in limited}


def capabilities_of(greeting: Greeting) -> dict[str, Capability]:
    """By id, in order. Raises InputError for an id, an input or a declaration that makes no sense."""
    if greeting.dtype not in PRECISIONS:
        raise unknown("dtype", greeting.dtype, PRECISIONS)
    found: dict[str, Capability] = {}
    served: dict[int, list[tuple[Signature, Capability]]] = {}
    for (role, name), signature in sorted(greeting.hooks.items()):  # so that `implements` overrides `distribution`
        if role in ("start", "update"):
            catalogue.subject(name)
            continue
        ops = [operation(name)] if role == "implements" else _quantities(name, signature.skip)
        for op in ops:
            found[op.id] = capability = _capability(op, signature, greeting, frozen=role == "distribution")
            served.setdefault(signature.declaration or -len(served) - 1, []).append((signature, capability))
    for group in served.values():
        _require_effect(group[0][0], [capability for _, capability in group], greeting.shared)
    if found and greeting.shared:
        _require_effect(greeting.shared, list(found.values()), None)
    for (role, name), signature in greeting.hooks.items():
        if role == "start":
            require_keys(signature.accepts, list(operations_of(catalogue.subject(name)).values()))
    return dict(sorted(found.items()))


def _quantities(name: str, skip: Iterable[str]) -> list[Operation]:
    every = operations_of(catalogue.subject(name.partition(".")[0])).values()
    asked = [op for op in every if op.family and op.quantity and op.quantity.name in ATTRIBUTES]
    if not (found := {op.id.rpartition(".")[2]: op for op in asked if op.id.rpartition(".")[0] == name}):
        raise unknown("distribution", name, {op.id.rpartition(".")[0]: op for op in asked})
    for quantity in skip:
        if quantity not in ATTRIBUTES:
            raise unknown(f"quantity to skip in {name}", quantity, ATTRIBUTES)
    return [op for quantity, op in found.items() if quantity not in skip]


def _capability(op: Operation, signature: Signature, greeting: Greeting, *, frozen: bool) -> Capability:
    _require_sense(op, signature)
    named, dtype = _named_inputs(op, signature, op.own_inputs if frozen else ()), cast(DType, greeting.dtype)
    declarations = [signature.accepts]
    start = update = None
    if "model" in named.names:
        if ("start", op.subject.id) not in greeting.hooks:
            raise InputError(f'{op.id} names model, which needs adapter.stateful("{op.subject.id}", ...)')
        start, update = (_named_inputs(op, greeting.hooks[role, op.subject.id]) for role in ("start", "update"))
        declarations.append(greeting.hooks["start", op.subject.id].accepts)
    made_by_the_same_function = [*op.takes(Other), *op.takes(Rivals)] if frozen else []
    for other in made_by_the_same_function:
        declarations += [_renamed(declared, "params", other) for declared in declarations]
    accepts = read_accepts(op, *declarations, dtype=dtype)
    capability = Capability(op, signature, dtype, frozen, accepts, named, start, update)
    is_about_data = op.stage == "posterior" or op.is_structured or (op.of_pair and not op.stage and not op.own_inputs)
    if is_about_data and not capability.sees_data:
        needed = "".join(f"{name} and " for name in op.covariates if name in op.inputs)
        raise InputError(f"{op.id}: its function must name {needed}data{', or stats' if op.of_pair else ''}")
    return capability


def _renamed(declared: Mapping[str, Declared], group: str, new: str) -> dict[str, Declared]:
    return {new + key.removeprefix(group): rule for key, rule in declared.items() if key.startswith(f"{group}.")}


def _require_sense(op: Operation, signature: Signature) -> None:
    if signature.tolerance is not None and not (math.isfinite(signature.tolerance) and 0 <= signature.tolerance < 1):
        raise InputError(f"{op.id}: a tolerance is a relative error from 0 to under 1, got {signature.tolerance}")
    if signature.draws is not None and signature.draws < _LEAST_DRAWS:
        raise InputError(f"{op.id}: an estimate can be judged from {_LEAST_DRAWS} draws on, got {signature.draws}")
    if signature.max_size is not None and signature.max_size < 1:
        raise InputError(f"{op.id}: max_size must be at least 1, got {signature.max_size}")


def _require_effect(signature: Signature, served: list[Capability], shared: Signature | None) -> None:
    """A declaration that none of its operations can be held to would pass unchecked, so it is refused.

    What the whole adapter declares, in `shared`, need only suit one of all its operations.
    """
    inherited, name = shared or Signature(), served[0].op.id
    subject = name.rpartition(".")[0] if served[0].frozen else name
    if signature.accepts != inherited.accepts:
        require_keys(signature.accepts, [capability.op for capability in served])
    if signature.broadcasts and signature.broadcasts != inherited.broadcasts:
        tested = {input for capability in served for input in capability.batched}
        wanted = ["x or q"] if signature.broadcasts is True else signature.broadcasts
        untested = [input for input in wanted if input not in tested and not (signature.broadcasts is True and tested)]
        if untested:
            choices = ", ".join(dict.fromkeys(n for c in served for n in _batchable(c.op) if c.names(n))) or "nothing"
            raise InputError(f"{subject}: broadcasting in {untested[0]} cannot be tested; it can be in {choices}")
    if signature.draws != inherited.draws and signature.draws and not any(c.draws for c in served):
        raise InputError(f"{subject}: draws is for a quantity that can be estimated from draws, such as a mean")
    if signature.max_size != inherited.max_size and signature.max_size and not any(c.op.is_random for c in served):
        raise InputError(f"{subject}: max_size is for a sampler")


def _batchable(op: Operation) -> list[str]:
    return [
        name for name in op.inputs if name not in {**op.takes(Setting), **op.takes(Observations), **op.takes(Rivals)}
    ]


def _named_inputs(op: Operation, signature: Signature, also: tuple[str, ...] = ()) -> NamedInputs:
    offered = [*op.inputs, *op.optional_inputs, "known", "model"]
    offered += ["stats"] if op.of_pair else []
    offered += ["eta"] if op.quantity and op.quantity.natural else []
    names = list(also)
    for name in ("*",) if signature.inputs is None else signature.inputs:
        if name == "*":
            names += op.inputs
        elif name in offered:
            names.append(name)
        elif name not in signature.optional:
            raise unknown(f"input of {op.id}", name, dict.fromkeys(offered))
    return NamedInputs(tuple(dict.fromkeys(names)), signature.optional)
