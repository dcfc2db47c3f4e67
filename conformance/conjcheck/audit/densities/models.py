"""A model's joint density, and the posteriors, predictives and evidence that follow by Bayes' rule."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from flint import fmpq

from conjcheck.audit.context import NoValue, trace, tracing
from conjcheck.audit.densities import measure
from conjcheck.audit.densities.distributions import Distribution, hull, within
from conjcheck.audit.densities.kernels import fit, fit_student
from conjcheck.audit.syntax import Malformed, Node
from conjcheck.audit.values import ZERO, Code, Env, describe
from conjref.arithmetic import INF, NEG_INF, Number, fn
from conjref.errors import Divergent, NotConverged
from conjref.model import Domain, Interval, Product
from conjref.numerics.drawing import Source, draw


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
        if len(self.slots) > 1 and len(getattr(law.support, "parts", ())) != len(self.slots):
            raise Malformed(f"this is not a distribution of {len(self.slots)} unknowns", at=self.node)
        return law

    def domains(self, env: Env) -> dict[str, Domain]:
        support = self.distribution(env).support
        return dict(zip(self.slots, support.parts if len(self.slots) > 1 else [support], strict=True))  # type: ignore[attr-defined]

    def log_density(self, env: Env, *, inside: bool, scaled: bool) -> Number:
        """`inside`: the point is known to be in the support. Unless `scaled`, a constant factor may be left out."""
        point = env[self.slots[0]] if len(self.slots) == 1 else tuple(env[slot] for slot in self.slots)
        if not self.index:
            groups = [(self.distribution(env), [point])]
        elif self.index in self.free:
            groups = [(self.distribution(env, row), [x]) for row, x in enumerate(point)]
        else:
            groups = [(self.distribution(env), list(point))] if len(point) else []
        total = ZERO
        for law, xs in groups:
            # Observations were checked for shape when they were drawn, and an interval holds all if it holds the ends.
            tested = [min(xs), max(xs)] if len(xs) > 2 and isinstance(law.support, Interval) else xs
            if not inside and not all([within(law.support, x) for x in tested]):  # noqa: C419
                total = NEG_INF  # the other observations still show where their supports end
            if total is not NEG_INF:
                total += sum(map(law.log_kernel, xs)) - (law.log_mass * len(xs) if scaled and not law.normalised else 0)
        return total


@dataclass(frozen=True)
class Model:
    lines: tuple[Line, ...] = ()
    observed: frozenset[str] = frozenset()
    plain: bool = True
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

    def log_evidence(self, env: Env) -> Number:
        try:
            return Joint(self, self.ancestry(list(self.observed)), self.observed, scaled=True).log_marginal(env)
        except Divergent:
            trace.diverged = True
            return INF


class Joint:
    """The product of some lines' densities, with every variable that is not `held` integrated out."""

    def __init__(self, model: Model, lines: list[Line], held: frozenset[str], *, scaled: bool) -> None:
        self.lines, self.plain = lines, model.plain
        variables = {slot for line in model.lines for slot in line.slots}
        # A normaliser matters only if it depends on an unknown.
        self._terms = [(line, held.isdisjoint(line.slots), scaled or bool(line.free & variables)) for line in lines]
        self._loose = [(line, slot) for line in lines for slot in reversed(line.slots) if slot not in held]

    def log_marginal(self, env: Env, depth: int = 0) -> Number:
        if depth == len(self._loose):
            total = ZERO
            for line, inside, scaled in self._terms:
                total += line.log_density(env, inside=inside, scaled=scaled)
                if total is NEG_INF and trace.switches is None:
                    break
            return total
        line, slot = self._loose[depth]
        domain = line.domains(env)[slot]
        return measure.log_mass(lambda x: self.log_marginal({**env, slot: x}, depth + 1), domain, plain=self.plain)


class Conditional(Distribution):
    """Some of a model's variables, given the values of others."""

    normalised = False

    def __init__(self, model: Model, env: Env, wanted: tuple[str, ...], given: frozenset[str]) -> None:
        self._env, self._wanted, self.plain = env, wanted, model.plain
        self._lines, self._given = model.ancestry([*wanted, *given]), given
        self._joint = Joint(model, self._lines, given | set(wanted), scaled=False)
        self._whole = Joint(model, model.ancestry(list(given)) if model.plain else self._lines, given, scaled=False)
        supports = [hull(a, b) for a, b in zip(self._supports("a"), self._supports("b"), strict=True)]
        self.support = supports[0] if len(supports) == 1 else Product(tuple(supports))

    def _supports(self, seed: str) -> list[Domain]:
        """Those of the wanted variables, with each unknown at some value that it can take."""
        env, source = dict(self._env), Source(seed)
        found: dict[str, Domain] = {}
        with tracing(switches=None):
            for line in self._lines:
                if not line.index:
                    found |= (domains := line.domains(env))
                    env |= {slot: draw(domains[slot], source, {}) for slot in line.slots if slot not in self._given}
        return [found[slot] for slot in self._wanted]

    def _raw(self, x: Any) -> Number:
        point = dict(zip(self._wanted, x if len(self._wanted) > 1 else [x], strict=True))
        return self._joint.log_marginal(self._env | point)

    @cached_property
    def _stand_in(self) -> Callable[[Any], Number] | None:
        """The same kernel with no integral inside it, if it has a known shape."""
        with tracing(switches=None), suppress(Divergent):
            if self.plain and measure.is_smooth(self._raw, self.support):
                return found.log_f if (found := fit(self._raw, self.support)) else fit_student(self._raw, self.support)
        return None

    @property
    def one_peak(self) -> bool:  # type: ignore[override]
        return self._stand_in is not None

    def log_kernel(self, x: Any) -> Number:
        return (self._stand_in or self._raw)(x)

    def _means(self, moments: measure.Moments) -> measure.Means:
        """The total mass is known by another route, so it shows whether a peak was missed."""
        with suppress(NotConverged):
            found = measure.means(self.log_kernel, self.support, moments, search=False)
            if self.one_peak or fn.is_zero(found[0] - self.log_mass):
                return found
        return measure.means(self.log_kernel, self.support, moments, search=True)

    def _once(self, x: Any) -> Number:
        return self.log_kernel(x) if trace.integrating and trace.switches is None else self._raw(x)

    @cached_property
    def log_mass(self) -> Number:
        with tracing(switches=None):
            found = self._whole.log_marginal(self._env)
        if found is NEG_INF:
            raise NoValue("the data are impossible under the model")
        return found
