"""Faults in filters and in the scores of Bayesian networks."""

import numpy as np
from scipy.special import gammaln

from tests.false_alarms.structured import forward, joseph_form, kalman_filter
from tests.faults.registry import fault


@fault("linear_gaussian.log_evidence", "rlabbe/filterpy/issues/260")
def likelihood_at_the_updated_state(prior, known, data, faulty):
    total = 0.0
    for step, y in zip(forward(joseph_form, prior, known, data), data, strict=True):
        residual = y - step.H @ step.after[0] if faulty else step.v
        total -= (np.linalg.slogdet(2 * np.pi * step.S)[1] + residual @ np.linalg.solve(step.S, residual)) / 2
    return total


@fault("linear_gaussian.filter", "pykalman/pykalman/issues/166")
def varying_noise_overwritten_by_its_first_entry(prior, known, data, process_covariances, noise_covariances, faulty):
    varying = {"process_covariances": process_covariances, "noise_covariances": noise_covariances}
    if faulty:
        varying = {name: [*matrices[:1]] * len(matrices) for name, matrices in varying.items()}
    return kalman_filter(joseph_form, prior=prior, known=known, data=data, **varying)


@fault("conditional_table-dirichlet_rows.log_evidence", "pgmpy/pgmpy")
def unseen_configurations_keep_their_normaliser(prior, data, rows, faulty):
    """Configurations that never occur are dropped from one of the two sums that should cancel for them."""
    counts = np.zeros(prior.alpha.shape)
    np.add.at(counts, (rows, data), 1)
    totals, visits = prior.alpha.sum(axis=1), counts.sum(axis=1)
    after = gammaln(totals + visits)[visits > 0 if faulty else slice(None)]
    return (gammaln(prior.alpha + counts) - gammaln(prior.alpha)).sum() + gammaln(totals).sum() - after.sum()
