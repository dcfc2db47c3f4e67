"""cprior: its nine models and its normal-inverse-gamma distribution."""

from importlib.metadata import version

from cprior import models
from cprior.cdist.normal_inverse_gamma import NormalInverseGamma

from conjcheck import Adapter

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
    if names is NORMAL:
        adapter.implements(f"{pair}.posterior.pdf")(lambda model, x: model.pdf(*x))
        adapter.implements(f"{pair}.posterior.sample")(lambda model, size, seed: tuple(model.rvs(size, seed).T))
    else:
        adapter.implements(f"{pair}.posterior.pdf")(lambda model, x: model.pdf(x))
        adapter.implements(f"{pair}.posterior.cdf")(lambda model, x: model.cdf(x))
        adapter.implements(f"{pair}.posterior.quantile")(lambda model, q: model.ppf(q))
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
