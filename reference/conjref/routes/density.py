"""The view of a distribution that routes get: its unnormalised log density, and none of its closed forms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from conjref.arithmetic import NEG_INF, Array, Number, fn, to_ball
from conjref.caching import cached_property
from conjref.errors import NotConverged
from conjref.integrate import Integral, Stopping, has_valleys, integrate
from conjref.model import Domain, ExponentialFamily, Family, Integers, Interval
from conjref.model.registry import is_shipped

SPARE_DIGITS = 2
_LEAST_COMPLEMENT = 0.01  # a smaller tail is not taken as 1 less the other, which would cost it digits

_hasty: ContextVar[bool] = ContextVar("hasty", default=False)


@contextmanager
def in_haste() -> Iterator[None]:
    """Routes take `hasty` integrals inside the block. Agreement with a formula stands; anything else proves nothing."""
    token = _hasty.set(True)
    try:
        yield
    finally:
        _hasty.reset(token)


@dataclass(frozen=True)
class Density:
    """Everything here is worked out from `log_kernel` by quadrature or by sums, the normaliser too."""

    log_kernel: Callable[[Any], Number]
    domain: Domain
    digits: int  # that the results must have
    breaks: Sequence[Number] = ()
    is_users: bool = False  # so it may have several peaks

    @property
    def route(self) -> str:
        return "sum" if self.domain.discrete else "quadrature"

    def afresh(self) -> "Density":
        """The same, with its parameters worked out again at the running precision."""
        return self

    @cached_property
    def whole(self) -> Integral:
        """The total mass, and a point where it lies."""
        integral = self.integral()
        if integral.log_mass is NEG_INF:
            raise NotConverged("the density is zero wherever it was tried")
        return integral

    def integral(
        self,
        moments: Callable[[Any], Sequence[Number]] | None = None,
        domain: Domain | None = None,
        spare: int = 0,
        *,
        search: bool = False,
        impatient: bool = False,
    ) -> Integral:
        """To `spare` more digits. `search` is for moments that may grow again far from the density's mass."""
        return integrate(
            self.log_kernel,
            domain or self.domain,
            moments,
            digits=self.digits + SPARE_DIGITS + spare,
            guess=self.whole.peak if moments or domain else None,
            breaks=self.breaks,
            search=search or self._has_valleys,
            stopping=Stopping(hasty=_hasty.get(), impatient=impatient),
        )

    @cached_property
    def _has_valleys(self) -> bool:
        return self.is_users and has_valleys(self.log_kernel, self.domain)

    def logpdf(self, x: Any) -> Number:
        return self.log_kernel(x) - self.whole.log_mass if self.domain.contains(x) else NEG_INF

    def tail(self, x: Number, upper: bool = False) -> Number:
        """The probability above `x`, or up to and including it.

        The side away from the peak has one feature, at `x`; the other may have a second, any distance away.
        """
        if bool(x > self.whole.peak) != upper and (rest := 1 - self._beyond(x, not upper)) > _LEAST_COMPLEMENT:
            return rest
        return self._beyond(x, upper)

    def covered_by(self, other: Domain) -> bool:
        """Whether the support lies within another of the same kind."""
        if not isinstance(self.domain, Interval | Integers) or not isinstance(other, Interval | Integers):
            return self.domain == other
        low, high = self.domain.low, self.domain.high
        above = other.low is None or (low is not None and low >= other.low)
        return above and (other.high is None or (high is not None and high <= other.high))

    @cached_property
    def _tails_found(self) -> dict[tuple[Any, ...], Number]:
        return {}

    def _beyond(self, x: Number, upper: bool) -> Number:
        """Several quantities ask about one point, and share its integral."""
        ball = to_ball(x)
        key = (ball.mid().man_exp(), ball.rad().man_exp(), upper, fn.name, fn.bits)
        if key not in self._tails_found:
            self._tails_found[key] = self._mass_beyond(x, upper)
        return self._tails_found[key]

    def _mass_beyond(self, x: Number, upper: bool) -> Number:
        domain = self.domain
        assert isinstance(domain, Interval | Integers)
        low, high = domain.low, domain.high
        if isinstance(domain, Integers):
            low, high = (_greater(fn.floor(x) + 1, low), high) if upper else (low, _lesser(fn.floor(x), high))
            empty = low is not None and high is not None and low > high
        else:
            low, high = (_greater(x, low), high) if upper else (low, _lesser(x, high))
            empty = low is not None and high is not None and low >= high
        if empty:
            return fn.number(0)
        return fn.exp(self.integral(None, type(domain)(low, high), spare=2).log_mass - self.whole.log_mass)


@dataclass(frozen=True, kw_only=True)
class FamilyDensity(Density):
    """A family's member. Beside its density, it shows only what else defines the family."""

    parameters: Mapping[str, Any]  # those that are not fixed, under their first names
    statistics: Callable[[Any], Array] | None  # T(x), in an exponential family
    at: Callable[..., "FamilyDensity"]  # the member with some parameters changed, given by keyword

    def afresh(self) -> "FamilyDensity":
        return self.at()


def density_of(make: Callable[[], Family], digits: int) -> FamilyDensity:
    """The view of the member that `make` builds at the running precision."""
    member = make()

    def at(**changes: Any) -> FamilyDensity:
        return density_of(lambda: make().replace(**changes), digits)

    return FamilyDensity(
        _sealed(member.log_kernel),
        member.support(),
        digits,
        list(member.breaks()),
        not is_shipped(type(member)),
        parameters={name: getattr(member, name) for name, p in member.parameters.items() if not p.fixed},
        statistics=_sealed(member.statistics) if isinstance(member, ExponentialFamily) else None,
        at=at,
    )


def _sealed(method: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A bound method would lead back to its member, and so to the closed forms."""
    return lambda x: method(x)


def _greater(x: Number, bound: Number) -> Number:
    return x if bound is None or x > bound else bound


def _lesser(x: Number, bound: Number) -> Number:
    return x if bound is None or x < bound else bound
