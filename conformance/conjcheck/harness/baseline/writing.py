"""Accepting a run's failures as known."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from conjcheck.harness.adapter.distribution_objects import ATTRIBUTES
from conjcheck.harness.baseline.file import FORMAT, Baseline, KnownOperation, Region, read_baseline
from conjcheck.harness.baseline.gating import gated
from conjcheck.harness.baseline.regions import boxes
from conjcheck.harness.results import OperationResult, Row, RunResults, Settings, Verdict, at_least
from conjcheck.harness.settings import Options
from conjref.errors import InputError
from conjref.operations import matches

_RARE = 12  # failures, under which a kind is too rare to show its own region
# A loss of digits with an error under _FADING budgets has no sharp limit. It is excused anywhere up to _FRINGE.
_FADING, _FRINGE = 100, 1_000
_SLIGHT_DIGITS = 6  # that are right, at the least


def write_baseline(results: RunResults, path: Path | str) -> RunResults:
    """Accept the failures of a run, and return its results as they are gated now.

    Reasons already in the file are kept, and so are the operations that a partial run left out.
    """
    if results.checked_nothing or results.settings.case or results.unfinished or results.has_unchecked_fault:
        raise InputError("a baseline needs a finished run that checked whole operations")
    old = read_baseline(path) if Path(path).exists() else None
    earlier = old.operations if old else {}
    known = {name: earlier[name] for name in _left_out(earlier, results.settings) if name not in results.lost}
    # What is kept was recorded on the old fixtures and quantities, so the file stays with those.
    base = old if known.keys() - results.operations.keys() else None
    if base and base.library != results.library.name:
        raise InputError(f"{path} is the baseline of {base.library}, not of {results.library.name}")
    fixtures = int(results.versions["fixtures"])
    for name, result in results.operations.items():
        known[name] = _known(result, earlier.get(name, KnownOperation()).reason)
    Baseline(
        format=FORMAT,
        library=results.library.name,
        fixtures=min(base.fixtures, fixtures) if base else fixtures,
        quantities=old.quantities if old and (base or results.held_back) else tuple(ATTRIBUTES),
        operations=dict(sorted(known.items())),
    ).write(Path(path))
    fail_on = results.settings.fail_on
    operations = {name: gated(name, result, known[name], fail_on) for name, result in results.operations.items()}
    return replace(results, operations=operations, lost=(), settings=replace(results.settings, baseline=str(path)))


def pin_for_writing(path: Path | str, options: Options) -> int | None:
    """The version of the fixtures for a run that will write this file. A partial run keeps to the file's own."""
    if options.pin or options.fixtures or not Path(path).exists():
        return options.pin
    old = read_baseline(path)
    return old.fixtures if _left_out(old.operations, options) else None


def _left_out(names: Iterable[str], selection: Settings | Options) -> list[str]:
    """The operations that a run does not select. Any may belong to another shard."""

    def is_selected(name: str) -> bool:
        is_asked = not selection.only or any(matches(pattern, name) for pattern in selection.only)
        return is_asked and not any(matches(pattern, name) for pattern in selection.exclude)

    return [name for name in names if selection.shard or not is_selected(name)]


def _known(result: OperationResult, reason: str) -> KnownOperation:
    failing = result.failing("fragile")
    listed = [row for row in failing if not row.is_generated]
    reason = reason or result.looks_like or f"{result.verdict} when the baseline was written"
    return KnownOperation(
        reason=reason if failing or result.declines_most else "",
        failing={row.case: row.verdict for row in listed},
        digits={row.case: row.digits for row in listed if row.numeric and row.digits is not None},
        regions=tuple(_regions(result, [row for row in failing if row.case not in result.checks])),
        declines=result.declines_most,
        answered=" ".join(result.answered),
        accepts=result.accepts,
        promises=result.promises,
        tolerance=result.tolerance or 0.0,
        draws=result.draws,
    )


def _regions(result: OperationResult, failing: list[Row]) -> list[Region]:
    """Each kind of failure has its own. Beyond everyday inputs cases are sparse, and the fixtures keep the detail."""
    everyday = [row for row in failing if row.range == "everyday"]
    beyond = _by_kind([row for row in failing if row.range != "everyday"])
    regions = [region for rows in _by_kind(everyday) for region in _everyday_regions(result, rows, everyday)]
    return regions + [Region(range="beyond", verdict=rows[0].verdict, digits=_fewest_digits(rows)) for rows in beyond]


def _by_kind(rows: list[Row]) -> list[list[Row]]:
    kinds: dict[tuple[Verdict, bool], list[Row]] = {}
    for row in rows:
        kinds.setdefault((row.verdict, row.numeric), []).append(row)
    return list(kinds.values())


def _everyday_regions(result: OperationResult, rows: list[Row], every_kind: list[Row]) -> Iterator[Region]:
    """A rare kind is mostly the fringe of a commoner one, whose failures show the region better than its own can."""
    verdict, is_rare = rows[0].verdict, len(rows) < _RARE
    bar: Verdict = "inaccurate" if is_rare and at_least(verdict, "inaccurate") else verdict
    around = [row for row in every_kind if at_least(row.verdict, bar)] if is_rare else rows
    milder = [row.coordinates for row in result.generated if row.checked and not at_least(row.verdict, bar)]
    is_slight = (_fewest_digits(rows) or 0) >= _SLIGHT_DIGITS
    if verdict == "inaccurate" and any(row.budgets and row.budgets < _FADING for row in rows):
        yield Region(range="everyday", verdict=verdict, digits=_fewest_digits(rows), budgets=_FRINGE)
    own = {row.case for row in rows}
    for box in boxes([row.coordinates for row in around], milder, is_slight=is_slight):
        if members := [around[i] for i in box.members if around[i].case in own]:
            yield Region(
                range="everyday",
                within={result.axes[axis]: limits for axis, limits in box.limits.items()},
                verdict=verdict,
                digits=_fewest_digits(members),
                share=round(sum(row.is_generated for row in members) / max(len(result.generated), 1), 2),
            )


def _fewest_digits(rows: list[Row]) -> float | None:
    return min(row.digits or 0.0 for row in rows) if rows[0].numeric else None
