"""The calls that make distributions, or take quantities of them, and the table of every special call."""

from dataclasses import replace
from functools import partial
from typing import Any

from conjcheck.audit.densities.distributions import Distribution, Named
from conjcheck.audit.densities.models import Conditional, Line, Model
from conjcheck.audit.densities.quantities import QUANTITIES
from conjcheck.audit.evaluation import functions, operators
from conjcheck.audit.evaluation.binders import BINDERS, distribution, expectation
from conjcheck.audit.evaluation.compiler import Compiler, Form, Scope, require_arguments
from conjcheck.audit.syntax import Malformed, Node, call, nearest, number
from conjcheck.audit.values import Code, Env, axes, describe, entrywise
from conjref import catalogue
from conjref.arithmetic import fn
from conjref.model import Domain, Family

CONDITIONALS = ("posterior", "prior", "predictive", "prior_predictive")


def _named(family: type[Family], compiler: Compiler, node: Node, scope: Scope) -> Code:
    owners = {name: p for p in family.parameters.values() for name in p.names}
    usual = f"write {node.text}({', '.join(f'{name}=...' for name in family.parameters)})"
    others = [f"{name} may stand for {p.name}" for name, p in owners.items() if name != p.name]
    usual = "; ".join([usual, *others])
    given: dict[str, Node] = {}
    for arg in node.args:
        if not arg.keyword:
            raise Malformed("a parameter needs its name, which carries its convention", usual, arg)
        if arg.keyword not in owners:
            hint = nearest(arg.keyword, owners) or usual
            raise Malformed(f"{node.text} has no parameter {arg.keyword}", hint, arg.args[0])
        if earlier := [name for name in owners[arg.keyword].names if name in given]:
            raise Malformed(f"{arg.keyword} repeats {earlier[0]}", "give only one of them", arg.args[0])
        given[arg.keyword] = arg.args[1]
    for p in family.parameters.values():
        if p.default is None and given.keys().isdisjoint(p.names):
            raise Malformed(f"{node.text} needs {' or '.join(p.names)}", usual)
    codes = {name: compiler.code(value, scope) for name, value in given.items()}
    shapes = {name: p.domain.shape if isinstance(p.domain, Domain) else () for name, p in owners.items()}

    def run(env: Env) -> Named:
        parameters = {name: code(env) for name, code in codes.items()}
        dims: dict[Any, int] = {}
        for name, value in parameters.items():
            shape = shapes[name]
            if axes(value) != len(shape):
                wanted = ("a number", "a vector", "a matrix")[len(shape)]
                hint = "" if shape or axes(value) != 1 else "sum it, or take an entry"
                raise Malformed(f"{name} must be {wanted}, but is {describe(value)}", hint or usual, given[name])
            for size, length in zip(shape, value.shape if shape else (), strict=True):
                if dims.setdefault(size, length if isinstance(size, str) else size) != length:
                    raise Malformed(f"{name} is {describe(value)}, which does not fit", "check the shapes", given[name])
        return Named(family, parameters)

    return run


def _quantity(compiler: Compiler, node: Node, scope: Scope) -> Code:
    if node.args and node.args[-1].op == "~":
        return _moment(compiler, node, scope)
    more, function = QUANTITIES[node.text]
    require_arguments(node, 1 + more, 1 + more)

    def of(subject: Any, *rest: Any) -> Any:
        if not isinstance(subject, Distribution):
            if node.text == "mean":
                return functions.average(subject)
            if function is QUANTITIES["variance"][1] or function is QUANTITIES["sd"][1]:
                hint = "write it out, as sum((x - mean(x))^2)/(n - 1)"
                raise Malformed(f"the {node.text} of data may divide by n or by n - 1", hint)
        return function(distribution(subject, node.args[0]), *rest)

    return compiler.applied(of, node, scope)


def _moment(compiler: Compiler, node: Node, scope: Scope) -> Code:
    """mean(f, x ~ D), variance(f, x ~ D) and covariance(f, g, x ~ D), in terms of E."""
    *bodies, clause = node.args

    def made(op: str, *args: Node) -> Node:
        return Node(op, args, span=node.span)

    def mean(body: Node) -> Node:
        return replace(call("E", body, clause), span=node.span)

    function = QUANTITIES[node.text][1]
    if function is QUANTITIES["mean"][1] and len(bodies) == 1:
        return expectation(compiler, mean(*bodies), scope)
    if function is QUANTITIES["variance"][1] and len(bodies) == 1:
        return compiler.code(made("-", mean(made("^", *bodies, number(2))), made("^", mean(*bodies), number(2))), scope)
    if function is QUANTITIES["covariance"][1] and len(bodies) in (1, 2):
        f, g = bodies[0], made("'", bodies[-1])
        return compiler.code(made("-", mean(made("*", f, g)), made("*", mean(f), mean(g))), scope)
    raise Malformed(f"{node.text} takes a distribution itself", "of a function, take E, variance or covariance", clause)


def _model(compiler: Compiler, node: Node) -> Model:
    if not compiler.model.lines:
        example = 'model = ["lam ~ Gamma(shape=a, rate=b)", "x[i] ~ Poisson(rate=lam)"]'
        raise Malformed(f"{node.text} needs a model", f"add one, as in {example}")
    return compiler.model


def _reads(compiler: Compiler, lines: list[Line], given: frozenset[str]) -> None:
    variables = {slot for line in lines for slot in (*line.slots, line.index)}
    compiler.used += given | {slot for line in lines for slot in line.free - variables}
    compiler.used += ["n"] * any(line.index and line.slots[0] in given for line in lines)


def _conditional(compiler: Compiler, node: Node, scope: Scope) -> Code:
    """posterior(a, b | c), prior(...), predictive(x) and prior_predictive(x)."""
    model = _model(compiler, node)
    require_arguments(node, 1, 8, f"{node.text}(NAME)")
    groups: list[list[Node]] = [[]]
    for arg in node.args:
        groups[-1] += (arg.args[0] if arg.op == "|" else arg).entries
        groups += [list(arg.args[1].entries)] if arg.op == "|" else []
    slots = {slot.rstrip("[]"): slot for line in model.lines for slot in line.slots}
    for part in (part for group in groups for part in group):
        if part.op != "name" or part.text not in slots:
            raise Malformed("this is not a variable of the model", f"its variables are {', '.join(slots)}", part)
    wanted = tuple(slots[part.text] for part in groups[0])
    given = frozenset(slots[part.text] for group in groups[1:] for part in group)
    if len({*wanted}) < len(wanted) or given & {*wanted}:
        raise Malformed("a variable is named twice", "name each once")
    if not node.text.startswith("prior"):
        given |= model.observed
    if node.text == "posterior" and model.observed & {*wanted}:
        raise Malformed("this variable is observed", "write predictive(NAME) for the next observation", groups[0][0])
    for slot in wanted:
        if slot in model.observed and (slot in given or slot.endswith("[]")):
            model = _with_next(model, slot, groups[0][0])
            wanted = tuple(f"next {slot}" if one == slot else one for one in wanted)
    lines = model.ancestry([*wanted, *given])
    if any(line.index and line.slots[0] not in given for line in lines):
        raise Malformed("this depends on the data, which cannot be integrated out", "write posterior(NAME)")
    _reads(compiler, lines, given)
    return lambda env: Conditional(model, env, wanted, given)


def _with_next(model: Model, slot: str, at: Node) -> Model:
    """The model with one more observation, which is unknown."""
    line = next(line for line in model.lines if slot in line.slots)
    if line.index in line.free or len(line.slots) > 1:
        hint = f"give it a line of its own, {at.text}_new ~ ..., and write predictive({at.text}_new)"
        raise Malformed("the model does not say what the next observation's distribution is", hint, at)
    return replace(model, lines=(*model.lines, replace(line, slots=(f"next {slot}",), index="")))


def _evidence(compiler: Compiler, node: Node, scope: Scope) -> Code:
    model = _model(compiler, node)
    require_arguments(node, 0, 0, "log_evidence")
    if not model.observed:
        raise Malformed("nothing in the model is observed", "add a line such as x[i] ~ Poisson(rate=lam)")
    _reads(compiler, model.ancestry(list(model.observed)), model.observed)
    return model.log_evidence


def _choice(compiler: Compiler, node: Node, scope: Scope) -> Code:
    require_arguments(node, 3, 3, "if(condition, value, otherwise)")
    condition, first, second = (compiler.code(arg, scope) for arg in node.args)

    def run(env: Env) -> Any:
        if axes(met := condition(env)) == 0:
            return first(env) if operators.truth(met) else second(env)
        return entrywise(lambda test, a, b: b if fn.is_zero(test) else a, met, first(env), second(env))

    return run


def _indicator(compiler: Compiler, node: Node, scope: Scope) -> Code:
    require_arguments(node, 1, 1, "indicator(x > 0)")
    return compiler.code(node.args[0], scope)


def families() -> dict[str, type[Family]]:
    """By the name that a claim calls them."""
    found = {name.title().replace("_", ""): family for name, family in catalogue.families().items()}
    return found | {"LogNormal": found["Lognormal"]}


def forms() -> dict[str, Form]:
    return {
        **{name: partial(_named, family) for name, family in families().items()},
        **dict.fromkeys(QUANTITIES, _quantity),
        **dict.fromkeys(CONDITIONALS, _conditional),
        **BINDERS,
        "log_evidence": _evidence,
        "if": _choice,
        "indicator": _indicator,
    }
