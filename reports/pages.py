"""The published pages, as a function of the stored results and evidence."""

import re
from collections import Counter
from pathlib import Path

import jinja2

from conjcheck.harness.results import RunResults
from conjcheck.report.formats import markdown
from conjcheck.report.formats.pages import scoreboard_picture
from conjcheck.report.wording.comparison import Comparison
from conjcheck.report.wording.runs import digest_run
from reports.catalogue import FOLDER, REPORTS, has_been_run, libraries, results_file
from reports.evidence import number_in
from reports.sections import most_serious, sections
from reports.severity import CLASSES

PROJECT_README = REPORTS.parent / "README.md"
_FIGURES = re.compile(r"(?<=## What it has found\n\n).*?\n(?=\n)", re.DOTALL)  # the first paragraph there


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
        "versions": sorted({(run.versions["conjcheck"], run.versions["fixtures"]) for run in runs.values()}),
        "unexplained": sum(len(section.unexplained) for section in parts.values()),
        "waiting": [library for library in libraries().values() if not has_been_run(library)],
        "sections": list(parts.values()),
        "verdicts": Counter(result.verdict for run in runs.values() for result in run.operations.values()),
        "cases": sum(result.checked + result.swept for run in runs.values() for result in run.operations.values()),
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
    figures = templates.get_template("figures.md.in").render(facts)
    return {
        PROJECT_README: _FIGURES.sub(lambda _: figures, PROJECT_README.read_text(encoding="utf-8")),
        REPORTS / "scoreboard.md": f"{heading}\n\n{preface}\n{scoreboard}",
        REPORTS / "scoreboard.svg": scoreboard_picture(comparison),
        **{REPORTS / name: templates.get_template(f"{name}.in").render(facts) for name in ("README.md", "findings.md")},
        **{FOLDER / run / "report.md": _summary(run, results) for run, results in runs.items()},
    }


def _summary(run: str, results: RunResults) -> str:
    command = f"conjcheck report {results_file(run).relative_to(REPORTS.parent).as_posix()} --out DIR"
    return f"{markdown.summary(digest_run(results))}\n`{command}` writes `report.html`.\n"


def _brief(printed: str) -> str:
    """A number to four figures, or the name of an exception."""
    number = number_in(printed)
    return printed.partition(":")[0] if number is None else f"{float(number):.4g}"
