"""Weighing explanations of a pair's data by their evidence: which prior it came from, and when theta last changed."""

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
from conjref.model import Family, Pair
from conjref.model.parameters import naming
from conjref.model.structured import LONGEST_SWEPT
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.evidence import log_evidence
from conjref.quantities.inputs import Asked, Chooser, InDomain, Input
from conjref.routes import Found, JointDensity

MOST_RUN_OBSERVATIONS = 1_000  # the time is quadratic in them
_UPDATES_IN_A_CASE = 100
_MOST_ENUMERATED = 12
_COMPONENTS = "components"  # the dimension that the priors and their proportions share


class Components(Input):
    """A list of priors for one pair."""

    def read(self, value: Any, asked: Asked) -> list[Family]:
        model, priors = asked.inputs, []
        assert isinstance(model, PairInputs)
        for number, given in enumerate(value, 1):
            with naming(f"prior {number}"):
                priors.append(prior := model.known.prior.read(given, asked.dims))
                model.known.read(model.known.given, asked.dims, prior=prior)
        if len(priors) > MAX_MATRIX:
            raise InputError(f"there are {len(priors):,} priors; the limit is {MAX_MATRIX}")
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
    return np.array([mass / sum(masses) for mass in masses])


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
    return Found(masses / masses.sum(), route="enumeration")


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


def _define(name: str, inputs: dict[str, Input], **traits: Any) -> None:
    define(Quantity(name, inputs, of_pair=True, expensive=True, on_demand=True, **traits))


_define(
    "run_lengths",
    {"hazard": InDomain(PROBABILITY)},
    formula=_run_lengths,
    route=_run_lengths_route,
    suits=_can_restart,
    budget=BudgetRule.RUN_LENGTHS,
    longest_case=LONGEST_SWEPT,
    cost=_run_cost,
)
_define(
    "mixture_posterior",
    {"components": Components(), "proportions": Proportions(Simplex(_COMPONENTS))},
    formula=_mixture_posterior,
    route=_mixture_route,
    suits=_has_quick_evidence,
    budget=BudgetRule.MIXTURE,
    priors="components",
)
