"""Looking for failures that the fixtures and the sweep miss, with Hypothesis steering toward the largest error."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from conjcheck.cases.case import Case, Kind
from conjcheck.cases.judge import GENERATED_MARGIN
from conjcheck.cases.live import live_case
from conjcheck.harness.examiner import Examiner, Outcome
from conjcheck.harness.results import at_least
from conjcheck.harness.transport.shared_state import restoring_globals
from conjref.errors import InputError

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_SHRINKING_CALLS = 120  # of the library, after which the simplest failure so far will do
_OBSERVATIONS = (2, 12)


class Searched(NamedTuple):
    examples: int
    failures: list[Outcome]


class _Failure(Exception):
    """What Hypothesis shrinks."""


class _Enough(BaseException):
    """Leaves Hypothesis at once."""


class _Hunt:
    """Looks for one failure of a kind that is not yet known, and keeps the simplest example of it."""

    def __init__(self, examiner: Examiner, known: Sequence[Outcome]) -> None:
        self._examiner, self._known = examiner, [outcome.kind for outcome in known]
        self.judged = self._calls_since_failure = 0
        self.failure: Outcome | None = None
        self.fragile: Outcome | None = None

    def example(self, case: Case) -> float:
        """The share of its budget that the library used."""
        outcome = self._examiner.ask(replace(case, id=f"search-{'benign' if case.kind == 'benign' else 'stress'}"))
        is_news = at_least(outcome.verdict, "fragile") and not self._is_known(outcome)
        if self.failure:
            self._calls_since_failure += 1
            is_news = is_news and outcome.kind == self.failure.kind
        else:
            self.judged += outcome.checked
        if is_news and outcome.failed:
            self.failure = outcome
        elif is_news:
            self.fragile = self.fragile or outcome
        if outcome.reply.kind == "lost" or self._calls_since_failure >= _SHRINKING_CALLS:
            raise _Enough
        if self.failure is outcome:
            raise _Failure
        return min(outcome.judgement.share, GENERATED_MARGIN) if outcome.judgement and not outcome.failed else 0.0

    def _is_known(self, outcome: Outcome) -> bool:
        """Whether one as bad has been found on inputs at least as ordinary."""
        alike = (kind for kind in self._known if kind.range in ("everyday", outcome.range))
        return any(at_least(kind.verdict, outcome.verdict) and kind.numeric == outcome.numeric for kind in alike)


def search(examiner: Examiner, examples: int, seed: int, known: Sequence[Outcome]) -> Searched:
    """`known` are the failures so far. The search passes over their kinds, and stops at the first other one."""
    if not examples:
        return Searched(0, [])
    _keep_files_out_of_the_project()
    import hypothesis

    hunt = _Hunt(examiner, known)

    @hypothesis.seed(f"{seed} {examiner.op.id}")
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(_strategy(examiner))
    def conforms(case: Case) -> None:
        hypothesis.assume(examiner.can_ask(case))
        hypothesis.target(hunt.example(case))

    # Hypothesis calls a test flaky if a failure does not repeat, but a library that fails now and then has failed.
    with restoring_globals(), suppress(_Failure, _Enough, hypothesis.errors.Unsatisfiable, hypothesis.errors.Flaky):
        conforms()
    return Searched(hunt.judged, [outcome for outcome in [hunt.failure or hunt.fragile] if outcome])


def _strategy(examiner: Examiner) -> "SearchStrategy[Case]":
    from hypothesis import strategies as st

    from conjcheck import strategies

    capability = examiner.capability
    names = capability.optional_inputs
    return st.one_of(
        [
            strategies.cases(
                examiner.op.id,
                kind="benign" if examiner.reads_posterior_eta else None,
                dtype=capability.dtype,
                n=_OBSERVATIONS if capability.sees_data else (0, 0),
                optional=optional,
                accepts=capability.accepts.declared,
            )
            for size in range(len(names) + 1)
            for optional in combinations(names, size)
        ]
    )


def _keep_files_out_of_the_project() -> None:
    """Hypothesis keeps a cache in the current folder. Where the user's own tests have it, their choice stands."""
    if "hypothesis" not in sys.modules and "HYPOTHESIS_STORAGE_DIRECTORY" not in os.environ:
        from hypothesis.configuration import set_hypothesis_home_dir

        set_hypothesis_home_dir(Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "conjcheck"))  # noqa: PTH111


def read_case(examiner: Examiner, name: str, inputs: str | None) -> Case:
    """One case that a sweep or a search reported, or any inputs that a user wants judged."""
    if (name not in ("search-benign", "search-stress") and not name.startswith("sweep")) or inputs is None:
        raise InputError("a case of the search is search-benign or search-stress, and needs --inputs")
    try:
        given = json.loads(inputs)
    except (ValueError, RecursionError) as error:
        raise InputError(f"inputs: not JSON: {error}") from None
    if not isinstance(given, dict):
        raise InputError("inputs: expected a JSON object")
    kind: Kind = "benign" if name == "search-benign" or examiner.reads_posterior_eta else "stress"
    case = live_case(examiner.op, given, kind, name)
    if case is None or not examiner.can_ask(case):
        raise InputError(f"these inputs have no one right answer, or are not for this adapter's {examiner.op.id}")
    return case
