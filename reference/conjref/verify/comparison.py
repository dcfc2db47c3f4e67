"""A closed form set against an independent route, and the row of the table that results."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from conjref.arithmetic import Balls, Extended, Number, bits_for, certify, fn, numbers_in, show, to_ball, working
from conjref.errors import FormulaError, InputError, NotCertified
from conjref.model import Data
from conjref.model.parameters import Record
from conjref.routes import Verdict

Outcome: TypeAlias = Literal["agrees", "disagrees", "not converged", "not covered"]

STANDARD_ERRORS = 6  # how far a Monte Carlo estimate may stray; the draws are seeded, so a verdict never flickers


@dataclass(frozen=True)
class Comparison:
    """`claimed` runs the closed form afresh from exact inputs, on whichever arithmetic is running when it is called.

    `found` has the same numbers in the same order, or is the NotCertified error that kept the route from a value.
    """

    identity: str
    route: str
    claimed: Callable[[], Any]
    found: Any
    required: int  # digits; 0 for Monte Carlo
    # What each error is relative to, beside the value itself: 1 for a log, or the mean of |f| for a mean that may be
    # zero. One number serves for every entry. For Monte Carlo, the standard errors.
    sizes: Any = 0
    covers: tuple[str, ...] = ()  # the ids of the operations that this confirms
    yes_or_no: bool = False  # the values are 1 for yes and 0 for no, so there are no digits to count
    why_not: str = ""  # what it means if they differ
    claimed_by: str = "closed form"
    own: str = ""  # the quantity's own inputs, for a message


@dataclass(frozen=True)
class Check:
    """One identity, by one route, at one point."""

    subject: str
    point: str
    identity: str
    route: str
    outcome: Outcome
    digits: float | None  # of agreement, in the worst entry
    required: int  # 0 for Monte Carlo, and for a check that says yes or no
    standard_error: float | None = None  # Monte Carlo's, relative to the value, in the entry that strays most
    note: str = ""
    covers: tuple[str, ...] = ()
    inputs: str = ""  # of a check that did not agree

    def problem(self) -> str:
        """In one line, for a check that did not agree."""
        if self.outcome == "not covered":
            return f"{self.subject}.{self.identity} is not covered: {self.note}"
        at = f" (at {self.inputs})" if self.inputs else ""
        return f"{self.subject}, {self.point}: {self.identity} by {self.route} {self.outcome}: {self.note}{at}"


def shown(inputs: Mapping[str, Any]) -> str:
    """Inputs by name, briefly."""
    values = {name: value.block if isinstance(value, Data) else value for name, value in inputs.items()}
    return ", ".join(f"{name}={value if isinstance(value, Record) else show(value)}" for name, value in values.items())


def yes_or_no(identity: str, verdict: Verdict, covers: tuple[str, ...] = ()) -> Comparison:
    return Comparison(identity, verdict.route, lambda: 1, int(verdict.holds), 0, 0, covers, True, verdict.why_not)


def attempt(route: Callable[[], Any]) -> Any:
    """A route's value, or the error that kept it from one."""
    try:
        return route()
    except NotCertified as error:
        return error


def not_covered(subject: str, name: str, why: str) -> Check:
    return Check(subject, "every point", name, "no route", "not covered", None, 0, note=why)


def judge(comparison: Comparison, subject: str, point: str, bits: int) -> Check:
    """Run the closed form, on the running arithmetic, and count the digits on which the route agrees."""

    def check(outcome: Outcome, digits: float | None = None, error: float | None = None, note: str = "") -> Check:
        c = comparison
        return Check(
            subject,
            point,
            c.identity,
            c.route,
            outcome,
            digits,
            c.required,
            error,
            note,
            c.covers,
            "" if outcome == "agrees" else c.own,
        )

    if isinstance(comparison.found, NotCertified):
        return check("not converged", note=str(comparison.found))
    most = max(comparison.required, 10) + 10
    try:
        if fn.name == "arb":
            claimed = numbers_in(certify(comparison.claimed, min(most - 7, 1000)).balls)
        else:
            with working(bits + 64):
                claimed = numbers_in(comparison.claimed())
    except NotCertified as reason:
        return check("not converged", note=str(reason))
    except FormulaError:
        raise
    except InputError as reason:
        return check("disagrees", 0.0, note=f"the closed form was refused: {reason}")
    found, sizes = numbers_in(comparison.found), numbers_in(comparison.sizes)
    if len(claimed) != len(found) or not found:
        return check(
            "disagrees", 0.0, note=f"the formula returns {len(claimed)} numbers, and the route finds {len(found)}"
        )
    if comparison.yes_or_no:
        same = all(a == b for a, b in zip(claimed, found, strict=True))
        return check("agrees") if same else check("disagrees", note=comparison.why_not)
    with working(bits + bits_for(most), Balls):
        entries = [
            [to_ball(x) for x in row] for row in zip(claimed, found, sizes * (len(found) // len(sizes)), strict=True)
        ]
        if comparison.required:
            digits, a, b = min(((_digits(a, b, size, most), a, b) for a, b, size in entries), key=lambda row: row[0])
            good, error = digits >= comparison.required, None
        else:
            a, b, size = max(entries, key=lambda row: _strays(*row))
            digits, good = _digits(a, b, size, most), _strays(a, b, size) <= STANDARD_ERRORS
            error = None if isinstance(a, Extended) else _ratio(size, abs(a) + size)
        if comparison.required and not good and not isinstance(a - b, Extended) and (a - b).contains(0):
            return check("not converged", note="the route lost too many digits to tell")
        note = "" if good else f"{comparison.claimed_by} {_shown(a, digits)}, {comparison.route} {_shown(b, digits)}"
    return check("agrees" if good else "disagrees", round(digits, 1), error, note)


def _digits(a: Number, b: Number, size: Number, most: int) -> float:
    if isinstance(a, Extended) or isinstance(b, Extended):
        return most if a is b else 0.0
    scale = abs(b.mid()) + (0 if isinstance(size, Extended) else abs(size.mid()))
    gap = abs(a.mid() - b.mid())
    digits = most if gap == 0 else float((scale / gap).log()) / math.log(10)
    return min(most, digits) if digits > 0 else 0.0


def _strays(a: Number, b: Number, error: Number) -> float:
    if isinstance(a, Extended) or isinstance(b, Extended):
        return math.inf
    # The draws are float64, so an average with no spread is still rounded.
    return _ratio(abs(a.mid() - b.mid()), error + (abs(a) + 1) * 1e-12)


def _ratio(top: Number, bottom: Number) -> float:
    if top == 0:
        return 0.0
    ratio = float(top / bottom)
    return math.inf if math.isnan(ratio) else ratio


def _shown(x: Number, digits: float) -> str:
    return repr(x) if isinstance(x, Extended) else x.mid().str(int(digits) + 6, radius=False)
