"""Verification is only worth what it can catch: each closed form in turn is made wrong by one part in 1e20."""

import inspect
from dataclasses import dataclass, replace
from functools import cache, partial

import pytest
from flint import fmpq

from conjref import catalogue
from conjref.arithmetic import Balls, Extended, fn, map_numbers, working
from conjref.model import Family, Integers, Pair, Structured
from conjref.operations import sibling
from conjref.quantities import quantities_of
from conjref.quantities.definition import REGISTRY
from conjref.routes import FromClaim
from conjref.verify import verify
from conjref.verify.comparison import judge
from conjref.verify.points import points_of
from conjref.verify.routes import families, pairs
from conjref.verify.routes.questions import Question, compare
from conjref.verify.routes.structured import structured_routes

SHIPPED = [subject for subject in catalogue.subjects().values() if subject.__module__.startswith("conjref.")]


def closed_forms(subject):
    """Each as its operation's name, with the parameter to change where it returns a distribution."""
    if issubclass(subject, Pair):
        returns = {"posterior": subject.prior} | ({"predictive": subject.predicts} if subject.predicts else {})
    else:
        returns = {} if issubclass(subject, Structured) else {"log_normaliser": None}
    returns |= {q.name: sibling(subject, q.name).returns for q in quantities_of(subject).values() if not q.random}
    return [(form, name) for form, family in returns.items() for name in (family.parameters if family else [None])]


def nudged(x, count=False):
    if isinstance(x, Extended):
        return fn.number(1)
    step = fn.number(fmpq(1, 10**20))
    return x + 1 if count else x + step if fn.is_zero(x) else x * (1 + step)


def perturb(patch, subject, form, name):
    """Make wrong the method behind a closed form or, where all families share one formula, that formula."""
    quantity = quantities_of(subject).get(form)
    method = quantity.hook if quantity else form

    def wrong(function, first, *arguments, **options):
        result = function(first, *arguments, **options)
        if name is None:
            count = quantity and quantity.budget.name.endswith(("MODE", "QUANTILE")) and first.support().discrete
            return map_numbers(lambda x: nudged(x, count), result)
        whole = isinstance(result.parameters[name].domain, Integers)
        return result.replace(**{name: map_numbers(lambda x: nudged(x, whole), getattr(result, name))})

    if not method:
        # Operations that have already been made hold this very record, so change it where it stands.
        patch.setitem(vars(quantity), "formula", partial(wrong, quantity.formula))
        return
    member = inspect.getattr_static(subject, method)
    function = getattr(member, "__func__", member)

    def changed(*arguments, **options):
        return wrong(function, *arguments, **options)

    vars(changed).update(vars(function))
    patch.setattr(subject, method, classmethod(changed) if isinstance(member, classmethod) else changed)


@dataclass(frozen=True)
class Taken(Question):
    """A question whose route has been taken already."""

    found: object

    def route(self, density):
        return self.found


class Routes:
    """A subject's routes at one point, taken while every one of its closed forms is wrong.

    A route that leans on any closed form then finds a wrong value, and disagrees once they are all right again.
    A family's `expensive` routes, which only its first point has, are taken apart from the rest.
    """

    def __init__(self, point, expensive):
        self.point, self.expensive, self.from_claims = point, expensive, []
        with pytest.MonkeyPatch.context() as patch, working(point.bits, Balls):
            for form in closed_forms(point.subject):
                perturb(patch, point.subject, *form)
            if issubclass(point.subject, Structured):
                self.rows = list(structured_routes(point))
            else:
                self.rows = list(pairs.pair_routes(point) if point.of_pair else self._of_family())
        if issubclass(point.subject, Family):
            with pytest.MonkeyPatch.context() as patch, working(point.bits, Balls):
                # A quantile's route is a step from the claim, and differences would magnify what that step leaves.
                for form in (form for form in closed_forms(point.subject) if form[0] != "quantile"):
                    perturb(patch, point.subject, *form)
                self.rows += families.family_gradients(point, self.density)

    def _of_family(self):
        point = self.point
        self.density = density = families.density_at(point)
        questions = []
        for question in families.family_questions(point, density):
            if question.quantity.expensive == self.expensive:
                taken = Taken(question.op, question.inputs, question.route(density))
                (self.from_claims if isinstance(taken.found, FromClaim) else questions).append(taken)
        yield families.total_mass(point, density)
        yield from compare(density, questions, partial(families.is_affordable, point, density))
        yield from () if self.expensive else families.round_trips(point, density.digits)

    def failures(self, form=None):
        """Of one closed form, or of all. A route that starts from the claim must be taken again to see a wrong one."""
        name = f"{self.point.subject.id}.{form}"
        rows = [row for row in self.rows if not form or name in row.covers or form == FORMS.get(row.identity)]
        again = [question for question in self.from_claims if not form or question.op.id == name]
        with working(self.point.bits, Balls):
            rows += compare(self.density, again[:1] if form else again) if again else []
            return [check for row in rows if (check := judge(row, "", "", self.point.bits)).outcome != "agrees"]


FORMS = {"total mass": "log_normaliser"}


def slips_that_get_through(subject):
    """The routes that lean on a closed form, and the closed forms that can be wrong unseen."""
    points = sorted(points_of(subject, 40, 0), key=lambda point: point.label != "light-tailed")[:2]
    routes, circular = cache(Routes), set()

    @cache
    def confirmed(point, expensive):
        circular.update(check.identity for check in routes(point, expensive).failures())
        return routes(point, expensive)

    def caught(point, form, name):
        quantity = quantities_of(subject).get(form)
        expensive = issubclass(subject, Family) and bool(quantity and quantity.expensive)
        if expensive and not point.is_first:
            return False
        taken = confirmed(point, expensive)
        with pytest.MonkeyPatch.context() as patch:
            perturb(patch, subject, form, name)
            return any(check.outcome == "disagrees" for check in taken.failures(form))

    missed = [form for form in closed_forms(subject) if not any(caught(point, *form) for point in points)]
    return sorted(circular), missed


@pytest.mark.parametrize("subject", SHIPPED, ids=lambda subject: subject.id)
def test_every_closed_form_is_confirmed_and_any_slip_in_it_is_caught(subject):
    assert slips_that_get_through(subject) == ([], [])


@pytest.mark.parametrize(
    ("name", "route", "expected"),
    [
        ("cdf", lambda member, x: member.cdf(x), (["cdf", "cdf.gradient"], [("cdf", None), ("cdf.gradient", None)])),
        ("sf", lambda member, x: 1 - member.cdf(x), (["sf"], [])),
        ("quantile", lambda member, q: FromClaim(lambda claim: claim()), ([], [("quantile", None)])),
    ],
)
def test_a_circular_route_is_found(monkeypatch, name, route, expected):
    """The view has no closed forms, so these mutants build the member again to reach them."""
    family = catalogue.subject("exponential")
    mutant = replace(REGISTRY.quantities[name], route=lambda density, *own: route(family(**density.parameters), *own))
    monkeypatch.setitem(REGISTRY.quantities, name, mutant)
    monkeypatch.setattr(REGISTRY, "changes", object())
    assert slips_that_get_through(family) == expected


def test_a_route_is_shown_no_closed_form():
    point = points_of(catalogue.subject("gamma"), 40, 0)[0]
    with working(point.bits, Balls):
        shown = vars(families.density_at(point)).values()
    assert not any(isinstance(getattr(value, "__self__", value), point.subject) for value in shown)


@pytest.mark.parametrize("arithmetic", ["arb", "mpmath"])
@pytest.mark.parametrize(
    ("name", "method", "parameter"),
    [("poisson-gamma", "posterior", "rate"), ("exponential", "entropy", None), ("bernoulli", "log_partition", None)],
)
def test_a_slip_fails_the_whole_verification(monkeypatch, arithmetic, name, method, parameter):
    perturb(monkeypatch, catalogue.subject(name), method, parameter)
    result = verify(name, arithmetic=arithmetic, digits=25)
    assert not result.passed
    assert all(check.digits < 25 for check in result.disagreements)
    assert result.disagreements


def test_a_normaliser_shared_by_density_and_evidence_is_caught(monkeypatch):
    """Bayes' rule with the evidence's own formula cannot see this."""
    family = catalogue.subject("normal_inverse_wishart")
    right = family.log_normaliser
    monkeypatch.setattr(family, "log_normaliser", lambda self: right(self) + self.df * fmpq(1, 10**20))
    point = points_of(catalogue.subject("multivariate_normal-normal_inverse_wishart"), 40, 0)[0]
    with working(point.bits, Balls):
        assert judge(next(pairs.pair_routes(point)), "", "", point.bits).outcome == "disagrees"
