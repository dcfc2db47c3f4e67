"""Conditioning hidden normal variables on noisy linear observations of them, in two ways that no formula takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import block_diagonal, filled
from conjref.errors import NotCertified
from conjref.families.multivariate_normal import MultivariateNormal
from conjref.families.normal import Normal
from conjref.integrate import integrate
from conjref.model import REAL, PositiveDefinite, Vector
from conjref.routes.results import Found

_MOST_INTEGRATED = 2  # hidden numbers
_SPARE_DIGITS = 6  # a variance is a difference of moments


class OutOfReach(NotCertified):
    """A method does not apply to a model of this size, so another must confirm it."""


@dataclass(frozen=True)
class Observed:
    """`value` was drawn from MultivariateNormal(mean = matrix @ hidden, covariance = noise)."""

    matrix: Array
    noise: Array
    value: Array


@dataclass(frozen=True)
class Hidden:
    """The normal distribution of all hidden numbers, with the log density of what it was conditioned on."""

    mean: Array
    covariance: Array
    log_evidence: Number = 0


class Conditioning(Protocol):
    """Either of the methods below, with the digits that are asked of it."""

    def __call__(self, prior: Hidden, observations: Sequence[Observed]) -> Hidden: ...


def by_elimination(digits: int, prior: Hidden, observations: Sequence[Observed]) -> Hidden:
    """Write down the joint normal of everything, and fix its observed numbers one by one."""
    if not observations:
        return Hidden(prior.mean, prior.covariance, fn.number(0))
    matrix, values = (np.concatenate(parts) for parts in zip(*((o.matrix, o.value) for o in observations), strict=True))
    cross = matrix @ prior.covariance
    own = cross @ matrix.T + block_diagonal(*(o.noise for o in observations))
    mean = np.concatenate([prior.mean, matrix @ prior.mean])
    covariance = np.block([[prior.covariance, cross.T], [cross, own]])
    log_evidence = fn.number(0)
    for value in values[::-1]:
        log_evidence += Normal(mean=mean[-1], variance=covariance[-1, -1]).log_density(value)
        slopes = covariance[:-1, -1] / covariance[-1, -1]
        mean = mean[:-1] + slopes * (value - mean[-1])
        covariance = covariance[:-1, :-1] - np.outer(slopes, covariance[-1, :-1])
    return Hidden(mean, covariance, log_evidence)


def by_quadrature(digits: int, prior: Hidden, observations: Sequence[Observed]) -> Hidden:
    """Integrate the prior's density times each observation's. No formula for conditioning is used."""
    size = len(prior.mean)
    if not 1 <= size <= _MOST_INTEGRATED:
        raise OutOfReach(f"it would integrate over {size} numbers")
    belief = MultivariateNormal(mean=prior.mean, covariance=prior.covariance)
    noises = [MultivariateNormal(mean=filled(0, len(o.value)), covariance=o.noise) for o in observations]
    if not all(PositiveDefinite(len(normal.mean)).contains(normal.covariance) for normal in (belief, *noises)):
        raise OutOfReach("a covariance is singular, so there is no density")

    def log_joint(point: Any) -> Number:
        x = np.ravel(point)
        residuals = (o.value - o.matrix @ x for o in observations)
        return belief.log_density(x) + sum(map(MultivariateNormal.log_density, noises, residuals))

    def moments(point: Any) -> list[Number]:
        x = np.ravel(point)
        return [*x, *np.outer(x, x).flat]

    domain = REAL if size == 1 else Vector(size)
    integral = integrate(log_joint, domain, moments, digits=digits + _SPARE_DIGITS)
    mean, squares = np.array(integral.means[:size]), np.array(integral.means[size:]).reshape(size, size)
    return Hidden(mean, squares - np.outer(mean, mean), integral.log_mass)


def moments_found(means: Array, covariances: Array, *others: tuple[Array, Array]) -> Found:
    """Means and covariances, then any `others` with their sizes. An entry that may be zero is judged by its spread."""
    spreads = standard_deviations(covariances)
    parts = [(means, spreads), (covariances, spreads[..., :, None] * spreads[..., None, :]), *others]
    return Found([values for values, _ in parts], [sizes for _, sizes in parts])


def standard_deviations(covariances: Array) -> Array:
    """A variance that is exactly zero comes out as a tiny ball about zero, and is then judged against 1."""
    root = np.frompyfunc(lambda variance: fn.sqrt(variance) if variance > 0 else fn.number(1), 1, 1)
    return root(np.diagonal(covariances, axis1=-2, axis2=-1))


METHODS = {"joint Gaussian": by_elimination, "quadrature": by_quadrature}
