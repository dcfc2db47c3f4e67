from typing import Any

from conjref.arithmetic import Array, Number, fn
from conjref.families.von_mises import VonMises
from conjref.families.von_mises_concentration import VonMisesConcentration
from conjref.model import Circle, Data, Family, Rows, parameter, vector
from conjref.model.canonical import CanonicalPair


class VonMisesKnownDirection(CanonicalPair):
    """Angles with a known direction and an unknown concentration."""

    likelihood, prior = VonMises, VonMisesConcentration
    formulas = {
        "model": "x ~ VonMises(loc, concentration = theta)",
        "update": "count + n; resultant + sum cos(x - loc)",
    }
    source = "conjugate-models 0.14.0, von_mises_known_direction"

    loc = parameter(Circle())

    def observation(self, theta: Number) -> VonMises:
        return VonMises(loc=self.loc, concentration=theta)

    def posterior(self, prior: VonMisesConcentration, data: Data) -> VonMisesConcentration:
        return VonMisesConcentration(count=prior.count + data.n, resultant=prior.resultant + self._resultant(data))

    def log_base(self, data: Data) -> Number:
        return -data.n * fn.log_2pi()

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {"sum_centred_cos": rows.total(lambda known, x: fn.cos(x - known.loc))}

    def statistics(self, data: Data) -> dict[str, Any]:
        return {"n": data.n, "sum_centred_cos": self._resultant(data)}

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        return {"flat": VonMisesConcentration(count=fn.number(0), resultant=fn.number(0))}

    def pseudo_data(self, belief: VonMisesConcentration, convention: str) -> dict[str, Any]:
        return {"observations": belief.count, "sum_centred_cos": belief.resultant}

    def natural(self, theta: Number) -> Array:
        return vector(theta)

    def totals(self, prior: Any, data: Data) -> Array:
        return vector(self._resultant(data))

    def log_partition(self, theta: Number) -> Number:
        return fn.log(fn.bessel_i(0, theta))

    def log_jacobian(self, theta: Number) -> Number:
        return fn.number(0)

    def to_canonical(self, belief: VonMisesConcentration) -> tuple[Array, Number]:
        return vector(belief.resultant), belief.count

    def from_canonical(self, tau: Array, nu: Number) -> VonMisesConcentration:
        return VonMisesConcentration(count=nu, resultant=tau[0])

    def _resultant(self, data: Data) -> Number:
        return data.total(lambda x: fn.cos(x - self.loc))
