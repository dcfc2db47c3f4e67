"""Careful log tails, summaries and decisions, over the textbook distributions. None means that it declines."""

import math

import numpy as np
from scipy import integrate, optimize
from scipy import special as sp

from tests.false_alarms.families import (
    Beta,
    Gamma,
    InverseGamma,
    Lomax,
    NegativeBinomial,
    Normal,
    StudentT,
    Univariate,
    betainc,
)

_TERMS = 20_000
_SHAPES = (0.25, 1e8)  # for which the quadrature of Betas is sound


def _continued(term):
    """1 / (b0 + a1 / (b1 + ...)) by Lentz's method, where term(n) is (a_n, b_n)."""
    value = c = term(0)[1]
    d = 0 * c
    for n in range(1, _TERMS):
        a, b = term(n)
        d, c = 1 / (b + a * d), b + a / c
        value = value * (c * d)
        if abs(c * d - 1) <= np.finfo(type(c)).eps:
            return 1 / value
    return None


def _far_gamma(a, x, upper):
    if upper:
        rest = _continued(lambda n: (n * (a - n), x - a + (2 * n + 1)))
    else:
        rest = _continued(lambda n: (n // 2 * x if n % 2 == 0 else -(a + n // 2) * x, a + n))
    return rest and a * np.log(x) - x - sp.gammaln(a) + np.log(rest)


def _far_beta(a, b, x, log_x, log_rest):
    def term(n):
        m = n // 2
        top = m * (b - m) if n % 2 == 0 else -(a + m) * (a + b + m)
        return (top * x / ((a + (n - 1)) * (a + n)) if n else 0), x * 0 + 1

    rest = _continued(term)
    return rest and a * log_x + b * log_rest - np.log(a) - (sp.gammaln(a) + sp.gammaln(b) - sp.gammaln(a + b)) + np.log(
        rest
    )


def _far_tail(d, x, upper):
    """The logarithm of a tail that is too small for a float."""
    match d:
        case Normal():
            return sp.log_ndtr((d.mean - x if upper else x - d.mean) / np.sqrt(d.variance))
        case Gamma():
            return _far_gamma(d.shape, d.rate * x, upper)
        case InverseGamma():
            return _far_gamma(d.shape, d.scale / x, not upper)
        case Lomax() if upper:
            return -d.shape * np.log1p(x / d.scale)
        case Beta() if upper:
            return _far_beta(d.beta, d.alpha, 1 - x, np.log1p(-x), np.log(x))
        case Beta():
            return _far_beta(d.alpha, d.beta, x, np.log(x), np.log1p(-x))
    return None


def log_tail(d, x, upper):
    tail, rest = (d.sf(x), d.cdf(x)) if upper else (d.cdf(x), d.sf(x))
    if tail < np.sqrt(np.finfo(type(x)).tiny) and d.low < x < d.high:
        return _far_tail(d, x, upper)
    if tail == 0 and d.low == x and isinstance(d, NegativeBinomial):
        return None
    # The plain logarithm of a tail keeps none of its digits next to 1, so every arrangement changes sides in the end.
    return np.log1p(-rest) if rest < (0.5 if d.how.other_names else 1e-4) else np.log(tail)


def quantile(d, q):
    return Univariate.quantile(d, q)


def median(d):
    """SciPy's t distribution function has half its digits at the centre when df is 1, so that is not searched."""
    return d.loc if isinstance(d, StudentT) else quantile(d, np.result_type(*d.written().values()).type(0.5))


def variance(d):
    return d.mean_() / d.p if isinstance(d, NegativeBinomial) else d.variance_()


def isf(d, q):
    if q > 0.5 or q == 0:
        return quantile(d, 1 - q)
    mirrored = type("Mirrored", (), {"cdf": staticmethod(lambda x: d.sf(-x)), "sf": staticmethod(lambda x: d.cdf(-x))})
    found = -type(d).bisect(mirrored, q)
    return np.ceil(found) if isinstance(d, NegativeBinomial) else found


def interval(d, mass):
    tail = (1 - mass) / 2
    return [quantile(d, tail), isf(d, tail) if d.how.other_names else quantile(d, (1 + mass) / 2)]


def hdi(d, mass):
    """By the least width, or by equal heights."""
    if isinstance(d, NegativeBinomial) or mass == 1 or (isinstance(d, Beta) and max(d.alpha, d.beta) <= 1):
        return None
    number, outside = type(mass), 1 - mass

    def ends(share):
        return [quantile(d, number(outside * share)), isf(d, number(outside * (1 - share)))]

    def imbalance(share):
        low, high = ends(share)
        return float(np.nan_to_num(d.logpdf(low) - d.logpdf(high)))

    least = float(np.finfo(number).eps)
    if imbalance(least) >= 0 or imbalance(1 - least) <= 0:
        # An inverse gamma's interval never reaches an end: there the search has only run out of floats.
        return None if isinstance(d, InverseGamma) else ends(int(imbalance(least) < 0))
    if d.how.bisects:
        return ends(optimize.brentq(imbalance, least, 1 - least, xtol=least))
    width = optimize.minimize_scalar(lambda s: float(np.ptp(ends(s))), bounds=(0, 1), options={"xatol": least})
    return ends(width.x)


def shape(d):
    """The skewness and the excess kurtosis."""
    match d:
        case Normal():
            return 0.0, 0.0
        case Gamma():
            return 2 / np.sqrt(d.shape), 6 / d.shape
        case InverseGamma(shape=a) if a > 4:
            return 4 * np.sqrt(a - 2) / (a - 3), (30 * a - 66) / ((a - 3) * (a - 4))
        case StudentT(df=df) if df > 4:
            return 0.0, 6 / (df - 4)
        case Lomax(shape=a) if a > 4:
            return 2 * (1 + a) / (a - 3) * np.sqrt((a - 2) / a), 6 * (a**3 + a**2 - 6 * a - 2) / (a * (a - 3) * (a - 4))
        case NegativeBinomial(successes=r, p=p):
            return (2 - p) / np.sqrt((1 - p) * r), 6 / r + p * p / ((1 - p) * r)
        case Beta(alpha=a, beta=b):
            s = a + b
            top = (a - b) ** 2 * (s + 1) - a * b * (s + 2)
            return 2 * (b - a) * np.sqrt(s + 1) / ((s + 2) * np.sqrt(a * b)), 6 * top / (a * b * (s + 2) * (s + 3))
    return None, None


def _beta_mean(a, b, f, others):
    """Of f(x, 1 - x) under Beta(a, b), in the log odds, with a cut at each side of every arm's peak."""
    arms = [(float(a), float(b)), *((float(c), float(d)) for c, d in others)]
    if not all(_SHAPES[0] <= size <= _SHAPES[1] for arm in arms for size in arm):
        return None
    (a, b), steps = arms[0], (-100, -30, -8, -2, 0, 2, 8, 30, 100)
    cuts = sorted({math.log(c / d) + k * math.sqrt(1 / c + 1 / d) for c, d in arms for k in steps})

    def term(u):
        return math.exp(a * sp.log_expit(u) + b * sp.log_expit(-u) - sp.betaln(a, b)) * f(sp.expit(u), sp.expit(-u))

    return integrate.quad(term, cuts[0], cuts[-1], points=cuts[1:-1], limit=200, full_output=True)[0]


def _beta_cdf(a, b, x, rest):
    return sp.betainc(float(a), float(b), x) if x < 0.5 else sp.betaincc(float(b), float(a), rest)


def beta_chance_greater(a, b, c, d):
    return _beta_mean(a, b, lambda x, rest: _beta_cdf(c, d, x, rest), [(c, d)])


def greater(d, other):
    match d:
        case Normal():
            return sp.ndtr((d.mean - other.mean) / np.sqrt(d.variance + other.variance))
        case Gamma() if d.rate < other.rate:
            return sp.betaincc(d.shape, other.shape, d.rate / (d.rate + other.rate))
        case Gamma():
            return betainc(other.shape, d.shape, other.rate / (d.rate + other.rate))
        case Beta() if d.how.other_names:
            opposite = beta_chance_greater(other.alpha, other.beta, d.alpha, d.beta)
            return None if opposite is None else 1 - opposite
        case Beta():
            return beta_chance_greater(d.alpha, d.beta, other.alpha, other.beta)
        case NegativeBinomial() if max(x.mean_() + 60 * np.sqrt(variance(x)) + 60 / x.p for x in (d, other)) < _TERMS:
            counts = np.arange(_TERMS, dtype=type(d.p))
            return (np.exp(other.log_density(counts)) * d.upper(counts)).sum()
    return None


def loss(d, other):
    if isinstance(d, Normal):
        gap, sd = other.mean - d.mean, np.sqrt(d.variance + other.variance)
        return gap * sp.ndtr(gap / sd) + sd * np.exp(-((gap / sd) ** 2) / 2) / math.sqrt(2 * math.pi)
    if not isinstance(d, Beta | Gamma):
        return None

    def weighted(x):
        """The density times x."""
        first = x.names[0]
        return type(x)(x.how, **{name: getattr(x, name) + (name == first) for name in x.names})

    ahead, behind = greater(weighted(other), d), greater(other, weighted(d))
    return None if ahead is None or behind is None else other.mean_() * ahead - d.mean_() * behind


def ratio_quantile(d, other, q):
    if not 0 < q < 1:
        return None
    if isinstance(d, Gamma):

        def chance(log_ratio):
            return greater(Gamma(d.how, shape=other.shape, rate=other.rate * np.exp(-log_ratio)), d)

    elif isinstance(d, Beta) and d.how.bisects:

        def chance(log_ratio):
            ratio = math.exp(log_ratio)
            if ratio > 1:  # so that no cdf has a kink
                above = _beta_mean(
                    d.alpha,
                    d.beta,
                    lambda x, _: sp.betainc(other.alpha, other.beta, x / ratio),
                    [(other.alpha, other.beta)],
                )
                return None if above is None else 1 - above
            return _beta_mean(
                other.alpha, other.beta, lambda y, _: sp.betainc(d.alpha, d.beta, y * ratio), [(d.alpha, d.beta)]
            )

    else:
        return None
    if chance(0.0) is None or not chance(-80.0) < q < chance(80.0):
        return None
    return math.exp(optimize.brentq(lambda t: float(chance(t)) - float(q), -80, 80, xtol=1e-15, maxiter=500))


def best(d, others):
    if not isinstance(d, Beta):
        return None
    arms = [(x.alpha, x.beta) for x in (d, *others)]

    def chance(i):
        rest = arms[:i] + arms[i + 1 :]
        return _beta_mean(*arms[i], lambda x, y: math.prod(_beta_cdf(*arm, x, y) for arm in rest), rest)

    chances = list(map(chance, range(len(arms))))
    return None if None in chances else chances


def short_of_overflow(function):
    """SciPy's t distribution squares its point, so a search on it stops at the root of the type's largest number."""

    def ask(d, level):
        found = function(d, level)
        if not isinstance(d, StudentT):
            return found
        reach = np.abs((np.asarray(found) - d.loc) / d.scale)
        return None if (np.isfinite(reach) & (reach > np.sqrt(np.finfo(type(level)).max) / 2)).any() else found

    return ask


_ALL = (Beta, Gamma, InverseGamma, Lomax, NegativeBinomial, Normal, StudentT)

# Each quantity's function, and the distributions that it is written for.
SUMMARIES = {
    "logcdf": (lambda d, x: log_tail(d, x, upper=False), _ALL),
    "logsf": (lambda d, x: log_tail(d, x, upper=True), _ALL),
    "isf": (short_of_overflow(isf), _ALL),
    "median": (median, _ALL),
    "interval": (short_of_overflow(interval), _ALL),
    "hdi": (hdi, (Beta, Gamma, InverseGamma, Normal)),
    "sd": (lambda d: np.sqrt(variance(d)), (Beta, Gamma, InverseGamma, NegativeBinomial, StudentT)),
    "skewness": (lambda d: shape(d)[0], _ALL),
    "kurtosis": (lambda d: shape(d)[1], _ALL),
    "probability_greater": (greater, (Beta, Gamma, NegativeBinomial, Normal)),
    "expected_loss": (loss, (Beta, Gamma, Normal)),
    "ratio_quantile": (ratio_quantile, (Beta, Gamma)),
    "probability_best": (best, (Beta,)),
}


def summary_of(family, quantity):
    function, families = SUMMARIES.get(quantity, (None, ()))
    return function if family in families else None
