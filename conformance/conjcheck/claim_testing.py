"""Claims inside a user's own pytest suite, such as that of a book's repository: one test for each claim or step."""

import os
from collections.abc import Callable
from functools import cache

import pytest

from conjcheck.audit.claims import ClaimTable
from conjcheck.audit.results import ClaimResult, Settings
from conjcheck.audit.run import Claims, checked, judge_part, load, results_of

_SOMETHING_JUDGED = "some step is judged"  # a last test, so that documents whose steps are all skipped do not pass


def claims_test(
    claims: Claims, *, digits: int = 30, seed: int = 0, notation: str | os.PathLike[str] | None = None
) -> Callable[..., None]:
    """A parametrised test function, for claims or documents. Give it a name that starts with `test`."""
    settings = checked(Settings(digits))
    title, parts = load(claims, notation)
    places = {name: position for position, part in enumerate(parts) for name in part.ids}
    has_documents = not all(isinstance(part.content, ClaimTable) for part in parts)

    @cache
    def results(position: int) -> dict[str, ClaimResult]:
        content = parts[position].content
        # Nobody reads the repair of a claim that is meant to be refuted.
        repair = not (isinstance(content, ClaimTable) and content.table.get("expect") == "refuted")
        return judge_part(parts[position], seed, Settings(digits, repair))[0]

    @pytest.mark.parametrize("claim", [*places, _SOMETHING_JUDGED] if has_documents else list(places), ids=str)
    def test_claim(claim: str) -> None:
        __tracebackhide__ = True
        if claim not in places:
            if all(results(position)[name].verdict == "skipped" for name, position in places.items()):
                pytest.fail("no step of the documents could be judged", False)
            return
        result = results(places[claim])[claim]
        if result.verdict == "skipped":
            pytest.skip(result.reason)
        if not result.as_expected:
            from conjcheck.report.wording.audits import digest_audit

            pytest.fail(str(digest_audit(results_of(title, {claim: result}, seed, settings)).entries[0]), False)

    return test_claim
