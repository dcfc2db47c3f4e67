"""An arithmetic that runs a formula exactly, and bounds the error that floating point would have made in it.

A ball at 53 bits gives the same bound to first order. Keeping the bound beside an accurate value means that branches
follow the true value, that an operation which happens to be exact is still charged (another arrangement would round
there), and that a function of an argument with no digits left has an infinite error in place of no value.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
from flint import arb, fmpq, fmpz

from conjcheck.cases.budgets.allowances import (
    ADDITIONS_PER_UNIT,
    ITERATION_ROUNDINGS,
    LOGARITHM_SIZE,
    TAIL_OR_COMPLEMENT,
)
from conjref.arithmetic import Array, Balls, Extended, Number, map_numbers, to_float, working

_BITS = 384
_ZERO, _ONE = arb(0), arb(1)
_UNBOUNDED = arb.nan()  # it spreads through every operation
_EXACT = (int, fmpq, fmpz)
_add, _sub, _mul, _div, _abs = arb.__add__, arb.__sub__, arb.__mul__, arb.__truediv__, arb.__abs__


class Rounded(arb):  # type: ignore[misc]
    """A true value, with a bound on the absolute `error` of its floating-point counterpart."""

    __slots__ = ("error",)
    error: Number
    __hash__ = None  # type: ignore[assignment]

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, (arb, *_EXACT)):
            return NotImplemented
        return _result(_add(self, other), self.error + error_of(other))

    def __sub__(self, other: Any) -> Any:
        if not isinstance(other, (arb, *_EXACT)):
            return NotImplemented
        return _result(_sub(self, other), self.error + error_of(other))

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, (arb, *_EXACT)):
            return NotImplemented
        theirs = error_of(other)
        return _result(_mul(self, other), self.error * (abs(arb(other)) + theirs) + _abs(self) * theirs)

    def __truediv__(self, other: Any) -> Any:
        return _quotient(self, other) if isinstance(other, (arb, *_EXACT)) else NotImplemented

    def __rtruediv__(self, other: Any) -> Any:
        return _quotient(other, self) if isinstance(other, (arb, *_EXACT)) else NotImplemented

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not int:
            return Rounding().power(self, exponent)
        return _through(lambda x: x**exponent, self)

    def __neg__(self) -> Any:
        return inexact(arb.__neg__(self), self.error)

    def __abs__(self) -> Any:
        return inexact(_abs(self), self.error)

    __radd__ = __add__
    __rmul__ = __mul__


def inexact(value: Number, error: Number = _ZERO) -> Number:
    number = Rounded(value)
    number.error = error
    return number


def error_of(x: Number) -> Number:
    return x.error if type(x) is Rounded else _ZERO


def once_rounded(x: Number) -> Number:
    """An exact value as it arrives after one rounding."""
    return x if isinstance(x, Extended) else _result(arb(x), _ZERO)


def _result(value: Number, inherited: Number) -> Number:
    return inexact(value, inherited + _abs(value) * Rounding.unit)


def _quotient(top: Number, bottom: Number) -> Number:
    value, least = _div(arb(top), bottom), abs(arb(bottom)) - error_of(bottom)
    return _result(value, (error_of(top) + _abs(value) * error_of(bottom)) / least if least > 0 else _UNBOUNDED)


def _through(function: Callable[..., Number], *arguments: Number, floor: Number = _ZERO) -> Number:
    """A library function: each argument's error moves it, and it rounds as a number of at least `floor` does."""
    exact = [arb(x) if isinstance(x, arb) else x for x in arguments]
    value = function(*exact)
    if isinstance(value, Extended):
        return value
    error = floor * Rounding.unit
    for i, x in enumerate(arguments):
        if not (step := error_of(x)).is_zero():
            ends = [function(*exact[:i], exact[i] + move, *exact[i + 1 :]) for move in (step, -step)]
            if any(isinstance(end, Extended) for end in ends):
                return inexact(value, _UNBOUNDED)
            error += abs(ends[0] - value).max(abs(ends[1] - value))
    return _result(value, error)


def sizes(values: Array) -> Array:
    """What each entry rounds against. Factorising a square matrix spreads its diagonal's rounding over the rest."""
    own = np.array([abs(arb(x)) for x in values.flat], dtype=object).reshape(values.shape)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        return own
    roots = [x.upper().sqrt() for x in own.diagonal()]
    return own + np.outer(roots, roots)


def _fill(matrix: Array) -> Array:
    """|L| |U| for elimination with partial pivoting. On a badly scaled matrix it exceeds Cholesky's."""
    rest = np.array([list(map(to_float, row)) for row in matrix])
    total = np.zeros(rest.shape)
    for column in range(len(rest)):
        pivot = np.argmax(np.abs(rest[:, column]))
        if 0 < abs(rest[pivot, column]) < math.inf:
            step = np.outer(rest[:, column] / rest[pivot, column], rest[pivot])
            rest, total = rest - step, total + np.abs(step)
    return total.astype(object)


def _tracked(name: str, floor: Number = _ZERO) -> Any:
    function = getattr(Balls(), name)
    return lambda self, *arguments: _through(function, *arguments, floor=floor)


class Rounding(Balls):
    """Every operation adds `unit` times its result to the error. An iteration's numbers are not tracked."""

    keeps_digits = False
    unit: ClassVar[Number] = _ZERO

    exp, expm1, sqrt = map(_tracked, ("exp", "expm1", "sqrt"))
    log, log1p = _tracked("log", arb(LOGARITHM_SIZE)), _tracked("log1p", arb(LOGARITHM_SIZE))
    sin, cos, atan2, erfc = map(_tracked, ("sin", "cos", "atan2", "erfc"))
    polygamma, bessel_i = map(_tracked, ("polygamma", "bessel_i"))
    # Near their zeros, implementations of these are accurate only in absolute terms.
    loggamma, digamma = _tracked("loggamma", _ONE), _tracked("digamma", _ONE)

    def number(self, x: Any) -> Number:
        return x if isinstance(x, Rounded | Extended) else inexact(x)

    def real(self, x: Any) -> Number:
        return x if isinstance(x, Extended) else arb(x)

    def pi(self) -> Number:
        return once_rounded(arb.pi())

    def sign(self, x: Number) -> int:
        return (x > 0) - (x < 0)

    def floor(self, x: Number) -> int:
        return super().floor(arb(x).upper())

    def total(self, terms: Iterable[Any], count: int) -> Any:
        """From left to right over all `count` observations, each of which rounds the running sum."""
        terms = list(terms)
        value = sum(terms, self.number(0))
        if not terms or isinstance(value, Extended):
            return value
        widen = np.frompyfunc(
            lambda x, size: inexact(x, error_of(x) + arb(size) * self.unit * count / ADDITIONS_PER_UNIT), 2, 1
        )
        return widen(value, sum(map(abs, terms)))

    def by_series(self, tails: Callable[..., Any], log_density: Callable[..., Number], *arguments: Any) -> Any:
        """The smaller tail has the relative error of the density and of the series. The larger is 1 minus it."""
        relative = (error_of(log_density(*arguments)) + self.unit * ITERATION_ROUNDINGS).expm1()
        untracked = map_numbers(self.real, arguments)
        with working(self.bits, Balls):
            values = tails(*untracked)
        error = min(min(values) * TAIL_OR_COMPLEMENT, _ONE) * relative
        return tuple(_result(arb(value), error) for value in values)

    def inverse(self, matrix: Array) -> Array:
        value, spread = self._inverted(matrix)
        errors = spread @ abs(value) if spread is not None else np.full(matrix.shape, _UNBOUNDED)
        return np.frompyfunc(_result, 2, 1)(value, errors)

    def det(self, matrix: Array) -> Number:
        value = super().det(matrix)
        return _result(value, abs(value) * self._relative_error_of_det(matrix) if self.sign(value) else _ZERO)

    def logdet(self, matrix: Array) -> Number:
        """A sum of the logarithms of pivots, which can cancel."""
        terms = sum(abs(arb(x).log()) for x in matrix.diagonal()) + len(matrix)
        return _result(super().det(matrix).log(), self._relative_error_of_det(matrix) + terms * self.unit)

    def _relative_error_of_det(self, matrix: Array) -> Number:
        spread = self._inverted(matrix)[1]
        return _UNBOUNDED if spread is None else spread.trace()

    def _inverted(self, matrix: Array) -> tuple[Array, Array | None]:
        """The inverse, and |inverse| times the error of the matrix as factorised: None if that can make it singular."""
        value = super().inverse(matrix)
        spread = abs(value) @ (np.frompyfunc(error_of, 1, 1)(matrix) + (sizes(matrix) + _fill(matrix)) * self.unit / 2)
        reach = spread.trace()
        return value, spread / (1 - reach) if reach < 1 else None


@contextmanager
def rounding(unit: float) -> Iterator[None]:
    """Run formulas as if every operation had this relative error."""
    with working(_BITS, Rounding):
        outer, Rounding.unit = Rounding.unit, arb(unit)
        try:
            yield
        finally:
            Rounding.unit = outer
