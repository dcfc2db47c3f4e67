"""The chance that one distribution's point is larger than others', and by how much it is expected to fall short."""

from collections.abc import Sequence

from conjref.arithmetic import INF, Extended, Number, fn, numbers_in
from conjref.tails.comparing import counts
from conjref.tails.comparing.densities import integrals_of
from conjref.tails.comparing.ordered import Ordered
from conjref.tails.comparing.panels import Curve
from conjref.tails.univariate import Univariate


def chance_greater(first: Univariate, second: Univariate) -> Number:
    """P(first > second). A tie counts for neither."""
    if first.support().discrete:
        return counts.chance_greater(first, second)
    if are_equal(first, second):
        return fn.number(1) / 2
    if first.ratio_to:
        return first.ratio_to(second).sf(fn.number(1))
    return integrals_of([first, second], lambda x, y: [Ordered((x,), below=(y,))])[0]


def chances_best(members: Sequence[Univariate]) -> list[Number]:
    """The chance that each of some continuous members has the largest point."""
    if len(members) == 2:
        return [chance_greater(*members), chance_greater(*members[::-1])]

    def each_above_the_rest(*curves: Curve) -> list[Ordered]:
        return [Ordered((x,), below=tuple(y for y in curves if y is not x)) for x in curves]

    return integrals_of(members, each_above_the_rest)


def expected_shortfall(first: Univariate, second: Univariate) -> Number:
    """E[max(second - first, 0)]: the integral, over t, of the chance that t lies between them."""
    if _mean_diverges(second, 1) or _mean_diverges(first, -1):
        return INF
    if first.support().discrete:
        return counts.expected_shortfall(first, second)
    return integrals_of([first, second], lambda x, y: [Ordered(below=(x,), above=(y,))])[0]


def are_equal(first: Univariate, second: Univariate) -> bool:
    """Whether their parameters are known to be the same."""
    return all(a == b for a, b in zip(numbers_in(first.values()), numbers_in(second.values()), strict=True))


def _mean_diverges(member: Univariate, side: int) -> bool:
    """Upwards for side 1, and downwards for -1. A mean that is undefined diverges on both sides."""
    assert member.expectation
    mean = member.expectation()
    return isinstance(mean, Extended) and mean is not INF * -side
