import pytest

from conjcheck.fixtures.store import FixtureSet
from tests.false_alarms import gradients, sweeps
from tests.false_alarms.autodiff import ENGINES, is_installed
from tests.false_alarms.trial import covered, outcomes_of, summarise


def test_fresh_cases_raise_no_false_alarm():
    counts, alarms, _ = summarise("a fixed slice")
    assert alarms == [] and counts["pass"] > 1_000


def test_the_shipped_updates_raise_no_false_alarm():
    fixtures = FixtureSet()
    cases = [case for op in covered() if op.quantity is None for case in fixtures.cases(op.id)]
    plain = [case for case in cases if case.n <= 200 and case.inputs.keys() <= {"prior", "known", "data", "design"}]
    outcomes = [outcome for case in plain if case.kind != "benign" for outcome in outcomes_of(case)]
    assert len(outcomes) > 2_000
    assert [(o.who, o.dtype, o.case.operation, o.case.id) for o in outcomes if o.is_alarm] == []


def test_the_sweep_raises_no_false_alarm():
    counts, alarms = sweeps.trial("a fixed slice", 1_500, size=8)
    assert alarms == [] and counts["pass"] > 1_200


@pytest.mark.parametrize("engine", ENGINES)
def test_automatic_derivatives_raise_no_false_alarm(engine):
    if not is_installed(engine):
        pytest.skip(f"{engine} is not installed")
    only = ["normal.log*", "gamma.*", "binomial.*", "truncated_normal.logpdf*", "poisson-gamma.*"]
    counts, alarms = gradients.trial(engine, "float64", seed=1, sweep=16, only=only)
    assert alarms == [] and counts.total() >= 14
