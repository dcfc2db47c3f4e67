"""Moments of sufficient statistics by quadrature, and the coordinates in which they are not redundant."""

from collections.abc import Callable
from typing import Any

import numpy as np

from conjref.arithmetic import Array, fn, lift
from conjref.integrate import integrate
from conjref.model import Domain, ExponentialFamily, vector
from conjref.numerics.drawing import Source, draw


def statistics_by_quadrature(member: ExponentialFamily) -> tuple[Array, Array]:
    """The mean and the covariance of T, from the density and none of the family's closed forms."""

    def means_of(moments: Callable[[Any], Array]) -> Array:
        support, breaks = member.support(), member.breaks()
        return vector(*integrate(member.log_kernel, support, lambda x: [*moments(x)], breaks=breaks, search=True).means)

    def products(x: Any) -> Array:
        centred = member.statistics(x) - mean
        return vector(np.outer(centred, centred))

    mean = means_of(member.statistics)
    return mean, means_of(products).reshape(len(mean), len(mean))


def minimal_coordinates(entries: Callable[[Any], Array], domain: Domain) -> Array:
    """A 0-1 matrix with a row for each set of entries that are always equal, as a symmetric matrix's halves are."""
    source = Source("minimal")
    columns = np.array([entries(lift(draw(domain, source, {}))) for _ in range(2)], dtype=object).T
    if domain.discrete:  # no count vector holds a matrix, and a few draws could leave two classes empty
        return np.eye(len(columns), dtype=int)
    same = [[int(all(fn.is_zero(gap) for gap in a - b)) for b in columns] for a in columns]
    return np.array([row for i, row in enumerate(same) if row.index(1) == i])
