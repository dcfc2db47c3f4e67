from typing import Any

from conjref.arithmetic import Number, fn
from conjref.families.compound_von_mises import CompoundVonMises
from conjref.families.von_mises import VonMises, mean_resultant
from conjref.model import POSITIVE, Data, Family, Pair, parameter


class VonMisesVonMises(Pair):
    """Angles with a known concentration and an unknown direction."""

    likelihood, prior, predicts = VonMises, VonMises, CompoundVonMises
    formulas = {
        "model": "x ~ VonMises(loc = theta, known concentration)",
        "update": "concentration' e^(i loc') = concentration e^(i loc) + known concentration sum e^(i x)",
        "predictive": "loc; concentration = known concentration; loc_concentration = concentration",
    }

    concentration = parameter(POSITIVE)

    def observation(self, theta: Number) -> VonMises:
        return VonMises(loc=theta, concentration=self.concentration)

    def posterior(self, prior: VonMises, data: Data) -> VonMises:
        if data.n == 0:
            return prior
        across = prior.concentration * fn.cos(prior.loc) + self.concentration * data.total(fn.cos)
        up = prior.concentration * fn.sin(prior.loc) + self.concentration * data.total(fn.sin)
        return VonMises(loc=fn.atan2(up, across), concentration=fn.sqrt(across * across + up * up))

    def predictive(self, belief: VonMises) -> CompoundVonMises:
        return CompoundVonMises(
            loc=belief.loc, concentration=self.concentration, loc_concentration=belief.concentration
        )

    def log_base(self, data: Data) -> Number:
        return -data.n * (fn.log_2pi() + fn.log(fn.bessel_i(0, self.concentration)))

    def log_evidence(self, prior: VonMises, data: Data) -> Number:
        before, after = (fn.bessel_i(0, belief.concentration) for belief in (prior, self.posterior(prior, data)))
        return self.log_base(data) + fn.log(after) - fn.log(before)

    def expected_log_likelihood(self, belief: VonMises, x: Number) -> Number:
        length = mean_resultant(belief.concentration)
        return self.log_base(Data([x])) + self.concentration * length * fn.cos(x - belief.loc)

    def statistics(self, data: Data) -> dict[str, Any]:
        return {"n": data.n, "sum_cos": data.total(fn.cos), "sum_sin": data.total(fn.sin)}

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        return dict.fromkeys(("flat", "jeffreys"), VonMises(loc=fn.number(0), concentration=fn.number(0)))

    def pseudo_data(self, belief: VonMises, convention: str) -> dict[str, Any]:
        """Only a resultant is kept. The fewest observations that have it all point the same way."""
        length = belief.concentration / self.concentration
        sums = {"sum_cos": length * fn.cos(belief.loc), "sum_sin": length * fn.sin(belief.loc)}
        return {"aligned_observations": length} | sums
