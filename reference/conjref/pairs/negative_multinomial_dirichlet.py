from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import filled
from conjref.families.dirichlet import Dirichlet, named_dirichlets
from conjref.families.dirichlet_negative_multinomial import DirichletNegativeMultinomial
from conjref.families.negative_multinomial import NegativeMultinomial, log_sequences, require_failures
from conjref.model import POSITIVE, Counts, Data, Domain, Family, parameter, vector
from conjref.pairs._classes import ClassesPair


class NegativeMultinomialDirichlet(ClassesPair):
    """The failures of each kind before so many successes, with unknown probabilities. Success is the first class."""

    likelihood, prior, predicts = NegativeMultinomial, Dirichlet, DirichletNegativeMultinomial
    formulas = {
        "model": "x ~ NegativeMultinomial(successes, p = theta)",
        "update": "alpha + (n successes, sum x)",
        "predictive": "successes; alpha",
    }
    uncounted = 1

    successes = parameter(POSITIVE, usually_whole=True)

    def observation(self, theta: Array) -> NegativeMultinomial:
        return NegativeMultinomial(successes=self.successes, p=theta)

    def outcomes(self, prior: Dirichlet) -> Domain:
        require_failures("alpha", prior.alpha)
        return Counts(len(prior.alpha) - 1)

    def posterior(self, prior: Dirichlet, data: Data) -> Dirichlet:
        return Dirichlet(alpha=prior.alpha + vector(self.successes * data.n, data.sum))

    def predictive(self, belief: Dirichlet) -> DirichletNegativeMultinomial:
        return DirichletNegativeMultinomial(successes=self.successes, alpha=belief.alpha)

    def log_base(self, data: Data) -> Number:
        return data.total(lambda x: log_sequences(self.successes, x))

    def expected_log_likelihood(self, belief: Dirichlet, x: Array) -> Number:
        return log_sequences(self.successes, x) + vector(self.successes, x) @ belief.mean_stats()

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        k = dims["k"]
        return named_dirichlets(k) | {"jeffreys": Dirichlet(alpha=vector(fn.number(2 - k), filled(1, k - 1)) / 2)}

    def worth(self, counts: Array) -> Number:
        return counts[0] / self.successes

    def log_jacobian(self, theta: Array) -> Number:
        return super().log_jacobian(theta[1:])

    def to_canonical(self, belief: Dirichlet) -> tuple[Array, Number]:
        return belief.alpha[1:], (belief.alpha[0] - 1) / self.successes

    def from_canonical(self, tau: Array, nu: Number) -> Dirichlet:
        return Dirichlet(alpha=vector(nu * self.successes + 1, tau))
