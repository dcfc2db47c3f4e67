"""Observations, and their exact sufficient statistics."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from conjref.arithmetic import Array, Number, fn, map_numbers
from conjref.arithmetic.tables.sums import moments, sums_by
from conjref.arithmetic.tables.table import Mapped, Table, equal_rows, spans
from conjref.caching import cached_property


@dataclass(frozen=True)
class Data:
    """A block of observations that occurs `repeat` times over, so that long data costs no more than its block.

    `weights` raise each observation's likelihood to a power. `covariates` hold inputs such as `exposure`, one entry
    for each observation of the block. Statistics are weighted, and belong to the arithmetic that first read them.

    Lists are summed term by term through `fn.total`. Where all of these are Tables, NumPy takes the sums, exactly.
    """

    block: Sequence[Any]
    shape: tuple[int, ...] = ()  # of one observation
    weights: Sequence[Number] | None = None
    covariates: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    repeat: int = 1

    def __len__(self) -> int:
        return len(self.block) * self.repeat

    def __iter__(self) -> Iterator[Any]:
        """Every observation, in order."""
        return (x for _ in range(self.repeat) for x in self.block)

    def map_numbers(self, change: Callable[[Number], Any]) -> Self:
        block, weights, covariates = map_numbers(change, (self.block, self.weights, dict(self.covariates)))
        return type(self)(block, self.shape, weights, covariates, self.repeat)

    def map(self, change: Callable[[Any], Any]) -> Self:
        """Each observation changed to another of the same shape, such as its logarithm."""
        changed = Mapped(change, self.block)
        return replace(self, block=changed if len(self._spans) > 1 else list(changed))

    def window(self, start: int, stop: int) -> Self:
        """The observations from one position up to another, written out."""
        rows = [position % len(self.block) for position in range(start, stop)]
        weights = None if self.weights is None else [self.weights[row] for row in rows]
        covariates = {name: [values[row] for row in rows] for name, values in self.covariates.items()}
        return type(self)([self.block[row] for row in rows], self.shape, weights, covariates)

    def parts(self) -> Iterator[Self]:
        """The same observations in parts that each fit in memory. Only data from a long table has more than one."""
        return map(self._take, self._spans) if len(self._spans) > 1 else iter([self])

    @cached_property
    def _spans(self) -> list[slice]:
        if not isinstance(self.block, Table | Mapped):
            return [slice(None)]
        tables = [table for table in (self.block, *self.covariates.values()) if isinstance(table, Table)]
        return spans(len(self.block), sum(len(table.columns) for table in tables) or 1)

    def _take(self, rows: Any) -> Self:
        def taken(values: Sequence[Any]) -> Sequence[Any]:
            return values.take(rows) if isinstance(values, Table) else values[rows]

        return replace(
            self,
            block=taken(self.block),
            weights=None if self.weights is None else taken(self.weights),
            covariates={name: taken(values) for name, values in self.covariates.items()},
        )

    def covariate(self, name: str, shape: tuple[int, ...] = ()) -> Self:
        """A covariate's values as data, with the same weights."""
        return replace(self, block=self.covariates[name], shape=shape)

    def beside(self, name: str) -> Self:
        """Data of at least one row as vectors: the covariate's entries, then the observation's."""
        left: Any = self.covariates[name]
        width = np.size(left[0]) + math.prod(self.shape)
        if self._table:
            block: Sequence[Any] = Table(left.columns + self._table.columns, (width,), self._table.number)
        else:
            block = [
                np.array([*np.ravel(a), *np.ravel(x)], dtype=object) for a, x in zip(left, self.block, strict=True)
            ]
        return replace(self, block=block, shape=(width,))

    def distinct(self) -> Self:
        """The same likelihood from fewer rows, in no particular order: a table's equal rows merge into one weight."""
        return self._merged if self._table else self

    @cached_property
    def _merged(self) -> Self:
        """Each part is merged, and then what is left of them all."""
        rows, weights = [], []
        for span, part in zip(self._spans, self.parts(), strict=True):
            first, groups = part._equal_rows()
            rows.append(first + span.start)
            if isinstance(part.weights, Table):
                weights += sums_by(groups, len(first), part.weights.loaded()[0])
            else:
                weights += np.bincount(groups).tolist()
        merged = replace(self, weights=None)._take(np.concatenate(rows))
        if len(rows) > 1:
            first, groups = merged._equal_rows()
            sums = np.zeros(len(first), dtype=object)
            np.add.at(sums, groups, np.array(weights, dtype=object))
            merged, weights = merged._take(first), list(sums)
        assert self._table
        covariates = {name: list(table) for name, table in merged.covariates.items()}
        return replace(merged, weights=list(map(self._table.number, weights)), covariates=covariates)

    def _equal_rows(self) -> tuple[Array, Array]:
        tables: list[Any] = [self.block, *self.covariates.values()]
        return equal_rows(tables)

    def weighted(self) -> list[Number]:
        """How much each observation of the block counts, repeats included."""
        times = fn.number(self.repeat)
        return [times] * len(self.block) if self.weights is None else [w * times for w in self.weights]

    def total(self, term: Callable[..., Any], *covariates: str) -> Any:
        """The weighted sum of `term(x, *those covariates)`: the number 0 if there is nothing to add."""
        # With no weights, one product at the end will do. A model of rounding needs one for each term, as budgets have.
        if fn.keeps_digits and type(self.block) is list and self.weights is None:
            columns = [self.covariates[name] for name in covariates]
            return fn.total(map(term, self.block, *columns), len(self)) * fn.number(self.repeat)
        data = replace(self, covariates={k: self.covariates[k] for k in covariates}) if self._table else self
        rows = (
            row
            for part in map(type(self).distinct, data.parts())
            for row in zip(part.weighted(), part.block, *(part.covariates[name] for name in covariates), strict=True)
        )
        return fn.total((term(*row) * weight for weight, *row in rows if weight != 0), len(self))

    @cached_property
    def n(self) -> Number:
        """The number of observations, or their total weight."""
        if self.weights is None:
            return fn.number(len(self))
        if self._table:
            return self._lifted(self._sums[:1], ())
        return fn.total((weight for part in self.parts() for weight in part.weighted()), len(self))

    @cached_property
    def sum(self) -> Any:
        if self._table:
            return self._lifted(self._sums[1:], self.shape)
        return _zero(self.shape) + self.total(lambda x: x)

    @cached_property
    def mean(self) -> Any:
        """Zero for no data."""
        return self.sum if self.n == 0 else self.sum / self.n

    @cached_property
    def scatter(self) -> Any:
        """The sum of squared deviations from the mean; of their outer products, for vectors."""
        if not self._table:
            return self.squares_about(self.mean)
        n, sums, squares = self._moments[0, 0], self._moments[0, 1:], self._moments[1:, 1:]
        return self._lifted(squares - np.outer(sums, sums) / n if n else squares, self.shape * 2)

    def squares_about(self, centre: Any) -> Any:
        """The sum of squared deviations from `centre`; of their outer products, for vectors."""
        square: Callable[[Any], Any] = (lambda v: v[:, None] * v) if self.shape else lambda v: v * v
        if self._table:
            return self.scatter + square(self.mean - centre) * self.n
        return _zero(self.shape * 2) + self.total(lambda x: square(x - centre))

    def residual_squares(self, name: str, coefficients: Array) -> Array:
        """The sum of outer products of x - row @ coefficients, over a covariate's rows. A scalar x is a 1-vector."""
        d = coefficients.shape[1]
        if self._table:
            contrast = np.vstack([-coefficients, np.eye(d, dtype=object)])
            return contrast.T @ self.beside(name).squares_about(0) @ contrast
        rows = zip(self.covariates.get(name, ()), self.block, strict=True)
        residuals = [np.ravel(x) - row @ coefficients for row, x in rows]
        return replace(self, block=residuals, shape=(d,)).squares_about(0)

    @cached_property
    def sum_log(self) -> Number:
        if self._table and self.weights is None:
            return fn.log(math.prod(map(fn.real, self._table))) * self.repeat
        return self.total(fn.log)

    @cached_property
    def max(self) -> Number:
        """The largest observation that has weight, or None."""
        if not (table := self._table):
            return max((x for x, w in zip(self.block, self.weighted(), strict=True) if w != 0), default=None)
        if len(self._spans) > 1:
            return max((part.max for part in self.parts() if part.max is not None), default=None)
        column = table.loaded()[0]
        if isinstance(self.weights, Table):
            column = column.take(self.weights.loaded()[0].nonzero())
        return replace(table, columns=(column,))[column.extreme(1)] if len(column) else None

    def counts(self, classes: int) -> Any:
        """How often each label from 0 to `classes` - 1 occurs."""
        weights: list[list[Number]] = [[] for _ in range(classes)]
        for part in map(type(self).distinct, self.parts()):
            for x, weight in zip(part.block, part.weighted(), strict=True):
                weights[fn.floor(x)].append(weight)
        return np.array([fn.total(terms, len(self)) for terms in weights], dtype=object)

    @property
    def _table(self) -> Table | None:
        """The block, if NumPy can take the sums."""
        if not isinstance(self.block, Table):
            return None
        others = [*self.covariates.values(), *([] if self.weights is None else [self.weights])]
        return self.block if all(isinstance(other, Table) for other in others) else None

    @cached_property
    def _moments(self) -> Array:
        """The weighted sum of outer(v, v), where v is 1 followed by an observation's entries."""
        return self._summed(squares=True)

    @cached_property
    def _sums(self) -> Array:
        """The total weight, then each column's sum. The squares of one column come almost free in the same pass."""
        if self.shape and "_moments" not in vars(self):
            return self._summed(squares=False)[0]
        return self._moments[0]

    def _summed(self, *, squares: bool) -> Array:
        total: Any = 0
        for part in self.parts():
            assert part._table
            weights = part.weights.loaded()[0] if isinstance(part.weights, Table) else None
            total += moments(part._table.loaded(), weights, squares=squares)
        return total * self.repeat

    def _lifted(self, sums: Array, shape: tuple[int, ...]) -> Any:
        assert self._table
        return map_numbers(self._table.number, sums.reshape(shape) if shape else sums.item())


def _zero(shape: tuple[int, ...]) -> Any:
    return np.full(shape, fn.number(0), dtype=object) if shape else fn.number(0)
