"""Coordinates that stretch an interval, or any continuous domain, over the whole line."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.domains import Circle, Domain, Interval, Matrix, PositiveDefinite, Product, Simplex, Vector
from conjref.errors import NotConverged


class Chart(NamedTuple):
    point: Callable[[Number], tuple[Number, Number]]  # x and log dx/du
    with_slope: Callable[[Number], tuple[Number, Number]]  # x and dx/du, which can save a logarithm
    coordinate: Callable[[Number], Number]
    logarithmic: bool  # features are about 1 wide in u, whatever the problem's units
    crowding: float = 1.0  # how dense a quadrature's nodes must be in u, beside those in a logarithm


def chart_of(low: Number, high: Number) -> Chart:
    """The identity, a logarithm or a logit, by which ends are finite."""
    if low is None and high is None:
        return Chart(lambda u: (u, 0), lambda u: (u, 1), lambda x: x, logarithmic=False)
    if high is None:
        if low == 0:
            return Chart(lambda u: (fn.exp(u), u), lambda u: (x := fn.exp(u), x), fn.log, logarithmic=True)
        return _exponential(lambda distance: distance + low, lambda x: fn.log(x - low))
    if low is None:
        return _exponential(lambda distance: high - distance, lambda x: fn.log(high - x))
    with_slope = _logistic if low == 0 and high == 1 else partial(_between_ends, low, high)
    return _from_slope(with_slope, lambda x: fn.log((x - low) / (high - x)), crowding=0.8)


def _logistic(u: Number) -> tuple[Number, Number]:
    odds = fn.exp(u)
    rest = 1 / (odds + 1)
    p = odds * rest
    return fn.proportion(p, rest), p * rest


def _between_ends(low: Number, high: Number, u: Number) -> tuple[Number, Number]:
    """The point is measured from its nearer end."""
    odds = fn.exp(u)
    total = odds + 1
    above = (high - low) / total
    below = above * odds
    x = high - above if float(u) >= 0 else below + low
    return fn.proportion(x, above) if high == 1 else x, below / total


def heavy_chart(centre: Number, scale: Number) -> Chart:
    """For the line when its tails are powers: they become exponential, as they do under a logarithm."""
    half = scale / 2

    def with_slope(u: Number) -> tuple[Number, Number]:
        up = fn.exp(u)
        down = 1 / up
        return centre + half * (up - down), half * (up + down)

    return _from_slope(with_slope, lambda x: fn.real(0), crowding=1.4)


def _exponential(at_distance: Callable[[Number], Number], coordinate: Callable[[Number], Number]) -> Chart:
    """u is the logarithm of the distance from an end."""

    def with_slope(u: Number) -> tuple[Number, Number]:
        distance = fn.exp(u)
        return at_distance(distance), distance

    return Chart(lambda u: (at_distance(fn.exp(u)), u), with_slope, coordinate, logarithmic=True)


def _from_slope(
    with_slope: Callable[[Number], tuple[Number, Number]], coordinate: Callable[[Number], Number], crowding: float
) -> Chart:
    def point(u: Number) -> tuple[Number, Number]:
        x, slope = with_slope(u)
        return x, fn.log(slope)

    return Chart(point, with_slope, coordinate, logarithmic=True, crowding=crowding)


class Unconstrained(NamedTuple):
    """Coordinates of a domain that each range over the whole line. At zero they give an ordinary point."""

    size: int
    point: Callable[[Array], Any]


def unconstrained(domain: Domain) -> Unconstrained:
    """Raises NotConverged for a domain that has whole numbers."""
    length = domain.sized({})[0] if domain.shape else 0
    match domain:
        case Interval(low=low, high=high):
            return Unconstrained(1, lambda u: chart_of(low, high).point(u[0])[0])
        case Circle():
            return Unconstrained(1, lambda u: u[0])
        case Vector(entry=part) | Matrix(row=part):
            return _joined([unconstrained(part)] * length, lambda parts: np.array(parts, dtype=object))
        case Product(parts=parts):
            return _joined([unconstrained(part) for part in parts], tuple)
        case Simplex():
            return Unconstrained(length - 1, _from_log_ratios)
        case PositiveDefinite():
            return Unconstrained(length * (length + 1) // 2, partial(_from_factors, length))
    raise NotConverged("whole numbers have no coordinates that range over the line")


def _from_log_ratios(u: Array) -> Array:
    weights = np.array([*map(fn.exp, u), fn.real(1)], dtype=object)
    return weights / weights.sum()


def _from_factors(size: int, u: Array) -> Array:
    """L D L', from the logarithms of D's diagonal and then the entries below L's unit diagonal."""
    factor = np.eye(size, dtype=object)
    factor[np.tril_indices(size, -1)] = u[size:]
    return (factor * [fn.exp(log) for log in u[:size]]) @ factor.T


def _joined(parts: list[Unconstrained], build: Callable[[list[Any]], Any]) -> Unconstrained:
    ends = np.cumsum([part.size for part in parts])

    def point(u: Array) -> Any:
        return build([part.point(piece) for part, piece in zip(parts, np.split(u, ends[:-1]), strict=True)])

    return Unconstrained(int(ends[-1]), point)
