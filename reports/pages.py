"""The published pages, as a function of the stored results and evidence."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import jinja2

from conjcheck.harness.results import VERDICTS, RunResults, Verdict, at_least, worst
from conjcheck.report.data.comparison import Comparison
from conjcheck.report.data.loading import load_run
from conjcheck.report.formats import markdown
from conjcheck.report.formats.pages import scoreboard_picture
from conjcheck.report.wording.runs import digest_run
from reports.catalogue import FOLDER, REPORTS, Evidence, Finding, Library, libraries, read_evidence


@dataclass(frozen=True)
class Entry:
    number: int
    finding: Finding
    evidence: Evidence
    operations: dict[str, Verdict]  # that it makes fail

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

    def count(self, *verdicts: Verdict) -> int:
        return sum(entry.finding.verdict in verdicts for entry in self.entries)


def sections() -> dict[str, Section]:
    every = libraries()
    runs = {key: {run: load_run(FOLDER / run) for run in every[key].runs} for key in every}
    failing = {key: _failing(runs[key]) for key in every}
    entries: dict[str, list[Entry]] = {}
    for key, library in every.items():
        pairs = zip(library.findings, read_evidence(key), strict=True)
        found = [(finding, evidence, _matching(failing[key], finding.operations)) for finding, evidence in pairs]
        found.sort(key=lambda item: VERDICTS.index(item[0].verdict))
        first = sum(map(len, entries.values())) + 1
        entries[key] = [Entry(number, *item) for number, item in enumerate(found, first)]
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


def pages() -> dict[Path, str]:
    parts = sections()
    runs = {run: results for section in parts.values() for run, results in section.runs.items()}
    comparison = Comparison(list(runs.values()))
    facts = {
        "sections": list(parts.values()),
        "verdicts": Counter(result.verdict for run in runs.values() for result in run.operations.values()),
        "cases": sum(result.checked for run in runs.values() for result in run.operations.values()),
        "causes": Counter(entry.finding.verdict for section in parts.values() for entry in section.entries),
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(REPORTS / "templates"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    return {
        REPORTS / "scoreboard.md": markdown.scoreboard_page(comparison),
        REPORTS / "scoreboard.svg": scoreboard_picture(comparison),
        **{REPORTS / name: templates.get_template(f"{name}.in").render(facts) for name in ("README.md", "findings.md")},
        **{FOLDER / run / "report.md": markdown.summary(digest_run(results)) for run, results in runs.items()},
    }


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
