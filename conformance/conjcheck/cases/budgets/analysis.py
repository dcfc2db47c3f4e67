"""How far a result may be from the exact value: 16 (eps cond + R), where R is the careful formula's own rounding."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb

from conjcheck.cases.budgets import textbook
from conjcheck.cases.budgets.conditioning import Stage, given_nudges, total
from conjcheck.cases.budgets.rounding import Rounded, error_of, rounding
from conjcheck.cases.budgets.slopes import Floats, Nudge, TooSensitive, nudged, slopes
from conjcheck.cases.case import MARGIN, PRECISIONS, Budget, DType, Tree, flat, shaped_like
from conjref.arithmetic import RationalBalls, Value, certify, exact, lift, numbers_in, to_float, working
from conjref.errors import InputError, NotCertified
from conjref.evaluation import compute
from conjref.inputs.reading import READING_BITS, Inputs
from conjref.operations import Operation

# A special function or a solver is allowed this many roundings, which with the margin is about 1e-12 in float64.
_ITERATIONS = 256
_LONGEST_SUM = 10**6
_DEAR_DIGITS = 20


def is_dear(op: Operation) -> bool:
    """Whether each value takes a quadrature over several axes: seconds, and so too long to nudge."""
    return op.quadrature_axes > 1


def digits_for(op: Operation, digits: int) -> int:
    return min(digits, _DEAR_DIGITS) if is_dear(op) else digits


class Analysis:
    """The conditioning and the rounding of one operation at exact inputs, each worked out when first needed.

    At an edge of the support and beyond it the value jumps, so there it is `pinned`: the inputs are not nudged.
    """

    def __init__(
        self, op: Operation, inputs: Inputs, plain: dict[str, Any], value: Value, stage: Stage | None, pinned: bool
    ) -> None:
        self.op, self.inputs, self.plain, self.value, self.pinned = op, inputs, plain, value, pinned
        self.name = op.quantity.name if op.quantity else ""
        self.expected = value.floats()
        self.size = np.abs(np.nan_to_num(np.array(flat(self.expected)), nan=0.0, posinf=0.0, neginf=0.0))
        self.stage = stage  # None unless a quantity of a distribution is asked

    def budget(self, dtype: DType, benign: bool, angles: Floats) -> Budget | None:
        """None if the type cannot hold the value, or if its rounding can change a whole-number answer."""
        eps, _, largest = PRECISIONS[dtype]
        unit = MARGIN * eps
        if (self.size > largest / 16).any():
            return None
        with np.errstate(all="ignore"):
            try:
                cond = self.cond + angles
                if np.isnan(cond).any():
                    return None
                if self._counts:
                    error = unit * self.size if self._is_firm(unit) else None
                else:
                    error = math.sqrt(eps) * cond if benign else unit * cond + self.rounding(unit)
            except TooSensitive:
                return None
        return None if error is None else Budget(self._shaped(cond), self._shaped(error))

    def _shaped(self, entries: Floats) -> Tree:
        """Rounded up to two digits, which is all that they mean."""
        return shaped_like(self.expected, [float(f"{x * 1.05:.1e}") if x < 1e300 else math.inf for x in entries])

    @cached_property
    def _own(self) -> Inputs:
        return {name: self.inputs[name] for name in self.op.own_inputs}

    @cached_property
    def _counts(self) -> bool:
        """Whether the answer is a point of a discrete support."""
        if not self.stage or self.name not in ("mode", "quantile"):
            return False
        with working(READING_BITS, RationalBalls):
            return self.stage.member().support().discrete

    @cached_property
    def cond(self) -> Floats:
        if self.pinned or self._counts:
            moves = self.size * 0
        elif is_dear(self.op):
            moves = (self.size + self._logarithmic) * 16 * self._input_sizes
        elif self.name == "quantile":
            moves = self._cdf.cond / self._density if self._cdf else self.size * math.nan
        elif self.stage:
            by_parameters, by_own = self._slopes
            routes = [*self.stage.routes, *([self.stage.eta_route] if self._is_natural else [])]
            moves = np.max([total(_chained(route, by_parameters)) for route in routes], axis=0) + total(by_own)
        else:
            moves = total(self._direct_slopes)
        return _spread(self.expected, self.size + moves + self._logarithmic)

    @property
    def _logarithmic(self) -> bool:
        return bool(self.op.quantity and self.op.quantity.logarithmic)

    @property
    def _is_natural(self) -> bool:
        return bool(self.op.quantity and self.op.quantity.natural and not self.op.of_pair)

    @cached_property
    def _slopes(self) -> tuple[Floats, Floats]:
        assert self.stage
        nudges = given_nudges(self.inputs, self.plain, self.op.own_inputs)
        return self.stage.slopes(self.stage.operation(self.name), self._own, nudges)

    @cached_property
    def _direct_nudges(self) -> list[Nudge]:
        return given_nudges(self.inputs, self.plain, tuple(self.inputs))

    @cached_property
    def _direct_slopes(self) -> Floats:
        return slopes(
            lambda given: compute(self.op, given, all_names=True), lambda: lift(self.inputs), self._direct_nudges
        )

    def rounding(self, unit: float) -> Floats:
        """R, for operations that each err by `unit`."""
        if self.name in ("cdf", "sf"):
            return self._of_tail(unit)
        if self.name == "quantile":
            return self._of_quantile(unit)
        # The reference knows a divergence from itself to be 0 without running the formula, whose terms must cancel.
        if (self.value.status == "converged" and self.name) or (self.name == "kl" and self.pinned):
            return self._of_quadrature(unit)
        if self.name == "from_mean_stats":
            return self._of_matching(unit)
        errors = self._errors(unit, lambda: self._textbook(unit))
        if self._is_natural:
            again = lambda: compute(self.op, {"params": textbook.through_eta(self.inputs["params"])})  # noqa: E731
            errors = np.maximum(errors, self._errors(unit, again))
        return errors

    def _textbook(self, unit: float) -> Any:
        if self.stage:
            given = {"params": self._received(unit), **textbook.as_received(self._own)}
            return compute(self.stage.operation(self.name), given, all_names=True)
        given = textbook.as_received(self.inputs)
        if self.op.quantity is None:
            return textbook.stage_of(self.op, given).values(all_names=True)
        return textbook.of_model(self.op, given) if self.op.of_pair else compute(self.op, given, all_names=True)

    def _received(self, unit: float) -> Any:
        assert self.stage
        if unit not in self.stage.received:
            self.stage.received[unit] = textbook.stage_of(self.op, textbook.as_received(self.inputs))
        return self.stage.received[unit]

    def _errors(self, unit: float, run: Callable[[], Any]) -> Floats:
        """Infinite where the formula breaks down. An entry that comes from an iteration is allowed its share."""
        with rounding(unit):
            try:
                return np.array([_error(x, unit) for x in numbers_in(run())])
            except (InputError, NotCertified, ZeroDivisionError):
                return np.array([math.inf])

    def _inherited(self, unit: float) -> Floats:
        """The error that comes of the errors in the distribution's parameters."""
        assert self.stage
        errors = self._errors(unit, lambda: self._received(unit))
        if not np.isfinite(errors).all():
            return self.size + math.inf
        return total(self.stage.relative(errors)[:, None] * self._slopes[0])

    def _of_density(self, unit: float) -> float:
        assert self.stage
        density, x = self.stage.operation("logpdf"), self.inputs["x"]
        return self._errors(unit, lambda: compute(density, {"params": self._received(unit), "x": lift(x)}))[0]

    def _of_tail(self, unit: float) -> Floats:
        """A tail is the density times a series, or a sum of masses. For a quantile, only the smaller tail will do."""
        assert self.stage
        if self.pinned:
            return self.size * 0
        if self.op.family and self.op.family.quadrature_axes:
            return self._of_quadrature(unit)
        with working(READING_BITS, RationalBalls):
            support: Any = self.stage.member().support()
            tail = self.size[0]
            if "q" in self.plain and not support.discrete:
                tail = min(tail, abs(to_float(1 - self.value.balls)))
        roundings = _ITERATIONS + (min(abs(self.plain["x"]), _LONGEST_SUM) / 8 if support.discrete else 0)
        relative = float(arb(self._of_density(unit) + roundings * unit).expm1())
        upper = self.name == "sf" or self.plain.get("q", 0) > 0.5
        errors = self._inherited(unit) + (min(4 * tail, 1.0) * relative if relative < math.inf else relative)
        if not support.discrete and (high := getattr(support, "high", None)) is not None and upper:
            # The upper tail is the lower tail of the mirrored distribution, at a point that has been rounded.
            errors = errors + total(self._slopes[1]) * unit * abs(to_float(high) / (self.plain["x"] or 1))
        return errors

    def _of_quadrature(self, unit: float) -> Floats:
        """A library's own quadrature stops at about half the digits, and its integrand's exponent is rounded."""
        inherited = self._inherited(unit) if self.stage and not (is_dear(self.op) or self.pinned) else 0.0
        exponent = min(64 * self._input_sizes * unit, 1e100)
        return self.cond * math.sqrt(unit / MARGIN) + (self.size + self._logarithmic) * exponent + inherited

    @property
    def _input_sizes(self) -> float:
        """A measure of the terms of a log density, each of which is about as large as some input."""
        return 1 + math.fsum(min(abs(x), 1e100) for x in flat(self.plain))

    def _of_matching(self, unit: float) -> Floats:
        """A solver finds the parameters at which the rounded mean statistics meet the given ones."""
        first = {p.name: self.value.balls[p.name] for p in self.op.subject.parameters.values()}
        errors = self._errors(unit, lambda: lift(self.op.subject(**first)).mean_stats())
        if not np.isfinite(errors).all():
            return self.size + math.inf
        shares = [
            errors[i := min(nudge.signs)] / abs(self.plain["mean_stats"][i]) if nudge.name == "mean_stats" else 0.0
            for nudge in self._direct_nudges
        ]
        return total(np.array(shares)[:, None] * self._direct_slopes) + _ITERATIONS * unit * self.size

    def _at_quantile(self, quantity: str) -> tuple[Inputs, Value]:
        assert self.stage
        stage, own = self.stage, {"x": exact(self.expected)}
        return own, certify(lambda: compute(stage.operation(quantity), {"params": stage.member(), **own}), 20)

    @cached_property
    def _density(self) -> float:
        return float(self._at_quantile("pdf")[1])

    @cached_property
    def _cdf(self) -> "Analysis | None":
        """The cdf at the quantile, whose errors the quantile inherits. None where floats cannot resolve that point."""
        if not (self._counts or self.size[0] > 1e-290) or not 1e-305 < self._density < 1e305:
            return None
        own, value = self._at_quantile("cdf")
        op = Operation(self.op.subject, self.op.stage, self.stage.operation("cdf").quantity)  # type: ignore[union-attr]
        inputs = {name: x for name, x in self.inputs.items() if name != "q"} | own
        x = int(self.expected) if self._counts else self.expected
        return Analysis(op, inputs, self.plain | {"x": x}, value, self.stage, pinned=False)

    def _of_quantile(self, unit: float) -> Floats:
        if self.pinned:
            return self._errors(unit, lambda: self._textbook(unit)) * np.ones(1)
        assert self._cdf
        error, q = self._cdf.rounding(unit), self.plain["q"]
        if not error[0] < min(q, 1 - q) / 2:  # past this the cdf is far from straight
            return self.size + math.inf
        # Far from 1, a solver that works on log x rounds that.
        return error / self._density + unit * self.size * (_ITERATIONS + abs(math.frexp(self.size[0])[1]))

    def _is_firm(self, unit: float) -> bool:
        """Whether rounding leaves a whole-number answer as it is."""
        assert self.stage
        if self.name == "quantile":
            if not self._cdf or self.size[0] * unit > 1:
                return False
            above = self._cdf.size[0] - self.plain["q"]
            return bool(min(above, self._density - above) > (unit * self._cdf.cond + self._cdf.rounding(unit))[0])
        errors = self._errors(unit, lambda: self._received(unit))
        if not np.isfinite(errors).all():
            return False
        steps = np.abs(self.stage.relative(errors)) + unit
        return all(
            self._mode_stays(nudge, sign * step)
            for nudge, step in zip(self.stage.nudges, steps, strict=True)
            for sign in (1, -1)
        )

    def _mode_stays(self, nudge: Nudge, step: float) -> bool:
        assert self.stage
        with working(READING_BITS, RationalBalls):
            moved = nudged(self.stage.member(), nudge, exact(step))
            try:
                if not moved.dims():
                    moved.validate()
            except InputError:
                return True  # a step out of the domain, as from a probability of 1, shows nothing
            try:
                return list(map(to_float, numbers_in(moved.mode()))) == flat(self.expected)
            except (InputError, NotCertified, ZeroDivisionError):
                return False


def _error(x: Any, unit: float) -> float:
    if type(x) is Rounded:
        bound = float(abs(error_of(x)).upper())
        return bound if bound < math.inf else math.inf
    return _ITERATIONS * unit * abs(to_float(x)) if isinstance(x, arb) else 0.0


def _chained(outer: Floats, inner: Floats) -> Floats:
    """A matrix product whose sums do not depend on the platform's linear algebra."""
    product = np.zeros((len(outer), inner.shape[1]))
    for column, row in zip(outer.T, inner, strict=True):
        product += np.outer(column, row)
    return product


def _spread(tree: Tree, cond: Floats) -> Floats:
    """Entries of one array are computed together, so a small one is not known better than its neighbours allow.

    In a square matrix that is the diagonal's size; elsewhere only an entry that no input moves takes the largest's.
    """
    parts = list(tree.values()) if isinstance(tree, dict) else tree
    if not isinstance(parts, list):
        return cond
    lengths = [len(flat(part)) for part in parts]
    if isinstance(tree, dict) or len(set(lengths)) > 1:
        pieces = np.split(cond, np.cumsum(lengths)[:-1])
        return np.concatenate([_spread(part, piece) for part, piece in zip(parts, pieces, strict=True)])
    if len(tree) == lengths[0] > 1 and not isinstance(tree[0][0], list):
        roots = np.sqrt(np.abs(np.nan_to_num(np.diagonal(np.array(tree)), posinf=0.0, neginf=0.0)))
        cond = np.maximum(cond, np.outer(roots, roots).ravel())
    return np.where(cond > 0, cond, cond.max())
