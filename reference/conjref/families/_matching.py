"""The equations that moment matching needs for Gamma, Beta and Dirichlet shapes."""

from collections.abc import Iterable

from conjref.arithmetic import Number, fn, working
from conjref.errors import InputError
from conjref.numerics.roots import positive_root


def gamma_shape(gap: Number) -> Number:
    """The a with log a - digamma(a) = gap, which is positive. It lies between 1 / (2 gap) and 1 / gap."""
    guess = (1 + gap) / (gap * (2 + gap))
    return positive_root(
        lambda a: fn.log(gap / (fn.log(a) - fn.digamma(a))),
        guess,
        spread=0.1,
        extra_bits=max(0, fn.magnitude(guess)),
    )


def concentrations(log_means: Iterable[Number]) -> list[Number]:
    """The parameters of the Dirichlet, or Beta, whose proportions have these expected logarithms.

    Each satisfies digamma(alpha) = its log mean + digamma(total), which leaves one equation in the total.
    """
    means = list(log_means)
    *others, largest = sorted(means, key=fn.middle)
    slack = -fn.expm1(largest) - sum(map(fn.exp, others))
    if not others or fn.sign(slack) <= 0:
        raise InputError("the exponentials of the expected logarithms must sum to less than 1, by Jensen's inequality")

    def parts(total: Number) -> list[Number]:
        shift = fn.digamma(total)
        return [inverse_digamma(mean + shift) for mean in means]

    extra = max(0, -fn.magnitude(slack)) + max(0, fn.magnitude(min(others, key=fn.middle)))
    guess = min(len(others) / (2 * slack), -1 / largest, key=fn.middle)
    with working(fn.bits + 8):
        # Scaled so that it is nearly linear in log(total), at either end.
        total = positive_root(lambda s: fn.log(s / sum(parts(s))) * (1 + s), guess, extra_bits=extra)
        with working(fn.bits + 16):
            found = parts(total)
    return [+alpha for alpha in found]


def inverse_digamma(y: Number) -> Number:
    guess = fn.exp(y) + fn.number(1) / 2 if y > -2 else -1 / (y - fn.digamma(1))
    return positive_root(lambda a: fn.digamma(a) - y, guess, spread=0.01)
