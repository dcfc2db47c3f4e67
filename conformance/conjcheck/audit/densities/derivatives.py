"""Derivatives, by differences over a tiny step with many digits to spare."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import comb
from typing import Any

import numpy as np
from flint import fmpq

from conjcheck.audit.context import Invalid, NoValue, Outside, trace, tracing
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import axes, describe, entries, refilled
from conjref.arithmetic import Extended, Number, bits_for, fn, working
from conjref.errors import NotConverged

Function = Callable[[Any], Any]
_MOST_BITS = 12_000


@contextmanager
def _sharper(digits: int) -> Iterator[None]:
    if fn.bits + bits_for(digits) > _MOST_BITS:
        raise NotConverged("a derivative of this order needs too many digits")
    with working(fn.bits + bits_for(digits)), tracing(digits=trace.digits + digits):
        yield


def derivative(f: Function, at: Any, order: int) -> Any:
    """By a vector or matrix, the gradient; of a vector by a vector, the Jacobian."""
    if axes(at) == 0:
        return _along(f, at, order)
    if axes(at) is None or order != 1:
        raise Malformed(f"cannot differentiate {order} times by {describe(at)}", "write hessian(f, v) for a vector")

    def partial(index: tuple[int, ...], *, symmetric: bool) -> Any:
        def moved(t: Number) -> Any:
            change = np.zeros(at.shape, dtype=object)
            change[index] = t - at[index]
            return f(at + ((change + change.T) * fmpq(1, 2) if symmetric else change))

        return _along(moved, at[index], 1)

    try:
        slopes = [partial(index, symmetric=False) for index in np.ndindex(at.shape)]
    except Invalid:  # a covariance must stay symmetric
        slopes = [partial(index, symmetric=True) for index in np.ndindex(at.shape)]
    if axes(slopes[0]) == 0:
        return refilled(at, slopes)
    if axes(slopes[0]) == axes(at) == 1:
        return np.array(slopes, dtype=object).T
    raise Malformed(f"cannot differentiate {describe(slopes[0])} by {describe(at)}", "differentiate one entry")


def _along(f: Function, at: Number, order: int) -> Any:
    """Central differences at two steps, whose disagreement is the error."""
    if type(at) is Extended:
        raise NoValue("a derivative is taken at infinity")
    places = trace.digits // 2 + 2
    with _sharper(order * places):
        at = at if type(at) is fmpq else fn.middle(at)
        step = (abs(at) or 1) * fmpq(1, 10**places)
        offsets = [[scale * (order - 2 * k) for k in range(order + 1)] for scale in (1, 2)]
        try:
            found = {offset: f(at + offset * step) for offset in {*offsets[0], *offsets[1]}}
        except Outside as error:
            raise NoValue(f"beside the point of a derivative, {error}") from None
        columns = {offset: entries(value) for offset, value in found.items()}
        slopes = []
        for i in range(len(columns[order])):
            fine, coarse = (
                sum(columns[offset][i] * (-1) ** k * comb(order, k) for k, offset in enumerate(row))
                / (width * step) ** order
                for row, width in zip(offsets, (2, 4), strict=True)
            )
            if type(fine) is Extended or type(coarse) is Extended:
                raise NoValue("a function is not finite where it is differentiated")
            slopes.append(fn.estimate(fine, fine - coarse))
    return refilled(found[order], slopes)
