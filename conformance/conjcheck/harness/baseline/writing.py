"""Accepting a run's failures as known."""

from pathlib import Path

from msgspec.structs import replace

from conjcheck.harness.adapter.distribution_objects import ATTRIBUTES
from conjcheck.harness.baseline.file import FORMAT, Baseline, KnownOperation, Region, read_baseline
from conjcheck.harness.baseline.gating import gated
from conjcheck.harness.baseline.regions import boxes
from conjcheck.harness.results import OperationResult, Row, RunResults, Verdict, at_least
from conjref.errors import InputError


def write_baseline(results: RunResults, path: Path | str) -> RunResults:
    """Accept the failures of a run, and return its results as they are gated now.

    Reasons already in the file are kept, and so are the operations that a partial run left out.
    """
    if results.checked_nothing or results.settings.case or results.unfinished:
        raise InputError("a baseline needs a finished run that checked whole operations")
    old = read_baseline(path) if Path(path).exists() else None
    is_partial = bool(results.settings.only or results.settings.exclude or results.settings.shard)
    kept = old.operations if old else {}
    known = {name: entry for name, entry in kept.items() if is_partial and name not in results.lost}
    for name, result in results.operations.items():
        known[name] = _known(result, kept.get(name, KnownOperation()).reason)
    Baseline(
        format=FORMAT,
        library=results.library.name,
        fixtures=int(results.versions["fixtures"]),
        quantities=old.quantities if old and (is_partial or results.held_back) else tuple(ATTRIBUTES),
        operations=dict(sorted(known.items())),
    ).write(Path(path))
    fail_on = results.settings.fail_on
    operations = {name: gated(name, result, known[name], fail_on) for name, result in results.operations.items()}
    return replace(results, operations=operations, lost=(), settings=replace(results.settings, baseline=str(path)))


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
        tolerance=result.tolerance or 0.0,
        draws=result.draws,
    )


def _regions(result: OperationResult, failing: list[Row]) -> list[Region]:
    """Each kind of failure has its own. Beyond everyday inputs cases are sparse, and the fixtures keep the detail."""
    kinds: dict[tuple[bool, Verdict, bool], list[Row]] = {}
    for row in failing:
        kinds.setdefault((row.range == "everyday", row.verdict, row.numeric), []).append(row)
    regions = []
    for (is_everyday, verdict, _), rows in kinds.items():
        if not is_everyday:
            regions.append(Region(range="beyond", verdict=verdict, digits=_fewest_digits(rows)))
            continue
        milder = (row for row in result.generated if row.checked and not at_least(row.verdict, verdict))
        for box in boxes([row.coordinates for row in rows], [row.coordinates for row in milder]):
            members = [rows[i] for i in box.members]
            regions.append(
                Region(
                    range="everyday",
                    within={result.axes[axis]: limits for axis, limits in box.limits.items()},
                    verdict=verdict,
                    digits=_fewest_digits(members),
                    share=round(sum(row.is_generated for row in members) / max(len(result.generated), 1), 2),
                )
            )
    return regions


def _fewest_digits(rows: list[Row]) -> float | None:
    return min(row.digits or 0.0 for row in rows) if rows[0].numeric else None
