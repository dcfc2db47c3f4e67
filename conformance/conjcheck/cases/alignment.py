"""Lining an implementation's result up with the expected value, entry by entry."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from conjcheck.cases.case import Tree, flat
from conjcheck.cases.tangents import projected
from conjcheck.cases.views import record_of
from conjref.model.parameters import Parameter, Record
from conjref.operations import Operation
from conjref.quantities.differentiating import POINT

_MAX_DEPTH = 8


class Malformed(Exception):
    """A result lacks a name, has the wrong shape or is not made of numbers."""


def lined_up(op: Operation, expected: Tree, result: Any) -> dict[str, list[float]]:
    """The result's entries under each name that it gives, or under "" if it is not a mapping of parameters."""
    record = named_by(op)
    if record is None:
        return {"": _entries("the result", expected, result)}
    wanted = [p for p in record.parameters.values() if p.name in expected]
    if hasattr(result, "_asdict"):
        result = result._asdict()
    if not isinstance(result, Mapping):
        raise Malformed(f"the result must be a mapping with the names {_needs(wanted)}, got {_described(result)}")
    found = {}
    for p in wanted:
        names = [name for name in p.names if name in result]
        if not names and p.default is None and not p.optional:
            has = ", ".join(map(str, result)) or "no names"
            raise Malformed(f"the result lacks {' or '.join(p.names)}: it has {has}, and needs {_needs(wanted)}")
        for name in names:
            if name in expected:
                found[name] = _entries(name, expected[name], result[name])
    if op.gradient_of and POINT in result and POINT in expected:
        found[POINT] = _entries(POINT, expected[POINT], result[POINT])
    # Under another name than the one that a case gives, there may be no value to compare with.
    unjudged = found if op.gradient_of else _derived(record)
    found = {name: entries for name, entries in found.items() if name not in unjudged or _is_finite(expected[name])}
    return projected(op, expected, found) if op.gradient_of else found


def named_by(op: Operation) -> type[Record] | None:
    """What declares the names of a result that is a mapping."""
    return record_of(op, op.quantity.gradient_in) if op.quantity and op.gradient_of else op.returns


def _needs(wanted: list[Parameter]) -> str:
    return ", ".join("|".join(p.names) for p in wanted if not p.optional)


def _derived(record: type[Record]) -> list[str]:
    return [name for p in record.parameters.values() for name in p.derived]


def _is_finite(tree: Tree) -> bool:
    return all(map(math.isfinite, flat(tree)))


def in_arrays(op: Operation, expected: Tree, result: Any) -> dict[str, Any]:
    """The same, as arrays of the expected value's shapes. It suits a result whose parts are each rectangular."""
    parts = expected if named_by(op) else {"": expected}
    return {
        name: np.reshape(entries, np.shape(parts[name])) for name, entries in lined_up(op, expected, result).items()
    }


def label(name: str, tree: Tree, position: int) -> str:
    """Such as `scale[0][1]`, for a position among a tree's leaves."""
    while isinstance(tree, list):
        for index, branch in enumerate(tree):
            if position < (size := len(flat(branch))):
                name, tree = f"{name}[{index}]", branch
                break
            position -= size
    return name


def _entries(what: str, expected: Tree, result: Any) -> list[float]:
    if isinstance(result, float) and type(expected) is float:
        return [float(result)]
    if isinstance(result, np.ndarray) and result.dtype == float and _has_shape(expected, result.shape):
        return result.ravel().tolist()
    numbers = _numbers(what, result, 0)
    if _outline(numbers) != _outline(expected):
        raise Malformed(f"{what} must be {_shape(expected)}, got {_shape(numbers)}")
    return flat(numbers)


def _has_shape(tree: Tree, shape: tuple[int, ...]) -> bool:
    if not (isinstance(tree, list) and shape and len(tree) == shape[0]):
        return False
    return all(_has_shape(branch, shape[1:]) for branch in tree) if shape[1:] else list not in map(type, tree)


def _numbers(what: str, value: Any, depth: int) -> Tree:
    if type(value) is float:
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple) and depth < _MAX_DEPTH:
        return [_numbers(what, entry, depth + 1) for entry in value]
    try:
        if not isinstance(value, str | bytes):
            return float(value)
    except OverflowError:
        return float("inf") if value > 0 else float("-inf")
    except (TypeError, ValueError):
        pass
    raise Malformed(f"{what} must be made of real numbers, got {_described(value)}")


def _outline(tree: Tree) -> Any:
    """The shape without axes of length 1, which libraries add and drop freely."""
    if not isinstance(tree, list):
        return None
    return _outline(tree[0]) if len(tree) == 1 else [_outline(branch) for branch in tree]


def _shape(tree: Tree) -> str:
    sizes = []
    while isinstance(tree, list):
        if any(_outline(branch) != _outline(tree[0]) for branch in tree):
            return f"a tuple ({'; '.join(map(_shape, tree[:4]))})"
        sizes.append(len(tree))
        tree = tree[0] if tree else None
    return f"an array of shape {tuple(sizes)}" if sizes else "a number"


def _described(value: Any) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"
