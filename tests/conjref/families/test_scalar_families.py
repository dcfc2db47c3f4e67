"""What `verify` cannot show: that each density is the one its name promises, and what happens at the edges."""

import math

import numpy as np
import pytest
from scipy import stats

from conjref import InputError, evaluate, sample

INF = math.inf

# Each family at an ordinary member, beside SciPy's distribution of the same definition.
OUTSIDE = {
    "bernoulli": ({"p": 0.3}, stats.bernoulli(0.3)),
    "binomial": ({"trials": 11, "p": 0.3}, stats.binom(11, 0.3)),
    "poisson": ({"rate": 4.5}, stats.poisson(4.5)),
    "geometric": ({"p": 0.3}, stats.geom(0.3, loc=-1)),
    "shifted_geometric": ({"p": 0.3}, stats.geom(0.3)),
    "negative_binomial": ({"successes": 2.5, "p": 0.3}, stats.nbinom(2.5, 0.3)),
    "hypergeometric": ({"population": 30, "successes": 12, "draws": 21}, stats.hypergeom(30, 12, 21)),
    "categorical": ({"p": [0.25, 0.125, 0.625]}, stats.rv_discrete(values=([0, 1, 2], [0.25, 0.125, 0.625]))),
    "beta_binomial": ({"trials": 11, "alpha": 2.5, "beta": 3.25}, stats.betabinom(11, 2.5, 3.25)),
    "exponential": ({"scale": 2.5}, stats.expon(scale=2.5)),
    "gamma": ({"shape": 3.25, "rate": 2.5}, stats.gamma(3.25, scale=0.4)),
    "inverse_gamma": ({"shape": 4.25, "scale": 2.5}, stats.invgamma(4.25, scale=2.5)),
    "scaled_inverse_chi2": ({"df": 9, "scale2": 2.5}, stats.invgamma(4.5, scale=11.25)),
    "beta": ({"alpha": 2.5, "beta": 3.25}, stats.beta(2.5, 3.25)),
    "beta_prime": ({"alpha": 2.5, "beta": 4.25, "scale": 1.5}, stats.betaprime(2.5, 4.25, scale=1.5)),
    "normal": ({"mean": -1.5, "sd": 2.5}, stats.norm(-1.5, 2.5)),
    "student_t": ({"df": 4.5, "loc": -1.5, "scale": 2.5}, stats.t(4.5, -1.5, 2.5)),
    "lognormal": ({"mu": 0.5, "sigma": 0.75}, stats.lognorm(0.75, scale=math.exp(0.5))),
    "lomax": ({"shape": 4.5, "scale": 2.5}, stats.lomax(4.5, scale=2.5)),
    "pareto": ({"shape": 4.5, "scale": 2.5}, stats.pareto(4.5, scale=2.5)),
    "uniform": ({"low": -1.5, "high": 2.5}, stats.uniform(-1.5, 4)),
    "weibull": ({"shape": 1.75, "scale": 2.5}, stats.weibull_min(1.75, scale=2.5)),
    "rayleigh": ({"scale": 2.5}, stats.rayleigh(scale=2.5)),
    "laplace": ({"loc": -1.5, "scale": 2.5}, stats.laplace(-1.5, 2.5)),
    "inverse_gaussian": ({"mean": 1.5, "shape": 2.5}, stats.invgauss(0.6, scale=2.5)),
    "chi_squared": ({"df": 4.5}, stats.chi2(4.5)),
    "f": ({"df1": 3, "df2": 7.5}, stats.f(3, 7.5)),
    "discrete_uniform": ({"low": -3, "high": 7}, stats.randint(-3, 8)),
}


def value(operation, params=None, **inputs):
    return evaluate(operation, digits=20, **({} if params is None else {"params": params}), **inputs).floats()


@pytest.mark.parametrize("family", OUTSIDE)
def test_a_family_is_the_distribution_that_scipy_knows_by_that_name(family):
    params, theirs = OUTSIDE[family]
    density = getattr(theirs, "pmf" if isinstance(getattr(theirs, "dist", theirs), stats.rv_discrete) else "pdf")
    for q in (0.07, 0.45, 0.93):
        x = float(theirs.ppf(q))
        assert value(f"{family}.quantile", params, q=q) == pytest.approx(x, rel=1e-7)
        assert value(f"{family}.pdf", params, x=x) == pytest.approx(density(x), rel=1e-10)
    for x in (-7.5, 0, 0.5, 2, 3.75, 12):
        assert value(f"{family}.cdf", params, x=x) == pytest.approx(
            theirs.cdf(x // 1 if density.__name__ == "pmf" else x), rel=1e-9
        )
        assert value(f"{family}.cdf", params, x=x) + value(f"{family}.sf", params, x=x) == pytest.approx(1)
    for ours, method in (("mean", theirs.mean), ("variance", theirs.var), ("entropy", theirs.entropy)):
        assert value(f"{family}.{ours}", params) == pytest.approx(float(method()), rel=1e-6)
    assert [value(f"{family}.quantile", params, q=q) for q in (0, 1)] == list(theirs.support())


@pytest.mark.parametrize("family", OUTSIDE)
def test_draws_follow_the_distribution(family):
    params, theirs = OUTSIDE[family]
    draws = sample(f"{family}.sample", params=params, size=4_000, seed=5)
    for x in theirs.ppf([0.2, 0.5, 0.8]):
        assert np.mean(draws <= x) == pytest.approx(theirs.cdf(x), abs=0.035)


@pytest.mark.parametrize(
    ("family", "params", "successes", "first"),
    [("beta_negative_binomial", {"successes": 2.5}, 2.5, 0), ("shifted_beta_geometric", {}, 1, 1)],
)
def test_beta_mixtures_are_negative_binomials_averaged_over_a_beta(family, params, successes, first):
    params = params | {"alpha": 3.25, "beta": 4.5}
    for quantity, method, failures in (("pdf", "pmf", 4), ("cdf", "cdf", 4), ("sf", "sf", 40)):
        given_p = getattr(stats.nbinom, method)
        wanted = stats.beta(3.25, 4.5).expect(lambda p: given_p(failures, successes, p))  # noqa: B023
        assert value(f"{family}.{quantity}", params, x=first + failures) == pytest.approx(wanted, rel=1e-7)


def test_the_matrix_normal_has_its_rows_and_columns_as_scipy_has():
    mean, rows, columns = [[1, 2, 3], [0, -1, 4]], [[2, 0.5], [0.5, 1]], [[3, 1, 0], [1, 2, -0.5], [0, -0.5, 1]]
    params, x = {"mean": mean, "row_covariance": rows, "column_covariance": columns}, [[0, 1, 5], [2, 2, 1]]
    theirs = stats.matrix_normal(mean, rows, columns)
    assert value("matrix_normal.logpdf", params, x=x) == pytest.approx(theirs.logpdf(x))
    assert value("matrix_normal.entropy", params) == pytest.approx(theirs.entropy())


def test_von_mises_and_log_t_have_their_usual_densities():
    angle = value("von_mises.pdf", {"loc": 0.5, "concentration": 2.5}, x=-2)
    assert angle == pytest.approx(stats.vonmises(2.5, 0.5).pdf(-2))
    log_t = value("log_student_t.pdf", {"df": 4.5, "loc": 0.5, "scale": 2.5}, x=3)
    assert log_t == pytest.approx(stats.t(4.5, 0.5, 2.5).pdf(math.log(3)) / 3)


@pytest.mark.parametrize(
    ("operation", "params", "inputs", "expected"),
    [
        ("student_t.mean", {"df": 1, "loc": 2, "scale": 3}, {}, math.nan),
        ("student_t.variance", {"df": 2, "loc": 2, "scale": 3}, {}, INF),
        ("student_t.variance", {"df": 1, "loc": 2, "scale": 3}, {}, math.nan),
        ("log_student_t.mean", {"df": 50, "loc": 2, "scale": 3}, {}, INF),
        ("inverse_gamma.mean", {"shape": 1, "scale": 3}, {}, INF),
        ("inverse_gamma.variance", {"shape": 2, "scale": 3}, {}, INF),
        ("pareto.mean", {"shape": 0.5, "scale": 3}, {}, INF),
        ("lomax.variance", {"shape": 1.5, "scale": 3}, {}, INF),
        ("beta_prime.mean", {"alpha": 5, "beta": 1, "scale": 3}, {}, INF),
        ("beta_negative_binomial.variance", {"successes": 3, "alpha": 2, "beta": 5}, {}, INF),
        ("gamma.mean_reciprocal", {"shape": 1, "rate": 3}, {}, INF),
        ("gamma.mean_reciprocal", {"shape": 5, "rate": 3}, {}, 0.75),
        ("beta.mode", {"alpha": 0.5, "beta": 3}, {}, 0),
        ("beta.mode", {"alpha": 1, "beta": 0.5}, {}, 1),
        ("beta.mode", {"alpha": 0.5, "beta": 0.25}, {}, math.nan),
        ("beta.mode", {"alpha": 1, "beta": 1}, {}, math.nan),
        ("poisson.mode", {"rate": 3}, {}, math.nan),
        ("binomial.mode", {"trials": 3, "p": 1}, {}, 3),
        ("bernoulli.mode", {"p": 0.5}, {}, math.nan),
        ("beta_binomial.mode", {"trials": 7, "alpha": 0.5, "beta": 0.25}, {}, 7),
        ("categorical.mode", {"p": [0.375, 0.25, 0.375]}, {}, math.nan),
        ("von_mises.mode", {"loc": 1, "concentration": 0}, {}, math.nan),
        ("beta.pdf", {"alpha": 1, "beta": 8}, {"x": 0}, 8),
        ("gamma.logpdf", {"shape": 0.5, "rate": 1}, {"x": 0}, INF),
        ("weibull.pdf", {"shape": 1, "scale": 4}, {"x": 0}, 0.25),
        ("poisson.logpdf", {"rate": 3}, {"x": 1.5}, -INF),
        ("pareto.logpdf", {"shape": 2, "scale": 3}, {"x": 2.5}, -INF),
        ("binomial.logpdf", {"trials": 5, "p": 0}, {"x": 0}, 0),
        ("binomial.cdf", {"trials": 5, "p": 1}, {"x": 4}, 0),
        ("binomial.quantile", {"trials": 5, "p": 0}, {"q": 1}, 0),
        ("binomial.entropy", {"trials": 10**9, "p": 1}, {}, 0),
        ("shifted_geometric.quantile", {"p": 1}, {"q": 0.9}, 1),
        ("geometric.entropy", {"p": 1}, {}, 0),
        ("categorical.entropy", {"p": [0.5, 0, 0.5]}, {}, math.log(2)),
        ("categorical.quantile", {"p": [0.5, 0, 0.5]}, {"q": 0.75}, 2),
        ("bernoulli.kl", {"p": 0}, {"other": {"p": 0.5}}, math.log(2)),
        ("bernoulli.kl", {"p": 0.5}, {"other": {"p": 1}}, INF),
        ("binomial.kl", {"trials": 3, "p": 0.5}, {"other": {"trials": 2, "p": 0.5}}, INF),
        ("binomial.kl", {"trials": 3, "p": 0}, {"other": {"trials": 2, "p": 0.5}}, math.log(4)),
        ("geometric.kl", {"p": 0.5}, {"other": {"p": 1}}, INF),
        ("categorical.kl", {"p": [0.5, 0.5]}, {"other": {"p": [1, 0]}}, INF),
        ("uniform.kl", {"low": 0, "high": 2}, {"other": {"low": 1, "high": 5}}, INF),
        ("pareto.kl", {"shape": 2, "scale": 1}, {"other": {"shape": 2, "scale": 3}}, INF),
    ],
)
def test_edges_and_quantities_that_do_not_exist(operation, params, inputs, expected):
    assert value(operation, params, **inputs) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("operation", "inputs", "reason"),
    [
        ("gamma.from_eta", {"eta": [1]}, "2 entries, but 1"),
        ("gamma.from_eta", {"eta": [-1, -2]}, "greater than -1"),
        ("normal.log_partition", {"eta": [1, 0]}, "must be negative"),
        ("geometric.from_eta", {"eta": [0]}, "must be negative"),
        ("bernoulli.eta", {"params": {"p": 0}}, "infinite"),
        ("categorical.eta", {"params": {"p": [1, 0]}}, "infinite"),
        ("gamma.from_mean_stats", {"mean_stats": [0, 1]}, "Jensen"),
        ("beta.from_mean_stats", {"mean_stats": [-0.5, -0.5]}, "Jensen"),
        ("beta.from_mean_stats", {"mean_stats": [1, -5]}, "Jensen"),
        ("normal.from_mean_stats", {"mean_stats": [2, 4]}, "second moment"),
        ("binomial.from_mean_stats", {"mean_stats": [6], "known": {"trials": 5}}, "from 0 to 5"),
        ("von_mises.from_mean_stats", {"mean_stats": ["0.6", "0.8"]}, "unit circle"),
        ("beta.from_moments", {"mean": 0.125, "variance": 0.125}, "less than mean"),
    ],
)
def test_refusals_give_the_reason(operation, inputs, reason):
    with pytest.raises(InputError, match=reason):
        evaluate(operation, **inputs)


@pytest.mark.parametrize("first", [1e-6, 2.5, 1e15])
@pytest.mark.parametrize("second", [1e-6, 3.25, 1e15])
@pytest.mark.parametrize(
    ("family", "names"),
    [("gamma", ("shape", "rate")), ("inverse_gamma", ("shape", "scale")), ("beta", ("alpha", "beta"))],
)
def test_moment_matching_recovers_extreme_parameters(family, names, first, second):
    params = dict(zip(names, (first, second), strict=True))
    moments = evaluate(f"{family}.mean_stats", params=params, digits=70).text()
    assert value(f"{family}.from_mean_stats", mean_stats=moments) == pytest.approx(params, rel=1e-15)


@pytest.mark.parametrize(
    "family",
    ["gamma", "inverse_gamma", "scaled_inverse_chi2", "beta", "normal", "lognormal", "inverse_gaussian", "uniform"],
)
def test_from_moments_has_those_moments(family):
    params = evaluate(f"{family}.from_moments", mean=0.375, variance=0.0625).text()
    assert [value(f"{family}.{name}", params) for name in ("mean", "variance")] == [0.375, 0.0625]


@pytest.mark.parametrize(
    ("family", "params"),
    [
        ("poisson", {"rate": 1e30}),
        ("geometric", {"p": 1e-30}),
        ("binomial", {"trials": 10**30, "p": 0.5}),
        ("hypergeometric", {"population": 10**12, "successes": 10**11, "draws": 5}),
    ],
)
def test_counts_past_the_samplers_range_are_refused(family, params):
    with pytest.raises(InputError, match="draws are made only while"):
        sample(f"{family}.sample", params=params, size=2, seed=1)
