"""From the text of a formula to tokens, nested by their brackets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from conjcheck.audit.documents.limits import MAX_FORMULA_CHARACTERS, MAX_NESTING
from conjcheck.audit.documents.printed import alphabet
from conjcheck.audit.documents.printed.tree import Unreadable
from conjcheck.audit.documents.sources.macros import ENDLESS, UNSUPPORTED, Cursor
from conjcheck.audit.syntax.parsing import greek_name

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[A-Za-z]+|:=|=:|<=|>=|\.\.\.|%[^\n]*|\s+|.", re.DOTALL)
_SIZED = re.compile(r"\\(?:(?P<left>left|[bB]igg?l)|right|[bB]igg?r)")
_BARS = {"|": "|", r"\vert": "|", r"\|": "‖", r"\Vert": "‖"}
_ANNOTATED = (r"\overset", r"\stackrel", r"\underset")
_TAKES_COLUMNS = ("array", "alignat", "alignedat", "IEEEeqnarray")
_PROBLEMS = {ENDLESS: "a macro in it never stops expanding", UNSUPPORTED: "a macro in it is defined by a pattern"}


@dataclass(frozen=True)
class Token:
    """The kinds are digit, letter, word, text, sign, relation, command, label, space, unknown, open and close.

    Once nested, a `group` has its two brackets as its text, and `braces` and an `environment` also have `items`.
    """

    kind: str
    text: str
    line: int = 0  # from 0, within the formula
    style: str = ""
    items: tuple["Token", ...] = ()

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


def tokens_of(source: str) -> list[Token]:
    if len(source) > MAX_FORMULA_CHARACTERS:
        raise Unreadable(f"it is past the limit of {MAX_FORMULA_CHARACTERS:,} characters")
    return _nested(_paired(list(_Scanner(source).tokens())))


class _Scanner:
    def __init__(self, source: str, line: int = 0, depth: int = 0) -> None:
        if depth > MAX_NESTING:
            raise Unreadable(f"it is nested past the limit of {MAX_NESTING} levels")
        self._cursor, self._line, self._depth = Cursor(source, 0), line, depth

    def tokens(self) -> Iterator[Token]:
        cursor = self._cursor
        while found := _TOKEN.match(cursor.text, cursor.position):
            cursor.position = found.end()
            yield from self._read(found[0])
            self._line += cursor.text.count("\n", found.start(), cursor.position)

    def _token(self, kind: str, text: str, style: str = "") -> Token:
        return Token(kind, text, self._line, style)

    def _inner(self, source: str) -> list[Token]:
        return list(_Scanner(source, self._line, self._depth + 1).tokens())

    def _braced(self, tokens: list[Token]) -> list[Token]:
        return tokens if len(tokens) == 1 else [self._token("open", "brace"), *tokens, self._token("close", "brace")]

    def _read(self, text: str) -> list[Token]:
        cursor = self._cursor
        if text in _PROBLEMS:
            raise Unreadable(_PROBLEMS[text])
        if text.isspace() or text[0] == "%" or text in alphabet.IGNORED:
            return []
        if text in alphabet.IGNORED_WITH_ARGUMENT:
            cursor.take(r"\*")
            cursor.argument()
            return []
        if text in alphabet.STYLES:
            return self._styled(text)
        if sized := _SIZED.fullmatch(text):
            return [self._token("left" if sized["left"] else "right", cursor.take(r"\\[A-Za-z]+|\\?."))]
        if text in (r"\begin", r"\end"):
            name = cursor.argument().strip(" *")
            if text == r"\begin" and name in _TAKES_COLUMNS:
                cursor.argument()
            return [self._token("open" if text == r"\begin" else "close", name, "environment")]
        if text in (r"\label", r"\eqref", r"\ref"):
            label = cursor.argument().strip()
            return [self._token("label", label) if text == r"\label" else self._token("text", "")]
        if text in _ANNOTATED:
            return self._annotated(text)
        if text in (r"\underbrace", r"\overbrace"):
            inside = self._inner(cursor.argument())
            if cursor.take("[_^]"):
                cursor.argument()
            return inside
        if text == r"\\":
            cursor.take(r"\[[-\d. ]+[a-z]{2}\]")
        if text.isascii() and text.isalpha():
            return self._letters(text)
        return [self._plain(text)]

    def _plain(self, text: str) -> Token:
        tables = {"relation": alphabet.RELATIONS, "sign": alphabet.SIGNS, "open": alphabet.OPENING}
        for kind, table in (tables | {"close": alphabet.CLOSING}).items():
            if text in table:
                return self._token(kind, table[text])
        name = text[1:] if text[0] == "\\" else greek_name(text[0])
        if name in alphabet.GREEK:
            return self._token("letter", name)
        if text in alphabet.SPACES:
            return self._token("space", "")
        if text in alphabet.ACCENTS or text in alphabet.TWO_PARTS or text == r"\sqrt":
            return self._token("command", text)
        if name in alphabet.OPERATOR_NAMES:
            return self._token("word", name)
        return self._token("digit" if text in "0123456789" else "unknown", text)

    def _letters(self, run: str) -> list[Token]:
        """Letters side by side are a product, unless they spell a word."""
        is_word = len(run) > 3 and re.search("[aeiou]", run[1:]) and sum(map(str.isupper, run)) < 3
        if is_word or run in alphabet.PLAIN_WORDS or run in alphabet.OPERATOR_NAMES:
            return [self._token("word", run)]
        return [self._token("letter", one) for one in run]

    def _styled(self, command: str) -> list[Token]:
        cursor, style = self._cursor, alphabet.STYLES[command]
        cursor.take(r"\*")
        is_switch = command in (r"\rm", r"\sf", r"\bf", r"\cal")
        inside = cursor.take(r"\\?[A-Za-z]+") if is_switch else cursor.argument()
        if style in ("text", "upright"):
            words = " ".join(re.sub(r"\\[,;:! ]|~|\\(?:text|math)(?:rm|sf|it)|[{}]", " ", inside).split())
            if re.fullmatch("[A-Za-z]", words):
                return [self._token("letter", words, "upright")]
            if style == "text" and "$" in inside:
                parts = enumerate(inside.split("$"))
                return [t for k, part in parts for t in self._inner(part if k % 2 else rf"\text{{{part}}}")]
            if re.fullmatch(r"[A-Za-z][A-Za-z -]*", words) or (style == "text" and not words.isdigit()):
                return [self._token("text" if style == "text" else "word", words)] if words else []
            return self._braced(self._inner(inside))
        if style in ("cal", "bb") and re.fullmatch(r"\s*[A-Z]{2,}\s*", inside):
            return [self._token("word", inside.strip())]
        tokens = self._inner(inside)
        if style == "bold":
            return self._braced([replace(token, style=token.style or "bold") for token in tokens])
        styled = [
            self._token("letter", style + token.text) if token.kind in ("letter", "digit") else token
            for token in tokens
        ]
        return self._braced(styled)

    def _annotated(self, command: str) -> list[Token]:
        """A note over a relation may change its meaning. One under an operator is its subscript."""
        note, base = self._cursor.argument(), self._inner(self._cursor.argument())
        if [token.kind for token in base] != ["relation"]:
            return [*base, self._token("sign", "_" if command == r"\underset" else "^"), *self._inner(f"{{{note}}}")]
        words = re.sub(r"\\(?:text|math)\w*|[{}.\s]", "", note)
        if words in ("def", r"\Delta", r"\triangle"):
            return [self._token("relation", ":=")]
        keeps_meaning = re.search(r"ref|^\(.*\)$|^iid$|^ind", words)
        return [
            replace(base[0], style="independent" if words[:2] in ("ii", "in") else "")
            if keeps_meaning
            else self._token("relation", "other")
        ]


def _paired(tokens: list[Token]) -> list[Token]:
    """A sized bar opens or closes only if its partner is a bar too. A brace before an array starts cases."""
    partners: dict[int, str] = {}
    waiting: list[int] = []
    for position, token in enumerate(tokens):
        if token.kind == "left":
            waiting.append(position)
        elif token.kind == "right" and waiting:
            start = waiting.pop()
            partners |= {start: token.text, position: tokens[start].text}
    found = []
    for position, token in enumerate(tokens):
        if token.kind not in ("left", "right"):
            found.append(token)
        elif token.text in _BARS and partners.get(position) in _BARS:
            found.append(replace(token, kind="open" if token.kind == "left" else "close", text=_BARS[token.text]))
        elif token.text in ("<", ">"):
            found.append(replace(token, kind="open" if token.text == "<" else "close"))
        elif token.text in (r"\{", r"\lbrace") and partners.get(position) == "." and _starts_table(tokens, position):
            found.append(replace(token, kind="sign", text="cases"))
        elif token.text != ".":
            found += _Scanner(token.text, token.line).tokens()
    return found


def _starts_table(tokens: list[Token], position: int) -> bool:
    return any(token.style == "environment" for token in tokens[position + 1 : position + 3])


def _nested(tokens: list[Token]) -> list[Token]:
    levels: list[tuple[Token, list[Token]]] = [(Token("open", ""), [])]
    for token in tokens:
        if token.kind == "open":
            levels.append((token, []))
            if len(levels) > MAX_NESTING:
                raise Unreadable(f"it is nested past the limit of {MAX_NESTING} levels")
        elif token.kind != "close":
            levels[-1][1].append(token)
        else:
            opening, items = levels.pop()
            if not levels:
                raise Unreadable("a bracket is closed that was never opened")
            outer = levels[-1][1]
            group = _closed(opening, token, items)
            if group.kind == "environment" and outer and outer[-1].is_sign("cases"):
                outer[-1] = replace(group, text="cases")
            elif group.kind != "braces" or items or (outer and outer[-1].kind in ("sign", "command")):
                outer.append(group)
    if len(levels) > 1:
        raise Unreadable("a bracket is left open")
    return levels[0][1]


def _closed(opening: Token, closing: Token, items: list[Token]) -> Token:
    if opening.text == closing.text and (opening.style == "environment" or opening.text == "brace"):
        kind = "braces" if opening.text == "brace" else "environment"
        return Token(kind, opening.text, opening.line, items=tuple(items))
    if (brackets := opening.text + closing.text) not in ("()", "[]", "{}", "<>", "||", "‖‖", "⌊⌋", "⌈⌉", "(]", "[)"):
        raise Unreadable("its brackets do not match")
    return Token("group", brackets, opening.line, items=tuple(items))
