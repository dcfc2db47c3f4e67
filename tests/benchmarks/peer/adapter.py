"""That library's adapter."""

import library

from conjcheck import Adapter

adapter = Adapter("peer")
implements = adapter.implements


def named(names, values):
    return dict(zip(names.split(), values, strict=True))


implements("gamma.entropy")(lambda params: library.gamma_entropy(params.shape, params.rate))
implements("beta.entropy")(lambda params: library.beta_entropy(params.alpha, params.beta))
implements("gamma.variance")(lambda params: library.gamma_variance(params.shape, params.rate))
implements("beta.mean")(lambda params: library.beta_mean(params.alpha, params.beta))
implements("beta.variance")(lambda params: library.beta_variance(params.alpha, params.beta))
implements("gamma.cdf")(lambda params, x: library.gamma_cdf(params.shape, params.rate, x))
implements("beta.cdf")(lambda params, x: library.beta_cdf(params.alpha, params.beta, x))
implements("normal.cdf")(lambda params, x: library.normal_cdf(params.mean, params.sd, x))
implements("poisson-gamma.posterior")(
    lambda prior, data: named("shape rate", library.poisson_update(prior.shape, prior.rate, data))
)
implements("bernoulli-beta.posterior")(
    lambda prior, data: named("alpha beta", library.bernoulli_update(prior.alpha, prior.beta, data))
)
implements("exponential-gamma.posterior")(
    lambda prior, data: named("shape rate", library.exponential_update(prior.shape, prior.rate, data))
)
