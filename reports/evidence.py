"""Confirming a finding: the snippet is run, and the reference is held against a route that does not use it."""

from functools import reduce
from operator import getitem
from typing import Any

import mpmath

from conjcheck.inputs import parse_inputs
from conjref import evaluate
from conjref.errors import InputError
from reports.catalogue import Evidence, Finding
from reports.environments import Environment

AGREEMENT = 1e-14
SHOWN = 1e-12  # the least relative error that a snippet must show


def confirm(finding: Finding, environment: Environment) -> Evidence:
    snippet = environment.library.snippet(finding)
    expected = expected_value(finding)
    actual = environment.output_of(snippet)
    if not actual or _close(actual, expected, SHOWN):
        raise InputError(f"the snippet shows no defect, since it prints {actual!r}")
    return Evidence(snippet, finding.ask, finding.check, actual, mpmath.nstr(expected, 14))


def expected_value(finding: Finding) -> Any:
    with mpmath.workdps(30):
        second = mpmath.mpf(eval(finding.check, dict(vars(mpmath))))
    if finding.ask:
        operation, *arguments = finding.ask.split()
        result: Any = evaluate(operation, digits=20, **parse_inputs(arguments)).value
        reference = reduce(getitem, finding.entry, result)
        if not _close(reference, second, AGREEMENT):
            raise InputError(f"the reference gives {reference}, but the second route {second}")
    return second


def number_in(printed: str) -> Any:
    """None if it is not a number, as with an exception."""
    try:
        return mpmath.mpf(printed.lower().replace("infinity", "inf"))
    except ValueError:
        return None


def _close(value: Any, expected: Any, tolerance: float) -> bool:
    if (number := number_in(value) if isinstance(value, str) else mpmath.mpf(value)) is None:
        return False
    if mpmath.isfinite(expected):
        return bool(abs(number - expected) <= tolerance * abs(expected))
    return bool(number == expected or (mpmath.isnan(number) and mpmath.isnan(expected)))
