"""The distribution of each single number in a belief: every entry of a vector, and the diagonal of a spread."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from conjref.arithmetic import Number, fn
from conjref.errors import InputError
from conjref.families._compound import NormalCompound, square
from conjref.families.beta import Beta
from conjref.families.dirichlet import Dirichlet
from conjref.families.dirichlet_rows import DirichletRows
from conjref.families.gamma import Gamma
from conjref.families.inverse_gamma import InverseGamma
from conjref.families.inverse_wishart import InverseWishart
from conjref.families.multivariate_normal import MultivariateNormal
from conjref.families.normal import Normal
from conjref.families.student_t import StudentT
from conjref.families.wishart import Wishart
from conjref.integrate import integrate
from conjref.model import Circle, Domain, Integers, Interval, Product


class Marginal(NamedTuple):
    name: str
    log_kernel: Callable[[Number], Number]
    support: Domain
    pick: Callable[[Any], Any]  # this number, from a point of the whole belief


def is_line(domain: Domain) -> bool:
    return isinstance(domain, Interval | Integers | Circle)


def marginals(belief: Any) -> list[Marginal]:
    """A belief of more than one number must be proper."""
    support = belief.support()
    if is_line(support):
        return [Marginal("theta", belief.log_kernel, support, lambda point: point)]
    if isinstance(belief, NormalCompound):
        return _of_compound(belief)
    if isinstance(support, Product) and len(support.parts) == 2 and all(map(is_line, support.parts)):
        return [
            Marginal(f"theta[{i}]", partial(_over_other, belief, i), part, partial(_entry, (i,)))
            for i, part in enumerate(support.parts)
        ]
    return [_named("theta", index, member, partial(_entry, index)) for index, member in _entries(belief)]


def _entries(belief: Any) -> list[tuple[tuple[int, ...], Any]]:
    match belief:
        case Dirichlet():
            return [((i,), Beta(alpha=a, beta=belief.alpha.sum() - a)) for i, a in enumerate(belief.alpha)]
        case DirichletRows():
            return [((i, *j), member) for i, row in enumerate(belief.rows) for j, member in _entries(row)]
        case MultivariateNormal():
            return [((i,), Normal(mean=m, variance=belief.covariance[i, i])) for i, m in enumerate(belief.mean)]
        case Wishart():
            return [((i, i), Gamma(shape=belief.df / 2, scale=2 * s)) for i, s in enumerate(belief.scale.diagonal())]
        case InverseWishart():
            shape = (belief.df - belief.d + 1) / 2
            return [((i, i), InverseGamma(shape=shape, scale=s / 2)) for i, s in enumerate(belief.scale.diagonal())]
    if is_line(belief.support()):
        return [((), belief)]
    raise InputError(f"the marginals of {belief.id} are not known, so it cannot be drawn")


def _of_compound(belief: NormalCompound) -> list[Marginal]:
    df, shape = belief.student()
    scales = np.outer(belief.inverse_kappa_matrix.diagonal(), square(shape).diagonal()).ravel()
    found = []
    for index, loc, scale2 in zip(np.ndindex(np.shape(belief.mean)), belief.mean_matrix.flat, scales, strict=True):
        member = StudentT(df=df, loc=loc, scale=fn.sqrt(scale2))
        found.append(_named("mean", index, member, partial(_entry, (0, *index))))
    for index, member in _entries(belief.spread):
        name = "precision" if belief.power > 0 else "covariance" if index else "variance"
        found.append(_named(name, index, member, partial(_entry, (1, *index))))
    return found


def _named(name: str, index: tuple[int, ...], member: Any, pick: Callable[[Any], Any]) -> Marginal:
    return Marginal(name + (str(list(index)) if index else ""), member.log_kernel, member.support(), pick)


def _entry(index: tuple[int, ...], point: Any) -> Any:
    for i in index:
        point = point[i]
    return point


def _over_other(belief: Any, kept: int, x: Number) -> Number:
    """To a few digits, which is enough to draw."""
    other = belief.support().parts[1 - kept]
    return integrate(lambda y: belief.log_kernel((y, x) if kept else (x, y)), other, digits=9).log_mass
