"""What the kinds of claim share. A right side is a textbook closed form, with no distribution in it."""

import re
from typing import NamedTuple

import mpmath

_CONTEXT = mpmath.MPContext()
_CONTEXT.dps = 400
_NAMES = {word: getattr(_CONTEXT, word) for word in ("exp", "log", "sqrt", "pi", "gamma", "atan", "asin", "mpf")}
_NAMES |= {"normal_cdf": _CONTEXT.ncdf, "choose": _CONTEXT.binomial, "abs": abs}


class Pair(NamedTuple):
    true: str
    false: str


def value(formula):
    """By mpmath, of a formula that was written in this folder."""
    return eval(re.sub(r"\d+\.?\d*(e[-+]?\d+)?", r"mpf('\g<0>')", formula).replace("^", "**"), _NAMES)


def equation(rng, left, truth, naive=None):
    """The false form is the answer that misses the hard part, if 25 digits tell it apart, or else a small slip."""
    exact = value(truth)
    if naive and rng.random() < 0.7 and abs(value(naive) - exact) > abs(exact) * _CONTEXT.mpf(10) ** -25:
        return Pair(f"{left} == {truth}", f"{left} == {naive}")
    slip = f"1e-{rng.randint(2, 9)}" if rng.random() < 0.5 else f"1e-{rng.randint(10, 22)}"
    false = f"({truth})*(1 + {slip})" if abs(exact) > _CONTEXT.mpf(10) ** -350 else slip
    return Pair(f"{left} == {truth}", f"{left} == {false}")


def size(rng, least, most):
    """A positive decimal between two powers of ten."""
    return f"{rng.randint(11, 99) / 10}e{rng.randint(least, most - 1)}"


def signed(rng, least, most):
    return f"({rng.choice(['', '-'])}{size(rng, least, most)})"


def whole_vector(rng, length, most=4):
    return [rng.choice([-1, 1]) * rng.randint(1, most) for _ in range(length)]


def covariance(rng, length):
    """L L', for a triangle of small whole numbers."""
    rows = [
        [rng.randint(-2, 2) if j < i else rng.randint(1, 3) * (i == j) for j in range(length)] for i in range(length)
    ]
    return [[dot(a, b) for b in rows] for a in rows]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))
