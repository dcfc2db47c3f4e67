"""The things that a document states, and the steps that it asks the reader to believe."""

from bisect import bisect_left, bisect_right, insort
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from conjcheck.audit.documents.context.families import Notation
from conjcheck.audit.documents.context.sentences import Mention, Text
from conjcheck.audit.documents.limits import REACH
from conjcheck.audit.documents.printed.clauses import Link
from conjcheck.audit.documents.printed.patterns import free_standing, variable_name
from conjcheck.audit.documents.printed.tree import Printed, names_in
from conjref.caching import cached_property

# The comments that are one word.
CLAIM = "claim"  # the next formula holds for all values of its symbols
SKIP = "skip"
INDEPENDENT = "independent"


@dataclass(frozen=True, eq=False, kw_only=True)
class Fact:
    at: Mention
    row: int = 0
    model: str = ""  # the named model or distribution that it belongs to
    is_local: bool = False  # it stands before an arrow, and holds only in its own formula


@dataclass(frozen=True, eq=False)
class Law(Fact):
    """Some variables have a distribution: one of a family, or one whose density is printed."""

    variables: tuple[Printed, ...]
    notation: Notation | None = None
    density: Printed | None = None
    point: Printed | None = None  # the variable of a printed density
    index: Printed | None = None  # of data: the i of y_i
    length: Printed | None = None
    is_stacked: bool = False  # the variables are the entries of one vector

    @property
    def names(self) -> list[str]:
        return [variable_name(variable) for variable in self.variables]

    @property
    def arguments(self) -> tuple[Printed, ...]:
        return self.notation.arguments if self.notation else (self.density,) if self.density else ()

    @cached_property
    def parameters(self) -> set[str]:
        if self.density and self.point:
            return free_standing(self.density) - {variable_name(self.point), "pi", "e"}
        return {name for argument in self.arguments for name in names_in(argument)}


@dataclass(frozen=True, eq=False)
class Definition(Fact):
    symbol: Printed
    body: Printed
    parameters: tuple[Printed, ...] | None = None  # of a function
    is_setting: bool = False  # it gives a special value to a symbol that already has a meaning

    @property
    def name(self) -> str:
        return variable_name(self.symbol)


@dataclass(frozen=True, eq=False)
class Condition(Fact):
    """An inequality or a membership."""

    relation: Printed
    is_standing: bool = False  # it is part of the set-up, and outlasts its sentence


@dataclass(frozen=True, eq=False)
class Description(Fact):
    """What the words say of a symbol or an expression."""

    subject: Printed
    rank: int | None = None  # 1 for a vector and 2 for a matrix
    sizes: tuple[Printed, ...] = ()
    words: str = ""  # such as "rate" or "covariance matrix"
    is_meaning: bool = False  # the words define it, as in "s is the sum of squares"


@dataclass(frozen=True, eq=False)
class Range(Fact):
    """i = 1, ..., n."""

    index: Printed
    first: Printed
    last: Printed


Mood = Literal["asserted", "supposed", "restated"]


@dataclass(frozen=True, eq=False)
class Step(Fact):
    """`earlier` holds the sides of its chain before `right`, nearest first."""

    earlier: tuple[Printed, ...]
    link: Link
    right: Printed
    signs: tuple[str, ...] = ()  # between the earlier sides, nearest first
    mood: Mood = "asserted"
    chain: int = 0
    branch: tuple[Printed, ...] = ()  # the conditions of a list of cases, up to and with its own
    not_a_claim: str = ""  # why there is nothing to check


F = TypeVar("F", bound=Fact)


class Timeline(Generic[F]):
    """Facts in the order of the text. What was said long ago is out of reach, unless a comment says it."""

    def __init__(self) -> None:
        self.in_text: list[F] = []
        self._in_comments: list[F] = []

    def add(self, *facts: F) -> None:
        for fact in facts:
            insort(self._in_comments if fact.at.is_comment else self.in_text, fact, key=_order)

    def near(self, at: Mention, reach: int = REACH) -> list[F]:
        first = bisect_left(self.in_text, at.order - reach, key=_order)
        return self._in_comments + self.in_text[first : bisect_right(self.in_text, at.order + reach, key=_order)]

    def exchange(self, old: F, new: F) -> None:
        own = self._in_comments if old.at.is_comment else self.in_text
        own[own.index(old)] = new


def _order(fact: Fact) -> int:
    return fact.at.order


@dataclass
class Facts:
    text: Text
    laws: Timeline[Law] = field(default_factory=Timeline)
    definitions: Timeline[Definition] = field(default_factory=Timeline)
    conditions: Timeline[Condition] = field(default_factory=Timeline)
    descriptions: Timeline[Description] = field(default_factory=Timeline)
    ranges: Timeline[Range] = field(default_factory=Timeline)
    steps: list[Step] = field(default_factory=list)
    conventions: list[tuple[Mention, str, str]] = field(default_factory=list)  # a family, and its convention
    remarks: dict[int, str] = field(default_factory=dict)  # such as CLAIM, by the order of a formula
    model_names: dict[int, set[str]] = field(default_factory=dict)  # by section
    meanings: dict[tuple[int, str], Definition] = field(default_factory=dict)  # by section and name
    declared: set[str] = field(default_factory=set)  # by the keys of a claim whose formula is in LaTeX
    in_algebra: dict[int, set[str]] = field(default_factory=dict)  # by section, the names that are not numbers

    def steps_of(self, at: Mention) -> list[Step]:
        return self.steps[
            bisect_left(self.steps, at.order, key=_order) : bisect_right(self.steps, at.order, key=_order)
        ]
