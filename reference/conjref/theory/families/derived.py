"""An exponential family that is known only by h, T and its support. Everything else comes by quadrature."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, ClassVar, Self

from conjref.arithmetic import Array, Number, exact, fn, guarded, lift, map_numbers, show, working
from conjref.errors import Divergent, InputError, NotCertified
from conjref.integrate import Integral
from conjref.model import REAL, CumulantFamily, Domain, Interval, Vector, parameter, vector
from conjref.numerics.derivatives import log_derivative
from conjref.numerics.drawing import interior_point
from conjref.theory.families.matching import match_moments
from conjref.theory.families.moments import Density, central_moments, means_of, settled
from conjref.theory.families.natural_domain import natural_domain
from conjref.theory.subjects import reading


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
            with working(80):
                self._density.integral()
        except Divergent:
            raise InputError(f"h exp(eta . T) has no finite mass at eta = {show(self.natural)}") from None

    def log_kernel(self, x: Any) -> Number:
        return self.log_base(x) + self.natural @ self.statistics(x)

    def log_normaliser(self) -> Number:
        return settled(self._density.integral().log_mass, 1)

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
        return means_of(self._first)

    def cumulant(self, *index: int) -> Number:
        if len(index) == 1:
            return self.mean_stats()[index[0]]
        if index not in self._central:
            self._central.update(central_moments(self._density, self.statistics, self.mean_stats(), len(index)))
        central = self._central
        value = log_derivative(index, 1, lambda block: central[block] if len(block) > 1 else fn.number(0))
        return settled(value, abs(central[index]))

    @cached_property
    def _density(self) -> Density:
        return Density(self.log_kernel, self.support(), self.breaks())

    @cached_property
    def _first(self) -> Integral:
        return self._density.integral(lambda x: [*self.statistics(x)])

    @cached_property
    def _central(self) -> dict[tuple[int, ...], Number]:
        return {}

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

    breaks: the points where h or T jumps or has a kink.
    natural: an interval for each entry of eta, for the rare family whose domain cannot be worked out.
    """
    if not isinstance(support, Domain):
        raise InputError("support must be a domain, such as conjref.model.POSITIVE")
    log_base, statistics = guarded(log_base), guarded(statistics)
    with reading():
        example = statistics(_real(interior_point(support)))
    if not hasattr(example, "__len__") or not len(example):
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
