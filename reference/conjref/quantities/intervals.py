"""The median, and the interval with equal tails."""

from collections.abc import Callable
from functools import partial
from typing import Any

from conjref.arithmetic import Array, Number, fn
from conjref.model import Family, vector
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.estimates import OrderStatistic
from conjref.quantities.inputs import Mass
from conjref.quantities.tails import has_quantiles, quantile_found, quantile_route, settled_claim, upper_quantile
from conjref.routes import Density, Found, FromClaim


def _median(member: Family) -> Number:
    assert member.quantile
    return member.quantile(fn.number(1) / 2)


def _interval(member: Family, mass: Number) -> Array:
    assert member.quantile
    tail = (1 - mass) / 2
    return vector(member.quantile(tail), upper_quantile(member, tail))


def _interval_test(density: Density, mass: Number, claim: Callable[[], Any]) -> Found:
    ends = settled_claim(density, claim)
    found = [quantile_found(density, (1 + side * mass) / 2, x) for side, x in zip((-1, 1), ends, strict=True)]
    return Found(found, closed_form=lambda member: ends)


define(
    Quantity(
        "median",
        formula=_median,
        suits=has_quantiles,
        route=lambda density: quantile_route(density, fn.number(1) / 2),
        expensive=True,
        budget=BudgetRule.MEDIAN,
        estimate=OrderStatistic(),
        location=True,
        on_demand=True,
    )
)
define(
    Quantity(
        "interval",
        {"mass": Mass()},
        formula=_interval,
        suits=has_quantiles,
        route=lambda density, mass: FromClaim(partial(_interval_test, density, mass)),
        expensive=True,
        budget=BudgetRule.EQUAL_TAILS,
        estimate=OrderStatistic(),
        location=True,
        on_demand=True,
    )
)
