"""An operation as careful floating-point code would compute it, on the arithmetic that tracks rounding.

The reference's formula is one arrangement among several that are sound. What the others round is added here: an input
that is read under another name, and an update that takes one observation at a time.
"""

import math
from itertools import permutations
from typing import Any, TypeVar

import numpy as np
from flint import arb

from conjcheck.cases.budgets.allowances import ADDITIONS_PER_UNIT, EARLY_OBSERVATIONS
from conjcheck.cases.budgets.rounding import Rounding, error_of, inexact, once_rounded, sizes
from conjcheck.cases.plain import has_matrix
from conjref.arithmetic import Extended, lift, map_numbers, numbers_in
from conjref.domains import innermost, is_discrete
from conjref.errors import Imprecise
from conjref.evaluation import compute
from conjref.inputs.records import FamilyInputs, Inputs, PairInputs
from conjref.model import Circle, Data, Domain, Family, Interval, PositiveDefinite
from conjref.model.parameters import Record
from conjref.operations import Operation

R = TypeVar("R", bound=Record)


def as_received(inputs: Inputs) -> Inputs:
    return inputs.replace(**{name: received(value) for name, value in inputs.by_name().items()})


def received(value: Any) -> Any:
    """One input as floating-point code holds it."""
    if isinstance(value, list):
        return list(map(received, value))
    return _under_any_name(value) if isinstance(value, Record) else lift(value)


def stage_of(op: Operation, inputs: Inputs) -> Family:
    """The distribution that an operation asks about, from inputs as received."""
    if not isinstance(inputs, PairInputs):
        return _bounded(inputs.distribution())
    known, prior, data = inputs.known, inputs.prior, inputs.data
    belief = known.posterior(prior, data)
    if len(data):
        early = [known.posterior(prior, part) for part in _starts(prior, data)]
        early += [rest.posterior() for rest in _resumed(inputs)]
        belief = _one_at_a_time(_converted(belief), prior, early, len(data))
    if op.stage == "posterior":
        return _bounded(belief)
    predictive = known.after(data).predictive
    assert predictive
    return predictive(_bounded(belief))


def _bounded(member: Family) -> Family:
    """Code that cannot build a distribution has none of its quantities, even those that the rest would give."""
    if not all(error_of(x).is_finite() for x in numbers_in(member)):
        raise Imprecise("a parameter has no bound on its error")
    return member


def through_eta(member: Any) -> Inputs:
    """An exact member of an exponential family, as it is recovered from its rounded natural parameters."""
    exact = lift(member)
    return FamilyInputs(type(member).from_eta(map_numbers(once_rounded, exact.eta()), **exact.fixed()))


def of_model(op: Operation, inputs: PairInputs) -> Any:
    """A pair's own quantity. By the chain rule it is a sum of n terms that each round as the whole does."""
    data = inputs.data
    whole = compute(op, inputs)
    early = sum(error_of(compute(op, inputs.replace(data=part))) for part in _starts(inputs.prior, data))
    early += sum(error_of(compute(op, rest)) for rest in _resumed(inputs))
    return _widened(whole, (error_of(whole) + early) * math.isqrt(len(data)))


def _starts(prior: Family, data: Data) -> list[Data]:
    """The data as far as its first observation, and on through the next few if they can make a matrix singular."""
    end = EARLY_OBSERVATIONS if has_matrix(prior) else 2
    return [_part(data, slice(k)) for k in range(1, min(len(data.block), end))]


def _resumed(inputs: PairInputs) -> list[PairInputs]:
    """The rest of the update after one observation, if there is a location, whose error then enters every residual."""
    known, prior, data = inputs.known, inputs.prior, inputs.data
    locations = [name for name in prior.given if _is_location(prior.domain_of(name))]
    if not locations or len(data.block) < 2:
        return []
    first = _part(data, slice(1))
    belief = _one_at_a_time(known.posterior(prior, first), prior, [], 1)
    values = {name: x if name in locations else map_numbers(once_rounded, x) for name, x in belief.given.items()}
    return [inputs.replace(known=known.after(first), prior=type(belief)(**values), data=_part(data, slice(1, None)))]


def _part(data: Data, rows: slice) -> Data:
    covariates = {name: values[rows] for name, values in data.covariates.items()}
    return Data(data.block[rows], data.shape, data.weights and data.weights[rows], covariates)


def _widened(x: Any, more: Any) -> Any:
    return x if isinstance(x, Extended) else inexact(x, error_of(x) + more)


_errors = np.frompyfunc(error_of, 1, 1)
_magnitudes = np.frompyfunc(lambda x: abs(arb(x)), 1, 1)
_add_errors = np.frompyfunc(_widened, 2, 1)


def _under_any_name(record: Record) -> Record:
    """Each name's value may have been given, rounded once, or worked out from another's."""
    exact = lift(record)
    received = _converted(exact)
    others = {name: value for name, value in exact.values(all_names=True).items() if name not in record.given}
    vars(received).update(others)
    return received


def _converted(record: R) -> R:
    """Each parameter also bears the error of being worked out from any other of its names."""
    values = dict(record.given)
    for p in record.parameters.values():
        for held, other in permutations((name for name in p.names if name not in p.derived), 2):
            if held in values:
                alone = type(record)(**{other: map_numbers(once_rounded, getattr(record, other))})
                values[held] = _add_errors(values[held], _errors(getattr(alone, held)))
    return type(record)(**values)


def _one_at_a_time(belief: Family, prior: Family, early: list[Family], n: int) -> Family:
    """Each observation rounds every parameter again, and a location starts out as large as the prior's.

    The errors of the `early` beliefs pass through every later update, and those can be far worse conditioned.
    """
    values = {}
    for name, value in belief.given.items():
        domain = belief.domain_of(name)
        if is_discrete(domain):
            values[name] = value
            continue
        size = sizes(value) if isinstance(domain, PositiveDefinite) else _magnitudes(value)
        if _is_location(domain):
            size = size + sum(abs(arb(x)) for x in numbers_in(getattr(prior, name)))
        kept = sum(_errors(getattr(past, name)) for past in early) * len(early)
        values[name] = _add_errors(value, size * (Rounding.unit * n / ADDITIONS_PER_UNIT) + kept)
    return type(belief)(**values)


def _is_location(domain: Domain) -> bool:
    entry = innermost(domain)
    return entry == Interval() or isinstance(entry, Circle)
