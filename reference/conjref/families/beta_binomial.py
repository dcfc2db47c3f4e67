from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn, to_float
from conjref.families._moments import by_steps, from_factorial
from conjref.model import COUNT, POSITIVE, Domain, Integers, parameter
from conjref.model.formula_helpers import discrete_mode, exceeds, require_drawable
from conjref.tails import Univariate


class BetaBinomial(Univariate):
    """The successes in so many trials that share one probability, drawn from a Beta."""

    formulas = {"density": "choose(trials, x) B(alpha + x, beta + trials - x) / B(alpha, beta)"}

    trials = parameter(COUNT)
    alpha = parameter(POSITIVE)
    beta = parameter(POSITIVE)

    def support(self) -> Domain:
        return Integers(0, self.trials)

    def log_kernel(self, x: Number) -> Number:
        return fn.log_choose(self.trials, x) + fn.loggamma(self.alpha + x) + fn.loggamma(self.beta + (self.trials - x))

    def log_normaliser(self) -> Number:
        return fn.logbeta(self.alpha, self.beta) + fn.loggamma(self.alpha + self.beta + self.trials)

    def mass_ratio(self, x: Number) -> Number:
        failures = self.trials - x
        return failures * (self.alpha + x) / ((x + 1) * (self.beta + (failures - 1)))

    def expectation(self) -> Number:
        return self.trials * self.alpha / (self.alpha + self.beta)

    def var(self) -> Number:
        total = self.alpha + self.beta
        return self.trials * self.alpha * self.beta * (total + self.trials) / (total * total * (total + 1))

    def moments(self) -> list[Number]:
        n, a, b = self.trials, self.alpha, self.beta
        return from_factorial(by_steps(lambda k: (n - (k - 1)) * (a + (k - 1)) / (a + b + (k - 1))))

    def mode(self) -> Number:
        total = self.alpha + self.beta
        if exceeds(total, 2):
            return discrete_mode((self.trials + 1) * (self.alpha - 1) / (total - 2), 0, self.trials)
        lean = fn.sign(self.alpha - self.beta)
        return self.trials * int(lean > 0) if lean or self.trials == 0 else UNDEFINED

    def sample(self, rng: Generator, size: int) -> Array:
        require_drawable(self.trials, "trials")
        return rng.binomial(fn.floor(self.trials), rng.beta(to_float(self.alpha), to_float(self.beta), size))
