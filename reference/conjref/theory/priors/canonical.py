"""The prior proportional to exp(eta . tau - nu A(eta)) d eta, and its update: tau + sum T(x), nu + n."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from conjref import catalogue
from conjref.arithmetic import Array, Extended, Number, Value, certify, exact, exact_array, fn, lift, show
from conjref.errors import InputError
from conjref.inputs.observations import read_data
from conjref.limits import DEFAULT_DIGITS
from conjref.model import ExponentialFamily, Family, Pair, vector
from conjref.model.canonical import CanonicalPair
from conjref.model.parameters import naming
from conjref.numerics.drawing import Source, draw, interior_point
from conjref.theory.families.members import stand_in
from conjref.theory.priors.generic import generic_pair
from conjref.theory.subjects import FamilyName, Model, PairName, is_proper, read_fixed, reading, subject_of


@dataclass(frozen=True)
class CanonicalPrior:
    """Made by `canonical_prior` or `to_canonical`. It may be improper, and become proper when updated."""

    _known: Any  # a CanonicalPair
    _like: Family  # a named prior of the right dimensions
    _state: Callable[[], tuple[Array, Number]]  # (tau, nu) on the running arithmetic, since T may be irrational

    def parameters(self, digits: int = DEFAULT_DIGITS) -> Value:
        return certify(lambda: dict(zip(("tau", "nu"), self._state(), strict=True)), digits)

    def update(self, data: Any, *, weights: Any = None) -> Self:
        given = {"data": data} | ({} if weights is None else {"weights": weights})
        with reading():
            seen = read_data(self._known, self._like, given, self._like.dims() | self._known.dims())
            if seen.n == 0:
                return self
            outcomes = self._known.outcomes(self._like)
            if seen.shape and outcomes.discrete and not all(map(outcomes.contains, seen.distinct().block)):
                raise InputError(f"data: nu counts observations alike, so each must be {outcomes}")
            if any(isinstance(entry, Extended) for entry in self._known.totals(self._like, seen)):
                raise InputError("data: T is not finite at an observation on the edge of the support")

        def state() -> tuple[Array, Number]:
            (tau, nu), batch = self._state(), lift(seen)
            return tau + lift(self._known).totals(lift(self._like), batch), nu + batch.n

        return replace(self, _state=state)

    def is_proper(self) -> bool:
        return certify(lambda: fn.number(int(is_proper(self._named))), 10).balls == 1

    def log_normaliser(self, digits: int = DEFAULT_DIGITS) -> Value:
        """Of the density in eta, where a symmetric matrix counts by its lower triangle."""
        self._require_proper()
        return certify(lambda: lift(self._known).canonical_log_normaliser(*self._state()), digits)

    def named(self, digits: int = DEFAULT_DIGITS) -> Value:
        """The parameters of the pair's own prior that is the same distribution."""
        if self._known.id not in catalogue.pairs():
            raise InputError(f"{self._known.id} is a family: name a pair to get its prior's parameters")
        self._require_proper()
        return certify(lambda: self._named().values(), digits)

    def _named(self) -> Family:
        return lift(self._known).from_canonical(*self._state())

    def _require_proper(self) -> None:
        try:
            certify(lambda: self._named().validate() and (), 10)
        except InputError as error:
            raise InputError(f"the canonical prior is improper: as {self._like.id}, {error}") from None
        except ZeroDivisionError:
            raise InputError("the canonical prior is improper: it is flat in some direction") from None


def canonical_prior(
    subject: FamilyName | PairName, *, tau: Any, nu: Any, known: Mapping[str, Any] | None = None
) -> CanonicalPrior:
    """For a pair, or for any exponential family. The normaliser is closed where a pair has that family's eta."""
    with naming("tau"):
        total = exact_array(tau, 1)
    with naming("nu"):
        count = exact(nu)
    found: Any = catalogue.subject(subject) if isinstance(subject, str) else subject
    with reading():
        if isinstance(found, type) and issubclass(found, Pair):
            with naming("known"):
                held = _canonical(found).read(known or {})
            like = _sized_like(held, total)
        else:
            family = subject_of(found, ExponentialFamily)
            held, like = _paired(family, read_fixed(family, known), total)
    return CanonicalPrior(held, like, lambda: lift((total, count)))


def to_canonical(pair: PairName, *, prior: Any, known: Mapping[str, Any] | None = None) -> CanonicalPrior:
    """A named prior as (tau, nu). Raises InputError for one that the canonical family, being smaller, does not hold."""
    inputs = Model(_canonical(subject_of(pair, Pair)), {"prior": prior, "known": known or {}}).inputs
    held: Any = inputs.known
    named = inputs.prior
    with reading():
        try:
            tau, nu = held.to_canonical(named)
        except ZeroDivisionError:
            raise InputError("with these known quantities an observation says nothing, so nu has no value") from None
        larger = f"{named.id} is larger than the canonical family, which does not hold this prior"
        if is_proper(lambda: named):
            back = held.from_canonical(tau, nu)
            for name, value in named.values().items():
                if not all(map(fn.is_zero, vector(value - getattr(back, name)))):
                    raise InputError(
                        f"{larger}: with nu = {show(nu)} it would need {name} = {show(getattr(back, name))}"
                    )
        else:
            source = Source("canonical")
            points = (draw(named.support(), source, {}) for _ in range(2))
            first, second = (held.canonical_log_kernel(tau, nu, x) - named.log_kernel(x) for x in points)
            if not fn.is_zero(first - second):
                raise InputError(larger)
    return CanonicalPrior(held, named, lambda: lift(held).to_canonical(lift(named)))


def _canonical(pair: Any) -> Any:
    if not issubclass(pair, CanonicalPair):
        raise InputError(
            f"{pair.id} has no (tau, nu) form, which needs identically distributed exponential-family data"
        )
    return pair


def _paired(family: type[Family], fixed: dict[str, Any], tau: Array) -> tuple[Any, Family]:
    """A pair with the family's own eta and A, or else the generic one."""
    for pair in catalogue.pairs().values():
        if issubclass(pair, CanonicalPair) and pair.likelihood is family:
            with suppress(InputError):
                known = pair.read(fixed)
                like = _sized_like(known, tau)
                theta = interior_point(like.support())
                member: Any = known.observation(theta)
                own, whole = (
                    vector(known.natural(theta), known.log_partition(theta)),
                    vector(member.eta(), member.log_partition()),
                )
                if len(own) == len(whole) and all(map(fn.is_zero, own - whole)):
                    return known, like
    generic = generic_pair(family, fixed, len(tau))
    return generic, generic.from_canonical(tau, fn.number(1))


def _sized_like(known: Any, tau: Array) -> Family:
    def measure(prior: Family) -> int:
        return len(known.natural(lift(interior_point(prior.support()))))

    complaint = f"tau has {len(tau)} entries, which is not the length of T for {known.id}"
    return stand_in(known.prior, {}, measure, len(tau), complaint, known.dims())
