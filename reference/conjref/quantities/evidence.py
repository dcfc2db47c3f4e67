"""What a pair answers for itself: the density of data with theta integrated out, and the expected log likelihood."""

import math
from typing import Any

from conjref.arithmetic import Number, fn
from conjref.errors import InputError
from conjref.inputs.records import PairInputs
from conjref.model import Data
from conjref.quantities.definition import Quantity, define
from conjref.quantities.inputs import Observation, Observations
from conjref.routes import Average, Found, JointDensity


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


def _define(name: str, **traits: Any) -> None:
    define(Quantity(name, of_pair=True, logarithmic=True, no_density=-math.inf, **traits))


_define(
    "log_evidence",
    formula=log_evidence,
    hook="log_evidence",
    route=lambda joint: joint.whole.log_mass,
    gradient_in="prior",
)
_define(
    "log_joint_predictive",
    inputs={"new": Observations()},
    formula=_log_joint_predictive,
    route=lambda joint, new: joint.log_predictive(new),
    expensive=True,
)
_define(
    "expected_log_likelihood",
    inputs={"x": Observation()},
    formula=_expected_log_likelihood,
    hook="expected_log_likelihood",
    route=_mean_log_likelihood,
)
