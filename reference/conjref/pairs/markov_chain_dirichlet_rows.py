from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import filled
from conjref.arithmetic.tables.table import spans
from conjref.errors import InputError
from conjref.families.categorical import Categorical
from conjref.families.dirichlet_rows import DirichletRows
from conjref.model import Data, Domain, Family, Integers, Pair, Rows, parameter
from conjref.pairs._classes import labels_of, table_pseudo_data


class MarkovChainDirichletRows(Pair):
    """The states that a chain visits after a known `state`, with an unknown transition matrix."""

    id = "markov_chain-dirichlet_rows"
    likelihood, prior, predicts = Categorical, DirichletRows, Categorical
    estimate = ("counts", "departures")
    sequential, takes_weights = True, False
    formulas = {
        "model": "x[t] ~ Categorical(p = theta[x[t - 1]]), starting from state",
        "update": "alpha[i, j] + the number of steps from i to j",
        "predictive": "p = alpha[i] / sum alpha[i], where i is the last state",
    }

    state = parameter(labels_of("k"))

    def observation(self, theta: Array) -> Categorical:
        return Categorical(p=theta[fn.floor(self.state)])

    def outcomes(self, prior: DirichletRows) -> Domain:
        if len(set(prior.alpha.shape)) > 1:
            raise InputError(f"prior: alpha has shape {prior.alpha.shape}, but a chain needs one row for each state")
        return Integers(0, len(prior.alpha) - 1, labels=True)

    def after(self, data: Data) -> Self:
        return self.replace(state=data.block[-1]) if len(data) else self

    def posterior(self, prior: DirichletRows, data: Data) -> DirichletRows:
        return DirichletRows(alpha=prior.alpha + self._transitions(len(prior.alpha), data))

    def predictive(self, belief: DirichletRows) -> Categorical:
        return Categorical(p=belief.rows[fn.floor(self.state)].expectation())

    def log_base(self, data: Data) -> Number:
        return fn.number(0)

    def expected_log_likelihood(self, belief: DirichletRows, x: Number) -> Number:
        return belief.rows[fn.floor(self.state)].cumulant(fn.floor(x))

    def named_priors(self, dims: dict[str, int]) -> dict[str, Family]:
        # Jeffreys' prior depends on how often the chain visits each row, and is not conjugate.
        k = dims["k"]
        return {"flat": DirichletRows(alpha=filled(1, k, k)), "haldane": DirichletRows(alpha=filled(0, k, k))}

    def statistic_definitions(self, rows: Rows) -> dict[str, Any]:
        assert isinstance(rows.outcomes, Integers)
        states = np.eye(rows.outcomes.high + 1, dtype=object)
        counts = rows.total(lambda known, x: np.outer(states[fn.floor(known.state)], states[fn.floor(x)]))
        return {"counts": counts, "last": rows.observations[-1]}

    def statistics_under(self, prior: DirichletRows, data: Data) -> dict[str, Any]:
        return {"n": data.n, "counts": self._transitions(len(prior.alpha), data), "last": self.after(data).state}

    def pseudo_data(self, belief: DirichletRows, convention: str) -> dict[str, Any]:
        return table_pseudo_data(belief, convention, "departures")

    def _transitions(self, k: int, data: Data) -> Array:
        counts, states = filled(0, k, k), data.block
        for part in spans(len(states) - 1):
            for step, count in _steps(states, part).items():
                counts[step] += count * data.repeat
        if states:
            first, last = fn.floor(states[0]), fn.floor(states[-1])
            counts[fn.floor(self.state), first] += 1
            counts[last, first] += data.repeat - 1
        return counts


def _steps(states: Sequence[Number], starts: slice) -> Counter[tuple[int, int]]:
    """How often each transition occurs, among those that start at these places."""
    return Counter(pairwise(map(fn.floor, states[starts.start : starts.stop + 1])))
