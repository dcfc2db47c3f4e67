"""pykalman's linear filters. Their covariances are documented as constant in time, so none varies here.

The square-root filters are the targets `pykalman:cholesky` and `pykalman:bierman`.
"""

from importlib.metadata import version

import numpy as np
from pykalman import KalmanFilter
from pykalman.sqrt import BiermanKalmanFilter, CholeskyKalmanFilter

from conjcheck import Adapter

SERIES = {"n": {"min": 2}}  # it reads a single row of data as a series of scalars


def masked(data, observed):
    series = np.ma.array(data)
    if observed is not None:
        series[~observed] = np.ma.masked
    return series


def adapter_for(name, kind):
    adapter = Adapter(name, version=version("pykalman"))

    def implements(quantity, method):
        @adapter.implements(f"linear_gaussian.{quantity}", accepts=SERIES)
        def ask(prior, known, data, observed=None, transitions=None, emissions=None):
            model = kind(
                transition_matrices=known.transition if transitions is None else transitions,
                observation_matrices=known.emission if emissions is None else emissions,
                transition_covariance=known.process_covariance,
                observation_covariance=known.noise_covariance,
                initial_state_mean=prior.mean,
                initial_state_covariance=prior.covariance,
            )
            result = method(model, masked(data, observed))
            return dict(zip(("mean", "covariance"), result, strict=True)) if isinstance(result, tuple) else result

    implements("filter", kind.filter)
    implements("smoother", kind.smooth)
    implements("log_evidence", kind.loglikelihood)
    return adapter


adapter = adapter_for("pykalman", KalmanFilter)
cholesky = adapter_for("pykalman-cholesky", CholeskyKalmanFilter)
bierman = adapter_for("pykalman-bierman", BiermanKalmanFilter)
