from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn, show, to_float
from conjref.errors import InputError
from conjref.families._moments import from_cumulants
from conjref.model import (
    COUNT,
    LOGIT,
    PROBABILITY,
    CumulantFamily,
    Domain,
    Integers,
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


class Successes(Univariate, CumulantFamily, abstract=True):
    """The formulas that Binomial and Bernoulli share."""

    smooth_tails = True

    trials: Number
    p: Number

    def support(self) -> Domain:
        return Integers(0, self.trials)

    def extent(self) -> tuple[Number, Number]:
        return self.trials if 1 - self.p == 0 else 0, 0 if self.p == 0 else self.trials

    def log_kernel(self, x: Number) -> Number:
        return fn.log_choose(self.trials, x) + times_log(x, self.p) + times_log_rest(self.trials - x, self.p)

    def log_normaliser(self) -> Number:
        return fn.number(0)

    def expectation(self) -> Number:
        return self.trials * self.p

    def var(self) -> Number:
        return self.trials * self.p * (1 - self.p)

    def moments(self) -> list[Number]:
        return from_cumulants(self.cumulant)

    def mode(self) -> Number:
        return discrete_mode((self.trials + 1) * self.p, 0, self.trials)

    def kl(self, other: Self) -> Number:
        if self.trials != other.trials:
            return super().kl(other)
        outcomes = (times_log, self.trials * self.p), (times_log_rest, self.trials * (1 - self.p))
        return sum(term(count, self.p) - term(count, other.p) for term, count in outcomes)

    def tails(self, x: Number) -> Tails:
        return incomplete_beta(self.trials - x, x + 1, (1 - self.p) / self.p)

    def sample(self, rng: Generator, size: int) -> Array:
        require_drawable(self.trials, "trials")
        return rng.binomial(fn.floor(self.trials), to_float(self.p), size)

    @quantity()
    def fisher_information(self) -> Array:
        """In p."""
        return matrix([self.trials / positive(self.p * (1 - self.p), "there is no Fisher information at p = 0 or 1")])

    def log_base(self, x: Number) -> Number:
        return fn.log_choose(self.trials, x)

    def statistics(self, x: Number) -> Array:
        return vector(x)

    def eta(self) -> Array:
        positive(self.p * (1 - self.p), "eta is infinite at p = 0 or 1")
        return vector(fn.log(self.p / (1 - self.p)))

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        (log_odds,) = entries(eta, 1)
        p, rest = 1 / (1 + fn.exp(-log_odds)), 1 / (1 + fn.exp(log_odds))
        return cls(**fixed, p=fn.proportion(p, rest))

    def log_partition(self) -> Number:
        return -self.trials * fn.log1p(-self.p) if exceeds(1, 2 * self.p) else -fn.xlogy(self.trials, 1 - self.p)

    def cumulant(self, *index: int) -> Number:
        p, spread = self.p, self.p * (1 - self.p)
        return self.trials * (p, spread, spread * (1 - 2 * p), spread * (1 - 6 * spread))[len(index) - 1]

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (mean,) = entries(mean_stats, 1)
        trials = positive(cls(**fixed).trials, "with no trials, every p has the same mean")
        if exceeds(0, mean) or exceeds(mean, trials):
            raise InputError(f"E[x] must be from 0 to {show(trials)}")
        return cls(**fixed, p=mean / trials)


class Binomial(Successes):
    """The successes in so many trials, each of probability p."""

    formulas = {
        "density": "choose(trials, x) p^x (1-p)^(trials-x)",
        "h": "choose(trials, x)",
        "T": "x",
        "eta": "log(p / (1-p))",
    }

    trials = parameter(COUNT, fixed=True)
    p = parameter(PROBABILITY)
    logit = alias(p, LOGIT)
