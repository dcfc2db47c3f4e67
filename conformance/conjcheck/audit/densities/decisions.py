"""Quantities of independent variables that are set against one another, as in a test of two treatments."""

from collections.abc import Callable
from typing import Any

import numpy as np

from conjcheck.audit.densities.distributions import Distribution
from conjcheck.audit.densities.integrals import FEW_POINTS
from conjcheck.audit.densities.quantiles import line_of, quantile
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import describe
from conjref.arithmetic import Array, Number
from conjref.model import POSITIVE
from conjref.symbolic.algebra import multiply, positive
from conjref.symbolic.functions import maximum
from conjref.symbolic.nodes import Formula
from conjref.symbolic.numbers import ZERO, NoValue, Outside


def _rival(other: Any) -> Distribution:
    if not isinstance(other, Distribution):
        raise Malformed(
            f"this needs a second distribution, not {describe(other)}", "write one as Beta(alpha=a, beta=b)"
        )
    line_of(other)
    return other


def _of_both(d: Distribution, other: Any, f: Callable[[Formula, Formula], Formula]) -> Formula:
    return _rival(d).expect(lambda x: _rival(other).expect(lambda y: f(x, y), inner=True))


def probability_greater(d: Distribution, other: Any) -> Formula:
    return _of_both(d, other, lambda x, y: positive(x - y))


def expected_loss(d: Distribution, other: Any) -> Formula:
    return _of_both(d, other, lambda x, y: maximum([y - x, ZERO]))


def probability_best(d: Distribution, others: Any) -> Array:
    """That each is the largest. `others` is a distribution or a list of them."""
    rivals = [_rival(one) for one in (d, *(others if isinstance(others, tuple) else [others]))]
    if any(one.support.discrete for one in rivals):
        raise Malformed("discrete variables can tie", "write the event out, as P(X > Y and X > Z)")

    def best(own: Distribution, rest: list[Distribution]) -> Formula:
        return own.expect(lambda x: multiply(other.tail(x, upper=False) for other in rest))

    return np.array([best(one, rivals[:k] + rivals[k + 1 :]) for k, one in enumerate(rivals)], dtype=object)


class _Ratio(Distribution):
    support, trusted = POSITIVE, True

    def __init__(self, top: Distribution, bottom: Distribution) -> None:
        self._top, self._bottom = top, bottom

    def expect(self, f: Callable[[Any], Any], *, inner: bool = False, few: int = FEW_POINTS) -> Any:
        return _of_both(self._top, self._bottom, lambda x, y: f(x / y))


def ratio_quantile(d: Distribution, other: Any, q: Number) -> Number:
    lines = [line_of(_rival(one)) for one in (d, other)]
    if any(line.discrete or line.low is None or line.low < 0 for line in lines):
        raise Outside("the quantile of a ratio is taken of variables that are not continuous and positive")
    if not 0 < q < 1:
        raise NoValue("the quantile of a ratio is found only strictly between 0 and 1")
    return quantile(_Ratio(d, other), q)
