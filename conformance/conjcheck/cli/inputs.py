"""The NAME=VALUE arguments and the options for data files, which `eval` and `explain` share."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeAlias

import typer

ReadInputs: TypeAlias = Callable[[], dict[str, Any]]


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the arguments and options of `_read`. Its first parameter gets a function that reads them."""
    _, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(_read).parameters

    def extended(**options: Any) -> None:
        read = partial(_read, **{name: options.pop(name) for name in shared})
        command(read, **options)

    vars(extended)["__signature__"] = inspect.Signature([*own, *shared.values()])  # which Typer goes by
    extended.__doc__ = command.__doc__
    return extended


def _read(
    inputs: Annotated[
        list[str] | None, typer.Argument(help="NAME=VALUE, such as prior.shape=2, data=[3,4,1] or data=@file.csv.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(help="A file's column, by name or number from 1. Repeat it for several; weights=w for an input."),
    ] = None,
    delimiter: Annotated[
        str | None, typer.Option(help="What separates a file's columns: a mark, tab or space.")
    ] = None,
    decimal: Annotated[str | None, typer.Option(help="A file's decimal mark: point or comma.")] = None,
    header: Annotated[bool | None, typer.Option(help="Whether a file's first row names its columns.")] = None,
    skip: Annotated[int, typer.Option(min=0, help="Rows to pass over at the top of a file.")] = 0,
    skip_empty: Annotated[bool, typer.Option("--skip-empty", help="Pass over empty rows in a single column.")] = False,
    totals: Annotated[
        str | None, typer.Option(help="A file's rows of totals, to leave out: first, last, both or none.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="A file's encoding, such as cp1252 or utf-16.")] = "utf-8",
    plugin: Annotated[list[str] | None, typer.Option(help="A .py file or module with your own pairs.")] = None,
) -> dict[str, Any]:
    from conjcheck.inputs import parse_inputs
    from conjcheck.plugins import load_plugins

    load_plugins(plugin or ())
    return parse_inputs(
        inputs or (),
        columns=column or (),
        delimiter=delimiter,
        decimal=decimal,
        header=header,
        skip=skip,
        skip_empty=skip_empty,
        totals=totals,
        encoding=encoding,
    )
