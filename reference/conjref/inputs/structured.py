"""Reading a structured model's inputs, and drawing them for one of its scenarios."""

from collections.abc import Collection, Mapping
from math import prod
from typing import Any

import numpy as np

from conjref.arithmetic import map_numbers, show, to_float
from conjref.domains import FLAG, REAL, Domain, Vector, innermost
from conjref.errors import InputError
from conjref.inputs.records import StructuredInputs
from conjref.inputs.sequences import Entries, Sheet
from conjref.model import Data
from conjref.model.parameters import draw_parameters, naming
from conjref.model.structured import Given, Scenario, Structured
from conjref.numerics.drawing import Source, draw


def read_structured(model: type[Structured], given: Mapping[str, Any], dims: dict[str, int]) -> StructuredInputs:
    with naming("prior"):
        prior = model.prior.read(given["prior"], dims) if model.prior else None
    with naming("known"):
        known = model.read(given.get("known", {}), dims)
    n = len(Entries.of("data", given.get("data", ())))
    if n > model.most_observations:
        raise InputError(f"data: {n:,} observations are past {model.id}'s limit of {model.most_observations:,}")
    columns = {}
    for name, column in model.columns.items():
        if name in given or not column.otherwise:
            entries = Entries.of(name, given.get(name, ()))
            if len(entries) != column.length(n):
                per = "each step between two observations" if column.between else "each observation"
                raise InputError(f"{name} has {len(entries):,} entries; it needs {column.length(n):,}, one for {per}")
            if name == "data" and model.mask in given:
                entries = _zero_where_missing(entries, Entries.of(model.mask, given[model.mask]), dims)
            columns[name] = read_column(entries, column.entry, dims)
    inputs = StructuredInputs(prior, known, columns)
    known.check_data(inputs)
    return inputs


def _zero_where_missing(data: Entries, mask: Entries, dims: dict[str, int]) -> Entries:
    """The row of a missing observation is never used, so it may hold NaN, which becomes zero."""
    if isinstance(data.values, Sheet) or len(mask.values) != len(data.values):
        return data
    flags = read_column(mask, FLAG, dims).block
    rows = [row if flag else _without_nan(row) for row, flag in zip(data.values, flags, strict=True)]
    return Entries(data.name, rows, data.repeat)


def _without_nan(row: Any) -> Any:
    if isinstance(row, list | tuple | np.ndarray):
        return list(map(_without_nan, row))
    return 0 if str(row).lower() == "nan" else row


def read_column(entries: Entries, domain: Domain, dims: dict[str, int]) -> Data:
    """Exact, valid entries. A vector of one number may be given as that number."""
    if isinstance(domain, Vector) and not isinstance(entries.values, Sheet) and not entries.width():
        entries = Entries(entries.name, [[x] for x in entries.values], entries.repeat)
    block = list(entries.read(domain, dims))
    for row, value in enumerate(block):
        if not domain.contains(value):
            raise InputError(f"{entries.place(row)} must be {domain}, got {show(value)}")
    return Data(
        block,
        tuple(dims.get(size, 1) if isinstance(size, str) else size for size in domain.shape),
        repeat=entries.repeat,
    )


def draw_declared(
    model: type[Structured], source: Source, sizes: dict[str, int], n: int, optional: Collection[str]
) -> Given:
    """The prior, what is known and the columns, each from its domain alone. A model's `draw` starts from these."""
    groups = {"prior": model.prior, "known": model}
    given: Given = {
        group: {name: in_floats(value) for name, value in draw_parameters(record.parameters, source, sizes).items()}
        for group, record in groups.items()
        if record
    }
    for name, column in model.columns.items():
        if name in optional or not column.otherwise:
            given[name] = draw_rows(column.entry, column.length(n), source, sizes)
    return given


def draw_rows(domain: Domain, count: int, source: Source, sizes: dict[str, int]) -> Any:
    """Real entries are drawn as the floats that they are, which is several times as quick."""
    if count and innermost(domain) == REAL:
        shape = [sizes.get(size) or sizes.setdefault(size, source.dimension(size)) for size in map(str, domain.shape)]
        return np.reshape([source.rounded(source.real()) for _ in range(count * prod(shape))], (count, *shape))
    rows = [in_floats(draw(domain, source, sizes)) for _ in range(count)]
    return np.array(rows) if rows else np.empty((0, *(sizes.get(str(size), 1) for size in domain.shape)))


def in_floats(value: Any) -> Any:
    return np.array(map_numbers(to_float, value), dtype=float)


def draw_scenario(model: type[Structured], scenario: Scenario, source: Source) -> Given:
    """The inputs of all the model's operations, as lists of numbers that the source's type holds exactly."""
    given = model.draw(source, dict(scenario.sizes), scenario.n, scenario.optional)
    if scenario.edit:
        scenario.edit(given, source)
    given = in_lists(given, single=source.regime.single)
    if scenario.repeat > 1:
        given |= {name: {"block": given[name], "repeat": scenario.repeat} for name in model.columns if name in given}
    return given


def in_lists(value: Any, *, single: bool = False) -> Any:
    """Arrays as nested lists, rounded to float32 if they are to be `single`."""
    if isinstance(value, dict):
        return {name: in_lists(entry, single=single) for name, entry in value.items()}
    array = np.asarray(value)
    return (array.astype(np.float32) if single and array.dtype.kind == "f" else array).tolist()
