"""The steps that the structure of an integrand allows, with the most promising first."""

from collections.abc import Callable, Iterator
from functools import partial

from conjref.reduction.conditions import limits
from conjref.reduction.nodes import Dirac, sifted
from conjref.reduction.rules import changes, counts, dirichlet, events, normal, wishart
from conjref.reduction.rules.kernels import definite
from conjref.reduction.terms import Irreducible, Step, Term, product_of
from conjref.reduction.variables import is_single
from conjref.symbolic.algebra import Variable, add, multiply, power, substitute
from conjref.symbolic.numbers import NoValue, Opaque

Rule = Callable[[], Step | Term | None]
_FEW_FORMS, _MOST_FORMS = 2, 3
_FEW_TERMS, _MOST_TERMS = 4, 400  # of a sum that is written out


def applied(rule: Rule) -> Step | None:
    try:
        found = rule()
    except (Irreducible, NoValue, Opaque):
        return None
    return Step(found) if isinstance(found, Term) else found


def steps(term: Term) -> Iterator[Step]:
    return filter(None, map(applied, _rules(term)))


def _rules(term: Term) -> Iterator[Rule]:
    singles = [x for x in term.variables if is_single(x)]
    whole = sorted((x for x in singles if x.whole and x.high is not None), key=lambda x: x.high - x.low)
    deltas = [base for base, exponent in term.factors if type(base) is Dirac and exponent == 1]
    yield partial(counts.pinned, term)
    yield partial(normal.integrated, term)
    yield partial(wishart.integrated, term)
    yield partial(wishart.partitioned, term)
    yield from (partial(Step, step.term) for step in dirichlet.steps(term))
    yield from (partial(written_out, term, k) for k in whole[:1] if k.high - k.low < _FEW_TERMS)
    yield partial(changes.to_radius, term)
    yield partial(changes.to_linear_forms, term, _FEW_FORMS)
    yield from (
        partial(sifted, term, node, x) for node in deltas[:1] for x in singles if x in node.free and not x.whole
    )
    yield partial(events.box, term)
    yield partial(events.quadratic_form, term)
    yield partial(_as_normal, term)
    for x in sorted(singles, key=lambda x: len(term.parted([x])[1])):
        yield partial(over_one, term, x)
    yield partial(changes.to_linear_forms, term, _MOST_FORMS)
    for change in (changes.to_ratios, changes.to_sums):
        yield from (partial(over_one, changed, x) for changed, x in change(term))
    yield from (partial(written_out, term, k) for k in whole[:1] if _FEW_TERMS <= k.high - k.low < _MOST_TERMS)


def _as_normal(term: Term) -> Step | None:
    """A t vector is a normal one over a random scale, if that lets a variable be integrated out."""
    if (mixed := changes.to_scale_mixture(term)) is None:
        return None
    aligned = changes.to_linear_forms(mixed, _MOST_FORMS)
    return normal.integrated(aligned or mixed) or events.box(mixed) or _if_bounded(aligned, term)


def _if_bounded(aligned: Term | None, term: Term) -> Step | None:
    """The change of variable is progress by itself only if it turns conditions into bounds."""
    return Step(aligned) if aligned and term.parted(term.own)[1] else None


def over_one(term: Term, x: Variable) -> Step:
    """Raises Irreducible unless the integral over this variable has a standard form."""
    factors, conditions, rest = term.parted([x])
    mixed = [pair for pair in factors if power(*pair).range.low < 0 < power(*pair).range.high]
    signed = (term, product_of(mixed)) if mixed else None
    if x.whole:
        return counts.summed(term, x)._replace(signed=signed)
    parts = [multiply([guard, definite(factors, x, low, high)]) for guard, low, high in limits(conditions, x)]
    return Step(term.step(multiply([rest, add(parts)]), [x]), signed=signed)


def written_out(term: Term, k: Variable) -> Term:
    values = (k.low + step for step in range(int(k.high - k.low) + 1))
    return term.step(add(substitute(term.formula, {k: value}) for value in values), [k])
