"""The projection onto a family, the limit of a predictive, and twins that differ only in their parameters."""

from collections.abc import Iterator
from typing import Any

from conjref import catalogue
from conjref.arithmetic import Number, RationalBalls, bits_for, exact, fn, lift, working
from conjref.inputs.examples import draw_member, draw_observations
from conjref.inputs.observations import read_data
from conjref.model import ExponentialFamily
from conjref.numerics.drawing import Regime, draw
from conjref.routes import Verdict
from conjref.theory.approximation.projection import evidence, nearest
from conjref.theory.approximation.targets import density, mixture
from conjref.theory.priors.limits import gap, has_limit
from conjref.theory.updates.marginals import is_line
from conjref.verify.comparison import Comparison, yes_or_no
from conjref.verify.identities.beliefs import update_of
from conjref.verify.points import Point

_CHI2, _TWIN = "scaled_inverse_chi2", "inverse_gamma"


def projection_identities(point: Point) -> Iterator[Comparison]:
    """Onto the family, of a mixture of two of its members."""
    family = point.subject
    if point.label != "light-tailed" or not issubclass(family, ExponentialFamily):
        return
    if not family.from_mean_stats:
        return
    first: Any = point.member
    with working(fn.bits, RationalBalls):
        fixed = first.fixed()
        second = draw_member(family, point.source("component"), first.dims()).replace(**fixed)
    parts = mixture((1, family, first.given), (2, family, second.given))

    def projection() -> Any:
        return nearest(parts, family, lift(fixed))

    q = projection()
    support, route, target = q.support(), "confirmed moments", parts
    if is_line(support):  # as one function, so that nothing is known of it but its values
        route, target = "quadrature", density(parts.log_kernel(), support, breaks=parts.breaks)
    gradient, pivots, rises = evidence(target, q)
    wanted = target.expect(q.statistics, q)[1]
    yield Comparison("projection matches moments", route, lambda: projection().mean_stats(), wanted, point.digits, 1)
    yield Comparison("projection has zero gradient", route, lambda: [0] * len(gradient), gradient, point.digits, 1)
    for identity, values in (("projection has a positive Hessian", pivots), ("projection beats its neighbours", rises)):
        yield yes_or_no(identity, Verdict(min(map(fn.sign, values)) > 0, route))


def limit_identities(point: Point) -> Iterator[Comparison]:
    """Doubling the data halves the gap, and at so many copies the next term is beyond the digits asked."""
    if point.label not in ("light-tailed", "dimension 3") or not has_limit(point.subject):
        return
    known, prior = point.model.known, point.model.prior
    with working(fn.bits, RationalBalls):
        given = draw_observations(known, prior, point.source("limit", Regime()), 7)
        data = read_data(known, prior, given, prior.dims() | known.dims())
    extra = bits_for(point.digits + 12)

    def ratio() -> Number:
        with working(fn.bits + 2 * extra):  # log terms of size n log n cancel down to 1 / n
            update = update_of(point.model.replace(data=data))
            once, twice = (gap(update, update.data.block[0], lift(exact(2**power))) for power in (extra, extra + 1))
            return once / twice

    yield Comparison("predictive tends to the likelihood as 1/n", "doubling the data", ratio, 2, point.digits)


def twin_identities(point: Point) -> Iterator[Comparison]:
    """Scaled inverse chi-squared (df, scale2) is inverse Gamma (df / 2, df scale2 / 2)."""
    twin: Any = catalogue.subjects().get(point.subject.id.replace(_CHI2, _TWIN))
    if _CHI2 not in point.subject.id or not twin:
        return
    exact_member = point.model.prior if point.of_pair else point.member
    values = lift(exact_member).values()
    df, scale2 = values.pop("df"), values.pop("scale2")
    other: Any = (twin.prior if point.of_pair else twin)(**values, shape=df / 2, scale=df * scale2 / 2)
    if point.of_pair:
        other = twin(**lift(point.model.known).given).posterior(other, lift(point.model.data))
    x = draw(other.support(), point.source("twin"), {})

    def claimed() -> Number:
        return (update_of(point.model).posterior if point.of_pair else lift(exact_member)).logpdf(lift(x))

    yield Comparison("equals its inverse Gamma twin", "densities", claimed, other.logpdf(lift(x)), point.digits, 1)
