"""What every conjugate pair declares, and what follows from it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, Self

import numpy as np

from conjref.arithmetic import NEG_INF, Number, fn, lift
from conjref.domains import Domain
from conjref.model.data import Data
from conjref.model.family import Family
from conjref.model.parameters import Record
from conjref.model.registry import PAIRS, register
from conjref.model.rows import Rows
from conjref.numerics.drawing import interior_point


class Pair(Record):
    """A likelihood with its conjugate prior. An instance holds what is known, declared with `parameter`.

    The prior's density and `observation` are the definition: `verify` confirms the rest from them alone. A subclass
    also writes `posterior`, and `log_base` or `log_evidence`, and may give the hooks below a method.

    Its id is `likelihood-prior` unless it sets one. `class Base(Pair, abstract=True)` stays out of the catalogue.
    """

    likelihood: ClassVar[type[Family]]
    prior: ClassVar[type[Family]]
    predicts: ClassVar[type[Family] | None] = None
    takes_weights: ClassVar[bool] = True
    sequential: ClassVar[bool] = False  # an observation depends on those before it, through `after`
    formulas: ClassVar[dict[str, str]] = {}  # plain text for the catalogue page: "model", "update", "predictive"
    source: ClassVar[str] = ""  # where the update is printed
    estimate: ClassVar[tuple[str, str] | None] = None  # the two entries of `pseudo_data` whose ratio estimates theta
    # The prior's precision matrix, by name, if libraries often update its inverse by a gain, as a Kalman filter does.
    gain_form: ClassVar[str] = ""
    uncounted: ClassVar[int] = 0  # classes of the prior that have no column in the data

    # Optional closed forms, each of a belief: a member of the prior's family.
    predictive: Callable[[Any], Any] | None = None  # the next observation's distribution, which is a `predicts`
    expected_log_likelihood: Callable[[Any, Any], Number] | None = None  # of x: the mean of log p(x | theta)
    # Of a convention: the statistics, by name, of the data that the belief is worth, with sample sizes ending in
    # "observations". Under "mean" their `estimate` is the belief's mean, and under "mode" its mode. Under "haldane"
    # they are counted from the prior whose parameters are all zero.
    pseudo_data: Callable[[Any, str], dict[str, Any]] | None = None

    def __init_subclass__(cls, abstract: bool = False) -> None:
        super().__init_subclass__()
        if not abstract:
            if "id" not in vars(cls):
                cls.id = f"{cls.likelihood.id}-{cls.prior.id}"
            register(PAIRS, cls)

    def observation(self, theta: Any) -> Family:
        """The distribution of the next observation, given a point of the prior's support."""
        raise self._missing("observation(theta)")

    def posterior(self, prior: Any, data: Data) -> Family:
        raise self._missing("posterior(prior, data)")

    def log_base(self, data: Data) -> Number:
        """The log of the likelihood's factor that is left over when the posterior's kernel is divided out."""
        raise self._missing("log_base(data), or log_evidence(prior, data)")

    def log_evidence(self, prior: Any, data: Data) -> Number:
        return self.log_base(data) + self.posterior(prior, data).log_normaliser() - prior.log_normaliser()

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        """The priors called flat, jeffreys, independence_jeffreys and haldane, where they exist.

        Improper ones have parameters outside their domains, for which only `log_kernel` and `posterior` need work.
        """
        return {}

    def statistics(self, data: Data) -> dict[str, Any]:
        """Sufficient statistics by name, for libraries that take them in place of data. Squares are centred."""
        return {"n": data.n, "sum": data.sum}

    def statistics_under(self, prior: Any, data: Data) -> dict[str, Any]:
        """What callers use. Override it where the statistics need a dimension that only the prior has."""
        return self.statistics(data)

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        """What `verify` confirms the statistics by: those whose names are not standard, worked out row by row."""
        return {}

    def outcomes(self, prior: Any) -> Domain:
        """What the next observation can be. Override it where the support depends on theta."""
        return self.observation(lift(interior_point(prior.support()))).support()

    def after(self, data: Data) -> Self:
        """What is known once `data` has been seen, such as a chain's current state."""
        return self

    def remaining(self, theta: Any, data: Data) -> Any:
        """The point of the posterior's support that the prior's point `theta` has become, once `data` is seen."""
        return theta

    def with_room(self, prior: Any, n: int) -> tuple[Any, Self]:
        """A prior and known quantities that were drawn at random, enlarged if `n` observations would exhaust them."""
        return prior, self

    def describing(self, x: Any) -> Self:
        """What is known of one observation from its own value, such as the trials in a vector of counts."""
        return self

    @classmethod
    def covariates(cls) -> dict[str, str]:
        """The inputs that vary by observation, each with the known quantity that it sets."""
        return {p.varies: name for name, p in cls.parameters.items() if p.varies}

    def as_data(self, x: Any) -> Data:
        """One further observation, described by what is known, as a predicted one is."""
        design = {
            p.varies: [getattr(self, name)] for name, p in self.parameters.items() if p.varies and p.predictive_only
        }
        return Data([x], np.shape(x), covariates=design)

    def total_of(self, name: str, data: Data) -> Number:
        """The weighted sum over observations of a known number that may vary."""
        varies = self.parameters[name].varies
        return data.covariate(varies).sum if varies and varies in data.covariates else getattr(self, name) * data.n

    def rows(self, data: Data) -> Iterator[tuple[Self, Any, Number]]:
        """Each observation with what is known when it is made, and its weight."""
        if self.sequential:
            known = self
            for x in data:
                yield known, x, fn.number(1)
                known = known.after(Data([x], data.shape))
            return
        names = self.covariates() if data.covariates else {}
        for part in map(Data.distinct, data.parts()):
            for i, (x, weight) in enumerate(zip(part.block, part.weighted(), strict=True)):
                known = self
                if part.covariates:
                    known = self.replace(**{names[name]: values[i] for name, values in part.covariates.items()})
                yield known.describing(x), x, weight

    def log_likelihood(self, theta: Any, data: Data) -> Number:
        """From the observations' own densities, one at a time: no sufficient statistic is trusted."""
        return self.log_likelihood_by_rows(theta, self.rows(data), data.shape)

    def log_likelihood_by_rows(
        self, theta: Any, rows: Iterable[tuple[Self, Any, Number]], shape: tuple[int, ...]
    ) -> Number:
        """For a caller that asks at many thetas, and so keeps the `rows`. `shape` is that of one observation."""
        total = fn.number(0)
        before: Pair | None = None
        for known, x, weight in rows:
            if weight != 0:
                if known is not before or self.sequential:  # otherwise the rows share a member, and its normaliser
                    before, member = known, known.observation(theta)
                total += member.logpdf(x) * weight
            if self.sequential:
                if total is NEG_INF:
                    break
                theta = known.remaining(theta, Data([x], shape))
        return total
