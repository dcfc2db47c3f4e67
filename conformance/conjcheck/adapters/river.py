"""River's online beta and multinomial distributions, and its Bayesian linear regression."""

from importlib.metadata import version

from river import linear_model, proba

from conjcheck import Adapter

adapter = Adapter("river", version=version("river"))

STREAM = {"n": {"max": 10**5}}  # it learns from one observation at a time


def observe(model, data):
    for x in data.tolist():
        model.update(x)


# Its counts are typed as integers.
BETA = "bernoulli-beta"
adapter.stateful(
    BETA,
    start=lambda prior: proba.Beta(prior.alpha, prior.beta),
    update=observe,
    accepts=STREAM | {"prior.alpha": "integer", "prior.beta": "integer"},
)
adapter.implements(f"{BETA}.posterior")(lambda model: {"alpha": model.alpha, "beta": model.beta})
adapter.implements(f"{BETA}.posterior.pdf", accepts={"x": {"min": 0, "max": 1}})(lambda model, x: model(x))
adapter.implements(f"{BETA}.posterior.cdf")(lambda model, x: model.cdf(x))
adapter.implements(f"{BETA}.posterior.mode")(lambda model: model.mode)


@adapter.implements("beta.sample", accepts={"params.alpha": "integer", "params.beta": "integer"})
def beta_sample(params, size, seed):
    model = proba.Beta(params.alpha, params.beta, seed=seed)
    return [model.sample() for _ in range(size)]


# The counts that a multinomial starts from act as a Dirichlet prior.
COUNTS = "categorical-dirichlet"
adapter.stateful(
    COUNTS,
    start=lambda prior: proba.Multinomial(dict(enumerate(prior.alpha.tolist()))),
    update=observe,
    accepts=STREAM | {"prior.alpha": "integer"},
)
adapter.implements(f"{COUNTS}.predictive.pdf")(lambda model, x: model(x))


def learn(model, design, data):
    for row, y in zip(design.tolist(), data.tolist(), strict=True):
        model.learn_one(dict(enumerate(row)), y)


REGRESSION = "linear_regression-multivariate_normal"
adapter.stateful(
    REGRESSION,
    start=lambda prior, known: linear_model.BayesianLinearRegression(prior.precision[0, 0], known.precision),
    update=learn,
    accepts=STREAM | {"prior.mean": 0, "prior.precision": "isotropic"},
)


def normal(model, known):
    return model.predict_dist_one(dict(enumerate(known.regressors.tolist())))


@adapter.implements(f"{REGRESSION}.predictive")
def predictive(model, known):
    return {"mean": normal(model, known).mu, "sd": normal(model, known).sigma}


adapter.implements(f"{REGRESSION}.predictive.pdf")(lambda model, known, x: normal(model, known)(x))
adapter.implements(f"{REGRESSION}.predictive.logpdf")(lambda model, known, x: normal(model, known).log_pdf(x))
adapter.implements(f"{REGRESSION}.predictive.cdf")(lambda model, known, x: normal(model, known).cdf(x))
