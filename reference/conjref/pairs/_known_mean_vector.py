"""What the Wishart and inverse Wishart priors share when a normal vector's mean is known."""

from typing import Any, ClassVar

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import quadratic
from conjref.families.multivariate_t import MultivariateT
from conjref.families.wishart import Wishart
from conjref.model import Data, Domain, Family, Rows, Vector, parameter, vector
from conjref.model.canonical import CanonicalPair
from conjref.pairs._compound_theory import spread_data, spread_log_jacobian


class KnownMeanVector(CanonicalPair, abstract=True):
    power: ClassVar[int]  # the precision is theta^power

    mean = parameter(Vector("d"))

    def precision_under(self, belief: Any) -> Wishart:
        """The distribution of the precision matrix."""
        raise NotImplementedError

    def outcomes(self, prior: Family) -> Domain:
        return Vector(len(self.mean))

    def predictive(self, belief: Family) -> MultivariateT:
        precision = self.precision_under(belief)
        df = precision.df - (len(self.mean) - 1)
        return MultivariateT(df=df, loc=self.mean, shape_matrix=precision.inverse_scale / df)

    def log_base(self, data: Data) -> Number:
        return fn.log_2pi() * data.n * len(self.mean) / -2

    def expected_log_likelihood(self, belief: Family, x: Array) -> Number:
        precision = self.precision_under(belief)
        squares = quadratic(precision.expectation(), x - self.mean)
        return (precision.mean_log_det() - fn.log_2pi() * len(x) - squares) / 2

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {"squares": rows.total(lambda known, x: np.outer(x - known.mean, x - known.mean))}

    def statistics(self, data: Data) -> dict[str, Any]:
        return {"n": data.n, "sum": data.sum, "squares": data.squares_about(self.mean)}

    def pseudo_data(self, belief: Family, convention: str) -> dict[str, Any]:
        return dict(zip(("observations", "squares"), spread_data(belief, self.power, convention), strict=True))

    def natural(self, theta: Array) -> Array:
        return vector(theta if self.power > 0 else fn.inverse(theta)) / -2

    def totals(self, prior: Any, data: Data) -> Array:
        return vector(data.squares_about(self.mean))

    def log_partition(self, theta: Array) -> Number:
        return fn.logdet(theta) * self.power / -2

    def log_jacobian(self, theta: Array) -> Number:
        return spread_log_jacobian(theta, self.power)

    def to_canonical(self, belief: Family) -> tuple[Array, Number]:
        df, squares = spread_data(belief, self.power, "haldane")
        return vector(squares), df - (len(self.mean) + 1)

    def from_canonical(self, tau: Array, nu: Number) -> Family:
        d = len(self.mean)
        return self.prior(df=nu + d + 1, **{"inverse_scale" if self.power > 0 else "scale": tau.reshape(d, d)})
