"""Verifying a part of the catalogue on one core and on two, and how soon the command line answers."""

import subprocess
import sys

from tests.benchmarks.rows import Row, timed

PART = "normal*"


def measure(seed: int) -> list[Row]:
    def verify(jobs):
        return python("-m", "conjcheck", "verify", PART, "--seed", str(seed), "--jobs", str(jobs))

    (two, table), (one, again) = (timed(lambda jobs=jobs: verify(jobs), 1) for jobs in (2, 1))
    assert table == again
    scipy, _ = timed(lambda: python("-c", "import scipy.stats"))
    quick = [(word, timed(lambda word=word: python("-m", "conjcheck", word))[0]) for word in ("--help", "list")]
    return [
        Row(f"`conjcheck verify '{PART}'`, two jobs", two, "one job", one, note="same output"),
        *(Row(f"`conjcheck {word}`", seconds, "`import scipy.stats`", scipy, "faster") for word, seconds in quick),
    ]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout
