"""The files that a run, an audit or a comparison is published as."""

import csv
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from conjcheck.audit.results import AuditResults
from conjcheck.files import write_atomically
from conjcheck.harness.results import RunResults
from conjcheck.report.data.frames import by_case
from conjcheck.report.data.loading import Source, gather
from conjcheck.report.escaping import spreadsheet_cell
from conjcheck.report.formats import markdown, pages
from conjcheck.report.formats.junit import junit
from conjcheck.report.wording.audits import digest_audit
from conjcheck.report.wording.comparison import Comparison
from conjcheck.report.wording.runs import digest_run


def write_reports(results: Source | Sequence[Source], out: Path | str) -> list[Path]:
    """Write every form of report into a folder, and return the paths, `report.html` first.

    A sequence of runs is set side by side, once its shards are joined. The same results give the same bytes.
    """
    found = gather(results)
    contents = _of_many(Comparison(found)) if isinstance(found, list) else _of_one(found)
    for name, content in contents.items():
        write_atomically(Path(out, name), content)
    return [Path(out, name) for name in contents]


def _of_one(results: RunResults | AuditResults) -> dict[str, str | bytes]:
    if isinstance(results, AuditResults):
        digest = digest_audit(results)
        tables = {"claims.csv": digest.frame.reset_index()}
    else:
        digest = digest_run(results)
        cases = by_case(results).join(digest.frame.tolerance, on="operation")
        tables = {"operations.csv": digest.frame.reset_index(), "cases.csv": cases}
    return {
        "report.html": pages.page(results, digest),
        "report.md": markdown.summary(digest),
        **({"claims.md": markdown.audit_page(digest)} if digest.kind == "audit" else {}),
        **{name: _csv(table, pd.DataFrame(digest.provenance, index=table.index)) for name, table in tables.items()},
        "junit.xml": junit([digest]),
        "badge.svg": pages.badge(digest),
    }


def _of_many(comparison: Comparison) -> dict[str, str | bytes]:
    facts = pd.DataFrame([digest.provenance for digest in comparison.digests.values()], index=list(comparison.digests))
    tables = {"scoreboard.csv": comparison.ranking.reset_index(names="run"), "operations.csv": comparison.operations}
    if comparison.steps:
        tables["changes.csv"] = pd.concat(comparison.steps.values()).rename(columns={"new": "run", "old": "since"})
    return {
        "report.html": pages.comparison_page(comparison),
        "report.md": markdown.comparison_summary(comparison),
        "scoreboard.md": markdown.scoreboard_page(comparison),
        "scoreboard.svg": pages.scoreboard_picture(comparison),
        **{name: _csv(table, facts.loc[table.run]) for name, table in tables.items()},
        "junit.xml": junit(comparison.digests.values()),
    }


def _csv(table: pd.DataFrame, provenance: pd.DataFrame) -> str:
    """Each row carries its own versions and settings, so that tables can be stacked."""
    frame = pd.concat([table.reset_index(drop=True), provenance.reset_index(drop=True)], axis=1)
    columns = [column if pd.api.types.is_numeric_dtype(column) else _as_text(column) for _, column in frame.items()]
    header = [spreadsheet_cell(name) for name in frame.columns]
    # Text is always quoted, or a spreadsheet that splits on semicolons could start a cell inside it.
    return pd.concat(columns, axis=1).to_csv(
        index=False, header=header, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    )


def _as_text(column: "pd.Series[str]") -> "pd.Series[str]":
    return column.map({text: spreadsheet_cell(text) for text in column.dropna().unique()})
