"""What an audit found: the records of its results.json, from which every other output is derived."""

from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from conjcheck.files import write_atomically
from conjcheck.status import Status, exit_status

FORMAT = 1

Verdict: TypeAlias = Literal["holds", "refuted", "undecided", "ill-formed", "skipped"]


class Formula(msgspec.Struct, frozen=True):
    """A formula as it was understood. `mathml` is one <math> element, in which the user's text is escaped."""

    text: str
    mathml: str


class Counterexample(msgspec.Struct, frozen=True):
    """Where the two sides part. Numbers are text: decimals or ratios, and nested lists of them."""

    inputs: dict[str, str]
    left: str
    right: str
    basis: Literal["proved", "converged"]  # the gap is proved by balls, or is over a million estimated errors
    compared: str = ""  # what `left` and `right` are, if not the two sides themselves: "the densities at 2"


class Repair(msgspec.Struct, frozen=True):
    """A small edit after which the claim was checked again, and held."""

    edit: str
    formula: Formula
    latex: str = ""  # for a formula that was printed in LaTeX


class Location(msgspec.Struct, frozen=True):
    """Where a step stands in a document."""

    file: str
    line: int
    label: str = ""
    cell: int = 0  # of a notebook, from 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f" (cell {self.cell})" if self.cell else "")


class Mistake(msgspec.Struct, frozen=True):
    """Why a claim is ill-formed."""

    message: str
    text: str = ""  # the line of the formula that is at fault
    column: int = 0  # where the fault starts in `text`, from 0
    length: int = 0
    line: int | None = None  # in the claim file, from 1
    suggestion: str = ""

    @property
    def caret(self) -> str:
        """What to print under `text`."""
        return " " * self.column + "^" * self.length


class ClaimResult(msgspec.Struct, frozen=True, kw_only=True):
    """Everything but `mathml` is plain text that may come from the user: escape it in a page."""

    verdict: Verdict
    expected: Verdict = "holds"
    source: str = ""
    note: str = ""  # the author's own words on the claim
    formula: Formula | None = None  # None when it could not be read
    given: tuple[Formula, ...] = ()  # declarations, definitions, model and assumptions, as understood
    points: int = 0  # at which the claim was seen to hold
    digits: int = 0  # to which the sides agreed at those points; 0 for a strict inequality or a printed number
    # Why it is undecided or skipped, or a remark on another verdict, such as points that were left out.
    reason: str = ""
    counterexample: Counterexample | None = None
    region: str = ""  # where a refuted claim does hold: "only when b = 1"
    repair: Repair | None = None
    error: Mistake | None = None
    location: Location | None = None  # for a step of a document
    remedy: str = ""  # the line for conjcheck that would settle a skipped step

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected


class Settings(msgspec.Struct, frozen=True):
    digits: int = 30
    repair: bool = True  # look for a refuted claim's region and repair


class AuditResults(msgspec.Struct, frozen=True, kw_only=True):
    """`claims` is by id, in the file's order."""

    format: int = FORMAT
    title: str = ""
    versions: dict[str, str]
    seed: int
    settings: Settings
    claims: dict[str, ClaimResult]
    documents: int = 0  # how many were read
    notes: tuple[str, ...] = ()  # on a document as a whole

    @property
    def status(self) -> Status:
        """Passed only if some claims were judged, and each of those has its expected verdict."""
        judged = [claim for claim in self.claims.values() if claim.verdict != "skipped"]
        surprises = {claim.verdict for claim in judged if not claim.as_expected}
        return exit_status(
            bad_usage="ill-formed" in surprises or not judged,
            not_conforming=bool(surprises & {"holds", "refuted"}),
            not_certified="undecided" in surprises,
        )

    def write(self, path: Path) -> None:
        write_atomically(path, msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")
