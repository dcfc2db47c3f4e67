"""Tails and expectations from the density alone, by sums and quadrature."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from operator import mul

from flint import fmpq

from conjref.arithmetic import Extended, Number, fn, numbers_in, unguarded, working
from conjref.errors import NotCertified, NotConverged
from conjref.integrate import Integral, Stopping, integrate
from conjref.model import Integers, Interval
from conjref.tails.line import OnLine, Tails
from conjref.tails.primitive import size_bits

_GUARD_BITS = 40
_SPARE_BITS = 10  # that an upper tail may lose as a difference, before it is integrated itself
_EXACT_TERMS = 40  # rationals swell beyond this
_SHORT = 400  # terms that are simply added
_LONGEST_BITS = 1_100  # of the end of a sum


@unguarded
def numeric_tails(family: OnLine, x: Number) -> Tails:
    low, high = family.extent()
    digits = _digits_for(fn.bits + _SPARE_BITS)
    with working(fn.bits + extra_bits(family)):
        if _is_short(family, low, high):
            masses, cut = all_masses(family.replace()), fn.floor(x - low) + 1
            lower, upper = sum(masses[:cut]), sum(masses[cut:])
        else:
            lower = _mass(family, low, x, digits)
            upper = 1 - lower
            if not upper * 2**_SPARE_BITS > 1:
                upper = _mass(family, x + 1 if family.support().discrete else x, high, digits)
    smaller = upper if upper < lower else lower
    rounded = smaller if type(smaller) is fmpq else fn.widen(smaller, smaller * _rounding(family, x))
    return (rounded, 1 - rounded) if smaller is lower else (1 - rounded, rounded)


@unguarded
def numeric_mean(family: OnLine, f: Callable[..., Number], *others: OnLine) -> Number:
    """The expectation of `f(x, ...)`, which is also given the log density of each of the `others` at x."""
    low, high = family.extent()
    digits = _digits_for(fn.bits)
    with working(fn.bits + extra_bits(family, *others)):
        if _is_short(family, low, high):
            copies = [other.replace() for other in others]
            masses = enumerate(all_masses(family.replace()))
            terms = [(mass, fn.number(low + k)) for k, mass in masses if not mass == 0]  # noqa: SIM201
            value = sum(f(x, *(copy.log_density(x) for copy in copies)) * mass for mass, x in terms)
            peak = max(terms, key=lambda term: term[0])[1]
        else:
            own = _MidpointDensity(family)
            densities = [own if other is family else _MidpointDensity(other) for other in others]

            def moment(x: Number) -> list[Number]:
                return [f(x, *(density(x) for density in densities))]

            kinks = [x for other in others for x in other.breaks()]
            can_split = any(other.mode for other in others if other is not family) and not family.support().discrete
            try:
                found = _integral(family, own, low, high, digits, moment, kinks, impatient=can_split)
            except NotConverged:
                # Another density's peak, out in this one's tail, is a feature too fine for the nodes there.
                peaks = [other.mode() for other in others if other.mode]
                found = _integral(family, own, low, high, digits, moment, kinks + peaks)
            value, peak = found.means[0], found.peak
    if isinstance(value, fmpq | Extended):
        return value
    return fn.widen(value, abs(value) * _rounding(family, peak) + sum(_rounding(other, peak) for other in others))


def _digits_for(bits: int) -> int:
    """The decimal digits that hold so many bits."""
    return bits * 302 // 1000 + 1


def extra_bits(*families: OnLine) -> int:
    """What to add to the precision, for their log densities to keep it."""
    return _GUARD_BITS + size_bits(*numbers_in([family.given for family in families]))


def _is_short(family: OnLine, low: Number, high: Number) -> bool:
    return family.support().discrete and high - low <= _SHORT


def _rounding(family: OnLine, x: Number) -> Number:
    """The radius of the log density at the working precision, which no sum of it can escape."""
    height = family.log_density(x)
    if isinstance(height, Extended):
        return 0
    low, high = fn.ends(height)
    return (high - low) / 2


class _MidpointDensity:
    """The log density at the midpoints of the parameters, since radii would look to quadrature like roughness.

    It remembers its last value, since an entropy asks for it again, and a sum can get the next by `mass_ratio`.
    """

    def __init__(self, family: OnLine) -> None:
        self.family = family.map_numbers(without_radius)
        self.normaliser = without_radius(self.family.log_normaliser())
        self.last: tuple[int, Number, Number] = (0, None, None)  # the precision, the point and the value

    def __call__(self, x: Number) -> Number:
        bits, before, value = self.last
        is_usable = bits == fn.bits and not isinstance(value, Extended)
        if is_usable and x is before:
            return value
        if is_usable and self.family.mass_ratio and x == before + 1:
            value += fn.log(self.family.mass_ratio(before))
        else:
            value = self.family.log_kernel(x) - self.normaliser
        self.last = fn.bits, x, value
        return value


def without_radius(x: Number) -> Number:
    """A ball's midpoint. A rational or an infinity stays as it is."""
    return x if type(x) in (fmpq, Extended) else fn.middle(x)


def _mass(family: OnLine, low: Number, high: Number, digits: int) -> Number:
    if _is_short(family, low, high):
        fresh = family.replace()
        return sum(_masses(fresh, low, high, fn.exp(fresh.log_density(low))))
    return fn.exp(_integral(family, _MidpointDensity(family), low, high, digits).log_mass)


def all_masses(family: OnLine) -> list[Number]:
    """The mass of every count. They are exact if they are few and their ratios are rational."""
    low, high = family.extent()
    masses = _masses(family, low, high, fn.number(1) if high - low <= _EXACT_TERMS else fn.real(1))
    total = sum(masses)
    return [mass / total for mass in masses]


def _masses(family: OnLine, low: Number, high: Number, first: Number) -> list[Number]:
    points = [fn.number(k) for k in range(fn.floor(low), fn.floor(high) + 1)]
    if family.mass_ratio is None:
        return [fn.exp(family.log_density(x)) for x in points]
    return list(accumulate(map(family.mass_ratio, points[:-1]), mul, initial=first))


def _integral(
    family: OnLine,
    log_density: _MidpointDensity,
    low: Number,
    high: Number,
    digits: int,
    moments: Callable[[Number], list[Number]] | None = None,
    cuts: Sequence[Number] = (),
    *,
    impatient: bool = False,
) -> Integral:
    ends = [None if isinstance(end, Extended) else without_radius(fn.number(end)) for end in (low, high)]
    discrete = family.support().discrete
    if discrete and any(end is not None and fn.magnitude(end) > _LONGEST_BITS for end in ends):
        raise NotCertified(f"a sum over the masses of {family.id} would have more than 1e330 terms")
    domain = (Integers if discrete else Interval)(ends[0], ends[1])
    breaks = [without_radius(x) for x in (*family.breaks(), *cuts) if not isinstance(x, Extended)]
    search, stopping = not family.single_peak, Stopping(impatient=impatient)
    return integrate(log_density, domain, moments, digits=digits, breaks=breaks, search=search, stopping=stopping)
