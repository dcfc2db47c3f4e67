"""The functions of numbers, vectors and matrices that a claim may call."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import arb, fmpq

from conjcheck.audit import values
from conjcheck.audit.evaluation.special import OF_NUMBERS, bounded_whole, log, sqrt
from conjcheck.audit.limits import MAX_LENGTH
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import Rows, Transposed, axes, describe, entrywise
from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Array, Number, fn
from conjref.reduction.variables import is_zero
from conjref.symbolic.algebra import add
from conjref.symbolic.functions import maximum, minimum
from conjref.symbolic.numbers import ONE, ZERO, NoValue
from conjref.symbolic.work import spend


def _parts(value: Any) -> list[Any]:
    """The entries of a vector, or the observations of data. A number is its own only entry."""
    if axes(value) == 0:
        return [value]
    if axes(value) != 1 and not isinstance(value, Rows | Transposed):
        raise Malformed(f"this needs a vector or data, not {describe(value)}", "run over an index: sum(A[i], i = 1..n)")
    parts = list(value.vector if type(value) is Transposed else value)
    spend(len(parts))
    return parts


def total(value: Any) -> Any:
    parts = _parts(value)
    return reduce(values.add, parts) if parts else ZERO


def product(value: Any) -> Any:
    return reduce(values.multiply, _parts(value), ONE)


def average(value: Any) -> Any:
    return values.divide(total(value), fmpq(len(_parts(value))))


def _extreme(sign: int, first: Any, *rest: Any) -> Any:
    def best(*numbers: Number) -> Number:
        if any(x is UNDEFINED for x in numbers):
            raise NoValue("an undefined value is compared")
        return maximum([NEG_INF, *numbers]) if sign > 0 else minimum([INF, *numbers])

    return entrywise(best, first, *rest) if rest else best(*(values.scalar(x, "each entry") for x in _parts(first)))


def _vector(value: Any) -> Array:
    if axes(value) != 1:
        raise Malformed(f"this needs a vector, not {describe(value)}")
    return value


def _outer(a: Any, b: Any = None) -> Any:
    return values.multiply(_vector(a), Transposed(_vector(a if b is None else b)))


def _diagonal(a: Any) -> Array:
    return values.identity(len(a)) * a if axes(a) == 1 else values.square(a).diagonal().copy()


def _det(a: Any) -> Number:
    return a if axes(a) == 0 else fn.det(values.square(a))


def _counts(labels: Any, classes: Any) -> Array:
    spend(len(_vector(labels)) * (size := bounded_whole(classes, "the number of classes", 1, MAX_LENGTH)))
    return np.array([add(is_zero(label - j) for label in labels) for j in range(size)], dtype=object)


def _kron(a: Any, b: Any) -> Array:
    if axes(a) != 2 or axes(b) != 2:
        raise Malformed(f"this needs two matrices, not {describe(a)} and {describe(b)}")
    spend(a.size * b.size)
    return np.kron(a, b)


def _rowwise(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: values.by_row(function, *args) if Rows in map(type, args) else function(*args)


# Each function under its names, with the fewest and the most arguments that it takes.
_TABLE: list[tuple[str, int, int, Callable[..., Any]]] = [
    *((word, count, count, partial(entrywise, function)) for word, (count, function) in OF_NUMBERS.items()),
    ("max", 1, 20, partial(_extreme, 1)),
    ("min", 1, 20, partial(_extreme, -1)),
    ("len length", 1, 1, lambda x: fmpq(len(x if axes(x) == 2 else _parts(x)))),
    ("counts", 2, 2, _counts),
    ("concat", 1, 20, lambda *parts: values.stacked([entry for part in parts for entry in _parts(part)])),
    ("transpose", 1, 1, values.transpose),
    ("inv inverse", 1, 1, _rowwise(values.inverse)),
    ("det", 1, 1, _rowwise(_det)),
    ("logdet", 1, 1, _rowwise(lambda a: log(_det(a)))),
    ("trace tr", 1, 1, _rowwise(lambda a: a if axes(a) == 0 else total(values.square(a).diagonal()))),
    ("outer", 1, 2, _rowwise(_outer)),
    ("dot", 2, 2, values.contract),
    ("norm", 1, 1, _rowwise(lambda v: sqrt(total(values.power(_vector(v), 2))))),
    ("diag", 1, 1, _rowwise(_diagonal)),
    ("vec", 1, 1, _rowwise(lambda a: np.array(values.entries(values.transpose(a)), dtype=object))),
    ("kron", 2, 2, _kron),
    ("identity eye", 1, 1, lambda d: values.identity(bounded_whole(d, "the dimension", 1, MAX_LENGTH))),
    ("ones", 1, 1, lambda d: np.array([ONE] * bounded_whole(d, "the length", 1, MAX_LENGTH), dtype=object)),
    ("zeros", 1, 1, lambda d: np.array([ZERO] * bounded_whole(d, "the length", 1, MAX_LENGTH), dtype=object)),
]

FUNCTIONS = {word: (fewest, most, function) for words, fewest, most, function in _TABLE for word in words.split()}

CONSTANTS: dict[str, Callable[[], Number]] = {
    "pi": arb.pi,
    "e": arb.const_e,
    "euler_gamma": arb.const_euler,
    "inf": lambda: INF,
    "infinity": lambda: INF,
}
