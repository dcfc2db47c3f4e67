from typing import Any

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import filled, log_det, quadratic, trace_of_product
from conjref.families.multivariate_normal import MultivariateNormal
from conjref.model import INVERSE, Data, Domain, Family, PositiveDefinite, Vector, alias, parameter
from conjref.model.canonical import CanonicalPair


class MultivariateNormalMultivariateNormal(CanonicalPair):
    """Vectors with an unknown mean and a known covariance matrix."""

    likelihood = prior = predicts = MultivariateNormal
    estimate = ("shift", "precision")
    gain_form = "precision"
    source = "conjugate-models 0.14.0, conjugate.models.multivariate_normal_known_precision"
    formulas = {
        "model": "x ~ MultivariateNormal(mean = theta, covariance)",
        "update": "precision P = P0 + n L; mean = P^-1 (P0 mean + L sum x), where P0 is the prior's and L is known",
        "predictive": "mean; covariance = the belief's + the known one",
    }

    covariance = parameter(PositiveDefinite("d"))
    precision = alias(covariance, INVERSE)

    def observation(self, theta: Array) -> MultivariateNormal:
        return MultivariateNormal(mean=theta, **self.given)

    def outcomes(self, prior: MultivariateNormal) -> Domain:
        return Vector(len(prior.mean))

    def posterior(self, prior: MultivariateNormal, data: Data) -> MultivariateNormal:
        precision = prior.precision + self.precision * data.n
        mean = fn.inverse(precision) @ (prior.precision @ prior.mean + self.precision @ data.sum)
        return MultivariateNormal(mean=mean, precision=precision)

    def predictive(self, belief: MultivariateNormal) -> MultivariateNormal:
        return MultivariateNormal(mean=belief.mean, covariance=belief.covariance + self.covariance)

    def log_evidence(self, prior: MultivariateNormal, data: Data) -> Number:
        belief = self.posterior(prior, data)
        squares = trace_of_product(self.precision, data.squares_about(belief.mean))
        fit = (self._log_volume() * data.n + squares) / -2
        return fit + prior.log_density(belief.mean) + belief.log_normaliser()

    def expected_log_likelihood(self, belief: MultivariateNormal, x: Array) -> Number:
        squares = quadratic(self.precision, x - belief.mean) + trace_of_product(self.precision, belief.covariance)
        return (self._log_volume() + squares) / -2

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        d = dims["d"]
        return dict.fromkeys(("flat", "jeffreys"), MultivariateNormal(mean=filled(0, d), precision=filled(0, d, d)))

    def pseudo_data(self, belief: MultivariateNormal, convention: str) -> dict[str, Any]:
        """Precisions add. The count of observations is an average over directions."""
        observations = trace_of_product(belief.precision, self.covariance) / len(belief.mean)
        return {"observations": observations, "precision": belief.precision, "shift": belief.precision @ belief.mean}

    def natural(self, theta: Array) -> Array:
        return self.precision @ theta

    def totals(self, prior: Any, data: Data) -> Array:
        return data.sum

    def log_partition(self, theta: Array) -> Number:
        return quadratic(self.precision, theta) / 2

    def log_jacobian(self, theta: Array) -> Number:
        return fn.logdet(self.precision)

    def to_canonical(self, belief: MultivariateNormal) -> tuple[Array, Number]:
        nu = self.pseudo_data(belief, "mean")["observations"]
        return belief.mean * nu, nu

    def from_canonical(self, tau: Array, nu: Number) -> MultivariateNormal:
        return MultivariateNormal(mean=tau / nu, precision=self.precision * nu)

    def _log_volume(self) -> Number:
        return fn.log_2pi() * self.dims()["d"] + log_det(self, "covariance", "precision")
