import json
import math
import shlex
import sys
import textwrap

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import conjcheck
from conjcheck import InputError
from conjcheck.fixtures.store import FixtureSet
from conjcheck.harness.adapter.capabilities import capabilities_of
from conjcheck.harness.baseline.file import read_baseline
from conjcheck.harness.checks.findings import Finding, failure_of
from conjcheck.harness.examiner import Examiner
from conjcheck.harness.sampling.samplers import examine_sampler
from conjcheck.harness.transport.connection import Connection
from conjcheck.harness.transport.protocol import read_greeting, read_reply
from tests.conjcheck.harness.support import POSTERIOR, adapter_of, run

FIXTURES = FixtureSet()
HELLO = {"protocol": 1, "name": "program", "operations": ["exponential.logpdf"]}
FUZZ = settings(
    max_examples=100, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.sampled_from([10**400, "inf", "0x1p9999", "", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["shape", "rate", "inputs", ""]), inner)
    ),
    max_leaves=6,
)


def program(folder, trouble="pass", hello=HELLO):
    path = folder / "program.py"
    body = f"""
        import json, math, os, sys
        sys.stdin.readline()
        print("starting...", {json.dumps(hello)!r}, flush=True)
        for count, line in enumerate(sys.stdin):
            request = json.loads(line)
            rate, x = request["inputs"]["params"]["rate"], request["inputs"]["x"]
            value = "-inf" if x < 0 else (math.log(rate) - rate * x).hex()
            {trouble}
            print(json.dumps({{"id": request["id"], "value": value}}), flush=True)
    """
    path.write_text(textwrap.dedent(body))
    return shlex.join([sys.executable, "-S", str(path)])


@pytest.mark.parametrize(
    ("trouble", "failures"),
    [
        ("""os.write(1, b'\\xff{[ noise\\n{"id": -1}\\n' + b'{"a":' * 99999 + b'\\n')""", 0),
        ("if 1e3 < rate < 2e3: sys.exit(3)", 1),
        ("if 1e3 < rate < 2e3: print('garbage', flush=True); continue", 1),
        ("if 1e3 < rate < 2e3: value = None", 1),
    ],
)
def test_a_program_is_survived(trouble, failures, tmp_path):
    hit = [case for case in FixtureSet().cases("exponential.logpdf") if 1e3 < case.inputs["params"]["rate"] < 2e3]
    result = conjcheck.run(exec=program(tmp_path, trouble), examples=0, sweep=0, timeout=2).operations[
        "exponential.logpdf"
    ]
    assert result.counts["error"] == failures * len(hit)
    assert hit
    assert result.benign_agree == result.benign > 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("no-such-program-here", "cannot start"),
        ("'", "cannot start"),
        (f"{shlex.quote(sys.executable)} -c 1/0", "ZeroDivisionError"),
    ],
)
def test_a_program_that_does_not_start(command, message):
    with pytest.raises(InputError, match=message):
        conjcheck.run(exec=command)


def test_a_newer_protocol_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match="speaks protocol 2"):
        conjcheck.run(exec=program(tmp_path, hello=HELLO | {"protocol": 2}))


def test_numbers_arrive_exactly():
    value = read_reply({"value": ["0.1", "0x1.8p-1073", "-Inf", "Infinity", 10**400, "nan"]}).value
    assert value[:5] == [0.1, 3 * 2.0**-1074, -math.inf, math.inf, math.inf]
    assert math.isnan(value[5])


@FUZZ
@given(st.sampled_from(["value", "value", "value", "error", "unsupported"]), JSON)
def test_any_reply_gets_a_verdict(key, content):
    class Fixed(Connection):
        def ask(self, requests, most_losses=None):
            return [read_reply({key: content})] * len(requests)

    names = [POSTERIOR, "normal_gamma.sample", "dirichlet.mean"]
    capabilities = capabilities_of(read_greeting(HELLO | {"operations": names}))
    for name in names:
        examiner, case = Examiner(capabilities[name], capabilities, Fixed()), FIXTURES.cases(name)[0]
        outcome = examine_sampler(examiner, case, 0) if case.expected is None else examiner.ask(case)
        assert outcome.verdict != "pass"
        assert b"NaN" not in msgspec.json.encode(failure_of(examiner, Finding(outcome, 1, False), []))


@FUZZ
@given(st.sampled_from([*HELLO, "dtype", "version"]), JSON | JSON.map(lambda junk: {"gamma.mean": junk}))
def test_any_greeting_is_understood_or_refused(key, content):
    try:
        assert set(capabilities_of(read_greeting(HELLO | {key: content}))) <= {"exponential.logpdf", "gamma.mean"}
    except InputError as error:
        assert "\n" not in str(error)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    results = run(adapter_of({"gamma.mean": lambda params: math.nan}))
    results.write(folder / "results.json")
    conjcheck.write_baseline(results, folder / "baseline.json")
    assert conjcheck.read_results(folder / "results.json") == results
    return folder


@FUZZ
@given(st.floats(0, 1), st.integers(0, 30), st.binary(max_size=4) | st.sampled_from([b"[" * 10**5, b"1e999", b"null"]))
def test_a_damaged_file_is_read_or_refused(stored, where, length, junk):
    for name, read in (("results.json", conjcheck.read_results), ("baseline.json", read_baseline)):
        content = (stored / name).read_bytes()
        cut = int(where * len(content))
        (stored / "damaged").write_bytes(content[:cut] + junk + content[cut + length :])
        try:
            assert read(stored / "damaged").format in (1, 2)
        except InputError as error:
            assert "damaged" in str(error)
