"""Linear and quadratic forms in a formula, read from its tree."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from conjref.arithmetic import Array, fn
from conjref.symbolic.algebra import (
    Branch,
    Sum,
    Variable,
    add,
    combine,
    factored,
    factors_of,
    known_sign,
    multiply,
    substitute,
    terms_of,
)
from conjref.symbolic.calculus import degrees, expand, is_polynomial
from conjref.symbolic.matrices import has_variables
from conjref.symbolic.nodes import Formula, Node, walk
from conjref.symbolic.numbers import HALF, ZERO, as_whole


class Quadratic(NamedTuple):
    """x' A x + b' x + c. The coefficients may hold other variables."""

    a: Array
    b: Array
    c: Formula

    @property
    def is_numeric(self) -> bool:
        return not has_variables(self.a) and not has_variables(self.b)

    def at(self, x: Sequence[Formula]) -> Formula:
        squares = (multiply([self.a[i, j], x[i], x[j], 2 - (i == j)]) for i in range(len(x)) for j in range(i + 1))
        return add([*squares, *map(multiply, zip(self.b, x, strict=True)), self.c])

    def vertex(self) -> tuple[Array, Formula]:
        """Where a numeric form with an invertible matrix is level, and its value there."""
        centre = fn.inverse(self.a) @ self.b * -HALF
        return centre, self.c + centre @ self.b * HALF


def quadratic(formula: Formula, variables: Sequence[Variable]) -> Quadratic | None:
    own = frozenset(variables)
    if not is_polynomial(formula, own, 2):
        return None
    size, place = len(variables), {x: k for k, x in enumerate(variables)}
    a, b, c = np.full((size, size), ZERO, dtype=object), np.full(size, ZERO, dtype=object), ZERO
    for key, coefficient in expand(formula, own).items():
        match [place[x] for x, degree in (degrees(key, own) or {}).items() for _ in range(degree)]:
            case [i, j]:
                a[i, j] = a[j, i] = coefficient if i == j else coefficient * HALF
            case [i]:
                b[i] = coefficient
            case _:
                c = coefficient
    return Quadratic(a, b, c)


def snapped(x: Formula) -> Formula:
    """Zero for a number that is zero but for its rounding."""
    return ZERO if type(x) is arb and x.contains(0) and x.rad() < fmpq(1, 10**25) else x


def is_definite(matrix: Array) -> bool:
    pivots = (snapped(fn.det(matrix[:k, :k])) for k in range(1, len(matrix) + 1))
    return all(fn.sign(pivot) > 0 for pivot in pivots)


def ordered(variables: frozenset[Any]) -> list[Variable]:
    return sorted(variables, key=lambda x: x.serial)


def sign_of(x: Formula) -> int | None:
    """Like `known_sign`, but it also sees that a quadratic has no zero."""
    if (sign := known_sign(x)) is not None:
        return sign
    coefficient, factors = factors_of(factored(x))
    if factors != [(x, 1)]:
        signs = [1 if as_whole(e) is None else (s := sign_of(base)) and s ** abs(int(e)) for base, e in factors]
        return None if None in signs else math.prod(filter(None, signs)) * fn.sign(coefficient)
    if (form := quadratic(x, ordered(x.free))) is not None:
        for sign in (1, -1):
            if is_definite(form.a * sign) and form.vertex()[1] * sign > 0:
                return sign
    return None


def without_idle_branches(x: Formula) -> Formula:
    """With each branch settled whose switch is a quadratic that has no zero."""
    signs = {node: sign_of(node.args[0]) for node in walk(x) if type(node) is Branch and node.args[0].smooth}
    return substitute(x, {node: node.args[2 + sign] for node, sign in signs.items() if sign})


def with_polynomials(x: Formula, variables: frozenset[Any], change: Callable[[Formula], Formula]) -> Formula:
    """A formula with `change` applied to each largest part that is at most quadratic in the variables."""
    done: dict[Node, Formula] = {}

    def of(part: Formula) -> Formula:
        if not isinstance(part, Node) or part.free.isdisjoint(variables):
            return part
        if part not in done:
            done[part] = rule(part)
        return done[part]

    def rule(node: Node) -> Formula:
        if is_polynomial(node, variables, 2):
            return change(node)
        if type(node) is not Sum:
            return node.rebuilt(of)
        others = [(of(term), weight) for term, weight in terms_of(node)[1] if not is_polynomial(term, variables, 2)]
        return of(split_polynomial(node, variables)[0]) + combine(others)

    return of(x)


def split_polynomial(x: Formula, variables: frozenset[Any]) -> tuple[Formula, list[Formula]]:
    """The sum of the terms that are at most quadratic in the variables, and the other terms."""
    offset, terms = terms_of(x)
    simple = [is_polynomial(term, variables, 2) for term, _ in terms]
    parts = [term * weight for term, weight in terms]
    others = [part for part, is_simple in zip(parts, simple, strict=True) if not is_simple]
    return add([offset, *(part for part, is_simple in zip(parts, simple, strict=True) if is_simple)]), others
