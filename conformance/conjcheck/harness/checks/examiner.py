"""Putting cases of one operation to a library, and judging its replies."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from conjcheck.cases.case import Case, Kind, Plain
from conjcheck.cases.judge import Judgement, judge, judge_refusal
from conjcheck.cases.live import live_case
from conjcheck.cases.views import eta_of
from conjcheck.harness.adapter.arguments import Style, request_for
from conjcheck.harness.adapter.capabilities import Offer
from conjcheck.harness.results import Verdict, at_least
from conjcheck.harness.transport.connection import Connection
from conjcheck.harness.transport.messages import Reply, Request
from conjref.errors import InputError, NotCertified
from conjref.operations import Operation

# Budgets bound the rounding of careful code on nearly all inputs, and a search looks for the exceptions. So on stress
# inputs that we make up during a run, an error counts only at so many times its budget.
MARGIN = 1_000.0


@dataclass(slots=True)
class Outcome:
    """What came of asking one case. `name` is the case's id, or that of the check that asked it."""

    name: str
    case: Case
    request: Request
    reply: Reply
    judgement: Judgement | None  # None if the library declined
    message: str = ""

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict if self.judgement else "unsupported"

    @property
    def failed(self) -> bool:
        return at_least(self.verdict, "inaccurate")

    @property
    def marginal(self) -> bool:
        """Over its budget, but by less than the margin."""
        return self.verdict == "inaccurate" and self.judgement is not None and 1 < self.judgement.share < MARGIN

    @property
    def checked(self) -> bool:
        return self.judgement is not None and self.judgement.checked

    @property
    def agreed(self) -> bool:
        """It gave a value, and the value was seen to be right."""
        return self.checked and self.verdict == "pass"

    def explained(self, why: str) -> "Outcome":
        return replace(self, message=": ".join(filter(None, (why, self.message))))


def name_of(case: Case) -> str:
    """Its id within its operation."""
    return case.id.rpartition("/")[2]


def _has_eta(op: Operation, inputs: Plain) -> bool:
    try:
        return all(map(math.isfinite, eta_of(op, inputs)))
    except (InputError, NotCertified):
        return False


class Examiner:
    """`offers` holds the adapter's other operations too, for laws that join two of them."""

    def __init__(self, offer: Offer, offers: Mapping[str, Offer], connection: Connection) -> None:
        self.offer, self.op = offer, offer.op
        self.connection = connection
        self._offers = offers

    def sibling(self, operation: str) -> "Examiner | None":
        offer = self._offers.get(operation)
        return Examiner(offer, self._offers, self.connection) if offer else None

    def can_ask(self, case: Case) -> bool:
        if not (case.suits(self.offer.dtype) and self.offer.takes(case.inputs)):
            return False
        if self.offer.names("eta") and "eta" not in self.op.inputs:
            # A posterior's budgets do not allow for the rounding of eta, and at a closed edge there is no eta.
            return case.kind == "benign" or (not self.op.of_pair and _has_eta(self.op, case.inputs))
        return True

    def ask_all(self, cases: Sequence[Case]) -> list[Outcome]:
        requests = [request_for(self.offer, case.inputs, watch=case.kind == "benign") for case in cases]
        return list(map(self.outcome, cases, requests, self.connection.ask(requests)))

    def ask(self, case: Case, style: Style = "plain", **how: Any) -> Outcome:
        request = request_for(self.offer, case.inputs, style, **how)
        return self.outcome(case, request, self.connection.ask([request])[0])

    def value(self, inputs: Plain) -> Any:
        """The library's answer, unjudged; None if it gave none."""
        if not self.offer.takes(inputs):
            return None
        return self.connection.ask([request_for(self.offer, inputs)])[0].value

    def live(self, inputs: Plain, kind: Kind = "benign") -> Case | None:
        """A case of these inputs; None if they are invalid, have no certain answer, or are not for this function."""
        try:
            case = live_case(self.op, dict(inputs), kind)
        except (InputError, NotCertified):
            return None
        return case if case and self.can_ask(case) else None

    def outcome(self, case: Case, request: Request, reply: Reply) -> Outcome:
        if case.leeway == "no data" and not self.offer.sees_data:  # the prior predictive is all that it does
            case = replace(case, leeway=None)
        try:
            judgement = self._judged(case, reply)
        except NotCertified:  # a live case's budget
            judgement = Judgement("pass", checked=False)
        message = reply.message or (judgement.message if judgement else "")
        if reply.modified:
            judgement, message = Judgement("wrong"), f"the call modified its input {reply.modified}"
        return Outcome(name_of(case), case, request, reply, judgement, message)

    def _judged(self, case: Case, reply: Reply) -> Judgement | None:
        if reply.kind in ("declined", "absent"):
            return None
        if reply.kind == "value":
            return judge(case, reply.value, self.offer.dtype, self.offer.tolerance)
        if reply.kind == "raised" or (reply.kind == "malformed" and case.leeway):
            judgement = judge_refusal(case, self.offer.dtype)
        else:
            judgement = Judgement("error" if case.kind == "benign" else "inaccurate")
        if case.axis and case.expected is not None:  # so that a plot along the axis can go on past the failure
            judgement.allowed = judge(case, case.expected, self.offer.dtype).allowed
        return judgement
