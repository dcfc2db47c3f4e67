"""The tree of a formula, and the error that points to a place in its text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import NamedTuple, Self

ORDERINGS = ("<", "<=", ">", ">=")
COMPARISONS = ("==", "=", "!=", *ORDERINGS)
RELATIONS = (*COMPARISONS, "~=", "∝")
_SHORTEST_WITH_TYPOS = 5


class Span(NamedTuple):
    source: str = ""
    start: int = 0
    end: int = 0

    @classmethod
    def whole(cls, source: str) -> Self:
        return cls(source, 0, len(source))


@dataclass(frozen=True)
class Node:
    """`op` is an operator's symbol, or number, name, call, index, list, tuple or neg.

    `text` holds a number's digits, or the name of a symbol or function.
    """

    op: str
    args: tuple["Node", ...] = ()
    text: str = ""
    span: Span = field(default=Span(), compare=False)

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def with_arg(self, position: int, arg: "Node") -> "Node":
        return replace(self, args=(*self.args[:position], arg, *self.args[position + 1 :]))

    @property
    def keyword(self) -> str:
        """The name in `name = value`, or nothing."""
        return self.args[0].text if self.op == "=" and self.args[0].op == "name" else ""

    @property
    def entries(self) -> tuple["Node", ...]:
        """The entries of a tuple; anything else is its own only entry."""
        return self.args if self.op == "tuple" else (self,)

    def conjuncts(self) -> list["Node"]:
        return [part for arg in self.args for part in arg.conjuncts()] if self.op == "and" else [self]


def number(text: object) -> Node:
    return Node("number", text=str(text))


def name(text: str) -> Node:
    return Node("name", text=text)


def call(function: str, *args: Node) -> Node:
    return Node("call", args, function)


class Malformed(Exception):
    """The claim is ill-formed. One raised without a place gets that of the innermost formula being worked out."""

    def __init__(self, message: str, suggestion: str = "", at: Node | Span | None = None) -> None:
        super().__init__(message)
        self.suggestion = suggestion
        self.span = at.span if isinstance(at, Node) else at

    def placed(self, node: Node) -> Self:
        self.span = self.span or node.span
        return self


def nearest(word: str, choices: Iterable[str]) -> str:
    """A suggestion for a misspelt word, or nothing."""
    folded = {choice.lower().replace("_", ""): choice for choice in choices}
    close = get_close_matches(word[:80].lower().replace("_", ""), folded, n=1)
    return f"did you mean {folded[close[0]]}?" if close else ""


def misspelt(word: str, choices: Iterable[str]) -> str:
    """A suggestion for a function or parameter, only where a typing error explains the word.

    A name that is merely similar, as cos is to acos, is other mathematics.
    """
    typed = word[:80].lower().replace("_", "")
    matches = [choice for choice in choices if typed in _typos(choice.lower().replace("_", ""))]
    matches.sort(key=lambda choice: choice[0].isupper() != word[0].isupper())
    return f"did you mean {matches[0]}?" if matches else ""


def _typos(word: str) -> set[str]:
    """A word with one letter doubled; a longer one also with an inner letter left out, or two of them exchanged."""
    found = {word, *(word[: k + 1] + word[k:] for k in range(len(word)))}
    for k in range(1, len(word) - 1) if len(word) >= _SHORTEST_WITH_TYPOS else ():
        found |= {word[:k] + word[k + 1 :], word[:k] + word[k + 1] + word[k] + word[k + 2 :]}
    return found
