"""Batches, Monte Carlo estimates and samplers of a limited size."""

import numpy as np
import pytest
from scipy import stats

from conjcheck import Adapter, InputError
from tests.conjcheck.harness.support import POSTERIOR, result_of, run


def normal_logpdf(params, x):
    return -(np.log(2 * np.pi * params.variance) + (x - params.mean) ** 2 / params.variance) / 2


def test_a_batch_in_one_input_alone():
    def first_parameter_for_all(params, x):
        variance = params.variance if np.ndim(x) else np.ravel(params.variance)[0]
        return -(np.log(2 * np.pi * variance) + (x - params.mean) ** 2 / variance) / 2

    declared = {"broadcasts": ["params", "x"]}
    assert result_of("normal.logpdf", normal_logpdf, **declared).verdict == "pass"
    (failure,) = result_of("normal.logpdf", first_parameter_for_all, **declared).failures
    assert "in params differs" in failure.message


def test_a_batch_as_long_as_the_dimension():
    def mean(params):
        total = params.alpha.sum(axis=-1)
        square = params.alpha.shape == 2 * params.alpha.shape[-1:]
        return params.alpha / (total if square else total[..., None])

    assert result_of("dirichlet.mean", mean, broadcasts=["params"]).failures[0].case == "types-broadcast"


@pytest.mark.parametrize(("axis", "verdict"), [(-1, "pass"), (None, "wrong")])
def test_batches_of_priors_and_of_data(axis, verdict):
    def update(prior, data):
        return {"shape": prior.shape + data.sum(axis=axis), "rate": prior.rate + data.shape[-1]}

    assert result_of(POSTERIOR, update, broadcasts=["prior", "data"]).verdict == verdict


@pytest.mark.parametrize(("shared", "verdict"), [(False, "pass"), (True, "wrong")])
def test_the_entries_of_a_samplers_batch_are_independent(shared, verdict):
    def sample(params, size, seed):
        batch = np.shape(params.mean)
        noise = np.random.default_rng(seed).normal(size=(size, *(np.ones_like(batch) if shared else batch)))
        return params.mean + params.sd * noise

    result = result_of("normal.sample", sample, broadcasts=["params"])
    assert (result.verdict, result.checks) == (verdict, ("types-broadcast",))


@pytest.mark.parametrize(
    ("operation", "options", "message"),
    [
        ("normal.sample", {"broadcasts": True}, "cannot be tested"),
        ("normal.mean", {"broadcasts": ["x"]}, "cannot be tested"),
        ("normal.logpdf", {"draws": 1000}, "draws is for"),
        ("normal.mean", {"max_size": 1000}, "max_size is for"),
    ],
)
def test_a_declaration_that_cannot_be_tested_is_refused(operation, options, message):
    with pytest.raises(InputError, match=message):
        result_of(operation, lambda **inputs: 0.0, **options)


def gamma_draws(params, count):
    return np.random.default_rng(int(params.shape * 1e6) % 2**32).gamma(params.shape, params.scale, count)


ESTIMATES = {
    "gamma.mean": lambda draws, **_: draws.mean(),
    "gamma.variance": lambda draws, **_: draws.var(),
    "gamma.cdf": lambda draws, x, **_: (draws <= x).mean(),
    "gamma.quantile": lambda draws, q, **_: np.quantile(draws, q),
    "gamma.entropy": lambda draws, params: -stats.gamma.logpdf(draws, params.shape, scale=params.scale).mean(),
}


@pytest.mark.parametrize("operation", ESTIMATES)
def test_an_estimate_is_judged_in_its_standard_errors(operation):
    def estimate(count, factor=1.0):
        def function(**inputs):
            return factor * ESTIMATES[operation](gamma_draws(inputs["params"], count), **inputs)

        return result_of(operation, function, sweep=16, draws=20_000, accepts={"params.shape": {"min": 0.1}}).gate

    assert [estimate(20_000), estimate(20_000, 1.2), estimate(50)] == ["ok", "fails", "fails"]


@pytest.mark.parametrize(("scale", "verdict"), [(1.0, "pass"), (1.1, "wrong")])
def test_a_sampler_of_a_limited_size_is_called_several_times(scale, verdict):
    def sample(params, size, seed):
        assert size <= 400
        return np.random.default_rng(seed).normal(params.mean, params.sd * scale, size)

    assert result_of("normal.sample", sample, max_size=400).verdict == verdict


@pytest.mark.parametrize(
    ("operation", "sample", "worst"),
    [
        ("gamma.sample", lambda p, rng, n: rng.gamma(p.shape, p.scale, n), ""),
        ("gamma.sample", lambda p, rng, n: rng.gamma(p.shape, p.scale, n) * (p.shape > 0.06), "everyday"),
        ("poisson.sample", lambda p, rng, n: rng.poisson(min(p.rate, 2e6), n), "extreme"),
    ],
)
def test_a_sampler_is_swept(operation, sample, worst):
    result = result_of(
        operation, lambda params, size, seed: sample(params, np.random.default_rng(seed), size), sweep=128
    )
    assert (result.swept, result.thinned) == (32, True)
    assert [failure.range for failure in result.failures[:1]] == ([worst] if worst else [])


def test_a_mistake_inside_a_property_is_no_missing_quantity():
    class Gamma:
        def __init__(self, params):
            self.params = params

        @property
        def mean(self):
            return self.parms.shape / self.params.rate

        def entropy(self):
            raise NotImplementedError

    adapter = Adapter("trial")
    adapter.distribution("gamma")(Gamma)
    operations = run(adapter).operations
    assert {name: result.verdict for name, result in operations.items()} == {"gamma.mean": "error"}
    file, where = operations["gamma.mean"].failures[0].raised_at.split(", ")
    assert file.endswith(f"test_declarations.py:{Gamma.mean.fget.__code__.co_firstlineno + 2}")
    assert where == "in the adapter"


def test_an_exception_in_the_library_says_so():
    adapter = Adapter("trial")
    adapter.implements(POSTERIOR)(lambda prior, data: np.linalg.inv(data))
    failure = run(adapter).operations[POSTERIOR].failures[0]
    assert failure.raised_at.startswith("numpy/linalg/") and "in the library, called from" in failure.raised_at
