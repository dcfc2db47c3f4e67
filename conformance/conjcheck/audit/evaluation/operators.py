"""What each operator does to values, with brackets, indices and conditions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq

from conjcheck.audit import values
from conjcheck.audit.context import side, spend, trace
from conjcheck.audit.evaluation.functions import FUNCTIONS
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import ONE, ZERO, Code, Env, Rows, Transposed, axes, describe, entries, entrywise, whole
from conjref.arithmetic import Extended, Number, fn

# The signs of left minus right at which each comparison is true.
SIGNS = {"==": (0,), "=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def _compare(op: str, a: Number, b: Number) -> Number:
    gap = ZERO if a is b and type(a) is Extended else a - b
    tied = type(gap) is not Extended and not trace.integrating and fn.is_zero(values.finite(gap))
    return ONE if side(ZERO if tied and op in ("==", "=", "!=") else gap, op) in SIGNS[op] else ZERO


def truth(value: Any) -> bool:
    """A condition on a vector or on data is met when every entry meets it."""
    return all(entry != 0 for entry in entries(value))


def connect(needs_all: bool, parts: list[Code], env: Env) -> Any:
    """`and` or `or`, entry by entry. Once a number settles it, the later parts need not have values."""
    result = ONE if needs_all else ZERO
    for part in parts:
        result = entrywise(lambda a, b: fmpq((all if needs_all else any)((a != 0, b != 0))), result, part(env))
        if axes(result) == 0 and (result != 0) != needs_all:
            break
    return result


def listed(*parts: Any) -> Any:
    """A vector of numbers, a matrix of rows, a matrix of blocks, or data that are matrices."""
    kinds = {describe(part) for part in parts}
    if kinds <= {"a number"} or (len(kinds) == 1 and axes(parts[0]) == 1):
        return np.array(parts, dtype=object)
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
    "not": partial(entrywise, lambda a: fmpq(a == 0)),
    "list": listed,
    "tuple": lambda *parts: parts,
    **{op: partial(entrywise, partial(_compare, op), matrices=True) for op in SIGNS},
}
