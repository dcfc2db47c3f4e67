"""scipy.stats: its distributions, and the modes and truncation of its newer classes."""

from functools import cache

import numpy as np
import scipy
from scipy import stats

from conjcheck import Adapter, Unsupported

adapter = Adapter("scipy", version=scipy.__version__)

MAX_TERMS = 10**4
FEW = {"max": MAX_TERMS}
FAR = 2**-16  # the least upper tail at which a quantile is searched for term by term


ACCEPTS: dict[str, dict[str, object]] = {
    "beta_negative_binomial": {"params.successes": "integer"},
    "lognormal": {"params.mu": {"min": -300, "max": 300}},  # lognorm takes exp(mu)
    "truncated_exponential": {"params.high": {"max": 1e30}},  # truncexpon has a finite upper end
}


class Frozen:
    """A distribution with its parameters. SciPy's own freezing rebuilds every docstring, which takes far longer."""

    def __init__(self, distribution, *args, **keywords):
        self.distribution, self.args, self.keywords = distribution, args, keywords

    def __getattr__(self, name):
        method = getattr(self.distribution, name)
        return lambda *point, **options: method(*point, *self.args, **self.keywords, **options)

    def skewness(self):
        return self.stats(moments="s")

    def kurtosis(self):
        return self.stats(moments="k")


def truncated_normal(params):
    """truncnorm takes its ends in standard deviations from the mean."""
    low, high = ((end - params.mean) / params.sd for end in (params.low, params.high))
    return Frozen(stats.truncnorm, low, high, params.mean, params.sd)


def truncated_exponential(params):
    """An exponential forgets its past, so the lower end only shifts it."""
    low = np.maximum(params.low, 0)
    return Frozen(stats.truncexpon, (params.high - low) * params.rate, low, params.scale)


SCALARS = {
    "bernoulli": lambda params: Frozen(stats.bernoulli, params.p),
    "beta": lambda params: Frozen(stats.beta, params.alpha, params.beta),
    "beta_binomial": lambda params: Frozen(stats.betabinom, params.trials, params.alpha, params.beta),
    "beta_negative_binomial": lambda params: Frozen(stats.betanbinom, params.successes, params.alpha, params.beta),
    "beta_prime": lambda params: Frozen(stats.betaprime, params.alpha, params.beta, scale=params.scale),
    "binomial": lambda params: Frozen(stats.binom, params.trials, params.p),
    "burr": lambda params: Frozen(stats.burr12, params.power, params.shape, scale=params.scale),
    "categorical": lambda params: stats.rv_discrete(values=(np.arange(len(params.p)), params.p)),
    "chi_squared": lambda params: Frozen(stats.chi2, params.df),
    "discrete_uniform": lambda params: Frozen(stats.randint, params.low, params.high + 1),
    "exponential": lambda params: Frozen(stats.expon, scale=params.scale),
    "f": lambda params: Frozen(stats.f, params.df1, params.df2),
    "gamma": lambda params: Frozen(stats.gamma, params.shape, scale=params.scale),
    "geometric": lambda params: Frozen(stats.geom, params.p, loc=-1),
    "hypergeometric": lambda params: Frozen(stats.hypergeom, params.population, params.successes, params.draws),
    "inverse_gamma": lambda params: Frozen(stats.invgamma, params.shape, scale=params.scale),
    "inverse_gaussian": lambda params: Frozen(stats.invgauss, params.mean / params.shape, scale=params.shape),
    "laplace": lambda params: Frozen(stats.laplace, params.loc, params.scale),
    "lognormal": lambda params: Frozen(stats.lognorm, params.sigma, scale=np.exp(params.mu)),
    "lomax": lambda params: Frozen(stats.lomax, params.shape, scale=params.scale),
    "negative_binomial": lambda params: Frozen(stats.nbinom, params.successes, params.p),
    "normal": lambda params: Frozen(stats.norm, params.mean, params.sd),
    "pareto": lambda params: Frozen(stats.pareto, params.shape, scale=params.scale),
    "poisson": lambda params: Frozen(stats.poisson, params.rate),
    "rayleigh": lambda params: Frozen(stats.rayleigh, scale=params.scale),
    "shifted_beta_geometric": lambda params: Frozen(stats.betanbinom, 1, params.alpha, params.beta, loc=1),
    "shifted_geometric": lambda params: Frozen(stats.geom, params.p),
    "student_t": lambda params: Frozen(stats.t, params.df, params.loc, params.scale),
    "truncated_exponential": truncated_exponential,
    "truncated_normal": truncated_normal,
    "uniform": lambda params: Frozen(stats.uniform, params.low, params.high - params.low),
    "von_mises": lambda params: Frozen(stats.vonmises, params.concentration, loc=params.loc),
    "weibull": lambda params: Frozen(stats.weibull_min, params.shape, scale=params.scale),
}

OTHERS = {
    "dirichlet": lambda params: stats.dirichlet(params.alpha),
    "dirichlet_multinomial": lambda params: stats.dirichlet_multinomial(params.alpha, params.trials),
    "inverse_wishart": lambda params: stats.invwishart(params.df, params.scale),
    "matrix_normal": lambda params: stats.matrix_normal(params.mean, params.row_covariance, params.column_covariance),
    "multinomial": lambda params: stats.multinomial(params.trials, params.p),
    "multivariate_normal": lambda params: stats.multivariate_normal(params.mean, params.covariance),
    "multivariate_t": lambda params: stats.multivariate_t(params.loc, params.shape_matrix, params.df),
    "normal_inverse_gamma": lambda params: stats.normal_inverse_gamma(
        params.mean, params.kappa, params.shape, params.scale
    ),
    "wishart": lambda params: stats.wishart(params.df, params.scale),
}

# What an older SciPy lacks is left out, and so is not held against it.
if not hasattr(stats, "normal_inverse_gamma"):
    del OTHERS["normal_inverse_gamma"]

for family, frozen in SCALARS.items():
    adapter.distribution(family, skip=["mode", "kl"], broadcasts=True, accepts=ACCEPTS.get(family, {}))(frozen)
for family, frozen in OTHERS.items():
    adapter.distribution(family, lists=True)(frozen)

if hasattr(stats, "Normal"):
    adapter.implements("normal.mode")(lambda params: stats.Normal(mu=params.mean, sigma=params.sd).mode())

if hasattr(stats, "Binomial"):

    @adapter.implements("binomial.mode", accepts={"params.p": {"min": 1e-300, "max": 1 - 2**-53}})  # as documented
    def binomial_mode(params):
        return stats.Binomial(n=params.trials, p=params.p).mode()


new_class = cache(lambda distribution: stats.make_distribution(distribution))
TRUNCATED = {
    "truncated_beta": lambda params: new_class(stats.beta)(a=params.alpha, b=params.beta),
    "truncated_gamma": lambda params: new_class(stats.gamma)(a=params.shape) * params.scale,
}


def truncated(family):
    """Its other quantities come from quadrature or a search, which take too long."""

    def cut(params):
        return stats.truncate(TRUNCATED[family](params), params.low, params.high)

    adapter.implements(f"{family}.logpdf")(lambda params, x: cut(params).logpdf(x))
    adapter.implements(f"{family}.cdf")(lambda params, x: cut(params).cdf(x))


def summed_tails(family, short):
    """With no closed form SciPy lays out every term of a sum at once, and a billion of them exhaust the memory.

    `short` has the parameters for which a search for a quantile nearly always stays among few terms.
    """
    frozen, accepts = SCALARS[family], ACCEPTS.get(family, {})
    adapter.implements(f"{family}.cdf", accepts=accepts | {"x": FEW})(lambda params, x: frozen(params).cdf(x))
    adapter.implements(f"{family}.sf", accepts=accepts | {"x": FEW})(lambda params, x: frozen(params).sf(x))

    def reaching(params, q):
        distribution = frozen(params)
        if distribution.support()[1] > MAX_TERMS and distribution.cdf(MAX_TERMS) < q < 1:
            raise Unsupported(f"SciPy would add more than {MAX_TERMS:,} terms")
        return distribution

    def implements(quantity, function, **more):
        adapter.implements(f"{family}.{quantity}", accepts=short | more)(function)

    # The log tails and the entropy look for the median first.
    implements("logcdf", lambda params, x: frozen(params).logcdf(x), x=FEW)
    implements("logsf", lambda params, x: frozen(params).logsf(x), x=FEW)
    implements("median", lambda params: frozen(params).median())
    implements("entropy", lambda params: frozen(params).entropy())
    implements("quantile", lambda params, q: reaching(params, q).ppf(q), q={"max": 1 - FAR})
    implements("isf", lambda params, q: reaching(params, 1 - q).isf(q), q={"min": FAR})
    implements("interval", lambda params, mass: reaching(params, (1 + mass) / 2).interval(mass), mass={"max": 1 - FAR})


def summed(family, size, *quantities):
    """These add a term for each point of the support."""
    frozen = (SCALARS | OTHERS)[family]
    for quantity in quantities:
        adapter.implements(f"{family}.{quantity}", accepts={f"params.{size}": FEW})(
            lambda params, method=quantity, **point: getattr(frozen(params), method)(*point.values())
        )


LIGHT_TAIL = {"params.alpha": {"min": 2}, "params.beta": {"max": 30}}

if hasattr(stats, "truncate"):
    truncated("truncated_beta")
    truncated("truncated_gamma")
summed_tails("beta_binomial", {"params.trials": FEW})
summed_tails("beta_negative_binomial", LIGHT_TAIL | {"params.successes": ["integer", {"max": 30}]})
summed_tails("shifted_beta_geometric", LIGHT_TAIL)
summed("binomial", "trials", "entropy")
summed("multinomial", "trials", "entropy")
summed("hypergeometric", "population", "entropy", "logcdf", "logsf")
