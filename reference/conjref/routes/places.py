"""Exact points of a distribution's support near its mass, at which densities are compared."""

import math
from typing import Any

from flint import fmpq

from conjref.arithmetic import Number, lift, map_numbers, to_ball
from conjref.model import Counts, Domain, Product
from conjref.numerics.directions import towards
from conjref.numerics.drawing import Source, draw
from conjref.routes.density import Density

_SMALLEST = 200  # binary places: a peak further down than this is taken to be here
_PEAK_BITS = 120
_NEAR_NATS = 6  # by which the density at a place may be below its peak


def places_near(density: Density, count: int) -> list[Any]:
    """Off the peak by about the width of the mass, where an error in any parameter shows in the density."""
    domain, peak = density.domain, map_numbers(_rational, density.whole.peak)
    if domain.discrete:
        return _whole_places(density, peak, count)
    peak = _mended(domain, peak)
    inside = domain.contains(lift(peak))
    source, places = Source("places"), []
    for _ in range(count):
        other = draw(domain, source, {})
        if not inside:
            places.append(other)
            continue
        height, share = density.log_kernel(lift(peak)), fmpq(1, 2)
        for _ in range(_SMALLEST):
            place = towards(peak, other, share)
            if float(height - density.log_kernel(lift(place))) < _NEAR_NATS:
                break
            share /= 4
        places.append(place)
    return places


def _whole_places(density: Density, peak: Any, count: int) -> list[Any]:
    places = []
    for step in (1, -1, 2, -2, 3):
        moved = peak + step
        if density.domain.shape:
            moved = peak.copy()
            moved[0] += step
            if isinstance(density.domain, Counts) and density.domain.total is not None:
                moved[-1] -= step
        if density.domain.contains(lift(moved)) and math.isfinite(float(density.log_kernel(lift(moved)))):
            places.append(moved)
    return [*places, *[peak] * count][:count]


def _rational(x: Number) -> Number:
    mantissa, exponent = to_ball(x).mid().man_exp()
    drop = max(int(mantissa).bit_length() - _PEAK_BITS, -_SMALLEST - int(exponent), 0)
    return fmpq(int(mantissa) >> drop) * fmpq(2) ** min(int(exponent) + drop, 4 * _SMALLEST)


def _mended(domain: Domain, point: Any) -> Any:
    """Rounding takes a point off a simplex, and a matrix off symmetry."""
    if isinstance(domain, Product):
        return tuple(_mended(part, x) for part, x in zip(domain.parts, point, strict=True))
    return domain.read(point, {}) if domain.shape else point
