"""The four conjugate estimators of bayesianbandits, with no forgetting."""

from importlib.metadata import version

import numpy as np
from bayesianbandits import DirichletClassifier, GammaRegressor, NormalInverseGammaRegressor, NormalRegressor

from conjcheck import Adapter

adapter = Adapter("bayesianbandits", version=version("bayesianbandits"))

GROUP = 1  # the first two estimators keep a belief for each value of their one feature
ONE_ROW = np.array([[GROUP]])
ROWS = {"n": {"min": 1, "max": 10**6}}  # scikit-learn's check of the inputs refuses none


def fit_group(model, data, weights=None):
    model.partial_fit(np.full((len(data), 1), GROUP), data, sample_weight=weights)


def fit_rows(model, design, data, weights=None):
    model.partial_fit(design, data, sample_weight=weights)


def draws(model, rows, size, seed):
    model.random_state_ = np.random.default_rng(seed)
    return model.sample(rows, size)


COUNTS = "categorical-dirichlet"
adapter.stateful(
    COUNTS, start=lambda prior: DirichletClassifier(dict(enumerate(prior.alpha))), update=fit_group, accepts=ROWS
)
adapter.implements(f"{COUNTS}.posterior")(lambda model: {"alpha": model.known_alphas_[GROUP]})
adapter.implements(f"{COUNTS}.posterior.mean")(lambda model: model.predict_proba(ONE_ROW))

RATE = "poisson-gamma"
adapter.stateful(RATE, start=lambda prior: GammaRegressor(prior.shape, prior.rate), update=fit_group, accepts=ROWS)
adapter.implements(f"{RATE}.posterior")(lambda model: dict(zip(("shape", "rate"), model.coef_[GROUP], strict=True)))
adapter.implements(f"{RATE}.posterior.mean")(lambda model: model.predict(ONE_ROW))


@adapter.implements(f"{COUNTS}.posterior.sample", f"{RATE}.posterior.sample")
def sample_group(model, size, seed):
    return draws(model, ONE_ROW, size, seed)[:, 0]


KNOWN_NOISE = "linear_regression-multivariate_normal"
adapter.stateful(
    KNOWN_NOISE,
    start=lambda prior, known: NormalRegressor(prior.precision[0, 0], known.precision),
    update=fit_rows,
    accepts=ROWS | {"prior.mean": 0, "prior.precision": "isotropic"},
)


@adapter.implements(f"{KNOWN_NOISE}.posterior")
def weights_posterior(model):
    return {"mean": model.coef_, "precision": symmetric(model.cov_inv_)}


@adapter.implements(f"{KNOWN_NOISE}.posterior.sample")
def sample_weights(model, size, seed):
    """It draws the regression function, which at the unit vectors is the weights."""
    return draws(model, np.eye(len(model.coef_)), size, seed)


UNKNOWN_NOISE = "linear_regression-multivariate_normal_inverse_gamma"
adapter.stateful(
    UNKNOWN_NOISE,
    start=lambda prior: NormalInverseGammaRegressor(mu=prior.mean, lam=prior.kappa, a=prior.shape, b=prior.scale),
    update=fit_rows,
    accepts=ROWS,
)


@adapter.implements(f"{UNKNOWN_NOISE}.posterior")
def joint_posterior(model):
    return {"mean": model.coef_, "kappa": symmetric(model.cov_inv_), "shape": model.a_, "scale": model.b_}


def predict(model, known):
    return model.predict(known.regressors[None, :])


adapter.implements(f"{KNOWN_NOISE}.predictive.mean")(predict)
# It predicts the centre, which is a mean only with more than one degree of freedom.
adapter.implements(f"{UNKNOWN_NOISE}.predictive.mean", accepts={"prior.shape": {"min": 1}})(predict)


def symmetric(precision):
    """It updates and reads only the upper triangle."""
    return np.triu(precision) + np.triu(precision, 1).T
