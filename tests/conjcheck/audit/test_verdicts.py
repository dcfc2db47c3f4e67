"""True formulas from the textbooks, one for each route, and slips in them that are hard to see."""

import re
from fractions import Fraction

import pytest

from conjref import catalogue
from conjref.reduction import search
from tests.conjcheck.audit.helpers import POISSON, judged

AB, MS = "a,b:positive", "m:real s:positive"
NORMAL = "x ~ Normal(mean=m, sd=s)"
UNIFORM = ["t ~ Pareto(shape=a, scale=b)", "x[i] ~ Uniform(low=0, high=t)"]
MEANS = ["mu ~ MultivariateNormal(mean=zeros(d), precision=L)", "x[i] ~ MultivariateNormal(mean=mu, precision=L)"]
WISHART = {"symbols": "v:positive S:positive_definite", "assume": "v > d + 1"}


@pytest.mark.parametrize(
    ("holds", "fields"),
    [
        ("variance(Lomax(shape=a, scale=b)) == a*b^2/((a-1)^2*(a-2))", {"symbols": AB, "assume": "a > 2"}),
        (f"E(abs(x - m), {NORMAL}) == s*sqrt(2/pi)", {"symbols": MS}),
        (f"E((x - m)^3, {NORMAL}) == 0", {"symbols": MS}),
        ("P(x == 0, x ~ Poisson(rate=a)) == exp(-a)", {"symbols": "a:positive"}),
        ("median(Exponential(rate=a)) == log(2)/a", {"symbols": "a:positive"}),
        ("median(Poisson(rate=3.5)) == 3 and cdf(Geometric(p=1/4), 1) == 7/16", {}),
        ("mode(Lognormal(mu=m, sigma=s)) == exp(m - s^2)", {"symbols": MS}),
        ("mode(Gamma(shape=a, rate=b)) == max(0, (a - 1)/b)", {"symbols": AB}),
        ("mode(InverseWishart(df=v, scale=S)) == S/(v + d + 1)", WISHART),
        ("mean(InverseWishart(df=v, scale=S)) == S/(v - d - 1)", WISHART),
        ("variance(Wishart(df=3, scale=[[2, 1], [1, 4]])) == [[24, 27], [27, 96]]", {}),
        ("covariance(Dirichlet(alpha=[1, 2, 3]))[1, 2] == -2/(36*7)", {}),
        ("mean(NormalGamma(mean=3, kappa=2, shape=5, rate=4)) == (3, 5/4)", {}),
        (
            "entropy(NormalGamma(mean=3, kappa=1, shape=0.001, rate=1))"
            " == log(2*pi)/2 + 0.501 + loggamma(0.001) + 0.499*digamma(0.001)",
            {},
        ),
        ("variance(NormalGamma(mean=3, kappa=2, shape=1.5, rate=4)) == (4, 1.5/16)", {}),
        ("mode(Multinomial(trials=7, p=[0.2, 0.3, 0.5])) == [1, 2, 4]", {}),
        ("kl(Poisson(rate=a), Poisson(rate=b)) == a*log(a/b) + b - a", {"symbols": AB}),
        ("mean(Density(pdf(Poisson(rate=1), k)/2 + pdf(Poisson(rate=1000), k)/2, k in count)) == 500.5", {}),
        ("integral(exp(-x^2) + 1e-9*exp(-1e12*(x - 77)^2), x in real) == sqrt(pi)*(1 + 1e-15)", {}),
        ("integral(sin(x), x = 10..0) == cos(10) - 1 and sum(1/k^2, k = 1..inf) == pi^2/6", {}),
        ("hessian(v'*S*v, v) == 2*S and gradient(logdet(S), S) == inv(S)", {"symbols": "v:vector S:positive_definite"}),
        ("limit((1 + a/t)^t, t -> inf) == exp(a) and limit(sin(a*t)/t, t -> 0) == a", {"symbols": "a:real"}),
        ("Beta(alpha=1, beta=1) == Uniform(low=0, high=1)", {}),
        ("posterior(t) == Pareto(shape=a + n, scale=max(b, max(x)))", {"symbols": AB, "model": UNIFORM}),
        ("posterior(lam) ∝ lam^(a + sum(x) - 1)*exp(-(b + n)*lam)", {"symbols": AB, "model": POISSON}),
        (
            "posterior(mu) == MultivariateNormal(mean=sum(x)/(n + 1)*ones(d), precision=(n + 1)*L)",
            {"symbols": "L:positive_definite n:count", "model": MEANS},
        ),
        ("variance(posterior(lam)) < mean(posterior(lam))/n", {"symbols": AB, "model": POISSON}),
        ("sum(x)*(n - 1)/(n - 1) == sum(x)", {"symbols": "x:real[n]"}),
        ("a + 1/(1/a + 1/b) > a", {"symbols": AB}),
        ("a*b <= 1/4", {"symbols": AB, "assume": "a + b == 1"}),
        ("(a^2 - 1)/(a - 1) == a + 1", {"symbols": "a:real"}),
        ("pi ~= 3.142 and not pi == 3.142", {}),
    ],
)
def test_a_true_formula_holds(holds, fields):
    result = judged(holds, **fields)
    assert result.verdict == "holds", result


@pytest.mark.parametrize(
    ("holds", "fields"),
    [
        ("posterior(lam) == Gamma(shape=(a + sum(x))*(1 + 1e-12), rate=b + n)", {"symbols": AB, "model": POISSON}),
        ("entropy(Normal(mean=m, sd=s)) == log(2*pi*e*s^2)/2 + 1e-25", {"symbols": MS}),
        ("mean(posterior(lam)) == (a + mean(x))/(b + n)", {"symbols": AB, "model": POISSON}),
        ("mean(InverseWishart(df=v, scale=S)) == S/(v - d - 1 + 1e-12*indicator(d == 2))", WISHART),
        ("mean(Wishart(df=v, scale=S)) == v*diag(diag(S))", WISHART),
        ("mode(Gamma(shape=a, rate=b)) == (a - 1)/b", {"symbols": AB}),
        ("a == if(a > 1e5 and b < 1e-4, a + 1e-20, a)", {"symbols": AB}),
        ("a == if(777 < a < 777.001, 0, a)", {"symbols": AB}),
        ("sum(x) == sum(x[i], i = 1..min(n, 57))", {"symbols": "x:real[n]"}),
        ("a*b < 1/4", {"symbols": AB, "assume": "a + b == 1"}),
        ("posterior(t) == Pareto(shape=a + n, scale=b)", {"symbols": AB, "model": UNIFORM}),
        ("Kernel(exp(-x), x in 0..1e6) == Exponential(rate=1)", {}),
        ("Density(2*exp(-x), x in positive) == Exponential(rate=1)", {}),
        ("mean(Density(2*exp(-x), x in positive)) == 1", {}),
        ("Geometric(p=p) == ShiftedGeometric(p=p)", {"symbols": "p:probability"}),
        ("Poisson(rate=1) == Exponential(rate=1)", {}),
        ("mean(StudentT(df=1, loc=0, scale=1)) == 0", {}),
        ("mean(NormalGamma(mean=3, kappa=2, shape=0.5, rate=4)) == (3, 1/8)", {}),
        ("gamma(a) > 0.8857", {"symbols": "a:positive"}),
        ("(a - 3.77)^2 + (b - 0.123)^2 > 1e-6", {"symbols": AB}),
        ("sum(1/x) == sum(x)", {"symbols": "x:binary[n]"}),
        ("log(a*b) == log(a) + log(b)", {"symbols": "a,b:real"}),
        ("a^2 ∝ a in a", {"symbols": AB}),
        ("pi ~= 3.141", {}),
    ],
)
def test_a_subtle_slip_is_refuted(holds, fields):
    result = judged(holds, **fields)
    assert result.verdict == "refuted", result
    assert result.counterexample.left != result.counterexample.right or "<" in holds


@pytest.mark.parametrize(
    ("holds", "fields", "reason"),
    [
        ("a == a", {"symbols": AB, "assume": ["a > 2", "a < 1"]}, "no point"),
        ("E(1/x, x ~ Exponential(rate=1)) > 0", {}, "diverges"),
        ("mean(Lomax(shape=1, scale=1)) == inf", {}, "diverges"),
        ("mean(Lomax(shape=a, scale=b)) == b/(a - 1)", {"symbols": AB, "assume": "a >= 1"}, "diverges"),
        ("Kernel(1/x, x in positive) == Kernel(2/x, x in positive)", {}, "diverges"),
        ("sum((-1)^k/k, k = 1..inf) == -log(2)", {}, "too long"),
        ("mean(Gamma(shape=-a, rate=b)) == -a/b", {"symbols": AB}, "shape must be"),
        ("sqrt(2)^2 < 2", {}, "every digit"),
    ],
)
def test_what_cannot_be_vouched_for_is_undecided(holds, fields, reason):
    result = judged(holds, **fields)
    assert (result.verdict, reason in result.reason) == ("undecided", True), result
    assert re.search(r"\. [A-Z][a-z]+ ", result.reason), "it should say what to try next"


def test_a_counterexample_is_round_and_its_values_are_those_of_the_two_sides():
    found = judged("mean(Gamma(shape=a, rate=b)) == a*b", AB).counterexample
    a, b = (int(found.inputs[name]) for name in "ab")
    assert (float(found.left), Fraction(found.right), found.basis) == (pytest.approx(a / b), a * b, "converged")
    assert judged("(a + b)^2 == a^2 + b^2", AB).counterexample.basis == "proved"


@pytest.mark.parametrize(
    ("holds", "fields", "region", "repair"),
    [
        ("mean(Gamma(shape=a, rate=b)) == a*b", {}, "only when b = 1", "a/b for a*b"),
        ("posterior(lam) == Gamma(shape=a + sum(x), scale=b + n)", {"model": POISSON}, "", "rate for scale"),
        ("posterior(lam) == Gamma(shape=c, rate=b + n)", {"model": POISSON, "let": "c = a + sum(x)/2"}, "", " in c"),
        ("mode(Beta(alpha=a, beta=b)) == (a - 1)/(a + b - 2)", {}, "only when a > 1 and b > 1", None),
    ],
)
def test_regions_and_repairs(holds, fields, region, repair):
    result = judged(holds, AB, repair=True, **fields)
    assert result.region == region
    assert result.repair.edit.endswith(repair) if repair else result.repair is None


def test_no_closed_form_or_pair_of_the_catalogue_is_used(monkeypatch):
    for subject in catalogue.subjects().values():
        for method in ("expectation", "var", "cov", "mode", "entropy", "kl", "cdf", "quantile", "posterior"):
            monkeypatch.setattr(subject, method, None, raising=False)
    holds = "mean(posterior(lam)) == 3 and variance(predictive(x)) == 4.5 and mode(posterior(lam)) == 2.5"
    assert judged(holds, model=POISSON, let={"a": 2, "b": 1, "x": [4]}).verdict == "holds"


@pytest.mark.parametrize(
    ("holds", "fields"),
    [
        ("log_evidence == log(5/64)", {"model": POISSON, "let": {"a": 2, "b": 1, "x": [4]}}),
        ("variance(Lognormal(mu=1, sigma=0.5)) == (exp(0.25) - 1)*exp(2.25)", {}),
        ("entropy(StudentT(df=1, loc=3, scale=2)) == log(8*pi)", {}),
        ("cdf(Beta(alpha=0.5, beta=0.5), 1/4) == 1/3", {}),
        ("variance(BetaBinomial(trials=100, alpha=1, beta=1)) == 850", {}),
    ],
)
def test_quadrature_agrees_with_the_standard_integrals(holds, fields, monkeypatch):
    assert judged(holds, **fields).verdict == "holds"
    monkeypatch.setattr(search, "applied", lambda rule: None)
    assert judged(holds, **fields).verdict == "holds"


def test_a_shape_that_is_nearly_standard_is_not_fitted():
    model = ["mu ~ Normal(mean=0, sd=1)", "y ~ Normal(mean=mu + 1e-20*mu^3, sd=1)"]
    assert (
        judged("log_evidence == logpdf(Normal(mean=0, variance=2), 1)", model=model, let="y = 1").verdict == "refuted"
    )
