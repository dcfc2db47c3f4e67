"""Means under a density. Any number of them share one integral."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from typing import Any, TypeAlias

from flint import arb

from conjref.arithmetic import INF, UNDEFINED, Extended, Number, bits_for, fn, guarded, numbers_in, working
from conjref.arithmetic.guard.literals import is_ours
from conjref.domains import Integers, Interval
from conjref.errors import NotCertified
from conjref.numerics.derivatives import log_derivative
from conjref.routes.density import Density
from conjref.routes.results import Found

_SPARE_DIGITS = 2
_DIGITS_FOR_CANCELLING = 40  # the squares of the largest parameters and offsets that are verified have fewer

Means: TypeAlias = list[Number]


@dataclass(frozen=True)
class Average:
    """A route that is the mean of `terms(x)`, which is a number, an array or a list of them."""

    terms: Callable[[Any], Any]
    # From the means of the terms, and the means of their absolute values, to the quantity. By default it is the means.
    finish: Callable[[Means, Means], Any] = Found
    # The highest power of x in the terms. Averages of one order share an integral, so that its nodes need not serve
    # both the heaviest tail and the most terms. In many dimensions only the low orders can be afforded.
    order: int = 1
    apart: bool = False  # it gets an integral of its own
    heavy_tails: bool = False  # it is worth one integral inside another to see that it diverges where it should
    breaks: Sequence[Number] = ()  # of the terms
    others: Sequence[Density] = ()  # whose log densities are among the terms

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", guarded(self.terms))

    @property
    def is_users(self) -> bool:
        """Then the terms may grow at any rate, and outweigh the density far from its peak."""
        return not is_ours(self.terms.__module__)


def averaged(density: Density, averages: Sequence[Average]) -> list[Any]:
    """Each average, finished. Where a finish cancels, as a variance from raw moments does, it gets more digits."""
    results = _split_where_needed(density, averages)
    if not any(_is_too_wide(result, density.digits) for result in results):
        return results
    with working(fn.bits + bits_for(_DIGITS_FOR_CANCELLING)):
        return _split_where_needed(replace(density.afresh(), digits=density.digits + _DIGITS_FOR_CANCELLING), averages)


def _is_too_wide(result: Any, digits: int) -> bool:
    """A result that states the sizes of its errors is judged by those."""
    values = [] if isinstance(result, Found) else numbers_in(result)
    return any(isinstance(x, arb) and x.rel_accuracy_bits() < bits_for(digits) for x in values)


def _split_where_needed(density: Density, averages: Sequence[Average]) -> list[Any]:
    if breaks := [x for average in averages for x in average.breaks]:
        density = replace(density, breaks=[*density.breaks, *breaks])
    others = [other for average in averages for other in average.others]
    if not others or not isinstance(density.domain, Interval):
        return _averaged(density, averages)
    with suppress(NotCertified):
        return _averaged(density, averages, impatient=True)
    # Another density's peak may be far narrower than the nodes there, so end a piece at each peak.
    peaks = [fn.middle(each.whole.peak) for each in (density, *others)]
    return _averaged(replace(density, breaks=[*density.breaks, *peaks]), averages)


def _averaged(density: Density, averages: Sequence[Average], *, impatient: bool = False) -> list[Any]:
    def terms(x: Any) -> list[Number]:
        return [term for average in averages for term in _flat(average.terms(x))]

    search = isinstance(density.domain, Interval | Integers) and any(average.is_users for average in averages)
    integral = density.integral(terms, spare=_SPARE_DIGITS, search=search, impatient=impatient)
    found, start = [], 0
    for average in averages:
        part = slice(start, start := start + len(_flat(average.terms(density.whole.peak))))
        found.append(average.finish(integral.means[part], integral.sizes[part]))
    return found


def _flat(terms: Any) -> list[Number]:
    return terms if type(terms) is list else numbers_in(terms)


def cumulants(of: Callable[[Any], Any], density: Density, order: int, diagonal: bool = False) -> Average:
    """The joint cumulants of the entries of `of(x)`, from moments about the peak, where little cancels."""
    origin = [0 if isinstance(t, Extended) else fn.middle(t) for t in of(density.whole.peak)]
    entries = range(len(origin))
    indices = [index for k in range(1, order + 1) for index in combinations_with_replacement(entries, k)]
    wanted = [(i, i) for i in entries] if diagonal else [tuple(sorted(i)) for i in product(entries, repeat=order)]
    indices = [index for index in indices if len(index) == 1 or not diagonal or index[0] == index[1]]
    steps = [(indices.index(index[:-1]), index[-1]) for index in indices[len(origin) :]]

    def terms(x: Any) -> list[Number]:
        products = [t - centre for t, centre in zip(of(x), origin, strict=True)]
        for shorter, last in steps:
            products.append(products[shorter] * products[last])
        return products

    def finish(means: list[Number], sizes: list[Number]) -> Found:
        moments, scales = dict(zip(indices, means, strict=True)), dict(zip(indices, sizes, strict=True))
        return Found([_cumulant(index, moments) for index in wanted], [scales[index] for index in wanted])

    return Average(terms, finish, order)


def _cumulant(index: tuple[int, ...], moments: dict[tuple[int, ...], Number]) -> Number:
    if any(isinstance(moments[(i,)], Extended) for i in index):
        return UNDEFINED
    return moments[index] if moments[index] is INF else log_derivative(index, 1, moments.__getitem__)
