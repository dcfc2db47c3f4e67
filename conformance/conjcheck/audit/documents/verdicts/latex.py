"""Writing a formula of the claim language in LaTeX, in the author's own symbols."""

from collections.abc import Mapping

from conjcheck.audit.syntax import Node

_SIGNS = {"==": "=", "=": "=", "!=": r"\neq", "<=": r"\leq", ">=": r"\geq", "~=": r"\approx", "∝": r"\propto"}
_SIGNS |= {"~": r"\sim", "in": r"\in", "->": r"\to", "|": r"\mid", "..": r", \ldots,", "and": r"\wedge", "or": r"\vee"}
_NAMES = {"pi": r"\pi", "inf": r"\infty"}
_FUNCTIONS = {
    **{name: f"\\{name}" for name in ("log", "exp", "sin", "cos", "tan", "min", "max")},
    **{"gamma": r"\Gamma", "digamma": r"\psi", "trigamma": r"\psi'", "beta": r"\mathrm{B}", "normal_cdf": r"\Phi"},
    **{"loggamma": r"\log \Gamma", "logbeta": r"\log \mathrm{B}", "trace": r"\mathrm{tr}"},
    "erfinv": r"\mathrm{erf}^{-1}",
}
_FORMS = {
    ("sqrt", 1): r"\sqrt{{{}}}",
    ("choose", 2): r"\binom{{{}}}{{{}}}",
    ("det", 1): r"\left| {} \right|",
    ("abs", 1): r"\left| {} \right|",
    ("floor", 1): r"\lfloor {} \rfloor",
    ("identity", 1): "I_{{{}}}",
    ("zeros", 1): "0_{{{}}}",
    ("multigamma", 2): r"\Gamma_{{{1}}}\left( {0} \right)",
    ("multidigamma", 2): r"\psi_{{{1}}}\left( {0} \right)",
}
_BIG = {"sum": r"\sum", "prod": r"\prod", "integral": r"\int"}
_LOOSE = ("+", "-", "neg")


def as_latex(node: Node, spellings: Mapping[str, str]) -> str:
    def written(part: Node, brackets_for: tuple[str, ...] = ()) -> str:
        is_big = part.op == "call" and part.text in _BIG and "big" in brackets_for
        inner = as_latex(part, spellings)
        return rf"\left( {inner} \right)" if part.op in brackets_for or is_big else inner

    args, tight = node.args, (*_LOOSE, "*", "/", "^", "'", "big")
    match node.op:
        case "number":
            return node.text
        case "name":
            return spellings.get(node.text) or _NAMES.get(node.text) or _upright(node.text)
        case "+" | "-":
            return f"{written(args[0])} {node.op} {written(args[1], _LOOSE if node.op == '-' else ('neg',))}"
        case "*" | "@":
            factor = written(args[1], _LOOSE)
            sign = r"\cdot" if factor[0].isdigit() else r"\,"
            return f"{written(args[0], ('+', '-', 'big'))} {sign} {factor}"
        case "/":
            return rf"\frac{{{written(args[0])}}}{{{written(args[1])}}}"
        case "^" | "'":
            exponent = written(args[1]) if args[1:] else r"\top"
            base = written(args[0], tight)
            return f"{{{base}}}^{{{exponent}}}" if "^" in base and args[0].op == "name" else f"{base}^{{{exponent}}}"
        case "neg":
            return f"-{written(args[0], _LOOSE)}"
        case "index":
            return f"{{{written(args[0], tight)}}}_{{{', '.join(map(written, args[1:]))}}}"
        case "list" | "tuple":
            return r"\left[ " + ", ".join(map(written, args)) + r" \right]"
        case "call" if node.text in _BIG and len(args) == 2 and args[1].args and args[1].args[1].op == "..":
            variable, (low, high) = written(args[1].args[0]), map(written, args[1].args[1].args)
            if node.text == "integral":
                return rf"\int_{{{low}}}^{{{high}}} {written(args[0], _LOOSE)} \, \mathrm{{d}}{variable}"
            return f"{_BIG[node.text]}_{{{variable}={low}}}^{{{high}}} {written(args[0], _LOOSE)}"
        case "call" if node.text == "factorial":
            return f"{written(args[0], tight)}!"
        case "call" if node.text == "mean" and args[0].op == "name":
            return rf"\bar{{{written(args[0])}}}"
        case "call" if (node.text, len(args)) in _FORMS:
            return _FORMS[node.text, len(args)].format(*map(written, args))
        case "call":
            return rf"{_FUNCTIONS.get(node.text) or _upright(node.text)}\left( {', '.join(map(written, args))} \right)"
    return f" {_SIGNS.get(node.op, node.op)} ".join(map(written, args[:2] if node.op == "∝" else args))


def _upright(name: str) -> str:
    return name if len(name) == 1 else r"\mathrm{" + name.replace("_", r"\_") + "}"
