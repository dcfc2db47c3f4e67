"""The Kalman filter and smoother of statsmodels' state-space package, from a known state, with default options."""

import numpy as np
import statsmodels
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from conjcheck import Adapter

adapter = Adapter("statsmodels", version=statsmodels.__version__)

MODEL = "linear_gaussian"
# Its names for the model's matrices. Time is their last axis, and the last transition leads past the data.
MATRICES = {
    "transition": "transition",
    "state_cov": "process_covariance",
    "design": "emission",
    "obs_cov": "noise_covariance",
}


def smooth(prior, known, data, observed, varying, ahead=0):
    """Missing observations are NaN, and so are those that are to be forecast."""
    series = np.vstack([data, np.full((ahead, data.shape[1]), np.nan)])
    if observed is not None:
        series[np.flatnonzero(~observed)] = np.nan
    model = KalmanSmoother(k_endog=series.shape[1], k_states=len(prior.mean))
    model.bind(series)
    model["selection"] = np.eye(len(prior.mean))
    for (theirs, ours), matrices in zip(MATRICES.items(), varying, strict=True):
        if matrices is None:
            model[theirs] = known[ours]
        else:
            model[theirs] = np.stack([*matrices, *[known[ours]] * (len(series) - len(matrices))], axis=-1)
    model.initialize_known(prior.mean, prior.covariance)
    return model.smooth()


def by_time(array):
    return np.moveaxis(array, -1, 0)


@adapter.implements(f"{MODEL}.filter")
def kalman_filter(
    prior,
    known,
    data,
    observed=None,
    transitions=None,
    process_covariances=None,
    emissions=None,
    noise_covariances=None,
):
    result = smooth(prior, known, data, observed, (transitions, process_covariances, emissions, noise_covariances))
    return {"mean": by_time(result.filtered_state), "covariance": by_time(result.filtered_state_cov)}


@adapter.implements(f"{MODEL}.smoother")
def smoother(
    prior,
    known,
    data,
    observed=None,
    transitions=None,
    process_covariances=None,
    emissions=None,
    noise_covariances=None,
):
    result = smooth(prior, known, data, observed, (transitions, process_covariances, emissions, noise_covariances))
    return {
        "mean": by_time(result.smoothed_state),
        "covariance": by_time(result.smoothed_state_cov),
        "cross_covariance": by_time(result.smoothed_state_autocov)[:-1],
    }


@adapter.implements(f"{MODEL}.log_evidence")
def log_evidence(
    prior,
    known,
    data,
    observed=None,
    transitions=None,
    process_covariances=None,
    emissions=None,
    noise_covariances=None,
):
    return smooth(prior, known, data, observed, (transitions, process_covariances, emissions, noise_covariances)).llf


@adapter.implements(f"{MODEL}.forecast")
def forecast(
    prior,
    known,
    data,
    steps,
    observed=None,
    transitions=None,
    process_covariances=None,
    emissions=None,
    noise_covariances=None,
):
    result = smooth(
        prior, known, data, observed, (transitions, process_covariances, emissions, noise_covariances), steps
    )
    return {"mean": result.forecasts[:, -1], "covariance": result.forecasts_error_cov[:, :, -1]}
