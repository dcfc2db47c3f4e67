"""Points that meet a claim's assumptions: spread over sizes and magnitudes, and pushed to edges and branches."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, islice, pairwise, product
from typing import NamedTuple

from flint import fmpq

from conjcheck.audit.context import Invalid, PastLimit
from conjcheck.audit.evaluation.compiler import Term
from conjcheck.audit.evaluation.operators import truth
from conjcheck.audit.limits import MAX_DIMENSION, MAX_LENGTH
from conjcheck.audit.search.problem import Assumption, Problem, Symbol
from conjcheck.audit.search.regimes import EXTREME, GENERIC, MIXED, SPECIAL, WIDE, Picker, Regime
from conjcheck.audit.values import Env, axes, shown
from conjref.arithmetic import Extended, Number, exact, fn, working
from conjref.errors import Imprecise, InputError, NotCertified
from conjref.model import Integers, Interval
from conjref.numerics.roots import positive_root
from conjref.symbolic.numbers import ONE, ZERO, NoValue
from conjref.symbolic.work import spend

_LENGTHS = (5, 1, 2, 3, 8, 2, 4, 1, 3, 13, 6)
_DIMENSIONS = (2, 1, 3, 2, 1, 2, 3)
_CYCLE = (GENERIC, MIXED, GENERIC, SPECIAL, WIDE, EXTREME, MIXED, SPECIAL, EXTREME, WIDE, MIXED, WIDE)
_LADDER = [ZERO, *(exact(f"{sign}1e{power}") for sign in "+-" for power in (-30, -9, -3, -1, 0, 1, 2, 3, 6, 9, 30))]
_SMALL_STEPS = [step for step in _LADDER if abs(step) <= fmpq(1, 1000)]
_ATTEMPTS, _PUSHING_ATTEMPTS = 40, 6
_PATIENCE = 12  # attempts before round numbers are pushed, since chance may do
_VARIATIONS = 3
_MOST_SWITCHES, _MOST_CROSSED_SWITCHES = 6, 4  # that points are aimed at; whose signs are tried in all combinations
_MOST_LITERALS, _POINTS_NEAR_LITERALS = 12, 6
_EDGE_BITS = 48


class Push(NamedTuple):
    """Move one symbol until a value has this sign, and lies about so far from where it changes."""

    gap: Term
    signs: tuple[int, ...]
    offset: Number


class Recipe(NamedTuple):
    """How to draw one point."""

    seed: str
    regime: Regime
    length: int | None = None  # None is a choice at random
    dimension: int | None = None
    pushes: tuple[Push, ...] = ()
    distinct: bool = False  # every dimension differs, so that a mismatch of shapes shows


def recipes(problem: Problem, seed: int) -> tuple[list[Recipe], Iterator[Recipe]]:
    """Those that every claim is tried at, and then an endless supply for a claim that is cheap."""

    def usual(k: int) -> Recipe:
        regime = _CYCLE[k % len(_CYCLE)]
        if k > 24 and k % 13 == 0:
            return Recipe(f"{seed} {k}", Regime(regime.decades, regime.pool, remote=True), 40, 4 + k % 2)
        dimension = _DIMENSIONS[k % len(_DIMENSIONS)] if k < 4 or k % 2 else None
        return Recipe(f"{seed} {k}", regime, _LENGTHS[k % len(_LENGTHS)], dimension, distinct=k == 0)

    aimed: list[tuple[Regime, tuple[Push, ...]]] = []
    for gap in (gap for assumption in problem.assumptions for gap in assumption.gaps):
        for offset, remote in ((ZERO, False), (ONE / 50, False), (exact("1e-6"), True)):
            aimed.append((Regime(remote=remote), (Push(gap, (0,) if offset == 0 else (-1, 1), offset),)))
    switches = problem.switches[:_MOST_SWITCHES]
    corners = list(product((1, -1), repeat=min(len(switches), _MOST_CROSSED_SWITCHES))) if switches else []
    for signs in corners:
        pushes = tuple(Push(gap, (signs[k % len(signs)],), ONE / 3) for k, gap in enumerate(switches))
        aimed.append((Regime(remote=True), pushes))
    for gap, (sign, offset) in product(switches, ((0, ZERO), (1, exact("1e-4")), (-1, exact("1e-4")))):
        aimed.append((Regime(remote=True), (Push(gap, (sign,), offset),)))
    if large := [value for value in problem.literals if value > 9 or 0 < value < fmpq(1, 9)][:_MOST_LITERALS]:
        pool = tuple(near for value in large for near in (value, value + 1, value * 2, value / 2, ONE + ONE / 3))
        aimed += [(Regime(pool=pool, remote=True), ())] * _POINTS_NEAR_LITERALS
    extra = [Recipe(f"{seed} aimed {k}", regime, pushes=pushes) for k, (regime, pushes) in enumerate(aimed)]
    return [*map(usual, range(4)), *extra, *map(usual, range(4, 10))], map(usual, count(10))


class Sampler:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.obstacle = ""  # why the last draw failed

    def point(self, recipe: Recipe, attempts: int = _ATTEMPTS) -> Env | None:
        """None if no point of this kind meets the assumptions."""
        patience = _PATIENCE if recipe.regime.pool else 0
        for attempt in range(attempts):
            loosened = recipe._replace(length=None, dimension=None) if attempt > 1 + patience // 3 else recipe
            loosened = loosened._replace(seed=f"{recipe.seed} {attempt}", distinct=recipe.distinct and attempt < 20)
            draft = _Draft(self.problem, loosened)
            try:
                if (env := draft.completed(pushing=0 <= attempt - patience < _PUSHING_ATTEMPTS)) is not None:
                    return env
                self.obstacle = ""
            except (NoValue, Imprecise, PastLimit) as error:
                self.obstacle = str(error)
            if recipe.pushes and attempt >= _PUSHING_ATTEMPTS - 1:
                break
        return None

    def changed(self, env: Env, values: Env) -> Env | None:
        """A point with some values replaced, if it still meets the assumptions. A size cannot change by itself."""
        if any(symbol.size and symbol.slot in values for symbol in self.problem.symbols):
            return None
        return self.rebuilt(Recipe("changed", GENERIC), env | values)

    def rebuilt(self, recipe: Recipe, fixed: Env) -> Env | None:
        with suppress(NoValue, Imprecise):
            return _Draft(self.problem, recipe, fixed).completed(pushing=False)
        return None


def variations(problem: Problem, env: Env, slots: list[str]) -> list[Env]:
    """Points that differ from `env` only in these slots."""
    kept = {slot: value for slot, value in env.items() if slot not in slots}
    seed = " ".join(shown(value, 3) for value in env.values())
    drawn = (Recipe(f"{seed} {k}", (GENERIC, MIXED)[k % 2]) for k in range(_ATTEMPTS))
    tried = (Sampler(problem).rebuilt(recipe, kept) for recipe in drawn)
    return list(islice(filter(None, tried), _VARIATIONS))


class _Draft:
    """One attempt at a point. Each symbol's value follows from the seed, unless it has been fixed."""

    def __init__(self, problem: Problem, recipe: Recipe, fixed: Env | None = None) -> None:
        self.problem, self.recipe, self.fixed = problem, recipe, dict(fixed or {})
        self.picker = Picker(recipe.seed, recipe.regime)

    def completed(self, *, pushing: bool) -> Env | None:
        for push in self.recipe.pushes:
            if not self._push(push) and len(self.recipe.pushes) == 1:
                return None
        for _ in range(2 * len(self.problem.assumptions) + 1):
            unmet = next((one for one in self.problem.assumptions if not self._meets(one, self.fixed)), None)
            if unmet is None:
                return self._values(self.fixed)
            offset = self.picker.positive()
            if not pushing or not self._push(Push(self.picker.choice(unmet.gaps), (-1, 1, 0), offset), unmet):
                break
        return None

    def _values(self, fixed: Env, wanted: frozenset[str] | None = None) -> Env:
        env: Env = {}
        for symbol in self._ancestry(wanted):
            spend(30)
            picker, value = Picker(f"{self.recipe.seed} {symbol.slot}", self.recipe.regime), fixed.get(symbol.slot)
            if symbol.size and symbol.domain:
                value = self._size(symbol, picker, symbol.domain(env)) if value is None else value
                if value > (MAX_LENGTH if symbol.size == "length" else 4 * MAX_DIMENSION):
                    raise Invalid("a size is past the limit")
            env[symbol.slot] = symbol.value(env, picker, value)
        return env

    def _size(self, symbol: Symbol, picker: Picker, domain: Integers) -> Number:
        if symbol.size == "length":
            size = self.recipe.length or picker.choice(_LENGTHS)
            size = 0 if self.recipe.regime is SPECIAL and picker.integer(0, 2) == 0 else size
        elif self.recipe.distinct:
            size = 2 + [one for one in self.problem.symbols if one.size == "dimension"].index(symbol) % 3
        else:
            size = self.recipe.dimension or picker.choice(_DIMENSIONS)
        if domain.contains(fmpq(size)):
            return fmpq(size)
        return domain.low + picker.integer(0, 1) if domain.low is not None else picker.pick(domain)

    def _ancestry(self, wanted: frozenset[str] | None) -> list[Symbol]:
        if wanted is None:
            return self.problem.symbols
        for symbol in reversed(self.problem.symbols):
            wanted |= symbol.needs if symbol.slot in wanted else frozenset()
        return [symbol for symbol in self.problem.symbols if symbol.slot in wanted]

    def _meets(self, assumption: Assumption, fixed: Env) -> bool:
        try:
            return truth(assumption.met.run(self._values(fixed, assumption.met.free)))
        except (NoValue, Imprecise, PastLimit):
            return False

    def _push(self, push: Push, aim: Assumption | None = None) -> bool:
        """Fix one more symbol. Of its values that would do, take the one that meets the most assumptions."""
        env = self._values(self.fixed, push.gap.free)
        movable = [s for s in self.problem.symbols if s.slot in env and not s.given and axes(env[s.slot]) == 0]
        direct = [symbol for symbol in movable if symbol.slot in push.gap.free] or movable
        while direct:
            loose = [symbol for symbol in direct if symbol.slot not in self.fixed and not symbol.size] or direct
            direct.remove(symbol := self.picker.choice(loose))
            best, most = None, -1
            for value in self._candidates(symbol, env, push):
                fixed = self.fixed | {symbol.slot: value}
                if aim is None or self._meets(aim, fixed):
                    met = sum(self._meets(assumption, fixed) for assumption in self.problem.assumptions)
                    best, most = (fixed, met) if met > most else (best, most)
                    if met == len(self.problem.assumptions):
                        break
            if best:
                self.fixed = best
                return True
        return False

    def _candidates(self, symbol: Symbol, env: Env, push: Push) -> Iterator[Number]:
        domain = symbol.domain(env) if symbol.domain else symbol.lines[0].domains(env)[symbol.slot]
        if not isinstance(domain, Interval | Integers):
            return

        def gap(value: Number) -> Number:
            try:
                found = push.gap.run(self._values(self.fixed | {symbol.slot: value}, push.gap.free))
            except (NoValue, Imprecise, PastLimit):
                return None
            return found if axes(found) == 0 and type(found) is not Extended else None

        ends = [end + step for end in (domain.low, domain.high) if end is not None for step in _SMALL_STEPS]
        extra = [fmpq(MAX_DIMENSION), fmpq(MAX_LENGTH)] if symbol.size else []
        ladder = {x for x in (env[symbol.slot], *_LADDER, *ends, *extra) if type(x) is fmpq and domain.contains(x)}
        known = [(x, found) for x in sorted(ladder) if (found := gap(x)) is not None]
        edges = [x for x, found in known if found == 0][:2]
        crossed = [(a, b) for (a, at_a), (b, at_b) in pairwise(known) if at_a * at_b < 0]
        if crossed:
            a, b = self.picker.choice(crossed)
            with suppress(TypeError, NotCertified, InputError):  # the gap has no value somewhere between
                edges = [(_last_before if domain.discrete else _edge)(gap, a, b), *edges]
        for edge in edges:
            if domain.discrete:
                steps = [fmpq(size) for size in (0 if symbol.size else int(push.offset), 1, 0, 2)]
            else:
                scale = min(abs(edge), ONE) if edge != 0 else ONE
                steps = [push.offset * max(scale, abs(edge) / 100) / 10**k for k in (0, 1, 2, 3, 5, 8, 11, 14, 20, 30)]
                steps = [*steps, ZERO] if push.offset else [ZERO]
            for x in (edge + step * sign for step in steps for sign in (1, -1)):
                if (found := gap(x)) is not None and (1 if found > 0 else -1 if found < 0 else 0) in push.signs:
                    yield x


def _edge(gap: Callable[[Number], Number], a: Number, b: Number) -> Number:
    """Where a value changes sign between two points: exactly if it is linear, and otherwise to 12 digits."""
    first, second = gap(a), gap(b)
    if type(x := a - first * (b - a) / (second - first)) is fmpq and gap(x) == 0:
        return x
    bits = fn.bits

    def rising(odds: Number) -> Number:
        with working(bits):
            return gap(exact(shown(a + (b - a) * odds / (1 + odds), 40))) * fn.sign(second)

    with working(_EDGE_BITS):
        odds = positive_root(rising, 1)
    return exact(shown(a + (b - a) * odds.mid() / (1 + odds.mid()), 12))


def _last_before(gap: Callable[[Number], Number], a: Number, b: Number) -> Number:
    """The last whole number before a value changes sign."""
    is_positive = gap(a) > 0
    while b - a > 1:
        middle = fmpq(((a + b) / 2).floor())
        a, b = (middle, b) if (gap(middle) > 0) == is_positive else (a, middle)
    return a
