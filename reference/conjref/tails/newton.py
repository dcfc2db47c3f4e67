"""Gamma and Beta quantiles by the interval form of Newton's method, from a first guess in floats.

The guess only says where to start. The result is proved by our own tails, and by a bound on their slope.
"""

import math

import numpy as np
from flint import arb

from conjref.arithmetic import Number, fn, to_float, working
from conjref.tails.expansions import slope_in_log
from conjref.tails.special import tails_at

_SHAPES = (1e-4, 1e9)  # for which floats give a useful guess
_GUARD_BITS = 8
_MOST_STEPS = 12  # each doubles the digits
_NEAR = 2.0**-20  # how near to the root a guess must be, in log x


def quantile_by_newton(below: Number, above: Number, a: Number, b: Number | None) -> Number | None:
    """The point of Gamma(a), or the odds of Beta(a, b), with these tails. None if there is no good guess.

    `b` is None for the Gamma. The arithmetic must be Arb's.
    """
    is_lower = to_float(below) <= to_float(above)
    tail = below if is_lower else above
    guess = _in_floats(to_float(tail), is_lower, to_float(a), None if b is None else to_float(b))
    if not 0 < guess < math.inf:
        return None
    tolerance, x = arb(2) ** -fn.bits, arb(guess)
    with working(fn.bits + _GUARD_BITS + flatness_bits(a, b)):
        for _ in range(_MOST_STEPS):
            tails = tails_at(a, b, x)
            lacking = below - tails[0] if is_lower else tails[1] - above
            reach = (2 * abs(lacking / slope_in_log(a, b, x)) + tolerance).upper()
            if not reach < _NEAR:
                return None
            # Within `reach` of log x, the slope lies in the divisor's ball. So by the mean value theorem, if all of
            # `step` is within reach, then the root is, and it lies in `step`.
            step = lacking / slope_in_log(a, b, x * arb(0, reach).exp())
            if not abs(step) < reach:
                return None
            if step.rad() < tolerance:
                return x * step.exp()
            x = (x * step.mid().exp()).mid()
    return None


def flatness_bits(*shapes: Number | None) -> int:
    """The bits that a quantile loses because the tail of a small shape hardly moves with x."""
    return max(0, *(-fn.magnitude(shape) for shape in shapes if shape is not None))


def _in_floats(tail: float, is_lower: bool, a: float, b: float | None) -> float:
    """SciPy's quantile, or NaN."""
    if not all(_SHAPES[0] <= shape <= _SHAPES[1] for shape in (a, 1 if b is None else b)):
        return math.nan
    from scipy import special  # late, since it takes longer to load than most answers take

    with np.errstate(all="ignore"):
        if b is None:
            return float((special.gammaincinv if is_lower else special.gammainccinv)(a, tail))
        # The divisor is 1 - x, which is a quantile of Beta(b, a).
        if is_lower:
            return float(special.betaincinv(a, b, tail) / special.betainccinv(b, a, tail))
        return float(special.betainccinv(a, b, tail) / special.betaincinv(b, a, tail))
