"""How a Gaussian process's inputs are drawn."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from conjref.inputs.structured import draw_declared, draw_rows
from conjref.model.structured import Edit, Given, Scenario, Structured
from conjref.numerics.drawing import Regime, Source

_DESIGNS = ("design", "new_design")
_KERNEL_ENTRIES_IN_A_CASE = 100
_SINGLE = Regime(bits=24, single=True)
_DOUBLE = Regime(bits=53)


def cost(sizes: Mapping[str, int]) -> int:
    return 1 + sizes["n"] ** 2 // _KERNEL_ENTRIES_IN_A_CASE


def draw(model: type[Structured], source: Source, sizes: dict[str, int], n: int) -> Given:
    """Points lie about a lengthscale apart, so that every pair is correlated, and the noise is the smaller variance."""
    given = draw_declared(model, source, sizes, n, ())
    given["new_design"] = draw_rows(model.columns["design"].entry, source.integer(2, 3), source, sizes)
    given["design"] = given["design"].reshape(n, sizes["d"])
    given["known"]["lengthscale"] = np.array(source.mantissa() * (4 if sizes["d"] < 3 else 8))
    _scaled(given, noise_variance=1 / 8)
    return given


def _scaled(given: Given, source: Source | None = None, /, **factors: float) -> None:
    for name, factor in factors.items():
        holder = given if name in given else given["known"]
        holder[name] = holder[name] * factor


def rescale(given: Given, size: Callable[[str, float, float], float]) -> None:
    variance, unit = size("variance", -2, 5), size("input scale", -2, 4)
    spread = float(np.sqrt(variance))
    _scaled(
        given,
        variance=variance,
        noise_variance=variance * size("noise", -4, 2),
        lengthscale=unit * size("lengthscale", -1.5, 1),
        design=unit,
        new_design=unit,
        data=spread * size("data", -1, 1),
        mean=spread * size("location", -2, 1),
    )


def _repeated(given: Given, source: Source, gap: float = 0.0) -> None:
    """The last input is the first again, but for `gap` times what it was."""
    if len(given["design"]) > 1:
        given["design"][-1] = given["design"][0] + gap * given["design"][-1]


def _at_the_data(given: Given, source: Source) -> None:
    given["new_design"] = given["design"][:2].copy()


def _as_many_as_the_data(given: Given, source: Source) -> None:
    """Code that tells the data's own kernel matrix by its shape then adds noise where none belongs."""
    if len(given["design"]) <= len(given["new_design"]) + 2:
        given["new_design"] = given["design"] * 0.75 + given["new_design"][0] / 4


def _one_new_point(given: Given, source: Source) -> None:
    given["new_design"] = given["new_design"][:1]


def _on_a_grid(given: Given, source: Source) -> None:
    given["design"][:, 0] = np.arange(len(given["design"]))


def _shifted_inputs(given: Given, source: Source, by: float) -> None:
    for name in _DESIGNS:
        given[name] += by


def _shifted_data(given: Given, source: Source, by: float) -> None:
    given["data"] += by
    given["known"]["mean"] += by


VARIATIONS = (
    _repeated,
    partial(_repeated, gap=2.0**-12),
    _at_the_data,
    _as_many_as_the_data,
    _one_new_point,
    _on_a_grid,
    partial(_shifted_data, by=256.0),
)


def _scenario(name: str, regime: str, targets: str, edit: Edit | None, n: int = 4, d: int = 2, **more: Any) -> Scenario:
    return Scenario(name, regime, targets, n, {"d": d}, edit=edit, **more)


def _benign() -> list[Scenario]:
    shapes = ((3, 2), (4, 1), (5, 3), (2, 2), (4, 2), (6, 1), (3, 1), (4, 3))
    first, *rest = (_scenario(f"benign-{i:03}", "generic", "wrong formula", None, *s) for i, s in enumerate(shapes, 1))
    square = _scenario("benign-009", "as many new points as old", "noise added by shape", _as_many_as_the_data, 3)
    return [replace(first, verified=True), *rest, square]


def _stress() -> list[Scenario]:
    def stress(number: int, regime: str, targets: str, edit: Edit | None, *shape: int, **more: Any) -> Scenario:
        more = {"numbers": _DOUBLE} | more
        return _scenario(f"stress-{number:03}", regime, targets, edit, *shape, **more)

    def magnitude(number: int, regime: str, targets: str, power: int, *names: str, **more: Any) -> Scenario:
        edit = partial(_scaled, **dict.fromkeys(names, 2.0**power))
        return stress(number, regime, targets, edit, axis="magnitude", at=2.0**power, **more)

    def offset(number: int, regime: str, targets: str, edit: Any, power: int, **more: Any) -> Scenario:
        return stress(number, regime, targets, partial(edit, by=2.0**power), axis="offset", at=2.0**power, **more)

    jitter, expanded = "a cut-off or a jitter", "a squared distance that cancels"
    return [
        magnitude(1, "little noise", jitter, -10, "noise_variance", numbers=_SINGLE),
        magnitude(2, "little noise", jitter, -36, "noise_variance"),
        magnitude(3, "tiny variances", jitter, -40, "variance", "noise_variance"),
        magnitude(4, "huge variances", "a determinant that overflows", 60, "variance", "noise_variance", n=20),
        magnitude(5, "long lengthscale", "a singular kernel matrix", 10, "lengthscale", numbers=_SINGLE),
        magnitude(6, "short lengthscale", "underflow", -6, "lengthscale", numbers=_SINGLE),
        stress(11, "nearly repeated inputs", expanded, partial(_repeated, gap=2.0**-12), numbers=_SINGLE),
        stress(12, "nearly repeated inputs", expanded, partial(_repeated, gap=2.0**-30), 3, verified=True),
        offset(13, "inputs at a large offset", expanded, _shifted_inputs, 10, numbers=_SINGLE),
        offset(14, "inputs at a large offset", expanded, _shifted_inputs, 28),
        offset(15, "data at a large offset", "a lost small term", _shifted_data, 24),
        stress(16, "outlying data", "a density that underflows", partial(_scaled, data=64.0), numbers=_SINGLE),
        stress(21, "long data", "a determinant that underflows", _on_a_grid, 40, 1, numbers=_SINGLE, axis="n", at=40),
    ]


def _boundary() -> list[Scenario]:
    return [
        _scenario("boundary-001", "no data", "division by n", None, 0),
        _scenario("boundary-002", "one observation", "a squeezed axis", _one_new_point, 1, 1, verified=True),
        _scenario("boundary-003", "repeated inputs", "noise added wherever inputs are equal", _repeated),
        _scenario("boundary-004", "new points among the data", "noise added wherever inputs are equal", _at_the_data),
        _scenario("boundary-005", "no noise", "a cut-off or a jitter", partial(_scaled, noise_variance=0.0)),
        _scenario("boundary-006", "dimension 10", "a fixed dimension", None, 3, 10),
    ]


SCENARIOS = (*_benign(), *_stress(), *_boundary())
