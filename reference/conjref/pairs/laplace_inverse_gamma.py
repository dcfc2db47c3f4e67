from typing import Any

from conjref.arithmetic import Number, fn
from conjref.families.double_lomax import DoubleLomax
from conjref.families.inverse_gamma import InverseGamma
from conjref.families.laplace import Laplace
from conjref.model import REAL, Data, Rows, parameter
from conjref.pairs._rate import ScalePair


class LaplaceInverseGamma(ScalePair):
    """Laplace observations with a known location and an unknown scale."""

    likelihood, predicts = Laplace, DoubleLomax
    formulas = {
        "model": "x ~ Laplace(loc, scale = theta)",
        "update": "shape + n; scale + sum abs(x - loc)",
        "predictive": "loc; shape; scale",
    }

    loc = parameter(REAL)

    def observation(self, theta: Number) -> Laplace:
        return Laplace(loc=self.loc, scale=theta)

    def total(self, data: Data) -> Number:
        return data.total(lambda x: abs(x - self.loc))

    def predictive(self, belief: InverseGamma) -> DoubleLomax:
        return DoubleLomax(loc=self.loc, shape=belief.shape, scale=belief.scale)

    def log_base(self, data: Data) -> Number:
        return -data.n * fn.log(2)

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {"sum_absolute_deviations": rows.total(lambda known, x: abs(x - known.loc))}

    def statistics(self, data: Data) -> dict[str, Any]:
        return {"n": data.n, "sum_absolute_deviations": self.total(data)}
