"""Drawing the arms of an experiment: their posteriors, the chance that each is best, and the lift over the control."""

import math
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from conjref.errors import InputError
from conjref.theory.updates.arms import MASS, Experiment
from conjref.theory.updates.curves import curve_of_member

_COLOURS = ("#555555", "#0072B2", "#E69F00", "#7B2D8E", "#009E73", "#D55E00", "#56B4E9", "#CC79A7")
_LINES = ("-", "--", "-.", ":")
_POINTS = 160
_EDGE_POINTS = 3  # at each end of a curve, where a pole is cut off


def arms_figure(experiment: Experiment) -> Figure:
    bars = [draw for draw, applies in _panels(experiment) if applies]
    height = max(3.2, 0.3 * len(experiment.arms))
    figure = Figure(figsize=(max(8.5, 3.8 * len(bars)), 4.2 + height * 0.7), layout="constrained")
    grid = figure.add_gridspec(2, max(len(bars), 1), height_ratios=(3.2, height * 0.6))
    _posteriors(figure.add_subplot(grid[0, :]), experiment)
    for column, draw in enumerate(bars):
        draw(figure.add_subplot(grid[1, column]), experiment)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.locator_params(axis="x", nbins=5)
    figure.suptitle(f"{experiment.pair.id}: {len(experiment.arms)} arms", fontsize=10, parse_math=False)
    return figure


def _panels(experiment: Experiment) -> list[tuple[Any, bool]]:
    losses = [loss for c in experiment.contrasts for loss in (c.loss_if_chosen, c.loss_if_control)]
    return [
        (_best, all(arm.probability_best for arm in experiment.arms)),
        (_beats, all(contrast.probability_greater for contrast in experiment.contrasts)),
        (_losses, all(loss and loss.is_finite for loss in losses)),
        (_lifts, all(contrast.lift and contrast.lift.is_finite for contrast in experiment.contrasts)),
    ]


def _colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def _posteriors(axes: Any, experiment: Experiment) -> None:
    top = 0.0
    for index, arm in enumerate(experiment.arms):
        curve = curve_of_member(partial(experiment.member, arm))
        if not curve.window:
            raise InputError(f"the mass of arm {arm.name} could not be found, so it cannot be drawn")
        x = np.linspace(*curve.window, _POINTS)
        x = np.unique(x.round()) if curve.support.discrete else x
        y = np.exp(curve.log_heights(x))
        has_pole = not np.isfinite(y).all()
        top = max(top, np.nanmax(y[_EDGE_POINTS:-_EDGE_POINTS] if has_pole else y))
        style = {"color": _colour(index), "linestyle": _LINES[index // len(_COLOURS) % len(_LINES)]}
        label = f"arm {arm.name}" if index else f"arm {arm.name}, the control"
        axes.plot(x, y, label=label, marker="o" if curve.support.discrete else None, markersize=3, **style)
        axes.fill_between(x, y, color=style["color"], alpha=0.1, linewidth=0)
    unknown = experiment.marginal.removeprefix("marginal_") or "theta"
    axes.set(xlabel=unknown, ylabel="posterior", ylim=(0, 1.12 * top))
    legend = axes.legend(frameon=False, fontsize=9, ncols=math.ceil(len(experiment.arms) / len(_COLOURS)))
    for text in legend.get_texts():
        text.set_parse_math(False)


def _rows(axes: Any, names: list[str], title: str) -> None:
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_title(title, fontsize=9, parse_math=False)


def _chances(axes: Any, chances: list[Any], first: int) -> None:
    colours = [_colour(first + i) for i in range(len(chances))]
    bars = axes.barh(range(len(chances)), [float(chance) for chance in chances], height=0.6, color=colours)
    axes.bar_label(bars, fmt="%.3g", padding=3, fontsize=8)
    axes.set_xlim(0, 1.15)


def _best(axes: Any, experiment: Experiment) -> None:
    _chances(axes, [arm.probability_best for arm in experiment.arms], 0)
    _rows(axes, [arm.name for arm in experiment.arms], "chance to be best")


def _beats(axes: Any, experiment: Experiment) -> None:
    _chances(axes, [contrast.probability_greater for contrast in experiment.contrasts], 1)
    _rows(axes, [contrast.name for contrast in experiment.contrasts], f"chance to beat {experiment.arms[0].name}")


def _losses(axes: Any, experiment: Experiment) -> None:
    for row, contrast in enumerate(experiment.contrasts):
        for shift, loss, index in ((-0.17, contrast.loss_if_chosen, row + 1), (0.17, contrast.loss_if_control, 0)):
            assert loss
            axes.bar_label(
                axes.barh(row + shift, float(loss), 0.3, color=_colour(index)), fmt="%.3g", padding=3, fontsize=8
            )
    axes.margins(x=0.25)
    title = f"expected loss of choosing it, or {experiment.arms[0].name} (grey)"
    _rows(axes, [contrast.name for contrast in experiment.contrasts], title)


def _lifts(axes: Any, experiment: Experiment) -> None:
    for row, contrast in enumerate(experiment.contrasts):
        assert contrast.lift
        low, median, high = contrast.lift.floats()
        axes.plot([low, high], [row, row], color=_colour(row + 1), linewidth=2.2)
        axes.plot(median, row, "o", color=_colour(row + 1))
    axes.axvline(0, color=_colour(0), linestyle=":", linewidth=1.2)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    title = f"lift over {experiment.arms[0].name}: median and {float(MASS):.0%} interval"
    _rows(axes, [contrast.name for contrast in experiment.contrasts], title)
