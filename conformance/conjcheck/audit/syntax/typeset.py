"""Writing a formula back as it was understood, in plain text that reads the same again, and in MathML."""

import re
import unicodedata
from html import escape

from conjcheck.audit.results import Formula
from conjcheck.audit.syntax.tree import RELATIONS, Node

_LEVELS = {
    **{"for": 0, "|": 0, "or": 1, "and": 2, "not": 3, **dict.fromkeys((*RELATIONS, "~", "in", "->"), 4), "..": 5},
    **{"+": 6, "-": 6, "*": 7, "@": 7, "/": 7, "neg": 8, "^": 9, "'": 10, "!": 10, "index": 10},
}
_ATOM = 11
_SIGNS = {
    **{"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "~=": "≈", "~": "∼", "in": "∈", "->": "→", "..": "…"},
    **{"-": "−", "*": "⋅", "@": "⋅", "and": "∧", "or": "∨"},
}
_ACCENTS = {"bar": "¯", "hat": "^", "tilde": "~"}
_WORDS = ("non_negative", "positive_count", "positive_integer", "log_evidence")  # their second part is no subscript
_BIG_OPERATORS = ("sum", "prod", "integral")
_FUNCTION_SIGNS = {"gamma": "Γ", "digamma": "ψ", "sum": "∑", "prod": "∏", "integral": "∫"}


def formula(node: Node) -> Formula:
    return Formula(text(node), f"<math>{_math(node)}</math>")


def _bracketed(node: Node, position: int) -> bool:
    """Whether an operand needs brackets. A factor after a quotient gets them too, to leave no doubt."""
    arg = node.args[position]
    level, inner = _LEVELS[node.op], _LEVELS.get(arg.op, _ATOM)
    if node.op == "^":
        return inner < _ATOM - (arg.op == "index")
    if node.op == arg.op == "!":
        return True
    if position == 0 and level not in (0, 4, 5):
        return inner < level or (arg.op == "/" and level == 7) or arg.op == node.op == "neg"
    return inner <= level or (arg.op == "neg" and level >= 6)


def text(node: Node) -> str:
    if node.op in ("number", "name"):
        return node.text
    if node.op in ("call", "tuple", "list"):
        inside = ", ".join(f"{arg.keyword}={_operand(arg, 1)}" if arg.keyword else text(arg) for arg in node.args)
        return f"[{inside}]" if node.op == "list" else f"{node.text}({inside})"
    if node.op == "index":
        return f"{_operand(node, 0)}[{', '.join(map(text, node.args[1:]))}]"
    parts = [_operand(node, position) for position in range(len(node.args))]
    if len(parts) == 1:
        return {"neg": "-{}", "not": "not {}"}.get(node.op, "{}" + node.op).format(*parts)
    if node.op == "∝" and len(parts) == 3:
        return "{} ∝ {} in {}".format(*parts)
    return (node.op if node.op in ("*", "/", "^", "..") else f" {node.op} ").join(parts)


def _operand(node: Node, position: int) -> str:
    inner = text(node.args[position])
    return f"({inner})" if _bracketed(node, position) else inner


def _tag(tag: str, *inside: str) -> str:
    return f"<{tag}>{''.join(inside)}</{tag}>"


def _sign(sign: str) -> str:
    return _tag("mo", escape(sign))


def _fenced(inside: str, brackets: str = "()") -> str:
    return _tag("mrow", _sign(brackets[0]), inside, _sign(brackets[1]))


def _listed(nodes: tuple[Node, ...]) -> str:
    return _sign(",").join(_named(arg) if arg.keyword else _math(arg) for arg in nodes)


def _named(arg: Node) -> str:
    label = _tag("mi", escape(arg.keyword)) if len(arg.keyword) > 1 else _symbol(arg.keyword)
    return _tag("mrow", label, _sign("="), _math(arg.args[1]))


def _symbol(word: str) -> str:
    if word in _WORDS:
        return _tag("mi", word.replace("_", "-" if word.startswith("non") else "\u00a0"))
    if parts := re.fullmatch(r"(\w+)_(bar|hat|tilde|sq|tag[A-Za-z0-9]+)", word):
        if parts[2] in _ACCENTS:
            return _tag("mover", _symbol(parts[1]), _sign(_ACCENTS[parts[2]]))
        return _tag("msup", _symbol(parts[1]), _tag("mn", "2" if parts[2] == "sq" else f"({parts[2][3:]})"))
    if parts := re.fullmatch(r"([A-Za-z]+)(?:([0-9]+)|_(\w+))", word):
        return _tag("msub", _symbol(parts[1]), _tag("mn", parts[2]) if parts[2] else _tag("mi", escape(parts[3])))
    size = "CAPITAL" if word[0].isupper() else "SMALL"
    try:
        word = unicodedata.lookup(f"GREEK {size} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        word = "∞" if word == "inf" else word
    return _tag("mi", escape(word))


def _with_limits(node: Node) -> str:
    """A sum, product or integral, with its range under and over its sign."""
    body, (variable, over) = node.args[0], node.args[1].args
    sign, is_integral = _sign(_FUNCTION_SIGNS[node.text]), node.text == "integral"
    start = "" if is_integral else _math(variable) + _sign("=" if over.op == ".." else "∈")
    if over.op == "..":
        ends = _tag("mrow", start, _math(over.args[0])), _math(over.args[1])
        sign = _tag("msubsup" if is_integral else "munderover", sign, *ends)
    else:
        sign = _tag("msub" if is_integral else "munder", sign, _tag("mrow", start, _math(over)))
    needs_brackets = body.op in ("+", "-", "neg") or (node.text == "prod" and body.op == "*")
    end = _tag("mtext", "\u2009d") + _math(variable) if is_integral else ""
    return _tag("mrow", sign, _fenced(_math(body)) if needs_brackets else _math(body), end)


def _math(node: Node) -> str:
    def operand(position: int) -> str:
        arg = node.args[position]
        is_product = arg.op == "call" and arg.text == "prod" and len(arg.args) == 2
        if (is_product and node.op == "*" and position == 0) or (
            arg.text in _BIG_OPERATORS and node.op == "^" and arg.args
        ):
            return _fenced(_math(arg))  # or it would seem to reach further
        stacked = arg.op == "/" and _LEVELS[node.op] <= _LEVELS["neg"]
        return _fenced(_math(arg)) if _bracketed(node, position) and not stacked else _math(arg)

    match node.op:
        case "number":
            return _tag("mn", escape(node.text))
        case "name":
            return _symbol(node.text)
        case "call" if node.text == "sqrt":
            return _tag("msqrt", _listed(node.args))
        case "call" if node.text in _BIG_OPERATORS and len(node.args) == 2 and node.args[1].op in ("=", "in"):
            return _with_limits(node)
        case "call":
            return _tag(
                "mrow", _tag("mi", escape(_FUNCTION_SIGNS.get(node.text, node.text))), _fenced(_listed(node.args))
            )
        case "tuple" | "list":
            return _fenced(_listed(node.args), "[]" if node.op == "list" else "()")
        case "index":
            return _tag("msub", operand(0), _tag("mrow", _listed(node.args[1:])))
        case "/":
            return _tag("mfrac", *map(_math, node.args))
        case "^":
            return _tag("msup", operand(0), _math(node.args[1]))
        case "'":
            return _tag("msup", operand(0), _sign("⊤"))
        case "!":
            return _tag("mrow", operand(0), _sign("!"))
        case "neg" | "not":
            return _tag("mrow", _sign("−" if node.op == "neg" else "¬"), operand(0))
        case "∝" if len(node.args) == 3:
            return _tag("mrow", operand(0), _sign("∝"), operand(1), _tag("mtext", "\u00a0in\u00a0"), operand(2))
    return _tag("mrow", _sign(_SIGNS.get(node.op, node.op)).join(map(operand, range(len(node.args)))))
