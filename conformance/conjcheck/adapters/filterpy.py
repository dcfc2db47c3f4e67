"""FilterPy's `KalmanFilter` with its smoother, and its normal densities."""

from importlib.metadata import version

import numpy as np
from filterpy import stats
from filterpy.kalman import KalmanFilter

from conjcheck import Adapter

adapter = Adapter("filterpy", version=version("filterpy"))


def steps(prior, known, data, observed, transitions, process_covariances, emissions, noise_covariances):
    """The filter after each observation, with that step's matrices. A missing observation is None."""
    model = KalmanFilter(dim_x=len(prior.mean), dim_z=data.shape[1])
    model.x, model.P = prior.mean.copy(), prior.covariance.copy()
    model.F, model.Q = known.transition, known.process_covariance
    for t, z in enumerate(data):
        if t > 0:
            model.F = known.transition if transitions is None else transitions[t - 1]
            model.Q = known.process_covariance if process_covariances is None else process_covariances[t - 1]
            model.predict()
        model.H = known.emission if emissions is None else emissions[t]
        model.R = known.noise_covariance if noise_covariances is None else noise_covariances[t]
        model.update(z if observed is None or observed[t] else None)
        yield model


def implements(quantity):
    """The function gets the filter at each of its steps."""

    def register(answer):
        @adapter.implements(f"linear_gaussian.{quantity}", accepts={"n": {"min": 1}})
        def ask(
            prior,
            known,
            data,
            observed=None,
            transitions=None,
            process_covariances=None,
            emissions=None,
            noise_covariances=None,
        ):
            varying = transitions, process_covariances, emissions, noise_covariances
            return answer(steps(prior, known, data, observed, *varying))

    return register


@implements("filter")
def kalman_filter(models):
    means, covariances = zip(*[(model.x, model.P) for model in models], strict=True)
    return {"mean": np.array(means), "covariance": np.array(covariances)}


@implements("smoother")
def smoother(models):
    """As in `batch_filter`, entry t of the transitions leads into step t."""
    history = []
    for model in models:
        history.append((model.x, model.P, model.F, model.Q))
    means, covariances, _, _ = model.rts_smoother(*map(np.array, zip(*history, strict=True)))
    return {"mean": means, "covariance": covariances}


@implements("log_evidence")
def log_evidence(models):
    return sum(model.log_likelihood for model in models if model.z.flat[0] is not None)


adapter.implements("normal.pdf")(lambda params, x: stats.gaussian(x, params.mean, params.variance))
adapter.implements("multivariate_normal.logpdf")(lambda params, x: stats.logpdf(x, params.mean, params.covariance))
