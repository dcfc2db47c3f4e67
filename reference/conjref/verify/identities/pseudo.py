"""Pseudo-counts, blends and the conflict term against a pair's densities."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from conjref.arithmetic import Extended, Number, fn, lift, numbers_in
from conjref.arithmetic.matrices import trace_of_product
from conjref.errors import InputError
from conjref.families._compound import square
from conjref.model import Product
from conjref.numerics.derivatives import finer
from conjref.numerics.directions import directions, moved
from conjref.numerics.maxima import peak_near
from conjref.routes.joint import joint_density
from conjref.theory.priors.pseudo import CONVENTIONS, Convention, blended, conflict_of, has_conflict, shares, worth
from conjref.theory.subjects import Update
from conjref.theory.updates.marginals import is_line
from conjref.verify.comparison import Comparison, attempt
from conjref.verify.identities.beliefs import thetas, update_of
from conjref.verify.points import Point

_BASELINES: dict[Convention, str] = {"mode": "flat", "haldane": "haldane"}
Formula = Callable[[Update], Any]


def pseudo_identities(point: Point) -> Iterator[Comparison]:
    if not point.subject.pseudo_data:
        return
    update = update_of(point.model)
    yield from (replace(row, covers=(pseudo_data_id(point.subject),)) for row in _counts(point, update))
    if point.subject.estimate and len(directions(update.prior.support())):
        yield from _blends(point, update)
        if has_conflict(update):
            yield from _spread(point, update)


def pseudo_data_id(pair: Any) -> str:
    return f"{pair.id}.pseudo_data"


def _row(point: Point, identity: str, route: str, formula: Formula, found: Any, sizes: Any = 0) -> Comparison:
    return Comparison(identity, route, lambda: formula(update_of(point.model)), found, point.digits, sizes)


def _counts(point: Point, update: Update) -> Iterator[Comparison]:
    """They grow by the data's own statistics, from nothing at the convention's baseline."""
    added = update.known.statistics_under(update.prior, update.data)
    added["spread_observations"] = update.data.n
    if set(update.data.covariates) <= {"design"}:
        added["observations"] = update.data.n
    named = update.known.named_priors(update.prior.dims() | update.known.dims())
    for convention in CONVENTIONS:
        before = worth(update, update.prior, convention)
        identity = f"pseudo-counts ({convention})"
        after = {name: count + added[name] for name, count in before.items() if name in added and name != "max"}
        if after:
            yield _row(
                point, identity, "adding the data", partial(_after, convention, list(after)), [*after.values()], 1
            )
        sizes = [name for name, count in after.items() if name.endswith("observations") and fn.sign(count) > 0]
        if sizes:
            found = [before[name] / after[name] for name in sizes]
            yield _row(point, "prior's share", "adding the data", partial(_shares, convention, sizes), found)
        if _BASELINES.get(convention) in named:
            zeros = [0] * len(numbers_in(before))
            yield _row(point, identity, "the baseline", partial(_of_baseline, convention), zeros, 1)


def _after(convention: Convention, names: list[str], update: Update) -> list[Any]:
    return [worth(update, update.posterior, convention)[name] for name in names]


def _shares(convention: Convention, names: list[str], update: Update) -> list[Any]:
    return [shares(update, convention)[name] for name in names]


def _of_baseline(convention: Convention, update: Update) -> Any:
    named = update.known.named_priors(update.prior.dims() | update.known.dims())
    return worth(update, named[_BASELINES[convention]], convention)


def _blend(convention: Convention, update: Update) -> list[Any]:
    """The posterior's estimate as it is stated, and as the weighted sum where that exists."""
    parts = blended(update, convention)
    if not _finite(parts):
        return [parts["posterior"]]
    gap = parts["prior"] - parts["mle"]
    return [
        parts["posterior"],
        parts["mle"] + (parts["weight"] @ gap if np.ndim(parts["weight"]) else gap * parts["weight"]),
    ]


def _blends(point: Point, update: Update) -> Iterator[Comparison]:
    support = update.prior.support()
    space = support.parts[0] if isinstance(support, Product) else support
    mean = _blend("mean", update)
    if _finite(mean) and is_line(support):
        density = joint_density(update.known, update.prior, update.data, point.digits)
        found = attempt(lambda: density.integral(lambda theta: [theta]).means * len(mean))
        yield _row(point, "blend (mean)", "quadrature", partial(_blend, "mean"), found)
    elif _finite(mean) and _finite(confirmed := _location(update.posterior.expectation(), support)):
        yield _row(point, "blend (mean)", "the confirmed mean", partial(_blend, "mean"), [confirmed] * len(mean))
    mode, mle = (blended(update, "mode")[entry] for entry in ("posterior", "mle"))
    if _finite(mode) and _interior(space, mode):
        found = [_peak(point, _mode, with_prior=True)] * len(_blend("mode", update))
        yield _row(point, "blend (mode)", "maximising", partial(_blend, "mode"), found, _size(mode))
    if _finite(mle) and _interior(space, mle):
        yield _row(point, "blend's MLE", "maximising", _mle, _peak(point, _mle, with_prior=False), _size(mle))


def _mode(update: Update) -> Any:
    return blended(update, "mode")["posterior"]


def _mle(update: Update) -> Any:
    return blended(update, "mode")["mle"]


def _peak(point: Point, estimate: Formula, *, with_prior: bool, whole: bool = False) -> Any:
    """Where the likelihood or the joint density peaks, from near an estimate. A spread is held still unless `whole`."""
    anywhere = thetas(point, 1)[0]
    precision, step = finer()
    with precision:
        update = update_of(point.model)
        support = update.prior.support()
        partly = isinstance(support, Product) and not whole

        def height(x: Any) -> Number:
            theta = (x, lift(anywhere)[1]) if partly else x
            log_prior = update.prior.log_kernel(theta) if with_prior else 0
            return log_prior + update.known.log_likelihood(theta, update.data)

        return peak_near(height, estimate(update), directions(support.parts[0] if partly else support), step)


def _spread_estimate(convention: Convention, update: Update) -> tuple[Any, Any]:
    counts = worth(update, update.posterior, convention)
    covariance = counts["squares"] / counts["spread_observations"]
    inverse = fn.inverse if np.ndim(covariance) else lambda x: 1 / x
    return blended(update, convention)["posterior"], inverse(covariance) if update.prior.power > 0 else covariance


def _spread(point: Point, update: Update) -> Iterator[Comparison]:
    if _finite(confirmed := update.posterior.expectation()[1]):
        yield _row(
            point,
            "spread's pseudo-counts (mean)",
            "the confirmed mean",
            lambda u: _spread_estimate("mean", u)[1],
            confirmed,
        )
    if fn.sign(worth(update, update.posterior, "mode")["spread_observations"]) > 0:
        mode = partial(_spread_estimate, "mode")
        found = _peak(point, mode, with_prior=True, whole=True)
        yield _row(point, "spread's pseudo-counts (mode)", "maximising", mode, found)
    try:
        conflict_of(update)
    except InputError:
        return
    # At any spread, the prior and the likelihood each peak higher alone than they can together.
    spread, parts = thetas(point, 1)[0][1], blended(update, "haldane")

    def heights(in_prior: Any, in_likelihood: Any) -> Number:
        prior = update.prior.log_kernel((in_prior, lift(spread)))
        return prior + update.known.log_likelihood((in_likelihood, lift(spread)), update.data)

    def claimed(u: Update) -> Number:
        matrix = square(lift(spread))
        precision = matrix if u.prior.power > 0 else fn.inverse(matrix)
        return trace_of_product(precision, square(conflict_of(u)["squares"])) / 2

    shortfall = heights(update.prior.mean, parts["mle"]) - heights(parts["posterior"], parts["posterior"])
    yield _row(point, "prior-data conflict", "maximising", claimed, shortfall, 1)


def _location(theta: Any, support: Any) -> Any:
    return theta[0] if isinstance(support, Product) else theta


def _finite(values: Any) -> bool:
    return not any(isinstance(x, Extended) for x in numbers_in(values))


def _size(values: Any) -> Number:
    return max(abs(fn.middle(x)) for x in numbers_in(values)) or 1


def _interior(space: Any, theta: Any) -> bool:
    """At an edge, the slope need not be zero."""
    hair = fn.real(2) ** -(fn.bits // 2)
    return all(space.contains(moved(theta, row, hair * side)) for row in directions(space) for side in (1, -1))
