"""What a baseline excuses of the sweep and the search."""

import json
import math

import pytest
from scipy import stats

from conjcheck import Adapter, write_baseline
from conjcheck.harness.adapter import distribution_objects
from tests.conjcheck.harness.support import adapter_of, run

MEAN = "gamma.mean"
DEEP = {"sweep": 256, "examples": 5}


def library(factor):
    return adapter_of({MEAN: lambda params: params.shape / params.rate * factor(params)})


def in_a_decade(params, factor=1.01):
    return factor if 10 < params.shape < 100 else 1


def far_out(params, factor=1 + 1e-9):
    return factor if params.shape > 1e14 else 1


def written(factor, path):
    assert write_baseline(run(library(factor), thorough=True, **DEEP), path).status == 0
    return path


@pytest.fixture(scope="module")
def decade(tmp_path_factory):
    return written(in_a_decade, tmp_path_factory.mktemp("baseline") / "decade.json")


def test_a_region_is_written_as_a_person_would(decade):
    (region,) = [r for r in json.loads(decade.read_text())["operations"][MEAN]["regions"] if r["range"] == "everyday"]
    assert list(region["within"]) == ["params.shape"]
    assert region["within"]["params.shape"] == pytest.approx([9, 120], rel=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_unchanged_code_passes_with_any_seed(decade, seed):
    assert run(library(in_a_decade), baseline=decade, seed=seed, **DEEP).operations[MEAN].gate == "known"


@pytest.mark.parametrize(
    "factor",
    [
        lambda p: in_a_decade(p, 2),
        lambda p: in_a_decade(p, math.nan),
        lambda p: in_a_decade(p) * (1.01 if 2e3 < p.shape < 2e4 else 1),
    ],
)
def test_a_worse_error_or_another_region_fails_and_is_shown_first(decade, factor):
    result = run(library(factor), baseline=decade, **DEEP).operations[MEAN]
    assert result.gate == "fails" and result.failures[0].new
    shape = result.failures[0].inputs["params"]["shape"]
    assert 2e3 < shape < 2e4 or (10 < shape < 100 and result.failures[0].digits < 1)


def test_a_region_that_is_mended_asks_for_a_tighter_baseline(decade):
    assert run(library(lambda p: 1), baseline=decade, **DEEP).operations[MEAN].gate == "fixed"


def test_a_slight_error_far_out_excuses_nothing_else(tmp_path):
    path = written(far_out, tmp_path / "baseline.json")
    changes = [far_out, lambda p: far_out(p) * (1 + (300 < p.shape < 700)), lambda p: far_out(p, math.nan)]
    assert [run(library(factor), baseline=path, seed=1, **DEEP).status for factor in changes] == [0, 1, 1]


def released(path, failing, operations=(MEAN,)):
    entries = {name: {"failing": failing, "answered": "benign-001"} for name in operations}
    path.write_text(json.dumps({"format": 1, "library": "trial", "fixtures": 1, "operations": entries}))
    return path


def test_a_baseline_of_format_1(tmp_path):
    def factor(params):
        return 2 if 500 < params.shape < 2000 else 1

    rows = run(library(factor)).operations[MEAN].failing("fragile")
    assert "wrong" in {row.verdict for row in rows}
    as_released = released(tmp_path / "old.json", {row.case: "inaccurate" for row in rows})
    assert run(library(factor), baseline=as_released, **DEEP).status == 0
    rows = run(library(far_out)).operations[MEAN].failing("fragile")
    slight = released(tmp_path / "slight.json", {row.case: row.verdict for row in rows})
    assert run(library(far_out), baseline=slight, **DEEP).status == 0
    assert run(library(lambda p: far_out(p) * (1 + (2e4 < p.shape < 2e5))), baseline=slight, **DEEP).status == 1


def test_a_baseline_pins_the_quantities_of_a_distribution(tmp_path, monkeypatch):
    monkeypatch.setitem(distribution_objects.ATTRIBUTES, "logsf", ("logsf",))
    adapter = Adapter("trial")
    adapter.distribution("exponential")(lambda params: stats.expon(scale=params.scale))
    settings = {"baseline": released(tmp_path / "old.json", {}, ["exponential.mean"])}
    results = run(
        adapter, only=["exponential.mean", "exponential.logs*", "exponential.var*"], exclude="*.logs*", **settings
    )
    assert list(results.operations) == ["exponential.mean", "exponential.variance"]
    results = run(adapter, only="exponential.*[nf]", **settings)
    assert "exponential.logsf" in results.held_back and "exponential.logsf" not in results.operations
    assert list(run(adapter, only="exponential.logsf", **settings).operations) == ["exponential.logsf"]


def test_a_formula_that_is_right_only_by_coincidence_has_no_limits(tmp_path):
    write_baseline(run(library(lambda params: params.rate**2), sweep=512), path := tmp_path / "baseline.json")
    regions = json.loads(path.read_text())["operations"][MEAN]["regions"]
    assert [region.get("within") for region in regions if region["range"] == "everyday"] == [None]
