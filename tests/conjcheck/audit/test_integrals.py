"""Integrals that hide their mass, their jumps or their divergence from any rule that only samples."""

import pytest

from conjref.reduction.rules import wishart
from tests.audit_trial.trial import QUICK_KINDS, judged_pairs
from tests.conjcheck.audit.helpers import judged

PLANE = "x ~ MultivariateNormal(mean=[0, 0], covariance=identity(2))"
SPACE = "x ~ MultivariateNormal(mean=zeros(3), covariance=identity(3))"
NORMAL = "x ~ Normal(mean=0, sd=1)"
WISHART = "W ~ Wishart(df=4, scale=identity(2))"
STANDARD_PLANE = "MultivariateNormal(mean=[0, 0], covariance=identity(2))"


@pytest.mark.parametrize(
    "holds",
    [
        f"P(x[1] < 1, {SPACE}) == normal_cdf(1)",
        f"P(x' x < 3, {PLANE}) == 1 - exp(-3/2)",
        f"P(x[1] < x[2] < x[3], {SPACE}) == 1/6",
        f"E(max(x), {SPACE}) == 3/(2*sqrt(pi))",
        f"E(1/(x' x), {SPACE}) == 1",
        "P(min(x) > 0, x ~ MultivariateT(df=3, loc=zeros(3), shape_matrix=identity(3) + outer(ones(3)))) == 1/4",
        "P(x[1]^2 > 3*x[2]^2, x ~ MultivariateT(df=0.5, loc=[0, 0], shape_matrix=identity(2))) == 1/3",
        "P([1, 1, 2, 2]' x^2 > 5, x ~ MultivariateNormal(mean=zeros(4), covariance=identity(4)))"
        " == 2*exp(-5/4) - exp(-5/2)",
        "P(x[1] > 0.2, x[2] > 0.3, x ~ Dirichlet(alpha=[1, 1, 1])) == 1/4",
        "P(W[1, 1] > 3, W ~ Wishart(df=2, scale=[[1, 0.5], [0.5, 2]])) == exp(-3/2)",
        "variance(InverseWishart(df=9, scale=[[2, 1], [1, 4]]))[1, 1] == 2*2^2/(6^2*4)",
        f"E(exp(-x*trace(W)), x ~ Uniform(low=0, high=1), {WISHART}) == 13/81",
        "P(j > k, j ~ Poisson(rate=1), k ~ Poisson(rate=1)) == (1 - exp(-2)*bessel_i(0, 2))/2",
        f"P(k*x >= 0, k ~ Poisson(rate=1), {NORMAL}) == (1 + exp(-1))/2",
        f"P(max(x, 0) == 0, {NORMAL}) == 1/2",
        "E(floor(x), x ~ Exponential(rate=1)) == 1/(e - 1)",
        "integral(log(sin(x)), x in 0..pi) == -pi*log(2)",
        "integral((exp(-x) - exp(-2*x))/x, x in positive) == log(2)",
        "sum(sum(1/j, j = 1..k)/2^k, k = 1..inf) == 2*log(2)",
        "kl(Normal(mean=0, sd=1), Normal(mean=1e-60, sd=1)) > 0",
        "quantile(Binomial(trials=3, p=1/2), [0, 1/8, 1/8 + 1e-120, 1]) == [0, 0, 1, 3]",
        "hdi(Normal(mean=1, sd=2), 0.9) == 1 + 2*sqrt(2)*erfinv(0.9)*[-1, 1]",
        "interval(Exponential(rate=1), 1/2) == log([4/3, 4]) and isf(Exponential(rate=1), 1e-100) == 100*log(10)",
        "probability_greater(Exponential(rate=1), Exponential(rate=3)) == 3/4",
        "expected_loss(Exponential(rate=1), Exponential(rate=3)) == 1/12",
        "ratio_quantile(Exponential(rate=1), Exponential(rate=3), 1/2) == 3",
        "probability_best(Beta(alpha=1, beta=1), [Beta(alpha=2, beta=1), Beta(alpha=3, beta=1)]) == [1, 2, 3]/6",
        "gammaincinv(1, 1/2) == log(2) and betaincinv(2, 1, 1/4) == 1/2 and upper_gamma(2, 1) == 2/e",
    ],
)
def test_a_true_claim_holds(holds):
    result = judged(holds)
    assert (result.verdict, result.reason) == ("holds", ""), result


@pytest.mark.parametrize(
    "holds",
    [
        f"P(x[1] < 1, {SPACE}) == 5/6",
        f"E(x[1]^6, {SPACE}) == 9",
        "E(x, v ~ InverseGamma(shape=0.8, scale=1), x ~ Uniform(low=-v, high=v)) == 0",
        "E(m, (m, L) ~ NormalWishart(mean=[1, 2], kappa=1, df=1.5, scale=identity(2))) == [1, 2]",
        "E(1/x, x ~ Normal(mean=10, sd=0.1)) ~= 0.10",
        "sum(2^-k + indicator(k == 1e9), k = 1..inf) == 1",
        "integral(indicator(abs(sin(x) - 0.3) < 1e-20), x in 0..1) == 0",
        "kl(Gamma(shape=2, rate=1), Gamma(shape=2 + 1e-60, rate=1)) == 0",
        "limit(1/(1 + 1e-300*t), t -> inf) == 1",
        "Kernel(exp(-x^2/2)*(1 + 1e5*(x - 3)*exp(-1e12*(x - 3)^2)), x in real) == Normal(mean=0, sd=1)",
        "Kernel(2^k/k!*(1 + exp(-100*(k - 20)^2)), k in count) == Poisson(rate=2)",
        f"Kernel(exp(-x' x/2)*indicator(x[1] < 30), x in vector(2)) == {STANDARD_PLANE}",
    ],
)
def test_a_false_claim_is_refuted(holds):
    result = judged(holds)
    assert result.verdict == "refuted", result


@pytest.mark.parametrize(
    ("holds", "reason"),
    [
        (f"E(exp(1e-30*x[1]^2*x[2]^2), {PLANE}) < 2", "not shown to converge"),
        ("argmax(-x' x + 2000*exp(-(x - 30)' (x - 30)), x in vector(2)) == [0, 0]", "only one peak"),
        (f"E(exp(2*k*trace(W)), k ~ Poisson(rate=1), {WISHART}) < 2", "no method"),
        (
            "integral(pdf(Wishart(df=3, scale=identity(2)), W - identity(2)), W in positive_definite(2)) == 1",
            "only some of its values",
        ),
        ("mode(Uniform(low=0, high=1)) == 1/2", "not unique"),
        ("median(Bernoulli(p=1/2)) == 1/2", "not unique"),
        ("derivative(max(x, 0), x = 0) == 0", "kink"),
    ],
)
def test_where_no_method_is_sure_it_is_undecided(holds, reason):
    result = judged(holds)
    assert (result.verdict, reason in result.reason) == ("undecided", True), result


def test_one_quadrature_inside_another_states_its_fewer_digits():
    result = judged("integral(cos(x*y), x in 0..1, y in 0..1) == integral(sin(t)/t, t in 0..1)")
    assert (result.verdict, result.digits) == ("holds", 10), result


def test_monte_carlo_objects_to_a_rule_that_is_wrong(monkeypatch):
    holds = "mean(Wishart(df=5, scale=identity(2)))[1, 1] == 10"
    assert judged(holds).verdict == "refuted"
    right = wishart._Moments._mass
    monkeypatch.setattr(wishart._Moments, "_mass", staticmethod(lambda df, b: 2 * right(df, b)))
    result = judged(holds)
    assert (result.verdict, "Monte Carlo" in result.reason) == ("undecided", True), result


def test_a_sample_of_generated_claims_gets_true_verdicts():
    fates = [(claim, result.verdict, expected) for _, claim, expected, result in judged_pairs(0, len(QUICK_KINDS))]
    assert [fate for fate in fates if fate[1] != fate[2]] == []


@pytest.mark.parametrize(
    "holds",
    [
        "integral(sqrt(x)^2, x in -1..1) == 0",
        "integral(log(x) - log(x), x in -1..1) == 0",
        "integral(sqrt((x - 0.3)^2 - 1e-12)^2, x in 0..1) == 37/300 - 1e-12",
        "integral(sqrt(x*y)^2, x in -1..1, y in 0..1) == 0",
        f"E(exp(2*log(x)), {NORMAL}) == 1",
        "sum(2^(-k)*(k - 1)/(k - 1), k = 0..inf) == 2",
        "argmax(-(sqrt(x)^2 + 1)^2, x in real) == -1",
    ],
)
def test_simplifying_does_not_give_a_function_values_that_it_lacks(holds):
    assert judged(holds).verdict == "refuted"


@pytest.mark.parametrize(
    "holds",
    [
        "integral(sqrt(1 - x^2)^2, x in -1..1) == 4/3",
        "integral(if(x > 0, sqrt(x)^2, 0), x in -1..1) == 1/2",
        "integral(1 + indicator(x > 0)*sqrt(x), x in -1..1) == 8/3",
        "integral(sqrt(x - y)^2, x in 0..1, y in 0..x) == 1/6",
        "integral(x/x, x in -1..1) == 2",
    ],
)
def test_a_function_needs_values_only_where_it_is_used(holds):
    assert judged(holds).verdict == "holds"
