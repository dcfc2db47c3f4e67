"""Seeded, valid inputs for any pair or family, drawn from its declarations."""

from collections.abc import Callable, Collection
from types import SimpleNamespace
from typing import Any, TypeVar

from conjref.arithmetic import RationalBalls, working
from conjref.errors import InputError
from conjref.inputs.observations import read_data
from conjref.inputs.records import READING_BITS
from conjref.model import Data, Family, Pair
from conjref.model.parameters import draw_parameters
from conjref.numerics.drawing import Source, draw

T = TypeVar("T")
F = TypeVar("F", bound=Family)

_ATTEMPTS = 60


def draw_member(family: type[F], source: Source, dims: dict[str, int] | None = None) -> F:
    """A member of a family, of the dimensions in `dims` where they are given."""
    return _first_valid(lambda: _member(family, source, dict(dims or {})))


def _member(family: type[F], source: Source, dims: dict[str, int]) -> F:
    drawn = draw_parameters(family.parameters, source, dims)
    return family.read(drawn | family.placed(drawn, source) if family.placed else drawn, dims)


def draw_model(
    pair: type[Pair], parameters: Source, observations: Source, n: int, optional: Collection[str] = ()
) -> dict[str, Any]:
    """`prior`, `known` and `data` of `n` observations, with the `optional` inputs, as a caller would give them."""

    def attempt() -> dict[str, Any]:
        prior = _member(pair.prior, parameters, {})
        dims = prior.dims()
        known = pair.read(draw_parameters(pair.parameters, parameters, dims, prior=prior), dims, prior=prior)
        prior, known = known.with_room(prior, n)
        given = {"prior": prior.given, "known": known.given}
        given |= draw_observations(known, prior, observations, n, optional)
        read_data(known, prior, given, dims)
        return given

    return _first_valid(attempt)


def draw_observations(
    known: Pair, prior: Family, source: Source, n: int, optional: Collection[str] = ()
) -> dict[str, Any]:
    """`data`, with the covariates that it needs and the `optional` ones. Call it with an arithmetic running."""
    dims = prior.dims() | known.dims()
    scope = SimpleNamespace(**dims, **known.given, prior=prior)
    varying = {
        name: known.parameters[field]
        for name, field in known.covariates().items()
        if name in optional or known.parameters[field].predictive_only
    }
    given: dict[str, Any] = {
        name: [draw(p.domain_in(scope), source, dims) for _ in range(n)] for name, p in varying.items()
    }
    if "weights" in optional:
        given["weights"] = [source.integer(1, 24) / 8 for _ in range(n)]
    given["data"] = []
    for i in range(n):
        outcomes = known.replace(**{p.name: given[name][i] for name, p in varying.items()}).outcomes(prior)
        given["data"].append(draw(outcomes, source, dims))
        known = known.after(Data(given["data"][-1:], outcomes.sized(dims)))
    return given


def _first_valid(attempt: Callable[[], T]) -> T:
    """Domains do not express every constraint, so draw again until `read` accepts."""
    with working(READING_BITS, RationalBalls):
        for _ in range(_ATTEMPTS - 1):
            try:
                return attempt()
            except InputError:
                continue
        return attempt()
