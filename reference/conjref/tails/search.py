"""The quantile of any one-dimensional family, from its tails."""

from flint import fmpq

from conjref.arithmetic import INF, NEG_INF, Extended, Number, fn, numbers_in, unguarded, working
from conjref.errors import Imprecise, NotCertified
from conjref.numerics.roots import positive_root
from conjref.tails.inverses import excess, normal_quantile
from conjref.tails.line import OnLine, Tails
from conjref.tails.primitive import size_bits

_GUARD_BITS = 24
_NEWTON_STEPS = 16  # after which every other step bisects
_TIE_BITS = 1_000  # to which a cdf must equal q, beyond the length of q, to be taken for equal
_REACH_BITS = 3_322  # of 1e1000
_DOUBTFUL_BITS = 8  # at the end of an mpmath number
_OUT_OF_REACH = "the quantile is out of reach: it is beyond 1e1000, or within 1e-1000 of an end of the support"


@unguarded
def continuous_quantile(family: OnLine, q: Number) -> Number:
    """The unknown is the distance from an end of the support, or the odds between its ends."""
    low, high = family.extent()
    guess, sd = _guess(family, q)
    if low is NEG_INF and high is INF:
        zero = fn.number(0)
        low, high = (low, zero) if fn.sign(excess(family.tails(zero), q)) > 0 else (zero, high)

    def point(s: Number) -> Number:
        if high is INF:
            return low + s
        return high - 1 / s if low is NEG_INF else low + (high - low) / (1 + 1 / s)

    start, spread = fn.real(1), fn.real(1)
    if guess is not None and low < guess < high:
        below, above = (1 if isinstance(gap, Extended) else gap for gap in (guess - low, high - guess))
        start, spread = below / above, min(spread, sd / min(guess - low, high - guess) / 8)
    narrow_bits = max(0, -fn.magnitude(spread))

    def miss(s: Number) -> Number:
        if abs(size := fn.magnitude(s)) > _REACH_BITS:
            side = 1 if size > 0 else -1
            if not miss(fn.real(2) ** (side * (_REACH_BITS - 1))) * side > 0:
                raise NotCertified(_OUT_OF_REACH)
            return INF * side
        value = excess(family.split(point(s)), q)
        if isinstance(value, Extended):
            return value
        # The log of a light tail is exponential in log s, and would stall a secant. So take a log again.
        return fn.log1p(value) if value > 0 else -fn.log1p(-value)

    return point(positive_root(miss, start, spread=spread, extra_bits=narrow_bits))


@unguarded
def discrete_quantile(family: OnLine, q: Number, guess: Number = None) -> Number:
    """The least x with cdf(x) >= q, by Newton's method on whole numbers inside a bracket."""
    low, high = family.extent()
    first = fn.floor(low)
    short, enough = first - 1, None if high is INF else fn.floor(high)  # cdf(short) < q <= cdf(enough)
    guess = _guess(family, q)[0] if guess is None else guess
    k = first if guess is None else fn.floor(fn.middle(guess))
    steps = 0
    while enough is None or enough - short > 1:
        k = max(k, short + 1) if enough is None else min(max(k, short + 1), enough - 1)
        if short.bit_length() > _REACH_BITS:
            raise NotCertified(_OUT_OF_REACH)
        reached, following = _try_count(family, k, q, first)
        short, enough, k = (short, k, following) if reached else (k, enough, following)
        steps += 1
        if enough is None:
            k = max(k, 2 * short - first) if steps > _NEWTON_STEPS else k
        elif not short <= k <= enough or (steps > _NEWTON_STEPS and steps % 2):
            k = (short + enough) // 2
    return fn.number(enough)


def _try_count(family: OnLine, k: int, q: Number, first: int) -> tuple[bool, int]:
    """Whether cdf(k) >= q, and the count to try next. A few digits mostly decide it."""
    for bits in (_GUARD_BITS, fn.bits):
        with working(bits + _GUARD_BITS + k.bit_length() + size_bits(*numbers_in(family.given), k)):
            x, fresh = fn.number(k), family.replace()
            tails = fresh.tails(x)
            tail, wanted, side = (tails[1], 1 - q, -1) if 2 * q > 1 else (tails[0], q, 1)
            gap = (tail - wanted) * side / wanted
            following = _newton(fresh, x, tails, q, first)
            doubt = 0 if fn.name == "arb" else fn.real(2) ** (_DOUBTFUL_BITS - bits - k.bit_length())
            if gap >= doubt or gap < -doubt:
                return gap >= 0, following
    # Rational tails have settled a tie by now. For others, no ball can prove equality.
    is_tie = type(q) is fmpq and abs(gap) < fn.real(2) ** -(_TIE_BITS + 2 * q.height_bits())
    if fn.name == "arb" and not is_tie:
        raise Imprecise("a cdf could not be told from q")
    fn.estimate(gap, 0)  # so that the result is not called proved
    return True, following


def _newton(family: OnLine, x: Number, tails: Tails, q: Number, first: int) -> int:
    """A step on the log of the small tail against the log of the count, in which a power law is straight."""
    count, mass, miss = x - first + 1, family.pdf(x), excess(tails, q)
    if not mass > 0 or isinstance(miss, Extended):
        return first - 2  # outside every bracket, so the caller bisects
    step = fn.middle(-miss * tails[2 * q > 1] / (mass * count))
    limit = 2 + fn.magnitude(count)
    step = step if abs(step) < limit else fn.real(limit if step > 0 else -limit)
    return first + fn.floor(fn.middle(count * fn.exp(step)))


def _guess(family: OnLine, q: Number) -> tuple[Number, Number]:
    """The quantile of the normal with the same mean and variance, and its standard deviation; None without them."""
    moments = (family.expectation, family.var)
    with working(fn.bits + size_bits(*numbers_in(family.given), 1)):
        mean, variance = (moment() if moment else INF for moment in moments)
        if isinstance(variance, Extended) or isinstance(mean, Extended) or not variance > 0:
            return None, None
        sd = fn.middle(fn.sqrt(variance))
        low, high = family.extent()
        guess = fn.middle(mean + sd * normal_quantile(q))
        return guess if low < guess < high else fn.middle(mean), sd
