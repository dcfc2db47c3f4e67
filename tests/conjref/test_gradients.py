"""Gradients against derivatives worked out by hand or by mpmath, and what happens at guards, kinks and edges."""

import math
import subprocess
import sys

import mpmath
import numpy as np
import pytest
from scipy.special import digamma

from conjref import InputError, evaluate
from conjref.evaluation import answer
from conjref.operations import operation, operations
from conjref.reading import read_inputs
from conjref.verify.confirm import confirm

NAN = math.nan
STANDARD = {"mean": 0, "sd": 1}


def gradient(name, digits=20, **inputs):
    """Under every name, and in x."""
    op = operation(f"{name}.gradient")
    return answer(op, read_inputs(op, inputs), digits, all_names=True, cross_check=True)


def test_eval_gives_the_first_naming_to_a_hundred_digits():
    found = evaluate("gamma.cdf.gradient", params={"shape": "2.5", "scale": 4}, x=3, digits=100).value
    with mpmath.workdps(120):
        wanted = {
            "shape": mpmath.diff(lambda a: mpmath.gammainc(a, 0, 0.75, regularized=True), 2.5),
            "rate": mpmath.diff(lambda b: mpmath.gammainc(2.5, 0, 3 * b, regularized=True), 0.25),
        }
        assert list(found) == list(wanted)
        assert all(abs(found[name] / wanted[name] - 1) < 1e-100 for name in wanted)


@pytest.mark.parametrize(
    ("name", "inputs", "expected"),
    [
        ("normal.logpdf", {"params": {"mean": 1, "sd": 2}, "x": 5}, [1, 0.375, 1.5, -6, -1]),
        ("normal.logpdf", {"params": STANDARD, "x": 0}, [0, -0.5, -1, 0.5, 0]),
        ("normal.entropy", {"params": STANDARD}, [0, 0.5, 1, -0.5]),
        ("normal.kl", {"params": STANDARD, "other": STANDARD}, [0, 0, 0, 0]),
        # At a guard, the formula takes a branch that has lost the term.
        ("gamma.logpdf", {"params": {"shape": 1, "rate": 1}, "x": 2}, [math.log(2) - digamma(1), -1, 1, -1]),
        ("negative_binomial.logpdf", {"params": {"successes": 1, "p": 0.5}, "x": 2}, [1.5 - math.log(2), -2, -0.5]),
        ("binomial.logpdf", {"params": {"trials": 4, "p": 1}, "x": 4}, [4, NAN]),
        # A parameter moves the support.
        ("uniform.logpdf", {"params": {"low": 1, "high": 3}, "x": 2}, [0.5, -0.5, 0]),
        ("pareto.cdf", {"params": {"shape": 2, "scale": 1}, "x": 2}, [math.log(2) / 4, -0.5, 0.25]),
        # The value is locally constant.
        ("gamma.cdf", {"params": {"shape": 2, "rate": 3}, "x": -1}, [0, 0, 0, 0]),
        ("gamma.cdf", {"params": {"shape": 2, "rate": 3}, "x": 0}, [0, 0, 0, 0]),
        ("poisson.quantile", {"params": {"rate": 2.5}, "q": 0.5}, [0]),
        # There is a kink, a jump or no finite value.
        ("laplace.logpdf", {"params": {"loc": 1, "scale": 2}, "x": 1}, [NAN, -0.5, NAN]),
        ("uniform.logpdf", {"params": {"low": 1, "high": 3}, "x": 1}, [NAN, -0.5, NAN]),
        ("bernoulli.entropy", {"params": {"p": 0}}, [NAN, NAN]),
        ("gamma.logpdf", {"params": {"shape": 2, "rate": 3}, "x": -1}, [NAN] * 4),
        # A kink that is only near, and a slope that is only small, are told from those.
        ("laplace.logpdf", {"params": {"loc": 0, "scale": 2}, "x": 1e-300}, [0.5, -0.5, -0.5]),
        ("laplace.logpdf", {"params": {"loc": 1, "scale": 2}, "x": "1." + "0" * 99 + "1"}, [0.5, -0.5, -0.5]),
        ("exponential.cdf", {"params": {"rate": 1}, "x": 600}, np.array([600, -600, 1]) * math.exp(-600)),
        ("truncated_exponential.entropy", {"params": {"rate": 2, "low": 1, "high": "inf"}}, [-0.5, 2, 0, 0]),
        ("poisson-gamma.log_evidence", {"prior": {"shape": 1, "rate": 1}, "data": []}, [0, 0, 0]),
        ("poisson-gamma.log_evidence", {"prior": {"shape": 1, "rate": 1}, "data": [2]}, [1.5 - math.log(2), -0.5, 0.5]),
    ],
)
def test_derivatives_that_are_known(name, inputs, expected):
    found = list(gradient(name, **inputs).floats().values())
    assert found == pytest.approx(list(expected), rel=1e-14, abs=0, nan_ok=True)


def test_a_symmetric_matrix_has_a_symmetric_gradient_under_each_name():
    covariance, z = np.array([[2, 0.5], [0.5, 1]]), np.array([1.0, -2.0])
    precision = np.linalg.inv(covariance)
    found = gradient("multivariate_normal.logpdf", params={"mean": [0, 0], "covariance": covariance}, x=z).floats()
    assert np.array(found["precision"]) == pytest.approx((covariance - np.outer(z, z)) / 2)
    assert np.array(found["covariance"]) == pytest.approx((np.outer(precision @ z, precision @ z) - precision) / 2)
    assert found["x"] == pytest.approx(-precision @ z)


@pytest.mark.parametrize("p", [[0.5, 0.25, 0.25], [0.5, 0.5, 0]])
def test_a_probability_vector_has_a_centred_gradient(p):
    found = gradient("multinomial.logpdf", params={"trials": 3, "p": p}, x=[2, 1, 0]).floats()
    free = np.array([2 / p[0], 1 / p[1], 0])
    assert found == {"p": pytest.approx(free - free.mean())}


def test_counts_and_stages_have_no_gradient():
    names = [name for name in operations() if name.endswith(".gradient")]
    assert not [name for name in names if name.startswith(("hypergeometric.", "discrete_uniform."))]
    assert not [name for name in names if ".posterior." in name or ".predictive." in name]


def test_a_value_is_confirmed_at_the_callers_inputs():
    op = operation("pareto.logsf.gradient")
    inputs = read_inputs(op, {"params": {"shape": 2.5, "scale": 3}, "x": 7})
    (check,) = confirm(op, inputs, answer(op, inputs, 30))
    assert check.route == "differences of quadrature" and check.digits >= 30


@pytest.mark.parametrize("logit", [-1e6, -800, -40, 0, 3, 40, 800, 1e6])
def test_a_logit_is_exact_however_large(logit):
    with mpmath.workdps(50):
        log_p, log_rest = (-mpmath.log1p(mpmath.exp(side * mpmath.mpf(logit))) for side in (-1, 1))
        for name, params, x, wanted in (
            ("bernoulli", {}, 1, log_p),
            ("binomial", {"trials": 3}, 0, 3 * log_rest),
            ("geometric", {}, 0, log_p),
            ("negative_binomial", {"successes": 2}, 1, mpmath.log(2) + 2 * log_p + log_rest),
        ):
            found = evaluate(f"{name}.logpdf", params=params | {"logit": logit}, x=x, digits=30).value
            assert abs(found / wanted - 1) < 1e-30
        slopes = gradient("bernoulli.logpdf", params={"logit": logit}, x=1).value
        assert abs(slopes["logit"] / mpmath.exp(log_rest) - 1) < 1e-20
        assert abs(slopes["p"] * mpmath.exp(log_p) - 1) < 1e-20


def test_a_logit_is_another_name_for_p():
    with pytest.raises(InputError, match="only one of p and logit"):
        evaluate("bernoulli.mean", params={"p": 0.5, "logit": 0})


OWN = """
import conjcheck
from conjref import evaluate
from conjref.arithmetic import fn
from conjref.families.gamma import Gamma
from conjref.model import POSITIVE, Interval, Pair, parameter
from conjref.tails import Univariate
from conjref.verify import verify


class PowerLaw(Univariate):
    power = parameter(POSITIVE)
    top = parameter(POSITIVE)

    def support(self):
        return Interval(0, self.top)

    def log_kernel(self, x):
        return (self.power - 1) * fn.log(x)

    def log_normaliser(self):
        return self.power * fn.log(self.top) - fn.log(self.power)

    def tails(self, x):
        return (x / self.top) ** self.power, 1 - (x / self.top) ** self.power

    quantile = entropy = kl = None


class PowerLawGamma(Pair):
    likelihood, prior = PowerLaw, Gamma

    def observation(self, theta):
        return PowerLaw(power=theta, top=fn.number(1))

    def posterior(self, prior, data):
        return Gamma(shape=prior.shape + data.n, rate=prior.rate - data.sum_log)

    def log_base(self, data):
        return -data.sum_log


found = evaluate("power_law.cdf.gradient", params={"power": 2, "top": 2}, x=1).floats()
assert abs(found["top"] + 0.25) < 1e-15, found
checks = [check for check in verify(PowerLawGamma, digits=25).checks if check.identity.endswith(".gradient")]
assert len(checks) == 5 and all(check.outcome == "agrees" for check in checks), checks

adapter = conjcheck.Adapter("own")
adapter.implements("power_law.logpdf.gradient")(lambda params, x: {"power": 0.0, "top": -params.power / params.top})
assert conjcheck.run(adapter, sweep=8, examples=0, isolate=False).status == 1
"""


def test_a_family_and_a_pair_of_ones_own_have_gradients_that_verify():
    """In another process, since they join the catalogue."""
    done = subprocess.run([sys.executable, "-c", OWN], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
