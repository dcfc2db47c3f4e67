"""Regenerating some of the shipped fixtures, and reading and judging them."""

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

    regenerated = subjects[:4]
    judging, count = timed(judge_all)
    parsing, _ = timed(lambda: [json.loads(FixtureSet().path(subject).read_bytes()) for subject in subjects])
    with tempfile.TemporaryDirectory() as folder:
        generating, made = timed(lambda: generate_fixtures(folder, regenerated, jobs=2), repeats=1)
        for path in (Path(folder, FixtureSet().path(subject).name) for subject in regenerated):
            assert path.read_bytes() == (shipped_directory() / path.name).read_bytes(), f"{path.name} has changed"
    return [
        Row(f"load and judge {count:,} fixture cases", judging, "json.loads of the same files", parsing),
        Row(f"regenerate {made.cases:,} fixture cases, two jobs", generating, note=", ".join(regenerated)),
    ]
