from typing import Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import INF, UNDEFINED, Array, Number, fn
from conjref.caching import cached_property
from conjref.errors import NotCertified
from conjref.families._moments import by_order
from conjref.families.student_t import StudentT
from conjref.model import POSITIVE, REAL, Domain, parameter
from conjref.tails import Tails, Univariate

_REACH_BITS = 3_322  # exp needs as many more bits as its argument has before the point


class LogStudentT(Univariate):
    """log x is Student's t. The density grows without bound towards 0, so there is no mode."""

    formulas = {"density": "(1 + ((log x - loc) / scale)^2 / df)^(-(df+1)/2) / (x scale sqrt(df) B(df/2, 1/2))"}
    verified_octaves = (1, 4)  # a smaller df has entropy beyond exp(exp(200)); a larger hides that the mean diverges

    df = parameter(POSITIVE)
    loc = parameter(REAL)
    scale = parameter(POSITIVE)

    @cached_property
    def logarithm(self) -> StudentT:
        """The distribution of log x."""
        return StudentT(df=self.df, loc=self.loc, scale=self.scale)

    def support(self) -> Domain:
        return POSITIVE

    def log_kernel(self, x: Number) -> Number:
        log_x = fn.log(x)
        return self.logarithm.log_kernel(log_x) - log_x

    def log_normaliser(self) -> Number:
        return self.logarithm.log_normaliser()

    def expectation(self) -> Number:
        return INF

    def var(self) -> Number:
        return UNDEFINED

    def moments(self) -> list[Number]:
        return by_order(lambda k: INF)

    def entropy(self) -> Number:
        return self.logarithm.expectation() + self.logarithm.entropy()

    def kl(self, other: Self) -> Number:
        return self.logarithm.kl(other.logarithm)

    def in_logarithms(self) -> tuple[StudentT, Number]:
        return self.logarithm, fn.number(0)

    def tails(self, x: Number) -> Tails:
        return self.logarithm.tails(fn.log(x))

    def inverse_cdf(self, q: Number) -> Number:
        log_x = self.logarithm.inverse_cdf(q)
        if fn.magnitude(log_x) > _REACH_BITS:
            raise NotCertified("the quantile is out of reach: the size of its logarithm is beyond 1e1000")
        return fn.exp(log_x)

    def sample(self, rng: Generator, size: int) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(self.logarithm.sample(rng, size))
