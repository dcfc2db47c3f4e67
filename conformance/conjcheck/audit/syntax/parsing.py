"""Reading a formula as people type it. Nothing here runs the user's text."""

import re
import unicodedata
from collections.abc import Container, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from conjcheck.audit.limits import MAX_CHARACTERS, MAX_DEPTH
from conjcheck.audit.syntax.tree import Malformed, Node, Span

_SPELLINGS = {
    **{"∨": "or", "∧": "and", "¬": "not", "∈": "in", "≠": "!=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">="},
    **{"≈": "~=", "propto": "∝", "∼": "~", "→": "->", "...": "..", "…": "..", "−": "-", "–": "-", "**": "^"},
    **{"×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "∕": "/", "∞": "inf", "∑": "sum", "∏": "prod"},
    **{"∫": "integral", "′": "'", "’": "'", "ᵀ": "'", "⊤": "'", ".T": "'"},
}
_GREEK_FUNCTIONS = {"Γ": "gamma", "ψ": "digamma", "Ψ": "digamma", "Σ": "sum", "Π": "prod"}
_SQUARE_CALLS = ("E", "P", "Pr", "Var", "Cov", "Corr", "SD", "Skew", "var", "cov", "corr", "KL")  # as in E[X]
_BINDING = ("~", "in", "->", "=")
_ACCENTS = {"\u0304": "_bar", "\u0305": "_bar", "\u0302": "_hat", "\u0303": "_tilde"}
_HINTS = {
    "|": "write abs(x) or det(A) for |x|",
    "\\": "type the formula as plain text, not LaTeX: (a + b)/2 for \\frac{a+b}{2}",
    "{": "group with round brackets: x^(a - 1)",
    "%": "write 0.95 for 95%",
    ",": "a decimal has a point, and a number has no separators",
    "_": "write x[i] for an entry, and sum(f, i = 1..n) for a sum",
}


def canonical(word: str) -> str:
    """One spelling for a name: μ₀, mu_0 and mu0 are the same symbol."""
    word = re.sub("[₀-₉ₐ-ₜᵢⱼ]+", lambda run: "_" + run[0], word)
    spelt = "".join(
        _ACCENTS.get(letter) or greek_name(letter) or letter for letter in unicodedata.normalize("NFKD", word)
    )
    return re.sub(r"(?<=[A-Za-z])_(?=[0-9])", "", spelt)


def greek_name(letter: str) -> str:
    """Such as mu or Sigma. It is empty for a letter that is not Greek."""
    words = unicodedata.name(letter, "").split()
    if words[:1] != ["GREEK"]:
        return ""
    spelt = words[-1].lower().replace("lamda", "lambda")
    return spelt.title() if "CAPITAL" in words else spelt


def parse(
    source: str, symbols: Container[str] = (), functions: Container[str] = (), part: slice = slice(0, None)
) -> Node:
    """`symbols` are the declared names: one of them before a bracket is a factor, unless it is also a function."""
    if len(source) > MAX_CHARACTERS:
        raise Malformed(f"a formula is past the limit of {MAX_CHARACTERS:,} characters", at=Span(source, 0, 1))
    parser: Any = _lark().parse_interactive()
    token = None
    try:
        for token in _tokens(source, part, symbols, functions):
            parser.feed_token(token)
        tree = parser.feed_eof(token)
    except UnexpectedCharacters as error:
        at = error.pos_in_stream or 0
        raise Malformed(f"unexpected {source[at]!r}", _HINTS.get(source[at], ""), Span(source, at, at + 1)) from None
    except UnexpectedToken as error:
        raise _unexpected(source, error.token) from None
    return _conditional_law(_built(tree, source))


def _conditional_law(node: Node) -> Node:
    """`X | Y ~ D` gives the distribution of X | Y."""
    if node.op != "|" or node.args[1].op != "~":
        return node
    condition, law = node.args[1].args
    return Node("~", (Node("|", (node.args[0], condition), span=node.span), law), span=node.span)


@cache
def _lark() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", lexer="basic", propagate_positions=True)


def _unexpected(source: str, token: Any) -> Malformed:
    opened = sum(map(source.count, "([")) - sum(map(source.count, ")]"))
    brackets = "" if not opened else "a bracket is left open" if opened > 0 else "a bracket was never opened"
    if token.type == "$END":
        end = len(source.rstrip())
        return Malformed("the formula ends too soon", brackets or "finish it", Span(source, end, end + 1))
    at = Span(source, token.start_pos, token.end_pos)
    return Malformed(f"unexpected {source[at.start : at.end]!r}", _HINTS.get(token, brackets), at)


def _tokens(source: str, part: slice, symbols: Container[str], functions: Container[str]) -> Iterator[Token]:
    tokens = list(_lark().lex(" " * part.start + source[part]))
    variables = {canonical(token) for token, after in pairwise(tokens) if _SPELLINGS.get(after, after) in _BINDING}
    for names in re.findall(r"\(([^()]*,[^()]*)\)\s*(?:[~∼∈](?!=)|in\b)", source):
        variables.update(canonical(word.strip()) for word in names.split(","))
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        kind, text = token.type, _SPELLINGS.get(token, str(token))
        if kind == "POWER" and after == "T" and "T" not in symbols:
            continue
        if text == "T" and "T" not in symbols and before is not None and before.type == "POWER":
            kind, text = "MARK", "'"
        elif kind == "NAME":
            text = canonical(text)
            if after == "(":
                touching = after is not None and after.start_pos == token.end_pos
                if (text not in symbols and text not in variables) or token == "Γ":
                    kind, text = "FUNCTION", _GREEK_FUNCTIONS.get(token, text)
                elif text in functions and touching:
                    if text in ("gamma", "psi"):
                        at = Span(source, token.start_pos or 0, token.end_pos or 0)
                        raise Malformed(f"{text} is both your symbol and a function", "rename the symbol", at)
                    kind = "FUNCTION"
            elif after == "[" and text in _SQUARE_CALLS and text not in symbols:
                kind = "OPERATOR"
        elif text == "[" and before is not None and before.type in ("NAME", "RPAR", "RSQB", "MARK", "SUPERSCRIPT"):
            kind = "INDEX"
        yield Token.new_borrow_pos(kind, text, token)


def _built(root: Tree[Token], source: str) -> Node:
    """From the leaves up and without recursion, so that absurd nesting is refused before it is followed."""
    nodes: dict[int, Node] = {}
    depths: dict[int, int] = {}
    for tree in root.iter_subtrees():
        span = Span(source, tree.meta.start_pos, tree.meta.end_pos)
        branches = [id(child) for child in tree.children if isinstance(child, Tree)]
        own = len(branches) if tree.data == "chain" else tree.data != "arguments"
        depths[id(tree)] = own + max((depths[branch] for branch in branches), default=0)
        if depths[id(tree)] > MAX_DEPTH:
            raise Malformed(f"the formula is nested past the limit of {MAX_DEPTH} levels", "split it up", span)
        words = [str(child) for child in tree.children if isinstance(child, Token)]
        nodes[id(tree)] = _node(tree, tuple(nodes[branch] for branch in branches), words, span)
    return nodes[id(root)]


def _node(tree: Any, args: tuple[Node, ...], words: list[str], span: Span) -> Node:
    def made(op: str, *parts: Node, text: str = "") -> Node:
        return Node(op, parts, text, span)

    match tree.data:
        case "number":
            top, _, bottom = unicodedata.normalize("NFKC", words[0]).replace("−", "-").partition("⁄")
            return (
                made("/", made("number", text=top), made("number", text=bottom)) if bottom else made("number", text=top)
            )
        case "name":
            return made("name", text=words[0])
        case "call":
            return made("call", *_unrolled(args[0].args if args else ()), text=words[0])
        case "index":
            return made("index", args[0], *args[1].args)
        case "group":
            return args[0].args[0] if len(args[0].args) == 1 else made("tuple", *args[0].args)
        case "list" if [entry.op for entry in args[0].args] == ["for"]:
            return made("call", *_unrolled(args[0].args), text="vector")
        case "list":
            return made("list", *args[0].args)
        case "root":
            return made("call", *args, text="sqrt")
        case "prefix":
            return args[0] if words[0] == "+" else made("neg" if words[0] == "-" else "not", *args)
        case "raised":
            return made("^", args[0], _exponent(words[0], span))
        case "marked" if words[0].startswith("!!"):
            if words[0] != "!!":
                raise Malformed("this could be a repeated or a multiple factorial", "write (k!)!, or a product", span)
            return made("call", *args, text="double_factorial")
        case "beside":
            _refuse_ambiguous(tree, args, span)
            return made("*", *args)
        case "chain":
            return _chain(args, words, span)
        case "arguments":
            return made("tuple", *args)
    return made(words[0], *args)


def _exponent(raised: str, span: Span) -> Node:
    """A run of superscripts is one exponent, in which each letter is a symbol: ⁿ⁻¹ is n - 1."""
    plain = unicodedata.normalize("NFKC", raised)
    if re.fullmatch(r"\(\w+\)", plain):
        raise Malformed("this could be an index, a derivative or a power", "write x[i], derivative(...) or x^i", span)

    def placed(node: Node) -> Node:
        return Node(node.op, tuple(map(placed, node.args)), node.text, span)

    try:
        return placed(parse(re.sub("[a-z]", r" \g<0> ", plain), set(plain)))
    except Malformed:
        raise Malformed("this exponent cannot be read", "write it with ^ and brackets: p^(n - 1)", span) from None


def _unrolled(args: tuple[Node, ...]) -> list[Node]:
    """`f for i in range` is `f, i in range`."""
    return [part for arg in args for part in (arg.args if arg.op == "for" else (arg,))]


def _refuse_ambiguous(tree: Any, args: tuple[Node, ...], span: Span) -> None:
    left, right = tree.children
    typed = [span.source[part.meta.start_pos : part.meta.end_pos] for part in (left, right)]
    last = left
    while last.data in ("beside", "binary", "prefix"):
        last = last.children[-1]
    if left.data == "quotient":
        top, bottom = (span.source[part.meta.start_pos : part.meta.end_pos] for part in left.children[::2])
        choices = f"write {top}/({bottom}*{typed[1]}) or ({top}/{bottom})*{typed[1]}"
        raise Malformed("it is ambiguous whether the last factor is in the denominator", choices, span)
    if last.data == "root":
        raise Malformed("it is ambiguous how far the root reaches", "write sqrt(...)", span)
    if last.data == right.data == "number":
        raise Malformed("two numbers stand side by side", "put an operator between them, or close the gap", span)


def _chain(args: tuple[Node, ...], words: list[str], span: Span) -> Node:
    if words == ["∝", "in"]:
        return Node("∝", args, span=span)
    if words[-1] == "~" and len(words) > 1 and "~" not in words[:-1]:  # as in X | Y = 2 ~ D
        return Node("~", (_chain(args[:-1], words[:-1], span), args[-1]), span=span)
    links = [
        Node(word, (left, right), span=span if len(words) == 1 else Span(span.source, left.span.start, right.span.end))
        for word, left, right in zip(words, args, args[1:], strict=False)
    ]
    return links[0] if len(links) == 1 else Node("and", tuple(links), span=span)
