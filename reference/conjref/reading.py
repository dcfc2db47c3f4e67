"""Turning a caller's inputs to an operation into exact, valid ones."""

from collections.abc import Mapping
from typing import Any

from conjref.arithmetic import RationalBalls, exact, show, working
from conjref.errors import InputError, unknown
from conjref.inputs.observations import read_data
from conjref.inputs.records import READING_BITS, FamilyInputs, FixedInputs, Inputs, PairInputs
from conjref.inputs.sequences import Entries, Sheet
from conjref.inputs.structured import read_structured
from conjref.limits import MAX_MATRIX, MAX_VECTOR
from conjref.model import Family, Integers, Pair
from conjref.model.parameters import naming
from conjref.operations import Operation
from conjref.quantities.inputs import ETA, Asked, Input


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
        inputs = _read_shared(op, given, dims, by_parameters="params" in wanted)
        kinds = {"eta": ETA} if by_eta else op.takes(Input)
        return read_own(kinds, given, Asked(inputs, op.stage, op.family, dims))


def read_pair_inputs(op: Operation, given: Mapping[str, Any]) -> PairInputs:
    """`read_inputs` for an operation of a pair."""
    inputs = read_inputs(op, given)
    assert isinstance(inputs, PairInputs)
    return inputs


def read_own(kinds: Mapping[str, Input], given: Mapping[str, Any], asked: Asked) -> Inputs:
    """The shared inputs with a quantity's own. Call it with an exact arithmetic running."""
    own = {}
    for name, kind in kinds.items():
        with naming(name):
            own[name] = kind.read(given[name], asked)
    return asked.inputs.with_own(own) if own else asked.inputs


def _read_shared(op: Operation, given: Mapping[str, Any], dims: dict[str, int], *, by_parameters: bool) -> Inputs:
    if op.is_structured:
        return read_structured(op.subject, given, dims)
    if op.of_pair:
        if "prior" not in op.inputs:
            return _read_with_first_prior(op, given, dims)
        return _read_model(op.subject, _with_known(op, given), dims)
    if by_parameters:
        with naming("params"):
            return FamilyInputs(op.subject.read(given["params"], dims))
    with naming("known"):
        fixed = {name: p for name, p in op.subject.parameters.items() if p.fixed}
        return FixedInputs(op.subject, op.subject.read_some(given.get("known", {}), fixed, dims))


def _read_with_first_prior(op: Operation, given: Mapping[str, Any], dims: dict[str, int]) -> PairInputs:
    """Where a list of priors is given, the first stands for them all in reading the data."""
    assert op.quantity
    with naming(name := op.quantity.priors):
        if not (isinstance(given[name], list | tuple) and given[name]):
            raise InputError("expected a list of priors, each a mapping of its parameters")
        with naming("prior 1"):
            first = op.subject.prior.read(given[name][0])
    return _read_model(op.subject, _with_known(op, {**given, "prior": first}), dims)


def _with_known(op: Operation, given: Mapping[str, Any]) -> Mapping[str, Any]:
    """The inputs, with any known number filled in that is given for each observation instead.

    The first observation's value stands in for it. That is refused if a further observation is predicted.
    """
    known = given.get("known", {})
    if not isinstance(known, Mapping):
        return given
    for name, field in op.subject.covariates().items():
        p = op.subject.parameters[field]
        if p.predictive_only:
            continue
        if isinstance(known.get(field), list | Sheet) and not p.shape:
            raise InputError(f"known.{field} is one number; give one for each observation as {name}=[...]")
        if p.default is None and known.keys().isdisjoint(p.names) and name in given:
            if op.stage == "predictive" or (op.stage is None and op.own_inputs):
                raise InputError(f"{name} describes the data; give known.{field} too, for the next observation")
            if entries := Entries.of(name, given[name]):
                known = {**known, field: entries.values[0]}
    return {**given, "known": known}


def _read_model(pair: type[Pair], given: Mapping[str, Any], dims: dict[str, int]) -> PairInputs:
    """The prior is given by its parameters, by a name, or by a mapping of a name and the dimensions."""
    stated = given["prior"]
    name = stated if isinstance(stated, str) else None
    if isinstance(stated, Mapping) and "name" in stated and "name" not in pair.prior.parameters:
        with naming("prior"):
            dims |= read_dimensions(pair, {size: value for size, value in stated.items() if size != "name"})
        name = str(stated["name"])
    if name is not None:
        known, prior = _named_prior(pair, name, given, dims)
    else:
        with naming("prior"):
            prior = pair.prior.read(stated, dims)
        with naming("known"):
            known = pair.read(given.get("known", {}), dims, prior=prior)
    return PairInputs(prior, known, read_data(known, prior, given, dims), name)


def dimension_limits(pair: type[Pair]) -> dict[str, int]:
    """The names of the prior's dimensions, each with the most that it can be."""
    shapes = sorted((p.shape for p in pair.prior.parameters.values()), key=len)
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
    sized = (p.varies for p in pair.parameters.values() if p.varies and size in p.shape)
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
