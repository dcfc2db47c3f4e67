import numpy as np
import pytest

from conjcheck.cli import main
from conjcheck.report.explain.plot import figure_of
from conjcheck.report.explain.text import explanation_text
from conjref import catalogue, evaluate
from conjref.inputs.examples import draw_model
from conjref.numerics.drawing import Regime, Source
from conjref.theory import explain
from conjref.theory.updates.curves import panels

COIN = ["explain", "bernoulli-beta", "prior.alpha=2", "prior.beta=2", "data=[1,0,1]"]
CLOSED = [name for name, pair in catalogue.pairs().items() if pair.predicts and pair.__module__.startswith("conjref.")]


def lines_of(axes):
    return {line.get_label(): line.get_xydata() for line in axes.lines}


@pytest.mark.parametrize("name", CLOSED)
def test_every_pair_is_told_and_its_marginals_have_the_right_means(name):
    light = Regime(octaves=(3, 3), dimensions=(2, 2))
    given = draw_model(catalogue.subject(name), Source(name, light), Source("data"), 8)
    explanation = explain(name, **given)
    assert all(word in explanation_text(explanation) for word in ("posterior", "predictive", "Pseudo-counts"))
    drawn, _ = panels(explanation.model)
    assert all("likelihood" in panel.curves for panel in drawn)
    if name.startswith(("von_mises", "hypergeometric")):  # a direction, and the whole population's successes
        return
    mean = evaluate(f"{name}.posterior.mean", **given).floats()
    entries = np.concatenate([np.ravel(part) for part in mean]) if isinstance(mean, list) else [mean]
    for panel in drawn:
        assert np.isclose(entries, panel.curves["posterior"].mean, rtol=1e-5).any()


def test_the_figure_holds_three_densities_and_two_marks():
    figure = figure_of(explain("bernoulli-beta", prior={"alpha": 80, "beta": 20}, data=[1, 0, 0, 0]))
    lines = lines_of(figure.axes[0])
    for name in ("prior", "likelihood (normalised)", "posterior"):
        x, y = lines[name].T
        assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(1, abs=0.01)
    assert (lines["MLE"][0, 0], lines["posterior mean"][0, 0]) == pytest.approx((1 / 4, 81 / 104))


def test_a_million_observations_get_a_close_view_and_a_wide_one():
    data = {"block": [1, 0, 0, 0], "repeat": 250_000}
    close, wide = figure_of(explain("bernoulli-beta", prior="jeffreys", data=data)).axes
    assert np.ptp(close.get_xlim()) < 0.01 < 0.9 < np.ptp(wide.get_xlim())


def test_a_prior_with_no_closed_normaliser_is_drawn():
    explanation = explain("gamma-gamma_shape", prior="flat", known={"rate": 1}, data=[1])
    lines = lines_of(figure_of(explanation).axes[0])
    assert "prior (improper, scaled)" in lines
    assert lines["MLE"][0, 0] == pytest.approx(1.4616321, rel=1e-6)  # where the gamma function is least


def test_the_command(tmp_path, capsys):
    assert main([*COIN, "--plot", str(tmp_path / "coin.svg")]) == 0
    assert "beta(alpha=4, beta=3)" in capsys.readouterr().out
    assert "<svg" in (tmp_path / "coin.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([*COIN, "--plot", "coin.txt"], "must end in"),
        (["explain", "beta"], "not a pair"),
        (["explain", "bernoulli-beta", "prior=haldane", "data=[1]"], "improper posterior"),
        ([*COIN, "digits=3"], "digits"),
        ([*COIN, "pair=3"], "pair"),
    ],
)
def test_refusals(capsys, arguments, reason):
    assert main(arguments) == 2
    assert reason in capsys.readouterr().err
