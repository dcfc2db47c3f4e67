"""What a pair answers for itself.

These are the density of data with theta integrated out, the expected log likelihood, and the weights that the evidence
gives to explanations of the data: which prior it came from, and when theta last changed.
"""

import math
from collections.abc import Mapping
from itertools import combinations, pairwise
from math import prod
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import filled
from conjref.domains import PROBABILITY, Simplex
from conjref.errors import InputError, NotConverged
from conjref.inputs.records import PairInputs
from conjref.limits import MAX_MATRIX
from conjref.model import Data, Family, Pair
from conjref.model.parameters import naming
from conjref.model.structured import LONGEST_SWEPT
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.inputs import Asked, Chooser, InDomain, Input, Observation, Observations
from conjref.routes import Average, Found, JointDensity

MOST_RUN_OBSERVATIONS = 1_000  # the time is quadratic in them
_UPDATES_IN_A_CASE = 100
_MOST_ENUMERATED = 12
_COMPONENTS = "components"  # the dimension that the priors and their proportions share


def log_evidence(model: PairInputs) -> Number:
    if model.prior_name:
        try:
            model.prior.validate()
        except (InputError, ZeroDivisionError):
            raise InputError(f"the {model.prior_name} prior is improper, so the data has no evidence") from None
    return fn.number(0) if model.data.n == 0 else model.known.log_evidence(model.prior, model.data)


def _log_joint_predictive(model: PairInputs, new: Data) -> Number:
    """The evidence of the new observations, with the posterior as their prior."""
    return log_evidence(PairInputs(model.posterior(), model.known.after(model.data), new))


def _expected_log_likelihood(model: PairInputs, x: Any) -> Number:
    known, belief = model.known.after(model.data), model.posterior()
    if not known.outcomes(belief).contains(x):
        raise InputError(f"x must be {known.outcomes(belief)}")
    assert known.expected_log_likelihood
    return known.expected_log_likelihood(belief, x)


def _mean_log_likelihood(joint: JointDensity, x: Any) -> Average:
    new = joint.as_data(x)
    return Average(
        lambda theta: [joint.further_log_likelihood(theta, new)],
        lambda means, sizes: Found(means, 1),
        apart=True,
        breaks=joint.extended(new).breaks,
    )


def _define_log_density(name: str, **traits: Any) -> None:
    define(Quantity(name, of_pair=True, logarithmic=True, no_density=-math.inf, **traits))


_define_log_density(
    "log_evidence",
    formula=log_evidence,
    hook="log_evidence",
    adds_over_data=True,
    route=lambda joint: joint.whole.log_mass,
    gradient_in="prior",
)
_define_log_density(
    "log_joint_predictive",
    inputs={"new": Observations()},
    formula=_log_joint_predictive,
    route=lambda joint, new: joint.log_predictive(new),
    expensive=True,
)
_define_log_density(
    "expected_log_likelihood",
    inputs={"x": Observation()},
    formula=_expected_log_likelihood,
    hook="expected_log_likelihood",
    route=_mean_log_likelihood,
)


class Components(Input):
    """A list of priors for one pair."""

    def read(self, value: Any, asked: Asked) -> list[Family]:
        model, priors = asked.inputs, []
        assert isinstance(model, PairInputs)
        if len(value) > MAX_MATRIX:
            raise InputError(f"there are {len(value):,} priors; the limit is {MAX_MATRIX}")
        for number, given in enumerate(value, 1):
            with naming(f"prior {number}"):
                priors.append(prior := model.known.prior.read(given, asked.dims))
                model.known.read(model.known.given, asked.dims, prior=prior)
        asked.dims[_COMPONENTS] = len(priors)
        return priors

    def draw(self, chooser: Chooser) -> list[Any]:
        return chooser.priors(chooser.integer(2, 3))


class Proportions(InDomain):
    def draw_after(self, chooser: Chooser, earlier: Mapping[str, Any]) -> Any:
        return chooser.value(Simplex(len(earlier["components"])))


def _mixture_posterior(model: PairInputs, components: list[Family], proportions: Array) -> Array:
    evidences = [fn.exp(log_evidence(model.replace(prior=prior))) for prior in components]
    return _normalised(proportions * evidences)


def _mixture_route(joint: JointDensity, components: list[Family], proportions: Array) -> Array:
    masses = [
        share * fn.exp(joint.under(prior).whole.log_mass) for share, prior in zip(proportions, components, strict=True)
    ]
    return _normalised(np.array(masses))


def _run_lengths(model: PairInputs, hazard: Number) -> Array:
    """The recursion of Adams and MacKay. After each observation, theta is drawn afresh with probability `hazard`."""
    if len(model.data) > MOST_RUN_OBSERVATIONS:
        raise InputError(f"data: {len(model.data):,} observations are past the limit of {MOST_RUN_OBSERVATIONS:,}")
    known, beliefs, masses = model.known, [model.prior], filled(1, 1)  # by the length of the run
    log_evidence(model.replace(data=model.data.window(0, 0)))  # refuses an improper prior
    for t in range(len(model.data)):
        x = model.data.window(t, t + 1)
        masses = masses * [fn.exp(known.log_evidence(belief, x)) for belief in beliefs]
        masses = np.array([masses.sum() * hazard, *masses * (1 - hazard)])
        known, beliefs = known.after(x), [model.prior, *(known.posterior(belief, x) for belief in beliefs)]
    return _normalised(masses)


def _run_lengths_route(joint: JointDensity, hazard: Number) -> Found:
    """Every way to cut the data into runs, each with its evidence by quadrature."""
    n = joint.observations
    if n > _MOST_ENUMERATED:
        raise NotConverged(f"the runs are enumerated for at most {_MOST_ENUMERATED} observations")
    evidence = {
        ends: fn.exp(joint.window(*ends).whole.log_mass) for ends in combinations(range(n + 1), 2) if ends != (0, n)
    }
    evidence[0, n] = fn.exp(joint.whole.log_mass)
    masses = filled(0, n + 1)
    for changes in range(n + 1):
        for cuts in combinations(range(1, n + 1), changes):  # theta changes after so many observations
            runs = pairwise(sorted({0, *cuts, n}))
            chance = prod([hazard] * changes + [1 - hazard] * (n - changes), start=fn.number(1))
            masses[n - max(cuts, default=0)] += chance * prod(evidence[run] for run in runs)
    return Found(_normalised(masses), route="enumeration")


def _run_cost(sizes: Mapping[str, int]) -> int:
    """Each pair of observations takes an update, whose time grows with the dimensions."""
    return 1 + sizes["n"] ** 2 * (1 + sum(sizes.values()) - sizes["n"]) // _UPDATES_IN_A_CASE


def _normalised(masses: Array) -> Array:
    return masses / masses.sum()


def _has_quick_evidence(pair: type[Pair]) -> bool:
    """Where one evidence is a quadrature over two axes, and takes seconds, the many that these need are not offered."""
    return pair.prior.quadrature_axes < 2


def _can_restart(pair: type[Pair]) -> bool:
    """Where observations use theta up, as draws do a population, there is no drawing it afresh."""
    return _has_quick_evidence(pair) and pair.remaining is Pair.remaining


def _define_weights(name: str, inputs: dict[str, Input], **traits: Any) -> None:
    define(Quantity(name, inputs, of_pair=True, expensive=True, on_demand=True, **traits))


_define_weights(
    "run_lengths",
    {"hazard": InDomain(PROBABILITY)},
    formula=_run_lengths,
    route=_run_lengths_route,
    suits=_can_restart,
    budget=BudgetRule.RUN_LENGTHS,
    longest_case=LONGEST_SWEPT,
    cost=_run_cost,
)
_define_weights(
    "mixture_posterior",
    {"components": Components(), "proportions": Proportions(Simplex(_COMPONENTS))},
    formula=_mixture_posterior,
    route=_mixture_route,
    suits=_has_quick_evidence,
    budget=BudgetRule.MIXTURE,
    priors="components",
)
