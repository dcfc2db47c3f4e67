"""pykalman's standard `KalmanFilter`. Its covariances are documented as constant in time, so none varies here."""

from importlib.metadata import version

import numpy as np
from pykalman import KalmanFilter

from conjcheck import Adapter

adapter = Adapter("pykalman", version=version("pykalman"))

SERIES = {"n": {"min": 2}}  # it reads a single row of data as a series of scalars


def model(prior, known, transitions, emissions):
    return KalmanFilter(
        transition_matrices=known.transition if transitions is None else transitions,
        observation_matrices=known.emission if emissions is None else emissions,
        transition_covariance=known.process_covariance,
        observation_covariance=known.noise_covariance,
        initial_state_mean=prior.mean,
        initial_state_covariance=prior.covariance,
    )


def masked(data, observed):
    series = np.ma.array(data)
    if observed is not None:
        series[~observed] = np.ma.masked
    return series


@adapter.implements("linear_gaussian.filter", accepts=SERIES)
def kalman_filter(prior, known, data, observed=None, transitions=None, emissions=None):
    means, covariances = model(prior, known, transitions, emissions).filter(masked(data, observed))
    return {"mean": means, "covariance": covariances}


@adapter.implements("linear_gaussian.smoother", accepts=SERIES)
def smoother(prior, known, data, observed=None, transitions=None, emissions=None):
    means, covariances = model(prior, known, transitions, emissions).smooth(masked(data, observed))
    return {"mean": means, "covariance": covariances}


@adapter.implements("linear_gaussian.log_evidence", accepts=SERIES)
def log_evidence(prior, known, data, observed=None, transitions=None, emissions=None):
    return model(prior, known, transitions, emissions).loglikelihood(masked(data, observed))
