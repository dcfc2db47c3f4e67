"""The distribution of a formula of random variables, such as X + Y, perhaps given an event or other variables."""

from collections.abc import Callable
from typing import Any

from conjcheck.audit import values
from conjcheck.audit.densities.distributions import Distribution
from conjcheck.audit.densities.models import Line
from conjcheck.audit.values import ONE, Code, Env
from conjref.arithmetic import fn
from conjref.errors import NotConverged
from conjref.model import REAL


class Derived(Distribution):
    """`lines` give the variables. Those that are `held` keep their values. `event` is 1 where it occurs."""

    support = REAL

    def __init__(self, lines: list[Line], env: Env, value: Code, held: frozenset[str], event: Code | None) -> None:
        self._lines, self._env, self._value, self._held, self._event = lines, env, value, held, event

    def log_kernel(self, x: Any) -> Any:
        raise NotConverged("the density of a formula of random variables is not known")

    def _total(self, f: Code, env: Env, depth: int = 0) -> Any:
        if depth == len(self._lines):
            return values.multiply(f(env), self._event(env)) if self._event else f(env)
        line = self._lines[depth]
        if line.slots[0] in self._held:
            weight = fn.exp(line.log_density(env, inside=False, scaled=True))
            return values.multiply(weight, self._total(f, env, depth + 1))

        def inner(x: Any) -> Any:
            point = dict(zip(line.slots, x if len(line.slots) > 1 else [x], strict=True))
            return self._total(f, env | point, depth + 1)

        return line.distribution(env).expect(inner)

    def expect(self, f: Callable[[Any], Any]) -> Any:
        total = self._total(lambda env: f(self._value(env)), self._env)
        return values.divide(total, self._total(lambda env: ONE, self._env)) if self._held or self._event else total
