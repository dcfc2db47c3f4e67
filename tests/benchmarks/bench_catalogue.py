"""Verifying the whole catalogue with two jobs, which takes minutes."""

from tests.benchmarks.bench_verify import python
from tests.benchmarks.rows import Row, timed


def measure(seed: int) -> list[Row]:
    seconds, table = timed(lambda: python("-m", "conjcheck", "verify", "--seed", str(seed), "--jobs", "2"), 1)
    assert "PASSED" in table
    return [Row("`conjcheck verify`, whole catalogue, two jobs", seconds, target="under 150 s")]
