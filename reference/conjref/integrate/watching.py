"""Finding out where an integrand has no value, so that a failure can say so."""

import math
from collections.abc import Callable
from typing import Any

from conjref.arithmetic import INF, Number, fn, numbers_in, to_text
from conjref.arithmetic.interface import Proportion
from conjref.errors import Imprecise

_DIGITS = 6
_HINT = (
    "Check that the support is no wider than where the formula holds. If a difference cancels there, write it with "
    "fn.log1p or fn.expm1. If the formula branches there, give the point in `breaks`"
)


class Watched:
    """A log integrand that remembers the last point at which it was not a number."""

    def __init__(self, log_f: Callable[[Any], Number]) -> None:
        self._log_f = log_f
        self._place = ""

    def __call__(self, x: Any) -> Number:
        try:
            value = self._log_f(x)
        except Imprecise:
            self._place = _shown(x)
            raise
        if value is INF or math.isnan(float(value)):
            self._place = _shown(x)
        return value

    def report(self) -> str:
        """The end of a message: empty if it always had a value."""
        return f": its logarithm has no value at x = {self._place}. {_HINT}" if self._place else ""


def _shown(x: Any) -> str:
    if isinstance(x, Proportion) and x.rest < fn.real(10) ** -_DIGITS:
        return f"1 - {to_text(x.rest, _DIGITS)}"
    entries = [to_text(entry, _DIGITS) for entry in numbers_in(x)]
    return entries[0] if len(entries) == 1 else f"({', '.join(entries)})"
