"""Every bound is checked against the formula's own values, which mpmath works out."""

import random

import mpmath
import pytest
from flint import arb, fmpq

from conjref.arithmetic import INF, to_ball, working
from conjref.integrate.bounded.integrals import integral
from conjref.integrate.bounded.sums import series
from conjref.numerics.bounds import Enclosures
from conjref.numerics.crossings import zeros
from conjref.reduction.incomplete import BETA_OF_ODDS, LOWER_GAMMA, UPPER_GAMMA
from conjref.symbolic.algebra import Variable, exp, log
from conjref.symbolic.functions import ATAN, BESSEL_I, ERFC, LOGGAMMA, POLYGAMMA, SIN
from conjref.symbolic.growth import Unsettled
from conjref.symbolic.tails import Tail
from conjref.symbolic.tracing import Tracing

mp = mpmath.MPContext()
mp.dps = 150
A = fmpq(5, 2)

# Each function of a positive number, as an expression and by mpmath.
FUNCTIONS = [
    (lambda x: x, lambda x: x),
    (lambda x: log(1 + x), mp.log1p),
    (lambda x: exp(-x), lambda x: mp.exp(-x)),
    (lambda x: (1 + x * x) ** fmpq(-7, 3), lambda x: (1 + x * x) ** (mp.mpf(-7) / 3)),
    (lambda x: 1 / (exp(x) + exp(-x)), lambda x: mp.sech(x) / 2),
    (lambda x: abs(x - 2), lambda x: abs(x - 2)),
    (SIN, mp.sin),
    (ATAN, mp.atan),
    (ERFC, mp.erfc),
    (LOGGAMMA, mp.loggamma),
    (lambda x: POLYGAMMA(x, 0), mp.digamma),
    (lambda x: POLYGAMMA(x, 1), lambda x: mp.polygamma(1, x)),
    (lambda x: BESSEL_I(x, 1), lambda x: mp.besseli(1, x)),
    (lambda x: LOWER_GAMMA(x, A), lambda x: mp.gammainc(2.5, 0, x, regularized=True)),
    (lambda x: UPPER_GAMMA(x, A), lambda x: mp.gammainc(2.5, x, regularized=True)),
    (lambda x: BETA_OF_ODDS(x, A, 3), lambda x: mp.betainc(2.5, 3, 0, x / (1 + x), regularized=True)),
]


@pytest.fixture(autouse=True)
def _tracing():
    with working(200, Tracing):
        yield


def holds(bounds, value):
    ball = to_ball(value) * arb(1, 1e-50)
    return not (ball < bounds.low or ball > bounds.high)


@pytest.mark.parametrize("k", range(len(FUNCTIONS)))
def test_a_range_holds_every_value(k):
    rng, x = random.Random(k), Variable(0)
    (f, plain_f), (g, plain_g) = FUNCTIONS[k], rng.choice(FUNCTIONS)
    enclosure = Enclosures(f(x) * g(x) - f(2 * x), x)
    for _ in range(6):
        low = 10 ** rng.uniform(-2, 1.5)
        high = low * (1 + 10 ** rng.uniform(-4, 0.5))
        bounds = enclosure.over(arb(low), arb(high))
        assert bounds.is_bounded
        for point in map(mp.mpf, (low, high, rng.uniform(low, high))):
            assert holds(bounds, plain_f(point) * plain_g(point) - plain_f(2 * point))


@pytest.mark.parametrize("k", range(len(FUNCTIONS)))
@pytest.mark.parametrize("direction", [1, -1])
def test_a_tail_s_series_holds_every_value_beyond_its_start(k, direction):
    (f, plain), u = FUNCTIONS[k], Variable(0)
    for start in (4, 5, 8):
        try:
            tail = Tail(f(exp(u * direction)), u, start)
        except Unsettled:
            continue
        for point in (start, start + 0.5, start + 2):
            assert holds(tail.range, plain(mp.exp(mp.mpf(point) * direction)))
        return
    pytest.fail("no tail was bounded")


def test_zeros_are_all_found_however_close():
    x = Variable(0)
    found = zeros(exp(-(10**12) * (x - 77) ** 2) + exp(-x) - fmpq(1, 2), x, 0, None)
    expected = [mp.log(2), *(77 + side * mp.sqrt(mp.log(2)) / 10**6 for side in (-1, 1))]
    assert [float(zero) for zero in found] == pytest.approx(list(map(float, expected)), rel=1e-14)


def test_a_needle_a_slow_tail_and_a_late_divergence():
    x, k = Variable(0), Variable(1, whole=True)
    needle = integral(1 / (1 + 10**20 * (x - 3) ** 2), x, 30) * 10**10
    assert needle.overlaps(to_ball(mp.pi / 2 + mp.atan(3 * 10**10)))
    assert needle.rel_accuracy_bits() > 95
    assert integral(log(1 + x) * (1 + x) ** fmpq(-11, 10), x, 30).overlaps(arb(100))
    assert series(k**-3, k, 30).overlaps(to_ball(mp.zeta(3)))
    assert integral(exp(x - 50 * log(x) ** 2) / x, x, 30) is INF
