"""A prior read as data: what it is worth, and how it is blended with the real data."""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from conjref.arithmetic import UNDEFINED, Value, fn, map_numbers
from conjref.errors import InputError, unknown
from conjref.limits import DEFAULT_DIGITS
from conjref.model import Domain, PositiveDefinite, Product
from conjref.theory.subjects import Model, PairName, Update

Convention: TypeAlias = Literal["mean", "mode", "haldane"]
CONVENTIONS: tuple[Convention, ...] = get_args(Convention)


def pseudo_counts(pair: PairName, convention: Convention, *, digits: int = DEFAULT_DIGITS, **inputs: Any) -> Value:
    """The statistics of the data that the prior is worth. "observations" is its equivalent sample size.

    Pooled with the real data, their maximum likelihood estimate is the posterior's "mean" or its "mode". "haldane"
    counts from the prior whose parameters are all zero. A prior weaker than the baseline has negative counts.
    """
    return Model(pair, inputs).certify(lambda update: worth(update, update.prior, convention), digits)


def prior_share(pair: PairName, convention: Convention, *, digits: int = DEFAULT_DIGITS, **inputs: Any) -> Value:
    """For each sample size among the pseudo-counts, the part of the posterior's that comes from the prior."""
    return Model(pair, inputs).certify(lambda update: shares(update, convention), digits)


def blend(pair: PairName, convention: Convention, *, digits: int = DEFAULT_DIGITS, **inputs: Any) -> Value:
    """The posterior's mean or mode as `weight prior + (1 - weight) mle`, with those four entries.

    The weight is a matrix where the prior's strength differs by direction. Of a mean and a spread, this is the mean.
    """
    return Model(pair, inputs).certify(lambda update: blended(update, convention), digits)


def conflict(pair: PairName, *, digits: int = DEFAULT_DIGITS, **inputs: Any) -> Value:
    """What the gap between the prior's mean and the data's adds to the sum of `squares`, and so to a Gamma's `rate`."""
    return Model(pair, inputs).certify(conflict_of, digits)


def worth(update: Update, belief: Any, convention: Convention) -> dict[str, Any]:
    if convention not in CONVENTIONS:
        raise unknown("convention", convention, CONVENTIONS)
    if not update.known.pseudo_data:
        raise InputError(f"{update.known.id} does not declare pseudo_data")
    try:
        return update.known.pseudo_data(belief, convention)
    except ZeroDivisionError:
        raise InputError("with these known quantities an observation says nothing, so none can be counted") from None


def shares(update: Update, convention: Convention) -> dict[str, Any]:
    before, after = (worth(update, belief, convention) for belief in (update.prior, update.posterior))
    sizes = [name for name in before if name.endswith("observations")]
    if not sizes:
        raise InputError(f"what {update.known.id}'s prior is worth depends on the direction: see the blend's weight")
    return {name: _ratio(before[name], after[name]) for name in sizes}


def blended(update: Update, convention: Convention) -> dict[str, Any]:
    before, after = (worth(update, belief, convention) for belief in (update.prior, update.posterior))
    if not update.known.estimate:
        raise InputError(f"the posterior {convention} of {update.known.id} is not a blend")
    top, bottom = update.known.estimate
    support = update.prior.support()
    space = support.parts[0] if isinstance(support, Product) else support
    return {
        "prior": _estimate(before[top], before[bottom], space),
        "mle": _ratio(after[top] - before[top], after[bottom] - before[bottom]),
        "weight": _ratio(before[bottom], after[bottom]),
        "posterior": _estimate(after[top], after[bottom], space),
    }


def has_conflict(update: Update) -> bool:
    two_parts = bool(update.known.estimate) and isinstance(update.prior.support(), Product)
    return two_parts and "spread_observations" in worth(update, update.prior, "haldane")


def conflict_of(update: Update) -> dict[str, Any]:
    """The posterior's squares, less what they would be had the prior's mean been the data's."""
    if not has_conflict(update):
        raise InputError(f"{update.known.id} has no conflict term: it needs an unknown mean and an unknown spread")
    centre = update.prior.mean if update.data.n == 0 else blended(update, "haldane")["mle"]
    squares = worth(update, update.posterior, "haldane")["squares"]
    if any(entry is UNDEFINED for entry in np.ravel(centre)):
        raise InputError("the conflict term needs one least-squares estimate, and the design has too low a rank")
    agreeing = update.known.posterior(update.prior.replace(mean=centre), update.data)
    added = squares - worth(update, agreeing, "haldane")["squares"]
    return {"squares": added} | ({} if np.ndim(added) else {"rate": added / 2})


def _ratio(top: Any, bottom: Any) -> Any:
    """bottom^-1 top, which is undefined unless `bottom` is positive."""
    if not np.ndim(bottom):
        return top / bottom if fn.sign(bottom) > 0 else _undefined(top)
    if not PositiveDefinite(len(bottom)).contains(bottom):
        return _undefined(top if np.ndim(top) else bottom)
    return fn.inverse(bottom) @ top if np.ndim(top) else fn.inverse(bottom) * top


def _estimate(top: Any, bottom: Any, space: Domain) -> Any:
    """Negative counts put the ratio outside the parameter space, where it is no mean or mode."""
    ratio = _ratio(top, bottom)
    return ratio if np.ravel(ratio)[0] is UNDEFINED or space.contains(ratio) else _undefined(ratio)


def _undefined(like: Any) -> Any:
    return map_numbers(lambda _: UNDEFINED, like)
