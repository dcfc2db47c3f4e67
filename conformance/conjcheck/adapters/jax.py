"""JAX in float64: `jax.scipy.stats` with its gradients, and the samplers of `jax.random`. Each is compiled once."""

from functools import partial
from types import SimpleNamespace

import jax
import numpy as np
from jax import numpy as jnp
from jax import random
from jax.scipy import stats

from conjcheck import Adapter

jax.config.update("jax_enable_x64", True)

adapter = Adapter("jax", version=jax.__version__)

METHODS = {"logpdf": "logpmf", "pdf": "pmf", "quantile": "ppf"}  # where JAX may have another name
AT_A_POINT = ("logpdf", "pdf", "cdf", "logcdf", "sf", "logsf")
AT_A_LEVEL = ("quantile", "isf")
DIFFERENTIATED = ("logpdf", "cdf", "logcdf", "logsf", "quantile")
FEW_TERMS = {"max": 1e10}  # the incomplete gamma function is summed term by term


def at_point(compiled, params, x):
    return compiled(vars(params) | {"x": x})


def at_level(compiled, params, q):
    return compiled(vars(params) | {"q": q})


def value(function, arguments, inputs):
    return function(inputs["q"] if "q" in inputs else inputs["x"], *arguments(SimpleNamespace(**inputs)))


def gradient(function, variables, inputs):
    leaves = {name: jnp.asarray(inputs[name], float) for name in variables if name in inputs}
    return jax.grad(lambda leaves: function(inputs | leaves))(leaves)


def family(name, module, arguments, variables, accepts=None, differentiated=DIFFERENTIATED):
    """Each function that the module has. `arguments` gives those that follow the point, in SciPy's order."""
    for quantity in (*AT_A_POINT, *AT_A_LEVEL):
        if method := getattr(module, quantity, None) or getattr(module, METHODS.get(quantity, quantity), None):
            functions = {quantity: partial(value, method, arguments)}
            if quantity in differentiated:
                functions[f"{quantity}.gradient"] = partial(gradient, functions[quantity], variables.split())
            for operation, function in functions.items():
                ask = partial(at_level if quantity in AT_A_LEVEL else at_point, jax.jit(function))
                adapter.implements(f"{name}.{operation}", accepts=accepts or {})(ask)


def standard_ends(p):
    """In standard deviations from the mean. An infinite end is a constant, so that no derivative passes through it."""

    def standard(end):
        finite = jnp.where(jnp.isinf(end), 0, end)
        return jnp.where(jnp.isinf(end), jax.lax.stop_gradient(end), (finite - p.mean) / p.sd)

    return standard(p.low), standard(p.high)


family("bernoulli", stats.bernoulli, lambda p: [p.p], "p", differentiated=["logpdf", "cdf"])
# The incomplete beta function has no derivative in its shapes.
family("beta", stats.beta, lambda p: [p.alpha, p.beta], "alpha beta x", differentiated=["logpdf"])
family("beta_binomial", stats.betabinom, lambda p: [p.trials, p.alpha, p.beta], "alpha beta")
family("binomial", stats.binom, lambda p: [p.trials, p.p], "p")
family("chi_squared", stats.chi2, lambda p: [p.df], "df x", {"params.df": FEW_TERMS})
family("dirichlet", stats.dirichlet, lambda p: [p.alpha], "alpha")
family("exponential", stats.expon, lambda p: [0.0, p.scale], "scale x")
family("gamma", stats.gamma, lambda p: [p.shape, 0.0, p.scale], "shape scale x", {"params.shape": FEW_TERMS})
family("laplace", stats.laplace, lambda p: [p.loc, p.scale], "loc scale x")
family("multinomial", stats.multinomial, lambda p: [p.trials, p.p], "p")
family("multivariate_normal", stats.multivariate_normal, lambda p: [p.mean, p.covariance], "mean covariance x")
family("negative_binomial", stats.nbinom, lambda p: [p.successes, p.p], "successes p")
family("normal", stats.norm, lambda p: [p.mean, p.sd], "mean sd x")
family("pareto", stats.pareto, lambda p: [p.shape, 0.0, p.scale], "shape scale x")
family("poisson", stats.poisson, lambda p: [p.rate], "rate", {"params.rate": FEW_TERMS})
family("shifted_geometric", stats.geom, lambda p: [p.p], "p")
family("student_t", stats.t, lambda p: [p.df, p.loc, p.scale], "df loc scale x")
family("truncated_normal", stats.truncnorm, lambda p: [*standard_ends(p), p.mean, p.sd], "mean sd low high x")
family("uniform", stats.uniform, lambda p: [p.low, p.high - p.low], "low high x")
family("von_mises", stats.vonmises, lambda p: [p.concentration], "", {"params.loc": 0}, differentiated=[])
adapter.implements("poisson.entropy")(lambda params: stats.poisson.entropy(params.rate))

DRAWS = 4000  # in every call, since another number would be compiled afresh
ONE_SHAPE = {"dirichlet": {"k": 3}, "multinomial": {"k": 3}, "multivariate_normal": {"d": 3}}  # for the same reason
SAMPLERS = {
    "bernoulli": lambda key, p, n: random.bernoulli(key, p.p, n).astype(int),
    "beta": lambda key, p, n: random.beta(key, p.alpha, p.beta, n),
    "binomial": lambda key, p, n: random.binomial(key, p.trials, p.p, n),
    "categorical": lambda key, p, n: random.categorical(key, jnp.log(p.p), shape=n),
    "chi_squared": lambda key, p, n: random.chisquare(key, p.df, n),
    "dirichlet": lambda key, p, n: random.dirichlet(key, p.alpha, n),
    "discrete_uniform": lambda key, p, n: random.randint(key, n, p.low.astype(int), p.high.astype(int) + 1),
    "exponential": lambda key, p, n: p.scale * random.exponential(key, n),
    "f": lambda key, p, n: random.f(key, p.df1, p.df2, n),
    "gamma": lambda key, p, n: p.scale * random.gamma(key, p.shape, n),
    "inverse_gaussian": lambda key, p, n: p.shape * random.wald(key, p.mean / p.shape, n),
    "laplace": lambda key, p, n: p.loc + p.scale * random.laplace(key, n),
    "lognormal": lambda key, p, n: jnp.exp(p.mu) * random.lognormal(key, p.sigma, n),
    "multinomial": lambda key, p, n: random.multinomial(key, p.trials, p.p, shape=(*n, len(p.p))),
    "multivariate_normal": lambda key, p, n: random.multivariate_normal(key, p.mean, p.covariance, n),
    "normal": lambda key, p, n: p.mean + p.sd * random.normal(key, n),
    "pareto": lambda key, p, n: p.scale * random.pareto(key, p.shape, n),
    "poisson": lambda key, p, n: random.poisson(key, p.rate, n),
    "rayleigh": lambda key, p, n: random.rayleigh(key, p.scale, n),
    "shifted_geometric": lambda key, p, n: random.geometric(key, p.p, n),
    "student_t": lambda key, p, n: p.loc + p.scale * random.t(key, p.df, n),
    "truncated_normal": lambda key, p, n: p.mean + p.sd * random.truncated_normal(key, *standard_ends(p), n),
    "uniform": lambda key, p, n: random.uniform(key, n, minval=p.low, maxval=p.high),
    "weibull": lambda key, p, n: random.weibull_min(key, p.scale, p.shape, n),
}


@partial(jax.jit, static_argnums=0)
def draws(name, key, params):
    return SAMPLERS[name](key, SimpleNamespace(**params), (DRAWS,))


def sample(name, params, size, seed):
    floats = {key: np.asarray(value, float) for key, value in vars(params).items()}
    return np.asarray(draws(name, random.key(seed), floats))[:size]


for name in SAMPLERS:
    adapter.implements(f"{name}.sample", max_size=DRAWS, accepts=ONE_SHAPE.get(name, {}))(partial(sample, name))
