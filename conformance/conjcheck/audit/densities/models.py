"""A model's joint density, and the posteriors, predictives and evidence that follow by Bayes' rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from flint import fmpq

from conjcheck.audit.context import NotUnique
from conjcheck.audit.densities.distributions import Distribution, log_of_mass
from conjcheck.audit.densities.integrals import integral
from conjcheck.audit.syntax import Malformed, Node
from conjcheck.audit.values import Code, Env, describe
from conjref.arithmetic import INF, NEG_INF, Extended, fn
from conjref.caching import cached_property
from conjref.model import Counts, Domain, Integers, Interval, Product
from conjref.reduction.variables import space_of, within
from conjref.symbolic.algebra import add, exp, log
from conjref.symbolic.functions import maximum, minimum
from conjref.symbolic.nodes import Formula, variables_of
from conjref.symbolic.numbers import Opaque, constant


@dataclass(frozen=True, eq=False)
class Line:
    """`names ~ law`. With an index, the one name is data, each observation of which has that law."""

    node: Node
    slots: tuple[str, ...]  # where the names' values are kept
    law: Code
    free: frozenset[str]
    index: str = ""

    def distribution(self, env: Env, row: int = 0) -> Distribution:
        law = self.law({**env, self.index: fmpq(row + 1)} if self.index in self.free else env)
        if not isinstance(law, Distribution):
            raise Malformed(f"the right of ~ must be a distribution, but is {describe(law)}", at=self.node.args[1])
        if len(self.slots) > 1 and not (isinstance(law.support, Product) and len(law.support.parts) == len(self.slots)):
            raise Malformed(f"this is not a distribution of {len(self.slots)} unknowns", at=self.node)
        return law

    def domains(self, env: Env) -> dict[str, Domain]:
        support = self.distribution(env).support
        parts = support.parts if isinstance(support, Product) and len(self.slots) > 1 else [support]
        return dict(zip(self.slots, parts, strict=True))

    def log_density(self, env: Env, *, inside: bool, scaled: bool) -> Formula:
        """`inside`: the point is known to be in the support. Unless `scaled`, a constant factor may be left out."""
        point = env[self.slots[0]] if len(self.slots) == 1 else tuple(env[slot] for slot in self.slots)
        if not self.index:
            groups = [(self.distribution(env), [point])]
        elif self.index in self.free:
            groups = [(self.distribution(env, row), [x]) for row, x in enumerate(point)]
        else:
            groups = [(self.distribution(env), list(point))] if len(point) else []
        terms = []
        for law, xs in groups:
            # Observations were checked for shape when they were drawn, and an interval holds all if it holds the ends.
            tested = [minimum(xs), maximum(xs)] if len(xs) > 2 and isinstance(law.support, Interval) else xs
            terms += [] if inside else [log(within(law.support, x)) for x in tested]
            if NEG_INF in terms:
                return NEG_INF
            terms += map(law.log_kernel, xs)
            terms += [-law.log_mass * len(xs)] if scaled else []
        return add(terms)


@dataclass(frozen=True)
class Model:
    lines: tuple[Line, ...] = ()
    observed: frozenset[str] = frozenset()
    names: Mapping[str, str] = field(default_factory=dict)  # each variable, and its slot

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(self.names.values())

    @property
    def unknowns(self) -> list[str]:
        return [slot for line in self.lines for slot in line.slots if slot not in self.observed]

    def ancestry(self, slots: Sequence[str]) -> list[Line]:
        """The lines that these variables depend on. Any other line integrates to 1."""
        needed, lines = set(slots), []
        for line in reversed(self.lines):
            if needed & set(line.slots):
                needed |= line.free
                lines.append(line)
        return lines[::-1]

    def log_evidence(self, env: Env) -> Formula:
        mass = Joint(self, self.ancestry(list(self.observed)), self.observed, scaled=True).mass(env)
        return INF if type(mass) is Extended else log(mass)


class Joint:
    """The product of some lines' densities, with every variable that is not `held` integrated out."""

    def __init__(self, model: Model, lines: list[Line], held: frozenset[str], *, scaled: bool) -> None:
        # A normaliser matters only if it depends on an unknown.
        self._terms = [
            (line, held.isdisjoint(line.slots), scaled or bool(line.free & model.variables)) for line in lines
        ]
        self._loose = [(line, slot) for line in lines for slot in reversed(line.slots) if slot not in held]

    def mass(self, env: Env, depth: int = 0, *, inner: bool = False) -> Formula:
        if depth == len(self._loose):
            terms = []
            for line, inside, scaled in self._terms:
                terms.append(line.log_density(env, inside=inside, scaled=scaled))
                if terms[-1] is NEG_INF:
                    break
            return exp(add(terms))
        line, slot = self._loose[depth]
        return integral(
            lambda x: self.mass({**env, slot: x}, depth + 1, inner=True), line.domains(env)[slot], inner=inner
        )


class Conditional(Distribution):
    """Some of a model's variables, given the values of others."""

    normalised = False

    def __init__(self, model: Model, env: Env, wanted: tuple[str, ...], given: frozenset[str]) -> None:
        self._env, self._wanted, self._given = env, wanted, given
        self._lines = model.ancestry([*wanted, *given])
        self._joint = Joint(model, self._lines, given | set(wanted), scaled=False)
        self._whole = Joint(model, self._lines, given, scaled=False)
        supports = self._supports()
        self.support = supports[0] if len(supports) == 1 else Product(tuple(supports))

    def _supports(self) -> list[Domain]:
        """Those of the wanted variables, wide enough for every value of the unknowns."""
        env = dict(self._env)
        unknowns: set[Formula] = set()
        found: dict[str, Domain] = {}
        needed = {*self._wanted, *(slot for line in self._lines if not line.index for slot in line.free)}
        for line in self._lines:
            if not line.index and needed & set(line.slots):
                found |= {slot: _widened(domain, unknowns) for slot, domain in self._domains(line, env).items()}
                for slot in set(line.slots) - self._given:
                    env[slot], variables, _ = space_of(found[slot])
                    unknowns.update(variables)
        return [found[slot] for slot in self._wanted]

    def _domains(self, line: Line, env: Env) -> dict[str, Domain]:
        """A line that cannot be read with variables for its unknowns is read at the values that were drawn."""
        try:
            return line.domains(env)
        except Opaque:
            return {slot: _unbounded(domain) for slot, domain in line.domains(self._env).items()}

    def _at(self, x: Any) -> Env:
        return self._env | dict(zip(self._wanted, x if len(self._wanted) > 1 else [x], strict=True))

    def log_kernel(self, x: Any) -> Formula:
        return log(self._joint.mass(self._at(x)))

    def _log_weight(self, x: Any) -> Formula:
        return log(self._joint.mass(self._at(x), inner=True))

    @cached_property
    def log_mass(self) -> Formula:
        return log_of_mass(self._whole.mass(self._env), NotUnique("what is given is impossible under the model"))


def _widened(domain: Domain, unknowns: set[Any]) -> Domain:
    """With each end that moves with an unknown as far out as it goes."""

    def outermost(end: Formula, side: int) -> Formula:
        if unknowns.isdisjoint(variables_of(end)):
            return end
        bound = (end.range.low, end.range.high)[side]
        return None if not bound.is_finite() else fmpq(fn.floor(bound)) if domain.discrete else constant(bound)

    if isinstance(domain, Counts):
        return domain if unknowns.isdisjoint(variables_of(domain.total)) else Counts(domain.size)
    if isinstance(domain, Interval | Integers):
        return replace(domain, low=outermost(domain.low, 0), high=outermost(domain.high, 1))
    return domain


def _unbounded(domain: Domain) -> Domain:
    """A domain of the same kind, whose ends hold whatever the parameters are."""
    if isinstance(domain, Integers):
        if domain.labels:
            return domain
        return Integers(None if domain.low is None else min(domain.low, fmpq(0)))
    return Interval() if isinstance(domain, Interval) else domain
