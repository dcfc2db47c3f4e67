from typing import Any

from conjref.arithmetic import Number, fn
from conjref.families.burr import Burr
from conjref.families.inverse_gamma import InverseGamma
from conjref.families.weibull import Weibull
from conjref.model import POSITIVE, Data, Domain, Rows, parameter
from conjref.pairs._rate import ScalePair


class WeibullInverseGamma(ScalePair):
    """Lifetimes with a known shape. The unknown is scale^shape."""

    likelihood, predicts = Weibull, Burr
    formulas = {
        "model": "x ~ Weibull(known shape, scale = theta^(1 / known shape))",
        "update": "shape + n; scale + sum x^known shape",
        "predictive": "power = known shape; shape; scale^(1 / known shape)",
    }
    source = "conjugate-models 0.14.0, weibull_inverse_gamma_known_shape"

    shape = parameter(POSITIVE)

    def observation(self, theta: Number) -> Weibull:
        return Weibull(shape=self.shape, scale=fn.power(theta, 1 / self.shape))

    def outcomes(self, prior: InverseGamma) -> Domain:
        return POSITIVE

    def total(self, data: Data) -> Number:
        return data.total(lambda x: fn.power(x, self.shape))

    def predictive(self, belief: InverseGamma) -> Burr:
        return Burr(power=self.shape, shape=belief.shape, scale=fn.power(belief.scale, 1 / self.shape))

    def log_base(self, data: Data) -> Number:
        return data.n * fn.log(self.shape) + (self.shape - 1) * data.sum_log

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {"sum_power": rows.total(lambda known, x: fn.power(x, known.shape))}

    def statistics(self, data: Data) -> dict[str, Any]:
        return {"n": data.n, "sum_power": self.total(data), "sum_log": data.sum_log}
