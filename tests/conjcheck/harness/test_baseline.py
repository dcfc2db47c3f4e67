import json

import pytest

from conjcheck import InputError, Unsupported, write_baseline
from tests.conjcheck.harness.support import adapter_of, run


def library(broken=lambda rate: rate > 1e12, declined=lambda rate: False, variance=True, **options):
    def mean(params):
        if declined(params.rate):
            raise Unsupported("no")
        return params.shape / params.rate * (1 + broken(params.rate))

    functions = {"gamma.variance": lambda params: params.shape / params.rate**2} if variance else {}
    return adapter_of({"gamma.mean": mean, **functions}, **options)


@pytest.fixture
def baseline(tmp_path):
    results = run(library())
    assert (results.status, write_baseline(results, tmp_path / "known.json").status) == (1, 0)
    return tmp_path / "known.json"


@pytest.mark.parametrize(
    ("change", "status", "gate", "note"),
    [
        ({}, 0, "known", ""),
        ({"broken": lambda rate: rate > 1e6}, 1, "fails", "new failure"),
        ({"broken": lambda rate: rate > 1e17}, 0, "fixed", "tighten"),
        ({"broken": lambda rate: False}, 0, "fixed", "tighten"),
        ({"declined": lambda rate: rate > 1e12}, 1, "fails", "lost coverage"),
        ({"tolerance": 0.01}, 1, "fails", "tolerance"),
        ({"variance": False}, 1, "known", ""),
    ],
)
def test_the_gate(baseline, change, status, gate, note):
    results = run(library(**change), baseline=baseline, examples=10, seed=5)
    mean = results.operations["gamma.mean"]
    assert (results.status, mean.gate) == (status, gate)
    assert note in mean.gate_note


def test_a_partial_run_loses_no_coverage_and_keeps_the_rest_of_the_file(baseline):
    baseline.write_text(baseline.read_text().replace("inaccurate when the baseline was written", "see our tracker"))
    before = baseline.read_text()
    for only in ("gamma.mean", "gamma.variance"):
        results = run(library(), baseline=baseline, only=only)
        assert results.status == 0
        write_baseline(results, baseline)
    assert baseline.read_text() == before


def test_a_withdrawn_fixture_is_not_lost_coverage(baseline):
    baseline.write_text(baseline.read_text().replace('"answered": "', '"answered": "stress-999 '))
    assert run(library(), baseline=baseline).status == 0


def test_a_baseline_pins_the_fixtures(baseline):
    assert run(library(), baseline=baseline).settings.pin == json.loads(baseline.read_text())["fixtures"]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 3}, "format 3"), ({"library": "other"}, "baseline of other"), ({"fixtures": 99}, "no fixture set 99")],
)
def test_a_baseline_that_is_not_for_this_run(baseline, change, message):
    baseline.write_text(json.dumps(json.loads(baseline.read_text()) | change))
    with pytest.raises(InputError, match=message):
        run(library(), baseline=baseline)


def test_a_formula_that_is_known_to_be_wrong_somewhere_does_not_hide_a_new_stale_cache(tmp_path):
    def mean(params):
        return params.shape / params.rate + (params.shape < 1)

    cache = {}

    def cached(params):
        if params.shape not in cache:
            cache.clear()
        return cache.setdefault(params.shape, mean(params))

    write_baseline(run(adapter_of({"gamma.mean": mean}), thorough=True), path := tmp_path / "known.json")
    assert run(adapter_of({"gamma.mean": mean}), baseline=path).operations["gamma.mean"].gate == "known"
    assert "state-stale" in run(adapter_of({"gamma.mean": cached}), baseline=path).operations["gamma.mean"].gate_note


def test_writing_again_forgets_a_lost_operation_although_the_project_excludes_others(baseline):
    smaller = library(variance=False)
    write_baseline(run(smaller, exclude="beta"), baseline)
    assert run(smaller, exclude="beta", baseline=baseline).status == 0


def test_a_partial_run_does_not_move_the_pin_of_the_operations_that_it_keeps(tmp_path):
    write_baseline(run(library(), pin=1), path := tmp_path / "known.json")
    write_baseline(run(library(), only="gamma.variance"), path)
    assert json.loads(path.read_text())["fixtures"] == 1
    assert run(library(), baseline=path).status == 0


def test_a_partial_run_is_not_merged_into_another_librarys_baseline(baseline):
    baseline.write_text(baseline.read_text().replace('"trial"', '"other"'))
    with pytest.raises(InputError, match="baseline of other"):
        write_baseline(run(library(), only="gamma.mean"), baseline)
