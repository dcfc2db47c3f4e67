from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn, to_float
from conjref.families._moments import by_steps, symmetric
from conjref.model import POSITIVE, REAL, Domain, parameter
from conjref.model.formula_helpers import exceeds, heavy_variance
from conjref.tails import Tails, Univariate, student_quantile, student_tails


class StudentT(Univariate):
    """A normal whose variance is unknown. `scale` is not squared."""

    formulas = {"density": "(1 + ((x - loc) / scale)^2 / df)^(-(df+1)/2) / (scale sqrt(df) B(df/2, 1/2))"}

    df = parameter(POSITIVE)
    loc = parameter(REAL)
    scale = parameter(POSITIVE)

    def support(self) -> Domain:
        return REAL

    def log_kernel(self, x: Number) -> Number:
        t = (x - self.loc) / self.scale
        return (self.df + 1) / -2 * fn.log1p(t * t / self.df)

    def log_normaliser(self) -> Number:
        return fn.log(self.scale) + fn.log(self.df) / 2 + fn.logbeta(self.df / 2, fn.number(1) / 2)

    def expectation(self) -> Number:
        return self.loc if exceeds(self.df, 1) else UNDEFINED

    def var(self) -> Number:
        return self.scale**2 * self.df / (self.df - 2) if exceeds(self.df, 2) else heavy_variance(self.df)

    def moments(self) -> list[Number]:
        second, fourth, _, _ = by_steps(lambda k: (2 * k - 1) / (self.df - 2 * k), self.df / 2)
        return symmetric(second, fourth, self.df)

    def mode(self) -> Number:
        return self.loc

    def entropy(self) -> Number:
        half = (self.df + 1) / 2
        return half * (fn.digamma(half) - fn.digamma(self.df / 2)) + self.log_normaliser()

    def tails(self, x: Number) -> Tails:
        return student_tails(self.df, (x - self.loc) / self.scale)

    def inverse_cdf(self, q: Number) -> Number:
        return self.loc + self.scale * student_quantile(self.df, q)

    def sample(self, rng: Generator, size: int) -> Array:
        return to_float(self.loc) + to_float(self.scale) * rng.standard_t(to_float(self.df), size)
