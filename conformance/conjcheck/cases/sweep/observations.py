"""Drawing the observations of a case, of a size and a spread that vary from case to case."""

import math
from dataclasses import dataclass

import numpy as np

from conjcheck.cases.accepts.rules import ANY, Rule
from conjcheck.cases.case import Tree
from conjcheck.cases.sweep.values import HALF_TURN, Slot, Values, ends_of, on_simplex, symmetric
from conjref.domains import Circle, Counts, Domain, Integers, Interval, Matrix, PositiveDefinite, Simplex, Vector
from conjref.errors import InputError

SIZE, CENTRE = "data size", "data centre"  # factors
_LOG_SPREADS = (0.05, 0.4, 1.0)  # of positive observations, in natural logarithms
_LEAST_MEAN_COUNT = -1.5  # as a power of ten


@dataclass(frozen=True)
class Observer:
    """`spread` is that of real observations. A `temper` under 1 draws positive ones nearer to 1."""

    values: Values
    rule: Rule
    spread: float
    temper: float = 1.0

    def column(self, domain: Domain, count: int) -> list[Tree]:
        drawn = self._array(domain, (count,))
        plain = (drawn.astype(self.values.dtype) if drawn.dtype.kind == "f" else drawn).tolist()
        return self.rule.fitted(plain, self.values.sizes)

    def _array(self, domain: Domain, rows: tuple[int, ...]) -> np.ndarray:
        values, generator = self.values, self.values.generator
        shape = (*rows, *domain.sized(values.sizes))
        match domain:
            case Interval():
                return self._numbers(*ends_of(domain), shape)
            case Circle():
                turns = generator.normal(values.chance.random(), values.chance.choice(_LOG_SPREADS) / 4, shape)
                return (turns % 1 - 0.5) * 2 * HALF_TURN
            case Integers(labels=True):
                low, high = map(int, ends_of(domain))
                return low + generator.choice(high - low + 1, shape, p=self._chances(high - low + 1))
            case Integers():
                return self._counts(*ends_of(domain), shape)
            case Counts(total=None):
                return self._counts(0, math.inf, shape)
            case Counts(total=total):
                return generator.multinomial(int(total), self._chances(shape[-1]), rows)
            case Vector(entry=part) | Matrix(row=part):
                return self._array(part, shape[: len(rows) + 1])
            case Simplex():
                weights = generator.gamma(2.0, size=shape).reshape(-1, shape[-1]).tolist()
                return np.reshape([on_simplex(row, values.dtype) for row in weights], shape)
            case PositiveDefinite():
                roots = (np.linalg.svd(root) for root in generator.standard_normal((math.prod(rows), *shape[-2:])))
                return np.reshape([symmetric(0.1 + s**2, u, values.dtype) for u, s, _ in roots], shape)
        raise InputError(f"the sweep cannot draw observations that are {domain}")

    def _numbers(self, low: float, high: float, shape: tuple[int, ...]) -> np.ndarray:
        values = self.values
        noise = values.generator.standard_normal(shape)
        if math.isinf(low) and math.isinf(high):
            if shape[0] > 1:  # so that the data itself shows its spread
                noise /= np.minimum(1, np.ptp(noise, axis=0))
            slot = Slot(CENTRE, values.reach.location, Rule(self.rule.lows, self.rule.highs))
            centre = [values.draw(Interval(), slot) for _ in range(math.prod(shape[1:]))]
            return np.reshape(centre, shape[1:]) + self.spread * noise
        noise *= values.chance.choice(_LOG_SPREADS) * self.temper
        if math.isfinite(low + high):
            share = values.share(SIZE)
            return low + (high - low) / (1 + (1 / share - 1) * np.exp(noise))
        least, most = self.rule.bounds(values.sizes)
        slot = Slot(SIZE, values.reach.positive, ANY)
        if math.isinf(high):
            return low + 10 ** (values.power(slot, least - low, most - low) * self.temper) * np.exp(noise)
        return high - 10 ** (values.power(slot, high - most, high - least) * self.temper) * np.exp(noise)

    def _counts(self, low: float, high: float, shape: tuple[int, ...]) -> np.ndarray:
        values, generator = self.values, self.values.generator
        if high < math.inf:
            return int(low) + generator.binomial(int(high - low), values.share(SIZE), shape)
        span = (max(values.reach.positive[0], _LEAST_MEAN_COUNT), values.reach.positive[1] - 0.5)
        mean = 10 ** values.power(Slot(SIZE, span, ANY), most=max(self.rule.bounds(values.sizes)[1], 1))
        return int(low) + generator.poisson(mean * generator.gamma(4.0, 0.25, shape))

    def _chances(self, classes: int) -> np.ndarray:
        """Uneven, so that some classes are often never seen."""
        return self.values.generator.dirichlet(np.full(classes, self.values.chance.choice((0.3, 1.0, 5.0))))
