"""Quantiles of the standard normal, t, Gamma and Beta, for 0 < q < 1."""

from collections.abc import Callable

from conjref.arithmetic import NEG_INF, Balls, Number, fn, to_ball, to_mpf, unguarded, working
from conjref.numerics.roots import positive_root
from conjref.tails.line import Tails
from conjref.tails.newton import flatness_bits, quantile_by_newton
from conjref.tails.primitive import monotone, size_bits
from conjref.tails.special import normal_tails, tails_at

_GUARD_BITS = 8


def excess(tails: Tails, q: Number) -> Number:
    """A measure of cdf - q with the same sign, from whichever tail is the small one at the quantile."""
    ratio, side = (tails[1] / (1 - q), -1) if 2 * q > 1 else (tails[0] / q, 1)
    # A ball may be too wide for a logarithm, and still show that the tail is too small.
    return (NEG_INF if ratio < 1 and not ratio > 0 else fn.log(ratio)) * side


@unguarded
def normal_quantile(q: Number) -> Number:
    side, tail = _folded(q)
    if side == 0:
        return fn.number(0)

    def at(tail: Number) -> list[Number]:
        if fn.name == "arb":
            return [fn.real(tail).erfcinv() * fn.sqrt(2)]
        flat = max(0, -fn.magnitude(1 - tail))

        def miss(z: Number) -> Number:
            return fn.log(tail / fn.erfc(z / fn.sqrt(2)))

        return [_from_arbs_root(miss, lambda tail: at(tail)[0], [tail], flat)]

    return side * monotone(at, falling=[tail])[0]


@unguarded
def student_quantile(df: Number, q: Number) -> Number:
    side, tail = _folded(q)
    return side * fn.sqrt(df / beta_quantile_odds(df / 2, fn.number(1) / 2, tail)) if side else fn.number(0)


def _folded(q: Number) -> tuple[int, Number]:
    """The side of a symmetric distribution's centre, and the mass in the two tails together."""
    with working(fn.bits + _GUARD_BITS):
        side = fn.sign(2 * q - 1)
        return side, 2 * (1 - q if side > 0 else q)


@unguarded
def gamma_quantile(a: Number, q: Number, *, upper: bool = False) -> Number:
    """Of Gamma(a, rate 1). With `upper`, q is the mass above the point."""
    if upper:
        return monotone(lambda a, q: [1 / _odds_quantile(q, None, a)], rising=[a], falling=[q])[0]
    return monotone(lambda a, q: [_odds_quantile(q, a, None)], rising=[a, q])[0]


@unguarded
def beta_quantile_odds(a: Number, b: Number, q: Number) -> Number:
    """x / (1 - x) at the quantile of Beta(a, b)."""
    if a == b and 2 * q == 1:
        return fn.number(1)
    return monotone(lambda q, a, b: [_odds_quantile(q, a, b)], rising=[q, a], falling=[b])[0]


def _odds_quantile(q: Number, a: Number | None, b: Number | None) -> Number:
    """The quantile of a Gamma(a) variate over a Gamma(b) one. None stands for the constant 1."""

    def f(x: Number) -> Number:
        if a is None:
            with working(fn.bits + size_bits(b) + 2 * _GUARD_BITS):
                x = 1 / x
            return excess(tails_at(b, None, x)[::-1], q)
        return excess(tails_at(a, b, x), q)

    shapes = [shape for shape in (a, b) if shape is not None]
    flat = flatness_bits(a, b)
    if fn.name != "arb":
        return _from_arbs_root(f, _odds_quantile, [q, a, b], flat)
    if a is None and (point := quantile_by_newton(1 - q, q, b, None)) is not None:
        return 1 / point
    if a is not None and (point := quantile_by_newton(q, 1 - q, a, b)) is not None:
        return point
    with working(fn.bits + size_bits(*shapes)):
        width = fn.sqrt(sum(1 / fn.real(shape) for shape in shapes))
        z = fn.middle(normal_quantile(q))
        top, bottom = (
            0 if shape is None else _log_gamma_guess(fn.real(shape), side * z / (width * fn.sqrt(shape)))
            for shape, side in ((a, 1), (b, -1))
        )
        guess = fn.exp(fn.middle(top - bottom))
    narrow_bits = max(0, -fn.magnitude(width))
    return positive_root(f, guess, spread=min(width * width, 1) / 16, extra_bits=flat + narrow_bits)


def _log_gamma_guess(a: Number, z: Number) -> Number:
    """Roughly the log of the Gamma quantile at the normal score z: by the cube root's normality, or by the power
    law next to zero."""
    power_law = (fn.log(normal_tails(z)[0]) + fn.loggamma(a + 1)) / a
    cube_root = 1 - 1 / (9 * a) + z / (3 * fn.sqrt(a))
    return max(power_law, fn.log(a) + 3 * fn.log(cube_root)) if cube_root > 0 else power_law


def _from_arbs_root(
    f: Callable[[Number], Number], on_arb: Callable[..., Number], arguments: list[Number], extra_bits: int
) -> Number:
    """mpmath solves its own equation, but starts from Arb's root, which saves it all but two evaluations."""
    with working(fn.bits, Balls):
        guess = to_mpf(on_arb(*(None if x is None else to_ball(x) for x in arguments)))
    return positive_root(f, guess, spread=fn.real(2) ** -fn.bits, extra_bits=extra_bits)
