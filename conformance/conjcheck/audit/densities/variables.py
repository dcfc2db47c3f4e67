"""The distribution of a formula of random variables, such as X + Y, perhaps given an event or other variables."""

from collections.abc import Callable
from typing import Any

import numpy as np

from conjcheck.audit import values
from conjcheck.audit.context import NotUnique
from conjcheck.audit.densities.distributions import Distribution, log_of_mass
from conjcheck.audit.densities.integrals import FEW_POINTS
from conjcheck.audit.densities.models import Line
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import Code, Env, axes, describe, entries, stacked, whole
from conjref.arithmetic import fn
from conjref.caching import cached_property
from conjref.errors import NotConverged
from conjref.model import COUNT, REAL, Domain, Integers, Interval, Matrix, PositiveDefinite, Product, Simplex, Vector
from conjref.reduction.definiteness import stays_semidefinite
from conjref.reduction.forms import is_definite
from conjref.reduction.nodes import dirac
from conjref.reduction.variables import is_zero, sampled, space_of, vanishes
from conjref.symbolic.algebra import add, exp, log, multiply
from conjref.symbolic.calculus import together
from conjref.symbolic.functions import is_whole
from conjref.symbolic.nodes import Formula, Node, range_of
from conjref.symbolic.numbers import ONE, Opaque


class Derived(Distribution):
    """`lines` give the variables. Those that are `held` keep their values. `event` weighs each outcome."""

    trusted = True

    def __init__(self, lines: list[Line], env: Env, value: Code, held: frozenset[str], event: Code | None) -> None:
        self._env, self._value, self._event = env, value, event
        self._loose = [line for line in lines if not held.issuperset(line.slots)]
        moving = {slot for line in self._loose for slot in line.slots}
        self._likelihood = [line for line in lines if line not in self._loose and line.free & moving]
        self._pinned = [slot for line in self._loose for slot in line.slots if slot in held]  # parts of a compound

    def _draws(self) -> list[tuple[Line, int]]:
        """Each line, and each row of one that is data."""
        rows = whole(self._env["n"], "n") if any(line.index for line in self._loose) else 0
        return [(line, row) for line in self._loose for row in (range(rows) if line.index else [0])]

    def _start(self) -> Env:
        return self._env | {line.slots[0]: stacked([]) for line in self._loose if line.index}

    def _total(self, f: Code) -> Any:
        """The integral of a function of the variables, times the density of what is given."""
        draws = self._draws()
        few = FEW_POINTS if len(draws) < 3 else 0  # point by point, the cost would multiply with each variable

        def over(env: Env, depth: int) -> Any:
            if depth == len(draws):
                densities = (exp(line.log_density(env, inside=False, scaled=True)) for line in self._likelihood)
                pins = (observed(values.subtract(env[slot], self._env[slot])) for slot in self._pinned)
                weight = multiply([*densities, *pins, *entries(self._event(env) if self._event else ONE)])
                return None if weight == 0 else values.scaled(f(env), weight)
            line, row = draws[depth]
            law = line.distribution(env, row)
            return law.expect(lambda x: over(_with(env, line, x), depth + 1), inner=depth > 0, few=few)

        return over(self._start(), 0)

    @cached_property
    def _scale(self) -> Formula:
        if not self._likelihood and not self._event and not self._pinned:
            return ONE
        return exp(-log_of_mass(self._total(lambda env: ONE), NotUnique("what is given has probability zero")))

    def expect(self, f: Callable[[Any], Any], *, inner: bool = False, few: int = FEW_POINTS) -> Any:
        scale = self._scale
        return values.scaled(self._total(lambda env: f(self._value(env))), scale)

    @cached_property
    def _formula(self) -> Any:
        """The value, with a variable for each random one."""
        env = self._start()
        for line, row in self._draws():
            env = _with(env, line, space_of(line.distribution(env, row).support).point)
        return self._value(env)

    @cached_property
    def support(self) -> Domain:  # type: ignore[override]
        try:
            return _holding(self._formula)
        except Opaque:  # as for an entry that a random variable picks
            return REAL

    def log_kernel(self, x: Any) -> Formula:
        point, wanted = is_zero if self.support.discrete else dirac, _coordinates(x, self.support)

        def at(y: Any) -> Formula:
            return multiply(point(a - b) for a, b in zip(_coordinates(y, self.support), wanted, strict=True))

        return log(self.expect(at))


def observed(gap: Any) -> Formula:
    """The weight that conditions on a formula being zero. For a continuous one it is Dirac's delta."""

    def weight(x: Formula) -> Formula:
        is_continuous = isinstance(x, Node) and x.smooth and not all(variable.whole for variable in x.free)
        return dirac(x) if is_continuous else is_zero(x)

    is_symmetric = axes(gap) == 2 and all(a is b for a, b in zip(gap.flat, gap.T.flat, strict=True))
    return multiply(map(weight, gap[np.tril_indices(len(gap))] if is_symmetric else entries(gap)))


def _coordinates(x: Any, domain: Domain) -> list[Formula]:
    """The entries of a point that its density counts."""
    if isinstance(domain, Product):
        return [entry for part, own in zip(x, domain.parts, strict=True) for entry in _coordinates(part, own)]
    if isinstance(domain, PositiveDefinite):
        return list(x[np.tril_indices(len(x))])
    return entries(x)[:-1] if isinstance(domain, Simplex) else entries(x)


def _with(env: Env, line: Line, x: Any) -> Env:
    if line.index:
        return env | {line.slots[0]: stacked([*env[line.slots[0]], x])}
    return env | dict(zip(line.slots, x if len(line.slots) > 1 else [x], strict=True))


def _tied(domain: Domain, is_inside: bool) -> Domain:
    if not is_inside:
        raise NotConverged("the entries of a random vector or matrix are tied together, so it has no density")
    return domain


def _holding(value: Any) -> Domain:
    """A domain that holds every value of a formula."""
    if type(value) is tuple:
        return Product(tuple(map(_holding, value)))
    if axes(value) is None:
        raise Malformed(f"{describe(value)} has no distribution that can be compared", "take a vector or an entry")
    if axes(value):
        entry = COUNT if all(is_whole(x) and range_of(x).low >= 0 for x in entries(value)) else REAL
        if entry is REAL and axes(value) == 1 and len(value) > 1 and vanishes(together(add(value) - 1)):
            return _tied(Simplex(len(value)), all(range_of(x).low >= 0 for x in value))
        if axes(value) == 2 and value.shape == value.T.shape != (1, 1) and all(map(vanishes, (value - value.T).flat)):
            return _tied(PositiveDefinite(len(value)), stays_semidefinite(value) and is_definite(sampled(value)))
        return Vector(len(value), entry) if axes(value) == 1 else Matrix(len(value), Vector(value.shape[1], entry))
    low, high = (end if end.is_finite() else None for end in (range_of(value).low, range_of(value).high))
    if is_whole(value):
        low, high = (None if end is None else fn.number(fn.floor(end)) for end in (low, high))
        return Integers(low, high)
    return Interval(low, high)
