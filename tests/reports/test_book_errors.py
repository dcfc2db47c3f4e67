"""A second route, by SciPy and mpmath alone, to each error listed in reports/audits/book-of-statistical-proofs.md.

Each function gives the true value, the value as printed, and the value with our correction.
"""

import mpmath
import numpy as np
import pytest
from numpy import exp, inf, log, pi, sqrt
from scipy import special, stats
from scipy.integrate import quad


def gamma_entropy(a=2.5, b=3.0):
    rest = a + special.gammaln(a) + (1 - a) * special.digamma(a)
    return stats.gamma(a, scale=1 / b).entropy(), rest + log(b), rest - log(b)


def complexity(m0=0.3, l0=0.7, mn=1.1, ln=4.0):
    posterior, prior = stats.norm(mn, ln**-0.5), stats.norm(m0, l0**-0.5)
    true = quad(lambda x: posterior.pdf(x) * (posterior.logpdf(x) - prior.logpdf(x)), -10, 10)[0]
    rest = l0 / ln + l0 * (m0 - mn) ** 2 - 1
    return true, (rest + log(l0 / ln)) / 2, (rest - log(l0 / ln)) / 2


def regression_bayes_factor():
    """With unit precisions and zero prior means, the evidence is a multivariate t density."""
    y, evidences, terms, ratios = np.array([0.5, -1.0, 2.0]), [], [], []
    for x, a, b in ((np.array([1.0, 2.0, 3.0]), 2.0, 1.5), (np.array([1.0, -1.0, 0.5]), 3.5, 0.8)):
        evidences.append(stats.multivariate_t(shape=b / a * (np.eye(3) + np.outer(x, x)), df=2 * a).logpdf(y))
        a_n, b_n = a + 3 / 2, b + (y @ y - (x @ y) ** 2 / (x @ x + 1)) / 2
        terms.append(-log(x @ x + 1) / 2 + a * log(b) - a_n * log(b_n))
        ratios.append(special.gammaln(a_n) - special.gammaln(a))
    rest = terms[0] - terms[1] + ratios[0]
    return evidences[0] - evidences[1], rest + ratios[1], rest - ratios[1]


def lognormal_product(means=(0.2, -0.5), sds=(0.6, 0.8), z=1.3):
    first, second = (stats.lognorm(sd, scale=exp(mean)) for mean, sd in zip(means, sds, strict=True))
    true = quad(lambda x: first.pdf(x) * second.pdf(z / x) / x, 0, inf)[0]
    mean, sd = sum(means), np.hypot(*sds)
    return true, stats.norm(mean, sd).pdf(z), stats.lognorm(sd, scale=exp(mean)).pdf(z)


def regression_likelihood(beta=0.4):
    x, y = np.array([1.0, 2.0]), np.array([0.5, 1.5])
    fitted, rest = (x @ y) ** 2 / (x @ x), y @ y + (x @ x) * (beta - x @ y / (x @ x)) ** 2
    true = stats.multivariate_normal(x * beta).pdf(y)
    return true, exp(-(rest + fitted) / 2) / (2 * pi), exp(-(rest - fitted) / 2) / (2 * pi)


def matrix_likelihood():
    y, rows = np.array([[0.5, 1.0], [-1.0, 0.2]]), np.diag([2.0, 3.0])
    true = stats.multivariate_normal(cov=np.kron(rows, np.eye(2))).pdf(y.ravel())
    return true, stats.matrix_normal(0 * y, np.linalg.inv(rows)).pdf(y), stats.matrix_normal(0 * y, rows).pdf(y)


def poisson_joint(rate=1.7, a=2.0, b=3.0, y=(1, 4)):
    true = stats.poisson(rate).pmf(y).prod() * stats.gamma(a, scale=1 / b).pdf(rate)
    rest = b**a / special.gamma(a) * rate ** (a + sum(y) - 1) / special.factorial(y).prod()
    return true, rest * exp(-(b + len(y) * rate)), rest * exp(-(b + len(y)) * rate)


def integration_by_parts(rate=1.7):
    def over_positives(f):
        return quad(lambda x: f(x) * exp(-rate * x), 0, inf)[0]

    return over_positives(np.square), over_positives(lambda x: 2 * x * x / rate), over_positives(lambda x: 2 * x / rate)


def lognormal_curvature(x=1.3, mu=0.2, sigma=0.6):
    true = float(mpmath.diff(lambda t: mpmath.npdf(mpmath.log(t), mu, sigma) / t, x, 2))
    u = log(x) - mu
    kernel, slope = exp(-(u**2) / (2 * sigma**2)) / (sqrt(2 * pi) * x**3), 1 + u / sigma**2
    printed = kernel * (u * slope / sigma**2 + 2 * slope - 1 / sigma**2)
    return true, printed, printed / sigma


def lognormal_curvature_at_mode(mu=0.2, sigma=0.6):
    return lognormal_curvature(exp(mu - sigma**2), mu, sigma)


ERRORS = [
    *(gamma_entropy, complexity, regression_bayes_factor, lognormal_product, regression_likelihood),
    *(matrix_likelihood, poisson_joint, integration_by_parts, lognormal_curvature, lognormal_curvature_at_mode),
]


@pytest.mark.parametrize("error", ERRORS)
def test_the_printed_value_is_wrong_and_the_corrected_one_is_right(error):
    true, printed, corrected = error()
    assert corrected == pytest.approx(true, rel=1e-6)
    assert printed != pytest.approx(true, rel=1e-2)
