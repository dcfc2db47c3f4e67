import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from conjcheck.cases.judge import judge, judge_refusal
from conjcheck.cases.live import live_case
from conjcheck.cases.ranges import range_of
from conjref.operations import operation

GAMMA = {"shape": 2.5, "rate": 1.5}
UPDATE = {"prior": GAMMA, "data": [3, 4, 1]}


def case(name, kind="stress", **inputs):
    return live_case(operation(name), inputs, kind)


def test_a_mapping_passes_under_any_complete_naming():
    update = case("poisson-gamma.posterior", "benign", **UPDATE)
    assert judge(update, {"shape": 10.5, "rate": 4.5}).verdict == "pass"
    assert judge(update, {"shape": np.float64(10.5), "scale": np.array([1 / 4.5])}).verdict == "pass"


def test_every_name_that_is_given_must_be_right():
    found = judge(case("poisson-gamma.posterior", "benign", **UPDATE), {"shape": 10.5, "rate": 4.5, "scale": 4.5})
    assert (found.verdict, found.entry, found.got, found.digits) == ("wrong", "scale", 4.5, 0)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ({"shape": 10.5}, "lacks rate or scale"),
        ((10.5, 4.5), "must be a mapping with the names shape, rate|scale"),
        ({"shape": [10.5, 1], "rate": 4.5}, "shape must be a number, got an array of shape (2,)"),
        ({"shape": "10.5", "rate": 4.5}, "must be made of real numbers"),
        (None, "got None"),
    ],
)
def test_a_malformed_result_is_explained(result, message):
    found = judge(case("poisson-gamma.posterior", "benign", **UPDATE), result)
    assert found.malformed and found.verdict == "error" and message in found.message


def test_the_worst_entry_of_a_matrix_is_named():
    covariance = [[2.0, 0.5], [0.5, 3.0]]
    asked = case("multivariate_normal.covariance", "benign", params={"mean": [1.5, 2.5], "covariance": covariance})
    assert judge(asked, np.array([[2.0, 0.5], [-0.5, 3.0]])).entry == "[1][0]"
    assert judge(asked, np.ravel(covariance)).malformed


def test_the_textbook_formula_is_fragile_where_it_cancels_and_a_better_one_passes():
    shape = 1e17
    entropy = case("gamma.entropy", params={"shape": shape, "rate": 1.0})
    found = judge(entropy, shape + special.gammaln(shape) + (1 - shape) * special.digamma(shape))
    assert found.verdict == "fragile" and found.digits < 1 and found.allowed > 14
    assert judge(entropy, math.log(2 * math.pi * math.e * shape) / 2).verdict == "pass"


def test_a_case_that_allows_no_digit_is_not_checked():
    blurred = case("normal.cdf", params={"mean": 2.0**60, "variance": 2.0**16}, x=2.0**60 + 256)
    found = judge(blurred, 0.3)
    assert found.verdict == "pass" and not found.checked


def test_one_minus_the_cdf_is_inaccurate_in_a_far_tail():
    tail = case("gamma.sf", params=GAMMA, x=30.0)
    assert judge(tail, 1 - special.gammainc(2.5, 45.0)).verdict == "inaccurate"
    assert judge(tail, special.gammaincc(2.5, 45.0)).verdict == "pass"


def test_a_density_that_overflows_on_the_way_fails():
    density = case("gamma.pdf", params={"shape": 300.0, "rate": 2.0}, x=150.0)
    assert (judge(density, math.nan).verdict, judge_refusal(density).verdict) == ("wrong", "error")


def test_a_quantile_is_allowed_what_rounding_q_does_and_no_more():
    far = case("beta.quantile", params={"alpha": 75.0, "beta": 66334470.0}, q=0.9999999999997369)
    assert judge(far, 2.3436208029823925e-6 * (1 + 1e-6)).verdict == "pass"
    assert judge(far, 2.3436208029823925e-6 * 1.01).verdict == "inaccurate"


def test_float32_has_its_own_budget():
    mean = case("gamma.mean", params=GAMMA)
    rounded = np.float32(2.5) / np.float32(1.5)
    assert [judge(mean, rounded, dtype).verdict for dtype in ("float32", "float64")] == ["pass", "inaccurate"]
    assert mean.suits("float32") and not case("gamma.mean", params={"shape": 0.1, "rate": 1.5}).suits("float32")


def test_a_declared_tolerance_is_relative():
    mean = case("gamma.mean", "benign", params=GAMMA)
    assert [judge(mean, 2.5 / 1.5 * 1.001, tolerance=t).verdict for t in (1e-4, 1e-2)] == ["wrong", "pass"]


def test_only_a_finite_number_is_unfair_where_a_moment_does_not_exist():
    variance = case("student_t.variance", "benign", params={"df": 1.5, "loc": 0.5, "scale": 2.0})
    assert {judge(variance, result).verdict for result in (math.inf, math.nan)} == {"pass"}
    assert judge_refusal(variance).verdict == "pass"
    assert judge(variance, -12.0).verdict == "wrong"


def test_outside_the_support_a_refusal_is_fair_and_a_density_is_not():
    outside = case("gamma.logpdf", "boundary", params=GAMMA, x=-1.0)
    assert judge(outside, -math.inf).checked
    for fair in (judge_refusal(outside), judge(outside, math.nan)):
        assert fair.verdict == "pass" and not fair.checked
    assert judge(outside, -3.0).verdict == "inaccurate"


def test_at_an_edge_an_open_support_is_fair_and_nan_is_not():
    edge = case("beta.logpdf", "boundary", params={"alpha": 1.0, "beta": 8.0}, x=0.0)
    assert [judge(edge, x).verdict for x in (math.log(8), -math.inf, math.nan, 0.0)] == ["pass"] * 2 + [
        "inaccurate"
    ] * 2
    assert judge(case("gamma.sf", "boundary", params=GAMMA, x=0.0), 0.0).verdict == "inaccurate"


def test_a_refusal_of_empty_data_is_fair_and_of_other_data_is_not():
    assert judge_refusal(case("poisson-gamma.posterior", "boundary", prior=GAMMA, data=[])).verdict == "pass"
    assert judge_refusal(case("poisson-gamma.posterior", "benign", **UPDATE)).verdict == "error"


def test_a_degenerate_parameter_may_be_refused_but_not_answered_with_nan():
    entropy = case("categorical.entropy", "boundary", params={"p": [0.5, 0.5, 0.0]})
    assert [judge_refusal(entropy).verdict, judge(entropy, math.nan).verdict] == ["pass", "inaccurate"]


def test_a_single_class_may_be_refused():
    assert judge_refusal(case("categorical.entropy", params={"p": [1.0]})).verdict == "pass"
    assert judge_refusal(case("dirichlet.mean", params={"alpha": [2.0]})).verdict == "pass"
    assert judge_refusal(case("dirichlet.mean", params={"alpha": [2.0, 3.0]})).verdict == "error"


def test_refusing_an_answer_that_rounds_to_singular_is_fragile():
    def predictive(spread):
        prior = {"mean": [1.5, 2.5], "covariance": [[spread, 0.0], [0.0, 1.0]]}
        return case("multivariate_normal-multivariate_normal.predictive", prior=prior, known=known, data=[])

    known = {"covariance": [[1.0, 0.0], [0.0, 1.0]]}
    verdicts = [judge_refusal(replace(predictive(spread), leeway=None)).verdict for spread in (1e3, 1e18)]
    assert verdicts == ["error", "fragile"]


def test_a_difference_of_logarithms_is_no_worse_than_the_textbook():
    a, b = 9.50123e14, 9.61077e14
    kl = case("poisson.kl", params={"rate": a}, other={"rate": b})
    assert judge(kl, a * (math.log(a) - math.log(b)) - a + b).verdict in ("pass", "fragile")


def test_pivoting_on_a_badly_scaled_matrix_is_allowed_for():
    covariance = np.array([[6000.0, -3000, 700], [-3000, 2000, -300], [700, -300, 1e5]])
    design = np.array([[0.009, -2, 2000], [0.0003, 60000, 4e-5]])
    prior, known = {"mean": [5, 2, 3], "covariance": covariance}, {"variance": 2e5, "regressors": [6, 7, 4]}
    name = "linear_regression-multivariate_normal.posterior.covariance"
    asked = case(name, prior=prior, known=known, data=[9, 8], design=design)
    inverse = np.linalg.inv(np.linalg.inv(covariance) + design.T @ design / 2e5)
    assert judge(asked, inverse).verdict == "pass"
    # The covariance form is standard too, and here it errs by about 1e-6. So that much is only fragile.
    gain = covariance @ design.T @ np.linalg.inv(design @ covariance @ design.T + 2e5 * np.eye(2))
    assert judge(asked, covariance - gain @ design @ covariance).verdict in ("pass", "fragile")
    assert [judge(asked, inverse * (1 + error)).verdict for error in (1e-6, 1e-2)] == ["fragile", "wrong"]


def test_angles_are_compared_modulo_a_turn():
    mode = case("von_mises.mode", "benign", params={"loc": -1.25, "concentration": 3.5})
    assert [judge(mode, -1.25 + turn).verdict for turn in (math.tau, math.pi)] == ["pass", "wrong"]


def test_what_has_no_one_right_answer_is_not_asked():
    assert case("gamma.pdf", params={"shape": 0.5, "rate": 1.0}, x=0.0) is None
    assert case("beta.mode", params={"alpha": 1.0, "beta": 1.0}) is None
    assert not judge(case("binomial.quantile", params={"trials": 3, "p": 0.5}, q=0.5), 2).checked
    assert not judge(case("poisson.mode", params={"rate": 3 + 2.0**-51}), 2).checked
    assert judge(case("binomial.quantile", params={"trials": 3, "p": 0.5}, q=0.45), 2).verdict == "wrong"
    assert judge(case("poisson.mode", params={"rate": 3.25}), 2).verdict == "wrong"


def test_the_condition_number_is_taken_input_by_input():
    # The mean is shape / rate: nudging both together would not move it.
    assert case("gamma.mean", params={"shape": 8.0, "rate": 2.0}).budget("float64").cond == pytest.approx(12, rel=0.1)


@pytest.mark.parametrize(("beta", "verdict"), [(28.0, "wrong"), (90.0, "fragile")])
def test_zero_for_a_chance_is_wrong_only_down_to_the_least_everyday_tail(beta, verdict):
    # Beta(1, b) exceeds Beta(a, 1) with the chance a! b! / (a + b)!.
    asked = case("beta.probability_greater", params={"alpha": 1.0, "beta": beta}, other={"alpha": 12.0, "beta": 1.0})
    assert asked.expected == pytest.approx(1 / math.comb(int(beta) + 12, 12))
    assert judge(asked, 0.0).verdict == verdict


def test_a_distribution_with_one_point_is_an_edge():
    ranges = [
        range_of(operation("discrete_uniform.variance"), case("discrete_uniform.variance", params=params))
        for params in ({"low": 27, "high": 27}, {"low": 27, "high": 28})
    ]
    assert ranges == ["edge", "everyday"]


def test_an_exact_zero_is_judged_by_its_budget_alone():
    asked = case("hypergeometric.logcdf", params={"population": 6, "successes": 2, "draws": 4}, x=2)
    verdicts = [judge(asked, got).verdict for got in (-4.4e-16, -1e-6)]
    assert verdicts[0] in ("pass", "fragile") and verdicts[1] == "wrong"


def test_an_end_of_a_shortest_interval_next_to_zero_needs_few_digits():
    asked = case("gamma.hdi", params={"shape": 1.0625, "rate": 0.5}, mass=0.625)
    low, high = asked.expected
    assert low < 1e-6 and judge(asked, [low * 1.002, high]).verdict == "fragile"
    assert judge(asked, [low, high * 1.002]).verdict == "wrong"
