"""Cases a second: the sweep against a plain Hypothesis test with an mpmath oracle. Each is timed as a whole process."""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.rows import Row, timed

PEER = Path(__file__).parent / "peer"
PEER_EXAMPLES = 2_000  # of each operation
SWEEP = 10_000


def seconds_a_case_by_hand(seed, folder):
    command = [sys.executable, PEER / "by_hand.py", str(PEER_EXAMPLES), str(seed)]
    seconds, done = timed(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), 1)
    return seconds / int(done.stdout)


def seconds_a_case_swept(target, seed, folder):
    """Only the sweep's cases are counted, although the run does all its other checks too."""
    command = [sys.executable, "-m", "conjcheck", "run", *target, f"--sweep={SWEEP}", f"--seed={seed}"]
    seconds, done = timed(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True), 1)
    return seconds / int(re.search(r"([\d,]+) everyday cases", done.stdout)[1].replace(",", ""))


def measure(seed: int) -> list[Row]:
    targets = [("a Python library", [PEER / "adapter.py"], "3x")]
    if shutil.which("node"):
        targets.append(("a Node library", ["--exec", shlex.join(["node", str(PEER / "adapter.js")])], "2x"))
    with tempfile.TemporaryDirectory() as folder:
        by_hand = seconds_a_case_by_hand(seed, folder)
        return [
            Row(
                f"one case of the sweep, on {name}",
                seconds_a_case_swept(target, seed, folder),
                "Hypothesis with an mpmath oracle",
                by_hand,
                goal,
            )
            for name, target, goal in targets
        ]
