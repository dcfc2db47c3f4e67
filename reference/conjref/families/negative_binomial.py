from typing import Any, ClassVar, Self

from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float
from conjref.errors import InputError
from conjref.families._moments import from_cumulants
from conjref.model import (
    LOGIT,
    POSITIVE,
    CumulantFamily,
    Domain,
    Integers,
    Interval,
    alias,
    parameter,
    quantity,
    vector,
)
from conjref.model.formula_helpers import (
    discrete_mode,
    entries,
    exceeds,
    matrix,
    positive,
    require_drawable,
    times_log,
    times_log_rest,
)
from conjref.tails import Tails, Univariate, incomplete_beta

SUCCESS_PROBABILITY = Interval(0, 1, closed_high=True)


class Failures(Univariate, CumulantFamily, abstract=True):
    """The formulas that the negative binomial and geometric families share. x is `first` plus the failures."""

    smooth_tails = True

    first: ClassVar[int] = 0
    successes: Number
    p: Number

    def support(self) -> Domain:
        return Integers(self.first)

    def extent(self) -> tuple[Number, Number]:
        return self.first, self.first if 1 - self.p == 0 else INF

    def log_kernel(self, x: Number) -> Number:
        return self.log_base(x) + times_log_rest(x - self.first, self.p)

    def log_normaliser(self) -> Number:
        return times_log(-self.successes, self.p)

    def expectation(self) -> Number:
        return self.first + self.successes * (1 - self.p) / self.p

    def var(self) -> Number:
        return self.successes * (1 - self.p) / (self.p * self.p)

    def moments(self) -> list[Number]:
        return from_cumulants(self.cumulant)

    def mode(self) -> Number:
        return self.first + discrete_mode((self.successes - 1) * (1 - self.p) / self.p)

    def entropy(self) -> Number:
        if self.successes != 1:
            return super().entropy()
        return -fn.log(self.p) - times_log_rest((1 - self.p) / self.p, self.p)

    def kl(self, other: Self) -> Number:
        if self.successes != other.successes:
            return super().kl(other)
        failures = (1 - self.p) / self.p
        each = fn.log(self.p / other.p) + times_log_rest(failures, self.p) - times_log_rest(failures, other.p)
        return self.successes * each

    def tails(self, x: Number) -> Tails:
        return incomplete_beta(self.successes, x - self.first + 1, self.p / (1 - self.p))

    def sample(self, rng: Generator, size: int) -> Array:
        require_drawable(self.expectation() + 10 * fn.sqrt(self.var()), "the mean plus ten standard deviations")
        return self.first + rng.negative_binomial(to_float(self.successes), to_float(self.p), size)

    @quantity()
    def fisher_information(self) -> Array:
        """In p."""
        rest = positive(1 - self.p, "there is no Fisher information at p = 1")
        return matrix([self.successes / (self.p * self.p * rest)])

    def log_base(self, x: Number) -> Number:
        if self.successes == 1 or x == 0:
            return fn.number(0)
        return fn.loggamma(x + self.successes) - fn.loggamma(self.successes) - fn.log_factorial(x)

    def statistics(self, x: Number) -> Array:
        return vector(x)

    def eta(self) -> Array:
        positive(1 - self.p, "eta is infinite at p = 1")
        return vector(fn.log1p(-self.p))

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        (log_rest,) = entries(eta, 1)
        positive(-log_rest, "eta must be negative")
        return cls(**fixed, p=fn.proportion(-fn.expm1(log_rest), fn.exp(log_rest)))

    def log_partition(self) -> Number:
        return self.log_normaliser() + fn.xlogy(self.first, 1 - self.p)

    def cumulant(self, *index: int) -> Number:
        if len(index) == 1:
            return self.expectation()
        p, q = self.p, 1 - self.p
        return self.var() * (1, (1 + q) / p, (1 + 4 * q + q * q) / (p * p))[len(index) - 2]

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (mean,) = entries(mean_stats, 1)
        if exceeds(cls.first, mean):
            raise InputError(f"E[x] must be at least {cls.first}")
        successes = cls(**fixed).successes
        return cls(**fixed, p=successes / (successes + (mean - cls.first)))


class NegativeBinomial(Failures):
    """The failures before so many successes, each of probability p."""

    formulas = {
        "density": "choose(x + successes - 1, x) p^successes (1-p)^x",
        "h": "choose(x + successes - 1, x)",
        "T": "x",
        "eta": "log(1-p)",
    }

    successes = parameter(POSITIVE, fixed=True, usually_whole=True)
    p = parameter(SUCCESS_PROBABILITY)
    logit = alias(p, LOGIT)
