"""The functions of numbers, vectors and matrices that a claim may call."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import acb, arb, fmpq

from conjcheck.audit import values
from conjcheck.audit.context import NoValue, Outside, PastLimit, exp, side, spend, trace
from conjcheck.audit.limits import MAX_LENGTH
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import ONE, ZERO, Rows, Transposed, as_whole, axes, describe, entrywise, log, whole
from conjref import tails
from conjref.arithmetic import INF, NEG_INF, Array, Extended, Number, fn
from conjref.errors import NotConverged

_EXACT = 300  # factorials up to here stay exact
_SPECIAL_WORK = 6


def _special(function: Callable[..., Number]) -> Callable[..., Number]:
    """A function of finite balls, whose poles are at arguments that are exactly whole."""

    def apply(*xs: Number) -> Number:
        spend(_SPECIAL_WORK)
        if any(type(x) is Extended for x in xs):
            raise NoValue("a function is given an argument that is not finite")
        value = function(*map(arb, xs))
        if not value.is_finite() and (last := as_whole(xs[-1])) is not None and last <= 1:
            raise NoValue("a function is taken at a pole")
        return value

    return apply


def _gamma(x: Number) -> Number:
    if (k := as_whole(x)) is not None and 0 < k <= _EXACT:
        return fmpq(math.factorial(k - 1))
    return _special(arb.gamma)(x)


def loggamma(x: Number) -> Number:
    if x < 0 and as_whole(x) is not None:
        raise Outside("loggamma is taken of a negative whole number")
    return log(_gamma(x)) if x < 0 else _special(arb.lgamma)(x)


def _logbeta(a: Number, b: Number) -> Number:
    return loggamma(a) + loggamma(b) - loggamma(a + b)


def _choose(n: Number, k: Number) -> Number:
    if (times := as_whole(k)) is not None and times <= _EXACT:
        spend(max(times, 0))
        return reduce(values.multiply, ((n - j) / fmpq(j + 1) for j in range(times)), ONE) if times >= 0 else ZERO
    return _gamma(n + 1) * _special(arb.rgamma)(k + 1) * _special(arb.rgamma)(n - k + 1)


def _polygamma(order: Number, x: Number) -> Number:
    times = _bounded(order, "the order", 0, 100)
    if times and x < 0:
        return _special(lambda ball: acb(ball).polygamma(times).real)(x)
    return _special(partial(fn.polygamma, times))(x)


def _halves(term: Callable[[Number], Number], x: Number, d: Number) -> Number:
    return sum(term(x - fmpq(j, 2)) for j in range(_bounded(d, "the dimension", 1, 100)))


def _multi_loggamma(x: Number, d: Number) -> Number:
    return _halves(loggamma, x, d) + fn.log(fn.pi()) * d * (d - 1) / 4


def _bounded(value: Any, what: str, low: int, high: int) -> int:
    if (found := whole(value, what)) > high:
        raise PastLimit(f"{what} is past the limit of {high:,}")
    if found < low:
        raise (Outside if found < 0 else NoValue)(f"{what} is less than {low}")
    return found


def _sqrt(x: Number) -> Number:
    if x < 0:
        raise Outside("the square root of a negative number is taken")
    if type(x) is fmpq and x.p.is_square() and x.q.is_square():
        return fmpq(x.p.isqrt(), x.q.isqrt())
    return fn.sqrt(x)


def _floor(x: Number) -> Number:
    if trace.between_integers or (trace.integrating and as_whole(x) is None and type(x) is not fmpq):
        raise NotConverged("an integrand that rounds has too many jumps")
    if not abs(x) < 2**4000:
        raise NoValue("a number is too large to round")
    return fmpq(fn.floor(x))


def _logistic(x: Number) -> Number:
    return fn.proportion(1 / (1 + fn.exp(-x)), 1 / (1 + fn.exp(x))) if type(x) is not Extended else fmpq(int(x > 0))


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
    def better(a: Number, b: Number) -> Number:
        if trace.switches is None and type(a - b) is arb and fn.is_zero(a - b):
            return arb(a).union(arb(b))
        return a if a is b or side(a - b, "extreme") == sign else b

    if rest:
        return reduce(partial(entrywise, better), rest, first)
    numbers = [values.scalar(part, "each entry") for part in _parts(first)]
    return reduce(better, numbers, NEG_INF if sign > 0 else INF)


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
    spend(len(_vector(labels)) * (size := _bounded(classes, "the number of classes", 1, MAX_LENGTH)))
    return np.array([fmpq(sum(label == j for label in labels)) for j in range(size)], dtype=object)


def _kron(a: Any, b: Any) -> Array:
    if axes(a) != 2 or axes(b) != 2:
        raise Malformed(f"this needs two matrices, not {describe(a)} and {describe(b)}")
    spend(a.size * b.size)
    return np.kron(a, b)


def _each(function: Callable[..., Any]) -> Callable[..., Any]:
    return partial(entrywise, function)


def _rowwise(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: values.by_row(function, *args) if Rows in map(type, args) else function(*args)


_ARB = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc")
_digamma = partial(_polygamma, ZERO)

# Each function under its names, with the fewest and the most arguments that it takes.
_TABLE: list[tuple[str, int, int, Callable[..., Any]]] = [
    ("log ln", 1, 1, _each(log)),
    ("log2", 1, 1, _each(lambda x: log(x) / fn.log(2))),
    ("log10", 1, 1, _each(lambda x: log(x) / fn.log(10))),
    ("log1p", 1, 1, _each(lambda x: log(1 + x) if x <= -1 or type(x) is Extended else fn.log1p(x))),
    ("exp", 1, 1, _each(exp)),
    ("expm1", 1, 1, _each(lambda x: fn.expm1(x))),
    ("sqrt", 1, 1, _each(_sqrt)),
    ("abs", 1, 1, _each(lambda x: abs(x) if trace.switches is None else x * side(x, "abs"))),
    ("sign", 1, 1, _each(lambda x: fmpq(side(x, "sign")))),
    ("floor", 1, 1, _each(_floor)),
    ("ceil", 1, 1, _each(lambda x: -_floor(-x))),
    ("logit", 1, 1, _each(lambda p: log(values.divide(p, 1 - p)))),
    ("logistic sigmoid expit", 1, 1, _each(_logistic)),
    *((word, 1, 1, _each(_special(getattr(arb, word)))) for word in _ARB),
    *((f"a{word} arc{word}", 1, 1, _each(_special(getattr(arb, f"a{word}")))) for word in _ARB[:6]),
    ("erfinv", 1, 1, _each(_special(arb.erfinv))),
    ("erfcinv", 1, 1, _each(_special(arb.erfcinv))),
    ("normal_quantile", 1, 1, _each(tails.normal_quantile)),
    ("gammainc", 2, 2, _each(lambda a, x: tails.incomplete_gamma(a, x)[0])),
    ("gammaincc", 2, 2, _each(lambda a, x: tails.incomplete_gamma(a, x)[1])),
    ("lower_gamma", 2, 2, _each(lambda a, x: tails.incomplete_gamma(a, x)[0] * _gamma(a))),
    ("upper_gamma", 2, 2, _each(lambda a, x: tails.incomplete_gamma(a, x)[1] * _gamma(a))),
    ("gammaincinv", 2, 2, _each(tails.gamma_quantile)),
    ("gammainccinv", 2, 2, _each(partial(tails.gamma_quantile, upper=True))),
    ("betaincinv", 3, 3, _each(lambda a, b, q: 1 / (1 + 1 / tails.beta_quantile_odds(a, b, q)))),
    (
        "incomplete_beta",
        3,
        3,
        _each(lambda a, b, x: tails.incomplete_beta(a, b, x / (1 - x))[0] * fn.exp(_logbeta(a, b))),
    ),
    ("betainc", 3, 3, _each(lambda a, b, x: tails.incomplete_beta(a, b, x / (1 - x))[0])),
    ("double_factorial", 1, 1, _each(lambda k: fmpq(math.prod(range(_bounded(k, "k", -1, 9999), 0, -2))))),
    ("vec", 1, 1, _rowwise(lambda a: np.array(values.entries(values.transpose(a)), dtype=object))),
    ("atan2", 2, 2, _each(_special(arb.atan2))),
    ("zeta", 1, 1, _each(_special(arb.zeta))),
    ("bessel_i", 2, 2, _each(_special(lambda order, x: x.bessel_i(order)))),
    ("normal_cdf Phi", 1, 1, _each(_special(lambda x: (-x / arb(2).sqrt()).erfc() / 2))),
    ("gamma", 1, 1, _each(_gamma)),
    ("loggamma lgamma gammaln", 1, 1, _each(loggamma)),
    ("factorial", 1, 1, _each(lambda x: _gamma(x + 1))),
    ("digamma psi", 1, 1, _each(_digamma)),
    ("trigamma", 1, 1, _each(partial(_polygamma, ONE))),
    ("polygamma", 2, 2, _each(_polygamma)),
    ("beta B", 2, 2, _each(lambda a, b: _gamma(a) * _gamma(b) * _special(arb.rgamma)(a + b))),
    ("logbeta betaln", 2, 2, _each(_logbeta)),
    ("choose", 2, 2, _each(_choose)),
    ("logchoose", 2, 2, _each(lambda n, k: log(_choose(n, k)))),
    ("multigamma", 2, 2, _each(lambda x, d: fn.exp(_multi_loggamma(x, d)))),
    ("logmultigamma multiloggamma multigammaln", 2, 2, _each(_multi_loggamma)),
    ("multidigamma", 2, 2, _each(partial(_halves, _digamma))),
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
    ("norm", 1, 1, _rowwise(lambda v: _sqrt(total(values.power(_vector(v), 2))))),
    ("diag", 1, 1, _rowwise(_diagonal)),
    ("kron", 2, 2, _kron),
    ("identity eye", 1, 1, lambda d: values.identity(_bounded(d, "the dimension", 1, MAX_LENGTH))),
    ("ones", 1, 1, lambda d: np.array([ONE] * _bounded(d, "the length", 1, MAX_LENGTH), dtype=object)),
    ("zeros", 1, 1, lambda d: np.array([ZERO] * _bounded(d, "the length", 1, MAX_LENGTH), dtype=object)),
]

FUNCTIONS = {word: (fewest, most, function) for words, fewest, most, function in _TABLE for word in words.split()}

CONSTANTS: dict[str, Callable[[], Number]] = {
    "pi": arb.pi,
    "e": arb.const_e,
    "euler_gamma": arb.const_euler,
    "inf": lambda: INF,
    "infinity": lambda: INF,
}
