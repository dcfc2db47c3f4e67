"""Priors on shape parameters, which hold a count of pseudo-observations and their averages."""

from typing import ClassVar, Self

from conjref.arithmetic import Array, Number
from conjref.model import POSITIVE, Family, parameter


class Pooled(Family, abstract=True):
    """Averages are held in place of the usual products, which overflow after a few hundred observations."""

    quadrature_axes = 1
    summed: ClassVar[tuple[str, ...]]  # the names of the entries of tau

    count = parameter(POSITIVE)

    @property
    def tau(self) -> Array:
        """The sum of T over the pseudo-observations."""
        raise NotImplementedError

    @classmethod
    def from_averages(cls, count: Number, averages: Array) -> Self:
        """The member whose `tau` is `count * averages`."""
        raise NotImplementedError
