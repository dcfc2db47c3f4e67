"""Inputs and results as strict JSON, and as Python to paste into a bug report."""

import math
from typing import Any

import numpy as np

from conjcheck.harness.messages import Parameters

_LONGEST = 200  # entries of a result that are kept
_WRITTEN_OUT = 20  # rows, up to which data is never shown as a repeated block
_LEAST_REPEATS, _LONGEST_BLOCK = 4, 1_000


def jsonable(value: Any) -> Any:
    if isinstance(value, Parameters):
        value = vars(value)
    if isinstance(value, np.ndarray | np.generic):
        finite = np.isfinite(value).all()
        return value.tolist() if finite else jsonable(value.tolist())
    if isinstance(value, dict):
        return {name: jsonable(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(entry) for entry in value]
    return repr(value) if isinstance(value, float) and not math.isfinite(value) else value


def abridged(value: Any) -> Any:
    """A library's result as JSON, or None if it is too long to keep."""
    plain = jsonable(value)
    return plain if str(plain).count(",") < _LONGEST else None


def as_python(inputs: dict[str, Any]) -> str:
    """One assignment for each input, in the types that were sent."""
    lines = [f"{name} = {_source(value)}" for name, value in inputs.items()]
    imports = {"SimpleNamespace(": "from types import SimpleNamespace", "np.": "import numpy as np"}
    return "\n".join([line for mark, line in imports.items() if any(mark in text for text in lines)] + lines)


def _source(value: Any) -> str:
    if isinstance(value, Parameters):
        return f"SimpleNamespace({', '.join(f'{name}={_source(entry)}' for name, entry in vars(value).items())})"
    if isinstance(value, np.ndarray):
        kind = "" if value.dtype in (np.float64, np.int64) and value.size else f", dtype=np.{value.dtype}"
        if not value.size:
            return f"np.empty({value.shape}{kind})"
        if (period := _period(value)) < len(value):
            return f"np.tile({_source(value[:period])}, {(len(value) // period,) + (1,) * (value.ndim - 1)})"
        return f"np.array({_source(value.tolist())}{kind})"
    if isinstance(value, np.generic):
        return f"np.{value.dtype}({_source(value.item())})"
    if isinstance(value, list | tuple):
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(_source, value)))
    return f'float("{value}")' if isinstance(value, float) and not math.isfinite(value) else repr(value)


def _period(rows: np.ndarray) -> int:
    """The length of the block that long data repeats."""
    if len(rows) <= _WRITTEN_OUT:
        return len(rows)
    lengths = (k for k in range(1, min(len(rows) // _LEAST_REPEATS, _LONGEST_BLOCK)) if len(rows) % k == 0)
    return next((k for k in lengths if np.array_equal(rows[k:], rows[:-k])), len(rows))
