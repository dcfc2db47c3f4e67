"""Turning a case's inputs into the arguments that an adapter's functions name."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal, TypeAlias

import numpy as np

from conjcheck.cases.case import Plain, count_of
from conjcheck.cases.variants import RECORDS
from conjcheck.cases.views import all_names, eta_of, record_of, stats_of
from conjcheck.harness.adapter.capabilities import Offer, Wants
from conjcheck.harness.transport.messages import Parameters, Request
from conjref.arithmetic import RationalBalls, to_float, working
from conjref.inputs.reading import READING_BITS, read_inputs, read_pair_inputs
from conjref.inputs.records import FixedInputs
from conjref.model import Product
from conjref.operations import Operation

# How the same values are typed. Plainly, counts are ints and all else is floats: Python's alone, NumPy's in arrays.
Style: TypeAlias = Literal["plain", "lists", "Python ints", "NumPy ints", "NumPy floats", "floats"]

_CONTROLS = ("size", "seed")
CONVERTED: dict[tuple[Any, str], dict[str, Any]] = {}
_KEPT = 2_000
_COMPOUND: dict[Operation, bool] = {}


def request_for(
    offer: Offer, inputs: Plain, style: Style = "plain", *, steps: Sequence[Plain] = (), **flags: bool
) -> Request:
    """`steps` are the inputs of each update of the library's own object, if it is not to get all the data at once."""
    sent = arguments(offer, offer.wants, inputs, style)
    if offer.start is None or offer.update is None:
        return Request(offer.op.id, sent, offer.frozen, None, (), **flags)
    if not steps and count_of(inputs.get("data", ())):
        steps = [inputs]
    start = arguments(offer, offer.start, steps[0] if steps and not offer.op.of_pair else inputs, style)
    updates = tuple(arguments(offer, offer.update, step, style) for step in steps)
    return Request(offer.op.id, sent, offer.frozen, start, updates, **flags)


def arguments(offer: Offer, wants: Wants, inputs: Plain, style: Style = "plain") -> dict[str, Any]:
    op, sent = offer.op, {}
    for name in wants.names:
        if name == "model" or (name in op.optional_inputs and name not in inputs and name in wants.optional):
            continue
        value = _value(op, inputs, name)
        sent[name] = value if name in _CONTROLS else _typed(value, offer.dtype, style)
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
    if name == "stats":
        return stats_of(op, inputs)
    if name == "eta" and name not in inputs:
        return _posterior_eta(op, inputs) if op.of_pair else eta_of(op, inputs)
    if name == "x" and is_compound(op, inputs):
        return tuple(inputs[name])
    if name in op.own_inputs and name != "new":
        return inputs[name]
    return _column(op, inputs, name)


def _record(op: Operation, inputs: Plain, name: str) -> dict[str, Any]:
    """A subject's operations share their parameters, and exact conversions between names are costly."""
    key = (record_of(op, name), repr(inputs.get(name)))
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
        block = np.array(rows["block"])
        return np.tile(block, (rows["repeat"],) + (1,) * (block.ndim - 1))
    if rows:
        return rows
    if name == "weights":
        return np.ones(n)
    if name in op.subject.covariates():
        field = op.subject.covariates()[name]
        known = np.array(all_names(op, inputs, "known")[field])
        return np.full((n, *known.shape), known)
    read = read_pair_inputs(op, inputs)
    with working(READING_BITS, RationalBalls):
        discrete = read.known.outcomes(read.prior).discrete
    return np.empty((0, *read.data.shape), np.int64 if discrete else np.float64)


def _typed(value: Any, dtype: str, style: Style) -> Any:
    if isinstance(value, dict):
        return Parameters({name: _typed(entry, dtype, style) for name, entry in value.items()})
    if isinstance(value, tuple):
        return tuple(_typed(entry, dtype, style) for entry in value)
    if isinstance(value, list | np.ndarray):
        array = np.asarray(value)
        if style == "NumPy ints" and _is_whole(array):
            return array.astype(np.int64)
        array = array.astype(np.int64 if array.dtype.kind == "i" and style != "floats" else dtype)
        return array.tolist() if style == "lists" else array
    if style == "plain" or style == "lists":
        return value
    if style == "floats":
        return float(value)
    if style == "NumPy floats":
        return np.dtype(dtype).type(value) if isinstance(value, float) else value
    return value if not _is_whole(value) else int(value) if style == "Python ints" else np.int64(value)


def _is_whole(value: Any) -> bool:
    return bool(np.all((np.floor(value) == value) & (np.abs(value) < 2**53)))
