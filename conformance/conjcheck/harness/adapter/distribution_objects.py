"""Reading quantities from an object with the methods of SciPy's distributions."""

import inspect
from functools import cached_property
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
    "logcdf": ("logcdf", "log_cdf"),
    "logsf": ("logsf", "logccdf", "log_sf", "log_survival_function"),
    "isf": ("isf", "iccdf"),
    "median": ("median",),
    "interval": ("interval",),
    "hdi": ("hdi",),
    "mean": ("mean",),
    "sd": ("std", "stddev", "standard_deviation", "sd"),
    "skewness": ("skewness", "skew"),
    "kurtosis": ("excess_kurtosis", "kurtosis"),
    "variance": ("var", "variance"),
    "covariance": ("cov", "covariance"),
    "mode": ("mode",),
    "entropy": ("entropy",),
    "kl": ("kl",),
    "probability_greater": ("probability_greater",),
    "expected_loss": ("expected_loss",),
    "ratio_quantile": ("ratio_quantile",),
    "probability_best": ("probability_best",),
    "sample": ("rvs", "sample"),
    "log_partition": ("log_partition",),
    "mean_stats": ("mean_stats",),
    "cov_stats": ("cov_stats",),
}
_SCIPY_STATS = {"skewness": "s", "kurtosis": "k"}  # its frozen distributions have these only through `stats`


class Absent(Exception):
    """The object does not have the quantity."""


def quantity_of(distribution: Any, quantity: str, inputs: dict[str, Any], batch: int = 0) -> Any:
    """`inputs` are the quantity's own. With a `batch`, the distribution is so many along axis 0."""
    if quantity in _SCIPY_STATS and _derives_from(distribution, "rv_frozen", "rv_generic"):
        return distribution.stats(moments=_SCIPY_STATS[quantity])
    names = ATTRIBUTES[quantity]
    name, member = _first_member(
        distribution, names[::-1] if names[0].endswith("pmf") and _is_continuous(distribution) else names
    )
    if name == "rvs":
        return member(size=(inputs["size"], batch) if batch else inputs["size"], random_state=inputs["seed"])
    if name == "sample":
        return member(inputs["size"], rng=np.random.default_rng(inputs["seed"]))
    if not callable(member):
        return member
    if name == "kurtosis" and _derives_from(distribution, "_ProbabilityDistribution"):
        return member(convention="excess")
    if batch and name in ("interval", "hdi"):
        ends = member(*inputs.values())
        return np.stack(ends, axis=-1) if isinstance(ends, tuple) else ends
    own = list(inputs.values())
    return member(*own[0]) if own and isinstance(own[0], tuple) and _is_scipy(distribution) else member(*own)


def has_quantity(distribution: Any, quantity: str) -> bool:
    try:
        _first_member(distribution, ATTRIBUTES[quantity])
    except Absent:
        return False
    return True


def has_any_quantity(distribution: Any) -> bool:
    try:
        return any(has_quantity(distribution, quantity) for quantity in ATTRIBUTES)
    except Exception:  # a property that raises is there, and its own operation reports it
        return True


def _first_member(distribution: Any, names: tuple[str, ...]) -> tuple[str, Any]:
    """An AttributeError from inside a property is the library's mistake, and no sign that the property is missing."""
    for name in names:
        try:
            return name, getattr(distribution, name)
        except AttributeError as error:
            is_declared = isinstance(inspect.getattr_static(distribution, name, None), property | cached_property)
            if is_declared or error.name != name:
                raise
    raise Absent


def _is_continuous(distribution: Any) -> bool:
    """SciPy gives a frozen continuous distribution mass functions that only raise, or are zero everywhere."""
    return _derives_from(distribution, "rv_continuous_frozen", "ContinuousDistribution")


def _derives_from(distribution: Any, *classes: str) -> bool:
    """By name, since SciPy need not be installed."""
    return any(base.__name__ in classes for base in type(distribution).__mro__)


def _is_scipy(distribution: Any) -> bool:
    """Its compound distributions take the parts of a point as separate arguments."""
    return type(distribution).__module__.startswith("scipy.")
