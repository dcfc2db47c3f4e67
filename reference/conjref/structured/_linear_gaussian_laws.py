"""The state-space model's laws and known mistakes. Both work in floats, on whoever's answers `ask` gives."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from conjref.model.structured import Ask, Given, Law, Mistake, Result, misreading

_ALL = ("filter", "smoother", "log_evidence", "forecast")
_BETWEEN = {"transitions": "transition", "process_covariances": "process_covariance"}
_AT_EACH = {"emissions": "emission", "noise_covariances": "noise_covariance"}
_MATRICES = _BETWEEN | _AT_EACH


def _matrix(given: Given, column: str, t: int) -> Any:
    return np.array(given[column][t] if column in given else given["known"][_MATRICES[column]])


def _part(given: Given, start: int, stop: int) -> Given:
    columns = (name for name in ("data", "observed", *_MATRICES) if name in given)
    return given | {name: given[name][start : stop - (name in _BETWEEN)] for name in columns}


def _predicted(mean: Any, covariance: Any, transition: Any, process: Any) -> Result:
    spread = transition @ covariance @ transition.T + process
    return {"mean": transition @ mean, "covariance": (spread + spread.T) / 2}


def _after(given: Given, filtered: Result, t: int) -> Result:
    """State t + 1, from filtered state t."""
    matrices = (_matrix(given, column, t) for column in _BETWEEN)
    return _predicted(filtered["mean"][t], filtered["covariance"][t], *matrices)


def _last(states: Result) -> Result:
    return {name: states[name][-1] for name in ("mean", "covariance")}


def _ends_alike(ask: Ask, given: Given) -> tuple[Result, Result]:
    shorter = _part(given, 0, len(given["data"]) - 1)
    return _last(ask("smoother", shorter)), _last(ask("filter", shorter))


def _halves(ask: Ask, given: Given) -> tuple[Given, Given]:
    """The second half starts from the state that was filtered from the first."""
    n = len(given["data"])
    first = _part(given, 0, n // 2)
    return first, _part(given, n // 2, n) | {"prior": _after(given, ask("filter", first), n // 2 - 1)}


def _filtered_in_parts(ask: Ask, given: Given) -> tuple[Result, Result]:
    first, second = (ask("filter", half) for half in _halves(ask, given))
    return {name: np.concatenate([first[name], second[name]]) for name in first}, ask("filter", given)


def _evidence_in_parts(ask: Ask, given: Given) -> tuple[Result, Result]:
    return {"": sum(ask("log_evidence", half)[""] for half in _halves(ask, given))}, ask("log_evidence", given)


def _forecast_in_parts(ask: Ask, given: Given) -> tuple[Result, Result]:
    return ask("forecast", _halves(ask, given)[1]), ask("forecast", given)


_IN_PARTS = "filtering in two parts differs from filtering at once"
LAWS = (
    Law("last-state", "smoother", "the last smoothed state is not the last filtered one", _ends_alike),
    Law("two-parts", "filter", _IN_PARTS, _filtered_in_parts),
    Law("two-parts", "log_evidence", _IN_PARTS, _evidence_in_parts),
    Law("two-parts", "forecast", _IN_PARTS, _forecast_in_parts),
)


def _each_matrix(column: str, change: Callable[[Any], Any], given: Given) -> Given:
    name = _MATRICES[column]
    varying = {column: [change(np.array(matrix)) for matrix in given[column]]} if column in given else {}
    return given | varying | {"known": given["known"] | {name: change(np.array(given["known"][name]))}}


def _reindexed(columns: tuple[str, ...], index: Callable[[int, int], int], given: Given) -> Given:
    lengths = {name: len(given[name]) for name in columns if name in given}
    return given | {name: [given[name][index(t, n)] for t in range(n)] for name, n in lengths.items()}


def _predicted_first(given: Given, *, varying: bool) -> Given:
    source = given if varying else {"known": given["known"]}
    start = {name: np.array([given["prior"][name]]) for name in ("mean", "covariance")}
    return given | {"prior": _after(source, start, 0)}


def _predictions(ask: Ask, quantity: str, given: Given) -> Result:
    filtered = ask("filter", given)
    states = [given["prior"], *(_after(given, filtered, t) for t in range(len(given["data"]) - 1))]
    return {name: np.array([state[name] for state in states]) for name in filtered}


def _density_at_update(ask: Ask, quantity: str, given: Given, *, own_covariance: bool) -> Result:
    """The residual is taken from the filtered mean, and the covariance from the filtered state or the predicted."""
    filtered = ask("filter", given)
    covariances = (filtered if own_covariance else _predictions(ask, quantity, given))["covariance"]
    total = 0.0
    for t in np.flatnonzero(given.get("observed", [True] * len(given["data"]))).tolist():
        emission = _matrix(given, "emissions", t)
        residual = given["data"][t] - emission @ filtered["mean"][t]
        spread = emission @ covariances[t] @ emission.T + _matrix(given, "noise_covariances", t)
        total -= (np.linalg.slogdet(2 * np.pi * spread)[1] + residual @ np.linalg.solve(spread, residual)) / 2
    return {"": np.array(total)}


def _with_noise(ask: Ask, quantity: str, given: Given, *, times: int) -> Result:
    right = ask(quantity, given)
    return right | {"covariance": right["covariance"] + times * np.array(given["known"]["noise_covariance"])}


def _cross_transposed(ask: Ask, quantity: str, given: Given) -> Result:
    right = ask(quantity, given)
    return right | {"cross_covariance": right["cross_covariance"].swapaxes(-1, -2)}


def _index_mistakes() -> Iterator[Mistake]:
    indexings: dict[str, Callable[[int, int], int]] = {
        "the previous step's entry of {} is used": lambda t, n: max(t - 1, 0),
        "the previous step's entry of {} is used, and the last for the first": lambda t, n: t - 1,
        "the next step's entry of {} is used": lambda t, n: min(t + 1, n - 1),
        "the first entry of {} is used at every step": lambda t, n: 0,
        "the last entry of {} is used at every step": lambda t, n: n - 1,
    }
    for columns in (*((name,) for name in _MATRICES), tuple(_BETWEEN), tuple(_AT_EACH), tuple(_MATRICES)):
        for words, index in indexings.items():
            yield misreading(words.format(" and ".join(columns)), _ALL, partial(_reindexed, columns, index))


_EARLY = "a prediction is made before the first update"
_AT_UPDATE = "the likelihood is taken at the updated state, not the predicted one"
MISTAKES = (
    misreading("transition is transposed", _ALL, partial(_each_matrix, "transitions", np.transpose)),
    misreading("emission is transposed", _ALL, partial(_each_matrix, "emissions", np.transpose)),
    *(misreading(_EARLY, _ALL, partial(_predicted_first, varying=varying)) for varying in (True, False)),
    misreading("the process noise is left out", _ALL, partial(_each_matrix, "process_covariances", np.zeros_like)),
    misreading("the process noise is added twice", _ALL, partial(_each_matrix, "process_covariances", lambda q: 2 * q)),
    misreading(
        "the prior's mean is left out",
        _ALL,
        lambda g: g | {"prior": g["prior"] | {"mean": np.zeros_like(g["prior"]["mean"])}},
    ),
    Mistake("the predicted states are returned, not the filtered ones", ["filter"], _predictions),
    Mistake("the filtered states are returned", ["smoother"], lambda ask, _, given: ask("filter", given)),
    Mistake("the smoothed states are returned", ["filter"], lambda ask, _, given: ask("smoother", given)),
    Mistake("cross_covariance is transposed", ["smoother"], _cross_transposed),
    *(Mistake(_AT_UPDATE, ["log_evidence"], partial(_density_at_update, own_covariance=own)) for own in (False, True)),
    Mistake("the observation noise is left out", ["forecast"], partial(_with_noise, times=-1)),
    Mistake("the observation noise is added twice", ["forecast"], partial(_with_noise, times=1)),
    misreading("the forecast goes one step too far", ["forecast"], lambda given: given | {"steps": given["steps"] + 1}),
    misreading("steps is ignored", ["forecast"], lambda given: given | {"steps": 1}),
    *_index_mistakes(),
)
