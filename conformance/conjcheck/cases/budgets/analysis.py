"""How far a result may be from the exact value: 16 (eps cond + R), where R is the careful formula's own rounding."""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from flint import arb

from conjcheck.cases.budgets import textbook
from conjcheck.cases.budgets.allowances import (
    ITERATION_ROUNDINGS,
    LARGEST_LOGARITHM,
    MARGIN,
    OVERFLOW_HEADROOM,
    SLOPE_WITHOUT_NUDGING,
)
from conjcheck.cases.budgets.conditioning import Stage, given_nudges, total
from conjcheck.cases.budgets.gain_form import loss_of
from conjcheck.cases.budgets.rounding import Rounded, error_of, rounding
from conjcheck.cases.budgets.slopes import Floats, Nudge, TooSensitive, slopes
from conjcheck.cases.case import PRECISIONS, Budget, DType, Tree, flat, shaped_like
from conjcheck.cases.plain import plain_value
from conjref.arithmetic import RationalBalls, Value, certify, lift, numbers_in, to_float, working
from conjref.caching import cached_property
from conjref.domains import Domain
from conjref.errors import InputError, NotCertified, NotTraceable
from conjref.evaluation import compute
from conjref.inputs.records import READING_BITS, FamilyInputs, Inputs, PairInputs
from conjref.operations import Operation

A = TypeVar("A", bound="Analysis")

_EXPENSIVE_DIGITS = 20
_ROUND_UP = 1.05  # so that the nearest number of two digits is no smaller than the budget
_UNBOUNDED = 1e300  # a budget past this is stored as infinite
_LARGEST_TERM = 1e100  # a cap that keeps products of sizes finite


def is_expensive(op: Operation) -> bool:
    """Whether each value takes a quadrature over several axes: seconds, and so too long to nudge."""
    return op.quadrature_axes > 1


def digits_for(op: Operation, digits: int) -> int:
    return min(digits, _EXPENSIVE_DIGITS) if is_expensive(op) or op.compares else digits


class Analysis:
    """The conditioning and the rounding of one operation at exact inputs, each worked out when first needed.

    This is the rule for what careful code computes as the reference's formula does. The other rules are subclasses.
    At an edge of the support and beyond it the value jumps, so there it is `pinned`: the inputs are not nudged.
    """

    def __init__(
        self, op: Operation, inputs: Inputs, plain: dict[str, Any], value: Value, stage: Stage | None, pinned: bool
    ) -> None:
        self.op, self.inputs, self.plain, self.value, self.pinned = op, inputs, plain, value, pinned
        self.expected = value.floats()
        self.size = np.abs(np.nan_to_num(np.array(flat(self.expected)), nan=0.0, posinf=0.0, neginf=0.0))
        self.stage = stage  # None unless a quantity of a distribution is asked

    def budget(self, dtype: DType, benign: bool, angles: Floats) -> Budget | None:
        """None if the type cannot hold the value, or if its rounding can change a whole-number answer."""
        eps, _, largest = PRECISIONS[dtype]
        unit = MARGIN * eps
        if (self.size > largest / OVERFLOW_HEADROOM).any():
            return None
        with np.errstate(all="ignore"):
            try:
                cond = self.cond + angles
                if np.isnan(cond).any():
                    return None
                if self.is_whole:
                    error = unit * self.size if self.is_firm(unit) else None
                elif benign:
                    error = np.maximum(math.sqrt(eps) * cond, self.least_error(unit))
                else:
                    error = unit * cond * (1 + self._gain_loss) + self.rounding(unit)
                    error = np.maximum(error, self.least_error(unit))
            except TooSensitive:
                return None
        return None if error is None else Budget(self._shaped(cond), self._shaped(error))

    @property
    def scale(self) -> float:
        """Of a result that is one number: by how much it can change before the terms of its formula do so greatly."""
        return 1.0 if self._logarithmic else self.size[0]

    def least_error(self, unit: float) -> float | Floats:
        """What is allowed however small the value is."""
        return 0.0

    @cached_property
    def _gain_loss(self) -> float:
        return loss_of(self.inputs)

    def _shaped(self, entries: Floats) -> Tree:
        """Rounded up to two digits, which is all that they mean."""
        rounded = [float(f"{x * _ROUND_UP:.1e}") if x < _UNBOUNDED else math.inf for x in entries]
        return shaped_like(self.expected, rounded)

    @property
    def is_whole(self) -> bool:
        """Whether the answer is a count, which must be exact."""
        return False

    def is_firm(self, unit: float) -> bool:
        """Whether rounding leaves a whole-number answer as it is."""
        raise NotImplementedError

    @cached_property
    def cond(self) -> Floats:
        if self.pinned or self.is_whole:
            moves = self.size * 0
        elif is_expensive(self.op):
            moves = (self.size + self._logarithmic) * SLOPE_WITHOUT_NUDGING * self._input_sizes
        else:
            moves = self.moves()
        return among_neighbours(self.expected, self.size + moves + self._logarithmic)

    def moves(self) -> Floats:
        """The sum over inputs of |x df/dx|."""
        if not self.stage:
            return total(self.direct_slopes)
        by_parameters, by_own = self.staged_slopes
        routes = [*self.stage.routes, *([self.stage.eta_route] if self._is_natural else [])]
        return np.max([total(_chained(route, by_parameters)) for route in routes], axis=0) + total(by_own)

    @property
    def _logarithmic(self) -> bool:
        return bool(self.op.quantity and self.op.quantity.logarithmic)

    @property
    def _is_natural(self) -> bool:
        return bool(self.op.quantity and self.op.quantity.natural and not self.op.of_pair)

    @cached_property
    def staged_slopes(self) -> tuple[Floats, Floats]:
        """In the distribution's parameters, and in the quantity's own inputs."""
        assert self.stage
        nudges = given_nudges(self.inputs, self.plain, self.op.own_inputs)
        return self.stage.slopes(self.on_family, self.inputs.own, nudges)

    @cached_property
    def direct_nudges(self) -> list[Nudge]:
        return given_nudges(self.inputs, self.plain, tuple(self.inputs.by_name()))

    @cached_property
    def direct_slopes(self) -> Floats:
        return slopes(
            lambda given: compute(self.op, given, all_names=True), lambda: lift(self.inputs), self.direct_nudges
        )

    @property
    def on_family(self) -> Operation:
        assert self.stage and self.op.quantity
        return self.stage.operation(self.op.quantity.name)

    def of_sibling(self, kind: type[A], quantity: str, own: dict[str, Any], value: Value | None = None) -> A:
        """The analysis of another quantity of the same distribution, at exact own inputs."""
        assert self.stage
        stage, asked = self.stage, self.stage.operation(quantity)
        value = value or certify(lambda: compute(asked, FamilyInputs(stage.member(), own=own)), _EXPENSIVE_DIGITS)
        plain = {name: x for name, x in self.plain.items() if name not in self.op.own_inputs}
        plain |= {name: plain_value(x, self._domain_of(asked, name)) for name, x in own.items()}
        op = Operation(self.op.subject, self.op.stage, asked.quantity)
        return kind(op, self.inputs.with_own(own), plain, value, stage, pinned=False)

    def _domain_of(self, op: Operation, own: str) -> Domain | None:
        assert self.stage and op.quantity
        with working(READING_BITS, RationalBalls):
            return op.quantity.inputs[own].domain_in(FamilyInputs(self.stage.member()), None)

    def rounding(self, unit: float) -> Floats:
        """R, for operations that each err by `unit`."""
        if self.value.status == "converged" and self.op.quantity:
            return self.of_quadrature(unit)
        try:
            return self.of_formula(unit)
        except NotTraceable:
            return self.of_quadrature(unit)

    def of_formula(self, unit: float) -> Floats:
        errors = self.errors(unit, lambda: self.textbook(unit))
        if self._is_natural:
            by_eta = self.errors(unit, lambda: compute(self.op, textbook.through_eta(self.inputs.distribution())))
            errors = np.maximum(errors, by_eta)
        return errors

    def of_quadrature(self, unit: float) -> Floats:
        """A library's own quadrature stops at about half the digits, and its integrand's exponent is rounded."""
        inherited = self.inherited(unit) if self.stage and not (is_expensive(self.op) or self.pinned) else 0.0
        exponent = min(LARGEST_LOGARITHM * self._input_sizes * unit, _LARGEST_TERM)
        return self.cond * math.sqrt(unit / MARGIN) + (self.size + self._logarithmic) * exponent + inherited

    @property
    def _input_sizes(self) -> float:
        """A measure of the terms of a log density, each of which is about as large as some input."""
        return 1 + math.fsum(min(abs(x), _LARGEST_TERM) for x in flat(self.plain) if math.isfinite(x))

    def textbook(self, unit: float) -> Any:
        """The careful formula, on the arithmetic that tracks rounding."""
        if self.stage:
            own = {name: textbook.received(value) for name, value in self.inputs.own.items()}
            return compute(self.on_family, FamilyInputs(self.received(unit), own=own), all_names=True)
        given = textbook.as_received(self.inputs)
        if self.op.quantity is None:
            return textbook.stage_of(self.op, given).values(all_names=True)
        if isinstance(given, PairInputs):
            return textbook.of_model(self.op, given)
        return compute(self.op, given, all_names=True)

    def received(self, unit: float) -> Any:
        assert self.stage
        if unit not in self.stage.received:
            self.stage.received[unit] = textbook.stage_of(self.op, textbook.as_received(self.inputs))
        return self.stage.received[unit]

    def errors(self, unit: float, run: Callable[[], Any]) -> Floats:
        """Infinite where the formula breaks down. An entry that comes from an iteration is allowed its share."""
        with rounding(unit):
            try:
                return np.array([_error(x, unit) for x in numbers_in(run())])
            except (InputError, NotCertified, ZeroDivisionError):
                return np.array([math.inf])

    def inherited(self, unit: float) -> Floats:
        """The error that comes of the errors in the distribution's parameters."""
        assert self.stage
        errors = self.errors(unit, lambda: self.received(unit))
        if not np.isfinite(errors).all():
            return self.size + math.inf
        return total(self.stage.relative(errors)[:, None] * self.staged_slopes[0])


def _error(x: Any, unit: float) -> float:
    if type(x) is Rounded:
        bound = float(abs(error_of(x)).upper())
        return bound if bound < math.inf else math.inf
    return ITERATION_ROUNDINGS * unit * abs(to_float(x)) if isinstance(x, arb) else 0.0


def _chained(outer: Floats, inner: Floats) -> Floats:
    """A matrix product whose sums do not depend on the platform's linear algebra."""
    product = np.zeros((len(outer), inner.shape[1]))
    for column, row in zip(outer.T, inner, strict=True):
        product += np.outer(column, row)
    return product


def among_neighbours(tree: Tree, cond: Floats) -> Floats:
    """Entries of one array are computed together, so a small one is not known better than its neighbours allow.

    In a square matrix that is the diagonal's size; elsewhere only an entry that no input moves takes the largest's.
    """
    parts = list(tree.values()) if isinstance(tree, dict) else tree
    if not isinstance(parts, list):
        return cond
    lengths = [len(flat(part)) if isinstance(part, list | dict) else 1 for part in parts]
    if isinstance(tree, dict) or len(set(lengths)) > 1:
        pieces = [cond[start:stop] for start, stop in pairwise([0, *accumulate(lengths)])]
        return np.concatenate([among_neighbours(part, piece) for part, piece in zip(parts, pieces, strict=True)])
    if len(tree) == lengths[0] > 1 and not isinstance(tree[0][0], list):
        roots = np.sqrt([abs(row[i]) if math.isfinite(row[i]) else 0.0 for i, row in enumerate(tree)])
        cond = np.maximum(cond, np.outer(roots, roots).ravel())
    return np.where(cond > 0, cond, cond.max())
