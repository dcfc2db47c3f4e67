"""Textbook distributions in floating point, over an arrangement. Numbers keep the type that they come in."""

import math

import numpy as np
from scipy import special as sp

LOG_2PI = math.log(2 * math.pi)


class Distribution:
    low, high = -np.inf, np.inf

    def __init__(self, how, **parameters):
        self.how = how
        vars(self).update(parameters)
        self._parameters = parameters

    @classmethod
    def read(cls, how, given):
        return cls(how, **{name: getattr(given, name) for name in cls.names})

    def written(self):
        return self._parameters

    def pdf(self, x):
        return np.exp(self.logpdf(x))


class Univariate(Distribution):
    def logpdf(self, x):
        return self.log_density(x) if self.low <= x <= self.high else -np.inf

    def cdf(self, x):
        return 0.0 if x < self.low else 1.0 if x >= self.high else self.lower(x)

    def sf(self, x):
        return 1.0 if x < self.low else 0.0 if x >= self.high else self.upper(x)

    def quantile(self, q):
        if q in (0, 1):
            return self.high if q else self.low
        return self.invert(q) if hasattr(self, "invert") and not self.how.bisects else self.bisect(q)

    def bisect(self, q):
        number, whole = type(q), np.dtype(f"i{q.itemsize}").type

        def at(rank):
            """Floats are ordered as their bits are."""
            return whole(abs(rank)).view(number) * number(math.copysign(1, rank))

        top = int(np.finfo(number).max.view(whole))
        below, above = -top, top
        while above - below > 1:
            middle = (below + above) // 2
            short = self.cdf(at(middle)) < q if q < 0.5 else self.sf(at(middle)) > 1 - q
            below, above = (middle, above) if short else (below, middle)
        return at(above)


def betainc(a, b, x):
    """In float32, SciPy's gives infinity at such inputs as (2571, 27, 0.5). So it is worked in float64, and rounded."""
    return np.result_type(a, b, x).type(sp.betainc(float(a), float(b), float(x)))


def gamma_tails(a, x):
    """SciPy's series stops short well below the mean of a huge shape, so there Temme's expansion is used."""
    if a < 1e5 or not a / 2 < x < a - 4 * np.sqrt(a):
        return sp.gammainc(a, x), sp.gammaincc(a, x)
    gap = (x - a) / a
    eta = -np.sqrt(2 * (gap - np.log1p(gap)))
    lower = sp.ndtr(eta * np.sqrt(a)) - np.exp(-a * eta**2 / 2) / np.sqrt(2 * math.pi * a) * (1 / gap - 1 / eta)
    return lower, 1 - lower


class Gamma(Univariate):
    names, low = ("shape", "rate"), 0

    @classmethod
    def read(cls, how, given):
        return cls(how, shape=given.shape, rate=1 / given.scale if how.other_names else given.rate)

    @classmethod
    def from_natural(cls, how, eta):
        return cls(how, shape=eta[0] + 1, rate=-eta[1])

    def written(self):
        return {"shape": self.shape, "scale": 1 / self.rate} if self.how.other_names else super().written()

    def log_density(self, x):
        if self.how.other_names:
            return sp.xlogy(self.shape - 1, x * self.rate) - x * self.rate - sp.gammaln(self.shape) + np.log(self.rate)
        return sp.xlogy(self.shape - 1, x) - self.rate * x - self.log_partition()

    def lower(self, x):
        return gamma_tails(self.shape, self.rate * x)[0]

    def upper(self, x):
        return gamma_tails(self.shape, self.rate * x)[1]

    def invert(self, q):
        if self.shape >= 1e5:
            return self.bisect(q)
        return (sp.gammaincinv(self.shape, q) if q < 0.5 else sp.gammainccinv(self.shape, 1 - q)) / self.rate

    def mean_(self):
        return self.shape / self.rate

    def variance_(self):
        return self.shape / self.rate**2

    def mode(self):
        return max(self.shape - 1, 0) / self.rate

    def entropy(self):
        return self.shape - np.log(self.rate) + sp.gammaln(self.shape) + (1 - self.shape) * sp.digamma(self.shape)

    def kl(self, other):
        if self.how.other_names:
            gap = np.array([self.shape - other.shape, other.rate - self.rate])
            return gap @ self.mean_stats() - self.log_partition() + other.log_partition()
        shapes = (self.shape - other.shape) * sp.digamma(self.shape) - sp.gammaln(self.shape) + sp.gammaln(other.shape)
        return shapes + other.shape * np.log(self.rate / other.rate) + self.shape * (other.rate / self.rate - 1)

    def log_partition(self):
        return sp.gammaln(self.shape) - self.shape * np.log(self.rate)

    def mean_stats(self):
        return np.array([sp.digamma(self.shape) - np.log(self.rate), self.shape / self.rate])

    def cov_stats(self):
        return [[sp.polygamma(1, self.shape), 1 / self.rate], [1 / self.rate, self.variance_()]]


class InverseGamma(Univariate):
    names, low = ("shape", "scale"), 0

    def log_density(self, x):
        return -(self.shape + 1) * np.log(x) - self.scale / x - self.log_partition() if x else -np.inf

    def lower(self, x):
        return gamma_tails(self.shape, self.scale / x)[1]

    def upper(self, x):
        return gamma_tails(self.shape, self.scale / x)[0]

    def mean_(self):
        return self.scale / (self.shape - 1) if self.shape > 1 else np.inf

    def variance_(self):
        return self.mean_() ** 2 / (self.shape - 2) if self.shape > 2 else np.inf

    def entropy(self):
        return self.shape + np.log(self.scale) + sp.gammaln(self.shape) - (1 + self.shape) * sp.digamma(self.shape)

    def log_partition(self):
        return sp.gammaln(self.shape) - self.shape * np.log(self.scale)


class Beta(Univariate):
    names, low, high = ("alpha", "beta"), 0, 1

    @classmethod
    def from_natural(cls, how, eta):
        return cls(how, alpha=eta[0] + 1, beta=eta[1] + 1)

    def log_density(self, x):
        return sp.xlogy(self.alpha - 1, x) + sp.xlog1py(self.beta - 1, -x) - self.log_partition()

    def lower(self, x):
        return betainc(self.alpha, self.beta, x)

    def upper(self, x):
        mirrors = self.how.other_names and x > np.sqrt(np.finfo(type(x)).eps)  # below that, 1 - x has lost x
        return betainc(self.beta, self.alpha, 1 - x) if mirrors else sp.betaincc(self.alpha, self.beta, x)

    def mean_(self):
        return self.alpha / (self.alpha + self.beta)

    def variance_(self):
        size = self.alpha + self.beta
        return self.alpha * self.beta / (size * size * (size + 1))

    def entropy(self):
        a, b = self.alpha, self.beta
        return (
            self.log_partition() - (a - 1) * sp.digamma(a) - (b - 1) * sp.digamma(b) + (a + b - 2) * sp.digamma(a + b)
        )

    def kl(self, other):
        gap = np.array([self.alpha - other.alpha, self.beta - other.beta])
        return other.log_partition() - self.log_partition() + gap @ self.mean_stats()

    def log_partition(self):
        return sp.gammaln(self.alpha) + sp.gammaln(self.beta) - sp.gammaln(self.alpha + self.beta)

    def mean_stats(self):
        return sp.digamma(np.array([self.alpha, self.beta])) - sp.digamma(self.alpha + self.beta)


class Normal(Univariate):
    names = ("mean", "variance")

    @classmethod
    def read(cls, how, given):
        return cls(how, mean=given.mean, variance=variance_of(how, given))

    @classmethod
    def from_natural(cls, how, eta):
        return cls(how, mean=-eta[0] / (2 * eta[1]), variance=-1 / (2 * eta[1]))

    def written(self):
        return {"mean": self.mean, "precision": 1 / self.variance} if self.how.other_names else super().written()

    def log_density(self, x):
        return -(LOG_2PI + np.log(self.variance) + (x - self.mean) ** 2 / self.variance) / 2

    def lower(self, x):
        return sp.erfc((self.mean - x) / np.sqrt(2 * self.variance)) / 2

    def upper(self, x):
        return sp.ndtr((self.mean - x) / np.sqrt(self.variance))

    def invert(self, q):
        return self.mean + np.sqrt(self.variance) * sp.ndtri(q)

    def entropy(self):
        return (LOG_2PI + 1 + np.log(self.variance)) / 2

    def kl(self, other):
        ratio = self.variance / other.variance
        return (ratio - 1 - np.log(ratio) + (self.mean - other.mean) ** 2 / other.variance) / 2

    def log_partition(self):
        return self.mean**2 / (2 * self.variance) + np.log(self.variance) / 2

    def mean_stats(self):
        return [self.mean, self.mean**2 + self.variance]


def variance_of(how, given):
    return 1 / given.precision if how.other_names else given.sd**2 if how.bisects else given.variance


class StudentT(Univariate):
    names = ("df", "loc", "scale")

    def log_density(self, x):
        df, z = self.df, (x - self.loc) / self.scale
        constant = sp.gammaln((df + 1) / 2) - sp.gammaln(df / 2) - np.log(df * math.pi) / 2 - np.log(self.scale)
        return constant - (df + 1) / 2 * np.log1p(z * z / df)

    def lower(self, x):
        return sp.stdtr(self.df, (x - self.loc) / self.scale)

    def upper(self, x):
        return sp.stdtr(self.df, (self.loc - x) / self.scale)

    quantile = None

    def variance_(self):
        return self.scale**2 * self.df / (self.df - 2) if self.df > 2 else np.inf


class Lomax(Univariate):
    names, low = ("shape", "scale"), 0

    def log_density(self, x):
        if self.how.other_names:
            return np.log(self.shape) + self.shape * np.log(self.scale) - (self.shape + 1) * np.log(self.scale + x)
        return np.log(self.shape / self.scale) - (self.shape + 1) * np.log1p(x / self.scale)

    def lower(self, x):
        return -np.expm1(-self.shape * np.log1p(x / self.scale))

    def upper(self, x):
        return (1 + x / self.scale) ** -self.shape

    def invert(self, q):
        return self.scale * np.expm1(-np.log1p(-q) / self.shape)


class NegativeBinomial(Univariate):
    names, low = ("successes", "p"), 0

    def log_density(self, x):
        ways = sp.gammaln(x + self.successes) - sp.gammaln(self.successes) - sp.gammaln(x + 1)
        return ways + self.successes * np.log(self.p) + sp.xlog1py(x, -self.p)

    def lower(self, x):
        return betainc(self.successes, np.floor(x) + 1, self.p)

    def upper(self, x):
        return sp.betaincc(self.successes, np.floor(x) + 1, self.p)

    def mean_(self):
        return self.successes * (1 - self.p) / self.p

    def mode(self):
        return np.floor(max(self.successes - 1, 0) * (1 - self.p) / self.p)


class BetaBinomial(Distribution):
    names = ("trials", "alpha", "beta")

    def logpdf(self, x):
        if not 0 <= x <= self.trials:
            return -np.inf
        after = Beta(self.how, alpha=self.alpha + x, beta=self.beta + (self.trials - x))
        before = Beta(self.how, alpha=self.alpha, beta=self.beta)
        return log_choose(self.trials, x) + after.log_partition() - before.log_partition()


def log_choose(n, k):
    return sp.gammaln(n + 1) - sp.gammaln(k + 1) - sp.gammaln(n - k + 1)


class Dirichlet(Distribution):
    names = ("alpha",)

    def logpdf(self, x):
        if (x < 0).any() or abs(x.sum() - 1) > np.sqrt(np.finfo(x.dtype).eps):
            return -np.inf
        return self.how.total(sp.xlogy(self.alpha - 1, x)) - self.log_partition()

    def mean_(self):
        return self.alpha / self.how.total(self.alpha)

    def covariance_(self):
        mean = self.mean_()
        return (np.diag(mean) - np.outer(mean, mean)) / (self.how.total(self.alpha) + 1)

    def entropy(self):
        return self.log_partition() - (self.alpha - 1) @ self.mean_stats()

    def log_partition(self):
        return self.how.total(sp.gammaln(self.alpha)) - sp.gammaln(self.how.total(self.alpha))

    def mean_stats(self):
        return sp.digamma(self.alpha) - sp.digamma(self.how.total(self.alpha))


class MultivariateNormal(Distribution):
    names = ("mean", "covariance")

    @classmethod
    def read(cls, how, given):
        return cls(how, mean=given.mean, covariance=covariance_of(how, given))

    def written(self):
        if self.how.other_names:
            return {"mean": self.mean, "precision": self.how.inverse(self.covariance)}
        return super().written()

    def logpdf(self, x):
        distance = (x - self.mean) @ self.how.solve(self.covariance, x - self.mean)
        return -(len(x) * LOG_2PI + self.how.logdet(self.covariance) + distance) / 2

    def covariance_(self):
        return self.covariance

    def entropy(self):
        return (len(self.mean) * (LOG_2PI + 1) + self.how.logdet(self.covariance)) / 2

    def kl(self, other):
        how, gap = self.how, self.mean - other.mean
        spread = np.trace(how.solve(other.covariance, self.covariance)) + gap @ how.solve(other.covariance, gap)
        return (spread - len(gap) + how.logdet(other.covariance) - how.logdet(self.covariance)) / 2

    def mean_stats(self):
        return np.concatenate([self.mean, (self.covariance + np.outer(self.mean, self.mean)).ravel()])


def covariance_of(how, given):
    return how.inverse(given.precision) if how.other_names else given.covariance


class MultivariateT(Distribution):
    names = ("df", "loc", "shape_matrix")

    def logpdf(self, x):
        df, d = self.df, len(x)
        distance = (x - self.loc) @ self.how.solve(self.shape_matrix, x - self.loc)
        constant = sp.gammaln((df + d) / 2) - sp.gammaln(df / 2) - d / 2 * np.log(df * math.pi)
        return constant - self.how.logdet(self.shape_matrix) / 2 - (df + d) / 2 * np.log1p(distance / df)


FAMILIES = {
    "gamma": Gamma,
    "inverse_gamma": InverseGamma,
    "beta": Beta,
    "normal": Normal,
    "student_t": StudentT,
    "lomax": Lomax,
    "negative_binomial": NegativeBinomial,
    "beta_binomial": BetaBinomial,
    "dirichlet": Dirichlet,
    "multivariate_normal": MultivariateNormal,
    "multivariate_t": MultivariateT,
}


def method_of(family, quantity):
    """`mean`, `variance` and `covariance` also name parameters."""
    name = f"{quantity}_" if quantity in ("mean", "variance", "covariance") else quantity
    return getattr(family, name, None)
