"""The non-informative priors against their definitions."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, RationalBalls, fn, lift, numbers_in, working
from conjref.integrate import integrate
from conjref.model import Domain, Interval, Matrix, Simplex, vector
from conjref.numerics.derivatives import Moves, central_difference, finer
from conjref.numerics.directions import directions, jacobian, moved
from conjref.theory.subjects import Update, is_proper
from conjref.theory.updates.marginals import is_line
from conjref.verify.comparison import Comparison, attempt
from conjref.verify.identities.beliefs import changes, thetas, update_of
from conjref.verify.points import Point

# A named prior does not depend on the drawn one, so extreme points add nothing.
_LABELS = ("benign", "dimension 1", "dimension 3")


def prior_identities(point: Point) -> Iterator[Comparison]:
    if point.label not in _LABELS:
        return
    update, places = update_of(point.model), thetas(point, 2)
    support = update.prior.support()
    if not len(directions(support)):
        return
    for name in _named(update):

        def stated(name: str = name) -> list[Number]:
            return changes(_named(update_of(point.model))[name].log_kernel, places)

        route, found = _definition(name, point, support, places)
        if found is not None:
            yield Comparison(f"{name} prior", route, stated, found, point.digits, 1)
        with working(fn.bits, RationalBalls):
            known, data = point.model.known, point.model.data
            proper = is_proper(partial(known.posterior, _named(update_of(point.model))[name], data))
        if proper:
            yield _posterior(point, name, places)


def _named(update: Update) -> dict[str, Any]:
    return update.known.named_priors(update.prior.dims() | update.known.dims())


def _posterior(point: Point, name: str, places: list[Any]) -> Comparison:
    def claimed() -> list[Number]:
        u = update_of(point.model)
        posterior = u.known.posterior(_named(u)[name], u.data)
        return changes(lambda theta: posterior.log_kernel(u.known.remaining(theta, u.data)), places)

    u = update_of(point.model)
    found = changes(lambda theta: _named(u)[name].log_kernel(theta) + u.known.log_likelihood(theta, u.data), places)
    return Comparison(f"posterior under the {name} prior", "Bayes' rule", claimed, found, point.digits, 1)


def _definition(name: str, point: Point, support: Any, places: list[Any]) -> tuple[str, Any]:
    a, b = places
    if name == "flat":
        return "its definition", [0]
    if name == "haldane" and isinstance(support.row if isinstance(support, Matrix) else support, Interval | Simplex):
        return "its definition", changes(lambda theta: _flat_in_logs(support, theta), places)
    every = slice(None)
    if name == "jeffreys":
        steps = [(a, b, every)]
    elif name == "independence_jeffreys":
        first = len(directions(support.parts[0]))
        steps = [(a, (b[0], a[1]), slice(first)), ((b[0], a[1]), b, slice(first, None))]
    else:
        return "", None

    def rise() -> list[Number]:
        return [sum(_log_volume(point, end, part) - _log_volume(point, start, part) for start, end, part in steps)]

    return "Fisher information", attempt(rise)


def _flat_in_logs(support: Domain, theta: Any) -> Number:
    if not isinstance(support, Interval):
        return -sum(map(fn.log, numbers_in(theta)))
    if support.low is None:
        return fn.number(0)
    return -fn.log(theta) - (0 if support.high is None else fn.log(support.high - theta))


def _log_volume(point: Point, theta: Any, part: slice) -> Number:
    """log sqrt det of the information about some coordinates: in one observation, or in a regression's design."""
    precision, step = finer()
    with precision:
        update = update_of(point.model)
        rows = directions(update.prior.support())[part]
        knowns = [known for known, _, _ in update.known.rows(update.data)] if update.data.covariates else [update.known]
        return fn.logdet(np.sum([_information(k, lift(theta), rows, step, point.digits) for k in knowns], axis=0)) / 2


def _information(known: Any, theta: Any, rows: Array, step: Number, digits: int) -> Array:
    """The mean outer product of the score. For vectors it is Cov[T], which has its own rows, carried to theta."""
    member = known.observation(theta)
    if not is_line(member.support()):
        slopes = jacobian(lambda t: known.observation(t).eta(), theta, rows, step)
        return slopes.T @ member.cov_stats() @ slopes
    steps = [step] * len(rows)

    @cache
    def nearby(moves: Moves) -> Any:
        return known.observation(moved(theta, np.array(moves) @ rows, step))

    def products(x: Number) -> list[Number]:
        score = [central_difference(lambda moves: nearby(moves).log_density(x), (i,), steps) for i in range(len(rows))]
        return [a * b for a, b in product(score, score)]

    breaks = member.breaks()
    means = integrate(member.log_kernel, member.support(), products, digits=digits + 6, breaks=breaks).means
    return np.reshape(vector(*means), (len(rows), len(rows)))
