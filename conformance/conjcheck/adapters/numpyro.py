"""NumPyro in float64: its distributions, and NUTS against an exact posterior.

Quantiles that need TensorFlow Probability are left out. JAX compiles again for each shape of array, which takes
seconds. So vectors and matrices are small, and a sampler always makes the same number of draws.
"""

from functools import partial
from types import SimpleNamespace
from typing import Any

import jax
import numpy as np
import numpyro
from numpyro import distributions as nd
from numpyro.infer.hmc import hmc
from numpyro.infer.util import initialize_model

from conjcheck import Adapter, Unsupported

numpyro.enable_x64()

WARMUP, DRAWS = 500, 10_000

adapter = Adapter("numpyro", version=numpyro.__version__, max_size=DRAWS)


class View:
    """A NumPyro distribution under SciPy's names."""

    def __init__(self, distribution):
        self.distribution = distribution

    def __getattr__(self, name):
        return getattr(self.distribution, {"logpdf": "log_prob", "cov": "covariance_matrix"}.get(name, name))

    def kl(self, other):
        return nd.kl_divergence(self.distribution, other.distribution)

    def rvs(self, size, random_state):
        return np.asarray(self.distribution.sample(jax.random.key(random_state), (DRAWS,)))[:size]


BUILDERS: dict[str, Any] = {}
SUMMED = {"params.shape": {"max": 1e10}}  # the incomplete gamma function is summed term by term
SMALL = {"min": 2, "max": 3}
ACCEPTS: dict[str, dict[str, Any]] = {
    **{name: {"k": SMALL} for name in ("categorical", "dirichlet", "dirichlet_multinomial", "multinomial")},
    **{name: {"d": SMALL} for name in ("inverse_wishart", "multivariate_normal", "multivariate_t", "wishart")},
    "matrix_normal": {"d": SMALL, "p": SMALL},
    "truncated_gamma": SUMMED,
}


def family(name, build, has, slow=()):
    """Every distribution has a density and a sampler. Its other methods exist even where they are not implemented."""
    BUILDERS[name] = build
    optional = {"cdf", "quantile", "mean", "variance", "covariance", "mode", "entropy", "kl"}
    lacks = [*sorted(optional - set(has.split())), *slow]
    adapter.distribution(name, skip=lacks, accepts=ACCEPTS.get(name, {}))(lambda params: View(build(params)))


root = jax.numpy.linalg.cholesky


def ends(p, least=-np.inf):
    """An end that cuts nothing off is left out, as NumPyro asks."""
    return {name: end for name, end in (("low", p.low), ("high", p.high)) if least < end < np.inf}


MOMENTS = "mean variance"
ALL = f"{MOMENTS} cdf quantile entropy"

family("bernoulli", lambda p: nd.Bernoulli(p.p), f"{MOMENTS} entropy")
family("beta", lambda p: nd.Beta(p.alpha, p.beta), f"{MOMENTS} cdf entropy kl")
family("beta_binomial", lambda p: nd.BetaBinomial(p.alpha, p.beta, p.trials), MOMENTS)
# Its beta is over the probability of the counted outcome, as its documented mass function shows.
family("beta_negative_binomial", lambda p: nd.BetaNegativeBinomial(p.beta, p.alpha, p.successes), MOMENTS)
family("binomial", lambda p: nd.Binomial(p.trials, p.p), MOMENTS)
family("categorical", lambda p: nd.Categorical(p.p), "entropy kl")
family("chi_squared", lambda p: nd.Chi2(p.df), f"{MOMENTS} entropy")
family("dirichlet", lambda p: nd.Dirichlet(p.alpha), f"{MOMENTS} entropy kl")
family("dirichlet_multinomial", lambda p: nd.DirichletMultinomial(p.alpha, p.trials), MOMENTS)
family("discrete_uniform", lambda p: nd.DiscreteUniform(p.low, p.high), ALL)
family("exponential", lambda p: nd.Exponential(p.rate), ALL)
family("gamma", lambda p: nd.Gamma(p.shape, p.rate), f"{MOMENTS} cdf entropy kl")
family("geometric", lambda p: nd.Geometric(p.p), f"{MOMENTS} entropy")
family("inverse_gamma", lambda p: nd.InverseGamma(p.shape, p.scale), f"{MOMENTS} cdf entropy")
family("inverse_wishart", lambda p: nd.InverseWishart(p.df, p.scale), f"{MOMENTS} mode")
family("laplace", lambda p: nd.Laplace(p.loc, p.scale), ALL)
family("lognormal", lambda p: nd.LogNormal(p.mu, p.sigma), ALL)
family("matrix_normal", lambda p: nd.MatrixNormal(p.mean, root(p.row_covariance), root(p.column_covariance)), "mean")
family("multinomial", lambda p: nd.Multinomial(p.trials, p.p), MOMENTS)
family("multivariate_normal", lambda p: nd.MultivariateNormal(p.mean, p.covariance), f"{MOMENTS} covariance entropy kl")
family("multivariate_t", lambda p: nd.MultivariateStudentT(p.df, p.loc, root(p.shape_matrix)), MOMENTS)
family("negative_binomial", lambda p: nd.GammaPoisson(p.successes, odds(p.p)), f"{MOMENTS} cdf")
family("normal", lambda p: nd.Normal(p.mean, p.sd), f"{ALL} kl")
family("pareto", lambda p: nd.Pareto(p.scale, p.shape), ALL)
family("poisson", lambda p: nd.Poisson(p.rate), f"{MOMENTS} cdf")
family("student_t", lambda p: nd.StudentT(p.df, p.loc, p.scale), f"{MOMENTS} cdf entropy")
# Each of its draws is a bisection of the incomplete gamma function, which can take minutes.
family("truncated_gamma", lambda p: nd.TruncatedGamma(p.shape, p.rate, **ends(p, 0)), f"{MOMENTS} cdf", ["sample"])
family("truncated_normal", lambda p: nd.TruncatedNormal(p.mean, p.sd, **ends(p)), f"{MOMENTS} cdf quantile")
family("uniform", lambda p: nd.Uniform(p.low, p.high), ALL)
family("von_mises", lambda p: nd.VonMises(p.loc, p.concentration), "")
family("weibull", lambda p: nd.Weibull(p.scale, p.shape), f"{MOMENTS} cdf entropy")
family("wishart", lambda p: nd.Wishart(p.df, p.scale), f"{MOMENTS} entropy")
adapter.implements("von_mises.circular_variance")(lambda params: nd.VonMises(params.loc, params.concentration).variance)


def bounded(name, quantity, parameter, limit):
    """Leave out what would take minutes, or all the memory."""

    @adapter.implements(f"{name}.{quantity}", accepts=ACCEPTS.get(name, {}) | {f"params.{parameter}": {"max": limit}})
    def ask(params, **inputs):
        view = View(BUILDERS[name](params))
        return view.cdf(inputs["x"]) if quantity == "cdf" else view.rvs(inputs["size"], inputs["seed"])


for name, parameter in {"gamma": "shape", "inverse_gamma": "shape", "poisson": "rate"}.items():
    bounded(name, "cdf", parameter, 1e10)
for name in ("multinomial", "dirichlet_multinomial"):
    bounded(name, "sample", "trials", 1e3)  # every trial is drawn


def odds(p):
    if p == 1:
        raise Unsupported("GammaPoisson needs a finite rate")
    return p / (1 - p)


def gradient(build, variables, method, params, inputs):
    def value(leaves):
        view = View(build(SimpleNamespace(**params | leaves)))
        if "other" in inputs:
            return view.kl(View(build(SimpleNamespace(**inputs["other"]))))
        return getattr(view, method)(*(leaves.get(name, given) for name, given in inputs.items()))

    leaves = {name: params[name] for name in variables}
    if "x" in inputs and not build(SimpleNamespace(**params)).is_discrete:
        leaves["x"] = inputs["x"]
    return jax.grad(value)(leaves)


def in_floats(function, params, **inputs):
    if "other" in inputs:
        inputs["other"] = vars(inputs["other"])
    return function(*jax.tree.map(lambda leaf: np.asarray(leaf, float), (vars(params), inputs)))


def gradients(name, variables, quantities, build=None, accepts=None, compile=jax.jit):
    """By jax.grad, in the parameters that are named and in a continuous x."""
    for quantity in quantities.split():
        method = {"quantile": "icdf", "logcdf": "log_cdf"}.get(quantity, quantity)
        ask = partial(in_floats, compile(partial(gradient, build or BUILDERS[name], variables.split(), method)))
        adapter.implements(f"{name}.{quantity}.gradient", accepts=accepts or ACCEPTS.get(name, {}))(ask)


EVERY = "logpdf cdf quantile entropy"
gradients("beta", "alpha beta", "logpdf entropy kl")  # the incomplete beta function has no derivative in its shapes
gradients("beta_binomial", "alpha beta", "logpdf")
gradients("chi_squared", "df", "logpdf entropy")
gradients("dirichlet", "alpha", "logpdf entropy kl")
gradients("dirichlet_multinomial", "alpha", "logpdf")
gradients("exponential", "rate", EVERY)
gradients("gamma", "shape rate", "logpdf entropy kl")
gradients("gamma", "shape rate", "cdf", accepts=SUMMED)
gradients("inverse_gamma", "shape scale", "logpdf entropy")
gradients("laplace", "loc scale", EVERY)
gradients("lognormal", "mu sigma", EVERY)
gradients("matrix_normal", "mean row_covariance column_covariance", "logpdf")
gradients("multivariate_normal", "mean covariance", "logpdf entropy kl")
gradients("multivariate_t", "df loc shape_matrix", "logpdf")
gradients("normal", "mean sd", f"{EVERY} logcdf kl")
gradients("pareto", "shape scale", EVERY)
gradients("poisson", "rate", "logpdf")
gradients("student_t", "df loc scale", "logpdf entropy")
gradients(
    "truncated_normal", "mean sd low high", "logpdf cdf quantile", compile=partial
)  # its class depends on its ends
gradients("uniform", "low high", EVERY)
gradients("von_mises", "loc concentration", "logpdf")
gradients("weibull", "shape scale", "logpdf cdf entropy")
gradients("wishart", "df scale", "logpdf entropy")

IN_LOGITS: dict[str, Any] = {"params.logit": {}}
gradients("bernoulli", "logit", "logpdf entropy", lambda p: nd.BernoulliLogits(p.logit), IN_LOGITS)
gradients("binomial", "logit", "logpdf", lambda p: nd.BinomialLogits(p.logit, p.trials), IN_LOGITS)
gradients("geometric", "logit", "logpdf entropy", lambda p: nd.GeometricLogits(p.logit), IN_LOGITS)
gradients(
    "negative_binomial",
    "successes logit",
    "logpdf",
    lambda p: nd.NegativeBinomialLogits(p.successes, -p.logit),
    IN_LOGITS,
)

ROWS = 8  # data is padded to this length and masked, so that the model is compiled once
PRIOR = ("mean", "kappa", "shape", "rate")
MODERATE = {name: {"min": -100, "max": 100} for name in ("data", *(f"prior.{name}" for name in PRIOR))}


def normal_model(mean, kappa, shape, rate, data, seen):
    precision = numpyro.sample("precision", nd.Gamma(shape, rate))
    location = numpyro.sample("location", nd.Normal(mean, (kappa * precision) ** -0.5))
    numpyro.sample("data", nd.Normal(location, precision**-0.5).mask(seen), obs=data)


@jax.jit
def chain(key, *args):
    start = initialize_model(key, normal_model, model_args=args)
    initialise, step = hmc(start.potential_fn, algo="NUTS")
    state = initialise(start.param_info, WARMUP, rng_key=key)
    _, draws = jax.lax.scan(lambda state, _: (step(state), state.z), state, length=WARMUP + DRAWS)
    return start.postprocess_fn({name: z[WARMUP:] for name, z in draws.items()})


@adapter.implements(
    "normal-normal_gamma.posterior.sample", correlated=True, accepts=MODERATE | {"n": {"min": 1, "max": ROWS}}
)
def nuts(prior, data, size, seed):
    padded, seen = np.resize(data, ROWS).astype(float), np.arange(ROWS) < len(data)
    draws = chain(jax.random.key(seed), *(float(prior[name]) for name in PRIOR), padded, seen)
    return draws["location"][:size], draws["precision"][:size]
