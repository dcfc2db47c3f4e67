from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn
from conjref.arithmetic.matrices import filled
from conjref.caching import cached_property
from conjref.families._apportionment import above_one, apportion
from conjref.families.beta_binomial import BetaBinomial
from conjref.families.dirichlet import Dirichlet, log_multi_beta
from conjref.families.multinomial import log_orderings
from conjref.model import COUNT, POSITIVE, Counts, Domain, Family, Vector, parameter, vector
from conjref.model.formula_helpers import exceeds
from conjref.tails import Univariate


class DirichletMultinomial(Family):
    """Multinomial counts whose probabilities are Dirichlet."""

    formulas = {"density": "trials! / prod x[k]! B(alpha + x) / B(alpha)"}

    trials = parameter(COUNT, fixed=True)
    alpha = parameter(Vector("k", POSITIVE))

    @cached_property
    def mixing(self) -> Dirichlet:
        return Dirichlet(alpha=self.alpha)

    def support(self) -> Domain:
        return Counts(len(self.alpha), self.trials)

    def log_kernel(self, x: Array) -> Number:
        return log_orderings(x) + log_multi_beta(self.alpha + x)

    def log_normaliser(self) -> Number:
        return log_multi_beta(self.alpha)

    def expectation(self) -> Array:
        return self.mixing.expectation() * self.trials

    def var(self) -> Array:
        return self.mixing.var() * (self.trials * (self.trials + self.mixing.total))

    def cov(self) -> Array:
        return self.mixing.cov() * (self.trials * (self.trials + self.mixing.total))

    def mode(self) -> Array:
        largest = max(self.alpha)
        if exceeds(largest, 1):
            return apportion(fn.floor(self.trials), above_one(self.alpha))
        # The log mass is convex, so it is highest with every trial in one class.
        best = [int(a == largest) for a in self.alpha]
        if sum(best) > 1 and self.trials != 0:
            return filled(UNDEFINED, len(best))
        return vector(*best) * self.trials

    def entropy(self) -> Number:
        if self.trials == 0 or len(self.alpha) == 1:
            return fn.number(0)
        total = self.mixing.total
        classes = sum(mean_log_gain(BetaBinomial(trials=self.trials, alpha=a, beta=total - a), a) for a in self.alpha)
        return self.log_normaliser() + fn.loggamma(total + self.trials) - fn.log_factorial(self.trials) - classes

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.multinomial(fn.floor(self.trials), self.mixing.sample(rng, size))


def mean_log_gain(count: Univariate, alpha: Number) -> Number:
    """E[log(Gamma(alpha + x) / x!)]: what one class adds to the mean log mass of a Dirichlet mixture."""
    return count.mean_of(lambda x: fn.loggamma(alpha + x) - fn.log_factorial(x))
