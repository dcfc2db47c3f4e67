"""What a sweep is asked to draw: how far each factor reaches, and what the function under test can be sent."""

from dataclasses import dataclass

from conjcheck.cases import ranges
from conjcheck.cases.accepts.declaration import Accepts
from conjcheck.cases.case import DType
from conjref.operations import Operation
from conjref.tails import Univariate

Band = tuple[float, float]


@dataclass(frozen=True)
class Reach:
    """Sizes are powers of ten."""

    positive: Band = (ranges.LEAST_POWER, ranges.MOST_POWER)
    location: Band = (-2, ranges.MOST_POWER)
    share: float = ranges.LEAST_POWER  # of a probability's distance from 0 and 1
    length: Band = (1, ranges.MOST_OBSERVATIONS)
    dimension: Band = (1, ranges.MOST_DIMENSIONS)
    condition: float = ranges.MOST_CONDITION_POWER
    tail: float = ranges.LEAST_TAIL
    special: bool = True  # whole and half-whole parameters, and locations of zero


EVERYDAY = Reach()
FOR_SAMPLERS = Reach(positive=(ranges.LEAST_POWER, 9))  # they change their method, or give up, at large counts
BENIGN = Reach((0.1, 0.9), (0, 0.9), -0.9, (2, 7), (2, 3), 1, 0.05, special=False)
# Where every value takes a quadrature, whose time grows with the parameters.
MODERATE = Reach((-1, 3), (-2, 2), -2, (1, 500), (1, 4), 2, 1e-6)


def reach_of(op: Operation) -> Reach:
    """The everyday ranges, or as much of them as the reference answers quickly."""
    sums_tails = op.family and issubclass(op.family, Univariate) and op.family.mass_ratio
    if op.is_random:
        return FOR_SAMPLERS
    if op.quadrature_axes or (op.compares and sums_tails):
        return MODERATE
    return EVERYDAY


@dataclass(frozen=True)
class Demand:
    """All that a function's declarations say about the cases that it can be sent."""

    accepts: Accepts
    dtype: DType = "float64"
    optional: tuple[str, ...] = ()  # inputs such as weights, which it names
    sees_data: bool = True  # otherwise it answers only for the prior predictive
    sees_defaults: bool = True  # otherwise it takes known quantities that have a default for granted
