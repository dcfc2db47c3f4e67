"""Each formula of a document, with the sentence, the block and the section that it stands in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from conjcheck.audit.documents.printed.clauses import Formula, read_formula
from conjcheck.audit.documents.printed.tree import Printed
from conjcheck.audit.documents.sources.pieces import PROOF_BLOCKS, STATEMENT_BLOCKS, Piece
from conjref.caching import cached_property

SLOT = r"⟦(\d+)⟧"  # a formula's place in the text of a sentence, with its order in the document
# What stands between two sentences. A question mark stays with its sentence, since a question claims nothing.
_STOP = r"(?<!\b[a-z]\.[a-z])(?<!\b[Ee]q)(?<!\bcf)[.!]|(?<=\?)"
_END = re.compile(rf"(?:{_STOP})[\"')]*\s+(?![a-z\s])|\n[ \t]*\n\s*")
_NEAR = 300  # characters of a sentence that are read on either side of a formula
_LONGEST = 5_000  # a sentence is ended after so many characters


@dataclass(eq=False)
class Block:
    """A theorem, its proof, or the text between two such. A section starts at a heading or at a theorem."""

    kind: str
    section: int
    chapter: int  # counts the headings alone
    title: str
    sentences: list["Sentence"] = field(default_factory=list)

    @property
    def is_statement(self) -> bool:
        return self.kind in STATEMENT_BLOCKS

    @property
    def is_formal(self) -> bool:
        """Whether it is a theorem or a proof."""
        return self.is_statement or self.kind in PROOF_BLOCKS


@dataclass(eq=False)
class Sentence:
    block: Block
    number: int
    text: str = ""


@dataclass(eq=False)
class Mention:
    """One formula, or one line of a comment or of the notation file."""

    order: int
    piece: Piece
    sentence: Sentence
    start: int = 0  # of its slot in the sentence

    @cached_property
    def formula(self) -> Formula:
        return read_formula(self.piece.text)

    @property
    def block(self) -> Block:
        return self.sentence.block

    @property
    def is_comment(self) -> bool:
        return self.piece.kind == "comment"

    @property
    def before(self) -> str:
        return self.sentence.text[max(0, self.start - _NEAR) : self.start]

    @property
    def after(self) -> str:
        return self.sentence.text[self.start : self.start + _NEAR].partition("⟧")[2]

    @property
    def words(self) -> str:
        """Those of its sentence, and those inside it."""
        return f"{self.before} {self.formula.words} {self.after}"

    @property
    def subjects(self) -> tuple[Printed, ...]:
        """What the words around it speak of: each of a, b in "a, b", "a = 2" or "a > 0"."""
        clauses = self.formula.clauses
        return clauses[0].sides[0].entries() if clauses else ()


class Text:
    """A document's formulas in order, and its sentences."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.mentions: list[Mention] = []
        self.sentences: list[Sentence] = []
        self._start(Block("", 0, 0, ""))
        prose = ""
        for piece in pieces:
            if piece.kind == "prose":
                prose += piece.text.replace("⟦", "").replace("⟧", "")
                continue
            if piece.kind != "comment":
                self._add_prose(prose, before_display=piece.kind == "display")
                prose = ""
            self._add(piece)
        self._add_prose(prose, before_display=False)

    def _start(self, block: Block) -> None:
        self.sentences.append(Sentence(block, len(self.sentences)))
        block.sentences.append(self.sentences[-1])
        self._after_display: Mention | None = None

    def _add(self, piece: Piece) -> None:
        block = self.sentences[-1].block
        if piece.kind == "heading":
            self._start(Block("", block.section + 1, block.chapter + 1, piece.text))
        elif piece.kind == "block":
            goes_on = piece.text in (*PROOF_BLOCKS, "")
            self._start(Block(piece.text, block.section + (not goes_on), block.chapter, block.title))
        elif piece.kind == "comment":
            self.mentions.append(Mention(len(self.mentions), piece, Sentence(block, len(self.sentences) - 1)))
        else:
            if len(self.sentences[-1].text) > _LONGEST:
                self._start(block)
            sentence = self.sentences[-1]
            self.mentions.append(Mention(len(self.mentions), piece, sentence, len(sentence.text)))
            sentence.text += f"⟦{self.mentions[-1].order}⟧"
            self._after_display = self.mentions[-1] if piece.kind == "display" else None

    def _add_prose(self, prose: str, before_display: bool) -> None:
        """The blank lines around a display do not end its sentence."""
        block = self.sentences[-1].block
        if self._after_display:
            prose = " " + prose.lstrip()
            if prose[1:2].isupper() or (self._after_display.formula.ends_sentence and not prose[1:2].islower()):
                self._start(block)
        if before_display:
            prose = prose.rstrip()
        for position, part in enumerate(_END.split(prose)):
            if position:
                self._start(block)
            self.sentences[-1].text += re.sub(r"\s+", " ", part)
