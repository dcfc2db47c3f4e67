"""The quantiles of the ratio of two independent positive points."""

from conjref.arithmetic import INF, NEG_INF, Extended, Number, fn, working
from conjref.errors import InputError, NotConverged
from conjref.integrate import integrate
from conjref.tails.comparing.chances import are_equal
from conjref.tails.comparing.densities import POSITIVE_PART, bits_wanted, integrals_of, shifted
from conjref.tails.comparing.ordered import Ordered
from conjref.tails.comparing.panels import Curve
from conjref.tails.numeric import extra_bits
from conjref.tails.univariate import Univariate

_GUARD_BITS = 8
_ROUGH_BITS = 40  # of the first steps towards a quantile
_SETTLED_BITS = 14  # a step as small as this is in the range where Newton's method doubles the digits
_PEAK_DIGITS = 4
_MOST_STEPS = 60
_NOT_FOUND = "the quantile of the ratio was not found"


def ratio_quantile(first: Univariate, second: Univariate, q: Number) -> Number:
    """The quantile of first / second."""
    (low, high), (other_low, other_high) = first.extent(), second.extent()
    if low < 0 or other_low < 0:
        raise InputError("a ratio's quantile needs two distributions of positive numbers")
    if q == 0:
        return fn.number(low) / other_high
    if q == 1:
        return INF if other_low == 0 else high / fn.number(other_low)
    if 2 * q == 1 and are_equal(first, second):
        return fn.number(1)
    if first.ratio_to:
        return first.ratio_to(second).quantile(q)
    if 2 * q > 1:
        with working(fn.bits + _GUARD_BITS):
            return 1 / _lower_quantile(second, first, 1 - q)
    return _lower_quantile(first, second, q)


def ratio_tail(first: Univariate, second: Univariate, ratio: Number) -> list[Number]:
    """P(first / second < ratio) for an exact ratio, and its derivative in the ratio's logarithm.

    Two poles can make the derivative infinite at a ratio of 1. There it is given for the next ratio below.
    """
    if ratio == 1 and _poles_at_shared_end(first, second) == 2:
        below = fn.middle(1 - fn.real(2) ** -fn.bits)
        return [_tail(first, second, ratio)[0], _tail(first, second, below, with_slope=True)[1]]
    return _tail(first, second, ratio, with_slope=True)


def _tail(
    first: Univariate, second: Univariate, ratio: Number, bits: int = 0, *, with_slope: bool = False
) -> list[Number]:
    def wanted(x: Curve, y: Curve) -> list[Ordered]:
        if first.in_logarithms:
            moved = shifted(y, fn.log(ratio))
            slope = Ordered((moved, x))
        else:
            moved = y.scaled(ratio)
            slope = Ordered((moved, x, POSITIVE_PART))
        tail = Ordered((moved,), below=(x,))
        return [tail, slope] if with_slope else [tail]

    lost_bits = _leading_zeros(ratio - 1) if _poles_at_shared_end(first, second) else 0
    return integrals_of([first, second], wanted, bits or fn.bits, lost_bits)


def _poles_at_shared_end(first: Univariate, second: Univariate) -> int:
    """How many of the two densities are infinite at an upper end that they share, as a Beta's can be at 1."""
    high = first.extent()[1]
    if high is INF or not high == second.extent()[1]:  # noqa: SIM201  (balls that overlap are neither == nor !=)
        return 0
    return sum(member.support().contains(high) and member.log_kernel(high) is INF for member in (first, second))


def _leading_zeros(x: Number) -> int:
    """About how many bits a small number lies below 1."""
    return max(0, -fn.magnitude(x))


def _lower_quantile(first: Univariate, second: Univariate, q: Number) -> Number:
    """For q up to 1/2."""
    target = bits_wanted()
    with working(target + extra_bits(first, second)):
        search = _CuspSearch if _poles_at_shared_end(first, second) else _Search
        return search(first, second, q, target).quantile()


class _Search:
    """Newton's method on the log of the lower tail against the log of the ratio, which is called `at`.

    `unit` is how far the log of the ratio moves while that of the tail moves by 1.
    """

    added_bits = 0  # to those of every integral

    def __init__(self, first: Univariate, second: Univariate, q: Number, target: int) -> None:
        self.first, self.second, self.q, self.target = first, second, q, target

    def quantile(self) -> Number:
        """Once a rough search has settled, the bits are doubled at each step."""
        at, unit = self._rough()
        target = self.target + max(0, fn.magnitude(unit))
        ladder = [target]
        while ladder[-1] > 3 * _SETTLED_BITS:
            ladder.append(ladder[-1] // 2 + 4)
        with working(target + extra_bits(self.first, self.second) + max(0, fn.magnitude(at))):
            for bits in [*ladder[::-1], target, target]:
                at = fn.middle(at)
                step, unit = self._step(at, bits)
                if isinstance(step, Extended):
                    break
                error = 4 * fn.middle(step) ** 2 / self._straight_for(at, unit)
                at += step
                if bits == target and error < fn.real(2) ** -target * (1 + unit):
                    return fn.exp(fn.estimate(at, error))
        raise NotConverged(_NOT_FOUND)

    def _rough(self) -> tuple[Number, Number]:
        """Steps inside a bracket until they are small. It gives `at` and `unit`."""
        low, at, high = self._bracket()
        for _ in range(_MOST_STEPS):
            at = fn.middle(at)
            step, unit = self._step(at, _ROUGH_BITS)
            following = step
            if not isinstance(step, Extended):
                step = fn.middle(step)
                if abs(step) * 2**_SETTLED_BITS < self._straight_for(at, unit):
                    return at + step, unit
                following = self._following(at, step, unit)
            low, high = (at, high) if step > 0 else (low, at)
            at = following if low < following < high else self._between(low, high)
        raise NotConverged(_NOT_FOUND)

    def _step(self, at: Number, bits: int) -> tuple[Number, Number]:
        """Newton's step, and `unit`. Outside the ratio's support both are infinite."""
        with working(bits + _leading_zeros(at)):
            ratio = fn.middle(fn.exp(at))
        tail, slope = _tail(self.first, self.second, ratio, bits + self.added_bits, with_slope=True)
        if tail == 0 or slope == 0:
            return INF if tail == 0 else NEG_INF, INF
        unit = tail / slope
        rounding = fn.log(ratio) - at
        return fn.log(self.q / tail) * unit + rounding, fn.middle(unit)

    def _bracket(self) -> tuple[Number, Number, Number]:
        """Bounds on the log of the quantile, with a guess between them.

        The ratio is below first's quantile at t over second's at 1 - t with a chance from t^2 to 2 t. Where quantiles
        take quadrature they would cost more than they save, and the guess is the ratio of the peaks.
        """
        first, second, q = self.first, self.second, self.q
        if type(first).tails is Univariate.tails:
            top, bottom = (integrate(x.log_kernel, x.support(), digits=_PEAK_DIGITS).peak for x in (first, second))
            return NEG_INF, fn.middle(fn.log(top / bottom)), INF
        with working(_ROUGH_BITS + extra_bits(first, second) - fn.magnitude(q)):
            levels = q / 2, fn.sqrt(q)
            low, high = (fn.middle(fn.log(first.quantile(t)) - fn.log(second.quantile(1 - t))) for t in levels)
        return low, (low + high) / 2, high

    def _straight_for(self, at: Number, unit: Number) -> Number:
        """About how far from `at` the tangent stays close to the curve."""
        return unit

    def _following(self, at: Number, step: Number, unit: Number) -> Number:
        """The point that the rough search tries next, if it is inside the bracket."""
        return at + step

    def _between(self, low: Number, high: Number) -> Number:
        """The point that it tries otherwise."""
        return (low + high) / 2


class _CuspSearch(_Search):
    """Where a density has a pole at an end that both share, the tail leaves its value at a ratio of 1 as a power does.

    For two Betas the power is the sum of their second shapes. If that is small, most quantiles are 1 to hundreds of
    digits, and Newton's method overshoots on the rest. So this search stays on one side of 1, and follows the power.
    """

    def __init__(self, first: Univariate, second: Univariate, q: Number, target: int) -> None:
        super().__init__(first, second, q, target)
        self.nearest = fn.real(2) ** -target  # a ratio as near to 1 as this is 1 to all the bits wanted
        self.rise = fn.log(q / _tail(first, second, fn.number(1), target)[0])  # of the log tail, up to the quantile
        self.added_bits = target if fn.is_zero(self.rise) else _leading_zeros(self.rise)

    def quantile(self) -> Number:
        def tail_at(ratio: Number) -> Number:
            return _tail(self.first, self.second, fn.middle(ratio), _ROUGH_BITS + self.added_bits)[0]

        is_not_below = self.rise > 0 or tail_at(1 - self.nearest) < self.q
        if is_not_below and (self.rise < 0 or tail_at(1 + self.nearest) > self.q):
            return fn.estimate(fn.real(1), self.nearest)
        return super().quantile()

    def _bracket(self) -> tuple[Number, Number, Number]:
        low, _, high = super()._bracket()
        if fn.sign(self.rise) > 0:
            low = max(low, self.nearest / 2)
        else:
            high = min(high, -self.nearest / 2)
        is_open = isinstance(low, Extended) or isinstance(high, Extended)
        return low, fn.real(fn.sign(self.rise)) if is_open else (low + high) / 2, high

    def _straight_for(self, at: Number, unit: Number) -> Number:
        return min(unit, abs(at))

    def _following(self, at: Number, step: Number, unit: Number) -> Number:
        risen = fn.middle(self.rise - step / unit)
        if not self.rise / risen > 0:
            return at + step
        power = at / (risen * unit)
        return fn.middle(at * fn.exp(fn.log(fn.middle(self.rise) / risen) / power))

    def _between(self, low: Number, high: Number) -> Number:
        return fn.sqrt(low * high) * fn.sign(self.rise)
