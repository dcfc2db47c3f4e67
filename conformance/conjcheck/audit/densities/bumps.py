"""Finding the narrow or remote parts of a mixture, which quadrature would step over without noticing.

Each exp(...) and pdf(...) in an integrand is followed to its own peak. Breaking the range there puts a logarithmic
coordinate on either side, in which a feature of any width is seen.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from flint import fmpq

from conjcheck.audit.context import tracing
from conjcheck.audit.densities.breaks import between
from conjref.arithmetic import NEG_INF, Number, fn
from conjref.errors import NotCertified
from conjref.integrate.peak import Peak, find_peak
from conjref.model import Interval
from conjref.numerics.charts import chart_of
from conjref.numerics.maxima import height_at

Function = Callable[[Any], Any]
_NEGLIGIBLE = 300  # nats


def find_bumps(log_f: Function, moments: Function | None, domain: Interval) -> list[Number]:
    """A factor of a moment matters where it peaks together with the density."""
    probes = [between(domain.low, domain.high, fmpq(share, 1009)) for share in (811, 307, 563)]
    own = [partial(_exponent, log_f, k) for k in _moving(log_f, probes)]
    tilted = []
    if moments and all(log_f(x) is not NEG_INF for x in probes):
        tilted = [partial(_exponent, moments, k) for k in _moving(moments, probes)]
    chart = chart_of(domain.low, domain.high)

    def curve(*logs: Function) -> Function:
        def g(u: Number) -> Number:
            x, log_slope = chart.point(u)
            return sum(log(x) for log in logs) + log_slope

        return g

    def climb(*logs: Function) -> Peak | None:
        with suppress(NotCertified):
            return find_peak(curve(*logs), fn.real(0), chart.logarithmic)
        return None

    if not (own or tilted) or not (main := climb(log_f)):
        return []
    mass = main.height + max(main.log_widths)
    found = [climb(log, log_f) for log in tilted]
    for peak in map(climb, own):
        if peak and height_at(curve(log_f), peak.at) + min(peak.log_widths) > mass - _NEGLIGIBLE:
            found.append(peak)
    width = min(main.log_widths)
    hidden = (p for p in found if p and (min(p.log_widths) < width - 1.5 or fn.log(abs(p.at - main.at)) > width + 2))
    if not (apart := list(hidden)):
        return []
    return [fn.middle(chart.point(peak.at)[0]) for peak in (*apart, main)]


def _exponents(f: Function, x: Number) -> list[Number]:
    found: list[Number] = []
    with tracing(exponents=found):
        f(x)
    return found


def _exponent(f: Function, position: int, x: Number) -> Number:
    found = _exponents(f, x)
    return found[position] if position < len(found) else NEG_INF


def _moving(f: Function, probes: list[Number]) -> list[int]:
    if not _exponents(f, probes[0]):  # this also fills the caches, so that later looks meet the same exponents
        return []
    pairs = enumerate(zip(*(_exponents(f, x) for x in probes[1:]), strict=False))
    return [position for position, (a, b) in pairs if a < b or a > b]
