"""Judging a sampler: its support everywhere, and its distribution wherever rounding cannot blur it."""

import math
import random
from dataclasses import replace
from typing import Any

import numpy as np

from conjcheck.cases.case import PRECISIONS, Case, flat
from conjcheck.cases.judge import Judgement
from conjcheck.cases.variants import places, value_at
from conjcheck.harness.adapter.arguments import request_for
from conjcheck.harness.adapter.return_values import Malformed, reduced
from conjcheck.harness.checks.draws import as_draws, coordinates, inside, parts_of
from conjcheck.harness.checks.examiner import Examiner, Outcome, name_of
from conjcheck.harness.checks.two_sample import Difference, correlation_time, largest_difference, surplus_repeats
from conjcheck.harness.diagnosis.display import jsonable
from conjref.arithmetic import RationalBalls, map_numbers, to_float, working
from conjref.inputs.reading import READING_BITS, read_inputs
from conjref.model import Circle, Domain, PositiveDefinite

# For one test of one case. A run makes at most three for each, so it stays under 1e-6 up to 3,000 compared cases.
FALSE_ALARM = 1e-10
DRAWS = 10_000  # in one call
CLOSER_LOOK = 10  # further calls, when the first is suspicious
SUSPICIOUS = 3.5  # standard errors
FEW_DRAWS = 500
LEAST_EFFECTIVE = 400  # draws of a chain, below which its correlation time is not to be trusted
_LARGEST = 1e30  # of a draw in a test, so that overflow in any type is one value
_SINGULAR = 1 / 16  # the relative change in a matrix's least eigenvalue that rounding may make
_LEAST_MODERATE = 1 / 16  # of an input; a smaller shape piles draws up at an edge
_MODERATE_DIGITS = 0.4  # the share of a type's digits that a large input may take up
_CHAIN_MARGIN = 1.5  # on an estimated correlation time


class _Stop(Exception):
    """A call that failed or was declined. It is `excusable` if rounding could explain it."""

    def __init__(self, outcome: Outcome, *, excusable: bool = False) -> None:
        self.outcome, self.excusable = outcome, excusable


def examine_sampler(examiner: Examiner, case: Case, seed: int) -> Outcome:
    """An exception or a stray draw counts only where the reference's own floating-point sampler is at ease."""
    with np.errstate(all="ignore"):
        trial = _Trial(examiner, case, seed)
        try:
            return trial.benign() if case.kind == "benign" else trial.stressed()
        except _Stop as stop:
            if stop.excusable and stop.outcome.failed and not trial.reference_copes():
                return replace(stop.outcome, judgement=Judgement("pass", checked=False), message="")
            return stop.outcome


class _Trial:
    def __init__(self, examiner: Examiner, case: Case, seed: int) -> None:
        self._examiner, self._case = examiner, case
        self._seeds = random.Random(f"{seed} {case.operation} {case.id}")
        self._eps = PRECISIONS[examiner.offer.dtype].eps
        with working(READING_BITS, RationalBalls):
            self._subject: Any = read_inputs(examiner.op, case.inputs).distribution(examiner.op.stage)
            self._support: Domain = self._subject.support()

    def benign(self) -> Outcome:
        outcome, offer = self._distribution(), self._examiner.offer
        if outcome.failed or offer.signature.correlated or not offer.names("seed"):  # a chain is slow to start
            return outcome
        first, second = (self._table([self._library(FEW_DRAWS)])[0] for _ in range(2))
        if np.array_equal(first, second) and (first[1:] != first[:-1]).any(axis=1).mean() > 0.25:
            return self._failed("wrong", "another seed gives the very same draws")
        return outcome

    def stressed(self) -> Outcome:
        """Samplers change their method as a parameter grows, so a few draws are compared where that is safe."""
        few, outcome = self._library(FEW_DRAWS), self._outcome
        if self._examiner.offer.signature.correlated or not (self._is_moderate() and self.reference_copes()):
            return outcome
        got, names = self._table([few])
        found = self._difference(got, self._table([self._reference(FEW_DRAWS)])[0], names)
        return outcome if found.score < SUSPICIOUS else self._distribution()

    def _is_moderate(self) -> bool:
        inputs = [value for name, value in self._case.inputs.items() if name not in ("size", "seed")]
        return all(not x or _LEAST_MODERATE <= abs(x) <= self._eps**-_MODERATE_DIGITS for x in flat(inputs))

    def _distribution(self) -> Outcome:
        offer, benign = self._examiner.offer, self._case.kind == "benign"
        chain = offer.signature.correlated
        for calls in (1, CLOSER_LOOK):
            got, names = self._table(self._calls(calls))
            time = correlation_time(got) if chain else 1.0
            if len(got) / time < LEAST_EFFECTIVE:
                continue
            expected, _ = self._table([self._reference(len(got))])
            found = self._difference(got, expected, names)
            score = found.score / math.sqrt(1 if time == 1 else time * _CHAIN_MARGIN)
            if score > found.threshold(FALSE_ALARM):
                size = f"{len(got):,} draws" + f", worth {len(got) / time:,.0f} independent ones" * (time > 1)
                gap = f"{found.feature} is {found.got:.4g} and should be about {found.expected:.4g}"
                verdict = "wrong" if benign else "inaccurate"
                return self._failed(verdict, f"{gap} ({score:.0f} standard errors in {size})")
            if calls > 1 or (score < SUSPICIOUS and time < 2):
                exact = benign and not (chain or offer.tolerance)
                if exact and (repeats := surplus_repeats(got[:DRAWS], expected[:DRAWS], self._eps, FALSE_ALARM)):
                    return self._failed("wrong", f"about {repeats:,} of {DRAWS:,} draws repeat an earlier one")
                return self._outcome
        return self._failed(
            "inaccurate", f"{len(got):,} draws are worth {len(got) / time:.0f} independent ones, too few to judge"
        )

    def _calls(self, count: int) -> list[list[Any]]:
        """A function that seeds itself gives the same draws in every call, so it gets one long call."""
        calls = [self._library(DRAWS) for _ in range(count)]
        if count > 1 and all(map(np.array_equal, calls[0], calls[1])):
            return [self._library(count * DRAWS)]
        return calls

    def _difference(self, got: Any, expected: Any, names: list[str]) -> Difference:
        offer = self._examiner.offer
        serial = not offer.signature.correlated
        return largest_difference(got, expected, names, eps=self._eps, serial=serial, slack=offer.tolerance)

    def _library(self, size: int) -> list[Any]:
        examiner, benign = self._examiner, self._case.kind == "benign"
        case = replace(self._case, inputs=self._case.inputs | {"size": size, "seed": self._seed()})
        request = request_for(examiner.offer, case.inputs, watch=benign)
        reply = examiner.connection.ask([request])[0]
        if reply.kind != "value" or reply.modified:
            raise _Stop(examiner.outcome(case, request, reply._replace(value=None)), excusable=reply.kind == "raised")
        self._outcome = Outcome(name_of(case), case, request, reply._replace(value=None), Judgement("pass"))
        try:
            parts = as_draws(reply.value, self._support, size)
        except Malformed as error:
            raise _Stop(self._failed("error" if benign else "inaccurate", str(error))) from None
        strays = self._strays(parts, finite=False)
        if benign and not all(np.isfinite(part).all() for part in parts) and not self._can_overflow():
            strays = self._strays(parts, finite=True)
        if strays.any():
            first = [jsonable(part[strays.argmax()]) for part in parts]
            example = first if len(first) > 1 else first[0]
            message = f"{strays.sum():,} of {size:,} draws are NaN or outside the support, such as {example}"
            raise _Stop(self._failed("wrong" if benign else "inaccurate", message), excusable=True)
        return parts

    def _reference(self, size: int) -> list[Any]:
        with working(READING_BITS, RationalBalls):
            draws = self._subject.sample(np.random.default_rng(self._seed()), size)
        return as_draws(reduced(draws), self._support, size)

    def reference_copes(self) -> bool:
        """With room to spare, since another fair arrangement may square a draw or factor a matrix differently."""
        try:
            parts = self._reference(10 * FEW_DRAWS)
            with working(READING_BITS, RationalBalls):
                parameters = [*map_numbers(to_float, self._subject.values()).values()]
            parameters += [value_at(self._case.inputs, place) for place in places(self._case.inputs) if len(place) == 2]
            matrices = [m for m in (np.array(p, float) for p in parameters) if m.ndim == 2 and np.array_equal(m, m.T)]
            if any(not np.linalg.cond(m) * len(m) * self._eps < _SINGULAR for m in matrices):
                return False
            for domain, part in zip(parts_of(self._support), parts, strict=True):
                if isinstance(domain, PositiveDefinite) and not np.linalg.cond(part).max() < self._eps**-0.75:
                    return False
        except (ValueError, ArithmeticError):
            return False
        huge = math.sqrt(PRECISIONS[self._examiner.offer.dtype].largest)
        return not self._strays(parts, finite=True).any() and all((abs(part) < huge).all() for part in parts)

    def _can_overflow(self) -> bool:
        """Whether the tail is so heavy that a right draw may be too large for its type."""
        huge = PRECISIONS[self._examiner.offer.dtype].largest ** 0.25
        return any((abs(part) > huge).any() for part in self._reference(DRAWS))

    def _strays(self, parts: list[Any], *, finite: bool) -> Any:
        """Unless draws must be `finite`, one that overflows has only been rounded to the edge."""
        good = [inside(domain, part, self._eps) for domain, part in zip(parts_of(self._support), parts, strict=True)]
        if finite:
            good += [np.isfinite(part).reshape(len(part), -1).all(axis=1) for part in parts]
        return ~np.all(good, axis=0)

    def _table(self, calls: list[list[Any]]) -> tuple[Any, list[str]]:
        """Angles may be given on any turn."""
        parts = [np.concatenate(pieces) for pieces in zip(*calls, strict=True)]
        for part, domain in zip(parts, parts_of(self._support), strict=True):
            if isinstance(domain, Circle):
                part %= math.tau
        table, names = coordinates(parts, self._support)
        return np.clip(table, -_LARGEST, _LARGEST), names

    def _seed(self) -> int:
        return int(self._seeds.random() * (2**31 - 1))  # every language's generator takes this

    def _failed(self, verdict: Any, message: str) -> Outcome:
        return replace(self._outcome, judgement=Judgement(verdict), message=message)
