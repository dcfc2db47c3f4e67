"""Likelihoods of the form h(x) p^successes (1 - p)^failures, under a Beta prior."""

from typing import Any

from conjref.arithmetic import Array, Number, fn
from conjref.families.beta import Beta
from conjref.model import Data, Family, Rows, vector
from conjref.model.canonical import CanonicalPair


class ProportionPair(CanonicalPair, abstract=True):
    prior = Beta
    estimate = ("successes", "trials")

    def tally(self, data: Data) -> tuple[Number, Number]:
        """The successes and the failures."""
        raise NotImplementedError

    def worth(self, successes: Number, failures: Number) -> Number:
        """How many observations hold so many successes and failures."""
        raise NotImplementedError

    def log_base(self, data: Data) -> Number:
        return fn.number(0)

    def expected_log_likelihood(self, belief: Beta, x: Number) -> Number:
        one = Data([x])
        return self.log_base(one) + vector(*self.tally(one)) @ belief.mean_stats()

    def statistics(self, data: Data) -> dict[str, Any]:
        successes, failures = self.tally(data)
        return super().statistics(data) | _by_name(successes, failures)

    def pseudo_data(self, belief: Beta, convention: str) -> dict[str, Any]:
        baseline = int(convention == "mode")
        successes, failures = belief.alpha - baseline, belief.beta - baseline
        return {"observations": self.worth(successes, failures)} | _by_name(successes, failures)

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        zero, one = fn.number(0), fn.number(1)
        return {"flat": Beta(alpha=one, beta=one), "haldane": Beta(alpha=zero, beta=zero)}


def _by_name(successes: Number, failures: Number) -> dict[str, Number]:
    return {"successes": successes, "failures": failures, "trials": successes + failures}


class FixedTrials(ProportionPair, abstract=True):
    """An observation is the successes in a known number of trials."""

    trials: Any

    def trials_in(self, data: Data) -> Number:
        return data.n * self.trials

    def tally(self, data: Data) -> tuple[Number, Number]:
        return data.sum, self.trials_in(data) - data.sum

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {
            "successes": rows.total(lambda known, x: x),
            "failures": rows.total(lambda known, x: known.trials - x),
            "trials": rows.total(lambda known, x: known.trials),
        }

    def worth(self, successes: Number, failures: Number) -> Number:
        return (successes + failures) / self.trials

    def posterior(self, prior: Beta, data: Data) -> Beta:
        return Beta(alpha=prior.alpha + data.sum, beta=prior.beta + self.trials_in(data) - data.sum)

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        half = fn.number(1) / 2
        return super().named_priors(dims) | {"jeffreys": Beta(alpha=half, beta=half)}

    def log_jacobian(self, theta: Number) -> Number:
        return -fn.log(theta) - fn.log(1 - theta)

    def to_canonical(self, belief: Beta) -> tuple[Array, Number]:
        return vector(belief.alpha), (belief.alpha + belief.beta) / self.trials

    def from_canonical(self, tau: Array, nu: Number) -> Beta:
        return Beta(alpha=tau[0], beta=nu * self.trials - tau[0])


class FixedSuccesses(ProportionPair, abstract=True):
    """An observation is the failures before a known number of successes, plus `first`."""

    successes: Any
    first = 0

    def tally(self, data: Data) -> tuple[Number, Number]:
        return data.n * self.successes, data.sum - data.n * self.first

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {
            "successes": rows.total(lambda known, x: known.successes),
            "failures": rows.total(lambda known, x: x - known.first),
            "trials": rows.total(lambda known, x: known.successes + x - known.first),
        }

    def worth(self, successes: Number, failures: Number) -> Number:
        return successes / self.successes

    def posterior(self, prior: Beta, data: Data) -> Beta:
        return Beta(alpha=prior.alpha + data.n * self.successes, beta=prior.beta + data.sum - data.n * self.first)

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        return super().named_priors(dims) | {"jeffreys": Beta(alpha=fn.number(0), beta=fn.number(1) / 2)}

    def natural(self, theta: Number) -> Array:
        return vector(fn.log(1 - theta))  # not log1p, which cannot see how near to 1 a node of quadrature is

    def log_partition(self, theta: Number) -> Number:
        return self.first * fn.log(1 - theta) - self.successes * fn.log(theta)

    def log_jacobian(self, theta: Number) -> Number:
        return -fn.log(1 - theta)

    def to_canonical(self, belief: Beta) -> tuple[Array, Number]:
        nu = (belief.alpha - 1) / self.successes
        return vector(belief.beta + nu * self.first), nu

    def from_canonical(self, tau: Array, nu: Number) -> Beta:
        return Beta(alpha=nu * self.successes + 1, beta=tau[0] - nu * self.first)
