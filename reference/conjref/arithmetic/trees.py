"""Values of any shape: a number, or arrays, tuples, lists and mappings of values."""

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, fmpq

from conjref.arithmetic.context import fn
from conjref.arithmetic.exact import Number, object_array


def map_numbers(change: Callable[[Number], Any], tree: Any) -> Any:
    """The same shape with every number changed. An object takes part by having a `map_numbers` method."""
    kind = type(tree)
    if kind is fmpq or kind is arb:
        return change(tree)
    if kind is np.ndarray:
        return object_array(map(change, tree.flat), tree.shape)
    if kind is dict:
        return {name: map_numbers(change, value) for name, value in tree.items()}
    if kind is tuple or kind is list:
        return kind([map_numbers(change, value) for value in tree])
    if hasattr(kind, "map_numbers"):
        return tree.map_numbers(change)
    return tree if tree is None or kind is str else change(tree)


def numbers_in(tree: Any) -> list[Number]:
    """Every number, in order; matrices row by row."""
    found: list[Number] = []
    map_numbers(found.append, tree)
    return found


def lift(tree: Any) -> Any:
    """Exact values as numbers of the running arithmetic."""
    return map_numbers(fn.number, tree)


def plain(tree: Any) -> Any:
    """Arrays and tuples as nested lists."""
    if isinstance(tree, dict):
        return {name: plain(value) for name, value in tree.items()}
    if isinstance(tree, np.ndarray):
        return tree.tolist()
    return [plain(value) for value in tree] if isinstance(tree, tuple | list) else tree
