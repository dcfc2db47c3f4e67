"""What a run found: the records of its results.json, from which every other output is derived."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec.structs import replace

from conjcheck.cases.accepts.rules import Declared
from conjcheck.cases.case import Range
from conjcheck.cases.judge import GROSS_DIGITS
from conjcheck.files import write_atomically
from conjcheck.harness.stored import FORMAT, read_stored
from conjcheck.status import Status, exit_status
from conjref.errors import InputError

Verdict: TypeAlias = Literal["wrong", "error", "inaccurate", "fragile", "pass", "unsupported"]
FailOn: TypeAlias = Literal["wrong", "error", "inaccurate", "fragile"]
Coordinates: TypeAlias = tuple[float | None, ...]

GENERATED = ("sweep", "search")  # how the ids of cases that depend on the seed begin
VERDICTS: tuple[Verdict, ...] = ("wrong", "error", "inaccurate", "fragile", "pass", "unsupported")  # worst first


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=VERDICTS.index, default="unsupported")


def at_least(verdict: Verdict, bar: Verdict) -> bool:
    """Whether a verdict is as bad as `bar`, or worse."""
    return VERDICTS.index(verdict) <= VERDICTS.index(bar)


class Row(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True):
    """One case, or one other check. A declined case is `unsupported`."""

    case: str  # within its operation: "benign-003", "law-order", "sweep-017", "search-stress"
    verdict: Verdict
    digits: float | None = None  # correct, in the worst entry
    allowed: float | None = None  # by the problem's conditioning, in that entry
    axis: str = ""  # what a stress case pushes, such as n, offset or magnitude
    at: float | None = None  # and how far
    checked: bool = True  # False for a pass that showed nothing, such as a fair refusal
    coordinates: Coordinates = ()  # on the operation's `axes`
    # Only for a failure:
    range: Range | None = None
    numeric: bool = True  # False if there was no number to measure: NaN, an infinity, an exception or a sampler's draws
    by_budget: Verdict | None = None  # what the verdict would be on an input that is not everyday, if that differs
    budgets: float | None = None  # the error, as a multiple of the budget

    @property
    def regime(self) -> str:
        return self.case.partition("-")[0]

    @property
    def is_generated(self) -> bool:
        """Whether its inputs depend on the seed."""
        return self.regime in GENERATED

    @property
    def is_gross(self) -> bool:
        return self.digits is None or self.digits < GROSS_DIGITS


class Failure(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Values are numbers, nested lists and mappings of them, with "inf", "-inf" and "nan" as text.

    Long data is `{"block": [...], "repeat": k}`. Any text may come from the library: escape it in a page.
    """

    case: str
    verdict: Verdict
    range: Range | None = None  # None only in the results of the first release
    inputs: dict[str, Any]
    expected: Any = None
    got: Any = None
    message: str = ""  # the exception, the law that was broken, or what is amiss with the result
    raised_at: str = ""  # the exception's file and line, and whether that is in the adapter
    digits: float | None = None
    allowed: float | None = None
    alike: int = 0  # cases that fail in the same way, this one among them; 0 if an earlier failure stands for them
    new: bool = False  # the run has a baseline, which does not excuse it
    reproduce: str = ""  # a command
    python: str = ""  # the inputs as assignments, to paste into a bug report


class BreakingPoint(msgspec.Struct, frozen=True):
    axis: str
    holds: float | None  # the last position before it that passed
    breaks: float  # the mildest position that did not

    def __str__(self) -> str:
        before = "" if self.holds is None else f"holds at {self.axis} = {self.holds:.3g}, "
        return f"{before}breaks at {self.axis} = {self.breaks:.3g}"


class Curve(msgspec.Struct, frozen=True):
    """The right function of one variable beside the library's, at the first failure's inputs. None is not finite."""

    label: str
    discrete: bool
    x: tuple[float, ...]
    expected: tuple[float | None, ...]
    got: tuple[float | None, ...]


class OperationResult(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`gate` is what the operation does to the run.

    It `fails` it, is `ok`, fails only as the baseline has `known`, or is `fixed` in whole or part since the baseline.
    """

    verdict: Verdict
    gate: Literal["ok", "fails", "known", "fixed"]
    checked: int = 0  # fixture cases that were answered and judged
    available: int = 0  # fixture cases there are, with those declined and those whose inputs the function does not take
    benign: int = 0  # benign cases among those checked
    benign_agree: int = 0
    examples: int = 0  # judged in the search
    swept: int = 0  # judged in the sweep
    thinned: bool = False  # the sweep had fewer cases than were asked for, since they are slow, or hang or crash
    everyday: int = 0  # benign fixtures and cases of the sweep that were judged or declined
    everyday_right: int = 0  # and that pass, or are only fragile
    declines_most: bool = False  # over half of the everyday cases, or it could be asked none
    random: bool = False  # the results are draws, or estimates from draws
    checks: tuple[str, ...] = ()  # the laws and other checks that ran
    uncertified: int = 0  # cases on which the reference gave no value, if that left none to check
    fault: str = ""  # an exception in conjcheck itself, which left it uncertified or left a failure unexplained
    tolerance: float | None = None  # relative, declared by the adapter
    accepts: dict[str, Declared] = {}
    promises: tuple[str, ...] = ()  # declarations that add to what is checked, such as "broadcasts x"
    draws: int | None = None  # behind a Monte Carlo estimate, as declared
    declined: dict[str, int] = {}  # how many cases, for each reason
    looks_like: str = ""
    remedy: str = ""  # why a failure lost its digits, and where the manual has the stable formula
    breaking_points: tuple[BreakingPoint, ...] = ()  # one for each axis that has one
    failures: tuple[Failure, ...] = ()  # one of each kind, the most serious first
    curve: Curve | None = None
    baseline_reason: str = ""
    gate_note: str = ""  # what is new, fixed or lost since the baseline
    cases: tuple[Row, ...] = ()  # every fixture, each check that failed, and the generated cases among `failures`
    # Where anything fails, the cases are placed on these axes, and the sweep and the search are kept too.
    axes: tuple[str, ...] = ()
    generated: tuple[Row, ...] = ()

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(row.verdict for row in self.cases)

    @property
    def fixtures(self) -> list[Row]:
        return [row for row in self.cases if row.case not in self.checks and not row.is_generated]

    @property
    def answered(self) -> list[str]:
        """The fixture cases that were not declined."""
        return [row.case for row in self.fixtures if row.verdict != "unsupported"]

    def failing(self, bar: Verdict) -> list[Row]:
        rows = {row.case: row for row in (*self.cases, *self.generated)}
        return [row for row in rows.values() if at_least(row.verdict, bar)]


class Library(msgspec.Struct, frozen=True):
    name: str
    version: str = ""
    dtype: str = "float64"
    language: str = "python"


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    target: str = ""  # as on the command line, with `--exec` if it had that
    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    case: str | None = None
    sweep: int = 0  # cases on each operation
    examples: int | None = None  # of the search, on each operation; None is the default
    fail_on: FailOn = "inaccurate"
    baseline: str | None = None
    fixtures: str | None = None  # a folder in place of the shipped set
    pin: int | None = None  # the last release of the fixtures that counts
    shard: tuple[int, int] | None = None  # I of N, from 1


class RunResults(msgspec.Struct, frozen=True, kw_only=True):
    """`operations` holds those that the adapter implements, by id."""

    format: int = FORMAT
    library: Library
    versions: dict[str, str]  # of conjcheck and of the fixtures
    seed: int
    settings: Settings
    available: int  # operations in the catalogue
    operations: dict[str, OperationResult]
    lost: tuple[str, ...] = ()  # operations in the baseline that the adapter no longer implements
    held_back: tuple[str, ...] = ()  # quantities of distribution objects that are newer than the baseline
    unfinished: tuple[str, ...] = ()  # operations that an interrupted run did not reach

    @property
    def checked_nothing(self) -> bool:
        """One shard may be empty, so this is known only of a whole run."""
        is_one_shard = self.settings.shard and not self.settings.case
        is_whole = not (is_one_shard or self.unfinished)
        return is_whole and all(r.verdict == "unsupported" and not r.everyday_right for r in self.operations.values())

    @property
    def has_unchecked_fault(self) -> bool:
        """Whether an exception in conjcheck itself left an operation unchecked."""
        return any(result.fault and result.uncertified for result in self.operations.values())

    @property
    def status(self) -> Status:
        results = self.operations.values()
        uncertified = any(result.uncertified for result in results)
        return exit_status(
            bad_usage=self.checked_nothing and not uncertified,
            not_conforming=bool(self.lost) or any(result.gate == "fails" for result in results),
            not_certified=uncertified or bool(self.unfinished),
        )

    def __repr__(self) -> str:
        counts = Counter(result.verdict for result in self.operations.values())
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
        return f"<RunResults of {self.library.name}: {tally or 'nothing checked'}>"

    def write(self, path: Path) -> None:
        write_atomically(path, msgspec.json.encode(self) + b"\n")


def read_results(path: Path | str) -> RunResults:
    return read_stored(Path(path), RunResults, "the results of a run")


def merge(runs: Sequence[RunResults]) -> list[RunResults]:
    """The runs in their order, with the shards of each joined. A shard that is missing or repeated is an error."""
    groups: dict[Any, list[RunResults]] = {}
    for index, run in enumerate(runs):
        groups.setdefault(run.library if run.settings.shard else index, []).append(run)
    return [_joined(group) if group[0].settings.shard else group[0] for group in groups.values()]


def _joined(shards: list[RunResults]) -> RunResults:
    whole, *others = (
        replace(s, settings=replace(s.settings, shard=None), operations={}, lost=(), held_back=(), unfinished=())
        for s in shards
    )
    if any(other != whole for other in others):
        raise InputError(f"the shards of {whole.library.name} differ in their settings, seed or versions")
    given = sorted(s.settings.shard for s in shards if s.settings.shard)
    total = given[0][1]
    if len(given) != total or given != [(i + 1, total) for i in range(total)]:
        listed = ", ".join(f"{i}/{n}" for i, n in given)
        raise InputError(f"{whole.library.name} needs each of its {total} shards once, but has {listed}")
    operations = {name: result for shard in shards for name, result in shard.operations.items()}
    return replace(
        whole,
        operations=dict(sorted(operations.items())),
        lost=_union(shard.lost for shard in shards),
        held_back=_union(shard.held_back for shard in shards),
        unfinished=_union(shard.unfinished for shard in shards),
    )


def _union(parts: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(sorted({name for part in parts for name in part}))
