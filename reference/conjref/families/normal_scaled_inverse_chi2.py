from conjref.arithmetic import Number
from conjref.caching import cached_property
from conjref.families._exponential_compound import ScalarCompound
from conjref.families.normal_inverse_gamma import NormalInverseGamma
from conjref.families.scaled_inverse_chi2 import ScaledInverseChi2
from conjref.model import POSITIVE, REAL, parameter, quantity


class NormalScaledInverseChi2(ScalarCompound):
    """A normal's mean and variance, (m, v): Normal-inverse-Gamma with shape df/2 and scale df scale2 / 2."""

    Spread, power = ScaledInverseChi2, -1
    formulas = NormalInverseGamma.formulas | {
        "density": "Normal(m | mean, variance = v / kappa) ScaledInverseChi2(v | df, scale2)",
        "eta": "(-(df + 3)/2, -(df scale2 + kappa mean^2) / 2, kappa mean, -kappa / 2)",
    }

    mean = parameter(REAL)
    kappa = parameter(POSITIVE)
    df = parameter(POSITIVE)
    scale2 = parameter(POSITIVE)

    @cached_property
    def twin(self) -> NormalInverseGamma:
        return NormalInverseGamma(mean=self.mean, kappa=self.kappa, shape=self.spread.shape, scale=self.spread.scale)

    def log_kernel(self, x: tuple[Number, Number]) -> Number:
        return self.twin.log_kernel(x)

    def precision_gamma(self) -> tuple[Number, Number]:
        return self.twin.precision_gamma()

    @quantity(returns=ScaledInverseChi2)
    def marginal_variance(self) -> ScaledInverseChi2:
        return self.spread
