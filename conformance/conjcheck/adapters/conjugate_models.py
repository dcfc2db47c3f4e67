"""conjugate-models: every update and predictive, with statistics from its own helpers, and its distributions.

Most predictives are asked about the prior alone, so that a fault in an update is not charged twice.
"""

from importlib.metadata import version

import numpy as np
from conjugate import distributions as cd
from conjugate import helpers, models

from conjcheck import Adapter, Unsupported

adapter = Adapter("conjugate-models", version=version("conjugate-models"))

# For each family, its class and the name of each of our parameters there.
FAMILIES = {
    "bernoulli": (cd.Bernoulli, {"p": "p"}),
    "beta": (cd.Beta, {"alpha": "alpha", "beta": "beta"}),
    "beta_binomial": (cd.BetaBinomial, {"trials": "n", "alpha": "alpha", "beta": "beta"}),
    "beta_negative_binomial": (cd.BetaNegativeBinomial, {"successes": "n", "alpha": "alpha", "beta": "beta"}),
    "beta_prime": (cd.CompoundGamma, {"alpha": "alpha", "beta": "beta", "scale": "lam"}),
    "binomial": (cd.Binomial, {"trials": "n", "p": "p"}),
    "dirichlet": (cd.Dirichlet, {"alpha": "alpha"}),
    "dirichlet_multinomial": (cd.DirichletMultinomial, {"trials": "n", "alpha": "alpha"}),
    "exponential": (cd.Exponential, {"rate": "lam"}),
    "gamma": (cd.Gamma, {"shape": "alpha", "rate": "beta"}),
    "hypergeometric": (cd.Hypergeometric, {"population": "N", "successes": "k", "draws": "n"}),
    "inverse_gamma": (cd.InverseGamma, {"shape": "alpha", "scale": "beta"}),
    "inverse_wishart": (cd.InverseWishart, {"df": "nu", "scale": "psi"}),
    "lognormal": (cd.LogNormal, {"mu": "mu", "sigma": "sigma"}),
    "lomax": (cd.Lomax, {"shape": "alpha", "scale": "lam"}),
    "multinomial": (cd.Multinomial, {"trials": "n", "p": "p"}),
    "multivariate_normal": (cd.MultivariateNormal, {"mean": "mu", "covariance": "cov"}),
    "multivariate_normal_inverse_gamma": (
        cd.NormalInverseGamma,
        {"mean": "mu", "inverse_kappa": "delta_inverse", "shape": "alpha", "scale": "beta"},
    ),
    "multivariate_t": (cd.MultivariateStudentT, {"df": "nu", "loc": "mu", "shape_matrix": "sigma"}),
    "negative_binomial": (cd.NegativeBinomial, {"successes": "n", "p": "p"}),
    "normal": (cd.Normal, {"mean": "mu", "sd": "sigma"}),
    "normal_gamma": (cd.NormalGamma, {"mean": "mu", "kappa": "lam", "shape": "alpha", "rate": "beta"}),
    "normal_inverse_gamma": (cd.NormalInverseGamma, {"mean": "mu", "kappa": "nu", "shape": "alpha", "scale": "beta"}),
    "normal_inverse_wishart": (cd.NormalInverseWishart, {"mean": "mu", "kappa": "kappa", "df": "nu", "scale": "psi"}),
    "pareto": (cd.Pareto, {"shape": "alpha", "scale": "x_m"}),
    "poisson": (cd.Poisson, {"rate": "lam"}),
    "scaled_inverse_chi2": (cd.ScaledInverseChiSquared, {"df": "nu", "scale2": "sigma2"}),
    "shifted_beta_geometric": (cd.BetaGeometric, {"alpha": "alpha", "beta": "beta"}),
    "shifted_geometric": (cd.Geometric, {"p": "p"}),
    "student_t": (cd.StudentT, {"df": "nu", "loc": "mu", "scale": "sigma"}),
    "uniform": (cd.Uniform, {"low": "low", "high": "high"}),
    "von_mises": (cd.VonMises, {"loc": "mu", "concentration": "kappa"}),
    "wishart": (cd.Wishart, {"df": "nu", "scale": "V"}),
}


def build(family, params):
    kind, names = FAMILIES[family]
    return kind(**{theirs: getattr(params, ours) for ours, theirs in names.items()})


def read(family, distribution):
    return {ours: getattr(distribution, theirs) for ours, theirs in FAMILIES[family][1].items()}


def update(pair, function, inputs=None, **fixed):
    """`fixed` maps the function's keywords to known quantities. A model's helper bears its name."""
    family = pair.partition("-")[2]
    inputs = inputs or getattr(helpers, f"{function.__name__}_inputs")

    @adapter.implements(f"{pair}.posterior")
    def posterior(prior, data, known):
        keywords = {theirs: getattr(known, ours) for theirs, ours in fixed.items()}
        return read(family, function(prior=build(family, prior), **inputs(data), **keywords))


def predict(pair, function, outcome, **fixed):
    @adapter.implements(f"{pair}.predictive")
    def predictive(prior, known):
        keywords = {theirs: getattr(known, ours) for theirs, ours in fixed.items()}
        return read(outcome, function(distribution=build(pair.partition("-")[2], prior), **keywords))


update("exponential-gamma", models.exponential_gamma)
update("gamma-gamma", models.gamma_known_shape, alpha="shape")
update("geometric-beta", models.geometric_beta, lambda x: helpers.geometric_beta_inputs(x) | {"one_start": False})
update("inverse_gamma-gamma", models.inverse_gamma_known_rate, alpha="shape")
update("lognormal-normal_gamma", models.log_normal)
update("lognormal-normal_inverse_gamma", models.log_normal)
update("multinomial-dirichlet", models.multinomial_dirichlet, lambda x: {"x": x.sum(axis=0)})
update("multivariate_normal-inverse_wishart", models.multivariate_normal_known_mean, lambda x: {"X": x}, mu="mean")
update("multivariate_normal-multivariate_normal", models.multivariate_normal_known_covariance, cov="covariance")
update("multivariate_normal-normal_inverse_wishart", models.multivariate_normal)
update("negative_binomial-beta", models.negative_binomial_beta, lambda x: {"x": x.sum(), "n": len(x)}, r="successes")
update("normal-inverse_gamma", models.normal_known_mean, mu="mean")
update("normal-normal", models.normal_known_variance, var="variance")
update("normal-normal_gamma", models.normal)
update("normal-normal_inverse_gamma", models.normal)
update("normal-scaled_inverse_chi2", models.normal_known_mean, mu="mean")
update("pareto-gamma", models.pareto_gamma, x_m="scale")
update("shifted_geometric-beta", models.geometric_beta)
update("uniform-pareto", models.uniform_pareto)

predict("binomial-beta", models.binomial_beta_predictive, "beta_binomial", n="trials")
predict("exponential-gamma", models.exponential_gamma_predictive, "lomax")
predict("gamma-gamma", models.gamma_known_shape_predictive, "beta_prime", alpha="shape")
predict("multinomial-dirichlet", models.multinomial_dirichlet_predictive, "dirichlet_multinomial", n="trials")
predict(
    "multivariate_normal-multivariate_normal",
    models.multivariate_normal_known_covariance_predictive,
    "multivariate_normal",
    cov="covariance",
)
predict("multivariate_normal-normal_inverse_wishart", models.multivariate_normal_predictive, "multivariate_t")
predict("negative_binomial-beta", models.negative_binomial_beta_predictive, "beta_negative_binomial", r="successes")
predict("normal-inverse_gamma", models.normal_known_mean_predictive, "student_t", mu="mean")
predict("normal-normal", models.normal_known_variance_predictive, "normal", var="variance")
predict("normal-normal_gamma", models.normal_predictive, "student_t")
predict("normal-normal_inverse_gamma", models.normal_predictive, "student_t")
predict("normal-scaled_inverse_chi2", models.normal_known_mean_predictive, "student_t", mu="mean")
predict("shifted_geometric-beta", models.geometric_beta_predictive, "shifted_beta_geometric")


# An operation has one function, so the variants that take a precision answer for the mean and the spread.


@adapter.implements("normal-normal.posterior.mean")
def mean_by_precision(prior, data, known):
    inputs = helpers.normal_known_precision_inputs(data)
    return models.normal_known_precision(prior=build("normal", prior), precision=known.precision, **inputs).mu


@adapter.implements("normal-normal.predictive.variance")
def variance_by_precision(prior, known):
    belief = build("normal", prior)
    return models.normal_known_precision_predictive(distribution=belief, precision=known.precision).sigma ** 2


@adapter.implements("multivariate_normal-multivariate_normal.posterior.mean")
def vector_by_precision(prior, data, known):
    belief, inputs = build("multivariate_normal", prior), helpers.multivariate_normal_known_precision_inputs(data)
    return models.multivariate_normal_known_precision(prior=belief, precision=known.precision, **inputs).mu


@adapter.implements("multivariate_normal-multivariate_normal.predictive.covariance")
def covariance_by_precision(prior, known):
    belief = build("multivariate_normal", prior)
    return models.multivariate_normal_known_precision_predictive(distribution=belief, precision=known.precision).cov


# Models whose inputs or results need more than a change of name


@adapter.implements("bernoulli-beta.posterior")
def bernoulli(prior, data):
    belief = build("beta", prior)
    for x in data.tolist():
        belief = models.bernoulli_beta(x=x, prior=belief)
    return read("beta", belief)


@adapter.implements("bernoulli-beta.predictive.pdf")
def bernoulli_predictive(prior, x):
    return models.bernoulli_beta_predictive(distribution=build("beta", prior)).dist.pmf(x)


@adapter.implements("binomial-beta.posterior")
def binomial(prior, data, trials):
    return read("beta", models.binomial_beta(prior=build("beta", prior), **helpers.binomial_beta_inputs(data, trials)))


@adapter.implements("categorical-dirichlet.posterior")
def categorical(prior, data):
    counts = np.bincount(data.astype(int), minlength=len(prior.alpha))
    return read("dirichlet", models.categorical_dirichlet(x=counts, prior=build("dirichlet", prior)))


@adapter.implements("categorical-dirichlet.predictive")
def categorical_predictive(prior):
    return {"p": models.categorical_dirichlet_predictive(distribution=build("dirichlet", prior)).dist.mean()}


@adapter.implements("geometric-beta.predictive.pdf")
def geometric_predictive(prior, x):
    return models.geometric_beta_predictive(distribution=build("beta", prior), one_start=False).dist.pmf(x)


@adapter.implements("hypergeometric-beta_binomial.posterior")
def hypergeometric(prior, data, known):
    """The library keeps the population as the number of trials, where we count what remains."""
    drawn = len(data) * known.draws
    post = models.hypergeometric_beta_binomial(x_total=data.sum(), n=drawn, prior=build("beta_binomial", prior))
    return read("beta_binomial", post) | {"trials": post.n - drawn}


@adapter.implements("poisson-gamma.posterior")
def poisson(prior, data, exposure):
    return read("gamma", models.poisson_gamma(x_total=data.sum(), n=exposure.sum(), prior=build("gamma", prior)))


@adapter.implements("poisson-gamma.predictive")
def poisson_predictive(prior, data, exposure):
    """Its `n` is left at 1, since the documentation does not say whether n units share one rate."""
    belief = models.poisson_gamma(x_total=data.sum(), n=exposure.sum(), prior=build("gamma", prior))
    return read("negative_binomial", models.poisson_gamma_predictive(distribution=belief))


@adapter.implements("weibull-inverse_gamma.posterior")
def weibull(prior, data, known):
    belief, inputs = build("inverse_gamma", prior), helpers.weibull_inverse_gamma_known_shape_inputs(data, known.shape)
    return read("inverse_gamma", models.weibull_inverse_gamma_known_shape(prior=belief, **inputs))


REGRESSION = "multivariate_normal_inverse_gamma"


@adapter.implements(f"linear_regression-{REGRESSION}.posterior")
def regression(prior, data, design):
    return read(REGRESSION, models.linear_regression(X=design, y=data, prior=build(REGRESSION, prior)))


@adapter.implements(f"linear_regression-{REGRESSION}.predictive")
def regression_predictive(prior, known):
    t = models.linear_regression_predictive(distribution=build(REGRESSION, prior), X=known.regressors[None])
    return {"df": t.nu, "loc": t.mu, "scale": np.sqrt(t.sigma)}


@adapter.implements("von_mises-von_mises.posterior")
def direction(prior, data, known):
    belief = cd.VonMisesKnownConcentration(a=prior.concentration, b=prior.loc)
    inputs = helpers.von_mises_known_concentration_inputs(data)
    post = models.von_mises_known_concentration(prior=belief, kappa=known.concentration, **inputs)
    return {"loc": post.b, "concentration": post.a}


@adapter.implements("von_mises-von_mises_concentration.posterior")
def concentration(prior, data, known):
    belief = cd.VonMisesKnownDirectionProportional(c=prior.count, r=prior.resultant)
    post = models.von_mises_known_direction(prior=belief, **helpers.von_mises_known_direction_inputs(data, known.loc))
    return {"count": post.c, "resultant": post.r}


def product(geometric_mean, count):
    """These priors hold the product of their pseudo-observations, where ours hold the geometric mean."""
    if abs(count * np.log(geometric_mean)) > 700:
        raise Unsupported("a parameter is given as a power, which is out of range")
    return float(geometric_mean) ** count


FEW = {"prior.count": {"max": 50}}  # so that the product is seldom out of range


@adapter.implements("gamma-gamma_shape.posterior", accepts=FEW)
def gamma_shape(prior, data, known):
    count = prior.count
    belief = cd.GammaKnownRateProportional(a=product(prior.geometric_mean / known.rate, count), b=count, c=count)
    post = models.gamma_known_rate(prior=belief, beta=known.rate, **helpers.gamma_known_rate_inputs(data))
    return {"count": post.b, "geometric_mean": post.a ** (1 / post.c) * known.rate}


@adapter.implements("gamma-gamma_shape_rate.posterior", accepts=FEW)
def gamma_shape_rate(prior, data):
    count = prior.count
    belief = cd.GammaProportional(p=product(prior.geometric_mean, count), q=prior.mean * count, r=count, s=count)
    post = models.gamma(prior=belief, **helpers.gamma_inputs(data))
    return {"count": post.r, "mean": post.q / post.s, "geometric_mean": post.p ** (1 / post.r)}


@adapter.implements("beta-beta_shapes.posterior", accepts=FEW)
def beta_shapes(prior, data):
    p, q = (product(mean, prior.count) for mean in (prior.geometric_mean, prior.complement_geometric_mean))
    post = models.beta(prior=cd.BetaProportional(p=p, q=q, k=prior.count), **helpers.beta_inputs(data))
    root = 1 / post.k
    return {"count": post.k, "geometric_mean": post.p**root, "complement_geometric_mean": post.q**root}


# Distributions. All but two hand their parameters to SciPy, which has its own adapter, so the density and the mean
# are enough to show whether they were handed over rightly.

OWN = ("beta_prime", "shifted_beta_geometric")
SCIPYS = [
    *("pdf", "cdf", "sf", "logcdf", "logsf", "quantile", "isf", "median", "interval"),
    *("variance", "sd", "covariance", "skewness", "kurtosis", "mode", "entropy", "sample"),
]
ACCEPTS = {"beta_negative_binomial": {"params.successes": "integer"}}

for family, (kind, _) in FAMILIES.items():
    if hasattr(kind, "dist"):
        frozen = adapter.distribution(family, skip=() if family in OWN else SCIPYS, accepts=ACCEPTS.get(family, {}))
        frozen(lambda params, family=family: build(family, params).dist)

adapter.distribution("geometric", skip=SCIPYS)(lambda params: cd.Geometric(params.p, one_start=False).dist)


@adapter.distribution("weibull", skip=SCIPYS, accepts={"params.shape": {"max": 50}})  # it takes scale^shape
def weibull_distribution(params):
    return cd.Weibull(beta=params.shape, theta=product(params.scale, params.shape)).dist


def draws(family):
    """Their `random_state` is declared as a Generator. With an integer, both stages of a draw would share a stream."""

    @adapter.implements(f"{family}.sample")
    def sample(params, size, seed):
        return build(family, params).dist.rvs(size=size, random_state=np.random.default_rng(seed))


for family in OWN:
    draws(family)


@adapter.implements("normal_inverse_gamma.sample")
def sample_with_variance(params, size, seed):
    belief = build("normal_inverse_gamma", params)
    return belief.sample_mean(size, return_variance=True, random_state=np.random.default_rng(seed))


@adapter.implements("normal_gamma.sample")
def sample_with_precision(params, size, seed):
    """The variance that comes back is the mean's own."""
    belief = build("normal_gamma", params)
    mean, variance = belief.sample_mean(size, return_variance=True, random_state=np.random.default_rng(seed))
    return mean, 1 / (variance * params.kappa)
