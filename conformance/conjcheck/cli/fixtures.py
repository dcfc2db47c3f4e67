from pathlib import Path
from typing import Annotated, Any

import typer

from conjcheck.cli.progress import progress_bar
from conjcheck.plurals import counted

command = typer.Typer(help="Generate, check and export golden fixtures.", no_args_is_help=True, rich_markup_mode=None)

Only = Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Only the operations that match. Repeatable.")]
Plugin = Annotated[list[str] | None, typer.Option(metavar="FILE_OR_MODULE", help="Import your own pairs and families.")]
Jobs = Annotated[int, typer.Option(help="Worker processes. The outcome is the same for any number.")]
_SHOWN = 10


@command.command()
def generate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The set's folder: new, empty, or holding an older set.")],
    only: Only = None,
    regime: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="benign, stress, boundary, or a regime such as 'far*tail'. Repeatable."),
    ] = None,
    ranges: Annotated[
        list[str] | None,
        typer.Option("--range", metavar="NAME=LOW:HIGH", help="Where to draw prior.shape, data, n, ... Repeatable."),
    ] = None,
    count: Annotated[int | None, typer.Option(help="Cases for each operation.")] = None,
    inputs: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own inputs, as a JSON list.")] = None,
    seed: Annotated[int, typer.Option(help="The seed of the inputs; 0 gives the shipped cases.")] = 0,
    digits: Annotated[int, typer.Option(help="Significant digits of each value.")] = 40,
    update: Annotated[bool, typer.Option("--update", help="Keep the other pairs and families that DIR has.")] = False,
    set_version: Annotated[int | None, typer.Option(help="The version that cases new to the shipped set get.")] = None,
    plugin: Plugin = None,
    jobs: Jobs = 1,
) -> None:
    """Make a fixture set, for `conjcheck run --fixtures DIR`."""
    from conjcheck.fixtures import custom
    from conjcheck.fixtures.generate import generate_fixtures

    with progress_bar("generating") as progress:
        made = generate_fixtures(
            out,
            only or (),
            regimes=regime or (),
            ranges=custom.parse_ranges(ranges or ()),
            count=count,
            inputs=inputs,
            seed=seed,
            digits=digits,
            update=update,
            version=set_version,
            plugins=plugin or (),
            jobs=jobs,
            progress=progress,
        )
    print(f"wrote {counted(made.cases, 'case')} of {counted(made.operations, 'operation')} to {out}")
    _list("left out, because the reference could not certify them", made.uncertified)
    _list("operations with fewer cases than were aimed at", made.short)
    raise typer.Exit(made.status)


@command.command()
def check(
    directory: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="By default, the shipped set.")] = None,
    only: Only = None,
    sample: Annotated[int | None, typer.Option(help="Recompute only so many cases of each pair or family.")] = None,
    seed: Annotated[int, typer.Option(help="The seed of the sample.")] = 0,
    plugin: Plugin = None,
    jobs: Jobs = 1,
) -> None:
    """Validate a set's files and checksums, and recompute its values."""
    from conjcheck.fixtures.check import check_fixtures

    with progress_bar("checking") as progress:
        found = check_fixtures(
            directory, only or (), sample=sample, seed=seed, plugins=plugin or (), jobs=jobs, progress=progress
        )
    print(f"no damage in {counted(found.files, 'file')} with {counted(found.cases, 'case')}")
    print(f"{found.recomputed - len(found.differing):,} of {found.recomputed:,} recomputed agree")
    _list("differ from the reference", found.differing)
    _list("could not be certified", found.uncertified)
    raise typer.Exit(found.status)


@command.command()
def export(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write one file for each operation here.")],
    format: Annotated[str, typer.Option(metavar="json|csv|pytest", help="The format of the files.")] = "json",
    only: Only = None,
    names: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Parameter names to prefer, such as scale,sd.")
    ] = None,
    dtype: Annotated[
        str, typer.Option(metavar="float64|float32", help="The type that tolerances are for.")
    ] = "float64",
    fixtures: Annotated[Path | None, typer.Option(metavar="DIR", help="Export this set, not the shipped one.")] = None,
    plugin: Plugin = None,
) -> None:
    """Write fixtures that can be used without conjcheck, each with an absolute tolerance."""
    from conjcheck.fixtures.export import export_fixtures

    options: dict[str, Any] = {"format": format, "dtype": dtype, "directory": fixtures, "plugins": plugin or ()}
    preferred = [name.strip() for group in names or () for name in group.split(",")]
    counts = export_fixtures(out, only=only or (), names=preferred, **options)
    print(f"wrote {counted(sum(counts.values()), 'case')} of {counted(len(counts), 'operation')} to {out}")
    if format == "pytest":
        print(f"name your functions in {out / 'implementation.py'}, then run pytest there")


def _list(title: str, lines: list[str]) -> None:
    if lines:
        shown = [*lines[:_SHOWN], "..."] if len(lines) > _SHOWN else lines
        print(f"{len(lines):,} {title}:", *shown, sep="\n  ")
