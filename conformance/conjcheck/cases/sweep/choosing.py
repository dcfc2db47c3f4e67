"""Choosing an operation's own inputs, such as `x`, for a scene."""

from dataclasses import dataclass
from typing import Any

from conjcheck.cases.accepts.rules import ANY
from conjcheck.cases.case import Plain, Tree, flat
from conjcheck.cases.generation.inputs import RecipeChooser, Setting, neighbour_of
from conjcheck.cases.generation.regimes import Recipe
from conjcheck.cases.live import settled
from conjcheck.cases.sweep.points import Terrain, position
from conjcheck.cases.sweep.scenes import Scene
from conjcheck.cases.sweep.scope import Demand, Reach
from conjcheck.cases.sweep.strata import OWN_SIZE, Stratum
from conjcheck.cases.sweep.values import Slot, Values, rounded
from conjcheck.cases.variants import sizes_of
from conjref.caching import cached_property
from conjref.domains import Domain
from conjref.errors import InputError
from conjref.inputs.records import Inputs
from conjref.numerics.drawing import Regime, Source
from conjref.quantities.inputs import Asked, Input, Point, Probability
from conjref.reading import read_inputs, read_own

_ATTEMPTS = 3
_FIXED_DIFFER = 0.75
_PLAIN = Recipe("stress-000", "sweep", "")
_REGIMES = {"float64": Regime(bits=53), "float32": Regime(bits=24, single=True)}
_LEAST_UPPER_TAIL = {"float64": 0.0, "float32": 2.0**-22}  # that the type tells from nothing
_LEAST_LOWER_TAIL = {"float64": 0.0, "float32": 2.0**-24}


def with_own_inputs(demand: Demand, reach: Reach, scene: Scene) -> tuple[Plain, Inputs]:
    """All of a case's inputs, plain and as read. Raises InputError. Call it with an exact arithmetic running."""
    accepts, op = demand.accepts, demand.accepts.op
    for attempt in range(_ATTEMPTS if op.own_inputs else 0):
        try:
            plain, inputs = _drawn(demand, reach, scene, attempt)
        except InputError:
            if attempt == _ATTEMPTS - 1:
                raise
            continue
        if accepts.holds(plain):
            return plain, inputs
        if attempt == _ATTEMPTS - 1 and (fitted := accepts.fitted(plain)):
            return fitted, read_inputs(op, fitted)
    if op.own_inputs or not accepts.holds(scene.plain):
        raise InputError("the function does not accept these inputs")
    return scene.plain, scene.inputs


def _drawn(demand: Demand, reach: Reach, scene: Scene, attempt: int) -> tuple[Plain, Inputs]:
    """Operations that take the same inputs get the same values, which are then drawn once."""
    op = demand.accepts.op
    kinds = op.takes(Input)
    key = (op.stage, attempt, *kinds.items())
    if key not in scene.drawn:
        stratum = scene.row.later_stratum(f"{op.stage} {' '.join(kinds)} {attempt}")
        setting = Setting(op.subject, scene.plain)
        setting.shared = scene.inputs
        chooser = SweepChooser(setting, op, _PLAIN, _LateSource(stratum, demand), demand, reach, scene, stratum)
        own = {name: kind.draw(chooser) for name, kind in kinds.items() if isinstance(kind, Point | Probability)}
        if len(own) == len(kinds) and all(type(x) in (int, float) for x in flat(own)):
            asked = Asked(scene.inputs, op.stage, op.family, sizes_of(op, scene.plain))
            scene.drawn[key] = scene.plain | own, read_own(kinds, own, asked)
        else:
            inputs, plain = settled(op, setting.inputs_with(op, chooser))
            scene.drawn[key] = plain, inputs
    return scene.drawn[key]


class _LateSource(Source):
    """Shares the stratum's chances, since seeding more of them takes as long as a simple case does."""

    def __init__(self, stratum: Stratum, demand: Demand) -> None:
        self.regime, self._random, self._seen = _REGIMES[demand.dtype], stratum.chance, set()


@dataclass(frozen=True)
class SweepChooser(RecipeChooser):
    """Places points and probabilities by the stratum's band of position. The rest it chooses as a fixture does."""

    demand: Demand
    reach: Reach
    scene: Scene
    stratum: Stratum

    @cached_property
    def _values(self) -> Values:
        return Values(self.stratum, self.reach, self.demand.dtype, sizes_of(self.op, self.scene.plain))

    def point(self) -> Any:
        member = self.scene.inputs.distribution(self.op.stage)
        if not member.sample:
            return super().point()
        return Terrain(member, self.demand.dtype, self.stratum.chance).point(*position(self.stratum, self.reach.tail))

    def observation(self) -> Tree:
        assert self.scene.observe
        return self.scene.observe(self._values)

    def neighbour(self) -> dict[str, Any]:
        """Mostly it differs in the fixed parameters too, such as a Pareto's scale, which no fixture's does."""
        with_fixed = self.stratum.chance.random() < _FIXED_DIFFER
        return neighbour_of(self.scene.inputs.distribution(self.op.stage), self.source, with_fixed=with_fixed)

    def probability(self) -> float:
        (side, tail), dtype = position(self.stratum, self.reach.tail), self.demand.dtype
        level = max(tail, _LEAST_LOWER_TAIL[dtype]) if side < 0 else 1 - max(tail, _LEAST_UPPER_TAIL[dtype])
        return rounded(level, dtype)

    def value(self, domain: Domain) -> Any:
        if domain.shape or domain.discrete:
            return super().value(domain)
        return self._values.draw(domain, Slot(OWN_SIZE, self.reach.positive, ANY))
