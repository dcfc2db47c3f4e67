"""Careful formulas, differentiated automatically and put to the gate: `python -m tests.false_alarms.gradients`.

Their values are checked too, which tries the truncated families and logits. The exit status is 1 on a false alarm.
"""

import argparse
import math
import secrets
import sys
import warnings
from collections import Counter
from functools import partial
from types import SimpleNamespace

import numpy as np

import conjcheck
from conjcheck.harness.results import at_least
from conjref.operations import operation
from tests.false_alarms.autodiff import ENGINES, is_installed

LOG_2PI = math.log(2 * math.pi)
FORMULAS = {}


def formula(name, variables, *, arrays=False):
    """The function gets an engine `m`, the parameters `p`, and the operation's other inputs by name."""
    return lambda function: FORMULAS.setdefault(name, (function, variables.split(), arrays))[0]


def log_beta(m, a, b):
    return m.lgamma(a) + m.lgamma(b) - m.lgamma(a + b)


def times_log(m, count, x):
    """With 0 log 0 = 0. The guard looks at x, so that a count of 0 keeps its derivative."""
    return count * m.log(x) if x > 0 or count > 0 or count < 0 else 0.0


def log_sigmoid(m, logit):
    return -m.log1p(m.exp(-logit)) if logit > 0 else logit - m.log1p(m.exp(logit))


def log_one_minus_exp(m, x):
    return m.log1p(-m.exp(x)) if x < -0.7 else m.log(-m.expm1(x))


def log_choose(m, n, k):
    return m.lgamma(n + 1) - m.lgamma(k + 1) - m.lgamma(n - k + 1)


def is_count(x, most=math.inf):
    return 0 <= x <= most and x % 1 == 0


@formula("normal.logpdf", "mean sd x")
def normal(m, p, x):
    z = (x - p.mean) / p.sd
    return -z * z / 2 - m.log(p.sd) - LOG_2PI / 2


formula("normal.logcdf", "mean sd x")(lambda m, p, x: m.log_ndtr((x - p.mean) / p.sd))
formula("normal.cdf", "mean sd x")(lambda m, p, x: m.exp(m.log_ndtr((x - p.mean) / p.sd)))
formula("normal.quantile", "mean variance")(lambda m, p, q: p.mean + m.exp(m.log(p.variance) / 2) * m.ndtri(q))
formula("normal.entropy", "mean precision")(lambda m, p: (1 + LOG_2PI - m.log(p.precision)) / 2)
formula("lognormal.logsf", "mu sigma x")(lambda m, p, x: m.log_ndtr((p.mu - m.log(x)) / p.sigma) if x > 0 else 0.0)
formula("exponential.cdf", "scale x")(lambda m, p, x: -m.expm1(-x / p.scale) if x > 0 else 0.0)
formula("pareto.logsf", "shape scale x")(lambda m, p, x: p.shape * m.log(p.scale / x) if x > p.scale else 0.0)
formula("weibull.quantile", "shape scale")(lambda m, p, q: p.scale * m.exp(m.log(-m.log1p(-q)) / p.shape) if q else 0.0)


@formula("normal.kl", "mean variance")
def normal_divergence(m, p, other):
    ratio, gap = p.variance / other.variance, p.mean - other.mean
    return (ratio - 1 - m.log(ratio) + gap * gap / other.variance) / 2


@formula("uniform.cdf", "low high x")
def uniform(m, p, x):
    return 1.0 if x > p.high else (x - p.low) / (p.high - p.low) if x > p.low else 0.0


@formula("weibull.logcdf", "shape scale x")
def weibull(m, p, x):
    if not x > 0:
        return -math.inf
    log_power = p.shape * m.log(x / p.scale)
    return log_power if log_power < -40 else 0.0 if log_power > 7 else log_one_minus_exp(m, -m.exp(log_power))


@formula("gamma.logpdf", "shape rate x")
def gamma(m, p, x):
    if x < 0:
        return -math.inf
    return times_log(m, p.shape - 1, x) - p.rate * x + p.shape * m.log(p.rate) - m.lgamma(p.shape)


@formula("gamma.entropy", "shape scale")
def gamma_entropy(m, p):
    return p.shape + m.log(p.scale) + m.lgamma(p.shape) + (1 - p.shape) * m.digamma(p.shape)


@formula("beta.kl", "alpha beta")
def beta_divergence(m, p, other):
    total = m.digamma(p.alpha + p.beta)
    terms = (p.alpha - other.alpha) * (m.digamma(p.alpha) - total) + (p.beta - other.beta) * (m.digamma(p.beta) - total)
    return log_beta(m, other.alpha, other.beta) - log_beta(m, p.alpha, p.beta) + terms


@formula("student_t.logpdf", "df loc scale x")
def student(m, p, x):
    t = (x - p.loc) / p.scale
    constant = m.lgamma((p.df + 1) / 2) - m.lgamma(p.df / 2) - m.log(p.df * math.pi) / 2 - m.log(p.scale)
    return constant - (p.df + 1) / 2 * m.log1p(t * t / p.df)


@formula("f.logpdf", "df1 df2 x")
def variance_ratio(m, p, x):
    if x < 0:
        return -math.inf
    a, b = p.df1 / 2, p.df2 / 2
    return times_log(m, a - 1, x) + a * m.log(a / b) - (a + b) * m.log1p(a / b * x) - log_beta(m, a, b)


@formula("binomial.logpdf", "logit")
def binomial(m, p, x):
    if not is_count(x, p.trials):
        return -math.inf
    return log_choose(m, p.trials, x) + x * log_sigmoid(m, p.logit) + (p.trials - x) * log_sigmoid(m, -p.logit)


@formula("bernoulli.logpdf", "logit")
def bernoulli(m, p, x):
    return x * p.logit + log_sigmoid(m, -p.logit) if is_count(x, 1) else -math.inf


@formula("geometric.logsf", "logit")
def geometric(m, p, x):
    return (x - x % 1 + 1) * log_sigmoid(m, -p.logit) if x > -1 and not x < 0 else 0.0


@formula("negative_binomial.logpdf", "successes p")
def negative_binomial(m, p, x):
    if not is_count(x):
        return -math.inf
    ways = m.lgamma(x + p.successes) - m.lgamma(p.successes) - m.lgamma(x + 1)
    return ways + p.successes * m.log(p.p) + (x * m.log1p(-p.p) if x else 0.0)


def log_normal_mass(m, p, low, high):
    """From the smaller tail. An infinite end is kept out of the arithmetic, where its derivative would be NaN."""
    sign = -1 if low > p.mean else 1
    inner, outer = (low, high) if sign < 0 else (high, low)
    log_inner = m.log_ndtr(sign * (inner - p.mean) / p.sd) if -math.inf < inner < math.inf else 0.0
    if not -math.inf < outer < math.inf:
        return log_inner
    return log_inner + log_one_minus_exp(m, m.log_ndtr(sign * (outer - p.mean) / p.sd) - log_inner)


@formula("truncated_normal.logpdf", "mean sd low high x")
def truncated_normal(m, p, x):
    return -math.inf if x < p.low or x > p.high else normal(m, p, x) - log_normal_mass(m, p, p.low, p.high)


@formula("truncated_normal.cdf", "mean sd low high x")
def truncated_normal_cdf(m, p, x):
    if not p.low < x < p.high:
        return 1.0 if x > p.low else 0.0
    return m.exp(log_normal_mass(m, p, p.low, x) - log_normal_mass(m, p, p.low, p.high))


@formula("truncated_normal.mean", "")
def truncated_normal_mean(m, p):
    mass = log_normal_mass(m, p, p.low, p.high)
    return p.mean + p.sd * p.sd * (m.exp(normal(m, p, p.low) - mass) - m.exp(normal(m, p, p.high) - mass))


@formula("poisson-gamma.log_evidence", "shape rate")
def poisson_evidence(m, p, data):
    total, n = sum(data), len(data)
    base = p.shape * m.log(p.rate) - m.lgamma(p.shape) - sum(m.lgamma(x + 1) for x in data)
    return base + m.lgamma(p.shape + total) - (p.shape + total) * m.log(p.rate + n)


@formula("normal-normal.log_evidence", "mean variance")
def normal_evidence(m, p, data, known):
    if not (n := len(data)):
        return 0.0
    centre = sum(data) / n
    scatter, gap, spread = sum((x - centre) ** 2 for x in data), centre - p.mean, known.variance + n * p.variance
    logs = n * LOG_2PI + (n - 1) * m.log(known.variance) + m.log(spread)
    return -(logs + scatter / known.variance + n * gap * gap / spread) / 2


@formula("dirichlet.logpdf", "alpha x", arrays=True)
def dirichlet(m, p, x):
    if not x.min() > 0:
        raise ValueError("x is not inside the simplex")
    if abs(x.sum() - 1) > 1e-4:
        return -math.inf
    return ((p.alpha - 1) * m.log(x)).sum() + m.lgamma(p.alpha.sum()) - m.lgamma(p.alpha).sum()


@formula("categorical.entropy", "p", arrays=True)
def categorical(m, p):
    shares = p.p / p.p.sum()
    return -sum(times_log(m, share, share) for share in shares)


@formula("multivariate_normal.logpdf", "mean covariance x", arrays=True)
def multivariate_normal(m, p, x):
    root = m.linalg.cholesky(p.covariance)
    z = m.linalg.solve(root, x - p.mean)
    return -(z @ z + len(x) * LOG_2PI) / 2 - m.log(root.diagonal()).sum()


@formula("wishart.entropy", "df scale", arrays=True)
def wishart(m, p):
    d = len(p.scale)
    halves = [(p.df - i) / 2 for i in range(d)]
    constant = d * (d + 1) / 2 * math.log(2) + d * (d - 1) / 4 * math.log(math.pi) + p.df * d / 2
    gammas = sum(m.lgamma(half) - (p.df - d - 1) / 2 * m.digamma(half) for half in halves)
    return (d + 1) / 2 * m.linalg.slogdet(p.scale)[1] + constant + gammas


def answer(m, name, differentiated, **inputs):
    function, variables, _ = FORMULAS[name]

    def typed(value):
        if isinstance(value, int | float | np.generic) or (isinstance(value, np.ndarray) and m.has_arrays):
            return m.number(value)
        if isinstance(value, np.ndarray):
            return list(map(m.number, value))
        return SimpleNamespace(**{key: typed(value[key]) for key in value})

    given = {
        key: typed(value)
        for key, value in inputs.items()
        if key != "known" or list(value) == ["variance", "sd", "precision"]
    }
    parameters = vars(given.pop("params", None) or given.pop("prior"))

    def value(leaves):
        own = {key: leaves.get(key, entry) for key, entry in given.items()}
        return function(m, SimpleNamespace(**parameters | leaves), **own)

    with np.errstate(all="ignore"):
        return m.gradient(value, {key: (parameters | given)[key] for key in variables}) if differentiated else value({})


def adapter_for(engine, dtype):
    m, adapter = ENGINES[engine](dtype), conjcheck.Adapter(engine, dtype=dtype)
    for name, (_, variables, arrays) in FORMULAS.items():
        accepts = (
            {"params.logit": {}} if "logit" in variables else {"n": {"max": 100}} if operation(name).of_pair else {}
        )
        for suffix in ("", ".gradient")[: 1 + bool(variables)] if m.has_arrays or not arrays else ():
            adapter.implements(name + suffix, accepts=accepts)(partial(answer, m, name, bool(suffix)))
    return adapter


def trial(engine, dtype, seed, sweep, only=()):
    """The count of each verdict, and the false alarms as text."""
    with warnings.catch_warnings(action="ignore"):
        adapter = adapter_for(engine, dtype)
        results = conjcheck.run(adapter, only=only, seed=seed, sweep=sweep, examples=0, isolate=False)
    alarms = [
        f"{failure.verdict} {name}/{failure.case} [{engine}, {dtype}] got {failure.got} for {failure.expected} "
        f"{failure.message} {failure.inputs}"
        for name, result in results.operations.items()
        for failure in result.failures
        if at_least(failure.verdict, "inaccurate")
    ]
    return Counter(result.verdict for result in results.operations.values()), alarms


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.false_alarms.gradients")
    parser.add_argument("--engine", action="append", choices=ENGINES, help="by default, each that is installed")
    parser.add_argument("--dtype", action="append", choices=("float64", "float32"))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--sweep", type=int, default=256)
    parser.add_argument("--only", action="append", default=[])
    options, found = parser.parse_args(), 0
    for engine in options.engine or filter(is_installed, ENGINES):
        for dtype in options.dtype or ("float64", "float32"):
            counts, alarms = trial(engine, dtype, options.seed, options.sweep, options.only)
            print(
                *alarms, f"{engine}, {dtype}, seed {options.seed}: {dict(counts)}; {len(alarms)} false alarms", sep="\n"
            )
            found += len(alarms)
    sys.exit(bool(found))
