"""Turning a caller's inputs to an operation into exact, valid ones."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from conjref.arithmetic import RationalBalls, exact, exact_array, show, working
from conjref.errors import InputError, unknown
from conjref.inputs.observations import read_data
from conjref.inputs.sequences import Entries, Sheet
from conjref.limits import MAX_MATRIX, MAX_VECTOR
from conjref.model import Domain, Family, Integers, Pair
from conjref.model.parameters import naming
from conjref.operations import Operation

# By name. `prior`, `params` and `other` are Families, and `data` and `new` are Data with their weights and covariates
# inside. `known` is the Pair itself, or a mapping of a family's fixed parameters. A prior given by name leaves its
# name in `prior_name`. Every number is rational, but for those of a named prior or of parameters given as `eta`.
Inputs: TypeAlias = dict[str, Any]

READING_BITS = 256


def read_inputs(op: Operation, given: Mapping[str, Any]) -> Inputs:
    """Raises InputError, naming the input, unless all are present and in their domains. `x` may be off the support."""
    by_eta = bool(op.quantity and op.quantity.natural and not op.of_pair and "eta" in given)
    wanted = ("eta", "known") if by_eta else op.inputs
    for name in given:
        if name not in wanted and name not in op.optional_inputs:
            raise unknown(f"input of {op.id}", name, (*wanted, *op.optional_inputs))
    for name in wanted:
        if name not in given and name in ("prior", "params", *op.own_inputs):
            raise InputError(f"{op.id} needs the input {name}")
    with working(READING_BITS, RationalBalls):
        dims: dict[str, int] = {}
        if op.of_pair:
            inputs = _read_model(op.subject, _with_known(op, given), dims)
        elif "params" in wanted:
            with naming("params"):
                inputs = {"params": op.subject.read(given["params"], dims)}
        else:
            with naming("known"):
                fixed = {name: p for name, p in op.subject.parameters.items() if p.fixed}
                inputs = {"known": op.subject.read_some(given.get("known", {}), fixed, dims)}
        for name in ("eta",) if by_eta else op.own_inputs:
            with naming(name):
                inputs[name] = _read_own(op, name, given[name], inputs, dims)
    return inputs


def _with_known(op: Operation, given: Mapping[str, Any]) -> Mapping[str, Any]:
    """Where each observation has its own value of a known number and nothing is predicted, one value is not needed."""
    known = given.get("known", {})
    if not isinstance(known, Mapping):
        return given
    for name, field in op.subject.covariates().items():
        p = op.subject.parameters[field]
        if p.predictive_only:
            continue
        if isinstance(known.get(field), list | Sheet) and not getattr(p.domain, "shape", ()):
            raise InputError(f"known.{field} is one number; give one for each observation as {name}=[...]")
        if p.default is None and known.keys().isdisjoint(p.names) and name in given:
            if op.stage == "predictive" or (op.stage is None and op.own_inputs):
                raise InputError(f"{name} describes the data; give known.{field} too, for the next observation")
            if entries := Entries.of(name, given[name]):
                known = {**known, field: entries.values[0]}
    return {**given, "known": known}


def _read_model(pair: type[Pair], given: Mapping[str, Any], dims: dict[str, int]) -> Inputs:
    inputs: Inputs = {}
    name = given["prior"]
    if isinstance(name, Mapping) and "name" in name and "name" not in pair.prior.parameters:
        with naming("prior"):
            dims |= read_dimensions(pair, {size: value for size, value in name.items() if size != "name"})
        name = str(name["name"])
    if isinstance(name, str):
        inputs["prior_name"] = name
        known, prior = _named_prior(pair, name, given, dims)
    else:
        with naming("prior"):
            prior = pair.prior.read(given["prior"], dims)
        with naming("known"):
            known = pair.read(given.get("known", {}), dims, prior=prior)
    return inputs | {"prior": prior, "known": known, "data": read_data(known, prior, given, dims)}


def dimension_limits(pair: type[Pair]) -> dict[str, int]:
    """The names of the prior's dimensions, each with the most that it can be."""
    shapes = sorted((getattr(p.domain, "shape", ()) for p in pair.prior.parameters.values()), key=len)
    sizes = [(size, len(shape)) for shape in shapes for size in shape if isinstance(size, str)]
    return {size: MAX_VECTOR if axes == 1 else MAX_MATRIX for size, axes in sizes}


def read_dimensions(pair: type[Pair], given: Mapping[str, Any]) -> dict[str, int]:
    limits, dims = dimension_limits(pair), {}
    for size, value in given.items():
        if size not in limits:
            raise unknown(f"dimension of {pair.prior.id}", size, limits)
        with naming(size):
            if not (domain := Integers(1, limits[size])).contains(length := exact(value)):
                raise InputError(f"must be {domain}, got {show(length)}")
        dims[size] = int(length)
    return dims


def _named_prior(pair: type[Pair], name: str, given: Mapping[str, Any], dims: dict[str, int]) -> tuple[Pair, Family]:
    with naming("known"):
        known = pair.read(given.get("known", {}), dims)
    for size in dimension_limits(pair):
        if size not in dims:
            dims[size] = _size_from_rows(pair, size, given)
    priors = known.named_priors(dims)
    if name not in priors:
        raise unknown(f"prior for {pair.id}", name, priors)
    return known, priors[name]


def _size_from_rows(pair: type[Pair], size: str, given: Mapping[str, Any]) -> int:
    """A named prior has no parameters to show a dimension, so it is the width of the covariate or data that has it."""
    sized = (p.varies for p in pair.parameters.values() if p.varies and size in getattr(p.domain, "shape", ()))
    source = next(sized, "data")
    entries = Entries.of(source, given.get(source, ()))
    width = entries.width()
    if width > (limit := dimension_limits(pair)[size]):
        raise InputError(f"{source}: its rows have {width:,} entries; the limit is {limit:,}")
    if not width or (source == "data" and isinstance(entries.values, Sheet) and width == 1):  # such as class labels
        raise InputError(
            f"prior: this {source} does not show the number of classes or dimensions; "
            f"give it with the name, such as prior.name=flat prior.{size}=3"
        )
    return width + (pair.uncounted if source == "data" else 0)


def _read_own(op: Operation, name: str, value: Any, inputs: Inputs, dims: dict[str, int]) -> Any:
    if name in ("eta", "mean_stats"):
        return exact_array(value, 1)
    if name == "other" and op.family:
        return op.family.read(value, dict(dims) if op.stage != "predictive" else {})
    if name == "new":
        return read_data(inputs["known"].after(inputs["data"]), inputs["prior"], {"data": value}, dims, future=True)
    if name == "x":
        return _space_of_x(op, inputs).read(value, dims)
    assert op.quantity
    domain = op.quantity.inputs[name]
    assert domain
    if not domain.contains(number := domain.read(value, dims)):
        raise InputError(f"must be {domain}, got {show(number)}")
    return number


def _space_of_x(op: Operation, inputs: Inputs) -> Domain:
    if not op.of_pair:
        return inputs["params"].support()
    return inputs["prior"].support() if op.stage == "posterior" else inputs["known"].outcomes(inputs["prior"])
