"""A closed form set against an independent route, and the row of the table that results."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypeAlias

from flint import arb

from conjref.arithmetic import Balls, Extended, Number, bits_for, certify, fn, numbers_in, show, to_ball, working
from conjref.errors import FormulaError, InputError, NotCertified
from conjref.limits import MAX_DIGITS
from conjref.model import Data
from conjref.model.parameters import Record
from conjref.routes import Verdict

Outcome: TypeAlias = Literal["agrees", "disagrees", "not converged", "not covered"]

STANDARD_ERRORS = 6  # how far a Monte Carlo estimate may stray; the draws are seeded, so a verdict never flickers
_FEWEST_COUNTED = 10  # digits
_EXTRA_COUNTED, _EXTRA_PROVED = 10, 3  # digits beyond those required: of agreement, and of the closed form
_MPMATH_SPARE_BITS = 64
_DRAW_ROUNDING = 1e-12  # the draws are float64, so an average with no spread is still rounded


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


@dataclass(frozen=True)
class _Finding:
    outcome: Outcome
    digits: float | None = None
    standard_error: float | None = None
    note: str = ""


class _Entry(NamedTuple):
    claimed: Number
    found: Number
    size: Number


def judge(comparison: Comparison, subject: str, point: str, bits: int) -> Check:
    """Run the closed form, on the running arithmetic, and count the digits on which the route agrees."""
    finding = _finding(comparison, bits)
    return Check(
        subject,
        point,
        comparison.identity,
        comparison.route,
        finding.outcome,
        finding.digits,
        comparison.required,
        finding.standard_error,
        finding.note,
        comparison.covers,
        "" if finding.outcome == "agrees" else comparison.own,
    )


def _finding(comparison: Comparison, bits: int) -> _Finding:
    if isinstance(comparison.found, NotCertified):
        return _Finding("not converged", note=str(comparison.found))
    most = max(comparison.required, _FEWEST_COUNTED) + _EXTRA_COUNTED
    try:
        claimed = numbers_in(_claimed(comparison, bits))
    except NotCertified as reason:
        return _Finding("not converged", note=str(reason))
    except FormulaError:
        raise
    except InputError as reason:
        return _Finding("disagrees", 0.0, note=f"the closed form was refused: {reason}")
    found, sizes = numbers_in(comparison.found), numbers_in(comparison.sizes)
    if len(claimed) != len(found) or not found:
        note = f"the formula returns {len(claimed)} numbers, and the route finds {len(found)}"
        return _Finding("disagrees", 0.0, note=note)
    if comparison.yes_or_no:
        same = all(a == b for a, b in zip(claimed, found, strict=True))
        return _Finding("agrees") if same else _Finding("disagrees", note=comparison.why_not)
    with working(bits + bits_for(most), Balls):
        rows = zip(claimed, found, sizes * (len(found) // len(sizes)), strict=True)
        entries = [_Entry(*map(to_ball, row)) for row in rows]
        return _by_digits(comparison, entries, most) if comparison.required else _by_errors(comparison, entries, most)


def _claimed(comparison: Comparison, bits: int) -> Any:
    if fn.name == "arb":
        digits = max(comparison.required, _FEWEST_COUNTED) + _EXTRA_PROVED
        return certify(comparison.claimed, min(digits, MAX_DIGITS)).balls
    with working(bits + _MPMATH_SPARE_BITS):
        return comparison.claimed()


def _by_digits(comparison: Comparison, entries: list[_Entry], most: int) -> _Finding:
    digits, worst = min(((_digits(*entry, most), entry) for entry in entries), key=itemgetter(0))
    is_known = not any(isinstance(entry.found, arb) and not entry.found.is_finite() for entry in entries)
    if is_known and digits >= comparison.required:
        return _Finding("agrees", round(digits, 1))
    gap = worst.claimed - worst.found
    if not is_known or (not isinstance(gap, Extended) and gap.contains(0)):
        return _Finding("not converged", note="the route lost too many digits to tell")
    return _Finding("disagrees", round(digits, 1), note=_both(comparison, worst, digits))


def _by_errors(comparison: Comparison, entries: list[_Entry], most: int) -> _Finding:
    """Monte Carlo's sizes are its standard errors."""
    if any(isinstance(entry.size, Extended) or not entry.size.is_finite() for entry in entries):
        return _Finding("not converged", note="the draws have no finite standard error")
    claimed, _, size = worst = max(entries, key=lambda entry: _strays(*entry))
    digits = _digits(*worst, most)
    error = None if isinstance(claimed, Extended) else _ratio(size, abs(claimed) + size)
    if _strays(*worst) <= STANDARD_ERRORS:
        return _Finding("agrees", round(digits, 1), error)
    return _Finding("disagrees", round(digits, 1), error, _both(comparison, worst, digits))


def _both(comparison: Comparison, entry: _Entry, digits: float) -> str:
    return f"{comparison.claimed_by} {_shown(entry.claimed, digits)}, {comparison.route} {_shown(entry.found, digits)}"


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
    return _ratio(abs(a.mid() - b.mid()), error + (abs(a) + 1) * _DRAW_ROUNDING)


def _ratio(top: Number, bottom: Number) -> float:
    if top == 0:
        return 0.0
    ratio = float(top / bottom)
    return math.inf if math.isnan(ratio) else ratio


def _shown(x: Number, digits: float) -> str:
    return repr(x) if isinstance(x, Extended) else x.mid().str(int(digits) + 6, radius=False)
