import json
import random
from fractions import Fraction

import numpy as np
import pytest

import conjcheck
from conjcheck.cli import main, progress
from conjref.families.gamma import Gamma

POISSON = "poisson-gamma.posterior prior.shape=2 prior.rate=1"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(["eval", *line.split()]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in line else out

    return run


def test_text_and_json(run):
    assert run(f"{POISSON} data=[3,4,1]") == "shape = 10\nrate = 4\n# proved to 50 digits\n"
    reply = run("gamma.mean params.shape=2 params.scale=1/3 --digits 5 --json")
    assert (reply["value"], reply["status"], reply["digits"]) == ("0.66667", "proved", 5)


def test_typed_decimals_are_exact_inside_lists_and_floats_are_binary(run):
    params = "params.mean=[0.1,.2] params.covariance=[[0.3,0.1],[0.1,7e-1]]"
    assert run(f"multivariate_normal.covariance {params} --json")["value"] == [["0.3", "0.1"], ["0.1", "0.7"]]
    value = conjcheck.evaluate("gamma.mean", params={"shape": 0.1, "rate": 1}, digits=60)
    assert Fraction(value.text()) == Fraction(0.1)


@pytest.mark.parametrize(
    ("rows", "mean", "sd"),
    [
        (["10000001", "10000003", "10000002"], "10000002", "1"),
        (["1000000.2", *["1000000.1", "1000000.3"] * 500], "1000000.2", "0.1"),
        (["10000000.2", *["10000000.1", "10000000.3"] * 500], "10000000.2", "0.1"),
    ],
    ids=["NumAcc1", "NumAcc3", "NumAcc4"],
)
def test_the_certified_values_of_nist(run, tmp_path, rows, mean, sd):
    (tmp_path / "y.csv").write_text("\n".join(["y", *rows]))
    value = run("normal-normal_gamma.posterior prior=independence_jeffreys data=@y.csv --json")["value"]
    assert value["mean"] == mean
    assert Fraction(value["rate"]) / Fraction(value["shape"]) == Fraction(sd) ** 2


def test_several_inputs_from_one_file(run, tmp_path):
    (tmp_path / "f.csv").write_text("k;years;w\n3;0,5;2\n4;1,25;1\n")
    files = "data=@f.csv exposure=@f.csv weights=@f.csv --column k --column exposure=years --column weights=3"
    reply = run(f"{POISSON} {files} --json")
    assert reply["value"] == {"shape": "12", "rate": "3.25"}
    assert reply["files"][1] == "f.csv: read 2 values of column 'years' from rows 2 to 3, with decimal commas"


def test_verify_gives_no_value_from_a_wrong_formula(run, monkeypatch):
    line = "gamma.mean params.shape=2.5 params.rate=3 --verify"
    assert "confirmed to 50 digits: mean, by quadrature" in run(line)
    monkeypatch.setattr(Gamma, "expectation", lambda self: self.shape / self.rate * (10**45 + 1) / 10**45)
    assert "could not confirm gamma.mean" in run(line, 3)


def test_draws_are_those_of_python(run):
    printed = run("gamma.sample params.shape=2 params.rate=1 size=3 seed=7").split()
    drawn = conjcheck.evaluate("gamma.sample", params={"shape": 2, "rate": 1}, size=3, seed=7)
    assert np.array_equal(np.array(printed, float), drawn)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("poisson-gamma.posterio", "did you mean"),
        (f"{POISSON} data=[3, 4]", "put quotes"),
        (f"{POISSON} data=[1,000]", "leading zero"),
        (f"{POISSON} data=", "missing"),
        (f"{POISSON} data={'[' * 5000}", "nested"),
        (f"{POISSON} data=[1e999999999]", "limit"),
        (f"{POISSON} prior.rate=3", "prior.rate is given twice"),
        (f"{POISSON} prior=flat", "prior is given twice"),
        (f"{POISSON} data=@absent.csv", "absent.csv: No such file"),
        (f"{POISSON} data=[1] --column x", "no data=@FILE"),
        (f"{POISSON} digits=3", "unknown input"),
        (f"{POISSON} --digits 1001", "digits must be"),
        ("gamma.mean params.shape=-2 params.rate=1", "shape must be greater than 0"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_mistake_is_one_line(run, line, message):
    error = run(line, 2)
    assert message in error
    assert error.count("\n") == 1


def test_no_arguments_give_a_traceback():
    rng = random.Random(0)
    commands = [
        f"{POISSON} data=[3,4] weights=[1,2] exposure=[1,2]",
        "binomial-beta.posterior prior=flat data=[1,2] trials=[3,4]",
        "multinomial-dirichlet.predictive.logpdf prior=jeffreys known.trials=2 data=[[1,2]] x=[1,1]",
        "normal-normal_gamma.posterior.logpdf prior=independence_jeffreys data=[1,2,4] x=[1,2]",
        "multivariate_normal.logpdf params.mean=[0,1] params.covariance=[[2,1],[1,2]] x=[1,1]",
        "gamma.kl params.shape=2 params.rate=1 other.shape=3 other.scale=2",
    ]
    values = (
        '0 -1 .5 1e300 1e-300 nan inf 1/0 x [] [[]] [1] [[1],2] [[1,2],[3,4]] {} {a:1} [{}] " "1" ] @ @. @~? flat null'
    )
    values += " {block:[1],repeat:2} {block:1,repeat:[]} {block:[],repeat:1e99} [1,1] [[[1]]]"
    for _ in range(400):
        operation, *arguments = rng.choice(commands).split()
        name = arguments.pop(rng.randrange(len(arguments))).partition("=")[0]
        name = rng.choice([name, name, name, name.partition(".")[0], f"{name}.a", "known"])
        assert main(["eval", operation, *arguments, f"{name}={rng.choice(values.split())}"]) in (0, 2, 3)


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal_and_is_wiped(terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_TICK", 0.001)
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    parameters = ["params.successes=3", "params.alpha=2.5", "params.beta=1.5"]
    assert main(["eval", "beta_negative_binomial.entropy", *parameters, "--digits", "100"]) == 0
    shown = capsys.readouterr().err
    assert ("points integrated" in shown and shown.endswith(" \r")) if terminal else shown == ""


def test_a_file_of_parameters_is_reported_as_read(tmp_path, capsys):
    (tmp_path / "alpha.csv").write_text("alpha\n1\n3\n")
    assert main(["eval", "dirichlet.mean", f"params.alpha=@{tmp_path / 'alpha.csv'}"]) == 0
    assert "read 2 values of column 'alpha'" in capsys.readouterr().out
