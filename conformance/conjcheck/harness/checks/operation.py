"""Everything that is done to one operation: its fixtures, the laws, the sweep and the search."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from conjcheck.cases.case import Case
from conjcheck.cases.sweep.sweep import Sweep
from conjcheck.harness.checks import batches, input_types, laws, state
from conjcheck.harness.checks.declared_laws import laws_of
from conjcheck.harness.checks.record import Evidence
from conjcheck.harness.checks.search import read_case, search
from conjcheck.harness.examiner import Examiner, Outcome, name_of
from conjcheck.harness.results import GENERATED
from conjcheck.harness.sampling.samplers import examine_sampler
from conjref.errors import InputError, unknown

_BATCH = 64  # cases of the sweep that are sent at once
_SWEEP_LOSSES = 3  # hangs and crashes, after which a sweep ends: each can cost a timeout
_CHAIN_COST = 4  # times that of another sampler's case, since each call starts a chain
_SURVEY = 7  # further sweeps of an operation that fails, so that a baseline can tell where it does

_ANY_LANGUAGE: dict[str, laws.Check] = {
    "law-order": laws.order,
    "law-no-data": laws.no_data,
    "law-weights": laws.weights,
    "law-sequential": laws.sequential,
    "law-chain-rule": laws.chain_rule,
    "law-inverse": laws.inverse,
    "state-second-call": state.second_call,
    "state-stale": state.stale,
}
_PYTHON: dict[str, laws.Check] = {
    "types-numbers": input_types.types,
    "types-overflow": input_types.overflow,
    "types-lists": input_types.lists,
}
_BROADCAST = "types-broadcast"


def _with_one_loss(outcomes: list[Outcome]) -> list[Outcome]:
    """If every call hung or crashed until no more were made, only the first one counts.

    How many are tried depends on the operations that came before, and a result must not.
    """
    unasked = next((outcome for outcome in outcomes if outcome.reply.unasked), None)
    if not unasked or not all(outcome.reply.kind == "lost" or outcome.reply.unasked for outcome in outcomes):
        return outcomes
    return [outcomes[0], *(replace(unasked, name=outcome.name, case=outcome.case) for outcome in outcomes[1:])]


@dataclass(frozen=True)
class Checker:
    """`cases` are those that do not depend on the seed."""

    examiner: Examiner
    cases: list[Case]
    seed: int
    python: bool

    def check(self, sweep: int, examples: int, *, thorough: bool = False) -> Evidence:
        """Every step is taken whatever the earlier ones found, so that a known fault hides no other."""
        evidence = Evidence(_with_one_loss(self._ask(self.cases)))
        if any(outcome.reply.kind == "lost" and outcome.case.kind == "benign" for outcome in evidence.fixed):
            return evidence  # a process is slow to replace, and would be lost again and again
        for name, check in self._checks(evidence.fixed).items():
            self._apply(name, check, evidence)
        self._sweep(evidence, sweep, str(self.seed))
        if not self.examiner.op.is_random and not evidence.has_losses:
            self.examiner.connection.forget_losses(self.examiner.op.id)
            evidence.examples, evidence.searched = search(self.examiner, examples, self.seed, evidence.failures)
        if thorough and evidence.needs_regions:
            self._sweep(evidence, sweep * _SURVEY, f"{self.seed} survey")
        return evidence

    def reproduce(self, name: str, inputs: str | None, sweep: int) -> Evidence:
        examiner = self.examiner
        if name.startswith(GENERATED):
            return Evidence(self._ask([self._generated(name, inputs, sweep)]), alone=True)
        if cases := [case for case in self.cases if name_of(case) == name]:
            outcomes = self._ask(cases)
            # It may fail only after the calls that come before it in a run.
            if outcomes[0].verdict == "pass" and not examiner.op.is_random:
                outcomes = self._ask(self.cases[: self.cases.index(cases[0]) + 1])[-1:]
            return Evidence(outcomes, alone=True)
        if name not in (names := [*self._checks([]), *map(name_of, self.cases)]):
            raise unknown(f"case of {examiner.op.id}", name, names)
        evidence = Evidence(self._ask(self.cases))
        if not (outcome := self._apply(name, self._checks(evidence.fixed)[name], evidence)):
            raise InputError(f"{name} does not apply to {examiner.op.id} as this adapter has it")
        return Evidence([], [outcome], [name], alone=True)

    def _generated(self, name: str, inputs: str | None, sweep: int) -> Case:
        if inputs is not None or not name.startswith("sweep"):
            return read_case(self.examiner, name, inputs)
        for batch in self._sweep_of(sweep, str(self.seed)).batches():
            if found := [case for case in batch if case.id == name and self.examiner.can_ask(case)]:
                return found[0]
        raise InputError(f"this sweep of {self.examiner.op.id} has no case {name}; give its inputs with --inputs")

    def _ask(self, cases: Sequence[Case]) -> list[Outcome]:
        return self._ask_sampler(cases) if self.examiner.op.is_random else self.examiner.ask_all(cases)

    def _ask_sampler(self, cases: Iterable[Case], most_losses: float = math.inf) -> list[Outcome]:
        outcomes = []
        for case in cases:
            outcomes.append(examine_sampler(self.examiner, case, self.seed))
            if (most_losses := most_losses - (outcomes[-1].reply.kind == "lost")) <= 0:
                break
        return outcomes

    def _sweep_of(self, size: int, seed: str, first: int = 1) -> Sweep:
        if self.examiner.op.is_random and self.examiner.capability.signature.correlated:
            size = math.ceil(size / _CHAIN_COST)
        return Sweep(self.examiner.capability.demand, size, seed, benign=self.examiner.reads_posterior_eta, first=first)

    def _sweep(self, evidence: Evidence, size: int, seed: str) -> None:
        examiner = self.examiner
        examiner.connection.forget_losses(examiner.op.id)
        sweep = self._sweep_of(size, seed, evidence.drawn + 1)

        def batches() -> Iterator[list[Case]]:
            for batch in sweep.batches(_BATCH):
                evidence.drawn += len(batch)
                yield list(filter(examiner.can_ask, batch))

        if examiner.op.is_random:
            evidence.add_swept(self._ask_sampler(chain.from_iterable(batches()), _SWEEP_LOSSES))
        else:
            for outcomes in examiner.ask_batches(batches(), _SWEEP_LOSSES):
                evidence.add_swept(outcomes)
        losses = sum(outcome.reply.kind == "lost" for outcome in evidence.swept)
        evidence.thinned |= sweep.thinned or losses >= _SWEEP_LOSSES

    def _checks(self, outcomes: list[Outcome]) -> dict[str, laws.Check]:
        broadcast: dict[str, laws.Check] = {_BROADCAST: partial(batches.broadcast, others=outcomes, seed=self.seed)}
        if self.examiner.op.is_random:
            return broadcast
        return _ANY_LANGUAGE | laws_of(self.examiner.op) | (_PYTHON if self.python else {}) | broadcast

    def _apply(self, name: str, check: laws.Check, evidence: Evidence) -> Outcome | None:
        """Its first failure, or else a pass; None if it had nothing to compare."""
        passed = [o for o in evidence.fixed if o.case.kind == "benign" and o.agreed]
        found = None
        for outcome in check(self.examiner, passed):
            if outcome and (outcome.failed or (outcome.verdict == "fragile" and outcome.reply.kind == "raised")):
                found = replace(outcome, name=name)
                evidence.broken.append(found)
                break
            if passed and (outcome is None or outcome.checked):
                found = replace(passed[0], name=name)
        if found:
            evidence.checks.append(name)
        return found
