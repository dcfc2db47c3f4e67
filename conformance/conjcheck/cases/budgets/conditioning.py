"""The condition number of an operation at given inputs: |f| + the sum over inputs of |x df/dx|, entry by entry."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from conjcheck.cases.budgets.slopes import Floats, Nudge, nudges_of, slopes
from conjcheck.cases.case import flat
from conjref.arithmetic import Extended, RationalBalls, fn, lift, numbers_in, to_float, working
from conjref.caching import cached_property
from conjref.domains import is_discrete
from conjref.evaluation import compute
from conjref.inputs.records import READING_BITS, FamilyInputs, Inputs
from conjref.model import Family
from conjref.operations import Operation, sibling


def given_nudges(
    inputs: Inputs, plain: dict[str, Any], names: tuple[str, ...], *, separately: bool = False
) -> list[Nudge]:
    """Whatever a case holds as an int is exact in any arithmetic."""
    found, read = [], inputs.by_name()
    beside_data = [value for name, value in plain.items() if name not in read]  # its weights and covariates
    for name in names:
        sources = [plain[name], *(beside_data if name == "data" else [])]
        found += nudges_of(name, read[name], {x for x in flat(sources) if type(x) is int}, separately=separately)
    return found


class Stage:
    """The distribution that operations ask about, and how its parameters follow from the inputs.

    The operations of one stage share it, so that the data is nudged once for all of them.
    """

    def __init__(self, op: Operation, inputs: Inputs, plain: dict[str, Any]) -> None:
        self._op, self._plain = op, plain
        self._inputs = inputs.with_own({})
        self._members: dict[tuple[type, int], Family] = {}
        self.received: dict[float, Family | None] = {}  # as floating point holds it, by the unit of rounding

    def member(self) -> Family:
        """In the running arithmetic."""
        key = (type(fn), fn.bits)
        if key not in self._members:
            self._members[key] = lift(self._inputs).distribution(self._op.stage)
        return self._members[key]

    def operation(self, quantity: str) -> Operation:
        """The family's own operation for a quantity."""
        return sibling(self._op.family, quantity)

    @cached_property
    def nudges(self) -> list[Nudge]:
        with working(READING_BITS, RationalBalls):
            member = self.member()
            whole = [value for name, value in member.given.items() if is_discrete(member.domain_of(name))]
            return nudges_of("params", member, set(map(to_float, numbers_in(whole))), separately=True)

    @cached_property
    def _sizes(self) -> Floats:
        with working(READING_BITS, RationalBalls):
            numbers = numbers_in(self.member())
        return np.array([to_float(numbers[min(nudge.signs)]) for nudge in self.nudges])

    def relative(self, changes: Floats) -> Floats:
        """Changes in the parameters, in the last axis, as shares of those that are nudged."""
        return changes[..., [min(nudge.signs) for nudge in self.nudges]] / self._sizes

    @cached_property
    def routes(self) -> list[Floats]:
        """For each way that the parameters reach an implementation, their relative slopes in its inputs."""
        if not self._op.of_pair:
            return [np.eye(len(self.nudges))]
        nudges = given_nudges(self._inputs, self._plain, self._inputs.shared)
        update = self.relative(
            slopes(lambda given: given.distribution(self._op.stage), lambda: lift(self._inputs), nudges)
        )
        # A posterior is held as floats, so no quantity of it can be more accurate than those allow.
        return [update, np.eye(len(self.nudges))] if self._op.stage == "posterior" else [update]

    @cached_property
    def eta_route(self) -> Floats:
        member: Any = self._inputs.distribution()

        def recovered(given: Inputs) -> list[Any]:
            other = type(member).from_eta(given.own["eta"], **member.fixed())
            return [getattr(other, name) for name in member.given]

        with working(READING_BITS, RationalBalls):
            eta = member.eta()
            if any(isinstance(x, Extended) for x in eta):
                return np.zeros((0, len(self.nudges)))
            nudges = nudges_of("eta", eta, separately=True)
        return self.relative(slopes(recovered, lambda: Inputs(own={"eta": member.eta()}), nudges))

    def slopes(self, op: Operation, own: Mapping[str, Any], own_nudges: list[Nudge]) -> tuple[Floats, Floats]:
        """Those of a family's operation: in the parameters, and in its own inputs."""
        found = slopes(
            lambda given: compute(op, given, all_names=True),
            lambda: FamilyInputs(self.member(), own=lift(dict(own))),
            [*self.nudges, *own_nudges],
        )
        return found[: len(self.nudges)], found[len(self.nudges) :]


def total(rows: Floats) -> Floats:
    return np.array([math.fsum(column) for column in np.abs(rows).T])
