"""Telling from an integrand's values, far beyond the nodes, that its mass or a moment diverges."""

from dataclasses import dataclass
from itertools import pairwise

from conjref.arithmetic import NEG_INF, Extended, Number, fn, working
from conjref.errors import NotCertified
from conjref.integrate.tally import ROUGH_NATS, Integrand, Sample, log_terms
from conjref.numerics.charts import Chart

_SPARE_BITS = 400
_NOISE_BITS = 200  # of those, that cancellation may cost
_DECADES_FURTHER = (0, 4, 8)
_WAVERING_NATS = 1000  # by which a term may bend down between those places, and still count as level
_EXPLOSION_PLACES = (90, 180)  # in a logarithm: further out, a moment such as exp(x) has no value at any precision
_EXPLOSION_BITS = 1_200  # which holds exp(x^4) there
_EXPLOSION_GROWTH = 1000  # of a term's logarithm, from the first place to the second
_RATIO_SLACK = 1e-6


@dataclass(frozen=True)
class FarTerms:
    """A term's index is 0 for the mass, and counts the moments from 1. Places are offsets from `centre`."""

    f: Integrand
    chart: Chart
    centre: Number
    scale: Number

    def never_decaying(self, indices: set[int], offset: Number, nats: float) -> set[int]:
        """Those that are level or rising, and not bending down, from `offset` onward."""
        with working(fn.bits + _SPARE_BITS):
            places = [fn.middle(offset * 10**power) for power in _DECADES_FURTHER]
            near, middle, far = (self._at(place, nats)[1] for place in places)
            if not (near and middle and far):
                return set()
            first, second = (abs((b - a) / self.scale) for a, b in pairwise(places))
            noise = fn.real(2) ** (_NOISE_BITS - fn.bits)

            def falls(i: int) -> bool:
                inner, outer = (middle[i] - near[i]) / first, (far[i] - middle[i]) / second
                return any(slope + noise < 0 for slope in (inner, outer, outer - inner + _WAVERING_NATS / first))

            return {i for i in indices if not falls(i)}

    def exploding(self, side: int) -> dict[int, Number]:
        """The moments that outgrow the density as exp(2x) does exp(-x), each with a value from far out.

        A moment's logarithm must be the larger, and the density's must not be catching up with it.
        """
        if not self.chart.logarithmic or self.f.rough:
            return {}
        with working(fn.bits + _EXPLOSION_BITS):
            try:
                (_, near), (sample, far) = (self._at(side * place, ROUGH_NATS) for place in _EXPLOSION_PLACES)
            except NotCertified:
                return {}
            if not (near and far and near[0] < 0 and far[0] < 0):
                return {}

            def explodes(i: int) -> bool:
                if isinstance(near[i], Extended) or isinstance(far[i], Extended):
                    return False
                keeps_its_lead = far[i] / -far[0] > near[i] / -near[0] * (1 - _RATIO_SLACK)
                return bool(far[i] > _EXPLOSION_GROWTH * near[i] > 0 and keeps_its_lead)

            return {i: value for i, value in enumerate(sample[1], 1) if explodes(i)}

    def _at(self, offset: Number, nats: float) -> tuple[Sample, list[Number]]:
        """With the log of each term per unit of the coordinate. There are none where the integrand is zero."""
        x, log_slope = self.chart.point(self.centre + offset)
        sample = self.f.sample(x, nats)
        return sample, [] if sample[0] is NEG_INF else log_terms(sample, log_slope)
