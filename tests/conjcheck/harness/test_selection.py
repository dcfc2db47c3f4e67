"""What is run, and what a maintainer is told."""

import json
import math
import shlex

import pytest

import conjcheck
from conjcheck import InputError
from conjcheck.cli import main, progress
from conjcheck.harness.results import merge
from conjcheck.harness.runner import Interrupted
from tests.conjcheck.harness.support import POSTERIOR, adapter_file, adapter_of, posterior, result_of, run

TWO = {"gamma.mean": lambda params: params.shape / params.rate, POSTERIOR: posterior}


def test_an_operation_gets_the_same_cases_whatever_else_is_run():
    def calls(only):
        seen = []
        adapter = adapter_of(TWO | {"gamma.variance": lambda params: seen.append(params.shape) or 1.0})
        run(adapter, only=only, sweep=20, examples=None)
        return seen

    assert calls("gamma.variance") == calls("*")


def test_what_is_asked_for_must_be_there(tmp_path):
    with pytest.raises(InputError, match="none of the operations asked for by gamma"):
        run(adapter_of(TWO), only=["gamma.mean", "gamma.entropy"])
    conjcheck.generate_fixtures(tmp_path, ["gamma.mean"], count=3)
    with pytest.raises(InputError, match=f"has no case of {POSTERIOR}"):
        run(adapter_of(TWO), fixtures=tmp_path)
    assert list(run(adapter_of(TWO), fixtures=tmp_path, exclude="poisson-gamma").operations) == ["gamma.mean"]


def test_an_empty_shard_is_no_error():
    shards = [run(adapter_of(TWO), shard=f"{i}/3") for i in (1, 2, 3)]
    assert (shards[2].operations, shards[2].status) == ({}, 0)
    assert merge(shards) == [run(adapter_of(TWO))]


@pytest.mark.parametrize("target", ["my_adapter.py:adapter", "./my_adapter.py", "my_adapter"])
def test_the_settings_hold_however_the_adapter_is_named(target, tmp_path, monkeypatch):
    adapter_file(tmp_path, 'adapter.implements("gamma.mean")(lambda params: params.shape / params.rate)')
    settings = 'target = "my_adapter.py"\nsweep = 3\nexamples = 0\nout = "out"'
    (tmp_path / "pyproject.toml").write_text(f"[tool.conjcheck]\n{settings}")
    monkeypatch.chdir(tmp_path)
    assert main(["run", target]) == 0
    assert json.loads((tmp_path / "out/results.json").read_text())["operations"]["gamma.mean"]["swept"] == 3


def test_an_interrupted_run_keeps_what_it_finished():
    def interrupt(prior, data):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        run(adapter_of(TWO | {POSTERIOR: interrupt}))
    results = stop.value.results
    assert (list(results.operations), results.unfinished, results.status) == (["gamma.mean"], (POSTERIOR,), 3)


def test_a_log_shows_signs_of_life(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_FIRST_LINE", 0.001)
    with progress.progress_bar("checking", logged="operations") as report:
        report(1, 2)
        while "1 of 2 operations done" not in capsys.readouterr().err:
            pass


def three_faults(params):
    if 1e3 < params.rate < 1e4:
        raise OverflowError("too fast")
    return params.shape / params.rate * (1 + (20 < params.shape < 200) + 1e-9 * (params.shape > 1e14))


def test_each_kind_of_failure_is_shown_by_range_and_then_by_size(capsys):
    results = run(adapter_of({"gamma.mean": three_faults}), sweep=64)
    failures = results.operations["gamma.mean"].failures
    kinds = [(failure.range, failure.verdict) for failure in failures]
    assert kinds == [("everyday", "wrong"), ("everyday", "error"), ("extreme", "inaccurate")]
    conjcheck.print_summary(results)
    assert "OverflowError: too fast" in capsys.readouterr().out


def test_the_worst_operation_comes_first(capsys):
    def slightly(params):
        return params.rate * (1 + 1e-9 * (params.rate > 1e14))

    worst = {"weibull.mean": lambda params: 1.0}
    conjcheck.print_summary(run(adapter_of({"poisson.mean": slightly, "poisson.variance": slightly} | worst)), limit=1)
    assert capsys.readouterr().out.split("\n\n")[1].startswith("WRONG  weibull.mean")


def test_a_case_of_the_sweep_is_reproduced_by_its_inputs_or_its_id(tmp_path):
    body = "params.shape / params.rate * (1 + (2e4 < params.shape < 2e5))"
    path = adapter_file(tmp_path, f'adapter.implements("gamma.mean")(lambda params: {body})')
    failure = run(path, sweep=64).operations["gamma.mean"].failures[0]
    assert failure.case.startswith("sweep")
    assert main([*shlex.split(failure.reproduce)[1:], "--in-process"]) == 1
    assert run(path, sweep=64, case=f"gamma.mean/{failure.case}").status == 1


@pytest.mark.parametrize(("at_a_pole", "verdict"), [(float("nan"), "pass"), (0.0, "pass"), (-1.0, "wrong")])
def test_a_mode_at_a_pole_may_be_refused(at_a_pole, verdict, tmp_path):
    conjcheck.generate_fixtures(tmp_path, ["gamma.mode"])
    adapter = adapter_of(
        {"gamma.mode": lambda params: (params.shape - 1) / params.rate if params.shape > 1 else at_a_pole}
    )
    assert run(adapter, fixtures=tmp_path, sweep=32).operations["gamma.mode"].verdict == verdict


def test_only_judged_cases_count_as_right():
    def refuses_edges(params, x):
        if x <= 0:
            raise ValueError
        return -params.rate * x + math.log(params.rate)

    results = run(adapter_of({"exponential.logpdf": refuses_edges}))
    row = conjcheck.by_operation(results).loc["exponential.logpdf"]
    assert row.right == row.checked < row.available
    assert result_of("exponential.logpdf", refuses_edges).verdict == "pass"
