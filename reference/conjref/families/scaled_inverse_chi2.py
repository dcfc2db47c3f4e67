from typing import Self

from conjref.arithmetic import Number
from conjref.caching import cached_property
from conjref.families.inverse_gamma import GammaReciprocal
from conjref.model import POSITIVE, parameter


class ScaledInverseChi2(GammaReciprocal):
    """The inverse Gamma, as a variance `scale2` that is worth `df` observations."""

    formulas = {
        "density": "(df scale2 / 2)^(df/2) x^(-df/2-1) exp(-df scale2 / (2x)) / Gamma(df/2)",
        "h": "1",
        "T": "(log x, 1/x)",
        "eta": "(-df/2 - 1, -df scale2 / 2)",
    }

    df = parameter(POSITIVE)
    scale2 = parameter(POSITIVE)

    @cached_property
    def shape(self) -> Number:
        return self.df / 2

    @cached_property
    def scale(self) -> Number:
        return self.df * self.scale2 / 2

    @classmethod
    def of(cls, shape: Number, scale: Number) -> Self:
        return cls(df=2 * shape, scale2=scale / shape)
