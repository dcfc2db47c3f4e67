import dataclasses

import pytest
from flint import arb, fmpq

from conjcheck.cli import main
from conjref import InputError, NotCertified, subject
from conjref.arithmetic import fn, working
from conjref.evaluation import answer
from conjref.integrate import tally
from conjref.model import REAL, Family, parameter
from conjref.operations import operation
from conjref.reading import read_inputs
from conjref.routes.density import density_of
from conjref.verify import confirm, verify
from conjref.verify.comparison import Comparison, judge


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


def test_an_operation_stands_for_the_subjects_that_it_rests_on():
    result = verify("exponential.mean", "bernoulli-beta.predictive.entropy", digits=10)
    assert {check.subject for check in result.checks} == {"exponential", "bernoulli-beta", "bernoulli"}
    with pytest.raises(InputError, match=r"did you mean 'exponential\.mean'"):
        verify("exponential.meen")


def test_a_hasty_integral_that_is_wrong_raises_no_alarm(monkeypatch):
    monkeypatch.setattr(tally, "_HASTY_SHARE", 0.1)
    assert verify("gamma_shape").passed


@pytest.mark.parametrize(("found", "required", "size"), [(arb(1, "inf"), 40, 0), (5.0, 0, float("inf"))])
def test_a_route_with_an_endless_error_confirms_nothing(found, required, size):
    with working(200):
        check = judge(Comparison("mean", "any", lambda: fn.number(1), found, required, size), "", "", 200)
    assert check.outcome == "not converged"


def test_the_routes_see_each_peak_of_a_users_density():
    class TwoPeaks(Family, abstract=True):
        gap = parameter(REAL)

        def support(self):
            return REAL

        def log_kernel(self, x):
            return fn.log(fn.exp(-x * x) + fn.exp(-((x - self.gap) ** 2)))

    with working(150):
        density = density_of(lambda: TwoPeaks(gap=fn.number(100)), 20)
        assert float(density.integral(lambda x: [x]).means[0]) == 50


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
