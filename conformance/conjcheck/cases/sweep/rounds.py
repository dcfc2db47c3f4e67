"""The scenes of one round, which a subject's operations draw once and share."""

from functools import lru_cache

from conjcheck.cases.sweep.scenes import Scene, draw_scene
from conjcheck.cases.sweep.scope import Demand, Reach
from conjcheck.cases.sweep.strata import ROUND, Round, Row
from conjcheck.cases.variants import dimensions_of

# Scenes that are kept. A round of scenes with matrices takes tens of megabytes.
_KEPT_OF_SCALARS, _KEPT_OF_ARRAYS = 48 * ROUND, 6 * ROUND


class Scenes:
    """They are drawn in order, since the first to ask for a factor settles its column."""

    def __init__(self, demand: Demand, reach: Reach, seed: str) -> None:
        self._demand, self._reach, self._round = demand, reach, Round(seed)
        self.drawn: list[Scene | None] = []

    def at(self, row: int) -> Scene | None:
        while len(self.drawn) <= row:
            self.drawn.append(draw_scene(self._demand, self._reach, Row(self._round, len(self.drawn))))
        return self.drawn[row]


def scenes_of(demand: Demand, reach: Reach, seed: str) -> Scenes:
    """Call it with an arithmetic running, which keeps other threads out."""
    op = demand.accepts.op
    kept, key = _kept_rounds(op.subject), (_what_shapes_scenes(demand), reach, seed)
    if key not in kept:
        most = _KEPT_OF_ARRAYS if dimensions_of(op) else _KEPT_OF_SCALARS
        if sum(len(scenes.drawn) for scenes in kept.values()) >= most:
            kept.popitem()  # the newest, since the next operation starts again from the first round
        kept[key] = Scenes(demand, reach, seed)
    return kept[key]


@lru_cache(maxsize=1)
def _kept_rounds(subject: type) -> dict[object, Scenes]:
    """A subject's operations are checked one after another, so one subject's are enough."""
    return {}


def _what_shapes_scenes(demand: Demand) -> tuple[object, ...]:
    """All of a demand but its operation, and the rules for that operation's own inputs."""
    op = demand.accepts.op
    rules = tuple((path, rule) for path, rule in demand.accepts.rules if path[0] not in op.own_inputs)
    others = (value for value in vars(demand).values() if value is not demand.accepts)
    return "params" in op.inputs, tuple(dimensions_of(op)), rules, *others
