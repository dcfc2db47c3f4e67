"""Derivatives: by central differences, and by the chain rule that turns moments into cumulants."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from math import comb, factorial, prod
from typing import Any, TypeAlias

import numpy as np

from conjref.arithmetic import Array, Number, fn, working

Index: TypeAlias = tuple[int, ...]  # the variables to differentiate by, each as often as its order
Moves: TypeAlias = tuple[int, ...]  # how many steps each variable is moved


def central_difference(value_at: Callable[[Moves], Any], index: Index, steps: Sequence[Number]) -> Any:
    """The derivative by the variables in `index` of a number or an array. Its error is of the order of a step squared.

    Each order cancels as many bits as a step is small, so call it with that many to spare.
    """
    first, *rest = (value_at(moves) * weight for moves, weight in _stencil(index, len(steps)))
    return sum(rest, first) / prod(2 * steps[i] for i in index)


@cache
def _stencil(index: Index, size: int) -> list[tuple[Moves, int]]:
    """Each point of the difference, with its weight."""
    orders = Counter(index)
    along = [[(orders[i] - 2 * k, (-1) ** k * comb(orders[i], k)) for k in range(orders[i] + 1)] for i in range(size)]
    return [(tuple(move for move, _ in terms), prod(weight for _, weight in terms)) for terms in product(*along)]


class Differences:
    """The derivatives of `f` at a vector. Each value of `f` is worked out once."""

    def __init__(self, f: Callable[[Array], Any], at: Sequence[Number] | Array, steps: Sequence[Number]) -> None:
        self._steps = steps

        @cache
        def value_at(moves: Moves) -> Any:
            return f(np.array([x + step * move for x, step, move in zip(at, steps, moves, strict=True)], dtype=object))

        self._value_at = value_at

    def derivative(self, *index: int) -> Any:
        return central_difference(self._value_at, index, self._steps)

    def gradient(self) -> Array:
        """With the variables along the first axis."""
        return np.array([self.derivative(i) for i in range(len(self._steps))], dtype=object)

    def hessian(self) -> Array:
        variables = range(len(self._steps))
        return np.array([[self.derivative(i, j) for j in variables] for i in variables], dtype=object)


def relative_step(x: Number, bits: int) -> Number:
    """A step that is 2^-bits of `x`, or of 1 where `x` is zero."""
    middle = fn.middle(x)
    return (1 if middle == 0 else abs(middle)) * fn.real(2) ** -bits


def finer() -> tuple[working, Number]:
    """A precision and a step at which two differences lose none of the present bits. Lift exact inputs inside it."""
    return working(3 * fn.bits), fn.real(2) ** -fn.bits


def log_derivative(index: Index, value: Number, derivative: Callable[[Index], Number]) -> Number:
    """The derivative of log g by the variables in `index`, from g's `value` and derivatives (Faa di Bruno)."""
    return sum(
        prod(derivative(block) / value for block in blocks) * factorial(len(blocks) - 1) * (-1) ** (len(blocks) - 1)
        for blocks in _partitions(index)
    )


def _partitions(index: Index) -> Iterator[list[Index]]:
    if not index:
        yield []
        return
    for blocks in _partitions(index[1:]):
        yield [index[:1], *blocks]
        for i, block in enumerate(blocks):
            yield [*blocks[:i], index[:1] + block, *blocks[i + 1 :]]
