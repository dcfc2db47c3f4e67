"""The incomplete gamma and beta functions as parts of an expression. Both run from 0 to 1."""

from collections.abc import Callable

from flint import arb

from conjref.arithmetic import Number, fn, working
from conjref.symbolic.algebra import exp, power
from conjref.symbolic.functions import LOGGAMMA, Expansion, Function, on_half_line, special, within
from conjref.symbolic.nodes import Formula
from conjref.symbolic.numbers import HALF, ONE, ZERO
from conjref.symbolic.ranges import NOUGHT, Range
from conjref.symbolic.work import spend
from conjref.tails import incomplete_beta, incomplete_gamma

_WORK = 150
_SERIES_WORK = 10_000
_MODERATE = 120  # Arb's own functions are tried for arguments up to this size
_SPARE_BITS = 40


def _quickly(on_arb: Callable[[], arb], robust: Callable[[], Number], *arguments: Number) -> Number:
    """Arb's function is many times faster than the reference's, but may lose its digits."""
    if all(size < _MODERATE for size in arguments):
        with working(fn.bits + _SPARE_BITS):
            found = on_arb()
        if found.rel_accuracy_bits() >= min(fn.bits, *(arb(x).rel_accuracy_bits() for x in arguments)) - _SPARE_BITS:
            return found
    spend(_SERIES_WORK * (1 + max(0, fn.magnitude(sum(arguments[1:])) - 10)))
    return robust()


def _lower_gamma(x: Number, a: Number) -> Number:
    if x > a + 1 and (rest := _upper_gamma(x, a)) < HALF:
        return 1 - rest
    return _quickly(lambda: arb(x).gamma_lower(a, regularized=1), lambda: incomplete_gamma(a, x)[0], x, a)


def _upper_gamma(x: Number, a: Number) -> Number:
    return _quickly(lambda: arb(x).gamma_upper(a, regularized=1), lambda: incomplete_gamma(a, x)[1], x / (1 + x), a)


def _beta_of_odds(odds: Number, a: Number, b: Number) -> Number:
    def on_arb() -> arb:
        if odds > 1:
            return 1 - (1 / (1 + arb(odds))).beta_lower(b, a, regularized=1)
        return (odds / (1 + arb(odds))).beta_lower(a, b, regularized=1)

    return _quickly(on_arb, lambda: incomplete_beta(a, b, odds)[0], odds / (1 + odds), a, b)


def log_beta(a: Formula, b: Formula) -> Formula:
    return LOGGAMMA(a) + LOGGAMMA(b) - LOGGAMMA(a + b)


def _gamma_density(x: Formula, a: Number) -> Formula:
    return power(x, a - 1) * exp(-x - LOGGAMMA(a))


def _lower_near_zero(x: Formula, a: Number) -> Expansion:
    return Expansion((a + 1) / 4, _gamma_density(x, a) * x / a * (1 + within(0, 2 / (a + 1)) * x))


def _upper_far(x: Formula, a: Number) -> Expansion:
    spread = 2 * abs(a - 1)
    return Expansion(2 * spread + 1, _gamma_density(x, a) * (1 + within(-spread, spread) / x))


def _rest_of(expansion: Expansion) -> Expansion:
    return Expansion(expansion.threshold, 1 - expansion.formula)


def _beta_density(odds: Formula, a: Number, b: Number) -> Formula:
    return power(odds, a - 1) * power(1 + odds, -a - b) * exp(-log_beta(a, b))


def _beta_near_zero(odds: Formula, a: Number, b: Number) -> Expansion:
    growth = 1 + (a + b) / (a + 1)
    return Expansion(1 / (4 * growth), _beta_density(odds, a, b) * odds / a * (1 + within(0, 2 * growth) * odds))


def _beta_far(odds: Formula, a: Number, b: Number) -> Expansion:
    mirrored = _beta_near_zero(1 / odds, b, a)
    return Expansion(1 / mirrored.threshold, 1 - mirrored.formula)


def _rising(x: Range, function: Function, *parameters: Number) -> Range:
    return x.rising(lambda end: arb(function(end, *parameters)), NOUGHT, arb(1))


def _falling(x: Range, a: Number) -> Range:
    return (-x).rising(lambda end: arb(UPPER_GAMMA(-end, a)), NOUGHT, arb(1))


LOWER_GAMMA: Function = Function(
    _lower_gamma,
    on_half_line(lambda x, a: _rising(x, LOWER_GAMMA, a)),
    _gamma_density,
    special("gammainc"),
    near_infinity=lambda x, a: _rest_of(_upper_far(x, a)),
    near_zero=_lower_near_zero,
    limits=(ZERO, ONE),
    work=_WORK,
)
UPPER_GAMMA: Function = Function(
    _upper_gamma,
    on_half_line(_falling),
    lambda x, a: -_gamma_density(x, a),
    special("gammaincc"),
    near_infinity=_upper_far,
    near_zero=lambda x, a: _rest_of(_lower_near_zero(x, a)),
    limits=(ONE, ZERO),
    work=_WORK,
)
# Its argument is the odds x / (1 - x), so the upper tail is the same function of their reciprocal.
BETA_OF_ODDS: Function = Function(
    _beta_of_odds,
    on_half_line(lambda odds, a, b: _rising(odds, BETA_OF_ODDS, a, b)),
    _beta_density,
    lambda odds, a, b: special("betainc")(odds / (1 + odds), a, b),
    near_infinity=_beta_far,
    near_zero=_beta_near_zero,
    limits=(ZERO, ONE),
    work=_WORK,
)
