"""Cutting a formula into its statements: rows are joined into chains, and lists of statements are parted."""

import re
from dataclasses import dataclass, field, replace
from functools import partial

from conjcheck.audit.documents.limits import MAX_PARTS
from conjcheck.audit.documents.printed.parser import Tokens, parse, split, trimmed
from conjcheck.audit.documents.printed.tokens import Token, tokens_of
from conjcheck.audit.documents.printed.tree import Printed, Unreadable, node
from conjcheck.audit.documents.sources.pieces import DISPLAY_ENVIRONMENTS

_WRAPPERS = (*DISPLAY_ENVIRONMENTS, "split", "aligned", "alignedat", "gathered", "multlined", "subequations", "array")
_OPERATORS = ("+", "-", "*", "times", "/")
_LINKING_WORDS = re.compile(
    r"(and|or|where|with|for|if|when|then|so|thus|hence|since|as|by|given|such|iff|otherwise|ind|i\.?i\.?d|i\.e)\b|\W|$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Link:
    """One sign of a chain."""

    sign: str
    line: int  # from 0, within the formula
    label: str


@dataclass(frozen=True)
class Clause:
    """A chain such as a = b < c, or a lone expression."""

    sides: tuple[Printed, ...]
    links: tuple[Link, ...] = ()
    lead: str = ""  # the words before it, within the formula; "implies" and "iff" for the arrows
    name: Printed | None = None  # of the model that it belongs to, as in "m: y ~ ..."
    row: int = 0

    @property
    def signs(self) -> tuple[str, ...]:
        return tuple(link.sign for link in self.links)

    @property
    def whole(self) -> Printed:
        return node("relation", *self.sides, text=" ".join(self.signs)) if self.links else self.sides[0]


@dataclass
class _Fragment:
    lead: str = ""
    before: Token | None = None  # the comma or gap that parted it from the last one
    tokens: list[Token] = field(default_factory=list)


@dataclass(frozen=True)
class Formula:
    clauses: tuple[Clause, ...]
    words: str = ""  # all that is written in it as text
    ends_sentence: bool = False


def read_formula(source: str) -> Formula:
    try:
        tokens = _unwrapped(tokens_of(source))
        if (
            sum(token.kind in ("relation", "text") or token.is_sign(",", ";", "newline") for token in tokens)
            > MAX_PARTS
        ):
            raise Unreadable(f"it is past the limit of {MAX_PARTS} statements")
    except Unreadable as error:
        label = re.search(r"\\label\{([^{}]*)\}", source)
        unread = Printed("unread", str(error))
        has_relation = re.search(r"[=<>]|\\(sim|propto|[lg]eq?)\b|conjcheck", source)
        link = Link("=", 0, label[1] if label else "")
        return Formula((Clause((unread, unread), (link,)) if has_relation else Clause((unread,)),))
    labels = [token.text for token in tokens if token.kind == "label"]
    clauses = [
        clause
        for number, statement in enumerate(_statements(tokens))
        for clause in _clauses(statement, number, labels[0] if len(labels) == 1 else "")
    ]
    words = [token.text for token in tokens if _is_prose(token)]
    words += [token.style for token in tokens if token.kind == "relation"]
    printed = [token for token in tokens if token.kind not in ("space", "label") and not token.is_sign("newline")]
    return Formula(tuple(clauses), " ".join(words), bool(printed) and printed[-1].is_sign("."))


def _unwrapped(tokens: Tokens) -> list[Token]:
    found: list[Token] = []
    alone = len([token for token in trimmed(tokens) if token.kind != "label"]) == 1
    for token in tokens:
        is_wrapper = token.kind == "environment" and token.text in _WRAPPERS and (alone or token.text != "array")
        found += _unwrapped(token.items) if is_wrapper or (alone and token.kind == "braces") else [token]
    return found


def _has_relation(tokens: Tokens) -> bool:
    return any(token.kind == "relation" for token in tokens)


def _is_joint(token: Token) -> bool:
    return token.kind == "relation" or token.is_sign(*_OPERATORS)


def _printed(tokens: Tokens) -> list[Token]:
    return trimmed([token for token in tokens if token.kind != "label"])


def _is_prose(token: Token) -> bool:
    return token.kind in ("text", "word") and bool(
        _LINKING_WORDS.match(token.text) or (" " in token.text and not token.text.startswith("arg"))
    )


def _statements(tokens: Tokens) -> list[list[Token]]:
    """A row goes on from the last if a sign joins them, or if one of them has no relation."""
    statements: list[list[Token]] = []
    for cells in split(tokens, lambda token: token.is_sign("newline")):
        last, own = _printed(statements[-1]) if statements else [], _printed(cells)
        joined = not own or not last or _is_joint(last[-1]) or not _has_relation(own) or not _has_relation(last)
        starts_with_sign = bool(own) and own[0].kind == "relation"
        if statements and (joined or starts_with_sign):
            if starts_with_sign and last and last[-1].kind == "relation":  # the sign is repeated after the break
                del statements[-1][statements[-1].index(last[-1], len(last) - 1)]
            statements[-1] += [Token("sign", "newline"), *cells]
        else:
            statements.append(cells)
    return statements


def _fragments(tokens: Tokens) -> list[_Fragment]:
    """Cut at every comma, gap and linking word. A remark at the end of a row does not break its chain."""
    fragments = [_Fragment()]
    chain = fragments[0]
    for position, token in enumerate(tokens):
        if token.is_sign("newline"):
            following = _printed(tokens[position + 1 : position + 12])
            if following and _is_joint(following[0]) and fragments[-1].lead and chain is not fragments[-1]:
                fragments.append(_Fragment("resumed"))
            fragments[-1].tokens.append(token)
        elif token.is_sign("implies", "iff", "forall", "and") or _is_prose(token):
            lead = {"forall": "for all"}.get(token.text, token.text.lower().strip(" ,.:") or "remark")
            fragments.append(_Fragment(lead))
        elif token.text == "()" and _has_relation(token.items) and not _printed(fragments[-1].tokens) and position:
            fragments += [
                replace(one, lead=one.lead or "for" * (k == 0)) for k, one in enumerate(_fragments(token.items))
            ]
        elif token.is_sign(",", ";", "gap", "&"):
            fragments.append(_Fragment(before=token))
        else:
            fragments[-1].tokens.append(token)
    return fragments


def _regrouped(fragments: list[_Fragment]) -> list[_Fragment]:
    """Join again what is one statement: "a, b > 0", "i = 1, ..., n", and "a &= b"."""
    found: list[_Fragment] = []
    resumed: _Fragment | None = None
    for position, fragment in enumerate(fragments):
        own, last = _printed(fragment.tokens), resumed or (found[-1] if found else None)
        if fragment.lead == "resumed":
            resumed = found[0]
            resumed.tokens += fragment.tokens
        elif last is None or fragment.lead or not _goes_on(last, fragment, fragments[position + 1 :]):
            found.append(fragment)
            resumed = None
        else:
            is_comma = fragment.before is not None and fragment.before.is_sign(",", ";")
            keeps_comma = is_comma and own and _printed(last.tokens) and not _is_joint(own[0])
            last.tokens += [fragment.before, *fragment.tokens] if keeps_comma and fragment.before else fragment.tokens
        if not own and fragment.before and fragment.before.is_sign(",", ";") and position + 1 < len(fragments):
            fragments[position + 1].before = fragment.before
    return [fragment for fragment in found if _printed(fragment.tokens)]


def _goes_on(last: _Fragment, fragment: _Fragment, later: list[_Fragment]) -> bool:
    before, own = _printed(last.tokens), _printed(fragment.tokens)
    if not own or not _has_relation(before) or _is_joint(before[-1]) or own[0].kind == "relation":
        return True
    if _has_relation(own):
        return _is_joint(own[0]) and fragment.before is not None and fragment.before.is_sign("&")
    following = next((one for one in later[:8] if one.lead or _printed(one.tokens)), None)
    if following is None or following.lead or before[-1].is_sign("...") or own[0].is_sign("..."):
        return True
    is_comma = fragment.before is not None and fragment.before.is_sign(",", ";")
    starts_list = is_comma and own[0].kind == "letter"
    next_sign = _printed(following.tokens)[0].kind == "relation"
    first_on_row = not any(token.is_sign("newline") for token in fragment.tokens)
    parted_columns = next_sign and first_on_row and following.before is not None and following.before.is_sign("&")
    return not (starts_list or parted_columns)


def _clauses(statement: list[Token], row: int, only_label: str) -> list[Clause]:
    name, (head, *rest) = None, split(statement, lambda token: token.is_sign(":"))
    if len(rest) == 1 and _printed(head) and not _has_relation(head):
        name, statement = parse(_printed(head)), [*(token for token in head if token.kind == "label"), *rest[0]]
    labels = _labels(statement, only_label)
    clauses = []
    for fragment in _regrouped(_fragments(statement)):
        tokens = _printed(fragment.tokens)
        signs = _signs(tokens)
        sides = tuple(parse(trimmed(side)) for side in split(tokens, partial(_is_among, signs)))
        links = tuple(Link(sign.text, sign.line, labels.get(id(sign), only_label)) for sign in signs)
        clauses.append(Clause(sides, links, fragment.lead, name, row))
    return clauses


def _signs(tokens: Tokens) -> list[Token]:
    """Those that part the sides. In "θ | Y = y ~ D" the equals sign belongs to the condition."""
    bar = next((k for k, token in enumerate(tokens) if token.is_sign("|", "given")), len(tokens))
    tilde = next((k for k, token in enumerate(tokens) if (token.kind, token.text) == ("relation", "~")), 0)
    return [token for k, token in enumerate(tokens) if token.kind == "relation" and not bar < k < tilde]


def _is_among(signs: list[Token], token: Token) -> bool:
    return any(token is sign for sign in signs)


def _labels(statement: list[Token], only_label: str) -> dict[int, str]:
    """For each relation, the label on its own row or on the next that has one."""
    labels: dict[int, str] = {}
    label = only_label
    for cells in reversed(split(statement, lambda token: token.is_sign("newline"))):
        label = next((token.text for token in cells if token.kind == "label"), label)
        labels |= {id(one): label for token in cells for one in (token, *token.items)}
    return labels
