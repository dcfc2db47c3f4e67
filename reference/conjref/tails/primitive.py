"""Evaluating a special function on balls, so that its result is little wider than its arguments make it."""

from collections.abc import Callable, Sequence

from conjref.arithmetic import Extended, Number, fn, working
from conjref.errors import Imprecise, NotCertified

_GUARD_BITS = 16
_MAX_SIZE_BITS = 1 << 17  # inputs are smaller, but a posterior can hold a power of one


def monotone(
    f: Callable[..., Sequence[Number]], *, rising: Sequence[Number] = (), falling: Sequence[Number] = ()
) -> tuple[Number, ...]:
    """`f(*rising, *falling)` of positive arguments. Each result rises with the first and falls with the rest, or the
    reverse, so two corners bound it.

    A ball that went through a long computation would come out far too wide. Here `f` sees exact arguments only.
    """
    with working(fn.bits + _GUARD_BITS):
        bounds = [fn.ends(x) for x in rising] + [fn.ends(x)[::-1] for x in falling]
        if not all(a > 0 and b > 0 for a, b in bounds):
            raise Imprecise("an argument of a special function could not be told from zero")
        one, other = zip(*bounds, strict=True)
        values = f(*one)
        if any(a is not b for a, b in bounds):
            values = [fn.hull(a, b) for a, b in zip(values, f(*other), strict=True)]
    return tuple(+value for value in values)


def size_bits(*values: Number) -> int:
    """What sums of log-gamma terms can lose, at arguments as large or as small as these."""
    sizes = [fn.magnitude(value) for value in values if not isinstance(value, Extended)]
    if (bits := max(0, *sizes) - min(0, *sizes)) > _MAX_SIZE_BITS:
        raise NotCertified(f"a tail with an argument beyond 2^{_MAX_SIZE_BITS:,} or its reciprocal is out of reach")
    return bits
