from typing import Any, Self

from conjref.arithmetic import Number, fn, show
from conjref.errors import InputError
from conjref.families.beta_binomial import BetaBinomial
from conjref.families.hypergeometric import Hypergeometric
from conjref.model import COUNT, Data, Domain, Family, Integers, Pair, Rows, parameter

_FURTHER_SAMPLES = 6  # that a drawn population leaves room for, to be predicted


def _populations(scope: Any) -> Domain:
    """Only the prior's, unless the prior is given by name and so is not in the scope."""
    prior = vars(scope).get("prior")
    return COUNT if prior is None else Integers(prior.trials, prior.trials)


class HypergeometricBetaBinomial(Pair):
    """Samples taken one after another, without replacement, from a population with an unknown number of successes.

    The posterior is over the successes that remain. `population` is the prior's `trials`, and may be left out.
    """

    likelihood, prior, predicts = Hypergeometric, BetaBinomial, BetaBinomial
    takes_weights, sequential = False, True
    formulas = {
        "model": "x ~ Hypergeometric(population, successes = theta, draws), and the draws are not put back",
        "update": "trials - n draws; alpha + sum x; beta + n draws - sum x",
        "predictive": "trials = draws; alpha; beta",
    }

    population = parameter(_populations)
    draws = parameter(Integers(1))

    @classmethod
    def read(cls, given: Any, dims: dict[str, int] | None = None, **scope: Any) -> Self:
        if "prior" in scope and isinstance(given, dict):
            given = {"population": scope["prior"].trials} | given
        return super().read(given, dims, **scope)

    def observation(self, theta: Number) -> Hypergeometric:
        return Hypergeometric(population=self.population, successes=theta, draws=self.draws)

    def outcomes(self, prior: BetaBinomial) -> Domain:
        self._require_enough()
        return Integers(0, self.draws)

    def after(self, data: Data) -> Self:
        return self.replace(population=self.population - data.n * self.draws)

    def remaining(self, theta: Number, data: Data) -> Number:
        return theta - data.sum

    def with_room(self, prior: BetaBinomial, n: int) -> tuple[BetaBinomial, Self]:
        population = prior.trials + (n + _FURTHER_SAMPLES) * self.draws
        return prior.replace(trials=population), self.replace(population=population)

    def posterior(self, prior: BetaBinomial, data: Data) -> BetaBinomial:
        drawn = data.n * self.draws
        return BetaBinomial(
            trials=prior.trials - drawn, alpha=prior.alpha + data.sum, beta=prior.beta + drawn - data.sum
        )

    def predictive(self, belief: BetaBinomial) -> BetaBinomial:
        self._require_enough()
        return belief.replace(trials=self.draws)

    def log_evidence(self, prior: BetaBinomial, data: Data) -> Number:
        after = self.posterior(prior, data)
        orders = data.total(lambda x: fn.log_choose(self.draws, x))
        return orders + fn.logbeta(after.alpha, after.beta) - fn.logbeta(prior.alpha, prior.beta)

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {"trials": rows.total(lambda known, x: known.draws)}

    def statistics(self, data: Data) -> dict[str, Any]:
        return super().statistics(data) | {"trials": data.n * self.draws}

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        return {"flat": BetaBinomial(trials=self.population, alpha=fn.number(1), beta=fn.number(1))}

    def pseudo_data(self, belief: BetaBinomial, convention: str) -> dict[str, Any]:
        """As for the Beta distribution of the process that filled the population."""
        successes, failures = (count - int(convention == "mode") for count in (belief.alpha, belief.beta))
        return {"observations": (successes + failures) / self.draws, "successes": successes, "failures": failures}

    def _require_enough(self) -> None:
        if self.draws > self.population:
            raise InputError(f"the draws would exceed the population by {show(self.draws - self.population)}")
