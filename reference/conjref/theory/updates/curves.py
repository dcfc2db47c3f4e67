"""Prior, likelihood and posterior as curves to draw. Nothing here is certified: it is right to the eye."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from conjref.arithmetic import UNDEFINED, Balls, Number, fn, map_numbers, numbers_in, to_float, working
from conjref.errors import InputError, NotCertified
from conjref.integrate import integrate
from conjref.model import Circle, Domain, Family, Interval, Product
from conjref.numerics.drawing import interior_point
from conjref.theory.priors.pseudo import blended
from conjref.theory.subjects import Model, Update, is_proper
from conjref.theory.updates.marginals import Marginal, is_line, marginals

MAX_PANELS = 12
_BITS = 160
_DROP = 5.5  # a curve's window ends where its log has fallen this far
_NO_DIRECTION = 1e-6  # a mean resultant that is shorter points nowhere
# Stepping out from a peak starts at the spacing of floats. It is quick while the log has fallen less than _STILL_FLAT.
_FIRST_STEP, _LEAST_SCALE = 1e-15, 1e-12
_STILL_FLAT, _QUICK_GROWTH, _SLOW_GROWTH = 0.01, 4, 1.2

Window = tuple[float, float]


@dataclass(frozen=True)
class Curve:
    log: Callable[[Number], Number]
    support: Domain
    window: Window | None  # where its mass is; None if that is infinite, so that its height means nothing
    mean: float = math.nan  # of an angle, its mean direction

    def log_heights(self, points: Any) -> Any:
        with working(_BITS, Balls):
            return np.array([_height(self.log, self.support, float(x)) for x in points])


@dataclass(frozen=True)
class Panel:
    """One unknown. The likelihood is normalised, which makes it the posterior under a flat prior."""

    name: str
    curves: dict[str, Curve] = field(default_factory=dict)  # of "prior", "likelihood" and "posterior"
    mle: float = math.nan


def panels(model: Model) -> tuple[list[Panel], list[str]]:
    """A panel for each unknown, up to `MAX_PANELS`, and notes on what is left out."""
    with working(_BITS, Balls):
        update = model.update()
        flat = _under_flat_prior(update) if update.data.n != 0 else None
        drawn, notes = _to_draw(update, flat)
        unknowns = drawn["posterior"].marginals
        if len(unknowns) > MAX_PANELS:
            notes.append(f"The first {MAX_PANELS} of {len(unknowns)} unknowns are drawn.")
        best = _maximum_likelihood(update, flat if _is_proper(flat) else None)
        # A posterior over what remains of a population is drawn on the prior's scale, as the whole.
        on_a_line = is_line(update.prior.support())
        shift = -update.known.remaining(fn.number(0), update.data) if on_a_line else 0
        found = []
        for i, unknown in enumerate(unknowns[:MAX_PANELS]):
            curves = {
                name: _curve(belief.marginals[i], belief.proper, 0 if name == "prior" else shift)
                for name, belief in drawn.items()
            }
            mle = math.nan if best is None else to_float(unknown.pick(best) + shift)
            if on_a_line and math.isnan(mle) and "likelihood" in curves:
                mle = _highest(curves["likelihood"])
            found.append(Panel(unknown.name, curves, mle))
    return found, notes


class _Drawn(NamedTuple):
    marginals: list[Marginal]
    proper: bool


def _to_draw(update: Update, flat: Family | None) -> tuple[dict[str, _Drawn], list[str]]:
    """The curves by name, and notes on those that are left out. `flat` is the posterior under a flat prior."""
    beliefs = {"prior": update.prior, "likelihood": flat, "posterior": update.posterior}
    if update.data.n == 0:
        del beliefs["likelihood"]
    on_a_line = is_line(update.prior.support())
    drawn, notes = {}, []
    for name, belief in beliefs.items():
        if belief is None and on_a_line:
            drawn[name] = _Drawn([_kernel_ratio(update)], proper=True)  # until quadrature finds otherwise
        elif (proper := _is_proper(belief)) or on_a_line:
            drawn[name] = _Drawn(marginals(belief), proper)
        else:
            notes.append(f"The {name} has no marginals, since its mass is not finite.")
    return drawn, notes


def _is_proper(belief: Family | None) -> bool:
    return belief is not None and is_proper(lambda: belief)


def curve_of_member(make: Callable[[], Any]) -> Curve:
    """Of the distribution on a line that `make` builds in the running arithmetic."""
    with working(_BITS, Balls):
        return _curve(marginals(make())[0], True, 0)


def _under_flat_prior(update: Update) -> Family | None:
    flat = update.known.named_priors(update.prior.dims() | update.known.dims()).get("flat")
    try:
        return flat and update.known.posterior(flat, update.data)
    except (InputError, NotCertified, ZeroDivisionError):
        return None


def _kernel_ratio(update: Update) -> Marginal:
    """For a pair that names no flat prior."""
    whole = marginals(update.posterior)[0]
    return whole._replace(log_kernel=lambda x: update.posterior.log_kernel(x) - update.prior.log_kernel(x))


def _maximum_likelihood(update: Update, flat: Family | None) -> Any:
    """A point of the prior's support, with undefined entries where no one value is best; or None."""
    support = update.prior.support()
    with suppress(InputError, NotCertified):
        if update.known.estimate and not (flat and isinstance(support, Product)):
            mle = blended(update, "mode")["mle"]
            if not isinstance(support, Product):
                return mle
            return mle, map_numbers(lambda _: UNDEFINED, interior_point(support.parts[1]))
        if flat and flat.mode:
            return flat.mode()
        if flat and isinstance(support, Product):
            return _climb(flat)
    return None


def _highest(curve: Curve) -> float:
    from scipy.optimize import minimize_scalar

    if not curve.window or not isinstance(curve.support, Interval):
        return math.nan
    low, high = curve.window
    depth = minimize_scalar(
        lambda share: -_height(curve.log, curve.support, float(low + (high - low) * share)),
        bounds=(0, 1),
        options={"xatol": 1e-9},
    )
    return low + (high - low) * float(depth.x)


def _climb(belief: Family) -> Any:
    """The highest point of a density of positive numbers."""
    from scipy.optimize import minimize

    start = integrate(belief.log_kernel, belief.support(), digits=4).peak
    level = belief.log_kernel(start)

    def point(logs: Any) -> Any:
        factors = iter(np.exp(logs).tolist())
        return map_numbers(lambda x: fn.middle(x * next(factors)), start)

    def depth(logs: Any) -> float:
        return to_float(level - belief.log_kernel(point(logs)))

    return point(minimize(depth, np.zeros(len(numbers_in(start))), method="Nelder-Mead", tol=1e-9).x)


def _curve(marginal: Marginal, proper: bool, shift: Number) -> Curve:
    log, support = marginal.log_kernel, marginal.support
    if shift != 0:
        support = type(support)(support.low + shift, support.high + shift)  # type: ignore[attr-defined,call-arg]
        log = lambda x: marginal.log_kernel(x - shift)  # noqa: E731
    if not proper:
        return Curve(log, support, None)
    circular = isinstance(support, Circle)
    try:
        found = integrate(log, support, lambda x: [fn.sin(x), fn.cos(x)] if circular else [x], digits=7)
    except NotCertified:
        return Curve(log, support, None)
    peak, level = to_float(found.peak), fn.middle(found.log_mass)
    window = (_edge(log, support, peak, -1), _edge(log, support, peak, 1))
    mean = to_float(found.means[0])
    if circular:
        cosine = to_float(found.means[1])
        mean = math.atan2(mean, cosine) if math.hypot(mean, cosine) > _NO_DIRECTION else math.nan
    return Curve(lambda x: log(x) - level, support, window, mean)


def _edge(log: Callable[[Number], Number], support: Any, peak: float, side: int) -> float:
    """Step out from the peak until the curve has fallen away, or the support ends."""
    if isinstance(support, Circle):
        end = peak + side * math.pi
    else:
        bound = support.high if side > 0 else support.low
        end = side * math.inf if bound is None else to_float(fn.real(bound))
    top = log(fn.real(peak))
    step = 1 if support.discrete else max(abs(peak), _LEAST_SCALE) * _FIRST_STEP
    while math.isfinite(x := peak + side * step) and side * (end - x) > 0:
        drop = -_height(lambda x: log(x) - top, support, x)
        if not drop < _DROP:
            return x
        if support.discrete:
            step = math.ceil(step * _SLOW_GROWTH)
        else:
            step *= _QUICK_GROWTH if abs(drop) < _STILL_FLAT else _SLOW_GROWTH
    if not math.isfinite(end):
        raise InputError("a curve is beyond the range of float64, so it cannot be drawn")
    return end


def _height(log: Callable[[Number], Number], support: Domain, x: float) -> float:
    try:
        point = fn.real(x)
        return to_float(log(point)) if support.contains(point) else -math.inf
    except NotCertified:
        return math.nan
