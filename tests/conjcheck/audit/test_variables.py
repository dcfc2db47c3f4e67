"""Random variables and named models, as authors write them."""

import pytest

from conjcheck.audit.search import decide
from tests.conjcheck.audit.helpers import POISSON, judged

GAMMAS = ["X ~ Gamma(shape=a, rate=b)", "Y ~ Gamma(shape=2, rate=b)"]
NORMALS = ["X ~ Normal(mean=0, variance=a)", "Y ~ Normal(mean=X, variance=b)"]
COUNTS = ["X ~ Poisson(rate=a)", "Y ~ Poisson(rate=b)"]
COMPOUND = ["(M, L) ~ NormalGamma(mean=1, kappa=2, shape=a, rate=b)"]
COINS = {"m1": ["p ~ Beta(alpha=a, beta=b)", "x[i] ~ Bernoulli(p=p)"], "m0": ["x[i] ~ Bernoulli(p=1/2)"]}
RIVALS = {name: [f"mu ~ Normal(mean=0, variance={v})", "y ~ Normal(mean=mu, sd=1)"] for name, v in ("Aa", "Bb")}


@pytest.fixture(autouse=True)
def _few_points(monkeypatch):
    monkeypatch.setattr(decide, "_MORE_POINTS", ())


@pytest.mark.parametrize(
    ("model", "true", "false"),
    [
        (GAMMAS, "mean(X) == a/b and Var[X] == a/b^2", "mean(X^2) == mean(X)^2"),
        (GAMMAS, "skewness(X) == 2/sqrt(a) and kurtosis(X) == 6/a", "kurtosis(X) == 3 + 6/a"),
        (GAMMAS, "mgf(X, -1) == (b/(b + 1))^a", "mgf(X, -1) == (b/(b + 1))^(a + 1)"),
        (GAMMAS, "b X ~ Gamma(shape=a, rate=1)", "b X ~ Gamma(shape=a, rate=b^2)"),
        (GAMMAS, "X/(X + Y) ~ Beta(alpha=a, beta=2)", "X/(X + Y) ~ Beta(alpha=2, beta=a)"),
        (NORMALS, "Cov(X, Y) == a and E[X | Y] == a Y/(a + b)", "E[X | Y] == Y"),
        (NORMALS, "Y ~ Normal(mean=0, variance=a + b)", "Y ~ Normal(mean=0, variance=b)"),
        (NORMALS, "E[X | X + Y = 1] == 2 a/(4 a + b)", "E[X | X + Y = 1] == 1/2"),
        (NORMALS, "P(X > 0, Y > X) == 1/4", "P(X > 0 | Y > 0) == 1/2"),
        (COUNTS, "X + Y ~ Poisson(rate=a + b)", "2 X ~ Poisson(rate=2 a)"),
        (COUNTS, "X | X + Y = 3 ~ Binomial(trials=3, p=a/(a + b))", "X | X + Y = 3 ~ Poisson(rate=a)"),
        (COMPOUND, "M | L ~ Normal(mean=1, precision=2 L)", "M ~ Normal(mean=1, precision=2 a/b)"),
        (POISSON, "E[lam | x] == (a + n mean(x))/(b + n)", "E[lam] == (a + n mean(x))/(b + n)"),
        (["x[i] ~ Normal(mean=a, variance=b)"], "Var(mean(x)) == b/n", "E[mean((x - mean(x))^2)] == b"),
        (
            COINS,
            "log_evidence(m1) - log_evidence(m0) == log(2^n beta(a + sum(x), b + n - sum(x))/beta(a, b))",
            "log_evidence(m1) - log_evidence(m0) == log(2^n beta(a + sum(x), b + n - sum(x)))",
        ),
        (RIVALS, "mean(posterior(mu | A)) == a y/(a + 1) and Var(mu | B) == b", "Var(mu | B) == a"),
    ],
)
def test_a_theorem_holds_and_its_slip_is_refuted(model, true, false):
    assert (result := judged(true, "a,b:positive", model=model)).verdict == "holds", result
    assert (result := judged(false, "a,b:positive", model=model)).verdict == "refuted", result


@pytest.mark.parametrize("holds", ["log_evidence == 0", "E[mu] == 0", "E[y] == 0", "posterior(mu) == prior(mu | A)"])
def test_among_several_models_one_must_be_named(holds):
    assert "model" in judged(holds, "a,b:positive", model=RIVALS).error.message


def test_the_parameter_of_a_distribution_with_an_infinite_bound_may_be_unknown():
    model = ["r ~ Exponential(rate=1)", "y ~ TruncatedPoisson(rate=r, low=1, high=inf)"]
    assert judged("posterior(r) == Gamma(shape=1 + y, rate=2)", model=model).verdict == "refuted"


def test_the_covariance_of_a_matrix_is_that_of_its_columns_stacked():
    given = ["U = [[2, 1], [1, 3]]", "V = [[1, 0], [0, 5]]"]
    law = "MatrixNormal(mean=0*U, row_covariance=U, column_covariance=V)"
    assert judged(f"covariance({law}) == kron(V, U)", let=given).verdict == "holds"


def test_no_interval_has_a_negative_mass():
    assert judged("interval(Uniform(low=0, high=1), -0.5) == [0.75, 0.25]").verdict == "refuted"
