"""What the gate asks of a gradient, and of a function that takes a logit."""

import json

import numpy as np
import pytest
from scipy.special import digamma, expit, log_expit, log_ndtr, ndtr

import conjcheck
from conjcheck.cases.live import live_case
from conjcheck.fixtures.export import export_fixtures
from conjcheck.fixtures.generate import generate_fixtures
from conjref.operations import operation


def result_of(name, function, sweep=0, **options):
    adapter = conjcheck.Adapter("library")
    adapter.implements(name, **options)(function)
    return conjcheck.run(adapter, examples=0, sweep=sweep, isolate=False).operations[name]


def gamma(params, x):
    a, b = params.shape, params.rate
    return {"shape": np.log(x) + np.log(b) - digamma(a), "rate": a / b - x, "x": (a - 1) / x - b}


def changed(**changes):
    """The Gamma's gradient with entries replaced by functions of it, or left out."""

    def function(params, x):
        right = gamma(params, x)
        found = right | {name: change and change(right, params) for name, change in changes.items()}
        return {name: value for name, value in found.items() if value is not None}

    return function


@pytest.mark.parametrize(
    "changes", [{}, {"x": None}, {"rate": None, "scale": lambda right, params: -right["rate"] * params.rate**2}]
)
def test_any_complete_naming_passes_with_or_without_x(changes):
    assert result_of("gamma.logpdf.gradient", changed(**changes), 32).verdict in ("pass", "fragile")


@pytest.mark.parametrize(
    ("changes", "looks_like"),
    [
        ({"x": lambda right, params: -right["x"]}, "x has the wrong sign"),
        ({"shape": lambda right, params: 0.0}, "no derivative reaches shape"),
        ({"rate": None, "scale": lambda right, params: right["rate"]}, "in rate is given as that in scale"),
        ({"rate": lambda right, params: right["rate"] * params.rate}, "is in log(rate)"),
        ({"rate": lambda right, params: right["rate"] - params.shape / params.rate}, "not differentiated in rate"),
    ],
)
def test_a_wrong_entry_fails_and_is_named(changes, looks_like):
    result = result_of("gamma.logpdf.gradient", changed(**changes))
    assert result.verdict == "wrong" and looks_like in result.looks_like


def test_an_incomplete_naming_is_an_error():
    result = result_of("gamma.logpdf.gradient", changed(rate=None))
    assert result.verdict == "error" and "lacks rate or scale" in result.failures[0].message


def test_a_term_that_is_lost_at_a_parameter_of_one_fails():
    lost = changed(
        shape=lambda right, params: np.log(params.rate) - digamma(1) if params.shape == 1 else right["shape"]
    )
    assert result_of("gamma.logpdf.gradient", lost).verdict == "wrong"


def test_an_error_of_one_part_in_a_million_fails():
    sloppy = changed(shape=lambda right, params: right["shape"] * (1 + 1e-6))
    assert result_of("gamma.logpdf.gradient", sloppy).verdict == "wrong"


@pytest.mark.parametrize(("below", "verdict"), [(0.0, "pass"), (np.nan, "inaccurate")])
def test_below_the_support_a_cdf_has_a_gradient_of_zero(below, verdict):
    def function(params, x):
        return {"rate": x * np.exp(-params.rate * x) if x > 0 else below}

    assert result_of("exponential.cdf.gradient", function).verdict == verdict


@pytest.mark.parametrize(("off_diagonal", "verdict"), [((2, 0), "pass"), ((1, 1), "pass"), ((2, 2), "wrong")])
def test_a_matrix_is_compared_after_symmetrising(off_diagonal, verdict):
    def function(params):
        half = params.precision / 2
        lower, upper = np.tril(half, -1) * off_diagonal[0], np.triu(half, 1) * off_diagonal[1]
        return {"mean": params.mean * 0, "covariance": np.diag(half.diagonal()) + lower + upper}

    assert result_of("multivariate_normal.entropy.gradient", function).verdict == verdict


@pytest.mark.parametrize(("factor", "verdict"), [(1, "pass"), (2, "wrong")])
def test_a_probability_vector_is_compared_after_centring(factor, verdict):
    def function(params):
        return {"p": -factor * np.log(params.p) - 1}

    assert result_of("categorical.entropy.gradient", function).verdict == verdict


@pytest.mark.parametrize(("combine", "verdict"), [(np.asarray, "pass"), (np.sum, "pass"), (np.mean, "wrong")])
def test_a_batch_gives_each_derivative_or_their_sum(combine, verdict):
    def function(params, x):
        return {"rate": combine(1 / params.rate - x), "x": np.zeros_like(x) - params.rate}

    assert result_of("exponential.logpdf.gradient", function, broadcasts=True).verdict == verdict


@pytest.mark.parametrize(
    ("log_sigmoid", "fails"),
    [(log_expit, False), (lambda t: np.log(expit(t)), True), (lambda t: -np.log1p(np.exp(-t)), True)],
)
def test_a_function_of_the_logit_is_asked_past_where_exp_overflows(log_sigmoid, fails):
    def function(params, x):
        with np.errstate(all="ignore"):
            return log_sigmoid(params.logit * (2 * x - 1)) if x in (0, 1) else -np.inf

    result = result_of("bernoulli.logpdf", function, 32, accepts={"params.logit": {}})
    assert (result.verdict not in ("pass", "fragile")) == fails


def test_no_logit_is_sent_outside_what_is_accepted():
    seen = []
    accepts = {"params.logit": {"min": -35, "max": 35}}
    result_of("bernoulli.mean", lambda params: seen.append(params.logit) or expit(params.logit), 32, accepts=accepts)
    assert 30 <= max(map(abs, seen)) <= 35


@pytest.mark.parametrize(("slip", "verdict"), [(0, "pass"), (1e-4, "wrong")])
def test_a_result_may_give_the_logit_which_no_fixture_stores(slip, verdict):
    def function(prior, data):
        return {"logit": np.log((prior.alpha + data.sum()) / (prior.beta + (len(data) - data.sum()))) + slip}

    assert result_of("bernoulli-beta.predictive", function).verdict == verdict


@pytest.mark.parametrize(("careful", "fails"), [(True, False), (False, True)])
def test_a_truncated_normal_is_asked_far_in_its_tail(careful, fails):
    def function(params):
        low, high = ((end - params.mean) / params.sd for end in (params.low, params.high))
        with np.errstate(all="ignore"):
            if careful:
                side = -1 if low > 0 else 1
                inner, outer = sorted((log_ndtr(side * low), log_ndtr(side * high)), reverse=True)
                log_mass = inner + np.log(-np.expm1(outer - inner))
            else:
                log_mass = np.log(ndtr(high) - ndtr(low))
            heights = np.exp(-np.square([low, high]) / 2 - log_mass) / np.sqrt(2 * np.pi)
        return params.mean + params.sd * (heights[0] - heights[1])

    assert (result_of("truncated_normal.mean", function, 32).verdict not in ("pass", "fragile")) == fails


def test_a_gradient_is_exported_under_one_naming(tmp_path):
    name = "bernoulli.logpdf.gradient"
    generate_fixtures(tmp_path / "set", [name])
    assert not conjcheck.check_fixtures(tmp_path / "set").differing
    export_fixtures(tmp_path / "out", names=["logit"], directory=tmp_path / "set")
    cases = json.loads((tmp_path / "out" / f"{name}.json").read_text())["cases"]
    cases = [case for case in cases if "logit" in case["inputs"]["params"]]
    assert len(cases) > 16
    for case in cases:
        by_hand = case["inputs"]["x"] - expit(case["inputs"]["params"]["logit"])
        assert case["expected"] == {"logit": pytest.approx(by_hand, abs=1e-15)}


def test_a_point_with_no_positive_share_has_no_case():
    """Rounding a failure's inputs can give such a point."""
    inputs = {"params": {"alpha": [2.0, 3.0]}, "x": [0.0, 0.0]}
    assert live_case(operation("dirichlet.logpdf.gradient"), inputs) is None
