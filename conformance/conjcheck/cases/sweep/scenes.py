"""The inputs that a subject's operations share, drawn for one stratum."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from conjcheck.cases import ranges
from conjcheck.cases.accepts.declaration import LENGTH
from conjcheck.cases.accepts.rules import ANY, Rule
from conjcheck.cases.case import Plain, Tree
from conjcheck.cases.plain import plain_record
from conjcheck.cases.sweep.observations import Observer
from conjcheck.cases.sweep.scope import Band, Demand, Reach
from conjcheck.cases.sweep.strata import Row, Stratum
from conjcheck.cases.sweep.structured import structured_inputs
from conjcheck.cases.sweep.values import Slot, Values
from conjcheck.cases.variants import dimensions_of
from conjref.arithmetic import Balls, RationalBalls, exact, exact_array, lift, numbers_in, to_float, working
from conjref.domains import NON_NEGATIVE, POSITIVE, Domain, PositiveDefinite
from conjref.errors import InputError, NotCertified
from conjref.inputs.examples import draw_model
from conjref.inputs.observations import read_data
from conjref.inputs.records import READING_BITS, FamilyInputs, Inputs, PairInputs
from conjref.model import LOGIT, Family, Pair
from conjref.model.parameters import Parameter
from conjref.numerics.drawing import Regime, Source

QUICK_BITS, _MATRIX_BITS = 64, 128  # of a first look at a value; an inverse on balls loses more than one in floats

_ATTEMPTS = 6
_WRITTEN_OUT = 15  # observations; more are a block that repeats
_SHORTEST_BLOCK, _BLOCK_CHOICES = 5, 6
_SPREADS = (-3, 3)  # of real observations, as powers of ten
_DESIGN_SIZES = (0.1, 1.0, 1.0, 30.0)
_STRUCTURED_DIMENSIONS = (1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 10)
_DEVIATIONS = ((-1.5, 1.5), (-6, -1.5), (-1.5, 1.5), (1.5, 4), (4, 7))  # into a tail, of a truncation
_WITHIN = 0.8  # of the limit on a location, which is itself estimated
_POSTERIOR_CONDITION = {"float64": 1e7, "float32": 1e5}


@dataclass
class Scene:
    """Shared inputs as a case holds them and as they were read, and the own inputs drawn for them so far."""

    row: Row
    plain: Plain
    inputs: Inputs  # empty for a structured model, whose `plain` has every operation's own inputs too
    observe: Callable[[Values], Tree] | None = None  # a pair's further observation, like those of its data
    drawn: dict[object, tuple[Plain, Inputs]] = field(default_factory=dict)
    bits: int = field(init=False)  # of a first look
    lifted: Inputs = field(init=False)  # on balls of those bits. The data keeps its statistics for every operation.
    _members: dict[str, Family] = field(default_factory=dict)

    def __post_init__(self) -> None:
        records = [value for value in self.plain.values() if isinstance(value, dict) and "repeat" not in value]
        has_arrays = any(list in map(type, record.values()) for record in records)
        self.bits = _MATRIX_BITS if has_arrays else QUICK_BITS
        with working(self.bits, Balls):
            self.lifted = lift(self.inputs)

    def lifted_member(self, stage: str) -> Family:
        """A pair's posterior or predictive. Call it with balls of the scene's bits running."""
        if stage not in self._members:
            self._members[stage] = self.lifted.distribution(stage)
        return self._members[stage]


def draw_scene(demand: Demand, reach: Reach, row: Row) -> Scene | None:
    """None if the row seems to hold no valid inputs. Call it with an exact arithmetic running."""
    op = demand.accepts.op
    draw = _structured_scene if op.is_structured else _model_scene if op.of_pair else _family_scene
    for attempt in range(_ATTEMPTS):
        try:
            return draw(demand, reach, row, attempt)
        except (InputError, NotCertified):
            continue
    return None


def _family_scene(demand: Demand, reach: Reach, row: Row, attempt: int) -> Scene:
    op, farthest = demand.accepts.op, math.inf
    group = "params" if "params" in op.inputs else "known"
    while True:
        own = row.stratum(f"attempt {attempt}")
        values = Values(own, reach, demand.dtype, _dimensions(demand, reach, own, op.subject), farthest)
        given = _record(demand, values, group, op.subject.parameters)
        given |= _placed(demand, values, group, given)
        member = op.subject.read(given)
        if farthest < math.inf or not values.largest_location:
            break
        if values.largest_location <= (farthest := ranges.farthest_location(member) * _WITHIN):
            break
    return Scene(row, {"params": given}, FamilyInputs(member))


def _structured_scene(demand: Demand, reach: Reach, row: Row, attempt: int) -> Scene:
    """Time grows with the square of each dimension, so the small ones have more of the bands."""
    op, own, sizes = demand.accepts.op, row.stratum(f"attempt {attempt}"), dict[str, int]()
    for size in dimensions_of(op):
        low, high = _overlap(reach.dimension, demand.accepts.size_bounds(size, sizes))
        choices = [length for length in _STRUCTURED_DIMENSIONS if low <= length <= high] or [low]
        sizes[size] = choices[own.band(size, len(choices))]
    given = structured_inputs(demand, reach, own, sizes, math.prod(_length(demand, reach, own, sizes)))
    return Scene(row, given, Inputs())


def _placed(demand: Demand, values: Values, group: str, given: Plain) -> Plain:
    """The parameters that a family places by its others, such as the ends of a truncated one."""
    family = demand.accepts.op.subject
    if not family.placed:
        return {}
    bands = _DEVIATIONS if values.reach.special else _DEVIATIONS[:1]
    deviations, is_single = bands[values.stratum.band("deviations", len(bands))], demand.dtype == "float32"
    regime = Regime(single=is_single, deviations=deviations, widths=(-4 if values.reach.special else -1, 2))
    placed = family.placed(
        {name: _exact(value) for name, value in given.items()}, Source(f"{values.chance.random()}", regime)
    )
    typed = {name: type(given[name])(x) if math.isfinite(x := to_float(value)) else x for name, value in placed.items()}
    return {name: demand.accepts.rule(group, name).fitted(value, values.sizes) for name, value in typed.items()}


def _model_scene(demand: Demand, reach: Reach, row: Row, attempt: int) -> Scene:
    """Data that would leave the posterior ill-conditioned is drawn again, on a smaller scale."""
    pair, scale = demand.accepts.op.subject, 1.0
    has_matrix = any(isinstance(p.domain, PositiveDefinite) for p in pair.prior.parameters.values())
    for _ in range(_ATTEMPTS):
        scene = _model(demand, reach, row, attempt, scale)
        with working(scene.bits, Balls):
            posterior = scene.lifted_member("posterior")
            if not all(abs(float(x)) < ranges.LARGEST for x in numbers_in(posterior)):
                break
            excess = ranges.largest_condition(posterior) / _POSTERIOR_CONDITION[demand.dtype] if has_matrix else 0
        if excess <= 1:
            return scene
        scale /= 10 * math.sqrt(min(excess, ranges.LARGEST))
    raise InputError("its posterior is not an everyday one")


def _model(demand: Demand, reach: Reach, row: Row, attempt: int, scale: float) -> Scene:
    accepts, own = demand.accepts, row.stratum(f"attempt {attempt}")
    pair: type[Pair] = accepts.op.subject
    dims = _dimensions(demand, reach, own, pair.prior)
    rows, repeat = _length(demand, reach, own, dims) if demand.sees_data else (0, 1)
    values = Values(own, reach, demand.dtype, dims)
    spreads = (max(_SPREADS[0], reach.positive[0]), min(_SPREADS[1], reach.positive[1]))
    spread = scale * (10 ** values.power(Slot("data spread", spreads, ANY)) if rows > 1 else 1.0)
    values.farthest = _WITHIN * (
        ranges.SCALE_UNITS * spread if _observes_reals(accepts.op.subject) else ranges.MOST_LOG_LOCATION
    )
    optional = [name for name in demand.optional if values.toss()]

    plain: Plain = {"prior": _record(demand, values, "prior", pair.prior.parameters)}
    prior = pair.prior.read(plain["prior"], dims)
    with_defaults = demand.sees_defaults and values.toss()
    # A default is left for granted unless the data has its own values, since it would be theirs too.
    drawn_too = [None, *optional] if with_defaults else []
    wanted = {name: p for name, p in pair.parameters.items() if p.default is None or p.varies in drawn_too}
    plain["known"] = _record(demand, values, "known", wanted, prior=prior)
    known = pair.read(plain["known"], dims, prior=prior)
    roomy_prior, roomy_known = known.with_room(prior, rows * repeat)
    if roomy_prior is not prior:
        prior, known = roomy_prior, roomy_known
        plain = {"prior": plain_record(prior), "known": plain_record(known, all_names=False, prior=prior, **dims)}

    def observer(chosen: Values) -> Observer:
        return Observer(chosen, accepts.rule("data"), spread, temper=0.1**attempt if attempt > 1 else 1.0)

    columns = _columns(demand, observer(values), known, prior, rows, optional, scale)
    plain |= {name: {"block": block, "repeat": repeat} if repeat > 1 else block for name, block in columns.items()}
    inputs = PairInputs(prior, known, read_data(known, prior, plain, dims))

    def observe(chosen: Values) -> Tree:
        chosen.farthest = values.farthest
        return observer(chosen).column(known.after(inputs.data).outcomes(prior), 1)[0]

    return Scene(row, plain, inputs, observe)


def _columns(
    demand: Demand, observer: Observer, known: Pair, prior: Family, rows: int, optional: list[str], scale: float
) -> dict[str, list[Tree]]:
    """The data, with the covariates that it needs and the `optional` inputs."""
    values, rule = observer.values, demand.accepts.rule
    scope = SimpleNamespace(**values.sizes, **known.given, prior=prior)
    columns: dict[str, list[Tree]] = {}
    limits: dict[str, list[Tree]] = {}  # known counts that bound each observation
    for name, target in known.covariates().items():
        parameter = known.parameters[target]
        if name in optional or parameter.predictive_only:
            domain = parameter.domain_in(scope)
            columns[name] = _covariate(values, domain, Slot(name, values.reach.positive, rule(name)), rows, scale)
            limits |= {target: columns[name]} if domain.discrete else {}
    if "weights" in optional:
        weights = Slot(
            "weights", (max(values.reach.positive[0], -2), min(values.reach.positive[1], 2)), rule("weights")
        )
        columns["weights"] = [values.draw(POSITIVE, weights) for _ in range(rows)]
    if not limits:
        return {"data": observer.column(known.outcomes(prior), rows) if rows else [], **columns}
    at_rows = (known.replace(**{target: exact(column[i]) for target, column in limits.items()}) for i in range(rows))
    return {"data": [observer.column(at_row.outcomes(prior), 1)[0] for at_row in at_rows], **columns}


def _covariate(values: Values, domain: Domain, slot: Slot, rows: int, scale: float) -> list[Tree]:
    """A design is scattered about zero, and often has a column of ones."""
    if not ranges.is_real(domain):
        return [values.draw(domain, slot) for _ in range(rows)]
    size = values.chance.choice(_DESIGN_SIZES) * scale
    design = values.generator.normal(0, size, (rows, *domain.sized(values.sizes)))
    if design.ndim == 2 and scale == 1 and values.toss():
        design[:, 0] = 1
    return slot.rule.fitted(design.astype(values.dtype).tolist(), values.sizes)


@cache
def _observes_reals(pair: type[Pair]) -> bool:
    with working(READING_BITS, RationalBalls):
        given = draw_model(pair, Source("any"), Source("any"), 0)
        return ranges.is_real(pair(**given["known"]).outcomes(pair.prior(**given["prior"])))


def _record(demand: Demand, values: Values, group: str, parameters: dict[str, Parameter], **scope: Any) -> Plain:
    """Parameters whose domain depends on others come last."""
    drawn: Plain = {}
    for p in sorted(parameters.values(), key=lambda p: callable(p.domain)):
        name = demand.accepts.name_for(group, p)
        factor, rule = f"{group}.{p.name}", _rule_of(demand, group, p, name)
        if p.aliases.get(name) == LOGIT:
            drawn[name] = values.logit(Slot(factor, values.reach.positive, rule))
            continue
        if isinstance(p.domain, Domain):
            domain = p.domain
        else:
            earlier = {key: _exact(value) for key, value in drawn.items()}
            domain = p.domain(SimpleNamespace(**values.sizes, **scope, **earlier))
        span = _span(p, values.reach.positive) if name == p.name and values.reach.special else values.reach.positive
        is_whole = p.usually_whole and values.toss()
        drawn[name] = values.draw(domain, Slot(factor, span, rule, is_whole))
    return {name: drawn[name] for p in parameters.values() for name in p.names if name in drawn}


def _rule_of(demand: Demand, group: str, parameter: Parameter, name: str) -> Rule:
    """A known quantity stands in for the column that varies it, so the column's rule holds for it too."""
    rule = demand.accepts.rule(group, name)
    is_filled_in = parameter.varies in demand.optional and name == parameter.name
    return rule & demand.accepts.rule(parameter.varies or "") if is_filled_in else rule


def _exact(value: Tree) -> Any:
    return exact_array(value, np.ndim(value)) if isinstance(value, list) else exact(value)


@cache
def _span(parameter: Parameter, own: Band) -> Band:
    """A positive parameter is everyday if it is so under any name, so a rate reaches down to 1 / the largest scale."""
    is_matrix = isinstance(parameter.domain, PositiveDefinite)
    if not (is_matrix or parameter.domain in (POSITIVE, NON_NEGATIVE)):
        return own
    powers = list(own)
    with working(READING_BITS, RationalBalls):
        for conversion in parameter.aliases.values():
            ends = (_exact([[10.0**power]] if is_matrix else 10.0**power) for power in own)
            powers += [round(math.log10(to_float(numbers_in(conversion.back(end))[0])), 6) for end in ends]
    return min(powers), max(powers)


def _dimensions(demand: Demand, reach: Reach, stratum: Stratum, family: type[Family]) -> dict[str, int]:
    """One class alone is an edge, so a dimension starts from 1 only where there is a matrix."""
    has_matrix = any(isinstance(p.domain, PositiveDefinite) for p in family.parameters.values())
    dims: dict[str, int] = {}
    for size in (size for p in family.parameters.values() for size in p.shape):
        if isinstance(size, str) and size not in dims:
            everyday = (max(reach.dimension[0], 1 if has_matrix else 2), reach.dimension[1])
            low, high = _overlap(everyday, demand.accepts.size_bounds(size, dims))
            dims[size] = low + stratum.band(size, high - low + 1)
    return dims


def _length(demand: Demand, reach: Reach, stratum: Stratum, dims: dict[str, int]) -> tuple[int, int]:
    """The rows of a block, and how often it repeats. The block is long enough to span every dimension."""
    least, most = _overlap(reach.length, demand.accepts.size_bounds(LENGTH, dims))
    octave = least.bit_length() - 1 + stratum.band(LENGTH, most.bit_length() - least.bit_length() + 1)
    low, high = max(least, 2**octave), min(most, 2 ** (octave + 1) - 1)
    n = stratum.chance.randint(low, high)
    rows = max(_SHORTEST_BLOCK, sum(dims.values()) + 1) + stratum.chance.randrange(_BLOCK_CHOICES)
    repeats = [k for k in (n // rows, n // rows + 1) if k > 1 and low <= k * rows <= high]
    return (rows, repeats[0]) if n > _WRITTEN_OUT and repeats else (n, 1)


def _overlap(wanted: Band, accepted: Band) -> tuple[int, int]:
    """What is wanted of what is accepted; failing that, the accepted sizes that are nearest."""
    low, high = max(wanted[0], accepted[0]), min(wanted[1], accepted[1])
    if low > high:
        low, high = (low, min(low + 1, accepted[1])) if accepted[0] > wanted[1] else (high, high)
    if not 1 <= low <= high:
        raise InputError("the function accepts no such size")
    return int(low), int(high)
