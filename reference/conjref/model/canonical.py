"""Pairs whose likelihood is an exponential family in the unknown, and so has a canonical prior."""

from typing import Any

from conjref.arithmetic import Array, Number, lift
from conjref.model.data import Data
from conjref.model.pair import Pair
from conjref.numerics.drawing import interior_point


class CanonicalPair(Pair, abstract=True):
    """log p(x | theta) = natural(theta) . T(x) - log_partition(theta) + a term in x alone.

    The canonical prior has density proportional to exp(eta . tau - nu A) with respect to d eta. A subclass maps it to
    and from the named prior. The three parts default to those of the likelihood's family; a pair that holds some of
    that family's natural parameters fixed writes its own.
    """

    def natural(self, theta: Any) -> Array:
        return self._member(theta).eta()

    def totals(self, prior: Any, data: Data) -> Array:
        """The sum of T(x) over data that is not empty. `prior` gives the dimensions."""
        return data.total(self._member(lift(interior_point(prior.support()))).statistics)

    def log_partition(self, theta: Any) -> Number:
        return self._member(theta).log_partition()

    def log_jacobian(self, theta: Any) -> Number:
        """log |det d eta / d theta|, with symmetric matrices counted by their lower triangles."""
        raise NotImplementedError

    def to_canonical(self, belief: Any) -> tuple[Array, Number]:
        """(tau, nu). Where the named family is larger, the caller checks that they lead back to `belief`."""
        raise NotImplementedError

    def from_canonical(self, tau: Array, nu: Number) -> Any:
        """The same distribution. An improper one has parameters outside their domains, or raises."""
        raise NotImplementedError

    def canonical_log_kernel(self, tau: Array, nu: Number, theta: Any) -> Number:
        """As a density in theta."""
        return self.natural(theta) @ tau - nu * self.log_partition(theta) + self.log_jacobian(theta)

    def canonical_log_normaliser(self, tau: Array, nu: Number) -> Number:
        """The log of the integral of exp(eta . tau - nu A), read off the named prior's density at any one point."""
        prior = self.from_canonical(tau, nu)
        theta = lift(interior_point(prior.support()))
        return self.canonical_log_kernel(tau, nu, theta) - prior.log_density(theta)

    def _member(self, theta: Any) -> Any:
        return self.observation(theta)
