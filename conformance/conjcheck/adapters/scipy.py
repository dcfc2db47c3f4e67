"""scipy.stats: its frozen distributions, and the modes of its newer classes."""

import numpy as np
import scipy
from scipy import stats

from conjcheck import Adapter, Unsupported

adapter = Adapter("scipy", version=scipy.__version__)

MAX_TERMS = 10**5
FEW = {"max": MAX_TERMS}


ACCEPTS: dict[str, dict[str, object]] = {
    "beta_negative_binomial": {"params.successes": "integer"},
    "lognormal": {"params.mu": {"min": -700, "max": 700}},  # lognorm takes exp(mu)
    "truncated_exponential": {"params.high": {"max": 1e30}},  # truncexpon has a finite upper end
}


def truncated_normal(params):
    """truncnorm takes its ends in standard deviations from the mean."""
    low, high = ((end - params.mean) / params.sd for end in (params.low, params.high))
    return stats.truncnorm(low, high, params.mean, params.sd)


def truncated_exponential(params):
    """An exponential forgets its past, so the lower end only shifts it."""
    low = np.maximum(params.low, 0)
    return stats.truncexpon((params.high - low) * params.rate, low, params.scale)


SCALARS = {
    "bernoulli": lambda params: stats.bernoulli(params.p),
    "beta": lambda params: stats.beta(params.alpha, params.beta),
    "beta_binomial": lambda params: stats.betabinom(params.trials, params.alpha, params.beta),
    "beta_negative_binomial": lambda params: stats.betanbinom(params.successes, params.alpha, params.beta),
    "beta_prime": lambda params: stats.betaprime(params.alpha, params.beta, scale=params.scale),
    "binomial": lambda params: stats.binom(params.trials, params.p),
    "burr": lambda params: stats.burr12(params.power, params.shape, scale=params.scale),
    "categorical": lambda params: stats.rv_discrete(values=(np.arange(len(params.p)), params.p)),
    "chi_squared": lambda params: stats.chi2(params.df),
    "discrete_uniform": lambda params: stats.randint(params.low, params.high + 1),
    "exponential": lambda params: stats.expon(scale=params.scale),
    "f": lambda params: stats.f(params.df1, params.df2),
    "gamma": lambda params: stats.gamma(params.shape, scale=params.scale),
    "geometric": lambda params: stats.geom(params.p, loc=-1),
    "hypergeometric": lambda params: stats.hypergeom(params.population, params.successes, params.draws),
    "inverse_gamma": lambda params: stats.invgamma(params.shape, scale=params.scale),
    "inverse_gaussian": lambda params: stats.invgauss(params.mean / params.shape, scale=params.shape),
    "laplace": lambda params: stats.laplace(params.loc, params.scale),
    "lognormal": lambda params: stats.lognorm(params.sigma, scale=np.exp(params.mu)),
    "lomax": lambda params: stats.lomax(params.shape, scale=params.scale),
    "negative_binomial": lambda params: stats.nbinom(params.successes, params.p),
    "normal": lambda params: stats.norm(params.mean, params.sd),
    "pareto": lambda params: stats.pareto(params.shape, scale=params.scale),
    "poisson": lambda params: stats.poisson(params.rate),
    "rayleigh": lambda params: stats.rayleigh(scale=params.scale),
    "shifted_beta_geometric": lambda params: stats.betanbinom(1, params.alpha, params.beta, loc=1),
    "shifted_geometric": lambda params: stats.geom(params.p),
    "student_t": lambda params: stats.t(params.df, params.loc, params.scale),
    "truncated_exponential": truncated_exponential,
    "truncated_normal": truncated_normal,
    "uniform": lambda params: stats.uniform(params.low, params.high - params.low),
    "von_mises": lambda params: stats.vonmises(params.concentration, loc=params.loc),
    "weibull": lambda params: stats.weibull_min(params.shape, scale=params.scale),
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

for family, frozen in SCALARS.items():
    adapter.distribution(family, skip=["mode", "kl"], broadcasts=True, accepts=ACCEPTS.get(family, {}))(frozen)
for family, frozen in OTHERS.items():
    adapter.distribution(family, lists=True)(frozen)

adapter.implements("normal.mode")(lambda params: stats.Normal(mu=params.mean, sigma=params.sd).mode())


@adapter.implements("binomial.mode")
def binomial_mode(params):
    if params.p in (0, 1):
        raise Unsupported("Binomial is documented for 0 < p < 1")
    return stats.Binomial(n=params.trials, p=params.p).mode()


def few(terms):
    """With no closed form SciPy lays out every term of a sum at once, and a billion of them exhaust the memory."""
    if terms > MAX_TERMS:
        raise Unsupported(f"SciPy would add more than {MAX_TERMS:,} terms")
    return terms


def summed_tails(family):
    frozen, accepts = SCALARS[family], ACCEPTS.get(family, {})
    adapter.implements(f"{family}.cdf", accepts=accepts | {"x": FEW})(lambda params, x: frozen(params).cdf(x))
    adapter.implements(f"{family}.sf", accepts=accepts | {"x": FEW})(lambda params, x: frozen(params).sf(x))

    def reaching(params, q):
        """The distribution, if a search for that quantile stays among few terms."""
        distribution = frozen(params)
        end = distribution.support()[1]
        if end > MAX_TERMS and (end < np.inf or distribution.cdf(MAX_TERMS) < q < 1):
            few(end)
        return distribution

    def implements(quantity, function, **more):
        adapter.implements(f"{family}.{quantity}", accepts=accepts | more)(function)

    # The log tails look for the median first, and the upper quantile searches even where 1 - q rounds to 1.
    implements("logcdf", lambda params, x: reaching(params, 0.5).logcdf(x), x=FEW)
    implements("logsf", lambda params, x: reaching(params, 0.5).logsf(x), x=FEW)
    implements("quantile", lambda params, q: reaching(params, q).ppf(q))
    implements("isf", lambda params, q: reaching(params, 1 - q).isf(q), q={"min": 2**-52})
    implements("median", lambda params: reaching(params, 0.5).median())
    implements("interval", lambda params, mass: reaching(params, (1 + mass) / 2).interval(mass))


def summed_entropy(family, size):
    @adapter.implements(f"{family}.entropy", accepts={f"params.{size}": FEW})
    def entropy(params):
        return (SCALARS | OTHERS)[family](params).entropy()


summed_tails("beta_binomial")
summed_tails("beta_negative_binomial")
summed_tails("shifted_beta_geometric")
summed_entropy("beta_binomial", "trials")
summed_entropy("binomial", "trials")
summed_entropy("multinomial", "trials")
summed_entropy("hypergeometric", "draws")
