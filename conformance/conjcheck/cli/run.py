from pathlib import Path
from typing import Annotated, Any

import typer

_INTERRUPTED = 130  # the status that a shell gives for Ctrl-C


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def command(
    target: Annotated[
        str | None, typer.Argument(help="A .py file, module[:attribute], or a shipped adapter such as example.")
    ] = None,
    program: Annotated[str | None, _option("CMD", "Check this program, in place of a target.", "--exec")] = None,
    out: Annotated[str | None, _option("DIR", "Write results.json and the reports here.")] = None,
    only: Annotated[list[str] | None, _option("GLOB", "Run only these operations, pairs or families.")] = None,
    exclude: Annotated[list[str] | None, _option("GLOB", "Leave these out; may be repeated.")] = None,
    sweep: Annotated[int | None, _option("N", "Random everyday cases for each operation. [default: 256]")] = None,
    examples: Annotated[int | None, _option("N", "Tries of the search for each operation. [default: 10]")] = None,
    seed: Annotated[int | None, _option("N", "The seed of the random cases and draws. [default: 0]")] = None,
    fail_on: Annotated[str | None, _option("VERDICT", "The mildest verdict that fails. [default: inaccurate]")] = None,
    baseline: Annotated[str | None, _option("FILE", "Known failures, which do not fail the run.")] = None,
    write_baseline: Annotated[str | None, _option("FILE", "Accept this run's failures as known.")] = None,
    thorough: Annotated[bool, typer.Option("--thorough", help="Sweep a failing operation more densely.")] = False,
    case: Annotated[str | None, _option("OPERATION/CASE", "Run one case, to reproduce a failure.")] = None,
    inputs: Annotated[str | None, _option("JSON", "The inputs of a case that the sweep or the search found.")] = None,
    pin: Annotated[int | None, _option("N", "Leave out fixtures added after version N of the set.")] = None,
    fixtures: Annotated[str | None, _option("DIR", "Fixtures to use in place of the shipped ones.")] = None,
    plugin: Annotated[list[str] | None, _option("FILE", "A file or module that defines pairs or families.")] = None,
    timeout: Annotated[float | None, _option("SECONDS", "The time allowed for one call. [default: 10]")] = None,
    jobs: Annotated[int | None, _option("N", "Processes to share the work. [default: 1]")] = None,
    shard: Annotated[str | None, _option("I/N", "Run the Ith of N parts; `report` joins them.")] = None,
    in_process: Annotated[
        bool, typer.Option("--in-process", help="Call the library in this process, for a debugger.")
    ] = False,
) -> None:
    """Check a library against the reference."""
    from conjcheck.cli.progress import progress_bar
    from conjcheck.harness.baseline import writing
    from conjcheck.harness.runner import Interrupted, run
    from conjcheck.harness.settings import read_options, with_project
    from conjcheck.status import Status
    from conjref.errors import InputError

    given = {
        "exec": program,
        "out": out,
        "only": only or None,
        "exclude": exclude or None,
        "sweep": sweep,
        "examples": examples,
        "seed": seed,
        "fail_on": fail_on,
        "baseline": baseline,
        "thorough": thorough or None,
        "case": case,
        "inputs": inputs,
        "pin": pin,
        "fixtures": fixtures,
        "plugins": plugin or None,
        "timeout": timeout,
        "jobs": jobs,
        "shard": shard,
        "isolate": False if in_process else None,
    }
    target, settings = with_project(target, given, Path.cwd())
    folder = settings.pop("out", None)
    if write_baseline:  # the old baseline would hold the new one to its release of the fixtures, and may not exist
        pin = writing.pin_for_writing(write_baseline, read_options(settings))
        settings |= {"baseline": None, "thorough": True, "pin": pin}
    try:
        with progress_bar("checking", logged="operations") as progress:
            results = run(target, progress=progress, **settings)
    except Interrupted as stop:
        if not stop.results.operations:
            raise
        results, write_baseline = stop.results, None
    if results.checked_nothing or results.has_unchecked_fault:
        write_baseline = None
    if write_baseline:
        results = writing.write_baseline(results, write_baseline)
    from conjcheck.report import print_summary, write_reports  # late, so that a mistake is answered at once

    try:
        if folder:
            results.write(Path(folder) / "results.json")
            write_reports(results, Path(folder))
    finally:  # a folder that cannot be written must not lose the run
        print_summary(results)
    if results.status == Status.BAD_USAGE:
        raise InputError("nothing was checked: the adapter declined every benign input")
    if write_baseline:
        print(f"wrote {write_baseline}; you can edit the reason for each known failure there")
    raise typer.Exit(_INTERRUPTED if results.unfinished else results.status)
