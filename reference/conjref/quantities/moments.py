"""Moments of a distribution's points."""

from dataclasses import replace

from conjref.arithmetic import Number, fn, numbers_in
from conjref.quantities.definition import Quantity, define
from conjref.quantities.estimates import Floats, MeanOf, Sample, centred
from conjref.routes import Average, Density, Found, cumulants


def _variance(density: Density) -> Average:
    return replace(cumulants(numbers_in, density, 2, diagonal=True), heavy_tails=True)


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
