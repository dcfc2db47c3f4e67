"""Which operations an adapter answers, and which cases each of its functions can be sent."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, cast

from conjcheck.cases.case import PRECISIONS, DType, count_of
from conjcheck.harness.adapter.distribution_objects import ATTRIBUTES
from conjcheck.harness.transport.messages import Greeting, Signature
from conjref import catalogue
from conjref.errors import InputError, unknown
from conjref.operations import Operation, operation, operations_of


@dataclass(frozen=True)
class Wants:
    """The inputs that one function names, and those of them that it can do without."""

    names: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


@dataclass(frozen=True)
class Offer:
    op: Operation
    signature: Signature
    dtype: DType
    frozen: bool  # answered by a distribution's method
    wants: Wants
    start: Wants | None = None  # the functions behind `model`, if it is named
    update: Wants | None = None

    @property
    def tolerance(self) -> float:
        return self.signature.tolerance or 0.0

    def names(self, name: str) -> bool:
        return any(name in wants.names for wants in (self.wants, self.start, self.update) if wants)

    @property
    def sees_data(self) -> bool:
        needed = [name for name in ("data", "design") if name in self.op.inputs]
        return self.names("stats") or self.names("eta") or all(map(self.names, needed))

    @property
    def optional_inputs(self) -> list[str]:
        return [name for name in self.op.optional_inputs if self.names(name)]

    def takes(self, inputs: Mapping[str, Any]) -> bool:
        if not all(self.names(name) for name in self.op.optional_inputs if name in inputs):
            return False
        known = inputs.get("known", ()) if self.op.of_pair and not self.names("known") else ()
        if any(p.default is not None and name in known for name, p in self.op.subject.parameters.items()):
            return False  # the function takes the default for granted, such as an exposure of 1
        return self.sees_data or not count_of(inputs["data"])


def offers_of(greeting: Greeting) -> dict[str, Offer]:
    """By id, in order. Raises InputError for an id, an input or a declaration that makes no sense."""
    if greeting.dtype not in PRECISIONS:
        raise unknown("dtype", greeting.dtype, PRECISIONS)
    offers = {}
    for (role, name), signature in sorted(greeting.hooks.items()):  # so that `implements` overrides `distribution`
        if role == "implements":
            offers[name] = _offer(operation(name), signature, greeting, frozen=False)
        elif role == "distribution":
            offers |= {op.id: _offer(op, signature, greeting, frozen=True) for op in _quantities(name, signature.skip)}
        else:
            catalogue.subject(name)
    return dict(sorted(offers.items()))


def _quantities(name: str, skip: Iterable[str]) -> list[Operation]:
    subject: Any = catalogue.subject(name.partition(".")[0])
    every = operations_of(subject).values()
    asked = [op for op in every if op.family and op.quantity and op.quantity.name in ATTRIBUTES]
    if not (found := {op.id.rpartition(".")[2]: op for op in asked if op.id.rpartition(".")[0] == name}):
        raise unknown("distribution", name, {op.id.rpartition(".")[0]: op for op in asked})
    for quantity in skip:
        if quantity not in ATTRIBUTES:
            raise unknown(f"quantity to skip in {name}", quantity, ATTRIBUTES)
    return [op for quantity, op in found.items() if quantity not in skip]


def _offer(op: Operation, signature: Signature, greeting: Greeting, *, frozen: bool) -> Offer:
    if signature.tolerance is not None and not (math.isfinite(signature.tolerance) and 0 <= signature.tolerance < 1):
        raise InputError(f"{op.id}: a tolerance is a relative error from 0 to under 1, got {signature.tolerance}")
    for name in () if isinstance(signature.broadcasts, bool) else signature.broadcasts:
        if name not in _BATCHABLE:
            raise unknown("input to broadcast", name, _BATCHABLE)
    wants = _wants(op, signature, op.own_inputs if frozen else ())
    start = update = None
    if "model" in wants.names:
        if ("start", op.subject.id) not in greeting.hooks:
            raise InputError(f'{op.id} names model, which needs adapter.stateful("{op.subject.id}", ...)')
        start, update = (_wants(op, greeting.hooks[role, op.subject.id]) for role in ("start", "update"))
    offer = Offer(op, signature, cast(DType, greeting.dtype), frozen, wants, start, update)
    about_data = op.stage == "posterior" or op.id.endswith(".log_evidence")
    if about_data and not offer.sees_data:
        raise InputError(f"{op.id}: its function must name {'design and ' * ('design' in op.inputs)}data, or stats")
    return offer


_BATCHABLE = ("x", "q", "params", "other", "prior")


def _wants(op: Operation, signature: Signature, also: tuple[str, ...] = ()) -> Wants:
    natural = bool(op.quantity and op.quantity.natural)
    offered = [*op.inputs, *op.optional_inputs, "known", "model", *["stats"] * op.of_pair, *["eta"] * natural]
    names = list(also)
    for name in ("*",) if signature.inputs is None else signature.inputs:
        if name == "*":
            names += op.inputs
        elif name in offered:
            names.append(name)
        elif name not in signature.optional:
            raise unknown(f"input of {op.id}", name, dict.fromkeys(offered))
    return Wants(tuple(dict.fromkeys(names)), signature.optional)
