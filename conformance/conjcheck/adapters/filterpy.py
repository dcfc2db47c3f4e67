"""FilterPy's `KalmanFilter` with its smoother, its other linear filters, and its normal densities."""

from importlib.metadata import version

import numpy as np
from filterpy import kalman, stats
from filterpy.kalman import InformationFilter, KalmanFilter, SquareRootKalmanFilter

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

# The other filters are asked about a state that does not move, for which an update is a conjugate one.
VECTORS, REGRESSION = "multivariate_normal-multivariate_normal", "linear_regression-multivariate_normal"
SOME = {"n": {"min": 1, "max": 1000}}


@adapter.implements("normal-normal.posterior", accepts=SOME)
def product(prior, known, data):
    mean, variance = prior.mean, prior.variance
    for z in data:
        mean, variance = stats.mul(mean, variance, z, known.variance)
    return {"mean": mean, "variance": variance}


@adapter.implements("normal-normal.log_evidence", accepts=SOME)
def evidence_by_function(prior, known, data):
    x, covariance, total = np.array([prior.mean]), np.array([[prior.variance]]), 0.0
    for z in data:
        x, covariance, *_, log_likelihood = kalman.update(x, covariance, z, known.variance, np.eye(1), return_all=True)
        total += log_likelihood
    return total


@adapter.implements(f"{VECTORS}.posterior", accepts=SOME)
def square_root_posterior(prior, known, data):
    model = SquareRootKalmanFilter(dim_x=len(prior.mean), dim_z=len(prior.mean))
    model.x, model.P = prior.mean.astype(float), prior.covariance
    model.H, model.R = np.eye(len(prior.mean)), known.covariance
    for z in data:
        model.update(z)
    return {"mean": model.x_post, "covariance": model.P_post}


def information_steps(prior, emissions, precision, data, **options):
    model = InformationFilter(dim_x=len(prior.mean), dim_z=len(precision), **options)
    model.x, model.P_inv, model.R_inv = prior.mean, prior.precision, precision
    for model.H, z in zip(emissions, data, strict=True):
        model.update(z)
        yield model


@adapter.implements(f"{VECTORS}.log_evidence", accepts=SOME)
def information_evidence(prior, known, data):
    emissions = [np.eye(len(prior.mean))] * len(data)
    return sum(model.log_likelihood for model in information_steps(prior, emissions, known.precision, data))


@adapter.implements(f"{REGRESSION}.posterior", accepts=SOME)
def information_posterior(prior, known, design, data):
    noise = np.array([[known.precision]])
    *_, model = information_steps(prior, design[:, None], noise, data[:, None], compute_log_likelihood=False)
    return {"mean": model.x_post, "precision": model.P_inv_post}
