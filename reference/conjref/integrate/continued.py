"""A summand between whole numbers, and beyond those at which it can be evaluated."""

from collections.abc import Callable

from conjref.arithmetic import NEG_INF, Extended, Number, fn, working
from conjref.caching import cached_property
from conjref.errors import NotConverged
from conjref.integrate.tally import Integrand, Sample


class Continued:
    """Differences of log-gammas at x cancel as many bits as x has, and a heavy tail matters as far as exp(1e8).

    So precision grows with x up to a horizon. Past it the summand follows the power law that it has settled into,
    and each moment a power or a logarithm; the fit is checked at a third point.
    """

    def __init__(self, f: Integrand) -> None:
        self.f = f
        self.bits = fn.bits
        self.horizon = float(fn.bits + 100)  # in log x

    def integrand(self) -> Integrand:
        return self.f._replace(log=self._log, sample=self._sample)

    def _log(self, x: Number) -> Number:
        size = float(fn.log(abs(x) + 1))
        if size > self.horizon:
            return self._sample(x, 4.0)[0]
        with working(fn.bits + int(1.5 * size)):
            return self.f.log(fn.middle(x))

    def _sample(self, x: Number, nats: float) -> Sample:
        size = fn.log(abs(x) + 1)
        if float(size) <= self.horizon:
            with working(fn.bits + int(1.5 * float(size))):
                return self.f.sample(fn.middle(x), nats)
        if not self._laws:
            return NEG_INF, (), None
        log, *moments = (law(size / self.horizon - 1) for law in self._laws)
        return log, moments, None

    @cached_property
    def _laws(self) -> list[Callable[[Number], Number]]:
        with working(self.bits + int(5 * self.horizon)):
            points = [fn.middle(fn.exp(fn.real(self.horizon * k))) for k in (1, 2, 3)]
            samples = [self.f.sample(x, 0.6 * self.bits) for x in points]
            if samples[-1][0] is NEG_INF or float(samples[-1][0]) < -1e30:
                return []
            columns = zip(*([log, *moments] for log, moments, _ in samples), strict=True)
            return [self._fit(*(v if isinstance(v, Extended) else fn.middle(v) for v in column)) for column in columns]

    def _fit(self, a: Number, b: Number, c: Number) -> Callable[[Number], Number]:
        if isinstance(c, Extended):
            return lambda steps: c
        tolerance = fn.real(2) ** (40 - self.bits)
        if abs(a - 2 * b + c) <= (abs(a) + abs(c)) * tolerance:
            slope = b - a
            return lambda steps: a + slope * steps
        if a * b > 0 and abs(a * c - b * b) <= b * b * tolerance:
            rate = fn.log(b / a)
            return lambda steps: a * fn.exp(rate * steps)
        raise NotConverged("the far tail of the sum follows no power law")
