"""The author's own macros, written out. Every line keeps its number."""

import re
from dataclasses import dataclass

from conjcheck.audit.documents.limits import (
    MAX_ALL_EXPANSIONS,
    MAX_ARGUMENT_SEARCH,
    MAX_EXPANSIONS,
    MAX_FORMULA_CHARACTERS,
    MAX_NESTING,
)
from conjcheck.audit.documents.sources.pieces import blanked
from conjref.errors import InputError

ENDLESS = r"\conjcheckendless"  # stands for a macro that never stops expanding
UNSUPPORTED = r"\conjcheckunsupported"  # stands for one that is defined in a way that is not followed

_COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)", re.DOTALL)
_BRACKETS = re.compile(r"\\.|[{}\[\]]", re.DOTALL)
_SPACE = re.compile(r"\s*")
_NEW_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_OTHER_COMMANDS = (r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand")
_DEFS = (r"\def", r"\gdef", r"\edef")
_DEFINERS = (*_NEW_COMMANDS, *_OTHER_COMMANDS, *_DEFS, r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter")


class _Endless(Exception):
    pass


@dataclass(frozen=True)
class Macro:
    body: str
    arguments: int = 0
    default: str | None = None  # of an optional first argument
    starred: bool = False  # a star may follow its name
    final: bool = False  # its body is not expanded again


class Cursor:
    """Reads the arguments of a command."""

    def __init__(self, text: str, position: int) -> None:
        self.text, self.position = text, position
        self.searched = 0  # characters, for brackets that were never closed

    def take(self, pattern: str) -> str:
        found = re.compile(rf"\s*({pattern})").match(self.text, self.position)
        self.position = found.end() if found else self.position
        return found[1] if found else ""

    def argument(self) -> str:
        """What is in braces, or else one command or character."""
        if (inside := self._enclosed("{", "}")) is not None:
            return inside
        return self.take(r"\\[A-Za-z]+|\\?[^\s]")

    def optional(self) -> str | None:
        return self._enclosed("[", "]")

    def _enclosed(self, opening: str, closing: str) -> str | None:
        space = _SPACE.match(self.text, self.position)
        start, depth = space.end() if space else self.position, 0
        if not self.text.startswith(opening, start):
            return None
        for found in _BRACKETS.finditer(self.text, start + 1, start + MAX_FORMULA_CHARACTERS):
            if found[0] == closing and depth == 0:
                self.position = found.end()
                return self.text[start + 1 : found.start()]
            depth += (found[0] == "{") - (found[0] == "}")
        self.searched += min(len(self.text) - start, MAX_FORMULA_CHARACTERS)
        return None


class Macros:
    """The macros that a document has defined so far."""

    def __init__(self) -> None:
        self._known: dict[str, Macro] = {}
        self._used = 0
        self._limit = 0
        self._searched = 0

    def expand(self, text: str, depth: int = 0) -> str:
        """Definitions are noted and taken out."""
        parts, position, size = [], 0, 0
        while found := _COMMAND.search(text, position):
            cursor, written = Cursor(text, found.end()), found[0]
            if found[0] in _DEFINERS:
                self._define(found[0], cursor)
                written = blanked(text[found.end() : cursor.position])
            elif found[0] in self._known:
                written = self._use(found[0], cursor, depth) + blanked(text[found.end() : cursor.position])
            parts += [text[position : found.start()], written]
            position, size = cursor.position, size + len(written)
            self._searched += cursor.searched
            if self._searched > MAX_ARGUMENT_SEARCH:
                raise InputError("the arguments of too many macros are never closed")
            if depth and size > MAX_FORMULA_CHARACTERS:
                raise _Endless
        return "".join([*parts, text[position:]])

    def _use(self, name: str, cursor: Cursor, depth: int) -> str:
        macro = self._known[name]
        if macro.starred:
            cursor.take(r"\*")
        given = []
        if macro.default is not None:
            optional = cursor.optional()
            given.append(macro.default if optional is None else optional)
        given += [cursor.argument() for _ in range(macro.arguments - len(given))]
        if depth:
            return self._written(macro, given, depth)
        self._limit = min(self._used + MAX_EXPANSIONS, MAX_ALL_EXPANSIONS)
        try:
            return self._written(macro, given, depth)
        except _Endless:
            return ENDLESS + " "

    def _written(self, macro: Macro, given: list[str], depth: int) -> str:
        size = len(macro.body) + sum(macro.body.count(f"#{k}") * len(text) for k, text in enumerate(given, 1))
        self._used += 1 + size // 100
        if depth > MAX_NESTING or self._used > self._limit or size > MAX_FORMULA_CHARACTERS:
            raise _Endless
        values = {f"#{k}": f" {text} " for k, text in enumerate(given, 1)}
        body = re.sub(r"#[1-9]", lambda mark: values.get(mark[0], ""), macro.body)
        return " " + (body if macro.final else self.expand(body, depth + 1)).replace("\n", " ") + " "

    def _define(self, definer: str, cursor: Cursor) -> None:
        cursor.take(r"\*")
        name = cursor.argument().strip()
        if definer in _NEW_COMMANDS:
            count, default = (cursor.optional() or "0").strip(), cursor.optional()
            macro = Macro(cursor.argument(), int(count) if re.fullmatch("[0-9]", count) else 0, default)
        elif definer in _OTHER_COMMANDS:
            signature, body = cursor.argument().replace(" ", ""), cursor.argument()
            macro = Macro(body, len(signature)) if re.fullmatch("m{0,9}", signature) else Macro(UNSUPPORTED)
        elif definer in _DEFS:
            signature, body = cursor.take(r"[^{}\n]{0,40}").strip(), cursor.argument()
            macro = Macro(body, len(signature) // 2) if re.fullmatch("(#[1-9])*", signature) else Macro(UNSUPPORTED)
        elif definer == r"\let":
            cursor.take("=")
            other = cursor.argument()
            macro = self._known.get(other, Macro(other, final=True))
        elif definer == r"\DeclareMathOperator":
            macro = Macro(rf"\operatorname{{{cursor.argument()}}}")
        else:
            macro = Macro(rf"\left{cursor.argument()} #2 \right{cursor.argument()}", 2, "", starred=True)
        if _COMMAND.fullmatch(name) and not (definer == r"\providecommand" and name in self._known):
            self._known[name] = macro
