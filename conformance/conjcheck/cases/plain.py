"""Between the reference's exact inputs and the plain numbers, lists and mappings that a case holds."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from conjcheck.cases.case import Tree, flat
from conjref.arithmetic import Number, map_numbers, plain, to_float
from conjref.domains import Flag, PositiveDefinite, is_discrete
from conjref.inputs.records import FixedInputs, Inputs, PairInputs, StructuredInputs
from conjref.model import Data, Domain, Family, Product
from conjref.model.parameters import Record
from conjref.operations import Operation
from conjref.quantities.inputs import Input, Setting
from conjref.reading import read_inputs

# Within this range the fifth power of an input is still a float32, so no arrangement of a formula need overflow.
_SINGLE_RANGE = (2.0**-25, 2.0**25)
_SINGLE_BITS = 24  # of a float32's significand


def read(op: Operation, given: Mapping[str, Any]) -> Inputs:
    """Like `read_inputs`, with observations in lists, so that each can be nudged and each addition rounded."""
    inputs = read_inputs(op, given)
    listed = {name: _listed(value) for name, value in inputs.by_name().items() if isinstance(value, Data)}
    return inputs.replace(**listed) if listed else inputs


def _listed(data: Data) -> Data:
    weights = None if data.weights is None else list(data.weights)
    covariates = {name: list(values) for name, values in data.covariates.items()}
    return replace(data, block=list(data.block), weights=weights, covariates=covariates)


def has_matrix(record: Record | type[Record]) -> bool:
    """Whether one of its parameters is a positive definite matrix."""
    return any(isinstance(p.domain, PositiveDefinite) for p in record.parameters.values())


def scope_of(inputs: Inputs) -> dict[str, Any]:
    """What the domain of a pair's known quantity may depend on, as keywords for `domain_of`."""
    return {"prior": inputs.prior, **inputs.prior.dims()} if isinstance(inputs, PairInputs) else {}


def plain_value(value: Any, domain: Domain | None = None) -> Tree:
    """Whole numbers of a discrete domain as ints, and all others as the nearest floats."""
    if isinstance(domain, Product):
        return [plain_value(entry, part) for entry, part in zip(value, domain.parts, strict=True)]
    if isinstance(domain, Flag):
        return plain(map_numbers(bool, value))
    return plain(map_numbers(_whole if domain and is_discrete(domain) else to_float, value))


def plain_record(record: Record, *, all_names: bool = False, **scope: Any) -> dict[str, Tree]:
    values = record.values(all_names=True) if all_names else record.given
    found = {}
    for name, value in values.items():
        try:
            domain = record.domain_of(name, **scope)
        except AttributeError:  # it depends on a prior that is not at hand, as only a count's range does
            found[name] = plain(map_numbers(_whole, value))
        else:
            found[name] = plain_value(value, domain)
    return found


def plain_inputs(op: Operation, inputs: Inputs) -> dict[str, Any]:
    """The inverse of `read`. Call it with an arithmetic running."""
    found = _plain_shared(inputs)
    if op.quantity and op.quantity.priors:
        del found["prior"]
    for name, kind in op.takes(Input).items():
        found[name] = _plain_own(inputs.own[name], kind.domain_in(inputs, op.stage))
    return found


def _plain_shared(inputs: Inputs) -> dict[str, Any]:
    match inputs:
        case PairInputs(prior=prior, known=known):
            plain_known = plain_record(known, **scope_of(inputs))
            return {"prior": plain_record(prior), "known": plain_known, **_plain_data(inputs)}
        case StructuredInputs(known=known, columns=columns):
            records = {name: value for name, value in inputs.by_name().items() if isinstance(value, Record)}
            found = {name: plain_record(record) for name, record in records.items()}
            for name, data in columns.items():
                block = plain_value(data.block, known.columns[name].entry)
                found[name] = block if data.repeat == 1 else {"block": block, "repeat": data.repeat}
            return found
        case FixedInputs(family=family, known=fixed):
            return {"known": plain_record(family(**fixed))}
    return {name: plain_record(value) for name, value in inputs.with_own({}).by_name().items()}


def _plain_own(value: Any, domain: Domain | None) -> Tree:
    if isinstance(value, Family):
        return plain_record(value)
    if isinstance(value, list):
        return [_plain_own(entry, domain) for entry in value]
    return plain_value(value.block if isinstance(value, Data) else value, domain)


def computed_with(op: Operation, inputs: dict[str, Any]) -> list[float]:
    """Every number of plain inputs that enters arithmetic, as a seed does not."""
    settings = op.takes(Setting)
    return flat({name: value for name, value in inputs.items() if name not in settings})


def fits_single(op: Operation, inputs: dict[str, Any]) -> bool:
    """Whether float32 holds every input exactly, with room to compute."""
    low, high = _SINGLE_RANGE
    sizes = (abs(x) for x in computed_with(op, inputs))
    return all(x in (0, math.inf) or (low <= x <= high and _significant_bits(x) <= _SINGLE_BITS) for x in sizes)


def _significant_bits(x: float) -> int:
    top = abs(x.as_integer_ratio()[0])
    return (top // (top & -top)).bit_length()


def _whole(x: Number) -> float:
    nearest = to_float(x)
    return int(nearest) if nearest.is_integer() else nearest


def _plain_data(inputs: PairInputs) -> dict[str, Any]:
    data, known, prior = inputs.data, inputs.known, inputs.prior
    columns = {"data": plain_value(data.block, known.outcomes(prior))}
    if data.weights is not None:
        columns["weights"] = plain_value(data.weights)
    for name, field in known.covariates().items():
        if name in data.covariates or known.parameters[field].predictive_only:
            domain = known.domain_of(field, **scope_of(inputs))
            columns[name] = plain_value(data.covariates.get(name, []), domain)
    if data.repeat == 1:
        return columns
    return {name: {"block": block, "repeat": data.repeat} for name, block in columns.items()}
