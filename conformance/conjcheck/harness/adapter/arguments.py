"""Turning a case's inputs into the arguments that an adapter's functions name."""

import pickle
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal, TypeAlias

import numpy as np

from conjcheck.cases.accepts.declaration import LENGTH
from conjcheck.cases.case import Plain, count_of
from conjcheck.cases.variants import RECORDS, dimensions_of, sizes_of
from conjcheck.cases.views import all_names, eta_of, implied_entry, record_of, stats_of
from conjcheck.harness.adapter.capabilities import Capability, NamedInputs
from conjcheck.harness.messages import Parameters, Repeated, Request
from conjref.arithmetic import RationalBalls, to_float, working
from conjref.inputs.records import READING_BITS, FixedInputs
from conjref.model import Product
from conjref.operations import Operation
from conjref.quantities.inputs import Observations, Other, Point, Rivals, Setting
from conjref.reading import read_inputs, read_pair_inputs

# How the same values are typed. Plainly, counts are ints and all else is floats: Python's alone, NumPy's in arrays.
# "packed" reaches the library as "plain" does, but long data stays a Repeated until then.
Style: TypeAlias = Literal["plain", "packed", "lists", "Python ints", "NumPy ints", "NumPy floats", "floats"]

_PYTHON_NUMBERS = ("plain", "packed", "lists")

CONVERTED: dict[tuple[Any, bytes], dict[str, Any]] = {}
_KEPT = 2_000  # entries of CONVERTED, which holds records of arrays under all their names
_COMPOUND: dict[Operation, bool] = {}


def request_for(
    capability: Capability,
    inputs: Plain,
    style: Style = "plain",
    *,
    steps: Sequence[Plain] = (),
    twice: bool = False,
    watch: bool = False,
) -> Request:
    """`steps` are the inputs of each update of the library's own object, if it is not to get all the data at once."""
    sent = arguments(capability, capability.inputs, inputs, style)
    op = capability.op
    request = Request(op.id, sent, twice=twice, watch=watch)
    if capability.frozen:
        request = request._replace(
            frozen=True, own=op.own_inputs, other=next(iter([*op.takes(Other), *op.takes(Rivals)]), "")
        )
    if capability.start is None or capability.update is None:
        return request
    if not steps and count_of(inputs.get("data", ())):
        steps = [inputs]
    start = arguments(capability, capability.start, steps[0] if steps and not op.has_data else inputs, style)
    updates = tuple(arguments(capability, capability.update, step, style) for step in steps)
    return request._replace(start=start, updates=updates, cold=capability.accepts.size_bounds(LENGTH, {})[0] > 0)


def batch_request(capability: Capability, entries: Sequence[Plain], names: Sequence[str]) -> Request:
    """The named inputs of the entries stacked along axis 0, with the first entry's other inputs."""
    requests = [request_for(capability, inputs) for inputs in entries]

    def merged(sent: Sequence[dict[str, Any]]) -> dict[str, Any]:
        return {
            name: _stacked([one[name] for one in sent], capability.dtype) if name in names else value
            for name, value in sent[0].items()
        }

    return requests[0]._replace(
        inputs=merged([request.inputs for request in requests]),
        start=requests[0].start and merged([request.start or {} for request in requests]),
        updates=tuple(map(merged, zip(*(request.updates for request in requests), strict=True))),
        batch=len(entries),
    )


def _stacked(values: Sequence[Any], dtype: str) -> Any:
    if isinstance(values[0], Parameters):
        return Parameters({name: _stacked([value[name] for value in values], dtype) for name in values[0]})
    if isinstance(values[0], tuple):
        return tuple(_stacked(parts, dtype) for parts in zip(*values, strict=True))
    array = np.array(values)
    return array if array.dtype.kind == "i" else array.astype(dtype)


def arguments(capability: Capability, named: NamedInputs, inputs: Plain, style: Style = "plain") -> dict[str, Any]:
    op, sent = capability.op, {}
    settings = op.takes(Setting)
    for name in named.names:
        if name == "model" or (name in op.optional_inputs and name not in inputs and name in named.optional):
            continue
        value = _value(op, inputs, name)
        sent[name] = value if name in settings else _typed(value, capability.dtype, style)
    return sent


def is_compound(op: Operation, inputs: Plain) -> bool:
    """Whether a point of the operation's distribution is a tuple."""
    if op not in _COMPOUND:
        read = read_inputs(op, inputs)
        with working(READING_BITS, RationalBalls):
            _COMPOUND[op] = (
                op.family is not None
                and not isinstance(read, FixedInputs)
                and isinstance(read.points(op.stage), Product)
            )
    return _COMPOUND[op]


def _value(op: Operation, inputs: Plain, name: str) -> Any:
    if name == "known" and "params" in inputs:
        names = _fixed_names(op.subject)
        return {key: value for key, value in all_names(op, inputs, "params").items() if key in names}
    if name in RECORDS:
        return _record(op, inputs, name)
    if op.quantity and name == op.quantity.priors:
        return [_record(op, {"prior": prior}, "prior") for prior in inputs[name]]
    if name in op.takes(Rivals):
        return [_record(op, {name: entry}, name) for entry in inputs[name]]
    if name == "stats":
        return stats_of(op, inputs)
    if name == "eta" and name not in inputs:
        return _posterior_eta(op, inputs) if op.of_pair else eta_of(op, inputs)
    if name in op.takes(Point) and is_compound(op, inputs):
        return tuple(inputs[name])
    if name in op.own_inputs and name not in op.takes(Observations):
        return inputs[name]
    return _column(op, inputs, name)


def _record(op: Operation, inputs: Plain, name: str) -> dict[str, Any]:
    """A subject's operations share their parameters, and exact conversions of matrices are costly."""
    if not any(isinstance(value, list) for value in inputs.get(name, {}).values()):
        return all_names(op, inputs, name)
    key = (record_of(op, name), pickle.dumps(inputs.get(name)))
    if (found := CONVERTED.get(key)) is None:
        if len(CONVERTED) > _KEPT:
            CONVERTED.clear()
        found = CONVERTED[key] = all_names(op, inputs, name)
    return found


def _posterior_eta(op: Operation, inputs: Plain) -> list[float]:
    read = read_inputs(op, inputs)
    with working(READING_BITS, RationalBalls):
        posterior: Any = read.distribution(op.stage)
        return list(map(to_float, posterior.eta()))


@cache
def _fixed_names(family: Any) -> Iterable[str]:
    return {name for p in family.parameters.values() if p.fixed for name in p.names}


def _column(op: Operation, inputs: Plain, name: str) -> Any:
    """One entry for each observation."""
    rows, n = inputs.get(name), count_of(inputs["data"])
    if isinstance(rows, dict):
        return Repeated(np.array(rows["block"]), rows["repeat"])
    if rows:
        return rows
    if (entry := implied_entry(op, inputs, name)) is not None:
        length = op.subject.columns[name].length(n) if op.is_structured else n
        return np.full((length, *np.shape(entry)), entry)
    if op.is_structured:
        dims = dict.fromkeys(dimensions_of(op), 1) | sizes_of(op, inputs)
        return np.empty((0, *op.subject.columns[name].entry.sized(dims)))
    read = read_pair_inputs(op, inputs)
    with working(READING_BITS, RationalBalls):
        discrete = read.known.outcomes(read.prior).discrete
    return np.empty((0, *read.data.shape), np.int64 if discrete else np.float64)


def _typed(value: Any, dtype: str, style: Style) -> Any:
    if style in _PYTHON_NUMBERS and type(value) in (float, int):
        return value
    if isinstance(value, Repeated):
        if style == "packed":
            return Repeated(_typed(value.block, dtype, style), value.times)
        value = value.whole()
    if isinstance(value, dict):
        return Parameters({name: _typed(entry, dtype, style) for name, entry in value.items()})
    if isinstance(value, tuple):
        return tuple(_typed(entry, dtype, style) for entry in value)
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_typed(entry, dtype, style) for entry in value]
    if isinstance(value, list | np.ndarray):
        array = np.asarray(value)
        if array.dtype == bool:
            return array.tolist() if style == "lists" else array
        if style == "NumPy ints" and _is_whole(array):
            return array.astype(np.int64)
        array = array.astype(np.int64 if array.dtype.kind == "i" and style != "floats" else dtype)
        return array.tolist() if style == "lists" else array
    if style in _PYTHON_NUMBERS:
        return value
    if style == "floats":
        return float(value)
    if style == "NumPy floats":
        return np.dtype(dtype).type(value) if isinstance(value, float) else value
    if not _is_whole(value):
        return value
    return int(value) if style == "Python ints" else np.int64(value)


def _is_whole(value: Any) -> bool:
    return bool(np.all((np.floor(value) == value) & (np.abs(value) < 2**53)))
