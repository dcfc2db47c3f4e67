"""The budget of a gradient, which follows from that of the value that is differentiated.

Rounding adds to the value a small function of the inputs, and differentiating the code differentiates that too. It
varies as the formula's terms do. So the gradient may err by the value's budget over the distance in which they change.
"""

import math
from typing import NamedTuple

import numpy as np

from conjcheck.cases.budgets.allowances import MARGIN, OVERFLOW_HEADROOM
from conjcheck.cases.budgets.analysis import Analysis
from conjcheck.cases.budgets.slopes import Floats
from conjcheck.cases.case import PRECISIONS, Budget, DType
from conjref.arithmetic import RationalBalls, fn, lift, numbers_in, to_float, working
from conjref.caching import cached_property

_BITS = 64


class _Shape(NamedTuple):
    """Of the value, along each variable."""

    bends: Floats  # the root of the second derivative's size
    reaches: Floats  # the distance to an end of its domain
    sizes: Floats  # of the variable itself


class GradientAnalysis(Analysis):
    def of_value(self) -> Analysis:
        """The analysis of the operation that is differentiated, at the same inputs."""
        raise NotImplementedError

    @cached_property
    def _value(self) -> Analysis:
        return self.of_value()

    @cached_property
    def _shape(self) -> _Shape:
        quantity = self._value.op.quantity
        assert quantity
        with working(_BITS, RationalBalls):
            inputs = lift(self.inputs)
            subject = inputs.distribution() if self.op.family else inputs
            slopes = numbers_in(
                quantity.slopes(subject, *(inputs.own[name] for name in quantity.inputs), all_names=True)
            )
            rows = [(fn.sqrt(fn.middle(slope.bend)), slope.reach, slope.size) for slope in slopes]
            return _Shape(*np.array([list(map(to_float, row)) for row in rows]).T)

    def budget(self, dtype: DType, benign: bool, angles: Floats) -> Budget | None:
        eps, tiny, largest = PRECISIONS[dtype]
        of_value = self._value.budget(dtype, False, np.zeros(1))
        if of_value is None or (self.size > largest / OVERFLOW_HEADROOM).any():
            return None
        bends, reaches, sizes = self._shape
        with np.errstate(all="ignore"):
            scale = max(self._value.scale, tiny)
            rates = 1 / reaches + self.size / scale + bends / math.sqrt(scale)
            # A mixed derivative is taken to be no larger than the two plain ones allow.
            mixed = bends * math.fsum(np.nan_to_num(bends * sizes, posinf=0.0))
            moves = 0.0 if self._value.pinned or self._value.is_whole else self._value.moves()[0]
            cond = self.size + mixed + moves * rates
            if benign:
                error = math.sqrt(eps) * (cond + of_value.cond * rates)
            else:
                error = MARGIN * eps * cond + (of_value.error + tiny) * rates
                if not self._value.is_whole and of_value.error > scale:  # a logarithm on the way may be that of 0
                    error = error + math.inf
        return Budget(*(self._shaped(np.nan_to_num(part, nan=math.inf, posinf=math.inf)) for part in (cond, error)))
