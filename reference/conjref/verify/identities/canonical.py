"""A pair's canonical (tau, nu) prior against its densities."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from conjref.arithmetic import Array, Number, fn, lift
from conjref.errors import Divergent
from conjref.integrate import free_coordinates, integrate
from conjref.model.canonical import CanonicalPair
from conjref.numerics.derivatives import finer
from conjref.numerics.directions import directions, jacobian
from conjref.routes.density import Density
from conjref.theory.families.moments import minimal_coordinates
from conjref.theory.subjects import is_proper
from conjref.verify.comparison import Comparison, attempt
from conjref.verify.identities.beliefs import changes, thetas
from conjref.verify.points import Point, required_digits


class _Form:
    """A point's model on the running arithmetic. `prior` is the drawn one, or its neighbour in the canonical family."""

    def __init__(self, point: Point) -> None:
        self.known, drawn, self.data = lift((point.model.known, point.model.prior, point.model.data))
        self.tau, self.nu = self.known.to_canonical(drawn)
        self.prior = self.known.from_canonical(self.tau, self.nu)

    def log_likelihood(self, theta: Any) -> Number:
        totals = self.known.totals(self.prior, self.data)
        return self.known.natural(theta) @ totals - self.data.n * self.known.log_partition(theta)

    def updated(self) -> Any:
        return self.known.from_canonical(self.tau + self.known.totals(self.prior, self.data), self.nu + self.data.n)

    def log_kernel(self, theta: Any) -> Number:
        return self.known.canonical_log_kernel(self.tau, self.nu, theta)


def canonical_identities(point: Point) -> Iterator[Comparison]:
    if not issubclass(point.subject, CanonicalPair) or point.model.data.covariates:
        return
    form, places, digits = _Form(point), thetas(point), point.digits
    support = form.prior.support()
    if (count := free_coordinates(support)) == 0:
        return

    def row(identity: str, route: str, claim: Any, found: Any, sizes: int = 1) -> Comparison:
        return Comparison(identity, route, lambda: claim(_Form(point)), found, digits, sizes)

    def log_likelihood(theta: Any) -> Number:
        return form.known.log_likelihood(theta, form.data)

    def joint(theta: Any) -> Number:
        return form.log_kernel(theta) + log_likelihood(theta)

    likelihood = changes(log_likelihood, places)
    yield row("eta . T - A", "densities", lambda f: changes(f.log_likelihood, places), likelihood)
    slope = _log_jacobian(point, places[0])
    yield row("Jacobian of eta", "differentiating eta", lambda f: f.known.log_jacobian(lift(places[0])), slope)
    kernel = changes(form.log_kernel, places)
    yield row("canonical to named", "densities", lambda f: changes(f.prior.log_kernel, places), kernel)
    there = (form.tau, form.nu)
    yield row("named to canonical", "inverting a confirmed map", lambda f: f.known.to_canonical(f.prior), there, 0)
    yield row(
        "canonical update", "Bayes' rule", lambda f: changes(f.updated().log_kernel, places), changes(joint, places)
    )
    named = form.known.posterior(form.prior, form.data).values()
    yield row("canonical update", "the named update", lambda f: f.updated().values(), named, 0)
    if point.family.quadrature_axes:  # their normalisers are no closed forms
        return
    if count == 1 or point.label == "light-tailed":
        density = Density(form.log_kernel, support, required_digits(support, digits))
        yield Comparison(
            "canonical normaliser",
            density.route,
            lambda: _normaliser(_Form(point)),
            attempt(lambda: density.whole.log_mass),
            density.digits,
            1,
        )
    if count == 1 and point.label == "light-tailed":
        finite = attempt(lambda: [_has_mass(form, *variant) for variant in _variants(form)])
        yield replace(row("canonical propriety", "quadrature", _propriety, finite), required=0, yes_or_no=True)


def _normaliser(form: _Form) -> Number:
    return form.known.canonical_log_normaliser(form.tau, form.nu)


def _log_jacobian(point: Point, theta: Any) -> Number:
    support = lift(point.model.prior).support()
    distinct = minimal_coordinates(lift(point.model.known).natural, support).argmax(axis=1)
    precision, step = finer()
    with precision:
        matrix = jacobian(lift(point.model.known).natural, lift(theta), directions(support), step)
        return fn.log(abs(fn.det(matrix[distinct])))


def _variants(form: _Form) -> list[tuple[Array, Number]]:
    """On both sides of each condition."""
    tau, nu = form.tau, form.nu
    return [(-tau, nu), (tau, -nu), (tau / 64, nu), (tau, nu / 64), (tau, fn.number(-1) / 64)]


def _propriety(form: _Form) -> list[Number]:
    return [fn.number(int(is_proper(partial(form.known.from_canonical, *variant)))) for variant in _variants(form)]


def _has_mass(form: _Form, tau: Array, nu: Number) -> int:
    try:
        integrate(partial(form.known.canonical_log_kernel, tau, nu), form.prior.support(), digits=6)
    except Divergent:
        return 0
    return 1
