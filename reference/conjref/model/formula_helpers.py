"""Small pieces that the formulas of many families share."""

from math import factorial

import numpy as np

from conjref.arithmetic import INF, UNDEFINED, Array, Number, fn
from conjref.arithmetic.interface import Proportion
from conjref.errors import InputError


def entries(values: Array, count: int) -> Array:
    """A vector of natural parameters or of mean statistics, checked for its length."""
    if len(values) != count:
        raise InputError(f"T(x) has {count} {'entry' if count == 1 else 'entries'}, but {len(values)} were given")
    return values


def positive(value: Number, otherwise: str) -> Number:
    """The value, or a refusal that gives the reason why it has to be positive."""
    if fn.sign(value) <= 0:
        raise InputError(otherwise)
    return value


def matrix(*rows: list[Number]) -> Array:
    return np.array([[fn.number(entry) for entry in row] for row in rows], dtype=object)


def exceeds(x: Number, bound: Number) -> bool:
    return fn.sign(x - bound) > 0


def times_log(count: Number, p: Number) -> Number:
    """count log p, with 0 log 0 = 0. It keeps its digits where p is next to 1 and knows how near."""
    return count * fn.log1p(-(1 - p)) if _is_proportion(p) and 2 * p > 1 else fn.xlogy(count, p)


def times_log_rest(count: Number, p: Number) -> Number:
    """count log(1 - p), likewise."""
    return count * fn.log1p(-p) if _is_proportion(p) and 2 * p < 1 else fn.xlogy(count, 1 - p)


def _is_proportion(p: Number) -> bool:
    return isinstance(p, Proportion)


def heavy_variance(index: Number) -> Number:
    """The variance where only moments of an order below `index` exist, and the second is not among them."""
    return INF if exceeds(index, 1) else UNDEFINED


def discrete_mode(turn: Number, low: Number = 0, high: Number = None) -> Number:
    """The mode of counts whose mass at k is above that at k - 1 just when k < `turn`."""
    if not exceeds(turn, low):
        return fn.number(low)
    if high is not None and exceeds(turn, high):
        return fn.number(high)
    whole = fn.floor(turn)
    return fn.number(whole) if exceeds(turn, whole) else UNDEFINED


def exponential_cumulant(mean: Number, order: int) -> Number:
    """A cumulant of a statistic that is exponentially distributed."""
    return mean**order * factorial(order - 1)


def require_drawable(size: Number, what: str, limit: int = 10**18) -> None:
    """NumPy's samplers of counts stop at the size of its integers, or sooner."""
    if not exceeds(limit, size):
        raise InputError(f"draws are made only while {what} is below {limit:.0e}")
