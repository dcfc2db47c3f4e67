"""Choosing between arms: the chance to beat another and to be best, the expected loss, and the quantiles of a ratio.

Each route sets the question up in another way than the formula does, and takes its normalisers from quadrature.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from conjref.arithmetic import (
    INF,
    NEG_INF,
    Array,
    Extended,
    Number,
    RationalBalls,
    bits_for,
    fn,
    working,
)
from conjref.domains import Integers, Interval
from conjref.errors import InputError
from conjref.inputs.examples import draw_member
from conjref.model import vector
from conjref.numerics.drawing import Source
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.estimates import MeanOf, OrderStatistic, Share
from conjref.quantities.inputs import Probability, Rival, Rivals
from conjref.quantities.standard.tails import settled_claim
from conjref.routes import Density, Found, FromClaim
from conjref.routes.counts import masses_of
from conjref.tails import Univariate
from conjref.tails.comparing.chances import chance_greater, chances_best, expected_shortfall
from conjref.tails.comparing.densities import NEGATIVE_PART, POSITIVE_PART
from conjref.tails.comparing.ordered import Ordered, ordered_integrals
from conjref.tails.comparing.panels import Curve
from conjref.tails.comparing.ratios import ratio_quantile

_EXAMPLES = 12  # members that are drawn to see whether every support of a family is positive
_EXAMPLE_BITS = 64
_SPARE_DIGITS = 6


@cache
def _support(family: Any, example: int = 0) -> Interval | Integers | None:
    """Only a member has a support, so this is that of a seeded one. None unless the family is on the line."""
    if not (issubclass(family, Univariate) and family.single_peak):
        return None
    with working(_EXAMPLE_BITS, RationalBalls):
        try:
            support = draw_member(family, Source(f"support {example}")).support()
        except InputError:
            return None
    return support if isinstance(support, Interval | Integers) else None


def _is_continuous(family: Any) -> bool:
    return isinstance(_support(family), Interval)


def _is_comparable(family: Any) -> bool:
    """Endless counts are summed against a closed form for the tails."""
    support = _support(family)
    if not isinstance(support, Integers):
        return support is not None
    if family.smooth_tails and family.var and family.expectation:
        return True
    if any(isinstance(p.domain, Integers) and p.domain.infinity is not None for p in family.parameters.values()):
        return False
    return all((each := _support(family, i)) and each.high is not None for i in range(_EXAMPLES))


def _is_positive(family: Any) -> bool:
    supports = (_support(family, i) for i in range(_EXAMPLES))
    return all(isinstance(each, Interval) and each.low is not None and each.low >= 0 for each in supports)


def _curve(density: Density) -> Curve:
    domain, log_mass = density.domain, density.whole.log_mass
    assert isinstance(domain, Interval)
    ends = NEG_INF if domain.low is None else domain.low, INF if domain.high is None else domain.high
    return Curve(lambda x: density.log_kernel(x) - log_mass, *ends, density.breaks)


def _integrals(density: Density, *wanted: Ordered) -> list[Number]:
    return ordered_integrals(wanted, bits_for(density.digits + _SPARE_DIGITS))


def _summed(density: Density, other: Density, greater: bool) -> Found | None:
    """Walks up the counts with the mass of Y so far, or with the mass and the first moment of X."""
    ours, theirs = masses_of(density), masses_of(other)
    if ours is None or theirs is None:
        return None
    outer, inner = (ours, theirs) if greater else (theirs, ours)
    total, below, moment = fn.real(0), fn.real(0), fn.real(0)
    for k in sorted({*ours, *theirs}):
        total += outer.get(k, 0) * (below if greater else k * below - moment)
        below, moment = below + inner.get(k, 0), moment + k * inner.get(k, 0)
    return Found(total, 1)


def _greater_route(density: Density, other: Density) -> Any:
    if density.domain.discrete:
        return _summed(density, other, greater=True)
    return _integrals(density, Ordered((_curve(other),), above=(_curve(density),)))


def _best(member: Univariate, others: list[Univariate]) -> Array:
    return vector(*chances_best([member, *others]))


def _best_route(density: Density, others: list[Density]) -> list[Number]:
    """By who comes second: that one's point is below the winner's, and above all the rest."""
    curves = [_curve(each) for each in (density, *others)]
    places = [(first, second) for first in curves for second in curves if second is not first]
    wanted = [Ordered((b,), tuple(c for c in curves if c not in (a, b)), (a,)) for a, b in places]
    chances = _integrals(density, *wanted)
    return [sum(p for p, (first, _) in zip(chances, places, strict=True) if first is curve) for curve in curves]


def _loss_route(density: Density, other: Density) -> Any:
    """The mean of Y where it is the larger, less that of X there."""
    if density.domain.discrete:
        return _summed(density, other, greater=False)
    if _diverges(other, 1) or _diverges(density, -1):
        return INF
    x, y = _curve(density), _curve(other)
    parts = (POSITIVE_PART, NEGATIVE_PART)
    wanted = [each for part in parts for each in (Ordered((y, part), below=(x,)), Ordered((x, part), above=(y,)))]
    y_positive, x_positive, y_negative, x_negative = terms = _integrals(density, *wanted)
    return Found(y_positive - y_negative - x_positive + x_negative, sum(terms))


def _diverges(density: Density, side: int) -> bool:
    (mean,) = density.integral(lambda x: [x]).means
    return isinstance(mean, Extended) and mean is not INF * -side


def _ratio_test(density: Density, other: Density, q: Number, claim: Callable[[], Number]) -> Found:
    """Newton's step from the claim, on the chance that X over the claimed ratio exceeds Y."""
    ratio = settled_claim(density, claim)
    shrunk, y = _curve(density).scaled(scale := fn.middle(1 / fn.real(ratio))), _curve(other)
    upper = bool(2 * q > 1)
    chance = Ordered((shrunk,), below=(y,)) if upper else Ordered((shrunk,), above=(y,))
    tail, slope = _integrals(density, chance, Ordered((shrunk, y, POSITIVE_PART)))
    return Found(fn.exp((tail - (1 - q) if upper else q - tail) / slope) / scale, closed_form=lambda member: ratio)


_decision = partial(Quantity, expensive=True, on_demand=True)

define(
    _decision(
        "probability_greater",
        {"other": Rival()},
        formula=chance_greater,
        suits=_is_comparable,
        route=_greater_route,
        budget=BudgetRule.CHANCE,
        estimate=Share(),
    )
)
define(
    _decision(
        "expected_loss",
        {"other": Rival()},
        formula=expected_shortfall,
        suits=lambda family: callable(family.expectation) and _is_comparable(family),
        route=_loss_route,
        budget=BudgetRule.LOSS,
        estimate=MeanOf(lambda sample: np.maximum(sample.other - sample.x, 0)),
    )
)
define(
    _decision(
        "ratio_quantile",
        {"other": Rival(), "q": Probability()},
        formula=ratio_quantile,
        suits=lambda family: callable(family.quantile) and _is_positive(family),
        route=lambda density, other, q: FromClaim(partial(_ratio_test, density, other, q)),
        budget=BudgetRule.RATIO,
        estimate=OrderStatistic(lambda sample: sample.x / sample.other),
    )
)
define(
    _decision(
        "probability_best",
        {"others": Rivals()},
        formula=_best,
        suits=_is_continuous,
        route=_best_route,
        budget=BudgetRule.CHANCE,
        estimate=Share(),
    )
)
