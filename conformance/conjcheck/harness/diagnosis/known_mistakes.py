"""The mistakes that people make, each as a way to predict a faulty answer from the reference."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from conjcheck.cases.case import Case, DType, Plain, each, flat
from conjcheck.cases.live import live_case
from conjcheck.cases.plain import plain_record
from conjcheck.cases.views import all_names
from conjcheck.harness.diagnosis.declared_mistakes import declared_for, result_of
from conjcheck.harness.diagnosis.gradients import gradient_mistakes
from conjcheck.harness.diagnosis.misreadings import applied, input_mistakes, misreadings
from conjref.arithmetic import RationalBalls, lift, map_numbers, plain, to_float, working
from conjref.evaluation import compute
from conjref.inputs.records import READING_BITS
from conjref.operations import Operation, operations_of
from conjref.reading import read_inputs

Named: TypeAlias = dict[str, Any]  # arrays by name; a result that is not a mapping goes under ""


class Prediction(NamedTuple):
    value: Named
    slack: Callable[[], Named]  # the error that rounding could add; costly


class Mistake(NamedTuple):
    words: str
    predict: Callable[[Case], Prediction]  # may raise, where the mistake has no meaning


def mistakes(op: Operation, case: Case, got: Named, dtype: DType) -> Iterator[Mistake]:
    """The most specific first. `case` and `got` are one failure, which shows the names and shapes."""
    for declared in declared_for(op):
        yield Mistake(declared.words, partial(_as_declared, partial(result_of, declared, op), dtype))
    for words, edit in _statistic_mistakes(case):
        yield Mistake(words, partial(_with_statistics, op, edit, dtype))
    for words, change in input_mistakes(op, case.inputs):
        yield Mistake(words, partial(_with_inputs, op, change, dtype))
    for words, plain_op, change in _stage_mistakes(op):
        yield Mistake(words, partial(_with_inputs, plain_op, change, dtype))
    for words, alter in _result_mistakes(op, case, got):
        yield Mistake(words, partial(_with_result, alter, dtype))


def named(tree: Any) -> Named:
    parts = tree if isinstance(tree, dict) else {"": tree}
    return {name: _array(part) for name, part in parts.items()}


def _array(tree: Any) -> Any:
    try:
        return np.array(tree, dtype=float)
    except ValueError:  # a tuple of unlike parts
        return np.array(flat(tree), dtype=float)


def _budget(case: Case, dtype: DType) -> Named:
    budget = case.budget(dtype)
    return named(budget.error if budget else each(lambda _: math.inf, case.expected))


def _as_declared(result: Callable[[Plain], Named], dtype: DType, case: Case) -> Prediction:
    return Prediction(result(case.inputs), partial(_budget, case, dtype))


def _with_inputs(op: Operation, change: Callable[[Plain], Plain], dtype: DType, case: Case) -> Prediction:
    if not (mistaken := live_case(op, dict(change(case.inputs)), case.kind)):
        raise ValueError
    return Prediction(named(mistaken.expected), partial(_budget, mistaken, dtype))


def _stage_mistakes(op: Operation) -> Iterator[tuple[str, Operation, Callable[[Plain], Plain]]]:
    """The update is right, and then a parameter of the posterior or predictive is misread."""
    family: Any = op.family
    if op.stage and op.quantity and (plain_op := operations_of(family).get(f"{family.id}.{op.quantity.name}")):
        for name in family.parameters:
            for words, change in misreadings(family, name):
                yield f"{words} in the {op.stage}", plain_op, partial(_staged, op, name, change)


def _staged(op: Operation, name: str, change: Callable[[Any], Any], inputs: Plain) -> Plain:
    read = read_inputs(op, inputs)
    with working(READING_BITS, RationalBalls):
        params = plain_record(read.distribution(op.stage))
    return applied([("params", name)], change, {"params": params, **{own: inputs[own] for own in op.own_inputs}})


# Mistakes in summarising the data


def _statistic_mistakes(case: Case) -> Iterator[tuple[str, Callable[[Any], dict[str, Any]]]]:
    if "data" in case.inputs:
        yield "n and sum(data) have changed places", lambda d: {"n": d.sum, "sum": d.n}
        yield "n - 1 is used for n", lambda d: {"n": d.n - 1}
        yield "n + 1 is used for n", lambda d: {"n": d.n + 1}
        yield "the mean is used for sum(data)", lambda d: {"sum": d.mean}
        yield (
            "n is used for n - 1: the scatter is n times the unbiased variance",
            lambda d: {"scatter": d.scatter * d.n / (d.n - 1)},
        )
        yield (
            "n - 1 is used for n: the scatter is n - 1 times the biased variance",
            lambda d: {"scatter": d.scatter * (d.n - 1) / d.n},
        )
        yield "the variance is used for the scatter", lambda d: {"scatter": d.scatter / d.n}
        yield "the unbiased variance is used for the scatter", lambda d: {"scatter": d.scatter / (d.n - 1)}
        yield "a half is missing from the scatter", lambda d: {"scatter": d.scatter * 2}
        yield "the scatter is left out", lambda d: {"scatter": d.scatter * 0}


def _with_statistics(op: Operation, edit: Callable[[Any], dict[str, Any]], dtype: DType, case: Case) -> Prediction:
    read = read_inputs(op, case.inputs)
    with working(READING_BITS, RationalBalls):
        lifted = lift(read)
        data = lifted.data
        edited = edit(data)
        # A statistic is kept once it has been read, so these stand in for the true ones.
        vars(data).update({"mean": data.mean, "scatter": data.scatter} | edited)
        value = plain(map_numbers(to_float, compute(op, lifted, all_names=True)))
    return Prediction(named(value), partial(_budget, case, dtype))


# Mistakes in the result


def _result_mistakes(op: Operation, case: Case, got: Named) -> Iterator[tuple[str, Callable[[Case, Named], Named]]]:
    expected = named(case.expected)
    for a, b in combinations(got, 2):
        yield f"{a} and {b} have changed places in the result", partial(_exchanged, a, b)
    if op.gradient_of:
        yield from gradient_mistakes(op, got)
    for name in got:
        what = name or "the result"
        for words, change in _alterations(op, name):
            yield words.format(what), partial(_altered, name, change)
        if op.stage == "posterior" and op.quantity is None:
            for other in next(p.names for p in op.subject.prior.parameters.values() if name in p.names):
                if other != name:
                    yield f"{name} is updated as {other} should be", partial(_updated_as, op, name, other, 1.0)
            for words, factor in (
                ("a half is missing from the update of {}", 2.0),
                ("the update of {} is halved", 0.5),
                ("{} is not updated", 0.0),
                ("the update of {} has the wrong sign", -1.0),
            ):
                yield words.format(what), partial(_updated_as, op, name, name, factor)
    is_density = op.quantity is not None and op.quantity.no_density is not None
    for step in (1, -1) if is_density and op.family else ():
        yield (
            f"the support is shifted by one: x {'+' if step > 0 else '-'} 1 is used for x",
            partial(_shifted, op, step),
        )
    if is_density and (op.family or not op.own_inputs):
        part = "base measure" if op.stage is None and op.of_pair else "normalising constant"
        yield f"the {part} is missing", partial(_unnormalised, op)
    for name, value in got.items():
        what, gap = name or "the result", float(np.ravel(value - expected[name])[0])
        ratio = float(np.ravel(value / expected[name])[0])
        yield f"a constant is missing: {what} is off by {gap:.6g}", partial(_altered, name, partial(np.add, gap))
        yield (
            f"a constant factor is missing: {what} is {ratio:.6g} times too large",
            partial(_altered, name, partial(np.multiply, ratio)),
        )
        for unit, count in (
            ("observation", lambda c: c.n),
            ("dimension", _dimension),
            ("entry of the data", lambda c: c.n * _dimension(c)),
        ):
            if size := count(case):
                yield (
                    f"a constant is missing: {what} is off by {gap / size:.6g} for each {unit}",
                    partial(_offset, name, gap / size, count),
                )


def _alterations(op: Operation, name: str) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    aliases = next((p.names for p in op.returns.parameters.values() if name in p.names), ()) if op.returns else ()
    other = f" ({aliases[-1] if name == aliases[0] else aliases[0]})" if len(aliases) > 1 else ""
    yield f"{{}} is the inverse{other} of what it should be", lambda v: np.linalg.inv(v) if v.ndim == 2 else 1 / v
    yield "{} is inverted entry by entry", lambda v: 1 / v
    yield "{} is squared, like a variance for an sd", np.square
    yield "{} is a square root, like an sd for a variance", np.sqrt
    yield "{} is 1 minus what it should be", lambda v: 1 - v
    yield "{} has the wrong sign", np.negative
    yield "a half is missing: {} is twice what it should be", lambda v: 2 * v
    yield "{} is half of what it should be", lambda v: v / 2
    yield "{} is one too large, as if counted from 1", lambda v: v + 1
    yield "{} is one too small", lambda v: v - 1
    yield "{} is transposed", np.transpose
    yield "{} is in the reverse order", np.flip
    yield "{} is the log of what it should be", np.log
    yield "the log is missing from {}", np.exp
    yield "{} uses logs to base 2", lambda v: v / math.log(2)


def _altered(name: str, change: Callable[[Any], Any], case: Case, value: Named) -> Named:
    return value | {name: change(value[name])}


def _exchanged(a: str, b: str, case: Case, value: Named) -> Named:
    return value | {a: value[b], b: value[a]}


def _updated_as(op: Operation, name: str, other: str, factor: float, case: Case, value: Named) -> Named:
    prior = named(all_names(op, case.inputs, "prior"))
    return value | {name: prior[name] + factor * (value[other] - prior[other])}


def _offset(name: str, gap: float, count: Callable[[Case], int], case: Case, value: Named) -> Named:
    return value | {name: value[name] + gap * count(case)}


def _dimension(case: Case) -> int:
    record = case.inputs.get("prior") or case.inputs.get("params") or {}
    return max((len(value) for value in record.values() if isinstance(value, list)), default=1)


def _is_logarithm(op: Operation) -> bool:
    return op.quantity is not None and op.quantity.logarithmic


def _shifted(op: Operation, step: int, case: Case, value: Named) -> Named:
    """By the formula alone, which goes on past the edge of the support."""
    read = read_inputs(op, case.inputs)
    with working(READING_BITS, RationalBalls):
        log = to_float(lift(read).distribution(op.stage).log_density(lift(read.own["x"] + step)))
    return {"": np.array(log if _is_logarithm(op) else np.exp(log))}


def _unnormalised(op: Operation, case: Case, value: Named) -> Named:
    read = read_inputs(op, case.inputs)
    with working(READING_BITS, RationalBalls):
        lifted = lift(read)
        of_model = op.of_pair and op.stage is None
        term = -lifted.known.log_base(lifted.data) if of_model else lifted.distribution(op.stage).log_normaliser()
    return {"": value[""] + to_float(term) if _is_logarithm(op) else value[""] * np.exp(to_float(term))}


def _with_result(alter: Callable[[Case, Named], Named], dtype: DType, case: Case) -> Prediction:
    expected = named(case.expected)
    value = alter(case, expected)

    def slack() -> Named:
        error = _budget(case, dtype)
        moved = alter(case, {name: part + error[name] for name, part in expected.items()})
        return {name: abs(moved[name] - part) for name, part in value.items()}

    return Prediction(value, slack)
