"""Moments of sufficient statistics by quadrature, and the coordinates in which they are not redundant."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from math import prod
from typing import Any, NamedTuple

import numpy as np

from conjref.arithmetic import NEG_INF, Array, Extended, Number, fn, lift
from conjref.errors import InputError
from conjref.integrate import Integral, integrate
from conjref.model import Domain, vector
from conjref.numerics.drawing import Source, draw


class Density(NamedTuple):
    """A function to integrate, which need not have mass 1 and may have several peaks."""

    log: Callable[[Any], Number]
    support: Domain
    breaks: Sequence[Number] = ()

    def integral(self, moments: Callable[[Any], Sequence[Number]] | None = None, guess: Any = None) -> Integral:
        found = integrate(self.log, self.support, moments, breaks=self.breaks, guess=guess, search=True)
        if found.log_mass is NEG_INF:
            raise InputError("the density is zero wherever it was tried")
        return found


def settled(x: Number, size: Number) -> Number:
    """Quadrature cannot prove the zero that a symmetry gives, so what vanishes beside `size` is taken for zero."""
    vanishes = not isinstance(x, Extended) and abs(x) < size * fn.real(10) ** (8 - fn.digits)
    return fn.number(0) if vanishes and fn.digits > 16 else x


def means_of(integral: Integral) -> Array:
    if any(isinstance(mean, Extended) for mean in integral.means):
        raise InputError("a moment of the sufficient statistics is not finite")
    return vector(*map(settled, integral.means, integral.sizes))


def central_moments(
    density: Density, statistics: Callable[[Any], Array], mean: Array, order: int
) -> dict[tuple[int, ...], Number]:
    """Those of orders 2 to `order`, by sorted index."""
    indices = [i for k in range(2, order + 1) for i in combinations_with_replacement(range(len(mean)), k)]

    def products(x: Any) -> list[Number]:
        centred = statistics(x) - mean
        return [prod(centred[i] for i in index) for index in indices]

    return dict(zip(indices, means_of(density.integral(products)), strict=True))


def covariance(density: Density, statistics: Callable[[Any], Array], mean: Array) -> Array:
    moments, size = central_moments(density, statistics, mean, 2), range(len(mean))
    return np.array([[moments[min(i, j), max(i, j)] for j in size] for i in size], dtype=object)


def minimal_coordinates(entries: Callable[[Any], Array], domain: Domain) -> Array:
    """A 0-1 matrix with a row for each set of entries that are always equal, as a symmetric matrix's halves are."""
    source = Source("minimal")
    columns = np.array([entries(lift(draw(domain, source, {}))) for _ in range(2)], dtype=object).T
    if domain.discrete:  # no count vector holds a matrix, and a few draws could leave two classes empty
        return np.eye(len(columns), dtype=int)
    same = [[int(all(fn.is_zero(gap) for gap in a - b)) for b in columns] for a in columns]
    return np.array([row for i, row in enumerate(same) if row.index(1) == i])
