"""Long recursions on small matrices: quick products, and balls that do not widen with every step."""

import random
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from flint import arb, arb_mat

from conjref.arithmetic import floats
from conjref.arithmetic.context import fn, working
from conjref.arithmetic.exact import Array, Number
from conjref.arithmetic.trees import map_numbers, numbers_in

T = TypeVar("T")

PROVED_STEPS = 64  # up to here a recursion runs on plain balls
_BITS_PER_STEP = 8  # that plain balls are expected to lose, forwards and back
_STEPS_BETWEEN_RESTARTS = 8
_SAFETY = 2**20  # times the observed effect of rounding is taken as its bound


class Dense:
    """A matrix in the running arithmetic's own type, whose products take a tenth of the time that an Array's do."""

    __slots__ = ("_held",)

    def __init__(self, held: Any) -> None:
        self._held = held

    @classmethod
    def of(cls, array: Array) -> "Dense":
        """A vector becomes a column."""
        rows = array.reshape(len(array), -1).tolist()
        return cls(floats.context.matrix(rows) if fn.name == "mpmath" else arb_mat(rows))

    def zero(self) -> "Dense":
        """Of the same shape."""
        return Dense(self._held * 0)

    def identity(self) -> "Dense":
        return Dense(self._held**0)

    def __matmul__(self, other: "Dense") -> "Dense":
        return Dense(self._held * other._held)

    def __add__(self, other: "Dense") -> "Dense":
        return Dense(self._held + other._held)

    def __sub__(self, other: "Dense") -> "Dense":
        return Dense(self._held - other._held)

    @property
    def T(self) -> "Dense":
        return Dense(self._held.transpose())

    def symmetric(self) -> "Dense":
        return Dense((self._held + self._held.transpose()) / 2)

    def inverse(self) -> "Dense":
        return Dense.of(fn.inverse(self.array()))

    def array(self) -> Array:
        return np.array(self._held.tolist(), dtype=object)

    def vector(self) -> Array:
        return self.array()[:, 0]

    def item(self) -> Number:
        return self._held[0, 0]


# Given a step's number and a matrix that the step hands on, it returns the matrix to go on with.
Carry: TypeAlias = Callable[[int, Dense], Dense]


def unchanged(step: int, matrix: Dense) -> Dense:
    return matrix


def recursion(run: Callable[[Carry], T], steps: int) -> T:
    """The result of `run`, which passes all that one step hands to the next through its `Carry`.

    A ball's radius grows by a factor at each step even where the true error dies away, so a proof would take time
    quadratic in the steps. A long recursion is instead restarted every few steps, and run twice: from the middles of
    its balls, and from random points in them. The difference estimates what the restarts dropped, so the result is
    `converged`.
    """
    if steps <= PROVED_STEPS or fn.name == "mpmath":
        with working(fn.bits + _BITS_PER_STEP * min(steps, PROVED_STEPS)):
            return run(unchanged)
    chance = random.Random(0)

    def random_point(ball: Number) -> Number:
        return (ball.mid() + ball.rad() * (2 * chance.random() - 1)).mid()

    with working(fn.bits + _BITS_PER_STEP * _STEPS_BETWEEN_RESTARTS):
        central = run(from_middles)
        moved = iter(numbers_in(run(_restarting(random_point))))
        return map_numbers(lambda x: fn.estimate(x, (x - next(moved)).mid() * _SAFETY), central)


def _restarting(point_of: Callable[[Number], Number]) -> Carry:
    def carry(step: int, matrix: Dense) -> Dense:
        return matrix if step % _STEPS_BETWEEN_RESTARTS else Dense.of(map_numbers(point_of, matrix.array()))

    return carry


from_middles = _restarting(arb.mid)
