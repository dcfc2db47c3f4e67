"""Everything that is done to one operation: its cases, the laws, the search, and the explanation of what failed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from conjcheck.cases.case import Case
from conjcheck.harness.checks import input_types, laws, state
from conjcheck.harness.checks.examiner import Examiner, Outcome, name_of
from conjcheck.harness.checks.findings import declined_in, failure_of, most_telling, row_of, verdict_of
from conjcheck.harness.checks.samplers import examine_sampler
from conjcheck.harness.checks.search import replay, search
from conjcheck.harness.diagnosis.causes import breaking_points, looks_like
from conjcheck.harness.diagnosis.curves import curve_of
from conjcheck.harness.diagnosis.shrinking import shrunk
from conjcheck.harness.results import OperationResult, at_least
from conjref.errors import InputError, unknown

_FAILURES = 3  # that are kept in full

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


class Checker:
    """`command` starts the line that reproduces a failure."""

    def __init__(self, examiner: Examiner, cases: list[Case], *, seed: int, python: bool, command: list[str]) -> None:
        self._examiner, self._seed, self._python = examiner, seed, python
        self._available = len(cases)
        self._cases = [case for case in cases if examiner.can_ask(case)]
        self._verdict = partial(verdict_of, has_benign=any(case.kind == "benign" for case in cases))
        self._is_sampler = examiner.op.id.endswith(".sample")
        self._command = command + ["--seed", str(seed)] * bool(seed and self._is_sampler)

    def check(self, examples: int, *, thorough: bool = False) -> OperationResult:
        outcomes = self._ask(self._cases)
        found, ran, searched = [], [], 0
        # A formula that is wrong on its own would only fail everything else too, and a lost process is slow to replace.
        # But once a baseline excuses that fault, it must not hide the next one.
        sound = self._verdict(outcomes) not in ("wrong", "error", "unsupported")
        if not self._is_sampler and (sound or thorough):
            for name, check in self._checks(outcomes).items():
                if outcome := self._apply(name, check, outcomes):
                    ran.append(name)
                    found += [outcome] * at_least(outcome.verdict, "fragile")
            if sound and not any(o.reply.kind == "lost" for o in outcomes + found):
                searched, failure = search(self._examiner, examples, self._seed, beyond=self._verdict(outcomes + found))
                found += [failure] if failure else []
        return self._result(outcomes, found, ran, searched)

    def reproduce(self, name: str, inputs: str | None) -> OperationResult:
        if name.startswith("search"):
            return self._result([replay(self._examiner, name, inputs)], [], [], alone=True)
        if cases := [case for case in self._cases if name_of(case) == name]:
            outcomes = self._ask(cases)
            # It may fail only after the calls that come before it in a run.
            if outcomes[0].verdict == "pass" and not self._is_sampler:
                outcomes = self._ask(self._cases[: self._cases.index(cases[0]) + 1])[-1:]
            return self._result(outcomes, [], [], alone=True)
        if name not in (names := [*self._checks([]), *map(name_of, self._cases)]):
            raise unknown(f"case of {self._examiner.op.id}", name, names)
        outcomes = self._ask(self._cases)
        if self._is_sampler or not (outcome := self._apply(name, self._checks(outcomes)[name], outcomes)):
            raise InputError(f"{name} does not apply to {self._examiner.op.id} as this adapter has it")
        return self._result([], [outcome], [name], alone=True)

    def _ask(self, cases: Sequence[Case]) -> list[Outcome]:
        if not self._is_sampler:
            return self._examiner.ask_all(cases)
        return [examine_sampler(self._examiner, case, self._seed) for case in cases]

    def _checks(self, outcomes: list[Outcome]) -> dict[str, laws.Check]:
        if not self._python:
            return _ANY_LANGUAGE
        return _ANY_LANGUAGE | _PYTHON | {_BROADCAST: partial(input_types.broadcast, others=outcomes)}

    def _apply(self, name: str, check: laws.Check, outcomes: list[Outcome]) -> Outcome | None:
        """Its first failure, or else a pass; None if it had nothing to compare."""
        passed = [o for o in outcomes if o.case.kind == "benign" and o.agreed]
        held = False
        for outcome in check(self._examiner, passed):
            if outcome and (outcome.failed or (outcome.verdict == "fragile" and outcome.reply.kind == "raised")):
                return replace(outcome, name=name)
            held = held or outcome is None or outcome.checked
        return replace(passed[0], name=name) if held and passed else None

    def _result(
        self,
        outcomes: list[Outcome],
        found: list[Outcome],
        ran: list[str],
        searched: int = 0,
        *,
        alone: bool = False,
    ) -> OperationResult:
        examiner, every = self._examiner, outcomes + found
        verdict = every[0].verdict if alone else self._verdict(every)
        failures = most_telling(every)
        shown = failures[:_FAILURES]
        formula = bool(shown) and verdict in ("wrong", "error") and shown[0].name not in ran and not self._is_sampler
        if formula and not shown[0].name.startswith("search") and (small := shrunk(examiner, shown[0])) is not shown[0]:
            shown[0] = small
        loses_digits = verdict in ("inaccurate", "fragile") and not alone
        benign = [o for o in outcomes if o.case.kind == "benign" and o.checked]
        return OperationResult(
            verdict=verdict,
            gate="ok",
            checked=sum(o.checked for o in outcomes),
            available=self._available,
            benign=len(benign),
            benign_agree=sum(o.agreed for o in benign),
            examples=searched,
            checks=tuple(ran),
            tolerance=examiner.offer.tolerance or None,
            declined=declined_in(outcomes) or ({"no benign case suits it": 1} if verdict == "unsupported" else {}),
            looks_like=looks_like(examiner.op, failures, examiner.offer.dtype) if formula else "",
            breaking_points=breaking_points(outcomes, verdict) if loses_digits else (),
            failures=tuple(failure_of(outcome, self._command) for outcome in shown),
            curve=curve_of(examiner, shown[0]) if formula and verdict == "wrong" else None,
            cases=tuple(map(row_of, every)),
        )
