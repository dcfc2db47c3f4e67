"""The geometry of a page's small plots. A page can hold hundreds, which a plotting library is too slow for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from conjcheck.harness.results import Curve, OperationResult, Row, Verdict, at_least

LEFT, RIGHT, TOP, BOTTOM = 52, 306, 10, 140  # of the plotting area, in a picture of 330 by 178
_BINS = 24
_SINGLE_DIGITS, _DOUBLE_DIGITS = 8, 16  # the top of a plot of digits, for float32 and for float64
_STRETCH = 3  # how far past the reference a curve's scale may go, in multiples of the reference's range


@dataclass(frozen=True)
class Chart:
    """Two series as SVG paths: the reference, drawn broad and pale, and the library's over it."""

    title: str
    axis: str
    legend: tuple[str, str]
    reference: str
    library: str
    dots: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def digit_charts(cases: pd.DataFrame) -> dict[str, list[Chart]]:
    """For each operation, the correct digits along each axis that its stress cases push.

    Where several cases share a position, the worst stands for them. One that gave no number has no correct digit.
    """
    swept = cases[(cases.axis != "") & cases["at"].notna() & (cases.verdict != "unsupported")]
    swept = swept[swept.digits.notna() | (swept.verdict != "pass")].fillna({"digits": 0.0})
    key = ["operation", "axis", "at"]
    rows: Any = swept.sort_values([*key, "verdict", "digits"]).drop_duplicates(key).itertuples()
    sweeps: dict[tuple[str, str], list[Any]] = {}
    for row in rows:
        sweeps.setdefault((row.operation, row.axis), []).append(row)
    charts: dict[str, list[Chart]] = {}
    for (operation, axis), sweep in sweeps.items():
        if len(sweep) > 1:
            charts.setdefault(operation, []).append(_digit_chart(axis, sweep))
    return charts


def _digit_chart(axis: str, sweep: list[Any]) -> Chart:
    # The positions span hundreds of decades unevenly, so they are set at equal steps and labelled.
    xs = [_scaled(step, -0.3, len(sweep) - 0.7, LEFT, RIGHT) for step in range(len(sweep))]
    is_double = any(row.digits > _SINGLE_DIGITS or row.allowed > _SINGLE_DIGITS for row in sweep)
    top = _DOUBLE_DIGITS if is_double else _SINGLE_DIGITS
    allowed = [_height(min(row.allowed, top), 0, top) for row in sweep]  # None where it was not worked out
    digits = [_height(min(max(row.digits, 0), top), 0, top) for row in sweep]
    every = math.ceil(len(sweep) / 5)
    return Chart(
        title=f"Correct digits along {axis}",
        axis=axis,
        legend=("the problem allows", "library"),
        reference=_line(xs, allowed),
        library=_line(xs, digits),
        dots=_dots(xs, digits),
        x_ticks=[
            (x, _label(row.at, 3 if 0.01 <= abs(row.at) < 999 else 1))
            for x, row in zip(xs[::every], sweep[::every], strict=True)
        ],
        y_ticks=[(_scaled(y, 0, top, BOTTOM, TOP), str(y)) for y in range(0, top + 1, top // 4)],
    )


def sweep_chart(result: OperationResult) -> Chart | None:
    """The correct digits of every case that was placed, along the input that best tells the failures from the rest.

    None if that shows no failure. Cases are set in bins of equal count, and the worst of each bin stands for it.
    """
    rows = [row for row in (*result.fixtures, *result.generated) if row.checked and row.coordinates]
    bar: Verdict = "inaccurate" if at_least(result.verdict, "inaccurate") else "fragile"
    by_axis = {axis: _bins(rows, i) for i, axis in enumerate(result.axes)}
    separations = {axis: _separation(bins, bar) for axis, bins in by_axis.items() if len(bins) > 1}
    if result.random or not any(separations.values()):
        return None
    axis, steps = max(separations, key=separations.__getitem__), []
    for members in by_axis[axis]:
        at, row = min(members, key=lambda pair: (not at_least(pair[1].verdict, bar), pair[1].digits or 0))
        steps.append(_Step(at, row.digits or 0.0, math.nan if row.allowed is None else row.allowed))
    return _digit_chart(axis, steps)


class _Step(NamedTuple):
    at: float
    digits: float
    allowed: float


def _bins(rows: list[Row], axis: int) -> list[list[tuple[float, Row]]]:
    """Cases at one position stay together."""
    placed = [(at, row) for row in rows for at in row.coordinates[axis : axis + 1] if at is not None]
    ordered = sorted(placed, key=lambda pair: pair[0])
    bins: list[list[tuple[float, Row]]] = []
    for _, alike in groupby(ordered, key=lambda pair: pair[0]):
        if not bins or len(bins[-1]) >= len(ordered) / _BINS:
            bins.append([])
        bins[-1] += alike
    return bins


def _separation(bins: list[list[tuple[float, Row]]], bar: Verdict) -> float:
    """The share of failures in a failure's own bin, summed over the failures."""
    counts = [(sum(at_least(row.verdict, bar) for _, row in members), len(members)) for members in bins]
    return sum(failed**2 / size for failed, size in counts)


def curve_chart(curve: Curve) -> Chart | None:
    """The library's function over the right one, or None if there is nothing to draw."""
    right = [y for y in curve.expected if y is not None]
    if len(set(curve.x)) < 2 or not right:
        return None
    # A wild library must not flatten the reference: it may stretch the scale only so far, and then leaves the frame.
    low, high = min(*right, 0.0), max(right)
    reach = _STRETCH * (high - low or 1.0)
    near = [min(max(y, low - reach), high + reach) for y in curve.got if y is not None]
    low, high = min([low, *near]), max([high, *near])
    first, last = min(curve.x), max(curve.x)
    if not (0 < high - low < math.inf and last - first < math.inf):
        return None
    xs = [_scaled(x, first, last, LEFT, RIGHT) for x in curve.x]
    expected, got = ([_height(y, low, high) for y in series] for series in (curve.expected, curve.got))
    return Chart(
        title=curve.label,
        axis="x",
        legend=("reference", "library"),
        reference=_stems(xs, expected, _scaled(min(0, high), low, high, BOTTOM, TOP))
        if curve.discrete
        else _line(xs, expected),
        library="" if curve.discrete else _line(xs, got),
        dots=_dots(xs, got) if curve.discrete else "",
        x_ticks=_ticks(first, last, LEFT, RIGHT),
        y_ticks=_ticks(low, high, BOTTOM, TOP),
    )


def _scaled(value: float, low: float, high: float, start: float, end: float) -> float:
    return round(start + (value - low) / (high - low) * (end - start), 1)


def _height(value: float | None, low: float, high: float) -> float | None:
    return _scaled(value, low, high, BOTTOM, TOP) if value is not None and low <= value <= high else None


def _ticks(low: float, high: float, start: float, end: float) -> list[tuple[float, str]]:
    """Two to five multiples of 1, 2 or 5 times a power of ten."""
    rough = max((high - low) / 4.5, 1e-300)
    decade = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * decade for factor in (1, 2, 5, 10, 20) if factor * decade >= rough)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    figures = max(4, len(str(max(abs(multiples.start), abs(multiples.stop)))) + 1)
    return [
        (_scaled(k * step, low, high, start, end), _label(k * step, figures)) for k in multiples[:: 1 + figures // 7]
    ]


def _label(value: float, figures: int) -> str:
    mantissa, _, exponent = f"{value:.{figures}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def _line(xs: Sequence[float], ys: Sequence[float | None]) -> str:
    """Broken wherever a point is missing."""
    parts, drawing = [], False
    for x, y in zip(xs, ys, strict=False):
        if y is not None:
            parts.append(f"L{x:g} {y:g}" if drawing else f"M{x:g} {y:g}h0")
        drawing = y is not None
    return "".join(parts)


def _dots(xs: Sequence[float], ys: Sequence[float | None]) -> str:
    return "".join(f"M{x:g} {y:g}h0" for x, y in zip(xs, ys, strict=False) if y is not None)


def _stems(xs: Sequence[float], ys: Sequence[float | None], base: float) -> str:
    return "".join(f"M{x:g} {base:g}V{y:g}" for x, y in zip(xs, ys, strict=False) if y is not None)
