import numpy as np
from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float
from conjref.families._moments import by_steps
from conjref.model import POSITIVE, Domain, parameter
from conjref.model.formula_helpers import exceeds
from conjref.tails import Univariate


class InverseGaussianGamma(Univariate):
    """An inverse Gaussian whose shape is drawn from Gamma(shape, rate)."""

    formulas = {"density": "proportional to x^(-3/2) (1 + (x - mean)^2 / (2 rate mean^2 x))^(-shape-1/2)"}
    verified_octaves = (-4, 49)  # below that, its cdf by quadrature takes minutes to invert
    kl = None  # type: ignore[assignment]

    mean = parameter(POSITIVE)
    shape = parameter(POSITIVE)
    rate = parameter(POSITIVE)

    def support(self) -> Domain:
        return POSITIVE

    def log_kernel(self, x: Number) -> Number:
        distance = (x - self.mean) / self.mean
        return -(3 * fn.log(x) + (2 * self.shape + 1) * fn.log1p(distance * distance / (2 * self.rate * x))) / 2

    def log_normaliser(self) -> Number:
        return fn.log(2 * self.rate) / 2 + fn.logbeta(self.shape, fn.number(1) / 2)

    def expectation(self) -> Number:
        return self.mean

    def var(self) -> Number:
        return self.mean**3 * self.rate / (self.shape - 1) if exceeds(self.shape, 1) else INF

    def moments(self) -> list[Number]:
        """The inverse Gaussian's are powers of mean / shape, which are averaged here."""
        spread, square, cube, _ = by_steps(lambda k: self.mean * self.rate / (self.shape - k), self.shape)
        return [fn.number(0), spread, 3 * square, 15 * cube + 3 * square]

    def sample(self, rng: Generator, size: int) -> Array:
        """(x - mean)^2 / x is a scaled, squared t. Draw that, and choose between its two roots."""
        mean = to_float(self.mean)
        with np.errstate(over="ignore", divide="ignore"):
            half = (
                rng.standard_t(2 * to_float(self.shape), size) ** 2 * to_float(self.mean * self.rate / self.shape) / 2
            )
            ratio = 1 + half + np.sqrt(half) * np.sqrt(half + 2)
            return np.where(rng.random(size) < 1 / (1 + ratio), mean * ratio, mean / ratio)
