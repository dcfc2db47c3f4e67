"""Looking for failures that the fixtures miss, with Hypothesis steering toward the largest error."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple
from unittest.mock import patch

from conjcheck.cases.case import Plain
from conjcheck.cases.live import live_case
from conjcheck.harness.adapter.capabilities import Offer
from conjcheck.harness.checks.examiner import MARGIN, Examiner, Outcome
from conjcheck.harness.diagnosis.shrinking import shrunk
from conjcheck.harness.results import Verdict, at_least
from conjcheck.harness.transport.shared_state import restoring_globals
from conjref.errors import InputError, NotCertified
from conjref.numerics.drawing import Source

_PROVIDERS = "hypothesis.internal.conjecture.providers"
_NUDGE = 60  # octaves
_ROWS = (4, 8, 8, 8, 8, 24)  # the most observations, with few examples long since each one costs
_SPARE_DRAWS = 3  # for each example asked: some draws are invalid, and some have no one right answer


class Searched(NamedTuple):
    examples: int
    failure: Outcome | None


class _Done(BaseException):
    """Leaves Hypothesis at once. Its shrinker simplifies choices, and ours the numbers that people read."""


def search(examiner: Examiner, examples: int, seed: int, *, beyond: Verdict) -> Searched:
    """The worst failure found, if it is worse than `beyond`."""
    if not examples:
        return Searched(0, None)
    import hypothesis
    from hypothesis import strategies as st

    offer, judged, attempts = examiner.offer, 0, count(1)
    worst: Outcome | None = None

    def example(salt: int, nudge: int) -> None:
        nonlocal judged, worst
        if next(attempts) > examples * _SPARE_DRAWS:
            raise _Done
        try:
            where, inputs = _drawn(offer, f"{seed} {offer.op.id} {salt}", nudge)
        except (InputError, NotCertified):
            hypothesis.reject()
        if not (case := examiner.live(inputs, where.kind)):
            hypothesis.reject()
        outcome = examiner.ask(replace(case, id=f"search-{where.kind}", axis=where.axis, at=where.at))
        judged += outcome.checked
        if not outcome.marginal and not at_least(worst.verdict if worst else beyond, outcome.verdict):
            worst = outcome
        if outcome.reply.kind == "lost" or at_least(outcome.verdict, "error"):
            raise _Done
        hypothesis.target(min(outcome.judgement.share, MARGIN) if outcome.judgement else 0.0)

    choices = st.integers(0, 2**32), st.integers(-_NUDGE, _NUDGE)
    with _repeatable():
        settings = hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=examples,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        with suppress(_Done, hypothesis.errors.Unsatisfiable):
            hypothesis.seed(f"{seed} {offer.op.id}")(settings(hypothesis.given(*choices)(example)))()
    return Searched(judged, worst and shrunk(examiner, worst))


def _drawn(offer: Offer, salt: str, nudge: int) -> tuple[Any, Plain]:
    """The salt makes every choice, so that even a handful of examples differ widely.

    The nudge moves the example along its axis and keeps the rest of it, which gives Hypothesis a slope to climb.
    """
    from conjcheck.strategies import OCTAVES, WAYS, ground, inputs_on

    choose, reach = Source(salt).integer, OCTAVES[offer.dtype] - 1
    power = (choose(0, 2 * reach) + nudge) % (2 * reach + 1) - reach
    where = ground(WAYS[choose(0, len(WAYS) - 1)], power, offer.dtype)
    optional = [name for name in offer.optional_inputs if choose(0, 1)]
    n = choose(2, _ROWS[choose(0, len(_ROWS) - 1)]) * offer.sees_data
    streams = (f"{salt} {'' if where.axis else nudge} {k}" for k in count())
    return where, inputs_on(offer.op, where, lambda regime: Source(next(streams), regime), n, optional)


@contextmanager
def _repeatable() -> Iterator[None]:
    """Recent versions of Hypothesis also draw the constants in whatever modules are loaded, and keep them on disk.

    The names are private, so a version without them is left alone. The patch is made and undone under the lock of
    `restoring_globals`, or two threads could leave it in place.
    """
    providers = sys.modules.get(_PROVIDERS)
    with restoring_globals(), ExitStack() as patches:
        if hasattr(providers, "_get_local_constants") and (none := getattr(providers, "Constants", None)):
            patches.enter_context(patch.object(providers, "_get_local_constants", none))
        yield


def replay(examiner: Examiner, name: str, inputs: str | None) -> Outcome:
    """One example that a search reported, or any inputs that a user wants judged."""
    if name not in ("search-benign", "search-stress") or inputs is None:
        raise InputError("a case of the search is search-benign or search-stress, and needs --inputs")
    try:
        given: Any = json.loads(inputs)
    except (ValueError, RecursionError) as error:
        raise InputError(f"inputs: not JSON: {error}") from None
    if not isinstance(given, dict):
        raise InputError("inputs: expected a JSON object")
    case = live_case(examiner.op, given, "benign" if name == "search-benign" else "stress", name)
    if case is None or case.expected is None or not examiner.can_ask(case):
        raise InputError(f"these inputs have no one right answer, or are not for this adapter's {examiner.op.id}")
    return examiner.ask_all([case])[0]
