from functools import cache

import numpy as np
import pytest

from conjcheck.cases.case import flat
from conjcheck.cases.generation.inputs import draw_inputs
from conjcheck.cases.generation.regimes import RECIPES
from conjcheck.cases.judge import judge
from conjcheck.cases.views import all_names, eta_of, expanded, stats_of
from conjcheck.fixtures.build import cases_of
from conjcheck.fixtures.store import FixtureSet
from conjref.numerics.drawing import Source
from conjref.operations import operation


@cache
def cases(name):
    return cases_of(operation(name))


def test_no_two_recipes_share_an_id():
    assert len({recipe.id for recipe in RECIPES}) == len(RECIPES)


@pytest.mark.parametrize(
    ("name", "regimes"),
    [
        (
            "poisson-gamma.posterior",
            "no data, one observation, all zeros, large counts, long data, weights, covariates",
        ),
        ("binomial-beta.log_evidence", "all successes, equal observations, huge parameters, tiny parameters"),
        ("categorical.entropy", "a zero probability, dimension 10"),
        ("beta.logpdf", "x below the support, x above the support, far upper tail, far lower tail"),
        ("multivariate_normal.entropy", "dimension 1, ill-conditioned matrix, nearly singular matrix, large offset"),
        (
            "linear_regression-multivariate_normal.posterior",
            "rank-deficient design, ill-conditioned design, more columns than rows",
        ),
    ],
)
def test_regimes_follow_from_the_declarations(name, regimes):
    assert {case.regime for case in cases(name)} >= set(regimes.split(", "))


def test_benign_inputs_are_generic_and_in_the_bulk():
    for case in cases("beta.logpdf"):
        if case.kind == "benign":
            numbers = flat(case.inputs["params"])
            assert len({0, 1, *numbers}) == len(numbers) + 2 and case.expected > -5 and case.single


def test_zero_log_zero_is_asked():
    assert any(case.inputs["params"]["alpha"] == 1 and case.inputs["x"] == 0 for case in cases("beta.logpdf"))


def test_products_of_counts_overflow_int64():
    assert any(min(expanded(case.inputs["data"]), default=0) ** 2 > 2**63 for case in cases("poisson-gamma.posterior"))


def test_a_prior_predictive_has_benign_and_stress_cases():
    kinds = [case.kind for case in cases("poisson-gamma.predictive") if not case.n]
    assert kinds.count("benign") >= 8 and kinds.count("stress") >= 4


def test_a_one_pass_sum_of_squares_is_inaccurate_at_every_large_offset():
    verdicts = {}
    for case in cases("normal-normal_gamma.posterior"):
        if "weights" not in case.inputs and case.n:
            prior, x = case.inputs["prior"], np.array(expanded(case.inputs["data"]))
            kappa = prior["kappa"] + len(x)
            mean = (prior["kappa"] * prior["mean"] + x.sum()) / kappa
            scatter = (x * x).sum() - len(x) * x.mean() ** 2
            rate = prior["rate"] + (scatter + prior["kappa"] * len(x) / kappa * (x.mean() - prior["mean"]) ** 2) / 2
            found = judge(case, {"mean": mean, "kappa": kappa, "shape": prior["shape"] + len(x) / 2, "rate": rate})
            verdicts.setdefault("offset" if case.axis == "offset" and case.at > 1e6 else case.kind, set()).add(
                found.verdict
            )
    assert verdicts["offset"] == {"inaccurate"} and verdicts["benign"] == {"pass"}


def test_drawn_inputs_have_the_types_of_their_domains():
    inputs = draw_inputs(operation("poisson-gamma.predictive.pdf"), Source("one"), 5, ("exposure",))
    assert [type(x) for x in (*inputs["data"], inputs["x"])] == [int] * 6
    assert {type(x) for x in (*inputs["prior"].values(), *inputs["exposure"])} == {float}


def test_other_forms_of_the_inputs_are_rounded_once():
    gamma, update = {"params": {"shape": 2.5, "rate": 3.0}}, {"prior": {"shape": 2.5, "rate": 3.0}, "data": [1.5, 0.25]}
    assert all_names(operation("gamma.mean"), gamma, "params") == {"shape": 2.5, "rate": 3.0, "scale": 1 / 3}
    assert eta_of(operation("gamma.mean_stats"), gamma) == [1.5, -3.0]
    assert stats_of(operation("exponential-gamma.posterior"), update)["sum"] == 1.75


def test_an_operation_s_cases_do_not_depend_on_the_others():
    def summary(found):
        return [(case.id, case.inputs, case.expected, case.budget("float64")) for case in found]

    assert summary(cases("beta.logpdf")) == summary(FixtureSet().cases("beta.logpdf"))
