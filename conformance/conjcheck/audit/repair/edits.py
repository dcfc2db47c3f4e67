"""Common mistakes in a formula, as single edits. They give repairs, and mutants to test the checker by."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from conjcheck.audit.evaluation.compiler import Definition
from conjcheck.audit.evaluation.forms import families
from conjcheck.audit.evaluation.reading import ParsedClaim
from conjcheck.audit.evaluation.variables import CONDITIONALS
from conjcheck.audit.syntax import COMPARISONS, Node, call, name, number
from conjcheck.audit.syntax.typeset import text

_ONE, _TWO = number(1), number(2)
_FLIPS = {"+": "-", "-": "+", "*": "/", "/": "*"}
_RELATIONS = {"<": (">", "<="), ">": ("<", ">="), "<=": (">=",), ">=": ("<=",)}
_CONFUSED = {
    **{"gamma": "loggamma", "loggamma": "gamma", "digamma": "log", "beta": "logbeta", "logbeta": "beta"},
    **{"sum": "mean", "mean": "sum", "det": "trace", "trace": "det", "min": "max", "max": "min"},
    **{"Geometric": "ShiftedGeometric", "ShiftedGeometric": "Geometric", "Wishart": "InverseWishart"},
    **{"InverseWishart": "Wishart", "Gamma": "InverseGamma", "InverseGamma": "Gamma"},
}
_COMPUTED = (
    "E",
    "P",
    "Pr",
    "Var",
    "Cov",
    "mgf",
    "probability",
    "integral",
    "derivative",
    "gradient",
    "hessian",
    "limit",
    *CONDITIONALS,
)
_BINDING = ("~", "in", "->", "..")


class Edit(NamedTuple):
    rank: int  # the likeliest mistakes come first
    description: str
    reading: ParsedClaim
    formula: Node  # the claim or the definition, as edited


def edits(reading: ParsedClaim) -> list[Edit]:
    """Every single edit of the printed side of a claim, and of the definitions that it uses."""
    found = []
    symbols = [*reading.kinds, *(word for word, definition in reading.definitions.items() if not definition.parameters)]
    if any(line.args[0].op == "index" for line in reading.lines):
        symbols.append("n")
    for rank, description, holds in _relation_edits(reading.holds, symbols):
        found.append(Edit(rank, description, replace(reading, holds=holds), holds))
    for word in _definitions_used(reading):
        parameters, body = reading.definitions[word]
        for rank, description, changed in _anywhere(body, [other for other in symbols if other != word]):
            edited = replace(reading, definitions=reading.definitions | {word: Definition(parameters, changed)})
            found.append(Edit(rank, f"{description} in {word}", edited, edited.definition(word)))
    distinct = {text(edit.formula): edit for edit in sorted(found, key=lambda edit: -edit.rank)}
    return sorted(distinct.values(), key=lambda edit: edit.rank)


def _printed_side(relation: Node) -> int:
    """The right, unless it alone is computed from densities."""

    def computed(side: Node) -> bool:
        inner = (part for arg in side.args for part in arg.walk())
        return any(part.text in (*_COMPUTED, "log_evidence") for part in side.walk()) or any(map(_is_named, inner))

    if relation.op == "~":
        return 1
    return 0 if computed(relation.args[1]) and not computed(relation.args[0]) else 1


def _relations(node: Node) -> list[Node]:
    return [part for part in node.conjuncts() if part.op in (*COMPARISONS, "∝", "~")]


def _definitions_used(reading: ParsedClaim) -> list[str]:
    """Not those of the model: a repair leaves the question as it was asked."""

    def reached(trees: list[Node]) -> list[str]:
        words: list[str] = []
        for tree in trees:
            for part in tree.walk():
                if part.text in reading.definitions and part.text not in words:
                    words.append(part.text)
                    trees.append(reading.definitions[part.text].body)
        return words

    relations = _relations(reading.holds)
    asked = reached([*reading.lines, *(part.args[1 - _printed_side(part)] for part in relations)])
    return [word for word in reached([part.args[_printed_side(part)] for part in relations]) if word not in asked]


def _relation_edits(node: Node, symbols: list[str]) -> Iterator[tuple[int, str, Node]]:
    if node.op == "and":
        for position, arg in enumerate(node.args):
            for rank, description, changed in _relation_edits(arg, symbols):
                yield rank, description, node.with_arg(position, changed)
    elif _relations(node):
        for op in _RELATIONS.get(node.op, ()):
            yield 0, f"{op} for {node.op}", replace(node, op=op)
        if node.op in ("==", "=") and node.args[1].op == "number" and "." in node.args[1].text:
            yield 0, "~= for ==, since the number is rounded", replace(node, op="~=")
        if node.op in ("==", "="):
            yield 5, "∝ for ==", replace(node, op="∝")
        position = _printed_side(node)
        for rank, description, changed in _anywhere(node.args[position], symbols):
            yield rank, description, node.with_arg(position, changed)


def _anywhere(node: Node, symbols: list[str], whole: bool = True) -> Iterator[tuple[int, str, Node]]:
    """`whole`: the node is a side, an argument or a bracket, and not just a term or a factor."""
    if _is_named(node):
        yield from _of_distribution(node)
    elif not node.keyword and node.op not in (*_BINDING, "tuple", "list"):
        for rank, changed in _of_value(node, symbols, whole):
            yield rank, f"{text(changed)} for {text(node)}", changed
    for position, arg in enumerate(node.args):
        if (position == 0 and (node.keyword or node.op in ("~", "in", "->"))) or node.text in CONDITIONALS:
            continue
        for rank, description, changed in _anywhere(arg, symbols, node.op not in _FLIPS or arg.op in ("+", "-")):
            yield rank, description, node.with_arg(position, changed)


def _is_named(node: Node) -> bool:
    """Whether it makes a distribution of the catalogue, as F(df1=2, df2=3) does and a claim's own F(t) does not."""
    return node.op == "call" and node.text in families() and any(arg.keyword for arg in node.args)


def _of_distribution(node: Node) -> Iterator[tuple[int, str, Node]]:
    family = families()[node.text]
    for position, arg in enumerate(node.args):
        for p in family.parameters.values():
            for other in p.names if arg.keyword in p.names else ():
                if other != arg.keyword:
                    yield 0, f"{other} for {arg.keyword}", node.with_arg(position, arg.with_arg(0, name(other)))
        for later, partner in enumerate(node.args[position + 1 :], position + 1):
            swapped = node.with_arg(position, arg.with_arg(1, partner.args[1]))
            yield (
                2,
                f"exchange {arg.keyword} and {partner.keyword}",
                swapped.with_arg(later, partner.with_arg(1, arg.args[1])),
            )
    if node.text in _CONFUSED:
        yield 1, f"{_CONFUSED[node.text]} for {node.text}", replace(node, text=_CONFUSED[node.text])


def _of_value(node: Node, symbols: list[str], whole: bool) -> Iterator[tuple[int, Node]]:
    def made(op: str, *args: Node) -> Node:
        return Node(op, args, span=node.span)

    if node.op in _FLIPS:
        yield 1, replace(node, op=_FLIPS[node.op])
        yield 2, node.args[0]
        if node.op != "-":
            yield 2, node.args[1]
        yield 2, made("-" if node.op == "+" else node.op, *node.args[::-1])
    if node.op in ("neg", "'", "^") or (node.op == "call" and node.text in ("inv", "sqrt", "log", "exp") and node.args):
        yield 1, node.args[0]
    if node.op == "call" and node.text in _CONFUSED:
        yield 2, replace(node, text=_CONFUSED[node.text])
    if node.op == "number":
        if node.text.isdigit() and len(node.text) < 4:
            yield from ((2, number(int(node.text) + step)) for step in (1, -1) if int(node.text) + step > 0)
        yield 3, made("/", node, _TWO)
        if node == _ONE and "n" in symbols:
            yield 3, name("n")
        return
    if node.op == "name":
        yield from ((4, name(other)) for other in symbols if other != node.text and node.text in symbols)
        yield 4, made("'", node)
    if whole or node.op in ("name", "call"):
        rank = 2 if whole or node.text == "n" else 3
        yield from ((rank, made(op, node, _ONE)) for op in "-+")
        yield from (
            (rank, changed) for changed in (made("/", node, _TWO), made("*", _TWO, node), made("/", _ONE, node))
        )
        yield from ((rank + 1, changed) for changed in (call("inv", node), call("sqrt", node), made("^", node, _TWO)))
        yield rank + 1, made("-", _ONE, node)
    if whole:
        yield 2, made("neg", node)
        yield from ((4, made(op, node, made("/", _ONE, _TWO))) for op in "-+")
    elif node.op not in ("name", "call"):
        yield from ((3, changed) for changed in (made("/", node, _TWO), made("*", _TWO, node)))
