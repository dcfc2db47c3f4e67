"""A Gaussian process's laws and known mistakes. Both work in floats, on whoever's answers `ask` gives."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from conjref.model.structured import Ask, Given, Law, Mistake, Result, misreading

_ALL = ("predictive", "log_evidence", "leave_one_out")
_MOMENTS = ("predictive", "leave_one_out")


def _reordered(ask: Ask, given: Given, *, quantity: str, by_observation: bool = False) -> tuple[Result, Result]:
    rotated = ask(quantity, given | {name: np.roll(given[name], 1, axis=0) for name in ("design", "data")})
    if by_observation:
        rotated = {name: np.roll(values, -1) for name, values in rotated.items()}
    return rotated, ask(quantity, given)


_ORDER = "the order of the data matters"
LAWS = (
    Law("order", "predictive", _ORDER, partial(_reordered, quantity="predictive")),
    Law("order", "log_evidence", _ORDER, partial(_reordered, quantity="log_evidence")),
    Law("order", "leave_one_out", _ORDER, partial(_reordered, quantity="leave_one_out", by_observation=True)),
)


def _known(name: str, change: Callable[[float], float], given: Given) -> Given:
    return given | {"known": given["known"] | {name: change(given["known"][name])}}


def _mean_not_added(ask: Ask, quantity: str, given: Given) -> Result:
    right = ask(quantity, given)
    return right | {"mean": right["mean"] - given["known"]["mean"]}


def _mean_not_subtracted(ask: Ask, quantity: str, given: Given) -> Result:
    centred = ask(quantity, _known("mean", lambda _: 0.0, given))
    return centred | {"mean": centred["mean"] + given["known"]["mean"]}


def _noise_added(ask: Ask, quantity: str, given: Given, *, where: Callable[[int], Any]) -> Result:
    right = ask(quantity, given)
    return right | {"covariance": right["covariance"] + given["known"]["noise_variance"] * where(len(right["mean"]))}


def _noise_left_out(ask: Ask, quantity: str, given: Given) -> Result:
    right = ask(quantity, given)
    return right | {"variance": right["variance"] - given["known"]["noise_variance"]}


def _not_left_out(ask: Ask, quantity: str, given: Given) -> Result:
    fit = ask("predictive", given | {"new_design": given["design"]})
    return {"mean": fit["mean"], "variance": np.diag(fit["covariance"]) + given["known"]["noise_variance"]}


def _lengthscale_times(words: str, factor: float) -> Mistake:
    return misreading(words, _ALL, partial(_known, "lengthscale", lambda length: length * factor))


MISTAKES = (
    Mistake("the mean is not added back", _MOMENTS, _mean_not_added),
    Mistake("the mean is not subtracted from the data", _MOMENTS, _mean_not_subtracted),
    misreading("the mean is ignored", _ALL, partial(_known, "mean", lambda _: 0.0)),
    Mistake("the noise is added to the function's covariance", ["predictive"], partial(_noise_added, where=np.eye)),
    Mistake(
        "the noise is added to every entry of the covariance", ["predictive"], partial(_noise_added, where=np.ones)
    ),
    Mistake("the noise is left out of the variance", ["leave_one_out"], _noise_left_out),
    Mistake("the observation is not left out", ["leave_one_out"], _not_left_out),
    misreading("the noise is left out", _ALL, partial(_known, "noise_variance", lambda _: 0.0)),
    misreading("the noise is added twice", _ALL, partial(_known, "noise_variance", lambda noise: 2 * noise)),
    _lengthscale_times("a half is missing from the kernel's exponent", math.sqrt(0.5)),
    _lengthscale_times("sqrt(3) is missing from the kernel", math.sqrt(3)),
    _lengthscale_times("sqrt(5) is missing from the kernel", math.sqrt(5)),
)
