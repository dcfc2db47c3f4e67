"""The rounding of Gaussian-process regression, by a Cholesky factor of the kernel matrix or by its explicit inverse.

A factorisation is exact for a matrix that differs by roundings of its diagonal's size. That difference, and the
rounding of the kernel's own entries, reach each result through its derivative. Distances are taken from differences
of inputs: expanding their squares cancels, as a one-pass variance does, and is not allowed for.
"""

from typing import Any

import numpy as np

from conjcheck.cases.budgets.allowances import LOGARITHM_SIZE
from conjcheck.cases.budgets.slopes import Floats
from conjcheck.cases.budgets.structured.normwise import Errors, NormwiseAnalysis, in_floats, roots
from conjref.arithmetic import Array, lift
from conjref.caching import cached_property
from conjref.structured.gaussian_process import precision_and_residuals


class KernelAnalysis(NormwiseAnalysis):
    @cached_property
    def model(self) -> Any:
        return lift(self.inputs)

    @cached_property
    def design(self) -> list[Array]:
        return self.model.column("design")

    @cached_property
    def solved(self) -> tuple[Array, Array]:
        """The precision of the observations, and that times their residuals, on balls."""
        precision, residuals = precision_and_residuals(self.model)
        return precision, precision @ residuals

    @cached_property
    def precision(self) -> Floats:
        return np.abs(in_floats(self.solved[0]))

    @cached_property
    def weights(self) -> Floats:
        return np.abs(in_floats(self.solved[1]))

    @cached_property
    def levels(self) -> Floats:
        """The sizes that each residual rounds against."""
        return np.abs(in_floats(np.array(self.model.column("data")))) + abs(float(self.model.known.mean))

    @cached_property
    def loose_weights(self) -> Floats:
        """The sizes of the terms of the weights, where those come of an explicit inverse."""
        return self.precision @ self.levels

    @cached_property
    def matrix_error(self) -> Floats:
        known = self.model.known
        return self.kernel_error(self.design, self.design) + float(known.variance + known.noise_variance)

    def kernel_error(self, left: Any, right: Any) -> Floats:
        """Inputs round as they are divided by the lengthscale, and a kernel's slope is about (1 + r) times itself."""
        known = self.model.known
        if not (len(left) and len(right)):
            return np.zeros((len(left), len(right)))
        x, z = (in_floats(np.array(points) / known.lengthscale) for points in (left, right))
        r = np.linalg.norm(x[:, None] - z[None], axis=2)
        reach = np.linalg.norm(x, axis=1)[:, None] + np.linalg.norm(z, axis=1)
        return in_floats(known.kernel(left, right)) * (1 + (1 + r) * reach * (r > 0))


class PredictiveAnalysis(KernelAnalysis):
    def analyse(self) -> Errors:
        known, new = self.model.known, self.model.own["new_design"]
        cross, cross_error = known.kernel(new, self.design), self.kernel_error(new, self.design)
        gains = np.abs(in_floats(cross @ self.solved[0]))
        loose_gains = np.abs(in_floats(cross)) @ self.precision

        def errors(gains_again: Floats, weights: Floats) -> list[Floats]:
            mean = gains @ (self.matrix_error @ weights + self.levels) + cross_error @ self.weights
            half = gains @ self.matrix_error @ gains_again.T + gains @ cross_error.T
            return [mean + abs(float(known.mean)), half + half.T + self.kernel_error(new, new) + float(known.variance)]

        sd = roots(np.array(self.expected["covariance"]))
        problem, forms = errors(gains, self.weights), errors(loose_gains, self.loose_weights)
        forms[0] = forms[0] + loose_gains @ self.matrix_error @ self.weights
        return Errors([sd, np.outer(sd, sd)], problem, forms)


class EvidenceAnalysis(KernelAnalysis):
    def analyse(self) -> Errors:
        known, moved = self.model.known, self.matrix_error @ self.weights
        logs = len(self.design) * (LOGARITHM_SIZE + abs(np.log(float(known.variance + known.noise_variance))))
        problem = self.weights @ (moved + self.levels) + np.sum(self.precision * self.matrix_error) + logs
        return Errors([1.0 + self.size], [problem], [self.loose_weights @ moved])


class LeftOutAnalysis(KernelAnalysis):
    def analyse(self) -> Errors:
        variance = np.array(self.expected["variance"])
        relative = np.sum(self.precision @ self.matrix_error * self.precision, axis=1) * variance

        def errors(weights: Floats) -> list[Floats]:
            of_weights = self.precision @ (self.matrix_error @ weights + self.levels)
            return [self.levels + variance * (of_weights + self.weights * relative), variance * relative]

        return Errors([np.sqrt(variance), variance], errors(self.weights), errors(self.loose_weights))
