import pytest

import conjcheck
from tests.faults.mirror import mirrored

OPERATIONS = [
    "binomial-beta.log_joint_predictive",
    "linear_regression-multivariate_normal_gamma.posterior",
    "markov_chain-dirichlet_rows.posterior",
    "normal_gamma.logpdf",
    "normal_wishart.sample",
    "gamma.from_mean_stats",
]


@pytest.mark.parametrize("name", OPERATIONS)
def test_right_answers_raise_no_alarm(name):
    results = conjcheck.run(mirrored([name], lists=True), examples=3, sweep=16, isolate=False)
    assert results.operations[name].verdict == "pass"
