"""Entropy, the Kullback-Leibler divergence and Fisher information."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, fn, numbers_in, to_float, working
from conjref.errors import InputError
from conjref.model import Family
from conjref.numerics.derivatives import Moves, central_difference, relative_step
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.estimates import MeanOf
from conjref.quantities.inputs import Other
from conjref.routes import Average, Density, Draws, FamilyDensity, Found, cumulants


def _of_logarithm(means: list[Number], sizes: list[Number]) -> Found:
    return Found(means, sizes[0] + 1)


def _sharp_logpdf(density: Density) -> Callable[[Any], Number]:
    """For points of the support. The normaliser's radius would look to quadrature like roughness."""
    return lambda x: density.log_kernel(x) - fn.middle(density.whole.log_mass)


def _entropy(density: Density) -> Average:
    logpdf = _sharp_logpdf(density)
    return Average(lambda x: [-logpdf(x)], _of_logarithm)


def _surprises(draws: Draws) -> Array:
    logpdf = _sharp_logpdf(draws.density)
    return np.array([[-to_float(logpdf(x))] for x in draws.points])


def _kl(member: Family, other: Family) -> Number:
    assert member.kl
    if member.dims() != other.dims():
        raise InputError("other: its dimension differs from that of the distribution")
    if all(a == b for a, b in zip(numbers_in(member.values()), numbers_in(other.values()), strict=True)):
        return fn.number(0)  # no ball could prove that the terms cancel
    return member.kl(other)


def _kl_route(density: Density, other: Density) -> Average:
    ours = _sharp_logpdf(density)
    theirs = _sharp_logpdf(other) if density.covered_by(other.domain) else other.logpdf
    return Average(lambda x: [ours(x) - theirs(x)], _of_logarithm, order=2, breaks=other.breaks, others=[other])


def _fisher_information(density: FamilyDensity) -> Average:
    return replace(cumulants(_score(density), density, 2), apart=True)


def _score(density: FamilyDensity) -> Callable[[Any], list[Number]]:
    """The gradient of the log density in the parameters that are not fixed, up to a constant."""
    bits = fn.bits
    with working(2 * bits):
        centre = {name: fn.middle(value) for name, value in density.parameters.items()}
        steps = [relative_step(value, 2 * bits // 3) for value in centre.values()]

    @cache
    def nearby(moves: Moves) -> Density:
        shifts = zip(centre.items(), steps, moves, strict=True)
        return density.at(**{name: value + step * move for (name, value), step, move in shifts})

    def score(x: Any) -> list[Number]:
        with working(fn.bits + bits):
            x = fn.sharp(x)
            return [
                central_difference(lambda moves: nearby(moves).log_kernel(x), (i,), steps) for i in range(len(steps))
            ]

    return score


define(
    Quantity(
        "entropy",
        hook="entropy",
        route=_entropy,
        estimator=_surprises,
        gradient_in="params",
        estimate=MeanOf(lambda sample: sample.log_density()),
        logarithmic=True,
    )
)
define(
    Quantity(
        "kl",
        {"other": Other()},
        formula=_kl,
        hook="kl",
        route=_kl_route,
        estimate=MeanOf(lambda sample: sample.log_density() - sample.log_density(of_other=True)),
        budget=BudgetRule.DIVERGENCE,
        gradient_in="params",
        logarithmic=True,
    )
)
define(Quantity("fisher_information", route=_fisher_information, staged=False))
