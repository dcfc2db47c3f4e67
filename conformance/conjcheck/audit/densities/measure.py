"""Masses and means of black-box integrands, by the quickest route that applies."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from conjcheck.audit.context import NoValue, spend, trace, tracing
from conjcheck.audit.densities.breaks import between, branches, find_breaks
from conjcheck.audit.densities.bumps import find_bumps
from conjcheck.audit.densities.kernels import Fit, fit
from conjcheck.audit.densities.moments import LogDensity, fitted_means, hidden_divergences
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import as_whole
from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, fn
from conjref.errors import Divergent, NotConverged
from conjref.integrate import Integral, integrate
from conjref.model import Domain, Integers, Interval, Product
from conjref.numerics.maxima import height_at

Moments = Callable[[Any], Sequence[Number]]
Means = tuple[Number, list[Number]]

_NODE_WORK = 14
_INNER_DIGITS = 3  # more for an integral inside another, whose error would be noise to it
_SHORT_SUM = 400  # so few terms are just added


class _ChangesSign(Exception):
    pass


def log_mass(log_f: LogDensity, domain: Domain, *, plain: bool) -> Number:
    """A `plain` integrand is made of the catalogue's densities alone; any other gets quadrature in one dimension."""
    if isinstance(domain, Product):
        first, rest, joined = _split(domain)
        return log_mass(lambda y: log_mass(lambda x: log_f(joined(x, y)), first, plain=True), rest, plain=True)
    if plain or domain.shape:
        found, domain = _fitted(log_f, domain)
        if found:
            return found.log_mass
    return quadrature(log_f, domain, search=True).log_mass


def _split(domain: Product) -> tuple[Domain, Domain, Callable[[Any, Any], tuple[Any, ...]]]:
    """The part that is integrated first, the rest, and how their points join."""
    first, *rest = domain.parts
    if len(rest) == 1:
        return first, rest[0], lambda x, y: (x, y)
    return first, Product(tuple(rest)), lambda x, y: (x, *y)


def _fitted(log_f: LogDensity, domain: Domain) -> tuple[Fit | None, Domain]:
    """The fit of a smooth integrand, with the part of the domain that is left once zeros at its ends are cut off."""
    if isinstance(domain, Interval) and (breaks := find_breaks(log_f, domain)):
        with tracing(switches=None):
            pieces = pairwise([domain.low, *breaks, domain.high])
            alive = [piece for piece in pieces if log_f(between(*piece, fmpq(1, 3))) is not NEG_INF]
        if len(alive) != 1:
            return None, domain
        domain = Interval(*alive[0])
    elif domain.discrete or (not isinstance(domain, Interval) and branches(log_f, domain)):
        return None, domain
    with tracing(switches=None):
        return fit(log_f, domain), domain


def signed_integral(f: Callable[[Any], Number], domain: Domain) -> Number:
    """The integral or sum of a function that may change sign."""
    signs: set[int] = set()

    def log_size(x: Any) -> Number:
        value = f(x)
        if value > 0 or value < 0:
            signs.add(1 if value > 0 else -1)
            if len(signs) > 1 and not mixed:
                raise _ChangesSign
        if mixed and not domain.discrete and trace.switches is not None and type(value) is not Extended:
            trace.switches.setdefault("integrand", []).append(value)
        return logged(abs(value))

    mixed = False
    try:
        size = fn.exp(log_mass(log_size, domain, plain=trace.integrating))
        return -size if signs == {-1} else size
    except _ChangesSign:
        mixed = True
    except Divergent:
        trace.diverged = True
        return NEG_INF if signs == {-1} else INF
    try:
        found = quadrature(log_size, domain, lambda x: [fmpq(-1 if f(x) < 0 else 1)], search=True)
    except Divergent:
        raise NotConverged("the integrand changes sign, and its absolute value has no finite integral") from None
    return fn.exp(found.log_mass) * found.means[0]


def logged(value: Number) -> Number:
    """The log of an integrand. Arb can only bound exp(-x) for a vast x, and in an integral that is zero."""
    if trace.integrating and isinstance(value, arb) and value.contains(0) and value.abs_upper().log() < -1e30:
        return NEG_INF
    return fn.log(value)


def is_smooth(f: Callable[[Any], Any], domain: Domain) -> bool:
    if domain.discrete:
        return False
    return not (find_breaks(f, domain) if isinstance(domain, Interval) else branches(f, domain))


def means(log_f: LogDensity, domain: Domain, moments: Moments, *, search: bool, inner: bool = False) -> Means:
    """The log of the mass, and the mean of each moment. One number by itself gets quadrature."""
    if isinstance(domain, Product):
        first, rest, joined = _split(domain)

        def given(y: Any) -> list[Number]:
            log_g, g = (lambda x: log_f(joined(x, y))), (lambda x: moments(joined(x, y)))
            return means(log_g, first, g, search=search, inner=True)[1]

        def marginal(y: Any) -> Number:
            return log_mass(lambda x: log_f(joined(x, y)), first, plain=True)

        mass, averages = means(marginal, rest, given, search=search, inner=True)
        for position in hidden_divergences(log_f, domain, moments):
            trace.diverged = True
            averages[position] = averages[position] if type(averages[position]) is Extended else UNDEFINED
        return mass, averages
    if domain.shape or inner:
        found, domain = _fitted(log_f, domain)
        if found and not branches(moments, domain) and (exact := fitted_means(found, moments)) is not None:
            return found.log_mass, exact
        log_f, search = (found.log_f, False) if found else (log_f, search)
    integral = quadrature(log_f, domain, moments, search=search)
    trace.diverged |= any(type(mean) is Extended for mean in integral.means)
    return integral.log_mass, integral.means


def quadrature(log_f: LogDensity, domain: Domain, moments: Moments | None = None, *, search: bool) -> Integral:
    breaks: list[Number] = []
    if isinstance(domain, Interval) or (isinstance(domain, Integers) and not _short(domain)):
        breaks = find_breaks(lambda x: log_f(x) is not NEG_INF and moments and moments(x), domain)
    # A node's own rounding would swamp the small terms of an inner integral, which can raise its precision.
    centred = isinstance(domain, Interval) and domain.high is None and not breaks and domain.low in (None, 0)

    def guarded(f: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def at(x: Any) -> Any:
            spend(_NODE_WORK)
            if not isinstance(domain, Integers) or as_whole(x) is not None:
                return f(x.mid() if centred and type(x) is arb else x)
            try:
                with tracing(between_integers=True):
                    return f(x)
            except (NoValue, Malformed):
                raise NotConverged("the sum is too long to add, and has no value between whole numbers") from None

        return at

    log_g, counted = guarded(log_f), moments and guarded(moments)
    digits, search = trace.digits, search and not trace.integrating  # an inner integral relies on its bumps
    with tracing(switches=None, exponents=None, integrating=True, digits=digits + _INNER_DIGITS):
        if isinstance(domain, Integers):
            each = partial(integrate, log_g, moments=counted, digits=digits, search=search or _short(domain))
            try:
                return _joined(list(map(each, _pieces(domain, breaks))))
            except Divergent:
                if domain.high is None:
                    raise
                raise NotConverged("the sum has too many terms") from None
        if isinstance(domain, Interval):
            breaks = [*breaks, *find_bumps(log_g, counted, domain)]
        try:
            return integrate(log_g, domain, counted, digits=digits, breaks=breaks, search=search)
        except NotConverged:
            if isinstance(domain, Interval) and _explodes(log_g, counted, domain):
                raise Divergent("the integrand grows without bound") from None
            raise


def _explodes(log_f: LogDensity, moments: Moments | None, domain: Interval) -> bool:
    """Exponential growth outruns the arithmetic before quadrature can call it divergent."""

    def largest(x: Number) -> Number:
        log = log_f(x)
        return log + fn.log(sum(map(abs, moments(x)), 1)) if moments and log is not NEG_INF else log

    for sign, end in ((-1, domain.low), (1, domain.high)):
        if end is None:
            heights = [height_at(largest, fmpq(sign * 10**power)) for power in range(20, 60, 10)]
            if all(b > 2 * a > 0 for a, b in pairwise(heights)):
                return True
    return False


def _short(domain: Integers) -> bool:
    return domain.high is not None and domain.high - domain.low < _SHORT_SUM


def _pieces(domain: Integers, breaks: list[Number]) -> list[Integers]:
    """Runs of whole numbers over which the terms are smooth. Those beside a break stand alone."""
    low, high = fn.floor(domain.low), None if domain.high is None else fn.floor(domain.high)
    starts = {low, *(fn.floor(fn.middle(x)) + step for x in breaks for step in (0, 1, 2))}
    ends = [*sorted(k for k in starts if k >= low and (high is None or k <= high)), None if high is None else high + 1]
    return [Integers(fmpq(a), None if b is None else fmpq(b - 1)) for a, b in pairwise(ends)]


def _joined(parts: list[Integral]) -> Integral:
    parts = [part for part in parts if part.log_mass is not NEG_INF]
    if len(parts) < 2:
        return parts[0] if parts else Integral(NEG_INF, [], [], None)
    top = max(parts, key=lambda part: fn.middle(part.log_mass))
    shares = [fn.exp(part.log_mass - fn.middle(top.log_mass)) for part in parts]
    total = sum(shares)
    columns = zip(*(part.means for part in parts), strict=True)
    mixed = [sum(mean * share for mean, share in zip(column, shares, strict=True)) / total for column in columns]
    return Integral(fn.middle(top.log_mass) + fn.log(total), mixed, [], top.peak)
