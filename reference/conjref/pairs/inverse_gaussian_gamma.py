from typing import Any

from conjref.arithmetic import Number, fn
from conjref.families.gamma import Gamma
from conjref.families.inverse_gaussian import InverseGaussian
from conjref.families.inverse_gaussian_gamma import InverseGaussianGamma
from conjref.model import POSITIVE, Data, Domain, Rows, parameter
from conjref.pairs._normal_known import SpreadPair


class InverseGaussianKnownMean(SpreadPair):
    """First-passage times with a known mean and an unknown shape."""

    likelihood, predicts = InverseGaussian, InverseGaussianGamma
    formulas = {
        "model": "x ~ InverseGaussian(mean, shape = theta)",
        "update": "shape + n/2; rate + sum (x - mean)^2 / (2 mean^2 x)",
        "predictive": "mean; shape; rate",
    }

    mean = parameter(POSITIVE)

    def observation(self, theta: Number) -> InverseGaussian:
        return InverseGaussian(mean=self.mean, shape=theta)

    def outcomes(self, prior: Gamma) -> Domain:
        return POSITIVE

    def total(self, data: Data) -> Number:
        return data.total(lambda x: (x - self.mean) * (x - self.mean) / fn.real(x)) / (2 * self.mean * self.mean)

    def predictive(self, belief: Gamma) -> InverseGaussianGamma:
        return InverseGaussianGamma(mean=self.mean, shape=belief.shape, rate=belief.rate)

    def log_base(self, data: Data) -> Number:
        return super().log_base(data) - 3 * data.sum_log / 2

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {"deviance": rows.total(lambda known, x: (x / known.mean - 1) * (x / known.mean - 1) / x)}

    def statistics(self, data: Data) -> dict[str, Any]:
        """The deviance is sum (x - mean)^2 / (mean^2 x)."""
        return {"n": data.n, "deviance": 2 * self.total(data), "sum_log": data.sum_log}
