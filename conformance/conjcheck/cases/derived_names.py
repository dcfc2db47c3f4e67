"""Names of parameters that no fixture stores, such as `logit`, whose expected values are worked out when read."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from conjcheck.cases.budgets.allowances import LOGARITHM_SIZE, MARGIN
from conjcheck.cases.case import PRECISIONS, Budget, Case, DType
from conjref.arithmetic import RationalBalls, exact, to_float, working
from conjref.inputs.records import READING_BITS
from conjref.model.parameters import Parameter
from conjref.operations import Operation

_STEP = exact(2.0**-100)


def with_derived_names(op: Operation, case: Case, result: Any) -> Case:
    """A case whose result is a distribution, with an expected value and a budget under those names that it gives.

    The value is NaN, and so is not judged, where the stored one has rounded to an end of its domain.
    """
    given = result if isinstance(result, Mapping) else getattr(result, "_fields", ())
    wanted = [(p, name) for p, name in _derived(op, case) if name in given]
    derived = {name: (p.name, *_converted(p, name, case.expected[p.name])) for p, name in wanted}
    if not derived:
        return case

    def budget(dtype: DType) -> Budget | None:
        if not (stored := case.budget(dtype)):
            return None
        cond, error = dict(stored.cond), dict(stored.error)
        for name, (first, value, slope) in derived.items():
            own = abs(value) + LOGARITHM_SIZE
            cond[name] = cond[first] * slope + own
            error[name] = error[first] * slope + MARGIN * PRECISIONS[dtype].eps * own
        return Budget(cond, error)

    expected = case.expected | {name: value for name, (_, value, _) in derived.items()}
    return replace(case, expected=expected, budget=budget)


def _derived(op: Operation, case: Case) -> Iterator[tuple[Parameter, str]]:
    parameters = op.returns.parameters.values() if op.returns else ()
    return (
        (p, name) for p in parameters for name in p.derived if p.name in case.expected and name not in case.expected
    )


def _converted(parameter: Parameter, name: str, first: float) -> tuple[float, float]:
    """The value under a name, and the size of its slope in the value under the first name."""
    forth: Any = parameter.aliases[name].forth
    with working(READING_BITS, RationalBalls):
        value = forth(exact(first))
        if not math.isfinite(to_float(value)):
            return math.nan, 0.0
        step = exact(first) * _STEP
        return to_float(value), abs(to_float((forth(exact(first) + step) - value) / step))
