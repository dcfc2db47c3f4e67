"""Worked values, limits and refusals of the structured models, and of the quantities that came with them."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import stats

from conjcheck import evaluate
from conjref import InputError, NotCertified, catalogue
from conjref.arithmetic import recursions
from conjref.verify import verify

TABLE = "conditional_table-dirichlet_rows"
LEVEL = {"transition": [[1]], "process_covariance": [[0]], "emission": [[1]], "noise_covariance": [[1]]}
START = {"mean": [0], "covariance": [[1]]}
TRACK = {
    "prior": {"mean": [1, -2], "covariance": [[4, 1], [1, 3]]},
    "known": {
        "transition": [[1, 0.5], [-0.25, 0.875]],
        "process_covariance": [[0.25, 0.5], [0.5, 1]],
        "emission": [[1, 0.5]],
        "noise_covariance": [[2]],
    },
}
PROCESS = {"mean": 1, "variance": 2, "lengthscale": 3, "noise_variance": 0.5}


def near(value, expected, digits=40):
    with mpmath.workdps(digits + 10):
        return abs(value - mpmath.mpf(expected.numerator) / expected.denominator) < mpmath.mpf(10) ** -digits


def test_the_published_figures_of_the_public_faults():
    varying = evaluate(
        "linear_gaussian.filter", prior=START, known=LEVEL, data=[1, 3], noise_covariances=[[[1]], [[4]]]
    )
    assert near(varying.value["mean"][1][0], Fraction(7, 9))
    one = evaluate("linear_gaussian.log_evidence", prior={"mean": [3], "covariance": [[2]]}, known=LEVEL, data=[5])
    assert float(one) == pytest.approx(-2.134911, abs=1e-6)
    k2 = evaluate(f"{TABLE}.log_evidence", prior={"name": "flat", "r": 16, "k": 4}, data=range(4), rows=[0, 5, 10, 15])
    assert float(k2) == pytest.approx(-5.545, abs=1e-3)


def test_a_long_filter_is_converged_and_right():
    """A fixed level with unit variances: after n observations, the mean is their sum over n + 1."""
    value = evaluate("linear_gaussian.filter", prior=START, known=LEVEL, data={"block": [1, 4, 2], "repeat": 400})
    assert value.status == "converged"
    assert near(value.value["mean"][-1][0], Fraction(2800, 1201))
    assert near(value.value["covariance"][-1][0][0], Fraction(1, 1201))


@pytest.mark.parametrize("variance", [4, "1e100"])
def test_restarts_agree_with_a_proof_even_where_the_update_cancels(monkeypatch, variance):
    inputs = TRACK | {"prior": {"mean": [1, -2], "covariance": [[variance, 0], [0, variance]]}}
    inputs |= {"data": [math.sin(t) for t in range(100)], "digits": 30}
    restarted = evaluate("linear_gaussian.smoother", **inputs)
    monkeypatch.setattr(recursions, "PROVED_STEPS", 100)
    proved = evaluate("linear_gaussian.smoother", **inputs)
    assert (restarted.status, proved.status) == ("converged", "proved")
    assert restarted.text() == proved.text()


@pytest.mark.parametrize("quantity", ["filter", "smoother", "log_evidence"])
def test_a_singular_predicted_covariance_is_no_obstacle(quantity):
    known = TRACK["known"] | {"transition": [[0, 0], [1, 0]], "process_covariance": [[0, 0], [0, 1]]}
    assert evaluate(f"linear_gaussian.{quantity}", **TRACK | {"known": known}, data=[1, 2, 4], verify=True).is_finite


def test_a_missing_step_may_hold_nan():
    given = TRACK | {"observed": [True, False, True]}
    with_nan = evaluate("linear_gaussian.filter", **given, data=[1, math.nan, 4])
    assert with_nan.text() == evaluate("linear_gaussian.filter", **given, data=[1, 99, 4]).text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": [np.eye(2)] * 3}, "transitions has 3 entries; it needs 2"),
        ({"observed": [1, 2, 0]}, "observation 2 must be true or false"),
        ({"data": [[1, 2]] * 3}, r"needs shape \(1,\)"),
        ({"data": [1, math.nan, 4]}, "nan is not a finite number"),
        ({"known": TRACK["known"] | {"process_covariance": [[1, 2], [2, 1]]}}, "positive semidefinite"),
        ({"known": TRACK["known"] | {"process_covariance": [[0, 1], [1, 1]]}}, "positive semidefinite"),
        ({"data": {"block": [1], "repeat": 10**6}}, "limit of 100,000"),
    ],
)
def test_bad_inputs_of_a_filter_are_named(change, message):
    with pytest.raises(InputError, match=message):
        evaluate("linear_gaussian.filter", **TRACK | {"data": [1, 2, 4]} | change)


def test_a_value_too_large_to_confirm_is_refused():
    with pytest.raises(NotCertified, match="more than 120 numbers"):
        evaluate("linear_gaussian.filter", **TRACK, data=list(range(50)), verify=True)


def test_a_process_without_noise_interpolates_and_refuses_a_repeated_input():
    given = {"known": PROCESS | {"noise_variance": 0}, "data": [5, 7], "new_design": [2]}
    assert evaluate("gaussian_process_rbf.predictive", **given, design=[1, 2]).floats() == {
        "mean": [7],
        "covariance": [[0]],
    }
    with pytest.raises(InputError, match="repeated row"):
        evaluate("gaussian_process_rbf.predictive", **given, design=[2, 2])


@pytest.mark.parametrize("name", [name for name in catalogue.structured() if name.startswith("gaussian_process")])
def test_a_slip_in_a_kernel_fails_verification(monkeypatch, name):
    model = catalogue.subject(name)
    right = model.correlation
    monkeypatch.setattr(model, "correlation", lambda self, r: right(self, r + r / 10**20))
    assert {check.identity for check in verify(name, digits=25).disagreements} >= {"predictive", "leave_one_out"}


def test_the_models_are_confirmed_on_mpmath_too():
    assert verify("linear_gaussian", "gaussian_process_matern32", arithmetic="mpmath", digits=15).passed


@pytest.mark.parametrize("quantity", ["posterior", "posterior.covariance", "posterior.entropy", "log_evidence"])
def test_a_rectangular_table_is_confirmed(quantity):
    given = {"prior": {"alpha": [[2, 3], [5, 4], [7, 6]]}, "data": [1, 1, 0], "rows": [2, 2, 0]}
    assert evaluate(f"{TABLE}.{quantity}", **given, digits=15, verify=True).is_finite


def test_a_rectangular_table_has_a_family_but_makes_no_chain():
    alpha = {"alpha": [[2, 3, 5], [1, 1, 2]]}
    assert evaluate("dirichlet_rows.mean", params=alpha).floats() == [[0.2, 0.3, 0.5], [0.25, 0.25, 0.5]]
    assert evaluate("dirichlet_rows.cov_stats", params=alpha).floats()[2][3] == 0
    with pytest.raises(InputError, match="one row for each state"):
        evaluate("markov_chain-dirichlet_rows.posterior", prior=alpha, known={"state": 0}, data=[1])


def test_run_lengths_of_two_successes():
    """Under a flat prior one run of both has evidence 1/3, and two runs 1/4. With hazard 1/5, that is 4/15 to 1/20."""
    value = evaluate("bernoulli-beta.run_lengths", prior="flat", data=[1, 1], hazard="1/5").value
    shares = [Fraction(1, 5), Fraction(4, 5) * Fraction(3, 19), Fraction(4, 5) * Fraction(16, 19)]
    assert all(map(near, value, shares))
    assert evaluate("bernoulli-beta.run_lengths", prior="flat", data=[], hazard=0.5).floats() == [1]
    with pytest.raises(InputError, match="improper"):
        evaluate("bernoulli-beta.run_lengths", prior="haldane", data=[1], hazard=0.5)


def test_a_mixture_is_weighed_by_its_predictives():
    components = [{"alpha": 1, "beta": 3}, {"alpha": 3, "beta": 1}]
    value = evaluate("bernoulli-beta.mixture_posterior", components=components, proportions=["2/3", "1/3"], data=[1])
    assert all(map(near, value.value, [Fraction(2, 5), Fraction(3, 5)]))
    with pytest.raises(InputError, match="components: prior 2: beta is missing"):
        evaluate(
            "bernoulli-beta.mixture_posterior", components=[components[0], {"alpha": 1}], proportions=[1, 0], data=[]
        )


def test_a_conditional_times_a_marginal_is_the_joint_density():
    loc, shape = np.array([1.0, -2, 3, 0.5]), np.array([[4, 1, 0.5, 1], [1, 3, -1, 0], [0.5, -1, 5, 2], [1, 0, 2, 6]])
    x, given, rest = np.array([0.25, 1, 2, -3]), [3, 1], [0, 2]
    params = {"df": 5, "loc": loc, "shape_matrix": shape}
    found = evaluate("multivariate_t.conditional", params=params, indices=given, values=x[given]).floats()
    conditional = stats.multivariate_t(found["loc"], found["shape_matrix"], found["df"]).logpdf(x[rest])
    marginal = stats.multivariate_t(loc[given], shape[np.ix_(given, given)], 5).logpdf(x[given])
    assert conditional + marginal == pytest.approx(stats.multivariate_t(loc, shape, 5).logpdf(x), rel=1e-13)


@pytest.mark.parametrize(("indices", "message"), [([0, 0], "distinct"), ([2], "from 0 to 1"), ([0, 1], "at least one")])
def test_bad_indices_are_named(indices, message):
    with pytest.raises(InputError, match=message):
        evaluate("multivariate_normal.conditional", params=TRACK["prior"], indices=indices, values=[1] * len(indices))
