import math
from collections import Counter
from itertools import combinations

import pytest
from scipy import stats

from conjcheck.cases.accepts.declaration import read_accepts
from conjcheck.cases.judge import GENERATED_MARGIN, judge
from conjcheck.cases.live import live_case
from conjcheck.cases.ranges import range_of
from conjcheck.cases.sweep.first_look import second_look
from conjcheck.cases.sweep.scope import Demand
from conjcheck.cases.sweep.strata import LEVELS, ROUND, Round
from conjcheck.cases.sweep.sweep import Sweep
from conjref.operations import operation


def swept(name, size=ROUND, dtype="float64", seed=0):
    return [
        case for batch in Sweep(Demand(read_accepts(operation(name)), dtype), size, seed).batches() for case in batch
    ]


def test_every_pair_of_levels_is_met_once():
    design = Round("any")
    columns = [design.levels(f"factor {i}") for i in range(12)]
    assert all(len(set(zip(a, b, strict=True))) == LEVELS**2 for a, b in combinations(columns, 2))


def test_each_decade_of_a_prior_meets_each_octave_of_length():
    met = {
        (math.floor(math.log10(case.inputs["prior"]["shape"])), case.n.bit_length())
        for case in swept("poisson-gamma.posterior")
    }
    wanted = {(decade, octave) for decade in range(-3, 6) for octave in range(1, 15)}
    assert len(wanted - met) <= 3  # a value that is made whole may cross into the next decade


def test_points_fall_in_every_band_of_position():
    edges = (1e-13, 1e-9, 1e-6, 1e-3, 0.03, 0.15, 0.3, 0.45, 0.5001)
    bands = Counter()
    for case in swept("student_t.logpdf"):
        params, x = case.inputs["params"], case.inputs["x"]
        below = stats.t.cdf(-abs(x - params["loc"]) / params["scale"], params["df"])
        bands[x > params["loc"], next(i for i, edge in enumerate(edges) if below < edge)] += 1
    assert all(bands[upper, band] >= 5 for upper in (False, True) for band in range(1, len(edges)))
    assert bands[False, 0] == bands[True, 0] == 0


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    "name",
    [
        *("beta.cdf", "poisson.logpdf", "laplace.quantile", "normal_wishart.logpdf", "multinomial.logpdf"),
        *("normal-normal_gamma.log_joint_predictive", "markov_chain-dirichlet_rows.posterior", "gamma.from_eta"),
        "linear_regression-multivariate_normal.predictive.kl",
    ],
)
def test_the_cases_are_everyday_ones_and_a_first_look_has_the_true_value(name, dtype):
    op, cases = operation(name), swept(name, 16, dtype)
    assert len(cases) == 16
    assert sum(range_of(op, case) == "everyday" for case in cases) >= 10
    for case in cases[:4]:
        assert judge(live_case(op, case.inputs), case.expected).verdict == "pass"


@pytest.mark.parametrize(
    ("name", "inputs", "expected"),
    [
        ("gamma.mean", {"params": {"shape": 1e6, "rate": 1e-5}}, "everyday"),
        ("gamma.mean", {"params": {"shape": 1e7, "rate": 1.0}}, "extreme"),
        ("gamma.cdf", {"params": {"shape": 2.0, "rate": 1.0}, "x": 0.0}, "edge"),
        ("normal.cdf", {"params": {"mean": 500.0, "variance": 1.0}, "x": 493.5}, "everyday"),
        ("normal.cdf", {"params": {"mean": 500.0, "variance": 1.0}, "x": 492.0}, "extreme"),
        ("normal.mean", {"params": {"mean": 500.0, "variance": 1e-2}}, "extreme"),
        ("poisson-gamma.posterior", {"prior": {"shape": 1.0, "rate": 1.0}, "data": [3]}, "everyday"),
        ("poisson-gamma.posterior", {"prior": {"shape": 1.0, "rate": 1.0}, "data": []}, "edge"),
        ("truncated_normal.mean", {"params": {"mean": 0.0, "sd": 1.0, "low": 0.0, "high": math.inf}}, "everyday"),
        ("lognormal.sd", {"params": {"mu": 2.0, "sigma": 20.0}}, "extreme"),
        ("dirichlet.mean", {"params": {"alpha": [2.0] * 11}}, "extreme"),
        ("wishart.mean", {"params": {"df": 3.0, "scale": [[1e4, 0.0], [0.0, 1e-4]]}}, "extreme"),
    ],
)
def test_ranges(name, inputs, expected):
    assert range_of(operation(name), live_case(operation(name), inputs)) == expected


def test_under_three_digits_is_wrong_in_float64_but_within_its_budget_fragile_in_float32():
    case = live_case(operation("gamma.entropy"), {"params": {"shape": 5e5, "rate": 1.0}})
    assert [judge(case, case.expected * 1.01, dtype).verdict for dtype in ("float64", "float32")] == [
        "wrong",
        "fragile",
    ]
    assert judge(case, case.expected * (1 + 1e-4)).verdict == "inaccurate"


@pytest.mark.parametrize(
    ("name", "fixed"), [("pareto.kl", "scale"), ("pareto.kl.gradient", "scale"), ("weibull.kl", "shape")]
)
def test_a_divergence_is_asked_between_different_fixed_parameters(name, fixed):
    cases = swept(name, 16)
    assert sum(case.inputs["params"][fixed] != case.inputs["other"][fixed] for case in cases) >= len(cases) / 4 > 0


def test_no_quantile_of_the_sweep_is_beyond_everyday_points():
    assert max(case.expected for case in swept("lomax.isf", dtype="float32")) <= 1e30


@pytest.mark.parametrize(("scale", "expected"), [(1.0, "everyday"), (1e-6, "extreme")])
def test_a_case_is_not_everyday_if_its_first_observation_leaves_a_singular_posterior(scale, expected):
    prior = {"mean": [0.0, 0.0], "kappa": 1.0, "df": 3.0, "scale": [[scale, 0.0], [0.0, scale]]}
    op = operation("multivariate_normal-normal_inverse_wishart.log_evidence")
    case = live_case(op, {"prior": prior, "data": [[900.0, 800.0], [-700.0, 600.0], [100.0, -900.0]]})
    assert range_of(op, case) == expected


@pytest.mark.parametrize("name", ["gamma.cdf", "beta.sf", "poisson.cdf", "lomax.sf", "poisson-gamma.posterior.cdf"])
def test_a_second_look_passes_nothing_that_the_true_budget_fails(name):
    op = operation(name)
    for case in swept(name, 24):
        if case.provisional and (wider := second_look(op, case, "float64")):
            true = live_case(op, case.inputs).budget("float64").error
            assert wider.budget("float64").error <= GENERATED_MARGIN * true + 1e-300
