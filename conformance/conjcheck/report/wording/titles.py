"""An operation's id in plain words. Only the id is read, since stored results may be of pairs that are not loaded."""

# Words for the parts of an id that are abbreviations or jargon. Any other part is shown as it is.
_PLAIN = {
    "posterior": "posterior update",
    "predictive": "predictive distribution",
    "log_evidence": "log evidence (marginal likelihood)",
    "log_joint_predictive": "log joint predictive density",
    "pdf": "density",
    "logpdf": "log density",
    "cdf": "distribution function",
    "logcdf": "log distribution function",
    "sf": "survival function",
    "logsf": "log survival function",
    "isf": "upper quantile",
    "sd": "standard deviation",
    "hdi": "highest-density interval",
    "interval": "equal-tailed interval",
    "kl": "Kullback-Leibler divergence",
    "kurtosis": "excess kurtosis",
    "probability_greater": "chance to beat another arm",
    "probability_best": "chance to be the best arm",
    "ratio_quantile": "quantile of the ratio to another arm",
    "mixture_posterior": "update of a mixture's proportions",
    "sample": "random draws",
    "eta": "natural parameters",
    "from_eta": "parameters from natural parameters",
    "log_base": "log base measure",
    "statistics": "sufficient statistics",
    "mean_stats": "mean of the sufficient statistics",
    "cov_stats": "covariance of the sufficient statistics",
    "from_mean_stats": "parameters from mean statistics",
}


def title_of(operation: str) -> str:
    """Such as "Posterior update: normal data, normal gamma prior"."""
    subject, *path = operation.split(".")
    likelihood, _, prior = subject.replace("_", " ").partition("-")
    steps = [_PLAIN.get(step, step.replace("_", " ")) for step in path]
    if prior and len(path) > 1 and path[0] in ("posterior", "predictive"):
        steps[0] = path[0]
    what = " of the ".join(reversed(steps))
    about = f"{likelihood} data, {prior} prior" if prior else likelihood
    return f"{what[:1].upper()}{what[1:]}: {about}"
