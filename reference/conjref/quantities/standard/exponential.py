"""The parts of h(x) exp(eta . T(x) - A(eta)), the cumulants of T, and the maps back to a member."""

from functools import partial
from typing import Any

import numpy as np

from conjref.arithmetic import Array, lift, to_float
from conjref.model import ExponentialFamily
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.inputs import ETA, Point, Summary
from conjref.routes import Average, Density, Draws, FamilyDensity, Found, cumulants, places_near


def _canonical_form(density: Density, *points: Any) -> Found:
    """No part can be found alone. Together h, T, eta and A must give the density that integration normalised."""
    places = points or places_near(density, 2)

    def claimed(member: ExponentialFamily) -> list[Any]:
        eta, log_partition = member.eta(), member.log_partition()
        return [member.log_base_at(x) + eta @ member.statistics_at(x) - log_partition for x in lift(places)]

    return Found([density.logpdf(x) for x in lift(places)], 1, closed_form=claimed, identity="h exp(eta T - A)")


def _cumulants(order: int, density: FamilyDensity) -> Average:
    assert density.statistics
    return Average(density.statistics) if order == 1 else cumulants(density.statistics, density, order)


def _statistics(draws: Draws) -> Array:
    assert draws.density.statistics
    return np.array([list(map(to_float, draws.density.statistics(x))) for x in draws.points])


def _define(name: str, hook: str = "", **traits: Any) -> None:
    define(Quantity(name, hook=hook or name, suits=lambda family: issubclass(family, ExponentialFamily), **traits))


_INSIDE = {"x": Point(anywhere=False)}

_define("eta", route=_canonical_form, staged=False)
_define("log_base", "log_base_at", inputs=_INSIDE, route=_canonical_form, logarithmic=True, staged=False)
_define("statistics", "statistics_at", inputs=_INSIDE, route=_canonical_form, staged=False)
_define("log_partition", route=_canonical_form, logarithmic=True, natural=True)
_define("mean_stats", route=partial(_cumulants, 1), estimator=_statistics, natural=True)
_define("cov_stats", route=partial(_cumulants, 2), natural=True)
_define("third_cumulant", route=partial(_cumulants, 3), natural=True, staged=False)
_define("fourth_cumulant", route=partial(_cumulants, 4), natural=True, staged=False)
_define("from_eta", inputs={"eta": ETA}, constructs=True, staged=False)
_define(
    "from_mean_stats",
    inputs={"mean_stats": Summary("mean_stats")},
    budget=BudgetRule.MOMENT_MATCHING,
    constructs=True,
    staged=False,
)
