"""conjugate-prior: its nine models, read as the "Basic API" of its README describes them.

`predict` is "the likelihood of observing x", but the normal model's is plainly a distribution function, and is asked
as one. `sample` is left out of the models where it draws an observation, although the README says that it draws from
the posterior.
"""

from collections import Counter
from importlib.metadata import version

import conjugate_prior as cp
import numpy as np

from conjcheck import Adapter

adapter = Adapter("conjugate-prior", version=version("conjugate-prior"))


def hook(pair, start, names, update=lambda model, data: model.update(data.tolist()), *, scalar=True):
    """`names` has the attribute that holds each of the posterior's parameters."""
    adapter.stateful(pair, start=start, update=update)
    adapter.implements(f"{pair}.posterior")(lambda model: {k: getattr(model, v) for k, v in names.items()})
    adapter.implements(f"{pair}.posterior.pdf")(lambda model, x: model.pdf(x))
    if scalar:
        adapter.implements(f"{pair}.posterior.cdf")(lambda model, x: model.cdf(x))
        adapter.implements(f"{pair}.posterior.quantile")(lambda model, q: model.percentile(q))


BETA = {"alpha": "positives", "beta": "negatives"}
GAMMA = {"shape": "alpha", "rate": "beta"}
INVERSE_GAMMA = {"shape": "alpha", "scale": "beta"}
NORMAL = {"mean": "mean", "variance": "var"}

hook("bernoulli-beta", lambda prior: cp.BetaBernoulli(prior.alpha, prior.beta), BETA)
hook(
    "binomial-beta",
    lambda prior: cp.BetaBinomial(prior.alpha, prior.beta),
    BETA,
    lambda model, data, trials: model.update(data.sum(dtype=float), (trials - data).sum(dtype=float)),
)
hook(
    "categorical-dirichlet",
    lambda prior: cp.DirichletMultinomial(prior.alpha),
    {"alpha": "alpha"},
    lambda model, data: model.update(Counter(data.tolist())),
    scalar=False,
)
# The README's example passes a list of counts.
hook(
    "multinomial-dirichlet",
    lambda prior: cp.DirichletMultinomial(prior.alpha),
    {"alpha": "alpha"},
    lambda model, data: model.update(data.sum(axis=0).tolist()),
    scalar=False,
)
hook("exponential-gamma", lambda prior: cp.GammaExponential(prior.shape, prior.rate), GAMMA)
hook("poisson-gamma", lambda prior: cp.GammaPoisson(prior.shape, prior.rate), GAMMA)
hook("normal-normal", lambda prior, known: cp.NormalNormalKnownVar(known.variance, prior.mean, prior.variance), NORMAL)
hook(
    "lognormal-normal",
    lambda prior, known: cp.NormalLogNormalKnownVar(known.sigma**2, prior.mean, prior.variance),
    NORMAL,
)
# It has nowhere to put the known mean, so it is given the deviations from it.
hook(
    "normal-inverse_gamma",
    lambda prior: cp.InvGammaNormalKnownMean(prior.shape, prior.scale),
    INVERSE_GAMMA,
    lambda model, data, known: model.update((data - known.mean).tolist()),
)
hook(
    "weibull-inverse_gamma",
    lambda prior, known: cp.InvGammaWeibullKnownShape(prior.shape, prior.scale, known.shape),
    INVERSE_GAMMA,
)

for pair in ("bernoulli-beta", "binomial-beta", "categorical-dirichlet", "exponential-gamma", "poisson-gamma"):
    adapter.implements(f"{pair}.posterior.mean")(lambda model: model.mean())


@adapter.implements("exponential-gamma.predictive.pdf", "normal-normal.predictive.cdf", "poisson-gamma.predictive.pdf")
def predict(model, x):
    return model.predict(x)


adapter.implements("normal-inverse_gamma.predictive.pdf")(lambda model, known, x: model.predict(x - known.mean))
adapter.implements("bernoulli-beta.predictive.pdf")(lambda model, x: model.predict(x, 1 - x))
adapter.implements("binomial-beta.predictive.pdf")(lambda model, known, x: model.predict(x, known.trials - x))
adapter.implements("binomial-beta.predictive.logpdf")(lambda model, known, x: model.predict(x, known.trials - x, True))


@adapter.implements("binomial-beta.posterior.sample", "categorical-dirichlet.posterior.sample")
def sample(model, size, seed):
    np.random.seed(seed)  # the library draws from NumPy's global generator
    return model.sample(size)
