"""What the pairs share in which a normal's mean and spread are both unknown."""

from typing import Any

import numpy as np

from conjref.arithmetic import Number, fn
from conjref.families._compound import NormalCompound
from conjref.families.multivariate_t import MultivariateT
from conjref.families.student_t import StudentT
from conjref.model import REAL, Data, Domain, Vector
from conjref.pairs._compound_theory import CompoundPair
from conjref.pairs._normal_known import moments

LOCATION_UPDATE = "mean = (kappa mean + sum x) / (kappa + n); kappa + n"
SQUARES = "SS = scatter + kappa n / (kappa + n) (xbar - mean)^2"
OUTER_SQUARES = "SS = scatter + kappa n / (kappa + n) (xbar - mean) (xbar - mean)'"


class UnknownSpread(CompoundPair, abstract=True):
    """Normal noise under a compound prior."""

    def outcomes(self, prior: NormalCompound) -> Domain:
        return Vector(prior.sizes[1]) if "d" in prior.dims() else REAL

    def log_base(self, data: Data) -> Number:
        return fn.log_2pi() * data.n * (data.shape or (1,))[0] / -2

    def statistics(self, data: Data) -> dict[str, Any]:
        return moments(data)

    def expected_log_likelihood(self, belief: NormalCompound, x: Any) -> Number:
        return belief.expected_log_normal(x)

    def predictive(self, belief: NormalCompound) -> Any:
        return student(*belief.forecast())


def student(df: Number, loc: Any, shape: Any) -> StudentT | MultivariateT:
    """The t with this squared scale or shape matrix."""
    if isinstance(shape, np.ndarray):
        return MultivariateT(df=df, loc=loc, shape_matrix=shape)
    return StudentT(df=df, loc=loc, scale=fn.sqrt(shape))


def update(prior: NormalCompound, data: Data) -> tuple[Any, Number, Any]:
    """The posterior's mean and kappa, and SS: the scatter, plus a term for the conflict of prior and data."""
    kappa = prior.kappa + data.n
    shift = data.mean - prior.mean
    conflict = (np.outer(shift, shift) if data.shape else shift * shift) * (prior.kappa * data.n / kappa)
    return (prior.mean * prior.kappa + data.sum) / kappa, kappa, data.scatter + conflict


def improper_degrees(power: int, p: int, d: int) -> dict[str, Number]:
    """The df (twice the shape) of each named prior, for p by d means and a spread that is the precision to `power`.

    At kappa = 0 and no scale, the density is det(spread)^((power (df + p) - d - 1) / 2).
    """
    degrees = {"flat": power * (d + 1) - p, "jeffreys": 0, "independence_jeffreys": -p}
    return {name: fn.number(df) for name, df in degrees.items()}
