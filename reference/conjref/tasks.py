"""Running independent, seeded tasks here, on worker processes, or on the caller's own executor."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from typing import TypeAlias, TypeVar

from conjref.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

Progress: TypeAlias = Callable[[int, int], None]  # tasks done, tasks in all

_MOST_WINDOWS_JOBS = 61  # a pool there refuses more


def run_tasks(
    work: Callable[[T], R],
    tasks: Sequence[T],
    *,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
    collect: Callable[[R], None] = lambda result: None,
) -> list[R]:
    """`work(task)` for each task, in the tasks' order whoever ran them. Off this process, both must pickle.

    `collect` gets each result as it comes, so that a caller who is interrupted has those.
    """
    if jobs < 1:
        raise InputError(f"jobs must be at least 1, got {jobs}")
    report = progress or (lambda done, total: None)
    report(0, len(tasks))
    if executor:
        return _gather(executor, work, tasks, report, collect)
    if jobs == 1 or len(tasks) < 2:
        results = []
        for task in tasks:
            results.append(work(task))
            collect(results[-1])
            report(len(results), len(tasks))
        return results
    others = set(multiprocessing.active_children())
    width = min(jobs, len(tasks), _MOST_WINDOWS_JOBS if sys.platform == "win32" else jobs)
    with ProcessPoolExecutor(width, multiprocessing.get_context("spawn"), _follow_parent) as pool:
        try:
            return _gather(pool, work, tasks, report, collect)
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _gather(
    executor: Executor, work: Callable[[T], R], tasks: Sequence[T], report: Progress, collect: Callable[[R], None]
) -> list[R]:
    futures = [executor.submit(work, task) for task in tasks]
    try:
        for done, future in enumerate(as_completed(futures), 1):
            collect(future.result())
            report(done, len(tasks))
    except BaseException:
        if not isinstance(executor, ProcessPoolExecutor):  # a pool that is about to break fails its own futures
            for future in futures:
                future.cancel()
        raise
    return [future.result() for future in futures]


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
