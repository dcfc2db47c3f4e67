"""Structured models in a run: standard forms pass, slips are named, and laws and declarations hold."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from scipy.special import betaln, softmax

from conjcheck import Adapter
from conjcheck.cases.judge import judge, judge_refusal
from conjcheck.cases.live import live_case
from conjcheck.fixtures.build import cases_of
from conjref.operations import operation
from tests.conjcheck.harness.support import adapter_of, result_of, run
from tests.false_alarms import structured as forms

FILTER, PREDICTIVE = "linear_gaussian.filter", "gaussian_process_rbf.predictive"
REGRESSION = "linear_regression-multivariate_normal.posterior"
SHORT = {"accepts": {"n": {"max": 12}}}
joseph = partial(forms.kalman_filter, forms.joseph_form)
process = partial(forms.process_predictive, "rbf", forms.by_cholesky)


def changed(record, **values):
    return SimpleNamespace(**{name: record[name] for name in record} | values)


@pytest.mark.parametrize("name", [name for name in forms.FORMS if "matern3" not in name and "matern5" not in name])
def test_standard_forms_raise_no_alarm(name):
    op = operation(name)
    dtype = "float32" if name.endswith("evidence") else "float64"
    verdicts, _, alarms = forms.trial(name, forms.fresh_cases(op, 12, 0, dtype), dtype)
    assert not alarms
    assert all(counts["pass"] >= 6 for counts in verdicts.values())


def test_a_nearly_diffuse_prior_leaves_no_form_worse_than_fragile():
    name = "linear_gaussian.smoother"
    cases = [case for case in cases_of(operation(name)) if case.regime == "nearly diffuse prior"]
    verdicts, _, alarms = forms.trial(name, cases)
    assert not alarms
    assert verdicts["koopman_smoother, covariance_form"]["fragile"]


def transposed(prior, known, data):
    return joseph(prior=prior, known=changed(known, transition=known.transition.T), data=data)


def predicts_first(prior, known, data):
    F = known.transition
    start = changed(prior, mean=F @ prior.mean, covariance=F @ prior.covariance @ F.T + known.process_covariance)
    return joseph(prior=start, known=known, data=data)


def lags(prior, known, data, transitions):
    return joseph(prior=prior, known=known, data=data, transitions=[*transitions[:1], *transitions[:-1]])


def forecast_without_noise(prior, known, data, steps):
    right = forms.kalman_forecast(forms.joseph_form, steps, prior=prior, known=known, data=data)
    return right | {"covariance": right["covariance"] - known.noise_covariance}


def drops_the_mean(known, design, data, new_design):
    return process(changed(known, mean=0.0), design, data - known.mean, new_design)


def adds_noise(known, design, data, new_design):
    right = process(known, design, data, new_design)
    return right | {"covariance": right["covariance"] + known.noise_variance * np.eye(len(new_design))}


@pytest.mark.parametrize(
    ("name", "function", "words"),
    [
        (FILTER, transposed, "transition is transposed"),
        (FILTER, predicts_first, "a prediction is made before the first update"),
        (FILTER, lags, "the previous step's entry of transitions is used"),
        ("linear_gaussian.forecast", forecast_without_noise, "the observation noise is left out"),
        (PREDICTIVE, drops_the_mean, "the mean is not added back"),
        (PREDICTIVE, adds_noise, "the noise is added to the function's covariance"),
    ],
)
def test_a_slip_is_named(name, function, words):
    result = result_of(name, function, **SHORT)
    assert (result.verdict, result.looks_like) == ("wrong", words)


def test_jitter_fails_unless_it_is_declared():
    def jittered(known, design, data, new_design):
        return process(changed(known, noise_variance=known.noise_variance * (1 + 1e-10)), design, data, new_design)

    assert result_of(PREDICTIVE, jittered).verdict == "inaccurate"
    assert result_of(PREDICTIVE, jittered, tolerance=1e-6).verdict == "pass"


def test_a_cross_covariance_is_checked_if_it_is_given():
    def smoother(prior, known, data, cross):
        right = forms.rauch_smoother(forms.joseph_form, prior=prior, known=known, data=data)
        crosses = right.pop("cross_covariance")
        return right | ({"cross_covariance": [matrix.T for matrix in crosses]} if cross else {})

    name = "linear_gaussian.smoother"
    assert result_of(name, partial(smoother, cross=False), **SHORT).verdict in ("pass", "fragile")
    assert result_of(name, partial(smoother, cross=True), **SHORT).looks_like == "cross_covariance is transposed"


def test_the_declared_laws_are_checked():
    functions = {
        FILTER: lambda prior, known, data: joseph(prior=prior, known=known, data=data),
        "linear_gaussian.smoother": lambda prior, known, data: forms.koopman_smoother(
            forms.joseph_form, prior=prior, known=known, data=data
        ),
        PREDICTIVE: process,
    }
    results = run(adapter_of(functions, **SHORT))
    assert results.status == 0
    for name, law in zip(functions, ("law-two-parts", "law-last-state", "law-order"), strict=True):
        assert law in results.operations[name].checks


class Filter:
    """With `forgets`, each call takes its first observation to be the first of all, and predicts nothing for it."""

    def __init__(self, prior, known, forgets):
        self.known, self.forgets, self.states = known, forgets, []
        self.state = prior.mean, prior.covariance

    def observe(self, data):
        F, Q = self.known.transition, self.known.process_covariance
        for t, y in enumerate(data):
            m, P = self.state
            if t if self.forgets else self.states:
                m, P = F @ m, F @ P @ F.T + Q
            self.state = forms.joseph_form(m, P, self.known.emission, self.known.noise_covariance, y)
            self.states.append(self.state)


@pytest.mark.parametrize(("forgets", "verdict"), [(False, "pass"), (True, "wrong")])
def test_a_filter_object_is_updated_in_parts(forgets, verdict):
    adapter = Adapter("object")
    start = lambda prior, known: Filter(prior, known, forgets)  # noqa: E731
    adapter.stateful("linear_gaussian", start=start, update=lambda model, data: model.observe(data), **SHORT)
    adapter.implements(FILTER)(lambda model: forms.moments(model.states))
    result = run(adapter, sweep=8).operations[FILTER]
    assert result.verdict == verdict
    assert [failure.case.rpartition("/")[2] for failure in result.failures] == (["law-sequential"] if forgets else [])


def test_no_call_is_made_outside_what_a_filter_accepts():
    seen = []

    def scalar(prior, known, data, observed):
        seen.append((len(prior.mean), data.shape[1], known.transition.item(), observed.dtype))
        return joseph(prior=prior, known=known, data=data, observed=observed)

    result = result_of(FILTER, scalar, 3, 32, accepts={"d": 1, "m": 1, "known.transition": 1, "n": {"max": 20}})
    assert (result.verdict, set(seen)) == ("pass", {(1, 1, 1.0, np.dtype(bool))})
    assert result.benign >= 8


@pytest.mark.parametrize(("keeps_first", "verdict"), [(True, "pass"), (False, "wrong")])
def test_run_lengths_of_the_published_recursion(keeps_first, verdict):
    def run_lengths(prior, data, hazard):
        shapes, rates, masses = np.array([prior.shape]), np.array([prior.rate]), np.ones(1)
        for x in data:
            masses = masses * stats.lomax.pdf(x, shapes, scale=rates)
            masses = np.append(masses.sum() * hazard, masses * (1 - hazard)) / masses.sum()
            shapes = np.append(prior.shape + (not keeps_first), shapes + 1)
            rates = np.append(prior.rate, rates + x)
        return masses

    assert result_of("exponential-gamma.run_lengths", run_lengths, sweep=64).verdict == verdict


@pytest.mark.parametrize("in_logarithms", [True, False])
def test_a_mixture_must_not_underflow(in_logarithms):
    def mixture(components, proportions, data):
        alpha, beta = np.array([(prior.alpha, prior.beta) for prior in components]).T
        logs = betaln(alpha + data.sum(), beta + (len(data) - data.sum())) - betaln(alpha, beta) + np.log(proportions)
        return softmax(logs) if in_logarithms else np.exp(logs) / np.exp(logs).sum()

    verdict = result_of("bernoulli-beta.mixture_posterior", mixture, sweep=64).verdict
    assert verdict in (("pass", "fragile") if in_logarithms else ("wrong",))


def test_the_covariance_form_of_a_regression_is_fragile_at_worst():
    def posterior(prior, known, design, data):
        noise = known.variance * np.eye(len(data))
        mean, covariance = forms.covariance_form(prior.mean, prior.covariance, design, noise, data)
        return {"mean": mean, "covariance": covariance}

    def verdict(case):
        try:
            return judge(case, posterior(**forms.arguments(op, case.inputs, "float64")))
        except np.linalg.LinAlgError:
            return judge_refusal(case)

    op = operation(REGRESSION)
    cases = [case for case in cases_of(op) if 0 < case.n < 100 and "weights" not in case.inputs]
    assert {verdict(case).verdict for case in cases} == {"pass", "fragile"}


def test_a_filter_may_predict_in_the_information_form():
    prior, (transition, process, noise), data = {"mean": [1.0], "covariance": [[300.0]]}, (3.0, 0.002, 5e3), [2.0, 7.0]
    known = {"transition": transition, "process_covariance": process, "emission": 1.0, "noise_covariance": noise}
    inputs = {"prior": prior, "known": {name: [[x]] for name, x in known.items()}, "data": [[y] for y in data]}
    case = live_case(operation("linear_gaussian.filter"), inputs)
    precision, shift = 1 / 300 + 1 / noise, 1 / 300 + data[0] / noise
    first = (shift / precision, 1 / precision)
    joint, coupling = precision + transition**2 / process, transition / process
    precision, shift = 1 / process - coupling**2 / joint + 1 / noise, coupling * shift / joint + data[1] / noise
    means, variances = np.array([first, (shift / precision, 1 / precision)]).T
    result = {"mean": means[:, None], "covariance": variances[:, None, None]}
    assert judge(case, result).verdict == "pass"
    assert judge(case, result | {"mean": result["mean"] * (1 + 1e-6)}).verdict == "inaccurate"
