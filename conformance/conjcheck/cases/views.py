"""A case's inputs in the other forms that an implementation may read, each exact and then rounded once."""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from conjcheck.cases.case import Tree, flat
from conjcheck.cases.plain import plain_record
from conjref.arithmetic import (
    RationalBalls,
    exact_array,
    exact_or_infinite,
    map_numbers,
    plain,
    to_float,
    working,
)
from conjref.domains import Domain, is_discrete
from conjref.inputs.records import READING_BITS
from conjref.model.parameters import RECIPROCAL, ROOT, Conversion, Parameter
from conjref.operations import Operation
from conjref.reading import read_pair_inputs

_IN_FLOATS: dict[Conversion, Callable[[float], float]] = {RECIPROCAL: lambda x: 1 / x, ROOT: math.sqrt}


def expanded(values: Any) -> list[Any]:
    """Data, weights or a covariate with one entry for each observation."""
    return values["block"] * values["repeat"] if isinstance(values, dict) else values


def record_of(op: Operation, name: str) -> Any:
    """The family or pair that declares the parameters of the input `prior`, `known`, `params` or `other`."""
    if name in op.own_inputs:
        return op.family
    return op.subject.prior if name == "prior" else op.subject


def all_names(op: Operation, inputs: dict[str, Any], name: str) -> dict[str, Tree]:
    """The input `prior`, `known`, `params` or `other` under every name of its parameters, defaults included.

    A derived name is left out where its value is infinite, as the logit of 0 is.
    """
    record, given = record_of(op, name), inputs.get(name, {})
    if (quick := _by_float_arithmetic(record, given)) is not None:
        return quick
    with working(READING_BITS, RationalBalls):
        values = {}
        for key, value in given.items():
            axes = 0 if not isinstance(value, list) else 2 if value and isinstance(value[0], list) else 1
            values[key] = exact_array(value, axes) if axes else exact_or_infinite(value)
        member = record(**values)
        found = plain_record(member, all_names=True)
        held = [p for p in record.parameters.values() if p.name in found]
        derived = {name: to_float(getattr(member, name)) for p in held for name in p.derived}
        return found | {name: value for name, value in derived.items() if math.isfinite(value)}


def _by_float_arithmetic(record: Any, given: dict[str, Tree]) -> dict[str, Tree] | None:
    """One division or square root of floats is itself the exact value rounded once. None for any other conversion."""
    found = {}
    for name, parameter in record.parameters.items():
        value: Tree = given.get(name)
        if not _is_typed(parameter, value) or (parameter.shape and parameter.aliases):
            return None
        found[name] = value
        for alias, conversion in parameter.aliases.items():
            if conversion not in _IN_FLOATS or not value > 0:
                return None
            found[alias] = _IN_FLOATS[conversion](value)
    return found


def _is_typed(parameter: Parameter, value: Tree) -> bool:
    """Whether it is as a case holds it: ints in a discrete domain, and floats in any other."""
    if not isinstance(parameter.domain, Domain):
        return False
    kind = int if is_discrete(parameter.domain) else float
    return type(value) is kind or (type(value) is list and all(type(x) is kind for x in flat(value)))


def implied_entry(op: Operation, inputs: dict[str, Any], name: str) -> Tree | None:
    """What every observation has under a column that the case leaves out. None for a column that must be given."""
    if name == "weights":
        return 1.0
    if op.is_structured:
        otherwise = op.subject.columns[name].otherwise
        return otherwise(SimpleNamespace(**inputs["known"])) if otherwise else None
    field = op.subject.covariates().get(name)
    return all_names(op, inputs, "known")[field] if field else None


def eta_of(op: Operation, inputs: dict[str, Any]) -> list[float]:
    """The natural parameters of a family's `params`."""
    with working(READING_BITS, RationalBalls):
        return list(map(to_float, op.subject.read(inputs["params"]).eta()))


def stats_of(op: Operation, inputs: dict[str, Any]) -> dict[str, Tree]:
    """The sufficient statistics of a pair's data."""
    read = read_pair_inputs(op, inputs)
    with working(READING_BITS, RationalBalls):
        return plain(map_numbers(to_float, read.known.statistics_under(read.prior, read.data)))
