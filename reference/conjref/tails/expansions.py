"""The incomplete gamma and beta functions, in a number of terms that grows with the digits and with nothing else.

Both are tails of the density proportional to t^(a-1) (1 + t/b)^(-a-b), the first with b infinite. Every remainder
is bounded, so on Arb the result is proved. Arb's own functions can take seconds even at a shape of 320.
"""

import math
from collections.abc import Callable

from conjref.arithmetic import Number, fn, working
from conjref.errors import NotConverged
from conjref.tails.primitive import size_bits

_GUARD_BITS = 32
_STRIDE = 8  # terms between two looks at the remainder
_NATS_PER_BIT, _BITS_PER_NAT = 0.7, 1.5  # each rounded up
_SPARE_NATS = 8
_LARGE_SHAPE = 12  # times the nats wanted: from here on, both series are slow near the peak
_FAR_POINT = 1.2  # times the nats wanted: past this and a margin, the upper series gets there before it diverges
_FAR_MARGIN = 20
_TERMS_PER_NAT, _SPARE_TERMS = 40, 1_000  # after which a series is given up


def expanded_tails(a: Number, b: Number | None, x: Number) -> tuple[Number, Number]:
    """The mass below and above `x`: a Gamma(a) variate if `b` is None, or else odds of Beta(a, b) of at most 1."""
    bits = fn.bits
    nats = _NATS_PER_BIT * bits + _SPARE_NATS  # minus the log of the relative error wanted
    point = x if b is None else x * b
    with working(bits + _GUARD_BITS + _lost_bits(a, b, x)):
        above = bool(point > a)
        if a > int(_LARGE_SHAPE * nats) and 3 * a < 4 * point and 3 * point < 4 * a:
            with working(fn.bits + bits):
                far = _Density(a, b, x).near_peak(above, nats)
        elif above and point > int(_FAR_POINT * nats) + _FAR_MARGIN:
            far = _Density(a, b, x).upper(nats)
        else:
            # The upper tail will be a difference, of about exp(-point).
            lost = int(_BITS_PER_NAT * float(point)) + 8 if above else 0
            with working(fn.bits + lost):
                lower = _Density(a, b, x).lower(nats + _NATS_PER_BIT * (lost + max(0, -fn.magnitude(a))))
                return lower, 1 - lower
        return (1 - far, far) if above else (far, 1 - far)


def slope_in_log(a: Number, b: Number | None, x: Number) -> Number:
    """The derivative in log x of the mass below `x`. Here `x` may be a ball, and the odds may be above 1."""
    with working(fn.bits + _lost_bits(a, b, x)):
        density = _Density(a, b, x)
        return density.front(density.t)


def _lost_bits(a: Number, b: Number | None, x: Number) -> int:
    """What the terms of the log density can lose by cancelling."""
    return size_bits(a, 1 + x if b is None else b) + abs(fn.magnitude(x)).bit_length()


class _Density:
    """The density at the top of this file, about the point t. `c` is 1/b, which is 0 for the Gamma."""

    def __init__(self, a: Number, b: Number | None, x: Number) -> None:
        self.a, self.b = fn.real(a), None if b is None else fn.real(b)
        if self.b is None:
            self.t, self.c, self.log_mass = fn.real(x), fn.real(0), fn.loggamma(self.a)
        else:
            self.t, self.c = fn.real(x) * self.b, 1 / self.b
            self.log_mass = fn.logbeta(self.a, self.b) + self.a * fn.log(self.b)

    def front(self, t: Number) -> Number:
        """t times the density."""
        decay = t if self.b is None else (self.a + self.b) * fn.log1p(t * self.c)
        return fn.exp(self.a * fn.log(t) - decay - self.log_mass)

    def lower_ratio(self, t: Number) -> Callable[[int], Number]:
        """Term n + 1 of the lower tail's series over term n. It moves steadily towards a limit of at most 1/2."""
        odds = t * self.c
        start, step, base = (t + self.a * odds) / (1 + odds), odds / (1 + odds), self.a + 1
        return (lambda n: start / (base + n)) if self.b is None else lambda n: (start + step * n) / (base + n)

    def upper_ratio(self, t: Number) -> Callable[[int], Number]:
        """Term n + 1 over term n, when the upper tail is integrated by parts. The terms may grow again in the end."""
        odds = t * self.c
        top, start = self.a - 1, t + odds
        return (lambda n: (top - n) / t) if self.b is None else lambda n: (top - n) / (start + odds * n)

    def lower(self, nats: float) -> Number:
        return self.front(self.t) / self.a * _series(self.lower_ratio(self.t), nats)

    def upper(self, nats: float) -> Number:
        return self.front(self.t) * (1 / self.t + self.c) * _series(self.upper_ratio(self.t), nats)

    def near_peak(self, above: bool, nats: float) -> Number:
        """The far tail, where both series are slow: an integral of the density's Taylor series, plus a bound."""
        a, t = self.a, self.t
        distance, variance = abs(t - a), a * (1 + a * self.c)
        # A first guess at how far the density takes to fall by `nats`, a little short of where a normal's would.
        reach = variance * (1.6 * nats) / (fn.sqrt(distance * distance + variance * (2 * nats)) + distance)
        negligible = self.front(t) * fn.exp(fn.real(-nats))
        while not (height := self.front(end := fn.middle(t + reach if above else t - reach))) < negligible:
            reach *= 1.1
        if above:
            beyond = _rest(height * (1 / end + self.c), self.upper_ratio(end)(0))
        else:
            beyond = _rest(height / a, self.lower_ratio(end)(0))
        return fn.widen(self._integral((t + end) / 2, abs(end - t) / 2, nats), beyond)

    def _integral(self, middle: Number, half: Number, nats: float) -> Number:
        """In u = (t - middle) / half, the density y obeys (1 + p1 u + p2 u^2) y' = (q0 + q1 u) y."""
        c = self.c
        unit = half / (middle * (1 + c * middle))
        p1, p2 = unit * (1 + 2 * c * middle), unit * c * half
        q0, q1 = unit * (self.a - 1 - (1 + c) * middle), -unit * (1 + c) * half
        tolerance = fn.exp(fn.real(-nats))
        before, term, total = fn.real(0), fn.real(1), fn.real(1)
        near, far = q0, q1 + p2
        for k in range(1, _most_terms(nats)):
            before, term = term, (near * term + far * before) / k
            near, far = near - p1, far - p2
            if k % 2 == 0:
                total += term / (k + 1)
            if k % _STRIDE == 0 and (size := abs(term) + abs(before)) < tolerance * total:
                growth = (abs(q0) + abs(q1)) / k + p1 + p2  # bounds each later term against the two before it
                if growth < 1:
                    return fn.widen(total, 2 * size / (1 - growth)) * 2 * half * self.front(middle) / middle
        raise NotConverged("the Taylor series of a density did not converge")


def _series(ratio: Callable[[int], Number], nats: float) -> Number:
    tolerance = fn.exp(fn.real(-nats))
    total, term = fn.real(0), fn.real(1)
    for n in range(_most_terms(nats)):
        step = ratio(n)
        if n % _STRIDE == 0 and step < 1 and (rest := _rest(term, step)) < tolerance * total:
            return fn.widen(total, rest)
        total += term
        term *= step
    raise NotConverged("the series of a tail did not converge")


def _rest(term: Number, ratio: Number) -> Number:
    """A bound on what either series has left from this term on, given the ratio, below 1, of the next to it."""
    return abs(term) * (2 if ratio < 0 else 2 / (1 - ratio))


def _most_terms(nats: float) -> int:
    return math.ceil(_TERMS_PER_NAT * nats) + _SPARE_TERMS
