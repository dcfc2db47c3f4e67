from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn
from conjref.arithmetic.matrices import floats
from conjref.caching import cached_property
from conjref.errors import InputError
from conjref.families._apportionment import apportion
from conjref.families.binomial import Binomial
from conjref.families.categorical import Categorical
from conjref.families.dirichlet import with_diagonal
from conjref.model import COUNT, Counts, CumulantFamily, Domain, Simplex, parameter, vector


class Multinomial(CumulantFamily):
    """How often each class occurs in so many trials."""

    formulas = {
        "density": "trials! prod p[k]^x[k] / x[k]!",
        "h": "trials! / prod x[k]!",
        "T": "x without its last class",
        "eta": "log(p[k] / p[last])",
    }

    trials = parameter(COUNT, fixed=True)
    p = parameter(Simplex("k"))

    @cached_property
    def trial(self) -> Categorical:
        return Categorical(p=self.p)

    def support(self) -> Domain:
        return Counts(len(self.p), self.trials)

    def log_kernel(self, x: Array) -> Number:
        return log_orderings(x) + sum(map(fn.xlogy, x, self.p))

    def log_normaliser(self) -> Number:
        return fn.number(0)

    def expectation(self) -> Array:
        return self.p * self.trials

    def var(self) -> Array:
        return self.p * (1 - self.p) * self.trials

    def cov(self) -> Array:
        return with_diagonal(self.var(), self.p, -self.trials)

    def mode(self) -> Array:
        return apportion(fn.floor(self.trials), self.p)

    def entropy(self) -> Number:
        if self.trials == 0 or any(p == 1 for p in self.p):
            return fn.number(0)
        classes = sum(Binomial(trials=self.trials, p=p).mean_of(fn.log_factorial) for p in self.p)
        return self.trial.entropy() * self.trials - fn.log_factorial(self.trials) + classes

    def kl(self, other: Self) -> Number:
        if self.trials != other.trials:
            return INF
        return fn.number(0) if self.trials == 0 else self.trial.kl(other.trial) * self.trials

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.multinomial(fn.floor(self.trials), floats(self.p), size)

    def log_base(self, x: Array) -> Number:
        return log_orderings(x)

    def statistics(self, x: Array) -> Array:
        return x[:-1]

    def eta(self) -> Array:
        return self.trial.eta()

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        return cls(p=Categorical.from_eta(eta).p, **fixed)

    def log_partition(self) -> Number:
        return self.trial.log_partition() * self.trials

    def cumulant(self, *index: int) -> Number:
        return self.trial.cumulant(*index) * self.trials

    def cumulants(self, order: int) -> Array:
        return self.trial.cumulants(order) * self.trials

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        trials = fixed["trials"]
        if trials == 0:
            raise InputError("with no trials, every p has the same moments")
        counts = vector(mean_stats, trials - mean_stats.sum())
        if any(fn.sign(count) < 0 for count in counts):
            raise InputError("the mean counts must be at least 0, and sum to at most trials")
        return cls(trials=trials, p=counts / trials)


def log_orderings(x: Array) -> Number:
    """The log of the multinomial coefficient."""
    counts = [count for count in x if count != 0]
    return fn.log_factorial(sum(counts)) - sum(map(fn.log_factorial, counts)) if len(counts) > 1 else fn.number(0)
