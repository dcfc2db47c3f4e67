"""Naming the mistake behind a wrong formula, and the point at which a right one loses its digits."""

import math
from collections.abc import Sequence

import numpy as np

from conjcheck.cases.alignment import lined_up
from conjcheck.cases.case import PRECISIONS, DType
from conjcheck.harness.diagnosis.known_mistakes import Mistake, Named, mistakes, named
from conjcheck.harness.examiner import Outcome
from conjcheck.harness.results import BreakingPoint, Verdict, at_least
from conjref.operations import Operation

_LEAST_FAILURES = 3  # fewer could fit a mistake, or a fitted constant, by chance
_GROSS_SHARE, _GROSS_BUDGETS = 0.1, 100  # a gap past both refutes a mistake on an input that is not benign
_PLAINLY_APART = 1e3  # times the share that is allowed, which no benign budget reaches


def looks_like(op: Operation, failures: Sequence[Outcome], dtype: DType) -> str:
    """The first mistake that gives the library's answer in every benign failure, and that no other failure refutes."""
    benign = [o for o in failures if o.case.kind == "benign"]
    if len(benign) < _LEAST_FAILURES or not all(map(_has_value, benign)):
        return ""
    others = [o for o in failures if o.case.kind == "stress" and o.failed and _has_value(o)]
    with np.errstate(all="ignore"):
        got = {id(o): _got(op, o) for o in benign + others}
        for mistake in mistakes(op, benign[0].case, got[id(benign[0])], dtype):
            explains = all(_fits(mistake, o, got[id(o)], dtype) for o in benign)
            if explains and all(_fits(mistake, o, got[id(o)], dtype) is not False for o in others):
                return mistake.words
    return ""


def _has_value(outcome: Outcome) -> bool:
    return bool(outcome.judgement and outcome.judgement.got is not None)


def _got(op: Operation, outcome: Outcome) -> Named:
    shapes = named(outcome.case.expected)
    entries = lined_up(op, outcome.case.expected, outcome.reply.value)
    return {name: np.reshape(values, shapes[name].shape) for name, values in entries.items()}


def _fits(mistake: Mistake, outcome: Outcome, got: Named, dtype: DType) -> bool | None:
    """None where the mistake has no meaning. On other than benign inputs, only a gross gap refutes it."""
    benign, precision = outcome.case.kind == "benign", PRECISIONS[dtype]
    share, margin = (math.sqrt(precision.eps), 1) if benign else (_GROSS_SHARE, _GROSS_BUDGETS)
    try:
        predicted = mistake.predict(outcome.case)
        for name, value in got.items():
            wanted = predicted.value[name]
            if wanted.shape != value.shape:
                return None
            excess = abs(value - wanted) - share * abs(wanted) - precision.tiny
            if benign and not (np.isfinite(excess) | (value == wanted)).all():
                return False
            if (excess[np.isfinite(excess)] > 0).any():
                if benign and (excess > _PLAINLY_APART * share * (1 + abs(wanted))).any():
                    return False  # with no need for the costly slack
                if ((excess > margin * predicted.slack()[name]) & np.isfinite(excess)).any():
                    return False
    except Exception:  # a mistake can take the reference anywhere outside its domain
        return None
    return True


def breaking_points(outcomes: Sequence[Outcome], verdict: Verdict) -> tuple[BreakingPoint, ...]:
    """Along each axis, and each way from 1, the mildest case that earns the verdict."""
    sweeps: dict[tuple[str, bool], list[tuple[float, float, Outcome]]] = {}
    for outcome in outcomes:
        if (axis := outcome.case.axis) and (at := outcome.case.at) and outcome.checked:
            sweeps.setdefault((axis, at < 1), []).append((abs(math.log(at)), at, outcome))
    points = []
    for (name, _), sweep in sorted(sweeps.items()):
        sweep.sort(key=lambda step: step[0])
        for distance, at, outcome in sweep:
            if at_least(outcome.verdict, verdict):
                held = [before for d, before, o in sweep if d < distance and o.verdict == "pass"]
                points.append(BreakingPoint(name, held[-1] if held else None, at))
                break
    return tuple(points)
