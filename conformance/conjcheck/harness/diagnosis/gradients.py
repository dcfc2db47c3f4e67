"""The mistakes that are particular to a gradient, each as a change to the right one."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from conjcheck.cases.case import Case
from conjcheck.cases.variants import records_of
from conjcheck.cases.views import all_names
from conjref.arithmetic import RationalBalls, lift, map_numbers, to_float, working
from conjref.inputs.records import READING_BITS
from conjref.operations import Operation
from conjref.quantities.differentiating import Gradient
from conjref.reading import read_inputs

Named: TypeAlias = dict[str, Any]


def gradient_mistakes(op: Operation, names: Iterable[str]) -> Iterator[tuple[str, Callable[[Case, Named], Named]]]:
    """For a result with these names."""
    assert op.quantity and op.gradient_of and op.gradient_of.quantity
    group, names = op.quantity.gradient_in, list(names)
    for name in names:
        yield f"no derivative reaches {name}: it is taken for a constant", partial(_scaled, [name], lambda *_: 0.0)
    for p in records_of(op)[group].values():
        for name in (name for name in p.names if name in names):
            for other in (other for other in p.names if other != name):
                yield f"the derivative in {other} is given as that in {name}", partial(_renamed, name, other)
            yield f"the derivative is in log({name})", partial(_scaled, [name], partial(_value_of, op, group))
            if len(p.shape) == 2:
                words = f"the entries of {name} off its diagonal are doubled, as if it were one triangle"
                yield words, partial(_scaled, [name], lambda case, name: 2 - np.eye(len(case.expected[name])))
    yield "every derivative has the wrong sign", partial(_scaled, names, lambda *_: -1.0)
    if op.family and op.gradient_of.quantity.no_density is not None:
        yield "the normalising constant is not differentiated", partial(_of_the_kernel, op, names)
        for name in names:
            words = f"the normalising constant is not differentiated in {name}"
            yield words, partial(_of_the_kernel, op, [name])


def _scaled(names: list[str], factor: Callable[[Case, str], Any], case: Case, gradient: Named) -> Named:
    return gradient | {name: gradient[name] * factor(case, name) for name in names}


def _renamed(name: str, other: str, case: Case, gradient: Named) -> Named:
    return gradient | {name: gradient[other]}


def _value_of(op: Operation, group: str, case: Case, name: str) -> Any:
    return np.array(all_names(op, case.inputs, group)[name])


def _of_the_kernel(op: Operation, names: list[str], case: Case, gradient: Named) -> Named:
    """As a change to the gradient that is given, so that it keeps that one's rounding."""
    with working(READING_BITS, RationalBalls):
        inputs = lift(read_inputs(op, case.inputs))
        kernel = Gradient(lambda member, x: member.log_kernel(x), "params", inputs.distribution(), inputs.own)
        slopes = map_numbers(lambda slope: to_float(slope.value), kernel.slopes(all_names=True))
    return gradient | {name: gradient[name] + np.subtract(slopes[name], case.expected[name]) for name in names}
