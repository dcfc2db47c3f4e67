"""The pieces that every format is read into."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["prose", "inline", "display", "heading", "block", "comment"]

COMMENT_MARK = "conjcheck:"
DISPLAY_ENVIRONMENTS = (
    *("equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray", "displaymath", "dmath"),
    "IEEEeqnarray",
)
STATEMENT_BLOCKS = ("theorem", "lemma", "proposition", "corollary", "claim", "fact", "thm", "lem", "prop", "cor")
PROOF_BLOCKS = ("proof", "solution")
OTHER_BLOCKS = ("definition", "defn", "example", "exercise", "problem", "remark")
BLOCKS = (*STATEMENT_BLOCKS, *PROOF_BLOCKS, *OTHER_BLOCKS)


@dataclass(frozen=True)
class Piece:
    """A `block` starts a theorem, a proof or the like, which its text names; one with no text ends it.

    A `comment` is a line that the author wrote for conjcheck.
    """

    kind: Kind
    text: str
    file: str = ""
    line: int = 0
    label: str = ""
    cell: int = 0  # of a notebook, from 1


class Lines:
    """The line of each position in a text."""

    def __init__(self, text: str) -> None:
        self._ends = [found.start() for found in re.finditer("\n", text)]

    def at(self, position: int) -> int:
        return bisect_left(self._ends, position) + 1


def blanked(text: str) -> str:
    """Nothing but the line ends, so that later lines keep their numbers."""
    return "\n" * text.count("\n")
