"""The short cuts to tails and quantiles must hold the true value, which Arb's own functions give at more bits."""

import pytest
from flint import arb, fmpq

from conjref.arithmetic import Balls, working
from conjref.tails import incomplete_beta, incomplete_gamma, newton
from conjref.tails.expansions import slope_in_log
from conjref.tails.newton import quantile_by_newton
from conjref.tails.special import _about_middle

BITS, TRUE_BITS = 64, 600
SHAPES = [(0.002, None), (0.75, None), (41.5, None), (0.004, 0.25), (2.5, 0.125), (30.0, 700.5)]


def true_tails(a, b, x):
    """Of Gamma(a) if b is None, and otherwise of the odds of Beta(a, b)."""
    if b is None:
        return x.gamma_lower(a, regularized=1), x.gamma_upper(a, regularized=1)
    if x > 1:  # Arb is slow next to the upper end
        return true_tails(b, a, 1 / x)[::-1]
    lower = (x / (1 + x)).beta_lower(a, b, regularized=1)
    return lower, 1 - lower


def balls(a, b):
    return arb(a), b and arb(b)


def holds_the_root(found, a, b, below):
    with working(TRUE_BITS, Balls):
        return true_tails(a, b, found.lower())[0] < below < true_tails(a, b, found.upper())[0]


@pytest.mark.parametrize("below", [fmpq(1, 3), fmpq(7, 8), 1 - fmpq(1, 10**12)])
@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_newton_encloses_a_quantile_tightly(a, b, below):
    with working(BITS, Balls):
        found = quantile_by_newton(below, 1 - below, *balls(a, b))
    assert found.rel_accuracy_bits() >= BITS - 2
    assert holds_the_root(found, a, b, below)


@pytest.mark.parametrize(("guess", "is_near"), [(2.6740603, True), (2.674061, True), (2.7, False), (1e-30, False)])
def test_newton_does_not_trust_its_guess(monkeypatch, guess, is_near):
    """The median of Gamma(3) is 2.67406031372."""
    monkeypatch.setattr(newton, "_in_floats", lambda *arguments: guess)
    with working(BITS, Balls):
        found = quantile_by_newton(fmpq(1, 2), fmpq(1, 2), arb(3), None)
    assert holds_the_root(found, 3, None, fmpq(1, 2)) if is_near else found is None


@pytest.mark.parametrize("middle", [2.0**-40, 0.046875, 1.0, 37.0])
@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_tails_from_the_middle_of_a_ball_hold_those_at_its_ends(a, b, middle):
    with working(BITS, Balls):
        x = arb(middle, middle * 2.0**-24)
        found = _about_middle(*balls(a, b), x)
    with working(8 * TRUE_BITS, Balls):  # a tail is as small as 1e-1100
        at_ends = [true_tails(a, b, end) for end in (x.lower(), x.upper())]
        for tail, one, other in zip(found, *at_ends, strict=True):
            assert tail.contains(one) and tail.contains(other)
            assert tail.rad() < abs(one - other) * 0.51 + one * 2.0 ** (4 - BITS)


@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_a_wide_ball_is_enclosed_from_its_ends(a, b):
    with working(BITS, Balls):
        x = arb(1, 0.5)
        found = incomplete_gamma(arb(a), x) if b is None else incomplete_beta(arb(a), arb(b), x)
    with working(TRUE_BITS, Balls):
        assert all(found[0].contains(true_tails(a, b, arb(end))[0]) for end in (0.5, 1.5))


@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_the_slope_holds_a_difference_quotient(a, b):
    """By the mean value theorem, in log x."""
    low, high = arb(2), arb(2 + 2.0**-20)
    with working(BITS, Balls):
        slope = slope_in_log(*balls(a, b), low.union(high))
    with working(4 * TRUE_BITS, Balls):
        quotient = (true_tails(a, b, low)[1] - true_tails(a, b, high)[1]) / (high / low).log()
        assert slope.contains(quotient) and slope.rel_accuracy_bits() > 8


def test_a_ball_next_to_zero_needs_no_more_precision_than_a_point():
    with working(BITS, Balls):
        x = arb(2) ** -1_000_000 / 3
        assert incomplete_gamma(arb(1), x)[0].overlaps(-(-x).expm1())
