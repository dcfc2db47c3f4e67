from conjref.arithmetic import Number, fn
from conjref.integrate import integrate
from conjref.model import NON_NEGATIVE, POSITIVE, Domain, Family, Interval, parameter


class VonMisesConcentration(Family):
    """The prior on a von Mises concentration: `count` angles whose cosines about the direction sum to `resultant`.

    The resultant is less than the count, or the mass is infinite.
    """

    quadrature_axes = 1
    formulas = {"density": "proportional to exp(resultant x) / I0(x)^count"}

    count = parameter(POSITIVE)
    resultant = parameter(lambda s: Interval(None, s.count))

    def support(self) -> Domain:
        return NON_NEGATIVE

    def log_kernel(self, x: Number) -> Number:
        return self.resultant * x - self.count * fn.log(fn.bessel_i(0, x))

    def log_normaliser(self) -> Number:
        return integrate(self.log_kernel, POSITIVE).log_mass

    def expectation(self) -> Number:
        return integrate(self.log_kernel, POSITIVE, lambda x: [x]).means[0]
