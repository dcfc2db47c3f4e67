"""A progress bar on a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FIRST_LINE, _LONGEST_SILENCE = 10.0, 60.0  # seconds
_TICK = 1.0  # seconds between updates of a line, and before the first


@contextmanager
def progress_bar(label: str, logged: str = "") -> Iterator[Callable[[int, int], None] | None]:
    """A callback that takes the tasks done and the tasks in all. A log gets lines only if `logged` names the tasks."""
    if logged and not sys.stderr.isatty():
        with _log(label, logged) as report:
            yield report
        return
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def _log(label: str, tasks: str) -> Iterator[Callable[[int, int], None]]:
    """The lines come from a thread, so that they go on during one long task."""
    state, ended, start, stream = "starting", threading.Event(), time.monotonic(), sys.stderr

    def report(done: int, total: int) -> None:
        nonlocal state
        state = f"{done:,} of {total:,} {tasks} done"

    def silence() -> float:
        """A quarter of the time so far, within limits."""
        return min(max((time.monotonic() - start) / 4, _FIRST_LINE), _LONGEST_SILENCE)

    def write() -> None:
        while not ended.wait(silence()):
            print(f"{label}: {state} after {time.monotonic() - start:.0f} s", file=stream, flush=True)

    threading.Thread(target=write, daemon=True).start()
    try:
        yield report
    finally:
        ended.set()


@contextmanager
def progress_line() -> Iterator[None]:
    """For work of unknown length: the time so far and the points integrated. Quick work shows nothing."""
    if not sys.stderr.isatty():
        yield
        return
    from conjref.integrate.progress import counting

    start, finished = time.monotonic(), threading.Event()

    def show() -> None:
        line = ""
        while not finished.wait(_TICK):
            points = f", {count.points:,} points integrated" if count.points else ""
            line = f"working: {time.monotonic() - start:.0f} s{points}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)

    with counting() as count:
        thread = threading.Thread(target=show, daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()
