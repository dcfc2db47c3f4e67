"""Integrals over a probability vector: by the Dirichlet integral, by lumping shares, or in independent coordinates."""

from collections.abc import Iterator
from itertools import combinations

from conjref.arithmetic import INF
from conjref.integrate.bounded.integrals import Diverges
from conjref.reduction.forms import quadratic, sign_of
from conjref.reduction.incomplete import log_beta
from conjref.reduction.rules.standard import Standard, means_under, require_positive
from conjref.reduction.terms import Irreducible, Step, Term
from conjref.reduction.variables import Share, new_shares
from conjref.symbolic.algebra import Exp, Variable, add, exp, log, multiply, positive, power, substitute
from conjref.symbolic.calculus import CONSTANT, assembled, expand
from conjref.symbolic.functions import LOGGAMMA
from conjref.symbolic.nodes import Formula, Node, variables_of
from conjref.symbolic.numbers import ONE, ZERO


def _mass(low: None, high: None, *shapes: Formula) -> Formula:
    return exp(add(LOGGAMMA(require_positive(shape)) for shape in shapes) - LOGGAMMA(add(shapes)))


def _kernel(shapes: dict[Formula, Formula]) -> Formula:
    return multiply(power(x, shape - 1) for x, shape in shapes.items())


def steps(term: Term) -> Iterator[Step]:
    if (shares := next((x.shares for x in term.variables if isinstance(x, Share)), None)) is None:
        return
    factors, conditions, rest = term.parted(shares)
    shapes: dict[Variable, Formula] = dict.fromkeys(shares, ONE)
    others = []
    for base, exponent in factors:
        if base in shapes:
            shapes[base] += exponent
        elif type(base) is Exp:
            parts = expand(base.args[0], frozenset(shares))
            shapes = {x: shape + parts.pop(log(x), ZERO) for x, shape in shapes.items()}
            rest *= exp(parts.pop(CONSTANT, ZERO))
            others.append(exp(assembled(parts)))
        else:
            others.append(power(base, exponent))
    other = multiply([*others, *map(positive, conditions)])
    if other == 1 and sign_of(rest) == 1 and any(not isinstance(a, Node) and a <= 0 for a in shapes.values()):
        raise Diverges(INF)
    try:
        complete = means_under(Standard(_mass, None, None), other, shapes)
    except Irreducible:
        pass
    else:
        yield Step(term.step(rest * complete, shares))
        return
    if all(sign_of(shape) == 1 for shape in shapes.values()) and (lumped := _lumped(shapes, other)):
        yield Step(term.step(rest * lumped[0], shares, lumped[1]))
        return
    lines = [quadratic(condition, shares) for condition in conditions]
    if multiply(others) == 1 and all(line and not any(line.a.flat) and line.c == 0 for line in lines):
        gammas = [Variable(0) for _ in shares]  # whose ratios are those of the shares
        formula = substitute(_kernel(shapes) * other, dict(zip(shares, gammas, strict=True)))
        yield Step(term.step(rest * formula * exp(-add(gammas) - LOGGAMMA(add(shapes.values()))), shares, gammas))
    yield _broken_stick(term, sorted(shares, key=lambda x: x not in variables_of(other)))


def _lumped(shapes: dict[Variable, Formula], other: Formula) -> tuple[Formula, tuple[Variable, ...]] | None:
    """Two shares that matter only through their sum become one."""
    for x, y in combinations(shapes, 2):
        kept = [share for share in shapes if share is not y]
        variables: tuple[Variable, ...] = new_shares(len(kept)) if len(kept) > 2 else (Variable(0, 1),)
        values = dict(zip(kept, variables if len(kept) > 2 else (variables[0], 1 - variables[0]), strict=True))
        joined = substitute(other, values | {x: values[x] - y})
        if y not in variables_of(joined):
            kernel = _kernel({values[share]: shapes[share] + (shapes[y] if share is x else 0) for share in kept})
            return multiply([exp(log_beta(shapes[x], shapes[y])), kernel, joined]), variables
    return None


def _broken_stick(term: Term, shares: list[Share]) -> Step:
    cuts = [Variable(0, 1) for _ in shares[1:]]
    values, left, jacobian = {}, ONE, ONE
    for share, cut in zip(shares, cuts, strict=False):
        values[share], jacobian, left = left * cut, jacobian * left, left * (1 - cut)
    return Step(term.step(jacobian * substitute(term.formula, values | {shares[-1]: left}), shares, cuts[::-1]))
