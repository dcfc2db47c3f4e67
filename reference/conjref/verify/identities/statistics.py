"""A pair's sufficient statistics, which adapters receive as `stats`, against what their names mean."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from conjref.arithmetic import fn, lift
from conjref.domains import Integers
from conjref.inputs.records import PairInputs
from conjref.model import Rows
from conjref.verify.comparison import Comparison
from conjref.verify.points import Point


def _total(term: Callable[[Any], Any]) -> Callable[[Rows], Any]:
    return lambda rows: rows.total(lambda known, x: term(x))


def _counts(rows: Rows) -> Any:
    if not isinstance(rows.outcomes, Integers) or rows.outcomes.high is None:
        return rows.total(lambda known, x: x)
    classes = np.eye(fn.floor(rows.outcomes.high) + 1, dtype=object)
    return rows.total(lambda known, x: classes[fn.floor(x)])


STANDARD_STATISTICS: dict[str, Callable[[Rows], Any]] = {
    "n": _total(lambda x: 1),
    "sum": _total(lambda x: x),
    "mean": lambda rows: rows.mean(lambda known, x: x),
    "scatter": lambda rows: rows.scatter(lambda known, x: x),
    "sum_squares": _total(lambda x: np.multiply.outer(x, x)),
    "sum_log": _total(lambda x: fn.log(x)),
    "mean_log": lambda rows: rows.mean(lambda known, x: fn.log(x)),
    "scatter_log": lambda rows: rows.scatter(lambda known, x: fn.log(x)),
    "sum_log_complement": _total(lambda x: fn.log(1 - x)),
    "sum_reciprocal": _total(lambda x: 1 / x),
    "sum_cos": _total(lambda x: fn.cos(x)),
    "sum_sin": _total(lambda x: fn.sin(x)),
    "min": lambda rows: min(rows.observations),
    "max": lambda rows: max(rows.observations),
    "counts": _counts,
}


def statistics_of(model: PairInputs) -> dict[str, Any]:
    given = lift(model)
    return given.known.statistics_under(given.prior, given.data)


def statistic_id(pair: Any, name: str) -> str:
    return f"{pair.id}.stats.{name}"


def statistic_identities(point: Point) -> Iterator[Comparison]:
    model = lift(point.model)
    rows = Rows(list(model.known.rows(model.data)), model.known.outcomes(model.prior), model.prior.dims())
    own = model.known.statistic_definitions(rows)
    for name, value in statistics_of(point.model).items():
        if np.size(value) and (name in own or name in STANDARD_STATISTICS):
            found = own[name] if name in own else STANDARD_STATISTICS[name](rows)
            claimed, covers = partial(_statistic, point.model, name), (statistic_id(point.subject, name),)
            yield Comparison(f"stats.{name}", "adding the rows", claimed, found, point.digits, 1, covers)


def _statistic(model: PairInputs, name: str) -> Any:
    return statistics_of(model)[name]
