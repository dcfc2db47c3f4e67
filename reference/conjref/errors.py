"""What can go wrong, by whose fault."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 12  # choices in a message


class InputError(ValueError):
    """The caller's input is malformed, outside its domain or past a limit. The message names the cause."""


class FormulaError(InputError):
    """A user's formula is written in a way that cannot be certified, at any input. The message says what to write."""


class DividesByZero(InputError, ZeroDivisionError):
    """A user's formula has no value at these inputs."""


class Refuted(ArithmeticError):
    """A user's formula disagrees with its density at inputs that a case needs. Nothing may go on as if it had not."""


class NotTraceable(ArithmeticError):
    """A user's formula calls a series or a solver, through which an arithmetic that models rounding cannot follow."""


class NotCertified(ArithmeticError):
    """The reference cannot vouch for a value, so it gives none."""


class NotConverged(NotCertified):
    """An integral, sum or solver did not reach the digits asked."""


class Divergent(NotConverged):
    """An integrand does not decay: the integral is infinite or does not exist."""


class Imprecise(NotCertified):
    """The working precision is too low to go on. `certify` catches this and raises the precision."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with a suggestion."""
    names = list(choices)
    if close := get_close_matches(str(name).lower(), names, n=1):
        hint = f"; did you mean {close[0]!r}?"
    elif len(names) > _MOST_LISTED:
        hint = ""
    else:
        hint = f"; expected one of {', '.join(names)}" if names else "; none is expected"
    return InputError(f"unknown {kind} {name!r}{hint}")
