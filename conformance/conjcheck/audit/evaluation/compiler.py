"""Turning a formula's tree into a function of its symbols' values. The user's text is never run as code."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from operator import is_
from typing import Any, NamedTuple, TypeAlias

from flint import arb

from conjcheck.audit.densities.models import Model
from conjcheck.audit.evaluation import operators
from conjcheck.audit.evaluation.functions import CONSTANTS, FUNCTIONS
from conjcheck.audit.limits import MAX_BINDERS, MAX_DEPTH, MAX_OPERATIONS
from conjcheck.audit.syntax import COMPARISONS, Malformed, Node, misspelt, nearest
from conjcheck.audit.values import Code, Env
from conjref.arithmetic import Number, exact, fn
from conjref.errors import InputError
from conjref.limits import MAX_EXPONENT
from conjref.reduction.attempt import attempt
from conjref.symbolic.numbers import NoValue
from conjref.symbolic.work import spend

Scope: TypeAlias = dict[str, str]  # each name, and the slot of an Env that holds its value


class Term(NamedTuple):
    run: Code
    free: frozenset[str]  # the slots that it reads


class Definition(NamedTuple):
    parameters: tuple[str, ...]
    body: Node


Form: TypeAlias = Callable[["Compiler", Node, Scope], Code]


@dataclass
class Compiler:
    """One claim's symbols, and what is learnt about them while its formulas are compiled."""

    forms: dict[str, Form]  # the calls that are not plain functions of their arguments' values
    symbols: Scope
    definitions: dict[str, Definition]
    positive: frozenset[str]  # the symbols that are declared so
    distributions: frozenset[str]  # the calls whose value is a distribution
    models: dict[str, Model] = field(default_factory=dict)  # by name; the only model may have none
    given: frozenset[str] = frozenset()  # the models' variables to which `let` gives a value
    fixed: frozenset[str] = frozenset()  # those, and the others that the claim treats as observed
    bound: frozenset[str] = frozenset()  # the variables of the integrals and sums that are being compiled
    literals: set[Number] = field(default_factory=set)
    switches: list[Term] = field(default_factory=list)  # values of the symbols alone, on whose sign a formula branches
    used: list[str] = field(default_factory=list)
    operations: int = 0
    _depth: int = 0
    _binders: int = 0
    _open: list[str] = field(default_factory=list)
    _shared: dict[Any, Term] = field(default_factory=dict)

    def term(self, node: Node, scope: Scope | None = None) -> Term:
        """A formula that accounts for its own work each time it is run."""
        start, before = len(self.used), self.operations
        code = self.code(node, self.symbols if scope is None else scope)
        size = self.operations - before

        def run(env: Env) -> Any:
            spend(size)
            return code(env)

        return Term(run, frozenset(self.used[start:]))

    def code(self, node: Node, scope: Scope) -> Code:
        self.operations += 1
        self._depth += 1
        try:
            if self._depth > MAX_DEPTH or self.operations > MAX_OPERATIONS:
                limits = f"{MAX_DEPTH} levels or {MAX_OPERATIONS:,} operations"
                raise Malformed(f"with its definitions written out, the claim is past the limit of {limits}")
            return self._code(node, scope)
        except Malformed as error:
            raise error.placed(node) from None
        finally:
            self._depth -= 1

    def _code(self, node: Node, scope: Scope) -> Code:
        match node.op:
            case "number":
                value = self._number(node)
                return lambda env: value
            case "name":
                return self._name(node, scope)
            case "call":
                return self._call(node, scope)
            case "index":
                places = [Node("tuple", arg.args, span=arg.span) if arg.op == ".." else arg for arg in node.args]
                return self.applied(operators.index, node, scope, places)
            case "^":
                self._refuse_huge_number(node)
            case op if op in COMPARISONS:
                self.note_switch(Node("-", node.args, span=node.span), scope)
            case "and" | "or":
                parts = [self.code(arg, scope) for arg in node.args]
                return located(node, partial(operators.connect, node.op == "and", parts))
            case op if op not in operators.OPERATORS:
                raise Malformed(f"{op} does not belong here", _MISPLACED.get(op, ""))
        return self.applied(operators.OPERATORS[node.op], node, scope)

    def applied(self, function: Callable[..., Any], node: Node, scope: Scope, args: list[Node] | None = None) -> Code:
        codes = [self.code(arg, scope) for arg in (node.args if args is None else args)]
        if len(codes) != 2:
            return located(node, lambda env: function(*[code(env) for code in codes]))
        left, right = codes

        def binary(env: Env) -> Any:  # the inner loop of every integral
            try:
                return function(left(env), right(env))
            except Malformed as error:
                raise error.placed(node) from None

        return binary

    def _number(self, node: Node) -> Number:
        try:
            value = exact(node.text)
        except InputError as error:
            raise Malformed(str(error)) from None
        self.literals.add(value)
        return value

    def _refuse_huge_number(self, node: Node) -> None:
        if all(part.op in ("number", "neg", "^", "*", "+", "-", "/") for part in node.walk()):
            base, exponent = (self.code(arg, {}) for arg in node.args)
            try:
                size = abs(arb(abs(base({}))).log_base(10) * exponent({}))
            except NoValue:
                return
            if size > MAX_EXPONENT:
                raise Malformed(f"this number is past the limit of 10^±{MAX_EXPONENT:,}")

    def _name(self, node: Node, scope: Scope) -> Code:
        word = node.text
        if word in scope:
            self.used.append(slot := scope[word])
            return lambda env: env[slot]
        if word in self.definitions:
            return self._defined(node, scope)
        if word in CONSTANTS:
            return lambda env: CONSTANTS[word]()
        if word == "log_evidence":
            return self.forms[word](self, node, scope)
        raise self._undeclared(word, scope)

    def _undeclared(self, word: str, scope: Scope) -> Malformed:
        known = [*scope, *self.definitions]
        stem, _, tail = word.rpartition("_")
        splits = [(word[:k], word[k:]) for k in range(1, min(len(word), 20)) if {word[:k], word[k:]} <= {*known, "pi"}]
        if any(word in model.names for model in self.models.values()):
            return Malformed(f"{word} is a variable of several models", f"name one, as in E({word} | MODEL)")
        if word.endswith("bar") and (data := word[:-3].rstrip("_")) in scope:
            hint = f'define it: let = ["{word} = mean({data})"]'
        elif stem in scope and tail in ("i", "j"):
            hint = f"write {stem}[{tail}] for an entry"
        elif splits:
            hint = "write {}*{} for a product".format(*splits[0])
        else:
            hint = nearest(word, [*known, "log_evidence"]) or f'declare it, as in for_all = {{ {word} = "positive" }}'
        if word in FUNCTIONS or word in self.forms:
            hint = f"call the function, as {word}(...), or declare a symbol of this name"
        return Malformed(f"{word} is not declared", hint)

    def _defined(self, node: Node, scope: Scope) -> Code:
        """A definition is read where it is used, so it follows a symbol that an integral or derivative moves."""
        word, (parameters, body) = node.text, self.definitions[node.text]
        if word in self._open:
            raise Malformed(f"{word} is defined in terms of itself")
        if len(node.args) != len(parameters):
            raise Malformed(f"{word} takes {len(parameters)} arguments", f"write {word}({', '.join(parameters)})")
        args = [self.code(arg, scope) for arg in node.args]
        slots = [f"{word}({parameter})" for parameter in parameters]
        moved = {name: slot for name, slot in scope.items() if name not in self.symbols and slot == name}
        inner = self.symbols | moved | dict(zip(parameters, slots, strict=True))
        key = (word, self.bound, *inner.items())
        if key not in self._shared:
            self._open.append(word)
            start = len(self.used)
            code = self.remembered(lambda: self.term(body, inner).run)
            self._shared[key] = Term(code, frozenset(self.used[start:]) - set(slots))
            del self.used[start:]
            self._open.pop()
        run, free = self._shared[key]
        self.used += free
        if not args:
            return run
        return lambda env: run({**env, **{slot: arg(env) for slot, arg in zip(slots, args, strict=True)}})

    def _call(self, node: Node, scope: Scope) -> Code:
        word = node.text
        if word in self.definitions and (self.definitions[word].parameters or word not in {**FUNCTIONS, **self.forms}):
            return self._defined(node, scope)
        if word in self.forms:
            return self.remembered(lambda: located(node, self.forms[word](self, node, scope)))
        if word not in FUNCTIONS:
            hint = misspelt(word, [*FUNCTIONS, *self.forms, *self.definitions])
            hint = hint or f'see the functions in docs/claims.md, or define it: let = ["{word}(t) = ..."]'
            raise Malformed(
                f"there is no function {word}", f"write {word}*(...) for a product" if word in scope else hint
            )
        fewest, most, function = FUNCTIONS[word]
        if any(arg.keyword for arg in node.args):
            hint = f"the distribution is {word.title()}(...)" if word.title() in self.forms else "leave the names out"
            raise Malformed(f"{word} takes no named arguments", hint)
        require_arguments(node, fewest, most)
        if word in ("abs", "sign"):
            self.note_switch(node.args[0], scope)
        elif word in ("max", "min") and len(node.args) > 1:
            self.note_switch(Node("-", node.args[:2], span=node.span), scope)
        return self.applied(function, node, scope)

    def note_switch(self, node: Node, scope: Scope) -> None:
        """Points are sought on both sides of a branch, however remote one of them is."""
        cheap = all(part.op != "call" or part.text in FUNCTIONS or part.text == "sum" for part in node.walk())
        if scope == self.symbols and cheap and not self._binders and sum(1 for _ in node.walk()) < 40:
            self.switches.append(self.term(node, scope))

    def remembered(self, make: Callable[[], Code]) -> Code:
        """The same code, which is not run again while the symbols that it reads stay as they are."""
        start = len(self.used)
        code = make()
        slots = tuple(set(self.used[start:]))
        last: list[Any] = [None, (), None]

        def run(env: Env) -> Any:
            stamp, inputs = (attempt(), attempt().digits, fn.bits), [env.get(slot) for slot in slots]
            if stamp != last[0] or not all(map(is_, inputs, last[1])):
                last[:] = stamp, inputs, code(env)
            return last[2]

        return run

    @contextmanager
    def binding(self, scope: Scope, names: list[Node], *, nested: bool = True) -> Iterator[tuple[Scope, list[str]]]:
        """A scope in which these names are variables of an integral, a sum or the like, and their slots.

        Unless `nested`, they join the variables of the same call, and add nothing to its depth.
        """
        for name in names:
            if name.op != "name":
                raise Malformed("a variable's name belongs here", at=name)
        if nested and self._binders == MAX_BINDERS:
            raise Malformed(f"integrals, sums, derivatives and limits are nested past the limit of {MAX_BINDERS}")
        slots = [name.text for name in names]
        start = len(self.used)
        outer = self._binders, self.bound
        self._binders, self.bound = self._binders + nested, self.bound | set(slots)
        yield scope | dict(zip(slots, slots, strict=True)), slots
        self._binders, self.bound = outer
        self.used[start:] = [slot for slot in self.used[start:] if slot not in slots]


_MISPLACED = {
    "~": "~ belongs in the model, in E(f, x ~ D), or between the two sides of a claim",
    "..": "a range goes with a variable: sum(f, i = 1..n)",
    "in": "write a condition as 0 < x < 1",
    "->": "write limit(f, x -> inf)",
    "|": "write abs(x) or det(A) for |x|",
    "∝": "a claim can be one proportionality, or several joined by and",
    "~=": "a claim can be one printed number, or several joined by and",
}


def located(node: Node, code: Code) -> Code:
    def run(env: Env) -> Any:
        try:
            return code(env)
        except Malformed as error:
            raise error.placed(node) from None

    return run


def require_arguments(node: Node, fewest: int, most: int, example: str = "") -> None:
    if not fewest <= len(node.args) <= most:
        count = f"{fewest} argument{'s' * (fewest != 1)}" if fewest == most else f"{fewest} to {most} arguments"
        hint = f"write {example}" if example else f"give it {count}"
        raise Malformed(f"{node.text} takes {count}, not {len(node.args)}", hint)
