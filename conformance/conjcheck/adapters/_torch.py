"""torch.distributions, in either precision."""

import math
from functools import partial
from types import SimpleNamespace

import torch
from torch import distributions as td

from conjcheck import Adapter, Unsupported

MAX_TRIALS = 10**4
LOG_TAILS = ("log_cdf", "log_survival_function")  # which only some distributions have


class View:
    """A torch distribution under SciPy's names."""

    def __init__(self, distribution, tensor):
        self.distribution, self.tensor = distribution, tensor

    def __getattr__(self, name):
        member = getattr(self.distribution, name)
        return (lambda x: member(self.tensor(x))) if name in LOG_TAILS else member

    def logpdf(self, x):
        return self.distribution.log_prob(self.tensor(x))

    def cdf(self, x):
        return self.distribution.cdf(self.tensor(x))

    def icdf(self, q):
        return self.distribution.icdf(self.tensor(q))

    def kl(self, other):
        return td.kl_divergence(self.distribution, other.distribution)

    def rvs(self, size, random_state):
        with torch.random.fork_rng():
            torch.manual_seed(random_state)
            return self.distribution.sample((size,))


def gradient(tensor, build, variables, quantity, params, **inputs):
    leaves = {name: tensor(params[name]).requires_grad_() for name in variables}
    view = View(build(SimpleNamespace(**vars(params) | leaves)), tensor)
    if "x" in inputs and not view.support.is_discrete:
        inputs["x"] = leaves["x"] = tensor(inputs["x"]).requires_grad_()
    if "other" in inputs:
        inputs["other"] = View(build(inputs["other"]), tensor)
    value = getattr(view, "icdf" if quantity == "quantile" else quantity)(*inputs.values())
    slopes = torch.autograd.grad(value, list(leaves.values()), materialize_grads=True)
    return dict(zip(leaves, slopes, strict=True))


def adapter_for(dtype):
    adapter = Adapter("torch", version=torch.__version__.partition("+")[0], dtype=dtype)

    def t(value):
        return torch.as_tensor(value, dtype=getattr(torch, dtype))

    builders = {}

    def family(name, build, lacks=""):
        builders[name] = build
        adapter.distribution(name, skip=lacks.split(), broadcasts=True)(lambda params: View(build(params), t))

    def binomial(p):
        return td.Binomial(t(p.trials), t(p.p))

    def multinomial(p):
        return td.Multinomial(int(p.trials), t(p.p))

    def negative_binomial(p):
        """torch's probability is that of the counted outcome, 1 - p, which is exact only from p = 1/2."""
        if p.p >= 0.5:
            return td.NegativeBinomial(t(p.successes), probs=t(1 - p.p))
        return td.NegativeBinomial(t(p.successes), logits=t(math.log1p(-p.p) - math.log(p.p)))

    tails = "cdf quantile"
    family("bernoulli", lambda p: td.Bernoulli(t(p.p)), tails)
    family("beta", lambda p: td.Beta(t(p.alpha), t(p.beta)), tails)
    family("binomial", binomial, tails)
    # A categorical's mean and variance are NaN by design: its labels are not taken for numbers.
    family("categorical", lambda p: td.Categorical(t(p.p)), f"{tails} mean variance sd")
    family("chi_squared", lambda p: td.Chi2(t(p.df)), "quantile")
    family("dirichlet", lambda p: td.Dirichlet(t(p.alpha)))
    family("exponential", lambda p: td.Exponential(t(p.rate)))
    family("f", lambda p: td.FisherSnedecor(t(p.df1), t(p.df2)), f"{tails} entropy kl")
    family("gamma", lambda p: td.Gamma(t(p.shape), t(p.rate)), "quantile")
    family("geometric", lambda p: td.Geometric(t(p.p)), tails)
    family("inverse_gamma", lambda p: td.InverseGamma(t(p.shape), t(p.scale)), "quantile")
    family("laplace", lambda p: td.Laplace(t(p.loc), t(p.scale)))
    family("lognormal", lambda p: td.LogNormal(t(p.mu), t(p.sigma)))
    family("lomax", lambda p: td.GeneralizedPareto(t(0), t(p.scale / p.shape), t(1 / p.shape)), "kl")
    family("multinomial", multinomial, "mode kl")
    family("multivariate_normal", lambda p: td.MultivariateNormal(t(p.mean), t(p.covariance)))
    family("negative_binomial", negative_binomial, f"{tails} entropy kl")
    family("normal", lambda p: td.Normal(t(p.mean), t(p.sd)))
    family("pareto", lambda p: td.Pareto(t(p.scale), t(p.shape)))
    family("poisson", lambda p: td.Poisson(t(p.rate)), f"{tails} entropy")
    family("student_t", lambda p: td.StudentT(t(p.df), t(p.loc), t(p.scale)), f"{tails} kl")
    family("uniform", lambda p: td.Uniform(t(p.low), t(p.high)))
    family("von_mises", lambda p: td.VonMises(t(p.loc), t(p.concentration)), "entropy kl")
    family("weibull", lambda p: td.Weibull(t(p.scale), t(p.shape)), "kl")
    family("wishart", lambda p: td.Wishart(t(p.df), t(p.scale)))

    few = {"params.trials": {"max": MAX_TRIALS}}  # it takes memory for each trial
    adapter.implements("binomial.entropy", accepts=few)(lambda params: binomial(params).entropy())
    adapter.implements("multinomial.entropy", accepts=few)(lambda params: multinomial(params).entropy())

    @adapter.implements("multinomial.sample", accepts=few)
    def multinomial_sample(params, size, seed):
        return View(multinomial(params), t).rvs(size, seed)

    @adapter.implements("multinomial.logpdf")
    def multinomial_logpdf(params, x):
        if x.sum() != params.trials:
            raise Unsupported("log_prob takes the number of trials from x, as documented")
        return multinomial(params).log_prob(t(x))

    @adapter.implements("von_mises.circular_variance")
    def circular_variance(params):
        return td.VonMises(t(params.loc), t(params.concentration)).variance

    def gradients(name, variables, quantities, build=None, accepts=None):
        """By autograd, in the parameters that are named and in a continuous x."""
        for quantity in quantities.split():
            ask = partial(gradient, t, build or builders[name], variables.split(), quantity)
            adapter.implements(f"{name}.{quantity}.gradient", accepts=accepts or {})(ask)

    # The incomplete gamma function has no derivative in its shape, so no cdf that needs one is listed.
    every = "logpdf cdf quantile entropy kl"
    gradients("beta", "alpha beta", "logpdf entropy kl")
    gradients("categorical", "p", "logpdf entropy kl")
    gradients("chi_squared", "df", "logpdf entropy kl")
    gradients("dirichlet", "alpha", "logpdf entropy kl")
    gradients("exponential", "rate", every)
    gradients("f", "df1 df2", "logpdf")
    gradients("gamma", "shape rate", "logpdf entropy kl")
    gradients("inverse_gamma", "shape scale", "logpdf entropy kl")
    gradients("laplace", "loc scale", every)
    gradients("lognormal", "mu sigma", every)
    gradients("multivariate_normal", "mean covariance", "logpdf entropy kl")
    gradients("normal", "mean sd", every)
    gradients("pareto", "shape scale", "logpdf cdf quantile entropy kl")
    gradients("poisson", "rate", "logpdf kl")
    gradients("student_t", "df loc scale", "logpdf entropy")
    gradients("uniform", "low high", every)
    gradients("von_mises", "loc concentration", "logpdf")
    gradients("weibull", "shape scale", "logpdf cdf quantile entropy")
    gradients("wishart", "df scale", "logpdf entropy")

    def in_logits(name, variables, quantities, build):
        gradients(name, variables, quantities, build, {"params.logit": {}})

    in_logits("bernoulli", "logit", "logpdf entropy", lambda p: td.Bernoulli(logits=t(p.logit)))
    in_logits("binomial", "logit", "logpdf", lambda p: td.Binomial(t(p.trials), logits=t(p.logit)))
    in_logits("geometric", "logit", "logpdf entropy", lambda p: td.Geometric(logits=t(p.logit)))
    in_logits(
        "negative_binomial",
        "successes logit",
        "logpdf",
        lambda p: td.NegativeBinomial(t(p.successes), logits=-t(p.logit)),
    )
    return adapter
