"""Expressions made ready to be evaluated many times: at points, over ranges, over complex boxes or in floats."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import mul
from typing import Any

import numpy as np
from flint import acb, arb

from conjref.arithmetic import Extended, to_float
from conjref.caching import cached_property
from conjref.errors import Imprecise
from conjref.symbolic.algebra import Branch, Exp, Log, Product, Sum, Variable
from conjref.symbolic.functions import NOT_ANALYTIC, Apply, Maximum
from conjref.symbolic.matrices import InverseEntry, LogDet
from conjref.symbolic.nodes import Formula, Node, walk
from conjref.symbolic.numbers import NoValue, Opaque, as_whole
from conjref.symbolic.ranges import Range
from conjref.symbolic.work import spend

Step = Callable[..., Any]
_NO_VALUE = arb("nan")
_POINT_WORK = 3
_RANGE_WORK, _BOX_WORK = 5, 3  # times that of a point


class Program:
    """Some formulas as functions of the variables. Each method takes their values, and gives the formulas'."""

    def __init__(self, formulas: Sequence[Formula], variables: Sequence[Variable]) -> None:
        self._formulas, self._variables = formulas, variables
        self._nodes = [node for node in walk(*formulas) if not isinstance(node, Variable)]
        self._work = sum(node.function.work if type(node) is Apply else 1 + len(node.args) // 2 for node in self._nodes)

    @cached_property
    def at(self) -> Callable[..., list[arb]]:
        """A ball is not finite where there is no value, or where a branch cannot be told."""
        return self._compiled(_real_step, _ball, 1)

    @cached_property
    def over(self) -> Callable[..., list[Range]]:
        return self._compiled(lambda node: node.enclose, Range.of, _RANGE_WORK)

    @cached_property
    def near(self) -> Callable[..., list[acb]]:
        """For boxes that the real axis halves. A result is finite only if its formula is analytic in the box."""
        return self._compiled(_complex_step, lambda x: acb(_ball(x)), _BOX_WORK)

    @cached_property
    def floats(self) -> Callable[..., list[Any]]:
        return self._compiled(_float_step, to_float, _RANGE_WORK)

    def _compiled(self, step_of: Callable[[Any], Step], convert: Step, effort: int) -> Callable[..., list[Any]]:
        spend(4 * len(self._nodes))
        places: dict[Node, int] = {variable: k for k, variable in enumerate(self._variables)}
        start: list[Any] = [None] * len(places)

        def place(x: Formula) -> int:
            if isinstance(x, Node) and x in places:
                return places[x]
            if isinstance(x, Variable):
                raise Opaque("an integrand depends on a variable that has no value")
            start.append(None if isinstance(x, Node) else convert(x))
            return places.setdefault(x, len(start) - 1) if isinstance(x, Node) else len(start) - 1

        steps = [([place(arg) for arg in node.args], step_of(node), place(node)) for node in self._nodes]
        results, work = [place(formula) for formula in self._formulas], (self._work + 2) * effort * _POINT_WORK

        def run(*inputs: Any) -> list[Any]:
            spend(work)
            values = start.copy()
            values[: len(inputs)] = inputs
            for args, step, own in steps:
                values[own] = step(values[args[0]]) if len(args) == 1 else step(*[values[k] for k in args])
            return [values[k] for k in results]

        return run


def _ball(x: Any) -> arb:
    return arb(float(x)) if type(x) is Extended else arb(x)


def _linear(node: Sum, convert: Step) -> Step:
    weights, offset = [convert(weight) for weight in node.weights], convert(node.offset)
    if len(weights) == 1:
        return lambda x: x * weights[0] + offset
    return lambda *xs: sum(map(mul, xs, weights), offset)


def _powers(node: Product, fractional: Step) -> Step:
    def one(exponent: Any) -> Step:
        if (whole := as_whole(exponent)) is None:
            return partial(fractional, exponent=arb(exponent))
        return {1: lambda x: x, 2: lambda x: x * x, -1: lambda x: 1 / x}.get(whole, lambda x: x**whole)

    raisers = [one(exponent) for exponent in node.exponents]
    if len(raisers) == 1:
        return raisers[0]
    return lambda *xs: reduce(mul, [raise_(x) for raise_, x in zip(raisers, xs, strict=True)])


def _real_branch(switch: arb, below: arb, at: arb, above: arb) -> arb:
    return above if switch > 0 else below if switch < 0 else at if switch == 0 else _NO_VALUE


def _real_step(node: Any) -> Step:
    match node:
        case Sum():
            return _linear(node, arb)
        case Product():
            return _powers(node, lambda x, exponent: x**exponent)
        case Exp():
            return arb.exp
        case Log():
            return arb.log
        case Branch():
            return _real_branch
        case Maximum():
            return lambda *xs: reduce(arb.max, xs)
        case Apply():
            return lambda x: _applied(node, x)
    raise Opaque("an integrand holds an integral or a matrix function that cannot be bounded")


def _applied(node: Apply, x: arb) -> arb:
    if not x.is_finite():
        return _NO_VALUE
    try:
        return _ball(node.function(x, *node.parameters))
    except (NoValue, Imprecise):
        return _NO_VALUE


def _complex_branch(switch: acb, below: acb, at: acb, above: acb) -> acb:
    return above if switch.real > 0 else below if switch.real < 0 else NOT_ANALYTIC


def _complex_maximum(*boxes: acb) -> acb:
    top = max(boxes, key=lambda box: box.real.mid())
    return top if all(box is top or top.real > box.real for box in boxes) else NOT_ANALYTIC


def _complex_step(node: Any) -> Step:
    match node:
        case Sum():
            return _linear(node, arb)
        case Product():
            return _powers(node, lambda z, exponent: (z.log(analytic=True) * exponent).exp())
        case Exp():
            return acb.exp
        case Log():
            return lambda z: z.log(analytic=True)
        case Branch():
            return _complex_branch
        case Maximum():
            return _complex_maximum
        case Apply():
            step = node.function.complex or _by_slope(node)
            return lambda z: step(z, *node.parameters) if z.is_finite() else NOT_ANALYTIC
    return _real_step(node)


def _by_slope(node: Apply) -> Step:
    """The value at a real point of the box, plus the slope anywhere in it times the distance from there."""
    x = Variable(0 if node.function.near_zero else None)
    assert node.function.slope
    slopes = Program([node.function.slope(x, *node.parameters)], [x]).near

    def step(z: acb, *parameters: Any) -> acb:
        if node.function.near_zero and not z.real > 0:
            return NOT_ANALYTIC
        centre, box = z.real.mid(), acb(z.real, z.imag.union(0))
        return slopes(box)[0] * (box - centre) + _applied(node, centre)

    return step


def _float_matrices(node: LogDet | InverseEntry, entries: Sequence[Any]) -> Any:
    matrices = np.empty((len(entries[0]), *node.matrix.shape))
    for variable, values in zip(node.args, entries, strict=True):
        i, j = variable.place
        matrices[:, i, j] = matrices[:, j, i] = values
    return matrices


def _float_step(node: Any) -> Step:
    match node:
        case Sum():
            return _linear(node, to_float)
        case Product():
            exponents = [to_float(exponent) for exponent in node.exponents]
            return lambda *xs: reduce(mul, map(np.power, xs, exponents))
        case Exp():
            return np.exp
        case Log():
            return np.log
        case Branch():
            return lambda switch, below, at, above: np.where(switch > 0, above, np.where(switch < 0, below, at))
        case Maximum():
            return lambda *xs: reduce(np.maximum, xs)
        case Apply():
            return lambda x: node.function.floats(x, *map(to_float, node.parameters))
        case LogDet():
            return lambda *xs: np.linalg.slogdet(_float_matrices(node, xs))[1]
        case InverseEntry():
            return lambda *xs: np.linalg.pinv(_float_matrices(node, xs), hermitian=True)[:, *node.place]
    return _real_step(node)
