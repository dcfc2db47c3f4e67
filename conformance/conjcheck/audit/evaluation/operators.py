"""What each operator does to values, with brackets, indices and conditions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from flint import arb, fmpq

from conjcheck.audit import values
from conjcheck.audit.evaluation.functions import FUNCTIONS
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import Code, Env, Rows, Transposed, axes, describe, entries, entrywise, whole
from conjref.arithmetic import Extended, Number, fn
from conjref.symbolic.algebra import Branch, add, branch, factors_of, multiply
from conjref.symbolic.functions import is_whole
from conjref.symbolic.nodes import Node
from conjref.symbolic.numbers import ONE, ZERO, as_whole
from conjref.symbolic.work import spend

# The signs of left minus right at which each comparison is true.
SIGNS = {"==": (0,), "=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def _compare(op: str, a: Number, b: Number) -> Number:
    gap = ZERO if a is b and type(a) is Extended else values.subtract(a, b)
    if op in ("==", "=", "!=") and isinstance(gap, arb) and fn.is_zero(values.finite(gap)):
        gap = ZERO
    return branch(gap, *(ONE if sign in SIGNS[op] else ZERO for sign in (-1, 0, 1)))


def truth(value: Any) -> bool:
    """A condition on a vector or on data is met when every entry meets it."""
    return all(entry != 0 for entry in entries(value))


def _indicator(x: Number) -> Number:
    if not isinstance(x, Node):
        return fmpq(int(x != 0))
    return x if is_whole(x) and x.range.low >= 0 and x.range.high <= 1 else branch(x, ONE, ZERO, ONE)


def _negation(x: Number) -> Number:
    """A sum of disjoint cases, never a difference, so that a tiny probability keeps its digits."""
    factors = factors_of(x := _indicator(x))[1]
    if not factors or not all(
        type(base) is Branch and set(map(as_whole, base.args[1:])) <= {0, 1} for base, _ in factors
    ):
        return branch(x, ZERO, ONE, ZERO)
    parts = [base for base, _ in factors]
    return add(multiply([*parts[:k], branch(p.args[0], *(1 - v for v in p.args[1:]))]) for k, p in enumerate(parts))


def _both(a: Number, b: Number) -> Number:
    return _indicator(a) * _indicator(b)


def _either(a: Number, b: Number) -> Number:
    if isinstance(a, Node):
        return branch(a, ONE, _indicator(b), ONE)
    return ONE if a != 0 else _indicator(b)


def connect(needs_all: bool, parts: list[Code], env: Env) -> Any:
    """`and` or `or`, entry by entry. Once a number settles it, the later parts need not have values."""
    result = ONE if needs_all else ZERO
    for part in parts:
        result = entrywise(_both if needs_all else _either, result, part(env))
        if axes(result) == 0 and result == (0 if needs_all else 1):
            break
    return result


def chosen(test: Number, first: Number, second: Number) -> Number:
    """The first where the test is met, and the second elsewhere."""
    if type(test) is Branch and not any(isinstance(value, Node) for value in test.args[1:]):
        return branch(test.args[0], *(second if value == 0 else first for value in test.args[1:]))
    return branch(test, first, second, first) if isinstance(test, Node) else second if fn.is_zero(test) else first


def listed(*parts: Any) -> Any:
    """A vector of numbers, a matrix of rows, a matrix of blocks, or data that are matrices."""
    kinds = {describe(part) for part in parts}
    if kinds <= {"a number"} or (len(kinds) == 1 and axes(parts[0]) == 1):
        return np.array(parts, dtype=object)
    if kinds == {"a distribution"}:
        return parts
    if all(axes(part) == 2 for part in parts):
        return Rows(parts)
    if all(type(part) is Rows for part in parts):
        spend(sum(len(entries(part)) for part in parts))
        try:
            return np.block([list(part) for part in parts])
        except ValueError:
            raise Malformed("these blocks do not fit together", "check the shapes and transposes") from None
    raise Malformed(f"a list cannot mix {' and '.join(sorted(kinds))}", "join vectors with concat(u, v)")


def index(value: Any, *places: Any) -> Any:
    """Entries count from 1. A range includes both its ends."""
    if type(value) is Transposed:
        value = value.vector
    if isinstance(value, Rows | tuple):
        picked = value[_place(places[0], len(value))]
        if type(places[0]) is tuple and type(value) is Rows:
            picked = Rows(picked)
        return index(picked, *places[1:]) if len(places) > 1 else picked
    if len(places) > (axes(value) or 0):
        wanted = "an index" if len(places) == 1 else f"{len(places)} indices"
        raise Malformed(f"{describe(value)} cannot take {wanted}", 'declare a vector as "vector(d)"')
    return value[tuple(map(_place, places, value.shape))]


def _place(place: Any, length: int) -> Any:
    if type(place) is tuple and len(place) == 2:
        first, last = (whole(end, "an index") for end in place)
        return slice(0, 0) if last < first else slice(_place(first, length), _place(last, length) + 1)
    if not 1 <= (found := whole(place, "an index")) <= length:
        raise Malformed(f"the index {values.shown(place, 6)} is outside 1..{length}", "entries count from 1")
    return found - 1


OPERATORS: dict[str, Callable[..., Any]] = {
    "+": values.add,
    "-": values.subtract,
    "*": values.multiply,
    "@": values.contract,
    "/": values.divide,
    "^": values.power,
    "neg": values.negate,
    "'": values.transpose,
    "!": FUNCTIONS["factorial"][2],
    "not": partial(entrywise, _negation),
    "list": listed,
    "tuple": lambda *parts: parts,
    **{op: partial(entrywise, partial(_compare, op), matrices=True) for op in SIGNS},
}
