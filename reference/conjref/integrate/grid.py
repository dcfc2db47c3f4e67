"""Guessing where the trapezoid rule needs its nodes, and how many.

A guess decides the time and never the digits, since the rule halves its step until two levels agree. But one that is
slightly too coarse doubles the time. The numbers are fitted to Beta, Gamma, normal and t kernels at 15 to 60 digits.
"""

import math
from typing import NamedTuple

from conjref.arithmetic import Number, fn
from conjref.integrate.peak import Peak, sharpest_bend
from conjref.numerics.charts import Chart
from conjref.numerics.maxima import Curve, height_at

_NARROW, _WIDE = 0.02, 0.3  # a peak's standard deviation in a logarithm: below the first, it is nearly Gaussian
_WIDEST_SCALE = 3
_MANY_NATS = 110  # past which the far nodes, which the sinh map spreads out, begin to matter
_CLIFF_DISTANCE = 4.0


class Grid(NamedTuple):
    """Nodes are at centre + scale sinh(t), for t a multiple of the step."""

    centre: Number
    scale: Number
    step: float


def first_grid(g: Curve, chart: Chart, peak: Peak, nats: float) -> Grid:
    """`g` is the log integrand in the chart's coordinate."""
    log_width = min(peak.log_widths)
    is_narrow = not chart.logarithmic or max(peak.log_widths) < math.log(_NARROW)
    if is_narrow and (width := _gaussian_width(g, peak, nats)) is not None:
        reach = math.sqrt(2 * nats)  # in standard deviations
        return Grid(peak.at, fn.middle(width * (2 * reach)), 5.5 / (2 * reach * reach))
    # Nodes in a unit of t: a Gaussian needs these, and a logarithmic coordinate has singularities pi/2 away.
    per_width = math.sqrt(2 * nats) / 5.4
    centre, scale, nodes = peak.at, 10 * fn.middle(fn.exp(fn.real(log_width))), 10 * per_width
    if chart.logarithmic:
        sigma = math.exp(max(min(log_width, 30), -600))
        if max(peak.log_widths) > 1:
            centre = sharpest_bend(g, peak)
        if sigma > _WIDE:
            scale, nodes = fn.real(_WIDEST_SCALE), _WIDEST_SCALE * per_width / sigma
        for_singularities = chart.crowding * min(10 * sigma, _WIDEST_SCALE) * nats / 6.6
        nodes = (nodes**1.5 + for_singularities**1.5) ** (1 / 1.5) * _for_cliff(g, peak)
    return Grid(centre, scale, 1 / (nodes * (1.09 if nats > _MANY_NATS else 1)))


def _gaussian_width(g: Curve, peak: Peak, nats: float) -> Number | None:
    """The standard deviation, if the integrand falls on both sides as a Gaussian would, to where it is negligible."""
    log_width = sum(peak.log_widths) / 2
    reach = math.sqrt(2 * nats)
    distance = fn.middle(fn.exp(fn.real(log_width)) * reach)
    left, right = (float(peak.height - height_at(g, fn.middle(peak.at + side * distance))) for side in (-1, 1))
    if not (nats / 2 < min(left, right) and max(left, right) < min(2 * nats, 1.4 * min(left, right))):
        return None
    return distance / math.sqrt(left + right)


def _for_cliff(g: Curve, peak: Peak) -> float:
    """How many times more nodes a wide peak needs if one side falls faster than exponentially, as a Gamma's does."""
    width = math.exp(min(sum(peak.log_widths) / 2, 0))
    factor = min(1 + 0.7 * (width - 0.42), 1.33)
    if factor <= 1.05:
        return 1.0
    for side in (1, -1):
        near, far = (float(peak.height - height_at(g, peak.at + side * k * _CLIFF_DISTANCE)) for k in (1, 2))
        if far > 4 * near > 0:  # as no parabola does
            return factor
    return 1.0
