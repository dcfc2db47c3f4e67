"""The calls that bring their own variable: integrals, sums, densities, derivatives and limits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from flint import fmpq

from conjcheck.audit import values
from conjcheck.audit.densities.asymptotics import limit
from conjcheck.audit.densities.derivatives import derivative
from conjcheck.audit.densities.distributions import Stated
from conjcheck.audit.densities.integrals import integral
from conjcheck.audit.densities.maxima import highest
from conjcheck.audit.evaluation import functions, operators
from conjcheck.audit.evaluation.compiler import Compiler, Form, Scope, require_arguments
from conjcheck.audit.evaluation.sets import compile_kind, normal_form
from conjcheck.audit.syntax import Malformed, Node, call, number
from conjcheck.audit.values import Code, Env, describe, has_variables, scalar, whole
from conjref.arithmetic import INF, NEG_INF, Extended, Number, fn
from conjref.model import Domain, Integers, Interval, Product
from conjref.symbolic.algebra import exp, known_sign, log
from conjref.symbolic.functions import is_whole
from conjref.symbolic.numbers import ONE, ZERO, Opaque, as_whole
from conjref.symbolic.work import spend

Bound = Callable[[Env], Callable[[Any], Any]]
_LATER_INTEGRAL = "integral "  # over a later variable of the same call, which no claim can name
_MAX_ORDER = 8  # of a derivative
_LONGEST_SUM = 5_000  # more terms than this are summed as an integral where they can be


def bound(compiler: Compiler, body: Node, variable: Node, scope: Scope) -> Bound:
    """A formula as a function of one variable, or of a tuple of them."""
    with compiler.binding(scope, list(variable.entries)) as (inner, slots):
        run = compiler.term(body, inner).run

    def unpacked(x: Any) -> Env:
        if type(x) is not tuple or len(x) != len(slots):
            raise Malformed(f"{len(slots)} names cannot stand for {describe(x)}", at=variable)
        return dict(zip(slots, x, strict=True))

    if len(slots) > 1:
        return lambda env: lambda x: run(env | unpacked(x))
    return lambda env: lambda x: run({**env, slots[0]: x})


def _outermost(node: Node) -> tuple[Node, Node]:
    """The body and the clause of the first variable. Later variables go inside it."""
    body, first, *later = node.args
    if len(later) == 2 and first.op == "name":
        return body, Node("in", (first, Node("..", tuple(later), span=node.span)), span=node.span)
    if len(later) == 1 and first.op == "name":
        return body, Node("in", (first, later[0]), span=node.span)
    word = _LATER_INTEGRAL if BINDERS[node.text] is _integral else node.text
    return replace(node, args=(body, *later), text=word) if later else body, first


def _ranged(node: Node, example: str) -> tuple[Node, Node, Node]:
    """The body, the variable and its set."""
    require_arguments(node, 2, 5, example)
    body, clause = _outermost(node)
    if clause.op not in ("in", "="):
        raise Malformed("this must give a variable and its range", f"write {example}", clause)
    return body, clause.args[0], clause.args[1]


def _domain(compiler: Compiler, variable: Node, kind: Node, scope: Scope) -> Code:
    if variable.op == "tuple":
        if len(kind.entries) != len(variable.args):
            raise Malformed("each variable needs its own set", "write (m, v) in (real, positive)", kind)
        parts = [_domain(compiler, one, own, scope) for one, own in zip(variable.args, kind.args, strict=True)]
        return lambda env: Product(tuple(part(env) for part in parts))
    kind = normal_form(kind)
    if any(part.op in ("name", "call") and part.text in ("integer", "symmetric") for part in (kind, *kind.args[1:])):
        raise Malformed("this set can only be used in for_all", "sum over k = -inf..inf for all integers", kind)
    code = compile_kind(compiler, kind, scope)

    def domain(env: Env) -> Domain:
        if isinstance(found := code(env), Integers) and found.low is None:
            raise Malformed("these whole numbers need a lowest one", at=kind)
        return found

    return domain


def _integral(compiler: Compiler, node: Node, scope: Scope) -> Code:
    inner = node.text == _LATER_INTEGRAL
    body, variable, kind = _ranged(node, f"{node.text}(f(x), x in 0..inf)")
    f = bound(compiler, body, variable, scope)
    if kind.op != "..":
        domain = _domain(compiler, variable, kind, scope)
        return lambda env: _over(f(env), domain(env), inner=inner)
    low, high = (compiler.code(end, scope) for end in kind.args)

    def run(env: Env) -> Any:
        a, b = scalar(low(env), "an end"), scalar(high(env), "an end")
        sign = 0 if a is b else known_sign(values.subtract(b, a))
        parts = []
        for direction in (1, -1) if sign is None else (sign,) if sign else ():  # moving ends may pass each other
            first, last = (None if type(end) is Extended else end for end in (a, b)[::direction])
            parts.append(values.scaled(_over(f(env), Interval(first, last), inner=inner), direction * ONE))
        return reduce(values.add, parts) if parts else ZERO

    return run


def _over(f: Callable[[Any], Any], domain: Domain, *, inner: bool = False) -> Any:
    return ZERO if (found := integral(f, domain, inner=inner)) is None else found


def _series(compiler: Compiler, node: Node, scope: Scope) -> Code:
    """sum, prod and vector, over a range or over the entries that an index picks."""
    example = f"{node.text}(x[i]^2, i = 1..n)"
    require_arguments(node, 1, 5, example)
    if len(node.args) == 1 or (len(node.args) == 2 and node.args[1].op == "name"):
        clause = _implied_range(compiler, node, scope)
        if clause is None and node.text != "vector":
            return compiler.applied(functions.total if node.text == "sum" else functions.product, node, scope)
        node = replace(node, args=(node.args[0], clause)) if clause else node
    body, variable, kind = _ranged(node, example)
    if kind.op != ".." and node.text == "sum":
        domain, term = _domain(compiler, variable, kind, scope), bound(compiler, body, variable, scope)
        return lambda env: _over(term(env), _discrete(domain(env)))
    if kind.op != "..":
        raise Malformed("this must be a range", f"write {example}", kind)
    low, high = (compiler.code(end, scope) for end in kind.args)
    f = bound(compiler, body, variable, scope)
    return lambda env: _run_series(node.text, f(env), scalar(low(env), "an end"), scalar(high(env), "an end"))


def _discrete(domain: Domain) -> Domain:
    if not domain.discrete:
        raise Malformed("a sum runs over whole numbers", "write sum(f(k), k = 0..inf)")
    return domain


def _implied_range(compiler: Compiler, node: Node, scope: Scope) -> Node | None:
    """In sum(x[i]^2), the undeclared i runs over the entries of x."""
    inner = {
        arg.args[0].text if arg.args else arg.text
        for part in node.args[0].walk()
        if part.op == "call"
        for arg in part.args[1:]
        if arg.op in ("in", "=") or (arg.op == "name" and part.text in ("sum", "prod", "vector"))
    }
    for part in node.args[0].walk():
        if part.op == "index" and (index := part.args[1]).op == "name":
            known = index.text in {*scope, *compiler.definitions, *inner}
            if index == node.args[-1] or (len(node.args) == 1 and not known):
                ends = (number(1), replace(call("len", part.args[0]), span=part.span))
                return Node("in", (index, Node("..", ends)), span=part.span)
    if len(node.args) > 1:
        raise Malformed("this index needs a range", f"write {node.args[1].text} = 1..n", node.args[1])
    return None


def _run_series(word: str, f: Callable[[Any], Any], low: Number, high: Number) -> Any:
    if low is NEG_INF and word != "vector":
        split = ZERO if high is INF else high
        parts = _run_series(word, lambda k: f(-k), -split, INF), _run_series(word, f, split + 1, high)
        return (values.add if word == "sum" else values.multiply)(*parts)
    if has_variables((low, high)) and word != "vector":
        if not all(end is INF or is_whole(end) for end in (low, high)):
            raise Opaque("the end of a sum depends on a variable that is not a whole number")
        return _long_series(word, f, Integers(low, None if high is INF else high))
    first = whole(low, "the start of a range")
    last = None if high is INF and word != "vector" else whole(high, "the end of a range")
    if word != "vector" and (last is None or last - first > _LONGEST_SUM):
        return _long_series(word, f, Integers(fmpq(first), None if last is None else fmpq(last)))
    assert last is not None
    spend(2 * max(last - first, 0))
    terms = [f(fmpq(k)) for k in range(first, last + 1)]
    if word == "vector":
        return operators.listed(*terms)
    return reduce(values.add, terms, ZERO) if word == "sum" else reduce(values.multiply, terms, ONE)


def _long_series(word: str, f: Callable[[Any], Any], domain: Integers) -> Any:
    return _over(f, domain) if word == "sum" else exp(_over(lambda k: log(scalar(f(k), "a factor")), domain))


def _stated(compiler: Compiler, node: Node, scope: Scope) -> Code:
    example = f"{node.text}(x*exp(-x), x in positive)"
    if sum(arg.op in ("in", "=") for arg in node.args[1:]) > 1:
        raise Malformed("a density has one clause", "for two variables, write (m, v) in (real, positive)")
    body, variable, kind = _ranged(node, example)
    domain, f = _domain(compiler, variable, kind, scope), bound(compiler, body, variable, scope)
    return lambda env: Stated(f(env), domain(env), normalised=node.text == "Density")


def _extremum(compiler: Compiler, node: Node, scope: Scope) -> Code:
    body, variable, kind = _ranged(node, f"{node.text}(f(x), x in positive)")
    domain, f = _domain(compiler, variable, kind, scope), bound(compiler, body, variable, scope)
    sign = 1 if node.text == "argmax" else -1
    return lambda env: highest(lambda x: values.multiply(scalar(f(env)(x), "the function"), sign * ONE), domain(env))


def _derivative(compiler: Compiler, node: Node, scope: Scope) -> Code:
    require_arguments(node, 2, 2 + (node.text != "hessian"), f"{node.text}(f, x), or {node.text}(f, x = 0) at a point")
    variable, place = node.args[1].args if node.args[1].keyword else (node.args[1],) * 2
    f, at = bound(compiler, node.args[0], variable, scope), compiler.code(place, scope)
    if node.text == "hessian":
        return lambda env: derivative(partial(derivative, f(env), order=1), at(env), 1)
    order = compiler.code(node.args[2] if len(node.args) > 2 else number(1), scope)

    def run(env: Env) -> Any:
        if (times := as_whole(order(env))) is None or not 0 <= times <= _MAX_ORDER:
            raise Malformed(f"the order of a derivative is a whole number up to {_MAX_ORDER}")
        return derivative(f(env), at(env), times) if times else f(env)(at(env))

    return run


def _limit(compiler: Compiler, node: Node, scope: Scope) -> Code:
    require_arguments(node, 2, 3, "limit(f, t -> inf)")
    body, clause = node.args[0], node.args[1] if len(node.args) == 2 else Node("->", node.args[1:], span=node.span)
    if clause.op not in ("->", "="):
        raise Malformed("this must give a variable and where it goes", "write limit(f, t -> inf)", clause)
    variable, end = clause.args
    if variable.text == "n" and any(line.index for model in compiler.models.values() for line in model.lines):
        raise Malformed(
            "n is the length of the data, which cannot be endless", "state it with sums as symbols", variable
        )
    f, target = bound(compiler, body, variable, scope), compiler.code(end, scope)
    above = node.text == "limit_above" or (variable.text in compiler.positive and end == number(0))

    def run(env: Env) -> Any:
        reach = max((abs(fn.magnitude(value)) for value in compiler.literals), default=0)
        return limit(f(env), scalar(target(env), "the point of a limit"), from_above=above, reach=reach)

    return run


BINDERS: dict[str, Form] = {
    **dict.fromkeys(("integral", "integrate", _LATER_INTEGRAL), _integral),
    **dict.fromkeys(("sum", "prod", "product", "vector"), _series),
    **dict.fromkeys(("Density", "Kernel"), _stated),
    **dict.fromkeys(("argmax", "argmin"), _extremum),
    **dict.fromkeys(("derivative", "diff", "gradient", "hessian"), _derivative),
    **dict.fromkeys(("limit", "lim", "limit_above"), _limit),
}
