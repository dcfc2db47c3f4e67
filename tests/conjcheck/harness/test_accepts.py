import json

import numpy as np
import pytest
from scipy import special, stats

from conjcheck import Adapter, InputError, Unsupported, print_summary, write_baseline
from conjcheck.cases.accepts.rules import read_rule
from tests.conjcheck.harness.support import POSTERIOR, adapter_of, posterior, result_of, run

REGRESSION = "linear_regression-multivariate_normal.posterior"
DEEP = {"sweep": 32, "examples": 5}


def spied(operation, function, accepts, **options):
    """The result, with the inputs of every call."""
    calls = []

    def spy(**inputs):
        calls.append(inputs)
        return function(**inputs)

    return result_of(operation, spy, accepts=accepts, **DEEP | options), calls


def ridge(prior, known, design, data, slip=1.0):
    precision = prior.precision[0, 0] * np.eye(design.shape[1]) + design.T @ design * known.precision
    return {"mean": slip * np.linalg.solve(precision, design.T @ data * known.precision), "precision": precision}


@pytest.mark.parametrize(("slip", "status"), [(1.0, "ok"), (1.01, "fails")])
def test_a_function_of_an_isotropic_prior_is_gated(slip, status):
    accepts = {"prior.mean": 0, "prior.precision": "isotropic", "d": {"max": 4}}
    result, calls = spied(REGRESSION, lambda **inputs: ridge(**inputs, slip=slip), accepts)
    assert result.gate == status and result.benign >= 8 and result.swept > 28 and not result.declined
    assert {row.regime for row in result.cases} >= {"benign", "stress", "boundary"} and result.accepts == accepts
    for call in calls:
        precision = call["prior"].precision
        assert not call["prior"].mean.any() and (precision == precision[0, 0] * np.eye(len(precision))).all()
    assert {len(call["prior"].mean) for call in calls} == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("operation", "function", "accepts", "inside"),
    [
        (
            "inverse_wishart.mode",
            lambda params: params.scale / (params.df + len(params.scale) + 1),
            {"params.df": {"min": "d + 1"}, "d": {"min": 4, "max": 5}},
            lambda params: params.df >= len(params.scale) + 1 and len(params.scale) in (4, 5),
        ),
        (
            "negative_binomial.mean",
            lambda params: params.successes * (1 - params.p) / params.p,
            {"params.successes": ["integer", {"max": 50}]},
            lambda params: params.successes % 1 == 0 and params.successes <= 50,
        ),
        (
            "normal.variance",
            lambda params: params.sd**2,
            {"params.sd": "integer", "params.mean": {"min": 3, "max": 4}},
            lambda params: params.sd % 1 == 0 and 3 <= params.mean <= 4,
        ),
        (
            "categorical-dirichlet.posterior",
            lambda prior, known, data: {"alpha": prior.alpha + np.bincount(data, minlength=len(prior.alpha))},
            {"prior.alpha": "equal", "k": 4, "n": {"min": 3, "max": 40}},
            lambda prior, known, data: len(set(prior.alpha)) == 1 and len(prior.alpha) == 4 and 3 <= len(data) <= 40,
        ),
        (
            "gamma.cdf",
            lambda params, x: special.gammainc(params.shape, x),
            {"params.scale": 1, "params.shape": {"max": 1e4}, "x": {"min": 0.5}},
            lambda params, x: params.rate == 1 and params.shape <= 1e4 and x >= 0.5,
        ),
    ],
)
def test_no_call_is_made_outside_even_to_explain_a_failure(operation, function, accepts, inside):
    def wrong(**inputs):
        value = function(**inputs)
        return {name: 1.01 * part for name, part in value.items()} if isinstance(value, dict) else 1.01 * value

    for candidate, gate in ((function, "ok"), (wrong, "fails")):
        result, calls = spied(operation, candidate, accepts)
        assert result.gate == gate and result.swept > 28
        assert all(inside(**call) for call in calls)


def test_it_holds_for_both_distributions_of_a_divergence_and_for_an_object():
    class Gamma:
        def __init__(self, params):
            assert params.shape >= 2
            self.shape, self.rate = params.shape, params.rate

        def kl(self, other):
            raise Unsupported

    adapter = Adapter("trial")
    adapter.distribution("gamma", accepts={"params.shape": {"min": 2}})(Gamma)
    adapter.stateful(
        "poisson-gamma", start=lambda prior: [prior.shape, prior.rate], update=observe, accepts={"n": {"min": 2}}
    )
    adapter.implements("poisson-gamma.posterior.mean")(lambda model: model[0] / model[1])
    assert [result.verdict for result in run(adapter, **DEEP).operations.values()] == ["unsupported", "pass"]


def observe(model, data):
    assert len(data) >= 2
    model[:] = model[0] + data.sum(dtype=float), model[1] + len(data)


@pytest.mark.parametrize(
    ("accepts", "message"),
    [
        ({"prior.shap": 1}, "did you mean 'prior.shape'"),
        ({"prior.shape": "whole"}, "unknown condition"),
        ({"prior.shape": {"minimum": 1}}, "unknown end"),
        ({"prior.shape": {"min": 2, "max": 1}}, "no value is inside"),
        ({"prior.shape": {"min": "d"}}, "has none called d"),
        ({"prior.shape": "isotropic"}, "only a parameter that is a matrix"),
        ({"prior.shape": None}, "accepts"),
    ],
)
def test_a_declaration_that_makes_no_sense_is_refused(accepts, message):
    with pytest.raises(InputError, match=message):
        result_of(POSTERIOR, posterior, accepts=accepts)


@pytest.mark.parametrize(
    ("new", "old", "allowed"),
    [
        ({"max": 10}, {"max": 5}, True),
        ({"max": 5}, {"max": 10}, False),
        ("integer", 3, True),
        ("integer", 2.5, False),
        ("diagonal", "isotropic", True),
        ("isotropic", "diagonal", False),
        ({"min": "d"}, {"min": "d + 1"}, True),
        ({"min": "d"}, {"min": 3}, False),
    ],
)
def test_which_rule_is_the_wider(new, old, allowed):
    assert read_rule(new).allows_all_of(read_rule(old)) == allowed


def test_narrowing_it_fails_a_baseline_and_widening_it_does_not(tmp_path):
    def library(most):
        return adapter_of({POSTERIOR: posterior}, accepts={"prior.shape": {"max": most}})

    path = tmp_path / "baseline.json"
    write_baseline(run(library(1e4)), path)
    assert json.loads(path.read_text())["operations"][POSTERIOR]["accepts"] == {"prior.shape": {"max": 1e4}}
    assert [run(library(most), baseline=path).status for most in (1e4, 1e5, 1e3)] == [0, 0, 1]
    assert "narrowed in prior.shape" in run(library(1e3), baseline=path).operations[POSTERIOR].gate_note


@pytest.mark.parametrize("declaration", [{"broadcasts": ["params"]}, {"lists": True}])
def test_dropping_a_promise_fails_a_baseline(tmp_path, declaration):
    def library(**declared):
        return adapter_of({"gamma.mean": lambda params: params.shape / params.rate}, **declared)

    write_baseline(run(library(**declaration)), path := tmp_path / "baseline.json")
    assert [run(library(**declared), baseline=path).status for declared in (declaration, {})] == [0, 1]


def test_a_function_that_declines_most_everyday_cases_fails_until_it_says_what_it_accepts(tmp_path, capsys):
    def mean(params):
        if params.shape > 5:
            raise Unsupported("too large")
        return stats.gamma.mean(params.shape, scale=params.scale)

    adapter = adapter_of({"gamma.mean": mean, POSTERIOR: posterior})
    results = run(adapter, sweep=64)
    assert (results.operations["gamma.mean"].verdict, results.status) == ("unsupported", 1)
    print_summary(results)
    assert "`accepts`" in capsys.readouterr().out
    write_baseline(results, tmp_path / "baseline.json")
    assert run(adapter, sweep=64, baseline=tmp_path / "baseline.json").status == 0
    assert result_of("gamma.mean", mean, sweep=64, accepts={"params.shape": {"max": 5}}).verdict == "pass"
