"""The reference's own draws for a case or a batch of them, and whether floating point is enough there."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from conjcheck.cases.case import Plain, Precision
from conjcheck.cases.variants import input_paths, value_at
from conjcheck.harness.adapter.return_values import reduced
from conjcheck.harness.sampling.draws import Draws, as_draws, outside_support, parts_of
from conjref.arithmetic import RationalBalls, map_numbers, to_float, working
from conjref.caching import cached_property
from conjref.domains import PositiveDefinite
from conjref.inputs.records import READING_BITS
from conjref.operations import Operation
from conjref.reading import read_inputs

_TRIAL_DRAWS = 3_000
_LEAST_EIGENVALUE = 0.75  # of a drawn matrix, as a share of its largest: this power of eps
_SINGULAR = 1 / 16  # the relative change in a matrix's least eigenvalue that rounding may make


class Reference:
    def __init__(self, op: Operation, inputs: Sequence[Plain], precision: Precision, seed: Callable[[], int]) -> None:
        self._inputs, self._precision, self._seed = inputs, precision, seed
        with working(READING_BITS, RationalBalls):
            self._members = [read_inputs(op, one).distribution(op.stage) for one in inputs]
            self.supports = [member.support() for member in self._members]

    def draws(self, size: int) -> Draws:
        parts = []
        for member, support in zip(self._members, self.supports, strict=True):
            assert member.sample
            with working(READING_BITS, RationalBalls):
                drawn = member.sample(np.random.default_rng(self._seed()), size)
            parts += as_draws(reduced(drawn), support, size)
        return parts

    @cached_property
    def _trial(self) -> Draws:
        return self.draws(_TRIAL_DRAWS)

    @cached_property
    def is_stable(self) -> bool:
        """Whether the reference's floating-point draws are far from overflow and from singular matrices.

        The margin is wide, since another fair method may square a draw or factor a matrix differently.
        """
        eps, huge = self._precision.eps, math.sqrt(self._precision.largest)
        domains = [part for support in self.supports for part in parts_of(support)]
        try:
            if any(not np.linalg.cond(m) * len(m) * eps < _SINGULAR for m in self._matrices()):
                return False
            if not all((abs(part) < huge).all() for part in self._trial):
                return False
            for domain, part in zip(domains, self._trial, strict=True):
                if isinstance(domain, PositiveDefinite):
                    values = np.linalg.eigvalsh(part)
                    if not (values[:, 0] > values[:, -1] * eps**_LEAST_EIGENVALUE).all():
                        return False
        except (ValueError, ArithmeticError):
            return False
        return not outside_support(self._trial, self.supports, eps, finite=True).any()

    @property
    def can_overflow(self) -> bool:
        """Whether the tail is so heavy that a right draw may be too large for its type."""
        return any((abs(part) > self._precision.largest**0.25).any() for part in self._trial)

    def _matrices(self) -> list[np.ndarray]:
        """The symmetric ones among the parameters, as given and as they are after an update."""
        with working(READING_BITS, RationalBalls):
            parameters = [x for member in self._members for x in map_numbers(to_float, member.values()).values()]
        parameters += [value_at(one, path) for one in self._inputs for path in input_paths(one) if len(path) == 2]
        return [m for m in (np.array(p, float) for p in parameters) if m.ndim == 2 and np.array_equal(m, m.T)]
