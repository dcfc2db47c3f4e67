"""scikit-learn's BayesianRidge and GaussianProcessRegressor, each with its hyperparameters held fixed.

The ridge's prior has mean zero and one precision for every coefficient. The process has mean zero too, so it is fitted
to the data less the mean. Its `alpha` is the noise variance, which leaves it no jitter of its own.
"""

from functools import partial
from typing import Any

import sklearn
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import BayesianRidge

from conjcheck import Adapter, Unsupported

adapter = Adapter("scikit-learn", version=sklearn.__version__)

PAIR = "linear_regression-multivariate_normal"
STRENGTH = 2.0**200  # of the hyperpriors: no data can move the precisions by a rounding
SOME: dict[str, Any] = {"n": {"min": 1}}  # fit needs an observation
RIDGE = SOME | {"prior.mean": 0, "prior.precision": "isotropic"}


def ridge(prior, known, design, data):
    return BayesianRidge(
        alpha_init=known.precision,
        alpha_1=STRENGTH * known.precision,
        alpha_2=STRENGTH,
        lambda_init=prior.precision[0, 0],
        lambda_1=STRENGTH * prior.precision[0, 0],
        lambda_2=STRENGTH,
        fit_intercept=False,
    ).fit(design, data)


@adapter.implements(f"{PAIR}.posterior", accepts=RIDGE)
def posterior(prior, known, design, data):
    fit = ridge(prior, known, design, data)
    return {"mean": fit.coef_, "covariance": fit.sigma_}


@adapter.implements(f"{PAIR}.predictive", accepts=RIDGE)
def predictive(prior, known, design, data):
    mean, sd = ridge(prior, known, design, data).predict([known.regressors], return_std=True)
    return {"mean": mean, "sd": sd}


KERNELS = {
    "rbf": RBF,
    "matern12": partial(Matern, nu=0.5),
    "matern32": partial(Matern, nu=1.5),
    "matern52": partial(Matern, nu=2.5),
}


def fitted_process(kernel, known, design, data):
    """With no data it is left unfitted, and predicts from its prior."""
    covariance = ConstantKernel(known.variance) * kernel(known.lengthscale)
    process = GaussianProcessRegressor(covariance, alpha=known.noise_variance, optimizer=None)
    return process.fit(design, data - known.mean) if len(data) else process


def process_predictive(kernel, known, design, data, new_design):
    mean, covariance = fitted_process(kernel, known, design, data).predict(new_design, return_cov=True)
    return {"mean": known.mean + mean, "covariance": covariance}


def process_evidence(kernel, known, design, data):
    return fitted_process(kernel, known, design, data).log_marginal_likelihood()


def evidence_gradient(kernel, known, design, data):
    """The library differentiates in the logarithms of a kernel's parameters, so the noise has to be one of those."""
    if not known.noise_variance:
        raise Unsupported("a kernel's parameter needs a logarithm")
    covariance = ConstantKernel(known.variance) * kernel(known.lengthscale) + WhiteKernel(known.noise_variance)
    process = GaussianProcessRegressor(covariance, alpha=0, optimizer=None).fit(design, data - known.mean)
    _, slopes = process.log_marginal_likelihood(covariance.theta, eval_gradient=True)
    by_name = zip(("variance", "lengthscale", "noise_variance"), slopes, strict=True)
    return {"mean": process.alpha_.sum(), **{name: slope / known[name] for name, slope in by_name}}


for name, kernel in KERNELS.items():
    adapter.implements(f"gaussian_process_{name}.predictive")(partial(process_predictive, kernel))
    adapter.implements(f"gaussian_process_{name}.log_evidence", accepts=SOME)(partial(process_evidence, kernel))
    adapter.implements(f"gaussian_process_{name}.log_evidence.gradient", accepts=SOME)(
        partial(evidence_gradient, kernel)
    )
