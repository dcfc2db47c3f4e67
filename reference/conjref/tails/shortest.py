"""The shortest interval that holds a given mass, for a density with one peak, or one valley, or neither."""

from collections.abc import Callable

from flint import fmpq

from conjref.arithmetic import INF, UNDEFINED, Extended, Number, fn, working
from conjref.errors import Imprecise, NotCertified
from conjref.model import Integers
from conjref.numerics.roots import positive_root
from conjref.tails.inverses import normal_quantile
from conjref.tails.numeric import extra_bits
from conjref.tails.univariate import Univariate

_TIE_BITS = 1_200  # to which two numbers must agree to be taken for equal, since no ball proves that
_LARGEST_COUNT_BITS = 100
_NEARBY = 500  # counts, over which adding masses is quicker than a new cdf
_NOT_UNIQUE = (UNDEFINED, UNDEFINED)

Ends = tuple[Number, Number]


def shortest_interval(member: Univariate, mass: Number) -> Ends:
    """Both ends are UNDEFINED where several intervals are as short."""
    low, high = member.extent()
    if mass == 0:
        return _NOT_UNIQUE
    if mass == 1 or low == high:
        return fn.number(low), fn.number(high)
    if member.support().discrete:
        return _Runs(member, mass).shortest()
    assert member.mode
    mode = member.mode()
    if mode is UNDEFINED or mode in (low, high):
        return _from_an_end(member, mass, mode)
    with working(fn.bits + extra_bits(member) - 2 * min(0, fn.magnitude(mass))):
        return _about_the_peak(member.replace(), mass)


def _from_an_end(member: Univariate, mass: Number, mode: Number) -> Ends:
    """With no peak inside the support, the width is least where the interval is pushed against one end."""
    low, high = map(fn.number, member.extent())
    if isinstance(low, Extended) or isinstance(high, Extended):
        return (low, member.quantile(mass)) if high is INF else (member.quantile(1 - mass), high)
    if mode is UNDEFINED and _is_symmetric(member, low, high):
        return _NOT_UNIQUE
    upper, lower = member.quantile(mass), member.quantile(1 - mass)
    if fn.is_zero(gap := (upper - low) - (high - lower)) and fn.bits > _TIE_BITS:
        raise NotCertified("the intervals at the two ends of the support are too near in length to tell apart")
    return (low, upper) if fn.sign(gap) < 0 else (lower, high)


def _is_symmetric(member: Univariate, low: Number, high: Number) -> bool:
    """Judged at three pairs of points. That proves nothing, so what rests on it is only `converged`."""
    with working(fn.bits + _TIE_BITS):
        fresh, steps = member.replace(), [(high - low) / parts for parts in (3, 7, 101)]
        gaps = [fresh.log_kernel(low + step) - fresh.log_kernel(high - step) for step in steps]
        return all(fn.is_zero(fn.estimate(gap, 0)) for gap in gaps)


def _about_the_peak(member: Univariate, mass: Number) -> Ends:
    """The unknown is how far the log density has dropped at the two ends."""
    assert member.mode
    mode, (low, high) = member.mode(), member.extent()
    sides = [_Side(member, mode, fn.number(end)) for end in (low, high)]

    def miss(drop: Number) -> Number:
        ends = [side.point(drop) for side in sides]
        outside = sum(member.tails(x)[i] for i, x in enumerate(ends) if x is not sides[i].end)
        return -fn.log(outside / (1 - mass))

    guess = fn.middle(normal_quantile((1 - mass) / 2) ** 2 / 2)
    with working(fn.bits - extra_bits(member) + 8):
        drop = positive_root(miss, guess, spread=fn.real(1) / 8, extra_bits=extra_bits(member))
    return sides[0].point(drop), sides[1].point(drop)


class _Side:
    """From the peak to one end of the support. A distance s, from 0 to infinity, covers it."""

    def __init__(self, member: Univariate, mode: Number, end: Number) -> None:
        self.log_kernel, self.mode, self.end = member.log_kernel, mode, end
        self.top = member.log_kernel(mode)
        self.deepest = self.top - member.log_kernel(end) if member.support().contains(end) else INF
        self.guess = fn.real(1)

    def _at(self, s: Number) -> Number:
        if isinstance(self.end, Extended):
            return self.mode + s if self.end is INF else self.mode - s
        short = (self.end - self.mode) / (1 + s)
        return fn.proportion(self.end - short, short) if self.end == 1 else self.end - short

    def point(self, drop: Number) -> Number:
        """Where the log density has dropped so far, or the end itself if it never does."""
        if self.deepest is not INF and fn.sign(self.deepest - drop) <= 0:
            return self.end

        def miss(s: Number) -> Number:
            fallen = self.top - self.log_kernel(self._at(s))
            if fallen > 0:
                return fn.log(fallen / drop)
            if fallen < drop:
                return -INF
            raise Imprecise("the density could not be compared with its peak")

        distance = positive_root(miss, self.guess)
        self.guess = fn.middle(distance)
        return self._at(distance)


class _Runs:
    """Runs of consecutive counts, each by its first count and its width: its last count less its first."""

    def __init__(self, member: Univariate, mass: Number) -> None:
        self.member, self.mass = member, mass
        low, high = member.extent()
        self.low, self.high = fn.floor(low), None if high is INF else fn.floor(high)
        # A run that holds the mass ends no sooner than the first of these, and starts no later than the second.
        self.least_last = _count(member.quantile(mass))
        self.most_first = _count(member.quantile(1 - mass)) + 1
        self._cdf: dict[int, Number] = {}

    def below(self, k: int) -> Number:
        """The cdf. Where that takes a long sum, it is quicker from a count nearby."""
        if k not in self._cdf:
            near = min(self._cdf, key=lambda known: abs(known - k), default=None)
            if near is None or abs(near - k) > _NEARBY or type(self._cdf[near]) is fmpq or not self.member.mass_ratio:
                self._cdf[k] = self.member.cdf(fn.number(k))
            else:
                between = sum(self.member.pdf(fn.number(j + 1)) for j in range(min(near, k), max(near, k)))
                self._cdf[k] = self._cdf[near] + (between if k > near else -between)
        return self._cdf[k]

    def shortest(self) -> Ends:
        width = self.least_last - self.low
        if width and self._holding(width - 1):
            width = _least(lambda w: bool(self._holding(w)), 0, width - 1)
        first, *others = self._holding(width, neighbours=True)
        return _NOT_UNIQUE if others else (fn.number(first), fn.number(first + width))

    def _holding(self, width: int, neighbours: bool = False) -> list[int]:
        """The first counts of runs that hold the mass. The best run is among them, and so is a second if any is."""
        start = max(self.low, self.least_last - width)
        stop = self.most_first if self.high is None else min(self.most_first, self.high - width)
        support = self.member.support()
        if stop < start:
            return []
        if isinstance(support, Integers) and support.labels:
            return [k for k in range(start, stop + 1) if self._holds(k, width)]
        best = {_least(lambda k: not self._gains(k, width), start, stop)}
        if start < stop:  # about a valley, the best is at an end
            if not self._gains(start, width):
                best.add(start)
            if self._gains(stop - 1, width):
                best.add(stop)
        if neighbours:
            best = {k + step for k in best for step in (-1, 0, 1)}
        return [k for k in sorted(best) if start <= k <= stop and self._holds(k, width)]

    def _gains(self, first: int, width: int) -> bool:
        """Whether the run holds more once it is moved up by one."""
        with working(fn.bits + extra_bits(self.member) + 2 * (abs(first) + width).bit_length()):
            leaves, joins = (self.member.log_kernel(fn.number(k)) for k in (first, first + width + 1))
            return bool(joins > leaves)

    def _holds(self, first: int, width: int) -> bool:
        if first == self.low:
            return first + width >= self.least_last
        spare = self.below(first + width) - self.below(first - 1) - self.mass
        if spare == 0 or not fn.is_zero(spare):
            return bool(spare >= 0)
        if fn.name == "arb" and fn.bits < _TIE_BITS:
            raise Imprecise("a run's mass could not be told from the one asked for")
        fn.estimate(spare, 0)  # so that the result is not called proved
        return True


def _count(x: Number) -> int:
    if fn.magnitude(x) > _LARGEST_COUNT_BITS:
        raise NotCertified(f"the shortest run is out of reach: its counts are beyond 2^{_LARGEST_COUNT_BITS}")
    return fn.floor(x)


def _least(holds: Callable[[int], bool], low: int, high: int) -> int:
    """The first whole number at which something holds that then goes on holding. It is taken to hold at `high`."""
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle + 1, high)
    return high
