"""Claims inside a user's own pytest suite, such as that of a book's repository: one test for each claim."""

from collections.abc import Callable

import pytest

from conjcheck.audit.claims import Entry
from conjcheck.audit.results import Settings
from conjcheck.audit.run import Claims, checked, judge, load, results_of


def claims_test(claims: Claims, *, digits: int = 30, seed: int = 0) -> Callable[..., None]:
    """A parametrised test function, for a claim file or a list of claims. Give it a name that starts with `test`."""
    settings = checked(Settings(digits))
    title, entries = load(claims)

    @pytest.mark.parametrize("claim", entries, ids=[entry.id for entry in entries])
    def test_claim(claim: Entry) -> None:
        __tracebackhide__ = True
        # Nobody reads the repair of a claim that is meant to be refuted.
        result = judge(claim, seed, Settings(digits, repair=claim.table.get("expect") != "refuted"))
        if not result.as_expected:
            from conjcheck.report.wording.audits import digest_audit

            pytest.fail(str(digest_audit(results_of(title, {claim.id: result}, seed, settings)).entries[0]), False)

    return test_claim
