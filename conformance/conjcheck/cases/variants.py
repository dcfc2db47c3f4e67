"""Finding one's way in a case's inputs, and making new inputs from old ones."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from conjcheck.cases.case import Plain, block_of, count_of
from conjcheck.cases.views import record_of
from conjref.domains import Domain
from conjref.errors import InputError, NotCertified
from conjref.model.parameters import Parameter
from conjref.operations import Operation
from conjref.quantities.inputs import ListOf, Rivals
from conjref.reading import read_inputs

InputPath: TypeAlias = tuple[str, ...]  # ("x",) or ("prior", "shape")

ARMS = "k"  # the size that counts a distribution and its list of rivals
RECORDS = ("prior", "known", "params", "other")  # the inputs that map parameters to their values


@cache
def records_of(op: Operation) -> dict[str, dict[str, Parameter]]:
    """The parameters of each of an operation's inputs that has any."""
    return {group: record_of(op, group).parameters for group in op.inputs if group in (*RECORDS, *op.takes(Rivals))}


@cache
def _sized_parameters(op: Operation) -> list[tuple[str, Parameter, Domain]]:
    """A dimension is read from the first parameter that has it. Own inputs follow the others' dimensions."""
    shared = {group: parameters for group, parameters in records_of(op).items() if group not in op.own_inputs}
    every = [(group, p) for group, parameters in shared.items() for p in parameters.values()]
    return [(group, p, p.domain) for group, p in every if isinstance(p.domain, Domain) and p.domain.shape]


def dimensions_of(op: Operation) -> list[str]:
    sizes = (size for _, _, domain in _sized_parameters(op) for size in domain.shape)
    of_columns = (size for domain in _column_domains(op).values() for size in domain.shape)
    return [size for size in dict.fromkeys([*sizes, *of_columns]) if isinstance(size, str)]


def _column_domains(op: Operation) -> dict[str, Domain]:
    """Of one entry of each input that a structured model needs, where it may have a dimension that no parameter has."""
    declared = op.subject.columns if op.is_structured else {}
    needed = {name: column.entry for name, column in declared.items() if name in op.inputs}
    return needed | {name: kind.entry for name, kind in op.takes(ListOf).items()}


def sizes_of(op: Operation, inputs: Plain) -> dict[str, int]:
    """Each dimension, and `n` if there is data."""
    sizes = {"n": count_of(inputs["data"])} if "data" in inputs else {}
    for name in inputs.keys() & op.takes(Rivals):
        sizes[ARMS] = 1 + len(inputs[name])
    for group, parameter, domain in _sized_parameters(op):
        value = next((inputs[group][name] for name in parameter.names if name in inputs.get(group, ())), None)
        for size in domain.shape:
            if value:
                sizes.setdefault(str(size), len(value))
                value = value[0]
    for name, domain in _column_domains(op).items():
        if rows := block_of(inputs.get(name)):
            sizes = dict(zip(map(str, domain.shape), np.shape(rows[0]), strict=False)) | sizes
    return sizes


def input_paths(inputs: Plain) -> Iterator[InputPath]:
    """Each input, with each parameter on its own. Long data is left out."""
    for name, value in inputs.items():
        if name in RECORDS and isinstance(value, dict):
            yield from ((name, parameter) for parameter in value)
        elif not isinstance(value, dict | str):
            yield (name,)


def value_at(inputs: Plain, path: InputPath) -> Any:
    return inputs[path[0]] if len(path) == 1 else inputs[path[0]][path[1]]


def changed(inputs: Plain, path: InputPath, value: Any) -> dict[str, Any]:
    return {**inputs, path[0]: value if len(path) == 1 else {**inputs[path[0]], path[1]: value}}


def is_valid(op: Operation, inputs: Plain) -> bool:
    try:
        read_inputs(op, inputs)
    except (InputError, NotCertified):
        return False
    return True


def changed_where_valid(
    op: Operation, inputs: Plain, where: Iterable[InputPath], change: Callable[[Any], Any]
) -> Plain:
    for path in where:
        if is_valid(op, candidate := changed(inputs, path, change(value_at(inputs, path)))):
            inputs = candidate
    return inputs


def columns(op: Operation, inputs: Plain) -> list[str]:
    """The inputs that have one entry for each observation."""
    names = ("data", "weights", *op.covariates) if op.has_data else ()
    return [name for name in names if name in inputs]


def with_rows(op: Operation, inputs: Plain, rows: Iterable[int]) -> dict[str, Any]:
    """The same model with these observations, by their positions in data that is written out."""
    rows = list(rows)
    if op.is_structured:
        return op.subject.with_rows(inputs, rows)
    return {**inputs, **{name: [inputs[name][i] for i in rows] for name in columns(op, inputs)}}
