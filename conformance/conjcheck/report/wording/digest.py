"""What every form of report says about one run or audit, worded once."""

import textwrap
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import pandas as pd

from conjcheck.report.escaping import one_line, shortened, visible
from conjcheck.status import Status

# What an entry does to the exit status: it fails, it leaves the answer open, it is excused, or it passes.
Outcome: TypeAlias = Literal["failure", "error", "skipped", "ok"]

DETAILED = 10  # failures that a summary shows in full
BRIEF = 25  # further lines that name the others
_ALWAYS_DETAILED = 3  # so few entries are shown in full even if they do not fail
_MOST_ROWS = 25  # of one value
_MOST_NAMES = 5  # in a note


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    prose: bool = False  # sentences, which may be wrapped; otherwise values or code
    mathml: str = ""

    @property
    def shown(self) -> str:
        """A command is of no use unless it is whole."""
        return visible(self.text if self.label == "reproduce" else shortened(self.text, 2000))

    def __str__(self) -> str:
        if self.label == "inputs":
            start = ""
        else:
            start = f"{self.label:9}" if self.label in ("expected", "got") else f"{self.label + ':':11} "
        text = self.shown
        rows = (
            textwrap.wrap(text, 100, break_long_words=False, break_on_hyphens=False) if self.prose else text.split("\n")
        )
        if len(rows) > _MOST_ROWS:
            rows = [*rows[: _MOST_ROWS - 1], "..."]
        return f"  {start}" + f"\n  {' ' * len(start)}".join(rows)


@dataclass(frozen=True)
class Item:
    """One operation or claim."""

    name: str
    group: str  # an operation's pair or family
    verdict: str
    summary: str
    outcome: Outcome
    notable: bool  # a reader should be told of it, whether or not it fails
    lines: list[Line] = field(default_factory=list)
    tier: int = 0  # of seriousness, from 0; entries of a later tier never take the place of an earlier one's

    @property
    def fails(self) -> bool:
        return self.outcome in ("failure", "error")

    @property
    def gist(self) -> str:
        """The diagnosis or the breaking point, for where there is room for one line only."""
        return next((one_line(line.text, 120) for line in self.lines if line.label in ("looks like", "limit")), "")

    def __str__(self) -> str:
        heading = f"{self.verdict.upper()}  {one_line(self.name)}   {self.summary}"
        return "\n".join([heading.rstrip(), *map(str, self.lines)])


@dataclass(frozen=True)
class Note:
    """A caveat on the whole, in our words, and the names that it concerns."""

    text: str
    names: list[str] = field(default_factory=list)

    @property
    def listed(self) -> str:
        first, rest = self.names[:_MOST_NAMES], self.names[_MOST_NAMES:]
        more = f" and {len(rest):,} more" if rest else ""
        return ", ".join(one_line(name, 120 if len(first) > 1 else 400) for name in first) + more

    def __str__(self) -> str:
        return f"{self.text}: {self.listed}" if self.names else self.text


@dataclass(frozen=True, eq=False)
class Digest:
    """`headline`, `coverage`, `badge` and each entry's `summary` hold no text of the user's."""

    kind: Literal["run", "audit"]
    title: str
    status: Status
    outcome: str  # the status in a word or two
    headline: str
    coverage: str
    badge: str
    counts: dict[str, int]
    notes: list[Note]
    provenance: dict[str, str]  # versions, seed and settings
    entries: list[Item]  # those that matter most come first
    frame: pd.DataFrame
    unchecked: str = ""  # why `coverage` falls short of every fixture case

    @property
    def is_good(self) -> bool:
        """An audit that confirms errors has done what was expected, and is still no good news."""
        return self.status == Status.PASSED and "refuted" not in self.counts

    @property
    def tally(self) -> str:
        return ", ".join(f"{n:,} {'holding' if name == 'holds' else name}" for name, n in self.counts.items())


def stated(provenance: dict[str, str]) -> str:
    return "; ".join(f"{name} {one_line(value, 500)}" for name, value in provenance.items())


@dataclass(frozen=True)
class Selection:
    """As much of a digest as a person will read in a terminal or a pull request."""

    detailed: list[Item]
    brief: list[tuple[Item, int]]  # each with the number of others, of its group and verdict, that it stands for
    omitted: int


def select(digest: Digest, limit: int | None) -> Selection:
    """One mistake often fails every operation of a pair, so within a tier each pair or family gets a turn first."""
    notable = [entry for entry in digest.entries if entry.notable]
    if limit is None or digest.kind == "audit" or len(notable) <= min(limit, _ALWAYS_DETAILED):
        return Selection(notable, [], 0)
    failing = [entry for entry in notable if entry.fails]
    seen: Counter[object] = Counter()
    turn = {}
    for entry in failing:
        turn[entry.name] = (entry.tier, seen[entry.tier, entry.group])
        seen[entry.tier, entry.group] += 1
    chosen = set(sorted(turn, key=turn.__getitem__)[:limit])
    rest = [entry for entry in notable if entry.name not in chosen]
    groups: dict[object, list[Item]] = {}
    for entry in rest:
        kind = (entry.group, entry.verdict, entry.outcome, entry.tier)
        groups.setdefault(kind if len(rest) > BRIEF else entry.name, []).append(entry)
    brief = [(group[0], len(group) - 1) for group in groups.values()][:BRIEF]
    detailed = [entry for entry in failing if entry.name in chosen]
    return Selection(detailed, brief, len(rest) - sum(1 + others for _, others in brief))
