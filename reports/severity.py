"""How serious a finding is, read off its example: how ordinary the inputs are, and how many digits are right."""

import math
from dataclasses import dataclass

import mpmath

from conjcheck.cases.case import RANGES, Range
from conjcheck.cases.judge import GROSS_DIGITS
from conjcheck.cases.live import live_case
from conjcheck.cases.ranges import range_of
from conjcheck.inputs import parse_inputs
from conjref.errors import InputError
from conjref.operations import operation
from reports.catalogue import Evidence, Finding
from reports.evidence import number_in

CLASSES = ("everyday, gross", "everyday, slight", "edge", "extreme")
PERVASIVE = 0.5  # the share of everyday cases that fail when the formula itself is wrong


@dataclass(frozen=True)
class Severity:
    range: Range
    digits: float  # that are right
    is_silent: bool  # a finite number comes back with no warning, so nothing tells the user
    share: float  # of the everyday cases that fail, in the median operation that it affects

    @property
    def is_gross(self) -> bool:
        return self.digits < GROSS_DIGITS

    @property
    def name(self) -> str:
        """One of `CLASSES`."""
        return f"everyday, {'gross' if self.is_gross else 'slight'}" if self.range == "everyday" else self.range

    @property
    def order(self) -> tuple[int, ...]:
        """The most serious is the least."""
        return (
            RANGES.index(self.range),
            not self.is_gross,
            not self.is_silent,
            self.share < PERVASIVE,
            math.floor(self.digits),
        )


def severity_of(finding: Finding, evidence: Evidence, share: float = 0.0) -> Severity:
    name, *arguments = (finding.ask or finding.inputs).split()
    op = operation(name)
    if not (case := live_case(op, parse_inputs(arguments))):
        raise InputError(f"{finding.title}: its inputs have no one right answer")
    if case.leeway == "no data" and op.stage == "predictive":  # the snippet starts from that belief and makes no update
        case.leeway = None
    actual, expected = number_in(evidence.actual), mpmath.mpf(evidence.expected)
    is_finite = actual is not None and bool(mpmath.isfinite(actual))
    digits = 0.0
    if is_finite and expected and mpmath.isfinite(expected):
        digits = max(0.0, -float(mpmath.log10(abs(actual / expected - 1))))
    # A sampler's snippet prints a count of impossible draws, which show themselves.
    is_silent = is_finite and not (finding.warning or op.is_random)
    return Severity(range_of(op, case), digits, is_silent, share)
