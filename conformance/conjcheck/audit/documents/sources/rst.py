"""Reading reStructuredText, as Sphinx projects write it."""

import re
from collections.abc import Iterator
from typing import Any

from conjcheck.audit.documents.sources.macros import Macros
from conjcheck.audit.documents.sources.pieces import COMMENT_MARK, Kind, Piece

_DIRECTIVE = re.compile(r"^([ \t]*)\.\. +([\w:-]+)::(.*)$", re.MULTILINE)
_CODE = ("code", "code-block", "sourcecode", "doctest", "testcode", "plot", "ipython", "raw", "literalinclude")
_MATH_MARK = "conjcheck-math"
_SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "_disable_config": True,
}


def read_rst(text: str, file: str, macros: Macros) -> list[Piece]:
    from docutils.core import publish_doctree

    tree = publish_doctree(_DIRECTIVE.sub(_plain, text), settings_overrides=_SETTINGS)
    return list(_Walk(text, file, macros).pieces(tree))


def _plain(directive: re.Match[str]) -> str:
    """No directive is run. Mathematics and code become comments, and the body of any other is ordinary text."""
    indent, name, rest = directive.groups()
    if name == "math":
        return f"{indent}.. {_MATH_MARK} {rest}"
    return f"{indent}.. code" if name in _CODE else indent


class _Walk:
    def __init__(self, text: str, file: str, macros: Macros) -> None:
        self._text, self._file, self._macros = text, file, macros
        self._position, self._line = 0, 1

    def _formula(self, kind: Kind, source: str, label: str = "") -> Piece:
        """Docutils gives lines only roughly, so each formula is looked up in the text, in order."""
        first = source.strip().partition("\n")[0]
        if (found := self._text.find(("`" if kind == "inline" else "") + first, self._position)) >= 0:
            self._line += self._text.count("\n", self._position, found)
            self._position = found + len(first)
        return Piece(kind, self._macros.expand(source.strip()), self._file, self._line, label)

    def pieces(self, node: Any) -> Iterator[Piece]:
        from docutils import nodes

        match node:
            case nodes.math():
                yield self._formula("inline", node.astext())
            case nodes.comment():
                yield from self._comment(node.astext())
            case nodes.title():
                yield Piece("heading", node.astext(), self._file, self._line)
            case nodes.Text():
                yield Piece("prose", node.astext(), self._file, self._line)
            case nodes.literal_block() | nodes.literal() | nodes.doctest_block() | nodes.system_message():
                pass
            case _:
                for child in node.children:
                    yield from self.pieces(child)
                if isinstance(node, nodes.paragraph | nodes.term):
                    yield Piece("prose", "\n\n", self._file, self._line)

    def _comment(self, text: str) -> Iterator[Piece]:
        if text.startswith(COMMENT_MARK):
            yield self._formula("comment", text.removeprefix(COMMENT_MARK))
        elif text.startswith(_MATH_MARK):
            label = re.search(r"^\s*:(?:label|name):\s*(\S+)", text, re.MULTILINE)
            body = re.sub(r"^[ \t]*:[\w-]+:.*$", "", text.removeprefix(_MATH_MARK), flags=re.MULTILINE)
            for formula in filter(str.strip, re.split(r"\n\s*\n", body)):
                yield self._formula("display", formula, label[1] if label else "")
