"""The sets that a symbol can range over, as they are written in for_all, in an integral or for a density."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from conjcheck.audit.context import Invalid
from conjcheck.audit.evaluation.compiler import Compiler, Scope, located, require_arguments
from conjcheck.audit.limits import MAX_DIMENSION, MAX_LENGTH
from conjcheck.audit.syntax import Malformed, Node, call, name, nearest
from conjcheck.audit.values import Code, Env, has_variables, scalar, whole
from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Array
from conjref.model import REAL, Circle, Domain, Integers, Interval, Matrix, PositiveDefinite, Simplex, Vector
from conjref.symbolic.numbers import ONE, ZERO


@dataclass(frozen=True)
class Symmetric(Matrix):
    def contains(self, value: Array) -> bool:
        return bool((value == value.T).all())


_SCALARS: dict[str, Domain] = {
    "real": REAL,
    "positive": Interval(ZERO),
    "negative": Interval(None, ZERO),
    **dict.fromkeys(("non_negative", "nonnegative"), Interval(ZERO, closed_low=True)),
    "probability": Interval(ZERO, ONE),
    "correlation": Interval(-ONE, ONE),
    "angle": Circle(),
    "count": Integers(ZERO),
    **dict.fromkeys(("positive_count", "positive_integer", "dimension"), Integers(ONE)),
    "integer": Integers(None),
    "binary": Integers(ZERO, ONE),
}
_SYNONYMS = {
    **dict.fromkeys(("spd", "covariance", "positive_definite_matrix"), "positive_definite"),
    **{"positive_real": "positive", "real_matrix": "matrix", "natural": "count", "unit_interval": "probability"},
    **{"probability_vector": "simplex", "symmetric_matrix": "symmetric", "square_matrix": "square"},
}
SQUARE_SETS = ("square", "symmetric", "positive_definite")
_WORDS = (*_SCALARS, *SQUARE_SETS, "vector", "matrix", "simplex", "interval", "integers")
_TWO_ENDS = ("interval", "integers")


def normal_form(node: Node) -> Node:
    """One spelling for each set. A vector or matrix with no size given has the dimension d."""
    if node.op in ("..", "tuple") and len(node.args) == 2:
        return replace(call("interval", *node.args), span=node.span)
    if node.op == "list" and len(node.args) == 2:
        return node
    head = node.args[0] if node.op == "index" else node
    word = _SYNONYMS.get(head.text, head.text) if head.op in ("name", "call") else ""
    args = node.args[1:] if node.op == "index" else node.args
    if word.endswith("_vector") and word[:-7] in _SCALARS:
        word, args = word[:-7], args or (name("d"),)
    if (node.op == "index" and (word in _SCALARS or head.op == "call")) or (word in _SCALARS and args):
        entry = head if node.op == "index" else replace(name(word), span=node.span)
        word, args = "vector" if len(args) == 1 else "matrix", (*args, entry)
    if word not in _WORDS:
        hint = nearest(word, _WORDS) or 'write "real", "positive", "count", "interval(0, 2)", "vector(d)" or the like'
        raise Malformed("this is not a set that a symbol can range over", hint, node)
    if word in _SCALARS:
        return node
    if word == "matrix" and len(args) < 2:
        word = "square"
    node = replace(call(word, *(args or (name("d"),))), span=node.span)
    fewest = 2 if word in (*_TWO_ENDS, "matrix") else 1
    try:
        require_arguments(node, fewest, fewest + (word in ("vector", "matrix")))
    except Malformed as error:
        raise error.placed(node) from None
    return node if len(node.args) == fewest else node.with_arg(fewest, normal_form(node.args[fewest]))


def is_shaped(kind: Node) -> bool:
    return kind.op == "call" and kind.text not in _TWO_ENDS


def sizes_in(kind: Node) -> dict[str, bool]:
    """The names that give a set its size, each with whether it is the side of a square matrix."""
    if not is_shaped(kind):
        return {}
    count = 2 if kind.text == "matrix" else 1
    own = {part.text: kind.text in SQUARE_SETS for arg in kind.args[:count] for part in arg.walk() if part.op == "name"}
    return own | (sizes_in(kind.args[count]) if len(kind.args) > count else {})


def compile_kind(compiler: Compiler, kind: Node, scope: Scope) -> Code:
    """Code that gives the Domain, for a set in normal form."""
    if kind.op == "name":
        return lambda env: _SCALARS[kind.text]
    if kind.op == "list" or kind.text in _TWO_ENDS:
        low, high = (compiler.code(arg, scope) for arg in kind.args)
        return located(kind, lambda env: _between(kind.text, low(env), high(env)))
    count = 2 if kind.text == "matrix" else 1
    sizes = [compiler.code(arg, scope) for arg in kind.args[:count]]
    entry = compile_kind(compiler, kind.args[count], scope) if len(kind.args) > count else lambda env: REAL

    def domain(env: Env) -> Domain:
        lengths = [whole(size(env), "a size") for size in sizes]
        most = MAX_DIMENSION if kind.text in SQUARE_SETS else MAX_LENGTH
        if max(lengths) > most or (count == 2 and min(lengths) > MAX_DIMENSION):
            if all(arg.op == "number" for arg in kind.args[:count]):
                raise Malformed(f"this is past the limit of {MAX_LENGTH:,} entries or {MAX_DIMENSION} dimensions")
            raise Invalid("a size is past the limit")
        if min(lengths) < (2 if kind.text == "simplex" else 0 if kind.text == "vector" else 1):
            raise Invalid("a size is too small")
        if (part := entry(env)).shape:
            raise Malformed("the entries of a vector or matrix are numbers", 'write "matrix(n, d)" for n vectors')
        return _SHAPED[kind.text](lengths[0], Vector(lengths[-1], part))

    return located(kind, domain)


_SHAPED: dict[str, Callable[[int, Vector], Domain]] = {
    "vector": lambda size, row: row,
    "matrix": Matrix,
    "square": Matrix,
    "symmetric": Symmetric,
    "simplex": lambda size, row: Simplex(size),
    "positive_definite": lambda size, row: PositiveDefinite(size),
}


def _between(word: str, low: Any, high: Any) -> Domain:
    """With no word, the closed interval."""
    low, high = scalar(low, "an end"), scalar(high, "an end")
    moves = has_variables((low, high))
    if UNDEFINED in (low, high) or not (moves or (low <= high if word == "integers" else low < high)):
        raise Invalid("a set is empty")
    low, high = (None if end is INF or end is NEG_INF else end for end in (low, high))
    if word != "integers":
        return Interval(low, high, not word, not word)
    low, high = (end if end is None or has_variables(end) else fmpq(whole(end, "an end")) for end in (low, high))
    return Integers(low, high)
