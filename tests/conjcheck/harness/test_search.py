import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest

from conjcheck.harness.checks import search
from tests.conjcheck.harness.support import POSTERIOR, posterior, result_of


@pytest.mark.parametrize("stand_in", ["hypothesis.no_such_module", "hypothesis.errors"])
def test_a_hypothesis_without_the_private_names_still_searches(monkeypatch, stand_in):
    monkeypatch.setattr(search, "_PROVIDERS", stand_in)
    assert result_of(POSTERIOR, posterior, examples=3).examples


def test_threads_find_the_same_and_leave_hypothesis_as_it_was():
    import_module("hypothesis")
    before = getattr(sys.modules.get(search._PROVIDERS), "_get_local_constants", None)
    with ThreadPoolExecutor(3) as threads:
        first, *others = threads.map(lambda _: result_of(POSTERIOR, posterior, examples=3), range(3))
    assert first.examples and others == [first, first]
    assert getattr(sys.modules.get(search._PROVIDERS), "_get_local_constants", None) is before
