"""Finding where a log integrand on the line has its mass, with no derivative and at any scale."""

import math
from functools import partial
from itertools import islice
from typing import NamedTuple

from conjref.arithmetic import NEG_INF, Number, fn
from conjref.errors import Imprecise, NotConverged
from conjref.numerics.maxima import Bracket, Curve, Height, bracket_peak, golden_section, height_at

FLAT = 60.0  # the log width of a peak that was not seen to fall, in a logarithmic coordinate
_MAX_PEAKS = 24
_NEAR_TOP = 0.5  # nats below a peak
_SHALLOW = 0.25  # nats: a dip of less is no valley


class Peak(NamedTuple):
    at: Number
    height: Number
    log_widths: tuple[float, float]  # to the left and right, each as a Gaussian's standard deviation would be


def find_peak(g: Curve, start: Number, logarithmic: bool, log_step: float = 0.0) -> Peak | None:
    """Climb from `start`. None if the integrand is zero wherever it was tried."""
    height = height_at(g, start)
    if height is NEG_INF:
        # Any further along a logarithm, and a point would round to its interval's end.
        for power in range(-8, int(math.log2(fn.bits * 0.6)) + 1 if logarithmic else 120):
            for side in (1, -1):
                if (height := height_at(g, start + side * 2.0**power)) is not NEG_INF:
                    return find_peak(g, fn.middle(start + side * 2.0**power), logarithmic)
        if g(start) is not NEG_INF:
            raise Imprecise("the integrand could not be evaluated")
        return None
    step = fn.middle(fn.exp(fn.real(log_step)) + abs(start) * fn.real(2) ** (-fn.bits // 2))
    at, height, gap = _narrow(g, bracket_peak(g, Height(start, height), step, logarithmic))
    left = _log_width(g, at, height, -1, float(fn.log(gap)), logarithmic)
    return Peak(at, height, (left, _log_width(g, at, height, 1, left, logarithmic)))


def sharpest_bend(g: Curve, peak: Peak) -> Number:
    """A plateau's top is featureless: the nodes must be dense where it ends."""
    step = 1.5
    left, right = (int(min(math.exp(min(log, 10)) * 2 + 3, 120) / step) for log in peak.log_widths)
    offsets = [step * k for k in range(-left, right + 1)]
    drops = [max(float(height_at(g, peak.at + offset) - peak.height), -50.0) for offset in offsets]
    bends = [abs(a - 2 * b + c) * math.exp(b) for a, b, c in zip(drops, drops[1:], drops[2:], strict=False)]
    return fn.middle(peak.at + offsets[1 + bends.index(max(bends))])


def peaks_and_valleys(heights: list[Number]) -> tuple[list[int], list[int]]:
    """The indices of a scan's peaks, and of the lowest point between each two. A shallow dip is no valley."""
    tops, valleys, lowest = [0], [], 0
    for i, height in enumerate(heights):
        if all(float(side - heights[lowest]) > _SHALLOW for side in (height, heights[tops[-1]])):
            valleys.append(lowest)
            tops.append(i)
            lowest = i
        elif height > heights[tops[-1]]:
            tops[-1] = lowest = i
        elif height < heights[lowest]:
            lowest = i
    if len(tops) > _MAX_PEAKS:
        raise NotConverged(f"the integrand has more than {_MAX_PEAKS} peaks")
    return tops, valleys


def _narrow(g: Curve, start: Bracket) -> tuple[Number, Number, Number]:
    """The top, its height and the bracket's size, once both ends are nearly as high as the middle."""
    for near, top, far in islice(golden_section(partial(height_at, g), start), fn.bits):
        if far.height is NEG_INF or not float(top.height - far.height) < _NEAR_TOP:
            continue
        if near.height is NEG_INF or float(top.height - near.height) < _NEAR_TOP:
            return top.at, top.height, abs(far.at - top.at)
    raise Imprecise("the peak is narrower than the working precision, or the integrand jumps there")


def _log_width(g: Curve, at: Number, height: Number, side: int, log: float, logarithmic: bool) -> float:
    """Search the log of the distance at which the height has fallen by about 1."""
    near, far, stride = -math.inf, math.inf, 1.0
    for _ in range(200):
        drop = float(height - height_at(g, fn.middle(at + side * fn.exp(fn.real(log)))))
        if 0.2 < drop < 4:
            return log - math.log(2 * drop) / 2
        near, far = (near, log) if drop >= 4 else (log, far)
        if far - near < 0.05:
            return near
        stride *= 2
        parabola = -math.log(drop) / 2 if 0 < drop < math.inf else math.copysign(stride, 1 - drop)
        log += max(-2 * stride, min(parabola, 2 * stride))
        if not near + 0.02 < log < far - 0.02 or (stride > 16 and far - near < math.inf):
            log = (near + far) / 2
        if log > (FLAT if logarithmic else 1e15):
            return FLAT if logarithmic else 0.0  # flat: the nodes will show whether it ever decays
        if log < -1e15:
            break
    raise NotConverged("the integrand jumps at its peak")
