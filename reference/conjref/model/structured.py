"""What a structured model declares: a Gaussian model of a whole data set, such as a time series or a curve."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, TypeAlias

from conjref.domains import Domain
from conjref.model.family import Family
from conjref.model.parameters import Record
from conjref.model.registry import STRUCTURED, register
from conjref.numerics.drawing import Regime, Source

if TYPE_CHECKING:
    from conjref.inputs.records import StructuredInputs
    from conjref.quantities import Quantity

LONGEST_SWEPT = 50  # observations in a case of the sweep

# Inputs as a caller gives them, in floats: arrays, under `prior` and `known` by parameter.
Given: TypeAlias = dict[str, Any]
# A result in floats: arrays by name, with a plain number under "".
Result: TypeAlias = dict[str, Any]
Edit: TypeAlias = Callable[[Given, Source], None]  # changes drawn inputs in place


@dataclass(frozen=True)
class Column:
    """An input with one entry for each observation, or for each step `between` two of them.

    It is optional if `otherwise` gives, from what is known, the entry that stands for all of them.
    """

    entry: Domain
    otherwise: Callable[[Any], Any] | None = None
    between: bool = False

    def length(self, observations: int) -> int:
        return max(observations - 1, 0) if self.between else observations


@dataclass(frozen=True)
class Scenario:
    """One kind of case. Its id seeds its inputs and names its fixtures for ever, so never change or reuse one."""

    id: str
    regime: str
    targets: str
    n: int
    sizes: Mapping[str, int] = field(hash=False)
    numbers: Regime = field(default_factory=lambda: Regime(single=True))
    optional: tuple[str, ...] = ()
    edit: Edit | None = None
    repeat: int = 1  # how many times over the `n` observations occur
    axis: Literal["n", "offset", "magnitude"] | None = None
    at: float | None = None
    verified: bool = False  # `verify` takes it as one of its points


class Ask(Protocol):
    def __call__(self, quantity: str, inputs: Given, /) -> Result:
        """Somebody's answer to one of the model's operations. Inputs that the operation lacks are dropped."""


@dataclass(frozen=True)
class Law:
    """Two ways to the same numbers, for any right implementation of a quantity."""

    name: str
    quantity: str
    broken: str  # what to say if they differ
    sides: Callable[[Ask, Given], tuple[Result, Result]]


@dataclass(frozen=True)
class Mistake:
    """A known mistake, with the result that it gives, worked out from the reference's answers."""

    words: str
    quantities: Collection[str]
    result: Callable[[Ask, str, Given], Result]


def misreading(words: str, quantities: Collection[str], change: Callable[[Given], Given]) -> Mistake:
    """A mistake that gives the right answer to other inputs."""
    return Mistake(words, quantities, lambda ask, quantity, given: ask(quantity, change(given)))


class Structured(Record):
    """An instance holds what is known, declared with `parameter`. Generic code follows the declarations below.

    A quantity's formula gets the `StructuredInputs`. Its route gets them too, and then one of the model's `methods`.
    `class Base(Structured, abstract=True)` stays out of the catalogue.
    """

    prior: ClassVar[type[Family] | None] = None
    columns: ClassVar[Mapping[str, Column]]  # `data` is one of them
    mask: ClassVar[str] = ""  # the column, if any, that is false where an observation is missing
    quantities: ClassVar[tuple["Quantity", ...]]
    methods: ClassVar[Mapping[str, Callable[..., Any]]]  # the independent ways to its results, by name
    scenarios: ClassVar[tuple[Scenario, ...]]
    variations: ClassVar[tuple[Edit, ...]] = ()  # everyday departures from generic inputs, which the sweep mixes in
    laws: ClassVar[tuple[Law, ...]] = ()
    mistakes: ClassVar[tuple[Mistake, ...]] = ()  # the most specific first
    most_observations: ClassVar[int]
    formulas: ClassVar[dict[str, str]] = {}  # plain text for the catalogue page: "model"
    source: ClassVar[str] = ""  # where the formulas are printed

    def __init_subclass__(cls, abstract: bool = False) -> None:
        super().__init_subclass__()
        if not abstract:
            register(STRUCTURED, cls)

    @classmethod
    def draw(cls, source: Source, sizes: dict[str, int], n: int, optional: Collection[str]) -> Given:
        """Generic inputs of every operation, of moderate size. Dimensions that `sizes` lacks are drawn too."""
        raise NotImplementedError

    @classmethod
    def rescale(cls, given: Given, size: Callable[[str, float, float], float]) -> None:
        """Spread drawn inputs over everyday sizes. `size(name, low, high)` is a factor from 10^low to 10^high."""
        raise NotImplementedError

    def outcomes(self, prior: Any) -> Domain:
        """What an observation can be."""
        return self.columns["data"].entry

    def check_data(self, inputs: "StructuredInputs") -> None:
        """Raise InputError if inputs that are each in their domain have no answer together."""

    @classmethod
    def covariates(cls) -> list[str]:
        """The inputs beside `data` that vary by observation."""
        return [name for name in cls.columns if name != "data"]

    @classmethod
    def optional_columns(cls) -> tuple[str, ...]:
        return tuple(name for name, column in cls.columns.items() if column.otherwise)

    @classmethod
    def with_rows(cls, given: Given, rows: list[int]) -> Given:
        """The same model with these observations, by their positions in columns that are lists or arrays."""
        chosen = {}
        for name, column in cls.columns.items():
            if name in given:
                entries = given[name]
                kept = [min(row, len(entries) - 1) for row in rows[:-1]] if column.between else rows
                chosen[name] = [entries[row] for row in kept if row >= 0]
        return given | chosen
