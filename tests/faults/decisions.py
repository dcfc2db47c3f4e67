"""Faults in log tails, and in the decisions of an A/B test."""

import numpy as np
from scipy import special as sp
from scipy import stats

from conjcheck import Unsupported
from tests.false_alarms.summaries import beta_chance_greater
from tests.faults.registry import fault


@fault("normal.logsf", "pymc-devs/pymc/issues/7996", "inaccurate")
def log_upper_tail_from_the_log_cdf(params, x, faulty):
    z = (x - params.mean) / params.sd
    if faulty:
        with np.errstate(divide="ignore"):
            return np.log(-np.expm1(sp.log_ndtr(z)))
    return sp.log_ndtr(-z)


@fault("beta.expected_loss", "FrankPortman/bayesAB/commit/bb9e5f5")
def mean_of_the_winner_for_the_loss(params, other, faulty):
    """E[B; B > A] and E[A; B > A] are each a mean times the chance to beat, with one shape raised by 1."""
    a, b, c, d = params.alpha, params.beta, other.alpha, other.beta
    if (ahead := beta_chance_greater(c + 1, d, a, b)) is None or (
        behind := beta_chance_greater(c, d, a + 1, b)
    ) is None:
        raise Unsupported("a shape is too small or too large for this quadrature")
    return stats.beta.mean(c, d) * ahead - (0 if faulty else stats.beta.mean(a, b) * behind)
