"""dynamax in float64: its linear Gaussian model, and the conjugate priors and updates that its models learn with.

JAX compiles a function afresh for each shape of its inputs, so only a few shapes are asked.
"""

from importlib.metadata import version
from types import SimpleNamespace

import jax
import numpy as np
from dynamax.linear_gaussian_ssm import LinearGaussianSSM, inference
from dynamax.utils import distributions as dd

from conjcheck import Adapter

jax.config.update("jax_enable_x64", True)

adapter = Adapter("dynamax", version=version("dynamax"))

MODEL = "linear_gaussian"
STEPS, AHEAD, DRAWS = 6, 8, 4000
SMALL = {"d": {"max": 3}}
SERIES = {"d": 2, "n": STEPS}

smooth = jax.jit(inference.lgssm_smoother)


def parameters(prior, known):
    matrices = known.transition, known.process_covariance, known.emission, known.noise_covariance
    return inference.make_lgssm_params(prior.mean, prior.covariance, *matrices)


def smoothed(prior, known, data, transitions, process_covariances, emissions, noise_covariances):
    """With a matrix for each step. Entry t of the dynamics leads into step t, so entry 0 is not used."""

    def by_step(matrices, constant):
        given = [] if matrices is None else list(matrices)
        return np.array([constant] * (STEPS - len(given)) + given)

    dynamics = by_step(transitions, known.transition), by_step(process_covariances, known.process_covariance)
    observation = by_step(emissions, known.emission), by_step(noise_covariances, known.noise_covariance)
    return smooth(inference.make_lgssm_params(prior.mean, prior.covariance, *dynamics, *observation), data)


def series(quantity, answer):
    @adapter.implements(f"{MODEL}.{quantity}", accepts=SERIES)
    def ask(prior, known, data, transitions=None, process_covariances=None, emissions=None, noise_covariances=None):
        return answer(smoothed(prior, known, data, transitions, process_covariances, emissions, noise_covariances))


series("filter", lambda result: {"mean": result.filtered_means, "covariance": result.filtered_covariances})
series("smoother", lambda result: {"mean": result.smoothed_means, "covariance": result.smoothed_covariances})
series("log_evidence", lambda result: result.marginal_loglik)

slopes = jax.jit(jax.grad(lambda params, data: inference.lgssm_filter(params, data).marginal_loglik))


@adapter.implements(f"{MODEL}.log_evidence.gradient", accepts=SERIES)
def evidence_gradient(prior, known, data):
    initial = slopes(parameters(prior, known), data).initial
    return {"mean": initial.mean, "covariance": initial.cov}


@jax.jit
def forecasts(params, data):
    return LinearGaussianSSM(len(params.initial.mean), data.shape[1]).forecast(params, data, AHEAD)


@adapter.implements(f"{MODEL}.forecast", accepts=SERIES | {"steps": {"max": AHEAD}})
def forecast(prior, known, data, steps):
    _, _, means, covariances = map(np.asarray, forecasts(parameters(prior, known), data))
    return {"mean": means[steps - 1], "covariance": covariances[steps - 1]}


def floats(values):
    return jax.tree.map(lambda value: np.asarray(value, float), values)


def compiled(function):
    """Of a distribution's parameters and any further arrays."""
    run = jax.jit(lambda params, *rest: function(SimpleNamespace(**params), *rest))
    return lambda params, *rest: jax.tree.map(np.asarray, run(floats(vars(params)), *rest))


def family(name, build, swap=lambda point: point, accepts=SMALL):
    """`swap` takes one of its points to ours, or back."""
    log_prob = compiled(lambda params, x: build(params).log_prob(swap(x)))
    mode = compiled(lambda params: swap(build(params).mode()))
    draws = compiled(lambda params, key: swap(build(params).sample(DRAWS, seed=key)))

    def sample(params, size, seed):
        return jax.tree.map(lambda part: part[:size], draws(params, jax.random.key(seed)))

    adapter.implements(f"{name}.logpdf", accepts=accepts)(lambda params, x: log_prob(params, floats(x)))
    adapter.implements(f"{name}.mode", accepts=accepts)(lambda params: mode(params))
    adapter.implements(f"{name}.sample", accepts=accepts, max_size=DRAWS)(sample)


def inverse_wishart(p):
    return dd.InverseWishart(p.df, p.scale)


def normal_inverse_gamma(p):
    return dd.NormalInverseGamma(p.mean, p.kappa, p.shape, p.scale)


def normal_inverse_wishart(p):
    return dd.NormalInverseWishart(p.mean, p.kappa, p.df, p.scale)


def matrix_normal_inverse_wishart(p):
    """Its coefficients have a row for each output."""
    return dd.MatrixNormalInverseWishart(p.mean.T, p.kappa, p.df, p.scale)


def backwards(point):
    return tuple(reversed(point))


def backwards_and_transposed(point):
    return tuple(part.mT for part in reversed(point))


PLANE = {"d": 2}
WISHART = {"params.df": {"min": "d"}}  # fewer are refused, though not under `jit`
PRIOR = SMALL | {"prior.df": {"min": "d"}}
family("inverse_wishart", inverse_wishart, accepts=PLANE | WISHART)
family("normal_inverse_gamma", normal_inverse_gamma, backwards, accepts={})
family("normal_inverse_wishart", normal_inverse_wishart, backwards, accepts=PLANE | WISHART)
family(
    "matrix_normal_inverse_wishart", matrix_normal_inverse_wishart, backwards_and_transposed, accepts=PLANE | WISHART
)
family("matrix_normal", lambda p: dd.MatrixNormalPrecision(p.mean, p.row_covariance, p.column_precision), accepts=PLANE)

variance = compiled(lambda params: inverse_wishart(params).variance())
adapter.implements("inverse_wishart.variance", accepts=SMALL | WISHART)(lambda params: variance(params))
adapter.implements("inverse_wishart.mean", accepts=PLANE | WISHART)(lambda params: inverse_wishart(params).mean())


def update(build, rule, names):
    """`names` are ours for the parameters of the posterior, in its order. Updates take sums of the data."""
    run = compiled(lambda prior, sums: list(rule(build(prior), sums).parameters.values()))

    def posterior(prior, *sums):
        return dict(zip(names.split(), run(prior, floats(sums)), strict=True))

    return posterior


scalar = update(normal_inverse_gamma, dd.nig_posterior_update, "mean kappa shape scale")
vector = update(normal_inverse_wishart, dd.niw_posterior_update, "mean kappa df scale")
scatter = update(inverse_wishart, dd.iw_posterior_update, "df scale")
regression = update(matrix_normal_inverse_wishart, dd.mniw_posterior_update, "mean kappa df scale")


@adapter.implements("normal-normal_inverse_gamma.posterior")
def scalar_posterior(prior, data):
    data = floats(data)
    return scalar(prior, data.sum(), data @ data, len(data))


@adapter.implements("multivariate_normal-normal_inverse_wishart.posterior", accepts=PRIOR)
def vector_posterior(prior, data):
    data = floats(data)
    return vector(prior, data.sum(axis=0), data.T @ data, len(data))


@adapter.implements("multivariate_normal-inverse_wishart.posterior", accepts=PRIOR)
def scatter_posterior(prior, known, data):
    residuals = floats(data) - known.mean
    return scatter(prior, residuals.T @ residuals, len(data))


@adapter.implements("multivariate_regression-matrix_normal_inverse_wishart.posterior", accepts=PRIOR)
def regression_posterior(prior, design, data):
    design, data = floats((design, data))
    belief = regression(prior, design.T @ design, design.T @ data, data.T @ data, len(data))
    return belief | {"mean": belief["mean"].T}
