"""A family on the line, given that its point lies from `low` to `high`."""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Array, Extended, Number, exact, fn, show, to_float, working
from conjref.caching import cached_property
from conjref.errors import InputError
from conjref.families._restricted_draws import restricted_draws
from conjref.model import Domain, Integers, Interval, parameter
from conjref.numerics.drawing import Source
from conjref.tails import Tails, Univariate

_LEAST_KEPT = 1 / 8  # of the parent's draws, for it to be worth discarding the others
_LEVEL_BITS = 256  # that may be spent on telling a level from 1
_DRAWN_BITS = 5  # of a drawn end's distance from where it was measured


class Truncated(Univariate, abstract=True):
    """`class Name(Truncated, of=Parent)` has the parent's parameters, then `low` and `high`.

    Both ends are included. Either may be infinite, or lie outside the parent's support, and then cuts nothing off.
    """

    Parent: ClassVar[type[Univariate]]
    subtracts_tails = True

    # Optional closed form: the mean, under this member, of another's log kernel. Without it, that is integrated.
    mean_log_kernel: Callable[[Any], Number] | None = None

    low: Number
    high: Number

    def __init_subclass__(cls, of: type[Univariate], counts: bool = False) -> None:
        cls.Parent = of
        for name in (name for p in of.parameters.values() for name in p.names):
            setattr(cls, name, getattr(of, name))
        line = Integers if counts else Interval
        cls.low = parameter(line(None, infinity=NEG_INF))
        cls.high = parameter(lambda s: line(None if s.low is NEG_INF else s.low, infinity=INF))
        for name in ("low", "high"):
            vars(cls)[name].__set_name__(cls, name)
        cls.formulas = {"density": f"{of.formulas['density']}, over its mass from low to high"}
        super().__init_subclass__()

    def stein_kernel(self) -> tuple[Number, Number, Number]:
        """The coefficients of 1, x and x^2 in the w(x) that gives the moments.

        With the parent's density f, (mean - x) f is the derivative of w f, or for counts its forward difference.
        """
        raise NotImplementedError

    @cached_property
    def parent(self) -> Any:
        return self.Parent(**{name: value for name, value in self.given.items() if name not in ("low", "high")})

    @cached_property
    def _cuts(self) -> tuple[bool, bool]:
        """Whether each end leaves some of the parent's mass out."""
        first, last = self.parent.extent()
        return _is_below(first, self.low), _is_below(self.high, last)

    def check(self) -> None:
        low, high = self.extent()
        if _is_below(high, low) or not (self.support().discrete or _is_below(low, high)):
            raise InputError(f"{self.Parent.id} has no mass from {show(self.low)} to {show(self.high)}")

    def support(self) -> Domain:
        whole = self.parent.support()
        cuts_below, cuts_above = self._cuts
        low = self.low if cuts_below else whole.low
        high = self.high if cuts_above else whole.high
        return Integers(low, high) if whole.discrete else Interval(low, high, low is not None, high is not None)

    def log_kernel(self, x: Number) -> Number:
        return self.parent.log_kernel(x)

    def log_normaliser(self) -> Number:
        return self.parent.log_normaliser() + fn.log(self._mass)

    def _parent_tails(self, x: Number) -> Tails:
        return fn.by_series(lambda parent, x: parent.split(x), lambda parent, x: parent.logpdf(x), self.parent, x)

    @cached_property
    def _at_ends(self) -> tuple[Tails, Tails]:
        """The parent's tails just before `low`, and at `high`."""
        zero, one = fn.number(0), fn.number(1)
        before = self.low - 1 if self.support().discrete else self.low
        cuts_below, cuts_above = self._cuts
        at_low = self._parent_tails(before) if cuts_below else (zero, one)
        at_high = self._parent_tails(self.high) if cuts_above else (one, zero)
        return at_low, at_high

    @cached_property
    def _mass(self) -> Number:
        return _between(*self._at_ends)

    def kept_mass(self) -> Number:
        return self._mass

    def tails(self, x: Number) -> Tails:
        (at_low, at_high), at_x = self._at_ends, self._parent_tails(x)
        return _between(at_low, at_x) / self._mass, _between(at_x, at_high) / self._mass

    def inverse_cdf(self, q: Number) -> Number:
        """The parent's quantile, unless its level is too close to 1 to be held."""
        at_low, at_high = self._at_ends
        below, above = at_low[0] + q * self._mass, at_high[1] + (1 - q) * self._mass
        if self.support().discrete or fn.magnitude(above) < -_LEVEL_BITS:
            return super().inverse_cdf(q)
        if fn.is_zero(below - above):  # as between symmetric ends: no ball tells the side of the parent's median
            median = self.parent.inverse_cdf(fn.number(1) / 2)
            return fn.widen(median, (below - above) / self.parent.pdf(median))
        if below < above:
            return self.parent.inverse_cdf(below)
        with working(fn.bits - fn.magnitude(above) + 1):
            return self.parent.inverse_cdf(1 - above)

    def shifted_moments(self, order: int) -> list[Number]:
        """E[y^k] for k from 0 to `order`, where y is x less the parent's mean.

        By parts, E[y g] is E[w g'] less what w f g gains between the ends. For counts, g' is a backward difference.
        """
        centre, step = self.parent.expectation(), int(self.support().discrete)
        constant, linear, square = self.stein_kernel()
        in_y = (constant + (linear + square * centre) * centre, linear + 2 * square * centre, square)
        cut = zip((self.low, self.high + step), (1, -1), self._cuts, strict=True)
        ends = [
            (x - step - centre, (constant + (linear + square * x) * x) * self.parent.pdf(x) * side / self._mass)
            for x, side, cuts in cut
            if cuts
        ]
        moments = [fn.number(1)]
        for k in range(order):
            slope = {j: math.comb(k, j) * (-step) ** (k - 1 - j) for j in range(k)}  # of y^k, by powers of y
            known = [(w * c, i + j) for i, w in enumerate(in_y) for j, c in slope.items() if c and i + j <= k]
            total = sum(c * moments[power] for c, power in known) + sum(y**k * flux for y, flux in ends)
            moments.append(total / (1 - k * fn.number(square)))
        return moments

    def expectation(self) -> Number:
        low, high = self.extent()
        return low if low == high else self.parent.expectation() + self.shifted_moments(1)[1]

    def var(self) -> Number:
        low, high = self.extent()
        if low == high:
            return fn.number(0)
        _, first, second = self.shifted_moments(2)
        return second - first * first

    def moments(self) -> list[Number]:
        low, high = self.extent()
        return [fn.number(0)] * 4 if low == high else self.shifted_moments(4)[1:]

    def mode(self) -> Number:
        low, high = self.extent()
        if (peak := self.parent.mode()) is not UNDEFINED:
            if _is_below(peak, low):
                return low
            return high if _is_below(high, peak) else peak
        rise = self.log_kernel(high) - self.log_kernel(low)  # the parent is flat, or has a pole at each end
        if rise is UNDEFINED or fn.is_zero(rise):
            return UNDEFINED
        return high if rise > 0 else low

    def entropy(self) -> Number:
        return self.log_normaliser() - self.mean_log_kernel(self) if self.mean_log_kernel else super().entropy()

    def kl(self, other: Self) -> Number:
        if not (self.mean_log_kernel and self.within(other)):
            return super().kl(other)
        return other.log_normaliser() - self.mean_log_kernel(other) - self.entropy()

    def sample(self, rng: Generator, size: int) -> Array:
        if (kept := to_float(self._mass)) < _LEAST_KEPT:
            return restricted_draws(self, math.sqrt(to_float(self.parent.var())), rng, size)
        low, high = to_float(self.low), to_float(self.high)
        draws = self.parent.sample(rng, 0)
        while len(draws) < size:
            more = self.parent.sample(rng, math.ceil((size - len(draws)) / kept))
            draws = np.concatenate([draws, more[(low <= more) & (more <= high)]])
        return draws[:size]

    @classmethod
    def placed(cls, drawn: Mapping[str, Any], source: Source) -> dict[str, Any]:
        """The end that is nearer to the parent's mean lies where the regime says. The other is often left open."""
        parent = cls(**drawn).parent
        mean, sd = to_float(parent.expectation()), math.sqrt(to_float(parent.var()))
        first, last = map(to_float, parent.extent())
        nearest, farthest = source.regime.deviations
        distance = sd * (nearest + (farthest - nearest) * source.integer(0, 32) / 32)
        width = sd * math.ldexp(source.mantissa(), source.integer(*source.regime.widths))
        side = source.regime.side or (-1) ** source.integer(0, 1)
        inner = _moved(mean, distance * side, first, last)
        outer = _moved(inner, width * side, first, last) if source.integer(0, 2) else (first, last)[side > 0]
        low, high = sorted(source.rounded(end) for end in (inner, outer))
        if parent.support().discrete:
            low, high = np.floor(low), np.ceil(high) + 1
        return {"low": NEG_INF if math.isinf(low) else exact(low), "high": INF if math.isinf(high) else exact(high)}


def _between(first: Tails, second: Tails) -> Number:
    """The mass between two points, from the tails that are the smaller there."""
    return first[1] - second[1] if first[1] < second[0] else second[0] - first[0]


def _is_below(x: Number, y: Number) -> bool:
    if isinstance(x, Extended) or isinstance(y, Extended):
        return x is not y and (x is NEG_INF or y is INF)
    return fn.sign(y - x) > 0


def _moved(start: float, move: float, first: float, last: float) -> float:
    """By about `move`, but short of the support's ends, and to a number of few digits."""
    end = last if move > 0 else first
    room = abs(end - start)
    if not room or not move:
        return start
    point = start + move if math.isinf(room) else end + (start - end) / (1 + abs(move) / room)
    grain = math.ldexp(1, math.frexp(min(abs(point - start), abs(end - point)))[1] - _DRAWN_BITS)
    return point - math.remainder(point, grain)
