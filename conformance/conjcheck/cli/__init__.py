"""The command line. Each command is a module that only declares options, and imports its work when it runs."""

import sys
from concurrent.futures import BrokenExecutor
from importlib import import_module
from traceback import print_exception
from typing import Annotated

import typer

from conjcheck import __version__
from conjcheck.status import Status

# Each command's module has `command`: a function, or a Typer group.
_COMMANDS = {
    "run": "run",
    "audit": "audit",
    "eval": "evaluate",
    "explain": "explain",
    "verify": "verify",
    "fixtures": "fixtures",
    "report": "report",
    "list": "listing",
    "init": "init",
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"conjcheck {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Check conjugate Bayesian code and formulas against a reference that verifies itself."""


def _application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_root)
    for name in [arguments[0]] if arguments and arguments[0] in _COMMANDS else _COMMANDS:
        command = import_module(f"conjcheck.cli.{_COMMANDS[name]}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake is one line, never a traceback."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        _application(arguments)(arguments, prog_name="conjcheck")
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception as error:
        status, message = _explained(error)
        print(f"conjcheck: {message}", file=sys.stderr)
        return status
    return Status.PASSED


def _explained(error: Exception) -> tuple[Status, str]:
    from conjref.errors import InputError, NotCertified, Refuted

    match error:
        case InputError():
            return Status.BAD_USAGE, str(error)
        case OSError():
            return Status.BAD_USAGE, f"{error.filename}: {error.strerror}" if error.filename else str(error)
        case NotCertified() | Refuted():
            return Status.NOT_CERTIFIED, f"not certified: {error}"
        case MemoryError():
            return Status.NOT_CERTIFIED, "the machine's memory ran out before the work was done"
        case BrokenExecutor():
            return Status.NOT_CERTIFIED, "a worker process was killed before its work was done"
    # Left to Python, a crash would give status 1, which says that the code or formula under test is wrong.
    print_exception(error)
    return Status.NOT_CERTIFIED, "no verdict: the error above is a fault in conjcheck, or in a plugin"
