"""A baseline's file: the failures that are known, and the coverage that must not shrink."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from conjcheck.cases.accepts.rules import Declared
from conjcheck.files import write_atomically
from conjcheck.harness.baseline.regions import Limits
from conjcheck.harness.results import Verdict
from conjcheck.harness.stored import read_stored
from conjref.errors import InputError

FORMAT = 2
# What `Adapter.distribution` looked for when format 1 was written.
_QUANTITIES_OF_FORMAT_1 = (
    *("logpdf", "pdf", "cdf", "sf", "quantile", "mean", "variance", "covariance", "mode", "entropy", "kl", "sample"),
    *("log_partition", "mean_stats", "cov_stats"),
)


class Region(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Where generated cases are known to fail, and how badly."""

    range: Literal["everyday", "beyond"]  # "beyond" is every edge and extreme input
    within: dict[str, Limits] = {}  # by axis; these limits also hold for the axes' extreme values
    verdict: Verdict
    digits: float | None = None  # the fewest that were right; None where no number was given
    budgets: float | None = None  # if given, it holds only errors of up to so many times their budget
    share: float = 0.0  # of the sweep, that failed in it


class KnownOperation(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    reason: str = ""
    failing: dict[str, Verdict] = {}  # fixture cases and checks
    digits: dict[str, float] = {}  # that were right, in those of them that gave a number
    regions: tuple[Region, ...] = ()
    declines: bool = False  # over half of the everyday cases
    answered: str = ""  # the fixture cases that were not declined, with spaces between so that the file stays short
    accepts: dict[str, Declared] = {}
    promises: tuple[str, ...] = ()
    tolerance: float = 0.0
    draws: int | None = None
    # From format 1, which knew verdicts alone: no digits, regions or sweep, and laws only where `thorough` says so.
    verdicts_only: bool = False
    thorough: bool = False


class Baseline(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int
    library: str
    fixtures: int  # their release, to which a run with this baseline is pinned
    quantities: tuple[str, ...] = ()  # that a distribution object is asked for; a newer conjcheck may know more
    operations: dict[str, KnownOperation]

    def write(self, path: Path) -> None:
        write_atomically(path, msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n")


def read_baseline(path: Path | str) -> Baseline:
    if not Path(path).exists():
        raise InputError(f"{path}: no such file; `conjcheck run --write-baseline FILE` writes a baseline")
    baseline = read_stored(Path(path), Baseline, "a baseline", newest=FORMAT)
    if baseline.format == FORMAT:
        return baseline
    operations = {name: replace(known, verdicts_only=True) for name, known in baseline.operations.items()}
    return replace(baseline, format=FORMAT, quantities=_QUANTITIES_OF_FORMAT_1, operations=operations)
