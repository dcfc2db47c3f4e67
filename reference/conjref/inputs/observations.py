"""Reading a pair's data, weights and covariates, and checking them against the model."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from conjref.arithmetic import show
from conjref.arithmetic.tables.table import Table, equal_rows, spans
from conjref.errors import InputError
from conjref.inputs.sequences import Entries
from conjref.model import NON_NEGATIVE, Counts, Data, Domain, Family, Pair
from conjref.model.parameters import draw_parameters, naming
from conjref.numerics.drawing import Source


def read_data(
    known: Pair, prior: Family, given: Mapping[str, Any], dims: dict[str, int], *, future: bool = False
) -> Data:
    """`given["data"]` is a sequence of observations, or `{"block": [...], "repeat": k}` for that block k times over.

    Weights and covariates take the same form. `future` observations are described by what is known, as a predicted
    one is. What an observation can be may depend on its discrete covariates, such as its trials, and on no others.
    """
    entries = Entries.of("data", given.get("data", ()))
    weights = _beside(entries, "weights", given["weights"], NON_NEGATIVE, dims) if "weights" in given else None
    covariates, limits = {}, {}
    for name, field in known.covariates().items():
        parameter = known.parameters[field]
        if name in given:
            domain = parameter.domain_in(SimpleNamespace(**dims, **known.given, prior=prior))
            covariates[name] = _beside(entries, name, given[name], domain, dims)
            if domain.discrete:
                limits[field] = covariates[name]
        elif parameter.predictive_only and entries:
            if not future:
                raise InputError(f"{known.id} needs the input {name}, with one row for each observation")
            covariates[name] = [getattr(known, field)] * len(entries.values)
        elif parameter.predictive_only:
            covariates[name] = []

    model = _able_to_predict(known, dims)
    space = model.outcomes(prior)
    block = entries.read(space, dims)

    def domain_of(row: int, x: Any) -> Domain:
        at_row = model.replace(**{field: values[row] for field, values in limits.items()}) if limits else model
        at_row = at_row.describing(x)
        return space if at_row is model else at_row.outcomes(prior)

    own_total = type(known).describing is not Pair.describing
    fixed_total = _has_total(space) and not own_total
    _check(entries, block, domain_of, list(limits.values()), by_extremes=not limits and not fixed_total)
    data = Data(block, space.sized(dims), weights, covariates, entries.repeat)
    if known.sequential and block:
        with naming(entries.place(len(block) - 1)):
            _require_last_possible(model, prior, data)
    return data


def _able_to_predict(known: Pair, dims: dict[str, int]) -> Pair:
    """The pair with any valid values for what only a prediction needs, since `outcomes` needs them too."""
    absent = {name: p for name, p in known.parameters.items() if p.predictive_only and name not in known.given}
    return known.replace(**draw_parameters(absent, Source("any"), dims)) if absent else known


def _require_last_possible(known: Pair, prior: Family, data: Data) -> None:
    """Observations can use something up, as draws use up a population. Only the last needs checking for that."""
    if data.repeat > 1:
        known = known.after(Data(data.block, data.shape, repeat=data.repeat - 1))
    earlier = data.block.take(slice(-1)) if isinstance(data.block, Table) else data.block[:-1]
    domain = known.after(Data(earlier, data.shape)).outcomes(prior)
    if not domain.contains(data.block[-1]):
        raise InputError(f"must be {domain}, got {show(data.block[-1])}")


def _beside(data: Entries, name: str, value: Any, domain: Domain, dims: dict[str, int]) -> Sequence[Any]:
    """Read weights or a covariate, which have one entry for each observation."""
    entries = Entries.of(name, value)
    if len(entries) != len(data):
        raise InputError(f"{name} has {len(entries):,} entries for {len(data):,} observations")
    if entries.repeat != data.repeat:
        raise InputError(f"{name} must repeat a block as long as that of data")
    values = entries.read(domain, dims)
    _check(entries, values, lambda row, x: domain, [], by_extremes=not _has_total(domain))
    return values


def _has_total(domain: Domain) -> bool:
    """Whether each row must add up to something, which the extremes of its columns do not show."""
    return isinstance(domain, Counts) and domain.total is not None


def _check(
    entries: Entries,
    values: Sequence[Any],
    domain_of: Callable[[int, Any], Domain],
    limits: list[Any],
    *,
    by_extremes: bool,
) -> None:
    """Raise InputError for the first value outside its domain. Of a table, only the rows that decide it are read."""

    def holds(row: int) -> bool:
        return domain_of(row, x := values[row]).contains(x)

    def broken_in(rows: range) -> bool:
        parts = [table.take(slice(rows.start, rows.stop)) for table in tables]
        deciding = _extremes(parts[0]) if by_extremes else equal_rows(parts)[0].tolist()
        return not all(holds(rows[row]) for row in deciding)

    def first_bad(rows: range) -> int:
        return rows[bisect_left(rows, True, key=lambda last: broken_in(range(rows.start, last + 1)))]

    rows = range(len(values))
    tables = [table for table in (values, *limits) if isinstance(table, Table)]
    if len(tables) > len(limits):
        width = sum(len(table.columns) for table in tables)
        bad = next((first_bad(rows[span]) for span in spans(len(rows), width) if broken_in(rows[span])), None)
    else:
        bad = next((row for row in rows if not holds(row)), None)
    if bad is not None:
        raise InputError(f"{entries.place(bad)} must be {domain_of(bad, values[bad])}, got {show(values[bad])}")


def _extremes(table: Table) -> Iterable[int]:
    """The rows with each column's least value, its greatest, and one that is not whole if there is any."""
    return {row for c in table.loaded() for row in (c.extreme(-1), c.extreme(1), int(c.fractional().argmax()))}
