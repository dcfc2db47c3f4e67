from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float
from conjref.arithmetic.matrices import floats
from conjref.errors import InputError
from conjref.families._apportionment import most_likely_failures
from conjref.families.categorical import Categorical
from conjref.families.dirichlet import with_diagonal
from conjref.families.negative_binomial import NegativeBinomial
from conjref.model import POSITIVE, Counts, CumulantFamily, Domain, Simplex, parameter, vector
from conjref.model.formula_helpers import positive
from conjref.numerics.derivatives import log_derivative


class NegativeMultinomial(CumulantFamily):
    """The failures of each kind before so many successes. p[0] is the chance of success, and x counts the rest."""

    formulas = {
        "density": "Gamma(successes + sum x) / Gamma(successes) p[0]^successes prod p[k + 1]^x[k] / x[k]!",
        "h": "Gamma(successes + sum x) / (Gamma(successes) prod x[k]!)",
        "T": "x",
        "eta": "log p, without p[0]",
    }

    successes = parameter(POSITIVE, fixed=True, usually_whole=True)
    p = parameter(Simplex("k"))

    def check(self) -> None:
        require_failures("p", self.p)
        positive(self.p[0], "p[0], the chance of success, must be greater than 0")

    def support(self) -> Domain:
        return Counts(len(self.p) - 1)

    def log_kernel(self, x: Array) -> Number:
        return log_sequences(self.successes, x) + sum(map(fn.xlogy, x, self.p[1:]))

    def log_normaliser(self) -> Number:
        return -self.successes * fn.log(self.p[0])

    def expectation(self) -> Array:
        return self.p[1:] * (self.successes / self.p[0])

    def var(self) -> Array:
        return self.expectation() * (self.p[1:] / self.p[0] + 1)

    def cov(self) -> Array:
        return with_diagonal(self.var(), self.expectation(), 1 / self.successes)

    def mode(self) -> Array:
        return most_likely_failures(self.successes, self.p[1:], 1, lambda n, claim: (self.successes + n) * claim)

    def entropy(self) -> Number:
        r, success = self.successes, self.p[0]
        classes = sum(
            NegativeBinomial(successes=r, p=success / (success + p)).mean_of(fn.log_factorial) for p in self.p[1:]
        )
        orders = self.total().mean_of(lambda n: fn.loggamma(r + n) - fn.loggamma(r)) - classes
        return self.log_normaliser() - orders - sum(map(fn.xlogy, self.expectation(), self.p[1:]))

    def kl(self, other: Self) -> Number:
        # Given their total, the failures are multinomial.
        if (totals := self.total().kl(other.total())) is INF or self.p[0] == 1:
            return totals
        kinds, others = (Categorical(p=p[1:] / p[1:].sum()) for p in (self.p, other.p))
        return totals + kinds.kl(others) * self.total().expectation()

    def total(self) -> NegativeBinomial:
        """The distribution of the sum of the failures."""
        return NegativeBinomial(successes=self.successes, p=self.p[0])

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.poisson(rng.standard_gamma(to_float(self.successes), (size, 1)) * floats(self.p[1:] / self.p[0]))

    def log_base(self, x: Array) -> Number:
        return log_sequences(self.successes, x)

    def statistics(self, x: Array) -> Array:
        return x

    def eta(self) -> Array:
        return vector(*(fn.log(positive(p, "eta is infinite where a probability is 0")) for p in self.p[1:]))

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        failures = vector(*map(fn.exp, eta))
        success = positive(1 - failures.sum(), "exp(eta) must sum to less than 1")
        return cls(p=vector(success, failures), **fixed)

    def log_partition(self) -> Number:
        return self.log_normaliser()

    def mean_stats(self) -> Array:
        return self.expectation()

    def cov_stats(self) -> Array:
        return self.cov()

    def cumulant(self, *index: int) -> Number:
        # A = -successes log p[0], where p[0] = 1 - sum exp(eta).
        return -self.successes * log_derivative(index, self.p[0], lambda by: -self.p[by[0] + 1] * int(by[0] == by[-1]))

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        if any(fn.sign(count) < 0 for count in mean_stats):
            raise InputError("the mean counts must be at least 0")
        counts = vector(fixed["successes"], mean_stats)
        return cls(p=counts / counts.sum(), **fixed)


def log_sequences(successes: Number, x: Array) -> Number:
    """The log of the number of orders in which these failures can come before the last success."""
    return fn.loggamma(successes + x.sum()) - fn.loggamma(successes) - sum(map(fn.log_factorial, x))


def require_failures(name: str, classes: Array) -> None:
    if len(classes) < 2:
        raise InputError(f"{name} needs an entry for success, and then one for each kind of failure")
