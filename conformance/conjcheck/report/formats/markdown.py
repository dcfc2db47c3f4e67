"""Markdown for a pull request, a step summary or a code host. Users' text appears only inside code."""

from collections.abc import Iterable, Sequence
from typing import Any

from conjcheck.plurals import counted
from conjcheck.report.escaping import code_block, code_span
from conjcheck.report.wording.comparison import (
    RANKING,
    RANKING_HEADINGS,
    Comparison,
    cell_in_words,
    change_in_words,
    changes_in_words,
    ranking_cells,
)
from conjcheck.report.wording.digest import BRIEF, DETAILED, Digest, Note, select, stated
from conjcheck.report.wording.runs import MEANINGS

MAX_BYTES = 60_000  # a comment on GitHub takes 65,536 characters


def summary(digest: Digest) -> str:
    chosen = select(digest, DETAILED)
    body = [code_block(str(entry)) for entry in chosen.detailed]
    if chosen.brief:
        rows = [
            [
                entry.verdict,
                code_span(entry.name) + (f" and {others:,} more" if others else ""),
                entry.summary + (f"; {code_span(entry.gist)}" if entry.gist else ""),
            ]
            for entry, others in chosen.brief
        ]
        body.append(_table(["verdict", "operation", "finding"], rows))
    if chosen.omitted:
        body.append(f"And {counted(chosen.omitted, 'more operation')}; `report.html` has them all.")
    return _fitted(_head(digest, "##"), body, [code_block(stated(digest.provenance))])


def audit_page(digest: Digest) -> str:
    """Every claim, however many there are, under its verdict."""
    blocks = _head(digest, "#")
    for verdict in digest.counts:
        blocks.append(f"## {verdict.capitalize()}")
        blocks += [code_block(str(entry)) for entry in digest.entries if entry.verdict == verdict]
    return _joined([*blocks, "## Versions and settings", code_block(stated(digest.provenance))])


def _head(digest: Digest, level: str) -> list[str]:
    return [
        f"{level} {digest.outcome}: {code_span(digest.title)}",
        f"**{digest.headline.capitalize()}.** {digest.coverage}.",
        _table(list(digest.counts), [[f"{n:,}" for n in digest.counts.values()]]) if digest.counts else "",
        _notes(digest.notes),
    ]


def comparison_summary(comparison: Comparison) -> str:
    body = []
    for (old, new), step in comparison.steps.items():
        body += [f"### From {code_span(old)} to {code_span(new)}", f"{changes_in_words(step).capitalize()}."]
        changed: Any = step.head(2 * BRIEF).itertuples()
        if rows := [[row.change, code_span(row.operation), change_in_words(row)] for row in changed]:
            body.append(_table(["change", "operation", "verdict"], rows))
        if len(step) > len(rows):
            body.append(f"And {len(step) - len(rows):,} more; `report.html` has them all.")
    return _fitted(_opening(comparison, "##"), [*_ranking(comparison), *body, _provenance(comparison)], [])


def scoreboard_page(comparison: Comparison) -> str:
    """Every operation, in a table for each pair or family whose columns are the libraries that have it."""
    blocks = [
        *_opening(comparison, "#"),
        "![Operations by verdict, for each library](scoreboard.svg)",
        *_ranking(comparison),
        _table(["verdict", "meaning"], MEANINGS.items()),
        "## By operation",
        "A blank means not implemented. `pass 12/20` was checked on 12 of its 20 cases, and `pass at 0.001` at a "
        "relative tolerance that the adapter declares.",
    ]
    for subject, (labels, operations) in comparison.tables.items():
        rows = [
            [code_span(name.partition(".")[2]), *(_cell(cells.get(label)) for label in labels)]
            for name, cells in operations.items()
        ]
        blocks += [f"### {code_span(subject)}", _table(["operation", *map(code_span, labels)], rows)]
    return _joined([*blocks, "## Versions and settings", _provenance(comparison)])


def _opening(comparison: Comparison, level: str) -> list[str]:
    return [f"{level} {comparison.headline}", f"{comparison.coverage}.", _notes(comparison.notes)]


def _ranking(comparison: Comparison) -> list[str]:
    rows = []
    for label, row in comparison.ranking.iterrows():
        rank, *figures = ranking_cells(row)
        rows.append([rank, code_span(str(label)), *figures])
    return [_table([RANKING_HEADINGS[0], "library", *RANKING_HEADINGS[1:]], rows), RANKING]


def _provenance(comparison: Comparison) -> str:
    return code_block("\n".join(stated(digest.provenance) for digest in comparison.digests.values()))


def _cell(row: Any) -> str:
    if row is None:
        return ""
    return f"**{cell_in_words(row)}**" if row.verdict in ("wrong", "error", "inaccurate") else cell_in_words(row)


def _notes(notes: list[Note]) -> str:
    return "\n".join(f"- {note.text}" + (f": {code_span(note.listed, 800)}" if note.names else "") for note in notes)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # A bar ends a cell even inside code.
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(f"| {line} |" for line in lines)


def _fitted(head: list[str], body: list[str], foot: list[str]) -> str:
    """As many whole blocks of the body as there is room for."""
    room = MAX_BYTES - len(_joined([*head, *foot]).encode())
    kept = []
    for block in body:
        room -= len(block.encode()) + 2
        if room < 100:
            kept.append("The rest does not fit here; `report.html` has it all.")
            break
        kept.append(block)
    return _joined([*head, *kept, *foot])


def _joined(blocks: list[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
