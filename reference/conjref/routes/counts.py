"""The masses of a distribution of counts, written out one by one."""

from itertools import count

from conjref.arithmetic import Number, fn
from conjref.domains import Integers
from conjref.routes.density import Density

_MOST_TERMS = 40_000  # on each side of the peak
_FEW_TERMS = 400  # a support of so few counts is written out whole, whatever its shape


def masses_of(density: Density, spare_digits: int = 8) -> dict[int, Number] | None:
    """By count, in order, for as far as they matter to the density's digits. None if those are too many or apart."""
    domain = density.domain
    assert isinstance(domain, Integers)
    peak, least = fn.floor(fn.middle(density.whole.peak)), fn.real(10) ** -(density.digits + spare_digits)
    few = domain.high is not None and domain.high - domain.low < _FEW_TERMS
    masses = {}
    for start, step in ((peak, 1), (peak - 1, -1)):
        far = fn.number(start + step * _MOST_TERMS)
        if fn.exp(density.logpdf(far)) > least:
            return None
        for k in count(start, step):
            if not domain.contains(x := fn.number(k)):
                break
            masses[k] = fn.exp(density.log_kernel(x) - density.whole.log_mass)
            if not few and masses[k] < least:
                break
    missing = abs(1 - sum(masses.values()))  # there is some if the masses rise again beyond a valley
    return None if missing > fn.real(10) ** -density.digits else dict(sorted(masses.items()))
