import numpy as np
from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float
from conjref.families._moments import by_order
from conjref.model import NON_NEGATIVE, POSITIVE, Domain, parameter
from conjref.model.formula_helpers import exceeds, heavy_variance
from conjref.tails import Tails, Univariate, from_log_sf


class Burr(Univariate):
    """Burr's type XII: (x / scale)^power is Lomax. A Weibull whose scale^shape is drawn from an inverse Gamma."""

    formulas = {"density": "(power shape / scale) z^(power-1) (1 + z^power)^(-shape-1), where z = x / scale"}
    kl = None  # type: ignore[assignment]

    power = parameter(POSITIVE)
    shape = parameter(POSITIVE)
    scale = parameter(POSITIVE)

    def support(self) -> Domain:
        return NON_NEGATIVE

    def log_kernel(self, x: Number) -> Number:
        z = x / self.scale
        return fn.xlogy(self.power - 1, z) - (self.shape + 1) * fn.log1p(fn.power(z, self.power))

    def log_normaliser(self) -> Number:
        return fn.log(self.scale) - fn.log(self.power) - fn.log(self.shape)

    def expectation(self) -> Number:
        return self._moment(1) if exceeds(self.power * self.shape, 1) else INF

    def var(self) -> Number:
        index = self.power * self.shape
        return self._moment(2) - self._moment(1) ** 2 if exceeds(index, 2) else heavy_variance(index)

    def moments(self) -> list[Number]:
        return by_order(self._moment, self.power * self.shape)

    def mode(self) -> Number:
        if not exceeds(self.power, 1):
            return fn.number(0)
        return self.scale * fn.power((self.power - 1) / (self.power * self.shape + 1), 1 / self.power)

    def entropy(self) -> Number:
        mean_log = (fn.digamma(1) - fn.digamma(self.shape)) / self.power
        return self.log_normaliser() - (self.power - 1) * mean_log + 1 + 1 / self.shape

    def tails(self, x: Number) -> Tails:
        return from_log_sf(-self.shape * fn.log1p(fn.power(x / self.scale, self.power)))

    def inverse_cdf(self, q: Number) -> Number:
        return self.scale * fn.power(fn.expm1(-fn.log1p(-q) / self.shape), 1 / self.power)

    def sample(self, rng: Generator, size: int) -> Array:
        with np.errstate(over="ignore"):
            return to_float(self.scale) * rng.pareto(to_float(self.shape), size) ** to_float(1 / self.power)

    def _moment(self, order: int) -> Number:
        step = order / self.power
        return self.scale**order * self.shape * fn.exp(fn.logbeta(self.shape - step, 1 + step))
