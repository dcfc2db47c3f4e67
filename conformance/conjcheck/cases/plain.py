"""Between the reference's exact inputs and the plain numbers, lists and mappings that a case holds."""

from collections.abc import Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from conjcheck.cases.case import Tree, flat
from conjref.arithmetic import Number, map_numbers, plain, to_float
from conjref.inputs.reading import Inputs, read_inputs
from conjref.model import Data, Domain, Family, Matrix, Product, Vector
from conjref.model.parameters import Record
from conjref.operations import Operation

# Within this range the fifth power of an input is still a float32, so no arrangement of a formula need overflow.
_SINGLE_RANGE = (2.0**-25, 2.0**25)


def read(op: Operation, given: Mapping[str, Any]) -> Inputs:
    """Like `read_inputs`, with observations in lists, so that each can be nudged and each addition rounded."""
    inputs = read_inputs(op, given)
    for name, data in inputs.items():
        if isinstance(data, Data):
            weights = None if data.weights is None else list(data.weights)
            covariates = {key: list(values) for key, values in data.covariates.items()}
            inputs[name] = replace(data, block=list(data.block), weights=weights, covariates=covariates)
    return inputs


def is_discrete(domain: Domain) -> bool:
    match domain:
        case Vector(entry=inner) | Matrix(row=inner):
            return is_discrete(inner)
    return domain.discrete


def domain_of(record: Record, name: str, **scope: Any) -> Domain:
    """The domain of a parameter, under any of its names. Call it with an arithmetic running."""
    p = next(p for p in record.parameters.values() if name in p.names)
    if isinstance(p.domain, Domain):
        return p.domain
    return p.domain(SimpleNamespace(**record.dims() | scope | record.values(all_names=True)))


def plain_value(value: Any, domain: Domain | None = None) -> Tree:
    """Whole numbers of a discrete domain as ints, and all others as the nearest floats."""
    if isinstance(domain, Product):
        return [plain_value(entry, part) for entry, part in zip(value, domain.parts, strict=True)]
    return plain(map_numbers(_whole if domain and is_discrete(domain) else to_float, value))


def plain_record(record: Record, *, all_names: bool = False, **scope: Any) -> dict[str, Tree]:
    values = record.values(all_names=True) if all_names else record.given
    found = {}
    for name, value in values.items():
        try:
            domain = domain_of(record, name, **scope)
        except AttributeError:  # it depends on a prior that is not at hand, as only a count's range does
            found[name] = plain(map_numbers(_whole, value))
        else:
            found[name] = plain_value(value, domain)
    return found


def plain_inputs(op: Operation, inputs: Inputs) -> dict[str, Any]:
    """The inverse of `read`. Call it with an arithmetic running."""
    found: dict[str, Any] = {}
    for name, value in inputs.items():
        if name == "known":
            known = value if op.of_pair else op.subject(**value)
            scope = {"prior": inputs["prior"], **inputs["prior"].dims()} if op.of_pair else {}
            found[name] = plain_record(known, **scope)
        elif isinstance(value, Family):
            found[name] = plain_record(value)
        elif name == "data":
            found |= _plain_data(inputs)
        elif name == "new":
            found[name] = plain_value(value.block, _outcomes(inputs))
        elif name == "x":
            found[name] = plain_value(value, _space(op, inputs))
        else:
            found[name] = plain_value(value, op.quantity.inputs.get(name) if op.quantity else None)
    return found


def fits_single(inputs: dict[str, Any]) -> bool:
    """Whether float32 holds every input exactly, with room to compute."""
    low, high = _SINGLE_RANGE
    numbers = flat({name: value for name, value in inputs.items() if name not in ("seed", "size")})
    return all(x == 0 or (low <= abs(x) <= high and _significant_bits(x) <= 24) for x in numbers)


def _significant_bits(x: float) -> int:
    top = abs(x.as_integer_ratio()[0])
    return (top // (top & -top)).bit_length()


def _whole(x: Number) -> float:
    nearest = to_float(x)
    return int(nearest) if nearest.is_integer() else nearest


def _outcomes(inputs: Inputs) -> Domain:
    return inputs["known"].outcomes(inputs["prior"])


def _space(op: Operation, inputs: Inputs) -> Domain:
    if not op.of_pair:
        return inputs["params"].support()
    return inputs["prior"].support() if op.stage == "posterior" else _outcomes(inputs)


def _plain_data(inputs: Inputs) -> dict[str, Any]:
    data, known, prior = inputs["data"], inputs["known"], inputs["prior"]
    columns = {"data": plain_value(data.block, _outcomes(inputs))}
    if data.weights is not None:
        columns["weights"] = plain_value(data.weights)
    for name, field in known.covariates().items():
        if name in data.covariates or known.parameters[field].predictive_only:
            domain = domain_of(known, field, prior=prior, **prior.dims())
            columns[name] = plain_value(data.covariates.get(name, []), domain)
    if data.repeat == 1:
        return columns
    return {name: {"block": block, "repeat": data.repeat} for name, block in columns.items()}
