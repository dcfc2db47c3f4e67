"""Expressions: variables, and the sums, products, powers, exponentials, logarithms and branches made from them.

Each constructor simplifies as it builds, and gives a plain number where no variable is left. A product is never
multiplied out here, since (x - m)^2 is bounded far better than its expansion.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from numbers import Real
from typing import Any

import numpy as np
from flint import arb, fmpq

from conjref.arithmetic import NEG_INF, UNDEFINED, Extended, Number, fn
from conjref.arithmetic.guard.literals import in_users_code
from conjref.symbolic.decisions import decided_sign, is_following
from conjref.symbolic.nodes import Formula, Node, affine_end, interned, next_serial, range_of
from conjref.symbolic.numbers import ONE, ZERO, NoValue, Outside, as_whole, constant, differs, key_of, raised, tamed
from conjref.symbolic.ranges import Range
from conjref.symbolic.work import spend

Change = Callable[[Formula], Formula]
_COMBINING_WORK = 10
_COMPARABLE = (Node, Real, fmpq, arb)


def _operator(operation: Callable[[Formula, Formula], Formula]) -> Callable[[Any, Any], Any]:
    return lambda self, other: NotImplemented if type(other) is np.ndarray else operation(self, other)


class Expression(Node):
    __add__ = __radd__ = _operator(lambda a, b: combine([(a, ONE), (b, ONE)]))
    __sub__ = _operator(lambda a, b: combine([(a, ONE), (b, -ONE)]))
    __rsub__ = _operator(lambda a, b: combine([(a, -ONE), (b, ONE)]))
    __mul__ = __rmul__ = _operator(lambda a, b: multiply([a, b]))
    __truediv__ = _operator(lambda a, b: multiply([a, power(b, -ONE)]))
    __rtruediv__ = _operator(lambda a, b: multiply([b, power(a, -ONE)]))
    __pow__ = _operator(lambda a, b: power(a, b))
    __rpow__ = _operator(lambda a, b: power(b, a))
    __lt__ = _operator(lambda a, b: path_sign(a - b) < 0)
    __le__ = _operator(lambda a, b: path_sign(a - b) <= 0)
    __gt__ = _operator(lambda a, b: path_sign(a - b) > 0)
    __ge__ = _operator(lambda a, b: path_sign(a - b) >= 0)

    __hash__ = Node.__hash__

    def __eq__(self, other: object) -> bool:
        """Our code compares structure. A user's formula asks about the value, and a count may well equal a number."""
        if type(other) is np.ndarray:
            return NotImplemented
        if self is not other and is_following() and in_users_code() and isinstance(other, _COMPARABLE):
            return _is_zero(self - other)
        return self is other

    def __bool__(self) -> bool:
        return not (is_following() and in_users_code() and _is_zero(self))

    def __neg__(self) -> Formula:
        return combine([(self, -ONE)])

    def __abs__(self) -> Formula:
        return branch(self, -self, ZERO, self)


def _is_zero(x: Formula) -> bool:
    """On the path that is being followed. A function of real variables alone is zero with no probability."""
    return (not isinstance(x, Node) or any(variable.whole for variable in x.free)) and path_sign(x) == 0


class Variable(Expression):
    """It lies between its bounds, where None is no bound. Only a `whole` one is ever at a bound."""

    def __init__(self, low: Number = None, high: Number = None, *, whole: bool = False) -> None:
        self.low: Number = None if low is None else constant(low)
        self.high: Number = None if high is None else constant(high)
        self.whole, self.smooth = whole, True
        self.free, self.owner, self.serial = frozenset([self]), self, next_serial()
        self.table: dict[Hashable, Any] = {}

    def _whole_range(self) -> Range:
        return Range.between(self.low, self.high)


class Sum(Expression):
    """The offset, plus each argument times its weight."""

    weights: tuple[Number, ...]
    offset: Number

    def rebuilt(self, change: Change) -> Formula:
        terms = [(self.offset, ONE)]
        for arg, weight in _branches_first(self.args, self.weights):
            terms.append((changed := change(arg), weight))
            if changed is NEG_INF and isinstance(arg, Branch):
                return NEG_INF * weight  # outside a support, the rest of a log density need have no value
        return combine(terms)

    def enclose(self, *ranges: Range) -> Range:
        return sum((part * weight for part, weight in zip(ranges, self.weights, strict=True)), Range.of(self.offset))

    def _whole_range(self) -> Range:
        if not all(isinstance(arg, Variable) for arg in self.args):
            return super()._whole_range()
        ends = [
            [
                (weight, (x.low, x.high)[(weight > 0) == upper])
                for x, weight in zip(self.args, self.weights, strict=True)
            ]
            for upper in (False, True)
        ]
        return Range.between(*(affine_end(self.offset, terms) for terms in ends))


class Product(Expression):
    """Each argument to the power of its exponent."""

    exponents: tuple[Number, ...]

    def rebuilt(self, change: Change) -> Formula:
        bases = []
        for arg, exponent in _branches_first(self.args, self.exponents):
            bases.append((changed := change(arg), exponent))
            if isinstance(arg, Branch) and changed == 0 and exponent > 0:
                return ZERO  # where an indicator is 0, what it multiplies need have no value
        return multiply(power(base, exponent) for base, exponent in bases)

    def enclose(self, *ranges: Range) -> Range:
        first, *rest = (part.power(e, as_whole(e)) for part, e in zip(ranges, self.exponents, strict=True))
        for part in rest:
            first = first * part
        return first


class Exp(Expression):
    def rebuilt(self, change: Change) -> Formula:
        return exp(change(self.args[0]))

    def enclose(self, *ranges: Range) -> Range:
        return ranges[0].exp()


class Log(Expression):
    def rebuilt(self, change: Change) -> Formula:
        return log(change(self.args[0]))

    def enclose(self, *ranges: Range) -> Range:
        return ranges[0].log()


class Branch(Expression):
    """The arguments are a switch, and the values where it is negative, zero and positive."""

    def rebuilt(self, change: Change) -> Formula:
        if (sign := known_sign(switch := change(self.args[0]))) is not None:
            return change(self.args[2 + sign])
        return branch(switch, *(valued(change, value) for value in self.args[1:]))

    def enclose(self, *ranges: Range) -> Range:
        switch, below, at, above = ranges
        if self.args[3] is self.args[0] and self.args[1] is -self.args[0] and self.args[2] == 0:
            return switch.absolute()
        if switch.sign:
            return above if switch.sign > 0 else below
        found = at.hull(below) if switch.low < 0 else at
        return found.hull(above) if switch.high > 0 else found


def valued(code: Callable[..., Formula], *args: Any) -> Formula:
    """UNDEFINED where there is no value, for a branch that may never be taken."""
    try:
        return code(*args)
    except NoValue:
        return UNDEFINED


def _branches_first(args: tuple[Formula, ...], numbers: tuple[Number, ...]) -> list[tuple[Formula, Number]]:
    return sorted(zip(args, numbers, strict=True), key=lambda pair: not isinstance(pair[0], Branch))


def terms_of(x: Formula) -> tuple[Number, list[tuple[Formula, Number]]]:
    """Anything as a sum: its offset, and its terms with their weights."""
    if type(x) is Sum:
        return x.offset, list(zip(x.args, x.weights, strict=True))
    return (ZERO, [(x, ONE)]) if isinstance(x, Node) else (x, [])


def factors_of(x: Formula) -> tuple[Number, list[tuple[Formula, Number]]]:
    """Anything as a product: its coefficient, and its bases with their exponents."""
    coefficient = ONE
    if type(x) is Sum and len(x.args) == 1 and x.offset == 0:
        coefficient, x = x.weights[0], x.args[0]
    if type(x) is Product:
        return coefficient, list(zip(x.args, x.exponents, strict=True))
    return (coefficient, [(x, ONE)]) if isinstance(x, Node) else (x, [])


def _tidy(pairs: dict[Formula, Number]) -> tuple[list[Formula], tuple[Number, ...]]:
    args = sorted((arg for arg, number in pairs.items() if differs(number)), key=lambda arg: arg.serial)
    return args, tuple([constant(pairs[arg]) for arg in args])


def combine(terms: Iterable[tuple[Formula, Number]]) -> Formula:
    """The sum of each formula times its weight, which is a finite number."""
    spend(_COMBINING_WORK)
    offset: Number = ZERO
    weights: dict[Formula, Number] = {}
    for x, weight in terms:
        if not isinstance(x, Node):
            offset = offset + (x if type(x) is arb else constant(x)) * weight
            continue
        own, parts = terms_of(x)
        offset = offset + own * weight
        for part, inner in parts:
            weights[part] = weights[part] + inner * weight if part in weights else inner * weight
    args, numbers = _tidy(weights)
    if not args or type(offset) is Extended:
        return tamed(offset)
    if len(args) == 1 and offset == 0 and numbers[0] == 1:
        return args[0]
    offset = constant(offset)
    return interned(Sum, args, (key_of(offset), *map(key_of, numbers)), weights=numbers, offset=offset)


def add(terms: Iterable[Formula]) -> Formula:
    return combine((term, ONE) for term in terms)


def multiply(factors: Iterable[Formula]) -> Formula:
    """Zero times anything is zero, as 0 log 0 is."""
    coefficient: Number = ONE
    nodes = []
    for x in factors:
        if isinstance(x, Node):
            nodes.append(x)
        elif x == 0:
            return ZERO
        else:
            coefficient = coefficient * (x if type(x) is arb else constant(x))
    if not nodes:
        return tamed(coefficient)
    product = nodes[0] if len(nodes) == 1 else _product([(x, ONE) for x in nodes])
    if type(coefficient) is Extended:
        return branch(product, -coefficient, ZERO, coefficient)
    return product if coefficient == 1 else combine([(product, coefficient)])


def _product(powers: Iterable[tuple[Formula, Number]]) -> Formula:
    """All the exponentials become one. A fractional power keeps -x or x y whole, as a factor may be negative."""
    coefficient: Number = ONE
    exponents: dict[Formula, Number] = {}
    for x, outer in powers:
        own, parts = factors_of(x) if outer is ONE or as_whole(outer) is not None else (ONE, [(x, ONE)])
        coefficient = coefficient * (own if outer is ONE else raised(own, outer))
        for base, inner in parts:
            exponents[base] = exponents[base] + inner * outer if base in exponents else inner * outer
    exponentials = [base for base in exponents if type(base) is Exp]
    if len(exponentials) > 1 or any(differs(exponents[base], 1) for base in exponentials):
        joined = exp(combine([(base.args[0], exponents.pop(base)) for base in exponentials]))
        return multiply([coefficient, _product([*exponents.items(), (joined, ONE)])])
    args, numbers = _tidy(exponents)
    if not args:
        return coefficient
    alone = len(args) == 1 and numbers[0] == 1
    product = args[0] if alone else interned(Product, args, tuple(map(key_of, numbers)), exponents=numbers)
    return product if coefficient == 1 else combine([(product, coefficient)])


def power(base: Formula, exponent: Formula) -> Formula:
    if isinstance(exponent, Node):
        return exp(multiply([exponent, log(base)]))
    if type(base) is Extended or type(exponent) is Extended:
        return fn.exp(log(base) * exponent) if as_whole(exponent) is None or base is not NEG_INF else UNDEFINED
    exponent = constant(exponent)
    if not isinstance(base, Node):
        return raised(base if type(base) is arb else constant(base), exponent)
    if exponent == 1:
        return base
    if as_whole(exponent) is not None:
        return _product([(base if exponent > 0 else factored(base), exponent)])
    coefficient, parts = _positive_factors(base)
    return multiply([raised(coefficient, exponent), _product([(part, e * exponent) for part, e in parts])])


def factored(x: Formula) -> Formula:
    """A sum with the factors that all its terms share taken out."""
    if type(x) is not Sum or len(x.args) < 2 or differs(x.offset):
        return x
    powers = [dict(factors_of(arg)[1]) for arg in x.args]
    shared = [base for base in powers[0] if type(base) is not Exp and all(base in own for own in powers)]
    common = _product([(base, min(own[base] for own in powers)) for base in shared])
    if not shared or any(isinstance(base, Branch) for base in shared):
        return x
    return multiply([common, combine((_product([(arg, ONE), (common, -ONE)]), w) for arg, w in terms_of(x)[1])])


def _positive_factors(x: Formula) -> tuple[Number, list[tuple[Formula, Number]]]:
    """What is taken to be positive, as a positive number and powers of bases that are then positive too."""
    coefficient, factors = factors_of(factored(x))
    sign, parts, unknown = fn.sign(coefficient), [], []
    for base, exponent in factors:
        whole = as_whole(exponent)
        if whole is None or base.range.low >= 0:
            parts.append((base, exponent))
        elif whole % 2 == 0:
            parts.append((abs(base), exponent))
        elif base.range.high <= 0:
            parts.append((-base, exponent))
            sign = -sign
        else:
            unknown.append((base, exponent))
    if len(unknown) > 1:
        return abs(coefficient), [*parts, (_product(unknown) * sign, ONE)]
    if not unknown and sign < 0:
        raise Outside("the logarithm or a fractional power of a negative number is taken")
    return abs(coefficient), [*parts, *((base * sign, exponent) for base, exponent in unknown)]


def exp(x: Formula) -> Formula:
    if not isinstance(x, Node):
        return ONE if x == 0 else fn.exp(x)
    offset, terms = terms_of(x)
    factors, rest = [exp(offset)], []
    for term, weight in terms:
        if type(term) is Log:
            factors.append(power(term.args[0], weight))
        elif type(term) is Branch and not any(isinstance(value, Node) for value in term.args[1:]):
            factors.append(branch(term.args[0], *(exp(value * weight) for value in term.args[1:])))
        else:
            rest.append((term, weight))
    return multiply([*factors, interned(Exp, [combine(rest)], None)] if rest else factors)


def log(x: Formula) -> Formula:
    if not isinstance(x, Node):
        if x < 0:
            raise Outside("the logarithm of a negative number is taken")
        return ZERO if x == 1 else fn.log(x)
    coefficient, parts = _positive_factors(x)
    return combine([(log(coefficient), ONE), *((_log_of_factor(base), exponent) for base, exponent in parts)])


def _log_of_factor(x: Formula) -> Formula:
    if type(x) is Exp:
        return x.args[0]
    if type(x) is Branch and not all(isinstance(value, Node) for value in x.args[1::2]):
        return branch(x.args[0], *(valued(log, value) for value in x.args[1:]))
    return interned(Log, [x], None)


def known_sign(x: Formula) -> int | None:
    """The sign that a formula has, except perhaps on a set of measure zero; None if its bounds do not show one."""
    if not isinstance(x, Node):
        if x is UNDEFINED:
            raise NoValue("an undefined value is compared")
        return fn.sign(x)
    bounds = range_of(x)
    if bounds.sign or not x.smooth or any(variable.whole for variable in x.free):
        return bounds.sign or None
    return 1 if bounds.low >= 0 else -1 if bounds.high <= 0 else None


def path_sign(x: Formula) -> int:
    return decided_sign(x) if (sign := known_sign(x)) is None else sign


def branch(switch: Formula, below: Formula, at: Formula, above: Formula) -> Formula:
    """`below`, `at` or `above`, as the switch is negative, zero or positive."""
    values = [value if isinstance(value, Node) else constant(value) for value in (below, at, above)]
    if (sign := known_sign(switch)) is not None:
        return values[1 + sign]
    keys = [None if isinstance(value, Node) else key_of(value) for value in values]
    possible = range(0 if switch.range.low < 0 else 1, 3 if switch.range.high > 0 else 2)
    if len({values[k] if keys[k] is None else keys[k] for k in possible}) == 1:
        return values[1]
    return interned(Branch, [switch, *values], tuple(keys), smooth=False)


def positive(x: Formula) -> Formula:
    """1 where `x` is above zero, and 0 elsewhere."""
    return branch(x, ZERO, ZERO, ONE)


def substitute(x: Formula, values: dict[Any, Formula], after: Change | None = None) -> Formula:
    """With some nodes replaced, and simplified again. `after` sees each node that is rebuilt."""
    moved = frozenset().union(*(node.free for node in values))
    done = dict(values)

    def change(part: Formula) -> Formula:
        if not isinstance(part, Node) or part.free.isdisjoint(moved):
            return part
        if part not in done:
            found = part if isinstance(part, Variable) else part.rebuilt(change)
            done[part] = after(found) if after else found
        return done[part]

    return change(x)
