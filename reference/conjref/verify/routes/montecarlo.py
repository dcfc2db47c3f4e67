"""Seeded Monte Carlo: a third opinion that shares nothing with quadrature, and the check on our own samplers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Extended, Number, exact, fn, lift, map_numbers, numbers_in, to_float
from conjref.domains import Circle, Integers, Interval, Matrix
from conjref.inputs.records import PairInputs
from conjref.model import Family, Simplex
from conjref.operations import operations_of, sibling
from conjref.routes import Draws, FamilyDensity, JointDensity, places_near
from conjref.verify.comparison import Comparison
from conjref.verify.points import Point
from conjref.verify.routes.choices import Examples
from conjref.verify.routes.questions import Question

_DRAWS = 40_000
_EVALUATED = 600  # of the draws, where each costs a density

_LABELS = ("light-tailed", "dimension 3")


def family_estimates(point: Point, density: FamilyDensity) -> Iterator[Comparison]:
    member = lift(point.member)
    if point.label not in _LABELS or not member.sample:
        return
    sampled = member.sample(_generator(point), _DRAWS)
    parts = sampled if isinstance(sampled, tuple) else (sampled,)
    flat = np.hstack([np.reshape(part, (_DRAWS, -1)) for part in parts])
    draws, sampler = Draws(flat, _points(member, sampled, _EVALUATED), density), sibling(point.subject, "sample").id
    # A standard error means nothing without a variance. Heavy tails leave a logarithm its own.
    spread = member.var and not any(isinstance(v, Extended) for v in numbers_in(member.var()))
    for op in operations_of(point.subject).values():
        if op.quantity and op.quantity.estimator and (spread or op.quantity.logarithmic):
            question = Question(op, point.inputs)
            yield from _estimate(question.name, op.quantity.estimator(draws), question.claim, (sampler,))
    yield from _against_the_density(draws, sampler)


def _against_the_density(draws: Draws, sampler: str) -> Iterator[Comparison]:
    """Whatever quantities a family has, its draws must lie where its density says."""
    density = draws.density
    if isinstance(density.domain, Interval | Integers):
        (x,) = lift(places_near(density, 1))
        below = to_float(density.tail(x, upper=False))
        error = np.sqrt(max(below * (1 - below), 1 / _DRAWS) / _DRAWS)
        share = np.mean(draws.flat <= to_float(x))
        yield Comparison(
            "draws below a point",
            "Monte Carlo",
            lambda: exact(below),
            share,
            0,
            error,
            (sampler,),
            claimed_by="the density",
        )
    if isinstance(density.domain, Circle):
        means = density.integral(lambda x: [fn.cos(x), fn.sin(x)]).means
        terms = np.hstack([np.cos(draws.flat), np.sin(draws.flat)])
        yield from _estimate("mean direction of draws", terms, lambda: [exact(to_float(m)) for m in means], (sampler,))


def _estimate(name: str, terms: Array, claim: Callable[[], Any], covers: tuple[str, ...]) -> Iterator[Comparison]:
    """Nothing where one draw outweighs the rest, as under a wide log-normal: no standard error can be had."""
    squares = (terms - terms.mean(axis=0)) ** 2
    if not (squares.max(axis=0) > squares.sum(axis=0) / 2).any():
        mean, error = terms.mean(axis=0), terms.std(axis=0) / np.sqrt(len(terms))
        yield Comparison(name, "Monte Carlo", claim, list(mean), 0, list(error), covers)


def pair_estimates(point: Point, joint: JointDensity, examples: Examples) -> Iterator[Comparison]:
    """Importance sampling. Half the draws come from the prior, which makes the estimate right whatever the formula
    says; half from the claimed posterior, without which a standard error in many dimensions could not be trusted.
    """
    if point.label not in _LABELS or not point.family.sample:
        return
    model = lift(point.model)
    rng, proposals = _generator(point), [model.prior]
    if not point.subject.sequential or not model.prior.support().discrete:  # an urn's posterior is over what remains
        proposals.append(model.posterior())
    thetas = [x for member in proposals for x in _points(member, member.sample(rng, _EVALUATED // 2), _EVALUATED // 2)]
    logs = [joint.log_kernel(x) - fn.log(sum(p.pdf(x) for p in proposals) / len(proposals)) for x in thetas]
    top = max(map(to_float, logs))
    weights = np.exp([to_float(log - top) for log in logs])

    def row(name: str, estimate: Any, error: Any, **own: Any) -> Comparison:
        question = Question(sibling(point.subject, name), point.inputs.with_own(own))
        return Comparison(name, "Monte Carlo", question.claim, estimate, 0, error)

    def weighted(values: Array) -> tuple[Array, Array]:
        mean = weights @ values / weights.sum()
        return mean, np.sqrt(weights**2 @ (values - mean) ** 2) / weights.sum()

    yield row("log_evidence", top + np.log(weights.mean()), weights.std() / weights.mean() / np.sqrt(len(weights)))
    remaining = [model.known.remaining(x, model.data) for x in thetas]
    if model.prior.expectation:
        mean, error = weighted(np.array([[to_float(v) for v in numbers_in(x)] for x in remaining]))
        yield row("posterior.mean", list(mean), list(error))
    if point.subject.predicts:
        x = _typical(model, remaining[int(weights.argmax())], rng, examples)
        new = joint.as_data(lift(x))
        likelihoods = [
            to_float(fn.exp(joint.further_log_likelihood(theta, new))) if weight else 0.0
            for theta, weight in zip(thetas, weights, strict=True)
        ]
        mean, error = weighted(np.array(likelihoods))
        yield row("predictive.pdf", mean, error, x=x)


def _typical(model: PairInputs, theta: Any, rng: np.random.Generator, examples: Examples) -> Any:
    """An observation in the bulk of the predictive: in its tail, a few draws would carry the whole estimate."""
    observation: Any = model.known.after(model.data).observation(theta)
    if not observation.sample:
        return examples.observations[0]
    x = max(observation.sample(rng, 5), key=lambda x: to_float(observation.logpdf(_lifted(x))))
    return observation.support().read(x, {})


def _generator(point: Point) -> np.random.Generator:
    return np.random.default_rng(point.source("draws").integer(0, 2**32))


def _points(member: Family, draws: Any, count: int) -> list[Any]:
    chosen = list(zip(*(part[:count] for part in draws), strict=True)) if isinstance(draws, tuple) else draws[:count]
    support = member.support()
    simplex = isinstance(support.row if isinstance(support, Matrix) else support, Simplex)
    return [lift(support.read(x, {})) if simplex else _lifted(x) for x in chosen]


def _lifted(x: Any) -> Number:
    return map_numbers(lambda v: fn.real(float(v)), x)
