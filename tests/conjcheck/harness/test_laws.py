"""Each fault here passes every fixture, so only its own check can see it."""

import math

import numpy as np
import pytest
from scipy import special

from conjcheck import Adapter
from conjcheck.fixtures.store import FixtureSet
from tests.conjcheck.harness.support import POSTERIOR, adapter_of, posterior, result_of, run


def broken(result):
    return {row.case for row in result.cases if row.verdict in ("wrong", "error", "inaccurate")}


def test_order():
    seen = [case.inputs["data"] for case in FixtureSet().cases(POSTERIOR)]

    def update(prior, data):
        moved = data.tolist() not in seen and data[::-1].tolist() in seen
        return posterior(prior, data[moved:])

    assert "law-order" in broken(result_of(POSTERIOR, update))


def test_a_weight_of_zero():
    def update(prior, data, weights):
        used = np.where(weights, weights, len(data) not in zero_weight_sizes)
        return {"shape": prior.shape + used @ data, "rate": prior.rate + used.sum()}

    zero_weight_sizes = {case.n for case in FixtureSet().cases(POSTERIOR) if 0 in case.inputs.get("weights", ())}
    assert "law-weights" in broken(result_of(POSTERIOR, update))


def test_the_chain_rule():
    priors = [case.inputs["prior"] for case in FixtureSet().cases("bernoulli-beta.log_evidence")]

    def update(prior, data):
        return {"alpha": prior.alpha + data.sum(), "beta": prior.beta + (1 - data).sum()}

    def evidence(prior, data):
        right = special.betaln(*update(prior, data).values()) - special.betaln(prior.alpha, prior.beta)
        return right + (vars(prior) not in priors)

    results = run(adapter_of({"bernoulli-beta.posterior": update, "bernoulli-beta.log_evidence": evidence}))
    assert "law-chain-rule" in broken(results.operations["bernoulli-beta.log_evidence"])
    assert results.operations["bernoulli-beta.posterior"].verdict == "pass"


@pytest.mark.parametrize("culprit", ["cdf", "quantile"])
def test_a_cdf_that_does_not_invert_is_blamed_only_if_it_is_at_fault(culprit):
    points = [case.inputs["x"] for case in FixtureSet().cases("exponential.cdf")]

    def cdf(params, x):
        return -math.expm1(-params.rate * max(x, 0)) * (0.9 if culprit == "cdf" and x not in points else 1)

    def quantile(params, q):
        return -np.log1p(-q) / params.rate * (2 if culprit == "quantile" else 1)

    result = run(adapter_of({"exponential.cdf": cdf, "exponential.quantile": quantile})).operations["exponential.cdf"]
    assert "law-inverse" in result.checks
    assert ("law-inverse" in broken(result)) == (culprit == "cdf")


class Counter:
    def __init__(self, prior, fault):
        self.first = self.shape, self.rate = prior.shape, prior.rate
        self.fault, self.cached = fault, None

    def update(self, data):
        if self.fault == "forgets":
            self.shape, self.rate = self.first
        self.shape, self.rate = self.shape + data.sum(), self.rate + (len(data) or self.fault == "counts nothing")
        self.cached = self.cached if self.fault == "stale" else None

    def mean(self):
        self.cached = self.cached or self.shape / self.rate
        return self.cached


@pytest.mark.parametrize(
    ("fault", "law"),
    [(None, None), ("forgets", "law-sequential"), ("stale", "law-sequential"), ("counts nothing", "law-no-data")],
)
def test_the_librarys_own_object(fault, law):
    adapter = Adapter("stateful")
    adapter.stateful("poisson-gamma", start=lambda prior: Counter(prior, fault), update=Counter.update)
    adapter.implements(f"{POSTERIOR}.mean")(lambda model: model.mean())
    failures = broken(run(adapter).operations[f"{POSTERIOR}.mean"])
    assert law in failures if law else not failures
    assert all(name.startswith("law-") for name in failures)


@pytest.mark.parametrize("refreshes", [True, False])
def test_a_familys_object_whose_parameters_are_set(refreshes):
    def set_rate(model, params):
        model.update({"rate": params.rate} | ({"mean": 1 / params.rate} if refreshes else {}))

    adapter = Adapter("stateful")
    adapter.stateful("exponential", start=lambda params: {"mean": 1 / params.rate}, update=set_rate)
    adapter.implements("exponential.mean")(lambda model: model["mean"])
    assert broken(run(adapter).operations["exponential.mean"]) == (set() if refreshes else {"state-stale"})


def test_a_modified_prior():
    def update(prior, data):
        prior.alpha += data.sum(axis=0)
        return {"alpha": prior.alpha}

    result = result_of("multinomial-dirichlet.posterior", update)
    assert (result.verdict, result.failures[0].message) == ("wrong", "the call modified its input prior.alpha")


def test_a_second_call():
    def update(prior, data):
        prior.seen = getattr(prior, "seen", 0) + len(data)
        return {"shape": prior.shape + data.sum(), "rate": prior.rate + prior.seen}

    assert broken(result_of(POSTERIOR, update)) == {"state-second-call"}


def test_truncation_in_an_integer_array():
    def mean(params):
        result = np.empty_like(params.alpha)
        result[:] = params.alpha / params.alpha.sum()
        return result

    assert broken(result_of("dirichlet.mean", mean)) == {"types-numbers"}


def test_an_exception_from_an_integer_array_is_reported_and_does_not_fail():
    def mean(params):
        result = params.alpha.copy()
        result /= result.sum()
        return result

    result = result_of("dirichlet.mean", mean)
    assert (result.verdict, result.failures[0].case) == ("fragile", "types-numbers")


def test_integer_overflow():
    def variance(params):
        a, b = np.array([params.alpha, params.beta])
        return a * b / ((a + b) ** 2 * (a + b + 1))

    assert broken(result_of("beta.variance", variance)) == {"types-overflow"}


def test_integer_overflow_at_everyday_parameters_is_wrong():
    def variance(params):
        a, b = np.array([params.alpha, params.beta])
        return a * b * (a + b) ** 2 / ((a + b) ** 4 * (a + b + 1.0))

    failure = result_of("beta.variance", variance).failures[0]
    assert (failure.case, failure.verdict, failure.range) == ("types-overflow", "wrong", "everyday")


def test_lists_are_sent_only_where_declared():
    def update(prior, data):
        counts = [sum(label == k for label in data) for k in range(len(prior.alpha))]
        return {"alpha": prior.alpha + counts}

    assert result_of("categorical-dirichlet.posterior", update).verdict == "pass"
    assert broken(result_of("categorical-dirichlet.posterior", update, lists=True)) == {"types-lists"}


@pytest.mark.parametrize("broadcasts", [True, ["params", "x"]])
def test_a_batch_must_equal_the_single_calls(broadcasts):
    def right(params, x):
        return np.where(x < 0, -np.inf, np.log(params.rate) - params.rate * x)

    def one_for_all(params, x):
        return right(params, x) + np.where(np.any(x < 0), -np.inf, 0)

    result = result_of("exponential.logpdf", right, broadcasts=broadcasts)
    assert (result.verdict, "types-broadcast" in result.checks) == ("pass", True)
    for wrong in (one_for_all, lambda params, x: right(params, x).sum()):
        assert broken(result_of("exponential.logpdf", wrong, broadcasts=broadcasts)) == {"types-broadcast"}
