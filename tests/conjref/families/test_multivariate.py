"""Vector, matrix and compound families: what `verify` cannot see, since it takes each density as given."""

import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import stats

import conjref
from conjref import evaluate
from conjref.errors import InputError
from conjref.evaluation import answer
from conjref.operations import operation
from conjref.reading import read_inputs

M, X = [0.5, -1.25], [1.5, 0.75]
S = [[2.5, 0.75], [0.75, 1.25]]
W = [[1.5, -0.5], [-0.5, 3.25]]
K = [[2.0, 0.5, -0.25], [0.5, 1.5, 0.75], [-0.25, 0.75, 3.0]]
B, POINT = [[0.5, 1.5], [-1.0, 0.25], [2.0, -0.75]], [[1.0, 0.5], [0.25, -0.5], [1.5, 0.75]]
ALPHA, P = [1.5, 2.25, 3.5], [0.25, 0.125, 0.625]
ROWS = [[1.5, 2.5], [3.25, 1.75]]
inv = np.linalg.inv
normal = stats.multivariate_normal.logpdf

# Parameters, a point, and the log density there as SciPy's distributions compose it.
MEMBERS = {
    "dirichlet": ({"alpha": ALPHA}, P, stats.dirichlet.logpdf(P, ALPHA)),
    "dirichlet_rows": (
        {"alpha": ROWS},
        [[0.25, 0.75], [0.625, 0.375]],
        stats.beta.logpdf(0.25, *ROWS[0]) + stats.beta.logpdf(0.625, *ROWS[1]),
    ),
    "multinomial": ({"trials": 8, "p": P}, [2, 1, 5], stats.multinomial.logpmf([2, 1, 5], 8, P)),
    "dirichlet_multinomial": (
        {"trials": 7, "alpha": ALPHA},
        [2, 1, 4],
        stats.betabinom.logpmf(2, 7, 1.5, 5.75) + stats.betabinom.logpmf(1, 5, 2.25, 3.5),
    ),
    "negative_multinomial": (
        {"successes": 2.5, "p": P},
        [2, 5],
        stats.nbinom.logpmf(7, 2.5, 0.25) + stats.binom.logpmf(2, 7, 1 / 6),
    ),
    "dirichlet_negative_multinomial": (
        {"successes": 3, "alpha": [9.5, 2.25, 3.5]},
        [2, 5],
        stats.betanbinom.logpmf(7, 3, 9.5, 5.75) + stats.betabinom.logpmf(2, 7, 2.25, 3.5),
    ),
    "multivariate_normal": ({"mean": M, "covariance": S}, X, normal(X, M, S)),
    "multivariate_t": ({"df": 9.5, "loc": M, "shape_matrix": S}, X, stats.multivariate_t.logpdf(X, M, S, 9.5)),
    "wishart": ({"df": 3.5, "scale": S}, W, stats.wishart.logpdf(W, 3.5, S)),
    "inverse_wishart": ({"df": 13.5, "scale": S}, W, stats.invwishart.logpdf(W, 13.5, S)),
    "normal_gamma": (
        {"mean": 0.5, "kappa": 2.5, "shape": 6.5, "rate": 1.75},
        (1.25, 0.75),
        normal(1.25, 0.5, 1 / (2.5 * 0.75)) + stats.gamma.logpdf(0.75, 6.5, scale=1 / 1.75),
    ),
    "normal_inverse_gamma": (
        {"mean": 0.5, "kappa": 2.5, "shape": 6.5, "scale": 1.75},
        (1.25, 0.75),
        normal(1.25, 0.5, 0.75 / 2.5) + stats.invgamma.logpdf(0.75, 6.5, scale=1.75),
    ),
    "normal_scaled_inverse_chi2": (
        {"mean": 0.5, "kappa": 2.5, "df": 13.5, "scale2": 1.75},
        (1.25, 0.75),
        normal(1.25, 0.5, 0.75 / 2.5) + stats.chi2.logpdf(13.5 * 1.75 / 0.75, 13.5) + math.log(13.5 * 1.75 / 0.75**2),
    ),
    "normal_wishart": (
        {"mean": M, "kappa": 2.5, "df": 12.5, "scale": S},
        (X, W),
        normal(X, M, inv(W) / 2.5) + stats.wishart.logpdf(W, 12.5, S),
    ),
    "normal_inverse_wishart": (
        {"mean": M, "kappa": 2.5, "df": 13.5, "scale": S},
        (X, W),
        normal(X, M, np.array(W) / 2.5) + stats.invwishart.logpdf(W, 13.5, S),
    ),
    "multivariate_normal_gamma": (
        {"mean": M, "kappa": S, "shape": 6.5, "rate": 1.75},
        (X, 0.75),
        normal(X, M, inv(S) / 0.75) + stats.gamma.logpdf(0.75, 6.5, scale=1 / 1.75),
    ),
    "multivariate_normal_inverse_gamma": (
        {"mean": M, "inverse_kappa": S, "shape": 6.5, "scale": 1.75},
        (X, 0.75),
        normal(X, M, np.array(S) * 0.75) + stats.invgamma.logpdf(0.75, 6.5, scale=1.75),
    ),
    "matrix_normal_inverse_wishart": (
        {"mean": B, "kappa": K, "df": 13.5, "scale": S},
        (POINT, W),
        stats.matrix_normal.logpdf(POINT, B, inv(K), W) + stats.invwishart.logpdf(W, 13.5, S),
    ),
}
SOLVED = ["dirichlet", "dirichlet_rows", "wishart", "inverse_wishart", *(name for name in MEMBERS if "normal" in name)]
SOLVED.remove("matrix_normal_inverse_wishart")


def ask(name, quantity, params=None, **inputs):
    return evaluate(f"{name}.{quantity}", digits=17, params=params or MEMBERS[name][0], **inputs).floats()


def flat(value):
    if isinstance(value, dict):
        value = list(value.values())
    return [x for entry in value for x in flat(entry)] if isinstance(value, list) else [value]


def spelled(value):
    """Finite entries as "x", for comparing where moments are missing."""
    return " ".join("x" if math.isfinite(entry) else str(entry) for entry in flat(value))


@pytest.mark.parametrize("name", MEMBERS)
def test_density_is_scipys_on_both_arithmetics(name):
    params, x, expected = MEMBERS[name]
    op = operation(f"{name}.logpdf")
    value = answer(op, read_inputs(op, {"params": params, "x": x}), cross_check=True)
    assert value.status == "proved"
    assert float(value) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("name", MEMBERS)
def test_draws_have_the_stated_mean_and_covariance(name):
    size = 40_000
    draws = conjref.sample(f"{name}.sample", params=MEMBERS[name][0], size=size, seed=1)
    draws = np.hstack([part.reshape(size, -1) for part in (draws if isinstance(draws, tuple) else [draws])])
    covariance = np.array(ask(name, "covariance"))
    assert flat(ask(name, "variance")) == pytest.approx(covariance.diagonal())
    centred = draws - flat(ask(name, "mean"))
    assert (abs(centred.mean(axis=0)) < 5 * np.sqrt(covariance.diagonal() / size)).all()
    products = centred[:, :, None] * centred[:, None, :]
    assert (abs(products.mean(axis=0) - covariance) < 5 * products.std(axis=0) / size**0.5).all()


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("dirichlet", {"alpha": [1e-6, 1e-6, 1e-6]}),
        ("multivariate_normal", {"mean": M, "covariance": [[1, 1], [1, "1.00000000000000000001"]]}),
        ("inverse_wishart", {"df": 1.000001, "scale": S}),
        ("normal_wishart", {"mean": M, "kappa": 1e-6, "df": 1.000001, "scale": S}),
        ("normal_inverse_wishart", {"mean": M, "kappa": 1e-6, "df": 1.000001, "scale": S}),
        ("normal_gamma", {"mean": 0, "kappa": 1, "shape": 1e-6, "rate": 1}),
    ],
)
def test_extreme_draws_are_never_nan(name, params):
    draws = conjref.sample(f"{name}.sample", params=params, size=200, seed=1)
    assert not any(np.isnan(part).any() for part in (draws if isinstance(draws, tuple) else [draws]))


@pytest.mark.parametrize(
    ("name", "change", "quantity", "expected"),
    [
        ("multivariate_t", {"df": 1}, "mean", "nan nan"),
        ("multivariate_t", {"df": 2}, "covariance", "inf nan nan inf"),
        ("inverse_wishart", {"df": 3}, "mean", "inf nan nan inf"),
        ("inverse_wishart", {"df": 5}, "variance", "inf inf inf inf"),
        ("inverse_wishart", {"df": 5}, "covariance", "inf nan nan inf nan inf inf nan nan inf inf nan inf nan nan inf"),
        ("inverse_wishart", {"df": 5.25}, "variance", "x x x x"),
        ("normal_gamma", {"shape": 0.5}, "mean", "nan x"),
        ("normal_gamma", {"shape": 1}, "covariance", "inf x x x"),
        ("normal_inverse_gamma", {"shape": 1}, "mean", "x inf"),
        ("normal_inverse_gamma", {"shape": 1.5}, "covariance", "x nan nan inf"),
        ("normal_inverse_gamma", {"shape": 2}, "covariance", "x x x inf"),
        ("normal_wishart", {"df": 2}, "mean", "nan nan x x x x"),
        ("normal_wishart", {"df": 3}, "variance", "inf inf x x x x"),
        ("dirichlet_negative_multinomial", {"alpha": [1, 2, 3]}, "mean", "inf inf"),
        ("dirichlet_negative_multinomial", {"alpha": [2, 2, 3]}, "covariance", "inf inf inf inf"),
        ("wishart", {"df": 2.5}, "mode", "nan nan nan nan"),
        ("normal_gamma", {"shape": 0.5}, "mode", "nan nan"),
        ("normal_wishart", {"df": 2}, "mode", "nan nan nan nan nan nan"),
        ("dirichlet", {"alpha": [1, 1, 1]}, "mode", "nan nan nan"),
        ("dirichlet", {"alpha": [0.5, 2, 3]}, "mode", "nan nan nan"),
    ],
)
def test_what_does_not_exist_is_not_a_number(name, change, quantity, expected):
    assert spelled(ask(name, quantity, MEMBERS[name][0] | change)) == expected


def test_a_mode_on_the_boundary_is_that_boundary():
    assert ask("dirichlet", "mode", {"alpha": [1, 2, 4]}) == [0, 0.25, 0.75]
    assert ask("dirichlet", "mode", {"alpha": [0.5, 1]}) == [0, 1]
    assert ask("wishart", "mode", {"df": 3, "scale": S}) == [[0, 0], [0, 0]]


def masses(trials, classes, factor):
    """Exact relative masses of every vector of counts, where the c-th count in class k multiplies by factor(k, c)."""
    vectors = (x for x in itertools.product(range(trials + 1), repeat=classes) if sum(x) == trials)
    return {x: math.prod(factor(k, c) / c for k in range(classes) for c in range(1, x[k] + 1)) for x in vectors}


def assert_is_the_mode(mode, table):
    highest = max(table.values())
    best = [list(x) for x, mass in table.items() if mass == highest]
    assert mode == best[0] if len(best) == 1 else all(map(math.isnan, mode))


@pytest.mark.parametrize("trials", [0, 1, 4, 7])
@pytest.mark.parametrize("weights", [(1, 1, 1), (1, 2, 5), (2, 2, 3), (1, 3, 14), (3, 3, 1), (9, 4, 6), (2, 1, 1)])
def test_modes_of_counts_are_those_found_by_listing_them(trials, weights):
    p, alpha = [Fraction(w, sum(weights)) for w in weights], [Fraction(w, 2) for w in weights]
    for name, params, factor in [
        ("multinomial", {"p": p}, lambda k, c: p[k]),
        ("dirichlet_multinomial", {"alpha": alpha}, lambda k, c: alpha[k] + c - 1),
    ]:
        assert_is_the_mode(ask(name, "mode", params | {"trials": trials}), masses(trials, 3, factor))


@pytest.mark.parametrize("successes", [Fraction(1, 2), 1, 2, Fraction(7, 2), 6])
@pytest.mark.parametrize("weights", [(1, 1, 1), (2, 3, 5), (4, 9, 1), (3, 8, 7), (6, 1, 2), (2, 5, 6)])
def test_modes_of_failures_are_those_found_by_listing_them(successes, weights):
    p, alpha = [Fraction(w, sum(weights)) for w in weights], [Fraction(w, 2) for w in weights]
    for name, params, overall, factor in [
        ("negative_multinomial", {"p": p}, lambda n: 1, lambda k, c: p[k + 1]),
        (
            "dirichlet_negative_multinomial",
            {"alpha": alpha},
            lambda n: sum(alpha) + successes + n,
            lambda k, c: alpha[k + 1] + c - 1,
        ),
    ]:
        table, scale = {}, Fraction(1)
        for n in range(32):
            table |= {x: mass * scale for x, mass in masses(n, 2, factor).items()}
            scale *= Fraction(successes + n) / overall(n)
        assert_is_the_mode(ask(name, "mode", params | {"successes": successes}), table)


@pytest.mark.parametrize(
    ("name", "params", "x", "expected"),
    [
        ("dirichlet", {"alpha": [1, 2, 1]}, [0, 0.5, 0.5], 3),
        ("dirichlet", {"alpha": [0.5, 2, 1]}, [0, 0.5, 0.5], math.inf),
        ("dirichlet", None, [0.5, 0.5, 0.5], 0),
        ("multinomial", {"trials": 2, "p": [0, 0.5, 0.5]}, [0, 1, 1], 0.5),
        ("multinomial", {"trials": 2, "p": [0, 0.5, 0.5]}, [1, 0, 1], 0),
        ("multinomial", None, [1, 1, 1], 0),
        ("wishart", None, [[1, 2], [2, 1]], 0),
        ("normal_inverse_gamma", None, (0, -1), 0),
    ],
)
def test_density_at_and_past_an_edge(name, params, x, expected):
    assert ask(name, "pdf", params, x=x) == expected


def test_kl_is_infinite_where_the_other_has_no_mass():
    assert ask("multinomial", "kl", other={"trials": 8, "p": [0, 0.5, 0.5]}) == math.inf
    assert ask("multinomial", "kl", other={"trials": 9, "p": P}) == math.inf
    assert ask("multinomial", "kl", {"trials": 0, "p": P}, other={"trials": 0, "p": [0, 0.5, 0.5]}) == 0


@pytest.mark.parametrize(
    ("name", "params"),
    [
        *((name, MEMBERS[name][0]) for name in SOLVED),
        ("dirichlet", {"alpha": [1e-6, 2e-6, 3e-5]}),
        ("dirichlet", {"alpha": [1e15, 3e15, 2e14]}),
        ("dirichlet", {"alpha": [1e-6, 1e15, 2.5, 1e-3]}),
        ("dirichlet", {"alpha": [1e-6, 1e15]}),
        ("wishart", {"df": 1.000001, "scale": S}),
        ("wishart", {"df": 1e15, "scale": S}),
        ("inverse_wishart", {"df": 2 + 2**-40, "scale": K}),
    ],
)
def test_moment_matching_recovers_the_member(name, params):
    moments = evaluate(f"{name}.mean_stats", params=params, digits=80).text()
    matched = evaluate(f"{name}.from_mean_stats", mean_stats=moments, digits=30)
    assert matched.status == "proved"
    if "inverse_kappa" in params:
        params = {"mean": M, "kappa": inv(S).tolist(), "shape": params["shape"], "scale": params["scale"]}
    assert flat(matched.floats()) == pytest.approx(flat(params), rel=1e-14)


@pytest.mark.parametrize(
    ("name", "inputs", "reason"),
    [
        ("dirichlet.from_mean_stats", {"mean_stats": [-0.5, -0.5]}, "less than 1"),
        ("dirichlet.from_mean_stats", {"mean_stats": [-0.5]}, "two classes"),
        ("dirichlet.from_eta", {"eta": [-1, 2]}, "greater than 0"),
        ("wishart.from_mean_stats", {"mean_stats": [0, 1, 0, 0, 1]}, "Jensen"),
        ("wishart.from_mean_stats", {"mean_stats": [-9, 1, 2, 2, 1]}, "positive definite"),
        ("wishart.from_eta", {"eta": [1, -1, 0, -1]}, r"1 \+ d\^2 entries, got 4"),
        ("wishart.from_eta", {"eta": [-1, -1, 0, 0, -1]}, "df must be greater than 1"),
        ("multivariate_normal.from_eta", {"eta": [0, 0, 1, 0, 0, -1]}, "positive definite"),
        ("multivariate_normal.from_mean_stats", {"mean_stats": [2, 3]}, "positive definite"),
        ("normal_gamma.from_eta", {"eta": [1, -1, 0]}, "4 entries"),
        ("normal_gamma.from_eta", {"eta": [1, -1, 4, -1]}, "once the mean is integrated out"),
        ("normal_gamma.from_mean_stats", {"mean_stats": [-1, 1, 2, 4]}, "Cauchy-Schwarz"),
        ("multinomial.from_mean_stats", {"mean_stats": [2, 2], "known": {"trials": 3}}, "at most trials"),
        ("negative_multinomial.from_eta", {"eta": [-0.5, -0.5], "known": {"successes": 3}}, "less than 1"),
        ("negative_multinomial.mean", {"params": {"successes": 2, "p": [0, 1]}}, "chance of success"),
        ("wishart.covariance", {"params": {"df": 50, "scale": np.eye(40)}}, "past the limit"),
        ("dirichlet.covariance", {"params": {"alpha": [1] * 2000}}, "past the limit"),
    ],
)
def test_refusals_give_the_reason(name, inputs, reason):
    with pytest.raises(InputError, match=reason):
        evaluate(name, **inputs)


@pytest.mark.parametrize(
    ("name", "params", "scalar", "same"),
    [
        ("wishart", {"df": 7, "scale": [[3]]}, "gamma", {"shape": 3.5, "scale": 6}),
        ("inverse_wishart", {"df": 7, "scale": [[3]]}, "inverse_gamma", {"shape": 3.5, "scale": 1.5}),
        ("inverse_wishart", {"df": 2, "scale": [[3]]}, "inverse_gamma", {"shape": 1, "scale": 1.5}),
        ("multivariate_t", {"df": 1, "loc": [2], "shape_matrix": [[9]]}, "student_t", {"df": 1, "loc": 2, "scale": 3}),
        (
            "dirichlet_negative_multinomial",
            {"successes": 2.5, "alpha": [2.25, 7.5]},
            "beta_negative_binomial",
            {"successes": 2.5, "alpha": 2.25, "beta": 7.5},
        ),
        (
            "normal_wishart",
            {"mean": [2], "kappa": 3, "df": 7, "inverse_scale": [[5]]},
            "normal_gamma",
            {"mean": 2, "kappa": 3, "shape": 3.5, "rate": 2.5},
        ),
    ],
)
def test_dimension_one_is_the_scalar_family(name, params, scalar, same):
    for quantity in ("mean", "variance", "mode", "entropy"):
        assert flat(ask(name, quantity, params)) == pytest.approx(flat(ask(scalar, quantity, same)), nan_ok=True)


@pytest.mark.parametrize("name", ["multinomial", "dirichlet_multinomial"])
def test_entropy_of_counts_is_the_sum_over_every_outcome(name):
    params = MEMBERS[name][0]
    outcomes = masses(params["trials"], 3, lambda k, c: 1)
    with mpmath.workdps(50):
        logs = [evaluate(f"{name}.logpdf", params=params, x=x).value for x in outcomes]
        entropy = evaluate(f"{name}.entropy", params=params).value
        assert abs(entropy + mpmath.fsum(log * mpmath.exp(log) for log in logs)) < 1e-45


def test_entropy_and_kl_of_failures_are_sums_over_scipys_masses():
    first, second = np.indices((300, 300)).reshape(2, -1)
    total = first + second
    plain = stats.nbinom.logpmf(total, 2.5, 0.25) + stats.binom.logpmf(first, total, 1 / 6)
    other = stats.nbinom.logpmf(total, 4, 0.5) + stats.binom.logpmf(first, total, 0.75)
    mixed = stats.betanbinom.logpmf(total, 3, 9.5, 5.75) + stats.betabinom.logpmf(first, total, 2.25, 3.5)
    assert ask("negative_multinomial", "entropy") == pytest.approx(-np.exp(plain) @ plain, rel=1e-10)
    assert ask("dirichlet_negative_multinomial", "entropy") == pytest.approx(-np.exp(mixed) @ mixed, rel=1e-10)
    kl = ask("negative_multinomial", "kl", other={"successes": 4, "p": [0.5, 0.375, 0.125]})
    assert kl == pytest.approx(np.exp(plain) @ (plain - other), rel=1e-10)
