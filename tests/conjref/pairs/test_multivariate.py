"""Pairs on vectors, matrices and compound priors: named priors, awkward designs, and long or empty series."""

import numpy as np
import pytest
from scipy import stats

from conjref import evaluate
from conjref.errors import InputError
from conjref.evaluation import answer
from conjref.operations import operation
from conjref.reading import read_inputs

KAPPA = np.array([[2.0, 0.5, -0.25], [0.5, 1.5, 0.75], [-0.25, 0.75, 3.0]])
MEAN = np.array([0.5, -1.0, 2.0])
SCALE = np.array([[2.5, 0.75], [0.75, 1.25]])
PRIOR = {"mean": MEAN, "kappa": KAPPA, "shape": 2.5, "rate": 1.75}
REGRESSION = "linear_regression-multivariate_normal_gamma"
AUTOREGRESSION = "autoregression-multivariate_normal_gamma"
DESIGNS = {
    "full rank": [[1, 2, 0.5], [1, -1, 3], [1, 0.25, -2], [1, 4, 1.5], [1, -3, 0.75]],
    "rank one": [[1, 2, 3], [2, 4, 6], [-1, -2, -3], [0.5, 1, 1.5]],
    "more columns than rows": [[1, 2, 0.5], [3, -1, 2]],
    "all zero": [[0, 0, 0]] * 3,
}
Y = np.array([1.5, -2.25, 0.75, 4.0, -1.0])


def ask(name, **inputs):
    """The certified value, on which mpmath and Arb must agree."""
    op = operation(name)
    return answer(op, read_inputs(op, inputs), 20, cross_check=True).floats()


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_regression_evidence_is_the_joint_density_of_the_responses(design):
    design = np.array(design, dtype=float)
    y, n = Y[: len(design)], len(design)
    spread = design @ np.linalg.solve(KAPPA, design.T)
    given = {"design": design, "data": y}
    student = stats.multivariate_t.logpdf(y, design @ MEAN, (np.eye(n) + spread) * 1.75 / 2.5, 5)
    assert ask(f"{REGRESSION}.log_evidence", prior=PRIOR, **given) == pytest.approx(student)
    on_variance = {"mean": MEAN, "kappa": KAPPA, "shape": 2.5, "scale": 1.75}
    name = "linear_regression-multivariate_normal_inverse_gamma.log_evidence"
    assert ask(name, prior=on_variance, **given) == pytest.approx(student)
    name = "linear_regression-multivariate_normal.log_evidence"
    assert ask(name, prior={"mean": MEAN, "precision": KAPPA}, known={"sd": 1.5}, **given) == pytest.approx(
        stats.multivariate_normal.logpdf(y, design @ MEAN, 2.25 * np.eye(n) + spread)
    )


def test_an_ill_conditioned_design_keeps_every_digit():
    design = [[1, t, t * t] for t in range(10**6, 10**6 + 5)]
    y = [3 - 2 * t + 5 * square + noise for (_, t, square), noise in zip(design, [1, -4, 6, -4, 1], strict=True)]
    belief = ask(f"{REGRESSION}.posterior", prior="independence_jeffreys", design=design, data=y)
    # The noise is a fourth difference, so it is orthogonal to every quadratic.
    assert (belief["mean"], belief["shape"], belief["rate"]) == ([3, -2, 5], 1, 35)


def test_regression_on_a_constant_is_the_multivariate_normal_pair():
    data = [[1.5, 2], [-1, 0.25], [3, 1]]
    shared = {"df": 3.5, "scale": SCALE}
    regression = {
        "prior": {"mean": [[0.5, 1]], "kappa": [[2.5]], **shared},
        "design": [[1]] * 3,
        "known": {"regressors": [1]},
    }
    for name in ("predictive", "log_evidence"):
        assert ask(f"multivariate_regression-matrix_normal_inverse_wishart.{name}", data=data, **regression) == ask(
            f"multivariate_normal-normal_inverse_wishart.{name}",
            prior={"mean": [0.5, 1], "kappa": 2.5, **shared},
            data=data,
        )


@pytest.mark.parametrize(("prior", "shape"), [("independence_jeffreys", 2), ("jeffreys", 2.5), ("flat", 3)])
def test_named_priors_for_a_normal(prior, shape):
    belief = ask("normal-normal_gamma.posterior", prior=prior, data=[1, 2, 4, 8, 10])
    assert belief == {"mean": 5, "kappa": 5, "shape": shape, "rate": 30}


@pytest.mark.parametrize("prior", ["normal_gamma", "normal_inverse_gamma", "normal_scaled_inverse_chi2"])
def test_independence_jeffreys_gives_the_classical_t_interval(prior):
    t = ask(f"normal-{prior}.posterior.marginal_mean", prior="independence_jeffreys", data=Y)
    assert t == pytest.approx({"df": 4, "loc": Y.mean(), "scale": stats.sem(Y)})


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("normal-normal_gamma", {"prior": "independence_jeffreys", "data": [2, 2, 2]}),
        ("normal-normal_inverse_gamma", {"prior": "jeffreys", "data": []}),
        ("normal-normal_scaled_inverse_chi2", {"prior": "independence_jeffreys", "data": [2]}),
        ("multivariate_normal-normal_wishart", {"prior": "jeffreys", "data": [[1, 2], [2, 4], [3, 6]]}),
        ("multinomial-dirichlet", {"prior": "haldane", "data": [[1, 0, 2]]}),
        (REGRESSION, {"prior": "flat", "design": DESIGNS["rank one"], "data": Y[:4]}),
    ],
)
def test_an_improper_posterior_is_refused(name, inputs):
    with pytest.raises(InputError, match="improper posterior"):
        ask(f"{name}.posterior", **inputs)


def test_negative_multinomial_takes_a_named_prior_one_wider_than_its_data():
    name = "negative_multinomial-dirichlet.posterior"
    assert ask(name, prior="flat", known={"successes": 3}, data=[[1, 0], [2, 5]]) == {"alpha": [7, 4, 6]}


def test_multinomial_observations_may_differ_in_trials():
    prior, data = {"alpha": [1, 2, 3]}, [[1, 0, 2], [4, 4, 0]]
    assert ask("multinomial-dirichlet.posterior", prior=prior, data=data) == {"alpha": [6, 6, 5]}
    with pytest.raises(InputError, match=r"needs known\.trials"):
        ask("multinomial-dirichlet.predictive", prior=prior, data=data)


def test_markov_chain_counts_steps_from_its_known_state():
    given = {"prior": {"alpha": [[1, 1], [1, 1]]}, "known": {"state": 1}}
    name = "markov_chain-dirichlet_rows"
    assert ask(f"{name}.posterior", data=[1, 0, 0, 1, 0], **given) == {"alpha": [[2, 2], [3, 2]]}
    assert ask(f"{name}.predictive", data=[1, 0, 0, 1, 0], **given) == {"p": [0.5, 0.5]}
    assert ask(f"{name}.posterior", data={"block": [1, 0], "repeat": 3}, **given) == {"alpha": [[1, 3], [4, 2]]}
    with pytest.raises(InputError, match="state must be a whole number from 0 to 1"):
        ask(f"{name}.posterior", data=[], prior=given["prior"], known={"state": 2})


def test_autoregression_is_regression_on_an_intercept_and_the_oldest_lag_first():
    lagged = {"design": [[1, 7, 8], [1, 8, 2], [1, 2, 3]], "known": {"regressors": [1, 3, 5]}}
    for name in ("posterior", "predictive", "log_evidence"):
        series = ask(f"{AUTOREGRESSION}.{name}", prior=PRIOR, known={"history": [7, 8]}, data=[2, 3, 5])
        assert series == ask(f"{REGRESSION}.{name}", prior=PRIOR, data=[2, 3, 5], **lagged)


@pytest.mark.parametrize("block", [[2], [2, 3], [2, 3, 5], [t * t % 11 for t in range(70)]])
@pytest.mark.parametrize("repeat", [1, 2, 7])
def test_a_repeated_block_is_the_series_written_out(block, repeat):
    given = {"prior": PRIOR, "known": {"history": [7, 8]}}
    name = f"{AUTOREGRESSION}.predictive"
    assert ask(name, data={"block": block, "repeat": repeat}, **given) == ask(name, data=block * repeat, **given)


def test_a_long_series_has_the_design_of_a_short_one():
    series = np.random.default_rng(0).normal(size=200)
    lagged = np.concatenate([[7, 8], series])
    design = np.column_stack([np.ones(200), lagged[:-2], lagged[1:-1]])
    assert ask(f"{AUTOREGRESSION}.posterior", prior=PRIOR, known={"history": [7, 8]}, data=series) == ask(
        f"{REGRESSION}.posterior", prior=PRIOR, design=design, data=series
    )


def test_autoregression_needs_one_value_of_history_for_each_lag():
    with pytest.raises(InputError, match="intercept and 2 lags"):
        evaluate(f"{AUTOREGRESSION}.posterior", prior=PRIOR, known={"history": [1, 2, 3]}, data=[1])
    spread = {"shape": 2.5, "rate": 1.75}
    assert ask(
        f"{AUTOREGRESSION}.predictive", prior={"mean": [1], "kappa": [[2]], **spread}, known={"history": []}, data=Y
    ) == ask("normal-normal_gamma.predictive", prior={"mean": 1, "kappa": 2, **spread}, data=Y)
