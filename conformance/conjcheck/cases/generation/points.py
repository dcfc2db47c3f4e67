"""Points of a distribution: in its bulk, far in a tail, at an edge of its support and beyond it.

Only +, -, *, / and square roots of floats are used, so the points are the same on every platform.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from conjcheck.cases.case import flat
from conjref.arithmetic import Extended, certify, exact, lift, map_numbers, plain, to_float
from conjref.caching import cached_property
from conjref.domains import PositiveSemidefinite
from conjref.errors import InputError, NotCertified
from conjref.model import (  # fmt: skip
    Circle,
    Counts,
    Domain,
    Family,
    Integers,
    Interval,
    Matrix,
    PositiveDefinite,
    Product,
    Simplex,
    Vector,
)
from conjref.numerics.drawing import Source, draw, probabilities

_FARTHEST = 330  # octaves from the bulk: the square of such a point is still a float64


class Landscape:
    """Where a distribution's mass lies, as far as its own quantities tell. Use it with an arithmetic running."""

    def __init__(self, member: Family) -> None:
        self.member = member
        self.support = member.support()

    @cached_property
    def _location(self) -> tuple[Any, Any]:
        """A centre and a spread, either of which may be None."""
        member: Any = self.member
        if member.quadrature_axes:
            return None, None
        centre, variance = self._finite("expectation"), self._finite("var")
        if centre is not None and variance is not None:
            return centre, map_numbers(math.sqrt, variance)
        return centre if centre is not None else self._finite("mode"), None

    @property
    def _has_labels(self) -> bool:
        return isinstance(self.support, Integers) and self.support.labels

    def _finite(self, method: str) -> Any:
        if not getattr(self.member, method):
            return None
        try:
            value = certify(lambda: getattr(lift(self.member), method)(), 17)
        except (InputError, NotCertified):
            return None
        return map_numbers(to_float, value.balls) if all(map(math.isfinite, flat(value.floats()))) else None

    def bulk(self, source: Source) -> Any:
        """Within two standard deviations of the mean, where there are any."""
        centre, spread = self._location
        if centre is None or self._has_labels:
            return draw(self.support, source, {})
        return near(self.support, centre, spread, lambda: signed_step(source), source)

    def centre(self, source: Source) -> Any:
        """Within a few hundredths of a standard deviation of the mean of a distribution on the line."""
        centre, spread = self._location
        if spread is None or not self.member.cdf:
            raise InputError("it has no centre of that kind")
        return near(self.support, centre, spread, lambda: signed_step(source) / 64, source)

    def tail(self, source: Source, direction: int, depth: int) -> Any:
        """As far out as the log density stays within `depth` of its value in the bulk."""
        centre, spread = self._location
        if centre is None or self._has_labels:
            raise InputError("it has no tail")
        steps = [abs(signed_step(source)) * direction for _ in flat(plain(centre))]
        steps[1::2] = [-step for step in steps[1::2]]

        def at(octaves: int) -> Any:
            rest = iter(steps * 2)
            return near(self.support, centre, spread, lambda: math.ldexp(next(rest), octaves), source)

        floor, low, high = self._height(at(0)) - depth, 0, _FARTHEST
        while high - low > 1:
            middle = (low + high) // 2
            point = at(middle)
            inside = not self.support.discrete or max(flat(plain(point))) <= 2**53
            low, high = (middle, high) if inside and self._height(point) >= floor > -math.inf else (low, middle)
        return at(low)

    def _height(self, point: Any) -> float:
        if not self.support.contains(point) or is_edge(self.support, point):
            return -math.inf
        height = self.member.log_kernel(point)
        return -math.inf if isinstance(height, Extended) else to_float(height - self._origin)

    @cached_property
    def _origin(self) -> Any:
        """Heights are taken from the centre's, since the kernel itself can be too large for a float to tell apart."""
        centre = near(self.support, *self._location, lambda: 0.0, Source("origin"))
        height = self.member.log_kernel(centre) if self.support.contains(centre) else 0
        return 0 if isinstance(height, Extended) else height


def signed_step(source: Source) -> float:
    return source.integer(9, 55) / 32 * (-1) ** source.integer(0, 1)


def near(domain: Domain, centre: Any, spread: Any, step: Callable[[], float], source: Source) -> Any:
    """An exact point that is `step()` spreads from the centre in each entry. With no spread, its size sets one."""
    spreads = [None] * len(centre) if spread is None and isinstance(centre, np.ndarray | tuple) else spread
    match domain:
        case Interval() | Integers():
            return exact(_moved(domain, centre, spread, step(), source))
        case Circle():
            angle = _moved(Interval(), centre, spread or 1.0, step(), source)
            return exact(angle if abs(angle) < 3.14 else source.rounded(math.remainder(angle, 6.25)))
        case Vector(entry=inner) | Matrix(row=inner):
            return np.array([near(inner, c, s, step, source) for c, s in zip(centre, spreads, strict=True)], object)
        case Product(parts=parts):
            return tuple(near(p, c, s, step, source) for p, c, s in zip(parts, centre, spreads, strict=True))
        case Counts(size=size, total=total):
            counts = near(Vector(size, Integers(0, total)), centre, spread, step, source)
            for i in sorted(range(len(counts)), key=lambda i: -counts[i]) if total is not None else ():
                counts[i] = max(exact(0), counts[i] + exact(to_float(total)) - counts.sum())
            return counts
        case Simplex(size=size):
            weights = near(Vector(size, Interval(0)), centre, spread, step, source)
            return probabilities(list(map(to_float, weights)), max(map(_bits, weights)), source.regime)
        case PositiveDefinite():
            return _congruent(centre, spread, step, source)
    raise TypeError(f"cannot find a point of {domain!r}")


def _bits(x: Any) -> int:
    return max(7, int(x.p).bit_length())


def _moved(domain: Interval | Integers, centre: float, spread: float | None, step: float, source: Source) -> float:
    low = -math.inf if domain.low is None else to_float(domain.low)
    high = math.inf if domain.high is None else to_float(domain.high)
    if spread is None:
        room = min(centre - low, high - centre)
        spread = (room if room < math.inf else min(abs(centre), 4.0)) / 2 or 1.0
    move = step * spread
    end = high if move > 0 else low
    if math.isinf(end) or (domain.discrete and abs(move) < abs(end - centre)):
        point = centre + move
    else:  # approach the end without reaching it
        point = end + (centre - end) / (1 + abs(move / (centre - end))) if centre != end else end
    if domain.discrete:
        return source.rounded(float(round(point)))
    # Few digits read better, as long as they tell the point from the centre and from the ends.
    grain = min(abs(move) or spread, point - low, high - point)
    if 0 < grain < math.inf and abs(point) < grain * 2.0**60:
        unit = math.ldexp(1.0, max(math.frexp(grain)[1] - source.regime.bits, -1074))
        point = round(point / unit) * unit
    return source.rounded(point)


def _congruent(centre: Any, spread: Any, step: Callable[[], float], source: Source) -> Any:
    """Rescaling the axes and weakening the correlations both keep a matrix positive definite."""
    size = len(centre)
    shares = [0.5 if spread is None else spread[i, i] / centre[i, i] for i in range(size)]
    moves = [step() * share for share in shares]
    scales = [math.sqrt(1 + move if move > 0 else 1 / (1 - move)) for move in moves]
    weakened = 1 - min(0.25, abs(moves[0]))
    unit_bits = source.regime.bits + source.regime.thin + max(0, 2 - math.frexp(min(map(abs, moves)))[1])
    matrix = np.empty((size, size), dtype=object)
    for i in range(size):
        for j in range(i + 1):
            mantissa, exponent = math.frexp(centre[i, j] * scales[i] * scales[j] * (1 if i == j else weakened))
            bits = min(unit_bits, 53)
            entry = math.ldexp(round(math.ldexp(mantissa, bits)), exponent - bits)
            matrix[i, j] = matrix[j, i] = exact(source.rounded(entry))
    return matrix


def at_edge(domain: Domain, point: Any, side: int, beyond: bool = False) -> Any:
    """`point` moved to the lower (-1) or upper (1) edge of a domain, or clearly beyond it."""
    match domain:
        case Interval(low=low, high=high) | Integers(low=low, high=high):
            if (end := low if side < 0 else high) is not None:
                end = exact(to_float(end))
                return end + side * (1 if domain.discrete else abs(end) / 4 or exact(0.75)) if beyond else end
        case Vector(entry=inner) | Matrix(row=inner):
            return np.array([at_edge(inner, point[0], side, beyond), *point[1:]], dtype=object)
        case Counts() | Simplex() if side < 0 and len(point) > 1:
            first = exact((-1 if domain.discrete else -0.25) * beyond)
            return np.array([first, point[1] + point[0] - first, *point[2:]], dtype=object)
        case Counts() if not beyond:
            return np.array([point.sum(), *point[1:] * 0], dtype=object)
        case PositiveDefinite() if beyond and side < 0:
            return -point  # of dimension 2, its determinant is still positive
        case Product(parts=parts) if beyond:
            return (*point[:-1], at_edge(parts[-1], point[-1], side, beyond))
    raise InputError("it has no such edge")


def unbalanced(domain: Domain, point: Any, side: int) -> Any:
    """`point` with a total that is too small (-1) or too large (1), though each entry could be one of the domain's."""
    match domain:
        case Simplex() if len(point) > 1:
            largest = list(point).index(max(point))
            step = (1 - point[largest]) / 2 if side > 0 else -point[largest] / 2
        case Counts(total=total) if total is not None and max(point) > 0:
            largest, step = list(point).index(max(point) if side < 0 else min(point)), side
        case Matrix(row=row):
            return np.array([*point[:-1], unbalanced(row, point[-1], side)], dtype=object)
        case _:
            raise InputError("it has no total")
    return np.array([x + step * (i == largest) for i, x in enumerate(point)], dtype=object)


def indefinite(domain: Domain, point: Any) -> Any:
    """`point` with its diagonal, and every correlation at 2 or more. Of dimension 3, its determinant is positive."""
    if isinstance(domain, Product):
        return (*point[:-1], indefinite(domain.parts[-1], point[-1]))
    if not isinstance(domain, PositiveDefinite) or len(point) < 2:
        raise InputError("it has no such point")
    return np.where(np.eye(len(point), dtype=bool), point, 2 * max(point.diagonal()))


def is_edge(domain: Domain, point: Any) -> bool:
    """Whether a point is at an end of a continuous support."""
    match domain:
        case Interval(low=low, high=high):
            return any(end is not None and point == end for end in (low, high))
        case Vector(entry=inner) | Matrix(row=inner):
            return any(is_edge(inner, entry) for entry in point)
        case PositiveSemidefinite():
            return domain.is_singular(point)
        case Simplex():
            return any(entry == 0 for entry in point)
        case Product(parts=parts):
            return any(is_edge(part, entry) for part, entry in zip(parts, point, strict=True))
    return False
