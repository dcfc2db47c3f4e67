"""The arithmetic that records what a formula does to its variables, so that its structure can be read."""

from collections.abc import Callable
from typing import Any

from conjref.arithmetic import Array, Number, RationalBalls
from conjref.symbolic import algebra, matrices
from conjref.symbolic.algebra import branch, multiply, path_sign
from conjref.symbolic.decisions import every_path
from conjref.symbolic.functions import BESSEL_I, COS, ERFC, LOGGAMMA, POLYGAMMA, SIN
from conjref.symbolic.nodes import Formula, Node
from conjref.symbolic.numbers import HALF, ZERO, Opaque


def _either(name: str, recorded: Callable[[Any], Formula]) -> Any:
    plain = getattr(RationalBalls, name)
    return lambda self, x: recorded(x) if isinstance(x, Node) else plain(self, x)


def _refused(x: Formula) -> Formula:
    raise Opaque("a formula needs a number where it has the variable of an integral")


class Tracing(RationalBalls):
    """On numbers it is `RationalBalls`. On an expression it gives an expression."""

    number = _either("number", lambda x: x)
    real = _either("real", lambda x: x)
    sign = _either("sign", path_sign)
    is_zero = _either("is_zero", lambda x: False)
    exp = _either("exp", algebra.exp)
    expm1 = _either("expm1", lambda x: algebra.exp(x) - 1)
    log = _either("log", algebra.log)
    log1p = _either("log1p", lambda x: algebra.log(1 + x))
    sqrt = _either("sqrt", lambda x: algebra.power(x, HALF))
    sin = _either("sin", SIN)
    cos = _either("cos", COS)
    erfc = _either("erfc", ERFC)
    loggamma = _either("loggamma", LOGGAMMA)
    digamma = _either("digamma", lambda x: POLYGAMMA(x, ZERO))
    floor = _either("floor", _refused)
    middle = _either("middle", _refused)
    magnitude = _either("magnitude", _refused)
    ends = _either("ends", _refused)
    e1 = _either("e1", _refused)

    def polygamma(self, order: int, x: Number) -> Number:
        return POLYGAMMA(x, order) if isinstance(x, Node) else super().polygamma(order, x)

    def bessel_i(self, order: int, x: Number) -> Number:
        return BESSEL_I(x, order) if isinstance(x, Node) else super().bessel_i(order, x)

    def proportion(self, p: Number, rest: Number) -> Number:
        return p if isinstance(p, Node) else super().proportion(p, rest)

    def xlogy(self, x: Number, y: Number) -> Number:
        if isinstance(x, Node) or isinstance(y, Node):
            return ZERO if x == 0 else multiply([x, algebra.log(y)])
        return super().xlogy(x, y)

    def inverse(self, matrix: Array) -> Array:
        return matrices.inverse(matrix) if matrices.has_variables(matrix) else super().inverse(matrix)

    def det(self, matrix: Array) -> Number:
        return matrices.det(matrix) if matrices.has_variables(matrix) else super().det(matrix)


def traced(function: Callable[..., Formula], *args: Any) -> Formula:
    """What Python code written with `fn` gives for these arguments, with each of its `if`s as a branch."""

    def value() -> Formula:
        try:
            return function(*args)
        except TypeError as error:  # such as float(x)
            raise Opaque(f"a formula does something with its variable that cannot be recorded: {error}") from None

    return every_path(value, branch)
