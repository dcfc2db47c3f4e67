"""An operation's inputs once they have been read: exact, valid, and of the types that formulas take.

Every number is rational until it is lifted, but for those of a named prior.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from conjref.arithmetic import Number, map_numbers
from conjref.domains import Domain
from conjref.errors import InputError
from conjref.model import Data, Family, Pair

READING_BITS = 256  # at which inputs are checked


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """A subclass adds the inputs that say which distribution or model is asked about."""

    shared: ClassVar[tuple[str, ...]] = ()  # the names of those inputs
    own: Mapping[str, Any] = field(default_factory=dict)  # the quantity's, such as `x`

    def by_name(self) -> dict[str, Any]:
        """For code that treats all inputs alike."""
        return {**{name: getattr(self, name) for name in self.shared}, **self.own}

    def replace(self, **values: Any) -> Self:
        """A copy with some inputs changed or added, each under its name."""
        shared = {name: values.pop(name) for name in self.shared if name in values}
        return replace(self, **shared, own={**self.own, **values})

    def with_own(self, own: Mapping[str, Any]) -> Self:
        """The same distribution or model, for another quantity."""
        return type(self)(**vars(self) | {"own": own})

    def map_numbers(self, change: Callable[[Number], Any]) -> Self:
        changed = {name: map_numbers(change, getattr(self, name)) for name in self.shared}
        own = {name: map_numbers(change, value) for name, value in self.own.items()}
        return type(self)(**vars(self) | changed | {"own": own})

    def distribution(self, stage: str | None = None) -> Family:
        """The one that is asked about. For a pair, `stage` is "posterior" or "predictive"."""
        raise NotImplementedError

    def points(self, stage: str | None = None) -> Domain:
        """A domain that has the shape and the kind of number of that distribution's points."""
        return self.distribution(stage).support()


@dataclass(frozen=True)
class FamilyInputs(Inputs):
    shared = ("params",)
    params: Family

    def distribution(self, stage: str | None = None) -> Family:
        return self.params


@dataclass(frozen=True)
class FixedInputs(Inputs):
    """A family's fixed parameters alone. The others follow from the own inputs, such as `eta`."""

    shared = ("known",)
    family: type[Family]
    known: dict[str, Any]

    def distribution(self, stage: str | None = None) -> Family:
        return construct(self.family, "from_eta", [self.own["eta"]], self.known)


@dataclass(frozen=True)
class PairInputs(Inputs):
    shared = ("prior", "known", "data")
    prior: Family
    known: Pair
    data: Data  # with its weights and covariates
    prior_name: str | None = None  # if the prior was given by name, in which case it may be improper

    def posterior(self) -> Family:
        if self.prior_name is None:
            return self.known.posterior(self.prior, self.data)
        try:
            return self.known.posterior(self.prior, self.data).validate()
        except (InputError, ZeroDivisionError) as error:
            why = error if isinstance(error, InputError) else "it is too little to determine every unknown"
            raise InputError(f"the {self.prior_name} prior gives an improper posterior on this data: {why}") from None

    def distribution(self, stage: str | None = None) -> Family:
        belief = self.posterior()
        if stage == "posterior":
            return belief
        predictive = self.known.after(self.data).predictive
        assert predictive
        return predictive(belief)

    def points(self, stage: str | None = None) -> Domain:
        return self.prior.support() if stage == "posterior" else self.known.outcomes(self.prior)


@dataclass(frozen=True)
class StructuredInputs(Inputs):
    shared = ("prior", "known")
    prior: Any  # None for a model that has none
    known: Any  # a Structured
    columns: dict[str, Data]  # the data, and what else was given observation by observation

    @property
    def n(self) -> int:
        return len(self.columns["data"])

    def column(self, name: str, convert: Callable[[Any], Any] = lambda entry: entry, ahead: int = 0) -> list[Any]:
        """Every entry, converted. Where none was given, as for times `ahead` of the data, `known` has the entry."""
        declared, given = self.known.columns[name], self.columns.get(name)
        entries = list(map(convert, given.block)) * given.repeat if given else []
        lacking = declared.length(self.n + ahead) - len(entries)
        return entries + [convert(declared.otherwise(self.known))] * lacking if lacking else entries

    def by_name(self) -> dict[str, Any]:
        return {**({"prior": self.prior} if self.prior else {}), "known": self.known, **self.columns, **self.own}

    def replace(self, **values: Any) -> Self:
        columns = {name: values.pop(name, old) for name, old in self.columns.items()}
        return Inputs.replace(replace(self, columns=columns), **values)

    def map_numbers(self, change: Callable[[Number], Any]) -> Self:
        return replace(super().map_numbers(change), columns=map_numbers(change, self.columns))


def construct(family: type[Family], method: str, own: list[Any], fixed: dict[str, Any]) -> Family:
    """The member that a class method makes from its own inputs and the fixed parameters."""
    try:
        return getattr(family, method)(*own, **fixed).validate()
    except InputError as error:
        raise InputError(f"no {family.id} distribution has these values: {error}") from None
    except ZeroDivisionError:
        raise InputError(f"no {family.id} distribution has these values: a parameter would be infinite") from None
