"""Ways to the first four moments of a family on the line."""

from collections.abc import Callable
from itertools import accumulate
from operator import mul

from conjref.arithmetic import INF, UNDEFINED, Number, fn
from conjref.model.formula_helpers import exceeds

ORDERS = (1, 2, 3, 4)


def by_order(moment: Callable[[int], Number], index: Number = None) -> list[Number]:
    """With an `index`, the upper tail is a power, and only moments of a lower order are finite."""
    return [moment(k) if index is None or exceeds(index, k) else INF for k in ORDERS]


def by_steps(step: Callable[[int], Number], index: Number = None) -> list[Number]:
    """`step(k)` is the moment of order k over that of order k - 1."""
    return list(accumulate(by_order(step, index), mul))


def symmetric(second: Number, fourth: Number, index: Number = None) -> list[Number]:
    """About the centre. Where a moment of odd order diverges, it does so in both directions."""
    first, third = (fn.number(0) if index is None or exceeds(index, k) else UNDEFINED for k in (1, 3))
    return [first, fn.number(second), third, fn.number(fourth)]


def from_cumulants(cumulant: Callable[..., Number]) -> list[Number]:
    """About the mean, in an exponential family whose statistic is x itself."""
    second, third, fourth = (cumulant(*[0] * k) for k in ORDERS[1:])
    return [fn.number(0), second, third, fourth + 3 * second * second]


def from_factorial(moments: list[Number]) -> list[Number]:
    """From the means of x, x (x - 1), x (x - 1) (x - 2) and x (x - 1) (x - 2) (x - 3)."""
    a, b, c, d = moments
    return [a, a + b, a + 3 * b + c, a + 7 * b + 6 * c + d]
