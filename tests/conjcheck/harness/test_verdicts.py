from collections import namedtuple
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from conjcheck import Adapter, Unsupported
from tests.conjcheck.harness.support import POSTERIOR, adapter_of, posterior, result_of, run


def one_pass(data):
    return data @ data - data.sum() ** 2 / len(data)


def two_pass(data):
    return ((data - data.mean()) ** 2).sum()


def welford(data):
    mean = scatter = 0.0
    for k, x in enumerate(data.tolist(), 1):
        step = x - mean
        mean += step / k
        scatter += step * (x - mean)
    return scatter


def plain_loop(data):
    total = scatter = 0.0
    for x in data.tolist():
        total += x
    for x in data.tolist():
        scatter += (x - total / len(data)) ** 2
    return scatter


@pytest.mark.parametrize("scatter", [one_pass, two_pass, welford, plain_loop])
def test_only_a_one_pass_sum_of_squares_is_inaccurate(scatter):
    def update(prior, data):
        if not (n := len(data)):
            raise ValueError("no data")
        kappa = prior.kappa + n
        squares = scatter(data) + prior.kappa * n / kappa * (data.mean() - prior.mean) ** 2
        mean = (prior.kappa * prior.mean + data.sum()) / kappa
        return {"mean": mean, "kappa": kappa, "shape": prior.shape + n / 2, "rate": prior.rate + squares / 2}

    result = result_of("normal-normal_gamma.posterior", update, examples=20)
    assert (result.verdict == "inaccurate") == (result.gate == "fails") == (scatter is one_pass)
    assert any(point.axis == "offset" for point in result.breaking_points) or scatter is not one_pass


def gradient(params, mistake):
    return [
        special.digamma(params.shape) - np.log(params.scale if mistake else params.rate),
        params.shape / params.rate,
    ]


def fisher(params, mistake):
    across = params.scale * (-1 if mistake else 1)
    return [[special.polygamma(1, params.shape), across], [across, params.shape / params.rate**2]]


def divergence(params, other, mistake):
    shift = (params.mean - other.mean) ** 2 / (params if mistake else other).variance
    return (np.log(other.variance) - np.log(params.variance) + params.variance / other.variance + shift - 1) / 2


@pytest.mark.parametrize("mistake", [False, True])
@pytest.mark.parametrize(
    ("operation", "function"), [("gamma.mean_stats", gradient), ("gamma.cov_stats", fisher), ("normal.kl", divergence)]
)
def test_a_wrong_gradient_information_or_divergence_is_wrong(operation, function, mistake):
    result = result_of(operation, partial(function, mistake=mistake))
    assert result.verdict == "wrong" if mistake else result.gate == "ok"


def test_an_exception_is_an_error_on_benign_inputs_and_inaccurate_on_others():
    def picky(prior, data):
        if prior.shape > 1e6:
            raise OverflowError("too big")
        return posterior(prior, data)

    broken = result_of(POSTERIOR, lambda prior, data: 1 / 0)
    assert (broken.verdict, broken.failures[0].message) == ("error", "ZeroDivisionError: division by zero")
    assert result_of(POSTERIOR, picky).verdict == "inaccurate"


def test_declining_every_benign_input_is_no_pass():
    def reluctant(prior, data):
        if prior.shape < 1e6:
            raise Unsupported("too small")
        return posterior(prior, data)

    results = run(adapter_of({POSTERIOR: reluctant}))
    assert (results.operations[POSTERIOR].verdict, results.status) == ("unsupported", 2)
    assert results.operations[POSTERIOR].declined["too small"] > 8


def test_fragile_fails_only_when_asked_to():
    def entropy(params):
        a = params.shape
        return a - np.log(params.rate) + special.gammaln(a) + (1 - a) * special.digamma(a)

    adapter = adapter_of({"gamma.entropy": entropy})
    assert (run(adapter).status, run(adapter, fail_on="fragile").status) == (0, 1)


def test_a_declared_tolerance_is_honoured_and_recorded():
    def rough(params):
        return params.shape / params.rate * 1.0005

    assert result_of("gamma.mean", rough).verdict == "wrong"
    assert result_of("gamma.mean", rough, tolerance=1e-4).verdict == "wrong"
    result = result_of("gamma.mean", rough, tolerance=1e-3)
    assert (result.verdict, result.tolerance) == ("pass", 1e-3)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda shape, rate: {"shape": np.array(shape), "scale": np.array([1 / rate])},
        lambda shape, rate: {"shape": Fraction(shape), "rate": rate, "scale": 1 / rate, "family": "gamma"},
        lambda shape, rate: pd.Series({"shape": shape, "rate": rate}),
        lambda shape, rate: SimpleNamespace(shape=shape, rate=rate),
        namedtuple("Gamma", "shape rate"),
    ],
)
def test_a_result_may_come_in_many_forms(wrap):
    assert result_of(POSTERIOR, lambda prior, data: wrap(**posterior(prior, data))).verdict == "pass"


def test_an_extra_name_must_be_consistent():
    assert result_of(POSTERIOR, lambda prior, data: posterior(prior, data) | {"scale": 2.0}).verdict == "wrong"


def test_a_float32_library_gets_float32_arrays_and_budgets():
    def update(prior, data):
        assert data.dtype.kind == "i" or data.dtype == np.float32
        return {"shape": np.float32(prior.shape) + len(data), "rate": np.float32(prior.rate) + data.sum(dtype="f4")}

    assert result_of("exponential-gamma.posterior", update, examples=20, dtype=np.float32).gate == "ok"


def test_optional_inputs_go_only_to_functions_that_name_them():
    def exposed(prior, data, known, exposure, weights=None):
        weights = np.ones(len(data)) if weights is None else weights
        return {"shape": prior.shape + weights @ data, "rate": prior.rate + weights @ exposure}

    plain, full = result_of(POSTERIOR, posterior), result_of(POSTERIOR, exposed)
    assert plain.verdict == full.verdict == "pass"
    assert len(plain.cases) < len(full.cases) == full.available
    assert result_of(POSTERIOR, lambda prior, data, weights: posterior(prior, data)).verdict == "wrong"


def test_a_known_exposure_goes_only_to_a_function_that_names_known():
    def mean(prior, data, exposure):
        return (prior.shape + data.sum()) / (prior.rate + exposure.sum())

    operation = "poisson-gamma.predictive.mean"
    assert result_of(operation, mean).verdict == "pass"
    assert result_of(operation, lambda prior, data, exposure, known: mean(prior, data, exposure)).verdict == "wrong"


@pytest.mark.parametrize(
    ("operation", "function"),
    [
        (POSTERIOR, lambda prior, stats: {"shape": prior.shape + stats.sum, "rate": prior.rate + stats.n}),
        (POSTERIOR, lambda **inputs: posterior(inputs["prior"], inputs["data"])),
        ("poisson-gamma.predictive.mean", lambda prior, /: prior.shape / prior.rate),
        ("poisson.log_partition", lambda eta: np.exp(eta[0])),
        ("binomial.log_partition", lambda eta, known: known.trials * np.logaddexp(0, eta[0])),
        (
            "poisson-gamma.posterior.log_partition",
            lambda eta: special.gammaln(eta[0] + 1) - (eta[0] + 1) * np.log(-eta[1]),
        ),
    ],
)
def test_inputs_come_in_the_forms_that_are_named(operation, function):
    assert result_of(operation, function).verdict == "pass"


def test_a_distribution_that_cannot_be_made_is_reported_once():
    adapter = Adapter("frozen")
    adapter.distribution("gamma")(lambda params: 1 / 0)
    adapter.distribution("beta")(lambda params: SimpleNamespace(mean=lambda: 1 / 0, entropy=lambda: 1 / 0))
    verdicts = {name: result.verdict for name, result in run(adapter).operations.items()}
    assert verdicts == dict.fromkeys(["beta.entropy", "beta.mean", "gamma.logpdf"], "error")


def test_one_line_hooks_up_a_frozen_distribution():
    adapter = Adapter("frozen")
    adapter.distribution("exponential", skip=["sample"])(lambda params: stats.expon(scale=params.scale))
    adapter.distribution("bernoulli-beta.predictive", skip="sample")(lambda prior: stats.bernoulli(0.5))
    adapter.implements("exponential.mean")(lambda params: params.rate)
    results = run(adapter, only=["exponential", "*.pdf"])
    verdicts = {name: result.verdict for name, result in results.operations.items()}
    assert verdicts["exponential.logpdf"] == verdicts["exponential.quantile"] == "pass"
    assert verdicts["exponential.mean"] == verdicts["bernoulli-beta.predictive.pdf"] == "wrong"
    assert not verdicts.keys() & {"exponential.sample", "exponential.mode", "exponential.kl"}
