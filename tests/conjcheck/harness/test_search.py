import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.conjcheck.harness.support import POSTERIOR, posterior, result_of


def test_threads_find_the_same():
    with ThreadPoolExecutor(3) as threads:
        first, *others = threads.map(lambda _: result_of(POSTERIOR, posterior, examples=3), range(3))
    assert first.examples and others == [first, first]


def test_it_finds_and_shrinks_what_lies_between_the_fixtures():
    def mean(params):
        return params.shape / params.rate * (1 + (2**43 < params.shape < 2**48))

    (failure,) = result_of("gamma.mean", mean, examples=3_000).failures
    assert (failure.case, failure.range) == ("search-stress", "extreme")
    assert all(len(float(x).hex().partition("p")[0].rstrip("0")) <= 6 for x in failure.inputs["params"].values())


def test_an_error_of_a_hundred_budgets_counts():
    def mean(params):
        return params.shape / params.rate * (1 + 4e-12 * (2**43 < params.shape < 2**48))

    assert result_of("gamma.mean", mean, examples=3_000).verdict == "inaccurate"


def test_the_examples_do_not_depend_on_the_modules_that_are_loaded_and_leave_no_file(tmp_path):
    (tmp_path / "numbers_of_ours.py").write_text(f"NUMBERS = {list(range(100, 4000, 7))}")
    script = """
import conjcheck
seen = []
adapter = conjcheck.Adapter("trial")
adapter.implements("gamma.mean")(lambda params: seen.append(params.shape) or params.shape / params.rate)
conjcheck.run(adapter, isolate=False, sweep=0, examples=60)
print(seen)
"""
    printed = [
        subprocess.run([sys.executable, "-c", first + script], cwd=tmp_path, capture_output=True, check=True).stdout
        for first in ("", "import numbers_of_ours")
    ]
    assert printed[0] == printed[1]
    assert not (tmp_path / ".hypothesis").exists()
