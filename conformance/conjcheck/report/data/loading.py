"""Results as a caller may give them: the records, their file, or the folder that holds it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import msgspec

from conjcheck.audit.results import AuditResults
from conjcheck.harness.results import RunResults, merge, read_results
from conjcheck.harness.stored import read_stored
from conjcheck.report.data.first_release import completed
from conjref.errors import InputError

Source: TypeAlias = RunResults | AuditResults | Path | str


class _Kind(msgspec.Struct):
    claims: msgspec.Raw = msgspec.Raw()


def load(source: Source) -> RunResults | AuditResults:
    if isinstance(source, RunResults | AuditResults):
        return completed(source) if isinstance(source, RunResults) else source
    path = Path(source, "results.json") if Path(source).is_dir() else Path(source)
    if read_stored(path, _Kind, "the results of a run or an audit").claims:
        return read_stored(path, AuditResults, "the results of an audit")
    return completed(read_results(path))


def load_run(source: Source) -> RunResults:
    if isinstance(results := load(source), AuditResults):
        raise InputError(f"{_named(source)} holds an audit, where a run is needed; audits are reported one at a time")
    return results


def load_audit(source: Source) -> AuditResults:
    if isinstance(results := load(source), RunResults):
        raise InputError(f"{_named(source)} holds a run, where an audit is needed")
    return results


def load_runs(sources: Source | Sequence[Source]) -> list[RunResults]:
    """The runs in their order, with shards joined."""
    if not (listed := [sources] if isinstance(sources, Source) else list(sources)):
        raise InputError("there are no results to report")
    return merge([load_run(source) for source in listed])


def gather(sources: Source | Sequence[Source]) -> RunResults | AuditResults | list[RunResults]:
    """One run or audit, or two or more runs. The shards in a sequence are joined, and must all be there."""
    if isinstance(sources, Source):
        return load(sources)
    if len(sources) == 1:
        if isinstance(only := load(sources[0]), AuditResults):
            return only
        sources = [only]
    runs = load_runs(sources)
    return runs if len(runs) > 1 else runs[0]


def _named(source: Source) -> str:
    return "the argument" if isinstance(source, RunResults | AuditResults) else str(source)
