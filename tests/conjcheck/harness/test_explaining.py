import json
import shlex

import numpy as np
import pytest
from hypothesis import find, given, settings
from scipy import special

import conjcheck
from conjcheck import strategies
from conjcheck.cli import main
from tests.conjcheck.harness.support import POSTERIOR, adapter_file, adapter_of, posterior, result_of, run

SLIPS = [
    ("gamma.mean", lambda params: params.shape * params.rate, "rate and scale are confused"),
    ("normal.cdf", lambda params, x: special.ndtr((x - params.mean) / params.variance), "variance is used for sd"),
    ("geometric.mean", lambda params: params.p / (1 - params.p), "1 - p is used for p"),
    ("beta.mean", lambda params: params.beta / (params.alpha + params.beta), "have changed places"),
    ("geometric.logpdf", lambda params, x: np.log(params.p) + (x - 1) * np.log1p(-params.p), "x - 1"),
    ("normal.entropy", lambda params: np.log(params.sd), "a constant is missing"),
    ("normal.entropy", lambda params: np.log(2 * np.pi * np.e * params.variance), "a half is missing"),
    ("multivariate_normal.covariance", lambda params: params.precision, "covariance and precision are confused"),
    (POSTERIOR, lambda prior, data: posterior(prior, data) | {"rate": prior.rate + len(data) - 1}, "n - 1"),
    (POSTERIOR, lambda prior, data: {"shape": prior.shape + len(data), "rate": prior.rate + data.sum()}, "n and sum"),
    (POSTERIOR, lambda prior, data: {"shape": prior.shape + data.sum(), "scale": prior.scale + len(data)}, "as rate"),
]


@pytest.mark.parametrize(("operation", "function", "words"), SLIPS)
def test_a_slip_is_named(operation, function, words):
    assert words in result_of(operation, function).looks_like


@pytest.mark.parametrize(
    "function",
    [
        lambda params: params.shape * params.rate if params.shape > 3 else params.shape + params.rate,
        lambda params: params.shape * params.rate if params.shape < 1e6 else -1.0,
        lambda params: np.sin(params.shape),
    ],
)
def test_no_slip_is_named_unless_it_explains_every_failure(function):
    result = result_of("gamma.mean", function)
    assert (result.verdict, result.looks_like) == ("wrong", "")


def test_a_failure_is_shrunk_and_can_be_pasted():
    def swapped(prior, data):
        return {"shape": prior.shape + data.sum(), "rate": prior.rate + len(data)}

    result = result_of("exponential-gamma.posterior", swapped)
    failure, pasted = result.failures[0], {}
    numbers = [*failure.inputs["prior"].values(), *failure.inputs["data"]]
    assert len(numbers) == 4
    assert all(len(repr(x)) <= 4 for x in numbers)
    exec(failure.python, pasted)
    assert swapped(pasted["prior"], pasted["data"]) == failure.got != failure.expected
    assert result.curve.got != result.curve.expected


def test_the_search_finds_what_lies_between_the_fixtures_and_repeats_itself():
    def gap(prior, data):
        return posterior(prior, data[: 7 if len(data) == 8 else None])

    adapter = adapter_of({POSTERIOR: gap})
    assert run(adapter).status == 0
    first, again = (run(adapter, examples=200) for _ in range(2))
    assert first == again
    assert first.operations[POSTERIOR].failures[0].case.startswith("search")
    assert first.status == 1


@pytest.mark.parametrize(
    "body",
    [
        "return params.shape * params.rate",
        "return params.shape / params.rate * (1 + (params.rate > 1e8))",
        "return params.shape // params.rate if type(params.rate) is int else params.shape / params.rate",
        "return params.shape / params.rate * (1 + (1e4 < params.rate < 1e5 and 1e4 < params.shape < 1e5))",
    ],
)
def test_the_reproduce_line_reproduces(body, tmp_path):
    path = adapter_file(tmp_path, f'@adapter.implements("gamma.mean")\ndef mean(params): {body}')
    failure = run(path, examples=30, sweep=256).operations["gamma.mean"].failures[0]
    assert main([*shlex.split(failure.reproduce)[1:], "--in-process", "--out", str(tmp_path)]) == 1
    again = json.loads((tmp_path / "results.json").read_text())["operations"]["gamma.mean"]["failures"]
    assert [(f["case"], f["inputs"]) for f in again] == [(failure.case, failure.inputs)]


@settings(max_examples=15, derandomize=True, database=None, deadline=None)
@given(strategies.cases("gamma.mean"))
def test_the_public_strategy_gives_cases_to_judge(case):
    shape, rate = case.inputs["params"].values()
    assert conjcheck.judge(case, shape / rate).verdict == "pass"
    assert conjcheck.judge(case, 2 * shape / rate).verdict in ("wrong", "inaccurate")


def test_the_public_strategy_spreads_over_magnitudes_and_shrinks():
    quiet = settings(derandomize=True, database=None)
    tiny = find(strategies.parameters("exponential"), lambda p: p["rate"] < 1e-6, settings=quiet)
    plain = find(strategies.parameters("gamma"), lambda p: True, settings=quiet)
    assert tiny["scale"] > 1e6
    assert (plain["shape"], plain["rate"]) == (1.5, 1.25)
