"""The summary in a terminal or a log. Text is styled piece by piece, and never read as markup."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from rich.console import Console
from rich.text import Text

from conjcheck.audit.results import AuditResults
from conjcheck.plurals import counted
from conjcheck.report.data.loading import Source, gather
from conjcheck.report.escaping import one_line
from conjcheck.report.wording.audits import digest_audit
from conjcheck.report.wording.comparison import (
    RANKING,
    RANKING_HEADINGS,
    Comparison,
    change_in_words,
    changes_in_words,
    ranking_cells,
)
from conjcheck.report.wording.digest import BRIEF, DETAILED, Digest, select, stated
from conjcheck.report.wording.runs import digest_run

_STYLES = {
    **dict.fromkeys(["wrong", "error", "refuted", "ill-formed", "regression"], "bold red"),
    **dict.fromkeys(["inaccurate", "undecided", "lost"], "bold yellow"),
    **dict.fromkeys(["pass", "holds", "fix"], "bold green"),
}


def print_summary(results: Source | Sequence[Source], *, limit: int | None = DETAILED) -> None:
    """Print a run with `limit` failures in full (None for all), an audit with every claim, or many runs' ranking."""
    found = gather(results)
    if isinstance(found, list):
        lines = _comparison(Comparison(found), limit)
    else:
        lines = _single(digest_audit(found) if isinstance(found, AuditResults) else digest_run(found), limit)
    console = Console(soft_wrap=True)
    for line in lines:
        line.plain = line.plain.encode(console.encoding, "backslashreplace").decode(console.encoding)
        console.print(line)


def _single(digest: Digest, limit: int | None) -> Iterator[Text]:
    style = "bold green" if digest.is_good else "bold red"
    verdict = Text.assemble((digest.outcome.upper(), style), f"  {one_line(digest.title)}: {digest.headline}")
    yield verdict
    yield from (Text(f"  {line}") for line in (digest.tally, digest.coverage, digest.unchecked, *digest.notes) if line)
    chosen = select(digest, limit)
    for entry in chosen.detailed:
        text = Text(f"\n{entry}")
        text.stylize(_STYLES.get(entry.verdict, "bold"), 1, 1 + len(entry.verdict))
        yield text
    if chosen.brief:
        yield Text()
    for entry, others in chosen.brief:
        more = f"; also {others:,} more of {one_line(entry.group)}" if others else ""
        yield _labelled(entry.verdict, f"{one_line(entry.name)}   {entry.summary}{more}")
        if entry.gist:
            yield Text(f"  {entry.gist}", "dim")
    if chosen.omitted:
        yield Text(f"... and {counted(chosen.omitted, 'more operation')}; the HTML report (--out DIR) has them all")
    yield Text(f"\n{stated(digest.provenance)}", "dim")
    if len(chosen.detailed) > 3:  # the first line has scrolled away
        yield verdict


def _labelled(label: str, text: str) -> Text:
    return Text.assemble((label.upper(), _STYLES.get(label, "bold")), f"  {text}")


def _comparison(comparison: Comparison, limit: int | None) -> Iterator[Text]:
    yield Text(comparison.headline, "bold")
    yield from (Text(f"  {line}") for line in (comparison.coverage, *comparison.notes))
    cells = [ranking_cells(row) for _, row in comparison.ranking.iterrows()]
    table = pd.DataFrame(cells, list(comparison.ranking.index), list(RANKING_HEADINGS))
    yield Text(f"\n{table.to_string()}\n{RANKING}")
    for (old, new), step in comparison.steps.items():
        yield Text(f"\nFrom {old} to {new}: {changes_in_words(step)}", "bold")
        rows: Any = (step if limit is None else step.head(BRIEF)).itertuples()
        yield from (_labelled(row.change, f"{one_line(row.operation)}   {change_in_words(row)}") for row in rows)
        if limit is not None and len(step) > BRIEF:
            yield Text(f"... and {len(step) - BRIEF:,} more; report.html has them all")
    yield Text()
    yield from (Text(stated(digest.provenance), "dim") for digest in comparison.digests.values())
