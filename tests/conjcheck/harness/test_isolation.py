import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import numpy as np
import pytest

import conjcheck
from conjcheck.harness.adapter.arguments import request_for
from conjcheck.harness.baseline.writing import write_baseline
from conjcheck.harness.checks.record import record_of
from conjcheck.harness.messages import Request
from conjcheck.harness.results import merge
from conjcheck.harness.session import Session
from conjcheck.harness.settings import Options
from conjcheck.harness.transport.connection import Remote
from conjcheck.status import Status
from tests.conjcheck.harness.support import POSTERIOR, adapter_file, adapter_of, posterior, run


def test_a_hang_a_crash_or_an_exit_costs_its_case_and_prints_cost_nothing(tmp_path, capfd):
    path = adapter_file(
        tmp_path,
        """
        import faulthandler, os, sys, time, warnings
        print("loading")
        fates = {1: lambda: time.sleep(60), 2: faulthandler._sigsegv, 3: sys.exit}

        @adapter.implements("poisson-gamma.posterior")
        def posterior(prior, data):
            print("{noise}"), os.write(1, b"raw"), warnings.warn("careful"), sys.stdin.read()
            fates.get({200: 1, 2000: 2, 20000: 3}.get(len(data)), int)()
            return {"shape": prior.shape + data.sum(), "rate": prior.rate + len(data)}
        """,
    )
    result = conjcheck.run(path, timeout=3, examples=0, sweep=0).operations[POSTERIOR]
    assert result.counts["error"] + result.counts["inaccurate"] == 3 < result.counts["pass"]
    messages = " ".join(failure.message for failure in result.failures)
    assert all(words in messages for words in ("no answer in the time", "the process", "SystemExit"))
    assert capfd.readouterr() == ("", "")


def test_a_library_that_always_hangs_is_soon_given_up():
    waits = []

    class Hanging(Remote):
        def spawn(self):
            return None

        def read_greeting(self, child, seconds):
            return None

        def exchange(self, child, requests):
            def receive(seconds):
                waits.append(seconds)
                raise TimeoutError

            return receive

    replies = Hanging(10).ask([Request(f"operation {i // 10}", {}) for i in range(2_000)])
    assert {reply.kind for reply in replies[:500:10]} == {"lost"}
    assert {reply.kind for reply in replies[-500:]} == {"declined"}
    assert sum(waits) <= 300


def eventually(condition):
    return any(condition() or time.sleep(0.05) for _ in range(1_200))


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_no_process_and_no_output(how, tmp_path):
    psutil = pytest.importorskip("psutil")
    adapter_file(
        tmp_path,
        """
        import ctypes, pathlib, subprocess
        @adapter.implements("gamma.mean")
        def mean(params):
            subprocess.Popen(["sleep", "600"])
            pathlib.Path("stuck").touch()
            ctypes.PyDLL(None).sleep(600)  # in compiled code, holding the interpreter's lock
        """,
    )
    command = [sys.executable, "-m", "conjcheck", "run", "my_adapter.py", "--out", "out", "--timeout", "600"]
    reset = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=reset) as parent:
        assert eventually((tmp_path / "stuck").exists)
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(getattr(signal, how))
        assert b"Traceback" not in parent.communicate()[1]
    assert len(family) >= 2
    assert eventually(lambda: all(map(has_ended, family)))
    assert parent.returncode
    assert not (tmp_path / "out").exists()


def has_ended(process):
    import psutil

    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("isolate", [True, False])
def test_global_state_is_left_as_it_was(isolate):
    def vandal(params):
        mpmath.mp.prec, flint.ctx.prec = 7, 9
        np.random.seed(1)
        return params.shape / params.rate

    def state():
        return mpmath.mp.prec, flint.ctx.prec, pickle.dumps(np.random.get_state()), list(sys.path)

    before = state()
    assert conjcheck.run(adapter_of({"gamma.mean": vandal}), examples=3, isolate=isolate).status == 0
    assert state() == before


def test_jobs_executors_threads_and_shards_give_the_same_results(tmp_path):
    path = adapter_file(
        tmp_path,
        """
        adapter.implements("gamma.mean", "gamma.variance")(lambda params: params.shape / params.rate)
        adapter.implements("poisson.mean")(lambda params: params.rate * (1 + (1e4 < params.rate < 1e5)))
        """,
    )
    depth = {"examples": 10, "sweep": 32}
    alone = run(path, **depth)
    assert conjcheck.run(path, jobs=2, **depth) == alone
    with ThreadPoolExecutor(2) as pool:
        assert run(path, executor=pool, **depth) == alone
        shards = list(pool.map(lambda shard: run(path, shard=shard, **depth), ["2/2", "1/2"]))
    assert merge(shards) == [alone]
    with pytest.raises(conjcheck.InputError, match="each of its 2 shards"):
        merge(shards[:1])


def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    adapter = adapter_of({POSTERIOR: posterior, "gamma.mean": lambda params: params.shape})
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None, "processes": True}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert conjcheck.run(adapter, examples=5, sweep=0, executor=client.get_executor()) == run(adapter, examples=5)


def test_an_adapter_that_cannot_be_pickled_runs_here():
    lock = threading.Lock()
    adapter = adapter_of({POSTERIOR: lambda prior, data: lock and posterior(prior, data)})
    with pytest.warns(UserWarning, match="runs in this process"):
        assert conjcheck.run(adapter, examples=0).status == 0


def test_a_users_own_pair_is_checked(tmp_path):
    (tmp_path / "doubled.py").write_text(
        "from conjref.arithmetic import fn\n"
        "from conjref.families.gamma import Gamma\n"
        "from conjref.families.poisson import Poisson\n"
        "from conjref.model import Pair\n"
        "class Doubled(Pair):\n"
        "    id, likelihood, prior = 'doubled-gamma', Poisson, Gamma\n"
        "    def observation(self, theta):\n"
        "        return Poisson(rate=2 * theta)\n"
        "    def log_base(self, data):\n"
        "        return data.sum * fn.log(2) - data.total(fn.log_factorial)\n"
        "    def posterior(self, prior, data):\n"
        "        return self.prior(shape=prior.shape + data.sum, rate=prior.rate + 2 * data.n)\n"
    )
    adapter_file(
        tmp_path,
        """
        import doubled
        adapter.implements("doubled-gamma.posterior.mean")(lambda prior, data: 1.0)
        adapter.implements("doubled-gamma.posterior")(
            lambda prior, data: {"shape": prior.shape + data.sum(), "rate": prior.rate + 2 * len(data)}
        )
        """,
    )
    command = [sys.executable, "-m", "conjcheck", "run", "my_adapter.py", "--examples", "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "1 wrong, 1 pass" in done.stdout


def test_replies_that_were_never_read_are_not_taken_for_later_ones():
    with Session.of("example", Options()) as session:
        capability = session.capabilities["poisson-gamma.posterior"]
        first, second = (
            request_for(capability, {"prior": {"shape": shape, "rate": 1.0}, "data": [3]}) for shape in (1.0, 2.0)
        )
        session.connection.begin([first])
        (reply,) = session.connection.ask([second])
    assert reply.value == {"shape": 5, "rate": 2}


def test_a_fault_of_our_own_leaves_one_operation_unchecked_and_keeps_the_rest(tmp_path, monkeypatch):
    def failing_on_the_predictive(examiner, *arguments):
        if examiner.op.stage == "predictive":
            min([])
        return record_of(examiner, *arguments)

    monkeypatch.setattr("conjcheck.harness.session.record_of", failing_on_the_predictive)
    results = conjcheck.run("example", only="poisson-gamma", sweep=0, examples=0)
    assert [result.verdict for result in results.operations.values()] == ["pass", "pass", "unsupported"]
    assert "ValueError" in results.operations["poisson-gamma.predictive"].fault
    assert results.status == Status.NOT_CERTIFIED
    with pytest.raises(conjcheck.InputError, match="finished run"):
        write_baseline(results, tmp_path / "baseline.json")


def test_an_operation_that_always_crashes_has_one_result_whatever_crashed_before_it(tmp_path, monkeypatch):
    monkeypatch.setattr("conjcheck.harness.transport.connection._LEAVE_OPERATION", 2)
    monkeypatch.setattr("conjcheck.harness.transport.connection._HOPELESS", 2)
    body = 'import os\nadapter.implements("gamma.mean", "gamma.variance")(lambda params: os._exit(1))'
    path = adapter_file(tmp_path, body)
    write_baseline(conjcheck.run(path), baseline := tmp_path / "known.json")
    assert conjcheck.run(path, only="gamma.variance", baseline=baseline).status == Status.PASSED
