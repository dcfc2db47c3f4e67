"""The small library that the sweep and its hand-written peer both check."""

import math

from scipy.special import betainc, betaln, digamma, gammainc, gammaln, ndtr


def gamma_entropy(shape, rate):
    return shape - math.log(rate) + gammaln(shape) + (1 - shape) * digamma(shape)


def beta_entropy(a, b):
    return betaln(a, b) - (a - 1) * digamma(a) - (b - 1) * digamma(b) + (a + b - 2) * digamma(a + b)


def gamma_variance(shape, rate):
    return shape / rate**2


def beta_mean(a, b):
    return a / (a + b)


def beta_variance(a, b):
    return a * b / ((a + b) ** 2 * (a + b + 1))


def gamma_cdf(shape, rate, x):
    return gammainc(shape, rate * max(x, 0))


def beta_cdf(a, b, x):
    return betainc(a, b, min(max(x, 0), 1))


def normal_cdf(mean, sd, x):
    return ndtr((x - mean) / sd)


def poisson_update(shape, rate, counts):
    return shape + counts.sum(dtype=float), rate + len(counts)


def bernoulli_update(a, b, outcomes):
    successes = outcomes.sum()
    return a + successes, b + (len(outcomes) - successes)


def exponential_update(shape, rate, waits):
    return shape + len(waits), rate + waits.sum()
