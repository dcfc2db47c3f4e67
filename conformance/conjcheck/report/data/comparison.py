"""Many runs side by side: their ranking, and what changed between versions of one library."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from conjcheck.harness.results import VERDICTS, RunResults
from conjcheck.report.data.frames import by_case
from conjcheck.report.data.loading import Source, load_runs
from conjcheck.report.formats.escaping import counted, one_line
from conjcheck.report.wording.digest import Digest, Note
from conjcheck.report.wording.runs import digest_run, library_title

RANKING = (
    "Ranked by the number of fixture cases answered rightly (pass or fragile). A case that is declined or not "
    "implemented counts the same as one that fails, so declining never improves a rank."
)
CHANGES = ("regression", "lost", "fix", "new")
JUDGED = VERDICTS[:-1]

_CHANGE_COLUMNS = ["old", "new", "operation", "change", "before", "after", "worse_cases", "better_cases", "lost_cases"]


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
        # Ties share a rank: to break them by fewer failures would reward declining.
        frame.insert(0, "rank", frame.cases_right.rank(method="min", ascending=False).astype(int))
        return frame.sort_values(["rank", "library"])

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
        before, after = (_judged(self.digests[label].frame).verdict.to_dict() for label in (old, new))
        cases = _judged(by_case(self.runs[old])).merge(
            by_case(self.runs[new]), on=["operation", "case"], how="left", suffixes=("_old", "")
        )
        answered = cases.verdict <= "pass"
        worse = Counter(cases.operation[answered & (cases.verdict < cases.verdict_old)])
        better = Counter(cases.operation[answered & (cases.verdict > cases.verdict_old)])
        counts = [self.digests[label].frame.checked for label in (old, new)]
        # A check other than a fixture has a row only when it fails, so a row that is gone need not be a lost case.
        lost = Counter(cases.operation[cases.verdict == "unsupported"])
        lost |= Counter(counts[0].sub(counts[1], fill_value=0).astype(int).to_dict())
        rows = []
        for name in sorted(map(str, before.keys() | after.keys())):
            was, now = before.get(name, ""), after.get(name, "")
            if change := _change(was, now, worse[name], better[name], lost[name]):
                rows.append((old, new, name, change, was, now, worse[name], better[name], lost[name]))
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
        asked = {
            (*run.versions.values(), run.settings.only, run.settings.case, run.settings.fixtures, run.settings.pin)
            for run in self.given
        }
        tolerant = list(self.ranking.index[self.ranking.own_tolerance > 0])
        unlike = [Note("These runs differ in their fixtures, conjcheck version or choice of operations")]
        return unlike * (len(asked) > 1) + [Note("Judged in part at a tolerance of their own", tolerant)] * bool(
            tolerant
        )


def _judged(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[frame.verdict != "unsupported"]


def _change(before: Any, after: Any, worse: int, better: int, lost: int) -> str:
    """A failure that is gone because its case is now declined is lost coverage, and no fix."""
    if not before or not after:
        return "new" if after else "lost"
    gain = VERDICTS.index(after) - VERDICTS.index(before)
    if gain < 0 or worse:
        return "regression"
    if lost:
        return "lost"
    return "fix" if gain > 0 or better else ""


def changes_in_words(step: pd.DataFrame) -> str:
    n = Counter(step.change)
    parts = [counted(n["regression"], "regression"), counted(n["fix"], "fix", "fixes")]
    parts += [f"{counted(n['lost'], 'operation')} with coverage lost"] * bool(n["lost"])
    parts += [f"{n['new']:,} newly covered"] * bool(n["new"])
    return ", ".join(parts)


def change_in_words(row: Any) -> str:
    cases = {"worse": row.worse_cases, "better": row.better_cases, "no longer checked": row.lost_cases}
    verdicts = f"{row.before or 'not covered'} to {row.after or 'not covered'}"
    details = [f"{counted(n, 'case')} {word}" for word, n in cases.items() if n]
    return ", ".join([f"still {row.after}" if row.before == row.after else verdicts, *details])


def cell_in_words(row: Any) -> str:
    """A verdict, with what qualifies it."""
    partial = f" {row.checked}/{row.available}" if 0 < row.checked < row.available else ""
    return f"{row.verdict}{partial}" + ("" if pd.isna(row.tolerance) else f" at {row.tolerance:g}")
