"""What Pyro adds to torch.distributions, in float64: families, conjugate updates, `GaussianHMM` and `GPRegression`."""

from functools import partial

import numpy as np
import pyro
import torch
from pyro import distributions as pd
from pyro.contrib import gp

from conjcheck import Adapter, Unsupported
from conjcheck.adapters._torch import MAX_TRIALS, View, gradient

torch.set_default_dtype(torch.float64)  # Pyro makes tensors of its own

adapter = Adapter("pyro", version=pyro.__version__)


def t(value):
    return torch.as_tensor(value, dtype=torch.float64)


def family(name, build, variables="", accepts=None):
    """Methods that are not implemented are left out of a run. The log density is differentiated in `variables`."""
    adapter.distribution(name, skip=["kl"], accepts=accepts or {})(lambda params: View(build(params), t))
    if variables:
        adapter.implements(f"{name}.logpdf.gradient")(partial(gradient, t, build, variables.split(), "logpdf"))


def gamma_poisson(p):
    if p.p == 1:
        raise Unsupported("GammaPoisson needs a finite rate")
    return pd.GammaPoisson(t(p.successes), t(p.p / (1 - p.p)))


def dirichlet_multinomial(p):
    return pd.DirichletMultinomial(t(p.alpha), t(p.trials))


family("beta_binomial", lambda p: pd.BetaBinomial(t(p.alpha), t(p.beta), t(p.trials)), "alpha beta")
family("inverse_gamma", lambda p: pd.InverseGamma(t(p.shape), t(p.scale)), "shape scale")
family("negative_binomial", gamma_poisson)
family(
    "multivariate_t",
    lambda p: pd.MultivariateStudentT(t(p.df), t(p.loc), torch.linalg.cholesky(t(p.shape_matrix))),
    "df loc shape_matrix",
)
family("dirichlet_multinomial", dirichlet_multinomial, accepts={"params.trials": {"max": MAX_TRIALS}})

# Of these it replaces only PyTorch's log density.
adapter.implements("binomial.logpdf")(lambda params, x: pd.Binomial(t(params.trials), t(params.p)).log_prob(t(x)))
adapter.implements("geometric.logpdf")(lambda params, x: pd.Geometric(t(params.p)).log_prob(t(x)))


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


def chain(mean, covariance, known, n):
    """It moves before its first observation, so that move forgets the start and draws from the prior."""
    zero, later = torch.zeros_like(mean), n - 1
    transitions = t(np.array([0 * known.transition, *[known.transition] * later]))
    moves = pd.MultivariateNormal(
        torch.stack([mean, *[zero] * later]), torch.stack([covariance, *[t(known.process_covariance)] * later])
    )
    start = pd.MultivariateNormal(zero, torch.eye(len(mean)))
    noise = pd.MultivariateNormal(torch.zeros(len(known.emission)), t(known.noise_covariance))
    return pd.GaussianHMM(start, transitions.mT, moves, t(known.emission).mT, noise)


SOME = {"n": {"min": 1}}


@adapter.implements("linear_gaussian.log_evidence", accepts=SOME)
def series_evidence(prior, known, data):
    return chain(t(prior.mean), t(prior.covariance), known, len(data)).log_prob(t(data))


@adapter.implements("linear_gaussian.log_evidence.gradient", accepts=SOME)
def series_gradient(prior, known, data):
    leaves = {name: t(prior[name]).requires_grad_() for name in ("mean", "covariance")}
    chain(leaves["mean"], leaves["covariance"], known, len(data)).log_prob(t(data)).backward()
    return {name: leaf.grad for name, leaf in leaves.items()}


@adapter.implements("linear_gaussian.filter", accepts={"n": {"min": 1, "max": 8}})
def series_filter(prior, known, data):
    """It gives only the last state, so it is run on each beginning of the data."""
    ends = range(1, len(data) + 1)
    states = [chain(t(prior.mean), t(prior.covariance), known, end).filter(t(data[:end])) for end in ends]
    return {"mean": [state.mean for state in states], "covariance": [state.covariance_matrix for state in states]}


def process(kind, known, design, data):
    """With no jitter."""
    pyro.clear_param_store()
    kernel = kind(design.shape[1], t(known.variance), t(known.lengthscale))
    return gp.models.GPRegression(t(design), t(data), kernel, t(known.noise_variance), lambda _: known.mean, jitter=0)


def process_evidence(kind, known, design, data):
    return pyro.poutine.trace(process(kind, known, design, data).model).get_trace().log_prob_sum().detach()


def process_predictive(kind, known, design, data, new_design):
    mean, covariance = process(kind, known, design, data)(t(new_design), full_cov=True)
    return {"mean": mean.detach(), "covariance": covariance.detach()}


kernels = gp.kernels
for name, kind in {
    "rbf": kernels.RBF,
    "matern12": kernels.Exponential,
    "matern32": kernels.Matern32,
    "matern52": kernels.Matern52,
}.items():
    adapter.implements(f"gaussian_process_{name}.log_evidence", accepts=SOME)(partial(process_evidence, kind))
    adapter.implements(f"gaussian_process_{name}.predictive", accepts=SOME)(partial(process_predictive, kind))
