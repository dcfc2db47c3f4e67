"""Exact statistics against `mpmath.fsum`, and `conjcheck eval` on scalars and on long files."""

import json
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np

import conjcheck
from tests.benchmarks.rows import Row, timed

MILLION = 1_000_000
UPDATE = "normal-normal_gamma.posterior"

# Run in a small parent of its own, because a child's peak memory starts from that of its parent.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(seed: int) -> list[Row]:
    rng = np.random.default_rng(seed)
    rows = [
        statistics("exact n, sum and scatter of a million values", rng.normal(3, 2, MILLION)),
        statistics("the same, from 1e-150 to 1e150", 10 ** rng.uniform(-150, 150, MILLION)),
    ]
    start_up, printed = timed(
        lambda: python("-m", "conjcheck", "eval", "gamma.mean", "params.shape=3", "params.rate=4")
    )
    assert printed.startswith("0.75\n")
    scipy, _ = timed(lambda: python("-c", "import scipy.stats"))
    rows.append(Row("a scalar `eval`, whole process", start_up, "`import scipy.stats`", scipy, "faster"))
    with tempfile.TemporaryDirectory() as folder:
        return rows + files(Path(folder), rng, start_up)


def statistics(work, values):
    def baseline():
        with mpmath.workdps(50):
            listed = values.tolist()
            total = mpmath.fsum(listed)
            return total / len(listed), (mpmath.fsum(listed, squared=True) - total**2 / len(listed)) / 2

    seconds, value = timed(lambda: conjcheck.evaluate(UPDATE, prior="independence_jeffreys", data=values), 5)
    baseline_seconds, expected = timed(baseline, 1)
    for name, number in zip(("mean", "rate"), expected, strict=True):
        assert abs(value.value[name] - number) < 1e-45 * abs(number)
    return Row(work, seconds, "`mpmath.fsum` of values and squares", baseline_seconds, "100x")


def files(folder, rng, start_up):
    import pandas as pd

    texts = list(map(repr, rng.normal(3, 2, MILLION).tolist()))
    mean = sum(map(Fraction, texts)) / MILLION
    measured = []
    for copies in (1, 10, 100):
        path = folder / f"{copies}.csv"
        with path.open("w") as file:
            file.writelines(["x\n", *["\n".join(texts) + "\n"] * copies])
        command = ("-m", "conjcheck", "eval", UPDATE, "prior=independence_jeffreys", f"data=@{path}", "--json")
        seconds, printed = timed(lambda c=command: python("-c", PEAK, sys.executable, *c), 3 if copies == 1 else 1)
        reply, peak = printed.splitlines()
        assert Fraction(json.loads(reply)["value"]["mean"]) == mean
        measured.append((seconds, int(peak)))
    reading, _ = timed(lambda: pd.read_csv(folder / "1.csv", dtype=str))
    (one, one_peak), (ten, ten_peak), (hundred, hundred_peak) = measured
    return [
        Row(
            "`eval` on a million 17-digit rows, whole process",
            one,
            "`pandas.read_csv(dtype=str)` plus our start-up",
            reading + start_up,
            "at most 3x as long",
        ),
        Row(
            "`eval` on ten million rows",
            ten,
            "one million",
            one,
            "at most 10x the time and memory",
            f"{ten_peak / one_peak:.1f}x the memory",
        ),
        Row("`eval` on 100 million rows", hundred, target="under 1 GB", note=f"{hundred_peak / 1024:.0f} MB"),
    ]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout
