"""cprior: its nine models, its normal-inverse-gamma distribution, and its tests of arms by their default methods."""

from importlib.metadata import version

from cprior import models
from cprior.cdist.normal_inverse_gamma import NormalInverseGamma

from conjcheck import Adapter, Unsupported

adapter = Adapter("cprior", version=version("cprior"))

BETA = {"alpha": "alpha", "beta": "beta"}
GAMMA = {"shape": "shape", "rate": "rate"}
NORMAL = {"mean": "loc", "kappa": "variance_scale", "shape": "shape", "scale": "scale"}


def keywords(names, params):
    return {theirs: getattr(params, ours) for ours, theirs in names.items()}


def hook(pair, kind, names, fixed=lambda known: {}, *, predicts=True, accepts=None):
    """`names` has the library's name for each of the prior's parameters."""
    adapter.stateful(
        pair,
        start=lambda prior, known: kind(**keywords(names, prior), **fixed(known)),
        update=lambda model, data: model.update(data),
        accepts=accepts,
    )

    @adapter.implements(f"{pair}.posterior")
    def posterior(model):
        return {ours: getattr(model, f"{theirs}_posterior") for ours, theirs in names.items()}

    adapter.implements(f"{pair}.posterior.mean")(lambda model: model.mean())
    adapter.implements(f"{pair}.posterior.variance")(lambda model: model.var())
    adapter.implements(f"{pair}.posterior.sd")(lambda model: model.std())
    if names is NORMAL:
        adapter.implements(f"{pair}.posterior.pdf")(lambda model, x: model.pdf(*x))
        adapter.implements(f"{pair}.posterior.sample")(lambda model, size, seed: tuple(model.rvs(size, seed).T))
    else:
        adapter.implements(f"{pair}.posterior.pdf")(lambda model, x: model.pdf(x))
        adapter.implements(f"{pair}.posterior.cdf")(lambda model, x: model.cdf(x))
        adapter.implements(f"{pair}.posterior.quantile")(lambda model, q: model.ppf(q))
        adapter.implements(f"{pair}.posterior.interval")(lambda model, mass: model.credible_interval(mass))
        adapter.implements(f"{pair}.posterior.sample")(lambda model, size, seed: model.rvs(size, seed))
    if predicts:
        adapter.implements(f"{pair}.predictive.pdf")(lambda model, x: model.pppdf([x]))
        adapter.implements(f"{pair}.predictive.mean")(lambda model: model.ppmean())
        adapter.implements(f"{pair}.predictive.variance")(lambda model: model.ppvar())


def successes(known):
    return {"r": int(known.successes)}


hook("bernoulli-beta", models.BernoulliModel, BETA)
hook("binomial-beta", models.BinomialModel, BETA, lambda known: {"m": int(known.trials)})
hook("exponential-gamma", models.ExponentialModel, GAMMA)
hook("negative_binomial-beta", models.NegativeBinomialModel, BETA, successes, accepts={"known.successes": "integer"})
hook("normal-normal_inverse_gamma", models.NormalModel, NORMAL)
hook("poisson-gamma", models.PoissonModel, GAMMA)
hook("shifted_geometric-beta", models.GeometricModel, BETA)
hook("uniform-pareto", models.UniformModel, {"shape": "shape", "scale": "scale"})
# Its predictive is documented as a Student's t, so it is that of log x, for which this pair has no operation.
hook("lognormal-normal_inverse_gamma", models.LogNormalModel, NORMAL, predicts=False)


@adapter.distribution("normal_inverse_gamma")
def joint(params):
    return NormalInverseGamma(**keywords(NORMAL, params))


adapter.implements("normal_inverse_gamma.logpdf")(lambda params, x: joint(params).logpdf(*x))
adapter.implements("normal_inverse_gamma.pdf")(lambda params, x: joint(params).pdf(*x))
adapter.implements("normal_inverse_gamma.sample")(lambda params, size, seed: tuple(joint(params).rvs(size, seed).T))


def arms(family, model, two, many):
    """`model` makes an arm from its parameters. `two` and `many` are the library's tests for such arms."""

    @adapter.implements(f"{family}.probability_greater")
    def probability(params, other):
        return two(model(params), model(other)).probability(variant="A")

    @adapter.implements(f"{family}.expected_loss")
    def loss(params, other):
        return two(model(params), model(other)).expected_loss(variant="A")

    @adapter.implements(f"{family}.probability_best")
    def best(params, others):
        named = {"A": model(params)} | {f"B{index}": model(other) for index, other in enumerate(others)}
        return [many(named).probability_vs_all(variant=name) for name in named]


def gamma(params):
    return models.PoissonModel(**keywords(GAMMA, params))


arms("beta", lambda p: models.BernoulliModel(**keywords(BETA, p)), models.BernoulliABTest, models.BernoulliMVTest)
arms("gamma", gamma, models.PoissonABTest, models.PoissonMVTest)
arms("pareto", lambda p: models.UniformModel(scale=p.scale, shape=p.shape), models.UniformABTest, models.UniformMVTest)


@adapter.implements("gamma.ratio_quantile", accepts={"q": {"min": 0.01, "max": 0.99}}, tolerance=1e-6)
def ratio_quantile(params, other, q):
    """An end of the central interval of X / Y - 1, which a root finder gives to about eight decimals."""
    test = models.PoissonABTest(gamma(params), gamma(other))
    lift = test.expected_loss_relative_ci("exact", variant="B", interval_length=abs(2 * q - 1))[int(q > 0.5)]
    if abs(1 + lift) < 0.01:
        raise Unsupported("a lift so near -1 does not hold the digits of the ratio")
    return 1 + lift


def mean_arms(*arms):
    """A normal test compares means, whose beliefs are Student's t."""
    made = [models.NormalModel(loc=t.loc, variance_scale=1, shape=t.df / 2, scale=t.df / 2 * t.scale**2) for t in arms]
    return models.NormalABTest(*made)


EXACT = {"params.df": {"max": 100}, "other.df": {"max": 100}}  # beyond this it takes them for normal
adapter.implements("student_t.probability_greater", accepts=EXACT)(
    lambda params, other: mean_arms(params, other).probability(variant="A")[0]
)
adapter.implements("student_t.expected_loss", accepts=EXACT)(
    lambda params, other: mean_arms(params, other).expected_loss(variant="A")[0]
)
