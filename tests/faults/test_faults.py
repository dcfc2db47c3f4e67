import pytest

import conjcheck
from conjcheck.harness.results import at_least
from tests.faults.registry import faults

FAULTS = faults()
NEED_THE_SWEEP = {"triangle_mirrored_out_of_order", "gammas_underflow_before_they_are_normalised"}


def checked(name, *, faulty):
    """A sweep of 32 meets every band of each input twice."""
    sweep = 0 if faulty and name not in NEED_THE_SWEEP else 128 if name in NEED_THE_SWEEP else 32
    results = conjcheck.run(FAULTS[name].adapter(faulty=faulty), examples=0, sweep=sweep, isolate=False)
    return results, results.operations[FAULTS[name].operation]


def test_all_but_two_must_fail_a_default_run():
    assert sum(fault.verdict == "fragile" for fault in FAULTS.values()) == 2


@pytest.mark.parametrize("name", FAULTS)
def test_the_fault_is_caught(name):
    _, result = checked(name, faulty=True)
    assert at_least(result.verdict, FAULTS[name].verdict)


@pytest.mark.parametrize("name", FAULTS)
def test_its_twin_passes(name):
    results, result = checked(name, faulty=False)
    assert results.status == 0, result.failures
    assert result.verdict == "pass" or FAULTS[name].verdict != "fragile"
