"""Faults in samplers."""

import numpy as np

from tests.faults.registry import fault


@fault("wishart.sample", "google-deepmind/torch-distributions/issues/35")
def transposed_bartlett_factor(params, size, seed, faulty):
    rng, d = np.random.default_rng(seed), len(params.scale)
    upper = np.triu(rng.normal(size=(size, d, d)), 1)
    upper[:, range(d), range(d)] = np.sqrt(rng.chisquare(params.df - np.arange(d), (size, d)))
    root = np.linalg.cholesky(params.scale) @ (upper if faulty else upper.transpose(0, 2, 1))
    return root @ root.transpose(0, 2, 1)


@fault("normal_inverse_gamma.sample", "FrankPortman/bayesAB/commit/620bde6f888011f3d124e55259ea1f2032758122")
def kappa_outside_the_root(params, size, seed, faulty):
    rng = np.random.default_rng(seed)
    variance = params.scale / rng.gamma(params.shape, size=size)
    sd = np.sqrt(variance) / params.kappa if faulty else np.sqrt(variance / params.kappa)
    return params.mean + sd * rng.normal(size=size), variance


@fault("dirichlet.sample", "pyro-ppl/numpyro/issues/942", dtype="float32")
def gammas_underflow_before_they_are_normalised(params, size, seed, faulty):
    rng, shape = np.random.default_rng(seed), (size, len(params.alpha))
    if faulty:
        weights = np.maximum(rng.gamma(params.alpha, size=shape).astype(np.float32), np.finfo(np.float32).tiny)
    else:
        logs = np.log(rng.gamma(params.alpha + 1, size=shape)) - rng.exponential(size=shape) / params.alpha
        weights = np.exp(logs - logs.max(axis=1, keepdims=True)).astype(np.float32)
    return weights / weights.sum(axis=1, keepdims=True)
