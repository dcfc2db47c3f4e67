"""From nested tokens to the tree of one expression.

Factors are left side by side in a row: whether f(x) is a product, and how far a logarithm or a sum reaches, depends
on what the document says elsewhere.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from conjcheck.audit.documents.limits import MAX_NESTING, MAX_PARTS
from conjcheck.audit.documents.printed import alphabet
from conjcheck.audit.documents.printed.tokens import Token
from conjcheck.audit.documents.printed.tree import Printed, Unreadable, node, number, row

Tokens = Sequence[Token]

OTHERWISE = Printed("word", "otherwise")
LAYOUT = ("&", "newline", "gap")
_MATRICES = {"matrix": "", "pmatrix": "", "bmatrix": "", "smallmatrix": "", "array": "", "vmatrix": "||"}
_CONDITION_WORDS = ("if", "for", "when", "for all", "where", "")
_OTHERWISE_WORDS = ("otherwise", "else", "elsewhere", "o.w", "o/w")
_INFIX = ("*", "times", "/", "kron")


def parse(tokens: Tokens) -> Printed:
    """What cannot be read becomes a tree of the kind `unread`, which says why."""
    try:
        tree = _expression(tokens)
    except Unreadable as error:
        return Printed("unread", str(error))
    except RecursionError:
        tree = None
    if tree is None or _is_too_deep(tree):
        return Printed("unread", f"it is nested past the limit of {MAX_NESTING} levels")
    return tree


def _is_too_deep(tree: Printed) -> bool:
    level = [tree]
    for _ in range(MAX_NESTING):
        level = [arg for part in level for arg in part.args]
    return bool(level)


def split(tokens: Tokens, is_separator: Callable[[Token], bool]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if is_separator(token):
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _at_sign(tokens: Tokens, *signs: str) -> list[list[Token]]:
    return split(tokens, lambda token: token.is_sign(*signs))


def trimmed(tokens: Tokens) -> list[Token]:
    """Without spacing and punctuation at either end."""
    kept = [k for k, token in enumerate(tokens) if token.kind != "space" and not token.is_sign(*",.;", *LAYOUT)]
    return list(tokens[kept[0] : kept[-1] + 1]) if kept else []


def _expression(tokens: Tokens) -> Printed:
    tokens = _with_bars_paired([token for token in tokens if token.kind != "label" and not token.is_sign(*LAYOUT)])
    for sign, kind in (("choose", "binom"), ("over", "frac")):
        if len(parts := _at_sign(tokens, sign)) == 2:
            return node(kind, *map(_expression, parts))
    for separator in ("||", "given", ";", ","):
        if len(parts := _at_sign(tokens, separator)) > 1:
            return node("list", *map(_expression, parts), text="|" if separator == "given" else separator)
    if signs := [token.text for token in tokens if _is_relation(token)]:
        return node("relation", *map(_sum, split(tokens, _is_relation)), text=" ".join(signs))
    return _sum(tokens)


def _is_relation(token: Token) -> bool:
    return token.kind == "relation" or token.is_sign(":")


def _with_bars_paired(tokens: list[Token]) -> list[Token]:
    """Plain bars pair up from the right. One that is left over means "given", and a double one parts a divergence."""
    merged: list[Token] = []
    for token in tokens:
        if token.is_sign("|") and merged and merged[-1].is_sign("|") and sum(t.is_sign("|") for t in tokens) == 2:
            merged[-1] = replace(token, text="||")
        else:
            merged.append(token)
    for sign, brackets in (("||", "‖‖"), ("|", "||")):
        bars = [position for position, token in enumerate(merged) if token.is_sign(sign)]
        while len(bars) > 1:
            end, start = bars.pop(), bars.pop()
            merged[start : end + 1] = [Token("group", brackets, items=tuple(merged[start + 1 : end]))]
    return [replace(token, text="given") if token.is_sign("|") else token for token in merged]


def _sum(tokens: Tokens) -> Printed:
    tokens = [token for token in tokens if token.kind != "space"]
    if len(tokens) == 1 and tokens[0].is_sign("+", "-"):
        return Printed("sign", tokens[0].text)
    reader = _Reader(tokens)
    terms: list[Printed] = []
    while not terms or reader.next:
        negative = reader.signs()
        term = reader.product()
        terms.append(node("neg", term) if negative else term)
    return terms[0] if len(terms) == 1 else node("sum", *terms)


class _Reader:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._position = tokens, 0

    @property
    def next(self) -> Token | None:
        return self._tokens[self._position] if self._position < len(self._tokens) else None

    def _take(self) -> Token:
        if (token := self.next) is None:
            raise Unreadable("a part of it is missing")
        self._position += 1
        return token

    def _at(self, *signs: str) -> bool:
        return self.next is not None and self.next.is_sign(*signs)

    def signs(self) -> bool:
        """Whether they come to a minus. A sum that is broken over two lines repeats its plus."""
        signs = []
        while self._at("+", "-"):
            signs.append(self._take().text)
        if signs.count("-") > 1:
            raise Unreadable("it has two minus signs in a row")
        return "-" in signs

    def product(self) -> Printed:
        factors = [self._factor()]
        while self.next and (not self._at("+", "-") or factors[-1].is_sign(*_INFIX)):
            factors.append(node("neg", self._factor()) if self.signs() else self._factor())
            if factors[-1].is_sign("*", "times") and factors[-2].is_sign("*", "times"):
                factors.pop()
        if len(factors) > MAX_PARTS:
            raise Unreadable(f"it is past the limit of {MAX_PARTS} factors")
        return row(*factors)

    def _factor(self) -> Printed:
        base = self._atom(whole_number=True)
        while self._at("^", "_", "'", "!"):
            if self._at("!"):
                self._take()
                base = node("factorial", base, text=self._take().text if self._at("!") else "")
            else:
                base = self._scripts(base)
        return base

    def _scripts(self, base: Printed) -> Printed:
        """In whichever order they were typed, the subscript comes first."""
        scripts: dict[str, Printed] = {}
        primes = 0
        while self._at("^", "_", "'") and self.next and self.next.text not in scripts:
            if (sign := self._take().text) == "'":
                primes += 1
            else:
                scripts[sign] = self._atom()
        if "_" in scripts:
            base = node("sub", base, scripts["_"])
        upper = scripts.get("^")
        if upper and all(factor.is_sign("'") for factor in upper.factors):
            primes, upper = primes + len(upper.factors), None
        for _ in range(primes):
            base = node("prime", base)
        if upper is None:
            return base
        if upper.is_sign("*", "star") or (upper.kind == "word" and base.core.kind == "letter"):
            return node("tag", base, upper)
        is_tag = upper.kind == "group" and upper.text == "()" and upper.args[0].kind in ("number", "letter", "word")
        return node("tag", base, upper.args[0]) if is_tag and base.core.kind == "letter" else node("sup", base, upper)

    def _atom(self, whole_number: bool = False) -> Printed:
        token = self._take()
        match token.kind:
            case "digit":
                return self._number(token.text) if whole_number else number(token.text)
            case "letter":
                return Printed("letter", token.text, style=token.style)
            case "word" | "text":
                return Printed("word", token.text)
            case "sign" if token.text == "." and self.next and self.next.kind == "digit":
                return self._number("0.")
            case "sign" if token.text not in ("^", "_", "!", "."):
                return Printed("sign", token.text)
            case "braces":
                return _braces(token)
            case "group":
                return node("group", _expression(token.items), text=token.text)
            case "environment":
                return _environment(token)
            case "command":
                return self._command(token.text)
        raise Unreadable(f"{token.text} is not known here")

    def _number(self, digits: str) -> Printed:
        while self.next and (self.next.kind == "digit" or (self._at(".") and "." not in digits)):
            digits += self._take().text
        return number(digits.rstrip("."))

    def _command(self, command: str) -> Printed:
        if command in alphabet.TWO_PARTS:
            return node(alphabet.TWO_PARTS[command], self._atom(), self._atom())
        if command in alphabet.ACCENTS:
            inside = self._atom()
            if inside.kind == "sup" and alphabet.ACCENTS[command] != "bar":
                return node("sup", node("accent", inside.args[0], text=alphabet.ACCENTS[command]), inside.args[1])
            return node("accent", inside, text=alphabet.ACCENTS[command])
        degree = [self._atom().args[0]] if self.next and self.next.text == "[]" else []
        return node("sqrt", self._atom(), *degree)


def _braces(token: Token) -> Printed:
    if all(item.is_sign("'") for item in token.items) and token.items:
        return row(*(Printed("sign", "'") for _ in token.items))
    return _expression(token.items)


def _environment(token: Token) -> Printed:
    rows = [cells for cells in _at_sign(token.items, "newline") if trimmed(cells)]
    if token.text in ("cases", "dcases") and rows:
        return node("cases", *map(_case, rows))
    if token.text not in _MATRICES or not rows:
        return _expression(token.items)
    matrix = node("matrix", *(node("list", *map(_expression, _at_sign(cells, "&")), text=",") for cells in rows))
    return node("group", matrix, text="||") if _MATRICES[token.text] else matrix


def _case(tokens: Tokens) -> Printed:
    value, *rest = _at_sign(trimmed(tokens), "&")
    condition = []
    for token in (token for cell in rest for token in cell):
        words = token.text.strip(" ,.;:").lower() if token.kind in ("text", "word") else None
        if words in _OTHERWISE_WORDS:
            return node("list", parse(trimmed(value)), OTHERWISE, text=",")
        if token.text == "()" and token.items and token.items[0].text.startswith(("but ", "except")):
            continue  # the case is then checked more widely than it is claimed
        if words not in _CONDITION_WORDS:
            condition.append(Token("sign", ",") if words == "and" else token)
    return node("list", parse(trimmed(value)), parse(trimmed(condition)), text=",")
