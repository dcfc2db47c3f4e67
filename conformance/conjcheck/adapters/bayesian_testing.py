"""bayesian-testing: the posterior samplers of its A/B tests, and the decisions that it estimates from their draws."""

from functools import partial
from importlib.metadata import version

import numpy as np
from bayesian_testing.metrics import evaluation, posteriors

from conjcheck import Adapter

adapter = Adapter("bayesian-testing", version=version("bayesian-testing"))

DRAWS = 20_000  # its default
SEED = 0


def two_numbers(params):
    """Of a beta, a Gamma or an inverse Gamma."""
    given = vars(params)
    if "alpha" in given:
        return params.alpha, params.beta
    return params.shape, params.rate if "rate" in given else params.scale


def variants(prior, data, others):
    """The counts, totals and priors that its functions take. Each other arm is a prior with no data."""
    first, second = zip(*map(two_numbers, [prior, *others]), strict=True)
    empty = [0] * len(others)
    return [len(data), *empty], [data.sum(), *empty], list(first), list(second)


def sample(draw, prior, data, size, seed):
    counts, totals, *priors = variants(prior, data, [])
    return draw(counts, totals, size, *priors, seed)[0]


def decisions(pair, evaluate):
    def ask(prior, data, others=(), mass=0.95):
        return evaluate(*variants(prior, data, others), sim_count=DRAWS, seed=SEED, interval_alpha=mass)

    def implements(quantity):
        return adapter.implements(f"{pair}.posterior.{quantity}", draws=DRAWS)

    implements("probability_best")(lambda prior, data, others: ask(prior, data, others)[0])
    implements("probability_greater")(lambda prior, data, other: ask(prior, data, [other])[0][0])
    implements("expected_loss")(lambda prior, data, other: ask(prior, data, [other])[1][0])
    implements("interval")(lambda prior, data, mass: ask(prior, data, mass=mass)[2][0])


decisions("bernoulli-beta", evaluation.eval_bernoulli_agg)
decisions("poisson-gamma", evaluation.eval_poisson_agg)
decisions("exponential-inverse_gamma", evaluation.eval_exponential_agg)  # it compares means, not rates

for name, draw in {
    "bernoulli-beta": posteriors.beta_posteriors_all,
    "poisson-gamma": posteriors.pois_gamma_posteriors_all,
    "exponential-gamma": posteriors.exp_gamma_posteriors_all,
}.items():
    adapter.implements(f"{name}.posterior.sample")(partial(sample, draw))


@adapter.implements("categorical-dirichlet.posterior.sample")
def sample_probabilities(prior, data, size, seed):
    return posteriors.dirichlet_posteriors(np.bincount(data, minlength=len(prior.alpha)), prior.alpha, size, seed)


@adapter.implements("normal-normal_inverse_gamma.posterior.sample", accepts={"n": {"min": 1}})
def sample_mean_and_variance(prior, data, size, seed):
    sums = len(data), data.sum(), np.square(data).sum()
    return posteriors.normal_posteriors(*sums, size, prior.mean, prior.shape, prior.scale, prior.kappa, seed)
