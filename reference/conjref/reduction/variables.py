"""The variables that stand for a point of a domain, and the condition for lying in one."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from math import comb, prod
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from conjref.arithmetic import Extended, Number, fn
from conjref.model import (
    COUNT,
    Circle,
    Counts,
    Domain,
    Integers,
    Interval,
    Matrix,
    PositiveDefinite,
    Product,
    Simplex,
    Vector,
)
from conjref.numerics.crossings import inside
from conjref.reduction.definiteness import stays_semidefinite
from conjref.symbolic.algebra import Variable, add, branch, multiply, substitute, terms_of
from conjref.symbolic.calculus import expanded
from conjref.symbolic.functions import floor, is_whole
from conjref.symbolic.matrices import Entry, det, has_variables, positive_definite
from conjref.symbolic.nodes import Formula, Node, variables_of
from conjref.symbolic.numbers import ONE, ZERO, Opaque, same


class Share(Variable):
    """An entry of a probability vector. The measure is that of all the entries but one."""

    shares: tuple["Share", ...]


def new_shares(size: int) -> tuple[Share, ...]:
    shares = tuple(Share(0, 1) for _ in range(size))
    for share in shares:
        share.shares = shares
    return shares


def is_single(x: Variable) -> bool:
    """Whether a variable ranges between its bounds whatever the others do."""
    return not isinstance(x, Share | Entry)


def block_of(x: Variable) -> frozenset[Variable]:
    """The variables that must be integrated together with this one."""
    return frozenset(x.shares if isinstance(x, Share) else x.matrix.flat if isinstance(x, Entry) else [x])


class Space(NamedTuple):
    point: Any
    variables: tuple[Variable, ...]
    inside: Formula = ONE  # 1 where the variables give a point of the domain, and 0 elsewhere


def space_of(domain: Domain) -> Space:
    length = domain.sized({})[0] if domain.shape else 0
    match domain:
        case Interval() | Integers():
            x = _between(domain)
            moving = [(end, sign) for end, sign in ((domain.low, 1), (domain.high, -1)) if isinstance(end, Node)]
            return Space(x, (x,), multiply(at_least((x - end) * sign) for end, sign in moving))
        case Circle():
            return space_of(Interval(-fn.pi(), fn.pi()))
        case Vector(entry=part) | Matrix(row=part):
            return _joined([space_of(part) for _ in range(length)], _array)
        case Product(parts=parts):
            return _joined([space_of(part) for part in parts], tuple)
        case Counts(total=None):
            return space_of(Vector(length, COUNT))
        case Counts(total=total):
            head, variables, _ = space_of(
                Vector(length - 1, Integers(ZERO, None if isinstance(total, Node) else total))
            )
            return Space(_array([*head, last := total - add(head)]), variables, at_least(last))
        case Simplex() if length == 2:
            return Space(_array([x := Variable(0, 1), 1 - x]), (x,))
        case Simplex():
            return Space(_array(shares := new_shares(length)), shares)
        case PositiveDefinite() if length == 1:
            return Space(_array([[x := Variable(0)]]), (x,))
        case PositiveDefinite():
            return Space(matrix := positive_definite(length), tuple(matrix[np.tril_indices(length)]))
    raise Opaque(f"nothing can be integrated over {domain}")


def _between(domain: Interval | Integers) -> Variable:
    """An end that depends on other variables is replaced by the furthest that it goes."""
    low, high = domain.low, domain.high
    if isinstance(low, Node):
        low = low.range.low if low.range.low.is_finite() else None
    if isinstance(high, Node):
        high = high.range.high if high.range.high.is_finite() else None
    if not domain.discrete:
        return Variable(low, high)
    if low is None:
        raise Opaque("a sum over whole numbers has no lowest one")
    return Variable(-fn.floor(-low), None if high is None else fn.floor(high), whole=True)


def _array(entries: Any) -> Any:
    return np.array(entries, dtype=object)


def _joined(parts: list[Space], build: Any) -> Space:
    variables = tuple(x for part in parts for x in part.variables)
    return Space(build([part.point for part in parts]), variables, multiply(part.inside for part in parts))


def at_least(x: Formula) -> Formula:
    """1 where `x` is zero or more, and 0 elsewhere."""
    return branch(x, ZERO, ONE, ONE)


def is_zero(x: Formula) -> Formula:
    return branch(x, ZERO, ONE, ZERO) if isinstance(x, Node) else fmpq(int(fn.is_zero(x)))


def count_of(domain: Domain) -> int | None:
    """How many points a domain has, if they are finitely many."""
    length = domain.sized({})[0] if domain.shape else 0
    match domain:
        case Integers(low=low, high=high) if not any(end is None or isinstance(end, Node) for end in (low, high)):
            return max(0, fn.floor(high) - fn.floor(low) + 1)
        case Counts(total=total) if total is not None and not isinstance(total, Node):
            return comb(fn.floor(total) + length - 1, length - 1)
        case Vector(entry=part) | Matrix(row=part):
            return None if (count := count_of(part)) is None else count**length
        case Product(parts=parts):
            counts = [count for part in parts if (count := count_of(part)) is not None]
            return prod(counts) if len(counts) == len(parts) else None
    return None


def points_of(domain: Domain) -> Iterator[Any]:
    """Those of a finite domain."""
    length = domain.sized({})[0] if domain.shape else 0
    match domain:
        case Integers(low=low, high=high):
            yield from map(fmpq, range(fn.floor(low), fn.floor(high) + 1))
        case Counts(total=total):
            for cuts in combinations_with_replacement(range(fn.floor(total) + 1), length - 1):
                yield np.diff(_array([*map(fmpq, (0, *cuts, fn.floor(total)))]))
        case Vector(entry=part) | Matrix(row=part):
            yield from map(_array, product(points_of(part), repeat=length))
        case Product(parts=parts):
            yield from product(*map(points_of, parts))


def within(domain: Domain, x: Any) -> Formula:
    """1 where a point is in the domain, and 0 elsewhere. The point and the domain's ends may hold variables."""
    match domain:
        case Product(parts=parts):
            return multiply(map(within, parts, x))
        case Vector(entry=part) | Matrix(row=part):
            return multiply(within(part, entry) for entry in x)
        case Interval() | Integers() | Circle() if type(x) is Extended:
            return ZERO
        case Interval(low=low, high=high):
            above = ONE if low is None else branch(x - low, ZERO, fmpq(int(domain.closed_low)), ONE)
            return above if high is None else above * branch(high - x, ZERO, fmpq(int(domain.closed_high)), ONE)
        case Integers(low=low, high=high):
            return within(Interval(low, high, True, True), x) * (ONE if is_whole(x) else is_zero(x - floor(x)))
        case Circle():
            return ONE
        case Counts(total=total):
            return within(Vector(len(x), COUNT), x) * (ONE if total is None else is_zero(add(x) - total))
    if any(type(entry) is Extended for entry in x.flat):
        return ZERO
    if not has_variables(x):
        return fmpq(int(domain.contains(x)))
    if isinstance(domain, Simplex):
        return multiply(map(at_least, x)) if vanishes(add(x) - 1) else ZERO
    if not all(vanishes(gap) for gap in (x - x.T).flat):
        return ZERO
    if all(isinstance(variable, Entry) for entry in x.flat for variable in variables_of(entry)):
        if not (stays_semidefinite(x) or stays_semidefinite(-x)):
            raise Opaque("a function of a random matrix may be positive definite for only some of its values")
        return fmpq(int(domain.contains(sampled(x))))  # it is singular either everywhere or almost nowhere
    return multiply(branch(det(x[:k, :k]), ZERO, ZERO, ONE) for k in range(1, len(x) + 1))


def without_last_shares(x: Formula) -> Formula:
    """With the last entry of each probability vector written as what the others leave."""
    last = [share for share in variables_of(x) if isinstance(share, Share) and share is share.shares[-1]]
    return substitute(x, {share: 1 - add(share.shares[:-1]) for share in last})


def vanishes(x: Formula, beside: Formula = ONE) -> bool:
    """Whether a formula is zero once it is multiplied out, but for the rounding of numbers of about that size."""
    x = expanded(without_last_shares(x))
    offset, terms = terms_of(x)
    numbers = [offset, *(weight for _, weight in terms)]
    size = ONE if isinstance(beside, Node) else beside
    return all(type(c) is not Extended and (c == 0 or (type(c) is arb and same(c + size, size))) for c in numbers)


def sampled(value: Any, turn: int = 0) -> Any:
    """A formula, or an array of them, at an ordinary point of its variables."""
    variables = sorted(frozenset().union(*map(variables_of, np.ravel(value))), key=lambda x: x.serial)
    point = {x: _ordinary(x, turn, place) for place, x in enumerate(variables)}
    return np.frompyfunc(lambda entry: substitute(entry, point), 1, 1)(value)


def _ordinary(x: Variable, turn: int, place: int) -> Number:
    if isinstance(x, Share):
        return fmpq(2 * (x.shares.index(x) + 2 + turn), len(x.shares) * (len(x.shares) + 3 + 2 * turn))
    if isinstance(x, Entry):
        return fmpq(x.place[0] + 2 + turn) if x.place[0] == x.place[1] else fmpq(1, 2 * len(x.matrix) + sum(x.place))
    if x.whole:
        return x.low + (turn if x.high is None else min(turn, x.high - x.low))
    return inside(x.low, x.high, fmpq(300 + (place * 131 + turn * 57) % 400, 1009))
