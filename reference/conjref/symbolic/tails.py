"""A formula's series as its variable goes to infinity, and what that says of its sign, limit and integral."""

from functools import reduce
from typing import Any

from flint import arb

from conjref.arithmetic import INF, Number
from conjref.caching import cached_property
from conjref.symbolic.algebra import Branch, Exp, Log, Product, Sum, Variable, exp, factors_of, log, terms_of
from conjref.symbolic.calculus import slope
from conjref.symbolic.functions import Apply, Expansion, Maximum
from conjref.symbolic.growth import (
    LEVEL,
    LOG_LOG_U,
    LOG_U,
    Beyond,
    Scale,
    Series,
    U,
    Unsettled,
    compare,
    level,
    product_of,
    scaled,
    sign_of,
)
from conjref.symbolic.nodes import Formula, Node
from conjref.symbolic.numbers import ONE, ZERO, Opaque, Outside, as_whole, raised
from conjref.symbolic.programs import Program
from conjref.symbolic.ranges import ABOVE_ALL, Range

_MULTIPLIED_OUT = 4  # a whole power up to this needs no leading term
_SLOWEST_DIVERGENT = Scale(((LOG_U, -ONE), (LOG_LOG_U, -ONE)))


class Tail:
    """A formula of `u`, from `start` onward. Raises Unsettled where that is too soon for any bound."""

    def __init__(self, formula: Formula, u: Variable, start: Number) -> None:
        self._beyond = Beyond(start)
        self._known: dict[Node, Series] = {u: ((U, ONE),)}
        self._quiet = True
        self.series = self._series(formula)

    @property
    def range(self) -> Range:
        return self._beyond.range_of(self.series)

    @property
    def sign(self) -> int:
        """The one that it keeps from here on, or 0 if none is shown."""
        return self._beyond.leading(self.series).sign if self.series else 0

    @property
    def is_regular(self) -> bool:
        """Whether every part of the formula has settled to its leading term, so that no peak or jump is left."""
        return self._quiet and bool(self.sign) and self._beyond.leading(self.series).is_bounded

    @property
    def is_slow(self) -> bool:
        """Whether it falls no faster than exp(-c u)."""
        log = self.series[0][0].log
        return not log or compare(log[0][0], U) <= 0

    @property
    def rate(self) -> arb:
        """The c of a slow formula's exp(-c u)."""
        return next((Range.of(c).size for scale, c in self.series[0][0].log if not compare(scale, U)), arb(0))

    @cached_property
    def diverges(self) -> bool:
        """Whether its integral is shown to be infinite."""
        if not self.series or not Range.of(self.series[0][1]).sign:
            return False
        return compare(self.series[0][0], _SLOWEST_DIVERGENT) >= 0

    @property
    def limit(self) -> Number:
        if not self.series or (order := compare(self.series[0][0], LEVEL)) < 0:
            return ZERO
        if order > 0:
            return INF * sign_of(self.series[0][1])
        if type(self.series[0][1]) is Range:
            raise Unsettled("a formula has no limit that can be told")
        return self.series[0][1]

    def mass(self, start: Number | None = None) -> arb:
        """A bound on the integral of its absolute value, from the start or from further out."""
        beyond = self._beyond if start is None else Beyond(start)
        total = arb(0)
        for scale, coefficient in self.series:  # each is at most its highest multiple of some u^-s
            top, p = scale.log[0] if scale.log else (U, ZERO)
            s = (1 - p) / 2 if type(p) is not Range and p < -1 and not compare(top, LOG_U) else 2 * ONE
            highest = beyond.range_of(((product_of(scale, Scale(((LOG_U, s),))), coefficient),)).size
            total += highest * beyond.start ** (1 - s) / (s - 1)
        return total.upper() if total.is_finite() else ABOVE_ALL

    def _series(self, x: Formula) -> Series:
        if not isinstance(x, Node):
            return level(x)
        if x not in self._known:
            self._known[x] = self._of_node(x)
        return self._known[x]

    def _of_node(self, node: Any) -> Series:
        beyond = self._beyond
        match node:
            case Variable():  # the remainder of an expansion
                return level(node.range)
            case Sum():
                return beyond.add(level(node.offset), *(scaled(self._series(x), w) for x, w in terms_of(node)[1]))
            case Product():
                factors: list[Series] = []
                for base, exponent in sorted(factors_of(node)[1], key=lambda pair: type(pair[0]) is not Branch):
                    if not (series := self._series(base)) and exponent > 0:
                        return ()
                    factors.append(self._power(series, exponent))
                return reduce(beyond.multiply, factors)
            case Exp():
                return self._exp(self._series(node.args[0]))
            case Log():
                return self._log(self._series(node.args[0]))
            case Branch():
                switch = self._series(node.args[0])
                if (sign := beyond.leading(switch).sign if switch else 0) or not switch:
                    return self._series(node.args[2 + sign])
                return self._any_of(node.args[1:])
            case Maximum():
                for arg in node.args:
                    gaps = (self._series(arg - other) for other in node.args if other is not arg)
                    if all(not gap or beyond.leading(gap).sign > 0 for gap in gaps):
                        return self._series(arg)
                return self._any_of(node.args)
            case Apply():
                return self._applied(node, self._series(node.args[0]))
        raise Opaque("an integrand holds an integral or a matrix function that cannot be bounded")

    def _any_of(self, values: tuple[Formula, ...]) -> Series:
        self._quiet = False
        return self._beyond.add(*(scaled(self._series(value), Range.between(0, 1)) for value in values))

    def _power(self, series: Series, exponent: Number) -> Series:
        beyond, whole = self._beyond, as_whole(exponent)
        if whole is not None and 0 < whole <= _MULTIPLIED_OUT and (len(series) > 1 or whole == 1):
            return reduce(beyond.multiply, [series] * whole)
        if exponent > 0 and series and not (size := beyond.leading(series)).sign and (whole or size.low >= 0):
            self._quiet = False
            return ((Scale(scaled(series[0][0].log, exponent)), beyond.folded(series).power(exponent, whole)),)
        scale, first, rest, near = beyond.factor(series)
        if whole is None and sign_of(first) < 0:
            raise Outside("a negative number is raised to a fractional power")
        size = first.power(exponent, whole) if type(first) is Range else raised(first, exponent)
        bend = near.power(exponent - 2, None) * (exponent * (exponent - 1))
        rest = (
            beyond.taylor(rest, ONE, exponent, bend)
            if abs(exponent) <= _MULTIPLIED_OUT
            else self._exp(scaled(beyond.taylor(rest, ZERO, ONE, -near.power(-2, -2)), exponent))
        )
        return beyond.multiply(((Scale(scaled(scale.log, exponent)), size),), rest)

    def _parts(self, series: Series) -> tuple[Series, Any, Series]:
        """The unbounded terms, the level and the terms that vanish."""
        orders = [compare(scale, LEVEL) for scale, _ in series]
        large, middle, small = (tuple(t for t, o in zip(series, orders, strict=True) if o == k) for k in (1, 0, -1))
        return large, middle[0][1] if middle else ZERO, small

    def _exp(self, series: Series) -> Series:
        beyond = self._beyond
        large, middle, small = self._parts(series)
        is_power = all(any(not compare(scale, known) for known in (U, LOG_U, LOG_LOG_U)) for scale, _ in large)
        self._quiet &= is_power or bool(beyond.leading(large).sign)
        lead = ((Scale(large), middle.exp() if type(middle) is Range else exp(middle)),)
        if (size := beyond.range_of(small)).size < 0.5:
            return beyond.multiply(lead, beyond.taylor(small, ONE, ONE, size.hull(Range.of(0)).exp()))
        if not size.exp().is_bounded:
            raise Unsettled("a formula's terms have not yet fallen into order")
        self._quiet = False
        return scaled(lead, size.exp())

    def _log(self, series: Series) -> Series:
        scale, first, rest, near = self._beyond.factor(series)
        if sign_of(first) < 0:
            raise Outside("the logarithm of a negative number is taken")
        size = first.log() if type(first) is Range else log(first)
        return self._beyond.add(scale.log, self._beyond.taylor(rest, size, ONE, -near.power(-2, -2)))

    def _applied(self, node: Apply, series: Series) -> Series:
        function, values = node.function, self._beyond.range_of(series)
        large, middle, small = self._parts(series)
        expansion = function.near_infinity if large else function.near_zero if middle == 0 else None
        if expansion:
            if not (sign := self._beyond.leading(series).sign if series else 0):
                raise Unsettled("a function's argument has not yet settled")
            if sign < 0 and function.near_zero:
                raise Outside("a special function is given a negative argument")
            x = Variable(0, None) if sign > 0 else Variable(None, 0)
            found: Expansion = expansion(x, *node.parameters)
            if values.absolute().low >= found.threshold if large else values.size <= found.threshold:
                self._known[x] = series
                self._quiet &= function.slope is not None
                return self._series(found.formula)
        if large or expansion or type(middle) is Range or not function.slope or not (values - middle).size < 0.5:
            found_range = node.enclose(values)
            self._quiet &= not large and not expansion and bool(values.high - values.low < 0.5)
            self._quiet &= function.slope is not None or bool(found_range.low == found_range.high)
            if not found_range.is_bounded:
                raise Unsettled("a function is not bounded far out")
            return level(found_range.low if found_range.low == found_range.high else found_range + 0)
        x = Variable()
        first = function.slope(x, *node.parameters)
        bend = Program([slope(first, x)], [x]).over(values.hull(Range.of(middle)))[0]
        value, rate = function(middle, *node.parameters), function.slope(middle, *node.parameters)
        return self._beyond.taylor(small, _snapped(value), _snapped(rate), bend)


def _snapped(value: Number) -> Number:
    """A value such as sin(pi), which is zero but for its rounding."""
    return ZERO if isinstance(value, arb) and value.contains(0) and value.rad() < 1e-30 else value
