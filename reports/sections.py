"""Each library's stored runs, joined to the findings that explain their failures."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from statistics import median

from conjcheck.harness.results import OperationResult, RunResults, Verdict, at_least, worst
from conjcheck.report.data.loading import load_run
from reports.catalogue import Evidence, Finding, Library, confirmed, has_been_run, libraries, results_file
from reports.severity import Severity, severity_of


@dataclass(frozen=True)
class Failing:
    """An operation that fails in some run of a library."""

    verdict: Verdict
    is_everyday: bool  # some failure is on an everyday input
    share: float  # of the everyday cases that fail


@dataclass(frozen=True)
class Entry:
    finding: Finding
    evidence: Evidence
    operations: dict[str, Failing]  # that it makes fail
    severity: Severity
    library: Library

    @property
    def is_defect(self) -> bool:
        return self.finding.standing == "defect"

    @property
    def charged_to(self) -> str:
        return self.finding.owner or f"{self.library.name} {self.library.version}"

    @property
    def command(self) -> str:
        return shlex.join(["conjcheck", "eval", *self.finding.ask.split()])

    @property
    def heading(self) -> str:
        """It has no number or version, so that a link to it outlasts other changes."""
        return f"{self.library.name}: {self.finding.title}"

    @property
    def anchor(self) -> str:
        return re.sub(r"[^\w\- ]", "", self.heading.lower()).replace(" ", "-")

    def explains(self, failing: Failing) -> bool:
        """A failure on everyday inputs needs a cause that was shown on one."""
        return self.severity.range == "everyday" or not failing.is_everyday


@dataclass(frozen=True)
class Section:
    library: Library
    runs: dict[str, RunResults]
    entries: list[Entry]
    inherited: dict[str, Entry]  # by operation
    unexplained: dict[str, Failing]

    def count(self, severity: str) -> int:
        """Of the defects that are the library's own."""
        return sum(e.is_defect and not e.finding.owner and e.severity.name == severity for e in self.entries)


@cache
def sections() -> dict[str, Section]:
    """A finding that has not been confirmed is left out, and so explains nothing."""
    every = {key: library for key, library in libraries().items() if has_been_run(library)}
    runs = {key: {run: load_run(results_file(run)) for run in every[key].runs} for key in every}
    failing = {key: _failing(runs[key]) for key in every}
    entries = {key: _entries(key, library, failing[key]) for key, library in every.items()}
    result = {}
    for key, library in every.items():
        inherited = [
            (name, entry)
            for others in entries.values()
            for entry in others
            for name in _matching(failing[key], entry.finding.also.get(key, []))
        ]
        causes = [(name, entry) for entry in entries[key] for name in entry.operations] + inherited
        explained = {name for name, entry in causes if entry.explains(failing[key][name])}
        unexplained = {name: failure for name, failure in failing[key].items() if name not in explained}
        result[key] = Section(library, runs[key], entries[key], dict(inherited), unexplained)
    return result


def most_serious(defects: list[Entry]) -> list[Entry]:
    """Among equally serious ones each library gets a turn, with the one that fails most operations first."""
    turns: Counter[object] = Counter()
    places = {}
    widest_first = sorted(defects, key=lambda entry: -len(entry.operations))
    for entry in widest_first:
        turns[entry.severity.order, entry.charged_to] += 1
        places[entry.anchor] = entry.severity.order, turns[entry.severity.order, entry.charged_to]
    return sorted(widest_first, key=lambda entry: places[entry.anchor])


def _entries(key: str, library: Library, failing: dict[str, Failing]) -> list[Entry]:
    entries = []
    for finding, evidence in confirmed(key, library):
        if evidence:
            operations = _matching(failing, finding.operations)
            share = median([operation.share for operation in operations.values()] or [0])
            entries.append(Entry(finding, evidence, operations, severity_of(finding, evidence, share), library))
    return sorted(entries, key=lambda entry: (not entry.is_defect, entry.severity.order))


def _failing(runs: dict[str, RunResults]) -> dict[str, Failing]:
    """Each operation that fails in any of a library's runs, at its worst."""
    found: dict[str, list[OperationResult]] = {}
    for run in runs.values():
        for name, result in run.operations.items():
            if at_least(result.verdict, "inaccurate"):
                found.setdefault(name, []).append(result)
    return {
        name: Failing(
            worst(result.verdict for result in results),
            any(map(_fails_on_everyday_case, results)),
            max(1 - result.everyday_right / result.everyday if result.everyday else 0 for result in results),
        )
        for name, results in sorted(found.items())
    }


def _fails_on_everyday_case(result: OperationResult) -> bool:
    """A law is left out, since it makes calls of its own, such as an update with no data."""
    return any(row.range == "everyday" and row.case not in result.checks for row in result.failing("inaccurate"))


def _matching(failing: dict[str, Failing], globs: list[str]) -> dict[str, Failing]:
    return {name: failure for name, failure in failing.items() if any(fnmatchcase(name, glob) for glob in globs)}
