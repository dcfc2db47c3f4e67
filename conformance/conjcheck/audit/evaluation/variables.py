"""Quantities of a distribution or of random variables: mean(D), E[X], Var(X | Y), P(x > c, x ~ D) and the rest."""

from dataclasses import replace
from typing import Any, NamedTuple

from conjcheck.audit.densities.distributions import Distribution
from conjcheck.audit.densities.models import Conditional, Line, Model
from conjcheck.audit.densities.quantities import QUANTITIES, Quantity
from conjcheck.audit.densities.variables import Derived, observed
from conjcheck.audit.evaluation import functions
from conjcheck.audit.evaluation.compiler import Compiler, Form, Scope, require_arguments
from conjcheck.audit.syntax import COMPARISONS, Malformed, Node
from conjcheck.audit.values import Code, Env, axes, describe, entries
from conjref.symbolic.algebra import multiply

CONDITIONALS = ("posterior", "prior", "predictive", "prior_predictive")
_PROBABILITIES = ("P", "Pr", "probability")
_EXPECTATIONS = ("E", *_PROBABILITIES)
_EVENTS = (*COMPARISONS, "and", "or", "not")
_MOST_CLAUSES = 12


class _Arguments(NamedTuple):
    """Those of a call such as cov(f, g | A, Y, x ~ D)."""

    own: list[Node]
    conditions: list[Node]
    clauses: list[Node]


def distribution(value: Any, node: Node) -> Distribution:
    if not isinstance(value, Distribution):
        hint = 'write one as Gamma(shape=a, rate=b), or give a variable one: model = ["X ~ Gamma(shape=a, rate=b)"]'
        raise Malformed(f"this must be a distribution, but is {describe(value)}", hint, node)
    return value


def is_distribution(compiler: Compiler, node: Node, seen: frozenset[str] = frozenset()) -> bool:
    """Whether a formula's value is a distribution, as its tree shows."""
    if node.op not in ("name", "call") or node.text in seen:
        return False
    if node.text in compiler.definitions:
        return is_distribution(compiler, compiler.definitions[node.text].body, seen | {node.text})
    if node.text in ("if", "limit", "lim", "limit_above"):
        return any(is_distribution(compiler, arg, seen) for arg in node.args)
    return node.op == "call" and node.text in compiler.distributions


def _declared(call: Node) -> Quantity:
    """An expectation or a probability is a mean."""
    return QUANTITIES.get(call.text, QUANTITIES["mean"])


def _sorted_arguments(node: Node) -> _Arguments:
    found = _Arguments([], [], [])
    for arg in node.args:
        if arg.op == "~":
            found.clauses.append(arg)
        elif arg.op == "|":
            found.own.append(arg.args[0])
            (found.clauses if arg.args[1].op == "~" else found.conditions).extend(arg.args[1].entries)
        else:
            is_condition = found.conditions and not _declared(node).further
            (found.conditions if is_condition else found.own).append(arg)
    if len(found.clauses) > _MOST_CLAUSES:
        raise Malformed(f"{node.text} is past the limit of {_MOST_CLAUSES} variables")
    return found


def _quantity(compiler: Compiler, node: Node, scope: Scope) -> Code:
    own, conditions, clauses = _sorted_arguments(node)
    if node.text in _PROBABILITIES and len(own) > 1:
        own = [Node("and", tuple(own), span=node.span)]
    quantity = _declared(node)
    more, function = quantity.further, quantity.function
    if node.text in _PROBABILITIES and own and own[0].op == "name" and own[0].text not in compiler.definitions:
        raise Malformed("a probability needs an event", f"write P({own[0].text} > c) or pdf({own[0].text}, x)", own[0])
    if len(own) == 2 and quantity.of_two:
        own, function = [Node("tuple", tuple(own), span=node.span)], quantity.of_two
    example = f"{node.text}({'X > 1' if node.text in _PROBABILITIES else 'X'}{', ...' * more})"
    require_arguments(replace(node, args=tuple(own)), 1 + more, 1 + more, example)
    if is_distribution(compiler, own[0]) and (conditions or clauses):
        raise Malformed("this is a distribution already", "give a variable or a formula of variables", own[0])
    subject = _subject(compiler, node, _Arguments(own[:1], conditions, clauses), scope)
    rest = [_other(compiler, node, arg, scope) for arg in own[1:]]

    def run(env: Env) -> Any:
        if isinstance(found := subject(env), Distribution):
            return function(found, *(code(env) for code in rest))
        if node.text == "mean":
            return functions.average(found)
        if quantity.is_spread and axes(found) != 0:
            raise _ambiguous_spread(node)
        return function(distribution(found, own[0]))

    return run


def _other(compiler: Compiler, node: Node, arg: Node, scope: Scope) -> Code:
    """A further argument. In kl(X, Y) it is a random variable too."""
    if _declared(node).takes_variables:
        return _subject(compiler, node, _Arguments([arg], [], []), scope)
    return compiler.code(arg, scope)


def _ambiguous_spread(node: Node) -> Malformed:
    hint = "write it out, as sum((x - mean(x))^2)/(n - 1)"
    return Malformed(f"the {node.text} of data may divide by n or by n - 1", hint)


def _subject(compiler: Compiler, node: Node, arguments: _Arguments, scope: Scope) -> Code:
    """What a quantity is taken of: a distribution as it stands, that of a formula of random variables, or data."""
    (body,), conditions, clauses = arguments
    if is_distribution(compiler, body):
        return compiler.code(body, scope)
    if clauses:
        return _with_clauses(compiler, arguments, scope)
    model, conditions = chosen_model(compiler, conditions)
    scope = {**scope, **model.names} if model else scope
    start = len(compiler.used)
    value = compiler.term(body, scope)
    model = model or _owner(compiler, value.free - compiler.bound)
    mentioned = (value.free & model.variables) - compiler.bound
    data = {slot for line in model.lines if line.index for slot in line.slots}
    if node.text == "mean" and not conditions and mentioned & (data | compiler.fixed):
        return _averaged(value.run, body)
    if not mentioned and not conditions and (node.text == "mean" or not model.lines):
        if node.text in _EXPECTATIONS:
            hint = f'write {node.text}(..., x ~ D), or add model = ["X ~ D"]'
            raise Malformed("this has no random variable", hint, body)
        return value.run
    spread_of_data = mentioned & data and _declared(node).is_spread
    condition = _Condition(compiler, conditions, scope, model.variables - compiler.bound)
    constants = compiler.given - condition.held  # a value after the bar is evidence, and keeps its line
    lines = model.ancestry(sorted((mentioned | condition.mentioned) - constants))
    lines = [line for line in lines if not constants.issuperset(line.slots)]
    loose = {slot for line in lines for slot in line.slots} - condition.held
    read = {*compiler.used[start:], *(slot for line in lines for slot in line.free - {line.index})}
    compiler.used[start:] = (read - loose - set(condition.values)) | condition.free
    compiler.used += ["n"] if any(line.index for line in lines) else []

    slots = tuple(scope.get(part.text, "") if part.op == "name" else "" for part in body.entries)
    if set(slots) <= loose and len(set(slots)) == len(slots) and not condition.event and not loose & data:
        return _of_variables(model, lines, slots, condition, compiler.given)

    def run(env: Env) -> Derived:
        if spread_of_data and axes(value.run(env)) != 0:
            raise _ambiguous_spread(node)
        return Derived(lines, condition.applied(env), value.run, condition.held, condition.event)

    return run


def _of_variables(
    model: Model, lines: list[Line], slots: tuple[str, ...], condition: "_Condition", given: frozenset[str]
) -> Code:
    """The distribution of variables of the model themselves, whose densities need no change of variable."""
    if len(lines) == 1 and lines[0].slots == slots:
        return lambda env: lines[0].distribution(condition.applied(env))
    fixed = condition.held | {slot for line in lines for slot in line.free & given}
    return lambda env: Conditional(model, condition.applied(env), slots, fixed)


def _averaged(value: Code, body: Node) -> Code:
    def run(env: Env) -> Any:
        if axes(found := value(env)) == 0:
            raise Malformed("this is one observed number, which has no average", "write E(...) for its mean", body)
        return found

    return run


def chosen_model(compiler: Compiler, conditions: list[Node]) -> tuple[Model | None, list[Node]]:
    """The model that is named among some conditions, and the others."""
    named = [part for part in conditions if part.op == "name" and part.text in compiler.models]
    if len(named) > 1:
        raise Malformed("two models are named", "name one", named[1])
    return compiler.models[named[0].text] if named else None, [part for part in conditions if part not in named]


def _owner(compiler: Compiler, slots: frozenset[str]) -> Model:
    """The one model that has all the random variables among some slots."""
    variables = {slot for model in compiler.models.values() for slot in slots & model.variables}
    owners = [model for model in compiler.models.values() if variables <= model.variables]
    if variables and len(owners) != 1:
        raise Malformed("this does not say which model it is under", f"write (... | {next(iter(compiler.models))})")
    return owners[0] if owners else Model()


class _Condition:
    """What stands after the bar: variables that keep their values, `Y = y`, and events."""

    def __init__(self, compiler: Compiler, parts: list[Node], scope: Scope, variables: frozenset[str]) -> None:
        self.values: dict[str, Code] = {}
        self.free: set[str] = set()  # the slots whose present values it reads
        events = []
        for part in Node("and", tuple(parts)).conjuncts():
            head = part.args[0] if part.op in ("=", "==") else part
            slot = scope.get(head.text, "") if head.op == "name" else ""
            if slot in variables | compiler.bound and head is part:
                self.free.add(slot)
                self.values[slot] = compiler.term(head, scope).run
            elif slot in variables and not (value := compiler.term(part.args[1], scope)).free & variables:
                self.values[slot] = value.run
            elif part.op in _EVENTS:
                events.append(part)
            else:
                raise Malformed("a condition is a variable of the model, or an event", "write Y, Y = y or Y > 0", part)
        self._equations = [compiler.term(Node("-", e.args, span=e.span), scope) for e in events if e.op in ("=", "==")]
        self._events = [compiler.term(event, scope) for event in events if event.op not in ("=", "==")]
        self.event = self._weight if events else None
        self.held = frozenset(self.values)
        self.mentioned = self.held.union(*(term.free & variables for term in (*self._equations, *self._events)))

    def _weight(self, env: Env) -> Any:
        indicators = [entry for event in self._events for entry in entries(event.run(env))]
        return multiply([*indicators, *(observed(equation.run(env)) for equation in self._equations)])

    def applied(self, env: Env) -> Env:
        return env | {slot: value(env) for slot, value in self.values.items()}


def _with_clauses(compiler: Compiler, arguments: _Arguments, scope: Scope) -> Code:
    """Each clause's distribution may use the variables of the clauses before it."""
    lines: list[Line] = []

    def compiled(scope: Scope) -> Code:
        if len(lines) == len(arguments.clauses):
            variables = frozenset(slot for line in lines for slot in line.slots)
            value = compiler.term(arguments.own[0], scope).run
            condition = _Condition(compiler, arguments.conditions, scope, variables)
            if condition.free:
                raise Malformed("this variable has no value to be given", "write Y = y", arguments.conditions[0])
            return lambda env: Derived(lines, condition.applied(env), value, condition.held, condition.event)
        clause = arguments.clauses[len(lines)]
        law = compiler.term(clause.args[1], scope)
        with compiler.binding(scope, list(clause.args[0].entries), nested=not lines) as (inner, slots):
            lines.append(Line(clause, tuple(slots), law.run, law.free))
            return compiled(inner)

    return compiled(scope)


def _law(compiler: Compiler, node: Node, scope: Scope) -> Code:
    """distribution(f), which is what `f ~ D` compares with D."""
    arguments = _sorted_arguments(node)
    require_arguments(replace(node, args=tuple(arguments.own)), 1, 1, "distribution(X + Y)")
    subject = _subject(compiler, node, arguments, scope)
    return lambda env: distribution(subject(env), arguments.own[0])


QUANTITY_FORMS: dict[str, Form] = {**dict.fromkeys((*QUANTITIES, *_EXPECTATIONS), _quantity), "distribution": _law}
