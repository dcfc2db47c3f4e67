"""A pair's data one observation at a time, from which its sufficient statistics are defined."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from conjref.arithmetic import Number, map_numbers
from conjref.domains import Domain

Term: TypeAlias = Callable[[Any, Any], Any]  # of the pair, as it is known when an observation is made, and of that one


@dataclass(frozen=True)
class Rows:
    """Slow and plain, so that it shares nothing with the sums that `Data` takes."""

    rows: list[tuple[Any, Any, Number]]  # each with what is known, the observation and its weight
    outcomes: Domain  # what an observation can be
    dims: dict[str, int]  # of the prior

    def map_numbers(self, change: Callable[[Number], Any]) -> Self:
        return type(self)(map_numbers(change, self.rows), self.outcomes, self.dims)

    @property
    def observations(self) -> list[Any]:
        """Those that have weight. They are in order for a sequential pair."""
        return [x for _, x, weight in self.rows if weight != 0]

    def total(self, term: Term) -> Any:
        """The weighted sum of `term(known, x)`."""
        return sum(term(known, x) * weight for known, x, weight in self.rows if weight != 0)

    def mean(self, term: Term) -> Any:
        return self.total(term) / self.total(lambda known, x: 1)

    def scatter(self, first: Term, second: Term | None = None) -> Any:
        """The sum of products of two terms' deviations from their means; of outer products, for vectors."""
        other = second or first
        centres = self.mean(first), self.mean(other)
        return self.total(
            lambda known, x: np.multiply.outer(first(known, x) - centres[0], other(known, x) - centres[1])
        )
