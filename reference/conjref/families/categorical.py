from collections import Counter
from itertools import product
from math import factorial, prod
from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn, to_float
from conjref.errors import InputError
from conjref.families._moments import by_order
from conjref.model import CumulantFamily, Domain, Integers, Simplex, parameter, vector
from conjref.model.formula_helpers import exceeds, positive
from conjref.tails import Tails, Univariate

_PARTITIONS = {1: (1,), 2: (1, 1), 3: (1, 3, 1), 4: (1, 7, 6, 1)}  # of so many things, into 1, 2, ... blocks


class Categorical(Univariate, CumulantFamily):
    """One of K classes. The mean, variance and quantiles are those of its label, from 0 to K - 1."""

    formulas = {
        "density": "p[x]",
        "h": "1",
        "T": "([x = 0], ..., [x = K-2])",
        "eta": "(log(p[0] / p[K-1]), ..., log(p[K-2] / p[K-1]))",
    }

    p = parameter(Simplex("K"))

    def support(self) -> Domain:
        return Integers(0, len(self.p) - 1, labels=True)

    def extent(self) -> tuple[Number, Number]:
        possible = [label for label, p in enumerate(self.p) if not p == 0]  # noqa: SIM201  (a ball may be neither)
        return possible[0], possible[-1]

    def log_kernel(self, x: Number) -> Number:
        return fn.log(self.p[fn.floor(x)])

    def log_normaliser(self) -> Number:
        return fn.number(0)

    def expectation(self) -> Number:
        return sum(label * p for label, p in enumerate(self.p))

    def var(self) -> Number:
        mean = self.expectation()
        return sum((label - mean) * (label - mean) * p for label, p in enumerate(self.p))

    def moments(self) -> list[Number]:
        mean = self.expectation()
        return by_order(lambda k: sum(prod([label - mean] * k) * p for label, p in enumerate(self.p)))

    def mode(self) -> Number:
        best = max(range(len(self.p)), key=lambda label: self.p[label])
        unique = all(exceeds(self.p[best], p) for label, p in enumerate(self.p) if label != best)
        return fn.number(best) if unique else UNDEFINED

    def entropy(self) -> Number:
        return -sum(fn.xlogy(p, p) for p in self.p)

    def kl(self, other: Self) -> Number:
        return sum(fn.xlogy(p, p) - fn.xlogy(p, q) for p, q in zip(self.p, other.p, strict=True))

    def tails(self, x: Number) -> Tails:
        cut = fn.floor(x) + 1
        return self.p[:cut].sum(), self.p[cut:].sum()

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.choice(len(self.p), size, p=[to_float(p) for p in self.p])

    def log_base(self, x: Number) -> Number:
        return fn.number(0)

    def statistics(self, x: Number) -> Array:
        return vector(*(fn.number(int(x == label)) for label in range(len(self.p) - 1)))

    def eta(self) -> Array:
        *others, last = (positive(p, "eta is infinite where a probability is 0") for p in self.p)
        return vector(*(fn.log(p / last) for p in others))

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        odds = vector(*map(fn.exp, eta), fn.number(1))
        return cls(p=odds / odds.sum())

    def log_partition(self) -> Number:
        return -fn.log(self.p[-1])

    def statistic_count(self) -> int:
        return len(self.p) - 1

    def cumulant(self, *index: int) -> Number:
        # Indicators of different classes are never 1 together, so only partitions into blocks of one class count.
        weights = {0: fn.number(1)}  # by the number of blocks
        for label, count in Counter(index).items():
            merged: dict[int, Number] = {}
            for (blocks, weight), (more, ways) in product(weights.items(), enumerate(_PARTITIONS[count], 1)):
                merged[blocks + more] = merged.get(blocks + more, 0) + weight * ways * self.p[label] ** more
            weights = merged
        return sum((-1) ** (blocks - 1) * factorial(blocks - 1) * weight for blocks, weight in weights.items())

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        p = vector(mean_stats, fn.number(1) - mean_stats.sum())
        if any(exceeds(0, entry) for entry in p):
            raise InputError("the probabilities of all classes but the last must be at least 0 and sum to at most 1")
        return cls(p=p)
