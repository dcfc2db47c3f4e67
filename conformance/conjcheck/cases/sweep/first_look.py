"""A quick answer to a case of the sweep, which settles nearly every right result."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from flint import arb

from conjcheck.cases.budgets.allowances import ITERATION_ROUNDINGS, MARGIN
from conjcheck.cases.budgets.analysis import among_neighbours
from conjcheck.cases.case import (
    LARGEST_TO_SQUARE,
    PRECISIONS,
    Budget,
    Case,
    DType,
    Plain,
    Tree,
    count_of,
    flat,
    shaped_like,
)
from conjcheck.cases.judge import GENERATED_MARGIN
from conjcheck.cases.sweep.scenes import QUICK_BITS, Scene
from conjref.arithmetic import Balls, Extended, lift, map_numbers, numbers_in, plain, working
from conjref.errors import InputError, NotCertified
from conjref.evaluation import compute
from conjref.inputs.records import FamilyInputs, Inputs
from conjref.operations import Operation
from conjref.quantities import BudgetRule
from conjref.reading import read_inputs

# The rules whose budgets hold the roundings of an iteration.
_BY_SERIES = (
    BudgetRule.LOWER_TAIL,
    BudgetRule.UPPER_TAIL,
    BudgetRule.QUANTILE,
    BudgetRule.UPPER_QUANTILE,
    BudgetRule.MEDIAN,
    BudgetRule.EQUAL_TAILS,
)
_TAILS = (BudgetRule.LOWER_TAIL, BudgetRule.UPPER_TAIL)
_FEW = 3  # entries, which cannot hold a matrix
_SURE = 2**8  # times as tight as the error that it allows, a first answer must be


def first_look(op: Operation, scene: Scene, given: Plain, inputs: Inputs, dtype: DType) -> Case | None:
    """A case from one run of the formula on short balls; None where the value needs more care than that.

    A ball's radius, scaled to the type's precision, is the rounding of the formula as it is written. The true budget
    allows at least that, so a result within it passes, and only for another is the true case worked out.
    """
    with working(scene.bits, Balls):
        try:
            balls = compute(op, _lifted(op, scene, inputs), all_names=True)
        except (NotCertified, InputError, ZeroDivisionError):
            return None
        numbers = numbers_in(balls)
        if Extended in map(type, numbers):
            return None
        expected = plain(map_numbers(float, balls))
        radii = [float(x.rad()) if isinstance(x, arb) else 0.0 for x in numbers]
    if not (budget := _least_budget(op, expected, radii, scene.bits, count_of(given.get("data", ())), dtype)):
        return None
    is_single = dtype == "float32"
    return Case("", op.id, "stress", "sweep", "", given, expected, lambda _: budget, is_single, provisional=True)


def second_look(op: Operation, case: Case, dtype: DType) -> Case | None:
    """A first look at a tail probability, with the rounding of the density too. None for any other quantity.

    The true budget allows that, since most libraries take a tail as the density times a series.
    """
    if not (op.quantity and op.quantity.budget in _TAILS and (first := case.budget(dtype))):
        return None
    try:
        inputs = read_inputs(op, case.inputs)
        with working(QUICK_BITS, Balls):
            lifted = lift(inputs)
            log_density = lifted.distribution(op.stage).logpdf(*lifted.own.values())
    except (NotCertified, InputError, ZeroDivisionError):
        return None
    if not isinstance(log_density, arb):
        return None
    eps, smaller_tail = PRECISIONS[dtype].eps, min(case.expected, 1 - case.expected)
    relative = min(MARGIN * eps * float(log_density.rad()) * 2.0**QUICK_BITS, math.sqrt(eps))
    budget = Budget(first.cond, max(first.error, relative * smaller_tail))
    return replace(case, budget=lambda _: budget)


def _lifted(op: Operation, scene: Scene, inputs: Inputs) -> Inputs:
    """With as much as possible taken from the scene, which has it from the subject's earlier operations."""
    if type(inputs) is not type(scene.inputs):
        return lift(inputs)
    own: dict[str, Any] = lift(dict(inputs.own)) if inputs.own else {}
    if op.stage:
        return FamilyInputs(scene.lifted_member(op.stage), own=own)
    return scene.lifted.with_own(own) if own else scene.lifted


def _least_budget(op: Operation, expected: Tree, radii: list[float], bits: int, n: int, dtype: DType) -> Budget | None:
    """None if a value is too large, or its ball too wide, to be judged by it."""
    eps, is_logarithm = PRECISIONS[dtype].eps, bool(op.quantity and op.quantity.logarithmic)
    roundings = ITERATION_ROUNDINGS if op.quantity and op.quantity.budget in _BY_SERIES else GENERATED_MARGIN
    least = MARGIN * eps * (roundings + n)  # each observation rounds a running sum
    most, largest = math.sqrt(eps), LARGEST_TO_SQUARE[dtype]
    sizes = [max(abs(x), is_logarithm) for x in flat(expected)]
    scales = among_neighbours(expected, np.array(sizes)).tolist() if len(sizes) > _FEW else sizes
    conds, errors = [], []
    for size, scale, radius in zip(sizes, scales, radii, strict=True):
        rounding = radius * 2.0**bits  # in units of eps
        error = min(max(least * scale, MARGIN * eps * rounding), most * math.sqrt(scale * (size or scale)))
        if not (size < largest and radius * _SURE <= error):
            return None
        conds.append(max(scale, rounding))
        errors.append(error)
    return Budget(shaped_like(expected, conds), shaped_like(expected, errors))
