from typing import Any

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import filled, quadratic
from conjref.families.multivariate_normal import MultivariateNormal
from conjref.families.normal import Normal
from conjref.model import POSITIVE, REAL, RECIPROCAL, ROOT, Data, Domain, Family, Pair, Rows, alias, parameter
from conjref.pairs._regression import normal_equations, regressors, statistic_definitions, statistics


class LinearRegressionMultivariateNormal(Pair):
    """Linear regression with unknown coefficients, and noise of known variance."""

    id = "linear_regression-multivariate_normal"
    likelihood, prior, predicts = Normal, MultivariateNormal, Normal
    estimate = ("cross", "gram")
    gain_form = "precision"
    source = "The Book of Statistical Proofs, https://statproofbook.github.io/P/blrkc-post"
    formulas = {
        "model": "y ~ Normal(mean = regressors . theta, variance)",
        "update": "precision P = precision + X'X / variance; mean = P^-1 (precision mean + X'y / variance)",
        "predictive": "mean = r . mean; variance + r' covariance r; r = regressors",
    }

    variance = parameter(POSITIVE)
    sd = alias(variance, ROOT)
    precision = alias(variance, RECIPROCAL)
    regressors = regressors("d")

    def observation(self, theta: Array) -> Normal:
        return Normal(mean=self.regressors @ theta, variance=self.variance)

    def outcomes(self, prior: Family) -> Domain:
        return REAL

    def posterior(self, prior: MultivariateNormal, data: Data) -> MultivariateNormal:
        gram, moments = normal_equations(len(prior.mean), 1, data)
        precision = prior.precision + gram / self.variance
        mean = fn.inverse(precision) @ (prior.precision @ prior.mean + moments.ravel() / self.variance)
        return MultivariateNormal(mean=mean, precision=precision)

    def predictive(self, belief: MultivariateNormal) -> Normal:
        variance = self.variance + quadratic(belief.covariance, self.regressors)
        return Normal(mean=self.regressors @ belief.mean, variance=variance)

    def log_evidence(self, prior: MultivariateNormal, data: Data) -> Number:
        belief = self.posterior(prior, data)
        squares = data.residual_squares("design", belief.mean.reshape(-1, 1)).item()
        fit = ((fn.log_2pi() + fn.log(self.variance)) * data.n + squares / self.variance) / -2
        return fit + prior.log_density(belief.mean) + belief.log_normaliser()

    def expected_log_likelihood(self, belief: MultivariateNormal, x: Number) -> Number:
        doubt = quadratic(belief.covariance, self.regressors) / self.variance
        return self.observation(belief.mean).log_density(x) - doubt / 2

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        p = dims["d"]
        return dict.fromkeys(("flat", "jeffreys"), MultivariateNormal(mean=filled(0, p), precision=filled(0, p, p)))

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return statistic_definitions(rows, lambda known, x: known.regressors)

    def statistics_under(self, prior: MultivariateNormal, data: Data) -> dict[str, Any]:
        return statistics(data, len(prior.mean))

    def pseudo_data(self, belief: MultivariateNormal, convention: str) -> dict[str, Any]:
        """X'X and X'y of a pretended design."""
        gram = belief.precision * self.variance
        return {"gram": gram, "cross": gram @ belief.mean}
