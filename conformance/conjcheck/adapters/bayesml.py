"""bayesml: the LearnModel of each exactly conjugate model.

Its "0-1" estimate takes each parameter's marginal alone, as documented, so it is a mode only where there is one
parameter.
"""

from importlib.metadata import version

import numpy as np
from bayesml import (
    autoregressive,
    bernoulli,
    categorical,
    contexttree,
    exponential,
    linearregression,
    multivariate_normal,
    normal,
    poisson,
)

from conjcheck import Adapter, Unsupported

adapter = Adapter("bayesml", version=version("bayesml"))


def estimate(value):
    if value is None:
        raise Unsupported("the library says that there is no such estimate")
    return value


def learner(pair, start, update, posterior, *, context=lambda model, known: (), evidence=True, mode=False):
    """Hook up what every LearnModel has. Returns a function that readies the predictive."""
    adapter.stateful(pair, start=start, update=update)
    adapter.implements(f"{pair}.posterior")(lambda model: {k: getattr(model, f"hn_{v}") for k, v in posterior.items()})
    adapter.implements(f"{pair}.posterior.mean")(lambda model: model.estimate_params("squared"))
    if evidence:
        adapter.implements(f"{pair}.log_evidence")(lambda model: model.calc_log_marginal_likelihood())
    if mode:
        adapter.implements(f"{pair}.posterior.mode")(lambda model: estimate(model.estimate_params("0-1")))
        adapter.implements(f"{pair}.posterior.logpdf")(lambda model, x: model.estimate_params("KL").logpdf(x))

    def ready(model, known):
        return model.calc_pred_dist(*context(model, known))

    def predicts(quantity, function):
        adapter.implements(f"{pair}.predictive{quantity}")(lambda model, known: function(ready(model, known)))

    if pair == "categorical-dirichlet":
        predicts(".mode", lambda model: model.make_prediction("0-1", onehot=False))
    else:
        predicts(".mode", lambda model: model.make_prediction("0-1"))
        predicts(".mean", lambda model: estimate(model.make_prediction("squared")))
    return predicts


def observe(model, data):
    return model.update_posterior(data)


def intervals(pair):
    adapter.implements(f"{pair}.posterior.interval")(lambda model, mass: model.estimate_interval(mass))

    @adapter.implements(f"{pair}.posterior.median")
    def median(model):
        return model.estimate_params("abs")


def student(frozen):
    return {"df": frozen.kwds["df"], "loc": frozen.kwds["loc"], "scale": frozen.kwds["scale"]}


def vector_student(frozen):
    return {"df": frozen.df, "loc": frozen.loc, "shape_matrix": frozen.shape}


def gamma(frozen):
    return {"shape": frozen.kwds["a"], "scale": frozen.kwds["scale"]}


def marginals(pair, first, location, spread):
    adapter.implements(f"{pair}.posterior.marginal_{first}")(lambda model: location(model.estimate_params("KL")[0]))

    @adapter.implements(f"{pair}.posterior.marginal_precision")
    def precision(model):
        try:
            return spread(model.estimate_params("KL")[1])
        except np.linalg.LinAlgError:
            raise Unsupported("both marginals come from one call, and the other one is singular") from None


pair = "bernoulli-beta"
names = {"alpha": "alpha", "beta": "beta"}
predicts = learner(pair, lambda prior: bernoulli.LearnModel(prior.alpha, prior.beta), observe, names, mode=True)
predicts("", lambda model: {"p": model.p_theta})
intervals(pair)

predicts = learner(
    "categorical-dirichlet",
    lambda prior: categorical.LearnModel(len(prior.alpha), prior.alpha),
    lambda model, data: model.update_posterior(data, onehot=False),
    {"alpha": "alpha_vec"},
    mode=True,
)
predicts("", lambda model: {"p": model.p_theta_vec})

pair = "exponential-gamma"
names = {"shape": "alpha", "rate": "beta"}
predicts = learner(pair, lambda prior: exponential.LearnModel(prior.shape, prior.rate), observe, names, mode=True)
predicts("", lambda model: {"shape": model.p_kappa, "scale": model.p_lambda})
intervals(pair)

pair = "poisson-gamma"
predicts = learner(pair, lambda prior: poisson.LearnModel(prior.shape, prior.rate), observe, names, mode=True)
predicts("", lambda model: {"successes": model.p_r, "p": model.make_prediction("KL").kwds["p"]})
intervals(pair)

pair = "normal-normal_gamma"
predicts = learner(
    pair,
    lambda prior: normal.LearnModel(prior.mean, prior.kappa, prior.shape, prior.rate),
    observe,
    names | {"mean": "m", "kappa": "kappa"},
)
predicts("", lambda model: student(model.make_prediction("KL")))
predicts(".variance", lambda model: model.calc_pred_var())
marginals(pair, "mean", student, gamma)

pair = "multivariate_normal-normal_wishart"
predicts = learner(
    pair,
    lambda prior: multivariate_normal.LearnModel(len(prior.mean), prior.mean, prior.kappa, prior.df, prior.scale),
    observe,
    {"mean": "m_vec", "kappa": "kappa", "df": "nu", "scale": "w_mat"},
    evidence=False,
)
predicts("", lambda model: {"df": model.p_nu, "loc": model.p_m_vec, "shape_matrix": model.p_v_mat_inv})
marginals(pair, "mean", vector_student, lambda frozen: {"df": frozen.df, "scale": frozen.scale})

pair = "linear_regression-multivariate_normal_gamma"
names = names | {"mean": "mu_vec", "kappa": "lambda_mat"}
predicts = learner(
    pair,
    lambda prior: linearregression.LearnModel(len(prior.mean), prior.mean, prior.kappa, prior.shape, prior.rate),
    lambda model, design, data: model.update_posterior(design, data),
    names,
    context=lambda model, known: [known.regressors],
)
predicts("", lambda model: student(model.make_prediction("KL")))
predicts(".variance", lambda model: model.calc_pred_var())
marginals(pair, "coefficients", vector_student, gamma)


class Series(autoregressive.LearnModel):  # type: ignore[misc]
    """The library leaves the last values of the series with its caller."""

    def __init__(self, prior, known):
        super().__init__(len(known.history), prior.mean, prior.kappa, prior.shape, prior.rate)
        self.history = np.asarray(known.history, float)

    def observe(self, data):
        series = np.concatenate([self.history, data])
        self.history = series[len(data) :]
        self.update_posterior(series)


pair = "autoregression-multivariate_normal_gamma"
predicts = learner(pair, Series, Series.observe, names, context=lambda model, known: [model.history], evidence=False)
predicts("", lambda model: student(model.make_prediction("KL")))
marginals(pair, "coefficients", vector_student, gamma)


def chain(prior, data, known):
    """A context tree of depth 1 whose root is sure to split is a Markov chain."""
    tree = contexttree.GenModel(len(prior.alpha), 1, h_g=1.0).gen_params().root
    for node, alpha in zip(tree.children, prior.alpha, strict=True):
        node.h_beta_vec[:] = alpha
    model = contexttree.LearnModel(len(prior.alpha), 1, h0_g=1.0, h0_root=tree)
    return model.update_posterior(np.array([known.state, *data], int))


@adapter.implements("markov_chain-dirichlet_rows.posterior")
def transitions(prior, data, known):
    return {"alpha": [node.h_beta_vec for node in chain(prior, data, known).hn_root.children]}


@adapter.implements("markov_chain-dirichlet_rows.predictive")
def next_state(prior, data, known):
    """The series that it predicts from includes a place for the next state."""
    series = np.array([known.state, *data, 0], int)
    return {"p": chain(prior, data, known).calc_pred_dist(series).make_prediction("KL")}


def generator(family, make, **options):
    @adapter.implements(f"{family}.sample")
    def sample(params, size, seed):
        return make(params, seed).gen_sample(size, **options)


generator("bernoulli", lambda p, seed: bernoulli.GenModel(p.p, seed=seed))
generator("categorical", lambda p, seed: categorical.GenModel(len(p.p), p.p, seed=seed), onehot=False)
generator("exponential", lambda p, seed: exponential.GenModel(p.rate, seed=seed))
generator("normal", lambda p, seed: normal.GenModel(p.mean, p.precision, seed=seed))
generator("poisson", lambda p, seed: poisson.GenModel(p.rate, seed=seed))
generator(
    "multivariate_normal", lambda p, seed: multivariate_normal.GenModel(len(p.mean), p.mean, p.precision, seed=seed)
)
