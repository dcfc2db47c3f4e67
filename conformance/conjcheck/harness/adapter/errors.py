"""What can go wrong in an adapter, as a line that is fit to print."""

import traceback

_MAX_MESSAGE = 300


class BadAdapter(Exception):
    """An adapter that cannot be loaded or understood. The harness passes the message on as an InputError."""


def describe(error: BaseException) -> str:
    try:
        text = " ".join(str(error).split())
    except Exception:
        text = ""
    return f"{type(error).__name__}: {printable(text)}".removesuffix(": ")


def describe_own(error: BaseException) -> str:
    """An exception that was raised by conjcheck, and not by a library."""
    return f"conjcheck itself failed in {traceback.extract_tb(error.__traceback__)[-1].name}: {describe(error)}"


def printable(text: str) -> str:
    return text[:_MAX_MESSAGE].encode(errors="replace").decode()
