"""Where h exp(eta . T) has finite mass, read from how h and T behave at the ends of the support."""

from fractions import Fraction
from itertools import pairwise
from typing import Any

from conjref.arithmetic import Balls, Extended, Number, exact, fn, to_mpf, working
from conjref.errors import NotCertified
from conjref.model import REAL, Circle, Integers, Interval
from conjref.numerics.charts import Chart, chart_of

# Three points, ever further out, in the logarithm of the distance to an end. The nearer set is for an h or T that
# cannot be evaluated at the further.
_FAR = ((2**200, 2**201, 2**202), (250, 500, 1000))
_BITS = 2_048
_SETTLED = 1e-40  # a change that is smaller counts as none
_GROWING = 1.2  # a ratio that grows by this factor from one point to the next has no limit
_SIMPLE_DENOMINATOR = 10**6


def natural_domain(member: Any, size: int) -> list[Interval]:
    """One open interval for each entry of eta. At each end, the statistic that grows fastest must not outgrow h.

    Raises NotCertified where the domain is no such box, or the support is not a line.
    """
    support = member.support()
    if isinstance(support, Circle):
        return [REAL] * size
    if not isinstance(support, Interval | Integers):
        raise NotCertified(f"the natural domain of {member.id} is only worked out for observations on a line")
    lows: list[list[Number]] = [[] for _ in range(size)]
    highs: list[list[Number]] = [[] for _ in range(size)]
    with working(_BITS, Balls):
        for chart, side in _ends(support):
            if found := _bound(member, chart, side):
                index, rises, bound = found
                (highs if rises else lows)[index].append(bound)
    return [Interval(max(low, default=None), min(high, default=None)) for low, high in zip(lows, highs, strict=True)]


def _ends(support: Interval | Integers) -> list[tuple[Chart, int]]:
    low, high = support.low, support.high
    if support.discrete:
        return [(chart_of(0, None), 1)] if high is None else []
    if low is None and high is None:
        return [(chart_of(0, None), 1), (chart_of(None, 0), 1)]
    return [(chart_of(low, high), 1), (chart_of(low, high), -1)]


def _bound(member: Any, chart: Chart, side: int) -> tuple[int, bool, Number] | None:
    """The entry of eta that this end bounds, whether from above, and the bound."""
    for points in _FAR:
        rows = []
        for u in points:
            x, log_slope = chart.point(fn.real(side * u))
            rows.append([*member.statistics(x), member.log_base(x) + log_slope])
        if all(not isinstance(entry, Extended) and fn.real(entry).is_finite() for row in rows for entry in row):
            break
    else:
        raise NotCertified("h and T cannot be evaluated near an end of the support")
    near, far = ([fn.middle(b - a) for a, b in zip(*two, strict=True)] for two in pairwise(rows))
    *others, index = sorted(range(len(far) - 1), key=lambda i: abs(far[i]))
    if abs(far[index]) < _SETTLED:
        return None
    first, second = (-change[-1] / change[index] for change in (near, far))
    if abs(second) > _GROWING * abs(first) + _SETTLED:  # h falls faster than any multiple of T rises
        return None
    if not abs(second - first) < _SETTLED or (others and abs(far[others[-1]] / far[index]) > _SETTLED):
        raise NotCertified("the natural domain is not a box with ends that can be found: give it as `natural`")
    with working(_BITS // 2):
        bound = exact(to_mpf(second + 0)) if abs(second) > _SETTLED else exact(0)
    simple = exact(Fraction(int(bound.p), int(bound.q)).limit_denominator(_SIMPLE_DENOMINATOR))
    return index, far[index] > 0, simple if abs(fn.real(bound - simple)) < _SETTLED else bound
