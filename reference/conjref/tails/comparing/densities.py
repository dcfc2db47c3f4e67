"""The densities of continuous members as curves, and integrals over several of them."""

from collections.abc import Callable, Sequence

from conjref.arithmetic import INF, NEG_INF, Number, fn, working
from conjref.tails.comparing.ordered import Ordered, ordered_integrals
from conjref.tails.comparing.panels import Curve
from conjref.tails.numeric import extra_bits
from conjref.tails.univariate import Univariate

_ROUNDING_BITS = 28  # the part of the working precision that only guards against rounding

POSITIVE_PART = Curve(lambda x: fn.log(x), 0, INF, is_density=False)  # max(x, 0)
NEGATIVE_PART = Curve(lambda x: fn.log(-x), NEG_INF, 0, is_density=False)  # max(-x, 0)


def bits_wanted() -> int:
    """How many bits of an integral or a sum must be right, at the working precision."""
    return max(fn.bits - _ROUNDING_BITS, fn.bits * 3 // 4)


def integrals_of(
    members: Sequence[Univariate], wanted: Callable[..., list[Ordered]], bits: int = 0, lost_bits: int = 0
) -> list[Number]:
    """The integrals that `wanted` lists, given each member's curve. The curves may lose `lost_bits` by cancelling."""
    bits = bits or bits_wanted()
    with working(bits + lost_bits + extra_bits(*members)):
        return ordered_integrals(wanted(*map(_curve, members)), bits)


def shifted(curve: Curve, shift: Number) -> Curve:
    breaks = [x + shift for x in curve.breaks]
    return Curve(lambda x: curve.log(x - shift), curve.low + shift, curve.high + shift, breaks)


def _curve(member: Univariate) -> Curve:
    """The density of x, or of log x for a family that has `in_logarithms`.

    Logarithms keep the order of points. They would change an expected loss, but such a family's is infinite.
    """
    if member.in_logarithms:
        logarithm, shift = member.in_logarithms()
        return shifted(_curve(logarithm), shift)
    quick = member.map_numbers(fn.real)  # rationals would be converted at every node
    return Curve(quick.log_density, *member.extent(), member.breaks())
