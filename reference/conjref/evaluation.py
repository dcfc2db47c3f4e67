"""Answering an operation."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from conjref.arithmetic import RationalBalls, Value, certify, lift, working
from conjref.errors import InputError, NotCertified
from conjref.inputs.records import READING_BITS, FixedInputs, Inputs, construct
from conjref.limits import DEFAULT_DIGITS, MAX_DRAWN_NUMBERS
from conjref.model.parameters import Record
from conjref.operations import Operation, operation
from conjref.quantities.inputs import ETA, Summary
from conjref.reading import read_inputs


def evaluate(name: str, /, *, digits: int = DEFAULT_DIGITS, **inputs: Any) -> Value:
    """The certified answer to an operation, such as `evaluate("gamma.logpdf", params={...}, x="1.5")`."""
    op = operation(name)
    return answer(op, read_inputs(op, inputs), digits)


def evaluate_many(name: str, cases: Iterable[Mapping[str, Any]], *, digits: int = DEFAULT_DIGITS) -> list[Value]:
    """`evaluate` for each mapping of inputs. An error names the case, counted from 1."""
    op, values = operation(name), []
    try:
        for case in cases:
            if not isinstance(case, Mapping):
                raise InputError(f"expected a mapping of {op.id}'s inputs, got a {type(case).__name__}")
            values.append(answer(op, read_inputs(op, case), digits))
    except (InputError, NotCertified) as error:
        raise type(error)(f"case {len(values) + 1}: {error}") from None
    return values


def answer(
    op: Operation, inputs: Inputs, digits: int = DEFAULT_DIGITS, *, all_names: bool = False, cross_check: bool = False
) -> Value:
    """Like `evaluate`, for inputs that have been read. With `all_names`, a mapping has the alternative names too."""
    if op.is_random:
        raise InputError(f"{op.id} has no one right value; conjref.sample draws from it")
    return certify(
        lambda: compute(op, lift(inputs), all_names=all_names),
        digits,
        inputs=inputs,
        exponents=_exponents(op, inputs),
        cross_check=cross_check,
    )


def sample(name: str, /, **inputs: Any) -> Any:
    """Seeded float64 draws along axis 0 for a `sample` operation; a tuple of arrays for a compound family."""
    op = operation(name)
    if not op.is_random:
        raise InputError(f"{op.id} is not a sample operation")
    read = read_inputs(op, inputs)
    with working(READING_BITS, RationalBalls):
        subject: Any = read.distribution(op.stage)
        if (count := int(read.own["size"]) * subject.support().point_size()) > MAX_DRAWN_NUMBERS:
            raise InputError(f"the draws would hold {count:,} numbers, past the limit of {MAX_DRAWN_NUMBERS:,}")
        try:
            return subject.sample(np.random.default_rng(int(read.own["seed"])), int(read.own["size"]))
        except InputError:
            raise
        except (ValueError, OverflowError) as error:
            raise InputError(f"these parameters are past what NumPy can draw from in 64 bits: {error}") from None


def compute(op: Operation, inputs: Inputs, *, all_names: bool = False) -> Any:
    """Run an operation's formulas on inputs that are numbers of the running arithmetic."""
    quantity, own = op.quantity, [inputs.own[name] for name in op.own_inputs]
    if quantity is None:
        result = inputs.distribution(op.stage)
    elif quantity.constructs:
        assert isinstance(inputs, FixedInputs)
        result = construct(op.subject, quantity.hook, own, inputs.known)
    elif quantity.gradient_of:
        assert quantity.formula
        result = quantity.formula(inputs.distribution() if op.family else inputs, *own, all_names=all_names)
    else:
        result = quantity.closed_form(inputs.distribution(op.stage) if op.family else inputs, *own)
    return result.values(all_names=all_names) if isinstance(result, Record) else result


def _exponents(op: Operation, inputs: Inputs) -> list[Any]:
    """The inputs that formulas take exp of."""
    if not isinstance(inputs, FixedInputs):
        return []
    kinds = op.takes(Summary) if op.own_inputs else {"eta": ETA}
    return [inputs.own[name] for name, kind in kinds.items() if kind.exponentiated]
