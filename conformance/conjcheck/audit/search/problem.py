"""A claim made ready to judge: how its symbols get values, what is assumed of them, and the test at a point."""

from collections.abc import Callable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from conjcheck.audit.context import Invalid
from conjcheck.audit.densities.distributions import conformed, within
from conjcheck.audit.densities.models import Line, Model
from conjcheck.audit.evaluation.compiler import Compiler, Term
from conjcheck.audit.evaluation.forms import forms
from conjcheck.audit.evaluation.reading import Reading
from conjcheck.audit.evaluation.sets import compile_kind, is_shaped, sizes_in
from conjcheck.audit.search.regimes import Picker
from conjcheck.audit.search.relations import Test, compile_test
from conjcheck.audit.syntax import COMPARISONS, ORDERINGS, Malformed, Node, name
from conjcheck.audit.values import Code, Env, Rows, describe, stacked, whole
from conjref.model import Domain, Interval, Product


@dataclass(frozen=True)
class Symbol:
    """How one slot gets its value: drawn from a declared set, given by a formula, or drawn as the model allows."""

    slot: str
    needs: frozenset[str]
    domain: Code | None = None
    given: Code | None = None
    line: Line | None = None
    size: str = ""  # "length" or "dimension", for one that sets the shape of others

    def value(self, env: Env, picker: Picker, fixed: Any = None) -> Any:
        """Raises Invalid where the model has no distribution, or does not allow the value."""
        line, value = self.line, fixed
        if self.given:
            value = self.given(env)
        elif self.domain:
            domain: Domain = self.domain(env)
            if value is None:
                value = picker.pick(domain)
            elif not domain.contains(value):
                raise Invalid(f"{self.slot} is outside its set")
        if line is None:
            return value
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
        assert self.line
        try:
            value = conformed(value, support)
        except Malformed as error:
            raise error.placed(self.line.node) from None
        # Given data stay, whatever an unknown was drawn to be.
        if not self.given and not within(_open(support), value):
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

    def __init__(self, reading: Reading, others: Callable[["Problem", Env, list[str]], list[Env]]) -> None:
        """`others` gives points that differ from one only in some slots."""
        self.reading = reading
        heads = [_variables(line) for line in reading.model]
        slots = {word: f"{word}[]" if index else word for words, index in heads for word in words}
        sizes = {size: False for kind in reading.kinds.values() for size in sizes_in(kind)}
        sizes |= {size: True for kind in reading.kinds.values() for size, side in sizes_in(kind).items() if side}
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
        compiler = Compiler(forms(), {word: word for word in (*kinds, *given)} | slots, definitions, positive)
        lines = tuple(_line(compiler, node, *head) for node, head in zip(reading.model, heads, strict=True))
        own = any(part.text in ("Density", "Kernel") for tree in _trees(reading) for part in tree.walk())
        compiler.model = Model(lines, _observed(reading, lines, slots, given), plain=not own)
        symbols = {}
        for word, slot in compiler.symbols.items():
            line = next((line for line in lines if slot in line.slots), None)
            size = "" if word not in sizes else "length" if word == "n" and not sizes[word] else "dimension"
            size = "" if line or (word in kinds and is_shaped(kinds[word])) else size
            symbols[slot] = _symbol(compiler, slot, kinds.get(word), given.get(word), line, size)
        self.symbols = _ordered(symbols)
        self.assumptions = [_assumption(compiler, part) for node in reading.assumptions for part in node.conjuncts()]
        del compiler.used[:]
        self.test: Test = compile_test(compiler, reading.holds, lambda env, varied: others(self, env, varied))
        unseen = set(compiler.model.unknowns) - {*compiler.used, *(s for a in self.assumptions for s in a.met.free)}
        self.shown = [symbol.slot for symbol in self.symbols if symbol.slot not in unseen]
        orderings = [part for part in reading.holds.conjuncts() if part.op in ORDERINGS]
        self.margins = [compiler.term(Node("-", o.args[:: 1 if ">" in o.op else -1], span=o.span)) for o in orderings]
        self.switches, self.literals = compiler.switches, sorted(compiler.literals)


def _trees(reading: Reading) -> list[Node]:
    return [*reading.model, *(body for _, body in reading.definitions.values())]


def _variables(line: Node) -> tuple[list[str], str]:
    """The names on the left of a model's line, and their index if they have one."""
    head = line.args[0]
    if any(part.op != "name" for part in (head.args if head.op == "index" else head.entries)) or (
        head.op == "index" and len(head.args) != 2
    ):
        raise Malformed("a model's line starts with its variable", "write lam, x[i] or (mu, lam) before the ~", head)
    return ([head.args[0].text], head.args[1].text) if head.op == "index" else ([p.text for p in head.entries], "")


def _line(compiler: Compiler, node: Node, words: list[str], index: str) -> Line:
    if index in compiler.symbols:
        raise Malformed(f"{index} is already a symbol", "use another letter for the index", node.args[0])
    law = compiler.term(node.args[1], compiler.symbols | ({index: index} if index else {}))
    return Line(node, tuple(compiler.symbols[word] for word in words), law.run, law.free, index)


def _observed(
    reading: Reading, lines: tuple[Line, ...], slots: dict[str, str], given: dict[str, Node]
) -> frozenset[str]:
    """Data, and what is named or given a value. Failing those, the last line of several."""
    seen: set[str] = set()
    for line in lines:
        if repeated := [slot for slot in line.slots if slot in seen or line.slots.count(slot) > 1]:
            raise Malformed(
                f"{repeated[0].rstrip('[]')} is in the model twice", "give each variable one line", line.node
            )
        if early := sorted(line.free & set(slots.values()) - seen):
            raise Malformed(f"{early[0].rstrip('[]')} is used before its own line", "put that line first", line.node)
        seen.update(line.slots)
    for node in reading.observed:
        if node.text not in slots:
            raise Malformed("this is not a variable of the model", f"its variables are {', '.join(slots)}", node)
    named = {*given, *(node.text for node in reading.observed)}
    observed = {slot for word, slot in slots.items() if word != slot or word in named}
    return frozenset(observed or (lines[-1].slots if len(lines) > 1 else ()))


def _symbol(
    compiler: Compiler, slot: str, kind: Node | None, body: Node | None, line: Line | None, size: str
) -> Symbol:
    start = len(compiler.used)
    if kind and line and line.index and not is_shaped(kind):
        kind = Node("call", (name("n"), kind), "vector", kind.span)
    domain = compile_kind(compiler, kind, compiler.symbols) if kind else None
    given = compiler.term(body).run if body else None
    needs = set(compiler.used[start:]) | (
        (line.free - {line.index}) | ({"n"} if line.index else set()) if line else set()
    )
    return Symbol(slot, frozenset(needs), domain, given, line, size)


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
