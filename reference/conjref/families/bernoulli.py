from conjref.families.binomial import Successes
from conjref.model import LOGIT, PROBABILITY, alias, parameter


class Bernoulli(Successes):
    """One trial: 1 with probability p, and otherwise 0."""

    formulas = {"density": "p^x (1-p)^(1-x)", "h": "1", "T": "x", "eta": "log(p / (1-p))"}

    trials = 1
    p = parameter(PROBABILITY)
    logit = alias(p, LOGIT)
