"""One reading of one step, while it is being put into the claim language."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from conjcheck.audit.documents.context.facts import Definition, Law
from conjcheck.audit.documents.context.scope import Scope
from conjcheck.audit.documents.limits import MAX_TRANSLATION_WORK
from conjcheck.audit.documents.printed.tree import Printed, Unreadable

T = TypeVar("T")
Shape = tuple[str, ...]
ROW = "row"  # the first size of a transposed vector
TUPLE = (ROW, ROW, ROW)  # the shape of a list of vectors or matrices, which can only be compared
UNNAMED = "size_"  # starts the name of a size that the text has not named


class Inconsistent(Unreadable):
    """This reading makes no sense, so it is not one that the text leaves open."""


class Value(NamedTuple):
    """A formula in the claim language, which can stand as an operand, and its shape."""

    code: str
    shape: Shape = ()


class Kind(NamedTuple):
    """The set of a symbol. `entry` is a set of numbers, or simplex or spd for a whole vector or matrix."""

    entry: str = "real"
    shape: Shape = ()


class Doubt(NamedTuple):
    """Why a step that is false as it was read may yet be right, and the line that would settle it."""

    reason: str
    remedy: str = ""


@dataclass
class Symbol:
    """It is a `parameter` or a `variable` of the model, a `point` of a function, a `size`, or `other`."""

    printed: Printed
    kind: Kind
    role: Literal["parameter", "variable", "point", "size", "other"] = "other"
    is_guessed: bool = False  # the text does not give its set
    needs: set[str] = field(default_factory=set)  # the symbols that its set is written with
    drawn_from: str = ""  # a distribution, where no set says what values it can take


@dataclass
class Translation:
    scope: Scope
    translate: Callable[["Translation", Printed], Value]
    picks: Sequence[int] = ()  # which option to take at each choice; the first where this runs out
    with_settings: bool = False

    choices: list[tuple[int, int]] = field(default_factory=list)  # each pick, and how many options there were
    symbols: dict[str, Symbol] = field(default_factory=dict)
    hints: dict[str, Kind] = field(default_factory=dict)  # from a symbol's place in a distribution
    definitions: dict[str, str] = field(default_factory=dict)
    spellings: dict[str, Printed] = field(default_factory=dict)
    lines: dict[str, dict[str, str]] = field(default_factory=dict)  # of each model, by variable
    observed: set[str] = field(default_factory=set)
    data_length: str = ""
    assumptions: dict[str, set[str]] = field(default_factory=dict)  # each with its symbols
    doubts: list[Doubt] = field(default_factory=list)  # any of these keeps it from being refuted
    provisos: list[Doubt] = field(default_factory=list)  # any of these keeps it from holding
    conventions: dict[str, tuple[str, Law | None]] = field(default_factory=dict)  # where a family had several
    families: set[str] = field(default_factory=set)
    quantities: int = 0  # how often a distribution has been asked for something
    laws_used: list[Law] = field(default_factory=list)
    definitions_used: list[Definition] = field(default_factory=list)
    variables: dict[str, Law] = field(default_factory=dict)
    indexed: set[str] = field(default_factory=set)  # the symbols that the step takes entries of

    seen: set[str] = field(default_factory=set)  # the symbols in what is being translated
    bound: dict[str, Value] = field(default_factory=dict)
    lengths: dict[str, str] = field(default_factory=dict)  # where each bound index ends, if it starts at 1
    model: str = ""
    is_random: bool = False  # inside an expectation
    beside: frozenset[str] = frozenset()  # the names printed in that expectation: beside X, x is a fixed value
    is_piecewise: bool = False  # a point may lie outside the support
    expected_rank: int | None = None  # of the variable whose distribution is being read
    open: tuple[Hashable, ...] = ()  # the definitions and distributions that are being written out
    integrated: frozenset[str] = frozenset()  # the variables of the integrals that this stands in
    last_variable: Printed | None = None  # of integration

    _chosen: dict[Hashable, int] = field(default_factory=dict)
    _same_size: dict[str, str] = field(default_factory=dict)
    _work: int = 0

    def value(self, printed: Printed) -> Value:
        self._work += 1
        if self._work > MAX_TRANSLATION_WORK:
            raise Unreadable("it is too large, with its definitions written out")
        return self.translate(self, printed)

    def number(self, printed: Printed) -> str:
        return as_number(self.value(printed))

    def choose(self, question: Hashable, options: Sequence[T]) -> T:
        """Every option is tried in a reading of its own. One question gets one answer throughout a step."""
        key = question, len(options)
        if key not in self._chosen:
            position = len(self.choices)
            self._chosen[key] = self.picks[position] if position < len(self.picks) else 0
            self.choices.append((self._chosen[key], len(options)))
        return options[self._chosen[key]]

    def doubt(self, reason: str, remedy: str = "") -> None:
        self.doubts.append(Doubt(reason, remedy))

    @contextmanager
    def setting(self, **fields: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in fields}
        vars(self).update(fields)
        try:
            yield
        finally:
            vars(self).update(before)

    @contextmanager
    def watching(self) -> Iterator[set[str]]:
        """The symbols of what is translated inside. Those that are left in the set count outside too."""
        outer, self.seen = self.seen, set()
        try:
            yield self.seen
        finally:
            outer |= self.seen
            self.seen = outer

    @contextmanager
    def binding(self, values: dict[str, Value]) -> Iterator[None]:
        with self.watching() as seen, self.setting(bound=self.bound | values):
            yield
            seen.difference_update(values)

    def new_size(self) -> str:
        name = f"{UNNAMED}x{len(self._same_size)}"
        self._same_size[name] = name
        return name

    def size(self, name: str) -> str:
        """The one name for sizes that are known to be equal."""
        while self._same_size.get(name, name) != name:
            name = self._same_size[name]
        return name

    def equate(self, first: Shape, second: Shape) -> Shape:
        if len(first) != len(second):
            raise Inconsistent("its vectors and matrices do not fit together as they were read", SHAPE_REMEDY)
        for pair in zip(first, second, strict=True):
            one, other = sorted(map(self.size, pair), key=lambda size: not size.startswith(UNNAMED))
            if one != other and (not one.startswith(UNNAMED) or other == ROW):
                raise Inconsistent("its vectors and matrices do not fit together as they were read", SHAPE_REMEDY)
            self._same_size[one] = other
        return first


SHAPE_REMEDY = r"A \in \mathbb{R}^{n \times p}"


def as_number(value: Value) -> str:
    if value.shape:
        raise Inconsistent("a vector or matrix stands where a number is needed", SHAPE_REMEDY)
    return value.code


def product(t: Translation, left: Value, right: Value) -> Value:
    code = f"({left.code}*{right.code})"
    if not left.shape or not right.shape:
        return Value(code, left.shape or right.shape)
    if len(left.shape) == 1 and right.shape[0] == ROW:
        return Value(code, (left.shape[0], right.shape[1]))
    t.equate(left.shape[1:], right.shape[:1])
    shape = (left.shape[0], *right.shape[1:])
    return Value(code, () if shape == (ROW,) else shape)


def tuple_of(values: list[Value]) -> Value:
    """A vector of numbers, or else a tuple."""
    codes = ", ".join(value.code for value in values)
    return (
        Value(f"({codes})", TUPLE) if any(value.shape for value in values) else Value(f"[{codes}]", (str(len(values)),))
    )


def transposed(value: Value) -> Value:
    shape = value.shape
    flipped = (ROW, *shape) if len(shape) == 1 else shape[1:] if shape[:1] == (ROW,) else shape[::-1]
    return Value(f"({value.code}')", flipped) if shape else value


def square(t: Translation, value: Value) -> Value:
    t.equate(value.shape[:1] or (ROW,), value.shape[1:])
    return value
