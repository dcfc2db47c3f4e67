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
_SKEWED = 0.14  # a standard deviation in a logarithm from which a Gamma's two sides are worth treating apart
_CLIFF_DISTANCE = 4.0
_TOWARDS, _AWAY = 2**-10, 0.5  # the weights of the exponentials that lead towards a cliff and away from it
_CLIFF_STEP = 0.8  # of the step that an exact Gamma kernel on evenly spaced nodes would need


class Grid(NamedTuple):
    """Nodes are at centre + scale (rise e^t - fall e^-t + drift t), for t a multiple of the step."""

    centre: Number
    scale: Number
    step: float
    rise: float = 0.5
    fall: float = 0.5
    drift: float = 0.0


def first_grid(g: Curve, chart: Chart, peak: Peak, nats: float) -> Grid:
    """`g` is the log integrand in the chart's coordinate."""
    log_width = min(peak.log_widths)
    is_narrow = not chart.logarithmic or max(peak.log_widths) < math.log(_NARROW)
    if is_narrow and (width := _gaussian_width(g, peak, nats)) is not None:
        reach = math.sqrt(2 * nats)  # in standard deviations
        return Grid(peak.at, fn.middle(width * (2 * reach)), 5.5 / (2 * reach * reach))
    if chart.logarithmic and max(peak.log_widths) > math.log(_SKEWED) and (grid := _beside_cliff(g, peak, nats)):
        return grid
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
        nodes = (nodes**1.5 + for_singularities**1.5) ** (1 / 1.5)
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


def _beside_cliff(g: Curve, peak: Peak, nats: float) -> Grid | None:
    """For a kernel like a Gamma's, exp(shape k u - e^(k u)), whose one side falls off a cliff and other along a line.

    Nodes that spread out towards the cliff would have to be twice as many. So they stay evenly spaced there, and spread
    only far beyond it, where the rule may have to look for a moment's tail.
    """
    drops = {
        side: [float(peak.height - height_at(g, peak.at + side * k * _CLIFF_DISTANCE)) for k in (1, 2)]
        for side in (1, -1)
    }
    side = max(drops, key=lambda side: drops[side][1])
    (near, far), (other_near, other_far) = drops[side], drops[-side]
    if not (near > 3 and 10 * near < far < math.inf and other_far < 3 * other_near):
        return None
    k = math.log(far / near) / _CLIFF_DISTANCE
    shape = 1 / (k * math.exp(max(sum(peak.log_widths) / 2, math.log(_SKEWED) - 1))) ** 2
    edge = max(_CLIFF_DISTANCE - math.log(near) / k, 0)  # of a plateau
    rise, fall = (_TOWARDS, _AWAY)[::side]
    step = _CLIFF_STEP * 2 * math.pi / _frequency(shape + 2, nats)  # second moments add 2 to the shape
    return Grid(fn.middle(peak.at + side * edge), fn.real(1 / k), step, rise, fall, drift=1.0)


def _frequency(shape: float, nats: float) -> float:
    """Where the kernel's Fourier transform, Gamma(shape + i frequency), has fallen by so many nats."""
    frequency = nats
    for _ in range(4):  # Newton's steps on Stirling's formula
        angle = math.atan2(frequency, shape)
        fallen = frequency * angle - (shape - 0.5) * math.log(math.hypot(1, frequency / shape))
        frequency += (nats - fallen) / angle
    return frequency
