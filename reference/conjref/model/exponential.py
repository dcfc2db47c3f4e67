"""Families of the form h(x) exp(eta . T(x) - A(eta))."""

from collections.abc import Callable
from itertools import product
from typing import Any, Self

import numpy as np

from conjref.arithmetic import Array, Number, show
from conjref.arithmetic.matrices import check_entries
from conjref.errors import InputError
from conjref.model.family import Family


class ExponentialFamily(Family, abstract=True):
    """`eta` and T are flat vectors in the same order, with matrices in full and row by row."""

    # Optional closed forms: the mean, the covariance and the next two cumulants of T.
    mean_stats: Callable[[], Array] | None = None
    cov_stats: Callable[[], Array] | None = None
    third_cumulant: Callable[[], Array] | None = None
    fourth_cumulant: Callable[[], Array] | None = None
    # A class method of (mean_stats, **fixed). It raises InputError for moments that no member has.
    from_mean_stats: Callable[..., Any] | None = None

    def log_base(self, x: Any) -> Number:
        """log h(x)."""
        raise self._missing("log_base(x)")

    def statistics(self, x: Any) -> Array:
        """T(x)."""
        raise self._missing("statistics(x)")

    def eta(self) -> Array:
        raise self._missing("eta()")

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        """The inverse of `eta`. The caller checks that the result is in the parameters' domains."""
        raise NotImplementedError

    def log_partition(self) -> Number:
        """A(eta)."""
        raise self._missing("log_partition()")

    def log_base_at(self, x: Any) -> Number:
        return self.log_base(self._in_support(x))

    def statistics_at(self, x: Any) -> Array:
        return self.statistics(self._in_support(x))

    def _in_support(self, x: Any) -> Any:
        if not self.support().contains(x):
            raise InputError(f"x must be {self.support()}, got {show(x)}")
        return x


class CumulantFamily(ExponentialFamily, abstract=True):
    """An exponential family that knows every derivative of A up to the fourth."""

    def cumulant(self, *index: int) -> Number:
        """The derivative of A by the entries of eta in `index`, which is sorted and has one to four entries."""
        raise NotImplementedError

    def statistic_count(self) -> int:
        """Override it where some members have cumulants but an infinite eta."""
        return len(self.eta())

    def cumulants(self, order: int) -> Array:
        size = self.statistic_count()
        check_entries(size**order)
        indices = [tuple(sorted(index)) for index in product(range(size), repeat=order)]
        distinct = {index: self.cumulant(*index) for index in set(indices)}
        return np.array([distinct[index] for index in indices], dtype=object).reshape((size,) * order)

    def mean_stats(self) -> Array:
        return self.cumulants(1)

    def cov_stats(self) -> Array:
        return self.cumulants(2)

    def third_cumulant(self) -> Array:
        return self.cumulants(3)

    def fourth_cumulant(self) -> Array:
        return self.cumulants(4)


def vector(*entries: Any) -> Array:
    """A flat vector of numbers, and of the entries of arrays row by row."""
    return np.array(
        [x for entry in entries for x in (entry.flat if isinstance(entry, np.ndarray) else [entry])], object
    )
