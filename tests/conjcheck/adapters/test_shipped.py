"""The shipped adapters call their libraries rightly. Nothing here needs a library to stay broken."""

import importlib.util
import inspect
import re
import shlex
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest

import conjcheck
from conjcheck.harness.adapter.targets import load_adapter
from conjref.errors import InputError


def verdicts(target, only, **options):
    results = conjcheck.run(target, only=only, examples=0, sweep=0, **options)
    assert len(results.operations) >= len(only)
    return {name: result.verdict for name, result in results.operations.items()}


def agrees(found):
    return all(verdict in ("pass", "fragile", "inaccurate") for verdict in found.values())


@pytest.mark.parametrize(
    ("target", "module", "only"),
    [
        ("scipy", "scipy", ["*.logpdf", "wishart.entropy"]),
        ("conjugate-models", "conjugate", ["poisson-gamma.posterior", "normal-*", "multivariate_normal-*"]),
        ("bayesml", "bayesml", ["*.log_evidence", "autoregression-*.posterior"]),
        ("cprior", "cprior", ["poisson-gamma.posterior", "uniform-pareto.predictive.mean"]),
        ("conjugate-prior", "conjugate_prior", ["binomial-beta.posterior", "normal-normal.posterior"]),
        ("scikit-learn", "sklearn", ["linear_regression-*", "gaussian_process_matern32.*"]),
        ("statsmodels", "statsmodels", ["linear_gaussian.smoother", "linear_gaussian.forecast"]),
        ("filterpy", "filterpy", ["linear_gaussian.smoother", "linear_gaussian.log_evidence"]),
        ("pykalman", "pykalman", ["linear_gaussian.filter", "linear_gaussian.log_evidence"]),
        ("pgmpy", "pgmpy", ["conditional_table-*.posterior.mean"]),
        ("river", "river", ["*.posterior", "*.predictive"]),
        ("bayesian-testing", "bayesian_testing", ["poisson-gamma.posterior.probability_greater"]),
        ("bayesianbandits", "bayesianbandits", ["*.posterior"]),
        ("jax", "jax", ["gamma.logpdf", "student_t.logpdf"]),
        ("pymc", "pymc", ["gamma.logpdf", "weibull.logcdf.gradient"]),
        ("dynamax", "dynamax", ["normal-normal_inverse_gamma.posterior", "normal_inverse_gamma.mode"]),
        ("pyro", "pyro", ["poisson-gamma.posterior", "negative_binomial.mean"]),
        ("torch", "torch", ["gamma.logpdf", "gamma.kl.gradient", "negative_binomial.logpdf"]),
        ("torch-float32", "torch", ["gamma.logpdf", "wishart.mean"]),
        ("numpyro", "numpyro", ["gamma.logpdf", "gamma.kl.gradient", "negative_binomial.mean"]),
    ],
)
def test_right_formulas_are_not_called_wrong(target, module, only):
    if not importlib.util.find_spec(module):
        pytest.skip(f"{target} is not installed")
    found = verdicts(target, only)
    assert agrees(found), found


def test_conjugate_models_adapter_passes_on_what_the_library_answers(monkeypatch):
    """An update that is put right passes, and one that is made wrong does not, whatever the library does today."""
    models = pytest.importorskip("conjugate.models")
    adapter = load_adapter("conjugate-models")
    for slip, verdict in [(0, "pass"), (1, "wrong")]:

        def update(*, x_total, n, prior, slip=slip):
            return type(prior)(prior.alpha + x_total + slip, prior.beta + n)

        monkeypatch.setattr(models, "poisson_gamma", update)
        assert verdicts(adapter, ["poisson-gamma.posterior"], isolate=False) == {"poisson-gamma.posterior": verdict}


def test_every_model_of_conjugate_models_is_used():
    models = pytest.importorskip("conjugate.models")
    source = files("conjcheck.adapters").joinpath("conjugate_models.py").read_text(encoding="utf-8")
    functions = {name: f for name, f in vars(models).items() if inspect.isfunction(f) and not name.startswith("_")}
    public = [name for name, f in functions.items() if {"prior", "distribution"} & {*inspect.signature(f).parameters}]
    current = [name for name in public if "deprecated" not in inspect.getsource(functions[name])]
    assert len(current) > 40
    assert [name for name in current if not re.search(rf"models\.{name}\b", source)] == []


@pytest.mark.parametrize(
    ("package", "only"),
    [
        ("stats", ["*.logpdf", "student_t.quantile"]),
        ("extraDistr", ["*.logpdf", "categorical.quantile"]),
        ("LearnBayes", ["*.posterior", "multivariate_t.logpdf"]),
    ],
)
def test_r_packages(package, only):
    probe = ["Rscript", "-e", f"library(jsonlite); library({package})"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip(f"R with {package} is not installed")
    script = files("conjcheck.adapters") / "packages.R"
    found = verdicts(None, only, exec=shlex.join(["Rscript", str(script), package]))
    assert agrees(found), found


@pytest.mark.parametrize(
    ("name", "package", "only"),
    [
        ("jstat", "jstat", ["gamma.mean", "student_t.variance", "normal.sample"]),
        ("stdlib", "@stdlib/stats", ["gamma.mean", "student_t.variance", "pareto.cdf"]),
    ],
)
def test_javascript_packages(name, package, only):
    probe = ["node", "-e", f"require.resolve('{package}')"]
    if not shutil.which("node") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip(f"Node with {package} is not installed")
    script = files("conjcheck.adapters") / f"{name}.js"
    found = verdicts(None, only, exec=shlex.join(["node", str(script)]))
    assert agrees(found), found


@pytest.mark.parametrize(
    ("target", "module", "package"),
    [("scikit-learn", "sklearn", "scikit-learn"), ("torch-float32", "torch", "torch"), ("pyro", "pyro", "pyro-ppl")],
)
def test_a_missing_library_is_named_as_pip_knows_it(target, module, package, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f"pip install {package}$"):
        conjcheck.run(target, isolate=False)
