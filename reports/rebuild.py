"""Rebuild the scoreboard and the findings. From the checkout: python -m reports.rebuild"""

import gzip
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from conjcheck.files import write_atomically
from conjcheck.harness.results import read_results
from conjref.errors import InputError, unknown
from reports.catalogue import REPORTS, Library, confirmed, evidence_file, libraries, results_file
from reports.environments import Environment
from reports.evidence import confirm
from reports.pages import pages
from reports.sections import sections


def measure(environment: Environment) -> None:
    """Each run is stored as soon as it ends."""
    library = environment.library
    for name, arguments in library.runs.items():
        with tempfile.TemporaryDirectory() as out:
            done = environment.run(environment.python, "-m", "conjcheck", "run", *arguments, "--out", out)
            path = Path(out, "results.json")
            if not path.exists() or (results := read_results(path)).unfinished or results.checked_nothing:
                raise InputError(f"the run of {name} ended with status {done.returncode}:\n{done.stderr}")
        if results.library.version != library.version:
            raise InputError(f"it is at {results.library.version}, not the stated {library.version}")
        write_atomically(results_file(name), gzip.compress(msgspec.json.encode(results), mtime=0))


def gather_evidence(key: str, environment: Environment, *, afresh: bool) -> list[str]:
    """Stores the evidence of the findings that hold, and returns what is wrong with the others."""
    evidence, troubles = [], []
    for finding, stored in confirmed(key, environment.library):
        try:
            evidence.append(stored if stored and not afresh else confirm(finding, environment))
        except InputError as error:
            troubles.append(f"{finding.title}: {error}")
    write_atomically(evidence_file(key), msgspec.json.format(msgspec.json.encode(evidence)) + b"\n")
    return troubles


def redo(key: str, environment: Environment, *, runs: bool, snippets: bool) -> tuple[float, list[str]]:
    """The seconds that it took, and what went wrong. Nothing is raised, so that the other libraries go on."""
    print(f"{key}: started", flush=True)
    start, troubles = time.monotonic(), []
    try:
        environment.prepare()
        if runs:
            measure(environment)
        if snippets:
            troubles = gather_evidence(key, environment, afresh=runs)
    except Exception as error:
        troubles = [str(error) if isinstance(error, InputError) else repr(error)]
    return time.monotonic() - start, troubles


def loose_ends(keys: list[str]) -> Iterator[str]:
    """Where the stored runs and the findings do not account for each other."""
    for key, section in sections().items():
        if key not in keys:
            continue
        if section.unexplained:
            yield f"{key}: no finding explains {', '.join(section.unexplained)}"
        for entry in section.entries:
            if entry.is_defect and not entry.operations:
                yield f"{key}: {entry.finding.title}: none of its operations failed"
        for finding, evidence in confirmed(key, section.library):
            if not evidence:
                yield f"{key}: {finding.title}: not confirmed, so left out of the pages"


def _stored_size(library: Library) -> int:
    return sum(results_file(run).stat().st_size for run in library.runs if results_file(run).exists())


def rebuild(
    names: Annotated[list[str] | None, typer.Argument(help="Libraries to redo. By default, all.")] = None,
    environments: Annotated[Path, typer.Option(help="Where they are kept.")] = REPORTS.parent / "build/environments",
    runs: Annotated[bool, typer.Option(help="Run conjcheck on each library.")] = True,
    snippets: Annotated[bool, typer.Option(help="Confirm the findings; with --no-runs, only changed ones.")] = True,
    jobs: Annotated[int, typer.Option(min=1, help="Libraries to run at once.")] = 1,
) -> None:
    """Measure each library in its own environment, confirm the findings, and write the pages."""
    every = libraries()
    for name in names or ():
        if name not in every:
            raise unknown("library", name, every)
    # The largest go first, so that no job is left to run alone at the end.
    keys = sorted(set(names or every), key=lambda key: (-_stored_size(every[key]), key))
    troubled = []
    with ThreadPoolExecutor(jobs) as pool:
        tasks = {
            pool.submit(
                redo, key, Environment(every[key], environments.absolute() / key), runs=runs, snippets=snippets
            ): key
            for key in (keys if runs or snippets else ())
        }
        try:
            for count, task in enumerate(as_completed(tasks), 1):
                seconds, troubles = task.result()
                outcome = "FAILED" if troubles else "done"
                heading = f"{tasks[task]}: {outcome} in {seconds:.0f} s ({count} of {len(tasks)})"
                print(heading, *troubles, sep="\n  ", flush=True)
                if troubles:
                    troubled.append(tasks[task])
        finally:
            pool.shutdown(cancel_futures=True)  # so that an interrupt starts no further library
    for path, text in pages().items():
        write_atomically(path, text)
    for line in loose_ends(keys):
        print(line)
    if troubled:
        raise InputError(f"The pages hold what was finished. To be done again: {' '.join(troubled)}")


if __name__ == "__main__":
    try:
        typer.run(rebuild)
    except InputError as error:
        sys.exit(str(error))
