"""The things that an implementation can be asked, derived from the declarations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, TypeVar

from conjref import catalogue
from conjref.caching import cached_property
from conjref.errors import InputError, unknown
from conjref.model import Family, Pair, Structured
from conjref.model.registry import is_shipped
from conjref.quantities import Input, Quantity, Rival, Rivals, quantities_of
from conjref.quantities.definition import REGISTRY

K = TypeVar("K", bound=Input)


@dataclass(frozen=True, eq=False)
class Operation:
    """`SUBJECT[.STAGE][.QUANTITY]`, where the subject is a pair, a family or a structured model."""

    subject: Any
    stage: str | None  # "posterior" or "predictive"
    quantity: Quantity | None  # None asks for the stage's parameters

    @cached_property
    def id(self) -> str:
        return ".".join(filter(None, (self.subject.id, self.stage, self.quantity.name if self.quantity else None)))

    @cached_property
    def of_pair(self) -> bool:
        return issubclass(self.subject, Pair)

    @cached_property
    def is_structured(self) -> bool:
        return issubclass(self.subject, Structured)

    @cached_property
    def has_data(self) -> bool:
        return "data" in self.inputs

    @cached_property
    def family(self) -> type[Family] | None:
        """The family of the distribution that is asked about. None where a model as a whole is."""
        if self.is_structured:
            return None
        if not self.of_pair:
            return self.subject
        return {"posterior": self.subject.prior, "predictive": self.subject.predicts}.get(self.stage or "")

    @cached_property
    def quadrature_axes(self) -> int:
        """Of the integral behind each value, where a normaliser that it needs has no closed form."""
        family = self.subject.prior if self.of_pair else self.family
        return family.quadrature_axes if family and self.quantity else 0

    @cached_property
    def returns(self) -> type[Family] | None:
        """The family whose parameters are the result, if the result is a mapping."""
        quantity = self.quantity
        return self.family if quantity is None or quantity.constructs or quantity.keeps_family else quantity.returns

    @cached_property
    def gradient_of(self) -> "Operation | None":
        """The operation that this one differentiates, if it is a gradient."""
        value = self.quantity and self.quantity.gradient_of
        return sibling(self.subject, value.name) if value else None

    @cached_property
    def own_inputs(self) -> tuple[str, ...]:
        return tuple(self.quantity.inputs) if self.quantity else ()

    def takes(self, kind: type[K]) -> dict[str, K]:
        """Its own inputs of one kind, by name."""
        if kind not in self._by_kind:
            inputs = self.quantity.inputs if self.quantity else {}
            self._by_kind[kind] = {name: declared for name, declared in inputs.items() if isinstance(declared, kind)}
        return self._by_kind[kind]

    @cached_property
    def _by_kind(self) -> dict[type, dict[str, Any]]:
        return {}

    @cached_property
    def is_random(self) -> bool:
        """Whether the result is draws, which have no one right value."""
        return bool(self.quantity and self.quantity.random)

    @cached_property
    def compares(self) -> bool:
        """Whether it compares the distribution's point with those of rivals."""
        return bool(self.takes(Rival) or self.takes(Rivals))

    @cached_property
    def is_shipped(self) -> bool:
        """False if a user defined its subject or its quantity."""
        return is_shipped(self.subject) and (self.quantity is None or self.quantity.shipped)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The inputs that every case has. A regression's `design` is among them, since its data means nothing alone."""
        if self.is_structured:
            needed = [name for name in self.subject.columns if name not in self.optional_inputs]
            return (*(["prior"] if self.subject.prior else []), "known", *needed, *self.own_inputs)
        if self.of_pair:
            needed = [p.varies for p in self.subject.parameters.values() if p.varies and p.predictive_only]
            prior = [] if self.quantity and self.quantity.priors else ["prior"]
            return (*prior, "data", "known", *needed, *self.own_inputs)
        return ("known" if self.quantity and self.quantity.constructs else "params", *self.own_inputs)

    @cached_property
    def covariates(self) -> tuple[str, ...]:
        """The inputs beside `data` and `weights` that have one entry for each observation."""
        return tuple(self.subject.covariates()) if self.has_data else ()

    @cached_property
    def optional_inputs(self) -> tuple[str, ...]:
        """Inputs that only some cases have."""
        if self.is_structured:
            return self.subject.optional_columns()
        if not self.of_pair:
            return ()
        varying = [name for name in self.subject.covariates() if name not in self.inputs]
        return ("weights", *varying) if self.subject.takes_weights else tuple(varying)

    def inputs_among(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Its own share of inputs that were made for all of its subject's operations."""
        return {name: value for name, value in given.items() if name in self.inputs or name in self.optional_inputs}

    def __repr__(self) -> str:
        return f"Operation({self.id!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self.subject, self.id)


def operations_of(subject: Any) -> dict[str, Operation]:
    """The operations of one subject, by id."""
    return _operations_of(subject, REGISTRY.changes)


@cache
def _operations_of(subject: Any, changes: int) -> dict[str, Operation]:
    """`changes` only keys the cache, so that a quantity that is defined later is found."""
    found = [Operation(subject, None, q) for q in quantities_of(subject).values()]
    if issubclass(subject, Pair):
        for stage, family in (("posterior", subject.prior), ("predictive", subject.predicts)):
            if family:
                # Nobody asks for the natural parameters of a predictive.
                staged = [q for q in quantities_of(family).values() if q.staged]
                staged = [q for q in staged if stage == "posterior" or not q.natural]
                found += [Operation(subject, stage, q) for q in (None, *staged)]
    return {op.id: op for op in found}


def operations() -> dict[str, Operation]:
    """Every operation, by id."""
    subjects: Iterable[Any] = catalogue.subjects().values()
    return {name: op for subject in subjects for name, op in operations_of(subject).items()}


def operation(name: str) -> Operation:
    try:
        return _find(catalogue.subject(name.partition(".")[0]), name)
    except (InputError, KeyError):
        raise unknown("operation", name, operations()) from None


def matches(pattern: str, name: str) -> bool:
    """Whether a glob matches an id, whole or in its subject."""
    return fnmatchcase(name, pattern) or fnmatchcase(name.partition(".")[0], pattern)


def matching(patterns: Iterable[str], names: Iterable[str], kind: str = "operation") -> list[str]:
    """The ids that a glob matches, whole or in their subject. A glob that matches nothing is an error."""
    names, kept = list(names), set()
    for pattern in patterns:
        hits = {name for name in names if matches(pattern, name)}
        if not hits:
            raise unknown(kind, pattern, dict.fromkeys([*names, *(name.partition(".")[0] for name in names)]))
        kept |= hits
    return [name for name in names if name in kept]


def _find(subject: Any, name: str) -> Operation:
    return operations_of(subject)[name]


def sibling(subject: Any, name: str) -> Operation:
    """A subject's operation, by its id without the subject's."""
    return _find(subject, f"{subject.id}.{name}")
