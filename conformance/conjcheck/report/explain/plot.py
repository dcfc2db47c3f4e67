"""Drawing prior, likelihood and posterior."""

import io
import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from conjcheck.files import write_atomically
from conjcheck.report.explain.arms_plot import arms_figure
from conjref.errors import InputError
from conjref.model import Circle
from conjref.theory import Experiment, Explanation
from conjref.theory.updates.curves import Curve, Panel, Window, panels

_STYLES = {
    "prior": {"color": "#0072B2", "linestyle": "--", "linewidth": 1.6},
    "likelihood": {"color": "#E69F00", "linestyle": "-.", "linewidth": 1.6, "zorder": 3},
    "posterior": {"color": "#7B2D8E", "linestyle": "-", "linewidth": 2.2},
}
_FORMATS = ("png", "svg", "pdf")
_POINTS = 160
_WIDEST = 12  # times the posterior's window: a view any wider would make a needle of it


def plot_explanation(explanation: Explanation | Experiment, path: Path) -> None:
    """Write a PNG, SVG or PDF, by the file's suffix."""
    kind = path.suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise InputError(f"{path}: a plot's name must end in {', '.join(f'.{name}' for name in _FORMATS)}")
    image = io.BytesIO()
    figure = arms_figure(explanation) if isinstance(explanation, Experiment) else figure_of(explanation)
    figure.savefig(image, format=kind, dpi=130)
    write_atomically(path, image.getvalue())


def figure_of(explanation: Explanation) -> Figure:
    """One unknown gets a second, wider view where the curves differ too much in width or place to share one."""
    drawn, notes = panels(explanation.model)
    views = [(panel, _view(panel), False) for panel in drawn]
    if len(drawn) == 1 and (whole := _union(*_windows(drawn[0]))) != views[0][1]:
        views.append((drawn[0], whole, True))
    columns = 2 if len(views) == 4 else min(len(views), 3)
    rows = math.ceil(len(views) / columns)
    figure = Figure(figsize=(max(8.5, 4.6 * columns), 1.3 + 3.2 * rows), layout="constrained")
    for place, (panel, view, levelled) in enumerate(views, 1):
        _draw(figure.add_subplot(rows, columns, place), panel, view, levelled)
    pair = explanation.model.pair
    title = f"{pair.id}: n = {len(explanation.model.inputs.data):,}" + ", marginals" * (len(drawn) > 1)
    figure.suptitle("\n".join(filter(None, [title, pair.formulas.get("model"), *notes])), fontsize=10, parse_math=False)
    entries = {
        label: line for axes in figure.axes for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=5, frameon=False, fontsize=9)
    return figure


def _draw(axes: Any, panel: Panel, view: Window, levelled: bool) -> None:
    posterior = panel.curves["posterior"]
    x = _grid(panel, view)
    logs = {name: curve.log_heights(x) for name, curve in panel.curves.items()}
    tops = {name: _top(x, log, panel.curves[name]) for name, log in logs.items()}
    ceiling = 0 if levelled else max(tops[name] for name, curve in panel.curves.items() if curve.window)
    for name, curve in panel.curves.items():
        lift = 0.0
        if levelled or not curve.window:
            lift = ceiling - tops[name] - (0 if curve.window else math.log(2)) if math.isfinite(tops[name]) else 0
        y = np.exp(np.minimum(logs[name] + lift, ceiling + 5))
        label = name + (" (improper, scaled)" if not curve.window else " (normalised)" * (name == "likelihood"))
        axes.plot(x, y, label=label, marker="o" if curve.support.discrete else None, markersize=3, **_STYLES[name])
        if curve is posterior:
            axes.fill_between(x, y, color=_STYLES[name]["color"], alpha=0.1, linewidth=0)
    marks = [("MLE", panel.mle, "likelihood"), ("posterior mean", posterior.mean, "posterior")]
    marks = [(label, _near(panel, at), like) for label, at, like in marks if math.isfinite(at)]
    for label, at, like in marks:
        axes.axvline(at, label=label, color=_STYLES[like]["color"], linestyle=":", linewidth=1.4)
    assert posterior.window
    digits = 3 + max(0, round(math.log10(max(map(abs, view)) / _width(posterior.window))))
    values = ", ".join(f"{label} {at:.{digits}g}" for label, at, _ in marks)
    axes.set_title("the whole of each curve, at equal heights" if levelled else values, fontsize=9)
    margin = _width(view) * 0.02
    axes.set(xlim=(view[0] - margin, view[1] + margin), ylim=(0, 1.12 * math.exp(ceiling)), xlabel=panel.name)
    axes.set_ylabel("relative height" if levelled else "probability" if posterior.support.discrete else "density")
    axes.locator_params(axis="x", nbins=6)
    axes.spines[["top", "right"]].set_visible(False)


def _top(x: Any, log: Any, curve: Curve) -> float:
    """The log of the height to make room for. A pole at an edge is cut off a little way in."""
    finite = np.flatnonzero(np.isfinite(log))
    if not len(finite):
        return -math.inf
    if np.isposinf(log).any() or (not curve.window and np.argmax(log[finite]) in (0, len(finite) - 1)):
        low, high = x[finite[[0, -1]]]
        inset = min(high - low, _width(curve.window or (low, high))) / 40
        finite = finite[(x[finite] >= low + inset) & (x[finite] <= high - inset)] if len(finite) > 2 else finite
    return float(log[finite].max())


def _grid(panel: Panel, view: Window) -> Any:
    """Dense wherever a curve has its mass, denser by its ends, and on both sides of a jump at the end of its window."""
    windows = [view, *_windows(panel)]
    ends = np.ravel(windows)
    shares = (1 - np.cos(np.linspace(0, np.pi, _POINTS))) / 2
    x = np.concatenate([*(low + (high - low) * shares for low, high in windows), ends, np.nextafter(ends, -np.inf)])
    x = x[(x >= view[0]) & (x <= view[1])]
    return np.unique(x.round() if panel.curves["posterior"].support.discrete else x)


def _windows(panel: Panel) -> list[Window]:
    """The posterior's comes first."""
    found = [curve.window for curve in panel.curves.values() if curve.window]
    own = panel.curves["posterior"].window
    if not own:
        raise InputError("the posterior's mass could not be found, so it cannot be drawn")
    centres = [(low + high) / 2 for low, high in found]
    turns = [_near(panel, centre) - centre for centre in centres]
    moved = [(low + turn, high + turn) for (low, high), turn in zip(found, turns, strict=True)]
    if isinstance(panel.curves["posterior"].support, Circle):
        centre = (own[0] + own[1]) / 2
        moved = [(max(low, centre - math.pi), min(high, centre + math.pi)) for low, high in moved]
    return [own, *moved]


def _view(panel: Panel) -> Window:
    own, *others = _windows(panel)
    if _width(own) < 1e-13 * abs(own[0]) and not panel.curves["posterior"].support.discrete:
        raise InputError("the posterior is narrower than float64 can resolve, so it cannot be drawn")
    return _union(own, *(window for window in others if _width(_union(own, window)) <= _WIDEST * _width(own)))


def _near(panel: Panel, x: float) -> float:
    """An angle on the posterior's own turn of the circle."""
    posterior = panel.curves["posterior"]
    if not isinstance(posterior.support, Circle) or not posterior.window or not math.isfinite(x):
        return x
    return x - math.tau * round((x - sum(posterior.window) / 2) / math.tau)


def _union(*windows: Window) -> Window:
    return min(low for low, _ in windows), max(high for _, high in windows)


def _width(window: Window) -> float:
    return window[1] - window[0] or 1
