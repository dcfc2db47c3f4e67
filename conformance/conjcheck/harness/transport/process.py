"""A child process that can be written to and waited for without ever blocking, and that never outlives us."""

import os
import queue
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

_KEPT_ERRORS = 2_000  # bytes of standard error that are kept
_LONGEST_LINE = 200  # of standard error, in a message
_BACKLOG = 1_000  # messages read ahead
_GRACE = 1.0  # seconds in which to end by itself
_HANDOVER = 0.005  # seconds that we wait for the writing thread to take a message
_END = object()
# On inputs as small as ours, a linear algebra library's threads only spin, and take the cores from us.
_ONE_THREAD = {"OMP_NUM_THREADS": "1"}


class Ended(Exception):
    """The process closed its output."""


class Child:
    """`messages` turns the child's standard output into what `receive` gives."""

    def __init__(
        self, command: Sequence[str] | str, folder: Path, messages: Callable[[IO[bytes]], Iterator[Any]]
    ) -> None:
        pipe = subprocess.PIPE
        variables = _ONE_THREAD | os.environ
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=variables, start_new_session=True
        )
        self._keeper = _keeper(self._process.pid)
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._inbox: queue.Queue[Any] = queue.Queue(_BACKLOG)
        self._taken = threading.Event()
        self._errors = b""
        self._stopped = False
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=[messages], daemon=True).start()
        self._error_reader = threading.Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()

    def send(self, content: bytes) -> None:
        """The writing thread is let run at once. It would otherwise wait for its turn while the child is idle."""
        self._taken.clear()
        self._outbox.put(content)
        self._taken.wait(_HANDOVER)

    def receive(self, seconds: float) -> Any:
        """The next message. Raises TimeoutError or Ended."""
        try:
            message = self._inbox.get(timeout=max(seconds, 0))
        except queue.Empty:
            raise TimeoutError from None
        if message is _END:
            raise Ended(self._why_it_ended())
        return message

    def stop(self, *, gently: bool = False) -> None:
        """Gently, the child first sees the end of its input, so that it can write out a profile or its coverage."""
        self._stopped = True
        self._outbox.put(None)
        try:
            if gently:
                self._error_reader.join(_GRACE)
        finally:
            self._process.kill()
            if self._keeper:
                self._keeper.communicate()
            self._process.wait()
            with suppress(queue.Empty):
                while True:
                    self._inbox.get_nowait()

    def _why_it_ended(self) -> str:
        try:
            status = self._process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            return "the process closed its output"
        self._error_reader.join(_GRACE)
        how = f"exited with status {status}"
        if -status in set(signal.Signals):
            how = f"was killed by {signal.Signals(-status).name}"
        lines = self._errors.decode(errors="replace").strip().splitlines()
        said = [line for line in lines if "Error" in line][-1:] or lines[-1:]
        return f"the process {how}" + "".join(f": {line.strip()[:_LONGEST_LINE]}" for line in said)

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as stream:
            while (content := self._outbox.get()) is not None:
                self._taken.set()
                rest = memoryview(content)
                while rest:
                    rest = rest[os.write(stream.fileno(), rest) :]

    def _read(self, messages: Callable[[IO[bytes]], Iterator[Any]]) -> None:
        assert self._process.stdout
        with suppress(Exception), self._process.stdout as stream:  # a dying process can leave half a message
            for message in messages(stream):
                if self._stopped:
                    return
                self._inbox.put(message)
        self._inbox.put(_END)

    def _read_errors(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while chunk := os.read(stream.fileno(), 2**16):
                self._errors = (self._errors + chunk)[-_KEPT_ERRORS:]


def _keeper(group: int) -> subprocess.Popen[bytes] | None:
    """A shell that kills the child's whole group when our pipe to it closes, as it does even if we are killed.

    The child cannot watch for that itself: it may be stuck in compiled code, or not be ours at all.
    """
    if os.name != "posix":
        return None
    script = f"read line; kill -s KILL -- -{group}"
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        script, shell=True, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    )
