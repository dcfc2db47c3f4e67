"""The integral of exp(log_f) over a domain, with the means of any functions under it."""

import inspect
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from conjref.arithmetic import INF, NEG_INF, Extended, Number, bits_for, fn, guarded, map_numbers, unguarded, working
from conjref.domains import Circle, Domain, Integers, Interval
from conjref.errors import Imprecise, NotConverged
from conjref.integrate.axes import axes_of, iterated, over_axis
from conjref.integrate.concavity import is_concave
from conjref.integrate.many.separable import over_many
from conjref.integrate.progress import counted
from conjref.integrate.tally import CAREFUL, Moments, Stopping, Tally, pointwise
from conjref.integrate.watching import Watched

_GUARD_BITS = 28  # an integrand whose terms cancel by more is seen to, and gets more
_PRECISIONS = (1, 2, 4, 10)  # multiples of the bits that should be enough, tried in turn


@dataclass(frozen=True)
class Integral:
    """Numbers of the running arithmetic. On Arb their radii include the estimated error."""

    log_mass: Number  # NEG_INF, with no means, if the integrand is zero wherever it was tried
    means: list[Number]  # of each moment under the normalised integrand; INF, -INF or UNDEFINED where one diverges
    sizes: list[Number]  # the mean of each moment's absolute value, which its error is relative to
    peak: Any  # a point of the domain where the mass is

    def map_numbers(self, change: Callable[[Number], Any]) -> "Integral":
        return Integral(*map_numbers(change, (self.log_mass, self.means, self.sizes, self.peak)))


@unguarded
def integrate(
    log_f: Callable[[Any], Number],
    domain: Domain,
    moments: Moments | None = None,
    *,
    digits: int | None = None,
    guess: Any = None,
    breaks: Sequence[Number] = (),
    search: bool | None = None,
    stopping: Stopping = CAREFUL,
) -> Integral:
    """Integrate or sum over a domain whose sizes are whole numbers, on the running arithmetic.

    Two free coordinates, or any number of whole ones, can always be integrated one inside another. More need an
    integrand of a shape that `many` can take apart.

    digits: relative accuracy; by default a little under the working precision.
    guess: a point of a one-dimensional domain near the mass, which only saves time.
    breaks: points of a one-dimensional domain where the integrand jumps or has a kink.
    search: look for further peaks, as a mixture needs. Otherwise there is taken to be one. By default a user's
        integrand in one dimension is searched, unless its form shows that it has one. None is in more than two.

    Raises Divergent if the mass is not finite, and NotConverged rather than return fewer digits.
    """
    digits = max(fn.digits - 5, 6) if digits is None else digits
    nats = digits * math.log(10)
    is_users = _is_users(log_f)
    if search is None and is_users and isinstance(domain, Interval | Circle | Integers):
        search = isinstance(domain, Circle) or not is_concave(log_f)
    log_f = counted(log_f)
    watched = Watched(log_f)
    bits = max(fn.bits, bits_for(digits) + _GUARD_BITS)
    for factor in _PRECISIONS:
        problem = _Problem(watched if factor == _PRECISIONS[-1] else log_f, moments, nats, stopping)
        try:
            with working(bits * factor):
                found = _result(problem.tally(domain, guess, breaks, bool(search)), nats)
        except Imprecise as error:
            reason = error
            continue
        if is_users and found.log_mass is NEG_INF:
            raise NotConverged("the integrand is zero wherever it was tried; give the ends of its support in `breaks`")
        return found
    raise NotConverged(f"{reason}{watched.report()}")


def free_coordinates(domain: Domain) -> int | None:
    """The dimension of a domain; None where it holds a matrix of more than one row."""
    axes = axes_of(domain)
    return axes and axes.size


def _is_users(function: Callable[..., Any]) -> bool:
    bare = inspect.unwrap(function)
    return guarded(bare) is not bare


@dataclass(frozen=True)
class _Problem:
    log_f: Callable[[Any], Number]
    moments: Moments | None
    nats: float
    stopping: Stopping

    def tally(self, domain: Domain, guess: Any, breaks: Sequence[Number], search: bool) -> Tally:
        f = pointwise(self.log_f, self.moments, self.stopping)
        if isinstance(domain, Interval | Circle | Integers):
            return over_axis(f, domain, self.nats, guess, breaks, search)
        axes = axes_of(domain)
        if not axes or (axes.size > 2 and not domain.discrete):
            return over_many(f, self.moments, domain, self.nats)
        if axes.size == 2 and not (search or domain.discrete):
            with suppress(NotConverged, Imprecise):  # far quicker, where it applies
                return over_many(f, self.moments, domain, self.nats)
        return iterated(f, axes, self.nats, search)


def _result(tally: Tally, nats: float) -> Integral:
    log_mass, means, sizes = tally.as_sample()
    if log_mass is NEG_INF:
        return Integral(NEG_INF, [], [], None)
    if log_mass is INF or math.isnan(float(log_mass)):
        raise Imprecise("the integrand could not be evaluated")
    error = 4 * fn.exp(fn.real(-nats))
    sizes = [abs(mean) if isinstance(mean, Extended) else size for mean, size in zip(means, sizes or (), strict=True)]
    means = [
        mean if isinstance(mean, Extended) else fn.estimate(mean, (size + abs(mean)) * error)
        for mean, size in zip(means, sizes, strict=True)
    ]
    return Integral(fn.estimate(log_mass, error), means, sizes, tally.peak)
