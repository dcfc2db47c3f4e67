"""The truncated families: their meaning, their infinite ends, and their accuracy far in a tail."""

import json
import math

import mpmath
import numpy as np
import pytest
from scipy import stats

import conjcheck
from conjcheck.cases.case import each
from conjcheck.fixtures.check import check_fixtures
from conjcheck.fixtures.export import export_fixtures
from conjcheck.fixtures.generate import generate_fixtures
from conjcheck.fixtures.store import FixtureSet
from conjref import InputError, evaluate, sample
from conjref.operations import operation
from tests.faults.mirror import mirror

INF = math.inf
STANDARD = {"mean": 0, "sd": 1}

# Each family with its parent in SciPy, and ends that cut off little, and nearly everything.
PARENTS = {
    "normal": ({"mean": 1.5, "sd": 2}, stats.norm(1.5, 2), [(-INF, 2), (0, 3), (9, INF), (-9, -8)]),
    "gamma": ({"shape": 0.5, "scale": 2}, stats.gamma(0.5, scale=2), [(1, INF), (-INF, 0.001), (12, 15), (-3, 4)]),
    "beta": ({"alpha": 0.5, "beta": 3}, stats.beta(0.5, 3), [(0.1, 0.6), (0.9, INF), (0, 0.0001)]),
    "exponential": ({"rate": 2}, stats.expon(scale=0.5), [(0, 1), (4, INF)]),
    "poisson": ({"rate": 6.5}, stats.poisson(6.5), [(1, INF), (-INF, 2), (15, 30), (4, 9)]),
}
MEMBERS = [(name, low, high) for name, (_, _, ends) in PARENTS.items() for low, high in ends]


def value(operation, params, **inputs):
    return evaluate(f"truncated_{operation}", params=params, digits=20, **inputs).floats()


@pytest.mark.parametrize(("name", "low", "high"), MEMBERS)
def test_it_is_the_parent_given_that_it_lies_between_the_ends(name, low, high):
    params, parent, _ = PARENTS[name]
    params = params | {"low": low, "high": high}
    first, last = max(low, parent.support()[0]), min(high, parent.support()[1])
    between = {"lb": first, "ub": last, "conditional": True} | ({} if name == "poisson" else {"epsabs": 0})
    mean = parent.expect(lambda x: x, **between)
    variance = parent.expect(lambda x: (x - mean) ** 2, **between)
    assert [value(f"{name}.{moment}", params) for moment in ("mean", "variance")] == pytest.approx(
        [mean, variance], 1e-5
    )
    before = parent.sf(low - (name == "poisson"))
    draws = sample(f"truncated_{name}.sample", params=params, size=3_000, seed=3)
    assert low <= draws.min() <= draws.max() <= high
    for q in (0.1, 0.5, 0.9):
        x = value(f"{name}.quantile", params, q=q)
        below = (before - parent.sf(x)) / (before - parent.sf(high))
        assert value(f"{name}.cdf", params, x=x) == pytest.approx(below, rel=1e-7)
        assert np.mean(draws <= x) == pytest.approx(below, abs=0.035)


@pytest.mark.parametrize("side", [1, -1])
def test_the_normal_is_right_fifty_standard_deviations_out(side):
    params = STANDARD | ({"low": 50, "high": "inf"} if side > 0 else {"low": "-inf", "high": -50})
    with mpmath.workdps(60):
        mass, first, second = (
            mpmath.quad(lambda t, k=k: t**k * mpmath.exp(-50 * t - t * t / 2), [0, 0.1, 1, 10]) for k in range(3)
        )
        wanted = {"mean": side * (50 + first / mass), "variance": second / mass - (first / mass) ** 2}
        for name, expected in wanted.items():
            assert abs(evaluate(f"truncated_normal.{name}", params=params, digits=45).value / expected - 1) < 1e-40
    assert value("normal.pdf", params, x=50 * side) == pytest.approx(float(1 / mass), rel=1e-14)
    draws = sample("truncated_normal.sample", params=params, size=2_000, seed=1)
    assert draws.mean() == pytest.approx(float(wanted["mean"]), abs=0.002)


@pytest.mark.parametrize(
    ("operation", "params", "inputs", "expected"),
    [
        ("poisson.pdf", {"rate": 2, "low": 1, "high": INF}, {"x": 1}, 2 / math.expm1(2)),
        ("poisson.pdf", {"rate": 2, "low": 3, "high": 3}, {"x": 3}, 1),
        ("poisson.variance", {"rate": 2, "low": 3, "high": 3}, {}, 0),
        ("poisson.mode", {"rate": 3, "low": 3, "high": INF}, {}, 3),
        ("exponential.pdf", {"rate": 1, "low": 800, "high": "Infinity"}, {"x": 800}, 1),
        ("normal.logpdf", STANDARD | {"low": 0, "high": 1}, {"x": 1.5}, -INF),
        ("normal.quantile", STANDARD | {"low": -2, "high": 2}, {"q": 0.5}, 0),
        ("normal.mean", STANDARD | {"low": -2, "high": 2}, {}, 0),
        ("normal.variance", STANDARD | {"low": -INF, "high": INF}, {}, 1),
        ("normal.kl", STANDARD | {"low": -INF, "high": 1}, {"other": STANDARD | {"low": 0, "high": 1}}, INF),
        ("beta.mode", {"alpha": 0.5, "beta": 0.5, "low": 0.25, "high": 0.875}, {}, 0.875),
        ("beta.mode", {"alpha": 0.5, "beta": 0.5, "low": 0.25, "high": 0.75}, {}, math.nan),
    ],
)
def test_edges(operation, params, inputs, expected):
    assert value(operation, params, **inputs) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "params", "reason"),
    [
        ("normal", STANDARD | {"low": 1, "high": 1}, "high must be greater than 1, or inf"),
        ("normal", STANDARD | {"low": INF, "high": INF}, "low must be a real number, or -inf"),
        ("normal", STANDARD | {"low": 0, "high": "nan"}, "not a finite number"),
        ("normal", {"mean": INF, "sd": 1, "low": 0, "high": 1}, "not a finite number"),
        ("beta", {"alpha": 2, "beta": 2, "low": 1, "high": 2}, "no mass from 1 to 2"),
        ("poisson", {"rate": 2, "low": -5, "high": -1}, "no mass"),
        ("poisson", {"rate": 2, "low": 0.5, "high": 4}, "whole number"),
    ],
)
def test_ends_that_hold_no_mass_are_refused(name, params, reason):
    with pytest.raises(InputError, match=reason):
        value(f"{name}.mean", params)


def test_infinite_ends_pass_through_fixtures_and_their_export(tmp_path):
    name = "truncated_normal.mean"
    generate_fixtures(tmp_path / "set", [name])
    assert not check_fixtures(tmp_path / "set").differing
    ends = {case.inputs["params"][end] for case in FixtureSet(tmp_path / "set").cases(name) for end in ("low", "high")}
    assert {INF, -INF} <= ends
    export_fixtures(tmp_path / "out", names=["sd"], directory=tmp_path / "set")
    cases = json.loads((tmp_path / "out" / f"{name}.json").read_text(), parse_constant=pytest.fail)["cases"]
    assert "inf" in [case["inputs"]["params"]["high"] for case in cases]


def test_a_claim_can_have_an_infinite_end():
    claim = "mean(TruncatedNormal(mean=0, sd=s, low=0, high=inf)) == s*sqrt(2/pi)"
    assert conjcheck.check_claim(claim, for_all={"s": "positive"}).verdict == "holds"


@pytest.mark.parametrize("name", ["truncated_normal.logpdf", "truncated_poisson.mean", "truncated_normal.cdf.gradient"])
def test_a_failure_at_an_infinite_end_is_shrunk_reported_and_excused(name, tmp_path):
    right, adapter = mirror(operation(name)), conjcheck.Adapter("library")

    @adapter.implements(name)
    def wrong_where_open(**inputs):
        return each(lambda x: x + (inputs["params"].high == INF), right(**inputs))

    options = {"sweep": 16, "examples": 5, "isolate": False}
    results = conjcheck.run(adapter, **options)
    assert results.status == 1 and results.operations[name].failures[0].inputs["params"]["high"] == "inf"
    results.write(tmp_path / "results.json")
    conjcheck.write_reports(conjcheck.read_results(tmp_path / "results.json"), tmp_path)
    conjcheck.write_baseline(results, tmp_path / "baseline.json")
    assert conjcheck.run(adapter, baseline=tmp_path / "baseline.json", **options).status == 0
