import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter

from conjcheck.harness.sampling.draws import Table
from conjcheck.harness.sampling.samplers import DRAWS, FALSE_ALARM, SUSPICIOUS
from conjcheck.harness.sampling.two_sample import correlation_time, largest_difference
from tests.conjcheck.harness.support import result_of


def normal(change):
    return lambda params, size, seed: params.mean + params.sd * change(np.random.default_rng(seed), size)


def chain(rng, size, memory):
    noise = rng.normal(size=size + 2_000) * np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], noise)[2_000:]


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (lambda rng, size: rng.normal(size=size), "pass"),
        (lambda rng, size: rng.normal(0.1, size=size), "wrong"),
        (lambda rng, size: rng.normal(0, 1.1, size), "wrong"),
        (lambda rng, size: rng.standard_t(6, size) / np.sqrt(1.5), "wrong"),
        (lambda rng, size: np.sort(rng.normal(size=size)), "wrong"),
        (lambda rng, size: np.resize(rng.normal(size=size // 2), size), "wrong"),
        (lambda rng, size: np.repeat(rng.normal(size=size), 2)[1 : size + 1], "wrong"),
        (lambda rng, size: np.random.default_rng(0).normal(size=size), "wrong"),
        (lambda rng, size: np.where(np.arange(size) == 77, np.nan, rng.normal(size=size)), "wrong"),
        (lambda rng, size: rng.normal(size=size - 1), "error"),
    ],
)
def test_verdicts(change, verdict):
    assert result_of("normal.sample", normal(change)).verdict == verdict


@pytest.mark.parametrize(("excess", "verdict"), [(0, "pass"), (0.05, "wrong")])
def test_a_method_that_is_used_only_for_large_parameters(excess, verdict):
    def poisson(params, size, seed):
        return np.random.default_rng(seed).poisson(params.rate * (1 + excess * (params.rate > 50)), size)

    assert result_of("poisson.sample", poisson).verdict == verdict


def test_a_function_that_seeds_itself_is_not_convicted_by_its_own_repeated_luck():
    def unlucky(params, size):
        draws = np.random.default_rng(0).normal(size=size)
        return params.mean + params.sd * (draws + (4 / np.sqrt(size) - draws.mean()))

    assert result_of("normal.sample", unlucky).verdict == "pass"


def test_a_draw_off_the_support():
    result = result_of("poisson.sample", lambda params, size, seed: np.full(size, 1.5))
    assert (result.verdict, "outside the support" in result.failures[0].message) == ("wrong", True)


def test_underflow_at_extreme_parameters_is_fair_and_nan_is_not():
    def from_gammas(params, size, seed):
        a, b = np.random.default_rng(seed).gamma([params.alpha, params.beta], size=(size, 2)).T
        return a / (a + b)

    def gamma(params, size, seed):
        return np.random.default_rng(seed).gamma(params.shape, params.scale, size)

    assert result_of("gamma.sample", gamma).verdict == "pass"
    assert result_of("beta.sample", from_gammas).verdict == "inaccurate"


def test_a_refusal_is_fair_where_draws_overflow_or_a_matrix_rounds_to_singular():
    def inverse_wishart(params, size, seed):
        draws = stats.wishart(params.df, params.inverse_scale).rvs(size, random_state=seed)
        return np.linalg.inv(draws.reshape(size, *params.scale.shape))

    assert result_of("inverse_wishart.sample", inverse_wishart).verdict == "pass"


def test_right_margins_with_no_dependence():
    def shuffled(params, size, seed):
        rng = np.random.default_rng(seed)
        precision = rng.gamma(params.shape, 1 / params.rate, size)
        return list(
            zip(rng.normal(params.mean, (params.kappa * precision) ** -0.5), rng.permutation(precision), strict=True)
        )

    assert "correlation" in result_of("normal_gamma.sample", shuffled).failures[0].message


@pytest.mark.parametrize(
    ("memory", "shift", "declared", "verdict"),
    [(0.9, 0, True, "pass"), (0.9, 0, False, "wrong"), (0.9, 0.3, True, "wrong"), (0.9995, 0, True, "inaccurate")],
)
def test_a_chain_is_judged_by_its_effective_size(memory, shift, declared, verdict):
    sampler = normal(lambda rng, size: chain(rng, size, memory) + shift)
    assert result_of("normal.sample", sampler, correlated=declared).verdict == verdict


def test_the_correlation_time_of_a_known_chain():
    assert correlation_time(chain(np.random.default_rng(1), 50_000, 0.8)[:, None]) == pytest.approx(9, rel=0.2)


def difference(got, expected):
    return largest_difference(
        *(Table(x[:, None], ["x"]) for x in (got, expected)), 2.0**-52, np.random.default_rng(0), serial=True
    )


def test_the_tail_bound_holds_for_draws_with_no_moments():
    rng = np.random.default_rng(2)
    found = [difference(rng.standard_cauchy(300), rng.standard_cauchy(300)) for _ in range(300)]
    assert 0 < np.mean([d.score > d.threshold(0.5) for d in found]) < 0.5


@pytest.mark.parametrize(("shift", "scale"), [(0.1, 1), (0, 1.1)])
def test_the_stated_power(shift, scale):
    rng = np.random.default_rng(3)
    first = [difference(rng.normal(shift, scale, DRAWS), rng.normal(size=DRAWS)).score for _ in range(40)]
    closer = difference(rng.normal(shift, scale, 10 * DRAWS), rng.normal(size=10 * DRAWS))
    assert np.mean(first) - 2.4 * np.std(first) > closer.threshold(SUSPICIOUS)
    assert closer.score > closer.threshold(FALSE_ALARM) + 5
