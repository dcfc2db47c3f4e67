"""Making new inputs from old ones."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from conjcheck.harness.adapter.arguments import RECORDS, Plain
from conjref.errors import InputError, NotCertified
from conjref.inputs.reading import read_inputs
from conjref.operations import Operation

Place: TypeAlias = tuple[str, ...]  # ("x",) or ("prior", "shape")


def places(inputs: Plain) -> Iterator[Place]:
    """Each input, with each parameter on its own. Long data is left out."""
    for name, value in inputs.items():
        if name in RECORDS and isinstance(value, dict):
            yield from ((name, parameter) for parameter in value)
        elif not isinstance(value, dict | str):
            yield (name,)


def value_at(inputs: Plain, place: Place) -> Any:
    return inputs[place[0]] if len(place) == 1 else inputs[place[0]][place[1]]


def changed(inputs: Plain, place: Place, value: Any) -> dict[str, Any]:
    return {**inputs, place[0]: value if len(place) == 1 else {**inputs[place[0]], place[1]: value}}


def is_valid(op: Operation, inputs: Plain) -> bool:
    try:
        read_inputs(op, inputs)
    except (InputError, NotCertified):
        return False
    return True


def changed_where_valid(op: Operation, inputs: Plain, where: Iterable[Place], change: Callable[[Any], Any]) -> Plain:
    for place in where:
        if is_valid(op, candidate := changed(inputs, place, change(value_at(inputs, place)))):
            inputs = candidate
    return inputs


def columns(op: Operation, inputs: Plain) -> list[str]:
    """The inputs that have one entry for each observation."""
    names = ("data", "weights", *op.subject.covariates()) if op.of_pair else ()
    return [name for name in names if name in inputs]


def with_rows(op: Operation, inputs: Plain, rows: Iterable[int]) -> dict[str, Any]:
    """The same model with these observations, by their positions in data that is written out."""
    rows = list(rows)
    return {**inputs, **{name: [inputs[name][i] for i in rows] for name in columns(op, inputs)}}
