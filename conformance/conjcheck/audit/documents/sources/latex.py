"""Reading a LaTeX file."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from conjcheck.audit.documents.sources.macros import Macros
from conjcheck.audit.documents.sources.pieces import (
    BLOCKS,
    COMMENT_MARK,
    DISPLAY_ENVIRONMENTS,
    Kind,
    Lines,
    Piece,
    blanked,
)

Include = Callable[[str], list[Piece]]

_HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "frametitle")
_UNPRINTED = re.compile(
    r"\\begin\{(?P<name>verbatim\*?|Verbatim|lstlisting|minted|comment|tikzpicture)\}.*?(?:\\end\{(?P=name)\}|\Z)"
    r"|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)|\\verb\*?(?P<mark>[^a-zA-Z\s])[^\n]*?(?P=mark)|\\end\{document\}.*"
    r"|(?P<escape>\\[\\%])|%(?P<comment>[^\n]*)",
    re.DOTALL,
)
_INCLUDE = re.compile(r"\\(?P<command>input|include|subfile|usepackage)\s*\{(?P<name>[^{}\n]*)\}")
_SILENT = ("label", "ref", "eqref", "cite", "citep", "citet", "url", "includegraphics", "index", "documentclass")


def read_latex(text: str, file: str, macros: Macros, include: Include) -> list[Piece]:
    """`include` reads another file of the document, by the name that this one gives it."""
    comments, lines = [], Lines(text)

    def printed(found: re.Match[str]) -> str:
        if (comment := (found["comment"] or "").lstrip("% ")).startswith(COMMENT_MARK):
            comments.append(Piece("comment", comment.removeprefix(COMMENT_MARK), file, lines.at(found.start())))
        # Braces keep the line of a comment from ending a paragraph.
        return found["escape"] or ("{}" if _alone_on_line(found) else blanked(found[0]))

    text = _UNPRINTED.sub(printed, text)
    pieces: list[Piece] = []
    start, first_line = 0, 0
    for found in [*_INCLUDE.finditer(text), None]:
        part = text[start : found.start() if found else None]
        last_line = first_line + part.count("\n")
        own = list(_Walk(macros.expand(part), file, first_line).pieces())
        while comments and (not found or comments[0].line <= last_line + 1):
            comment = comments.pop(0)
            later = (k for k, piece in enumerate(own) if piece.kind != "prose" and piece.line >= comment.line)
            own.insert(next(later, len(own)), Piece("comment", macros.expand(comment.text), file, comment.line))
        pieces += own
        if found:
            package = found["command"] == "usepackage"
            for name in found["name"].split(","):
                pieces += include(name.strip() + (".sty" if package else ""))
            start, first_line = found.end(), last_line + found[0].count("\n")
    return pieces


def _alone_on_line(found: re.Match[str]) -> bool:
    line_start = found.string.rfind("\n", 0, found.start()) + 1
    return found["comment"] is not None and not found.string[line_start : found.start()].strip()


class _Walk:
    def __init__(self, text: str, file: str, lines_before: int) -> None:
        self._text, self._file, self._lines_before, self._lines = text, file, lines_before, Lines(text)

    def pieces(self) -> Iterator[Piece]:
        from pylatexenc.latexwalker import LatexWalker

        yield from self._nodes(LatexWalker(self._text, tolerant_parsing=True).get_latex_nodes()[0])

    def _piece(self, kind: Kind, text: str, position: int) -> Piece:
        return Piece(kind, text, self._file, self._lines_before + self._lines.at(position))

    def _nodes(self, nodes: list[Any] | None) -> Iterator[Piece]:
        from pylatexenc import latexwalker as walker

        for node in nodes or ():
            match node:
                case walker.LatexCharsNode():
                    yield self._piece("prose", node.chars, node.pos)
                case walker.LatexSpecialsNode():
                    yield self._piece("prose", " ", node.pos)
                case walker.LatexGroupNode():
                    yield from self._nodes(node.nodelist)
                case walker.LatexMathNode():
                    opening, closing = node.delimiters
                    source = node.latex_verbatim().removeprefix(opening).removesuffix(closing)
                    yield self._piece("inline" if node.displaytype == "inline" else "display", source, node.pos)
                case walker.LatexEnvironmentNode():
                    yield from self._environment(node)
                case walker.LatexMacroNode():
                    yield from self._macro(node)

    def _environment(self, node: Any) -> Iterator[Piece]:
        name = node.environmentname.rstrip("*")
        if name in DISPLAY_ENVIRONMENTS:
            yield self._piece("display", node.latex_verbatim(), node.pos)
        elif name.lower() in BLOCKS:
            yield self._piece("block", name.lower(), node.pos)
            yield from self._nodes(node.nodeargd.argnlist if node.nodeargd else None)
            yield from self._nodes(node.nodelist)
            yield self._piece("block", "", node.pos + node.len)
        else:
            yield from self._nodes(node.nodelist)

    def _macro(self, node: Any) -> Iterator[Piece]:
        inside = [] if node.macroname in _SILENT or not node.nodeargd else list(self._nodes(node.nodeargd.argnlist))
        if node.macroname in _HEADINGS:
            yield self._piece("heading", " ".join(piece.text for piece in inside if piece.kind == "prose"), node.pos)
        else:
            yield self._piece("prose", "\n\n" if node.macroname in ("item", "par") else " ", node.pos)
            yield from inside
