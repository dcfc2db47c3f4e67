"""What the identities of priors share: an update from exact inputs, and values of theta at which to compare."""

from collections.abc import Callable, Sequence
from typing import Any

from conjref.arithmetic import Number, RationalBalls, fn, lift, working
from conjref.inputs.records import PairInputs
from conjref.numerics.drawing import Regime, draw
from conjref.theory.subjects import Update
from conjref.theory.updates.marginals import is_line
from conjref.verify.points import Point


def update_of(model: PairInputs) -> Update:
    given = lift(model)
    return Update(given.known, given.prior, given.data, given.known.posterior(given.prior, given.data))


def thetas(point: Point, count: int = 3) -> list[Any]:
    """Exact points of the prior's support that the data allow."""
    source = point.source("theta", Regime())
    with working(fn.bits, RationalBalls):
        update = update_of(point.model)
        drawn = [draw(update.posterior.support(), source, {}) for _ in range(count)]
        if not is_line(update.prior.support()):
            return drawn
        return [theta - update.known.remaining(0, update.data) for theta in drawn]


def changes(f: Callable[[Any], Number], points: Sequence[Any]) -> list[Number]:
    """From the first point to each of the others: all that a density known up to a constant can show."""
    first, *others = (f(lift(theta)) for theta in points)
    return [value - first for value in others]
