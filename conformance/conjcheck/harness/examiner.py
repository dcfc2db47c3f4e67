"""Putting cases of one operation to a library, and judging its replies."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from conjcheck.cases.case import Case, Kind, Plain, Range, Tree, flat
from conjcheck.cases.judge import (
    GENERATED_MARGIN,
    GROSS_DIGITS,
    Allowance,
    Judgement,
    judge,
    judge_no_answer,
    judge_refusal,
    judge_within,
)
from conjcheck.cases.live import live_case
from conjcheck.cases.monte_carlo import noise_of
from conjcheck.cases.ranges import range_of
from conjcheck.cases.sweep.first_look import second_look
from conjcheck.cases.sweep.sweep import is_too_large_for_a_budget
from conjcheck.cases.variants import RECORDS
from conjcheck.cases.views import eta_of
from conjcheck.harness.adapter.arguments import Style, request_for
from conjcheck.harness.adapter.capabilities import Capability
from conjcheck.harness.messages import Reply, Request
from conjcheck.harness.results import Verdict, at_least
from conjcheck.harness.transport.connection import Connection
from conjref.arithmetic import RationalBalls, working
from conjref.errors import InputError, NotCertified
from conjref.inputs.records import READING_BITS
from conjref.operations import Operation, operation
from conjref.quantities import Point
from conjref.reading import read_pair_inputs

# The true budget of a case with large matrices takes hundreds of evaluations. So once a kind of failure has been
# confirmed so often, an error of that kind that is this many digits past the formula's rounding needs no budget.
_CONFIRMATIONS = 4
_PLAIN_DIGITS = 4.0
_SLOW_NUMBERS = 16  # in the parameters of such a case
_NOT_ACCEPTED = Reply("declined", message="outside what the function accepts", unasked=True)


class FailureKind(NamedTuple):
    """Failures that differ in any of these are told apart, so that one does not hide another."""

    range: Range
    verdict: Verdict
    reply: str
    numeric: bool
    raised_at: str


@dataclass(slots=True)
class Outcome:
    """What came of asking one case. `name` is the case's id, or that of the check that asked it."""

    name: str
    case: Case
    request: Request | None  # None if it is the case's plain one, and was not kept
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
    def checked(self) -> bool:
        return self.judgement is not None and self.judgement.checked

    @property
    def agreed(self) -> bool:
        """It gave a value, and the value was seen to be right."""
        return self.checked and self.verdict == "pass"

    @property
    def range(self) -> Range:
        return range_of(operation(self.case.operation), self.case)

    @property
    def numeric(self) -> bool:
        """Whether a failure gave a finite number, whose error can be measured."""
        return bool(self.judgement and self.judgement.got is not None and math.isfinite(self.judgement.got))

    @property
    def kind(self) -> FailureKind:
        return FailureKind(self.range, self.verdict, self.reply.kind, self.numeric, self.reply.raised_at)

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


def _describes_itself(op: Operation, inputs: Plain) -> bool:
    """Whether a point is off the support only by what is known of it, such as the total of a vector of counts."""
    model = read_pair_inputs(op, inputs)
    with working(READING_BITS, RationalBalls):
        points = [model.own[name] for name in op.takes(Point) if op.stage == "predictive"]
        described = [(x, known) for x in points if (known := model.known.describing(x)) is not model.known]
        return any(known.outcomes(model.prior).contains(x) for x, known in described)


def _plain_failure(first: Judgement | None) -> Judgement | None:
    """The verdict that a first look points to, if the result is far past the formula's rounding, or there is none."""
    if first is None or first.malformed:
        return first or Judgement("error")
    if (first.digits or 0) + _PLAIN_DIGITS > (first.allowed or 0):
        return None
    gross = replace(first, verdict="wrong", by_budget="inaccurate") if (first.digits or 0) < GROSS_DIGITS else first
    return replace(gross, allowed=None)


class Examiner:
    """Every call goes through here, and none is made on inputs that the function does not take.

    `capabilities` holds the adapter's other operations too, for laws that join two of them.
    """

    def __init__(self, capability: Capability, capabilities: Mapping[str, Capability], connection: Connection) -> None:
        self.capability, self.op = capability, capability.op
        self.connection = connection
        self._capabilities = capabilities
        self._confirmed = Counter[tuple[Verdict, bool]]()  # failures of slow cases, by verdict and whether numeric

    def sibling(self, operation: str) -> "Examiner | None":
        capability = self._capabilities.get(operation)
        return Examiner(capability, self._capabilities, self.connection) if capability else None

    @property
    def reads_posterior_eta(self) -> bool:
        """A posterior's budgets do not allow for the rounding of eta, so such a function gets only benign cases."""
        return self.op.of_pair and self.capability.names("eta")

    def can_ask(self, case: Case) -> bool:
        if not (case.suits(self.capability.dtype) and self.capability.takes(case.inputs)):
            return False
        if (
            case.leeway == "outside"
            and self.op.of_pair
            and not self.capability.names("known")
            and _describes_itself(self.op, case.inputs)
        ):
            return False
        if self.capability.names("eta") and "eta" not in self.op.inputs and case.kind != "benign":
            return not self.reads_posterior_eta and _has_eta(self.op, case.inputs)  # a closed edge has none
        return True

    def ask_all(self, cases: Sequence[Case]) -> list[Outcome]:
        """In one round trip. The cases must be ones that it `can_ask`."""
        return self._outcomes(cases, self.connection.ask(self._requests(cases)))

    def ask_batches(self, batches: Iterable[Sequence[Case]], most_losses: float) -> Iterator[list[Outcome]]:
        """While the library answers one batch, the last is judged and the next is made.

        It ends after so many hangs and crashes.
        """
        asked: Sequence[Case] = ()
        wait: Callable[[], list[Reply]] = list
        for batch in filter(None, batches):
            requests = self._requests(batch)
            replies = wait()
            if (most_losses := most_losses - sum(reply.kind == "lost" for reply in replies)) <= 0:
                yield self._outcomes(asked, replies)
                return
            wait = self.connection.begin(requests, most_losses)
            yield self._outcomes(asked, replies)
            asked = batch
        yield self._outcomes(asked, wait())

    def _requests(self, cases: Sequence[Case]) -> list[Request]:
        return [request_for(self.capability, case.inputs, "packed", watch=case.kind == "benign") for case in cases]

    def _outcomes(self, cases: Sequence[Case], replies: Sequence[Reply]) -> list[Outcome]:
        return [self.outcome(case, None, reply) for case, reply in zip(cases, replies, strict=True)]

    def ask(
        self,
        case: Case,
        style: Style = "plain",
        *,
        steps: Sequence[Plain] = (),
        twice: bool = False,
        watch: bool = False,
    ) -> Outcome:
        if not all(map(self.capability.takes, (case.inputs, *steps))):
            return self.outcome(case, None, _NOT_ACCEPTED)
        request = request_for(self.capability, case.inputs, style, steps=steps, twice=twice, watch=watch)
        return self.outcome(case, request, self.connection.ask([request])[0])

    def values(self, inputs: Sequence[Plain]) -> list[Tree]:
        """The library's answers, unjudged; None where it gave none."""
        taken = list(map(self.capability.takes, inputs))
        requests = [request_for(self.capability, one) for one, is_taken in zip(inputs, taken, strict=True) if is_taken]
        replies = iter(self.connection.ask(requests))
        return [next(replies).value if is_taken else None for is_taken in taken]

    def value(self, inputs: Plain) -> Tree:
        return self.values([inputs])[0]

    def live(self, inputs: Plain, kind: Kind = "benign", id: str = "live") -> Case | None:
        """A case of these inputs; None if they are invalid, have no certain answer, or are not for this function."""
        try:
            case = live_case(self.op, dict(inputs), kind, id) if self.capability.takes(inputs) else None
        except (InputError, NotCertified):
            return None
        return case if case and self.can_ask(case) else None

    def outcome(self, case: Case, request: Request | None, reply: Reply) -> Outcome:
        if case.provisional and reply.kind not in ("declined", "absent"):
            return self._of_provisional(case, request, reply)
        if case.leeway == "no data" and not self.capability.sees_data:  # the prior predictive is all that it does
            case = replace(case, leeway=None)
        try:
            judgement = self._judged(case, reply)
        except NotCertified:  # a live case's budget
            judgement = Judgement("pass", checked=False)
        message = reply.message or (judgement.message if judgement else "")
        if reply.modified:
            judgement, message = Judgement("wrong"), f"the call modified its input {reply.modified}"
        return Outcome(name_of(case), case, request, reply, judgement, message)

    def _of_provisional(self, case: Case, request: Request | None, reply: Reply) -> Outcome:
        """A result that passes the first look is right. Any other is judged on the true case, if there is one."""
        capability = self.capability
        first = judge(case, reply.value, capability.dtype, capability.tolerance) if reply.kind == "value" else None
        if first and first.verdict != "pass" and (wider := second_look(self.op, case, capability.dtype)):
            first = judge(wider, reply.value, capability.dtype, capability.tolerance)
        if first and first.verdict == "pass":
            first.allowed = None
            return Outcome(case.id, case, request, reply, first)
        if (plain := _plain_failure(first)) and self._needs_no_budget(case, plain):
            case.range = "everyday"
            return Outcome(case.id, case, request, reply, plain, reply.message or plain.message)
        if is_too_large_for_a_budget(case) or not (exact := self.live(case.inputs, case.kind, case.id)):
            if reply.kind == "lost" or (first and first.malformed):  # no rounding can explain these
                message = first.message if first else reply.message
                return Outcome(case.id, case, request, reply, judge_no_answer(case), message)
            return Outcome(case.id, case, request, reply, Judgement("pass", checked=False))
        outcome = self.outcome(exact, request, reply)
        self._confirmed[outcome.verdict, outcome.numeric] += outcome.failed and outcome.range == "everyday"
        return outcome

    def _needs_no_budget(self, case: Case, plain: Judgement) -> bool:
        """Whether a plain failure of the first look may stand, because the true budget is too slow to work out."""
        if self.capability.draws:
            return False
        if is_too_large_for_a_budget(case):
            return self.capability.dtype == "float64" and at_least(plain.verdict, "error")
        is_slow = len(flat([case.inputs[name] for name in RECORDS if name in case.inputs])) > _SLOW_NUMBERS
        numeric = plain.got is not None and math.isfinite(plain.got)
        return is_slow and self._confirmed[plain.verdict, numeric] >= _CONFIRMATIONS

    def _judged(self, case: Case, reply: Reply) -> Judgement | None:
        capability = self.capability
        if reply.kind in ("declined", "absent"):
            return None
        if reply.kind == "value":
            noise = noise_of(self.op, case, capability.draws) if capability.draws else None
            allowance = Allowance(capability.tolerance, GENERATED_MARGIN if case.live else 1, noise)
            return judge_within(case, reply.value, capability.dtype, allowance)
        if reply.kind == "raised" or (reply.kind == "malformed" and case.leeway):
            judgement = judge_refusal(case, capability.dtype)
        else:
            judgement = judge_no_answer(case)
        if case.axis and case.expected is not None:  # so that a plot along the axis can go on past the failure
            judgement.allowed = judge(case, case.expected, capability.dtype).allowed
        return judgement
