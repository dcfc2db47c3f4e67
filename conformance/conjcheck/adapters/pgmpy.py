"""pgmpy's structure scores and Bayesian estimates, for a node with one parent or with none."""

from importlib.metadata import version

import numpy as np
import pandas as pd
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.parameter_estimator import DiscreteBayesianEstimator
from pgmpy.structure_score import K2, BDeu

from conjcheck import Adapter

adapter = Adapter("pgmpy", version=version("pgmpy"))

TABLE, ROOT = "conditional_table-dirichlet_rows", "categorical-dirichlet"
ROWS = {"n": {"min": 1, "max": 10**6}}  # of a data frame
SYMMETRIC = ROWS | {"prior.alpha": "equal"}


def network(alpha, data, rows):
    """The data frame, every state whether or not it was seen, and the node's parents."""
    frame = pd.DataFrame({"node": data} if rows is None else {"parent": rows, "node": data})
    states = {name: list(range(size)) for name, size in zip(frame, alpha.shape, strict=True)}
    return frame.astype("category"), states, tuple(frame)[:-1]


def score(alpha, data, rows=None):
    """K2 is the score for a flat prior, and BDeu for any other symmetric one."""
    frame, states, parents = network(alpha, data, rows)
    scorer = K2(frame, states) if (alpha == 1).all() else BDeu(frame, alpha.sum(), states)
    return scorer.local_score("node", parents)


def estimate(alpha, data, weights, rows=None):
    """Its tables have a column for each configuration of the parents."""
    frame, states, parents = network(alpha, data, rows)
    model = DiscreteBayesianNetwork([(parent, "node") for parent in parents])
    model.add_node("node")
    counts = {"node": np.atleast_2d(alpha).T, "parent": 1}
    estimator = DiscreteBayesianEstimator(states, prior_type="dirichlet", pseudo_counts=counts)
    tables = estimator.fit(model, frame, sample_weight=weights).parameters_
    return next(table for table in tables if table.variable == "node").get_values().T


adapter.implements(f"{ROOT}.log_evidence", accepts=SYMMETRIC)(lambda prior, data: score(prior.alpha, data))
adapter.implements(f"{TABLE}.log_evidence", accepts=SYMMETRIC)(lambda prior, data, rows: score(prior.alpha, data, rows))


@adapter.implements(f"{ROOT}.posterior.mean", accepts=ROWS)
def root_mean(prior, data, weights=None):
    return estimate(prior.alpha, data, weights)


@adapter.implements(f"{TABLE}.posterior.mean", accepts=ROWS)
def table_mean(prior, data, rows, weights=None):
    return estimate(prior.alpha, data, weights, rows)
