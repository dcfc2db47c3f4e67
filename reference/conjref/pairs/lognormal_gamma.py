from typing import Any

from conjref.arithmetic import Number, fn
from conjref.families.gamma import Gamma
from conjref.families.log_student_t import LogStudentT
from conjref.families.lognormal import Lognormal
from conjref.model import POSITIVE, REAL, Data, Domain, Rows, parameter
from conjref.pairs._normal_known import SpreadPair, moments


class LognormalGamma(SpreadPair):
    """Log-normal observations whose logarithms have an unknown precision."""

    likelihood, predicts = Lognormal, LogStudentT
    formulas = {
        "model": "x ~ Lognormal(mu, sigma = 1 / sqrt(theta))",
        "update": "shape + n/2; rate + sum (log x - mu)^2 / 2",
        "predictive": "df = 2 shape; loc = mu; scale = sqrt(rate / shape)",
    }

    mu = parameter(REAL)

    def observation(self, theta: Number) -> Lognormal:
        return Lognormal(mu=self.mu, sigma=1 / fn.sqrt(theta))

    def outcomes(self, prior: Gamma) -> Domain:
        return POSITIVE

    def total(self, data: Data) -> Number:
        return data.map(fn.log).squares_about(self.mu) / 2

    def predictive(self, belief: Gamma) -> LogStudentT:
        return LogStudentT(**self.t_about(self.mu, belief))

    def log_base(self, data: Data) -> Number:
        return super().log_base(data) - data.sum_log

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {"sum_squared_deviations": rows.total(lambda known, x: (fn.log(x) - known.mu) ** 2)}

    def statistics(self, data: Data) -> dict[str, Any]:
        return moments(data.map(fn.log), "_log") | {"sum_squared_deviations": 2 * self.total(data)}
