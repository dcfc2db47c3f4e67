"""Moments of a distribution's points."""

from dataclasses import replace
from functools import partial
from typing import Any

from conjref.arithmetic import UNDEFINED, Extended, Number, fn, map_numbers, numbers_in
from conjref.model import Family
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.estimates import Floats, MeanOf, Sample, centred
from conjref.routes import Average, Density, Found, cumulants


def _variance(density: Density) -> Average:
    return replace(cumulants(numbers_in, density, 2, diagonal=True), heavy_tails=True)


def _sd(member: Family) -> Any:
    assert member.var
    return map_numbers(fn.sqrt, member.var())


def _sd_route(density: Density) -> Average:
    variance = _variance(density)

    def finish(means: list[Number], sizes: list[Number]) -> Found:
        found = variance.finish(means, sizes)
        return Found(
            [fn.sqrt(x if isinstance(x, Extended) else fn.middle(abs(x))) for x in found.values],
            [fn.sqrt(x) for x in found.sizes],
        )

    return replace(variance, finish=finish)


def _standardised_cumulant(member: Family, order: int) -> Number:
    """Undefined unless the variance is finite and positive."""
    assert member.moments
    first, second, third, fourth = moments = member.moments()
    if isinstance(second, Extended) or not fn.sign(variance := second - first * first):
        return UNDEFINED
    if isinstance(moments[order - 1], Extended):
        return moments[order - 1]
    skew = third - first * (3 * variance + first * first)
    if order == 3:
        return skew / (variance * fn.sqrt(variance))
    return (fourth - first * (4 * skew + first * (6 * variance + first * first))) / (variance * variance) - 3


def _standardised_route(density: Density, order: int) -> Average:
    highest, second = (cumulants(numbers_in, density, k) for k in (order, 2))

    def finish(means: list[Number], sizes: list[Number]) -> Found:
        (variance,), (cumulant,) = second.finish(means[:2], sizes[:2]).values, highest.finish(means, sizes).values
        if isinstance(variance, Extended) or fn.is_zero(variance):
            return Found(UNDEFINED)
        if isinstance(means[-1], Extended):
            return Found(means[-1])
        return Found(cumulant / fn.sqrt(variance) ** order, 1)

    return Average(highest.terms, finish, order=4)


def _influence(sample: Sample, order: int) -> Floats:
    """What each draw adds to a standardised moment, with its pull on the mean and the variance."""
    z = centred(sample) / sample.x.std()
    return z**order - order * z * (z ** (order - 1)).mean() - order / 2 * z**2 * (z**order).mean()


def _circular_variance(density: Density) -> Average:
    def finish(means: list[Number], sizes: list[Number]) -> Found:
        cosine, sine = means
        return Found(1 - fn.sqrt(cosine * cosine + sine * sine), 1)

    return Average(lambda x: [fn.cos(x), fn.sin(x)], finish, apart=True)


def _products(sample: Sample) -> Floats:
    rows = centred(sample).reshape(len(sample.x), -1)
    return rows[:, :, None] * rows[:, None, :]


define(
    Quantity(
        "mean",
        hook="expectation",
        route=lambda density: Average(numbers_in, heavy_tails=True),
        estimator=lambda draws: draws.flat,
        estimate=MeanOf(lambda sample: sample.x),
        location=True,
    )
)
define(
    Quantity(
        "variance",
        hook="var",
        route=_variance,
        estimator=lambda draws: (draws.flat - draws.flat.mean(axis=0)) ** 2,
        estimate=MeanOf(lambda sample: centred(sample) ** 2),
    )
)
define(
    Quantity(
        "covariance", hook="cov", route=lambda density: cumulants(numbers_in, density, 2), estimate=MeanOf(_products)
    )
)
define(
    Quantity(
        "mean_reciprocal",
        route=lambda density: Average(lambda x: [1 / x], apart=True),
        estimate=MeanOf(lambda sample: 1 / sample.x),
    )
)
define(Quantity("circular_variance", route=_circular_variance))
define(
    Quantity(
        "sd",
        formula=_sd,
        suits=lambda family: callable(family.var),
        route=_sd_route,
        estimate=MeanOf(lambda sample: centred(sample) ** 2 / (2 * sample.x.std(axis=0))),
        on_demand=True,
    )
)
for _name, _order in (("skewness", 3), ("kurtosis", 4)):
    define(
        Quantity(
            _name,
            formula=partial(_standardised_cumulant, order=_order),
            suits=lambda family: callable(family.moments),
            route=partial(_standardised_route, order=_order),
            budget=BudgetRule.SHAPE,
            estimate=MeanOf(partial(_influence, order=_order)),
            on_demand=True,
        )
    )
