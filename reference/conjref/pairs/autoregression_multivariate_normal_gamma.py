from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from conjref.arithmetic import Array, Number, exact_array, fn
from conjref.arithmetic.tables.columns import Binary
from conjref.arithmetic.tables.table import Table
from conjref.caching import cached_property
from conjref.errors import InputError
from conjref.families.multivariate_normal_gamma import MultivariateNormalGamma
from conjref.families.normal import Normal
from conjref.families.student_t import StudentT
from conjref.limits import MAX_MATRIX
from conjref.model import REAL, Data, Domain, Family, Rows, Vector, parameter, vector
from conjref.pairs._compound_theory import CompoundPair
from conjref.pairs._regression import statistic_definitions
from conjref.pairs.linear_regression_multivariate_normal_gamma import LinearRegressionMultivariateNormalGamma


@dataclass(frozen=True)
class Lags(Vector):
    """A vector one shorter than its named dimension, which also counts the intercept. It may be empty."""

    def read(self, value: Any, dims: dict[str, int]) -> Array:
        lags = exact_array(value, 1)
        if len(lags) >= MAX_MATRIX:
            raise InputError(f"has {len(lags):,} values; the limit is {MAX_MATRIX - 1}")
        if (p := dims.setdefault(str(self.size), len(lags) + 1)) != len(lags) + 1:
            raise InputError(f"has {len(lags)} values, but {p} coefficients are an intercept and {p - 1} lags")
        return lags

    def sized(self, dims: Mapping[str, int]) -> tuple[int, ...]:
        return (super().sized(dims)[0] - 1,)


class AutoregressionMultivariateNormalGamma(CompoundPair):
    """A series that follows a known `history`. That and the coefficients, after the intercept, go from old to new."""

    id = "autoregression-multivariate_normal_gamma"
    likelihood, prior, predicts = Normal, MultivariateNormalGamma, StudentT
    sequential, takes_weights = True, False
    gain_form = "kappa"
    source = "bayesml 0.5.1, documentation of bayesml.autoregressive"
    formulas = LinearRegressionMultivariateNormalGamma.formulas | {
        "model": "y[t] ~ Normal(mean = regressors . theta[0], precision = theta[1]), "
        "with regressors = (1, y[t - p + 1], ..., y[t - 1])"
    }

    history = parameter(Lags("p"))

    @cached_property
    def regression(self) -> LinearRegressionMultivariateNormalGamma:
        return LinearRegressionMultivariateNormalGamma(regressors=vector(fn.number(1), self.history))

    def dims(self) -> dict[str, int]:
        return {"p": len(self.history) + 1}

    def observation(self, theta: tuple[Array, Number]) -> Normal:
        return self.regression.observation(theta)

    def outcomes(self, prior: Family) -> Domain:
        return REAL

    def after(self, data: Data) -> Self:
        lags = len(self.history)
        recent = [data.block[-back % len(data.block)] for back in range(min(lags, len(data)), 0, -1)]
        return self.replace(history=vector(self.history[len(recent) :], *recent))

    def posterior(self, prior: MultivariateNormalGamma, data: Data) -> MultivariateNormalGamma:
        # Once the history has passed out of the lags, every further repeat of the block has the same design.
        passes = 1 if len(data.block) >= len(self.history) else min(data.repeat, len(self.history))
        parts = self._regressions(data.block if passes == 1 else list(data.block) * passes)
        if data.repeat > passes:
            parts += self.after(data)._regressions(data.block, data.repeat - passes)
        return self.regression.posterior(prior, *parts)

    def predictive(self, belief: MultivariateNormalGamma) -> StudentT:
        return self.regression.predictive(belief)

    def log_base(self, data: Data) -> Number:
        return self.regression.log_base(data)

    def expected_log_likelihood(self, belief: MultivariateNormalGamma, x: Number) -> Number:
        return self.regression.expected_log_likelihood(belief, x)

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        # The Fisher information depends on the coefficients here, so Jeffreys' priors are not the regression's.
        return {"flat": self.regression.named_priors(dims)["flat"]}

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        series = [*self.history, *rows.observations]
        lagged = statistic_definitions(rows, lambda known, x: vector(1, known.history))
        return lagged | {"history": series[len(series) - len(self.history) :]}

    def statistics_under(self, prior: MultivariateNormalGamma, data: Data) -> dict[str, Any]:
        lagged = self.regression.statistics_under(prior, self._with_design(list(data)))
        return lagged | {"history": self.after(data).history}

    def _regressions(self, series: Sequence[Number], repeat: int = 1) -> list[Data]:
        """The series with its design. A table's later rows stay a table, whose columns are itself shifted."""
        lags, n = len(self.history), len(series)
        if not isinstance(series, Table) or n <= lags:
            return [self._with_design(series, repeat)]
        shifted = (series.columns[0].take(slice(i, n - lags + i)) for i in range(lags))
        design = Table((Binary(np.broadcast_to(1.0, n - lags)), *shifted), (lags + 1,), series.number)
        later = Data(series.take(slice(lags, n)), covariates={"design": design}, repeat=repeat)
        return [self._with_design(series[:lags], repeat), later]

    def _with_design(self, series: Sequence[Number], repeat: int = 1) -> Data:
        lagged = sliding_window_view(vector(self.history, *series), len(self.history))[:-1]
        return Data(series, covariates={"design": [vector(fn.number(1), row) for row in lagged]}, repeat=repeat)
