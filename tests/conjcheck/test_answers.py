"""Inputs at the edge of what `evaluate` takes: each is answered rightly, or refused with its cause."""

import numpy as np
import pytest

from conjcheck import evaluate
from conjref import InputError, theory

VARYING = {"prior": "flat", "data": [1, 4], "trials": [2, 5]}


@pytest.mark.parametrize("family, known", [("categorical", {}), ("multinomial", {"trials": 3})])
@pytest.mark.parametrize("quantity", ["cov_stats", "third_cumulant", "fourth_cumulant"])
def test_a_huge_result_is_refused(family, known, quantity):
    with pytest.raises(InputError, match="past the limit of 1,000,000"):
        evaluate(f"{family}.{quantity}", params={"p": ["1/2000"] * 2000, **known})


def test_cumulants_exist_where_a_class_is_impossible():
    assert evaluate("categorical.cov_stats", params={"p": [0.25, 0.75, 0]}).floats() == [
        [3 / 16, -3 / 16],
        [-3 / 16, 3 / 16],
    ]


def test_a_named_prior_takes_the_number_of_classes():
    with pytest.raises(InputError, match=r"prior\.name=flat prior\.k=3"):
        evaluate("categorical-dirichlet.posterior", prior="jeffreys", data=[0, 2, 2])
    value = evaluate("categorical-dirichlet.posterior", prior={"name": "jeffreys", "k": "4"}, data=[0, 2, 2])
    assert value.floats() == {"alpha": [1.5, 0.5, 2.5, 0.5]}
    chain = evaluate(
        "markov_chain-dirichlet_rows.posterior", prior={"name": "flat", "k": 2}, known={"state": 0}, data=[1]
    )
    assert chain.floats() == {"alpha": [[1, 2], [1, 1]]}


@pytest.mark.parametrize(
    "sizes, cause", [({"k": 2.5}, "whole number"), ({"k": 10**9}, "to 10000"), ({"d": 3}, "unknown dimension")]
)
def test_a_bad_number_of_classes_is_refused(sizes, cause):
    with pytest.raises(InputError, match=cause):
        evaluate("categorical-dirichlet.posterior", prior={"name": "flat", **sizes}, data=[0])


def test_the_next_observation_does_not_borrow_the_trials_of_the_first():
    assert evaluate("binomial-beta.posterior", **VARYING).floats() == {"alpha": 6, "beta": 3}
    with pytest.raises(InputError, match=r"give known\.trials too"):
        evaluate("binomial-beta.predictive", **VARYING)
    with pytest.raises(InputError, match=r"give known\.trials too"):
        theory.explain("binomial-beta", **VARYING)
    assert theory.explain("binomial-beta", known={"trials": 9}, **VARYING).predictive.floats()["trials"] == 9
    with pytest.raises(InputError, match=r"as trials=\["):
        evaluate("binomial-beta.posterior", prior="flat", data=[1, 4], known={"trials": [2, 5]})


@pytest.mark.parametrize("prior", ["normal_gamma", "normal_inverse_gamma"])
def test_equal_logarithms_leave_an_improper_prior_improper(prior):
    with pytest.raises(InputError, match="improper posterior"):
        evaluate(f"lognormal-{prior}.posterior", prior="jeffreys", data=[2, 2, 2])


def test_a_large_inverse_is_proved_and_keeps_its_exact_zeros():
    d = 30
    walk = np.minimum.outer(np.arange(1, d + 1), np.arange(1, d + 1))  # its inverse is the second difference
    expected = 2 * np.eye(d) - np.eye(d, k=1) - np.eye(d, k=-1)
    expected[-1, -1] = 1
    value = evaluate("multivariate_normal.covariance", params={"mean": [0] * d, "precision": walk})
    assert value.status == "proved" and value.floats() == expected.tolist()
    dense = evaluate("multivariate_normal.covariance", params={"mean": [0] * d, "precision": np.eye(d) + 1})
    assert dense.status == "proved"
    np.testing.assert_allclose(dense.floats(), np.eye(d) - 1 / (d + 1), rtol=1e-15)


def test_a_large_singular_design_is_an_improper_posterior():
    with pytest.raises(InputError, match="improper posterior"):
        evaluate(
            "linear_regression-multivariate_normal_gamma.posterior", prior="flat", data=[1, 2], design=np.ones((2, 30))
        )


def test_verifying_counts_distinct_observations():
    counts = np.arange(20_000)
    assert evaluate("poisson-gamma.posterior", prior="flat", data=counts % 2, verify=True).floats()["shape"] == 10_001
    with pytest.raises(InputError, match="20,000 observations"):
        evaluate("poisson-gamma.posterior", prior="flat", data=counts, verify=True)
    with pytest.raises(InputError, match="over 1,000 numbers"):
        evaluate("dirichlet.mean", params={"alpha": [1] * 1000}, verify=True)


@pytest.mark.parametrize(
    "family, params, size",
    [
        ("multinomial", {"trials": "1e30", "p": [0.5, 0.5]}, 2),
        ("beta", {"alpha": "1e-400", "beta": 1}, 2),
        ("uniform", {"low": 0, "high": "1e400"}, 2),
        ("dirichlet", {"alpha": [1] * 1000}, 10**7),
    ],
)
def test_draws_that_cannot_be_made_are_refused(family, params, size):
    with pytest.raises(InputError, match="past"):
        evaluate(f"{family}.sample", params=params, size=size, seed=1)


def test_symmetric_data_has_an_answer_where_no_ball_can_take_sides():
    value = evaluate("von_mises-von_mises.posterior", prior="flat", known={"concentration": 1}, data=[3, -3])
    assert value.floats() == pytest.approx({"loc": np.pi, "concentration": -2 * np.cos(3)}, rel=1e-15)
    assert evaluate("lognormal-normal_gamma.predictive.cdf", prior="jeffreys", data=[2, 8], x=4).text() == "0.5"


def test_a_compound_point_must_be_a_tuple():
    with pytest.raises(InputError, match="must be a tuple"):
        evaluate("normal_gamma.logpdf", params={"mean": 0, "kappa": 1, "shape": 1, "rate": 1}, x=np.array(1.0))


def test_an_empty_result_is_not_confirmed():
    one = [[1]]
    known = {"transition": one, "process_covariance": one, "emission": one, "noise_covariance": one}
    with pytest.raises(InputError, match="nothing to confirm"):
        evaluate("linear_gaussian.filter", prior={"mean": [0], "covariance": one}, known=known, verify=True)


@pytest.mark.parametrize(
    ("operation", "inputs", "expected"),
    [
        ("binomial.quantile", {"params": {"trials": 3, "p": 0}, "q": 1}, 0),
        ("categorical.quantile", {"params": {"p": [0, 0.5, 0.5]}, "q": 0}, 1),
        ("beta.hdi", {"params": {"alpha": 2, "beta": 4}, "mass": 1}, [0, 1]),
        ("exponential.hdi", {"params": {"rate": 1}, "mass": 1}, [0, np.inf]),
    ],
)
def test_the_ends_of_the_mass_are_confirmed(operation, inputs, expected):
    assert evaluate(operation, digits=10, verify=True, **inputs).floats() == expected
