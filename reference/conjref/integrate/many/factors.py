"""Coordinates in which an integrand may be a product: stick-breaking, Bartlett's, and whitened Gaussian ones.

They are fitted to the integrand's values alone. A bad fit gives coordinates in which it fails the test of separation.
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.domains import (
    POSITIVE,
    PROBABILITY,
    REAL,
    Domain,
    Interval,
    Matrix,
    PositiveDefinite,
    Product,
    Simplex,
    Vector,
)
from conjref.integrate.axes import axes_of

Log = Callable[[Any], Number]


class Factors(NamedTuple):
    axes: list[Interval]  # each POSITIVE or PROBABILITY
    gaussians: int  # further coordinates, in which the integrand should be a standard normal
    point: Callable[[Sequence[Number], Sequence[Number]], tuple[Any, Number]]  # with the log Jacobian


def factors_of(log_f: Log, domain: Domain) -> Factors | None:
    match domain:
        case Simplex() | Matrix(row=Simplex()) if axes := axes_of(domain):
            return Factors([PROBABILITY] * axes.size, 0, lambda values, normals: axes.point(values))
        case _ if _is_flat(domain):
            return _gaussian(log_f, domain.sized({}))
        case PositiveDefinite(size=size):
            return _bartlett(lambda location, matrix: log_f(matrix), (0,), int(size), lambda location, matrix: matrix)
        case Product(parts=(first, PositiveDefinite(size=size))) if _is_flat(first):
            return _bartlett(lambda *x: log_f(x), first.sized({}), int(size), lambda *x: x)
        case Product(parts=(first, Interval(low=0, high=None))) if first == REAL or _is_flat(first):
            return _bartlett(lambda v, m: log_f((v[()], m[0, 0])), first.sized({}), 1, lambda v, m: (v[()], m[0, 0]))
    return None


def derivatives(g: Log, at: Array, step: Number) -> tuple[Array, Array]:
    """The gradient and minus the Hessian by central differences, which are exact for a quadratic."""
    unit, centre = identity(len(at)) * step, g(at)
    ahead, behind = (np.array([g(at + row * side) for row in unit], dtype=object) for side in (1, -1))
    bend = np.diag(2 * centre - ahead - behind)
    for i, j in combinations_with_replacement(range(len(at)), 2):
        if i != j:
            both = 2 * centre - g(at + unit[i] + unit[j]) - g(at - unit[i] - unit[j])
            bend[i, j] = bend[j, i] = (both - bend[i, i] - bend[j, j]) / 2
    return middles((ahead - behind) / (2 * step)), middles(bend / (step * step))


def cholesky(matrix: Array) -> Array | None:
    """The lower factor, or None if the matrix is not positive definite."""
    factor = identity(len(matrix))
    for j in range(len(matrix)):
        column = matrix[j:, j] - factor[j:, :j] @ factor[j, :j]
        if not column[0] > 0:
            return None
        factor[j:, j] = column / fn.sqrt(column[0])
    return factor


def identity(size: int) -> Array:
    return np.eye(size, dtype=object) * fn.real(1)


def slanted(size: int) -> Array:
    """An orthogonal matrix that leaves no axis special."""
    normal = np.array([fn.sqrt(k + 2) for k in range(size)], dtype=object)
    return identity(size) - np.outer(normal, normal) * (2 / (normal @ normal))


def middles(array: Array) -> Array:
    return np.array([fn.middle(x) for x in array.flat], dtype=object).reshape(array.shape)


def _is_flat(domain: Domain) -> bool:
    return (isinstance(domain, Vector) and domain.entry == REAL) or (
        isinstance(domain, Matrix) and _is_flat(domain.row)
    )


def _quadratic(g: Log, size: int) -> tuple[Array, Array] | None:
    """The top and the precision of a function that is taken to be a concave quadratic."""
    slope, precision = derivatives(g, identity(size)[0] * 0, fn.real(1))
    return None if cholesky(precision) is None else (middles(fn.inverse(precision) @ slope), precision)


def _whitened(centre: Array, factor: Array | None, normals: Sequence[Number]) -> Array:
    """The point that is so many standard deviations from the centre. `factor` is the precision's lower one."""
    if factor is None or not any(normals):
        return centre
    offset = np.array(normals, dtype=object)
    for i in reversed(range(len(offset))):
        offset[i] = (offset[i] - factor[i + 1 :, i] @ offset[i + 1 :]) / factor[i, i]
    return centre + offset


def _log_volume(factor: Array | None) -> Number:
    """NaN for a precision that is not positive definite, which fails the test of separation."""
    return fn.real(math.nan) if factor is None else fn.log(factor.diagonal().prod())


def _gaussian(log_f: Log, shape: tuple[int, ...]) -> Factors | None:
    fit = _quadratic(lambda v: log_f(v.reshape(shape)), math.prod(shape))
    if fit is None:
        return None
    centre, factor = fit[0], cholesky(fit[1])
    log_jacobian = -_log_volume(factor)

    def point(values: Sequence[Number], normals: Sequence[Number]) -> tuple[Any, Number]:
        return _whitened(centre, factor, normals).reshape(shape), log_jacobian

    return Factors([], math.prod(shape), point)


def _bartlett(
    log_f: Callable[[Array, Array], Number], shape: tuple[int, ...], d: int, build: Callable[[Array, Array], Any]
) -> Factors | None:
    """Y is the matrix or its inverse, whichever the integrand is linear in, apart from a multiple of log det Y.

    Then Y = C A A' C', with A lower triangular; and the location, if any, is Gaussian with a precision linear in Y.
    """
    size = math.prod(shape)
    centre, unit = np.empty(0, dtype=object), identity(d)
    if size:
        if not (fit := _quadratic(lambda v: log_f(v.reshape(shape), unit), size)):
            return None
        centre = fit[0]
    for inverted in (False, True):

        def at(y: Array, v: Array = centre, inverted: bool = inverted) -> Number:
            return log_f(v.reshape(shape), fn.inverse(y) if inverted else y)

        if (root := _scale_root(at, d)) is not None:
            break
    else:
        return None
    precision_at = _linear(lambda y: derivatives(lambda v: at(y, v), centre, fn.real(1))[1], d) if size else None
    lower = np.tril_indices(d, -1)
    log_root = fn.log(root.diagonal().prod())

    def point(values: Sequence[Number], normals: Sequence[Number]) -> tuple[Any, Number]:
        a = np.diag(np.array([fn.sqrt(v) for v in values], dtype=object))
        a[lower] = normals[size:]
        b = root @ a
        y, logs = b @ b.T, [fn.log(v) for v in values]
        log_jacobian = (d + 1) * log_root + sum(log * (d - i - 1) for i, log in enumerate(logs)) / 2
        location = centre
        if precision_at:
            factor = cholesky(precision_at(y))
            location, log_jacobian = _whitened(centre, factor, normals[:size]), log_jacobian - _log_volume(factor)
        if inverted:
            y, log_jacobian = fn.inverse(y), log_jacobian - (d + 1) * (2 * log_root + sum(logs))
        return build(location.reshape(shape), y), log_jacobian

    return Factors([POSITIVE] * d, size + len(lower[0]), point)


def _scale_root(g: Log, d: int) -> Array | None:
    """C such that g(Y) = a log det Y - tr((C C')^-1 Y) / 2 + constant, if g has that form."""
    unit = identity(d)
    one, two, four, eight = (g(unit * k) for k in (1, 2, 4, 8))
    trace = (two - one) - (four - two)
    if not abs(float((eight - four - (four - two) + 2 * trace) / (abs(trace) + fn.real(2) ** -fn.bits))) < 1e-9:
        return None
    power = (two - one + trace) / (d * fn.log(2))
    rate = _linear(lambda y: fn.middle(power * fn.logdet(y) - g(y)), d)
    psi = np.array([[rate(_symmetric_unit(d, i, j)) for j in range(d)] for i in range(d)], dtype=object)
    psi = psi + np.diag(psi.diagonal())
    root = None if cholesky(psi) is None else cholesky(fn.inverse(psi))
    return None if root is None else middles(root)


def _linear(g: Callable[[Array], Any], d: int) -> Callable[[Array], Any]:
    """The linear part of an affine function of a symmetric matrix, from its values near the identity."""
    unit = identity(d)
    base = g(unit)
    slopes = {
        ij: (g(unit + _symmetric_unit(d, *ij) / 2) - base) * 2 for ij in combinations_with_replacement(range(d), 2)
    }
    return lambda y: sum(slope * y[ij] for ij, slope in slopes.items())


def _symmetric_unit(d: int, i: int, j: int) -> Array:
    matrix = identity(d) * 0
    matrix[i, j] = matrix[j, i] = fn.real(1)
    return matrix
