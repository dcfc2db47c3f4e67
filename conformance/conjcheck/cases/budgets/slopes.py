"""How a result moves when each input in turn changes by a tiny share of itself.

The differences are one-sided. A budget needs only two digits of each slope, an input may lie at the end of its domain,
and a central difference would take twice as many evaluations.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from conjref.arithmetic import Array, Balls, Extended, Number, RationalBalls, map_numbers, numbers_in, to_float, working
from conjref.errors import Imprecise, InputError, NotCertified
from conjref.inputs.records import Inputs
from conjref.model import Data
from conjref.numerics.drawing import Source

Floats = NDArray[np.float64]

_STEP = fmpq(1, 2**80)
_PRECISIONS = (128, 256, 512, 2048)
_LARGEST_EXACT = 3  # rows of a matrix
_STEPS_FROM_ZERO = 1024  # within which a nudged number still counts as zero
_SURE = 100  # times as large as the doubt in its slopes, a condition number must be
_NEGLIGIBLE = 2.0**-60  # of the largest entry's condition number
_MAX_NUDGES = 16  # of one input


class TooSensitive(NotCertified):
    """Even a nudge far below any float's rounding leaves the result without digits."""


class Nudge(NamedTuple):
    """Numbers of one input that move together: each by its position, with its direction."""

    name: str
    signs: Mapping[int, int]


class _Nudging(RationalBalls):
    def inverse(self, matrix: Array) -> Array:
        """A nudged entry is long, and an exact inverse's are as long as a whole row."""
        return Balls.inverse(self, matrix) if len(matrix) > _LARGEST_EXACT else super().inverse(matrix)

    def is_zero(self, x: Number) -> bool:
        """Probabilities still sum to 1 when one of them has been nudged."""
        return not abs(x) > _STEP * _STEPS_FROM_ZERO


def nudges_of(name: str, value: Any, whole: Collection[Any] = (), *, separately: bool = False) -> list[Nudge]:
    """One for each number of an input, but for zeros and the `whole` numbers, which no arithmetic rounds.

    Equal parameters move together, which keeps a matrix symmetric. Observations never do: that could hide their spread.
    Many numbers share nudges, in directions that are as good as random, unless they are wanted `separately`.
    """
    numbers = {i: x for i, x in enumerate(numbers_in(value)) if not isinstance(x, Extended)}
    moving = {i: x for i, x in numbers.items() if x != 0 and to_float(x) not in whole}
    groups: dict[Any, list[int]] = {}
    for i, x in moving.items():
        key = i if isinstance(value, Data) else x.mid().man_exp() if isinstance(x, arb) else x
        groups.setdefault(key, []).append(i)
    if len(groups) <= _MAX_NUDGES or separately:
        return [Nudge(name, dict.fromkeys(group, 1)) for group in groups.values()]
    shared: list[dict[int, int]] = [{} for _ in range(_MAX_NUDGES)]
    directions = Source("directions")
    for turn, group in enumerate(groups.values()):
        shared[turn % _MAX_NUDGES] |= dict.fromkeys(group, 2 * directions.integer(0, 1) - 1)
    return [Nudge(name, signs) for signs in shared]


def slopes(compute: Callable[[Inputs], Any], inputs: Callable[[], Inputs], nudges: Sequence[Nudge]) -> Floats:
    """x df/dx, with a row for each nudge and a column for each entry of the result.

    `inputs` is called at each precision that is tried. A number that can move neither way has slope 0.
    """
    for bits in _PRECISIONS:
        with working(bits, _Nudging):
            try:
                given = inputs()
                base = numbers_in(compute(given))
                if any(isinstance(x, arb) and not x.is_finite() for x in base):
                    continue
                rows = [_moved(compute, given, nudge, base) for nudge in nudges]
            except Imprecise:
                continue
            if _settled(base, rows):
                return np.array([list(map(to_float, row)) for row in rows]).reshape(len(rows), len(base))
    raise TooSensitive("the condition number could not be found at any precision tried")


def _moved(compute: Callable[[Inputs], Any], given: Inputs, nudge: Nudge, base: list[Number]) -> Any:
    undecided = False
    for step in (_STEP, -_STEP):
        moved = nudged(given.by_name()[nudge.name], nudge, step)
        try:
            pairs = list(zip(numbers_in(compute(given.replace(**{nudge.name: moved}))), base, strict=True))
        except (InputError, ZeroDivisionError):
            continue
        if any(isinstance(a, arb) and not a.is_finite() for a, _ in pairs):
            undecided = True  # a step out of the domain, or too few bits
        elif all(isinstance(b, Extended) or not isinstance(a, Extended) for a, b in pairs):
            return [0 if isinstance(b, Extended) else (a - b) / step for a, b in pairs]
    if undecided:
        raise Imprecise("a nudged value has no digits")
    return [0] * len(base)


def nudged(value: Any, nudge: Nudge, step: Number) -> Any:
    signs = map(nudge.signs.get, count())
    return map_numbers(lambda x: x if (sign := next(signs)) is None else x * (1 + sign * step), value)


def _settled(base: list[Number], rows: list[list[Number]]) -> bool:
    """Whether every slope is known to a hundredth of its entry's condition number."""
    doubts = [math.fsum(float(row[j].rad()) for row in rows if isinstance(row[j], arb)) for j in range(len(base))]
    if not any(doubts):
        return True
    totals = [
        0.0 if isinstance(x, Extended) else abs(to_float(x)) + math.fsum(abs(to_float(row[j])) for row in rows)
        for j, x in enumerate(base)
    ]
    negligible = max(totals) * _NEGLIGIBLE
    return all(
        doubt < math.inf and doubt <= total / _SURE + negligible for doubt, total in zip(doubts, totals, strict=True)
    )
