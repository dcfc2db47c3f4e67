"""Scoring fixtures against pytest with a live oracle, default runs, and a small run through each interface."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import conjcheck
from conjcheck.adapters.example import adapter
from conjcheck.harness.adapter.arguments import CONVERTED
from conjcheck.harness.adapter.starters import write_starter
from conjcheck.harness.examiner import Examiner
from conjcheck.harness.results import read_results
from conjcheck.harness.session import Session
from conjcheck.harness.settings import Options
from tests.benchmarks.rows import Row, timed

# The same cases and adapter, with each expected value worked out on mpmath at 50 digits as its test runs.
LIVE_ORACLE = """
import mpmath, pytest
from conjcheck.adapters.example import adapter
from conjcheck.fixtures.store import FixtureSet
from conjcheck.harness.adapter.arguments import request_for
from conjcheck.harness.adapter.capabilities import capabilities_of
from conjcheck.harness.transport.serving import Server
from conjcheck.cases.alignment import lined_up
from conjref.arithmetic import Floats, lift, map_numbers, plain, working
from conjcheck.cases.case import flat
from conjref.evaluation import compute
from conjref.reading import read_inputs

server, fixtures = Server(adapter), FixtureSet()
capabilities = capabilities_of(server.greeting())
cases = [case for name, one in capabilities.items() for case in fixtures.cases(name) if one.takes(case.inputs)]

@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("case", cases, ids=lambda case: case.id)
def test_case(case):
    capability = capabilities[case.operation]
    inputs = read_inputs(capability.op, case.inputs)
    with working(170, Floats):
        expected = plain(map_numbers(float, compute(capability.op, lift(inputs), all_names=True)))
    reply = server.answer(request_for(capability, case.inputs))
    if case.kind == "benign":
        for name, got in lined_up(capability.op, expected, reply.value).items():
            assert got == pytest.approx(flat(expected[name] if name else expected))
"""

PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(*arguments):
    return [sys.executable, "-m", "conjcheck", "run", "example", *map(str, arguments)]


def scoring(folder):
    with Session.of("example", Options()) as session:

        def score():
            CONVERTED.clear()
            fixtures, outcomes = type(session.fixtures)(), []
            for name, capability in session.capabilities.items():
                examiner = Examiner(capability, session.capabilities, session.connection)
                outcomes += examiner.ask_all(list(filter(examiner.can_ask, fixtures.cases(name))))
            return outcomes

        seconds, outcomes = timed(score)
    assert not any(outcome.failed for outcome in outcomes)
    (folder / "test_live.py").write_text(LIVE_ORACLE)
    pytest = [sys.executable, "-m", "pytest", "-q", "--junitxml=live.xml", "-p", "no:cacheprovider"]
    subprocess.run(pytest, cwd=folder, check=True, capture_output=True)
    suite = ElementTree.parse(folder / "live.xml").find("testsuite")
    assert int(suite.get("tests")) == len(outcomes)
    work = f"scoring the example's {len(outcomes):,} fixture cases through the worker"
    return Row(work, seconds, "pytest with a live mpmath oracle", float(suite.get("time")), "10x")


def default_run(seed):
    peak = [sys.executable, "-c", PEAK, *command("--seed", seed)]
    seconds, done = timed(lambda: subprocess.run(peak, check=True, capture_output=True))
    megabytes = int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10)
    note = f"{megabytes:.0f} MB in the larger of its two processes"
    return Row("default `conjcheck run example`, whole process", seconds, target="under 5 s and 300 MB", note=note)


def scipy_run(seed, folder):
    arguments = [sys.executable, "-m", "conjcheck", "run", "scipy", f"--seed={seed}", "--jobs=2", "--out", folder]
    seconds, _ = timed(lambda: subprocess.run(arguments, capture_output=True), 1)
    operations = read_results(folder / "results.json").operations.values()
    note = f"{len(operations)} operations, {sum(result.swept for result in operations):,} cases swept"
    return Row("default `conjcheck run scipy`, two jobs", seconds, target="under 60 s", note=note)


def interfaces(seed, folder):
    """One small run through each way in."""
    settings = {"only": "poisson-gamma", "seed": seed}
    seconds, results = timed(lambda: conjcheck.run(adapter, **settings), 1)
    assert results.status == 0
    yield Row("one pair: `conjcheck.run`", seconds)
    one_pair = command("--only", "poisson-gamma", "--seed", seed)
    seconds, _ = timed(lambda: subprocess.run(one_pair, check=True, capture_output=True))
    yield Row("one pair: the command, whole process", seconds)
    (folder / "test_gate.py").write_text(
        f"import conjcheck\ntest = conjcheck.conformance_test('example', **{settings})"
    )
    gate = [sys.executable, "-m", "pytest", "-q", "test_gate.py"]
    seconds, _ = timed(lambda: subprocess.run(gate, cwd=folder, check=True, capture_output=True))
    yield Row("one pair: pytest, whole process", seconds)
    if shutil.which("node"):
        program = shlex.join(["node", str(write_starter("node", folder))])
        seconds, results = timed(lambda: conjcheck.run(exec=program, seed=seed + 1), 1)
        assert results.status == 0
        yield Row("the Node starter's two operations: `conjcheck.run`", seconds)


def measure(seed: int) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [scoring(folder), default_run(seed), scipy_run(seed, folder), *interfaces(seed, folder)]
