"""What a formula's values can be, and arithmetic on them.

A value is a number, a vector or matrix (an array), a transposed vector, data that are not scalars, a tuple or a
distribution. Scalar data are a vector. Inside an integral, a number may be an expression in its variables.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq

from conjcheck.audit.syntax import Malformed
from conjref.arithmetic import INF, Array, Extended, Number, fn, to_text
from conjref.errors import Imprecise
from conjref.reduction.attempt import attempt
from conjref.symbolic import algebra
from conjref.symbolic.functions import COS, is_whole
from conjref.symbolic.nodes import Node
from conjref.symbolic.numbers import ONE, ZERO, NoValue, Opaque, as_whole, tamed
from conjref.symbolic.work import spend

Env: TypeAlias = dict[str, Any]
Code: TypeAlias = Callable[[Env], Any]

SCALARS: tuple[Any, ...] = (fmpq, arb, Extended, int, Node)
_MAX_MATRIX_POWER = 64


@dataclass(frozen=True, eq=False)
class Transposed:
    vector: Array


class Rows(list[Any]):
    """Observations that are vectors or matrices. An operation applies to each in turn."""


def describe(value: Any) -> str:
    """A value's shape in words. Two values have the same shape when they have the same description."""
    match value:
        case np.ndarray(shape=(length,)):
            return f"a vector of length {length}"
        case np.ndarray(shape=(rows, columns)):
            return f"a {rows} by {columns} matrix"
        case Transposed():
            return f"a transposed vector of length {len(value.vector)}"
        case Rows():
            return f"{len(value)} observations" + (f", each {describe(value[0])}" if value else "")
        case tuple():
            return f"a tuple ({', '.join(map(describe, value))})"
    return "a number" if isinstance(value, SCALARS) else "a distribution"


def axes(value: Any) -> int | None:
    """0 for a number, 1 for a vector, 2 for a matrix."""
    return 0 if isinstance(value, SCALARS) else value.ndim if type(value) is np.ndarray else None


def scalar(value: Any, what: str) -> Number:
    if not isinstance(value, SCALARS):
        raise Malformed(f"{what} must be a number, but is {describe(value)}")
    return value


def has_variables(value: Any) -> bool:
    return any(isinstance(entry, Node) for entry in entries(value))


def whole(value: Any, what: str) -> int:
    if isinstance(value, Node):
        raise Opaque(f"{what} cannot depend on the variable of an integral or of an endless sum")
    if (found := as_whole(scalar(value, what))) is None:
        raise Malformed(f"{what} must be a whole number, but is {shown(value, 6)}", 'declare it as a "count"')
    return found


def entries(value: Any) -> list[Number]:
    """Every number in a value, row by row."""
    match value:
        case np.ndarray():
            return list(value.flat)
        case Transposed():
            return list(value.vector)
        case tuple() | Rows():
            return [entry for part in value for entry in entries(part)]
    return [scalar(value, "this")]


def refilled(like: Any, numbers: list[Number]) -> Any:
    """A value of the shape of `like` with other numbers: the inverse of `entries`."""
    match like:
        case np.ndarray():
            return np.array(numbers, dtype=object).reshape(like.shape)
        case Transposed():
            return Transposed(refilled(like.vector, numbers))
        case tuple() | Rows():
            rest = iter(numbers)
            return type(like)(refilled(part, [next(rest) for _ in entries(part)]) for part in like)
    return numbers[0]


def stacked(parts: list[Any]) -> Any:
    """Numbers as a vector, and anything else as observations."""
    return np.array(parts, dtype=object) if all(isinstance(part, SCALARS) for part in parts) else Rows(parts)


def shown(value: Any, digits: int = 12) -> str:
    """A value as it could be typed. A short rational is given exactly."""
    if isinstance(value, Transposed):
        return shown(value.vector, digits) + "'"
    if not isinstance(value, SCALARS):
        inside = ", ".join(shown(part, digits) for part in value)
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if isinstance(value, Node):
        return "a formula"
    if isinstance(value, Extended):
        return repr(value).replace("nan", "undefined")
    if type(value) is fmpq and value.height_bits() < 100 and 10**30 % value.q == 0:
        return to_text(value, 60)
    if type(value) is fmpq and value.height_bits() < 14:
        return str(value)
    return "0" if fn.is_zero(value) else to_text(value, digits)


def entrywise(function: Callable[..., Number], *values: Any, matrices: bool = False) -> Any:
    """Apply a function of numbers to each entry of vectors or data. A number goes with every entry."""
    shaped = [value for value in values if not isinstance(value, SCALARS)]
    if not shaped:
        return function(*values)
    if any(type(value) is Rows for value in shaped):
        return by_row(lambda *parts: entrywise(function, *parts, matrices=matrices), *values)
    first = shaped[0]
    if not (axes(first) == 1 or isinstance(first, Transposed | tuple) or (matrices and axes(first) == 2)):
        hint = "take det(A), trace(A) or an entry A[i, j]" if axes(first) else "take its mean, pdf or another quantity"
        raise Malformed(f"this does not apply to {describe(first)}", hint)
    if any(describe(other) != describe(first) for other in shaped[1:]):
        raise _mismatch("combine", first, next(other for other in shaped if describe(other) != describe(first)))
    size = len(entries(first))
    spend(size + 8)
    columns = [[value] * size if isinstance(value, SCALARS) else entries(value) for value in values]
    return refilled(first, list(map(function, *columns)))


def by_row(function: Callable[..., Any], *values: Any) -> Any:
    """Apply a function to each observation in turn."""
    lengths = {len(value) for value in values if type(value) is Rows}
    if len(lengths) > 1:
        raise Malformed("these data are of different lengths")
    spend(count := lengths.pop())
    rows = [function(*(v[i] if type(v) is Rows else v for v in values)) for i in range(count)]
    return stacked(rows) if rows else Rows()


def _mismatch(verb: str, a: Any, b: Any, suggestion: str = "") -> Malformed:
    return Malformed(f"cannot {verb} {describe(a)} and {describe(b)}", suggestion or "check the shapes and transposes")


def _additive(operation: Callable[[Any, Any], Any], sign: int, verb: str) -> Callable[[Any, Any], Any]:
    def apply(a: Any, b: Any) -> Any:
        if isinstance(a, SCALARS) and isinstance(b, SCALARS):
            if isinstance(a, Node) or isinstance(b, Node):
                return algebra.combine([(a, ONE), (b, sign * ONE)])
            return tamed(operation(a, b))
        if type(a) is Rows or type(b) is Rows:
            return by_row(apply, a, b)
        # An empty sum is the number 0, whatever the shape of its terms.
        if (axes(a), axes(b)) in ((0, 2), (2, 0)) and not (b if axes(a) else a) == 0:
            raise _mismatch(verb, a, b, "multiply the number by identity(d)")
        return entrywise(apply, a, b, matrices=True)

    return apply


add = _additive(operator.add, 1, "add")
subtract = _additive(operator.sub, -1, "subtract")


def negate(a: Any) -> Any:
    return entrywise(operator.neg, a, matrices=True)


def multiply(a: Any, b: Any) -> Any:
    """The matrix product, except that two vectors multiply entry by entry."""
    if isinstance(a, SCALARS) and isinstance(b, SCALARS):
        return algebra.multiply([a, b]) if isinstance(a, Node) or isinstance(b, Node) else tamed(a * b)
    if type(a) is Rows or type(b) is Rows:
        return by_row(multiply, a, b)
    if 0 in (axes(a), axes(b)) or axes(a) == axes(b) == 1:
        return entrywise(multiply, a, b, matrices=True)
    left, right = (v.vector if type(v) is Transposed else v for v in (a, b))
    if axes(a) == 1 and type(b) is Transposed:
        spend(left.size * right.size)
        return np.outer(left, right)
    if (axes(a) == 2 or type(a) is Transposed) and axes(b) in (1, 2) and left.shape[-1] == right.shape[0]:
        spend(left.size * (right.shape[1] if right.ndim == 2 else 1) + 4)
        product = left @ right if left.size else ZERO
        product = refilled(product, list(map(tamed, entries(product))))
        return Transposed(product) if type(a) is Transposed and right.ndim == 2 else product
    raise _mismatch("multiply", a, b, "transpose the vector: v'*A" if axes(a) == 1 else "")


def scaled(value: Any, factor: Number) -> Any:
    """Each entry of a value of any shape, times a number."""
    return refilled(value, [algebra.multiply([entry, factor]) for entry in entries(value)])


def contract(a: Any, b: Any) -> Any:
    """The product that NumPy writes with @."""
    if type(a) is Rows or type(b) is Rows:
        return by_row(contract, a, b)
    if axes(a) != 1 or not axes(b):
        return multiply(a, b)
    return transpose(multiply(Transposed(a), b))


def non_negative(x: Number) -> Number:
    """The argument of a root, a logarithm or the like. One that may be negative is noted, for `definedness`."""
    if isinstance(x, Node) and not x.range.low >= 0:
        attempt().restricted.append(x)
    return x


def _non_zero(x: Number) -> Number:
    """A divisor. One that may be zero at a term of a sum is noted, for `definedness`."""
    if isinstance(x, Node) and all(variable.whole for variable in x.free) and not x.range.sign:
        attempt().restricted.append(x)
    return x


def divide(a: Any, b: Any) -> Any:
    if isinstance(a, SCALARS) and isinstance(b, SCALARS):
        if b == 0:
            raise NoValue("division by zero")
        if isinstance(a, Node) or isinstance(b, Node):
            return algebra.multiply([a, algebra.power(_non_zero(b), -ONE)])
        return tamed(a / b if type(b) is not int else a / fmpq(b))
    if axes(b) == 2:
        raise Malformed("cannot divide by a matrix", "multiply by inv(A)")
    return entrywise(divide, a, b, matrices=True)


def power(a: Any, b: Any) -> Any:
    if isinstance(a, SCALARS) and isinstance(b, SCALARS):
        return _raised(a, b)
    if axes(b) == 2:
        raise Malformed("an exponent cannot be a matrix", "write A' for a transpose")
    if axes(a) != 2:
        return entrywise(_raised, a, b)
    times = as_whole(scalar(b, "the power of a matrix"))
    if times is None or abs(times) > _MAX_MATRIX_POWER:
        message = f"the power of a matrix must be a whole number up to {_MAX_MATRIX_POWER}"
        raise Malformed(message, "for a determinant, write det(A)^p")
    return reduce(multiply, [inverse(a) if times < 0 else a] * abs(times), identity(len(square(a))))


def _raised(base: Number, exponent: Number) -> Number:
    if type(base) is arb and base.overlaps(arb.const_e()) and base.rad() <= arb.const_e().rad():
        return algebra.exp(exponent)
    if isinstance(exponent, Node) and is_whole(exponent):  # so the base may be negative
        sizes = [algebra.valued(algebra.power, size, exponent) for size in (-base, ZERO, base)]
        return algebra.branch(base, algebra.multiply([COS(exponent * fn.pi()), sizes[0]]), *sizes[1:])
    if Extended in (type(base), type(exponent)) and (base == 0 or exponent == 0):
        return ONE if exponent == 0 else ZERO if exponent > 0 else INF
    if (times := as_whole(exponent)) is None:
        return algebra.power(non_negative(base), exponent)
    return algebra.power(_non_zero(base) if times < 0 else base, exponent)


def transpose(a: Any) -> Any:
    if type(a) is Rows:
        return Rows(map(transpose, a))
    if type(a) is Transposed:
        return a.vector
    if axes(a) is None:
        raise Malformed(f"cannot transpose {describe(a)}")
    return Transposed(a) if axes(a) == 1 else a.T if axes(a) else a


def square(a: Any) -> Array:
    if axes(a) != 2 or a.shape[0] != a.shape[1]:
        raise Malformed(f"this needs a square matrix, not {describe(a)}")
    if any(type(entry) is Extended for entry in a.flat):
        raise NoValue("a matrix has an entry that is not finite")
    spend(len(a) ** 3 + 8)
    return a


def inverse(a: Any) -> Any:
    if axes(a) == 0:
        return divide(ONE, a)
    try:
        return fn.inverse(square(a))
    except ZeroDivisionError:
        raise NoValue("a singular matrix is inverted") from None


def identity(size: int) -> Array:
    spend(size * size)
    return np.array([[fmpq(int(i == j)) for j in range(size)] for i in range(size)], dtype=object).reshape(size, size)


def radius(x: Number) -> Number:
    """A bound on a number's error."""
    if not isinstance(x, arb):
        return ZERO
    return x.rad() if x.is_finite() else INF


def finite(x: Number) -> Number:
    if isinstance(x, arb) and not x.is_finite():
        raise Imprecise("a value is beyond the working precision")
    return x
