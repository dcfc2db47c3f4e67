"""Faults in gradients."""

import numpy as np
from scipy import special, stats

from tests.faults.registry import fault


def in_successes(successes, p, x, count_in_digammas):
    """The derivative of a negative binomial's log cdf in its successes, as a mean over the counts up to x."""
    counts = np.arange(x + 1)
    masses = special.softmax(stats.nbinom.logpmf(counts, successes, p))
    lost = special.digamma(successes + count_in_digammas + 1) - special.digamma(successes + x + 1)
    return masses @ (special.digamma(counts + successes) - special.digamma(successes)) + np.log(p) + lost


@fault(
    "negative_binomial.logcdf.gradient",
    "stan-dev/math/issues/1662",
    broadcasts=["x"],
    accepts={"x": ["integer", {"min": 0, "max": 1_000}], "params.successes": {"max": 1e4}, "params.p": {"max": 0.999}},
)
def first_counts_digammas_serve_for_all(params, x, faulty):
    """The result is the gradient of the sum over a batch, as autodiff gives it."""
    r, p, counts = params.successes, params.p, np.atleast_1d(x)
    in_p = 0.0
    for count in counts:
        below = np.arange(count + 1)
        in_p += r / p - special.softmax(stats.nbinom.logpmf(below, r, p)) @ below / (1 - p)
    return {"successes": sum(in_successes(r, p, count, counts[0] if faulty else count) for count in counts), "p": in_p}
