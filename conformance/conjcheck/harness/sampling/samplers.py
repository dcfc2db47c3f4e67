"""Judging a sampler: its support everywhere, and its distribution wherever the reference can draw from it too."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from conjcheck.cases.case import PRECISIONS, Case, Tree
from conjcheck.cases.judge import Judgement, judge_no_answer
from conjcheck.cases.plain import computed_with
from conjcheck.cases.ranges import range_of
from conjcheck.harness.adapter.arguments import batch_request, request_for
from conjcheck.harness.adapter.return_values import Malformed
from conjcheck.harness.display import jsonable
from conjcheck.harness.examiner import Examiner, Outcome, name_of
from conjcheck.harness.sampling.draws import Draws, Table, as_draws, entry_of_batch, joined, outside_support, table_of
from conjcheck.harness.sampling.reference import Reference
from conjcheck.harness.sampling.two_sample import Difference, correlation_time, largest_difference, surplus_repeats

# For one test of one case. A run makes at most three for each, so it stays under 1e-6 up to 30,000 compared cases.
FALSE_ALARM = 1e-11
DRAWS = 10_000  # in one call
CLOSER_LOOK = 10  # further calls, when the first is suspicious
FIRST_LOOK = 1_500  # draws on a case that is not benign
SUSPICIOUS = 0.2  # the bound on the chance of a gap, under which more draws are taken
FEW_DRAWS = 500
LEAST_EFFECTIVE = 400  # draws of a chain, below which its correlation time is not to be trusted
_MODERATE = (1e-6, 1e9)  # inputs at which a fixture's draws are compared; the sweep has such inputs too
_VARIED_SHARE = 0.25  # of neighbouring draws that must differ, before two equal calls are put down to the seed
_MILD_CORRELATION = 2  # a correlation time under which one call's draws are enough
_CHAIN_MARGIN = 1.5  # on an estimated correlation time
_LARGEST_SEED = 2**31 - 1  # that every language's generator takes


class _Stop(Exception):
    """A call that failed or was declined. It is `excusable` if rounding could explain it."""

    def __init__(self, outcome: Outcome, *, excusable: bool = False) -> None:
        self.outcome, self.excusable = outcome, excusable


def examine_sampler(examiner: Examiner, case: Case, seed: int) -> Outcome:
    return _Trial(examiner, [case], [], seed).run()


def examine_batch(examiner: Examiner, cases: Sequence[Case], names: list[str], seed: int) -> Outcome:
    """Draws for a batch have the shape (size, batch, ...). The entries must be independent of each other too."""
    outcome = _Trial(examiner, cases, names, seed).run()
    if outcome.judgement is None and all(examine_sampler(examiner, case, seed).checked for case in cases):
        outcome = replace(outcome, judgement=judge_no_answer(outcome.case)).explained("the batch was declined")
    return outcome.explained(f"with a batch of {len(cases)} in {' and '.join(names)}")


class _Trial:
    def __init__(self, examiner: Examiner, cases: Sequence[Case], batched: list[str], seed: int) -> None:
        self._examiner, self._cases, self._case, self._batched = examiner, cases, cases[0], batched
        self._capability = capability = examiner.capability
        self._seeds = random.Random(f"{seed} {self._case.operation} {self._case.id}")
        self._precision = PRECISIONS[capability.dtype]
        self._reference = Reference(examiner.op, [case.inputs for case in cases], self._precision, self._seed)
        self._is_chain, self._is_benign = capability.signature.correlated, self._case.kind == "benign"

    def run(self) -> Outcome:
        """An exception or a stray draw counts only where the reference's own floating-point sampler is stable."""
        with np.errstate(all="ignore"):
            try:
                return self._benign() if self._is_benign else self._stressed()
            except _Stop as stop:
                if stop.excusable and stop.outcome.failed and not self._reference.is_stable:
                    return replace(stop.outcome, judgement=Judgement("pass", checked=False), message="")
                return stop.outcome

    def _benign(self) -> Outcome:
        outcome = self._distribution()
        if outcome.failed or self._is_chain or not self._capability.names("seed"):  # a chain is slow to start
            return outcome
        first = self._table(self._library(FEW_DRAWS)).values
        first_seed = self._outcome.case.inputs["seed"]
        second = self._table(self._library(FEW_DRAWS)).values
        is_other_seed = self._outcome.case.inputs["seed"] != first_seed  # `accepts` may allow only one
        varies = (first[1:] != first[:-1]).any(axis=1).mean() > _VARIED_SHARE
        if is_other_seed and varies and np.array_equal(first, second):
            return self._failed("another seed gives the very same draws")
        return outcome

    def _stressed(self) -> Outcome:
        """Samplers change their method with a parameter's size, so a few draws are compared on every case."""
        is_comparable = not self._is_chain and self._is_moderate() and self._reference.is_stable
        few = self._library(FIRST_LOOK if is_comparable else FEW_DRAWS)
        if not is_comparable:
            return self._outcome
        found = self._difference(self._table(few), self._table(self._reference.draws(len(few[0]))))
        if found.score > found.threshold(FALSE_ALARM):
            return self._differs(found, found.score, f"{len(few[0]):,} draws")
        return self._outcome if found.score < found.threshold(SUSPICIOUS) else self._distribution()

    def _is_moderate(self) -> bool:
        if self._case.id.startswith("sweep"):
            return True
        return all(
            not x or _MODERATE[0] <= abs(x) <= _MODERATE[1] for x in computed_with(self._examiner.op, self._case.inputs)
        )

    def _distribution(self) -> Outcome:
        for calls in (1, CLOSER_LOOK):
            got = self._table(self._calls(calls))
            count, time = len(got.values), correlation_time(got.values) if self._is_chain else 1.0
            if count / time < LEAST_EFFECTIVE:
                continue
            expected = self._table(self._reference.draws(count))
            found = self._difference(got, expected)
            score = found.score / math.sqrt(1 if time == 1 else time * _CHAIN_MARGIN)
            if score > found.threshold(FALSE_ALARM):
                worth = f", worth {count / time:,.0f} independent ones" if time > 1 else ""
                return self._differs(found, score, f"{count:,} draws{worth}")
            if calls > 1 or (score < found.threshold(SUSPICIOUS) and time < _MILD_CORRELATION):
                return self._without_repeats(got, expected)
        message = f"{count:,} draws are worth {count / time:.0f} independent ones, too few to judge"
        return replace(self._outcome, judgement=Judgement("inaccurate"), message=message)

    def _without_repeats(self, got: Table, expected: Table) -> Outcome:
        is_exact = self._is_benign and not (self._is_chain or self._capability.tolerance)
        ours, theirs = got.values[:DRAWS], expected.values[:DRAWS]
        if is_exact and (repeats := surplus_repeats(ours, theirs, self._precision.eps, FALSE_ALARM)):
            return self._failed(f"about {repeats:,} of {len(ours):,} draws repeat an earlier one")
        return self._outcome

    def _calls(self, count: int) -> Draws:
        """A function that seeds itself gives the same draws in every call, so it gets one long call."""
        calls = [self._library(DRAWS) for _ in range(count)]
        if count > 1 and all(map(np.array_equal, calls[0], calls[1])):
            return self._library(count * DRAWS)
        return joined(calls)

    def _difference(self, got: Table, expected: Table) -> Difference:
        noise = np.random.default_rng(self._seed())
        return largest_difference(
            got, expected, self._precision.eps, noise, serial=not self._is_chain, slack=self._capability.tolerance
        )

    def _library(self, size: int) -> Draws:
        """In as many calls as `max_size` needs. If those give the same draws, the first call's are all there are."""
        each = self._capability.draws_in_a_call(size)
        calls = self._ask([each] * math.ceil(size / each))
        repeats_itself = each >= LEAST_EFFECTIVE and len(calls) > 1 and all(map(np.array_equal, calls[0], calls[1]))
        varies = any(np.ptp(part, axis=0).any() for part in calls[0])
        parts = calls[0] if repeats_itself and varies else joined(calls)
        outside = outside_support(parts, self._reference.supports, self._precision.eps, finite=False)
        if self._is_benign and not all(np.isfinite(part).all() for part in parts) and not self._reference.can_overflow:
            outside = outside_support(parts, self._reference.supports, self._precision.eps, finite=True)
        if outside.any():
            first = [jsonable(part[outside.argmax()]) for part in parts]
            example = first if len(first) > 1 else first[0]
            message = f"{outside.sum():,} of {len(outside):,} draws are NaN or outside the support, such as {example}"
            raise _Stop(self._failed(message), excusable=True)
        return parts

    def _ask(self, sizes: list[int]) -> list[Draws]:
        examiner, calls = self._examiner, []
        settings = [{"size": size, "seed": self._accepted_seed()} for size in sizes]
        requests = [
            batch_request(self._capability, [case.inputs | chosen for case in self._cases], self._batched)
            if self._batched
            else request_for(self._capability, self._case.inputs | chosen, watch=self._is_benign)
            for chosen in settings
        ]
        for chosen, request, reply in zip(settings, requests, examiner.connection.ask(requests, 1), strict=True):
            case, bare = replace(self._case, inputs=self._case.inputs | chosen), reply._replace(value=None)
            if reply.kind != "value" or reply.modified:
                raise _Stop(examiner.outcome(case, request, bare), excusable=reply.kind == "raised")
            self._outcome = Outcome(name_of(case), case, request, bare, Judgement("pass"))
            try:
                calls.append(self._parsed(reply.value, chosen["size"]))
            except Malformed as error:
                raise _Stop(replace(self._outcome, judgement=judge_no_answer(case), message=str(error))) from None
        return calls

    def _parsed(self, value: Tree, size: int) -> Draws:
        supports = self._reference.supports
        if not self._batched:
            return as_draws(value, supports[0], size)
        return [part for i in range(len(supports)) for part in entry_of_batch(value, supports, size, i)]

    def _table(self, parts: Draws) -> Table:
        return table_of(parts, self._reference.supports, self._precision)

    def _seed(self, low: float = 0, high: float = _LARGEST_SEED) -> int:
        return int(low + self._seeds.random() * (high - low))

    def _accepted_seed(self) -> int:
        low, high = self._capability.accepts.size_bounds("seed", {})
        return self._seed(max(low, 0), min(high, _LARGEST_SEED))

    def _differs(self, found: Difference, score: float, size: str) -> Outcome:
        gap = f"{found.feature} is {found.got:.4g} and should be about {found.expected:.4g}"
        return self._failed(f"{gap} ({score:.0f} standard errors in {size})")

    def _failed(self, message: str) -> Outcome:
        """An error that draws can show is far over 0.1%."""
        judgement = Judgement("wrong" if self._is_benign else "inaccurate")
        if not self._is_benign and range_of(self._examiner.op, self._case) == "everyday":
            judgement = Judgement("wrong", by_budget="inaccurate")
        return replace(self._outcome, judgement=judgement, message=message)
