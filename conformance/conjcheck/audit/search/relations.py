"""A claim's formula as a test at one point, which returns the gap between its sides if there is one."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any, TypeAlias

from flint import fmpq

from conjcheck.audit.context import Invalid, NotUnique
from conjcheck.audit.densities.distributions import Distribution, Stated
from conjcheck.audit.evaluation.binders import bound
from conjcheck.audit.evaluation.compiler import Compiler
from conjcheck.audit.evaluation.operators import SIGNS, truth
from conjcheck.audit.search.comparison import Gap, OneSided, Precision, Tie
from conjcheck.audit.search.distributions import between_distributions
from conjcheck.audit.syntax import COMPARISONS, Malformed, Node
from conjcheck.audit.syntax.typeset import text
from conjcheck.audit.values import Code, Env, axes, describe, divide, entries, scalar, shown
from conjref.arithmetic import UNDEFINED, Extended, Number
from conjref.errors import Divergent, Imprecise
from conjref.numerics.drawing import interior_point
from conjref.reduction.attempt import attempt
from conjref.symbolic.numbers import NoValue, Outside

Test: TypeAlias = Callable[[Env, Precision], Gap | None]
Variations: TypeAlias = Callable[[Env, list[str]], list[Env]]

_OPPOSITES = {"==": "!=", "=": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def compile_test(compiler: Compiler, node: Node, variations: Variations) -> Test:
    if node.op in ("and", "or"):
        parts = [(arg, compile_test(compiler, arg, variations)) for arg in node.args]
        return partial(_every if node.op == "and" else _any, parts)
    if node.op == "not" and node.args[0].op in _OPPOSITES:
        return compile_test(compiler, Node(_OPPOSITES[node.args[0].op], node.args[0].args, span=node.span), variations)
    if node.op == "not":
        met = compiler.term(node).run
        return lambda env, precision: None if truth(met(env)) else Gap("false", "true", "the condition and the claim")
    if node.op == "~":
        law = Node("call", node.args[:1], "distribution", node.args[0].span)
        return compile_test(compiler, Node("==", (law, node.args[1]), span=node.span), variations)
    if node.op == "∝":
        test = _proportional(compiler, node, variations)
    elif node.op == "~=":
        test = partial(_printed, compiler.term(node.args[0]).run, compiler.term(node.args[1]).run, _slack(node.args[1]))
    elif node.op in COMPARISONS:
        test = partial(_compared, node.op, compiler.term(node.args[0]).run, compiler.term(node.args[1]).run)
    else:
        compiler.term(node)
        raise Malformed("a claim must relate two sides", "join them with ==, <, <=, ~, ∝ or ~=", node)

    def located(env: Env, precision: Precision) -> Gap | None:
        try:
            return test(env, precision)
        except Outside as error:  # met only once the densities are asked for
            return Gap("no value", "a value", f"the sides, since {error}")
        except Malformed as error:
            raise error.placed(node) from None

    return located


def _every(parts: list[tuple[Node, Test]], env: Env, precision: Precision) -> Gap | None:
    silent = None
    for node, test in parts:
        try:
            if gap := test(env, precision):
                return (
                    gap if node.op == "and" else gap._replace(compared=f"{gap.compared or 'the sides'} in {text(node)}")
                )
        except NoValue as error:
            silent = error
    if silent:
        raise silent
    return None


def _any(parts: list[tuple[Node, Test]], env: Env, precision: Precision) -> Gap | None:
    gap, doubt = None, None
    for _, test in parts:
        try:
            if not (gap := test(env, precision)):
                return None
        except (NoValue, Imprecise) as error:
            doubt = error
    if doubt:
        raise doubt
    return gap


def _sides(left: Code, right: Code, env: Env) -> tuple[Any, Any] | Gap:
    """Where just one side is outside its domain, the formula is false. At a pole it says nothing."""
    found: list[Any] = []
    for code in (left, right):
        try:
            found.append(code(env))
        except Divergent:
            attempt().diverged = True
            found.append(UNDEFINED)
        except NoValue as error:
            found.append(error)
    a, b = found
    for missing, other in ((a, b), (b, a)):
        if isinstance(missing, NoValue):
            law = isinstance(other, Distribution)
            if (
                isinstance(missing, NotUnique)
                or isinstance(other, NoValue)
                or other is UNDEFINED
                or (isinstance(missing, Invalid) and not law)
            ):
                raise NoValue(str(missing))
            shown_other = "a distribution" if law else other
            gap = Gap(*(f"none: {side}" if side is missing else shown_other for side in found))
            if isinstance(missing, Invalid | Outside):
                return gap
            raise OneSided(str(missing), gap)
    return a, b


def _paired(a: Any, b: Any) -> list[tuple[Number, Number]]:
    """A number is compared with every entry of a vector. With a matrix, only a zero or an infinity is."""
    if not isinstance(a, Distribution) and not isinstance(b, Distribution):
        left, right = entries(a), entries(b)
        if describe(a) == describe(b) or len(left) == len(right) == 1:
            return list(zip(left, right, strict=True))
        for one, many in ((a, b), (b, a)):
            if axes(one) == 0 and (axes(many) == 1 or one == 0 or type(one) is Extended):
                return [(x, y) for x in left for y in right]
    raise Malformed(f"cannot compare {describe(a)} with {describe(b)}", "give the two sides the same shape")


def _compared(op: str, left: Code, right: Code, env: Env, precision: Precision) -> Gap | None:
    if isinstance(sides := _sides(left, right, env), Gap):
        return sides
    a, b = sides
    if isinstance(a, Distribution) and isinstance(b, Distribution):
        if op not in ("==", "=", "!="):
            raise Malformed("distributions can be equal or not, but have no order", "compare their means or variances")
        gap = between_distributions(a, b, precision)
        if op == "!=" and not gap:
            raise Tie("the two distributions agree to every digit worked out")
        return None if op == "!=" else gap
    pairs = _paired(a, b)
    one_sided = any(UNDEFINED in (x, y) and (type(x) is Extended) != (type(y) is Extended) for x, y in pairs)
    if op in ("==", "=") and attempt().diverged and one_sided:
        return Gap(a, b)
    signs: list[int | None] = []
    doubt = None
    for x, y in pairs:
        try:
            signs.append(precision.sign(x, y))
        except Imprecise as error:
            doubt = error
    if op == "!=" and any(signs):
        return None
    if op != "!=" and any(sign is not None and sign not in SIGNS[op] for sign in signs):
        return Gap(a, b)
    if doubt:
        raise doubt
    if None in signs and 0 not in SIGNS[op]:
        raise Tie("the two sides agree to every digit worked out, so their order is not known")
    if None in signs and op in ("<=", ">=") and not precision.estimated and precision.level < 2:
        raise Imprecise("the two sides are very close")
    return Gap(a, b) if op == "!=" else None


def _slack(printed: Node) -> list[Number]:
    """Half a unit in the last place of each printed number."""
    if printed.op in ("list", "tuple", "neg"):
        return [half for arg in printed.args for half in _slack(arg)]
    if printed.op != "number":
        raise Malformed(
            "the right of ~= must be a number as it is printed", "write 0.446 or 4.65e-5, or use ==", printed
        )
    return [fmpq(10) ** int(Decimal(printed.text).as_tuple().exponent) / 2]


def _printed(left: Code, right: Code, slack: list[Number], env: Env, precision: Precision) -> Gap | None:
    if isinstance(sides := _sides(left, right, env), Gap):
        return sides
    pairs = _paired(*sides)
    for (value, printed), half in zip(pairs, slack * (len(pairs) // len(slack)), strict=True):
        if value is UNDEFINED and attempt().diverged:
            return Gap(*sides)
        if precision.sign(value, printed + half) == 1 or precision.sign(value, printed - half) == -1:
            return Gap(*sides)
    return None


def _proportional(compiler: Compiler, node: Node, variations: Variations) -> Test:
    left, right = node.args[:2]
    if len(node.args) == 3:
        variable = node.args[2]
    elif left.op == "call" and left.text in ("posterior", "prior") and all(arg.op != "|" for arg in left.args):
        variable = left.args[0] if len(left.args) == 1 else Node("tuple", left.args, span=left.span)
    else:
        mentioned = compiler.term(left).free | compiler.term(right).free
        unknowns = [slot for model in compiler.models.values() for slot in model.unknowns]
        names = [Node("name", text=slot, span=node.span) for slot in unknowns if slot in mentioned]
        if not names:
            raise Malformed("a proportionality needs its variable", f"write {text(node)} in x", node)
        variable = Node("tuple", tuple(names), span=node.span) if len(names) > 1 else names[0]
    slots = [compiler.symbols.get(part.text, "") for part in variable.entries]
    if left.op == "call" and left.text in compiler.distributions:
        return partial(_kernel_of, compiler.term(left).run, bound(compiler, right, variable, compiler.symbols))
    if not all(slots):
        raise Malformed("this variable is not declared", "declare the set that it ranges over in for_all", variable)
    return partial(_in_ratio, compiler.term(left).run, compiler.term(right).run, variations, slots)


def _kernel_of(law: Code, kernel: Callable[[Env], Callable[[Any], Any]], env: Env, precision: Precision) -> Gap | None:
    d = law(env)
    if isinstance(sample := kernel(env)(interior_point(d.support)), Distribution):
        return between_distributions(d, sample, precision)
    return between_distributions(d, Stated(kernel(env), d.support, normalised=False), precision, proper=False)


def _in_ratio(
    left: Code, right: Code, variations: Variations, slots: list[str], env: Env, precision: Precision
) -> Gap | None:
    """The ratio of the sides is the same when only the variable changes, and is not zero."""
    ratios = []
    for point in [env, *variations(env, slots)]:
        if isinstance(sides := _sides(left, right, point), Gap):
            return sides
        a, b = (scalar(side, "each side of ∝") for side in sides)
        moved = ", ".join(f"{slot.rstrip('[]')} = {shown(point[slot])}" for slot in slots)
        if a == 0 and b == 0:
            continue
        if a == 0 or b == 0:
            return Gap(a, b, f"the sides at {moved}")
        ratios.append(divide(a, b))
        if precision.sign(ratios[0], ratios[-1]):
            return Gap(ratios[0], ratios[-1], f"the ratio of the sides here, and at {moved}")
    if len(ratios) < 2:
        raise NoValue("the variable has no second value to compare with")
    return None
