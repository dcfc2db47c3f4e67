"""Normal observations, or their exponentials, with one of the two parameters unknown."""

from typing import Any, ClassVar

from conjref.arithmetic import Array, Number, fn
from conjref.families.normal import Normal
from conjref.families.student_t import StudentT
from conjref.model import REAL, Data, Family, Rows, parameter, vector
from conjref.model.canonical import CanonicalPair
from conjref.pairs._rate import RatePair


def moments(data: Data, of: str = "") -> dict[str, Any]:
    """The statistics that normal models are updated from, with `of` after their names."""
    named = {"sum": data.sum, "mean": data.mean, "scatter": data.scatter}
    return {"n": data.n} | {name + of: value for name, value in named.items()}


class MeanPair(CanonicalPair, abstract=True):
    """theta is the mean of `normal(data)`, whose variance is known."""

    prior = Normal
    estimate = ("sum", "observations")
    variance: Any

    def normal(self, data: Data) -> Data:
        return data

    def posterior(self, prior: Normal, data: Data) -> Normal:
        precision = prior.precision + data.n / self.variance
        weighted = prior.precision * prior.mean + self.normal(data).sum / self.variance
        return Normal(mean=weighted / precision, precision=precision)

    def log_base(self, data: Data) -> Number:
        return -data.n * (fn.log_2pi() + fn.log(self.variance)) / 2

    def log_evidence(self, prior: Normal, data: Data) -> Number:
        values, spread = self.normal(data), self.variance + data.n * prior.variance
        gap = values.mean - prior.mean
        squares = values.scatter / self.variance + data.n * gap * gap / spread
        return self.log_base(data) + (fn.log(self.variance) - fn.log(spread) - squares) / 2

    def expected_log_likelihood(self, belief: Normal, x: Number) -> Number:
        one = Data([x])
        squares = self.normal(one).squares_about(belief.mean) + belief.variance
        return self.log_base(one) - squares / (2 * self.variance)

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        return dict.fromkeys(("flat", "jeffreys", "haldane"), Normal(mean=fn.number(0), precision=fn.number(0)))

    def pseudo_data(self, belief: Normal, convention: str) -> dict[str, Any]:
        observations = belief.precision * self.variance
        return {"observations": observations, "sum": observations * belief.mean}

    def natural(self, theta: Number) -> Array:
        return vector(theta / self.variance)

    def totals(self, prior: Any, data: Data) -> Array:
        return vector(self.normal(data).sum)

    def log_partition(self, theta: Number) -> Number:
        return theta * theta / (2 * self.variance)

    def log_jacobian(self, theta: Number) -> Number:
        return -fn.log(self.variance)

    def to_canonical(self, belief: Normal) -> tuple[Array, Number]:
        nu = belief.precision * self.variance
        return vector(nu * belief.mean), nu

    def from_canonical(self, tau: Array, nu: Number) -> Normal:
        return Normal(mean=tau[0] / nu, precision=nu / self.variance)


class SpreadPair(RatePair, abstract=True):
    """The rate is a normal's precision, so `total` is half a sum of squares."""

    def power(self) -> Number:
        return fn.number(1) / 2

    def log_base(self, data: Data) -> Number:
        return -data.n * fn.log_2pi() / 2

    def t_about(self, centre: Number, belief: Any) -> dict[str, Number]:
        gamma = self.as_gamma(belief)
        return {"df": 2 * gamma.shape, "loc": centre, "scale": fn.sqrt(gamma.rate / gamma.shape)}


class KnownMean(SpreadPair, abstract=True):
    likelihood: ClassVar[type[Family]] = Normal
    predicts = StudentT

    mean = parameter(REAL)

    def observation(self, theta: Number) -> Normal:
        return Normal(mean=self.mean, precision=self.rate_at(theta))

    def total(self, data: Data) -> Number:
        return data.squares_about(self.mean) / 2

    def predictive(self, belief: Any) -> StudentT:
        return StudentT(**self.t_about(self.mean, belief))

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        return {"sum_squared_deviations": rows.total(lambda known, x: (x - known.mean) * (x - known.mean))}

    def statistics(self, data: Data) -> dict[str, Any]:
        return moments(data) | {"sum_squared_deviations": data.squares_about(self.mean)}
