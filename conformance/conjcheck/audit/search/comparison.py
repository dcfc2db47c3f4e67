"""Whether two values differ: numbers, arrays and distributions. Too few digits to tell is `Imprecise`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, fmpq

from conjcheck.audit.context import NoValue
from conjcheck.audit.densities.breaks import between, find_breaks
from conjcheck.audit.densities.distributions import Distribution, conformed
from conjcheck.audit.search.regimes import GENERIC, MIXED, Picker
from conjcheck.audit.values import ONE, ZERO, finite, radius, shown
from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, exact, fn, to_float, to_text
from conjref.errors import Divergent, Imprecise, NotCertified
from conjref.model import Circle, Domain, Integers, Interval

_MARGIN = 10**6  # a gap that rests on an estimated error must be this many times larger


class Gap(NamedTuple):
    left: Any
    right: Any
    compared: str = ""


class OneSided(NoValue):
    """One side has a pole where the other has a value. At a few points that is no fault."""

    def __init__(self, reason: str, gap: Gap) -> None:
        super().__init__(reason)
        self.gap = gap


class Tie(Imprecise):
    """Two sides that must differ agree to every digit worked out."""


class Precision(NamedTuple):
    digits: int  # to which equal sides must agree
    estimates: int  # how many errors had been estimated before this attempt
    level: int  # 0 at the first attempt

    @property
    def estimated(self) -> bool:
        return fn.estimates > self.estimates

    def sign(self, a: Number, b: Number, floor: Number = ZERO) -> int | None:
        """That of a - b, or None if they agree to the digits asked, relative to their size or to `floor`."""
        if type(a) is Extended or type(b) is Extended:
            if UNDEFINED in (a, b):
                raise NoValue("a side is undefined")
            return 0 if a is b else 1 if finite(a) - finite(b) > 0 else -1
        gap = finite(a - b)
        if gap == 0:
            return 0
        if abs(gap) > (_MARGIN * radius(gap) if self.estimated else 0):
            return 1 if gap > 0 else -1
        if gap.contains(0):
            tolerance = fmpq(1, 10**self.digits)
            if radius(gap) <= tolerance * max(arb(a).abs_lower(), arb(b).abs_lower(), arb(floor)):
                return None
            # No number of digits shows that a value is zero, so in the end the error alone must be small.
            if self.estimated and fn.is_zero(a) and fn.is_zero(b) and radius(gap) < tolerance:
                return None
            if self.level >= (1 if self.estimated else 3) and radius(gap) < tolerance**2:
                return None
        raise Imprecise(f"the two sides could not be worked out to {self.digits} digits")


def between_distributions(p: Distribution, q: Distribution, precision: Precision, *, proper: bool = True) -> Gap | None:
    """By Bayes' rule, point by point: equal distributions have one support, and kernels in a constant ratio.

    Unless they must be `proper`, the ratio is all that is asked.
    """
    if p.support.discrete != q.support.discrete:
        kinds = ["discrete" if d.support.discrete else "continuous" for d in (p, q)]
        return Gap(kinds[0], kinds[1], "the kinds of distribution")
    if Circle() in (p.support, q.support) and not (_one_turn(p.support) and _one_turn(q.support)):
        return Gap(str(p.support), str(q.support), "the supports")
    points = [conformed(x, p.support) for x in _test_points(p, q)]
    direct = p.normalised and q.normalised
    base = None
    heights = [(x, p.log_height(x), q.log_height(x)) for x in points]
    within_reach = [row for row in heights if INF not in map(radius, row[1:])]  # exp(-exp(1000)) is not
    heights = within_reach if 2 * len(within_reach) > len(heights) else heights
    heights.sort(
        key=lambda row: -to_float(row[1]) if radius(row[1]) is not INF else 0
    )  # a gap is shown where the mass is
    for x, a, b in heights:
        if (a is NEG_INF and b is NEG_INF) or any(h is INF or h is UNDEFINED for h in (a, b)):
            continue
        if Extended in (type(finite(a)), type(finite(b))):
            return _densities(p, q, [x], precision) or Gap(fn.exp(a), fn.exp(b), f"the kernels at {shown(x)}")
        base = base or (x, ZERO if direct else a, ZERO if direct else b)
        if precision.sign(a - base[1], b - base[2], ONE):
            ratios = f"the densities at {shown(x)} over those at {shown(base[0])}"
            return _densities(p, q, [base[0], x], precision) or Gap(fn.exp(a - base[1]), fn.exp(b - base[2]), ratios)
    if base is None:
        raise NoValue("the densities are zero or infinite wherever they were tried")
    if proper and not any(d.normalised and d.plain for d in (p, q)) and not direct:
        return _densities(p, q, [base[0]], precision, needed=True)
    return None


def _densities(
    p: Distribution, q: Distribution, points: list[Any], precision: Precision, needed: bool = False
) -> Gap | None:
    """The gap in the normalised densities, which is what a reader can check, where those are within reach."""
    with suppress(*(() if needed else (NotCertified,))):
        for x in points:
            try:
                a, b = p.logpdf(x), q.logpdf(x)
            except Divergent:
                if needed:
                    raise NoValue("the kernels are in proportion, but their integral diverges") from None
                raise
            if precision.sign(a, b, ONE):
                return Gap(
                    fn.exp(a), fn.exp(b), f"the {'probabilities' if p.support.discrete else 'densities'} at {shown(x)}"
                )
    return None


def _test_points(p: Distribution, q: Distribution) -> Iterator[Any]:
    supports = [p.support, q.support]
    if not all(isinstance(support, Interval | Integers | Circle) for support in supports):
        for k in range(6):
            yield Picker(f"point {k}", MIXED if k > 3 else GENERIC).pick(supports[k % 2])
        return
    lines = [support for support in supports if isinstance(support, Interval | Integers)] or [
        Interval(-3 * ONE, 3 * ONE)
    ]
    angles = any(isinstance(support, Circle) for support in supports)
    ends = [[end for end in (line.low, line.high) if end is not None] for line in lines]
    breaks = [
        x for d in (p, q) if isinstance(d.support, Interval | Integers) for x in find_breaks(d.log_height, d.support)
    ]
    marks = sorted([*breaks, *ends[0], *ends[-1]], key=fn.middle)
    if p.support.discrete:
        near = {fn.floor(fn.middle(mark)) + step for mark in marks for step in (0, 1, 2, 3, -1)}
        far = {fn.floor(fn.middle(marks[0])) + step for step in (4, 5, 7, 12, 37, 1000)}
        yield from (fmpq(k) for k in sorted(near | far, key=lambda k: (k < marks[0], k)))
        return
    marks = [mark for k, mark in enumerate(marks) if k == 0 or mark > marks[k - 1]]
    for low, high in pairwise([None, *marks, None]):
        if not angles or (low is not None and high is not None):  # a density of angles repeats
            for share in (fmpq(2, 3), fmpq(1, 4), fmpq(4, 5), fmpq(97, 100), fmpq(1, 1001), fmpq(1000, 1001)):
                yield _rounded(between(low, high, share), low, high)


def _one_turn(line: Domain) -> bool:
    if not isinstance(line, Interval):
        return isinstance(line, Circle)
    return line.low is not None and line.high is not None and fn.is_zero(line.high - line.low - 2 * fn.pi())


def _rounded(x: Number, low: Number, high: Number) -> Number:
    """The shortest decimal near `x` that is still well inside its piece."""
    for digits in (2, 3, 4, 8, 16):
        near = exact(to_text(x, digits)) if fmpq(1, 10**300) < abs(x) < 10**300 else x
        if all(end is None or abs(near - x) < abs(x - end) / 4 for end in (low, high)):
            return near
    return x
