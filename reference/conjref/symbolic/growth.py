"""How a formula grows as its variable u goes to infinity, with bounds that hold from a given u onward.

A value is a series: a sum of scales such as exp(-3u) u^2, from the largest down, each times a coefficient. A
coefficient is a number, or a range that holds some unknown function of u.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cmp_to_key
from typing import Any, TypeAlias

from flint import arb

from conjref.arithmetic import Extended, Number
from conjref.errors import NotConverged
from conjref.symbolic.numbers import ONE, ZERO, differs, same
from conjref.symbolic.ranges import ABOVE_ALL, NOT_NEGATIVE, NOUGHT, Range
from conjref.symbolic.work import spend

_MOST_TERMS = 7


class Unsettled(NotConverged):
    """No bound was found from this u onward. One may be from further out."""


class Scale:
    """A positive function of u, given by the series of its logarithm, in which every scale is unbounded."""

    def __init__(self, log: Series) -> None:
        self.log = log


Coefficient: TypeAlias = Any
Series: TypeAlias = tuple[tuple[Scale, Coefficient], ...]

LEVEL = Scale(())
_SLOWEST = Scale(())  # log log log u, which only the next scale's definition uses
LOG_LOG_U = Scale(((_SLOWEST, ONE),))
LOG_U = Scale(((LOG_LOG_U, ONE),))
U = Scale(((LOG_U, ONE),))


def sign_of(coefficient: Coefficient) -> int:
    if not (sign := Range.of(coefficient).sign):
        raise Unsettled("the leading term of a formula could not be told far out")
    return sign


def compare(a: Scale, b: Scale) -> int:
    """1 if a / b grows without bound, -1 if it vanishes, and 0 if they are the same."""
    if a is b:
        return 0
    if a is _SLOWEST or b is _SLOWEST:
        return -1 if a is _SLOWEST else 1
    spend(10)
    for (p, c), (q, d) in zip(a.log, b.log, strict=False):
        if order := compare(p, q):
            return sign_of(c) if order > 0 else -sign_of(d)
        if not _equal(c, d):
            return sign_of(_plus(c, -d))
    shared = min(len(a.log), len(b.log))
    return sign_of(a.log[shared][1]) if a.log[shared:] else -sign_of(b.log[shared][1]) if b.log[shared:] else 0


def _equal(c: Coefficient, d: Coefficient) -> bool:
    return c is d or (Range not in (type(c), type(d)) and same(c, d))


def _plus(c: Coefficient, d: Coefficient) -> Coefficient:
    if Range in (type(c), type(d)):
        return Range.of(c) + d
    return ZERO if same(c, -d) else c + d


def _times(c: Coefficient, d: Coefficient) -> Coefficient:
    return c if d is ONE else d if c is ONE else d * c if type(d) is Range else c * d


def collected(terms: Iterable[tuple[Scale, Coefficient]]) -> Series:
    merged: list[tuple[Scale, Coefficient]] = []
    for scale, coefficient in sorted(terms, key=lambda term: cmp_to_key(compare)(term[0]), reverse=True):
        if merged and not compare(merged[-1][0], scale):
            coefficient = _plus(merged.pop()[1], coefficient)
        merged.append((scale, coefficient))
    return tuple(term for term in merged if differs(term[1]))


def level(value: Coefficient) -> Series:
    if type(value) is Extended:
        raise Unsettled("a formula is not finite far out")
    return () if value == 0 else ((LEVEL, value),)


def scaled(series: Series, factor: Coefficient) -> Series:
    return tuple((scale, _times(coefficient, factor)) for scale, coefficient in series)


def product_of(a: Scale, b: Scale) -> Scale:
    return b if a is LEVEL else a if b is LEVEL else Scale(collected(a.log + b.log))


def ratio_of(a: Scale, b: Scale) -> Scale:
    """A term of their logarithms that they share is the same function, and cancels even if only its range is known."""
    own, other = (
        [term for term in p.log if not any(term[1] is c and term[0] is s for s, c in q.log)]
        for p, q in ((a, b), (b, a))
    )
    return Scale(collected([*own, *scaled(tuple(other), -ONE)]))


class Beyond:
    """Bounds and arithmetic for all u from `start` onward, which is at least 3."""

    def __init__(self, start: Number) -> None:
        self.start = arb(start)
        log = self.start.log()
        self._simple = {U: self.start, LOG_U: log, LOG_LOG_U: log.log()}

    def range_of(self, series: Series) -> Range:
        spend(40 * len(series))
        if not series or compare(series[0][0], LEVEL) <= 0:
            return sum((self._scale_range(scale) * c for scale, c in series), Range.of(0))
        return self._scale_range(series[0][0]) * self.leading(series)

    def leading(self, series: Series) -> Range:
        """The series over its largest scale."""
        (top, first), *rest = series
        return sum((self._scale_range(ratio_of(scale, top)) * c for scale, c in rest), Range.of(first))

    def _scale_range(self, scale: Scale) -> Range:
        if scale in self._simple:
            return Range(self._simple[scale], ABOVE_ALL)
        if scale is _SLOWEST:
            raise Unsettled("a formula has too many logarithms inside one another")
        if not scale.log:
            return Range.of(1)
        names = [next((known for known in self._simple if not compare(known, part)), None) for part, _ in scale.log]
        if None in names:
            return self.range_of(scale.log).exp()
        return self._simple_range({name: c for name, (_, c) in zip(names, scale.log, strict=True) if name})

    def _simple_range(self, powers: dict[Scale, Coefficient]) -> Range:
        """That of exp(q u) u^p (log u)^r, where its slope shows that it is monotone."""
        u, log = self.start, self._simple[LOG_U]
        slopes = {U: Range.of(1), LOG_U: Range(NOUGHT, 1 / u), LOG_LOG_U: Range(NOUGHT, 1 / (u * log))}
        if U not in powers:
            slopes = {LOG_U: Range.of(1), LOG_LOG_U: Range(NOUGHT, 1 / log) if LOG_U in powers else Range.of(1)}
        direction = sum((slopes[scale] * c for scale, c in powers.items()), Range.of(0)).sign
        first = sum((Range.of(self._simple[scale]) * c for scale, c in powers.items()), Range.of(0)).exp()
        if not direction:
            return NOT_NEGATIVE
        return Range(first.low, ABOVE_ALL) if direction > 0 else Range(NOUGHT, first.high)

    def add(self, *parts: Series) -> Series:
        """Terms past the limit are folded into the last one that is kept."""
        series = collected(term for part in parts for term in part)
        if len(series) <= _MOST_TERMS:
            return series
        rest = series[_MOST_TERMS - 1 :]
        return (*series[: _MOST_TERMS - 1], (rest[0][0], self.folded(rest)))

    def folded(self, series: Series) -> Range:
        if not (found := self.leading(series)).is_bounded:
            raise Unsettled("a formula's terms have not yet fallen into order")
        return found

    def multiply(self, a: Series, b: Series) -> Series:
        spend(30 * len(a) * len(b))
        return self.add(tuple((product_of(p, q), _times(c, d)) for p, c in a for q, d in b))

    def factor(self, series: Series) -> tuple[Scale, Coefficient, Series, Range]:
        """As scale * coefficient * (1 + rest), with the range of 1 + rest, which is near 1."""
        if not series:
            raise Unsettled("a formula is zero far out")
        (top, first), *others = series
        sign_of(first)
        inverse = first.power(-1, -1) if type(first) is Range else 1 / first
        rest = tuple((ratio_of(scale, top), _times(c, inverse)) for scale, c in others)
        if not (size := self.range_of(rest)).size < 0.5:
            raise Unsettled("a formula's terms have not yet fallen into order")
        return top, first, rest, size.hull(Range.of(0)) + 1

    def taylor(self, small: Series, value: Coefficient, first: Coefficient, second: Range) -> Series:
        """A function of a small series, from its value and slope at zero and the range of its second derivative."""
        if not second.is_bounded:
            raise Unsettled("a function is near a singularity far out")
        if not small:
            return level(value)
        square = ((product_of(small[0][0], small[0][0]), self.folded(small).power(2, 2) * second * (ONE / 2)),)
        return self.add(level(value), () if first == 0 else scaled(small, first), square)
