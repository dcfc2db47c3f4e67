"""scikit-learn's BayesianRidge and GaussianProcessRegressor, each with its hyperparameters held fixed.

The ridge's prior has mean zero and one precision for every coefficient. Any other normal prior is brought to that form,
by writing the coefficients as mean + root @ w. The process has mean zero too, so it is fitted to the data less the
mean. Its `alpha` is the noise variance, which leaves it no jitter of its own.
"""

from functools import partial

import numpy as np
import sklearn
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import BayesianRidge

from conjcheck import Adapter, Unsupported

adapter = Adapter("scikit-learn", version=sklearn.__version__)

PAIR = "linear_regression-multivariate_normal"
STRENGTH = 2.0**200  # of the hyperpriors: no data can move the precisions by a rounding
SPREAD = 1e3  # of the scales that the change of variables may mix


class Fit:
    def __init__(self, prior, known, design, data):
        if not len(data):
            raise Unsupported("fit needs an observation")
        sizes = abs(design).max(axis=0)
        if np.linalg.cond(prior.covariance) > SPREAD or sizes.max() > SPREAD * sizes.min():
            raise Unsupported("the adapter's own change of variables would lose digits")
        self.mean, self.root = prior.mean, np.linalg.cholesky(prior.covariance)
        self.ridge = BayesianRidge(
            alpha_init=known.precision,
            alpha_1=STRENGTH * known.precision,
            alpha_2=STRENGTH,
            lambda_init=1.0,
            lambda_1=STRENGTH,
            lambda_2=STRENGTH,
            fit_intercept=False,
        ).fit(design @ self.root, data - design @ self.mean)


@adapter.implements(f"{PAIR}.posterior")
def posterior(prior, known, design, data):
    fit = Fit(prior, known, design, data)
    return {"mean": fit.mean + fit.root @ fit.ridge.coef_, "covariance": fit.root @ fit.ridge.sigma_ @ fit.root.T}


@adapter.implements(f"{PAIR}.predictive")
def predictive(prior, known, design, data):
    fit = Fit(prior, known, design, data)
    mean, sd = fit.ridge.predict([known.regressors @ fit.root], return_std=True)
    return {"mean": known.regressors @ fit.mean + mean, "sd": sd}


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
    if not len(data):
        raise Unsupported("fit needs an observation")
    return fitted_process(kernel, known, design, data).log_marginal_likelihood()


def evidence_gradient(kernel, known, design, data):
    """The library differentiates in the logarithms of a kernel's parameters, so the noise has to be one of those."""
    if not (len(data) and known.noise_variance):
        raise Unsupported("fit needs an observation, and a kernel's parameter needs a logarithm")
    covariance = ConstantKernel(known.variance) * kernel(known.lengthscale) + WhiteKernel(known.noise_variance)
    process = GaussianProcessRegressor(covariance, alpha=0, optimizer=None).fit(design, data - known.mean)
    _, slopes = process.log_marginal_likelihood(covariance.theta, eval_gradient=True)
    by_name = zip(("variance", "lengthscale", "noise_variance"), slopes, strict=True)
    return {"mean": process.alpha_.sum(), **{name: slope / known[name] for name, slope in by_name}}


for name, kernel in KERNELS.items():
    adapter.implements(f"gaussian_process_{name}.predictive")(partial(process_predictive, kernel))
    adapter.implements(f"gaussian_process_{name}.log_evidence")(partial(process_evidence, kernel))
    adapter.implements(f"gaussian_process_{name}.log_evidence.gradient")(partial(evidence_gradient, kernel))
