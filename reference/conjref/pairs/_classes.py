"""What the pairs with a Dirichlet prior, or a table of them, share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.families.dirichlet import Dirichlet
from conjref.families.dirichlet_rows import DirichletRows
from conjref.model import Domain, Integers, vector
from conjref.model.canonical import CanonicalPair


class ClassesPair(CanonicalPair, abstract=True):
    """An observation is a fixed number of trials, each of which falls in one class."""

    estimate = ("counts", "trials")

    def worth(self, counts: Array) -> Number:
        """How many observations hold these counts."""
        return counts.sum() / self._trials()

    def pseudo_data(self, belief: Dirichlet, convention: str) -> dict[str, Any]:
        counts = belief.alpha - int(convention == "mode")
        return {"observations": self.worth(counts), "counts": counts, "trials": counts.sum()}

    def log_jacobian(self, theta: Array) -> Number:
        return -sum(map(fn.log, theta))

    def to_canonical(self, belief: Dirichlet) -> tuple[Array, Number]:
        return belief.alpha[:-1], self.worth(belief.alpha)

    def from_canonical(self, tau: Array, nu: Number) -> Dirichlet:
        return Dirichlet(alpha=vector(tau, nu * self._trials() - tau.sum()))

    def _trials(self) -> Number:
        return self.given.get("trials", 1)


def labels_of(dimension: str) -> Callable[[Any], Domain]:
    """The domain of a label along one of the prior's dimensions."""

    def domain(scope: Any) -> Domain:
        count = vars(scope).get(dimension)  # a prior that is given by name may not yet have shown it
        return Integers(0, None if count is None else count - 1, labels=True)

    return domain


def table_pseudo_data(belief: DirichletRows, convention: str, row_totals: str) -> dict[str, Any]:
    """The totals of the rows go under the name `row_totals`, as the diagonal matrix that divides the counts."""
    counts = belief.alpha - int(convention == "mode")
    totals = np.eye(len(counts), dtype=object) * counts.sum(axis=1)
    return {"observations": counts.sum(), "counts": counts, row_totals: totals}
