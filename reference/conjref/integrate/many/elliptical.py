"""Integrals over all vectors of a function that is constant on ellipsoids, as a multivariate t density is."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from conjref.arithmetic import INF, Array, Extended, Number, fn
from conjref.errors import NotConverged
from conjref.integrate.line import over_interval
from conjref.integrate.many.factors import Log, cholesky, derivatives, identity, middles, slanted
from conjref.integrate.peak import find_peak
from conjref.integrate.tally import Integrand, Sample, Tally, agree

_TRIAL_RADII = (0.7, 5)  # at which the integrand must be the same in all directions
_STEP_BITS = 24  # of a difference; each refinement of the axes gains about as many
_NEWTON_STEPS, _BISECTIONS = 6, 40
_FAR_DECADES = 40  # of the radius at which the signs of a divergent moment are read
_AT_CENTRE = 1e-16  # Newton's decrement, squared


def over_ellipsoids(f: Integrand, d: int, nats: float) -> Tally:
    """One radial integral. Moments are averaged over 2d directions, which is exact up to degree three."""
    centre, axes = _ellipsoid(f.log, d)
    turned = slanted(d) @ axes

    def around(r: Number, directions: Array) -> Sample:
        samples = [f.sample(centre + row * (side * r), nats) for row in directions for side in (1, -1)]
        columns: list[Sequence[Number]] = list(zip(*(sample[1] for sample in samples), strict=True))
        means = [sum(column) / (2 * d) for column in columns]
        sizes = [sum(map(abs, column)) / (2 * d) for column in columns]
        return samples[0][0] + (d - 1) * fn.log(r), means, sizes

    for r in map(fn.real, _TRIAL_RADII):
        first, second = around(r, axes), around(r, turned)
        heights = [f.log(centre + row * r) for row in (*axes, *turned, *-turned)]
        if not agree(heights, heights[1:] + heights[:1], [fn.real(1)] * len(heights), nats):
            raise NotConverged("the integrand has more than two dimensions, and neither separates nor is elliptical")
        if not agree(first[1], second[1], first[2] or (), nats):
            raise NotConverged("above two dimensions, only moments up to degree three can be averaged")
    radial = f._replace(
        log=lambda r: f.log(centre + axes[0] * r) + (d - 1) * fn.log(r), sample=lambda r, nats: around(r, axes)
    )
    tally = over_interval(radial, 0, None, nats)
    sums = list(tally.sums)
    if endless := [i for i, total in enumerate(sums) if isinstance(total, Extended)]:
        radius = fn.real(10) ** _FAR_DECADES
        rows = [*axes, *turned, *_diagonals(d) * abs(axes).max()]
        far = [f.sample(centre + row * (side * radius), nats)[1] for row in rows for side in (1, -1)]
        for i in endless:
            sums[i] = _divergent([moments[i - 1] for moments in far])
    log_sphere = fn.log(2) + fn.log(fn.pi()) * d / 2 - fn.loggamma(fn.real(d) / 2)
    return Tally(tally.log_unit + log_sphere + fn.log(abs(fn.det(axes))), sums, tally.sizes, centre)


def _diagonals(d: int) -> Array:
    """As rows. A product of two coordinates takes both signs on these, however narrow the ellipsoid."""
    unit = identity(d)
    return np.array([*unit, *(a + b * side for a, b in combinations(unit, 2) for side in (1, -1))])


def _divergent(values: list[Number]) -> Number:
    """A moment that diverges, from its values far out in all directions: UNDEFINED if large ones have both signs."""
    if any(isinstance(value, Extended) for value in values):
        raise NotConverged("a moment is not finite far from the centre")
    least = max(abs(fn.middle(value)) for value in values) / 10 ** (_FAR_DECADES // 2)
    return sum(INF * fn.middle(value) for value in values if abs(fn.middle(value)) >= least)


def _ellipsoid(log_f: Log, d: int) -> tuple[Array, Array]:
    """The centre, and as rows conjugate axes that end on one level."""
    centre, axes = identity(d)[0] * 0, identity(d)
    for i in range(d):
        distance, width = _top_along(log_f, centre, axes[i])
        centre, axes[i] = centre + axes[i] * distance, axes[i] * width
    for attempt in range(_NEWTON_STEPS):  # Newton's direction points at the centre from anywhere
        slope, bend = derivatives(partial(_at, log_f, centre, axes), centre * 0, fn.real(2) ** -_STEP_BITS)
        if attempt and abs(float(slope @ fn.inverse(bend) @ slope)) < _AT_CENTRE:
            break
        move = middles(fn.inverse(bend) @ slope @ axes)
        if any(abs(entry) > 0 for entry in move):
            centre = middles(centre + move * _top_along(log_f, centre, move)[0])
    for _ in range(fn.bits // _STEP_BITS):
        factor = cholesky(bend)
        if factor is None:
            raise NotConverged("the integrand has more than two dimensions, and no peak was found")
        axes = middles(fn.inverse(factor) @ axes)
        shift, bend = _misfit(partial(_at, log_f, centre, axes), d)
        centre = middles(centre + shift @ axes)
    return centre, axes


def _misfit(g: Log, d: int) -> tuple[Array, Array]:
    """The true centre and shape, to first order, from how the height varies over the unit sphere.

    Steps of length 1 need no more precision than the integral does, as small differences would.
    """
    unit, small = identity(d), fn.real(2) ** -_STEP_BITS
    level = g(unit[0])
    slope = (g(unit[0] * (1 + small)) - g(unit[0] * (1 - small))) / (4 * small)  # by the squared radius

    def square(v: Array) -> Number:
        return 1 + ((g(v) + g(-v)) / 2 - level) / slope

    shape = np.diag(np.array([square(row) for row in unit], dtype=object))
    for i, j in combinations(range(d), 2):
        shape[i, j] = shape[j, i] = square((unit[i] + unit[j]) / fn.sqrt(2)) - (shape[i, i] + shape[j, j]) / 2
    return middles(np.array([(g(-row) - g(row)) / (4 * slope) for row in unit], dtype=object)), middles(shape)


def _at(log_f: Log, centre: Array, axes: Array, z: Array) -> Number:
    return log_f(centre + z @ axes)


def _top_along(log_f: Log, start: Array, direction: Array) -> tuple[Number, Number]:
    """How far the top is, and its width. The function is symmetric about it, which bisection makes use of."""

    def g(t: Number) -> Number:
        return log_f(start + direction * t)

    peak = find_peak(g, fn.real(0), logarithmic=False)
    if peak is None:
        raise NotConverged("the integrand is zero wherever it was tried")
    width = fn.middle(fn.exp(fn.real(max(peak.log_widths))))
    low, high = peak.at - 4 * width, peak.at + 4 * width
    for _ in range(_BISECTIONS):
        at = fn.middle((low + high) / 2)
        low, high = (at, high) if fn.middle(g(at + width) - g(at - width)) > 0 else (low, at)
    return at, width
