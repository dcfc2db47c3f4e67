"""Gamma and Beta quantiles by the interval form of Newton's method, from a first guess in floats.

The guess only says where to start. The result is proved by our own tails, and by a bound on their slope.
"""

import math

import numpy as np
from flint import arb

from conjref.arithmetic import Number, fn, to_float, working
from conjref.tails.expansions import slope_in_log
from conjref.tails.special import beta_at, gamma_at

_SHAPES = (1e-4, 1e9)  # for which floats give a useful guess
_GUARD_BITS = 8
_MOST_STEPS = 12  # each doubles the digits
_NEAR = 2.0**-20  # in log x, a guess must be


def quantile_by_newton(below: Number, above: Number, a: Number, b: Number | None) -> Number | None:
    """The point of Gamma(a), or the odds of Beta(a, b), with these tails. None if there is no good guess.

    The arithmetic must be Arb's. The shapes must be exact.
    """
    is_lower = to_float(below) <= to_float(above)
    guess = _in_floats(
        to_float(below if is_lower else above), is_lower, to_float(a), None if b is None else to_float(b)
    )
    if not 0 < guess < math.inf:
        return None
    tolerance, x = arb(2) ** -fn.bits, arb(guess)
    flat = max(
        0, -min(fn.magnitude(shape) for shape in (a, 1 if b is None else b))
    )  # a small shape's tail hardly moves with x
    with working(fn.bits + _GUARD_BITS + flat):
        for _ in range(_MOST_STEPS):
            tails = gamma_at(a, x) if b is None else beta_at(a, b, x)
            lacking = below - tails[0] if is_lower else tails[1] - above
            reach = (2 * abs(lacking / slope_in_log(a, b, x)) + tolerance).upper()
            if not reach < _NEAR:
                return None
            # By the mean value theorem, a root within reach is within this ball. If the ball is within reach, one is.
            step = lacking / slope_in_log(a, b, x * arb(0, reach).exp())
            if not abs(step) < reach:
                return None
            if step.rad() < tolerance:
                return x * step.exp()
            x = (x * step.mid().exp()).mid()
    return None


def _in_floats(tail: float, is_lower: bool, a: float, b: float | None) -> float:
    if not all(_SHAPES[0] <= shape <= _SHAPES[1] for shape in (a, 1 if b is None else b)):
        return math.nan
    from scipy import special  # late, since it takes longer to load than most answers take

    with np.errstate(all="ignore"):
        if b is None:
            return float((special.gammaincinv if is_lower else special.gammainccinv)(a, tail))
        same, mirrored = (special.betaincinv, special.betainccinv)[:: 1 if is_lower else -1]
        return float(same(a, b, tail) / mirrored(b, a, tail))
