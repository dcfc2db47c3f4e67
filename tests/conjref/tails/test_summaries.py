"""Log tails, summaries and decisions, against closed forms and mpmath's own routines."""

from fractions import Fraction
from math import comb

import mpmath as mp
import pytest
from scipy import stats

from conjref import InputError, evaluate
from conjref.operations import operations


@pytest.fixture(autouse=True)
def digits():
    with mp.workdps(45):
        yield


def value(name, **inputs):
    return evaluate(name, digits=30, **inputs).value


def beta(a, b):
    return {"alpha": a, "beta": b}


def agree(found, expected):
    return abs(found - expected) <= abs(expected) * mp.mpf(10) ** -28


def test_log_tails_keep_their_digits_at_both_ends():
    normal, tail = {"mean": 0, "sd": 1}, mp.erfc(40 / mp.sqrt(2)) / 2
    assert agree(value("normal.logsf", params=normal, x=40), mp.log(tail))
    assert agree(value("normal.logcdf", params=normal, x=40), -tail)
    assert value("poisson.logcdf", params={"rate": 2}, x=-1) == -mp.inf


def test_the_upper_quantile_reaches_where_one_less_q_does_not():
    assert agree(value("exponential.isf", params={"rate": 2}, q="1e-300"), 150 * mp.log(10))
    assert value("poisson.isf", params={"rate": 3}, q="1e-9") == stats.poisson(3).isf(1e-9)


@pytest.mark.parametrize(
    ("family", "params", "skewness", "kurtosis"),
    [
        ("student_t", {"df": 3.5, "loc": 0, "scale": 1}, "0", "inf"),
        ("student_t", {"df": 2.5, "loc": 0, "scale": 1}, "nan", "inf"),
        ("lomax", {"shape": 2.5, "scale": 1}, "inf", "inf"),
        ("lomax", {"shape": 2, "scale": 1}, "nan", "nan"),
        ("binomial", {"trials": 4, "p": 1}, "nan", "nan"),
        ("exponential", {"rate": 7}, "2", "6"),
    ],
)
def test_moments_that_diverge_or_have_no_spread(family, params, skewness, kurtosis):
    assert [evaluate(f"{family}.{name}", params=params).text() for name in ("skewness", "kurtosis")] == [
        skewness,
        kurtosis,
    ]


def test_the_shortest_interval_has_level_ends_and_its_mass():
    low, high = value("gamma.hdi", params={"shape": 3, "rate": 2}, mass="0.95")
    assert agree(low**2 * mp.exp(-2 * low), high**2 * mp.exp(-2 * high))
    assert agree(mp.gammainc(3, 2 * low, 2 * high, regularized=True), mp.mpf("0.95"))


@pytest.mark.parametrize(("a", "b", "end"), [(1, 3, 0), (3, 1, 1), (0.25, 0.5, 0), (0.5, 0.25, 1)])
def test_without_a_peak_the_shortest_interval_starts_at_an_end(a, b, end):
    ends = value("beta.hdi", params=beta(a, b), mass=0.75)
    assert ends[end] == end and abs(mp.betainc(a, b, *ends, regularized=True) - 0.75) < 1e-25


@pytest.mark.parametrize(("family", "params"), [("beta", beta(0.5, 0.5)), ("uniform", {"low": 1, "high": 2})])
def test_intervals_that_are_equally_short_give_no_answer(family, params):
    assert evaluate(f"{family}.hdi", params=params, mass=0.5).text() == ["nan", "nan"]


@pytest.mark.parametrize(("a", "b"), [(2, 5), (0.5, 0.75), (0.5, 3), (1, 1), (4, 4)])
def test_the_shortest_run_of_counts_is_that_of_a_full_search(a, b):
    masses = stats.betabinom(12, a, b).pmf(range(13))
    for mass in (0.11, 0.33, 0.52, 0.81, 0.97):
        runs = [(j - i, i, j) for i in range(13) for j in range(i, 13) if masses[i : j + 1].sum() >= mass]
        shortest = [[str(i), str(j)] for width, i, j in runs if width == min(runs)[0]]
        found = evaluate("beta_binomial.hdi", params={"trials": 12, **beta(a, b)}, mass=mass).text()
        assert found == (shortest[0] if len(shortest) == 1 else ["nan", "nan"])


def chance_greater(a, b, c, d):
    """Of Beta(a, b) over Beta(c, d), as a finite sum for a whole a."""
    return mp.fsum(mp.beta(c + i, b + d) / ((b + i) * mp.beta(1 + i, b) * mp.beta(c, d)) for i in range(a))


@pytest.mark.parametrize(
    "arms",
    [(3, 5, 4, 4), (2, 2.0**-10, 2.0**-9, 2.0**-8), (101, 10**7 - 99, 102, 10**7 - 100), (20, 10**7, 3000, 10**7)],
    ids=["small", "poles", "ten million trials", "far apart"],
)
def test_two_betas(arms):
    a, b, c, d = arms[0], *map(mp.mpf, arms[1:])
    inputs = {"params": beta(*arms[:2]), "other": beta(*arms[2:])}
    assert agree(value("beta.probability_greater", **inputs), chance_greater(a, b, c, d))
    gain = a / (a + b) * chance_greater(a + 1, b, c, d) - c / (c + d) * chance_greater(a, b, c + 1, d)
    assert agree(value("beta.expected_loss", params=inputs["other"], other=inputs["params"]), gain)


def test_normals_far_from_zero_and_from_each_other():
    first, second = {"mean": 10**9, "sd": 3}, {"mean": 10**9 + 200, "sd": 4}
    tail = mp.ncdf(-40)
    assert agree(value("normal.probability_greater", params=first, other=second), tail)
    assert agree(value("normal.expected_loss", params=second, other=first), 5 * mp.npdf(40) - 200 * tail)


def test_a_chance_that_comes_from_two_distant_places():
    """The difference of two Cauchy variables is one too, and either of them may be the outlier."""
    first, second = {"df": 1, "loc": 0, "scale": 1}, {"df": 1, "loc": 10**6, "scale": 0.25}
    assert agree(
        value("student_t.probability_greater", params=first, other=second), mp.atan(mp.mpf(1.25) / 10**6) / mp.pi
    )


def test_the_best_of_three():
    """The largest of Beta(a, 1) variables is each with a chance in proportion to its a."""
    found = value("beta.probability_best", params=beta(0.5, 1), others=[beta(2, 1), beta(7.5, 1)])
    assert all(agree(chance, mp.mpf(a) / 10) for chance, a in zip(found, (0.5, 2, 7.5), strict=True))


@pytest.mark.parametrize("q", ["1e-20", "0.25", "0.875"])
def test_the_quantile_of_a_ratio(q):
    """The log of a ratio of Beta(2, 1) over Beta(3, 1) is a difference of two exponentials."""
    level = mp.mpf(q)
    expected = mp.sqrt(level * 5 / 3) if level < 0.6 else mp.cbrt(2 / (5 * (1 - level)))
    assert agree(value("beta.ratio_quantile", params=beta(2, 1), other=beta(3, 1), q=q), expected)


def ratio_cdf(b, d, ratio):
    """Of Beta(1, b) over Beta(1, d). Below 1 it is 1 - E[(1 - ratio Y)^b], which is Euler's integral."""
    return 1 - mp.hyp2f1(-b, 1, 1 + d, ratio) if ratio <= 1 else 1 - ratio_cdf(d, b, 1 / ratio)


@pytest.mark.parametrize(
    ("b", "d", "q"),
    [(0.002, 0.003, "0.3"), (0.002, 0.003, "0.03"), (0.05, 0.03, "0.65"), (0.002, 3, "0.01"), (0.5, 0.25, "2/3")],
    ids=["1 to all digits", "below 1", "just above 1", "one pole", "exactly 1"],
)
def test_the_quantile_of_a_ratio_of_arms_with_poles_at_one(b, d, q):
    found = evaluate("beta.ratio_quantile", params=beta(1, b), other=beta(1, d), q=q, digits=20).value
    below, above = (ratio_cdf(mp.mpf(b), mp.mpf(d), found * (1 + side * mp.mpf("1e-20"))) for side in (-1, 1))
    assert below < mp.mpf(q) < above


def test_supports_that_do_not_meet_settle_it():
    low, high = {"low": 0, "high": 1}, {"low": 2, "high": 5}
    assert value("uniform.probability_greater", params=low, other=high) == 0
    assert agree(value("uniform.expected_loss", params=low, other=high), 3)


def test_counts_that_tie_are_not_greater():
    masses = [
        [comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
        for n, p in ((5, Fraction(1, 4)), (3, Fraction(1, 2)))
    ]
    pairs = [(i, j, p * q) for i, p in enumerate(masses[0]) for j, q in enumerate(masses[1])]
    inputs = {"params": {"trials": 5, "p": 0.25}, "other": {"trials": 3, "p": 0.5}}
    assert agree(value("binomial.probability_greater", **inputs), float(sum(p for i, j, p in pairs if i > j)))
    assert agree(value("binomial.expected_loss", **inputs), float(sum((j - i) * p for i, j, p in pairs if j > i)))


def test_counts_too_wide_to_add():
    p, q = mp.mpf(2) ** -20, mp.mpf(2) ** -19
    found = value("geometric.probability_greater", params={"p": 2.0**-20}, other={"p": 2.0**-19})
    assert agree(found, q * (1 - p) / (p + q - p * q))


def test_a_loss_is_infinite_only_if_the_other_mean_is():
    heavy, light = {"shape": 0.5, "scale": 1}, {"shape": 3, "scale": 1}
    assert value("pareto.expected_loss", params=light, other=heavy) == mp.inf
    assert agree(value("pareto.expected_loss", params=heavy, other=light), mp.mpf(1) / 10)


def test_decisions_are_offered_only_where_they_mean_something():
    absent = {"normal.ratio_quantile", "uniform.ratio_quantile", "poisson.probability_best", "dirichlet.expected_loss"}
    absent |= {"truncated_poisson.probability_greater", "truncated_normal.ratio_quantile"}
    assert absent.isdisjoint(operations())
    with pytest.raises(InputError, match="others: must be a list of 1 to 50"):
        evaluate("beta.probability_best", params=beta(1, 2), others=[])
