"""Whether a case's inputs are everyday ones, lie on an edge, or are extreme. A gross error on the first is `wrong`."""

import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from conjcheck.cases.budgets.allowances import MARGIN, ORDINARY_LOSS
from conjcheck.cases.budgets.gain_form import shrinkage
from conjcheck.cases.case import LARGEST_TO_SQUARE, PRECISIONS, Case, Plain, Range, block_of, count_of, flat
from conjcheck.cases.plain import has_matrix, scope_of
from conjcheck.cases.variants import columns, sizes_of
from conjref.arithmetic import Balls, Extended, RationalBalls, lift, map_numbers, numbers_in, to_float, working
from conjref.domains import Domain, Integers, Interval, PositiveDefinite, Product, Simplex, innermost
from conjref.errors import InputError, NotCertified
from conjref.inputs.records import READING_BITS, Inputs, PairInputs
from conjref.model import Family
from conjref.model.parameters import Record
from conjref.operations import Operation
from conjref.quantities.inputs import Observation, Point, Probability
from conjref.quantities.standard.tails import both_tails
from conjref.reading import read_inputs
from conjref.tails import Univariate

LEAST_POWER, MOST_POWER = -3, 6  # of ten, for a positive parameter under any one of its names
MOST_OBSERVATIONS = 10_000
MOST_DIMENSIONS = 10
MOST_CONDITION_POWER = 6
LEAST_TAIL = 1e-12
SCALE_UNITS = 1_000  # from zero, for a location
MOST_LOG_LOCATION = 30.0  # for the location of a logarithm, whose exponential must be a moderate number too
LARGEST = 1e30  # of a point, and of a posterior's parameter
LEAST_GAP = 1e-12  # from a point to either end of a bounded support, as a share of its width

_LARGEST_RESULT = LARGEST_TO_SQUARE["float64"]  # since a standard deviation may come of a variance
_SLACK = 1.01  # for the rounding of a value at a limit
_OBSERVATION_SLACK = 100.0  # observations scatter about a size that is within the limits
_POSTERIOR_SLACK = 100.0  # data adds to a prior's condition number
_MOST_EARLY_CONDITION = 1e11  # past which an update row by row cannot keep three digits
_TAIL_SLACK = 4.0
_TAIL_BITS = 128
_DEEPEST_FALL = 60.0  # of the log density from a typical draw's, where there is no distribution function
_DRAWS = 64  # from which a scale unit is read
_TYPICAL_DRAWS = 4  # from which a typical log density is read
_NORMAL_QUARTILES = 1.349  # their distance, in standard deviations


def range_of(op: Operation, case: Case) -> Range:
    case.range = case.range or _range_of(op, case)
    return case.range


def _range_of(op: Operation, case: Case) -> Range:
    """A quantity that does not exist is no edge: a Pareto shape of 1/2 is an everyday one."""
    levels = [level for name in op.takes(Probability) for level in flat(case.inputs[name])]
    if case.leeway not in (None, "no value", "pole") or 0 in levels or 1 in levels:
        return "edge"
    if case.kind == "benign":
        return "everyday"
    try:
        with working(READING_BITS, RationalBalls), np.errstate(all="ignore"):
            inputs = read_inputs(op, case.inputs)
            if _is_point_mass(op, inputs):
                return "edge"
            ordinary = all(_limits(op, case.inputs, inputs))
            if ordinary and levels and op.quantity and op.quantity.location:  # the answer is the point
                support = inputs.points(op.stage)
                ordinary = all(_is_resolved(support, x) for x in flat(case.expected))
    except (InputError, NotCertified, ValueError, OverflowError):
        ordinary = False
    ordinary = ordinary and not any(_LARGEST_RESULT < abs(x) < math.inf for x in flat(case.expected or 0))
    ordinary = ordinary and (not op.is_structured or _has_ordinary_loss(case))
    return "everyday" if ordinary and all(min(q, 1 - q) * _TAIL_SLACK >= LEAST_TAIL for q in levels) else "extreme"


def _is_point_mass(op: Operation, inputs: Inputs) -> bool:
    if not (op.quantity and op.family and issubclass(op.family, Univariate)) or op.quantity.constructs:
        return False
    low, high = cast(Univariate, inputs.distribution(op.stage)).extent()
    return bool(low == high)


def _has_ordinary_loss(case: Case) -> bool:
    """Whether the standard forms keep their digits: if so, a budget holds nothing beyond its condition number."""
    budget, unit = case.budget("float64"), MARGIN * PRECISIONS["float64"].eps
    pairs = zip(flat(budget.error), flat(budget.cond), strict=True) if budget else [(math.inf, 0.0)]
    return all(error <= 2 * unit * cond < math.inf for error, cond in pairs)


def _is_near_zero(rows: Any) -> bool:
    """The scale unit of a column is its own range, or 1 if it shows none."""
    values = np.array(block_of(rows), float)
    return not values.size or bool(abs(values).max() <= SCALE_UNITS * (np.ptp(values, axis=0).max() or 1.0))


def _limits(op: Operation, plain: Plain, inputs: Inputs) -> Iterator[bool]:
    """Whether each limit is kept, the cheap ones first."""
    sizes = sizes_of(op, plain)
    yield sizes.pop("n", 0) <= MOST_OBSERVATIONS and all(size <= MOST_DIMENSIONS for size in sizes.values())
    yield all(abs(x) in (0, math.inf) or 1 / LARGEST <= abs(x) <= LARGEST for x in flat(plain))
    records = [record for name in inputs.shared if isinstance(record := getattr(inputs, name), Record)]
    scope = scope_of(inputs)
    if op.quantity and op.quantity.constructs:
        records = [getattr(op.subject, op.quantity.hook)(*inputs.own.values(), **inputs.by_name()["known"])]
    locations = [x for record in records for x in _locations(record, scope)]
    yield all(_has_everyday_parameters(record, scope) for record in records)
    yield all(to_float(record.kept_mass()) >= LEAST_TAIL for record in records if isinstance(record, Family))
    if isinstance(inputs, PairInputs):
        yield _has_everyday_data(op, plain, inputs, locations)
        yield shrinkage(inputs) <= ORDINARY_LOSS
        posterior = inputs.posterior()
        yield all(abs(to_float(x)) <= LARGEST for x in numbers_in(posterior))
        yield largest_condition(posterior) <= 10**MOST_CONDITION_POWER * _POSTERIOR_SLACK
        yield all(largest_condition(belief) <= _MOST_EARLY_CONDITION for belief in _early_posteriors(inputs))
    elif op.is_structured:
        yield all(_is_near_zero(plain[name]) for name in columns(op, plain) if name in op.inputs)
    elif any(locations) and isinstance(records[0], Family):
        yield max(locations) <= farthest_location(records[0]) * _SLACK
    for name, kind in op.takes(Point).items():
        if isinstance(kind, Observation):
            yield all(abs(x) <= 10**MOST_POWER * _OBSERVATION_SLACK for x in flat(plain[name]))
        else:
            yield _is_within_reach(inputs.distribution(op.stage), inputs.own[name])


def _early_posteriors(inputs: PairInputs) -> Iterator[Family]:
    """Those that an update row by row passes through while the data does not yet span every direction."""
    directions = max(inputs.prior.dims().values(), default=1)
    for rows in {1, directions - 1} if has_matrix(inputs.prior) else ():
        if 0 < rows < len(inputs.data):
            yield inputs.known.posterior(inputs.prior, inputs.data.window(0, rows))


def is_real(domain: Domain) -> bool:
    return innermost(domain) == Interval()


def _floats(value: Any) -> np.ndarray:
    return np.array(map_numbers(to_float, value), dtype=float)


def _locations(record: Record, scope: dict[str, Any]) -> list[float]:
    real = [value for name, value in record.values().items() if is_real(record.domain_of(name, **scope))]
    return [abs(to_float(x)) for x in numbers_in(real) if not isinstance(x, Extended)]


def _has_everyday_parameters(record: Record, scope: dict[str, Any]) -> bool:
    values = record.values(all_names=True)
    return all(
        any(
            _is_everyday(record.domain_of(name, **scope), _floats(values[name]))
            for name in p.names
            if name not in p.derived
        )
        for p in record.parameters.values()
        if p.name in values
    )


def _is_everyday(domain: Domain, value: np.ndarray) -> bool:
    least, most = 10.0**LEAST_POWER / _SLACK, 10.0**MOST_POWER * _SLACK
    match innermost(domain):
        case PositiveDefinite():
            low, high = np.linalg.eigvalsh(value)[[0, -1]]
            return bool(high <= low * 10**MOST_CONDITION_POWER * _SLACK and least <= np.sqrt(low * high) <= most)
        case Simplex():
            return bool(value.min() >= least * value.max())
        case Integers():
            return bool(value.max() <= most)
        case Interval(low=low, high=high) if (low, high) != (None, None):
            gaps = [abs(value - to_float(end)) for end in (low, high) if end is not None]
            if len(gaps) == 2:
                return bool((np.minimum(*gaps) >= least * (gaps[0] + gaps[1])).all())
            return bool((np.isinf(value) | ((gaps[0] >= least) & (gaps[0] <= most))).all())
    return True


def largest_condition(member: Family) -> float:
    """Of its positive definite parameters; 1 if it has none."""
    names = [name for name, p in member.parameters.items() if isinstance(p.domain, PositiveDefinite)]
    held = [next(name for name in member.parameters[first].names if name in member.given) for first in names]
    matrices = [_floats(member.given[name]) for name in held]
    return max((float(np.linalg.cond(m)) if np.isfinite(m).all() else math.inf for m in matrices), default=1.0)


def farthest_location(member: Family) -> float:
    """How far from zero its locations may lie. The scale unit is read off its draws, since it may have no variance."""
    support = member.support()
    entry = innermost(support.parts[0] if isinstance(support, Product) else support)
    if isinstance(entry, Interval) and (entry.low is None) != (entry.high is None) and entry.low == 0:
        return MOST_LOG_LOCATION
    if not member.sample:
        return SCALE_UNITS
    with np.errstate(all="ignore"):
        draws = member.sample(np.random.default_rng(0), _DRAWS)
        ordered = np.sort(draws[0] if isinstance(support, Product) else draws, axis=0)
        unit = np.max(ordered[3 * _DRAWS // 4] - ordered[_DRAWS // 4]) / _NORMAL_QUARTILES
    return float(min(SCALE_UNITS * unit, 10**MOST_POWER)) if unit < math.inf else 10**MOST_POWER


def _has_everyday_data(op: Operation, plain: Plain, inputs: PairInputs, locations: list[float]) -> bool:
    """The scale unit of real observations is their own range, or 1 if they show none."""
    arrays = {name: np.array(block_of(plain[name]), float) for name in columns(op, plain)}
    if any(array.size and abs(array).max() > 10**MOST_POWER * _OBSERVATION_SLACK for array in arrays.values()):
        return False
    data, outcomes = arrays["data"], innermost(inputs.known.outcomes(inputs.prior))
    if is_real(outcomes):
        unit = (np.ptp(data, axis=0).max() if count_of(plain["data"]) > 1 else 0.0) or 1.0
        far = SCALE_UNITS * unit * _SLACK
        is_near = max(locations, default=0) <= far or max(locations) <= farthest_location(inputs.prior)
        return is_near and (not data.size or abs(data).max() <= far)
    smallest = abs(data[data != 0]).min(initial=math.inf)
    return smallest * _OBSERVATION_SLACK >= 10**LEAST_POWER and max(locations, default=0) <= MOST_LOG_LOCATION


def tails_at(member: Family, x: Any) -> tuple[float, float] | None:
    """The probabilities up to a point and from it on, each with the point's own; None with no distribution function."""
    with working(_TAIL_BITS, Balls):
        member, x = lift(member), lift(x)
        if not (member.cdf and member.sf):
            return None
        below, above = both_tails(member, x)
        return to_float(below), to_float(above + member.pdf(x) if member.support().discrete else above)


def _is_resolved(support: Domain, x: float) -> bool:
    """Whether floats tell a point from the ends of the support, whichever end a formula measures it from."""
    if not isinstance(support, Interval):
        return True
    gaps = [abs(x - to_float(end)) for end in (support.low, support.high) if end is not None]
    return abs(x) <= LARGEST and all(gap >= (LEAST_GAP * sum(gaps) if len(gaps) == 2 else 1 / LARGEST) for gap in gaps)


def _is_within_reach(member: Family, x: Any) -> bool:
    if isinstance(member.support(), Interval) and not _is_resolved(member.support(), to_float(x)):
        return False
    if tails := tails_at(member, x):
        return min(tails) * _TAIL_SLACK >= LEAST_TAIL
    support = member.support()
    parts = zip(support.parts, x, strict=True) if isinstance(support, Product) else [(support, x)]
    matrices = [_floats(part) for domain, part in parts if isinstance(domain, PositiveDefinite)]
    if any(np.linalg.cond(matrix) > 10**MOST_CONDITION_POWER * _SLACK for matrix in matrices):
        return False
    if isinstance(height := member.log_kernel(x), Extended):
        return False
    return to_float(_typical_height(member, height) - height) <= _DEEPEST_FALL + 2 * support.point_size()


def _typical_height(member: Family, otherwise: Any) -> Any:
    """The log kernel at the lowest of a few draws. Draws that have rounded to an edge show nothing."""
    support, heights = member.support(), []
    draws = member.sample(np.random.default_rng(0), _TYPICAL_DRAWS) if member.sample else []
    for draw in zip(*draws, strict=True) if isinstance(draws, tuple) else draws:
        try:
            point = support.read(draw, {})
        except InputError:
            continue
        if support.contains(point) and not isinstance(height := member.log_kernel(point), Extended):
            heights.append(height)
    return min(heights, key=to_float) if len(heights) == _TYPICAL_DRAWS else otherwise
