"""Fifteen conjugate pairs in careful NumPy: a model for an adapter of your own.

A function names the inputs it wants, reads parameters under whichever names suit it, and answers likewise. Here the
mathematics is written in place; yours would call your library.

The textbook evidence is a difference of log-gammas, which cancel under a strong prior. Here it is the likelihood at the
posterior mean, plus the log of prior over posterior density there. docs/remedies.md explains the helpers.
"""

import numpy as np
from numpy.linalg import cholesky, inv, slogdet, solve, svd
from scipy.special import gammaln, xlogy

from conjcheck import Adapter, __version__

adapter = Adapter("example", version=__version__)

ODD = np.arange(3.0, 34, 2)
STIRLING = np.array([1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360])  # of 1 / x to the odd powers


def summarise(data):
    """The count, mean and scatter. Two passes, since the sum of squares minus n mean^2 cancels at a large offset."""
    mean = data.sum(axis=0) / max(len(data), 1)
    deviations = data - mean
    return len(data), mean, deviations.T @ deviations


def log_det(matrix):
    return slogdet(matrix)[1]


def power_series(coefficients, x):
    return (np.vander(np.ravel(x), len(coefficients), increasing=True) @ coefficients).reshape(np.shape(x))


def log_gamma_rest(x):
    """log Gamma(x) without its large part, x log x - x. From 15 up, that is Stirling's series."""
    small, large = np.minimum(x, 15), np.maximum(x, 15.0)
    series = power_series(STIRLING, large**-2) / large
    return np.where(x < 15, gammaln(small) - xlogy(small, small) + small, series + np.log(2 * np.pi / large) / 2)


def log_factorial_rest(k):
    """log k! without k log k - k."""
    positive = np.maximum(k, 1.0)
    return np.where(k > 0, log_gamma_rest(positive) + np.log(positive), 0)


def deviance(x, mean):
    """x log(x / mean) + mean - x, which is all that is left of the large parts. Near the mean it is a series."""
    gap = x - mean
    mean = np.where(gap == 0, 1, mean)  # which avoids 0 / 0, and leaves the answer 0
    v = gap / (x + mean)
    series = gap * v + 2 * x * v * v * v * power_series(1 / ODD, v * v)
    return np.where(abs(v) < 0.3, series, xlogy(x, x / mean) - gap)


def log_rising(a, n):
    """log Gamma(a + n) - log Gamma(a)."""
    return log_gamma_rest(a + n) - log_gamma_rest(a) + n * np.log(a + n) - deviance(a, a + n)


def dirichlet_ratio(alpha, new_alpha):
    """The posterior mean, and the log of prior over posterior density there."""
    total, new_total = alpha.sum(), new_alpha.sum()
    p = new_alpha / new_total
    rests = (
        (log_gamma_rest(new_alpha) - log_gamma_rest(alpha)).sum() - log_gamma_rest(new_total) + log_gamma_rest(total)
    )
    return p, rests - deviance(alpha, total * p).sum()


def gamma_ratio(shape, rate, new_shape, new_rate):
    """The same for a gamma prior."""
    mean = new_shape / new_rate
    return mean, log_gamma_rest(new_shape) - log_gamma_rest(shape) - deviance(shape, rate * mean)


def counts_evidence(alpha, counts):
    """Each row of `counts` is a multinomial observation."""
    p, ratio = dirichlet_ratio(alpha, alpha + counts.sum(axis=0, dtype=float))
    trials = counts.sum(axis=1, keepdims=True, dtype=float)
    classes = log_factorial_rest(counts) + deviance(counts, trials * p)
    return ratio + (log_factorial_rest(trials) - classes.sum(axis=1, keepdims=True)).sum()


# A probability, with a beta prior


@adapter.implements("bernoulli-beta.posterior")
def bernoulli_posterior(prior, data):
    return {"alpha": prior.alpha + data.sum(), "beta": prior.beta + (1 - data).sum()}


@adapter.implements("bernoulli-beta.predictive")
def bernoulli_predictive(prior, data):
    post = bernoulli_posterior(prior, data)
    return {"p": post["alpha"] / (post["alpha"] + post["beta"])}


@adapter.implements("bernoulli-beta.log_evidence")
def bernoulli_evidence(prior, data):
    return counts_evidence(np.array([prior.alpha, prior.beta]), np.column_stack([data, 1 - data]))


@adapter.implements("binomial-beta.posterior")
def binomial_posterior(prior, data, known):
    return {"alpha": prior.alpha + data.sum(dtype=float), "beta": prior.beta + (known.trials - data).sum(dtype=float)}


@adapter.implements("binomial-beta.predictive")
def binomial_predictive(prior, data, known):
    return {"trials": known.trials, **binomial_posterior(prior, data, known)}


@adapter.implements("binomial-beta.log_evidence")
def binomial_evidence(prior, data, known):
    return counts_evidence(np.array([prior.alpha, prior.beta]), np.column_stack([data, known.trials - data]))


@adapter.implements("geometric-beta.posterior")
def geometric_posterior(prior, data):
    return {"alpha": prior.alpha + len(data), "beta": prior.beta + data.sum(dtype=float)}


@adapter.implements("geometric-beta.predictive")
def geometric_predictive(prior, data):
    return {"successes": 1, **geometric_posterior(prior, data)}


@adapter.implements("geometric-beta.log_evidence")
def geometric_evidence(prior, data):
    post = geometric_posterior(prior, data)
    alpha, beta = post["alpha"], post["beta"]
    _, ratio = dirichlet_ratio(np.array([prior.alpha, prior.beta]), np.array([alpha, beta]))
    return ratio - len(data) * np.log1p(beta / alpha) - data.sum(dtype=float) * np.log1p(alpha / beta)


# Class probabilities, with a Dirichlet prior


@adapter.implements("categorical-dirichlet.posterior")
def categorical_posterior(prior, data):
    return {"alpha": prior.alpha + np.bincount(data.astype(int), minlength=len(prior.alpha))}


@adapter.implements("categorical-dirichlet.predictive")
def categorical_predictive(prior, data):
    alpha = categorical_posterior(prior, data)["alpha"]
    return {"p": alpha / alpha.sum()}


@adapter.implements("categorical-dirichlet.log_evidence")
def categorical_evidence(prior, data):
    p, ratio = dirichlet_ratio(prior.alpha, categorical_posterior(prior, data)["alpha"])
    return ratio + np.log(p[data.astype(int)]).sum()


@adapter.implements("multinomial-dirichlet.posterior")
def multinomial_posterior(prior, data):
    return {"alpha": prior.alpha + data.sum(axis=0, dtype=float)}


@adapter.implements("multinomial-dirichlet.predictive")
def multinomial_predictive(prior, data, known):
    return {"trials": known.trials, **multinomial_posterior(prior, data)}


@adapter.implements("multinomial-dirichlet.log_evidence")
def multinomial_evidence(prior, data):
    return counts_evidence(prior.alpha, data)


# A rate, with a gamma prior


@adapter.implements("poisson-gamma.posterior")
def poisson_posterior(prior, data):
    return {"shape": prior.shape + data.sum(dtype=float), "rate": prior.rate + len(data)}


@adapter.implements("poisson-gamma.predictive")
def poisson_predictive(prior, data):
    post = poisson_posterior(prior, data)
    return {"successes": post["shape"], "p": post["rate"] / (post["rate"] + 1)}


@adapter.implements("poisson-gamma.log_evidence")
def poisson_evidence(prior, data):
    post = poisson_posterior(prior, data)
    rate, ratio = gamma_ratio(prior.shape, prior.rate, post["shape"], post["rate"])
    return ratio - (deviance(data, rate) + log_factorial_rest(data)).sum()


@adapter.implements("exponential-gamma.posterior")
def exponential_posterior(prior, data):
    return {"shape": prior.shape + len(data), "rate": prior.rate + data.sum()}


@adapter.implements("exponential-gamma.predictive")
def exponential_predictive(prior, data):
    post = exponential_posterior(prior, data)
    return {"shape": post["shape"], "scale": post["rate"]}


@adapter.implements("exponential-gamma.log_evidence")
def exponential_evidence(prior, data):
    post = exponential_posterior(prior, data)
    rate, ratio = gamma_ratio(prior.shape, prior.rate, post["shape"], post["rate"])
    return ratio + len(data) * np.log(rate) - rate * data.sum()


@adapter.implements("gamma-gamma.posterior")
def gamma_posterior(prior, data, known):
    return {"shape": prior.shape + len(data) * known.shape, "rate": prior.rate + data.sum()}


@adapter.implements("gamma-gamma.predictive")
def gamma_predictive(prior, data, known):
    post = gamma_posterior(prior, data, known)
    return {"alpha": known.shape, "beta": post["shape"], "scale": post["rate"]}


@adapter.implements("gamma-gamma.log_evidence")
def gamma_evidence(prior, data, known):
    post = gamma_posterior(prior, data, known)
    rate, ratio = gamma_ratio(prior.shape, prior.rate, post["shape"], post["rate"])
    return ratio - (deviance(known.shape, rate * data) + log_gamma_rest(known.shape) + np.log(data)).sum()


# A normal mean, a normal variance, or both


@adapter.implements("normal-normal.posterior")
def mean_posterior(prior, data, known):
    precision = prior.precision + len(data) * known.precision
    mean = prior.precision / precision * prior.mean + known.precision / precision * data.sum()
    return {"mean": mean, "precision": precision}


@adapter.implements("normal-normal.predictive")
def mean_predictive(prior, data, known):
    post = mean_posterior(prior, data, known)
    return {"mean": post["mean"], "variance": 1 / post["precision"] + known.variance}


@adapter.implements("normal-normal.log_evidence")
def mean_evidence(prior, data, known):
    n, mean, scatter = summarise(data)
    spread = known.variance + n * prior.variance
    squares = scatter / known.variance + n * (mean - prior.mean) ** 2 / spread
    return -(n * np.log(2 * np.pi) + (n - 1) * np.log(known.variance) + np.log(spread) + squares) / 2


@adapter.implements("normal-inverse_gamma.posterior")
def variance_posterior(prior, data, known):
    return {"shape": prior.shape + len(data) / 2, "scale": prior.scale + ((data - known.mean) ** 2).sum() / 2}


@adapter.implements("normal-inverse_gamma.predictive")
def variance_predictive(prior, data, known):
    post = variance_posterior(prior, data, known)
    return {"df": 2 * post["shape"], "loc": known.mean, "scale": np.sqrt(post["scale"] / post["shape"])}


def squares_evidence(shape, rate, n, squares):
    """Of n normal deviations with that sum of squares, under a gamma prior on their precision."""
    return log_rising(shape, n / 2) - (shape + n / 2) * np.log1p(squares / 2 / rate) - n * np.log(2 * np.pi * rate) / 2


@adapter.implements("normal-inverse_gamma.log_evidence")
def variance_evidence(prior, data, known):
    return squares_evidence(prior.shape, prior.scale, len(data), ((data - known.mean) ** 2).sum())


def update_location(prior, data):
    """The new mean and kappa, and the squares that the data adds, for scalars and vectors alike."""
    n, mean, scatter = summarise(data)
    kappa, gap = prior.kappa + n, mean - prior.mean
    location = {"mean": (prior.kappa * prior.mean + data.sum(axis=0)) / kappa, "kappa": kappa}
    return location, scatter + prior.kappa / kappa * n * np.multiply.outer(gap, gap)


def normal_with(pair, rate):
    """A gamma prior on the precision is an inverse gamma prior on the variance. Only the name of `rate` differs."""

    @adapter.implements(f"{pair}.posterior")
    def posterior(prior, data):
        location, squares = update_location(prior, data)
        return {**location, "shape": prior.shape + len(data) / 2, rate: getattr(prior, rate) + squares / 2}

    @adapter.implements(f"{pair}.predictive")
    def predictive(prior, data):
        post = posterior(prior, data)
        scale = np.sqrt(post[rate] / post["shape"]) * np.sqrt(1 + 1 / post["kappa"])
        return {"df": 2 * post["shape"], "loc": post["mean"], "scale": scale}

    @adapter.implements(f"{pair}.log_evidence")
    def evidence(prior, data):
        n, (_, squares) = len(data), update_location(prior, data)
        return squares_evidence(prior.shape, getattr(prior, rate), n, squares) - np.log1p(n / prior.kappa) / 2


normal_with("normal-normal_gamma", "rate")
normal_with("normal-normal_inverse_gamma", "scale")


# The same for vectors


@adapter.implements("multivariate_normal-multivariate_normal.posterior")
def vector_posterior(prior, data, known):
    precision = prior.precision + len(data) * known.precision
    mean = solve(precision, prior.precision @ prior.mean + known.precision @ data.sum(axis=0))
    return {"mean": mean, "precision": precision}


@adapter.implements("multivariate_normal-multivariate_normal.predictive")
def vector_predictive(prior, data, known):
    post = vector_posterior(prior, data, known)
    return {"mean": post["mean"], "covariance": inv(post["precision"]) + known.covariance}


@adapter.implements("multivariate_normal-multivariate_normal.log_evidence")
def vector_evidence(prior, data, known):
    n, mean, scatter = summarise(data)
    spread, gap = known.covariance + n * prior.covariance, mean - prior.mean
    squares = (known.precision * scatter).sum() + n * gap @ solve(spread, gap)
    return -(data.size * np.log(2 * np.pi) + (n - 1) * log_det(known.covariance) + log_det(spread) + squares) / 2


def log_det_growth(prior, scale, data):
    """log det(new scale) - log det(scale), without rounding a new scale: first for the scatter, then for the gap."""
    n, mean, _ = summarise(data)
    root = cholesky(scale)
    directions, stretches, _ = svd(solve(root, (data - mean).T), full_matrices=n < len(mean))
    squares = np.zeros(len(mean))
    squares[: len(stretches)] = stretches**2
    squares[max(n - 1, 0) :] = 0  # n deviations from their mean span only n - 1 directions
    gap = directions.T @ solve(root, mean - prior.mean)
    return np.log1p(squares).sum() + np.log1p(prior.kappa / (prior.kappa + n) * n * (gap**2 / (1 + squares)).sum())


def multivariate_normal_with(pair, scale):
    """A Wishart prior on the precision is an inverse Wishart prior on the covariance, with the inverse scale."""

    @adapter.implements(f"{pair}.posterior")
    def posterior(prior, data):
        location, squares = update_location(prior, data)
        return {**location, "df": prior.df + len(data), scale: getattr(prior, scale) + squares}

    @adapter.implements(f"{pair}.predictive")
    def predictive(prior, data):
        post = posterior(prior, data)
        df = post["df"] - (len(prior.mean) - 1)
        return {"df": df, "loc": post["mean"], "shape_matrix": post[scale] / df * (1 + 1 / post["kappa"])}

    @adapter.implements(f"{pair}.log_evidence")
    def evidence(prior, data):
        n, d = len(data), len(prior.mean)
        gammas = log_rising((prior.df - np.arange(d)) / 2, n / 2).sum()
        old = getattr(prior, scale)
        determinants = n * log_det(old) + (prior.df + n) * log_det_growth(prior, old, data)
        return gammas - (determinants + d * np.log1p(n / prior.kappa) + data.size * np.log(np.pi)) / 2


multivariate_normal_with("multivariate_normal-normal_inverse_wishart", "scale")
multivariate_normal_with("multivariate_normal-normal_wishart", "inverse_scale")
