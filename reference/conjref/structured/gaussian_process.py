"""Gaussian-process regression with a constant mean, normal noise, and an RBF or a Matérn kernel."""

from collections.abc import Collection
from functools import partial
from typing import Any, ClassVar

import numpy as np
from flint import fmpq

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import filled, quadratic, symmetric
from conjref.domains import NON_NEGATIVE, POSITIVE, REAL, PositiveSemidefinite, Vector
from conjref.errors import InputError
from conjref.families.gamma import Gamma
from conjref.inputs.records import StructuredInputs
from conjref.integrate import integrate
from conjref.model.parameters import Record, parameter
from conjref.model.structured import LONGEST_SWEPT, Column, Given, Structured
from conjref.numerics.drawing import Source
from conjref.quantities import BudgetRule, Quantity
from conjref.quantities.inputs import ListOf
from conjref.routes import Found, gaussian
from conjref.routes.gaussian import Conditioning, Hidden, Observed, moments_found, standard_deviations
from conjref.structured import _gaussian_process_cases as cases
from conjref.structured import _gaussian_process_laws as laws

_MOST_POINTS = 1_000  # the time is cubic in them
_MOST_CONFIRMED = 30  # each pair of which takes a quadrature


class Curve(Record):
    """The function's values at new inputs, without noise."""

    id = "function values"
    mean = parameter(Vector("points"))
    covariance = parameter(PositiveSemidefinite("points"))


class LeftOut(Record):
    """Each observation, given all the others. Its variance includes the noise."""

    id = "observations left out"
    mean = parameter(Vector("n"))
    variance = parameter(Vector("n", POSITIVE))


def precision_and_residuals(inputs: StructuredInputs) -> tuple[Array, Array]:
    """The inverse of the observations' covariance, and the observations less the mean."""
    if not inputs.n:
        return filled(0, 0, 0), filled(0, 0)
    residuals = np.array(inputs.column("data")) - inputs.known.mean
    return fn.inverse(inputs.known.data_covariance(inputs.column("design"))), residuals


def _predictive(inputs: StructuredInputs, new_design: Array) -> Curve:
    process: GaussianProcess = inputs.known
    precision, residuals = precision_and_residuals(inputs)
    cross = process.kernel(new_design, inputs.column("design"))
    weights = cross @ precision
    covariance = process.kernel(new_design, new_design) - weights @ cross.T
    return Curve(mean=weights @ residuals + process.mean, covariance=symmetric(covariance))


def _log_evidence(inputs: StructuredInputs) -> Number:
    if not inputs.n:
        return fn.number(0)
    covariance = inputs.known.data_covariance(inputs.column("design"))
    residuals = np.array(inputs.column("data")) - inputs.known.mean
    return (quadratic(fn.inverse(covariance), residuals) + fn.logdet(covariance) + fn.log_2pi() * inputs.n) / -2


def _leave_one_out(inputs: StructuredInputs) -> LeftOut:
    precision, residuals = precision_and_residuals(inputs)
    variance = 1 / precision.diagonal()
    return LeftOut(mean=np.array(inputs.column("data")) - variance * (precision @ residuals), variance=variance)


# The routes. They take the function's values as one normal vector, with the kernel from its integral.


def _joint(inputs: StructuredInputs, *further: Array) -> tuple[Hidden, list[Observed]]:
    """The function at the design and then at `further` points, and the observations of it."""
    process, points = inputs.known, [*inputs.column("design"), *further]
    if len(points) > _MOST_CONFIRMED:
        raise gaussian.OutOfReach(f"there are more than {_MOST_CONFIRMED} points")
    covariance = filled(process.variance, len(points), len(points))
    for i, j in zip(*np.tril_indices(len(points), -1), strict=True):
        squared = sum((points[i] - points[j]) ** 2) / process.lengthscale**2
        if not fn.is_zero(squared):
            covariance[i, j] = covariance[j, i] = process.variance * process.correlation_by_quadrature(squared)
    own, noise = np.eye(len(points), dtype=object), filled(process.noise_variance, 1, 1)
    observations = [Observed(own[i : i + 1], noise, filled(y, 1)) for i, y in enumerate(inputs.column("data"))]
    return Hidden(filled(process.mean, len(points)), covariance), observations


def _predictive_route(inputs: StructuredInputs, condition: Conditioning, new_design: Array) -> Found:
    found = condition(*_joint(inputs, *new_design))
    return moments_found(found.mean[inputs.n :], found.covariance[inputs.n :, inputs.n :])


def _evidence_route(inputs: StructuredInputs, condition: Conditioning) -> Number:
    return condition(*_joint(inputs)).log_evidence


def _leave_one_out_route(inputs: StructuredInputs, condition: Conditioning) -> Found:
    prior, observations = _joint(inputs)
    fits = [condition(prior, observations[:i] + observations[i + 1 :]) for i in range(inputs.n)]
    variances = np.array([fit.covariance[i, i] + inputs.known.noise_variance for i, fit in enumerate(fits)])
    means = [fit.mean[i] for i, fit in enumerate(fits)]
    return Found([means, variances], [standard_deviations(np.diag(variances)), variances])


_quantity = partial(Quantity, longest_case=LONGEST_SWEPT, cost=cases.cost)


class GaussianProcess(Structured, abstract=True):
    """A subclass gives the correlation of the function's values as a formula, and as an integral that confirms it."""

    source = "Rasmussen and Williams, Gaussian Processes for Machine Learning, sections 2.2, 4.2 and 5.4"

    mean = parameter(REAL)
    variance = parameter(POSITIVE)
    lengthscale = parameter(POSITIVE)
    noise_variance = parameter(NON_NEGATIVE)
    columns = {"design": Column(Vector("d")), "data": Column(REAL)}
    most_observations = _MOST_POINTS

    quantities = (
        _quantity(
            "predictive",
            {"new_design": ListOf(Vector("d"), _MOST_POINTS)},
            formula=_predictive,
            route=_predictive_route,
            returns=Curve,
            budget=BudgetRule.KERNEL_PREDICTIVE,
        ),
        _quantity(
            "log_evidence",
            formula=_log_evidence,
            route=_evidence_route,
            logarithmic=True,
            budget=BudgetRule.KERNEL_EVIDENCE,
            gradient_in="known",
        ),
        _quantity(
            "leave_one_out",
            formula=_leave_one_out,
            route=_leave_one_out_route,
            returns=LeftOut,
            budget=BudgetRule.KERNEL_LEFT_OUT,
        ),
    )
    methods = gaussian.METHODS
    scenarios, variations = cases.SCENARIOS, cases.VARIATIONS
    laws, mistakes = laws.LAWS, laws.MISTAKES
    rescale = staticmethod(cases.rescale)

    def correlation(self, r: Number) -> Number:
        """Of two values whose inputs are r lengthscales apart."""
        raise NotImplementedError

    def correlation_by_quadrature(self, squared: Number) -> Number:
        """The same, from the square of r."""
        raise NotImplementedError

    def kernel(self, left: Any, right: Any) -> Array:
        """The covariances of the function's values at two lists of points."""
        matrix, unit = filled(0, len(left), len(right)), self.lengthscale
        for i, x in enumerate(left):
            for j, z in enumerate(right):
                if left is right and j < i:
                    matrix[i, j] = matrix[j, i]
                elif fn.is_zero(squared := (gap := x - z) @ gap):
                    matrix[i, j] = self.variance
                else:
                    matrix[i, j] = self.variance * self.correlation(fn.sqrt(squared) / unit)
        return matrix

    def data_covariance(self, design: list[Array]) -> Array:
        return self.kernel(design, design) + np.eye(len(design), dtype=object) * self.noise_variance

    def check_data(self, inputs: StructuredInputs) -> None:
        if self.noise_variance == 0 and len(set(map(tuple, inputs.column("design")))) < inputs.n:
            raise InputError("design has a repeated row, so known.noise_variance must be greater than 0")

    @classmethod
    def draw(cls, source: Source, sizes: dict[str, int], n: int, optional: Collection[str]) -> Given:
        return cases.draw(cls, source, sizes, n)


def _model(correlation: str) -> dict[str, str]:
    return {
        "model": f"y[i] ~ Normal(f(design[i]), noise_variance); E f(x) = mean; Cov(f(x), f(z)) = variance {correlation}"
        "; r = |x - z| / lengthscale"
    }


class Rbf(GaussianProcess):
    """Regression with the squared-exponential kernel, whose functions are smooth."""

    id = "gaussian_process_rbf"
    formulas = _model("exp(-r^2 / 2)")

    def correlation(self, r: Number) -> Number:
        return fn.exp(r * r / -2)

    def correlation_by_quadrature(self, squared: Number) -> Number:
        """The function is white noise smoothed by a bump, so this is the overlap of two bumps that are r apart."""
        r = fn.sqrt(squared)
        return fn.exp(integrate(lambda u: -(u * u) - (u - r) * (u - r), REAL).log_mass) / fn.sqrt(fn.pi() / 2)


class Matern(GaussianProcess, abstract=True):
    smoothness: ClassVar[fmpq]

    def correlation_by_quadrature(self, squared: Number) -> Number:
        """A mixture of squared-exponential kernels, whose squared lengthscale has a gamma distribution of mean 1."""
        nu = fn.number(self.smoothness)
        mixing = Gamma(shape=nu, rate=nu)
        return fn.exp(integrate(lambda s: mixing.log_density(s) - squared / (2 * s), POSITIVE).log_mass)


class Matern12(Matern):
    """Regression with the exponential kernel, whose functions are continuous but rough."""

    id, smoothness = "gaussian_process_matern12", fmpq(1, 2)
    formulas = _model("exp(-r)")

    def correlation(self, r: Number) -> Number:
        return fn.exp(-r)


class Matern32(Matern):
    """Regression with the Matérn kernel whose functions have one derivative."""

    id, smoothness = "gaussian_process_matern32", fmpq(3, 2)
    formulas = _model("(1 + s) exp(-s), s = sqrt(3) r")

    def correlation(self, r: Number) -> Number:
        s = fn.sqrt(3) * r
        return (1 + s) * fn.exp(-s)


class Matern52(Matern):
    """Regression with the Matérn kernel whose functions have two derivatives."""

    id, smoothness = "gaussian_process_matern52", fmpq(5, 2)
    formulas = _model("(1 + s + s^2 / 3) exp(-s), s = sqrt(5) r")

    def correlation(self, r: Number) -> Number:
        s = fn.sqrt(5) * r
        return (1 + s + s * s / 3) * fn.exp(-s)
