import pytest

from tests.faults.planted import is_found, plants


def test_a_sample_of_planted_errors_is_found():
    assert [plant.region for plant in plants(20, "a fixed sample") if not is_found(plant)] == []


@pytest.mark.parametrize("plant", plants(5, "whole runs")[4:], ids=lambda plant: plant.kind)
def test_a_whole_run_finds_them_too(plant):
    assert is_found(plant, whole_run=True)
