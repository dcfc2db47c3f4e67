"""The HTML pages and SVG pictures. Each is one file that asks for nothing else."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from conjcheck.audit.results import AuditResults
from conjcheck.harness.results import RunResults
from conjcheck.report.data.frames import by_case, tally
from conjcheck.report.escaping import one_line, shortened, visible
from conjcheck.report.formats import charts
from conjcheck.report.formats.mathml import typeset
from conjcheck.report.wording import audits, comparison, runs
from conjcheck.report.wording.bug_reports import bug_report
from conjcheck.report.wording.digest import Digest, stated
from conjcheck.report.wording.titles import title_of
from conjcheck.status import Status

# Filled shapes, which read on white and on black. Pass is a blue-green, to stay apart from red in colour blindness.
_COLOURS = {
    **dict.fromkeys(["wrong", "refuted", "regression"], "#c8372d"),
    **dict.fromkeys(["error", "ill-formed"], "#8d4fa8"),
    **dict.fromkeys(["inaccurate", "undecided", "lost"], "#e08a1e"),
    "fragile": "#d9c666",
    **dict.fromkeys(["pass", "holds", "fix"], "#3a9188"),
    **dict.fromkeys(["unsupported", "new", "skipped"], "#a3a9b0"),
}


def page(results: RunResults | AuditResults, digest: Digest) -> str:
    if isinstance(results, AuditResults):
        return _render("audit.html", digest=digest, meanings=audits.MEANINGS)
    cases = by_case(results)
    of_sweeps = {name: [chart] for name, result in results.operations.items() if (chart := charts.sweep_chart(result))}
    lose_digits = digest.frame.index[digest.frame.verdict.isin(["inaccurate", "fragile"])].difference(list(of_sweeps))
    plots = charts.digit_charts(cases[cases.operation.isin(lose_digits)]) | of_sweeps
    for name, result in results.operations.items():
        if result.curve and (chart := charts.curve_chart(result.curve)):
            plots.setdefault(name, []).insert(0, chart)
    rows = digest.frame.sort_index().reset_index().itertuples()
    return _render("run.html", digest=digest, run=results, plots=plots, rows=rows, meanings=runs.MEANINGS)


def comparison_page(compared: comparison.Comparison) -> str:
    subject_counts = {subject: tally(rows) for subject, rows in compared.operations.groupby("subject")}
    counts = tally(compared.operations)
    return _render(
        "comparison.html", compared=compared, counts=counts, subject_counts=subject_counts, meanings=runs.MEANINGS
    )


def scoreboard_picture(compared: comparison.Comparison) -> str:
    facts = [digest.provenance for digest in compared.digests.values()]
    shared = {name: value for name, value in facts[0].items() if all(other.get(name) == value for other in facts)}
    return _render("scoreboard.svg", compared=compared, shared=shared)


def badge(digest: Digest) -> str:
    colour = "#2a7a72" if digest.is_good else "#c8372d" if digest.status == Status.NOT_CONFORMING else "#6b7178"
    return _render("badge.svg", digest=digest, colour=colour)


def _render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("conjcheck.report"),
        autoescape=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    script = files("conjcheck.report").joinpath("templates/page.js").read_text(encoding="utf-8")
    environment.filters.update(number="{:,}".format, one_line=one_line, shortened=shortened, stated=stated)
    environment.globals.update(
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        colours=_COLOURS,
        frame=charts,
        words=comparison,
        failure_lines=runs.failure_lines,
        bug_report=bug_report,
        title_of=title_of,
        typeset=typeset,
    )
    return environment
