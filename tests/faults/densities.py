"""Faults in densities, distribution functions and quantiles."""

import mpmath
import numpy as np
from scipy import special
from scipy.special import betaln, gammaln, xlog1py, xlogy

from tests.faults.registry import fault


def beta_binomial(n, y, a, b, new_b):
    if not (0 <= y <= n and y == int(y)):
        return -np.inf
    return gammaln(n + 1) - gammaln(y + 1) - gammaln(n - y + 1) + betaln(a + y, new_b + (n - y)) - betaln(a, b)


def beta_kernel(a, b, x):
    return xlogy(a - 1, x) + xlog1py(b - 1, -x) if 0 <= x <= 1 else -np.inf


@fault("binomial-beta.predictive.logpdf", "nimble-dev/nimble/pull/922")
def a_for_b(prior, known, x, faulty):
    return beta_binomial(known.trials, x, prior.alpha, prior.beta, prior.alpha if faulty else prior.beta)


@fault("binomial-beta.predictive.logpdf", "stan-dev/math/issues/2508", "fragile")
def difference_of_log_betas(prior, known, x, faulty):
    if faulty or not (0 <= x <= known.trials and x == int(x)):
        return beta_binomial(known.trials, x, prior.alpha, prior.beta, prior.beta)
    with mpmath.workdps(60):
        n, y, a, b = (mpmath.mpf(float(number)) for number in (known.trials, x, prior.alpha, prior.beta))
        above, below = (n + 1, a + y, b + n - y, a + b), (y + 1, n - y + 1, a + b + n, a, b)
        return sum(map(mpmath.loggamma, above)) - sum(map(mpmath.loggamma, below))


@fault("normal-normal.predictive.cdf", "urigoren/conjugate_prior/commit/daef3ddac2fbc878186edf5c128d5d0b056e72bf")
def variance_for_sd(prior, known, x, faulty):
    variance = prior.variance + known.variance
    return special.ndtr((x - prior.mean) / (variance if faulty else np.sqrt(variance)))


@fault(
    "normal-normal_inverse_gamma.predictive.logpdf", "lawmurray/Birch/commit/831e956e65cfe5e284b45499494a27db4de3d903"
)
def constant_missing(prior, x, faulty):
    df, g, multiplier = 2 * prior.shape, 2 * prior.scale, prior.kappa / (prior.kappa + 1)
    constant = gammaln((df + 1) / 2) - gammaln(df / 2) + np.log(multiplier / np.pi) / 2
    kernel = -(df + 1) / 2 * np.log1p(multiplier * (x - prior.mean) ** 2 / g)
    return constant + kernel - (0 if faulty else np.log(g) / 2)


@fault("beta.quantile", "scipy/scipy/issues/12635", "inaccurate")
def far_tail_inverse(params, q, faulty):
    """Bisection over the floats. The faulty one stops as soon as the cdf is near q, which far out it is everywhere."""
    low, high = 0, int(np.float64(1).view(np.int64))
    while high - low > 1 and 0 < q < 1:
        middle = (low + high) // 2
        x = np.int64(middle).view(np.float64)
        below = special.betainc(params.alpha, params.beta, x) - q
        if faulty and abs(below) < 1e-12 * q:
            return x
        gap = below if q < 0.5 else 1 - q - special.betaincc(params.alpha, params.beta, x)
        low, high = (middle, high) if gap < 0 else (low, middle)
    return np.int64(high).view(np.float64) if q else 0.0


@fault("beta.logpdf", "pyro-ppl/numpyro/issues/2088", "inaccurate")
def zero_log_zero(params, x, faulty):
    a, b = params.alpha, params.beta
    if faulty and 0 <= x <= 1:
        return (a - 1) * np.log(x) + (b - 1) * np.log1p(-x) - betaln(a, b)
    return beta_kernel(a, b, x) - betaln(a, b)


KEPT = {}


@fault("beta.logpdf", "promised-ai/rv/commit/89fe0443f4a89c8da980beeed13bcb1528b643a1")
def stale_normaliser(params, x, faulty):
    key = params.beta if faulty else (params.alpha, params.beta)
    if KEPT.get("key") != key:
        KEPT.update(key=key, normaliser=betaln(params.alpha, params.beta))
    return beta_kernel(params.alpha, params.beta, x) - KEPT["normaliser"]


@fault(
    "multivariate_normal.logpdf", "google-deepmind/torch-distributions/commit/c62c82557e042e94843d0d1a42c8116537a40f23"
)
def input_overwritten(params, x, faulty):
    root = np.linalg.cholesky(params.covariance)
    if faulty:
        params.covariance[:] = root
    z = np.linalg.solve(root, x - params.mean)
    return -(z @ z + len(z) * np.log(2 * np.pi)) / 2 - np.log(root.diagonal()).sum()


def incomplete_beta(a, b, x, most_terms):
    """By its continued fraction, which converges slowest at the centre."""
    if x > (a + 1) / (a + b + 2):
        return 1 - incomplete_beta(b, a, 1 - x, most_terms)
    top, bottom = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    fraction = bottom
    for m in range(1, most_terms + 1):
        for term in (
            m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)),
            -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)),
        ):
            top, bottom = 1 + term / top, 1 / (1 + term * bottom)
            fraction *= top * bottom
        if abs(top * bottom - 1) < 2e-16:
            break
    return np.exp(xlogy(a, x) + xlog1py(b, -x) - betaln(a, b)) * fraction / a


@fault("beta.cdf", "statrs-dev/statrs/issues/434", "inaccurate")
def fraction_cut_short(params, x, faulty):
    a, b = params.alpha, params.beta
    if faulty and 0 < x < 1 and 1e3 < min(a, b) <= max(a, b) < 1e10:
        return incomplete_beta(a, b, x, 140)
    return special.betainc(a, b, min(max(x, 0), 1))


@fault("inverse_wishart.logpdf", "scipy/scipy/issues/8844")
def triangle_mirrored_out_of_order(params, x, faulty):
    """Up to dimension 3, the two triangles list their entries in the same order."""
    d, inverse = len(x), np.linalg.inv(x)
    if np.linalg.eigvalsh(x)[0] <= 0:
        return -np.inf
    if faulty:
        inverse[np.triu_indices(d, 1)] = inverse[np.tril_indices(d, -1)]
    logs = params.df * np.linalg.slogdet(params.scale / 2)[1] - (params.df + d + 1) * np.linalg.slogdet(x)[1]
    return (logs - (params.scale * inverse).sum()) / 2 - special.multigammaln(params.df / 2, d)
