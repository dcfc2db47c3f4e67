"""Answering one operation, for `conjcheck eval` and from Python."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from conjref import InputError, NotCertified, Value, sample
from conjref.arithmetic import RationalBalls, numbers_in, working
from conjref.evaluation import answer
from conjref.inputs.records import READING_BITS, FixedInputs, Inputs
from conjref.inputs.sequences import Sheet
from conjref.limits import DEFAULT_DIGITS, MAX_CONFIRMED_POINT, MAX_CONFIRMED_ROWS
from conjref.model import Data
from conjref.operations import Operation, operation, sibling
from conjref.reading import read_inputs

__all__ = ["InputError", "NotCertified", "Reply", "ask", "evaluate", "sample"]


_UNCONFIRMED = (
    "not confirmed: this is the value of a plugin's formula, to {digits} digits, "
    "and that formula has not been confirmed from the density; add --verify"
)


@dataclass(frozen=True)
class Reply:
    """A value or some draws, with what the user should know about how they came about."""

    operation: str
    value: Any  # a Value, or draws as `conjref.sample` gives them
    files: list[str]  # what was read from each
    confirmed: list[str] = field(default_factory=list)  # by which independent routes
    unconfirmed: bool = False  # the formula is a user's own, and nothing has set it against the density

    def text(self) -> str:
        if not isinstance(self.value, Value):
            return "\n".join(map(_listed, _draws(self.value)))
        shown = self.value.text()
        lines = [f"{name} = {_listed(x)}" for name, x in shown.items()] if isinstance(shown, dict) else [_listed(shown)]
        digits = self.value.digits
        status = _UNCONFIRMED.format(digits=digits) if self.unconfirmed else f"{self.value.status} to {digits} digits"
        notes = [status, *self.confirmed, *self.files]
        return "\n".join([*lines, *(f"# {note}" for note in notes)])

    def json(self) -> str:
        if isinstance(self.value, Value):
            fields = {"value": self.value.text(), "status": self.value.status, "digits": self.value.digits}
        else:
            fields = {"value": _draws(self.value), "status": "drawn"}
        if self.unconfirmed:
            fields["unconfirmed"] = _UNCONFIRMED.format(digits=self.value.digits)
        return json.dumps({**fields, "operation": self.operation, "confirmed": self.confirmed, "files": self.files})


def evaluate(name: str, /, *, digits: int = DEFAULT_DIGITS, verify: bool = False, **inputs: Any) -> Any:
    """The certified Value of an operation, or NumPy draws for a `sample` operation.

    A number is an int, a float (the binary number that it holds), a decimal string, a Fraction, a Decimal or an mpmath
    number. Lists, NumPy arrays, pandas objects and the result of `read_csv` hold several. With `verify`, the value is
    returned only if an independent route confirms it. Raises InputError or NotCertified.
    """
    return ask(name, inputs, digits, verify=verify).value


def ask(name: str, given: Mapping[str, Any], digits: int = DEFAULT_DIGITS, *, verify: bool = False) -> Reply:
    op = operation(name)
    files = files_read(given)
    if op.is_random:
        if verify:
            raise InputError(f"draws have no one right value to confirm; `conjcheck verify {op.subject.id}` tests them")
        return Reply(op.id, sample(op.id, **given), files)
    inputs = read_inputs(op, given)
    if verify:
        _require_confirmable(op, inputs)
    value = answer(op, inputs, digits)
    if not verify:
        return Reply(op.id, value, files, unconfirmed=not op.is_shipped)
    if not numbers_in(value.balls):
        raise InputError("the result holds no numbers, so there is nothing to confirm")
    from conjref.verify import confirm, require_verified

    if op.of_pair:  # a pair's routes trust its densities, normalisers included
        require_verified(sibling(family, "logpdf") for family in (op.subject.prior, op.subject.likelihood))
    routes: dict[str, list[float]] = {}
    for check in confirm(op, inputs, value):
        agreements = routes.setdefault(f"{check.identity}, by {check.route}", [])
        if check.digits:
            agreements.append(check.digits)
    return Reply(op.id, value, files, [_confirmed(route, counts, digits) for route, counts in routes.items()])


def files_read(given: Mapping[str, Any]) -> list[str]:
    """What was read from each file among some inputs, those of parameters and of arms included."""
    summaries = []
    for value in given.values():
        if isinstance(value, Sheet):
            summaries.append(value.summary)
        elif isinstance(value, Mapping):
            summaries += files_read(value)
    return summaries


def _confirmed(route: str, agreements: list[float], digits: int) -> str:
    """A check that says yes or no has no digits."""
    return f"confirmed to {int(min(digits, *agreements))} digits: {route}" if agreements else f"confirmed: {route}"


def _require_confirmable(op: Operation, inputs: Inputs) -> None:
    if op.is_structured:  # its routes have limits of their own, and say so at once
        return
    for data in (value for value in inputs.by_name().values() if isinstance(value, Data)):
        rows = len(data) if op.subject.sequential else len(next(data.parts()).distinct().block)
        if rows <= MAX_CONFIRMED_ROWS and not op.subject.sequential:  # else merging all of it could fill the memory
            rows = len(data.distinct().block)
        if rows > MAX_CONFIRMED_ROWS:
            raise InputError(
                f"verifying visits each of at least {rows:,} observations many times, and the limit is "
                f"{MAX_CONFIRMED_ROWS:,}; verify a part of the data"
            )
    with working(READING_BITS, RationalBalls):
        if isinstance(inputs, FixedInputs):
            size = len(numbers_in(dict(inputs.own)))
        else:
            size = inputs.points("posterior").point_size()
    if size > MAX_CONFIRMED_POINT:
        raise InputError(f"verifying would integrate over {size:,} numbers, past the limit of {MAX_CONFIRMED_POINT}")


def _draws(draws: Any) -> list[Any]:
    """One entry for each draw, in the shortest decimals that give the same float64 values back."""
    if isinstance(draws, tuple):
        return [list(point) for point in zip(*map(_draws, draws), strict=True)]
    return np.asarray(draws).astype(str).tolist()


def _listed(value: Any) -> str:
    return value if isinstance(value, str) else f"[{', '.join(map(_listed, value))}]"
