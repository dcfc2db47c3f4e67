"""An operation's sweep: its cases, each with a first answer that settles nearly every right result."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from conjcheck.cases.case import Case, Kind, Plain, flat
from conjcheck.cases.live import live_case
from conjcheck.cases.plain import fits_single
from conjcheck.cases.ranges import LARGEST
from conjcheck.cases.sweep.choosing import with_own_inputs
from conjcheck.cases.sweep.first_look import first_look
from conjcheck.cases.sweep.rounds import Scenes, scenes_of
from conjcheck.cases.sweep.scenes import Scene
from conjcheck.cases.sweep.scope import BENIGN, Demand, reach_of
from conjcheck.cases.sweep.strata import ROUND
from conjcheck.cases.variants import sizes_of
from conjref.arithmetic import RationalBalls, fn, working
from conjref.caching import cached_property
from conjref.errors import InputError, NotCertified
from conjref.inputs.records import READING_BITS

# What one slow case counts for, in cases. It follows from the work and never from the clock, so a sweep repeats.
_SAMPLER_COST = 4
_COMPARISON_COST = 8
_SLOPES_PER_CASE = 12
_QUADRATURE_COSTS = (8, 16, 128)  # by the axes of the normaliser's integral; 0 is any other sum or quadrature
_ROWS_PER_CASE = 4  # that are tried, since some strata hold no case
_MOST_ENTRIES = 15_000  # of a result
_MOST_BUDGETS = 600  # entries: nudging each input for more would take many seconds


def is_too_large_for_a_budget(case: Case) -> bool:
    """Its first look can still pass a result, and can fail one that is grossly wrong."""
    return len(flat(case.expected)) > _MOST_BUDGETS


class Sweep:
    """Up to `size` cases, in batches. They depend on the seed, the operation and the demand, and on nothing else.

    With `benign`, they are generic and moderate, as benign fixtures are. They are numbered from `first`.
    """

    def __init__(self, demand: Demand, size: int, seed: int | str, *, benign: bool = False, first: int = 1) -> None:
        self._demand, self._size, self._seed, self._first = demand, size, seed, first
        self._op = op = demand.accepts.op
        self._kind: Kind = "benign" if benign else "stress"
        self._reach = BENIGN if benign else reach_of(op)
        if op.quantity and op.quantity.longest_case and not benign:
            self._reach = replace(self._reach, length=(1, op.quantity.longest_case))
        self.thinned = False  # whether it has fewer cases than were asked for

    def batches(self, longest: int = ROUND) -> Iterator[list[Case]]:
        left, rows, made = self._size, self._size * _ROWS_PER_CASE, count(self._first)
        for number in range(math.ceil(rows / ROUND)):
            scenes, batch = self._scenes(number), []
            for row in range(min(ROUND, rows - number * ROUND)):
                if left <= 0:
                    break
                quadratures = fn.quadratures
                case = self._case(scenes, row)
                cost = self._cost(is_estimated=fn.quadratures > quadratures) * self._cost_of_size(case)
                self.thinned |= cost > 1
                left -= cost if case or cost > 1 else 0
                if case:
                    case.id = f"sweep-{next(made):03}"
                    batch.append(case)
                if len(batch) == longest:
                    yield batch
                    batch = []
            yield batch
            if left <= 0:
                return
        self.thinned |= left > 0

    def unanswered(self) -> Iterator[Plain]:
        """The inputs of the first rows, for a caller that needs no answer."""
        scenes = self._scenes(0)
        for row in range(min(self._size, ROUND)):
            try:
                with working(READING_BITS, RationalBalls):
                    drawn = with_own_inputs(self._demand, self._reach, scene) if (scene := scenes.at(row)) else None
            except (InputError, NotCertified):
                continue
            if drawn:
                yield drawn[0]

    def _cost(self, *, is_estimated: bool) -> int:
        if self._kind == "benign":
            return 1
        if self._op.is_random:
            return _SAMPLER_COST
        if self._op.compares and is_estimated:
            return _COMPARISON_COST
        return _QUADRATURE_COSTS[min(self._op.quadrature_axes, 2)] if is_estimated or self._op.quadrature_axes else 1

    def _cost_of_size(self, case: Case | None) -> int:
        """A gradient runs its formula again for each entry."""
        if not (case and self._op.quantity) or self._kind == "benign":
            return 1
        cost = (self._op.quantity.gradient_of or self._op.quantity).cost
        slopes = len(flat(case.expected)) if self._op.gradient_of else 0
        runs = 1 + (slopes if cost else slopes // _SLOPES_PER_CASE)  # a slow formula's runs each count
        return runs * (cost(sizes_of(self._op, case.inputs)) if cost else 1)

    def _is_too_large(self, scene: Scene) -> bool:
        """A cumulant has as many entries as the statistics do, to the power of its order."""
        if self._kind == "benign" or not (self._op.quantity and self._op.quantity.natural):
            return False
        return len(flat(scene.plain.get("params") or scene.plain["prior"])) ** self._order > _MOST_ENTRIES

    @cached_property
    def _order(self) -> int:
        small = Sweep(self._demand, 1, "order", benign=True).batches()
        return max((np.ndim(case.expected) for batch in small for case in batch), default=0)

    def _scenes(self, number: int) -> Scenes:
        with working(READING_BITS, RationalBalls):
            return scenes_of(self._demand, self._reach, f"{self._seed} {self._op.subject.id} {number}")

    def _case(self, scenes: Scenes, row: int) -> Case | None:
        op, dtype = self._op, self._demand.dtype
        try:
            with working(READING_BITS, RationalBalls):
                if not (scene := scenes.at(row)):
                    return None
                if self._is_too_large(scene):
                    self.thinned = True
                    return None
                if op.is_structured:
                    return self._structured_case(scene)
                given, inputs = with_own_inputs(self._demand, self._reach, scene)
            if dtype == "float32" and not fits_single(op, given):
                return None
            case = None if op.is_random or self._kind == "benign" else first_look(op, scene, given, inputs, dtype)
            if not case and (case := live_case(op, given, self._kind)) and is_too_large_for_a_budget(case):
                self.thinned = True
                return None
        except (InputError, NotCertified):
            return None
        return case if case and case.suits(dtype) and self._is_ordinary(case) else None

    def _is_ordinary(self, case: Case) -> bool:
        """Where the answer is a point, such as a quantile, only that shows whether the point is a moderate one."""
        is_point = self._op.quantity and self._op.quantity.location
        is_far = is_point and any(LARGEST < abs(x) < math.inf for x in flat(case.expected))
        return not is_far and case.leeway not in ("outside", "edge", "degenerate")

    def _structured_case(self, scene: Scene) -> Case | None:
        """A singular covariance is an everyday input here, although a refusal of it is fair."""
        given = self._demand.accepts.fitted(self._op.inputs_among(scene.plain))
        case = live_case(self._op, given, self._kind) if given else None
        return case if case and case.suits(self._demand.dtype) else None
