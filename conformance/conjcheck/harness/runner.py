"""A whole run."""

import os
from concurrent.futures import Executor
from functools import partial
from typing import Any

from conjcheck.harness.adapter.declaration import Adapter
from conjcheck.harness.results import OperationResult, RunResults
from conjcheck.harness.session import Session
from conjcheck.harness.settings import Options, read_options
from conjcheck.harness.transport.sources import Source
from conjref.tasks import Progress, run_tasks

_EXECUTOR_TASKS = 8  # when `jobs` does not say how wide an executor is
_EXAMPLES_PER_TASK = 10_000  # each task starts the library anew, so it should be worth that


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
    options = read_options(settings)
    with Session.of(target, options) as session:
        every, lost = session.chosen()
        names, examples = session.share(every), session.examples_each(every)
        if session.source.adapter or (options.jobs == 1 and not executor):
            results = run_tasks(partial(session.check, examples=examples), names, progress=progress)
            found = dict(zip(names, results, strict=True))
        else:
            session.close()
            width = options.jobs if options.jobs > 1 else _EXECUTOR_TASKS
            count = min(len(names), width * max(1, examples * len(names) // (width * _EXAMPLES_PER_TASK)))
            work, tasks = (
                partial(_check_some, session.source, options, examples),
                [names[i::count] for i in range(count)],
            )
            parts = run_tasks(work, tasks, jobs=options.jobs, executor=executor, progress=progress)
            found = {name: result for part in parts for name, result in part.items()}
    return session.results({name: found[name] for name in names}, lost)


def _check_some(source: Source, options: Options, examples: int, names: list[str]) -> dict[str, OperationResult]:
    with Session(source, options) as session:
        return {name: session.check(name, examples) for name in names}
