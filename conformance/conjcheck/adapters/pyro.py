"""What Pyro adds to torch.distributions, in float64: its own families and its conjugate updates."""

import pyro
import torch
from pyro import distributions as pd

from conjcheck import Adapter, Unsupported
from conjcheck.adapters._torch import MAX_TRIALS, View

torch.set_default_dtype(torch.float64)  # Pyro makes tensors of its own

adapter = Adapter("pyro", version=pyro.__version__)


def t(value):
    return torch.as_tensor(value, dtype=torch.float64)


def family(name, build, lacks="", accepts=None):
    skip = ["cdf", "quantile", "mode", "entropy", "kl", *lacks.split()]
    adapter.distribution(name, skip=skip, accepts=accepts or {})(lambda params: View(build(params), t))


def gamma_poisson(p):
    if p.p == 1:
        raise Unsupported("GammaPoisson needs a finite rate")
    return pd.GammaPoisson(t(p.successes), t(p.p / (1 - p.p)))


def dirichlet_multinomial(p):
    return pd.DirichletMultinomial(t(p.alpha), t(p.trials))


family("beta_binomial", lambda p: pd.BetaBinomial(t(p.alpha), t(p.beta), t(p.trials)))
family("negative_binomial", gamma_poisson)
family("multivariate_t", lambda p: pd.MultivariateStudentT(t(p.df), t(p.loc), torch.linalg.cholesky(t(p.shape_matrix))))
family("dirichlet_multinomial", dirichlet_multinomial, accepts={"params.trials": {"max": MAX_TRIALS}})


@adapter.implements("dirichlet_multinomial.logpdf")
def dirichlet_multinomial_logpdf(params, x):
    if x.sum() != params.trials:
        raise Unsupported("log_prob takes the number of trials from x, as torch's multinomial does")
    return dirichlet_multinomial(params).log_prob(t(x))


# `conjugate_update` multiplies two densities, so each likelihood is written as one.
@adapter.implements("bernoulli-beta.posterior")
def beta_update(prior, data):
    likelihood = pd.Beta(t(1 + data.sum()), t(1 + len(data) - data.sum()))
    belief, _ = pd.Beta(t(prior.alpha), t(prior.beta)).conjugate_update(likelihood)
    return {"alpha": belief.concentration1, "beta": belief.concentration0}


@adapter.implements("categorical-dirichlet.posterior")
def dirichlet_update(prior, data):
    likelihood = pd.Dirichlet(t(1 + torch.bincount(torch.as_tensor(data), minlength=len(prior.alpha))))
    return {"alpha": pd.Dirichlet(t(prior.alpha)).conjugate_update(likelihood)[0].concentration}


@adapter.implements("poisson-gamma.posterior", accepts={"n": {"min": 1}})
def gamma_update(prior, data):
    likelihood = pd.Gamma(t(1 + data.sum(dtype=float)), t(len(data)))
    belief, _ = pd.Gamma(t(prior.shape), t(prior.rate)).conjugate_update(likelihood)
    return {"shape": belief.concentration, "rate": belief.rate}
