"""The special functions that an expression can hold, each with what is needed to bound it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from flint import acb, arb, fmpq

from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, fn
from conjref.symbolic.algebra import (
    Branch,
    Change,
    Expression,
    Product,
    Sum,
    Variable,
    exp,
    known_sign,
    log,
    power,
)
from conjref.symbolic.nodes import Formula, Node, interned
from conjref.symbolic.numbers import HALF, ONE, ZERO, NoValue, Opaque, Outside, as_whole, constant, key_of
from conjref.symbolic.ranges import ABOVE_ALL, BELOW_ALL, EVERYTHING, NOT_NEGATIVE, NOUGHT, Range
from conjref.symbolic.work import spend

NOT_ANALYTIC = acb("nan")
_LOWEST_LOGGAMMA = Range(arb("1.4616"), arb("1.4617"))  # where it is least
_LEAST_LOGGAMMA = arb("-0.1215")


class Expansion(NamedTuple):
    """A simpler formula for a function beyond a threshold. Its remainder is a variable with known bounds."""

    threshold: Number
    formula: Formula


@dataclass(frozen=True, eq=False)
class Function:
    """Of one argument, and perhaps of constant parameters, which follow it in each call."""

    real: Callable[..., Number]
    enclose: Callable[..., Range]
    slope: Callable[..., Formula] | None
    floats: Callable[..., Any]
    complex: Callable[..., Any] | None = None  # if there is none, the slope bounds it
    near_infinity: Callable[..., Expansion] | None = None
    near_zero: Callable[..., Expansion] | None = None  # for one that is singular there, and has no negative argument
    limits: tuple[Number, Number] = (UNDEFINED, UNDEFINED)  # at the lower and upper end of its domain
    work: int = 8

    def __call__(self, x: Formula, *parameters: Number) -> Formula:
        if any(isinstance(parameter, Node) for parameter in parameters):
            raise Opaque("a special function's order or shape depends on the variable of an integral")
        if isinstance(x, Node):
            fixed = tuple(map(constant, parameters))
            key = (self, *map(key_of, fixed))
            return interned(Apply, [x], key, smooth=self.slope is not None, function=self, parameters=fixed)
        if self.near_zero and x < 0:
            raise Outside("a special function is given a negative argument")
        if type(x) is Extended or (self.near_zero and x == 0 and self.limits[0] is not UNDEFINED):
            if x is UNDEFINED or (found := self.limits[x is INF]) is UNDEFINED:
                raise NoValue("a function is given an argument that is not finite")
            return found
        spend(self.work)
        if self.near_zero and fn.is_zero(x) and type(self.limits[0]) is not Extended:
            return self.enclose(Range.of(x), *parameters).ball()
        return self.real(x, *parameters)


class Apply(Expression):
    function: Function
    parameters: tuple[Number, ...]

    def rebuilt(self, change: Change) -> Formula:
        return self.function(change(self.args[0]), *self.parameters)

    def enclose(self, *ranges: Range) -> Range:
        spend(2 * self.function.work)
        return self.function.enclose(ranges[0], *self.parameters)


class Maximum(Expression):
    def rebuilt(self, change: Change) -> Formula:
        return maximum(map(change, self.args))

    def enclose(self, *ranges: Range) -> Range:
        return Range(max(part.low for part in ranges), max(part.high for part in ranges))


def maximum(values: Iterable[Formula]) -> Formula:
    kept: list[Formula] = []
    for x in (part for value in values for part in (value.args if type(value) is Maximum else [value])):
        if not any(_no_less(other, x) for other in kept):
            kept = [*(other for other in kept if not _no_less(x, other)), x]
    nodes = sorted((x for x in kept if isinstance(x, Node)), key=lambda x: x.serial)
    numbers = [constant(x) for x in kept if not isinstance(x, Node)]
    numbers = [reduce(lambda a, b: arb(a).union(arb(b)), numbers)] if len(numbers) > 1 else numbers
    if len(found := [*numbers, *nodes]) == 1:
        return found[0]
    return interned(Maximum, found, tuple(map(key_of, numbers)), smooth=False)


def _no_less(a: Formula, b: Formula) -> bool:
    if type(a) is Extended or type(b) is Extended:
        return a is INF or b is NEG_INF
    return bool(gap.range.low >= 0 if isinstance(gap := a - b, Node) else gap >= 0)


def minimum(values: Iterable[Formula]) -> Formula:
    return -maximum(-value for value in values)


def is_whole(x: Formula) -> bool:
    """Whether a formula's structure shows that its values are whole numbers."""
    match x:
        case Variable():
            return x.whole
        case Sum():
            return all(map(is_whole, (x.offset, *x.weights, *x.args)))
        case Product():
            return all(is_whole(e) and e > 0 for e in x.exponents) and all(map(is_whole, x.args))
        case Branch() | Maximum():
            return all(map(is_whole, x.args[isinstance(x, Branch) :]))
        case Apply():
            return x.function is FLOOR
    return as_whole(x) is not None


def floor(x: Formula) -> Formula:
    return x if is_whole(x) else FLOOR(x)


def within(low: Number, high: Number) -> Formula:
    """Some number between two bounds."""
    return Variable(low, high)


def special(name: str) -> Callable[..., Any]:
    """One of SciPy's functions, which is imported only if it is called."""

    def call(*args: Any) -> Any:
        import scipy.special

        return getattr(scipy.special, name)(*args[1:], args[0])

    return call


def on_half_line(enclose: Callable[..., Range]) -> Callable[..., Range]:
    return lambda x, *parameters: EVERYTHING if x.high < 0 else enclose(x.meet(NOT_NEGATIVE), *parameters)


def _right_of_zero(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda z, *parameters: function(z, *parameters) if z.real > 0 else NOT_ANALYTIC


def _wave(function: Callable[[arb], arb]) -> Callable[[Range], Range]:
    unit = Range(arb(-1), arb(1))
    return lambda x: Range.of(function(x.ball())).meet(unit) if x.is_bounded else unit


def _loggamma_range(x: Range) -> Range:
    ends = [end.lgamma() if end.is_finite() and end > 0 else ABOVE_ALL for end in (x.low, x.high)]
    found = Range.of(ends[0]).hull(Range.of(ends[1]))
    return found if (x - _LOWEST_LOGGAMMA).sign else Range(_LEAST_LOGGAMMA, found.high)


def _polygamma_range(x: Range, order: Number) -> Range:
    """It rises for an even order and falls for an odd one."""
    sign = -1 if int(order) % 2 else 1
    rising = x.rising(lambda end: fn.polygamma(int(order), end) * sign, BELOW_ALL, NOUGHT if order else ABOVE_ALL)
    return rising * sign


def _stirling(x: Formula) -> Expansion:
    remainder = 1 / (12 * x) - within(0, fmpq(1, 360)) * power(x, -3)
    return Expansion(ONE, (x - HALF) * log(x) - x + fn.log_2pi() / 2 + remainder)


def _polygamma_far(x: Formula, order: Number) -> Expansion:
    if not (n := int(order)):
        return Expansion(ONE, log(x) - 1 / (2 * x) - within(0, fmpq(1, 12)) * power(x, -2))
    size = math.factorial(n - 1) * power(x, -n) + within(0, math.factorial(n)) * power(x, -n - 1)
    return Expansion(ONE, size * (-1) ** (n + 1))


def _polygamma_near(x: Formula, order: Number) -> Expansion:
    return Expansion(ONE, POLYGAMMA(x + 1, order) - power(-x, -order) / x * math.factorial(int(order)))


def _erfc_far(x: Formula) -> Expansion:
    side = known_sign(x) or 1
    tail = exp(-x * x) / (x * fn.sqrt(fn.pi())) * (1 - within(0, HALF) * power(x, -2))
    return Expansion(2 * ONE, tail + (1 - side))


def _bessel_range(x: Range, order: Number) -> Range:
    return x.rising(lambda end: end.bessel_i(order), NOUGHT) if order >= 0 else EVERYTHING


def _bessel_far(x: Formula, order: Number) -> Expansion:
    return Expansion(4 + 2 * order * order, exp(x) * power(2 * fn.pi() * x, -HALF) * within(HALF, 2))


def _bessel_near(x: Formula, order: Number) -> Expansion:
    if not order > -1:
        raise Opaque("a Bessel function of an order below -1 cannot be bounded")
    return Expansion(ONE, power(x / 2, order) * exp(-LOGGAMMA(order + 1)) * (1 + within(0, 1 / (order + 1)) * x * x))


def _falling(function: Callable[[arb], arb], least: int, most: arb) -> Callable[[Range], Range]:
    return lambda x: (-x).rising(lambda end: function(-end), arb(least), most)


SIN: Function = Function(lambda x: fn.sin(x), _wave(arb.sin), lambda x: COS(x), np.sin, acb.sin, work=3)
COS: Function = Function(lambda x: fn.cos(x), _wave(arb.cos), lambda x: -SIN(x), np.cos, acb.cos, work=3)
ATAN: Function = Function(
    lambda x: arb(x).atan(),
    lambda x: x.rising(arb.atan, -arb.pi() / 2, arb.pi() / 2),
    lambda x: 1 / (1 + x * x),
    np.arctan,
    lambda z: z.atan() if abs(z.imag) < 1 or abs(z.real) > 0 else NOT_ANALYTIC,
    lambda x: Expansion(2 * ONE, fn.pi() / 2 * (known_sign(x) or 1) - ATAN(1 / x)),
)
ERFC: Function = Function(
    lambda x: ONE if x == 0 else fn.erfc(x),
    _falling(lambda x: fn.erfc(x), 0, arb(2)),
    lambda x: exp(-x * x) * (-2 / fn.sqrt(fn.pi())),
    special("erfc"),
    near_infinity=_erfc_far,
    limits=(2 * ONE, ZERO),
    work=30,
)
LOGGAMMA: Function = Function(
    lambda x: ZERO if x in (1, 2) else arb(x).lgamma(),
    on_half_line(_loggamma_range),
    lambda x: POLYGAMMA(x, ZERO),
    special("gammaln"),
    _right_of_zero(acb.lgamma),
    _stirling,
    lambda x: Expansion(ONE, LOGGAMMA(x + 1) - log(x)),
    (INF, INF),
    work=16,
)
POLYGAMMA: Function = Function(
    lambda x, order: fn.polygamma(int(order), x),
    on_half_line(_polygamma_range),
    lambda x, order: POLYGAMMA(x, order + 1),
    special("polygamma"),
    _right_of_zero(lambda z, order: z.polygamma(order) if order else z.digamma()),
    _polygamma_far,
    _polygamma_near,
    work=30,
)
BESSEL_I: Function = Function(
    lambda x, order: arb(x).bessel_i(order),
    on_half_line(_bessel_range),
    lambda x, order: BESSEL_I(x, order + 1) + BESSEL_I(x, order) * order / x,
    special("iv"),
    lambda z, order: z.bessel_i(order) if z.real > 0 or as_whole(order) is not None else NOT_ANALYTIC,
    _bessel_far,
    _bessel_near,
    work=40,
)
FLOOR: Function = Function(
    lambda x: fmpq(fn.floor(x)),
    lambda x: x.rising(arb.floor),
    None,
    np.floor,
    lambda z: acb(whole) if (whole := z.real.floor()).is_exact() else NOT_ANALYTIC,
    lambda x: Expansion(ONE, x - within(0, 1)),
    work=1,
)
