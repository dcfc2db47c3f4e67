import dataclasses

import pytest
from flint import fmpq

from conjcheck.cli import main
from conjref import NotCertified, subject
from conjref.arithmetic import fn
from conjref.evaluation import answer
from conjref.operations import operation
from conjref.reading import read_inputs
from conjref.verify import confirm, verify


def test_mpmath_agrees_too():
    assert verify("exponential-gamma", "bernoulli", arithmetic="mpmath").passed


def test_the_command_tabulates_digits_and_writes_its_table(tmp_path, capsys):
    assert main(["verify", "exponential", "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("differentiating A", "quadrature", "Monte Carlo", "PASSED"))
    assert (tmp_path / "verification.csv").read_text().count("agrees") > 100


def test_a_wrong_formula_is_status_1(monkeypatch, capsys):
    monkeypatch.setattr(subject("exponential"), "var", lambda self: 1 / self.rate)
    assert main(["verify", "exponential"]) == 1
    assert "variance by quadrature disagrees" in capsys.readouterr().out


def test_an_integral_that_diverges_is_reported_as_status_3(monkeypatch, capsys):
    monkeypatch.setattr(subject("lomax"), "log_kernel", lambda self, x: -fn.log(1 + x))
    monkeypatch.setattr(subject("lomax"), "sample", None)
    assert main(["verify", "lomax"]) == 3
    assert "total mass by quadrature not converged" in capsys.readouterr().out


def test_monte_carlo_catches_a_wrong_sampler(monkeypatch):
    monkeypatch.setattr(
        subject("exponential"), "sample", lambda self, rng, size: rng.exponential(1.1 / float(self.rate), size)
    )
    assert {check.route for check in verify("exponential").disagreements} == {"Monte Carlo"}


def test_any_number_of_jobs_gives_the_same_checks():
    assert verify("bernoulli*", jobs=2) == verify("bernoulli*")


NORMAL_GAMMA = {"prior": {"mean": 1, "kappa": 2, "shape": 3, "rate": 4}, "data": ["0.1", 2, 5]}


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("normal-normal_gamma.posterior", NORMAL_GAMMA),
        ("normal-normal_gamma.posterior", NORMAL_GAMMA | {"prior": "independence_jeffreys"}),
        ("normal-normal_gamma.log_evidence", NORMAL_GAMMA),
        ("normal-normal_gamma.predictive.quantile", NORMAL_GAMMA | {"q": "0.975"}),
        ("normal-normal_gamma.posterior.marginal_mean", NORMAL_GAMMA),
        ("poisson-gamma.predictive", {"prior": {"shape": 2, "rate": 1}, "data": [3, 4]}),
        ("beta.sf", {"params": {"alpha": "1e9", "beta": "3e9"}, "x": "0.2501"}),
        ("gamma.log_partition", {"eta": [1, -2]}),
        ("gamma.from_mean_stats", {"mean_stats": ["0.1", 2]}),
        ("wishart.entropy", {"params": {"df": 5, "scale": [[2, 1], [1, 3]]}}),
    ],
)
def test_one_value_is_confirmed_and_a_changed_one_is_not(name, given):
    op = operation(name)
    inputs = read_inputs(op, given)
    value = answer(op, inputs)
    assert all(check.digits >= 50 for check in confirm(op, inputs, value))
    wrong = {k: v + fmpq(1, 10**30) for k, v in value.balls.items()} if op.returns else value.balls * 2
    with pytest.raises(NotCertified):
        confirm(op, inputs, dataclasses.replace(value, balls=wrong))
