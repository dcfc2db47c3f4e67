import json
import shutil
import subprocess
import sys

import pytest

from conjcheck.cli import main
from tests.conjcheck.harness.support import adapter_file

MEAN = 'adapter.implements("gamma.mean")(lambda params: params.shape / params.rate)'


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("body", "arguments", "message"),
    [
        (None, ["nowhere.py"], "nowhere.py: no such file"),
        (None, ["exampel"], "did you mean 'example'"),
        (None, [], "give either a target"),
        ("import no_such_library", [], "line 3: ModuleNotFoundError"),
        ("del adapter", [], "has no Adapter called adapter"),
        ("", [], "nothing was checked"),
        (MEAN, ["--only", "beta*"], "nothing was checked"),
        (MEAN, ["--only", "gama"], "did you mean 'gamma'"),
        (MEAN, ["--shard", "3/2"], "a shard is I/N"),
        (MEAN, ["--fail-on", "bad"], "expected wrong, error"),
        (MEAN, ["--examples", "-1"], "examples"),
        (MEAN, ["--baseline", "absent.json"], "absent.json"),
        (MEAN, ["--case", "gamma.mean/benign-0001"], "did you mean 'benign-001'"),
        (
            MEAN,
            ["--case", "gamma.mean/search-benign", "--inputs", '{"params":{"shape":-1,"rate":2}}'],
            "greater than 0",
        ),
        (MEAN.replace("gamma.mean", "gamma.maen"), [], "did you mean 'gamma.mean'"),
        (MEAN.replace("lambda params", "lambda param"), [], "did you mean 'params'"),
        (MEAN.replace('")', '", tolerence=0.1)'), [], "tolerence"),
        ('adapter.implements("poisson-gamma.posterior")(lambda prior: 0)', [], "must name data"),
    ],
)
def test_a_mistake_is_one_line(body, arguments, message, tmp_path, capsys):
    target = [] if body is None else [adapter_file(tmp_path, body).name]
    assert main(["run", *target, *arguments, "--in-process"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("result", "message"),
    [('{"shape": 1}', "lacks rate or scale"), ('{"shape": [1, 2], "rate": 1}', "must be a number"), ("None", "None")],
)
def test_a_malformed_result_is_explained(result, message, tmp_path, capsys):
    path = adapter_file(tmp_path, f'adapter.implements("poisson-gamma.posterior")(lambda prior, data: {result})')
    assert main(["run", str(path), "--in-process"]) == 1
    assert message in capsys.readouterr().out


def test_settings_come_from_pyproject(tmp_path, monkeypatch):
    adapter_file(tmp_path, MEAN)
    (tmp_path / "pyproject.toml").write_text('[tool.conjcheck]\ntarget = "my_adapter.py"\nexamples = 3\nout = "report"')
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    assert main(["run", "--seed", "4", "--in-process"]) == 0
    results = json.loads((tmp_path / "report" / "results.json").read_text())
    assert (results["format"], results["seed"], results["settings"]["examples"]) == (1, 4, 3)
    assert results["operations"]["gamma.mean"]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("language", "program", "target"),
    [
        ("python", sys.executable, ["adapter.py"]),
        ("node", "node", ["--exec", "node adapter.js"]),
        ("r", "Rscript", ["--exec", "Rscript adapter.R"]),
    ],
)
def test_a_starter_runs_and_fails_when_it_is_broken(language, program, target, tmp_path):
    if not shutil.which(program) or (
        language == "r" and subprocess.run([program, "-e", "library(jsonlite)"]).returncode
    ):
        pytest.skip(f"needs {program}")
    assert (main(["init", "--language", language]), main(["init", "--language", language])) == (0, 2)
    assert main(["run", *target, "--examples", "3"]) == 0
    (path,) = tmp_path.glob("adapter.*")
    path.write_text(path.read_text().replace("scale\n", "rate\n").replace("scale,\n", "rate,\n"))
    assert main(["run", *target, "--only", "gamma.mean"]) == 1


def test_the_r_starter_keeps_the_parts_of_a_compound_point_apart(tmp_path):
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", "library(jsonlite)"]).returncode:
        pytest.skip("needs Rscript")
    assert main(["init", "--language", "r"]) == 0
    path = tmp_path / "adapter.R"
    probe = "operations <- list(shape = function(x) c(is.list(x), length(x), dim(if (is.list(x)) x[[2]] else x)),"
    path.write_text(path.read_text().replace("operations <- list(", probe))
    square = [[1, 2], [3, 4]]
    shapes = [
        ([square, square], [1, 2, 2, 2]),
        ([[1, 2], square], [1, 2, 2, 2]),
        ([[[1]], [[2]]], [1, 2, 1, 1]),
        ([[1], 2], [1, 2]),
        ([[1, 2, 3], [4, 5, "inf"]], [0, 6, 2, 3]),
        ([[1], [2]], [0, 2, 2, 1]),
        ([], [0, 0]),
    ]
    requests = "".join(json.dumps({"id": 1, "operation": "shape", "inputs": {"x": x}}) + "\n" for x, _ in shapes)
    replies = subprocess.run(["Rscript", path], input=requests, capture_output=True, text=True).stdout.splitlines()
    assert [list(map(int, json.loads(reply)["value"])) for reply in replies] == [shape for _, shape in shapes]


def test_pytest_gets_one_test_for_each_operation(tmp_path):
    pytest.importorskip("xdist")
    adapter_file(
        tmp_path,
        f"""
        {MEAN}
        adapter.implements("gamma.variance", "gamma.mode", "gamma.entropy")(lambda params: 7.0)
        adapter.implements("poisson.mean")(lambda params: params.rate)
        import conjcheck
        test_it = conjcheck.conformance_test(adapter, xfail={{"gamma.mode": "known", "poisson": "stale"}}, examples=1)
        """,
    ).rename("test_mine.py")
    done = subprocess.run([sys.executable, "-m", "pytest", "-n1", "-k", "not entropy"], capture_output=True, text=True)
    assert "2 failed, 1 passed, 1 xfailed" in done.stdout
    assert "XPASS(strict)" in done.stdout
    assert "conjcheck run test_mine.py --case gamma.variance/benign" in done.stdout
