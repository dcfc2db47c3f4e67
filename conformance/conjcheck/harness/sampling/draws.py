"""The shape and the support of a sampler's draws."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from conjcheck.cases.case import Precision, Tree
from conjcheck.harness.adapter.return_values import Malformed
from conjref.arithmetic import to_float
from conjref.domains import Circle
from conjref.model import Counts, Domain, Integers, Interval, Matrix, PositiveDefinite, Product, Simplex, Vector

Draws: TypeAlias = list[NDArray[np.float64]]  # an array for each part of a point, and for each entry of a batch in turn

_ROUNDINGS = 4  # by which a draw may pass an end of its support
_TINY = 1e-300  # so that a matrix of zeros is not divided by zero
_LARGEST = 1e30  # so that the square of a square is a float


class Table(NamedTuple):
    """Draws with a column for each number of a point."""

    values: NDArray[np.float64]
    names: list[str]


def parts_of(support: Domain) -> tuple[Domain, ...]:
    return support.parts if isinstance(support, Product) else (support,)


def as_draws(value: Tree, support: Domain, size: int) -> Draws:
    """One array for each part of a point. A compound family's draws may be a tuple of arrays or a list of tuples."""
    parts = parts_of(support)
    pieces = [value]
    if len(parts) > 1:
        if not isinstance(value, list | np.ndarray) or len(value) not in (len(parts), size):
            raise Malformed(f"the draws must be a tuple of {len(parts)} arrays")
        try:
            pieces = list(value if len(value) == len(parts) else zip(*value, strict=True))
        except (TypeError, ValueError):
            pieces = []
        if len(pieces) != len(parts):
            raise Malformed(f"each draw must be a tuple of {len(parts)}")
    return [_shaped(piece, (size, *part.sized({}))) for piece, part in zip(pieces, parts, strict=True)]


def entry_of_batch(value: Tree, supports: Sequence[Domain], size: int, index: int) -> Draws:
    """The draws for one entry, out of arrays of shape (size, batch, ...)."""
    parts = parts_of(supports[index])
    pieces = [value] if len(parts) == 1 else value
    if not isinstance(pieces, list) or len(pieces) != len(parts):
        raise Malformed(f"the draws must be a tuple of {len(parts)} arrays")
    shapes = [(size, len(supports), *part.sized({})) for part in parts]
    return [_shaped(piece, shape)[:, index] for piece, shape in zip(pieces, shapes, strict=True)]


def joined(calls: Sequence[Draws]) -> Draws:
    return [np.concatenate(pieces) for pieces in zip(*calls, strict=True)]


def outside_support(parts: Draws, supports: Sequence[Domain], eps: float, *, finite: bool) -> NDArray[np.bool_]:
    """Which draws are outside. Unless they must be `finite`, an overflow counts as rounding to the edge."""
    domains = [domain for support in supports for domain in parts_of(support)]
    good = [inside(domain, part, eps) for domain, part in zip(domains, parts, strict=True)]
    if finite:
        good += [np.isfinite(part).reshape(len(part), -1).all(axis=1) for part in parts]
    return ~np.all(good, axis=0)


def _shaped(value: Any, shape: tuple[int, ...]) -> Any:
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise Malformed(f"the draws must be an array of shape {shape}") from None
    if array.squeeze().shape != tuple(length for length in shape if length != 1):
        raise Malformed(f"the draws must be an array of shape {shape}, got shape {array.shape}")
    return array.reshape(shape)


def inside(domain: Domain, draws: Any, eps: float) -> Any:
    """Which draws are in the domain, or were before rounding. NaN never is."""
    axes = tuple(range(1, draws.ndim))
    slack, rounding = math.sqrt(eps), _ROUNDINGS * eps
    match domain:
        case Interval(low=low, high=high) | Integers(low=low, high=high):
            first, last = (sign * math.inf if end is None else to_float(end) for sign, end in ((-1, low), (1, high)))
            within = (draws >= first - rounding * abs(first)) & (draws <= last + rounding * abs(last))
            return (within & (draws == np.floor(draws)) if domain.discrete else within).all(axis=axes)
        case Vector(entry=entry):
            return inside(entry, draws, eps)
        case Matrix(row=row):
            return inside(row, draws.reshape(-1, draws.shape[-1]), eps).reshape(len(draws), -1).all(axis=1)
        case Simplex():
            return (draws >= -rounding).all(axis=1) & (abs(draws.sum(axis=1) - 1) <= slack)
        case Counts(total=total):
            whole = inside(Integers(), draws, eps)
            return whole if total is None else whole & np.isclose(draws.sum(axis=1), to_float(total), rounding, 0)
        case PositiveDefinite():
            finite = np.where(np.isfinite(draws).all(axis=axes, keepdims=True), draws, 0.0)
            unit = finite / np.maximum(abs(finite).max(axis=axes, keepdims=True), _TINY)
            symmetric = (abs(unit - unit.swapaxes(1, 2)) <= slack).all(axis=axes)
            return symmetric & (np.linalg.eigvalsh(unit)[:, 0] >= -slack) & ~np.isnan(draws).any(axis=axes)
    return ~np.isnan(draws).any(axis=axes)


def table_of(parts: Draws, supports: Sequence[Domain], precision: Precision) -> Table:
    """A symmetric matrix gives its lower triangle, and angles may be on any turn.

    Near the limits of its type a draw is censored: libraries round, clamp and overflow there as they like.
    """
    domains = [domain for support in supports for domain in parts_of(support)]
    columns, names = [], []
    for k, (draws, domain) in enumerate(zip(parts, domains, strict=True)):
        for index in np.ndindex(draws.shape[1:]):
            if not (isinstance(domain, PositiveDefinite) and index[0] < index[1]):
                column = draws[(slice(None), *index)]
                columns.append(column % math.tau if isinstance(domain, Circle) else column)
                names.append("x" + "".join(f"[{i}]" for i in ((k,) if len(parts) > 1 else ()) + index))
    largest = min(precision.largest**0.25, _LARGEST)
    values = np.clip(np.column_stack(columns), -largest, largest)
    return Table(np.where(abs(values) < 1 / largest**2, 0.0, values), names)
