"""The view of a pair that routes get: the prior's density and each observation's, and none of its closed forms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any

from conjref.arithmetic import NEG_INF, Number, fn
from conjref.model import Data, Family, Interval, Pair
from conjref.model.registry import is_shipped
from conjref.routes.density import Density

_MOST_KEPT_ROWS = 1_000


@dataclass(frozen=True, kw_only=True)
class JointDensity(Density):
    """The prior's density times the data's likelihood, as a function of theta. Its mass is the evidence."""

    extended: Callable[[Data], Density]  # the same with further observations
    further_log_likelihood: Callable[[Any, Data], Number]  # of those alone, at a theta
    as_data: Callable[[Any], Data]  # one further observation
    observations: int
    window: Callable[[int, int], Density]  # the same with only the observations from one position up to another
    under: Callable[[Family], Density]  # the same with another prior

    def log_predictive(self, new: Data) -> Number:
        """The evidence with the new observations, over that without."""
        return self.extended(new).integral().log_mass - self.whole.log_mass


def joint_density(known: Pair, prior: Family, data: Data, digits: int, *, normalised: bool = True) -> JointDensity:
    """An improper prior cannot be `normalised`."""
    so_far, after = _joint(known, prior, digits, data, normalised=normalised), known.after(data)
    return JointDensity(
        so_far.log_kernel,
        so_far.domain,
        digits,
        so_far.breaks,
        so_far.is_users,
        extended=lambda new: _joint(known, prior, digits, data, new, normalised=normalised),
        further_log_likelihood=lambda theta, new: after.log_likelihood(known.remaining(theta, data), new),
        as_data=lambda x: after.as_data(x),
        observations=len(data),
        window=lambda start, stop: _joint(
            known.after(data.window(0, start)), prior, digits, data.window(start, stop), normalised=normalised
        ),
        under=lambda other: _joint(known, other, digits, data, normalised=True),
    )


def _joint(known: Pair, prior: Family, digits: int, *batches: Data, normalised: bool) -> Density:
    """The prior's density times the likelihood of each batch in turn."""
    log_prior = prior.log_density if normalised else prior.log_kernel

    *earlier, last = batches
    *knowns, latest = accumulate(earlier, lambda now, data: now.after(data), initial=known)
    likelihoods, last_likelihood = list(map(_likelihood, knowns, earlier)), _likelihood(latest, last)

    def log_joint(theta: Any) -> Number:
        total = log_prior(theta)
        for now, data, likelihood in zip(knowns, earlier, likelihoods, strict=True):
            total += likelihood(theta)
            if total is NEG_INF:
                return total
            theta = now.remaining(theta, data)
        return total + last_likelihood(theta)

    breaks = list(prior.breaks())
    support = prior.support()
    if isinstance(support, Interval) and any(batches) and _support_moves(known, support):
        breaks += [x for data in batches for x in (data.max, min(data.block, default=None)) if x is not None]
    return Density(log_joint, support, digits, breaks, not is_shipped(type(prior)))


def _likelihood(known: Pair, data: Data) -> Callable[[Any], Number]:
    """Its logarithm, as a function of theta."""
    if len(data if known.sequential else data.block) > _MOST_KEPT_ROWS:
        return partial(known.log_likelihood, data=data)
    return partial(known.log_likelihood_by_rows, rows=list(known.rows(data)), shape=data.shape)


def _support_moves(known: Pair, thetas: Interval) -> bool:
    """If the support of an observation depends on theta, the likelihood jumps at the extreme observations."""
    low = fn.number(thetas.low or 0)
    step = 1 if thetas.high is None else (thetas.high - low) / 4
    try:
        a, b = (known.observation(low + step * k).support() for k in (1, 2))
    except ValueError:
        return False
    return a != b and isinstance(a, Interval)
