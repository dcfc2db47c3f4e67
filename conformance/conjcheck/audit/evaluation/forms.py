"""The calls that make a distribution of the catalogue or choose between values, and the table of every special call."""

from functools import partial
from typing import Any

from conjcheck.audit.densities.distributions import Distribution, Named
from conjcheck.audit.evaluation import operators
from conjcheck.audit.evaluation.binders import BINDERS
from conjcheck.audit.evaluation.compiler import Compiler, Form, Scope, require_arguments
from conjcheck.audit.evaluation.conditionals import MODEL_FORMS
from conjcheck.audit.evaluation.variables import CONDITIONALS, QUANTITY_FORMS
from conjcheck.audit.syntax import Malformed, Node, misspelt
from conjcheck.audit.values import Code, Env, axes, describe, entrywise, has_variables
from conjref import catalogue
from conjref.model import Domain, Family
from conjref.symbolic.algebra import valued
from conjref.symbolic.numbers import Opaque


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
            hint = misspelt(arg.keyword, owners) or usual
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


def _choice(compiler: Compiler, node: Node, scope: Scope) -> Code:
    require_arguments(node, 3, 3, "if(condition, value, otherwise)")
    condition, first, second = (compiler.code(arg, scope) for arg in node.args)

    def run(env: Env) -> Any:
        met = condition(env)
        if not has_variables(met) and axes(met) == 0:
            return first(env) if operators.truth(met) else second(env)
        options = [valued(code, env) if has_variables(met) else code(env) for code in (first, second)]
        if any(isinstance(option, Distribution) for option in options) and has_variables(met):
            raise Opaque("a choice of distribution cannot depend on the variable of an integral")
        return entrywise(operators.chosen, met, *options, matrices=True)

    return run


def _indicator(compiler: Compiler, node: Node, scope: Scope) -> Code:
    require_arguments(node, 1, 1, "indicator(x > 0)")
    return compiler.code(node.args[0], scope)


def families() -> dict[str, type[Family]]:
    """By the name that a claim calls them."""
    found = {name.title().replace("_", ""): family for name, family in catalogue.families().items()}
    return found | {"LogNormal": found["Lognormal"]}


def distribution_calls() -> frozenset[str]:
    """The calls whose value is a distribution."""
    return frozenset((*families(), *CONDITIONALS, "Density", "Kernel", "distribution"))


def forms() -> dict[str, Form]:
    return {
        **{name: partial(_named, family) for name, family in families().items()},
        **QUANTITY_FORMS,
        **MODEL_FORMS,
        **BINDERS,
        "if": _choice,
        "indicator": _indicator,
    }
