"""Mistakes in reading the inputs, each as a change that turns the true inputs into those that were used."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from conjcheck.cases.case import Plain
from conjcheck.cases.variants import RECORDS, InputPath, changed, input_paths, value_at, with_rows
from conjcheck.cases.views import record_of
from conjref.model import INVERSE, RECIPROCAL, ROOT
from conjref.operations import Operation


def _inverse(value: Any) -> Any:
    if np.ndim(value) != 2:
        return 1 / value
    inverse = np.linalg.inv(value)
    return (inverse + inverse.T) / 2


def input_mistakes(op: Operation, inputs: Plain) -> Iterator[tuple[str, Callable[[Plain], Plain]]]:
    every = [path for path in input_paths(inputs) if path[0] in RECORDS]
    for path in every:
        record = record_of(op, path[0])
        alike = [other for other in every if other[1] == path[1]]
        for words, change in misreadings(record, path[1]):
            if path == alike[0]:
                yield words, partial(applied, alike, change)
            if len(alike) > 1:
                yield f"{words} in {path[0]}", partial(applied, [path], change)
    for a, b in combinations(every, 2):
        if np.shape(value_at(inputs, a)) == np.shape(value_at(inputs, b)):
            yield f"{'.'.join(a)} and {'.'.join(b)} have changed places", partial(_swapped, a, b)
    if "other" in inputs and "params" in inputs:
        yield "the two distributions have changed places", partial(_swapped, ("params",), ("other",))
    name: str
    for name in [name for name in ("x", "data") if name in inputs]:
        for step in (1, -1):
            words = f"the support is shifted by one: {name} {'+' if step > 0 else '-'} 1 is used for {name}"
            yield words, partial(applied, [(name,)], partial(np.add, step))
    for name in [name for name in ("x", "data", "q") if name in inputs]:
        yield f"1 - {name} is used for {name}", partial(applied, [(name,)], lambda v: 1 - v)
    if "data" in inputs:
        for words, rows in (
            ("the data is", slice(0)),
            ("the last observation is", slice(-1)),
            ("the first observation is", slice(1, None)),
        ):
            yield f"{words} left out", partial(_kept, op, rows)
    for name in op.optional_inputs:
        yield f"the input {name} is ignored", partial(_without, name)


def misreadings(family: Any, name: str) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    aliases = family.parameters[name].aliases if name in family.parameters else {}  # a case may hold another name
    inverse = next((alias for alias, how in aliases.items() if how in (RECIPROCAL, INVERSE)), f"1/{name}")
    root = next((alias for alias, how in aliases.items() if how == ROOT), f"sqrt({name})")
    yield f"{name} and {inverse} are confused", _inverse
    if root in aliases and inverse in aliases:
        yield f"{root} and {inverse} are confused", lambda v: v**-2
        yield f"{inverse} and {root} are confused", lambda v: v**-0.5
    yield f"{root} is used for {name}", np.sqrt
    yield (f"{name} is used for {root}" if root in aliases else f"{name}^2 is used for {name}"), np.square
    yield f"1 - {name} is used for {name}", lambda v: 1 - v
    yield f"{name} + 1 is used for {name}", lambda v: v + 1
    yield f"{name} - 1 is used for {name}", lambda v: v - 1
    yield f"{name} is halved", lambda v: v / 2
    yield f"{name} is doubled", lambda v: v * 2
    yield f"{name} is transposed", np.transpose
    yield f"only the diagonal of {name} is used", lambda v: np.diag(np.diag(v))
    yield f"the Cholesky factor of {name} is transposed", lambda v: (factor := np.linalg.cholesky(v)).T @ factor


def applied(where: list[InputPath], change: Callable[[Any], Any], inputs: Plain) -> Plain:
    for path in where:
        inputs = changed(inputs, path, np.asarray(change(np.array(value_at(inputs, path)))).tolist())
    return inputs


def _swapped(a: InputPath, b: InputPath, inputs: Plain) -> Plain:
    return changed(changed(inputs, a, value_at(inputs, b)), b, value_at(inputs, a))


def _kept(op: Operation, rows: slice, inputs: Plain) -> Plain:
    return with_rows(op, inputs, range(len(inputs["data"]))[rows])


def _without(name: str, inputs: Plain) -> Plain:
    return {key: value for key, value in inputs.items() if key != name}
