from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn
from conjref.caching import cached_property
from conjref.families._moments import by_steps, from_factorial
from conjref.model import Domain, Integers, parameter
from conjref.model.formula_helpers import discrete_mode, require_drawable
from conjref.tails import Univariate


class Hypergeometric(Univariate):
    """The successes among `draws` made without replacement from a population that holds `successes` of them."""

    formulas = {"density": "choose(successes, x) choose(population - successes, draws - x) / choose(population, draws)"}

    population = parameter(Integers(1))
    successes = parameter(lambda s: Integers(0, s.population), usually_whole=True)
    draws = parameter(lambda s: Integers(0, s.population))

    @cached_property
    def failures(self) -> Number:
        return self.population - self.successes

    def support(self) -> Domain:
        return Integers(max(fn.number(0), self.draws - self.failures), min(self.draws, self.successes))

    def log_kernel(self, x: Number) -> Number:
        return fn.log_choose(self.successes, x) + fn.log_choose(self.failures, self.draws - x)

    def log_normaliser(self) -> Number:
        return fn.log_choose(self.population, self.draws)

    def mass_ratio(self, x: Number) -> Number:
        return (self.successes - x) * (self.draws - x) / ((x + 1) * (self.failures - self.draws + x + 1))

    def expectation(self) -> Number:
        return self.draws * self.successes / self.population

    def var(self) -> Number:
        if self.population == 1:
            return fn.number(0)
        left = (self.population - self.draws) / (self.population - 1)
        return self.expectation() * self.failures / self.population * left

    def moments(self) -> list[Number]:
        def step(k: int) -> Number:
            draws, successes, left = (count - (k - 1) for count in (self.draws, self.successes, self.population))
            return draws * successes / left if left > 0 else fn.number(0)

        return from_factorial(by_steps(step))

    def mode(self) -> Number:
        return discrete_mode((self.draws + 1) * (self.successes + 1) / (self.population + 2), *self.extent())

    def sample(self, rng: Generator, size: int) -> Array:
        require_drawable(self.population, "the population", 10**9)
        return rng.hypergeometric(fn.floor(self.successes), fn.floor(self.failures), fn.floor(self.draws), size)
