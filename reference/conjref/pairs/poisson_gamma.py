from typing import Any

from conjref.arithmetic import Array, Number, fn
from conjref.families.gamma import Gamma
from conjref.families.negative_binomial import NegativeBinomial
from conjref.families.poisson import Poisson
from conjref.model import POSITIVE, Data, Family, Rows, parameter, vector
from conjref.model.canonical import CanonicalPair


class PoissonGamma(CanonicalPair):
    """Counts with an unknown rate."""

    likelihood, prior, predicts = Poisson, Gamma, NegativeBinomial
    formulas = {
        "model": "x ~ Poisson(rate = theta exposure)",
        "update": "shape + sum x; rate + sum exposure",
        "predictive": "successes = shape; p = rate / (rate + exposure)",
    }
    source = "Conjugate Priors & the Exponential Family, table of standard pairs"
    estimate = ("events", "exposure")

    exposure = parameter(POSITIVE, default=1, varies="exposure")

    def observation(self, theta: Number) -> Poisson:
        return Poisson(rate=theta * self.exposure)

    def posterior(self, prior: Gamma, data: Data) -> Gamma:
        return Gamma(shape=prior.shape + data.sum, rate=prior.rate + self.total_of("exposure", data))

    def predictive(self, belief: Gamma) -> NegativeBinomial:
        return NegativeBinomial(successes=belief.shape, p=belief.rate / (belief.rate + self.exposure))

    def log_base(self, data: Data) -> Number:
        terms = ((fn.xlogy(x, known.exposure) - fn.log_factorial(x)) * weight for known, x, weight in self.rows(data))
        return fn.total(terms, len(data))

    def expected_log_likelihood(self, belief: Gamma, x: Number) -> Number:
        log_rate, rate = belief.mean_stats()
        return x * (log_rate + fn.log(self.exposure)) - rate * self.exposure - fn.log_factorial(x)

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {"exposure": rows.total(lambda known, x: known.exposure)}

    def statistics(self, data: Data) -> dict[str, Any]:
        return super().statistics(data) | {"exposure": self.total_of("exposure", data)}

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        zero, one = fn.number(0), fn.number(1)
        shapes = {"flat": one, "jeffreys": one / 2, "haldane": zero}
        return {name: Gamma(shape=shape, rate=zero) for name, shape in shapes.items()}

    def pseudo_data(self, belief: Gamma, convention: str) -> dict[str, Any]:
        events = belief.shape - int(convention == "mode")
        return {"observations": belief.rate / self.exposure, "events": events, "exposure": belief.rate}

    def log_jacobian(self, theta: Number) -> Number:
        return -fn.log(theta)

    def to_canonical(self, belief: Gamma) -> tuple[Array, Number]:
        return vector(belief.shape), belief.rate / self.exposure

    def from_canonical(self, tau: Array, nu: Number) -> Gamma:
        return Gamma(shape=tau[0], rate=nu * self.exposure)
