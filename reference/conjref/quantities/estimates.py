"""How a library can estimate a quantity from independent draws, which sets the standard error that it is allowed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


class Sample(Protocol):
    """Many draws, along axis 0."""

    @property
    def x(self) -> Floats:
        """From the distribution that is asked about."""

    @property
    def other(self) -> Floats:
        """From the member that the input `other` gives."""

    def log_density(self, *, of_other: bool = False) -> Floats:
        """At the first few hundred of `x`."""


@dataclass(frozen=True)
class Share:
    """The share of the draws that do something, or its logarithm."""

    logarithm: bool = False


@dataclass(frozen=True)
class MeanOf:
    """To first order, the error is that of the mean of these terms, which have a row for each draw."""

    terms: Callable[[Sample], Floats]


@dataclass(frozen=True)
class OrderStatistic:
    """Each number of the result is one of these values, chosen by its rank or as an end of the `shortest` interval."""

    values: Callable[[Sample], Floats] = lambda sample: sample.x
    shortest: bool = False


Estimate: TypeAlias = Share | MeanOf | OrderStatistic


def centred(sample: Sample) -> Floats:
    return sample.x - sample.x.mean(axis=0)
