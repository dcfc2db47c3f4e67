"""Ways in which a run could pass what it did not check, or ask what a function does not accept."""

import numpy as np
import pytest
from scipy import stats

from conjcheck import Adapter, Unsupported
from conjcheck.cases.case import Case
from conjcheck.cli import main
from conjcheck.harness.examiner import Examiner
from conjcheck.harness.messages import Reply
from conjcheck.harness.session import Session
from conjcheck.harness.settings import Options
from conjcheck.status import Status
from tests.conjcheck.harness.support import adapter_of, result_of, run


def mean(params):
    return params.shape / params.rate


@pytest.mark.parametrize(
    ("function", "accepts", "verdict"),
    [
        (lambda params: None, {}, "error"),
        (lambda params: {"rate": params.rate}, {}, "error"),
        (lambda params: stats.expon(scale=params.scale), {"params.rate": {"max": -1}}, "unsupported"),
    ],
)
def test_a_distribution_that_answers_nothing_does_not_vanish(function, accepts, verdict):
    adapter = adapter_of({"gamma.mean": mean})
    adapter.distribution("exponential", accepts=accepts)(function)
    results = run(adapter, only="*.mean")
    assert results.status == Status.NOT_CONFORMING
    assert results.operations["exponential.mean"].verdict == verdict


def test_only_a_chain_has_a_thinner_sweep():
    assert result_of("gamma.mean", mean, sweep=32, correlated=True).swept == 32


def test_a_sampler_that_declines_its_batches_fails():
    def sample(params, size, seed):
        if np.ndim(params.rate):
            raise Unsupported("one at a time")
        return np.random.default_rng(seed).exponential(params.scale, size)

    result = result_of("exponential.sample", sample, broadcasts=["params"])
    assert [(failure.case, failure.verdict) for failure in result.failures] == [("types-broadcast", "error")]


def test_a_sampler_is_asked_only_for_sizes_and_seeds_that_it_accepts():
    asked = set()

    def sample(params, size, seed):
        asked.add((size >= 2_000, seed))
        return np.random.default_rng(seed).exponential(params.scale, size)

    result = result_of("exponential.sample", sample, accepts={"size": {"min": 2_000}, "seed": 7})
    assert (result.verdict, asked) == ("pass", {(True, 7)})


def test_a_column_that_is_filled_in_keeps_to_accepts():
    most = []

    def update(prior, data, trials):
        most.append(trials.max(initial=0))
        return {"alpha": prior.alpha + data.sum(), "beta": prior.beta + (trials - data).sum()}

    result = result_of("binomial-beta.posterior", update, sweep=32, accepts={"trials": {"max": 50}})
    assert result.verdict == "pass" and result.swept > 8
    assert max(most) <= 50


@pytest.mark.parametrize("reply", [Reply("lost", message="no answer"), Reply("value", [1.0, 2.0])])
def test_a_hang_or_a_wrong_shape_fails_even_where_there_is_no_budget(reply, monkeypatch):
    monkeypatch.setattr(Examiner, "live", lambda *_: None)
    inputs = {"params": {"shape": 2.0, "rate": 4.0}}
    case = Case("sweep-001", "gamma.mean", "stress", "sweep", "", inputs, 0.5, lambda _: None, provisional=True)
    with Session.of(adapter_of({"gamma.mean": mean}), Options(isolate=False)) as session:
        examiner = Examiner(session.capabilities["gamma.mean"], {}, session.connection)
        assert examiner.outcome(case, None, reply).verdict == "error"


def test_a_declined_case_is_no_pass_in_a_shard():
    def declines(params):
        raise Unsupported("no")

    assert run(adapter_of({"gamma.mean": declines}), case="gamma.mean/benign-001", shard="1/2").status == 2


def test_a_fault_in_explaining_a_failure_does_not_lose_it(monkeypatch):
    monkeypatch.setattr("conjcheck.harness.checks.record.looks_like", lambda *_: min([]))
    results = run(adapter_of({"gamma.mean": lambda params: 1.0}))
    (result,) = results.operations.values()
    assert (results.status, result.verdict, result.failures[0].got) == (1, "wrong", 1.0)
    assert "ValueError" in result.fault


def test_a_fault_of_our_own_is_not_put_down_to_the_adapter(monkeypatch, tmp_path):
    monkeypatch.setattr("conjcheck.harness.session.record_of", lambda *_: min([]))
    path = tmp_path / "baseline.json"
    words = ["run", "example", "--only", "poisson-gamma.posterior", "--sweep", "0", "--examples", "0", "--in-process"]
    assert (main([*words, "--write-baseline", str(path)]), path.exists()) == (Status.NOT_CERTIFIED, False)


def test_a_distribution_is_probed_with_a_size_that_it_accepts():
    class Exponential:
        def rvs(self, size, random_state):
            sizes.append(size)
            raise Unsupported("no")

    sizes, adapter = [], Adapter("trial")
    adapter.distribution("exponential", accepts={"size": {"min": 100}})(lambda params: Exponential())
    run(adapter)
    assert min(sizes) >= 100
