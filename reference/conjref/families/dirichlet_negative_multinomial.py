import numpy as np
from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float
from conjref.arithmetic.matrices import check_covariance_size, filled
from conjref.families._apportionment import above_one, most_likely_failures
from conjref.families.beta_negative_binomial import BetaNegativeBinomial
from conjref.families.dirichlet import Dirichlet, log_multi_beta
from conjref.families.dirichlet_multinomial import mean_log_gain
from conjref.families.negative_multinomial import log_sequences, require_failures
from conjref.model import POSITIVE, Counts, Domain, Family, Vector, parameter, vector
from conjref.model.formula_helpers import heavy_variance


class DirichletNegativeMultinomial(Family):
    """Negative multinomial counts whose probabilities are Dirichlet. alpha[0] belongs to success."""

    formulas = {
        "density": "Gamma(successes + sum x) / (Gamma(successes) prod x[k]!) B(alpha + (successes, x)) / B(alpha)"
    }

    successes = parameter(POSITIVE, fixed=True, usually_whole=True)
    alpha = parameter(Vector("k", POSITIVE))

    def check(self) -> None:
        require_failures("alpha", self.alpha)

    def support(self) -> Domain:
        return Counts(len(self.alpha) - 1)

    def log_kernel(self, x: Array) -> Number:
        return log_sequences(self.successes, x) + log_multi_beta(self.alpha + vector(self.successes, x))

    def log_normaliser(self) -> Number:
        return log_multi_beta(self.alpha)

    def expectation(self) -> Array:
        excess, failures = self.alpha[0] - 1, self.alpha[1:]
        return failures * (self.successes / excess) if fn.sign(excess) > 0 else filled(INF, len(failures))

    def var(self) -> Array:
        return self._second_moments(self.alpha[1:] * self.alpha[1:], self.alpha[1:])

    def cov(self) -> Array:
        failures = self.alpha[1:]
        check_covariance_size(len(failures))
        return self._second_moments(np.outer(failures, failures), np.diag(failures))

    def _second_moments(self, products: Array, own: Array) -> Array:
        excess = self.alpha[0] - 1
        if fn.sign(excess - 1) <= 0:
            return filled(heavy_variance(self.alpha[0]), *own.shape)
        factor = self.successes * (self.successes + excess) / (excess * excess * (excess - 1))
        return (products + own * excess) * factor

    def mode(self) -> Array:
        r, total = self.successes, self.alpha.sum()
        return most_likely_failures(
            r, above_one(self.alpha[1:]), total, lambda n, claim: (r + n) * (1 + claim) / (total + r + n)
        )

    def entropy(self) -> Number:
        r, success, total = self.successes, self.alpha[0], self.alpha.sum()
        classes = sum(
            mean_log_gain(BetaNegativeBinomial(successes=r, alpha=success, beta=a), a) for a in self.alpha[1:]
        )
        failures = BetaNegativeBinomial(successes=r, alpha=success, beta=self.alpha[1:].sum())
        overall = failures.mean_of(lambda n: fn.loggamma(r + n) - fn.loggamma(total + r + n))
        return self.log_normaliser() + fn.loggamma(r) - fn.loggamma(success + r) - overall - classes

    def sample(self, rng: Generator, size: int) -> Array:
        p = Dirichlet(alpha=self.alpha).sample(rng, size)
        return rng.poisson(rng.standard_gamma(to_float(self.successes), (size, 1)) * p[:, 1:] / p[:, :1])
