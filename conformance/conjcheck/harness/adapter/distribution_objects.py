"""Reading quantities from an object with the methods of SciPy's distributions."""

from typing import Any

import numpy as np

# Each quantity's attributes, in the order tried. SciPy's mass functions come first, since it gives a discrete
# distribution a `pdf` too.
ATTRIBUTES = {
    "logpdf": ("logpmf", "logpdf"),
    "pdf": ("pmf", "pdf"),
    "cdf": ("cdf",),
    "sf": ("sf", "ccdf"),
    "quantile": ("ppf", "icdf", "quantile"),
    "mean": ("mean",),
    "variance": ("var", "variance"),
    "covariance": ("cov", "covariance"),
    "mode": ("mode",),
    "entropy": ("entropy",),
    "kl": ("kl",),
    "sample": ("rvs", "sample"),
    "log_partition": ("log_partition",),
    "mean_stats": ("mean_stats",),
    "cov_stats": ("cov_stats",),
}


class Absent(Exception):
    """The object does not have the quantity."""


def quantity_of(distribution: Any, quantity: str, inputs: dict[str, Any]) -> Any:
    names = [name for name in ATTRIBUTES[quantity] if hasattr(distribution, name)]
    if quantity in ("logpdf", "pdf") and _is_continuous(distribution):
        names.reverse()
    if not names:
        raise Absent
    member = getattr(distribution, names[0])
    if names[0] == "rvs":
        return member(size=inputs["size"], random_state=inputs["seed"])
    if names[0] == "sample":
        return member(inputs["size"], rng=np.random.default_rng(inputs["seed"]))
    if not callable(member):
        return member
    point = [inputs[name] for name in ("x", "q", "other") if name in inputs]
    return member(*point[0]) if point and isinstance(point[0], tuple) and _is_scipy(distribution) else member(*point)


def _is_continuous(distribution: Any) -> bool:
    """SciPy gives a frozen continuous distribution mass functions that only raise, or are zero everywhere."""
    classes = {base.__name__ for base in type(distribution).__mro__}
    return bool(classes & {"rv_continuous_frozen", "ContinuousDistribution"})


def _is_scipy(distribution: Any) -> bool:
    """Its compound distributions take the parts of a point as separate arguments."""
    return type(distribution).__module__.startswith("scipy.")
