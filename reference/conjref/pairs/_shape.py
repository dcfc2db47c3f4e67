"""Unknown shape parameters, whose prior is the canonical one with no closed normaliser."""

from typing import Any, ClassVar

from conjref.arithmetic import Array, Number, fn
from conjref.errors import InputError
from conjref.families._pooled import Pooled
from conjref.model import Data, Family
from conjref.model.canonical import CanonicalPair


class ShapePair(CanonicalPair, abstract=True):
    """eta is theta up to signs and shifts."""

    prior: ClassVar[type[Pooled]]

    def posterior(self, prior: Pooled, data: Data) -> Pooled:
        if data.n == 0:
            return prior
        if prior.count == 0 and len(prior.tau) > 1 and data.scatter == 0:  # on the edge, where balls cannot decide
            raise InputError("it has too few distinct observations")
        return self.from_canonical(prior.tau + self.totals(prior, data), prior.count + data.n)

    def log_base(self, data: Data) -> Number:
        return fn.number(0)

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        return {"flat": self.prior(**dict.fromkeys(self.prior.parameters, fn.number(1)) | {"count": fn.number(0)})}

    def pseudo_data(self, belief: Pooled, convention: str) -> dict[str, Any]:
        return {"observations": belief.count} | dict(zip(belief.summed, belief.tau, strict=True))

    def log_jacobian(self, theta: Any) -> Number:
        return fn.number(0)

    def to_canonical(self, belief: Pooled) -> tuple[Array, Number]:
        return belief.tau, belief.count

    def from_canonical(self, tau: Array, nu: Number) -> Pooled:
        return self.prior.from_averages(nu, tau / nu)
