from typing import Annotated

import typer

# `explain` reads its inputs with the same options.
Inputs = Annotated[
    list[str] | None, typer.Argument(help="NAME=VALUE, such as prior.shape=2, data=[3,4,1] or data=@file.csv.")
]
Column = Annotated[
    list[str] | None,
    typer.Option(help="A file's column, by name or number from 1. Repeat it for several; weights=w for an input."),
]
Delimiter = Annotated[str | None, typer.Option(help="What separates a file's columns: a mark, tab or space.")]
DecimalMark = Annotated[str | None, typer.Option(help="A file's decimal mark: point or comma.")]
Header = Annotated[bool | None, typer.Option(help="Whether a file's first row names its columns.")]
Skip = Annotated[int, typer.Option(min=0, help="Rows to pass over at the top of a file.")]
SkipEmpty = Annotated[bool, typer.Option("--skip-empty", help="Pass over empty rows in a single column.")]
Totals = Annotated[str | None, typer.Option(help="A file's rows of totals, to leave out: first, last, both or none.")]
Encoding = Annotated[str, typer.Option(help="A file's encoding, such as cp1252 or utf-16.")]
Plugin = Annotated[list[str] | None, typer.Option(help="A .py file or module with your own pairs.")]


def command(
    operation: Annotated[str, typer.Argument(help="Such as poisson-gamma.posterior; see `conjcheck list`.")],
    inputs: Inputs = None,
    digits: Annotated[int, typer.Option(help="Significant digits, up to 1,000.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help='Print {"value": V, ...}.')] = False,
    verify: Annotated[bool, typer.Option("--verify", help="Confirm the value by an independent route.")] = False,
    column: Column = None,
    delimiter: Delimiter = None,
    decimal: DecimalMark = None,
    header: Header = None,
    skip: Skip = 0,
    skip_empty: SkipEmpty = False,
    totals: Totals = None,
    encoding: Encoding = "utf-8",
    plugin: Plugin = None,
) -> None:
    """Answer one operation, to any number of digits."""
    from conjcheck.answers import ask
    from conjcheck.cli.progress import progress_line
    from conjcheck.inputs import parse_inputs
    from conjcheck.plugins import load_plugins

    load_plugins(plugin or ())
    with progress_line():
        given = parse_inputs(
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
        reply = ask(operation, given, digits, verify=verify)
    print(reply.json() if as_json else reply.text())
