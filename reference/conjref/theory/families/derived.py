"""An exponential family that is known only by h, T and its support. Everything else comes by integration."""

from collections.abc import Callable, Sequence, Sized
from functools import cache
from itertools import combinations_with_replacement
from math import prod
from typing import Any, ClassVar, Self

from conjref.arithmetic import Array, Number, exact, fn, guarded, lift, map_numbers, show, working
from conjref.caching import cached_property
from conjref.errors import InputError, NotCertified
from conjref.model import REAL, CumulantFamily, Domain, Interval, Vector, parameter, vector
from conjref.numerics.derivatives import log_derivative
from conjref.numerics.drawing import interior_point
from conjref.theory.families.matching import match_moments
from conjref.theory.families.natural_domain import natural_domain
from conjref.theory.integrals import InfiniteMass, Moments, mass_and_totals, zero_if_negligible
from conjref.theory.subjects import reading

_CHECKING_BITS = 80  # enough to see whether a mass is finite


class DerivedFamily(CumulantFamily, abstract=True):
    """Its one parameter, `natural`, is eta."""

    size: ClassVar[int]
    declared: ClassVar[Sequence[Interval] | None]
    breaks: Any
    natural: Any

    @classmethod
    @cache
    def bounds(cls) -> Sequence[Interval]:
        """Of each entry of eta."""
        return cls.declared or natural_domain(cls(), cls.size)

    def check(self) -> None:
        try:
            with working(_CHECKING_BITS):
                self._integrals(lambda x: vector())
        except InfiniteMass:
            raise InputError(f"h exp(eta . T) has no finite mass at eta = {show(self.natural)}") from None

    def log_kernel(self, x: Any) -> Number:
        return self.log_base(x) + self.natural @ self.statistics(x)

    def log_normaliser(self) -> Number:
        return zero_if_negligible(fn.log(self._integrals(lambda x: vector())[0]))

    def log_partition(self) -> Number:
        return self._log_normaliser

    def eta(self) -> Array:
        return self.natural

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        return cls(natural=cls._sized(eta))

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        try:
            bounds = cls.bounds()
        except NotCertified:
            bounds = [REAL] * cls.size
        return cls(natural=match_moments(lambda eta: cls(natural=eta), cls._sized(mean_stats), bounds))

    def mean_stats(self) -> Array:
        return vector(*map(zero_if_negligible, self._means))

    def cumulant(self, *index: int) -> Number:
        if len(index) == 1:
            return self.mean_stats()[index[0]]
        if index not in self._centred_moments:
            self._add_centred_moments(len(index))
        return zero_if_negligible(log_derivative(index, 1, self._centred_moments.__getitem__))

    def _integrals(self, moments: Moments) -> tuple[Number, Array]:
        """The mass of h exp(eta . T), and the means of `moments`."""
        mass, totals = mass_and_totals(self.log_kernel, self.support(), moments, self.breaks())
        if mass == 0:
            raise InputError("h is zero everywhere")
        return mass, totals / mass

    @cached_property
    def _means(self) -> Array:
        return self._integrals(self.statistics)[1]

    @cached_property
    def _centre(self) -> Array:
        """An exact point next to the mean of T. Moments about it give the cumulants without cancelling."""
        return vector(*map(fn.middle, self._means))

    @cached_property
    def _centred_moments(self) -> dict[tuple[int, ...], Number]:
        """Those that have been worked out so far, by sorted index."""
        return {(i,): offset for i, offset in enumerate(self._means - self._centre)}

    def _add_centred_moments(self, order: int) -> None:
        centre = self._centre
        every = (index for k in range(2, order + 1) for index in combinations_with_replacement(range(self.size), k))
        missing = [index for index in every if index not in self._centred_moments]

        def products(x: Any) -> Array:
            centred = self.statistics(x) - centre
            return vector(*(prod(centred[i] for i in index) for index in missing))

        self._centred_moments.update(zip(missing, self._integrals(products)[1], strict=True))

    @classmethod
    def _sized(cls, entries: Array) -> Array:
        if len(entries) != cls.size:
            raise InputError(f"expected {cls.size} entries, got {len(entries)}")
        return entries


def derive(
    *,
    log_base: Callable[[Any], Number],
    statistics: Callable[[Any], Sequence[Number]],
    support: Domain,
    name: str = "derived",
    breaks: Sequence[Any] = (),
    natural: Sequence[Interval] | None = None,
) -> type[DerivedFamily]:
    """A family for the functions of this package, from log h(x) and T(x) written with `fn`.

    Jumps and kinks of h and T are found, so `breaks` may be left out.

    natural: an interval for each entry of eta, for the rare family whose domain cannot be worked out.
    """
    if not isinstance(support, Domain):
        raise InputError("support must be a domain, such as conjref.model.POSITIVE")
    log_base, statistics = guarded(log_base), guarded(statistics)
    with reading():
        example = statistics(_real(interior_point(support)))
    if not isinstance(example, Sized) or not len(example):
        raise InputError("statistics must return a list of numbers, even if there is only one")
    if natural is not None and len(natural) != len(example):
        raise InputError(f"natural needs {len(example)} intervals, one for each statistic")
    kinks = [exact(point) for point in breaks]
    declarations = {
        "id": name,
        "size": len(example),
        "declared": natural,
        "natural": parameter(Vector(len(example))),
        "support": lambda self: support,
        "breaks": lambda self: lift(kinks),
        "log_base": lambda self, x: fn.number(0) + log_base(_real(x)),
        "statistics": lambda self, x: vector(*statistics(_real(x))),
    }
    return type("Derived", (DerivedFamily,), declarations, abstract=True)


def _real(x: Any) -> Any:
    """The formulas are integrands, in which rationals would swell."""
    return map_numbers(fn.real, x)
