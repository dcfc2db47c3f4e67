"""A claim made ready to judge: how its symbols get values, what is assumed of them, and the test at a point."""

from collections.abc import Callable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from conjcheck.audit.context import Invalid
from conjcheck.audit.densities.distributions import conformed
from conjcheck.audit.densities.models import Line, Model
from conjcheck.audit.evaluation.compiler import Compiler, Term
from conjcheck.audit.evaluation.forms import distribution_calls, forms
from conjcheck.audit.evaluation.reading import ParsedClaim
from conjcheck.audit.evaluation.sets import compile_kind, is_shaped, sizes_in
from conjcheck.audit.evaluation.variables import CONDITIONALS
from conjcheck.audit.search.regimes import Picker
from conjcheck.audit.search.relations import Test, compile_test
from conjcheck.audit.syntax import COMPARISONS, ORDERINGS, Malformed, Node, name
from conjcheck.audit.values import Code, Env, Rows, describe, stacked, whole
from conjref.model import Domain, Interval, Product
from conjref.reduction.variables import within


@dataclass(frozen=True)
class Symbol:
    """How one slot gets its value: drawn from a declared set, given by a formula, or drawn as the model allows."""

    slot: str
    needs: frozenset[str]
    domain: Code | None = None
    given: Code | None = None
    lines: tuple[Line, ...] = ()  # one from each model that has it
    size: str = ""  # "length" or "dimension", for one that sets the shape of variations

    def value(self, env: Env, picker: Picker, fixed: Any = None) -> Any:
        """Raises Invalid where the model has no distribution, or does not allow the value."""
        value = fixed
        if self.given:
            value = self.given(env)
        elif self.domain:
            domain: Domain = self.domain(env)
            if value is None:
                value = picker.pick(domain)
            elif not domain.contains(value):
                raise Invalid(f"{self.slot} is outside its set")
        for line in self.lines:
            value = self._allowed(line, env, picker, value)
        return value

    def _allowed(self, line: Line, env: Env, picker: Picker, value: Any) -> Any:
        """The value, once it is seen to suit the line. If there is none yet, one is drawn."""
        if not line.index:
            support = line.domains(env)[self.slot]
            return picker.pick(_open(support)) if value is None else self._checked(support, value)
        count = whole(env["n"], "n")
        supports = [line.distribution(env, row).support for row in range(count if line.index in line.free else 1)]
        if not count and supports and supports[0].shape:
            return Rows()
        supports *= count // max(len(supports), 1)
        rows = (
            [picker.pick(_open(support)) for support in supports] if value is None else _observations(value, line.node)
        )
        if len(rows) != count:
            raise Malformed(
                f"there are {len(rows)} observations, but n is {count}", "all data have length n", line.node
            )
        return stacked(rows if value is None else list(map(self._checked, supports, rows)))

    def _checked(self, support: Domain, value: Any) -> Any:
        """A value that was declared or given, in the shape that the model has for it."""
        try:
            value = conformed(value, support)
        except Malformed as error:
            raise error.placed(self.lines[0].node) from None
        # Given data stay, whatever an unknown was drawn to be.
        if not self.given and within(_open(support), value) == 0:
            raise Invalid(f"the model does not allow this value of {self.slot.rstrip('[]')}")
        return value


def _open(support: Domain) -> Domain:
    """A continuous variable is never at an end of its support, where a density may be infinite."""
    if isinstance(support, Product):
        return Product(tuple(map(_open, support.parts)))
    return Interval(support.low, support.high) if isinstance(support, Interval) else support


def _observations(value: Any, at: Node) -> list[Any]:
    if not isinstance(value, np.ndarray | Rows):
        raise Malformed(f"data must be a list, not {describe(value)}", "write [3, 4, 1]", at)
    return list(value)


class Assumption(NamedTuple):
    node: Node
    met: Term
    gaps: list[Term]  # left minus right, of each comparison in it


class Problem:
    """Raises Malformed for every fault that shows without working the claim out."""

    def __init__(self, reading: ParsedClaim, variations: Callable[["Problem", Env, list[str]], list[Env]]) -> None:
        """`variations` gives points that differ from one only in some slots."""
        self.reading = reading
        heads = [_variables(line) for line in reading.lines]
        observed = {model: _observed(reading, model) for model in reading.models}
        names = _slots(reading, observed)
        slots = {slot.rstrip("[]"): slot for own in names.values() for slot in own.values()}
        sizes = {size: False for kind in reading.kinds.values() for size in sizes_in(kind)}
        sizes |= {size: True for kind in reading.kinds.values() for size, side in sizes_in(kind).items() if side}
        sizes |= {word: True for word, kind in reading.kinds.items() if kind.text == "dimension"}
        has_data = any(index for _, index in heads)
        sizes = {"n": False} | sizes if has_data else sizes
        given = {
            word: body for word, (_, body) in reading.definitions.items() if word in slots or (word == "n" and has_data)
        }
        definitions = {word: definition for word, definition in reading.definitions.items() if word not in given}
        lengths = [word for words, index in heads for word in words if index and word in given]
        if lengths and "n" not in given:
            given["n"] = Node("call", (given[lengths[0]],), "len", given[lengths[0]].span)
        kinds = {size: name("dimension") for size in sizes if size not in {*definitions, *given}} | reading.kinds
        positive = frozenset(word for word, kind in kinds.items() if kind.text in ("positive", "non_negative"))
        scope = {word: word for word in (*kinds, *given)} | slots
        compiler = Compiler(forms(), scope, definitions, positive, distribution_calls())
        compiler.models = {model: _model(compiler, reading, model, names[model], observed[model]) for model in names}
        compiler.given = frozenset(slots[word] for word in given if word in slots)
        compiler.fixed = compiler.given | _treated_as_observed(reading, compiler)
        lines = [line for model in compiler.models.values() for line in model.lines]
        symbols = {}
        for word, slot in compiler.symbols.items():
            own = [line for line in lines if slot in line.slots]
            size = "" if word not in sizes else "length" if word == "n" and not sizes[word] else "dimension"
            size = "" if own or (word in kinds and is_shaped(kinds[word])) else size
            symbols[slot] = _symbol(compiler, slot, kinds.get(word), given.get(word), own, size)
        self.symbols = _ordered(symbols)
        self.assumptions = [_assumption(compiler, part) for node in reading.assumptions for part in node.conjuncts()]
        del compiler.used[:]
        self.test: Test = compile_test(compiler, reading.holds, lambda env, varied: variations(self, env, varied))
        unseen = set(slots.values()) - compiler.fixed
        unseen -= {*compiler.used, *(slot for one in self.assumptions for slot in one.met.free)}
        self.shown = [symbol.slot for symbol in self.symbols if symbol.slot not in unseen]
        self.varies = any(not symbol.given and symbol.slot in self.shown for symbol in self.symbols)
        orderings = [part for part in reading.holds.conjuncts() if part.op in ORDERINGS]
        self.margins = [compiler.term(_margin(ordering)) for ordering in orderings]
        self.switches, self.literals = compiler.switches, sorted(compiler.literals)


def _margin(ordering: Node) -> Node:
    """The side that should be larger, minus the other."""
    return Node("-", ordering.args if ">" in ordering.op else ordering.args[::-1], span=ordering.span)


def _trees(reading: ParsedClaim) -> list[Node]:
    return [*reading.lines, *(body for _, body in reading.definitions.values())]


def _variables(line: Node) -> tuple[list[str], str]:
    """The names on the left of a model's line, and their index if they have one."""
    head = line.args[0]
    if any(part.op != "name" for part in (head.args if head.op == "index" else head.entries)) or (
        head.op == "index" and len(head.args) != 2
    ):
        raise Malformed("a model's line starts with its variable", "write lam, x[i] or (mu, lam) before the ~", head)
    return ([head.args[0].text], head.args[1].text) if head.op == "index" else ([p.text for p in head.entries], "")


def _observed(reading: ParsedClaim, model: str) -> set[str]:
    """Data, and what is named or given a value. Failing those, the last line of several, or of a named model."""
    heads = [_variables(line) for line in reading.models[model]]
    everywhere = [word for line in reading.lines for word in _variables(line)[0]]
    for node in reading.observed:
        if node.text not in everywhere:
            raise Malformed("this is not a variable of the model", f"its variables are {', '.join(everywhere)}", node)
    named = {*reading.definitions, *(node.text for node in reading.observed)}
    found = {word for words, index in heads for word in words if index or word in named}
    return found or set(heads[-1][0] if model or len(heads) > 1 else ())


def _slots(reading: ParsedClaim, observed: dict[str, set[str]]) -> dict[str, dict[str, str]]:
    """Each model's variables, with their slots. Models share what they observe, and nothing else."""
    found: dict[str, dict[str, str]] = {model: {} for model in reading.models}
    everywhere = [word for line in reading.lines for word in _variables(line)[0]]
    for model, lines in reading.models.items():
        for line in lines:
            words, index = _variables(line)
            for word in words:
                if word in found[model]:
                    raise Malformed(f"{word} is in the model twice", "give each variable one line", line)
                private = model and everywhere.count(word) > 1 and word not in observed[model]
                found[model][word] = f"{word}[]" if index else f"{model}.{word}" if private else word
    slots = {slot for own in found.values() for slot in own.values()}
    if both := sorted(slot for slot in slots if f"{slot}[]" in slots):
        raise Malformed(f"{both[0]} is data in one model and not in another", "write it the same way in each")
    return found


def _model(compiler: Compiler, reading: ParsedClaim, model: str, names: dict[str, str], observed: set[str]) -> Model:
    lines: list[Line] = []
    for node in reading.models[model]:
        words, index = _variables(node)
        if index in compiler.symbols:
            raise Malformed(f"{index} is already a symbol", "use another letter for the index", node.args[0])
        law = compiler.term(node.args[1], compiler.symbols | names | ({index: index} if index else {}))
        earlier = {slot for line in lines for slot in line.slots}
        if early := [word for word, slot in names.items() if slot in law.free - earlier]:
            raise Malformed(f"{early[0]} is used before its own line", "put that line first", node)
        lines.append(Line(node, tuple(names[word] for word in words), law.run, law.free, index))
    return Model(tuple(lines), frozenset(names[word] for word in observed), names)


def _treated_as_observed(reading: ParsedClaim, compiler: Compiler) -> frozenset[str]:
    """A last line is observed by default, which matters only to a claim that speaks of what follows from data."""
    words = {part.text for tree in (*_trees(reading), reading.holds, *reading.assumptions) for part in tree.walk()}
    if not reading.observed and words.isdisjoint((*CONDITIONALS, "log_evidence")):
        return frozenset()
    return frozenset(slot for model in compiler.models.values() for slot in model.observed)


def _symbol(
    compiler: Compiler, slot: str, kind: Node | None, body: Node | None, lines: list[Line], size: str
) -> Symbol:
    start = len(compiler.used)
    if kind and lines and lines[0].index and not is_shaped(kind):
        kind = Node("call", (name("n"), kind), "vector", kind.span)
    domain = compile_kind(compiler, kind, compiler.symbols) if kind else None
    given = compiler.term(body).run if body else None
    needs = set(compiler.used[start:])
    for line in lines:
        needs |= (line.free - {line.index}) | ({"n"} if line.index else set())
    return Symbol(slot, frozenset(needs), domain, given, tuple(lines), size)


def _ordered(symbols: dict[str, Symbol]) -> list[Symbol]:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for slot in symbols:
        sorter.add(slot)
    for slot, symbol in symbols.items():
        sorter.add(slot, *sorted(symbol.needs))
    try:
        return [symbols[slot] for slot in sorter.static_order()]
    except CycleError as error:
        names = " and ".join(slot.rstrip("[]") for slot in error.args[1][1:])
        raise Malformed(f"the set of {names} depends on itself", "move one of the bounds to assume") from None


def _assumption(compiler: Compiler, node: Node) -> Assumption:
    if node.op not in (*COMPARISONS, "or", "not"):
        raise Malformed("an assumption must be a comparison", 'write assume = ["a > 2"], and sets in for_all', node)

    def comparisons(part: Node) -> list[Node]:
        inner = part.args if part.op in ("and", "or", "not") else ()
        return [part] if part.op in COMPARISONS else [found for arg in inner for found in comparisons(arg)]

    known = len(compiler.switches)
    found = Assumption(
        node, compiler.term(node), [compiler.term(Node("-", c.args, span=c.span)) for c in comparisons(node)]
    )
    del compiler.switches[known:]
    return found
