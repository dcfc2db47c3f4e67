"""Regenerating the shipped fixtures, and reading and judging them."""

import json
import random
import tempfile
from pathlib import Path

from conjcheck.cases.judge import judge
from conjcheck.fixtures.generate import generate_fixtures
from conjcheck.fixtures.store import FixtureSet, shipped_directory
from tests.benchmarks.rows import Row, timed


def measure(seed: int) -> list[Row]:
    subjects = random.Random(seed).sample(sorted(FixtureSet().manifest.subjects), 15)

    def judge_all():
        fixtures = FixtureSet()
        names = [name for subject in subjects for name in fixtures.manifest.subjects[subject].operations]
        cases = [case for name in names for case in fixtures.cases(name) if case.expected is not None]
        assert all(judge(case, case.expected).verdict == "pass" for case in cases)
        return len(cases)

    judging, count = timed(judge_all)
    parsing, _ = timed(lambda: [json.loads(FixtureSet().path(subject).read_bytes()) for subject in subjects])
    with tempfile.TemporaryDirectory() as folder:
        generating, made = timed(lambda: generate_fixtures(folder, jobs=2), repeats=1)
        for path in Path(folder).iterdir():
            assert path.read_bytes() == (shipped_directory() / path.name).read_bytes(), f"{path.name} has changed"
    return [
        Row(f"load and judge {count:,} fixture cases", judging, "json.loads of the same files", parsing),
        Row(
            f"regenerate all {made.cases:,} fixture cases, 2 jobs", generating, target="under 600 s", note="same bytes"
        ),
    ]
