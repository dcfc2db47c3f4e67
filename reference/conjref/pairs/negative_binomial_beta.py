from conjref.arithmetic import Number, fn
from conjref.families.beta import Beta
from conjref.families.beta_negative_binomial import BetaNegativeBinomial
from conjref.families.negative_binomial import NegativeBinomial
from conjref.model import POSITIVE, Data, parameter
from conjref.pairs._proportion import FixedSuccesses


class NegativeBinomialBeta(FixedSuccesses):
    """Failures before a known number of successes."""

    likelihood, predicts = NegativeBinomial, BetaNegativeBinomial
    formulas = {
        "model": "x ~ NegativeBinomial(successes, p = theta)",
        "update": "alpha + n successes; beta + sum x",
        "predictive": "successes; alpha; beta",
    }
    source = "conjugate-models 0.14.0, negative_binomial_beta"

    successes = parameter(POSITIVE, usually_whole=True)

    def observation(self, theta: Number) -> NegativeBinomial:
        return NegativeBinomial(successes=self.successes, p=theta)

    def predictive(self, belief: Beta) -> BetaNegativeBinomial:
        return BetaNegativeBinomial(successes=self.successes, alpha=belief.alpha, beta=belief.beta)

    def log_base(self, data: Data) -> Number:
        return data.total(lambda x: fn.loggamma(x + self.successes) - fn.loggamma(self.successes) - fn.log_factorial(x))
