"""Many runs side by side: their ranking, and what changed between versions of one library."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from typing import Any

import pandas as pd

from conjcheck.harness.results import VERDICTS, RunResults
from conjcheck.plurals import counted
from conjcheck.report.data.differences import Difference, difference
from conjcheck.report.data.loading import Source, load_runs
from conjcheck.report.escaping import one_line
from conjcheck.report.wording.digest import Digest, Note
from conjcheck.report.wording.runs import digest_run, library_title
from conjref.caching import cached_property

RANKING = (
    "Ranked by the share of everyday cases answered rightly (pass or fragile). A case that is declined counts as one "
    "that fails. A library is asked only what it implements and accepts, so read its operations beside its share."
)
CHANGES = ("regression", "lost", "fix", "new")
JUDGED = VERDICTS[:-1]
RANKING_HEADINGS = ("rank", "everyday right", "of cases", "operations", *JUDGED)

_CHANGE_COLUMNS = ["old", "new", "operation", *(field.name for field in fields(Difference))]


def scoreboard(results: Sequence[Source]) -> pd.DataFrame:
    """A row for each run, best first, with its rank, coverage and count of operations by verdict."""
    return Comparison(load_runs(results)).ranking


def changes(old: Source, new: Source) -> pd.DataFrame:
    """The operations that differ between two runs: each a `regression`, a `fix`, coverage `lost`, or `new`."""
    comparison = Comparison([*load_runs(old), *load_runs(new)])
    return comparison.between(*comparison.runs).drop(columns=["old", "new"]).set_index("operation")


@dataclass(frozen=True, eq=False)
class Comparison:
    given: list[RunResults]

    @cached_property
    def runs(self) -> dict[str, RunResults]:
        """By a label that tells them apart, in the order given."""
        labelled: dict[str, RunResults] = {}
        for run in self.given:
            label = title = one_line(library_title(run), 80)
            repeat = 1
            while label in labelled:
                repeat += 1
                label = f"{title} ({repeat})"
            labelled[label] = run
        return labelled

    @cached_property
    def digests(self) -> dict[str, Digest]:
        return {label: digest_run(run) for label, run in self.runs.items()}

    @cached_property
    def ranking(self) -> pd.DataFrame:
        rows = [
            {
                "library": label,
                "language": self.runs[label].library.language,
                "everyday_right": digest.frame.everyday_right.sum(),
                "everyday": digest.frame.everyday.sum(),
                "cases_right": digest.frame.right.sum(),
                "cases_checked": digest.frame.checked.sum(),
                "operations": sum(digest.counts.get(verdict, 0) for verdict in JUDGED),
                "available": self.runs[label].available,
                **{verdict: digest.counts.get(verdict, 0) for verdict in VERDICTS},
                "own_tolerance": digest.frame.tolerance.count(),
            }
            for label, digest in self.digests.items()
        ]
        frame = pd.DataFrame(rows).set_index("library")
        frame.insert(0, "share_right", frame.everyday_right / frame.everyday)
        ranks = frame.share_right.rank(method="min", ascending=False, na_option="bottom")
        frame.insert(0, "rank", ranks.astype(int))
        return frame.sort_values(["rank", "operations", "library"], ascending=[True, False, True])

    @cached_property
    def operations(self) -> pd.DataFrame:
        """The runs' frames by operation, one under another in the order of the ranking."""
        frames = {label: self.digests[label].frame for label in self.ranking.index}
        return pd.concat(frames, names=["run"]).reset_index()

    @cached_property
    def tables(self) -> dict[str, tuple[list[str], dict[str, dict[str, Any]]]]:
        """For each pair or family: the runs that implement any of it, and each operation's rows by run."""
        tables: dict[str, tuple[list[str], dict[str, dict[str, Any]]]] = {}
        rows: Any = self.operations.sort_values("subject", kind="stable").itertuples()
        for row in rows:
            labels, cells = tables.setdefault(row.subject, ([], {}))
            if row.run not in labels:
                labels.append(row.run)
            cells.setdefault(row.operation, {})[row.run] = row
        return {subject: (labels, dict(sorted(cells.items()))) for subject, (labels, cells) in tables.items()}

    @cached_property
    def steps(self) -> dict[tuple[str, str], pd.DataFrame]:
        """The changes from each run to the next one given of the same library."""
        last: dict[tuple[str, ...], str] = {}
        steps = {}
        for label, run in self.runs.items():
            library = (run.library.name, run.library.language, run.library.dtype)
            if library in last:
                steps[last[library], label] = self.between(last[library], label)
            last[library] = label
        return steps

    def between(self, old: str, new: str) -> pd.DataFrame:
        before, after = self.runs[old], self.runs[new]
        found = {name: difference(name, before, after) for name in before.operations.keys() | after.operations.keys()}
        rows = [(old, new, name, *astuple(each)) for name, each in sorted(found.items()) if each.change]
        frame = pd.DataFrame(rows, columns=_CHANGE_COLUMNS)
        return frame.astype({"change": pd.CategoricalDtype(list(CHANGES), ordered=True)}).sort_values(
            ["change", "operation"]
        )

    @cached_property
    def of_one_library(self) -> bool:
        return len(self.steps) == len(self.runs) - 1

    @cached_property
    def headline(self) -> str:
        if self.of_one_library:
            return changes_in_words(list(self.steps.values())[-1]).capitalize()
        names = pd.Series({label: run.library.name for label, run in self.runs.items()})
        faulty = names[self.ranking.index[self.ranking.wrong > 0]].nunique()
        return f"Wrong answers in {faulty} of {counted(names.nunique(), 'library', 'libraries')}"

    @cached_property
    def coverage(self) -> str:
        checked = _judged(self.operations).operation.nunique()
        return (
            f"{counted(len(self.runs), 'run')}, which between them cover {checked:,} of "
            f"{counted(int(self.ranking.available.max()), 'operation')}; "
            f"{counted(int(self.ranking.cases_checked.sum()), 'fixture case')} checked"
        )

    @cached_property
    def notes(self) -> list[Note]:
        tolerant = list(self.ranking.index[self.ranking.own_tolerance > 0])
        limited = [label for label, run in self.runs.items() if any(r.accepts for r in run.operations.values())]
        unswept = [label for label, run in self.runs.items() if not run.settings.sweep]
        fullest = max(run.settings.sweep for run in self.given)
        thinner = [f"{label} ({n:,})" for label, run in self.runs.items() if 0 < (n := run.settings.sweep) < fullest]
        named = [
            Note("Judged in part at a tolerance of their own", tolerant),
            Note("Asked in part only what they accept", limited),
            Note("Run without the sweep, so their share rests on a few fixture cases of each operation", unswept),
            Note(f"Run with a sweep of fewer than {fullest:,} cases on each operation", thinner),
        ]
        notes = [note for note in named if note.names]
        if len(set(map(_questions, self.given))) > 1:
            notes.insert(0, Note("These runs differ in their fixtures, conjcheck version, operations, sweep or search"))
        return notes


def _questions(run: RunResults) -> tuple[object, ...]:
    """All that decides what a library is asked, but for the seed."""
    chosen = run.settings
    cases = (chosen.case, chosen.fixtures, chosen.pin, chosen.sweep, chosen.examples)
    return (*run.versions.values(), chosen.only, chosen.exclude, *cases)


def _judged(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[frame.verdict != "unsupported"]


def share_in_words(row: Any) -> str:
    """Rounded down, so that only a library with no failure shows 100%."""
    return f"{10_000 * row.everyday_right // row.everyday / 100:.2f}%" if row.everyday else "none asked"


def ranking_cells(row: Any) -> list[str]:
    """Under `RANKING_HEADINGS`."""
    return [str(row["rank"]), share_in_words(row), *(f"{row[name]:,}" for name in ("everyday", "operations", *JUDGED))]


def changes_in_words(step: pd.DataFrame) -> str:
    n = Counter(step.change)
    parts = [counted(n["regression"], "regression"), counted(n["fix"], "fix", "fixes")]
    if n["lost"]:
        parts.append(f"{counted(n['lost'], 'operation')} with coverage lost")
    if n["new"]:
        parts.append(f"{n['new']:,} newly covered")
    return ", ".join(parts)


def change_in_words(row: Any) -> str:
    cases = {"worse": row.worse_cases, "better": row.better_cases, "no longer checked": row.lost_cases}
    verdicts = f"{row.before or 'not covered'} to {row.after or 'not covered'}"
    details = [f"{counted(n, 'case')} {word}" for word, n in cases.items() if n]
    said = ", ".join([f"still {row.after}" if row.before == row.after else verdicts, *details])
    return f"{said}, but {row.weakened}" if row.weakened else said


def cell_in_words(row: Any) -> str:
    """A verdict, with what qualifies it."""
    partial = f" {row.checked}/{row.available}" if 0 < row.checked < row.available else ""
    return f"{row.verdict}{partial}" + ("" if pd.isna(row.tolerance) else f" at {row.tolerance:g}")
