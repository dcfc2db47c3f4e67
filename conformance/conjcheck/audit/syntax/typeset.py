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
    if parts := re.fullmatch(r"([A-Za-z]+)(?:([0-9]+)|_(\w+))", word):
        if parts[3] == "bar":
            return _tag("mover", _symbol(parts[1]), _sign("¯"))
        return _tag("msub", _symbol(parts[1]), _tag("mn", parts[2]) if parts[2] else _tag("mi", escape(parts[3])))
    size = "CAPITAL" if word[0].isupper() else "SMALL"
    try:
        word = unicodedata.lookup(f"GREEK {size} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        word = "∞" if word == "inf" else word
    return _tag("mi", escape(word))


def _math(node: Node) -> str:
    def operand(position: int) -> str:
        arg = node.args[position]
        stacked = arg.op == "/" and _LEVELS[node.op] <= _LEVELS["neg"]
        return _fenced(_math(arg)) if _bracketed(node, position) and not stacked else _math(arg)

    match node.op:
        case "number":
            return _tag("mn", escape(node.text))
        case "name":
            return _symbol(node.text)
        case "call" if node.text == "sqrt":
            return _tag("msqrt", _listed(node.args))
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
