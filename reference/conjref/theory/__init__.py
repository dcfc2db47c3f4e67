"""The theory of exponential families and their conjugate priors, as functions that return certified values.

A family or pair is given by its id or its class, and inputs are named as for `conjref.evaluate`.
"""

from conjref.theory.approximation.projection import Minimality, divergence, minimality, project
from conjref.theory.approximation.targets import Target, density, mixture, tilted
from conjref.theory.families.closed_forms import Agreement, check_closed_forms
from conjref.theory.families.coordinates import convert, cumulant
from conjref.theory.families.derived import derive
from conjref.theory.priors.canonical import CanonicalPrior, canonical_prior, to_canonical
from conjref.theory.priors.limits import predictive_gap
from conjref.theory.priors.noninformative import NamedPrior, named_priors
from conjref.theory.priors.pseudo import Convention, blend, conflict, prior_share, pseudo_counts
from conjref.theory.updates.arms import Experiment, compare_arms
from conjref.theory.updates.explanation import Explanation, explain

__all__ = [
    "Agreement",
    "CanonicalPrior",
    "Convention",
    "Experiment",
    "Explanation",
    "Minimality",
    "NamedPrior",
    "Target",
    "blend",
    "canonical_prior",
    "check_closed_forms",
    "compare_arms",
    "conflict",
    "convert",
    "cumulant",
    "density",
    "derive",
    "divergence",
    "explain",
    "minimality",
    "mixture",
    "named_priors",
    "predictive_gap",
    "prior_share",
    "project",
    "pseudo_counts",
    "tilted",
    "to_canonical",
]
