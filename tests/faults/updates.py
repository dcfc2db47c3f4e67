"""Faults in posteriors and in the parameters of predictives."""

import math

import numpy as np
from numpy.linalg import inv, solve

from tests.faults.registry import fault

REGRESSION = "linear_regression-multivariate_normal"


def moments(data, weights=None):
    weights = np.ones(len(data)) if weights is None else weights
    n = weights.sum()
    mean = weights @ data / n if n else np.zeros(data.shape[1:])
    return n, mean, (weights * (data - mean).T) @ (data - mean)


def located(prior, n, mean):
    """The new mean and kappa, and the squares that the prior's mean adds."""
    kappa, gap = prior.kappa + n, mean - prior.mean
    location = {"mean": (prior.kappa * prior.mean + n * mean) / kappa, "kappa": kappa}
    return location, prior.kappa / kappa * n * np.multiply.outer(gap, gap)


def normal_gamma(prior, n, mean, scatter):
    location, shift = located(prior, n, mean)
    return location | {"shape": prior.shape + n / 2, "rate": prior.rate + (scatter + shift) / 2}


@fault("multivariate_normal-normal_wishart.posterior", "JuliaStats/ConjugatePriors.jl/pull/28")
def inverse_not_taken(prior, data, faulty):
    n, mean, scatter = moments(data)
    location, shift = located(prior, n, mean)
    name = "scale" if faulty else "inverse_scale"
    return location | {"df": prior.df + n, name: getattr(prior, name) + scatter + shift}


@fault("normal-normal_inverse_gamma.posterior", "lawmurray/Birch/commit/43eb1c9e83cc64c54f205491bb769bc4931c7e3a")
def variance_multiplier_dropped(prior, data, faulty):
    n, mean, scatter = moments(data)
    location, shift = located(prior, n, mean)
    shift = (mean - prior.mean) ** 2 if faulty else shift
    return location | {"shape": prior.shape + n / 2, "scale": prior.scale + (scatter + shift) / 2}


@fault(f"{REGRESSION}.posterior", "bayesianbandits/bayesianbandits/pull/45")
def variance_for_precision(prior, known, design, data, faulty):
    start = prior.covariance if faulty else prior.precision
    precision = start + known.precision * (design.T @ design)
    return {"mean": solve(precision, start @ prior.mean + known.precision * (data @ design)), "precision": precision}


@fault(f"{REGRESSION}.posterior.covariance", "scikit-learn/scikit-learn/issues/31093", "inaccurate")
def null_space_dropped(prior, known, design, faulty, data):
    root = np.linalg.cholesky(prior.covariance)
    if not faulty or not len(data):
        return inv(prior.precision + known.precision * (design.T @ design))
    _, values, rows = np.linalg.svd(design @ root, full_matrices=False)
    return root @ (rows.T / (known.precision * values**2 + 1)) @ rows @ root.T


@fault("normal-normal_gamma.posterior", "JuliaStats/Distributions.jl/commit/1fd03d8898839c456978ecd89ecaf0723764d311")
def weights_dropped(prior, data, weights, faulty):
    n, mean, scatter = moments(data, weights)
    if faulty:
        scatter = np.r_[weights[:1], np.ones_like(weights[1:])] @ (data - mean) ** 2
    return normal_gamma(prior, n, mean, scatter)


@fault("normal-normal_gamma.posterior", "promised-ai/rv/commit/fd8bbf890a6ab5c0212b84af43dc5f3e697021c1", "inaccurate")
def raw_sum_of_squares(prior, data, faulty):
    post = normal_gamma(prior, *moments(data))
    if faulty:
        post["rate"] = prior.rate + (data @ data + prior.kappa * prior.mean**2 - post["kappa"] * post["mean"] ** 2) / 2
    return post


@fault("normal-normal_gamma.posterior", "FrankPortman/bayesAB/commit/b716ef52d712843bc5c8fff9f52eadf62fd52b08")
def n_for_n_minus_one(prior, data, faulty):
    n, mean, _ = moments(data)
    unbiased = np.var(data, ddof=1) if n > 1 else 0.0
    return normal_gamma(prior, n, mean, (n if faulty else n - 1) * unbiased)


@fault(f"{REGRESSION}.predictive.variance", "scikit-learn/scikit-learn/issues/33757")
def centring_dropped(prior, known, design, data, faulty):
    """The covariance is that of coefficients for a shifted design, so the new row has to be shifted too."""
    shift = np.eye(design.shape[1])
    if faulty and len(data):
        shift[0, 1:] = -design[:, 1:].mean(axis=0)
    precision = shift.T @ (prior.precision + known.precision * (design.T @ design)) @ shift
    return known.variance + known.regressors @ solve(precision, known.regressors)


@fault("normal-normal.log_evidence", "rlabbe/filterpy/issues/260")
def likelihood_at_the_updated_mean(prior, known, data, faulty):
    """A Kalman filter whose state never moves."""
    mean, variance, total = prior.mean, prior.variance, 0.0
    for y in data.tolist():
        spread = variance + known.variance
        updated = mean + variance / spread * (y - mean)
        total -= (math.log(2 * math.pi * spread) + (y - (updated if faulty else mean)) ** 2 / spread) / 2
        mean, variance = updated, variance / spread * known.variance
    return total


@fault("normal-normal.posterior", "pykalman/pykalman/issues/166")
def first_noise_for_every_step(prior, known, data, weights, faulty):
    """The same filter, where a weight divides its observation's noise."""
    precisions = known.precision * (np.full(len(data), weights[:1].sum()) if faulty else weights)
    precision = prior.precision + precisions.sum()
    return {"mean": (prior.precision * prior.mean + precisions @ data) / precision, "precision": precision}
