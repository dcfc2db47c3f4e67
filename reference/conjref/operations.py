"""The things that an implementation can be asked, derived from the declarations."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Any

from conjref import catalogue
from conjref.errors import InputError, unknown
from conjref.model import Family, Pair
from conjref.model.quantities import Quantity, quantities_of

# What a pair answers for itself. `new` is several further observations, and their joint density is asked.
_EVIDENCE = Quantity("log_evidence", "log_evidence", logarithmic=True)
_JOINT = Quantity("log_joint_predictive", "log_evidence", {"new": None}, logarithmic=True)
_EXPECTED = Quantity("expected_log_likelihood", "expected_log_likelihood", {"x": None}, logarithmic=True)


@dataclass(frozen=True, eq=False)
class Operation:
    """`SUBJECT[.STAGE][.QUANTITY]`, where the subject is a pair or a family."""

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
    def family(self) -> type[Family] | None:
        """The family of the distribution that is asked about."""
        if not self.of_pair:
            return self.subject
        return {"posterior": self.subject.prior, "predictive": self.subject.predicts}.get(self.stage or "")

    @cached_property
    def quadrature_axes(self) -> int:
        """Of the integral behind each value, where a normaliser that it needs has no closed form."""
        return (self.subject.prior if self.of_pair else self.subject).quadrature_axes if self.quantity else 0

    @cached_property
    def returns(self) -> type[Family] | None:
        """The family whose parameters are the result, if the result is a mapping."""
        return self.family if self.quantity is None or self.quantity.constructs else self.quantity.returns

    @cached_property
    def own_inputs(self) -> tuple[str, ...]:
        return tuple(self.quantity.inputs) if self.quantity else ()

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The inputs that every case has. A regression's `design` is among them, since its data means nothing alone."""
        if self.of_pair:
            needed = [p.varies for p in self.subject.parameters.values() if p.varies and p.predictive_only]
            return ("prior", "data", "known", *needed, *self.own_inputs)
        return ("known" if self.quantity and self.quantity.constructs else "params", *self.own_inputs)

    @cached_property
    def optional_inputs(self) -> tuple[str, ...]:
        """Inputs that only some cases have."""
        if not self.of_pair:
            return ()
        varying = [name for name in self.subject.covariates() if name not in self.inputs]
        return (*["weights"] * self.subject.takes_weights, *varying)

    def __repr__(self) -> str:
        return f"Operation({self.id!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self.subject, self.id)


@cache
def operations_of(subject: Any) -> dict[str, Operation]:
    """The operations of one pair or family, by id."""
    if issubclass(subject, Family):
        found = [Operation(subject, None, q) for q in quantities_of(subject).values()]
    else:
        own = [q for q in (_EVIDENCE, _JOINT, _EXPECTED) if getattr(subject, q.method, None)]
        found = [Operation(subject, None, q) for q in own]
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


def matching(patterns: Iterable[str], names: Iterable[str], kind: str = "operation") -> list[str]:
    """The ids that a glob matches, whole or in their subject. A glob that matches nothing is an error."""
    names, kept = list(names), set()
    for pattern in patterns:
        hits = {name for name in names if fnmatchcase(name, pattern) or fnmatchcase(name.partition(".")[0], pattern)}
        if not hits:
            raise unknown(kind, pattern, dict.fromkeys([*names, *(name.partition(".")[0] for name in names)]))
        kept |= hits
    return [name for name in names if name in kept]


def _find(subject: Any, name: str) -> Operation:
    return operations_of(subject)[name]
