from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import filled
from conjref.families.categorical import Categorical
from conjref.families.dirichlet_rows import DirichletTable
from conjref.model import Data, Domain, Family, Integers, Pair, Rows, parameter
from conjref.pairs._classes import labels_of, table_pseudo_data


class ConditionalTableDirichletRows(Pair):
    """A node of a Bayesian network: classes whose probabilities depend on the configuration of the node's parents."""

    id = "conditional_table-dirichlet_rows"
    likelihood, prior, predicts = Categorical, DirichletTable, Categorical
    estimate = ("counts", "visits")
    source = "Heckerman, Geiger and Chickering, Learning Bayesian networks, Machine Learning 20 (1995)"
    formulas = {
        "model": "x[t] ~ Categorical(p = theta[rows[t]])",
        "update": "alpha[i, j] + the number of x equal to j whose row is i",
        "predictive": "p = alpha[row] / sum alpha[row]",
    }

    row = parameter(labels_of("r"), varies="rows", predictive_only=True)

    def observation(self, theta: Array) -> Categorical:
        return Categorical(p=theta[fn.floor(self.row)])

    def outcomes(self, prior: DirichletTable) -> Domain:
        return Integers(0, prior.alpha.shape[1] - 1, labels=True)

    def posterior(self, prior: DirichletTable, data: Data) -> DirichletTable:
        return DirichletTable(alpha=prior.alpha + _counts(prior, data))

    def predictive(self, belief: DirichletTable) -> Categorical:
        return Categorical(p=belief.rows[fn.floor(self.row)].expectation())

    def log_base(self, data: Data) -> Number:
        return fn.number(0)

    def expected_log_likelihood(self, belief: DirichletTable, x: Number) -> Number:
        return belief.rows[fn.floor(self.row)].cumulant(fn.floor(x))

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        """The flat prior gives the K2 score."""
        shape = dims["r"], dims["k"]
        return {"flat": DirichletTable(alpha=filled(1, *shape)), "haldane": DirichletTable(alpha=filled(0, *shape))}

    def statistics_under(self, prior: DirichletTable, data: Data) -> dict[str, Any]:
        return {"n": data.n, "counts": _counts(prior, data)}

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        parents, classes = (np.eye(rows.dims[size], dtype=object) for size in ("r", "k"))
        return {"counts": rows.total(lambda known, x: np.outer(parents[fn.floor(known.row)], classes[fn.floor(x)]))}

    def pseudo_data(self, belief: DirichletTable, convention: str) -> dict[str, Any]:
        return table_pseudo_data(belief, convention, "visits")


def _counts(prior: DirichletTable, data: Data) -> Array:
    """Each cell of the table is one label of a longer list."""
    classes, counts = prior.alpha.shape[1], filled(0, prior.alpha.size)
    for part in map(Data.distinct, data.parts()):
        cells = [row * classes + x for row, x in zip(part.covariates.get("rows", ()), part.block, strict=True)]
        counts = counts + Data(cells, weights=part.weights, repeat=part.repeat).counts(len(counts))
    return counts.reshape(prior.alpha.shape)
