"""The special functions behind the families' tails. Each gives both tails, so a small one keeps its digits."""

from math import comb

from flint import arb, fmpq

from conjref.arithmetic import Number, fn, unguarded, working
from conjref.errors import Imprecise
from conjref.tails.expansions import expanded_tails, slope_in_log
from conjref.tails.line import Tails
from conjref.tails.primitive import monotone

_GUARD_BITS = 8
_EXACT_BITS = 1_200  # of the largest rational tail that is worked out exactly
_NARROW = 2.0**-10  # by which the log density may change over a ball, for its slope to be bounded tightly


def from_log_sf(log_sf: Number) -> Tails:
    return -fn.expm1(log_sf), fn.exp(log_sf)


def normal_tails(z: Number) -> Tails:
    scaled = z / fn.sqrt(2)
    return fn.erfc(-scaled) / 2, fn.erfc(scaled) / 2


@unguarded
def student_tails(df: Number, t: Number) -> Tails:
    half = fn.number(1) / 2
    try:
        side = fn.sign(t)
    except Imprecise:  # a ball about the centre, where the density is below 1
        return (fn.widen(half, t),) * 2
    if side == 0:
        return half, half
    inner, outer = incomplete_beta(half, df / 2, t * t / df)
    return (half + inner / 2, outer / 2)[::side]


@unguarded
def incomplete_gamma(a: Number, x: Number) -> Tails:
    """The tails of Gamma(a, rate 1) at x > 0."""
    return _about_middle(a, None, x) or monotone(lambda x, a: tails_at(a, None, x), rising=[x], falling=[a])


@unguarded
def incomplete_beta(a: Number, b: Number, odds: Number) -> Tails:
    """The tails of Beta(a, b) where x / (1 - x) is `odds`, which holds its digits at both ends."""
    if a == b and odds == 1:
        return (fn.number(1) / 2,) * 2
    if _has_short_rational_tails(a, b, odds):
        trials = int(a + b) - 1
        above = sum(comb(trials, k) * odds**k for k in range(int(a))) / (1 + odds) ** trials  # a binomial's cdf
        return 1 - above, above
    by_slope = _about_middle(a, b, odds)
    return by_slope or monotone(lambda odds, b, a: tails_at(a, b, odds), rising=[odds, b], falling=[a])


def _about_middle(a: Number, b: Number | None, x: Number) -> Tails | None:
    """The tails at the middle of a ball, widened by a bound on their slope over it. That halves the work.

    None unless the shapes are exact, and x is a narrow ball.
    """
    if type(x) is not arb or x.is_exact() or not x > 0:
        return None
    if not all(_is_exact(shape) and shape > 0 for shape in ([a] if b is None else [a, b])):
        return None
    stretch = x.rad() / x.lower()  # at least the ball's radius in log x
    if not stretch * (a + (x if b is None else b)) < _NARROW:
        return None
    tails = monotone(lambda x: tails_at(a, b, x), rising=[x.mid()])
    change = slope_in_log(a, b, x) * stretch
    return tuple(fn.widen(tail, change) for tail in tails)


def _is_exact(x: Number) -> bool:
    return type(x) in (fmpq, int) or (type(x) is arb and x.is_exact())


def _has_short_rational_tails(a: Number, b: Number, odds: Number) -> bool:
    whole = all(type(n) in (fmpq, int) and n.denominator == 1 for n in (a, b))
    return whole and type(odds) is fmpq and (a + b) * odds.height_bits() <= _EXACT_BITS


def tails_at(a: Number, b: Number | None, x: Number) -> Tails:
    """For exact arguments, `incomplete_gamma` if `b` is None, and otherwise `incomplete_beta` at the odds `x`."""
    if b is not None and x > 1:
        # The rounding of the reciprocal is magnified by as much as the parameters are large.
        with working(fn.bits + _GUARD_BITS + max(0, fn.magnitude(a + b))):
            x = 1 / x
        return expanded_tails(b, a, x)[::-1]
    return expanded_tails(a, b, x)


@unguarded
def first_passage_tails(level: Number, drift: Number) -> Tails:
    """The chances that Brownian motion with this drift has, and has not, reached the level by time 1."""

    def at(drift: Number, level: Number) -> Tails:
        cancelled = 3 * max(0, fn.magnitude(level + drift)) + max(0, -fn.magnitude(level))
        with working(fn.bits + cancelled + _GUARD_BITS):
            direct, short = normal_tails(drift - level)
            reflected = fn.exp(2 * level * drift) * fn.erfc((level + drift) / fn.sqrt(2)) / 2
            return direct + reflected, short - reflected

    return monotone(at, rising=[drift], falling=[level])


@unguarded
def scaled_e1(x: Number) -> Number:
    """exp(x) times the exponential integral E1(x)."""

    def at(x: Number) -> list[Number]:
        with working(fn.bits + max(0, fn.magnitude(x))):
            return [fn.exp(x) * fn.e1(x)]

    return monotone(at, falling=[x])[0]
