from conjref.families.negative_binomial import SUCCESS_PROBABILITY, Failures
from conjref.model import LOGIT, alias, parameter


class ShiftedGeometric(Failures):
    """The trials up to and including the first success, from 1."""

    formulas = {"density": "p (1-p)^(x-1)", "h": "1", "T": "x", "eta": "log(1-p)"}

    first = successes = 1
    p = parameter(SUCCESS_PROBABILITY)
    logit = alias(p, LOGIT)
