"""The libraries on the scoreboard, each described by one file in libraries/."""

from pathlib import Path
from typing import Literal

import msgspec

REPORTS = Path(__file__).parent
FOLDER = REPORTS / "libraries"


class Finding(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One cause. `ask` and `check` are the two routes to the value that `code` ought to print."""

    title: str
    operations: list[str]  # globs of the operations that it makes fail
    also: dict[str, list[str]] = {}  # the same in other libraries, which inherit it
    cause: str
    standing: Literal["defect", "convention", "documented", "doubtful"] = "defect"  # only a defect is counted
    owner: str = ""  # the dependency that it is charged to, with its version, if the fault is not this library's
    warning: str = ""  # that the library gives with the result
    code: str
    ask: str = ""  # the arguments of `conjcheck eval`; none where `check` is evident, as in a count of bad draws
    inputs: str = ""  # where there is no `ask`: the snippet's operation and inputs, in the same form
    entry: list[str | int] = []  # the path to one number of the result
    route: str
    check: str  # an expression in mpmath


class Library(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    version: str
    language: Literal["python", "javascript", "r"]
    install: list[str] = []  # exact versions, for pip or npm
    runs: dict[str, list[str]]  # for each folder of results, the arguments of `conjcheck run`
    preamble: str = ""  # of every snippet
    notes: str = ""  # on what is covered
    untraced: str = ""  # what is known of the failures that no finding explains
    findings: list[Finding] = []

    def snippet(self, finding: Finding) -> str:
        return f"{self.preamble.strip()}\n{finding.code.strip()}".strip()


class Evidence(msgspec.Struct, frozen=True):
    """What a finding's snippet printed, and what its two routes gave."""

    snippet: str
    ask: str
    check: str
    actual: str
    expected: str

    def is_for(self, finding: Finding, library: Library) -> bool:
        return (self.snippet, self.ask, self.check) == (library.snippet(finding), finding.ask, finding.check)


def libraries() -> dict[str, Library]:
    return {path.stem: msgspec.toml.decode(path.read_bytes(), type=Library) for path in sorted(FOLDER.glob("*.toml"))}


def results_file(run: str) -> Path:
    return FOLDER / run / "results.json.gz"


def has_been_run(library: Library) -> bool:
    return all(results_file(run).exists() for run in library.runs)


def evidence_file(key: str) -> Path:
    return FOLDER / key / "evidence.json"


def confirmed(key: str, library: Library) -> list[tuple[Finding, Evidence | None]]:
    """Each finding with its stored evidence, or with None if it has not been confirmed as it now stands."""
    path = evidence_file(key)
    stored = msgspec.json.decode(path.read_bytes(), type=list[Evidence]) if path.exists() else []
    return [(finding, next((e for e in stored if e.is_for(finding, library)), None)) for finding in library.findings]
