"""Reducing whatever a library returns to floats, arrays of floats, and lists and mappings of those."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from conjcheck.harness.messages import Parameters

_MAX_DEPTH = 8


class Malformed(Exception):
    """A result that is not made of numbers, or not of the right names and shapes."""


def reduced(value: Any, depth: int = 0) -> Any:
    if type(value) is float:
        return value
    if depth > _MAX_DEPTH:
        raise Malformed(f"the result is nested more than {_MAX_DEPTH} deep")
    if isinstance(value, float | int):
        return _float(value)
    if isinstance(value, SimpleNamespace | Parameters) or is_dataclass(value):
        value = {name: getattr(value, name) for name in getattr(value, "__dataclass_fields__", None) or vars(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif hasattr(value, "to_dict") and all(isinstance(label, str) for label in getattr(value, "index", [0])):
        value = value.to_dict()
    if isinstance(value, Mapping):
        entries = {}
        for name, entry in value.items():
            with suppress(Malformed):  # a label beside the parameters does no harm, and a missing one is found later
                entries[str(name)] = reduced(entry, depth + 1)
        return entries
    if isinstance(value, list | tuple):
        return [reduced(entry, depth + 1) for entry in value]
    if hasattr(value, "detach"):
        value = value.detach().cpu()
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            return reduced(array.tolist(), depth + 1)
        return array.astype(np.float64) if array.ndim else float(array)
    if isinstance(value, complex):
        return value.real if value.imag == 0 else math.nan
    if hasattr(value, "__float__"):
        return _float(value)
    raise Malformed(f"the result must be made of numbers, but has {'None' if value is None else type(value).__name__}")


def _float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf
