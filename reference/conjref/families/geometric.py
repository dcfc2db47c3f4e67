from conjref.families.negative_binomial import SUCCESS_PROBABILITY, Failures
from conjref.model import LOGIT, alias, parameter


class Geometric(Failures):
    """The failures before the first success, from 0."""

    formulas = {"density": "p (1-p)^x", "h": "1", "T": "x", "eta": "log(1-p)"}

    successes = 1
    p = parameter(SUCCESS_PROBABILITY)
    logit = alias(p, LOGIT)
