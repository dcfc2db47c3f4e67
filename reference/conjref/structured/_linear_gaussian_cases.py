"""How the state-space model's inputs are drawn. Only + - * / are used, so they are the same on every platform."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from conjref.inputs.structured import draw_declared
from conjref.model.structured import Edit, Given, Scenario, Structured
from conjref.numerics.drawing import Regime, Source
from conjref.quantities import Chooser

_VARYING = {
    "transition": "transitions",
    "process_covariance": "process_covariances",
    "emission": "emissions",
    "noise_covariance": "noise_covariances",
}
_OPTIONAL = (*_VARYING.values(), "observed")
_FARTHEST_FORECAST = 5
_ENTRIES_FOR_A_STEP, _ENTRIES_IN_A_CASE = 30, 150
_SINGLE = Regime(bits=24, single=True)
_DOUBLE = Regime(bits=53)


def steps_ahead(chooser: Chooser | Source) -> int:
    return chooser.integer(1, _FARTHEST_FORECAST)


def cost(sizes: Mapping[str, int]) -> int:
    """Reading, analysing and judging a step take longer than filtering it, so time goes by the matrices' entries."""
    return 1 + sizes["n"] * (_ENTRIES_FOR_A_STEP + sizes["d"] ** 2 + sizes["m"] ** 2) // _ENTRIES_IN_A_CASE


def draw(model: type[Structured], source: Source, sizes: dict[str, int], n: int, optional: Collection[str]) -> Given:
    given = draw_declared(model, source, sizes, n, optional)
    _change(given, "transition", lambda matrix: _contraction(matrix, source))
    _change(given, "emission", lambda matrix: matrix / 4)
    if "observed" in given:
        given["observed"] = np.array([source.integer(0, 2) > 0 for _ in range(n)], dtype=bool)
        if n > 1:
            missing = source.integer(0, n - 1)
            given["observed"][[missing, missing - 1]] = False, True
    return given | {"steps": steps_ahead(source)}


def _contraction(matrix: Any, source: Source) -> Any:
    """A stable matrix, far from singular and not symmetric: its diagonal dominates, and no row's sizes sum to 1."""
    result = matrix / (32 * 2 ** (len(matrix) - 1).bit_length())
    np.fill_diagonal(result, [(source.mantissa() + 1) / 4 * (-1) ** (source.integer(0, 3) == 0) for _ in matrix])
    return result


def _change(given: Given, name: str, change: Callable[[Any], Any]) -> None:
    """A matrix of `known`, and each of those that vary with time in its place."""
    given["known"][name] = change(given["known"][name])
    for matrix in given.get(_VARYING[name], ()):
        matrix[:] = change(matrix)


def _scaled(given: Given, source: Source | None = None, /, **factors: float) -> None:
    for name, factor in factors.items():
        if name == "data":
            given[name] *= factor
        elif name in given["prior"]:
            given["prior"][name] *= factor
        else:
            _change(given, name, partial(np.multiply, factor))


def rescale(given: Given, size: Callable[[str, float, float], float]) -> None:
    variance, gain = size("variance", -2, 4), size("emission", -1, 1)
    spread = float(np.sqrt(variance))
    _scaled(
        given,
        mean=spread * size("location", -1, 2),
        covariance=variance * size("prior", -1, 3),
        process_covariance=variance * size("process", -3, 1),
        emission=gain,
        noise_covariance=variance * gain**2 * size("noise", -2, 1),
        data=spread * gain * size("data", -1, 1),
    )


def _unstable(given: Given, source: Source) -> None:
    """The first coordinate grows by a sixteenth at each step, and drives the others."""

    def change(matrix: Any) -> Any:
        matrix[0] = 17 / 16 * np.eye(len(matrix))[0]
        return matrix

    _change(given, "transition", change)


def _explosive(given: Given, source: Source) -> None:
    _scaled(given, transition=2.5)


def _random_walk(given: Given, source: Source) -> None:
    _change(given, "transition", lambda matrix: np.eye(len(matrix)))


def _trend(given: Given, source: Source) -> None:
    """A position with its velocity."""

    def change(matrix: Any) -> Any:
        matrix[:2] = np.eye(len(matrix))[:2]
        matrix[0, 1:2] = source.mantissa() / 2
        return matrix

    _change(given, "transition", change)


def _cycle(given: Given, source: Source) -> None:
    """Each coordinate moves to the next, as in a seasonal model, so the eigenvalues are complex."""
    _change(given, "transition", lambda matrix: np.roll(matrix, 1, axis=0))


def _first_coordinates_seen(given: Given, source: Source) -> None:
    _change(given, "emission", lambda matrix: np.eye(*matrix.shape))


def _uncorrelated(given: Given, source: Source) -> None:
    given["prior"]["covariance"] *= np.eye(len(given["prior"]["mean"]))
    for name in ("process_covariance", "noise_covariance"):
        _change(given, name, lambda matrix: np.diag(np.diag(matrix)))


def _one_disturbance(given: Given, source: Source) -> None:
    """The process covariance has rank 1 exactly, in any floating-point type."""

    def change(matrix: Any) -> Any:
        direction = np.array([source.integer(1, 12) / 8 * (-1) ** source.integer(0, 1) for _ in matrix])
        return np.outer(direction, direction)

    _change(given, "process_covariance", change)


def _fixed_state(given: Given, source: Source) -> None:
    _random_walk(given, source)
    _change(given, "process_covariance", np.zeros_like)


def _offset(given: Given, source: Source, by: float) -> None:
    """A level far from zero, which the data follows."""
    _random_walk(given, source)
    given["prior"]["mean"] += by
    given["data"] += by * sum(given["known"]["emission"].T)


def _observed_only(given: Given, source: Source, rows: slice) -> None:
    given["observed"][:] = False
    given["observed"][rows] = True


def _both(*edits: Edit) -> Edit:
    def edit(given: Given, source: Source) -> None:
        for each in edits:
            each(given, source)

    return edit


VARIATIONS = (_unstable, _random_walk, _trend, _cycle, _first_coordinates_seen, _uncorrelated, _one_disturbance)


def _scenario(name: str, regime: str, targets: str, n: int, d: int, m: int, **more: Any) -> Scenario:
    return Scenario(name, regime, targets, n, {"d": d, "m": m}, **more)


def _benign() -> list[Scenario]:
    shapes = ((3, 2, 2), (4, 2, 1), (3, 2, 3), (3, 3, 2), (5, 2, 2), (3, 3, 3))
    generic = [_scenario(f"benign-{i:03}", "generic", "wrong formula", *shape) for i, shape in enumerate(shapes, 1)]
    varying = [
        _scenario(f"benign-{10 * i + j:03}", f"with {name}", "an index off by one", *shape, optional=(name,))
        for i, name in enumerate(_OPTIONAL, 1)
        for j, shape in enumerate(((4, 2, 1), (3, 2, 2), (3, 2, 1)), 1)
    ]
    return [
        *(replace(scenario, verified=i in (1, 2)) for i, scenario in enumerate(generic)),
        _scenario("benign-007", "unstable transition", "a stationary start assumed", 4, 2, 1, edit=_explosive),
        _scenario("benign-008", "position and velocity", "wrong formula", 4, 2, 1, edit=_trend),
        *varying,
        _scenario("benign-061", "all matrices vary", "an index off by one", 4, 2, 2, optional=_OPTIONAL, verified=True),
    ]


def _stress() -> list[Scenario]:
    def stress(number: int, regime: str, targets: str, edit: Edit | None, *shape: int, **more: Any) -> Scenario:
        more = {"numbers": _DOUBLE, "edit": edit} | more
        return _scenario(f"stress-{number:03}", regime, targets, *(shape or (4, 2, 1)), **more)

    def magnitude(number: int, regime: str, targets: str, power: int, *names: str, **more: Any) -> Scenario:
        edit = partial(_scaled, **dict.fromkeys(names, 2.0**power))
        return stress(number, regime, targets, edit, axis="magnitude", at=2.0**power, **more)

    cancels, cut_off = "a covariance that cancels", "a cut-off or a jitter"
    variances = ("covariance", "process_covariance", "noise_covariance")
    long: dict[str, Any] = {"repeat": 200, "axis": "n", "at": 1000}
    return [
        magnitude(1, "nearly diffuse prior", cancels, 10, "covariance", numbers=_SINGLE),
        magnitude(2, "nearly diffuse prior", cancels, 20, "covariance"),
        magnitude(3, "nearly diffuse prior", cancels, 34, "covariance", verified=True),
        magnitude(4, "nearly diffuse prior", cancels, 50, "covariance"),
        magnitude(5, "precise observations", cancels, -24, "noise_covariance"),
        magnitude(6, "tiny variances", cut_off, -16, *variances, numbers=_SINGLE),
        magnitude(7, "tiny variances", cut_off, -60, *variances),
        magnitude(9, "tiny variances", "a steady state assumed too soon", -32, *variances),
        magnitude(8, "huge variances", "overflow", 60, *variances),
        stress(11, "outlying data", "a density that underflows", partial(_scaled, data=64.0), numbers=_SINGLE),
        stress(12, "large offset", "a lost small term", partial(_offset, by=2.0**24), axis="offset", at=2.0**24),
        stress(13, "unstable transition", "lost symmetry", _unstable, 30, 2, 1, numbers=_SINGLE),
        stress(14, "more observed than hidden", "a singular matrix inverted", None, 3, 2, 5, numbers=_SINGLE),
        stress(15, "fewer observed than hidden", "a singular matrix inverted", None, 3, 4, 1, numbers=_SINGLE),
        stress(
            21, "long data", "underflow, or a steady state assumed too soon", None, 5, 2, 1, numbers=_SINGLE, **long
        ),
        stress(22, "long data, with gaps", "a steady state assumed", None, 5, 1, 1, optional=("observed",), **long),
    ]


def _boundary() -> list[Scenario]:
    def boundary(number: int, regime: str, targets: str, *shape: int, **more: Any) -> Scenario:
        return _scenario(f"boundary-{number:03}", regime, targets, *shape, **more)

    def seen(rows: slice) -> dict[str, Any]:
        return {"optional": ("observed",), "edit": partial(_observed_only, rows=rows)}

    singular, missing = "a singular matrix inverted", "a missing step mishandled"
    return [
        boundary(1, "one observation", "a prediction before the first update", 1, 1, 2, verified=True),
        boundary(2, "dimension 1", "a squeezed axis", 2, 1, 1, verified=True),
        boundary(3, "singular process noise", singular, 4, 3, 2, edit=_one_disturbance, verified=True),
        boundary(4, "no process noise", singular, 4, 2, 1, edit=_fixed_state),
        boundary(5, "first steps missing", missing, 4, 2, 1, **seen(slice(2, None))),
        boundary(6, "last steps missing", missing, 4, 2, 1, **seen(slice(2))),
        boundary(7, "every step missing", missing, 3, 2, 1, **seen(slice(0))),
        boundary(8, "uncorrelated coordinates", "a special case", 3, 2, 2, edit=_both(_random_walk, _uncorrelated)),
    ]


SCENARIOS = (*_benign(), *_stress(), *_boundary())
