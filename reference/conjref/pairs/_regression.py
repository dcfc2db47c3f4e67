"""What the linear regressions share. X is the design, with a row of p regressors for each observation y."""

from math import prod
from typing import Any

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import filled, symmetric
from conjref.families._compound import NormalCompound
from conjref.model import Data, Rows, Vector, parameter
from conjref.model.rows import Term
from conjref.pairs._normal_unknown import UnknownSpread, student

UPDATE = "kappa K = kappa + X'X; mean B = K^-1 (kappa mean + X'y)"
RESIDUALS = "SS = (y - X B)' (y - X B) + (B - mean)' kappa (B - mean)"


def regressors(size: str) -> Any:
    """The row to predict at. The input `design` holds those of the data."""
    return parameter(Vector(size), varies="design", predictive_only=True)


class UnknownNoise(UnknownSpread, abstract=True):
    gain_form = "kappa"
    regressors = regressors("p")

    def predictive(self, belief: NormalCompound) -> Any:
        return student(*belief.forecast(self.regressors))

    def expected_log_likelihood(self, belief: NormalCompound, x: Any) -> Number:
        return belief.expected_log_normal(x, self.regressors)

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return statistic_definitions(rows, lambda known, x: known.regressors)

    def statistics_under(self, prior: NormalCompound, data: Data) -> dict[str, Any]:
        return statistics(data, len(prior.mean))


def update(prior: NormalCompound, *parts: Data) -> tuple[Array, Array, Array]:
    """The posterior's mean (p by d) and kappa, and SS (d by d), given the rows of all the parts."""
    gram, moments = normal_equations(*prior.sizes, *parts)
    kappa = prior.kappa + gram
    mean = fn.inverse(kappa) @ (prior.kappa @ prior.mean_matrix + moments)
    shift = mean - prior.mean_matrix
    residuals = sum(part.residual_squares("design", mean) for part in parts)
    return mean, kappa, symmetric(residuals + shift.T @ prior.kappa @ shift)


def normal_equations(p: int, d: int, *parts: Data) -> tuple[Array, Array]:
    """X'X (p by p) and X'y (p by d)."""
    products = sum((part.beside("design").squares_about(0) for part in parts if len(part)), filled(0, p + d, p + d))
    return products[:p, :p], products[:p, p:]


def statistics(data: Data, p: int) -> dict[str, Any]:
    """The means of y and of the design's columns, and the sums of products of their deviations from them."""
    found = {"n": data.n, "mean": data.mean, "scatter": data.scatter}
    if not len(data):
        means, scatter = filled(0, p), filled(0, p, p + prod(data.shape))
    else:
        both = data.beside("design")
        means, scatter = both.mean[:p], both.scatter[:p]
    cross = scatter[:, p:].reshape(p, *data.shape)
    return found | {"design_mean": means, "design_scatter": scatter[:, :p], "cross_scatter": cross}


def statistic_definitions(rows: Rows, design_row: Term) -> dict[str, Any]:
    return {
        "design_mean": rows.mean(design_row),
        "design_scatter": rows.scatter(design_row),
        "cross_scatter": rows.scatter(design_row, lambda known, y: y),
    }
