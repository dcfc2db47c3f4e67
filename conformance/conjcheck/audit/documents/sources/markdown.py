"""Reading Markdown, with the mathematics of Pandoc, Quarto, MyST, GitHub and Jupyter."""

import re
from collections.abc import Iterator
from dataclasses import replace

from conjcheck.audit.documents.limits import MAX_FORMULA_CHARACTERS
from conjcheck.audit.documents.sources.macros import Macros
from conjcheck.audit.documents.sources.pieces import (
    BLOCKS,
    COMMENT_MARK,
    DISPLAY_ENVIRONMENTS,
    Lines,
    Piece,
    blanked,
)

_FRONT_MATTER = re.compile(r"\A---\n(?:[^\n]*\n){0,200}?---[ \t]*\n")
_MARKS = re.compile(
    rf"<!--(?P<comment>.*?)(?:-->|\Z)"
    rf"|\{{math\}}`(?P<role>[^`]+)`|\$`(?P<quoted>[^`]+)`\$|(?P<ticks>`+)[^`\n]+(?P=ticks)|\\\$"
    rf"|\$\$(?P<dollars>[^$]*(?:\$[^$]+){{0,40}}?)\$\$"
    rf"(?:[ \t]*(?:\{{#(?P<anchor>[\w:.-]+)[^}}\n]*\}}|\((?P<tag>[\w:.-]+)\)$))?"
    rf"|\\\\?\[(?P<brackets>(?:(?!(?<!\\)\\\[).){{1,{MAX_FORMULA_CHARACTERS}}}?)\\\\?\]"
    rf"|(?P<environment>\\begin\{{(?P<name>(?:{'|'.join(DISPLAY_ENVIRONMENTS)})\*?)\}}"
    rf"(?:(?!\\begin\{{(?P=name)\}}).)*?\\end\{{(?P=name)\}})"
    rf"|\\\\?\((?P<round>(?:(?!\\\(|\n\n).)+?)\\\\?\)"
    rf"|\$(?P<dollar>(?:[^$\n\\]|\\.|\n(?!\s*\n))+)\$(?!\d)"
    rf"|^\#{{1,6}}[ \t](?P<heading>[^\n]*)"
    rf"|^(?:>[ \t]*)?(?:\*\*?|__?|:::+[ \t]*\{{[.#]?(?:prf:)?)(?P<block>(?i:{'|'.join(BLOCKS)}))\b",
    re.DOTALL | re.MULTILINE,
)
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)|</?[a-z]+\s*/?>")


def read_markdown(text: str, file: str, macros: Macros) -> list[Piece]:
    text = _without_code(_FRONT_MATTER.sub(lambda found: blanked(found[0]), text))
    return list(_pieces(macros.expand(text), file))


def _without_code(text: str) -> str:
    """Code is blanked, a fence of mathematics gets dollar signs, and each heading gets a # sign."""
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    displays = 0
    read_to = 0
    for token in MarkdownIt("commonmark").disable("inline").parse(text):
        if token.map is None or token.type not in ("fence", "code_block", "heading_open", "blockquote_open"):
            continue
        first, last = token.map
        displays += sum(line.count("$$") for line in lines[read_to:first])
        read_to = max(read_to, first)
        if displays % 2:  # what looks like Markdown is part of a formula
            continue
        if token.type == "blockquote_open":
            lines[first:last] = [re.sub(r"^\s*> ?", "", line) for line in lines[first:last]]
        elif token.type == "heading_open":
            lines[first] = "# " + lines[first].lstrip("# ")
        elif token.type == "fence":
            lines[first:last] = _fence(token.info.strip(), lines[first:last])
        elif not re.match(r"\s*(\$\$|\\\[|\\begin)", token.content):
            lines[first:last] = [""] * len(lines[first:last])
    return "\n".join(lines)


def _fence(language: str, lines: list[str]) -> list[str]:
    if len(lines) > 2 and language in ("math", "{math}"):
        return ["$$", *(re.sub(r"^\s*:label:\s*(\S+)", r"\\label{\1}", line) for line in lines[1:-1]), "$$"]
    if len(lines) > 2 and language.startswith("{prf:"):
        return [":::" + language, *lines[1:-1], ""]
    return [""] * len(lines)


def _pieces(text: str, file: str) -> Iterator[Piece]:
    position, start, lines = 0, 0, Lines(text)
    while found := _MARKS.search(text, start):
        inline = found["dollar"]
        # In "from $5 to $x$" the first sign is money.
        if inline and inline[0].isdigit() and inline[-1].isspace() and not re.search(r"[\\^_=]", inline):
            start = found.start() + 1
            continue
        yield Piece("prose", _prose(text[position : found.start()]), file, lines.at(position))
        position = start = found.end()
        if piece := _marked(found):
            yield replace(piece, file=file, line=lines.at(found.start()))
    yield Piece("prose", _prose(text[position:]), file, lines.at(position))


def _prose(text: str) -> str:
    text = re.sub(r"\n[ \t]*(?:[-*+]|\d+[.)])[ \t]", "\n\n", _LINK_TARGET.sub("", text))
    return re.sub(r"[\[\]*_]", "", text)


def _marked(found: re.Match[str]) -> Piece | None:
    if display := found["dollars"] or found["brackets"] or found["environment"]:
        return Piece("display", display, label=found["anchor"] or found["tag"] or "")
    if inline := found["role"] or found["quoted"] or found["round"] or found["dollar"]:
        return Piece("inline", inline)
    if found["heading"] is not None:
        word = found["heading"].strip(" .:").lower()
        return Piece("block", word) if word in BLOCKS else Piece("heading", found["heading"])
    if found["block"]:
        return Piece("block", found["block"].lower())
    if (comment := (found["comment"] or "").strip()).startswith(COMMENT_MARK):
        return Piece("comment", comment.removeprefix(COMMENT_MARK))
    return None
