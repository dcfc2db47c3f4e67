"""A structured model's inputs for one stratum. The model draws them, and the stratum sets their sizes."""

from conjcheck.cases.case import Plain
from conjcheck.cases.sweep.scope import Demand, Reach
from conjcheck.cases.sweep.strata import Stratum
from conjref.inputs.structured import in_lists
from conjref.model import Structured
from conjref.numerics.drawing import Regime, Source

_BITS = {"float64": 53, "float32": 24}
_THINNESS = {"float64": (0, 0, 0, 0, 2, 4, 8, 14), "float32": (0, 0, 2, 4)}  # octaves nearer to singular
_VARIED = 0.6  # the share of cases that have one of the model's variations


def structured_inputs(demand: Demand, reach: Reach, stratum: Stratum, sizes: dict[str, int], n: int) -> Plain:
    """Those of all the model's operations. Only a reach with special values leaves generic and moderate ones."""
    model: type[Structured] = demand.accepts.op.subject
    thinness = _THINNESS[demand.dtype]
    thin = thinness[stratum.band("condition", len(thinness))] if reach.special else 0
    source = Source(stratum.seed, Regime(bits=_BITS[demand.dtype], single=demand.dtype == "float32", thin=thin))
    given = model.draw(source, sizes, n, [name for name in demand.optional if stratum.chance.random() < 0.5])

    def size(name: str, low: float, high: float) -> float:
        decades = round(high - low)
        return 10 ** (low + (high - low) * (stratum.band(name, decades) + stratum.chance.random()) / decades)

    if reach.special:
        if model.variations and stratum.chance.random() < _VARIED:
            model.variations[stratum.band("variation", len(model.variations))](given, source)
        model.rescale(given, size)
    return in_lists(given, single=source.regime.single)
