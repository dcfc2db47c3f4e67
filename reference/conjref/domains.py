"""The sets that parameters and observations live in.

Validation, input generation and the coordinates of quadrature all follow from these declarations.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any, ClassVar, TypeAlias

import numpy as np
from flint import fmpq

from conjref.arithmetic import Array, Extended, Number, exact, exact_array, fn, show
from conjref.arithmetic.guard.checked import Checked, unchecked
from conjref.errors import InputError
from conjref.limits import MAX_MATRIX, MAX_VECTOR

Size: TypeAlias = int | str  # a length, or the name of a dimension that a model's parameters share

# Floats cannot always sum to 1 or come out of an inversion symmetric. This much is put down to rounding and removed.
_ROUNDING = fmpq(1, 10**12)


class Domain:
    """A set of values. `str` describes it so as to follow "must be"."""

    discrete: ClassVar[bool] = False

    @property
    def shape(self) -> tuple[Size, ...]:
        return ()

    def contains(self, value: Any) -> bool:
        """Whether a value of the right shape is in the set, edges included where they are closed."""
        raise NotImplementedError

    def read(self, value: Any, dims: dict[str, int]) -> Any:
        """A caller's value, made exact and checked for shape only. Dimensions seen for the first time join `dims`."""
        if not self.shape:
            return exact(value)
        array = exact_array(value, len(self.shape))
        limit = MAX_VECTOR if array.ndim == 1 else MAX_MATRIX
        if not all(1 <= length <= limit for length in array.shape):
            raise InputError(f"has shape {array.shape}; a dimension must be from 1 to {limit:,}")
        for size, length in zip(self.shape, array.shape, strict=True):
            if isinstance(size, str):
                dims.setdefault(size, length)
        if array.shape != self.sized(dims):
            raise InputError(f"has shape {array.shape}, but the model needs shape {self.sized(dims)}")
        return array

    def sized(self, dims: Mapping[str, int]) -> tuple[int, ...]:
        return tuple(dims[size] if isinstance(size, str) else size for size in self.shape)

    def point_size(self) -> int:
        """How many numbers a value has, in a domain whose sizes are whole numbers."""
        return prod(self.sized({}))


def _settle_bounds(domain: Domain, *names: str) -> None:
    """A user may give a float or a Fraction. Outside a formula, a float is the binary number that it holds."""
    for name in names:
        if isinstance(bound := getattr(domain, name), Checked | float | Fraction):
            infinite = isinstance(bound, float) and math.isinf(bound)
            in_formula = fn.unguarded or isinstance(bound, Checked)
            object.__setattr__(domain, name, None if infinite else unchecked(bound) if in_formula else exact(bound))


def _is_inside(margin: Number, closed: bool) -> bool:
    """Of a number that lies `margin` inwards from an end."""
    side = fn.sign(margin)
    return side > 0 or (closed and side == 0)


@dataclass(frozen=True)
class Interval(Domain):
    """Real numbers between bounds; None is no bound. Finite ends are open unless said closed."""

    low: Number = None
    high: Number = None
    closed_low: bool = False
    closed_high: bool = False
    infinity: Extended | None = None  # INF or NEG_INF, if a parameter may also be that

    def __post_init__(self) -> None:
        _settle_bounds(self, "low", "high")

    def contains(self, value: Number) -> bool:
        if isinstance(value, Extended):
            return value is self.infinity
        if self.low is not None and not _is_inside(value - self.low, self.closed_low):
            return False
        return self.high is None or _is_inside(self.high - value, self.closed_high)

    def __str__(self) -> str:
        bounds = []
        if self.low is not None:
            bounds.append(f"{'at least' if self.closed_low else 'greater than'} {show(self.low)}")
        if self.high is not None:
            bounds.append(f"{'at most' if self.closed_high else 'less than'} {show(self.high)}")
        return (" and ".join(bounds) or "a real number") + _or(self.infinity)


@dataclass(frozen=True)
class Circle(Domain):
    """Angles in radians. Any real number names one, and a density integrates to 1 over one turn."""

    def contains(self, value: Number) -> bool:
        return not isinstance(value, Extended)

    def __str__(self) -> str:
        return "an angle in radians"


@dataclass(frozen=True)
class Integers(Domain):
    """Whole numbers from `low` to `high`, both included. `labels` name classes, and have no order or size.

    None is no bound. A support needs a lower one.
    """

    low: Number = 0
    high: Number = None
    labels: bool = False
    infinity: Extended | None = None  # as for an Interval
    discrete = True

    def __post_init__(self) -> None:
        _settle_bounds(self, "low", "high")

    def contains(self, value: Number) -> bool:
        if isinstance(value, Extended):
            return value is self.infinity
        above = self.low is None or fn.sign(value - self.low) >= 0
        return above and (self.high is None or fn.sign(self.high - value) >= 0) and value == fn.floor(value)

    def __str__(self) -> str:
        start = "" if self.low is None else f" from {show(self.low)}"
        end = "" if self.high is None else f" to {show(self.high)}"
        return f"a whole number{start}{end}{_or(self.infinity)}"


def _or(infinity: Extended | None) -> str:
    return "" if infinity is None else f", or {infinity}"


@dataclass(frozen=True)
class Flag(Integers):
    """True or false, held as 1 or 0."""

    def read(self, value: Any, dims: dict[str, int]) -> Number:
        return exact({"true": 1, "false": 0}.get(value.lower(), value) if isinstance(value, str) else value)

    def __str__(self) -> str:
        return "true or false"


FLAG = Flag(0, 1, labels=True)
REAL = Interval()
POSITIVE = Interval(0)
NON_NEGATIVE = Interval(0, closed_low=True)
PROBABILITY = Interval(0, 1, closed_low=True, closed_high=True)
COUNT = Integers()


@dataclass(frozen=True)
class Vector(Domain):
    size: Size
    entry: Domain = REAL

    @property
    def shape(self) -> tuple[Size, ...]:
        return (self.size,)

    def contains(self, value: Array) -> bool:
        return all(self.entry.contains(entry) for entry in value)

    def __str__(self) -> str:
        return f"a vector with each entry {self.entry}"


@dataclass(frozen=True)
class Counts(Domain):
    """Vectors of counts, with a given total if there is one."""

    size: Size
    total: Number = None
    discrete = True

    def __post_init__(self) -> None:
        _settle_bounds(self, "total")

    @property
    def shape(self) -> tuple[Size, ...]:
        return (self.size,)

    def contains(self, value: Array) -> bool:
        return all(map(COUNT.contains, value)) and (self.total is None or value.sum() == self.total)

    def __str__(self) -> str:
        return "a vector of counts" + ("" if self.total is None else f" that sum to {show(self.total)}")


@dataclass(frozen=True)
class Simplex(Domain):
    """Probability vectors. A density on it is with respect to all entries but the last."""

    size: Size

    @property
    def shape(self) -> tuple[Size, ...]:
        return (self.size,)

    def contains(self, value: Array) -> bool:
        return all(map(NON_NEGATIVE.contains, value)) and fn.is_zero(value.sum() - 1)

    def read(self, value: Any, dims: dict[str, int]) -> Array:
        array = super().read(value, dims)
        total = array.sum()
        return array / total if abs(total - 1) <= _ROUNDING else array

    def __str__(self) -> str:
        return "a vector of probabilities that sum to 1"


@dataclass(frozen=True)
class Matrix(Domain):
    """Matrices whose every row lies in `row`, a domain of vectors."""

    rows: Size
    row: Domain

    @property
    def shape(self) -> tuple[Size, ...]:
        return (self.rows, *self.row.shape)

    def contains(self, value: Array) -> bool:
        return all(self.row.contains(row) for row in value)

    def read(self, value: Any, dims: dict[str, int]) -> Array:
        return np.array([self.row.read(row, dims) for row in super().read(value, dims)], dtype=object)

    def __str__(self) -> str:
        return f"a matrix with each row {self.row}"


def innermost(domain: Domain) -> Domain:
    """The domain of one entry."""
    match domain:
        case Vector(entry=inner) | Matrix(row=inner):
            return innermost(inner)
    return domain


@dataclass(frozen=True)
class PositiveDefinite(Domain):
    """Symmetric positive definite matrices. A density on them is with respect to the lower triangle."""

    size: Size

    @property
    def shape(self) -> tuple[Size, ...]:
        return (self.size, self.size)

    def contains(self, value: Array) -> bool:
        symmetric = all(fn.is_zero(value[i, j] - value[j, i]) for i in range(len(value)) for j in range(i))
        return symmetric and all(fn.sign(fn.det(value[:k, :k])) > 0 for k in range(1, len(value) + 1))

    def read(self, value: Any, dims: dict[str, int]) -> Array:
        array = super().read(value, dims)
        if (array == array.T).all():
            return array
        rounding = abs(np.outer(array.diagonal(), array.diagonal())) * _ROUNDING**2
        return (array + array.T) / 2 if ((array - array.T) ** 2 <= rounding).all() else array

    def __str__(self) -> str:
        return "a symmetric positive definite matrix"


@dataclass(frozen=True)
class PositiveSemidefinite(PositiveDefinite):
    """Covariance matrices that may be singular. Rounding can leave one slightly indefinite, which is let pass."""

    def contains(self, value: Array) -> bool:
        varies = np.array([not fn.is_zero(variance) for variance in value.diagonal()])
        if not all(map(fn.is_zero, [*value[~varies].flat, *value[:, ~varies].flat])):
            return False
        rest = value[np.ix_(varies, varies)]
        return super().contains(rest + np.diag(rest.diagonal() * fn.number(_ROUNDING)))

    def is_singular(self, value: Array) -> bool:
        """As far as rounding can tell."""
        return not super().contains(value - np.diag(value.diagonal() * fn.number(_ROUNDING)))

    def __str__(self) -> str:
        return "a symmetric positive semidefinite matrix"


@dataclass(frozen=True)
class Stack(Domain):
    """So many matrices, one after another, as in a result that has one for each time."""

    count: Size
    entry: Domain

    @property
    def shape(self) -> tuple[Size, ...]:
        return (self.count, *self.entry.shape)

    def contains(self, value: Array) -> bool:
        return all(map(self.entry.contains, value))

    def __str__(self) -> str:
        return f"a list with each entry {self.entry}"


@dataclass(frozen=True)
class Product(Domain):
    """Tuples with one entry from each part, such as (mean, precision)."""

    parts: tuple[Domain, ...]

    def contains(self, value: tuple[Any, ...]) -> bool:
        return all(part.contains(entry) for part, entry in zip(self.parts, value, strict=True))

    def read(self, value: Any, dims: dict[str, int]) -> tuple[Any, ...]:
        listed = value.ndim > 0 if isinstance(value, np.ndarray) else isinstance(value, list | tuple)
        if not listed or len(value) != len(self.parts):
            raise InputError(f"must be {self}")
        return tuple(part.read(entry, dims) for part, entry in zip(self.parts, value, strict=True))

    def point_size(self) -> int:
        return sum(part.point_size() for part in self.parts)

    def __str__(self) -> str:
        return f"a tuple ({'; '.join(map(str, self.parts))})"


def is_discrete(domain: Domain) -> bool:
    """Whether its numbers are whole, those of a vector or a matrix included."""
    return innermost(domain).discrete
