"""The elementary and special functions of one or more numbers. Each also takes the variable of an integral."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from flint import acb, arb, fmpq

from conjcheck.audit import values
from conjcheck.audit.context import PastLimit
from conjcheck.audit.values import non_negative, whole
from conjref import tails
from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, fn
from conjref.reduction.incomplete import BETA_OF_ODDS, LOWER_GAMMA, UPPER_GAMMA
from conjref.symbolic import algebra
from conjref.symbolic.algebra import add, branch, exp, multiply, positive, power, valued
from conjref.symbolic.functions import ATAN, BESSEL_I, COS, ERFC, LOGGAMMA, POLYGAMMA, SIN, floor, is_whole
from conjref.symbolic.nodes import Formula, Node
from conjref.symbolic.numbers import HALF, ONE, ZERO, NoValue, Opaque, Outside, as_whole
from conjref.symbolic.work import spend

Function = Callable[..., Formula]
_MAX_EXACT_FACTORIAL = 300  # factorials up to here stay exact
_MAX_ROUNDED = 2**4000
_MAX_ORDER = 100  # of a polygamma function, and the dimension of a multivariate gamma function
_SPECIAL_WORK = 6
_INVERSE_WORK = 20_000


def log(x: Formula) -> Formula:
    return algebra.log(non_negative(x))


def _special(on_balls: Function, recorded: Function | None = None) -> Function:
    """A function of finite balls, whose poles are at arguments that are exactly whole.

    `recorded` is the same function in terms of those that an expression can hold.
    """

    def apply(*xs: Formula) -> Formula:
        if any(isinstance(x, Node) for x in xs):
            if recorded is None:
                raise Opaque("this special function cannot be bounded inside an integral")
            return recorded(*xs)
        spend(_SPECIAL_WORK)
        if any(type(x) is Extended for x in xs):
            if recorded is None or (limit := valued(recorded, *xs)) is UNDEFINED:
                raise NoValue("a function is given an argument that is not finite")
            return limit
        value = on_balls(*map(arb, xs))
        if not value.is_finite() and (last := as_whole(xs[-1])) is not None and last <= 1:
            raise NoValue("a function is taken at a pole")
        return value

    return apply


def _between(function: Function, low: Number, high: Number) -> Function:
    """One whose last argument must lie between two bounds."""

    def apply(*xs: Formula) -> Formula:
        if not isinstance(x := xs[-1], Node) and (x < low or x > high):
            raise Outside(f"a function's argument is not between {low} and {high}")
        return function(*xs)

    return apply


def bounded_whole(value: Any, what: str, low: int, high: int) -> int:
    if (found := whole(value, what)) > high:
        raise PastLimit(f"{what} is past the limit of {high:,}")
    if found < low:
        raise (Outside if found < 0 else NoValue)(f"{what} is less than {low}")
    return found


def _recorded_gamma(x: Formula, exponent: int) -> Formula:
    """Gamma(x) or its reciprocal. Below zero it is given by reflection."""
    pole = ZERO if exponent < 0 else UNDEFINED
    reflected = (
        pole
        if is_whole(x)
        else valued(lambda: power(fn.pi() / SIN(x * fn.pi()), exponent) * exp(-exponent * LOGGAMMA(1 - x)))
    )
    if exponent < 0 and is_whole(x):
        return positive(x) * exp(-LOGGAMMA(x))
    return branch(x, reflected, pole, exp(LOGGAMMA(x) * exponent))


_reciprocal_gamma = _special(arb.rgamma, partial(_recorded_gamma, exponent=-1))


def gamma(x: Formula) -> Formula:
    if (k := as_whole(x)) is not None and 0 < k <= _MAX_EXACT_FACTORIAL:
        return fmpq(math.factorial(k - 1))
    return _special(arb.gamma, partial(_recorded_gamma, exponent=1))(x)


def _loggamma(x: Formula) -> Formula:
    if isinstance(x, Node):
        return LOGGAMMA(x) if x.range.low >= 0 else log(gamma(x))
    if x < 0 and as_whole(x) is not None:
        raise Outside("loggamma is taken of a negative whole number")
    return log(gamma(x)) if x < 0 else _special(arb.lgamma)(x)


def _beta(a: Formula, b: Formula) -> Formula:
    return multiply([gamma(a), gamma(b), _reciprocal_gamma(a + b)])


def _choose(n: Formula, k: Formula) -> Formula:
    if (times := as_whole(k)) is not None and times <= _MAX_EXACT_FACTORIAL:
        spend(max(times, 0))
        return reduce(values.multiply, ((n - j) / fmpq(j + 1) for j in range(times)), ONE) if times >= 0 else ZERO
    if isinstance(k, Node) and is_whole(k) and not isinstance(n, Node) and n < 0:
        return values.power(-ONE, k) * _choose(k - n - 1, k)
    return multiply([gamma(n + 1), _reciprocal_gamma(k + 1), _reciprocal_gamma(n - k + 1)])


def _double_factorial(k: Formula) -> Formula:
    """k (k - 2) (k - 4) and so on, down to 2 or 1."""
    return fmpq(math.prod(range(bounded_whole(k, "the argument of !!", -1, 10 * _MAX_EXACT_FACTORIAL), 0, -2)))


def _polygamma(order: Number, x: Formula) -> Formula:
    times = bounded_whole(order, "the order", 0, _MAX_ORDER)
    if isinstance(x, Node):
        if x.range.low < 0:
            return branch(x, UNDEFINED, UNDEFINED, POLYGAMMA(x, times))
        return POLYGAMMA(x, times)
    return _special(lambda ball: acb(ball).polygamma(times).real if times and x < 0 else fn.polygamma(times, ball))(x)


def _sum_by_halves(term: Function, x: Formula, d: Number) -> Formula:
    return add(term(x - fmpq(j, 2)) for j in range(bounded_whole(d, "the dimension", 1, _MAX_ORDER)))


def _multi_loggamma(x: Formula, d: Number) -> Formula:
    return _sum_by_halves(_loggamma, x, d) + fn.log(fn.pi()) * d * (d - 1) / 4


def sqrt(x: Formula) -> Formula:
    if not isinstance(x, Node) and x < 0:
        raise Outside("the square root of a negative number is taken")
    return power(non_negative(x), HALF)


def _floor(x: Formula) -> Formula:
    if not isinstance(x, Node) and not abs(x) < _MAX_ROUNDED:
        raise NoValue("a number is too large to round")
    return floor(x)


def _logistic(x: Formula) -> Formula:
    return fn.proportion(1 / (1 + exp(-x)), 1 / (1 + exp(x))) if type(x) is not Extended else fmpq(int(x > 0))


def _log1p(x: Formula) -> Formula:
    return log(1 + x) if isinstance(x, Node | Extended) or x <= -1 else fn.log1p(x)


def _recorded_atan(x: Formula) -> Formula:
    return fn.pi() / 2 * fn.sign(x) if x is INF or x is NEG_INF else ATAN(x)


def _recorded_atan2(y: Formula, x: Formula) -> Formula:
    side, angle = branch(y, -ONE, ONE, ONE), valued(lambda: _recorded_atan(values.divide(y, x)))
    return branch(x, add([angle, side * fn.pi()]), side * fn.pi() / 2, angle)


def _recorded_asin(x: Formula) -> Formula:
    return 2 * ATAN(x / (1 + sqrt(1 - x) * sqrt(1 + x)))


def _recorded_asinh(x: Formula) -> Formula:
    size = log(abs(x) + sqrt(1 + x * x))
    return branch(x, -size, ZERO, size)


def _with_positive_shapes(function: Function) -> Function:
    """One whose arguments before the last must be positive numbers."""

    def apply(*xs: Formula) -> Formula:
        if any(isinstance(x, Node) for x in xs[:-1]):
            raise Opaque("an incomplete function's shape cannot depend on the variable of an integral or endless sum")
        if any(type(x) is Extended or fn.sign(x) <= 0 for x in xs[:-1]):
            raise NoValue("an incomplete function is given a shape that is not positive")
        return function(*xs)

    return apply


def _betainc(a: Number, b: Number, x: Formula) -> Formula:
    return BETA_OF_ODDS(INF if x == 1 else non_negative(x / (1 - x)), a, b)


def _inverse(solve: Function, at_zero: Number, at_one: Number) -> Function:
    """A quantile function, whose last argument is a probability."""

    def apply(*xs: Formula) -> Formula:
        if isinstance(q := xs[-1], Node):
            raise Opaque("an inverse function cannot be bounded inside an integral")
        spend(_INVERSE_WORK if len(xs) > 1 else _SPECIAL_WORK)
        return at_zero if q == 0 else at_one if q == 1 else solve(*xs)

    return _with_positive_shapes(_between(apply, 0, 1))


_digamma = partial(_polygamma, ZERO)
_normal_quantile = _inverse(tails.normal_quantile, NEG_INF, INF)

# Each function under its names, with its number of arguments.
_TABLE: list[tuple[str, int, Function]] = [
    ("log ln", 1, log),
    ("log2", 1, lambda x: log(x) / fn.log(2)),
    ("log10", 1, lambda x: log(x) / fn.log(10)),
    ("log1p", 1, _log1p),
    ("exp", 1, exp),
    ("expm1", 1, lambda x: fn.expm1(x)),
    ("sqrt", 1, sqrt),
    ("abs", 1, abs),
    ("sign", 1, lambda x: branch(x, -ONE, ZERO, ONE)),
    ("floor", 1, _floor),
    ("ceil", 1, lambda x: -_floor(-x)),
    ("logit", 1, lambda p: log(values.divide(p, 1 - p))),
    ("logistic sigmoid expit", 1, _logistic),
    ("sin", 1, _special(arb.sin, SIN)),
    ("cos", 1, _special(arb.cos, COS)),
    ("tan", 1, _special(arb.tan, lambda x: SIN(x) / COS(x))),
    ("sinh", 1, _special(arb.sinh, lambda x: (exp(x) - exp(-x)) / 2)),
    ("cosh", 1, _special(arb.cosh, lambda x: (exp(x) + exp(-x)) / 2)),
    ("tanh", 1, _special(arb.tanh, lambda x: 2 * _logistic(2 * x) - 1)),
    ("asin arcsin", 1, _between(_special(arb.asin, _recorded_asin), -1, 1)),
    ("acos arccos", 1, _between(_special(arb.acos, lambda x: fn.pi() / 2 - _recorded_asin(x)), -1, 1)),
    ("atan arctan", 1, _special(arb.atan, _recorded_atan)),
    ("atan2 arctan2", 2, _special(arb.atan2, _recorded_atan2)),
    ("asinh arcsinh", 1, _special(arb.asinh, _recorded_asinh)),
    ("acosh arccosh", 1, _between(_special(arb.acosh, lambda x: log(x + sqrt(x - 1) * sqrt(x + 1))), 1, INF)),
    ("atanh arctanh", 1, _between(_special(arb.atanh, lambda x: (log(1 + x) - log(1 - x)) / 2), -1, 1)),
    ("erf", 1, _special(arb.erf, lambda x: 1 - ERFC(x))),
    ("erfc", 1, _special(arb.erfc, ERFC)),
    ("erfinv", 1, lambda y: _normal_quantile((1 + y) / 2) / fn.sqrt(2)),
    ("erfcinv", 1, lambda y: -_normal_quantile(y / 2) / fn.sqrt(2)),
    ("normal_cdf Phi", 1, lambda x: ERFC(-x / fn.sqrt(2)) / 2),
    ("normal_quantile", 1, _normal_quantile),
    ("zeta", 1, _special(lambda s: fn.widen(ONE, 2 ** (1 - arb(fn.bits))) if s > fn.bits else s.zeta())),
    ("bessel_i", 2, _special(lambda order, x: x.bessel_i(order), lambda order, x: BESSEL_I(x, order))),
    ("gamma", 1, gamma),
    ("loggamma lgamma gammaln", 1, _loggamma),
    ("factorial", 1, lambda x: gamma(x + 1)),
    ("double_factorial", 1, _double_factorial),
    ("digamma psi", 1, _digamma),
    ("trigamma", 1, partial(_polygamma, ONE)),
    ("polygamma", 2, _polygamma),
    ("beta B", 2, _beta),
    ("logbeta betaln", 2, lambda a, b: _loggamma(a) + _loggamma(b) - _loggamma(a + b)),
    ("choose", 2, _choose),
    ("logchoose", 2, lambda n, k: log(_choose(n, k))),
    ("multigamma", 2, lambda x, d: exp(_multi_loggamma(x, d))),
    ("logmultigamma multiloggamma multigammaln", 2, _multi_loggamma),
    ("multidigamma", 2, partial(_sum_by_halves, _digamma)),
    ("gammainc", 2, _with_positive_shapes(lambda a, x: LOWER_GAMMA(non_negative(x), a))),
    ("gammaincc", 2, _with_positive_shapes(lambda a, x: UPPER_GAMMA(non_negative(x), a))),
    ("lower_gamma", 2, _with_positive_shapes(lambda a, x: LOWER_GAMMA(non_negative(x), a) * gamma(a))),
    ("upper_gamma", 2, _with_positive_shapes(lambda a, x: UPPER_GAMMA(non_negative(x), a) * gamma(a))),
    ("gammaincinv", 2, _inverse(tails.gamma_quantile, ZERO, INF)),
    ("gammainccinv", 2, _inverse(partial(tails.gamma_quantile, upper=True), INF, ZERO)),
    ("betainc", 3, _with_positive_shapes(_between(_betainc, 0, 1))),
    ("incomplete_beta", 3, _with_positive_shapes(_between(lambda a, b, x: _betainc(a, b, x) * _beta(a, b), 0, 1))),
    ("betaincinv", 3, _inverse(lambda a, b, q: 1 / (1 + 1 / tails.beta_quantile_odds(a, b, q)), ZERO, ONE)),
]
OF_NUMBERS = {word: (count, function) for words, count, function in _TABLE for word in words.split()}
