from typing import Annotated

import typer

from conjcheck.cli.inputs import ReadInputs, with_inputs
from conjcheck.cli.progress import progress_line


@with_inputs
def command(
    read_inputs: ReadInputs,
    operation: Annotated[str, typer.Argument(help="Such as poisson-gamma.posterior; see `conjcheck list`.")],
    digits: Annotated[int, typer.Option(help="Significant digits, up to 1,000.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help='Print {"value": V, ...}.')] = False,
    verify: Annotated[bool, typer.Option("--verify", help="Confirm the value by an independent route.")] = False,
) -> None:
    """Answer one operation, to any number of digits."""
    from conjcheck.answers import ask

    with progress_line():
        reply = ask(operation, read_inputs(), digits, verify=verify)
    print(reply.json() if as_json else reply.text())
