"""The published pages, as a function of the stored results and evidence."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import jinja2

from conjcheck.harness.results import VERDICTS, RunResults, Verdict, at_least, worst
from conjcheck.report.data.loading import load_run
from conjcheck.report.formats import markdown
from conjcheck.report.formats.pages import scoreboard_picture
from conjcheck.report.wording.comparison import Comparison
from conjcheck.report.wording.runs import digest_run
from reports.catalogue import FOLDER, REPORTS, Evidence, Finding, Library, has_been_run, libraries, read_evidence
from reports.evidence import number_in
from reports.severity import CLASSES, Severity, severity_of

FIRST_RELEASE = "0.1.0"  # which had no sweep


@dataclass(frozen=True, order=True)
class Origin:
    """What made a run."""

    conjcheck: str
    fixtures: str
    is_swept: bool

    @property
    def is_unreleased(self) -> bool:
        return self.is_swept and self.conjcheck == FIRST_RELEASE


@dataclass(frozen=True)
class Entry:
    number: int
    finding: Finding
    evidence: Evidence
    operations: dict[str, Verdict]  # that it makes fail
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
    def anchor(self) -> str:
        return re.sub(r"[^\w\- ]", "", f"{self.number} {self.finding.title}".lower()).replace(" ", "-")


@dataclass(frozen=True)
class Section:
    library: Library
    runs: dict[str, RunResults]
    entries: list[Entry]
    inherited: dict[str, Entry]  # by operation
    untraced: dict[str, Verdict]

    def count(self, severity: str) -> int:
        """Of the defects that are the library's own."""
        return sum(e.is_defect and not e.finding.owner and e.severity.name == severity for e in self.entries)


@cache
def sections() -> dict[str, Section]:
    every = {key: library for key, library in libraries().items() if has_been_run(library)}
    runs = {key: {run: load_run(FOLDER / run) for run in every[key].runs} for key in every}
    failing = {key: _failing(runs[key]) for key in every}
    entries: dict[str, list[Entry]] = {}
    for key, library in every.items():
        pairs = zip(library.findings, read_evidence(key), strict=True)
        found = [(finding, evidence, _matching(failing[key], finding.operations)) for finding, evidence in pairs]
        found.sort(key=lambda item: VERDICTS.index(item[0].verdict))
        first = sum(map(len, entries.values())) + 1
        entries[key] = [
            Entry(number, finding, evidence, operations, severity_of(finding, evidence), library)
            for number, (finding, evidence, operations) in enumerate(found, first)
        ]
    result = {}
    for key, library in every.items():
        inherited = {
            name: entry
            for others in entries.values()
            for entry in others
            for name in _matching(failing[key], entry.finding.also.get(key, []))
        }
        causes = [(name, entry) for entry in entries[key] for name in entry.operations] + list(inherited.items())
        traced = {name for name, entry in causes if at_least(entry.finding.verdict, failing[key][name])}
        untraced = {name: verdict for name, verdict in failing[key].items() if name not in traced}
        result[key] = Section(library, runs[key], entries[key], inherited, untraced)
    return result


def most_serious(defects: list[Entry]) -> list[Entry]:
    """Among equally serious ones each library gets a turn, with the one that fails most operations first."""
    turns: Counter[object] = Counter()
    places = {}
    for entry in sorted(defects, key=lambda entry: -len(entry.operations)):
        turns[entry.severity.order, entry.charged_to] += 1
        places[entry.number] = entry.severity.order, turns[entry.severity.order, entry.charged_to]
    return sorted(defects, key=lambda entry: (places[entry.number], -len(entry.operations)))


def pages() -> dict[Path, str]:
    parts = sections()
    runs = {run: results for section in parts.values() for run, results in section.runs.items()}
    comparison = Comparison(list(runs.values()))
    entries = [entry for section in parts.values() for entry in section.entries]
    defects = most_serious([entry for entry in entries if entry.is_defect])
    facts = {
        "defects": defects,
        "uncounted": [entry for entry in entries if not entry.is_defect],
        "classes": CLASSES,
        "origins": _origins(parts),
        "waiting": [library for library in libraries().values() if not has_been_run(library)],
        "sections": list(parts.values()),
        "verdicts": Counter(result.verdict for run in runs.values() for result in run.operations.values()),
        "cases": sum(result.checked for run in runs.values() for result in run.operations.values()),
        "causes": Counter(entry.severity.name for entry in defects),
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(REPORTS / "templates"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["brief"] = _brief
    heading, _, scoreboard = markdown.scoreboard_page(comparison).partition("\n\n")
    preface = templates.get_template("preface.md.in").render(facts)
    return {
        REPORTS / "scoreboard.md": f"{heading}\n\n{preface}\n{scoreboard}",
        REPORTS / "scoreboard.svg": scoreboard_picture(comparison),
        **{REPORTS / name: templates.get_template(f"{name}.in").render(facts) for name in ("README.md", "findings.md")},
        **{FOLDER / run / "report.md": markdown.summary(digest_run(results)) for run, results in runs.items()},
    }


def _origins(parts: dict[str, Section]) -> dict[Origin, set[str]]:
    """The libraries that were run by each."""
    origins: dict[Origin, set[str]] = {}
    for section in parts.values():
        for run in section.runs.values():
            origin = Origin(run.versions["conjcheck"], run.versions["fixtures"], bool(run.settings.sweep))
            origins.setdefault(origin, set()).add(section.library.name)
    return dict(sorted(origins.items()))


def _brief(printed: str) -> str:
    """A number to four figures, or the name of an exception."""
    number = number_in(printed)
    return printed.partition(":")[0] if number is None else f"{float(number):.4g}"


def _failing(runs: dict[str, RunResults]) -> dict[str, Verdict]:
    """Each operation that fails in any run of a library, with its worst verdict."""
    failing: dict[str, Verdict] = {}
    for run in runs.values():
        for name, result in run.operations.items():
            if at_least(result.verdict, "inaccurate"):
                failing[name] = worst([result.verdict, failing.get(name, "pass")])
    return dict(sorted(failing.items()))


def _matching(verdicts: dict[str, Verdict], globs: list[str]) -> dict[str, Verdict]:
    return {name: verdict for name, verdict in verdicts.items() if any(fnmatchcase(name, glob) for glob in globs)}
