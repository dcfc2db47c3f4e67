"""A whole run."""

import atexit
import os
from concurrent.futures import Executor
from functools import partial
from itertools import groupby
from typing import Any, TypeAlias

from conjcheck.harness.adapter.declaration import Adapter
from conjcheck.harness.adapter.errors import describe_own
from conjcheck.harness.results import OperationResult, RunResults
from conjcheck.harness.session import Session
from conjcheck.harness.settings import Options, read_options
from conjcheck.harness.transport.sources import Source
from conjref.errors import InputError, Refuted
from conjref.tasks import Progress, run_tasks

Found: TypeAlias = dict[str, OperationResult]

_EXECUTOR_TASKS = 8  # when `jobs` does not say how wide an executor is
_TASKS_PER_JOB = 4  # at the least, so that the jobs end together
_LONGEST_TASK = 8  # operations of one subject, which share the sweep's inputs

_session: Session | None = None  # of a process in our own pool


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `results` has the operations that were finished."""

    def __init__(self, results: RunResults) -> None:
        self.results = results


def run(
    target: Adapter | str | os.PathLike[str] | None = None,
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> RunResults:
    """Check a library: an Adapter, a shipped adapter's name, `file.py[:attribute]` or `module[:attribute]`.

    `settings` are the fields of `conjcheck.harness.settings.Options`, which are named like the command's options.
    A failing library is a result. Only a bad target or setting raises, with InputError.
    """
    options, found = read_options(settings), Found()
    with Session.of(target, options) as session:
        plan = session.plan()
        names = plan.names

        def collect(part: Found) -> None:
            found.update(part)
            if progress:
                progress(len(found), len(names))

        collect({})
        try:
            if session.source.adapter or (options.jobs == 1 and not executor):
                run_tasks(partial(_check, session), [[name] for name in names], collect=collect)
            else:
                session.close()
                tasks = _even_parts(names, options.jobs) if executor else _by_subject(names, options.jobs)
                is_pooled = not executor and len(tasks) > 1  # a single task runs in this process
                work = partial(_check_in_pool if is_pooled else _check_apart, session.source, options)
                run_tasks(work, tasks, jobs=options.jobs, executor=executor, collect=collect)
        except KeyboardInterrupt:
            raise Interrupted(session.results(found, plan)) from None
    return session.results(found, plan)


def _even_parts(names: list[str], jobs: int) -> list[list[str]]:
    """Few, since on the caller's executor each task starts the library anew."""
    count = min(len(names), jobs if jobs > 1 else _EXECUTOR_TASKS)
    return [names[i::count] for i in range(count)]


def _by_subject(names: list[str], jobs: int) -> list[list[str]]:
    length = max(1, min(_LONGEST_TASK, len(names) // (jobs * _TASKS_PER_JOB)))
    subjects = [list(group) for _, group in groupby(names, key=lambda name: name.partition(".")[0])]
    return [own[start : start + length] for own in subjects for start in range(0, len(own), length)]


def _check(session: Session, names: list[str]) -> Found:
    return {name: _check_one(session, name) for name in names}


def _check_one(session: Session, name: str) -> OperationResult:
    """A fault of our own leaves its operation unchecked and the run uncertified. The other results stand."""
    try:
        return session.check(name)
    except (InputError, Refuted, MemoryError, OSError):
        raise
    except Exception as error:
        return OperationResult(verdict="unsupported", gate="ok", uncertified=1, fault=describe_own(error))


def _check_apart(source: Source, options: Options, names: list[str]) -> Found:
    with Session(source, options) as session:
        return _check(session, names)


def _check_in_pool(source: Source, options: Options, names: list[str]) -> Found:
    """Our pool serves one run, so each of its processes starts the library once."""
    global _session
    if _session is None:
        _session = Session(source, options)
        atexit.register(_session.close)
    return _check(_session, names)
