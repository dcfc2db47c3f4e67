"""The distributions of `jax.scipy.stats`, in float64."""

from functools import partial

import jax
from jax.scipy import stats

from conjcheck import Adapter

jax.config.update("jax_enable_x64", True)

adapter = Adapter("jax", version=jax.__version__)

METHODS = {"logpdf": "logpmf", "pdf": "pmf", "quantile": "ppf"}  # where JAX may have another name
AT_A_POINT = ("logpdf", "pdf", "cdf", "logcdf", "sf", "logsf")
AT_A_LEVEL = ("quantile", "isf")
MOST_TERMS = 1e10  # the incomplete gamma function is summed term by term


def at_point(function, arguments, params, x):
    return function(x, *arguments(params))


def at_level(function, arguments, params, q):
    return function(q, *arguments(params))


def family(name, module, arguments, accepts=None):
    """Each function that the module has. `arguments` gives those that follow the point, in SciPy's order."""
    for quantity in (*AT_A_POINT, *AT_A_LEVEL):
        if function := getattr(module, quantity, None) or getattr(module, METHODS.get(quantity, quantity), None):
            ask = partial(at_level if quantity in AT_A_LEVEL else at_point, jax.jit(function), arguments)
            adapter.implements(f"{name}.{quantity}", accepts=accepts or {})(ask)


family("bernoulli", stats.bernoulli, lambda p: [p.p])
family("beta", stats.beta, lambda p: [p.alpha, p.beta])
family("beta_binomial", stats.betabinom, lambda p: [p.trials, p.alpha, p.beta])
family("binomial", stats.binom, lambda p: [p.trials, p.p])
family("chi_squared", stats.chi2, lambda p: [p.df], {"params.df": {"max": MOST_TERMS}})
family("exponential", stats.expon, lambda p: [0.0, p.scale])
family("gamma", stats.gamma, lambda p: [p.shape, 0.0, p.scale], {"params.shape": {"max": MOST_TERMS}})
family("laplace", stats.laplace, lambda p: [p.loc, p.scale])
family("multivariate_normal", stats.multivariate_normal, lambda p: [p.mean, p.covariance])
family("negative_binomial", stats.nbinom, lambda p: [p.successes, p.p])
family("normal", stats.norm, lambda p: [p.mean, p.sd])
family("pareto", stats.pareto, lambda p: [p.shape, 0.0, p.scale])
family("poisson", stats.poisson, lambda p: [p.rate], {"params.rate": {"max": MOST_TERMS}})
family("shifted_geometric", stats.geom, lambda p: [p.p])
family("student_t", stats.t, lambda p: [p.df, p.loc, p.scale])
family("uniform", stats.uniform, lambda p: [p.low, p.high - p.low])
family("von_mises", stats.vonmises, lambda p: [p.concentration], {"params.loc": 0})
family("dirichlet", stats.dirichlet, lambda p: [p.alpha])
family("multinomial", stats.multinomial, lambda p: [p.trials, p.p])
