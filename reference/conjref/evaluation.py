"""Answering an operation."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from conjref.arithmetic import RationalBalls, Value, certify, fn, lift, numbers_in, working
from conjref.errors import InputError, NotCertified
from conjref.inputs.reading import READING_BITS, Inputs, read_inputs
from conjref.limits import DEFAULT_DIGITS, MAX_DRAWN_NUMBERS
from conjref.model import Family
from conjref.operations import Operation, operation


def evaluate(name: str, /, *, digits: int = DEFAULT_DIGITS, **inputs: Any) -> Value:
    """The certified answer to an operation, such as `evaluate("gamma.logpdf", params={...}, x="1.5")`."""
    op = operation(name)
    return answer(op, read_inputs(op, inputs), digits)


def evaluate_many(name: str, cases: Iterable[Mapping[str, Any]], *, digits: int = DEFAULT_DIGITS) -> list[Value]:
    """`evaluate` for each mapping of inputs. An error names the case, counted from 1."""
    op, values = operation(name), []
    try:
        for case in cases:
            values.append(answer(op, read_inputs(op, case), digits))
    except (InputError, NotCertified) as error:
        raise type(error)(f"case {len(values) + 1}: {error}") from None
    return values


def answer(
    op: Operation, inputs: Inputs, digits: int = DEFAULT_DIGITS, *, all_names: bool = False, cross_check: bool = False
) -> Value:
    """Like `evaluate`, for inputs that have been read. With `all_names`, a mapping has the alternative names too."""
    if op.quantity and op.quantity.name == "sample":
        raise InputError(f"{op.id} has no one right value; conjref.sample draws from it")
    return certify(
        lambda: compute(op, lift(inputs), all_names=all_names), digits, inputs=inputs, cross_check=cross_check
    )


def sample(name: str, /, **inputs: Any) -> Any:
    """Seeded float64 draws along axis 0 for a `sample` operation; a tuple of arrays for a compound family."""
    op = operation(name)
    if not op.quantity or op.quantity.name != "sample":
        raise InputError(f"{op.id} is not a sample operation")
    read = read_inputs(op, inputs)
    with working(READING_BITS, RationalBalls):
        subject: Any = distribution(op, read)
        if (count := int(read["size"]) * subject.support().point_size()) > MAX_DRAWN_NUMBERS:
            raise InputError(f"the draws would hold {count:,} numbers, past the limit of {MAX_DRAWN_NUMBERS:,}")
        try:
            return subject.sample(np.random.default_rng(int(read["seed"])), int(read["size"]))
        except InputError:
            raise
        except (ValueError, OverflowError) as error:
            raise InputError(f"these parameters are past what NumPy can draw from in 64 bits: {error}") from None


def compute(op: Operation, inputs: Inputs, *, all_names: bool = False) -> Any:
    """Run an operation's formulas on inputs that are numbers of the running arithmetic."""
    own = [inputs[name] for name in op.own_inputs]
    if op.quantity is None:
        result = distribution(op, inputs)
    elif op.quantity.constructs:
        result = construct(op.subject, op.quantity.method, own, inputs["known"])
    elif op.of_pair and op.stage is None:
        result = _of_model(op, inputs, own)
    else:
        result = _of_distribution(distribution(op, inputs), op.quantity.method, own)
    return result.values(all_names=all_names) if isinstance(result, Family) else result


def distribution(op: Operation, inputs: Inputs) -> Family:
    """The distribution that an operation asks about."""
    if not op.of_pair:
        return inputs.get("params") or construct(op.subject, "from_eta", [inputs["eta"]], inputs["known"])
    belief = _posterior(inputs)
    return belief if op.stage == "posterior" else inputs["known"].after(inputs["data"]).predictive(belief)


def _posterior(inputs: Inputs) -> Family:
    if "prior_name" not in inputs:
        return inputs["known"].posterior(inputs["prior"], inputs["data"])
    try:
        return inputs["known"].posterior(inputs["prior"], inputs["data"]).validate()
    except (InputError, ZeroDivisionError) as error:
        why = error if isinstance(error, InputError) else "it is too little to determine every unknown"
        raise InputError(f"the {inputs['prior_name']} prior gives an improper posterior on this data: {why}") from None


def _of_model(op: Operation, inputs: Inputs, own: list[Any]) -> Any:
    assert op.quantity
    known, belief, data = inputs["known"], inputs["prior"], inputs["data"]
    if own:
        known, belief, data = known.after(data), _posterior(inputs), own[0]
    elif "prior_name" in inputs:
        try:
            belief.validate()
        except (InputError, ZeroDivisionError):
            raise InputError(f"the {inputs['prior_name']} prior is improper, so the data has no evidence") from None
    if op.quantity.method == "log_evidence":
        return fn.number(0) if data.n == 0 else known.log_evidence(belief, data)
    if not known.outcomes(belief).contains(data):
        raise InputError(f"x must be {known.outcomes(belief)}")
    return getattr(known, op.quantity.method)(belief, data)


def _of_distribution(subject: Family, method: str, own: list[Any]) -> Any:
    if method == "kl":
        if subject.dims() != own[0].dims():
            raise InputError("other: its dimension differs from that of the distribution")
        if all(a == b for a, b in zip(numbers_in(subject.values()), numbers_in(own[0].values()), strict=True)):
            return fn.number(0)
    return getattr(subject, method)(*own)


def construct(family: Any, method: str, own: list[Any], fixed: dict[str, Any]) -> Family:
    try:
        return getattr(family, method)(*own, **fixed).validate()
    except InputError as error:
        raise InputError(f"no {family.id} distribution has these values: {error}") from None
    except ZeroDivisionError:
        raise InputError(f"no {family.id} distribution has these values: a parameter would be infinite") from None
