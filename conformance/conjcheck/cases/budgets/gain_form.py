"""The covariance form of a regression's update, P - K X P, which cancels where the data far outweighs the prior."""

import math

from conjref.arithmetic import RationalBalls, fn, to_float, working
from conjref.errors import Imprecise
from conjref.inputs.records import READING_BITS, Inputs, PairInputs


def shrinkage(inputs: Inputs) -> float:
    """By about what factor the data shrinks the prior's variances; 0 if the model has no covariance form."""
    if not (isinstance(inputs, PairInputs) and inputs.known.gain_form and len(inputs.data)):
        return 0.0
    with working(READING_BITS, RationalBalls):
        before, after = (getattr(belief, inputs.known.gain_form) for belief in (inputs.prior, inputs.posterior()))
        try:
            return to_float(fn.inverse(before).diagonal() @ after.diagonal())
        except Imprecise:
            return math.inf


def loss_of(inputs: Inputs) -> float:
    """In roundings. The subtraction loses the shrinkage, and a gain from an explicit inverse loses it again."""
    return min(shrinkage(inputs), 1e150) ** 2
