from conjref.arithmetic import Number
from conjref.caching import cached_property
from conjref.families.beta_prime import ScaledOdds
from conjref.model import POSITIVE, parameter


class F(ScaledOdds):
    """The ratio of two chi-squared variables, each over its degrees of freedom."""

    formulas = {"density": "(df1/df2)^(df1/2) x^(df1/2-1) (1 + df1 x / df2)^(-(df1+df2)/2) / B(df1/2, df2/2)"}

    df1 = parameter(POSITIVE, usually_whole=True)
    df2 = parameter(POSITIVE, usually_whole=True)

    @cached_property
    def alpha(self) -> Number:
        return self.df1 / 2

    @cached_property
    def beta(self) -> Number:
        return self.df2 / 2

    @cached_property
    def scale(self) -> Number:
        return self.df2 / self.df1
